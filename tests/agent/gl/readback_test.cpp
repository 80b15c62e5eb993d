// Reads known texels back from Mesa, in every format and shape.
#include <gmock/gmock.h>

#include <bit>
#include <limits>
#include <numeric>

#include "readback_fixture.h"

namespace framescope::gl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Repeats the values, to fill `count` bytes.
Bytes repeated(const Bytes& values, std::size_t count) {
  Bytes all(count);
  for (std::size_t i = 0; i < count; ++i) all[i] = values[i % values.size()];
  return all;
}

struct FormatCase {
  GLenum internal;
  GLenum format;
  GLenum type;
  /// A 3 by 2 image, or one texel that fills it.
  Bytes given;
  framescope_component component;
  std::uint32_t channels;
  Bytes expected;
};

std::vector<FormatCase> color_formats() {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const Bytes bytes = of<std::uint8_t>({0, 1, 2, 11, 127, 128, 200, 254, 255, 54, 55});
  const Bytes signed_bytes = of<std::int8_t>({0, 1, -1, 127, -127, 64, -100});
  const Bytes shorts = of<std::uint16_t>({0, 1, 255, 32768, 65534, 65535, 12345});
  const Bytes signed_shorts = of<std::int16_t>({0, 1, -1, 32767, -32767, -12345, 256});
  const Bytes words = of<std::uint32_t>({0, 1, 0xFFFFFFFF, 0x80000000, 0x7FC00001, 16777217, 9});
  // NaN, both infinities, the largest, the smallest, minus zero and a third.
  const Bytes halves = of<std::uint16_t>({0x7E00, 0x7C00, 0xFC00, 0x7BFF, 0x0001, 0x8000, 0x3555});
  const Bytes floats = of<float>({nan, kInfinity, -kInfinity, 3.4e38F, -1e-30F, -0.F, 1.F / 3});

  std::vector<FormatCase> cases;
  const auto family = [&](std::array<GLenum, 4> formats, bool integer, GLenum type,
                          framescope_component component, const Bytes& values) {
    constexpr std::array<GLenum, 8> kFormats = {GL_RED,         GL_RG,          GL_RGB,
                                                GL_RGBA,        GL_RED_INTEGER, GL_RG_INTEGER,
                                                GL_RGB_INTEGER, GL_RGBA_INTEGER};
    for (std::uint32_t i = 0; i < 4; ++i) {
      const GLenum format = kFormats[i + (integer ? 4 : 0)];
      const Bytes image = repeated(values, pixel_bytes(format, type, {3, 2, 1}));
      if (formats[i] != 0)
        cases.push_back({formats[i], format, type, image, component, i + 1, image});
    }
  };
#define EACH(suffix) {GL_R##suffix, GL_RG##suffix, GL_RGB##suffix, GL_RGBA##suffix}
  family(EACH(8), false, GL_UNSIGNED_BYTE, FRAMESCOPE_UNORM8, bytes);
  family(EACH(8_SNORM), false, GL_BYTE, FRAMESCOPE_SNORM8, signed_bytes);
  family(EACH(8UI), true, GL_UNSIGNED_BYTE, FRAMESCOPE_UINT8, bytes);
  family(EACH(8I), true, GL_BYTE, FRAMESCOPE_SINT8, bytes);
  family(EACH(16), false, GL_UNSIGNED_SHORT, FRAMESCOPE_UNORM16, shorts);
  family(EACH(16_SNORM), false, GL_SHORT, FRAMESCOPE_SNORM16, signed_shorts);
  family(EACH(16UI), true, GL_UNSIGNED_SHORT, FRAMESCOPE_UINT16, shorts);
  family(EACH(16I), true, GL_SHORT, FRAMESCOPE_SINT16, shorts);
  family(EACH(32UI), true, GL_UNSIGNED_INT, FRAMESCOPE_UINT32, words);
  family(EACH(32I), true, GL_INT, FRAMESCOPE_SINT32, words);
  family(EACH(16F), false, GL_HALF_FLOAT, FRAMESCOPE_FLOAT16, halves);
  family(EACH(32F), false, GL_FLOAT, FRAMESCOPE_FLOAT32, floats);
  family({0, 0, GL_SRGB8, GL_SRGB8_ALPHA8}, false, GL_UNSIGNED_BYTE, FRAMESCOPE_UNORM8, bytes);
#undef EACH
  const Bytes half_one_two = of<std::uint16_t>({0x3800, 0x3C00, 0x4000});
  const Bytes packed = of<std::uint32_t>({1023U | 0U << 10 | 341U << 20 | 1U << 30});
  cases.insert(cases.end(), {{GL_RGB565,
                              GL_RGB,
                              GL_UNSIGNED_SHORT_5_6_5,
                              of<std::uint16_t>({0xF800 | 21 << 5}),
                              FRAMESCOPE_UNORM8,
                              3,
                              {255, 85, 0}},
                             {GL_RGBA4,
                              GL_RGBA,
                              GL_UNSIGNED_SHORT_4_4_4_4,
                              of<std::uint16_t>({0x12EF}),
                              FRAMESCOPE_UNORM8,
                              4,
                              {0x11, 0x22, 0xEE, 0xFF}},
                             {GL_RGB10_A2, GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV, packed,
                              FRAMESCOPE_UNORM16, 4, of<std::uint16_t>({65535, 0, 21845, 21845})},
                             {GL_RGB10_A2UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT_2_10_10_10_REV,
                              packed, FRAMESCOPE_UINT16, 4, of<std::uint16_t>({1023, 0, 341, 1})},
                             {GL_R11F_G11F_B10F, GL_RGB, GL_FLOAT, of<float>({.5F, 1, 2}),
                              FRAMESCOPE_FLOAT16, 3, half_one_two},
                             {GL_RGB9_E5, GL_RGB, GL_FLOAT, of<float>({.5F, 1, 2}),
                              FRAMESCOPE_FLOAT16, 3, half_one_two}});
  return cases;
}

/// Those that OpenGL ES 2 has too.
std::vector<FormatCase> unsized_formats() {
  const auto plain = [](GLenum format, const Bytes& given, const Bytes& expected) {
    const auto channels = static_cast<std::uint32_t>(expected.size());
    return FormatCase{format,   format,  GL_UNSIGNED_BYTE, given, FRAMESCOPE_UNORM8,
                      channels, expected};
  };
  return {plain(GL_RGB, {1, 2, 3}, {1, 2, 3}), plain(GL_RGBA, {1, 2, 3, 4}, {1, 2, 3, 4}),
          plain(GL_LUMINANCE, {9}, {9, 9, 9}), plain(GL_ALPHA, {9}, {0, 0, 0, 9}),
          plain(GL_LUMINANCE_ALPHA, {9, 200}, {9, 9, 9, 200})};
}

TEST_P(Reading, EveryColourFormatKeepsItsValues) {
  std::vector<FormatCase> cases = at_least(30, 30) ? color_formats() : std::vector<FormatCase>{};
  for (const FormatCase& each : unsized_formats()) {
    if (!driver->core_profile || each.given.size() > 2) cases.push_back(each);
  }
  for (const FormatCase& each : cases) {
    const bool norm16 = (each.type == GL_SHORT && each.component == FRAMESCOPE_SNORM16) ||
                        (each.type == GL_UNSIGNED_SHORT && each.component == FRAMESCOPE_UNORM16);
    if (norm16 && !at_least(30, 31)) continue;
    const GLenum format = sized_format(each.internal, each.type, es());
    SCOPED_TRACE(format_name(format));
    const GLuint name = bound_texture(GL_TEXTURE_2D);
    const Bytes given = repeated(each.given, pixel_bytes(each.format, each.type, {3, 2, 1}));
    glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(each.internal), 3, 2, 0, each.format,
                 each.type, given.data());

    const KeptTexture read = texture({GL_TEXTURE_2D, name, format, {3, 2, 1}});
    EXPECT_EQ(read.why_missing, "");
    ASSERT_EQ(read.kept.size(), 1U);
    const KeptPicture& texels = read.kept[0].texels;
    EXPECT_EQ(texels.component, each.component);
    EXPECT_EQ(texels.channels, each.channels);
    const std::size_t size = each.expected.size() * given.size() / each.given.size();
    EXPECT_EQ(texels.bytes, repeated(each.expected, size));
  }
}

TEST_P(Reading, EverySrgbValueIsKeptAsStored) {
  if (!at_least(21, 30)) return;
  Bytes given(256 * 3);
  std::iota(given.begin(), given.end(), 0);
  const GLuint name = bound_texture(GL_TEXTURE_2D);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8, 256, 1, 0, GL_RGB, GL_UNSIGNED_BYTE, given.data());
  EXPECT_EQ(picture({{GL_TEXTURE_2D, name, GL_SRGB8, {256, 1, 1}}}).bytes, given);
}

struct ShapeCase {
  GLenum target;
  framescope_shape shape;
  Extent extent;
  GLsizei levels;
  int desktop;
  int embedded;
};

TEST_P(Reading, EveryLevelFaceLayerAndSliceIsKeptInItsPlace) {
  constexpr int kNever = 99;
  const std::array<ShapeCase, 8> shapes = {{
      {GL_TEXTURE_2D, FRAMESCOPE_SHAPE_FLAT, {8, 4, 1}, 4, 10, 20},
      {GL_TEXTURE_CUBE_MAP, FRAMESCOPE_SHAPE_CUBE, {4, 4, 6}, 3, 13, 20},
      {GL_TEXTURE_3D, FRAMESCOPE_SHAPE_VOLUME, {5, 3, 7}, 3, 12, 30},
      {GL_TEXTURE_2D_ARRAY, FRAMESCOPE_SHAPE_ARRAY, {5, 3, 3}, 2, 30, 30},
      {GL_TEXTURE_CUBE_MAP_ARRAY, FRAMESCOPE_SHAPE_CUBE_ARRAY, {4, 4, 12}, 2, 40, 31},
      {GL_TEXTURE_1D, FRAMESCOPE_SHAPE_LINE, {8, 1, 1}, 4, 10, kNever},
      {GL_TEXTURE_1D_ARRAY, FRAMESCOPE_SHAPE_LINE_ARRAY, {8, 1, 3}, 2, 30, kNever},
      {GL_TEXTURE_RECTANGLE, FRAMESCOPE_SHAPE_FLAT, {5, 3, 1}, 1, 31, kNever},
  }};
  // OpenGL ES can attach the first, and must sample the second.
  for (const GLenum format : {GL_RGBA, GL_LUMINANCE}) {
    if (format == GL_LUMINANCE && driver->core_profile) continue;
    for (const ShapeCase& each : shapes) {
      if (!at_least(each.desktop, each.embedded)) continue;
      SCOPED_TRACE(testing::Message() << "format " << format << ", shape " << each.shape);
      const GLuint name = bound_texture(each.target);
      std::vector<std::tuple<std::uint32_t, std::uint32_t, Bytes>> expected;
      for (GLint level = 0; level < each.levels; ++level) {
        const auto halved = [level](GLsizei side) { return std::max(side >> level, 1); };
        const GLsizei w = halved(each.extent.width);
        const GLsizei h = halved(each.extent.height);
        const GLsizei d =
            each.target == GL_TEXTURE_3D ? halved(each.extent.depth) : each.extent.depth;
        const std::size_t bytes = pixel_bytes(format, GL_UNSIGNED_BYTE, {w, h, 1});
        const Bytes all = counting(bytes * d, level * 17);
        for (GLint layer = 0; layer < d; ++layer) {
          Bytes texels;
          for (std::size_t i = 0; i < bytes; ++i)
            texels.insert(texels.end(), format == GL_RGBA ? 1 : 3, all[layer * bytes + i]);
          expected.emplace_back(level, layer, texels);
          if (each.target != GL_TEXTURE_CUBE_MAP) continue;
          glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + layer, level, static_cast<GLint>(format), w,
                       h, 0, format, GL_UNSIGNED_BYTE, &all[layer * bytes]);
        }
        if (each.target == GL_TEXTURE_1D) {
          glTexImage1D(each.target, level, static_cast<GLint>(format), w, 0, format,
                       GL_UNSIGNED_BYTE, all.data());
        } else if (each.target == GL_TEXTURE_1D_ARRAY || each.extent.depth == 1) {
          glTexImage2D(each.target, level, static_cast<GLint>(format), w, h * d, 0, format,
                       GL_UNSIGNED_BYTE, all.data());
        } else if (each.target != GL_TEXTURE_CUBE_MAP) {
          glTexImage3D(each.target, level, static_cast<GLint>(format), w, h, d, 0, format,
                       GL_UNSIGNED_BYTE, all.data());
        }
      }

      const GLenum sized = sized_format(format, GL_UNSIGNED_BYTE, es());
      const KeptTexture read = texture({each.target, name, sized, each.extent, each.levels});
      EXPECT_EQ(read.why_missing, "");
      EXPECT_EQ(read.shape, each.shape);
      EXPECT_THAT(
          (std::array{read.width, read.height, read.layers, read.levels}),
          ElementsAre(each.extent.width, each.extent.height, each.extent.depth, each.levels));
      decltype(expected) found;
      for (const KeptPlane& plane : read.kept)
        found.emplace_back(plane.level, plane.layer, plane.texels.bytes);
      EXPECT_EQ(found, expected);
    }
  }
}

TEST_P(Reading, CompressedTexturesAreDecodedAndKeepTheirBlocks) {
  struct Case {
    GLenum format;
    Bytes block;
    Bytes texel;
  };
  // Each block is of one colour, worked out from its format's specification.
  std::vector<Case> cases = {
      {GL_COMPRESSED_RGB_S3TC_DXT1_EXT, {0x1F, 0xF8, 0, 0, 0, 0, 0, 0}, {255, 0, 255}},
      {GL_COMPRESSED_RGBA_S3TC_DXT5_EXT,
       {77, 0, 0, 0, 0, 0, 0, 0, 0xE0, 0x07, 0, 0, 0, 0, 0, 0},
       {0, 255, 0, 77}}};
  if (at_least(43, 30)) {
    cases.push_back({GL_COMPRESSED_RED_RGTC1, {99, 0, 0, 0, 0, 0, 0, 0}, {99}});
    for (const GLenum format : {GL_COMPRESSED_RGB8_ETC2, GL_COMPRESSED_SRGB8_ETC2})
      cases.push_back({format, {0x11, 0x44, 0x88, 0, 0, 0, 0, 0}, {0x13, 0x46, 0x8A}});
    cases.push_back({GL_COMPRESSED_RGBA_ASTC_4x4,
                     {0xFC, 0xFD, 255, 255, 255, 255, 255, 255, 0, 0, 255, 255, 0, 0, 255, 255},
                     {0, 255, 0, 255}});
  }
  for (const Case& each : cases) {
    SCOPED_TRACE(format_name(each.format));
    const GLuint name = bound_texture(GL_TEXTURE_2D);
    constexpr std::array<GLsizei, 4> kBlocks = {4, 1, 1, 1};
    for (GLint level = 0; level < 4; ++level) {
      const Bytes blocks = repeated(each.block, each.block.size() * kBlocks[level]);
      glCompressedTexImage2D(GL_TEXTURE_2D, level, each.format, 8 >> level, 8 >> level, 0,
                             static_cast<GLsizei>(blocks.size()), blocks.data());
    }
    const KeptTexture read = texture({GL_TEXTURE_2D, name, each.format, {8, 8, 1}, 4});
    ASSERT_EQ(read.kept.size(), 4U) << read.why_missing;
    const bool gives_blocks =
        at_least(10, 32) || (at_least(10, 30) && driver->offers("GL_OES_copy_image"));
    EXPECT_EQ(read.why_missing.empty(), gives_blocks) << read.why_missing;
    for (const KeptPlane& plane : read.kept) {
      EXPECT_EQ(plane.texels.bytes,
                repeated(each.texel, each.texel.size() * (64 >> 2 * plane.level)));
      EXPECT_EQ(plane.blocks,
                repeated(each.block, gives_blocks ? each.block.size() * kBlocks[plane.level] : 0))
          << "level " << plane.level;
    }
  }
}

TEST_P(Reading, EachLayerOfACompressedArrayHasItsOwnBlocks) {
  if (!at_least(30, 32)) return;
  const GLuint name = bound_texture(GL_TEXTURE_2D_ARRAY);
  const Bytes blocks = counting(2 * 16, 1);
  glCompressedTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_COMPRESSED_RED_RGTC1, 8, 4, 2, 0, 32,
                         blocks.data());
  const KeptTexture read = texture({GL_TEXTURE_2D_ARRAY, name, GL_COMPRESSED_RED_RGTC1, {8, 4, 2}});
  ASSERT_EQ(read.kept.size(), 2U);
  EXPECT_EQ(read.kept[0].blocks, counting(16, 1));
  EXPECT_EQ(read.kept[1].blocks, counting(16, 17));
}

TEST_P(Reading, TheScreenGivesColourDepthAndStencil) {
  for (const EGLint samples : {0, 4}) {
    SCOPED_TRACE(samples);
    close();
    open(samples);
    paint();
    bound_framebuffer();
    const Storage screen = {GL_BACK, 0, 0, {kScreenWidth, kScreenHeight, 1}};
    for (const framescope_aspect aspect : {kColor, kDepth, kStencil}) {
      SCOPED_TRACE(aspect);
      const KeptPicture read = picture({screen, 0, 0, aspect});
      if (bare() && !at_least(0, std::array{20, 30, 31}[aspect])) {
        EXPECT_THAT(capture_log.notes, ElementsAre(HasSubstr("of the screen could not be read")));
      } else {
        expect_painted(read, aspect);
      }
    }
    if (!bare()) {
      EXPECT_EQ(texture(screen).kept.size(), 3U);
    }
  }
}

TEST_P(Reading, DepthAndStencilAttachmentsKeepTheirValues) {
  if (!at_least(30, 30)) return;
  for (const GLenum format : {GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT32F,
                              GL_DEPTH24_STENCIL8, GL_DEPTH32F_STENCIL8, GL_STENCIL_INDEX8}) {
    for (const GLenum target : {GL_RENDERBUFFER, GL_TEXTURE_2D}) {
      for (const GLsizei samples : {0, 4}) {
        const bool is_texture = target == GL_TEXTURE_2D;
        if (is_texture && (samples > 0 || format == GL_STENCIL_INDEX8) && !at_least(44, 31))
          continue;
        SCOPED_TRACE(format_name(format) + (is_texture ? " texture " : " renderbuffer ") +
                     std::to_string(samples));
        Storage storage = {target, 0, format, {4, 2, 1}};
        const GLenum point = !has_aspect(format, kStencil) ? GL_DEPTH_ATTACHMENT
                             : has_aspect(format, kDepth)  ? GL_DEPTH_STENCIL_ATTACHMENT
                                                           : GL_STENCIL_ATTACHMENT;
        bound_framebuffer();
        const GLenum none = GL_NONE;
        glDrawBuffers(1, &none);
        glReadBuffer(GL_NONE);
        if (is_texture) {
          if (samples > 0) storage.target = GL_TEXTURE_2D_MULTISAMPLE;
          storage.name = bound_texture(storage.target);
          if (samples > 0)
            glTexStorage2DMultisample(storage.target, samples, format, 4, 2, GL_TRUE);
          if (samples == 0) glTexStorage2D(target, 1, format, 4, 2);
          if (samples == 0)
            glTexParameteri(target, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
          glFramebufferTexture2D(GL_FRAMEBUFFER, point, storage.target, storage.name, 0);
        } else {
          storage.name = bound_renderbuffer(format, storage.extent, samples);
          glFramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, storage.name);
        }
        paint();
        for (const framescope_aspect aspect : {kDepth, kStencil}) {
          if (!has_aspect(format, aspect)) continue;
          const KeptPicture read = picture({storage, 0, 0, aspect});
          if (bare() && aspect == kStencil && !at_least(0, 31)) {
            EXPECT_THAT(capture_log.notes, ElementsAre(HasSubstr("The stencil of a")));
          } else {
            expect_painted(read, aspect);
          }
        }
      }
    }
  }
}

TEST_P(Reading, AnUnsizedDepthTextureKeepsAllItsBits) {
  const std::vector<std::uint32_t> steps = {0, 1, 255, 256, 0x123456, 0x7FFFFF, 0xFFFFFE, 0xFFFFFF};
  std::vector<std::uint32_t> given;
  given.reserve(steps.size());
  for (const std::uint32_t step : steps) given.push_back(step << 8);
  const GLuint name = bound_texture(GL_TEXTURE_2D);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_STENCIL, 8, 1, 0, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8,
               given.data());
  const KeptPicture read =
      picture({{GL_TEXTURE_2D, name, GL_DEPTH24_STENCIL8, {8, 1, 1}}, 0, 0, kDepth});
  // llvmpipe's shaders can see large values as the next step up.
  for (std::size_t x = 0; x < steps.size(); ++x)
    EXPECT_NEAR(std::round(read.at<float>(x, 0) * 16777215.), steps[x], bare() && x >= 5 ? 1 : 0);
}

TEST_P(Reading, MultisampledColourIsResolved) {
  if (!at_least(30, 30)) return;
  bound_framebuffer();
  const GLuint name = bound_renderbuffer(GL_RGBA8, {4, 2, 1}, 4);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, name);
  paint();
  expect_painted(picture({{GL_RENDERBUFFER, name}}), kColor);

  if (!at_least(43, 32)) return;
  const GLuint layers = bound_texture(GL_TEXTURE_2D_MULTISAMPLE_ARRAY);
  glTexStorage3DMultisample(GL_TEXTURE_2D_MULTISAMPLE_ARRAY, 4, GL_RGBA8, 4, 2, 2, GL_TRUE);
  glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, layers, 0, 1);
  paint();
  const KeptTexture read = texture({GL_TEXTURE_2D_MULTISAMPLE_ARRAY, layers});
  ASSERT_EQ(read.kept.size(), 2U);
  expect_painted(read.kept[1].texels, kColor);
}

TEST_P(Reading, AReducedPictureTakesTheNearestTexels) {
  // Each texel holds its own place.
  std::vector<std::uint16_t> given;
  for (std::uint16_t y = 0; y < 720; ++y) {
    for (std::uint16_t x = 0; x < 1280; ++x) given.insert(given.end(), {x, y});
  }
  const GLuint name = bound_texture(GL_TEXTURE_2D);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1280, 720, 0, GL_RGBA, GL_UNSIGNED_BYTE, given.data());
  const Image image = {{GL_TEXTURE_2D, name, GL_RGBA8, {1280, 720, 1}}};
  EXPECT_TRUE(picture(image).bytes == bytes_of(given));

  const KeptPicture read = picture(image, FRAMESCOPE_PICTURE_SMALL);
  EXPECT_THAT((std::array{read.width, read.height}), ElementsAre(512, 288));
  EXPECT_TRUE(read.flags & FRAMESCOPE_PICTURE_REDUCED);
  std::vector<std::uint16_t> expected;
  const auto under_centre = [](int place) {
    return static_cast<std::uint16_t>((place + .5) * 2.5);
  };
  for (int y = 0; y < 288; ++y) {
    for (int x = 0; x < 512; ++x)
      expected.insert(expected.end(), {under_centre(x), under_centre(y)});
  }
  EXPECT_TRUE(read.bytes == bytes_of(expected));
}

TEST_P(Reading, ATextureTooLargeToSampleAtOnceIsKeptWhole) {
  if (driver->core_profile) return;
  const Bytes given = counting(2048 * 600, 0);
  const GLuint name = bound_texture(GL_TEXTURE_2D);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_ALPHA, 2048, 600, 0, GL_ALPHA, GL_UNSIGNED_BYTE, given.data());
  const KeptPicture read = picture({{GL_TEXTURE_2D, name, GL_ALPHA8, {2048, 600, 1}}});
  for (std::size_t y = 0; y < 600; ++y)
    ASSERT_EQ(read.at<std::uint8_t>(2047, y, 3), given[y * 2048 + 2047]) << y;
}

TEST_P(Reading, ATextureMadeFromAnEglImageIsRead) {
  if (!es()) return;
  const Bytes given = counting(4 * 2 * 4, 5);
  const std::uintptr_t source = bound_texture(GL_TEXTURE_2D);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 4, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, given.data());
  EGLImage image = eglCreateImage(eglGetCurrentDisplay(), eglGetCurrentContext(), EGL_GL_TEXTURE_2D,
                                  std::bit_cast<EGLClientBuffer>(source), nullptr);
  const auto made_from_image = [image](GLenum target) {
    const GLuint name = bound_texture(target);
    reinterpret_cast<void (*)(GLenum, void*)>(eglGetProcAddress("glEGLImageTargetTexture2DOES"))(
        target, image);
    return name;
  };
  // llvmpipe's shaders see an external texture's height as 0, so here it is given.
  const GLuint external = made_from_image(GL_TEXTURE_EXTERNAL_OES);
  EXPECT_EQ(picture({{GL_TEXTURE_EXTERNAL_OES, external, 0, {4, 2, 1}}}).bytes, given);
  const KeptTexture read = texture({GL_TEXTURE_2D, made_from_image(GL_TEXTURE_2D)});
  eglDestroyImage(eglGetCurrentDisplay(), image);
  if (!at_least(0, 30)) {
    EXPECT_THAT(read.why_missing, HasSubstr("size of an EGLImage"));
    return;
  }
  ASSERT_EQ(read.kept.size(), 1U) << read.why_missing;
  EXPECT_EQ(read.width, 4U);
  EXPECT_EQ(read.kept[0].texels.bytes, given);
}

TEST_P(Reading, ABufferTextureIsARowOfItsRange) {
  if (!at_least(43, 32)) return;
  const GLuint buffer = bound_buffer(counting(512, 0));
  const GLuint name = bound_texture(GL_TEXTURE_BUFFER);
  glTexBufferRange(GL_TEXTURE_BUFFER, GL_RG16UI, buffer, 256, 40);
  const KeptTexture read = texture({GL_TEXTURE_BUFFER, name});
  ASSERT_EQ(read.kept.size(), 1U) << read.why_missing;
  EXPECT_EQ(read.width, 10U);
  EXPECT_EQ(read.kept[0].texels.component, FRAMESCOPE_UINT16);
  EXPECT_EQ(read.kept[0].texels.bytes, counting(40, 256));
}

std::string name_of(const testing::TestParamInfo<Profile>& profile) {
  constexpr std::array kNames = {"Compatibility", "Core", "Es", "BareEs"};
  return kNames[profile.index];
}

INSTANTIATE_TEST_SUITE_P(On, Reading,
                         testing::Values(Profile::kCompatibility, Profile::kCore, Profile::kEs,
                                         Profile::kBareEs),
                         name_of);

}  // namespace
}  // namespace framescope::gl::test
