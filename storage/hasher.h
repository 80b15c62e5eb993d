// XXH3: the hash that names blobs, and the checksum of everything else.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "storage/blobs.h"

namespace framescope::storage {

/// Of bytes that come a piece at a time.
class Hasher {
 public:
  Hasher() { XXH3_128bits_reset(&state_); }
  void add(std::string_view bytes) { XXH3_128bits_update(&state_, bytes.data(), bytes.size()); }
  [[nodiscard]] std::string text() const {
    const XXH128_hash_t hash = XXH3_128bits_digest(&state_);
    return hash_text(hash.high64, hash.low64);
  }
  /// What `checksum_of` gives for all of them.
  [[nodiscard]] std::int64_t checksum() const {
    return static_cast<std::int64_t>(XXH3_128bits_digest(&state_).low64);
  }

 private:
  XXH3_state_t state_{};
};

inline std::int64_t checksum_of(std::string_view bytes) {
  return static_cast<std::int64_t>(XXH3_128bits(bytes.data(), bytes.size()).low64);
}

/// Throws StorageError.
inline std::int64_t checksum_of_file(const std::filesystem::path& file) {
  Hasher hasher;
  std::uint64_t offset = 0;
  for (std::string piece; !(piece = read_part(file, offset, 256U << 10)).empty();
       offset += piece.size()) {
    hasher.add(piece);
  }
  return hasher.checksum();
}

}  // namespace framescope::storage
