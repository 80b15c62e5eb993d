// The searches behind the sides of a comparison. Each is within one app, and leaves the trash out.
#pragma once

#include "storage/catalog.h"

namespace framescope::storage {

struct SideScope {
  std::string app;
  std::optional<std::string> scenario;
  std::optional<std::string> device;
};

std::vector<std::string> all_apps(Database& database);

/// Those whose commit starts with `commit`, or is an abbreviation of it.
std::vector<RecordingRow> recordings_of_commit(Database& database, const SideScope& scope,
                                               const std::string& commit, std::size_t limit);
std::vector<RecordingRow> baseline_recordings(Database& database, const SideScope& scope,
                                              std::size_t limit);
/// Among these is a recording of the branch's newest build, other than `but_build` and `but_id`:
/// those of its last commit, and its latest that have no commit time.
std::vector<RecordingRow> branch_tips(Database& database, const SideScope& scope,
                                      const std::string& branch,
                                      const std::optional<std::string>& but_build,
                                      const std::optional<std::string>& but_id);

}  // namespace framescope::storage
