// Checks every stored byte of an archive, as ingest checked it when it came. It needs no server.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace framescope::ingest {

struct Damage {
  /// "database", "recording", "capture" or "blob".
  std::string kind;
  /// Empty for the database.
  std::string id;
  /// It may quote the archive.
  std::string problem;
};

struct Verification {
  std::int64_t pages = 0;
  /// Of those, the ones that have no checksum.
  std::int64_t unchecked_pages = 0;
  std::int64_t recordings = 0;
  std::int64_t batches = 0;
  std::int64_t summaries = 0;
  std::int64_t captures = 0;
  std::int64_t blobs = 0;
  std::vector<Damage> damage;
};

/// Changes nothing, and a server may be writing meanwhile. `progress` is told each stage, and how
/// many of its items are done. Throws storage::StorageError if the archive cannot be judged: it is
/// missing, may not be read, or is of a newer version.
Verification verify_archive(
    const std::filesystem::path& folder,
    const std::function<void(const char* stage, std::int64_t done)>& progress = {});

}  // namespace framescope::ingest
