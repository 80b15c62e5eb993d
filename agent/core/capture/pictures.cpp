// The viewer reads a texel as whole components in the order R, G, B, A, so other forms are turned
// into that here, on the copy that drops the padding.
#include "core/capture/pictures.h"

namespace framescope::core {
namespace {

bool is_packed(framescope_component component) { return component >= FRAMESCOPE_UNORM1010102; }

/// Gives 16 bits to each channel.
void unpack(framescope_component component, const std::byte* from, std::byte* to) {
  std::uint32_t word = 0;
  std::memcpy(&word, from, sizeof word);
  const auto field = [&](unsigned first, unsigned bits) {
    return word >> first & ((1U << bits) - 1);
  };
  std::array<std::uint16_t, 4> channels{};
  for (unsigned index = 0; index < 4; ++index) {
    const unsigned bits = index < 3 ? 10 : 2;
    const std::uint32_t most = (1U << bits) - 1;
    std::uint32_t value = field(10 * index, bits);
    if (component == FRAMESCOPE_UNORM1010102) value = (value * 65535 + most / 2) / most;
    // These floats are halves with no sign and a shorter fraction.
    if (component == FRAMESCOPE_FLOAT111110)
      value = index < 2 ? field(11 * index, 11) << 4 : field(22, 10) << 5;
    channels[index] = static_cast<std::uint16_t>(value);
  }
  std::memcpy(to, channels.data(), component == FRAMESCOPE_FLOAT111110 ? 6 : 8);
}

bool is_swapped(const framescope_picture_info& info) {
  return (info.flags & FRAMESCOPE_PICTURE_BGRA) != 0 && info.channels >= 3;
}

void swap_red_and_blue(std::byte* row, std::size_t width, std::size_t texel,
                       std::size_t component) {
  for (std::byte* end = row + width * texel; row != end; row += texel) {
    std::swap_ranges(row, row + component, row + 2 * component);
  }
}

}  // namespace

std::uint32_t texel_bytes(const framescope_picture_info& info) {
  const auto within = [](std::uint32_t value, std::uint32_t most) { return value - 1 < most; };
  const bool ten_bit =
      info.component == FRAMESCOPE_UNORM1010102 || info.component == FRAMESCOPE_UINT1010102;
  const bool known = ten_bit ? info.channels == 4
                     : info.component == FRAMESCOPE_FLOAT111110
                         ? info.channels == 3
                         : info.component <= FRAMESCOPE_FLOAT32 && within(info.channels, 4);
  const std::uint32_t bytes =
      bytes_of(info.component) * (is_packed(info.component) ? 1 : info.channels);
  const bool sound = known && within(info.width, wire::kMaxPictureSide) &&
                     within(info.height, wire::kMaxPictureSide) &&
                     (info.row_pitch == 0 || info.row_pitch >= bytes * info.width);
  return sound ? bytes : 0;
}

framescope_picture_info as_kept(framescope_picture_info info) {
  if (info.component == FRAMESCOPE_UNORM1010102) info.component = FRAMESCOPE_UNORM16;
  if (info.component == FRAMESCOPE_UINT1010102) info.component = FRAMESCOPE_UINT16;
  if (info.component == FRAMESCOPE_FLOAT111110) info.component = FRAMESCOPE_FLOAT16;
  info.row_pitch = 0;
  info.flags &= ~static_cast<std::uint32_t>(FRAMESCOPE_PICTURE_BGRA);
  return info;
}

bool is_as_kept(const framescope_picture_info& info) {
  return !is_packed(info.component) && !is_swapped(info) &&
         info.row_pitch <= texel_bytes(info) * info.width;
}

void copy_texels(const framescope_picture_info& info, Extent size, std::byte* to) {
  const std::size_t given = texel_bytes(info);
  const std::size_t texel = texel_bytes(as_kept(info));
  const std::size_t pitch = info.row_pitch != 0 ? info.row_pitch : given * info.width;
  const bool narrowed = size.width != info.width;
  std::array<std::uint32_t, wire::kReducedPictureSide> columns{};
  for (std::size_t x = 0; narrowed && x < size.width; ++x) {
    columns[x] = static_cast<std::uint32_t>(capture::nearest(x, size.width, info.width) * given);
  }
  for (std::size_t y = 0; y < size.height; ++y, to += texel * size.width) {
    const auto* row = static_cast<const std::byte*>(info.data) +
                      capture::nearest(y, size.height, info.height) * pitch;
    if (is_packed(info.component)) {
      for (std::size_t x = 0; x < size.width; ++x) {
        unpack(info.component, row + (narrowed ? columns[x] : x * given), to + texel * x);
      }
    } else if (!narrowed) {
      std::memcpy(to, row, texel * size.width);
    } else if (texel == 4) {
      // The usual size, where a copy of known length is one instruction.
      for (std::size_t x = 0; x < size.width; ++x) std::memcpy(to + 4 * x, row + columns[x], 4);
    } else {
      for (std::size_t x = 0; x < size.width; ++x) {
        std::memcpy(to + texel * x, row + columns[x], texel);
      }
    }
    if (is_swapped(info)) swap_red_and_blue(to, size.width, texel, texel / info.channels);
  }
}

}  // namespace framescope::core
