// What `doctor` finds, and the checks that find it. No check changes an archive or records
// anything.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "cli/connection.h"

namespace framescope::cli::doctor {

struct Finding {
  /// A warning takes something away, or matters only to some machines. A problem stops the work.
  enum Status { kOk, kSkipped, kWarning, kProblem };

  /// Its name in the JSON, such as "vulkan-timer".
  std::string check;
  Status status;
  std::string detail;
  /// What to do. Every warning and problem has one.
  std::string fix = {};
};

using Findings = std::vector<Finding>;
using Patience = std::chrono::milliseconds;

/// The drivers, their timers, and the ways in which the agent gets into a program.
Findings check_device(Patience patience);
/// The named server, or else the one that holds the archive.
Findings check_server(const Location& location, Patience patience);
Findings check_archive(const std::filesystem::path& data);

/// Whether a disk has room to go on. `fix` says how to make some.
Finding check_room(const char* check, const std::string& what, double free_bytes,
                   const std::string& fix);
/// A file in the folder that the folder's owner does not own, or an empty path.
std::filesystem::path find_foreign_file(const std::filesystem::path& folder);

}  // namespace framescope::cli::doctor
