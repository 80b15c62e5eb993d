// Runs a program under the agent until it and its drawing children have gone, then stores the rest.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "cli/delivery.h"
#include "cli/process.h"

namespace framescope::cli {

struct Recorded {
  std::string id;
  std::string ending;
  bool stored = false;
  /// Holds what is not stored. Empty if all is, or if no file could be written.
  std::filesystem::path file;
  /// Its agent stopped in good order.
  bool stopped = false;
  /// Those that the agent left behind. Unless they have a problem, they are stored or in `file`.
  std::vector<DeliveredCapture> left_captures;
  /// The ids of all that are stored or in `file`.
  std::vector<std::string> captures;
};

struct Outcome {
  int status = 0;
  /// The signal that asked us to end, if one did.
  std::optional<int> interrupted;
  std::vector<Recorded> recordings;
};

/// `launch` says which streams the program gets; its command and environment are filled in here.
/// `signals` are `Signals::kForProgram`.
Outcome record(Connection& connection, const RunOptions& options, Launch launch,
               const Signals& signals);

}  // namespace framescope::cli
