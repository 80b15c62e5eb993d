// Each search walks an index of its own, so that it takes no longer in a large archive.
#include "storage/sides.h"

#include <algorithm>

#define IN_SCOPE                                                                          \
  " WHERE app = ?1 AND trashed_unix_ns = 0 AND (?2 IS NULL OR scenario = ?2) AND (?3 IS " \
  "NULL OR device = ?3)"
#define ON_BRANCH                                                  \
  "SELECT key FROM recordings INDEXED BY sides_by_branch" IN_SCOPE \
  " AND branch = ?4 AND (?5 IS NULL OR build IS NOT ?5) AND id IS NOT ?6"

namespace framescope::storage {
namespace {

void append_by_key(Database& database, const char* sql, std::initializer_list<Value> parameters,
                   std::vector<RecordingRow>& recordings) {
  std::vector<RecordingKey> keys;
  database.run(sql, parameters, [&](Row& row) { keys.push_back(RecordingKey{row.integer()}); });
  for (const RecordingKey key : keys) {
    if (auto found = find_recording(database, key)) recordings.push_back(std::move(*found));
  }
}

}  // namespace

std::vector<std::string> all_apps(Database& database) {
  std::vector<std::string> apps;
  database.run(
      "WITH RECURSIVE apps (app) AS (SELECT min(app) FROM recordings UNION ALL"
      "  SELECT (SELECT min(app) FROM recordings WHERE recordings.app > apps.app) FROM apps"
      "  WHERE app IS NOT NULL) SELECT app FROM apps WHERE app IS NOT NULL",
      {}, [&](Row& row) { apps.push_back(row.text()); });
  return apps;
}

std::vector<RecordingRow> recordings_of_commit(Database& database, const SideScope& scope,
                                               const std::string& commit, std::size_t limit) {
  constexpr std::size_t kShortestHash = 7;
  constexpr std::size_t kLongestAbbreviation = 16;
  std::vector<RecordingRow> recordings;
  const auto between = [&](std::string_view low, std::string_view high) {
    append_by_key(database,
                  "SELECT key FROM recordings INDEXED BY sides_by_commit" IN_SCOPE
                  " AND commit_id BETWEEN ?4 AND ?5 LIMIT ?6",
                  {scope.app, scope.scenario, scope.device, low, high, limit}, recordings);
  };
  between(commit, commit);
  // Revision 1234567 of a system that counts is no abbreviation of revision 12345678.
  const bool hash = commit.size() >= kShortestHash &&
                    commit.find_first_not_of("0123456789abcdef") == std::string::npos;
  if (!hash) return recordings;
  const std::size_t exact = recordings.size();
  between(commit + "0", commit + "g");
  recordings.erase(
      std::remove_if(recordings.begin() + static_cast<std::ptrdiff_t>(exact), recordings.end(),
                     [](const RecordingRow& row) {
                       return row.labels.commit->size() <= kLongestAbbreviation;
                     }),
      recordings.end());
  if (commit.size() <= kLongestAbbreviation) return recordings;
  for (std::size_t length = kShortestHash; length <= kLongestAbbreviation; ++length) {
    const std::string_view start = std::string_view(commit).substr(0, length);
    between(start, start);
  }
  return recordings;
}

std::vector<RecordingRow> baseline_recordings(Database& database, const SideScope& scope,
                                              std::size_t limit) {
  std::vector<RecordingRow> recordings;
  append_by_key(database,
                "SELECT key FROM recordings INDEXED BY sides_by_baseline" IN_SCOPE
                " AND baseline ORDER BY key DESC LIMIT ?4",
                {scope.app, scope.scenario, scope.device, limit}, recordings);
  return recordings;
}

std::vector<RecordingRow> branch_tips(Database& database, const SideScope& scope,
                                      const std::string& branch,
                                      const std::optional<std::string>& but_build,
                                      const std::optional<std::string>& but_id) {
  std::vector<RecordingRow> recordings;
  for (const char* sql :
       {ON_BRANCH " AND commit_unix_s > 0 ORDER BY commit_unix_s DESC,"
                  " commit_depth DESC, started_unix_ns DESC LIMIT 50",
        ON_BRANCH " AND commit_unix_s = 0"
                  " ORDER BY commit_depth DESC, started_unix_ns DESC LIMIT 200"}) {
    append_by_key(database, sql,
                  {scope.app, scope.scenario, scope.device, branch, but_build, but_id}, recordings);
  }
  return recordings;
}

}  // namespace framescope::storage

#undef IN_SCOPE
#undef ON_BRANCH
