// How each GL format is kept in a picture, and how the rows that GL hands over become one.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "framescope_capture.h"
#include "gl/formats.h"

namespace framescope::gl::readback {

/// The narrowest layout that holds every value of a format.
struct Texels {
  framescope_component component = FRAMESCOPE_UNORM8;
  std::uint32_t channels = 4;
  /// Which of GL's R, G, B and A each channel takes. Luminance is kept as a shader sees it.
  std::array<std::uint8_t, 4> from = {0, 1, 2, 3};
  bool srgb = false;

  std::size_t bytes() const;
  bool is_signed_integer() const;
  bool is_integer() const;
  bool is_float() const;
};

/// An unknown colour format is kept as four floats.
Texels texels_of(GLenum format, framescope_aspect aspect);
/// 0 if it has no depth.
int depth_bits(GLenum format);
bool has_stencil(GLenum format);
/// The bytes in one of its blocks; 0 if it is not known to be compressed.
std::uint64_t block_bytes(GLenum format);

/// The layout of rows as GL hands them over.
struct Packing {
  enum class Numbers : std::uint8_t {
    kAsKept,
    kFloats,
    /// 32-bit integers, of which narrower formats use the low bits.
    kWords,
    k1010102,
    /// Depth, scaled to fill 32 bits.
    kDepth24,
    kDepth32
  };

  GLenum format = GL_RGBA;
  GLenum type = GL_UNSIGNED_BYTE;
  Numbers numbers = Numbers::kAsKept;

  std::size_t bytes() const { return pixel_bytes(format, type, {1, 1, 1}); }
};

/// What to ask for where GL converts to any layout, as desktop GL does.
Packing exact_packing(const Texels& texels);
/// Four 32-bit numbers a texel.
Packing wide_packing(const Texels& texels);

/// At most 512 texels each way.
Extent reduced(Extent extent);

/// A picture being filled from the rows of a source, which may be larger.
class Canvas {
 public:
  Canvas(const Texels& kept, Extent extent, void* memory)
      : texels(kept), size(extent), data(static_cast<std::byte*>(memory)) {}

  /// Call it before the three below.
  void set_source(Extent source);
  /// The row of the source that is nearest to this one of the picture.
  GLint source_row(GLint row) const;
  /// Whether GL can write straight to `data`.
  bool takes_directly(const Packing& packing) const;
  /// Takes what it needs of these rows of the source.
  void take(const Packing& packing, const std::byte* rows, GLint first, GLsizei count) const;

  const Texels texels;
  const Extent size;
  std::byte* const data;

 private:
  void take_row(const Packing& packing, const std::byte* in, std::byte* out) const;

  Extent source_;
  std::vector<std::uint32_t> columns_;
};

}  // namespace framescope::gl::readback
