// BGRA8 texels in tiles of 8 by 8, as a GPU might keep them.
#pragma once

#include <framescope_capture.h>

#include <array>
#include <cstdint>
#include <span>

namespace framescope::conformance {

class Surface {
 public:
  using Texel = std::array<std::uint8_t, 4>;
  static constexpr unsigned kMostWidth = 240;
  static constexpr unsigned kMostHeight = 136;

  /// Both sides are multiples of 8.
  constexpr Surface(std::span<Texel> texels, unsigned across)
      : width(across),
        height(static_cast<unsigned>(texels.size()) / across),
        texels_(texels.data()) {}

  Texel& at(unsigned x, unsigned y) const {
    return texels_[(y / 8 * (width / 8) + x / 8) * 64 + y % 8 * 8 + x % 8];
  }

  /// Copies it to rows whose pitch is a multiple of 256 bytes, as a GPU's copy to a buffer would.
  /// The picture is good until the next call.
  framescope_picture_info detiled() const {
    static std::array<Texel, (kMostWidth + 63) / 64 * 64 * kMostHeight> rows;
    const unsigned pitch = (width + 63) / 64 * 64;
    for (unsigned y = 0; y < height; ++y) {
      for (unsigned x = 0; x < width; ++x) rows[y * pitch + x] = at(x, y);
    }
    return {FRAMESCOPE_UNORM8, 4, width, height, pitch * 4, FRAMESCOPE_PICTURE_BGRA, rows.data()};
  }

  const unsigned width;
  const unsigned height;

 private:
  Texel* texels_;
};

}  // namespace framescope::conformance
