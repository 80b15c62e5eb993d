// Hears Ctrl-C, and the system's other ways of asking a process to end.
#pragma once

#include <chrono>
#include <csignal>
#include <optional>

namespace framescope::cli {

struct Signal {
  /// On Windows, Ctrl-C is SIGINT, and Ctrl-Break or closing the console is SIGTERM.
  int number = 0;
  /// False only for those that `Signals::kForProgram` adds to wake us or to be passed on.
  bool asks_to_end = true;
  /// The terminal gave it to the programs that we started, too.
  bool from_keys = false;
};

/// Holds signals back, to be taken in turn. Make it before any thread, since threads inherit the
/// mask. It lasts for the rest of the process, so that a late signal cannot cut the exit short.
class Signals {
 public:
  enum Which {
    /// SIGINT and SIGTERM. Writing to a closed pipe or terminal becomes an error like any other.
    kForServer,
    /// Those two, and the terminal's closing.
    kForCommand,
    /// All that a `ProcessTree` passes on or waits for.
    kForProgram
  };

  explicit Signals(Which which);

  /// With no signal, it returns after `wait`.
  [[nodiscard]] std::optional<Signal> take(std::chrono::milliseconds wait) const;

 private:
  Which which_;
};

}  // namespace framescope::cli
