// Each search names its index, the one that is likely to leave the fewest rows, since SQLite has no
// statistics to choose by. A label's index is in order of time, so a page costs only its own rows.
#include "storage/search.h"

#include <algorithm>

#include "storage/conditions.h"

namespace framescope::storage {
namespace {

/// The index is of three letters in a row, so a shorter word is looked for in each recording.
bool is_indexed_word(std::string_view word) {
  return std::count_if(word.begin(), word.end(), [](char byte) { return (byte & 0xC0) != 0x80; }) >=
         3;
}

/// In FTS5's syntax, where a quoted text means only itself.
std::string match_text(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) {
    if (!is_indexed_word(word)) continue;
    text += " \"";
    for (const char letter : word) text.append(letter == '"' ? 2 : 1, letter);
    text += '"';
  }
  return text;
}

/// The filter must outlive it.
struct RecordingSearch {
  explicit RecordingSearch(const RecordingFilter& filter);
  RecordingSearch(const RecordingSearch&) = delete;
  RecordingSearch& operator=(const RecordingSearch&) = delete;

  std::string match;
  std::string from;
  std::string order = " ORDER BY started_unix_ns DESC, key DESC";
  Conditions where;
};

RecordingSearch::RecordingSearch(const RecordingFilter& filter) : match(match_text(filter.words)) {
  const auto choose = [&](bool wanted, const char* how) {
    if (wanted && from.empty()) from = std::string(" FROM recordings ") + how;
  };
  choose(filter.ids.has_value(), "INDEXED BY sqlite_autoindex_recordings_1");
  choose(filter.trash, "INDEXED BY search_trash");
  choose(filter.build.has_value(), "INDEXED BY search_by_build");
  choose(filter.pinned || filter.baseline, "INDEXED BY search_kept");
  // That leaves it the keys that the words give.
  choose(!match.empty(), "NOT INDEXED");
  const bool by_tag = filter.tag && from.empty();
  if (by_tag) {
    from = " FROM tags INDEXED BY search_by_tag CROSS JOIN recordings ON key = recording";
    order = " ORDER BY started DESC, recording DESC";
  }
  choose(filter.branch.has_value(), "INDEXED BY search_by_branch");
  choose(filter.scenario.has_value(), "INDEXED BY search_by_scenario");
  choose(filter.device.has_value(), "INDEXED BY search_by_device");
  choose(filter.app || !filter.apps.empty(), "INDEXED BY search_by_app");
  choose(true, "INDEXED BY search_by_start");

  where.add(filter.trash ? "trashed_unix_ns != 0 AND NOT purging" : "trashed_unix_ns = 0");
  if (filter.ids) where.add_one_of("id", *filter.ids);
  if (filter.ids && filter.ids->empty()) from = " FROM recordings";
  if (filter.app) where.add("app = ?", *filter.app);
  if (!filter.apps.empty()) where.add_one_of(filter.app ? "+app" : "app", filter.apps);
  if (filter.build) where.add("build = ?", *filter.build);
  if (filter.branch) where.add("branch = ?", *filter.branch);
  if (filter.scenario) where.add("scenario = ?", *filter.scenario);
  if (filter.device) where.add("device = ?", *filter.device);
  if (filter.tag) {
    where.add(by_tag ? "tag = ?" : "EXISTS (SELECT 1 FROM tags WHERE recording = key AND tag = ?)",
              *filter.tag);
  }
  if (filter.since_unix_ns) where.add("started_unix_ns >= ?", *filter.since_unix_ns);
  if (filter.until_unix_ns) where.add("started_unix_ns <= ?", *filter.until_unix_ns);
  if (filter.pinned || filter.baseline) where.add("(pinned OR baseline)");
  if (filter.pinned) where.add("pinned");
  if (filter.baseline) where.add("baseline");
  if (filter.unended) where.add("NOT complete AND ending IS NULL");
  if (!match.empty()) {
    where.add("key IN (SELECT rowid FROM search_words WHERE words MATCH ?)", match);
  }
  for (const std::string& word : filter.words) {
    if (is_indexed_word(word)) continue;
    where.add("instr(lower((SELECT words FROM search_words WHERE rowid = key)), lower(?))", word);
  }
}

std::int64_t counted_recordings(Database& database, std::string_view kind,
                                const std::optional<std::string>& value,
                                const std::vector<std::string>& apps) {
  std::int64_t total = 0;
  const auto add = [&](Row& row) {
    const std::string app = row.text();
    if (apps.empty() || std::count(apps.begin(), apps.end(), app) != 0) total += row.integer();
  };
  if (value) {
    database.run("SELECT app, recordings FROM label_counts WHERE kind = ? AND value = ?",
                 {kind, value}, add);
  } else {
    database.run("SELECT app, recordings FROM label_counts WHERE kind = ?", {kind}, add);
  }
  return total;
}

/// The stored count, where the filter is of apps and at most one other label.
std::optional<std::int64_t> stored_count(Database& database, const RecordingFilter& filter) {
  if (!filter.words.empty() || filter.since_unix_ns || filter.until_unix_ns || filter.ids ||
      filter.pinned || filter.baseline || filter.unended || filter.trash) {
    return std::nullopt;
  }
  const std::pair<std::string_view, const std::optional<std::string>&> labels[] = {
      {"build", filter.build},
      {"branch", filter.branch},
      {"scenario", filter.scenario},
      {"device", filter.device},
      {"tag", filter.tag}};
  std::string_view kind = "app";
  std::optional<std::string> value;
  for (const auto& label : labels) {
    if (!label.second) continue;
    if (value) return std::nullopt;
    kind = label.first;
    value = label.second;
  }
  if (!filter.app) return counted_recordings(database, kind, value, filter.apps);
  const bool seen =
      filter.apps.empty() || std::count(filter.apps.begin(), filter.apps.end(), *filter.app) != 0;
  return seen ? counted_recordings(database, kind, value, {*filter.app}) : 0;
}

void count_labels(Database& database, RecordingKey recording, int change) {
  database.run(
      "SELECT kind, value, app, started_unix_ns FROM recordings,"
      " (SELECT kind, value FROM recording_labels WHERE recording = ?1 AND value IS NOT NULL)"
      " WHERE key = ?1 AND trashed_unix_ns = 0",
      {recording}, [&](Row& row) {
        const std::string kind = row.text();
        const std::string value = row.text();
        const std::string app = row.text();
        const std::int64_t left = database.integer(
            "INSERT INTO label_counts VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET"
            " recordings = recordings + ?4, used_unix_ns = max(used_unix_ns, ?5)"
            " RETURNING recordings",
            {kind, value, app, change, row.integer()});
        if (left > 0) return;
        database.run("DELETE FROM label_counts WHERE kind = ? AND value = ? AND app = ?",
                     {kind, value, app});
      });
}

}  // namespace

void remove_from_search(Database& database, RecordingKey recording) {
  count_labels(database, recording, -1);
  database.run("DELETE FROM search_words WHERE rowid = ?", {recording});
}

void add_to_search(Database& database, RecordingKey recording) {
  count_labels(database, recording, 1);
  database.run(
      "INSERT INTO search_words (rowid, words)"
      " SELECT recording, words FROM recording_words WHERE recording = ?",
      {recording});
}

std::vector<RecordingRow> list_recordings(Database& database, const RecordingFilter& filter) {
  const RecordingSearch search(filter);
  std::vector<RecordingRow> recordings;
  database.run_once("SELECT key" + search.from + search.where.text() + search.order +
                        page_text(filter.limit, filter.offset),
                    search.where.values(), [&](Row& row) {
                      if (auto found = find_recording(database, RecordingKey{row.integer()})) {
                        recordings.push_back(std::move(*found));
                      }
                    });
  return recordings;
}

std::int64_t count_recordings(Database& database, const RecordingFilter& filter) {
  if (const std::optional<std::int64_t> stored = stored_count(database, filter)) return *stored;
  const RecordingSearch search(filter);
  std::int64_t total = 0;
  database.run_once("SELECT count(*)" + search.from + search.where.text(), search.where.values(),
                    [&](Row& row) { total = row.integer(); });
  return total;
}

std::vector<LabelCount> label_values(Database& database, std::string_view kind,
                                     const std::vector<std::string>& apps, std::size_t limit) {
  std::vector<std::string> sought = apps;
  if (apps.empty()) {
    database.run("SELECT app FROM label_counts WHERE kind = 'app'", {},
                 [&](Row& row) { sought.push_back(row.text()); });
  }
  std::map<std::string, std::int64_t> last_used;
  for (const std::string& app : sought) {
    database.run(
        "SELECT value, used_unix_ns FROM label_counts WHERE kind = ? AND app = ?"
        " ORDER BY used_unix_ns DESC LIMIT ?",
        {kind, app, limit}, [&](Row& row) {
          std::int64_t& used = last_used.try_emplace(row.text(), INT64_MIN).first->second;
          used = std::max(used, row.integer());
        });
  }
  std::vector<std::pair<std::string, std::int64_t>> newest(last_used.begin(), last_used.end());
  std::stable_sort(newest.begin(), newest.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  newest.resize(std::min(newest.size(), limit));
  std::vector<LabelCount> values;
  values.reserve(newest.size());
  for (const auto& item : newest) {
    values.push_back({item.first, counted_recordings(database, kind, item.first, apps)});
  }
  return values;
}

}  // namespace framescope::storage
