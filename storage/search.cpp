// Each search names its index: that of its rarest label, by the counts kept here, which SQLite
// knows nothing of. A label's index is in order of time, so a page costs only its own rows.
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

using GivenLabel = std::pair<std::string, std::string>;

/// The kind and value of each label that the filter names, but for the app.
std::vector<GivenLabel> given_labels(const RecordingFilter& filter) {
  std::vector<GivenLabel> labels;
  if (filter.build) labels.emplace_back("build", *filter.build);
  if (filter.branch) labels.emplace_back("branch", *filter.branch);
  if (filter.scenario) labels.emplace_back("scenario", *filter.scenario);
  if (filter.device) labels.emplace_back("device", *filter.device);
  if (filter.tag) labels.emplace_back("tag", *filter.tag);
  return labels;
}

/// The kind of the filter's label that the fewest recordings have, and how many. With no label, it
/// is "start".
std::pair<std::string, std::int64_t> rarest_label(Database& database,
                                                  const RecordingFilter& filter) {
  std::pair<std::string, std::int64_t> rarest("start", INT64_MAX);
  const auto consider = [&](const std::string& kind, std::int64_t count) {
    if (count < rarest.second) rarest = {kind, count};
  };
  for (const GivenLabel& label : given_labels(filter)) {
    consider(label.first, counted_recordings(database, label.first, label.second, {}));
  }
  if (filter.app || !filter.apps.empty()) {
    consider("app", counted_recordings(database, "app", filter.app, filter.apps));
  }
  return rarest;
}

/// The filter must outlive it.
struct RecordingSearch {
  RecordingSearch(Database& database, const RecordingFilter& filter);
  RecordingSearch(const RecordingSearch&) = delete;
  RecordingSearch& operator=(const RecordingSearch&) = delete;

  std::string match;
  std::string from;
  std::string order = " ORDER BY started_unix_ns DESC, key DESC";
  Conditions where;
};

RecordingSearch::RecordingSearch(Database& database, const RecordingFilter& filter)
    : match(match_text(filter.words)) {
  // Up to this many recordings, looking each up among the words is quicker than listing all that
  // have a common word.
  constexpr std::int64_t kFew = 500;
  const auto rarest = rarest_label(database, filter);
  bool by_words = false;
  bool by_tag = false;
  if (filter.ids) {
    // The index of ids cannot be named for an empty list.
    from = filter.ids->empty() ? " FROM recordings"
                               : " FROM recordings INDEXED BY sqlite_autoindex_recordings_1";
  } else if (filter.trash) {
    from = " FROM recordings INDEXED BY search_trash";
  } else if (rarest.second > kFew && (filter.pinned || filter.baseline)) {
    from = " FROM recordings INDEXED BY search_kept";
  } else if (rarest.second > kFew && !match.empty()) {
    by_words = true;
    from = " FROM recordings NOT INDEXED";
  } else if (rarest.first == "tag") {
    by_tag = true;
    from = " FROM tags INDEXED BY search_by_tag CROSS JOIN recordings ON key = recording";
    order = " ORDER BY started DESC, recording DESC";
  } else {
    from = " FROM recordings INDEXED BY search_by_" + rarest.first;
  }

  where.add(filter.trash ? "trashed_unix_ns != 0 AND NOT purging" : "trashed_unix_ns = 0");
  if (filter.ids) where.add_one_of("id", *filter.ids);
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
  const std::string started = by_tag ? "started" : "started_unix_ns";
  if (filter.since_unix_ns) where.add(started + " >= ?", *filter.since_unix_ns);
  if (filter.until_unix_ns) where.add(started + " <= ?", *filter.until_unix_ns);
  if (filter.pinned || filter.baseline) where.add("(pinned OR baseline)");
  if (filter.pinned) where.add("pinned");
  if (filter.baseline) where.add("baseline");
  if (filter.unended) where.add("NOT complete AND ending IS NULL");
  if (!match.empty()) {
    where.add(by_words || filter.trash
                  ? "key IN (SELECT rowid FROM search_words WHERE words MATCH ?)"
                  : "EXISTS (SELECT 1 FROM search_words WHERE rowid = key AND words MATCH ?)",
              match);
  }
  for (const std::string& word : filter.words) {
    if (is_indexed_word(word)) continue;
    // Not in the id or the commit, most of which have any short word of hex digits.
    where.add(
        "instr(lower(printf('%s %s %s %s %s %s %s', name, app, build, branch, scenario, device,"
        " (SELECT group_concat(own.tag, ' ') FROM tags AS own WHERE own.recording = key))), "
        "lower(?))",
        word);
  }
}

/// The stored count, where the filter is of apps and at most one other label.
std::optional<std::int64_t> stored_count(Database& database, const RecordingFilter& filter) {
  if (!filter.words.empty() || filter.since_unix_ns || filter.until_unix_ns || filter.ids ||
      filter.pinned || filter.baseline || filter.unended || filter.trash) {
    return std::nullopt;
  }
  const std::vector<GivenLabel> labels = given_labels(filter);
  if (labels.size() > 1) return std::nullopt;
  const std::string kind = labels.empty() ? "app" : labels[0].first;
  const auto value = labels.empty() ? std::nullopt : std::optional(labels[0].second);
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
  const RecordingSearch search(database, filter);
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
  const RecordingSearch search(database, filter);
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
