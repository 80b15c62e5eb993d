// The recorded program and every process that it starts. The system's part is in platform/.
#pragma once

#include <memory>
#include <optional>

#include "cli/process.h"

namespace framescope::cli {

/// The program shares our terminal. Its processes run on when this object has gone.
class ProcessTree {
 public:
  /// Throws std::system_error if the program cannot be started.
  explicit ProcessTree(const Launch& launch);
  ~ProcessTree();
  ProcessTree(const ProcessTree&) = delete;
  ProcessTree& operator=(const ProcessTree&) = delete;

  /// Marks a child of ours that is not the program's.
  void leave_out(ProcessId child);

  /// Collects the statuses of those that have ended.
  void reap();
  /// Known for the program itself, and on Linux for those that outlived their parent.
  [[nodiscard]] std::optional<Exit> exit_of(ProcessId member) const;
  [[nodiscard]] ProcessId root() const { return root_; }
  [[nodiscard]] bool is_empty() const;

  /// Gives those members the signal that have not had it, if it is meant for them.
  void pass_on(const Signal& signal);
  void ask_to_end();
  void kill();

 private:
  struct Native;
  std::unique_ptr<Native> native_;
  ProcessId root_ = 0;
};

}  // namespace framescope::cli
