// Gives what versions 1 and 2 stored its checksums and sizes, and rewrites the file with room for
// the pages' checksums. Whatever is damaged is left for `framescope verify` to name.
#include "storage/upgrade.h"

#include <zstd.h>

#include <array>

#include "schema/checked_capture.h"
#include "storage/captures.h"
#include "storage/hasher.h"
#include "storage/pages.h"

namespace framescope::storage {
namespace {

void checksum_old_tier(Database& database, const std::string& table) {
  std::vector<std::pair<std::int64_t, std::int64_t>> checksums;
  std::int64_t after = 0;
  do {
    checksums.clear();
    database.run_once(
        "SELECT rowid, bytes FROM " + table + " WHERE rowid > ? ORDER BY 1 LIMIT 4096",
        std::array{Value(after)}, [&](Row& row) {
          after = row.integer();
          checksums.emplace_back(after, checksum_of(row.bytes()));
        });
    database.transaction([&] {
      for (const auto& item : checksums) {
        const Value values[] = {item.second, item.first};
        database.run_once("UPDATE " + table + " SET checksum = ? WHERE rowid = ?", values);
      }
    });
  } while (!checksums.empty());
}

void measure_old_blobs(Database& database, const std::filesystem::path& folder) {
  database.run("SELECT key, hash, bytes FROM blobs", {}, [&](Row& row) {
    const std::int64_t key = row.integer();
    const std::filesystem::path file = blob_file(folder, row.bytes());
    const std::string_view bytes = row.bytes();
    std::uint64_t size = bytes.size();
    std::int64_t checksum = checksum_of(bytes);
    if (bytes.empty() && std::filesystem::is_regular_file(file)) {
      size = std::filesystem::file_size(file);
      checksum = checksum_of_file(file);
    }
    database.run("INSERT OR IGNORE INTO blob_sizes VALUES (?, ?, ?, ?)",
                 {key, size, bytes.empty(), checksum});
  });
  database.run(
      "UPDATE captures SET stored_bytes ="
      " coalesce((SELECT stored FROM frame_sizes WHERE frame = captures.frame), 0)");
}

void label_old_captures(Database& database) {
  std::vector<std::pair<std::int64_t, std::string>> headers;
  database.run("SELECT key, header FROM captures", {}, [&](Row& row) {
    headers.push_back({row.integer(), row.text()});
  });
  for (const auto& item : headers) {
    constexpr unsigned long long kMostBytes = 1ULL << 30;
    const std::string& packed = item.second;
    const unsigned long long size = ZSTD_getFrameContentSize(packed.data(), packed.size());
    if (size == 0 || size > kMostBytes) continue;
    std::string bytes(size, '\0');
    if (ZSTD_decompress(bytes.data(), size, packed.data(), packed.size()) != size) continue;
    CaptureRow row;
    set_labels(row, *capture::GetCapture(bytes.data()));
    database.run("UPDATE captures SET app = ?, branch = ?, build = ?, device = ? WHERE key = ?",
                 {row.app, row.branch, row.build, row.device, item.first});
  }
}

void rewrite_with_checked_pages(Database& database) {
  try {
    // A rewrite that was stopped at its very end is whole in the log.
    database.script("PRAGMA wal_checkpoint(TRUNCATE)");
    if (has_checked_pages(database)) return;
    database.script("PRAGMA auto_vacuum = INCREMENTAL; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
  } catch (const StorageError&) {
    // The disk has no room for a second copy. The archive works without: it reuses freed pages.
  }
}

}  // namespace

void finish_upgrade(Database& database, const std::filesystem::path& folder) {
  // What the counter says is still to do. The migration sets the first.
  constexpr std::int64_t kEverything = 1;
  constexpr std::int64_t kOnlyTheRewrite = 2;
  const std::int64_t due = database.integer("SELECT value FROM counters WHERE name = 'upgrading'");
  if (due == 0) return;
  if (due == kEverything) {
    for (const char* table : {"frame_tier", "pass_tier", "draw_tier"}) {
      checksum_old_tier(database, table);
    }
    database.transaction([&] {
      measure_old_blobs(database, folder);
      label_old_captures(database);
      database.run("UPDATE counters SET value = ? WHERE name = 'upgrading'", {kOnlyTheRewrite});
    });
  }
  if (!has_checked_pages(database)) rewrite_with_checked_pages(database);
  database.run("DELETE FROM counters WHERE name = 'upgrading'");
}

}  // namespace framescope::storage
