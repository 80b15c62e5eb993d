// Starts programs, and waits for signals.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace framescope::cli {

/// Holds signals back, to be taken in turn. Make it before any thread, since threads inherit the
/// mask. It lasts for the rest of the process, so that a late signal cannot cut the exit short.
class Signals {
 public:
  explicit Signals(std::initializer_list<int> numbers);

  [[nodiscard]] std::optional<siginfo_t> take(std::chrono::milliseconds wait) const;

 private:
  sigset_t held_{};
};

struct Launch {
  /// The first word is looked up on the PATH.
  std::vector<std::string> command;
  /// Set on top of this process's environment.
  std::map<std::string, std::string> environment;
  bool stdout_to_stderr = false;
  /// Whether it inherits open files besides the standard three.
  bool inherit_files = true;
  /// If set, it gets a session of its own and none of our streams, and appends to this file.
  std::filesystem::path detached_log;
};

/// Throws std::system_error if the program cannot be started.
pid_t spawn(const Launch& launch);

/// The folder of the running executable, through any links.
std::filesystem::path own_folder();

/// A wait status as a shell reports it: 128 + N after signal N.
int shell_status(int wait_status);
/// Such as "exited with status 0" or "killed by signal 11 (Segmentation fault)".
std::string describe_ending(int wait_status);

}  // namespace framescope::cli
