// Format names and sizes, against the figures in GL's specifications.
#include "gl/formats.h"

#include <gtest/gtest.h>

namespace framescope::gl {
namespace {

TEST(Formats, HaveShortNames) {
  EXPECT_EQ(format_name(GL_RGBA16F), "RGBA16F");
  EXPECT_EQ(format_name(GL_DEPTH_COMPONENT32F), "DEPTH32F");
  EXPECT_EQ(format_name(GL_BGRA8_EXT), "BGRA8");
  EXPECT_EQ(format_name(GL_COMPRESSED_SRGB8_ALPHA8_ASTC_10x8), "ASTC_10x8_SRGB");
}

TEST(Formats, UnknownOnesGoByNumberAndHaveNoSize) {
  EXPECT_EQ(format_name(0xBEEF), "0xBEEF");
  EXPECT_EQ(storage_bytes(0xBEEF, {16, 16, 1}), 0U);
}

TEST(Formats, CompressedOnesRoundUpToWholeBlocks) {
  EXPECT_EQ(storage_bytes(GL_COMPRESSED_RGB_S3TC_DXT1_EXT, {5, 5, 1}), 4U * 8);
  EXPECT_EQ(storage_bytes(GL_COMPRESSED_RGBA_ASTC_12x10, {25, 10, 2}), 6U * 16);
}

TEST(Formats, SizesPassFourGibibytes) {
  EXPECT_EQ(storage_bytes(GL_RGBA32F, {16384, 16384, 4}), 16ULL << 30);
}

TEST(Formats, TheTypeSizesAnUnsizedFormatOnlyInOpenGlEs) {
  EXPECT_EQ(sized_format(GL_RGBA, GL_HALF_FLOAT_OES, true), GLenum{GL_RGBA16F});
  EXPECT_EQ(sized_format(GL_RGBA, GL_FLOAT, false), GLenum{GL_RGBA8});
  EXPECT_EQ(sized_format(3, GL_UNSIGNED_BYTE, false), GLenum{GL_RGB8});
}

TEST(Formats, PackedTypesHoldAWholePixel) {
  EXPECT_EQ(pixel_bytes(GL_RGB, GL_UNSIGNED_SHORT_5_6_5, {10, 10, 1}), 200U);
  EXPECT_EQ(pixel_bytes(GL_RGB, GL_FLOAT, {10, 10, 1}), 1200U);
  EXPECT_EQ(pixel_bytes(GL_RGBA, GL_UNSIGNED_BYTE, {-1, 10, 1}), 0U);
}

}  // namespace
}  // namespace framescope::gl
