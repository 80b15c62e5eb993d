// What uses the archive's space, from running totals: no tier or blob is read.
#pragma once

#include <vector>

#include "storage/archive.h"

namespace framescope::storage {

/// As stored. A blob that several captures use is counted for each.
struct TierBytes {
  std::int64_t draws = 0;
  std::int64_t captures = 0;
  std::int64_t frames = 0;
  std::int64_t summaries = 0;

  void add(const TierBytes& more);
  [[nodiscard]] std::int64_t total() const { return draws + captures + frames + summaries; }
};

struct Usage {
  struct Group {
    std::string app;
    std::optional<std::string> branch;
    std::int64_t recordings = 0;
    TierBytes bytes;
  };
  struct Large {
    std::int64_t key = 0;
    std::int64_t bytes = 0;
  };

  TierBytes tiers;
  std::int64_t trash_bytes = 0;
  std::int64_t protected_bytes = 0;
  /// Both have the largest first.
  std::vector<Group> groups;
  std::vector<Large> largest;
};

/// With no `apps`, it is of all.
Usage usage_of(Database& database, const std::vector<std::string>& apps);

/// The database's pages that are in use, and the blobs' files. This is what max_bytes limits.
std::int64_t used_bytes(Database& database);
/// The same with the free pages and the log.
std::int64_t bytes_on_disk(Archive& archive);

}  // namespace framescope::storage
