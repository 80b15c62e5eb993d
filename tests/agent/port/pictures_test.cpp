// The forms in which a console's engine may hand over texels, and what is kept of each.
#include "core/capture/pictures.h"

#include <gtest/gtest.h>

#include <vector>

namespace framescope::test {
namespace {

template <class Channel>
std::vector<Channel> kept(const framescope_picture_info& info) {
  std::vector<Channel> channels(std::size_t{info.width} * info.height * info.channels);
  EXPECT_EQ(core::texel_bytes(core::as_kept(info)), sizeof(Channel) * info.channels);
  core::copy_texels(info, {info.width, info.height}, reinterpret_cast<std::byte*>(channels.data()));
  return channels;
}

using Halves = std::vector<std::uint16_t>;

TEST(Pictures, LoseTheirPaddingAndPutRedFirst) {
  const std::array<std::uint8_t, 10> rows = {1, 2, 3, 4, 99, 99, 5, 6, 7, 8};
  EXPECT_EQ(kept<std::uint8_t>({FRAMESCOPE_UNORM8, 4, 1, 2, 6, FRAMESCOPE_PICTURE_BGRA, &rows}),
            std::vector<std::uint8_t>({3, 2, 1, 4, 7, 6, 5, 8}));
}

TEST(Pictures, OfTenBitsAreWidenedToSixteen) {
  const std::uint32_t texel = 1023U | 341U << 20 | 2U << 30;
  EXPECT_EQ(kept<std::uint16_t>({FRAMESCOPE_UNORM1010102, 4, 1, 1, 0, 0, &texel}),
            Halves({65535, 0, 21845, 43690}));
  EXPECT_EQ(kept<std::uint16_t>({FRAMESCOPE_UINT1010102, 4, 1, 1, 0, 0, &texel}),
            Halves({1023, 0, 341, 2}));
}

TEST(Pictures, OfSmallFloatsBecomeHalves) {
  // 1, 2.5 and 0.75.
  const std::uint32_t texel = 15U << 6 | (16U << 6 | 16U) << 11 | (14U << 5 | 16U) << 22;
  EXPECT_EQ(kept<std::uint16_t>({FRAMESCOPE_FLOAT111110, 3, 1, 1, 0, 0, &texel}),
            Halves({0x3c00, 0x4100, 0x3a00}));
}

TEST(Pictures, WhoseRowsWouldOverlapOrWhoseFormIsUnknownAreRefused) {
  EXPECT_EQ(core::texel_bytes({FRAMESCOPE_UNORM8, 4, 2, 2, 7}), 0U);
  EXPECT_EQ(core::texel_bytes({FRAMESCOPE_UNORM1010102, 3, 2, 2}), 0U);
  EXPECT_EQ(core::texel_bytes({FRAMESCOPE_SNORM1010102, 4, 2, 2}), 0U);
}

}  // namespace
}  // namespace framescope::test
