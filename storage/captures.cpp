// The captures' SQL. Uses belong to the frame, so a still frame's next capture adds only its row.
#include "storage/captures.h"

#include "schema/checked_capture.h"
#include "storage/access.h"
#include "storage/conditions.h"

namespace framescope::storage {
namespace {

/// The FROM and WHERE clauses.
std::string captures_matching(const CaptureFilter& filter, Conditions& where) {
  where.add(filter.trash ? "trashed_unix_ns != 0" : "trashed_unix_ns = 0");
  if (filter.recording) where.add("recording = ?", *filter.recording);
  if (!filter.recording && !filter.trash) {
    where.add(
        "NOT EXISTS (SELECT 1 FROM recordings AS r"
        " WHERE r.id = captures.recording AND r.trashed_unix_ns != 0)");
  }
  if (filter.app) where.add("app = ?", *filter.app);
  if (!filter.apps.empty()) where.add_one_of("app", filter.apps);
  if (filter.pinned) where.add("pinned");
  for (const std::string& word : filter.words) {
    // Most ids have any short word of hex digits.
    const std::string ids = word.size() < 3 ? "'', ''" : "id, recording";
    where.add("instr(lower(printf('%s %s %s %s %s %s', " + ids +
                  ", app, build, branch, device)), lower(?))",
              word);
  }
  const std::string index = filter.recording                        ? "captures_by_recording"
                            : filter.trash                          ? "captures_in_trash"
                            : filter.app || filter.apps.size() == 1 ? "captures_by_app"
                                                                    : "captures_by_time";
  return " FROM captures INDEXED BY " + index + where.text();
}

}  // namespace

void set_labels(CaptureRow& row, const capture::Capture& header) {
  const auto label = [](const flatbuffers::String* text) {
    return text ? std::optional(text->str()) : std::nullopt;
  };
  row.app = capture::text(header.app());
  row.branch = label(header.branch());
  row.build = label(header.build());
  row.device = label(header.device());
}

bool add_capture(Archive& archive, const CaptureRow& capture, const std::vector<BlobId>& blobs) {
  const BlobHold hold(archive, blobs);
  for (const BlobId& blob : blobs) {
    if (!has_blob(archive, blob)) {
      throw BadBlob("its frame names blob " + blob.hash + " of " + std::to_string(blob.size) +
                    " bytes, which did not come");
    }
  }
  bool added = false;
  archive.writer().commit(
      [&](Database& database) {
        added = !app_of_capture(database, capture.id);
        if (!added) return;
        const std::int64_t frame =
            database.integer("SELECT key FROM blobs WHERE hash = ?", {capture.frame});
        for (const BlobId& blob : blobs) {
          database.run("INSERT OR IGNORE INTO blob_uses SELECT ?, key FROM blobs WHERE hash = ?",
                       {frame, blob.hash});
        }
        const std::int64_t key = database.integer(
            "UPDATE counters SET value = value + 1 WHERE name = 'capture' RETURNING value");
        database.run(
            "INSERT INTO captures (key, id, recording, taken, asked_when, frame, header, passes,"
            " draws, pictured_draws, bytes, app, branch, build, device, added_unix_ns,"
            " stored_bytes)"
            " VALUES (?, ?, ?, ?, ?, ?6, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,"
            " (SELECT stored FROM frame_sizes WHERE frame = ?6))",
            {key, capture.id, capture.recording, capture.taken, capture.when, frame,
             Blob{capture.header}, capture.passes, capture.draws, capture.pictured_draws,
             capture.bytes, capture.app, capture.branch, capture.build, capture.device,
             unix_now_ns()});
        database.run(
            "DELETE FROM loose_blobs"
            " WHERE blob = ?1 OR blob IN (SELECT blob FROM blob_uses WHERE frame = ?1)",
            {frame});
      },
      Writer::Log::kFoldIn);
  return added;
}

std::optional<CaptureRow> find_capture(Database& database, std::string_view id) {
  std::optional<CaptureRow> found;
  database.run(
      "SELECT c.id, recording, taken, asked_when, hash, header, passes, draws, pictured_draws,"
      " c.bytes, c.app, c.branch, c.build, c.device, c.key, c.pinned,"
      " coalesce(nullif(c.trashed_unix_ns, 0), r.trashed_unix_ns, 0) FROM captures AS c"
      " JOIN blobs ON blobs.key = frame LEFT JOIN recordings AS r ON r.id = recording"
      " WHERE c.id = ?",
      {id}, [&](Row& row) {
        found =
            CaptureRow{row.text(),          row.optional_text(), row.text(),    row.integer(),
                       row.text(),          row.text(),          row.integer(), row.integer(),
                       row.integer(),       row.integer(),       row.text(),    row.optional_text(),
                       row.optional_text(), row.optional_text(), row.integer(), row.integer() != 0,
                       row.integer()};
      });
  return found;
}

std::optional<std::string> app_of_capture(Database& database, std::string_view id) {
  std::optional<std::string> app;
  database.run("SELECT app FROM captures WHERE id = ?", {id}, [&](Row& row) { app = row.text(); });
  return app;
}

std::vector<CaptureRow> list_captures(Database& database, const CaptureFilter& filter) {
  Conditions where;
  const std::string from = captures_matching(filter, where);
  std::vector<CaptureRow> captures;
  database.run_once("SELECT id" + from + " ORDER BY taken DESC, key DESC" +
                        page_text(filter.limit, filter.offset),
                    where.values(), [&](Row& row) {
                      if (auto found = find_capture(database, row.bytes())) {
                        captures.push_back(std::move(*found));
                      }
                    });
  return captures;
}

std::int64_t count_captures(Database& database, const CaptureFilter& filter) {
  Conditions where;
  const std::string from = captures_matching(filter, where);
  std::int64_t total = 0;
  database.run_once("SELECT count(*)" + from, where.values(),
                    [&](Row& row) { total = row.integer(); });
  return total;
}

std::vector<std::string> capture_ids_of(Database& database, std::string_view recording) {
  std::vector<std::string> ids;
  database.run(
      "SELECT id FROM captures WHERE recording = ? AND trashed_unix_ns = 0 ORDER BY taken, key",
      {recording}, [&](Row& row) { ids.push_back(row.text()); });
  return ids;
}

void set_budget(Database& database, std::string_view device, std::uint64_t bytes) {
  database.run("INSERT INTO budgets VALUES (?1, ?2) ON CONFLICT DO UPDATE SET bytes = ?2",
               {device, bytes});
}

std::uint64_t budget_of(Database& database, std::string_view device) {
  return static_cast<std::uint64_t>(
      database.integer("SELECT bytes FROM budgets WHERE device = ?", {device}));
}

}  // namespace framescope::storage
