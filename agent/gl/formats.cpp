// The table of formats, and the arithmetic on it.
#include "gl/formats.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <string_view>

namespace framescope::gl {
namespace {

struct Format {
  GLenum format;
  /// An array, since a pointer would need relocating in every process that loads us.
  char name[24];
  std::uint8_t block_bytes;
  std::uint8_t block_width;
  std::uint8_t block_height;
};

// clang-format off
#define PLAIN(name, bytes) {GL_##name, #name, bytes, 1, 1}
#define ASTC(w, h) {GL_COMPRESSED_RGBA_ASTC_##w##x##h, "ASTC_" #w "x" #h, 16, w, h}, \
  {GL_COMPRESSED_SRGB8_ALPHA8_ASTC_##w##x##h, "ASTC_" #w "x" #h "_SRGB", 16, w, h}
constexpr Format kFormats[] = {
    PLAIN(R8, 1), PLAIN(R8_SNORM, 1), PLAIN(R8I, 1), PLAIN(R8UI, 1), PLAIN(SR8_EXT, 1),
    PLAIN(ALPHA8, 1), PLAIN(LUMINANCE8, 1), PLAIN(INTENSITY8, 1), PLAIN(R3_G3_B2, 1),
    PLAIN(STENCIL_INDEX8, 1), PLAIN(RG8, 2), PLAIN(RG8_SNORM, 2), PLAIN(RG8I, 2), PLAIN(RG8UI, 2),
    PLAIN(SRG8_EXT, 2), PLAIN(R16, 2), PLAIN(R16_SNORM, 2), PLAIN(R16F, 2), PLAIN(R16I, 2),
    PLAIN(R16UI, 2), PLAIN(RGB565, 2), PLAIN(RGB4, 2), PLAIN(RGB5, 2), PLAIN(RGBA4, 2),
    PLAIN(RGB5_A1, 2), PLAIN(ALPHA16, 2), PLAIN(LUMINANCE16, 2), PLAIN(LUMINANCE8_ALPHA8, 2),
    PLAIN(ALPHA16F_EXT, 2), PLAIN(LUMINANCE16F_EXT, 2), PLAIN(DEPTH_COMPONENT16, 2),
    PLAIN(RGB8, 4), PLAIN(RGB8_SNORM, 4), PLAIN(RGB8I, 4), PLAIN(RGB8UI, 4), PLAIN(SRGB8, 4),
    PLAIN(RGBA8, 4), PLAIN(RGBA8_SNORM, 4), PLAIN(RGBA8I, 4), PLAIN(RGBA8UI, 4),
    PLAIN(SRGB8_ALPHA8, 4), PLAIN(BGRA8_EXT, 4), PLAIN(RGB10, 4), PLAIN(RGB10_A2, 4),
    PLAIN(RGB10_A2UI, 4), PLAIN(R11F_G11F_B10F, 4), PLAIN(RGB9_E5, 4), PLAIN(RG16, 4),
    PLAIN(RG16_SNORM, 4), PLAIN(RG16F, 4), PLAIN(RG16I, 4), PLAIN(RG16UI, 4), PLAIN(R32F, 4),
    PLAIN(R32I, 4), PLAIN(R32UI, 4), PLAIN(LUMINANCE16_ALPHA16, 4), PLAIN(ALPHA32F_EXT, 4),
    PLAIN(LUMINANCE32F_EXT, 4), PLAIN(DEPTH_COMPONENT24, 4), PLAIN(DEPTH_COMPONENT32, 4),
    PLAIN(DEPTH_COMPONENT32F, 4), PLAIN(DEPTH24_STENCIL8, 4), PLAIN(RGB16, 8),
    PLAIN(RGB16_SNORM, 8), PLAIN(RGB16F, 8), PLAIN(RGB16I, 8), PLAIN(RGB16UI, 8),
    PLAIN(RGBA12, 8), PLAIN(RGBA16, 8), PLAIN(RGBA16_SNORM, 8), PLAIN(RGBA16F, 8),
    PLAIN(RGBA16I, 8), PLAIN(RGBA16UI, 8), PLAIN(RG32F, 8), PLAIN(RG32I, 8), PLAIN(RG32UI, 8),
    PLAIN(DEPTH32F_STENCIL8, 8), PLAIN(RGB32F, 16), PLAIN(RGB32I, 16), PLAIN(RGB32UI, 16),
    PLAIN(RGBA32F, 16), PLAIN(RGBA32I, 16), PLAIN(RGBA32UI, 16),
    {GL_COMPRESSED_RGB_S3TC_DXT1_EXT, "BC1", 8, 4, 4},
    {GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, "BC1_ALPHA", 8, 4, 4},
    {GL_COMPRESSED_RGBA_S3TC_DXT3_EXT, "BC2", 16, 4, 4},
    {GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, "BC3", 16, 4, 4},
    {GL_COMPRESSED_SRGB_S3TC_DXT1_EXT, "BC1_SRGB", 8, 4, 4},
    {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT, "BC1_SRGB_ALPHA", 8, 4, 4},
    {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT, "BC2_SRGB", 16, 4, 4},
    {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT, "BC3_SRGB", 16, 4, 4},
    {GL_COMPRESSED_RED_RGTC1, "BC4", 8, 4, 4},
    {GL_COMPRESSED_SIGNED_RED_RGTC1, "BC4_SNORM", 8, 4, 4},
    {GL_COMPRESSED_RG_RGTC2, "BC5", 16, 4, 4},
    {GL_COMPRESSED_SIGNED_RG_RGTC2, "BC5_SNORM", 16, 4, 4},
    {GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT, "BC6H", 16, 4, 4},
    {GL_COMPRESSED_RGB_BPTC_SIGNED_FLOAT, "BC6H_SIGNED", 16, 4, 4},
    {GL_COMPRESSED_RGBA_BPTC_UNORM, "BC7", 16, 4, 4},
    {GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM, "BC7_SRGB", 16, 4, 4},
    {GL_COMPRESSED_RGB8_ETC2, "RGB8_ETC2", 8, 4, 4},
    {GL_COMPRESSED_SRGB8_ETC2, "SRGB8_ETC2", 8, 4, 4},
    {GL_COMPRESSED_RGBA8_ETC2_EAC, "RGBA8_ETC2_EAC", 16, 4, 4},
    {GL_COMPRESSED_SRGB8_ALPHA8_ETC2_EAC, "SRGB8_ALPHA8_ETC2_EAC", 16, 4, 4},
    {GL_COMPRESSED_R11_EAC, "R11_EAC", 8, 4, 4},
    {GL_COMPRESSED_SIGNED_R11_EAC, "SIGNED_R11_EAC", 8, 4, 4},
    {GL_COMPRESSED_RG11_EAC, "RG11_EAC", 16, 4, 4},
    {GL_COMPRESSED_SIGNED_RG11_EAC, "SIGNED_RG11_EAC", 16, 4, 4},
    {GL_COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2, "RGB8_A1_ETC2", 8, 4, 4},
    {GL_COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2, "SRGB8_A1_ETC2", 8, 4, 4},
    {GL_ETC1_RGB8_OES, "RGB8_ETC1", 8, 4, 4},
    ASTC(4, 4), ASTC(5, 4), ASTC(5, 5), ASTC(6, 5), ASTC(6, 6), ASTC(8, 5), ASTC(8, 6),
    ASTC(8, 8), ASTC(10, 5), ASTC(10, 6), ASTC(10, 8), ASTC(10, 10), ASTC(12, 10), ASTC(12, 12)};
#undef PLAIN
#undef ASTC
// clang-format on

const Format* find(GLenum format) {
  const Format* found = std::find_if(std::begin(kFormats), std::end(kFormats),
                                     [format](const Format& f) { return f.format == format; });
  return found != std::end(kFormats) ? found : nullptr;
}

std::uint64_t blocks(GLsizei pixels, unsigned block) {
  return pixels > 0 ? (static_cast<std::uint64_t>(pixels) + block - 1) / block : 0;
}

unsigned channels(GLenum format) {
  switch (format) {
    case GL_RG:
    case GL_RG_INTEGER:
    case GL_LUMINANCE_ALPHA:
      return 2;
    case GL_RGB:
    case GL_BGR:
    case GL_RGB_INTEGER:
    case GL_BGR_INTEGER:
    case GL_SRGB:
      return 3;
    case GL_RGBA:
    case GL_BGRA:
    case GL_RGBA_INTEGER:
    case GL_BGRA_INTEGER:
    case GL_SRGB_ALPHA:
      return 4;
    default:
      return 1;
  }
}

unsigned bytes_per_pixel(GLenum format, GLenum type) {
  switch (type) {
    case GL_UNSIGNED_BYTE:
    case GL_BYTE:
      return channels(format);
    case GL_UNSIGNED_SHORT:
    case GL_SHORT:
    case GL_HALF_FLOAT:
    case GL_HALF_FLOAT_OES:
      return 2 * channels(format);
    case GL_UNSIGNED_INT:
    case GL_INT:
    case GL_FLOAT:
      return 4 * channels(format);
    case GL_UNSIGNED_BYTE_3_3_2:
    case GL_UNSIGNED_BYTE_2_3_3_REV:
      return 1;
    case GL_UNSIGNED_SHORT_5_6_5:
    case GL_UNSIGNED_SHORT_5_6_5_REV:
    case GL_UNSIGNED_SHORT_4_4_4_4:
    case GL_UNSIGNED_SHORT_4_4_4_4_REV:
    case GL_UNSIGNED_SHORT_5_5_5_1:
    case GL_UNSIGNED_SHORT_1_5_5_5_REV:
      return 2;
    case GL_FLOAT_32_UNSIGNED_INT_24_8_REV:
      return 8;
    default:
      return 4;
  }
}

}  // namespace

GLenum sized_format(GLenum internal_format, GLenum type, bool es) {
  if (!es) type = GL_UNSIGNED_BYTE;
  const auto by_type = [type](GLenum bytes, GLenum halves, GLenum floats) {
    if (type == GL_HALF_FLOAT || type == GL_HALF_FLOAT_OES) return halves;
    return type == GL_FLOAT ? floats : bytes;
  };
  // OpenGL 1.0 took a number of channels.
  switch (internal_format) {
    case 1:
    case GL_LUMINANCE:
      return by_type(GL_LUMINANCE8, GL_LUMINANCE16F_EXT, GL_LUMINANCE32F_EXT);
    case 2:
    case GL_LUMINANCE_ALPHA:
      return GL_LUMINANCE8_ALPHA8;
    case 3:
    case GL_RGB:
      return type == GL_UNSIGNED_SHORT_5_6_5 ? GL_RGB565 : by_type(GL_RGB8, GL_RGB16F, GL_RGB32F);
    case 4:
    case GL_RGBA:
      if (type == GL_UNSIGNED_SHORT_4_4_4_4) return GL_RGBA4;
      if (type == GL_UNSIGNED_SHORT_5_5_5_1) return GL_RGB5_A1;
      if (type == GL_UNSIGNED_INT_2_10_10_10_REV) return GL_RGB10_A2;
      return by_type(GL_RGBA8, GL_RGBA16F, GL_RGBA32F);
    case GL_RED:
      return by_type(GL_R8, GL_R16F, GL_R32F);
    case GL_RG:
      return by_type(GL_RG8, GL_RG16F, GL_RG32F);
    case GL_ALPHA:
      return by_type(GL_ALPHA8, GL_ALPHA16F_EXT, GL_ALPHA32F_EXT);
    case GL_INTENSITY:
      return GL_INTENSITY8;
    case GL_BGRA:
      return GL_BGRA8_EXT;
    case GL_SRGB:
      return GL_SRGB8;
    case GL_SRGB_ALPHA:
      return GL_SRGB8_ALPHA8;
    case GL_DEPTH_COMPONENT:
      return type == GL_UNSIGNED_SHORT ? GL_DEPTH_COMPONENT16 : GL_DEPTH_COMPONENT24;
    case GL_DEPTH_STENCIL:
      return GL_DEPTH24_STENCIL8;
    case GL_STENCIL_INDEX:
      return GL_STENCIL_INDEX8;
    default:
      return internal_format;
  }
}

std::string format_name(GLenum format) {
  const Format* found = find(format);
  if (found == nullptr) {
    std::array<char, 16> number{};
    std::snprintf(number.data(), number.size(), "0x%04X", format);
    return number.data();
  }
  std::string name = found->name;
  for (const std::string_view filler : {"_EXT", "_COMPONENT", "_INDEX"}) {
    if (const std::size_t at = name.find(filler); at != std::string::npos)
      name.erase(at, filler.size());
  }
  return name;
}

std::uint64_t storage_bytes(GLenum format, Extent extent) {
  const Format* found = find(format);
  if (found == nullptr) return 0;
  return blocks(extent.width, found->block_width) * blocks(extent.height, found->block_height) *
         blocks(extent.depth, 1) * found->block_bytes;
}

std::uint64_t pixel_bytes(GLenum format, GLenum type, Extent extent) {
  return blocks(extent.width, 1) * blocks(extent.height, 1) * blocks(extent.depth, 1) *
         bytes_per_pixel(format, type);
}

}  // namespace framescope::gl
