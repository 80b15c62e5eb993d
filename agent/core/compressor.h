// One tier's zstd stream, in memory that was taken in advance.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/arena.h"

struct ZSTD_CCtx_s;

namespace framescope::core {

class Compressor {
 public:
  /// It finds repeats up to 2^`window_log` bytes back, which must span a batch to be of use.
  Compressor(Arena& arena, unsigned window_log);

  void start_segment();
  /// Returns the part of `room` that it filled. Nothing, if that was too small: the stream is then
  /// broken until the next segment.
  std::optional<std::span<std::uint8_t>> compress(std::span<const std::uint8_t> bytes,
                                                  std::span<std::uint8_t> room);

 private:
  ZSTD_CCtx_s* stream_ = nullptr;
};

}  // namespace framescope::core
