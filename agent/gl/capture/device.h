// The GL functions that a capture asks its questions with, and what the context lets it ask.
#pragma once

#include "framescope_capture.h"
#include "gl/driver.h"

namespace framescope::gl {

// clang-format off
#define FRAMESCOPE_CAPTURE_FUNCTIONS(F)                                                          \
  F(glActiveTexture) F(glClientActiveTexture) F(glGetActiveAttrib) F(glGetActiveUniformBlockName) \
  F(glGetActiveUniformBlockiv) F(glGetActiveUniformsiv) F(glGetAttribLocation)                   \
  F(glGetClipPlane) F(glGetFloatv) F(glGetIntegeri_v) F(glGetLightfv) F(glGetMaterialfv)         \
  F(glGetPointerv) F(glGetProgramBinary) F(glGetProgramResourceName) F(glGetSamplerParameterfv)  \
  F(glGetTexEnvfv) F(glGetTexGenfv) F(glGetTexParameterfv) F(glGetTransformFeedbackVarying)      \
  F(glGetUniformdv) F(glGetUniformfv) F(glGetUniformuiv) F(glGetVertexAttribIiv)                 \
  F(glGetVertexAttribPointerv) F(glGetVertexAttribfv) F(glGetVertexAttribiv) F(glIsEnabled)      \
  F(glIsEnabledi) F(glGetFramebufferAttachmentParameteriv)
// clang-format on

/// A version that no context has, for what only one of the two APIs offers.
inline constexpr int kNever = 99;

struct Device : Driver {
  Device(const Driver& driver, const Loader& load);

  GLint integer(GLenum name) const;
  GLint integer(GLenum name, GLuint index) const;
  bool enabled(GLenum capability) const { return glIsEnabled(capability) != GL_FALSE; }

#define FRAMESCOPE_DECLARE(name) signature::name* name = nullptr;
  FRAMESCOPE_CAPTURE_FUNCTIONS(FRAMESCOPE_DECLARE)
#undef FRAMESCOPE_DECLARE

  bool has_fixed_function = false;
  bool has_assembly_programs = false;
  bool has_uniform_blocks = false;
  bool has_divisors = false;
  bool has_vertex_bindings = false;
  bool has_sampler_objects = false;
  bool has_draw_buffers = false;
  bool has_blend_per_buffer = false;
  bool has_srgb_switch = false;
  bool has_srgb_decode = false;
  bool has_anisotropy = false;
  bool has_clip_control = false;
  bool has_feedback_state = false;
};

/// Makes a texture unit the active one for a while.
class OnUnit {
 public:
  OnUnit(const Device& gl, GLuint unit) : gl_(gl), was_(gl.integer(GL_ACTIVE_TEXTURE)) {
    gl.glActiveTexture(GL_TEXTURE0 + unit);
  }
  ~OnUnit() { gl_.glActiveTexture(was_); }
  OnUnit(const OnUnit&) = delete;
  OnUnit& operator=(const OnUnit&) = delete;

 private:
  const Device& gl_;
  GLenum was_;
};

/// Adds the device's names, limits and extensions to the capture.
void describe_device(const Device& gl, framescope_context* out);

}  // namespace framescope::gl
