// What is the same about processes on every system.
#include "cli/process.h"

#include <utility>

namespace framescope::cli {

Finished run_captured(Launch launch, std::chrono::milliseconds patience) {
  launch.captured = true;
  launch.inherit_files = false;
  Process process(launch);
  std::optional<Exit> exit = process.wait(patience);
  if (!exit) process.kill();
  return {std::move(process.printed()), std::move(exit)};
}

}  // namespace framescope::cli
