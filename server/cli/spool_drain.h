// Once a program has gone, gets what its spools still hold to the server, or else into a file.
#pragma once

#include <functional>
#include <optional>

#include "cli/recorder.h"
#include "cli/spool_folder.h"
#include "formats/message.h"

namespace framescope::cli {

class SpoolDrain {
 public:
  /// Says how a process ended, given whether its agent stopped in good order.
  using Ending = std::function<std::string(ProcessId pid, bool stopped)>;

  /// The spools share one deadline: `wait` with no progress, or a signal.
  SpoolDrain(Connection& connection, SpoolFolder& folder, Seconds wait, const Signals& signals);

  /// Empty if the spool holds no recording. Tells the user what became of it.
  std::optional<Recorded> drain(const Spool& spool, const Ending& ending);
  /// Whether something could be neither stored nor saved.
  [[nodiscard]] bool lost_any() const { return lost_any_; }
  /// Takes the signals that have come, without acting on them.
  void take_signals();
  /// The last signal taken that asked us to end.
  [[nodiscard]] std::optional<int> interrupted() const { return interrupted_; }

 private:
  struct Rest {
    formats::Message hello;
    std::vector<formats::Message> batches;
    /// A file that need not exist, and may be too large to hold in memory.
    std::filesystem::path captures;
    formats::Message end;
  };

  /// Returns why not, if it fails.
  std::optional<std::string> deliver(const Rest& rest, Recorded& recorded);
  /// Counts the file's bytes in `passed` as it goes.
  void send_captures(Delivery& delivery, const std::filesystem::path& file, std::uint64_t& passed);
  std::filesystem::path save(const Rest& rest, const std::string& id);
  std::optional<int> take_signal(std::chrono::milliseconds wait);
  bool asked_to_stop(std::chrono::milliseconds wait);

  Connection& connection_;
  SpoolFolder& folder_;
  Clock::duration wait_;
  const Signals& signals_;
  /// Why the server was given up on.
  std::optional<std::string> given_up_;
  bool lost_any_ = false;
  std::optional<int> interrupted_;
};

}  // namespace framescope::cli
