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
std::uint32_t texel_bytes(const framescope_picture_info& info);
/// The form that a sound picture is kept in: rows with no padding, of whole components, red first.
framescope_picture_info as_kept(framescope_picture_info info);
bool is_as_kept(const framescope_picture_info& info);

inline Extent reduced(Extent full) {
  const std::uint64_t longer = std::max(full.width, full.height);
  return {capture::reduced_side(full.width, longer, wire::kReducedPictureSide),
          capture::reduced_side(full.height, longer, wire::kReducedPictureSide)};
}

/// Copies a sound picture, as it is kept. `size` is its own, or `reduced` from that.
void copy_texels(const framescope_picture_info& info, Extent size, std::byte* to);

}  // namespace framescope::core
