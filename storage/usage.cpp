// One pass over the captures' rows and one over the recordings'.
#include "storage/usage.h"

#include <algorithm>
#include <map>

#include "storage/conditions.h"

namespace framescope::storage {
namespace {

constexpr std::size_t kMostGroups = 1000;
constexpr std::size_t kMostLargest = 20;

std::int64_t blob_file_bytes(Database& database) {
  return database.integer("SELECT value FROM counters WHERE name = 'file_bytes'");
}

}  // namespace

void TierBytes::add(const TierBytes& more) {
  draws += more.draws;
  captures += more.captures;
  frames += more.frames;
  summaries += more.summaries;
}

Usage usage_of(Database& database, const std::vector<std::string>& apps) {
  Usage usage;
  std::map<std::pair<std::string, std::optional<std::string>>, Usage::Group> groups;
  // Reads the columns that both queries start with.
  const auto count = [&](Row& row, std::int64_t recordings) {
    Usage::Group& group = groups[{row.text(), row.optional_text()}];
    const TierBytes bytes{row.integer(), row.integer(), row.integer(), row.integer()};
    group.recordings += recordings;
    group.bytes.add(bytes);
    usage.tiers.add(bytes);
    if (row.integer() != 0) usage.trash_bytes += bytes.total();
    if (row.integer() != 0) usage.protected_bytes += bytes.total();
    return bytes.total();
  };

  std::map<std::int64_t, std::int64_t> captured;
  Conditions of_captures;
  if (!apps.empty()) of_captures.add_one_of("c.app", apps);
  database.run_once(
      "SELECT c.app, c.branch, 0, stored_bytes, 0, 0, c.trashed_unix_ns OR r.trashed_unix_ns,"
      " c.pinned OR r.pinned OR r.baseline, r.key FROM captures AS c"
      " LEFT JOIN recordings AS r ON r.id = c.recording" +
          of_captures.text(),
      of_captures.values(), [&](Row& row) {
        const std::int64_t bytes = count(row, 0);
        captured[row.integer()] += bytes;
      });

  const auto larger = [](const Usage::Large& a, const Usage::Large& b) {
    return a.bytes > b.bytes;
  };
  Conditions of_recordings;
  of_recordings.add("NOT purging");
  if (!apps.empty()) of_recordings.add_one_of("app", apps);
  database.run_once(
      "SELECT app, branch, draw_bytes, 0, frame_bytes, summary_bytes + (SELECT"
      " total(length(brief) + length(whole)) FROM digests WHERE recording = recordings.key),"
      " trashed_unix_ns, pinned OR baseline, key FROM recordings" +
          of_recordings.text(),
      of_recordings.values(), [&](Row& row) {
        Usage::Large large{0, count(row, 1)};
        large.key = row.integer();
        if (const auto found = captured.find(large.key); found != captured.end()) {
          large.bytes += found->second;
        }
        std::vector<Usage::Large>& largest = usage.largest;
        largest.insert(std::upper_bound(largest.begin(), largest.end(), large, larger), large);
        largest.resize(std::min(largest.size(), kMostLargest));
      });

  for (auto& item : groups) {
    std::tie(item.second.app, item.second.branch) = item.first;
    usage.groups.push_back(std::move(item.second));
  }
  std::stable_sort(usage.groups.begin(), usage.groups.end(),
                   [](const auto& a, const auto& b) { return a.bytes.total() > b.bytes.total(); });
  usage.groups.resize(std::min(usage.groups.size(), kMostGroups));
  return usage;
}

std::int64_t used_bytes(Database& database) {
  return (database.integer("PRAGMA page_count") - database.integer("PRAGMA freelist_count")) *
             database.integer("PRAGMA page_size") +
         blob_file_bytes(database);
}

std::int64_t bytes_on_disk(Archive& archive) {
  const std::string file = (archive.folder() / kDatabaseFile).string();
  return static_cast<std::int64_t>(std::filesystem::file_size(file) +
                                   std::filesystem::file_size(file + "-wal")) +
         blob_file_bytes(*archive.reader());
}

}  // namespace framescope::storage
