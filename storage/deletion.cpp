// A recording that is being purged keeps its row until the last, under an id that nobody can ask
// for. Blobs that may have lost their last use are listed in loose_blobs, so collecting them does
// not look at the rest.
#include "storage/deletion.h"

#include <array>
#include <utility>

#include "storage/access.h"
#include "storage/search.h"

namespace framescope::storage {
namespace {

// What one commit deletes.
constexpr std::int64_t kStepRows = 256;
constexpr std::int64_t kStepBytes = 512 << 10;
constexpr const char* kShrinkStep = "PRAGMA incremental_vacuum(160)";

constexpr std::int64_t bit_of(Detail detail) { return static_cast<std::int64_t>(detail); }

/// The candidates for expiry, to which a condition can be added.
std::string expirable_sql(Detail detail) {
  if (detail == Detail::kCaptures) {
    return "SELECT key, id, app, branch, added_unix_ns AS since FROM captures WHERE NOT pinned"
           " AND NOT EXISTS (SELECT 1 FROM recordings AS r WHERE r.id = captures.recording"
           " AND (r.pinned OR r.baseline))";
  }
  return std::string(
             "SELECT key, id, app, branch, heard_unix_ns AS since FROM recordings"
             " WHERE NOT (pinned OR baseline OR purging) AND summarised AND ") +
         (detail == Detail::kDraws ? "draw_bytes != 0" : "frame_bytes != 0") + " AND expired & " +
         std::to_string(bit_of(detail)) + " = 0";
}

std::vector<Holding> select_holdings(Database& database, const std::string& sql,
                                     std::int64_t parameter) {
  std::vector<Holding> holdings;
  database.run_once(sql, std::array{Value(parameter)}, [&](Row& row) {
    holdings.push_back({row.integer(), row.text(), row.text(), row.text(), row.integer()});
  });
  return holdings;
}

void delete_capture_row(Database& database, std::int64_t key) {
  const std::int64_t frame =
      database.integer("DELETE FROM captures WHERE key = ? RETURNING frame", {key});
  database.run("INSERT OR IGNORE INTO loose_blobs SELECT key FROM blobs WHERE key = ?", {frame});
}

/// Deletes a few of a recording's rows. `size` is SQL for a row's bytes. False if none were left.
bool delete_some_rows(Database& database, RecordingKey recording, const std::string& table,
                      const std::string& size) {
  std::string rows;
  std::int64_t bytes = 0;
  database.run_once("SELECT rowid, " + size + " FROM " + table + " WHERE recording = ? LIMIT ?",
                    std::array{Value(recording), Value(kStepRows)}, [&](Row& row) {
                      if (bytes >= kStepBytes) return;
                      rows += (rows.empty() ? "" : ",") + std::to_string(row.integer());
                      bytes += row.integer();
                    });
  if (rows.empty()) return false;
  database.run_once("DELETE FROM " + table + " WHERE rowid IN (" + rows + ")", {});
  return true;
}

/// False when there is no more to do.
bool free_some_rows(Database& database, RecordingKey key) {
  const bool purging = database.integer("SELECT purging FROM recordings WHERE key = ?", {key}) != 0;
  const std::int64_t expired =
      database.integer("SELECT expired FROM recordings WHERE key = ?", {key});
  const auto some = [&](const char* table, const char* size = "length(bytes)") {
    return delete_some_rows(database, key, table, size);
  };
  if (purging || (expired & bit_of(Detail::kDraws)) != 0) {
    if (some("draw_tier")) return true;
    database.run("UPDATE recordings SET draw_bytes = 0 WHERE key = ?", {key});
  }
  if (purging || (expired & bit_of(Detail::kFrames)) != 0) {
    if (some("pass_tier") || some("frame_tier")) return true;
    database.run("UPDATE recordings SET frame_bytes = 0 WHERE key = ?", {key});
  }
  if (!purging) return false;
  if (some("summaries", "length(columns) + length(checkpoint)") || some("events", "0")) return true;
  // What is left is small, in whichever tables refer to a recording.
  std::vector<std::string> deletions;
  database.run(
      "SELECT printf('DELETE FROM \"%w\" WHERE \"%w\" = ?', s.name, f.\"from\") FROM sqlite_schema"
      " AS s, pragma_foreign_key_list(s.name) AS f WHERE s.type = 'table'"
      " AND f.\"table\" = 'recordings' AND f.on_delete = 'NO ACTION'",
      {}, [&](Row& row) { deletions.push_back(row.text()); });
  for (const std::string& sql : deletions) database.run_once(sql, std::array{Value(key)});
  database.run("DELETE FROM recordings WHERE key = ?", {key});
  return false;
}

/// What became of a loose blob.
enum class Loose { kUsed, kDeleted, kUnlinking };

Loose settle_loose_blob(Database& database, std::int64_t key) {
  if (database.integer("SELECT EXISTS (SELECT 1 FROM captures WHERE frame = ?)", {key}) == 0) {
    // It is no capture's frame, so its own uses go first. Only then can those blobs go.
    database.run("INSERT OR IGNORE INTO loose_blobs SELECT blob FROM blob_uses WHERE frame = ?",
                 {key});
    database.run("DELETE FROM blob_uses WHERE frame = ?", {key});
    if (database.integer("SELECT EXISTS (SELECT 1 FROM blob_uses WHERE blob = ?)", {key}) == 0) {
      const bool in_file =
          database.integer("SELECT bytes IS NULL FROM blobs WHERE key = ?", {key}) != 0;
      database.run("DELETE FROM blobs WHERE key = ?", {key});
      return in_file ? Loose::kUnlinking : Loose::kDeleted;
    }
  }
  database.run("DELETE FROM loose_blobs WHERE blob = ?", {key});
  return Loose::kUsed;
}

/// One pass over the loose blobs, which can loosen others. Returns how many it deleted.
std::int64_t collect_loose_blobs(Archive& archive, const Pause& pause) {
  constexpr std::int64_t kStepBlobs = 64;
  HeldBlobs& held = archive.held_blobs();
  std::int64_t deleted = 0;
  for (std::int64_t after = 0;; pause()) {
    const std::lock_guard lock(held.mutex);
    if (held.all != 0) return deleted;
    std::vector<std::pair<std::int64_t, std::string>> free;
    const std::int64_t from = after;
    archive.reader()->run(
        "SELECT key, hash FROM loose_blobs JOIN blobs ON key = blob WHERE blob > ?"
        " ORDER BY blob LIMIT ?",
        {from, kStepBlobs}, [&](Row& row) {
          after = row.integer();
          std::string hash = row.text();
          if (!held.hashes.contains(hash)) free.emplace_back(after, std::move(hash));
        });
    if (after == from) return deleted;
    if (free.empty()) continue;
    std::vector<std::string> files;
    archive.writer().commit([&](Database& database) {
      for (const auto& blob : free) {
        const Loose outcome = settle_loose_blob(database, blob.first);
        if (outcome != Loose::kUsed) ++deleted;
        if (outcome == Loose::kUnlinking) files.push_back(blob.second);
      }
      database.run(kShrinkStep);
    });
    for (const std::string& hash : files)
      std::filesystem::remove(blob_file(archive.folder(), hash));
  }
}

}  // namespace

std::vector<Holding> expirable(Database& database, Detail detail, std::int64_t before_unix_ns) {
  return select_holdings(database, expirable_sql(detail) + " AND since <= ? ORDER BY since, key",
                         before_unix_ns);
}

Trash trash_of(Database& database, bool spare_kept) {
  return {select_holdings(
              database,
              "SELECT key, id, app, branch, trashed_unix_ns FROM recordings INDEXED BY search_trash"
              " WHERE trashed_unix_ns != 0 AND NOT purging AND NOT (? AND (pinned OR baseline"
              " OR EXISTS (SELECT 1 FROM captures AS c WHERE recording = recordings.id"
              " AND c.pinned)))",
              spare_kept ? 1 : 0),
          select_holdings(database,
                          "SELECT key, id, app, branch, trashed_unix_ns FROM captures"
                          " WHERE trashed_unix_ns != 0 AND NOT (? AND pinned)",
                          spare_kept ? 1 : 0)};
}

bool expire(Archive& archive, Detail detail, const Holding& holding, std::string_view why) {
  bool due = false;
  archive.writer().commit([&](Database& database) {
    const auto now = select_holdings(database, expirable_sql(detail) + " AND key = ?", holding.key);
    due = !now.empty() && now[0].since_unix_ns == holding.since_unix_ns;
    if (!due) return;
    if (detail != Detail::kCaptures) {
      const bool frames = detail == Detail::kFrames;
      database.run("UPDATE recordings SET expired = expired | ? WHERE key = ?",
                   {bit_of(detail) | bit_of(Detail::kDraws), holding.key});
      return audit(database, kRetention,
                   frames ? "recording.expire-frames" : "recording.expire-draws", holding.id, why);
    }
    database.run(
        "UPDATE recordings SET expired = expired | ?"
        " WHERE id = (SELECT recording FROM captures WHERE key = ?)",
        {bit_of(detail), holding.key});
    database.run(
        "DELETE FROM notes WHERE capture = ?"
        " AND NOT EXISTS (SELECT 1 FROM recordings WHERE id = notes.recording)",
        {holding.id});
    delete_capture_row(database, holding.key);
    audit(database, kRetention, "capture.expire", holding.id, why);
  });
  return due;
}

bool purge_recording(Archive& archive, const Holding& recording, std::string_view who) {
  bool due = false;
  archive.writer().commit([&](Database& database) {
    const RecordingKey key{recording.key};
    const std::optional<RecordingRow> row = find_recording(database, key);
    due = row && row->curation.trashed_unix_ns == recording.since_unix_ns;
    if (!due) return;
    std::vector<std::int64_t> captures;
    database.run("SELECT key FROM captures WHERE recording = ?", {recording.id},
                 [&](Row& capture) { captures.push_back(capture.integer()); });
    for (const std::int64_t capture : captures) delete_capture_row(database, capture);
    database.run("DELETE FROM notes WHERE recording = ?", {recording.id});
    if (!row->ended()) {
      database.run("INSERT OR IGNORE INTO deleted_unended VALUES (?)", {recording.id});
    }
    remove_from_search(database, key);
    database.run("UPDATE recordings SET purging = 1, id = 'purging ' || key WHERE key = ?", {key});
    audit(database, who, "recording.purge", recording.id,
          audit_detail(*row) + ", captures: " + std::to_string(captures.size()));
  });
  return due;
}

bool purge_capture(Archive& archive, const Holding& capture, std::string_view who) {
  bool due = false;
  archive.writer().commit([&](Database& database) {
    due = database.integer("SELECT trashed_unix_ns FROM captures WHERE key = ?", {capture.key}) ==
          capture.since_unix_ns;
    if (!due) return;
    database.run("DELETE FROM notes WHERE capture = ?", {capture.id});
    delete_capture_row(database, capture.key);
    audit(database, who, "capture.purge", capture.id, capture.app);
  });
  return due;
}

void free_rows(Archive& archive, RecordingKey recording, const Pause& pause) {
  for (bool more = true; more; pause()) {
    archive.writer().commit([&](Database& database) {
      more = free_some_rows(database, recording);
      // Each page that moves is sought in the list of free ones, so that list is kept short.
      database.run(kShrinkStep);
    });
  }
}

std::vector<RecordingKey> half_deleted(Database& database) {
  std::vector<RecordingKey> keys;
  database.run(
      "SELECT key FROM recordings WHERE purging OR (expired & ? AND draw_bytes != 0)"
      " OR (expired & ? AND frame_bytes != 0)",
      {Detail::kDraws, Detail::kFrames},
      [&](Row& row) { keys.emplace_back(RecordingKey{row.integer()}); });
  return keys;
}

std::int64_t collect_blobs(Archive& archive, const Pause& pause) {
  std::int64_t deleted = 0;
  while (const std::int64_t more = collect_loose_blobs(archive, pause)) deleted += more;
  return deleted;
}

std::int64_t collect_stray_files(Archive& archive, const Pause& pause) {
  const std::filesystem::path folder = archive.folder() / kBlobFolder;
  if (!std::filesystem::exists(folder)) return 0;
  HeldBlobs& held = archive.held_blobs();
  const auto database = archive.reader();
  std::int64_t deleted = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    pause();
    const std::string hash = entry.path().stem().string();
    if (hash.size() != 32 || entry.path() != blob_file(archive.folder(), hash)) continue;
    const std::lock_guard lock(held.mutex);
    if (held.all != 0) break;
    if (!held.hashes.contains(hash) &&
        database->integer("SELECT key FROM blobs WHERE hash = ?", {hash}) == 0 &&
        std::filesystem::remove(entry.path())) {
      ++deleted;
    }
  }
  return deleted;
}

void shrink(Archive& archive, const Pause& pause) {
  std::int64_t left = archive.reader()->integer("PRAGMA freelist_count");
  // The file itself is cut when the log is folded in, so there is always one commit.
  for (bool more = true; more; pause()) {
    archive.writer().commit(
        [&](Database& database) {
          database.run(kShrinkStep);
          const std::int64_t before =
              std::exchange(left, database.integer("PRAGMA freelist_count"));
          more = left != 0 && left < before;
        },
        Writer::Log::kFoldIn);
  }
}

std::string audit_detail(const RecordingRow& recording) {
  std::string text = recording.labels.app;
  if (recording.labels.build) text += ", build " + *recording.labels.build;
  if (recording.curation.name) text += ", named " + *recording.curation.name;
  return text;
}

bool deleted_unended(Database& database, std::string_view id) {
  return database.integer("SELECT 1 FROM deleted_unended WHERE id = ?", {id}) != 0;
}

}  // namespace framescope::storage
