// Pictures as engines hand them over: their sizes, and copying them without padding or reduced.
#pragma once

#include <framescope_capture.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "schema/protocol.h"
#include "schema/reduction.h"

namespace framescope::core {

struct Extent {
  std::uint32_t width;
  std::uint32_t height;
  std::uint64_t texels() const { return std::uint64_t{width} * height; }
  bool operator==(const Extent&) const = default;
};

/// 0 for a value that is no component.
inline std::uint32_t bytes_of(framescope_component component) {
  constexpr std::array<std::uint8_t, 22> kBytes = {1, 1, 1, 1, 2, 2, 2, 2, 4, 4, 2,
                                                   4, 8, 4, 4, 4, 4, 4, 4, 4, 4, 4};
  return static_cast<std::size_t>(component) < kBytes.size() ? kBytes[component] : 0;
}

/// 0 if no picture can be as described.
inline std::uint32_t texel_bytes(const framescope_picture_info& info) {
  const auto within = [](std::uint32_t value, std::uint32_t most) { return value - 1 < most; };
  const std::uint32_t bytes = bytes_of(info.component) * info.channels;
  const bool sound = info.component <= FRAMESCOPE_FLOAT32 && within(info.channels, 4) &&
                     within(info.width, wire::kMaxPictureSide) &&
                     within(info.height, wire::kMaxPictureSide) &&
                     (info.row_pitch == 0 || info.row_pitch >= bytes * info.width);
  return sound ? bytes : 0;
}

inline Extent reduced(Extent full) {
  const std::uint64_t longer = std::max(full.width, full.height);
  return {capture::reduced_side(full.width, longer, wire::kReducedPictureSide),
          capture::reduced_side(full.height, longer, wire::kReducedPictureSide)};
}

/// Copies a sound picture, with no padding. `size` is its own, or `reduced` from that.
inline void copy_texels(const framescope_picture_info& info, Extent size, std::byte* to) {
  const std::size_t texel = texel_bytes(info);
  const std::size_t pitch = info.row_pitch != 0 ? info.row_pitch : texel * info.width;
  std::array<std::uint32_t, wire::kReducedPictureSide> columns{};
  for (std::size_t x = 0; size.width != info.width && x < size.width; ++x) {
    columns[x] = static_cast<std::uint32_t>(capture::nearest(x, size.width, info.width) * texel);
  }
  for (std::size_t y = 0; y < size.height; ++y, to += texel * size.width) {
    const auto* row = static_cast<const std::byte*>(info.data) +
                      capture::nearest(y, size.height, info.height) * pitch;
    if (size.width == info.width) {
      std::memcpy(to, row, texel * size.width);
    } else if (texel == 4) {
      // The usual size, where a copy of known length is one instruction.
      for (std::size_t x = 0; x < size.width; ++x) std::memcpy(to + 4 * x, row + columns[x], 4);
    } else {
      for (std::size_t x = 0; x < size.width; ++x) {
        std::memcpy(to + texel * x, row + columns[x], texel);
      }
    }
  }
}

}  // namespace framescope::core
