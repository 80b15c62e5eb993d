// The state that decides whether a clear, a blit or a draw replaces every texel of its target.
#pragma once

#include <cstdint>

#include "gl/formats.h"

namespace framescope::gl {

struct Rectangle {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;

  /// False for an unknown size.
  bool covers(Extent size) const {
    return size.width > 0 && x <= 0 && y <= 0 && x + width >= size.width &&
           y + height >= size.height;
  }
};

/// A setting for one draw buffer or viewport is taken to hold for all if that leaves texels as they
/// were, and for none if not. So a doubt always ends as a load.
struct RasterState {
  enum Switch : std::uint8_t {
    kScissor = 1,
    kNoRasterizer = 2,
    kBlend = 4,
    kDepthTest = 8,
    kStencilTest = 16,
    kAlphaTest = 32,
    kLogicOp = 64,
    kCoverage = 128,
  };

  static constexpr std::uint8_t switch_of(GLenum capability) {
    switch (capability) {
      case GL_SCISSOR_TEST:
        return kScissor;
      case GL_RASTERIZER_DISCARD:
        return kNoRasterizer;
      case GL_BLEND:
        return kBlend;
      case GL_DEPTH_TEST:
        return kDepthTest;
      case GL_STENCIL_TEST:
        return kStencilTest;
      case GL_ALPHA_TEST:
        return kAlphaTest;
      case GL_COLOR_LOGIC_OP:
        return kLogicOp;
      case GL_SAMPLE_ALPHA_TO_COVERAGE:
        return kCoverage;
      default:
        return 0;
    }
  }

  void enable(GLenum capability) { switches |= switch_of(capability); }
  void disable(GLenum capability) { switches &= ~switch_of(capability); }
  void set_stencil_mask(GLenum face, GLuint mask) {
    // A clear takes the front faces' mask.
    if (face != GL_BACK) masks_stencil = (mask & 0xFF) != 0xFF;
  }

  /// What glPopAttrib puts back.
  void restore(const RasterState& saved, GLbitfield groups) {
    const auto has = [groups](GLbitfield group) { return (groups & group) != 0; };
    const unsigned taken =
        (has(GL_ENABLE_BIT) ? ~unsigned{kNoRasterizer} : 0) | (has(GL_SCISSOR_BIT) ? kScissor : 0) |
        (has(GL_COLOR_BUFFER_BIT) ? kBlend | kAlphaTest | kLogicOp : 0) |
        (has(GL_DEPTH_BUFFER_BIT) ? kDepthTest : 0) |
        (has(GL_STENCIL_BUFFER_BIT) ? kStencilTest : 0) | (has(GL_MULTISAMPLE_BIT) ? kCoverage : 0);
    switches = static_cast<std::uint8_t>((switches & ~taken) | (saved.switches & taken));
    if (has(GL_COLOR_BUFFER_BIT)) masks_color = saved.masks_color;
    if (has(GL_DEPTH_BUFFER_BIT)) masks_depth = saved.masks_depth;
    if (has(GL_STENCIL_BUFFER_BIT)) masks_stencil = saved.masks_stencil;
    if (has(GL_SCISSOR_BIT)) scissor = saved.scissor;
    if (has(GL_VIEWPORT_BIT)) viewport = saved.viewport;
  }

  std::uint8_t switches = 0;
  bool masks_color = false;
  bool masks_depth = false;
  bool masks_stencil = false;
  bool conditional = false;
  Rectangle scissor;
  /// Until it is set, it is the first surface's, which is taken to be large enough.
  Rectangle viewport{0, 0, INT32_MAX, INT32_MAX};
};

}  // namespace framescope::gl
