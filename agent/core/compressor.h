// One tier's zstd stream, in memory that was taken in advance.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/arena.h"

namespace framescope::core {

class Compressor {
 public:
  /// zstd's levels.
  static constexpr int kUsual = 3;
  static constexpr int kFastest = 1;

  /// It finds repeats up to 2^`window_log` bytes back, which must span a batch to be of use.
  Compressor(Arena& arena, unsigned window_log, int level = kUsual);

  void start_segment();
  /// Returns the part of `room` that it filled. Nothing, if that was too small: the stream is then
  /// broken until the next segment.
  std::optional<std::span<std::uint8_t>> compress(std::span<const std::uint8_t> bytes,
                                                  std::span<std::uint8_t> room);
  /// Makes one whole zstd frame instead. `room` must be a few KiB larger than `bytes`.
  std::span<std::uint8_t> compress_alone(std::span<const std::byte> bytes,
                                         std::span<std::uint8_t> room);

 private:
  /// The library's, or that of zstd/encoder.h in a build without it.
  void* encoder_ = nullptr;
};

}  // namespace framescope::core
