// The captures' SQL. Uses belong to the frame, so a still frame's next capture adds only its row.
#include "storage/captures.h"

#define SELECT_CAPTURES                                                                   \
  "SELECT id, recording, taken, asked_when, hash, header, passes, draws, pictured_draws," \
  " captures.bytes FROM captures JOIN blobs ON blobs.key = frame "
#define NEWEST_FIRST " ORDER BY taken DESC, captures.key DESC LIMIT ?2 OFFSET ?3"

namespace framescope::storage {
namespace {

std::vector<CaptureRow> select_captures(Database& database, const char* sql,
                                        std::initializer_list<Value> parameters) {
  std::vector<CaptureRow> captures;
  database.run(sql, parameters, [&](Row& row) {
    captures.push_back({row.text(), row.optional_text(), row.text(), row.integer(), row.text(),
                        row.text(), row.integer(), row.integer(), row.integer(), row.integer()});
  });
  return captures;
}

}  // namespace

bool add_capture(Archive& archive, const CaptureRow& capture, const std::vector<BlobId>& blobs) {
  for (const BlobId& blob : blobs) {
    if (!has_blob(archive, blob)) {
      throw BadBlob("its frame names blob " + blob.hash + " of " + std::to_string(blob.size) +
                    " bytes, which did not come");
    }
  }
  bool added = false;
  archive.writer().commit(
      [&](Database& database) {
        const std::int64_t frame =
            database.integer("SELECT key FROM blobs WHERE hash = ?", {capture.frame});
        added = database.integer(
                    "INSERT INTO captures (id, recording, taken, asked_when, frame, header, passes,"
                    " draws, pictured_draws, bytes) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
                    " ON CONFLICT (id) DO NOTHING RETURNING 1",
                    {capture.id, capture.recording, capture.taken, capture.when, frame,
                     Blob{capture.header}, capture.passes, capture.draws, capture.pictured_draws,
                     capture.bytes}) != 0;
        if (!added) return;
        for (const BlobId& blob : blobs) {
          database.run("INSERT OR IGNORE INTO blob_uses SELECT ?, key FROM blobs WHERE hash = ?",
                       {frame, blob.hash});
        }
      },
      Writer::Log::kFoldIn);
  return added;
}

std::optional<CaptureRow> find_capture(Database& database, std::string_view id) {
  std::vector<CaptureRow> found = select_captures(database, SELECT_CAPTURES "WHERE id = ?", {id});
  if (found.empty()) return std::nullopt;
  return std::move(found[0]);
}

std::vector<CaptureRow> list_captures(Database& database,
                                      const std::optional<std::string>& recording,
                                      std::int64_t limit, std::int64_t offset) {
  return select_captures(database,
                         recording ? SELECT_CAPTURES "WHERE recording = ?1" NEWEST_FIRST
                                   : SELECT_CAPTURES NEWEST_FIRST,
                         {recording, limit, offset});
}

std::vector<std::string> capture_ids_of(Database& database, std::string_view recording) {
  std::vector<std::string> ids;
  database.run("SELECT id FROM captures WHERE recording = ? ORDER BY taken, key", {recording},
               [&](Row& row) { ids.push_back(row.text()); });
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
