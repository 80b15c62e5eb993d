// The SQL of digests. A failed write would take ingest's commit with it, so these writes check for
// a recording that has gone rather than break a foreign key.
#include "storage/digests.h"

#include <limits>

#define SELECT_SERIES "SELECT key, app, scenario, device, stream, branch FROM series "
#define OF_LABELS \
  "WHERE app = ?1 AND (?3 IS NULL OR scenario = ?3) AND (?4 IS NULL OR device = ?4) "
#define SELECT_BRIEFS                                                                     \
  "SELECT r.key, r.id, d.build, r.branch, r.commit_id, at_unix_ns, depth, first_unix_ns," \
  " d.started_unix_ns, brief FROM digests AS d CROSS JOIN recordings AS r"                \
  " ON r.key = d.recording AND r.trashed_unix_ns = 0 "
#define SELECT_RENAMES "SELECT key, app, old_name, new_name, who, unix_ns FROM renames "

namespace framescope::storage {
namespace {

constexpr std::int64_t kLatestOrder = std::numeric_limits<std::int64_t>::max();

/// FNV-1a. It only narrows a search, which then checks the labels themselves.
std::int64_t case_hash_of(const SeriesRow& series) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte :
       series.app + '\0' + series.scenario + '\0' + series.device + '\0' + series.stream) {
    hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001b3;
  }
  return static_cast<std::int64_t>(hash);
}

std::vector<SeriesRow> select_series(Database& database, const char* sql,
                                     std::initializer_list<Value> parameters) {
  std::vector<SeriesRow> rows;
  database.run(sql, parameters, [&](Row& row) {
    rows.push_back({row.integer(), row.text(), row.text(), row.text(), row.text(), row.text()});
  });
  return rows;
}

std::vector<BriefRow> select_briefs(Database& database, const char* sql,
                                    std::initializer_list<Value> parameters) {
  std::vector<BriefRow> rows;
  database.run(sql, parameters, [&](Row& row) {
    rows.push_back({RecordingKey{row.integer()}, row.text(), row.text(), row.optional_text(),
                    row.optional_text(), BuildOrder{row.integer(), row.integer(), row.integer()},
                    row.integer(), row.text()});
  });
  return rows;
}

std::vector<RenameRow> select_renames(Database& database, const char* sql,
                                      std::initializer_list<Value> parameters) {
  std::vector<RenameRow> rows;
  database.run(sql, parameters, [&](Row& row) {
    rows.push_back({row.integer(), row.text(), row.text(), row.text(), row.text(), row.integer()});
  });
  return rows;
}

}  // namespace

BuildOrder build_order(Database& database, const RecordingRow& recording) {
  constexpr std::int64_t kNsInSecond = 1'000'000'000;
  const Labels& labels = recording.labels;
  std::int64_t first = labels.started_unix_ns;
  database.run(
      "SELECT started_unix_ns FROM recordings INDEXED BY search_by_build WHERE build = ? AND"
      " trashed_unix_ns = 0 AND app = ? ORDER BY started_unix_ns LIMIT 1",
      {labels.build, labels.app}, [&](Row& row) { first = std::min(first, row.integer()); });
  if (labels.commit_unix_s <= 0 || labels.commit_unix_s >= kLatestOrder / kNsInSecond) {
    return {first, 0, first};
  }
  return {labels.commit_unix_s * kNsInSecond, labels.commit_depth, first};
}

SeriesRow series_of(const Labels& labels, std::string stream) {
  return {0,
          labels.app,
          labels.scenario.value_or(""),
          labels.device.value_or(""),
          std::move(stream),
          labels.branch.value_or("")};
}

void set_digests(Database& database, const RecordingRow& recording,
                 const std::vector<DigestRow>& digests, std::int64_t now_unix_ns) {
  if (database.integer("SELECT 1 FROM recordings WHERE key = ? AND NOT purging", {recording.key}) ==
      0) {
    return;
  }
  remove_digests(database, recording.key);
  const Labels& labels = recording.labels;
  BuildOrder order = build_order(database, recording);
  // A build keeps the place that it was first given, whatever is trashed or imported later.
  database.run(
      "SELECT at_unix_ns, depth, first_unix_ns FROM recordings AS r INDEXED BY search_by_build"
      " CROSS JOIN digests ON recording = r.key WHERE r.build = ? AND app = ? LIMIT 1",
      {labels.build, labels.app}, [&](Row& row) {
        order = {row.integer(), row.integer(), row.integer()};
      });
  for (const DigestRow& digest : digests) {
    const SeriesRow series = series_of(labels, digest.stream_name);
    const std::int64_t key = database.integer(
        "INSERT INTO series VALUES (NULL, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET grown_unix_ns = max(grown_unix_ns, excluded.grown_unix_ns)"
        " RETURNING key",
        {series.app, series.scenario, series.device, series.stream, series.branch,
         std::min(labels.started_unix_ns, now_unix_ns)});
    database.run("INSERT INTO digests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                 {recording.key, digest.stream, digest.version, recording.position.last_stored, key,
                  case_hash_of(series), digest.timer, labels.build ? *labels.build : labels.id,
                  order.at_unix_ns, order.depth, order.first_unix_ns, labels.started_unix_ns,
                  Blob{digest.brief}, Blob{digest.whole}});
  }
}

void set_digested(Database& database, const RecordingRow& recording) {
  database.run(
      "DELETE FROM undigested WHERE recording = ?1"
      " AND (SELECT last_stored FROM recordings WHERE key = ?1) = ?2",
      {recording.key, recording.position.last_stored});
}

void remove_digests(Database& database, RecordingKey recording) {
  database.run("DELETE FROM digests WHERE recording = ?", {recording});
}

bool has_digests(Database& database, const RecordingRow& recording, std::int64_t version) {
  return database.integer(
             "SELECT 1 FROM digests WHERE recording = ?1 AND version = ?2 AND last_stored >= ?3"
             " AND NOT EXISTS (SELECT 1 FROM undigested WHERE recording = ?1) LIMIT 1",
             {recording.key, version, recording.position.last_stored}) != 0;
}

std::optional<std::string> whole_digest(Database& database, RecordingKey recording,
                                        std::uint32_t stream) {
  std::optional<std::string> bytes;
  database.run("SELECT whole FROM digests WHERE recording = ? AND stream = ?", {recording, stream},
               [&](Row& row) { bytes = row.text(); });
  return bytes;
}

std::optional<RecordingRow> next_undigested(Database& database,
                                            const std::optional<std::string>& app) {
  const std::int64_t key = database.integer(
      "SELECT key FROM undigested CROSS JOIN recordings ON key = recording"
      " WHERE summarised AND NOT purging AND (?1 IS NULL OR app = ?1)"
      " ORDER BY recording DESC LIMIT 1",
      {app});
  return find_recording(database, RecordingKey{key});
}

std::vector<BriefRow> briefs_of_case(Database& database, const SeriesRow& series,
                                     std::int64_t timer, std::int64_t until_unix_ns,
                                     std::size_t limit) {
  return select_briefs(database,
                       SELECT_BRIEFS
                       "CROSS JOIN series AS s ON s.key = d.series"
                       " WHERE case_hash = ? AND timer = ? AND d.started_unix_ns <= ? AND s.app = ?"
                       " AND s.scenario = ? AND s.device = ? AND s.stream = ? ORDER BY "
                       "d.started_unix_ns DESC LIMIT ?",
                       {case_hash_of(series), timer, until_unix_ns, series.app, series.scenario,
                        series.device, series.stream, limit});
}

std::vector<BriefRow> briefs_of_build(Database& database, std::int64_t series,
                                      const BriefRow* later, std::size_t limit) {
  const BuildOrder before =
      later ? later->order : BuildOrder{kLatestOrder, kLatestOrder, kLatestOrder};
  return select_briefs(
      database,
      SELECT_BRIEFS
      "WHERE series = ?1 AND (at_unix_ns, depth, first_unix_ns, d.build) = ("
      "  SELECT at_unix_ns, depth, first_unix_ns, e.build FROM digests AS e"
      "  CROSS JOIN recordings ON key = e.recording AND trashed_unix_ns = 0"
      "  WHERE series = ?1 AND (at_unix_ns, depth, first_unix_ns, e.build) < (?2, ?3, ?4, ?5)"
      "  ORDER BY at_unix_ns DESC, depth DESC, first_unix_ns DESC, e.build DESC LIMIT 1)"
      " ORDER BY d.started_unix_ns DESC LIMIT ?6",
      {series, before.at_unix_ns, before.depth, before.first_unix_ns,
       later ? std::string_view(later->build) : std::string_view(""), limit});
}

std::vector<SeriesRow> list_series(Database& database, const SeriesFilter& filter,
                                   std::size_t limit) {
  // The + keeps SQLite from walking all of the app's series in order to find one branch's.
  return select_series(database,
                       filter.branch ? SELECT_SERIES OF_LABELS
                           "AND branch = ?2 ORDER BY +grown_unix_ns DESC LIMIT ?5"
                                     : SELECT_SERIES OF_LABELS
                           "ORDER BY grown_unix_ns DESC LIMIT ?5",
                       {filter.app, filter.branch, filter.scenario, filter.device, limit});
}

std::vector<SeriesRow> series_grown_since(Database& database, std::int64_t unix_ns) {
  return select_series(database, SELECT_SERIES "WHERE grown_unix_ns >= ?", {unix_ns});
}

std::vector<SeriesRow> series_of_recording(Database& database, RecordingKey recording) {
  return select_series(
      database, SELECT_SERIES "WHERE key IN (SELECT series FROM digests WHERE recording = ?)",
      {recording});
}

std::int64_t count_builds(Database& database, std::int64_t series, std::size_t limit) {
  return database.integer(
      "SELECT count(*) FROM (SELECT DISTINCT d.build FROM digests AS d CROSS JOIN recordings"
      " ON key = recording AND trashed_unix_ns = 0 WHERE series = ? LIMIT ?)",
      {series, limit});
}

std::string reference_frame(Database& database, const SeriesRow& series) {
  std::string bytes;
  database.run("SELECT bytes FROM reference_frames WHERE app = ? AND scenario = ? AND stream = ?",
               {series.app, series.scenario, series.stream}, [&](Row& row) { bytes = row.text(); });
  return bytes;
}

void set_reference_frame(Database& database, const SeriesRow& series, std::string_view bytes) {
  database.run("INSERT OR REPLACE INTO reference_frames VALUES (?, ?, ?, ?)",
               {series.app, series.scenario, series.stream, Blob{bytes}});
}

std::vector<EventRow> events_named(Database& database, RecordingKey recording,
                                   std::string_view name, std::size_t limit) {
  std::vector<EventRow> events;
  database.run(
      "SELECT severity, time_ns, name, text FROM events WHERE recording = ? AND name = ?"
      " ORDER BY time_ns, rowid LIMIT ?",
      {recording, name, limit}, [&](Row& row) {
        events.push_back({row.integer(), row.integer(), row.text(), row.text()});
      });
  return events;
}

RenameRow add_rename(Database& database, const RenameRow& rename) {
  database.run("INSERT OR IGNORE INTO renames VALUES (NULL, ?, ?, ?, ?, ?)",
               {rename.app, rename.from, rename.to, rename.by, rename.unix_ns});
  return select_renames(database, SELECT_RENAMES "WHERE app = ? AND old_name = ? AND new_name = ?",
                        {rename.app, rename.from, rename.to})
      .at(0);
}

void remove_rename(Database& database, std::int64_t key) {
  database.run("DELETE FROM renames WHERE key = ?", {key});
}

std::optional<RenameRow> find_rename(Database& database, std::int64_t key) {
  std::vector<RenameRow> rows = select_renames(database, SELECT_RENAMES "WHERE key = ?", {key});
  if (rows.empty()) return std::nullopt;
  return std::move(rows[0]);
}

std::vector<RenameRow> list_renames(Database& database, const std::optional<std::string>& app) {
  return app ? select_renames(database, SELECT_RENAMES "WHERE app = ? ORDER BY key", {app})
             : select_renames(database, SELECT_RENAMES "ORDER BY key", {});
}

}  // namespace framescope::storage

#undef SELECT_SERIES
#undef OF_LABELS
#undef SELECT_BRIEFS
#undef SELECT_RENAMES
