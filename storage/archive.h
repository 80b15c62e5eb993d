// An open archive: its lock, its writer and its readers.
#pragma once

#include <set>

#include "storage/lock.h"
#include "storage/writer.h"

namespace framescope::storage {

inline constexpr const char* kDatabaseFile = "archive.sqlite";
/// Emptied when the archive is opened, and removed when it is closed.
inline constexpr const char* kTemporaryFolder = "archive.tmp";
/// Where a server keeps the key and certificate that it has made.
inline constexpr const char* kKeyFolder = "tls";

/// The blobs that are needed although no capture may name them. See BlobHold.
struct HeldBlobs {
  /// Blobs are deleted with it locked.
  std::mutex mutex;
  std::multiset<std::string> hashes;
  /// How many hold every blob.
  int all = 0;
};

class Archive {
 public:
  /// Makes the archive if it is missing. Throws Locked or StorageError, naming the folder.
  explicit Archive(const std::filesystem::path& folder);
  ~Archive();

  /// A connection that sees every commit so far and never delays the writer. It goes back to the
  /// archive when let go.
  std::shared_ptr<Database> reader();
  [[nodiscard]] std::filesystem::path folder() const { return file_.parent_path(); }
  Writer& writer() { return *writer_; }
  [[nodiscard]] const Lock& lock() const { return *lock_; }
  HeldBlobs& held_blobs() { return held_blobs_; }

 private:
  // In this order, so that the readers close before the log is folded in, and the lock goes last.
  std::optional<Lock> lock_;
  std::optional<Writer> writer_;
  std::filesystem::path file_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Database>> idle_readers_;
  HeldBlobs held_blobs_;
};

}  // namespace framescope::storage
