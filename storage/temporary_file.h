// A file that is being written in the archive's temporary folder, and goes unless it is kept.
#pragma once

#include "storage/archive.h"
#include "storage/file.h"

namespace framescope::storage {

/// For one thread at a time. Every function throws StorageError.
class TemporaryFile {
 public:
  explicit TemporaryFile(const Archive& archive);
  ~TemporaryFile();
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void append(std::string_view bytes);
  /// Up to `most` bytes from `offset`; fewer only at the end.
  [[nodiscard]] std::string read(std::uint64_t offset, std::size_t most) const;

  /// Sets the disk going without waiting for it, so that many files share the cost of a sync.
  void start_sync() const;
  /// Waits for the disk, then renames it. The new name is durable once its folder is synced.
  void keep_as(const std::filesystem::path& name);

 private:
  std::filesystem::path path_;
};

/// As TemporaryFile::read.
std::string read_part(const std::filesystem::path& path, std::uint64_t offset, std::size_t most);

}  // namespace framescope::storage
