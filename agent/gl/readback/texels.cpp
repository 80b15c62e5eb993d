// The table of layouts, and the conversions between them. None rounds a value that a format holds.
#include "gl/readback/texels.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <initializer_list>
#include <limits>
#include <span>

#include "schema/protocol.h"
#include "schema/reduction.h"

namespace framescope::gl::readback {
namespace {

bool among(GLenum format, std::initializer_list<GLenum> formats) {
  return std::find(formats.begin(), formats.end(), format) != formats.end();
}

/// Formats of one component, by their number of channels.
struct Family {
  framescope_component component;
  std::array<GLenum, 4> formats;
};

// clang-format off
#define FAMILY(component, suffix) \
  {FRAMESCOPE_##component, {GL_R##suffix, GL_RG##suffix, GL_RGB##suffix, GL_RGBA##suffix}}
constexpr Family kFamilies[] = {
    FAMILY(UNORM8, 8), FAMILY(SNORM8, 8_SNORM), FAMILY(UINT8, 8UI), FAMILY(SINT8, 8I),
    FAMILY(UNORM16, 16), FAMILY(SNORM16, 16_SNORM), FAMILY(UINT16, 16UI), FAMILY(SINT16, 16I),
    FAMILY(UINT32, 32UI), FAMILY(SINT32, 32I), FAMILY(FLOAT16, 16F), FAMILY(FLOAT32, 32F),
    {FRAMESCOPE_UNORM8, {GL_SR8_EXT, GL_SRG8_EXT, GL_SRGB8, GL_SRGB8_ALPHA8}},
    {FRAMESCOPE_UNORM8, {0, 0, GL_RGB565, GL_RGB5_A1}},
    {FRAMESCOPE_UNORM8, {0, 0, GL_RGB4, GL_RGBA4}},
    {FRAMESCOPE_UNORM8, {0, 0, GL_RGB5, GL_BGRA8_EXT}},
    {FRAMESCOPE_UNORM8, {0, 0, GL_R3_G3_B2, GL_RGBA2}},
    {FRAMESCOPE_UNORM16, {0, 0, GL_RGB10, GL_RGB10_A2}},
    {FRAMESCOPE_UNORM16, {0, 0, GL_RGB12, GL_RGBA12}},
    {FRAMESCOPE_UINT16, {0, 0, 0, GL_RGB10_A2UI}},
    {FRAMESCOPE_FLOAT16, {0, 0, GL_R11F_G11F_B10F, 0}},
    {FRAMESCOPE_FLOAT16, {0, 0, GL_RGB9_E5, 0}},
    {FRAMESCOPE_UNORM8, {GL_COMPRESSED_RED_RGTC1, GL_COMPRESSED_RG_RGTC2, GL_ETC1_RGB8_OES, 0}},
    {FRAMESCOPE_UNORM8, {0, 0, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, 0}},
    {FRAMESCOPE_UNORM8, {0, 0, GL_COMPRESSED_SRGB_S3TC_DXT1_EXT, 0}},
    {FRAMESCOPE_UNORM8, {0, 0, GL_COMPRESSED_RGB8_ETC2, 0}},
    {FRAMESCOPE_UNORM8, {0, 0, GL_COMPRESSED_SRGB8_ETC2, 0}},
    {FRAMESCOPE_SNORM8, {GL_COMPRESSED_SIGNED_RED_RGTC1, GL_COMPRESSED_SIGNED_RG_RGTC2, 0, 0}},
    {FRAMESCOPE_UNORM16, {GL_COMPRESSED_R11_EAC, GL_COMPRESSED_RG11_EAC, 0, 0}},
    {FRAMESCOPE_SNORM16, {GL_COMPRESSED_SIGNED_R11_EAC, GL_COMPRESSED_SIGNED_RG11_EAC, 0, 0}},
    {FRAMESCOPE_FLOAT16, {0, 0, GL_COMPRESSED_RGB_BPTC_SIGNED_FLOAT, 0}},
    {FRAMESCOPE_FLOAT16, {0, 0, GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT, 0}}};
#undef FAMILY

/// These go by alpha, luminance, luminance with alpha, and intensity.
constexpr Family kLegacyFamilies[] = {
    {FRAMESCOPE_UNORM8, {GL_ALPHA8, GL_LUMINANCE8, GL_LUMINANCE8_ALPHA8, GL_INTENSITY8}},
    {FRAMESCOPE_UNORM8, {GL_ALPHA4, GL_LUMINANCE4, GL_LUMINANCE4_ALPHA4, GL_INTENSITY4}},
    {FRAMESCOPE_UNORM8, {0, GL_SLUMINANCE8, GL_SLUMINANCE8_ALPHA8, 0}},
    {FRAMESCOPE_UNORM8, {0, GL_SLUMINANCE, GL_SLUMINANCE_ALPHA, 0}},
    {FRAMESCOPE_UNORM8, {0, GL_COMPRESSED_LUMINANCE_LATC1_EXT,
                         GL_COMPRESSED_LUMINANCE_ALPHA_LATC2_EXT, 0}},
    {FRAMESCOPE_UNORM16, {GL_ALPHA12, GL_LUMINANCE12, GL_LUMINANCE12_ALPHA12, GL_INTENSITY12}},
    {FRAMESCOPE_UNORM16, {GL_ALPHA16, GL_LUMINANCE16, GL_LUMINANCE16_ALPHA16, GL_INTENSITY16}},
    {FRAMESCOPE_FLOAT16, {GL_ALPHA16F_ARB, GL_LUMINANCE16F_ARB, GL_LUMINANCE_ALPHA16F_ARB,
                          GL_INTENSITY16F_ARB}},
    {FRAMESCOPE_FLOAT32, {GL_ALPHA32F_ARB, GL_LUMINANCE32F_ARB, GL_LUMINANCE_ALPHA32F_ARB,
                          GL_INTENSITY32F_ARB}}};
constexpr std::array<std::array<std::uint8_t, 4>, 4> kLegacyChannels = {
    {{0, 1, 2, 3}, {0, 0, 0, 0}, {0, 0, 0, 3}, {0, 0, 0, 0}}};
// clang-format on

/// By framescope_component.
constexpr std::array<GLenum, 12> kTypes = {
    GL_UNSIGNED_BYTE,  GL_BYTE,  GL_UNSIGNED_BYTE, GL_BYTE, GL_UNSIGNED_SHORT, GL_SHORT,
    GL_UNSIGNED_SHORT, GL_SHORT, GL_UNSIGNED_INT,  GL_INT,  GL_HALF_FLOAT,     GL_FLOAT};

template <typename T>
T load(const std::byte* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

/// Exact for a value that was a half before.
std::uint16_t half_of(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t sign = bits >> 16 & 0x8000;
  const float size = std::fabs(value);
  if (std::isnan(value)) return sign | 0x7C00 | std::max<std::uint32_t>(bits >> 13 & 0x3FF, 1);
  if (size > 65504) return sign | 0x7C00;
  if (size < 0x1p-14F) return sign | static_cast<std::uint32_t>(size * 0x1p24F);
  return sign | (((bits & 0x7FFFFFFF) >> 13) - ((127 - 15) << 10));
}

template <typename T>
T normalised(float value) {
  const float least = std::numeric_limits<T>::is_signed ? -1 : 0;
  const float clamped = value > least ? std::min(value, 1.F) : least;
  return static_cast<T>(std::lrint(clamped * std::numeric_limits<T>::max()));
}

struct Row {
  const std::byte* in;
  std::size_t in_stride;
  std::span<const std::uint32_t> columns;
  std::array<std::uint8_t, 4> from;
  std::uint32_t channels;
  std::byte* out;
};

/// `number` gives one channel of the texel at an address.
template <typename Number>
void gather(Row row, Number number) {
  for (const std::uint32_t column : row.columns) {
    for (std::uint32_t channel = 0; channel < row.channels; ++channel) {
      const auto value = number(row.in + column * row.in_stride, row.from[channel]);
      std::memcpy(row.out, &value, sizeof value);
      row.out += sizeof value;
    }
  }
}

template <typename From, typename Convert>
void convert(const Row& row, Convert to) {
  gather(row, [to](const std::byte* texel, std::size_t channel) {
    return to(load<From>(texel + channel * sizeof(From)));
  });
}

template <typename From, typename To = From>
void cast(const Row& row) {
  convert<From>(row, [](From value) { return static_cast<To>(value); });
}

/// The usual case, and most of the cost of a draw's picture: 8-bit RGBA or BGRA to RGB or RGBA.
template <std::size_t kChannels, bool kSwapped>
void gather_bytes(Row row) {
  const auto texel = [in = row.in](std::uint32_t column) {
    const auto word = load<std::uint32_t>(in + std::size_t{column} * 4);
    return kSwapped ? std::rotr(__builtin_bswap32(word), 8) : word;
  };
  // Each write of four bytes is partly overwritten by the next, so the last must be exact.
  for (const std::uint32_t column : row.columns.first(row.columns.size() - 1)) {
    const std::uint32_t word = texel(column);
    std::memcpy(row.out, &word, 4);
    row.out += kChannels;
  }
  const std::uint32_t last = texel(row.columns.back());
  std::memcpy(row.out, &last, kChannels);
}

/// The other usual case. Picking first leaves a loop that the compiler can vectorise.
void gather_depth(Row row, bool whole) {
  if (!whole) gather_bytes<4, false>(row);
  if (whole) std::memcpy(row.out, row.in, row.columns.size() * 4);
  for (std::size_t at = 0; at < row.columns.size() * 4; at += 4) {
    const auto steps = static_cast<std::int32_t>(load<std::uint32_t>(row.out + at) >> 8);
    const float depth = static_cast<float>(steps) / 0xFFFFFF;
    std::memcpy(row.out + at, &depth, 4);
  }
}

void convert_floats(const Row& row, framescope_component component) {
  switch (component) {
    case FRAMESCOPE_UNORM8:
      return convert<float>(row, normalised<std::uint8_t>);
    case FRAMESCOPE_SNORM8:
      return convert<float>(row, normalised<std::int8_t>);
    case FRAMESCOPE_UNORM16:
      return convert<float>(row, normalised<std::uint16_t>);
    case FRAMESCOPE_SNORM16:
      return convert<float>(row, normalised<std::int16_t>);
    case FRAMESCOPE_FLOAT16:
      return convert<float>(row, half_of);
    default:
      return cast<std::uint32_t>(row);
  }
}

}  // namespace

std::size_t Texels::bytes() const {
  return channels * pixel_bytes(GL_RED, kTypes[component], {1, 1, 1});
}

bool Texels::is_signed_integer() const {
  return among(component, {FRAMESCOPE_SINT8, FRAMESCOPE_SINT16, FRAMESCOPE_SINT32});
}

bool Texels::is_integer() const {
  return is_signed_integer() ||
         among(component, {FRAMESCOPE_UINT8, FRAMESCOPE_UINT16, FRAMESCOPE_UINT32});
}

bool Texels::is_float() const { return among(component, {FRAMESCOPE_FLOAT16, FRAMESCOPE_FLOAT32}); }

Texels texels_of(GLenum format, framescope_aspect aspect) {
  if (aspect == FRAMESCOPE_ASPECT_STENCIL) return {FRAMESCOPE_UINT8, 1};
  if (aspect == FRAMESCOPE_ASPECT_DEPTH)
    return {depth_bits(format) == 16 ? FRAMESCOPE_UNORM16 : FRAMESCOPE_FLOAT32, 1};
  if (format == 0) return {FRAMESCOPE_FLOAT32};
  const std::string name = format_name(format);
  const bool srgb = name.starts_with("SR") || name.find("_SRGB") != std::string::npos;
  for (const Family& family : kFamilies) {
    for (std::uint32_t i = 0; i < 4; ++i) {
      if (family.formats[i] == format) return {family.component, i + 1, {0, 1, 2, 3}, srgb};
    }
  }
  for (const Family& family : kLegacyFamilies) {
    for (std::uint32_t i = 0; i < 4; ++i) {
      if (family.formats[i] == format)
        return {family.component, i == 1 ? 3U : 4U, kLegacyChannels[i]};
    }
  }
  return {block_bytes(format) != 0 ? FRAMESCOPE_UNORM8 : FRAMESCOPE_FLOAT32, 4, {0, 1, 2, 3}, srgb};
}

int depth_bits(GLenum format) {
  if (format == GL_DEPTH_COMPONENT16) return 16;
  if (among(format, {GL_DEPTH_COMPONENT24, GL_DEPTH24_STENCIL8})) return 24;
  return among(format, {GL_DEPTH_COMPONENT32, GL_DEPTH_COMPONENT32F, GL_DEPTH32F_STENCIL8,
                        GL_DEPTH_COMPONENT32F_NV, GL_DEPTH32F_STENCIL8_NV})
             ? 32
             : 0;
}

bool has_stencil(GLenum format) {
  return among(format, {GL_STENCIL_INDEX1, GL_STENCIL_INDEX4, GL_STENCIL_INDEX8,
                        GL_DEPTH24_STENCIL8, GL_DEPTH32F_STENCIL8, GL_DEPTH32F_STENCIL8_NV});
}

std::uint64_t block_bytes(GLenum format) {
  const std::uint64_t one = storage_bytes(format, {1, 1, 1});
  return storage_bytes(format, {2, 1, 1}) == one ? one : 0;
}

Packing exact_packing(const Texels& texels) {
  constexpr std::array<GLenum, 4> kPlain = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
  constexpr std::array<GLenum, 4> kInteger = {GL_RED_INTEGER, GL_RG_INTEGER, GL_RGB_INTEGER,
                                              GL_RGBA_INTEGER};
  const std::uint32_t channels = texels.from == Texels{}.from ? texels.channels : 4;
  return {(texels.is_integer() ? kInteger : kPlain)[channels - 1], kTypes[texels.component]};
}

Packing wide_packing(const Texels& texels) {
  if (!texels.is_integer()) return {GL_RGBA, GL_FLOAT, Packing::Numbers::kFloats};
  const GLenum type = texels.is_signed_integer() ? GL_INT : GL_UNSIGNED_INT;
  return {GL_RGBA_INTEGER, type, Packing::Numbers::kWords};
}

Extent reduced(Extent extent) {
  const std::int64_t longer = std::max(extent.width, extent.height);
  if (longer <= wire::kReducedPictureSide) return extent;
  const auto scaled = [longer](std::int64_t side) {
    return static_cast<GLsizei>(capture::reduced_side(side, longer, wire::kReducedPictureSide));
  };
  return {scaled(extent.width), scaled(extent.height), 1};
}

void Canvas::set_source(Extent source) {
  source_ = source;
  columns_.resize(size.width);
  for (GLint x = 0; x < size.width; ++x)
    columns_[x] = capture::nearest(x, size.width, source.width);
}

GLint Canvas::source_row(GLint row) const {
  return static_cast<GLint>(capture::nearest(row, size.height, source_.height));
}

bool Canvas::takes_directly(const Packing& packing) const {
  return source_.width == size.width && source_.height == size.height &&
         packing.numbers == Packing::Numbers::kAsKept && packing.format != GL_BGRA &&
         packing.bytes() == texels.bytes() && texels.from == Texels{}.from;
}

void Canvas::take(const Packing& packing, const std::byte* rows, GLint first, GLsizei count) const {
  const std::size_t in_pitch = packing.bytes() * source_.width;
  const std::size_t out_pitch = texels.bytes() * size.width;
  const auto start = static_cast<GLint>(std::int64_t{first} * size.height / source_.height);
  for (GLint y = std::max(start - 1, 0); y < size.height; ++y) {
    const GLint place = source_row(y) - first;
    if (place >= count) break;
    if (place >= 0) take_row(packing, rows + place * in_pitch, data + y * out_pitch);
  }
}

void Canvas::take_row(const Packing& packing, const std::byte* in, std::byte* out) const {
  using Numbers = Packing::Numbers;
  const Row row{in, packing.bytes(), columns_, texels.from, texels.channels, out};
  const std::size_t width = texels.bytes() / texels.channels;
  switch (packing.numbers) {
    case Numbers::kAsKept:
      if (packing.format == GL_BGRA)
        return texels.channels == 3 ? gather_bytes<3, true>(row) : gather_bytes<4, true>(row);
      if (width == 1 && row.in_stride == 4 && texels.channels >= 3 && texels.from == Texels{}.from)
        return texels.channels == 3 ? gather_bytes<3, false>(row) : gather_bytes<4, false>(row);
      if (width == 1) return cast<std::uint8_t>(row);
      return width == 2 ? cast<std::uint16_t>(row) : cast<std::uint32_t>(row);
    case Numbers::kFloats:
      return convert_floats(row, texels.component);
    case Numbers::kWords:
      if (width == 1) return cast<std::uint32_t, std::uint8_t>(row);
      return width == 2 ? cast<std::uint32_t, std::uint16_t>(row) : cast<std::uint32_t>(row);
    case Numbers::k1010102:
      return gather(row, [](const std::byte* texel, unsigned channel) {
        const std::uint32_t most = channel == 3 ? 3 : 1023;
        const std::uint32_t value = load<std::uint32_t>(texel) >> (10 * channel) & most;
        return static_cast<std::uint16_t>((value * 65535 + most / 2) / most);
      });
    case Numbers::kDepth24:
      return gather_depth(row, size.width == source_.width);
    case Numbers::kDepth32:
      return convert<std::uint32_t>(
          row, [](std::uint32_t steps) { return static_cast<float>(steps / 4294967295.); });
  }
}

}  // namespace framescope::gl::readback
