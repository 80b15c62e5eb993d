// The recorded program and every process that it starts.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "cli/process.h"

namespace framescope::cli {

/// The program stays in our process group, so that it keeps the terminal. Its processes are found
/// by descent instead: this process adopts any that lose their parent.
class ProcessTree {
 public:
  explicit ProcessTree(const Launch& launch);

  /// Marks a child of ours that is not the program's.
  void leave_out(pid_t child) { outsiders_.insert(child); }

  /// Collects the statuses of those that have ended.
  void reap();
  /// Known only for the program itself, and for those that outlived their parent.
  [[nodiscard]] std::optional<int> wait_status(pid_t pid) const;
  [[nodiscard]] pid_t root() const { return root_; }

  /// Parents come before their children.
  [[nodiscard]] std::vector<pid_t> members() const;
  /// Sends a signal to every member, but for those in the process group `spared_group`.
  void signal(int number, pid_t spared_group = 0) const;

 private:
  std::set<pid_t> outsiders_;
  pid_t root_ = 0;
  std::map<pid_t, int> ended_;
};

}  // namespace framescope::cli
