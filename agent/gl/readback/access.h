// The GL functions that reading needs, and changes of state that undo themselves.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "gl/readback/readback.h"

namespace framescope::gl::readback {

/// Why something cannot be read, as the end of a sentence; null if it was read.
using Problem = const char*;

// clang-format off
#define FRAMESCOPE_READBACK_FUNCTIONS(F)                                                           \
  F(glGetError) F(glGetIntegerv) F(glGetFloatv) F(glGetBooleanv) F(glIsEnabled) F(glEnable)        \
  F(glDisable) F(glIsEnabledi) F(glEnablei) F(glDisablei) F(glGetIntegeri_v) F(glGetInteger64i_v)  \
  F(glPixelStorei) F(glPixelTransferf) F(glClampColor) F(glMemoryBarrier) F(glGetQueryiv)          \
  F(glBeginConditionalRender) F(glEndConditionalRender) F(glPauseTransformFeedback)                \
  F(glResumeTransformFeedback) F(glGenFramebuffers) F(glDeleteFramebuffers) F(glBindFramebuffer)   \
  F(glCheckFramebufferStatus) F(glFramebufferRenderbuffer) F(glFramebufferTexture1D)               \
  F(glFramebufferTexture2D) F(glFramebufferTextureLayer) F(glGetFramebufferAttachmentParameteriv)  \
  F(glReadBuffer) F(glDrawBuffer) F(glReadPixels) F(glBlitFramebuffer) F(glGenRenderbuffers)       \
  F(glDeleteRenderbuffers) F(glBindRenderbuffer) F(glIsRenderbuffer) F(glRenderbufferStorage)      \
  F(glGetRenderbufferParameteriv) F(glGenTextures) F(glDeleteTextures) F(glBindTexture)            \
  F(glIsTexture) F(glTexImage2D) F(glTexStorage2D) F(glTexParameterf) F(glGetTexParameterfv)       \
  F(glGetTexLevelParameteriv) F(glGetTexImage) F(glGetTextureSubImage) F(glGetCompressedTexImage)  \
  F(glCopyImageSubData) F(glBindSampler) F(glGenBuffers) F(glDeleteBuffers) F(glBindBuffer)        \
  F(glIsBuffer) F(glBindBufferBase) F(glBindBufferRange) F(glBufferData) F(glGetBufferSubData)     \
  F(glCopyBufferSubData) F(glMapBufferRange) F(glUnmapBuffer) F(glGetBufferParameteriv)            \
  F(glGetBufferParameteri64v) F(glCreateProgram) F(glCreateShader) F(glShaderSource)               \
  F(glCompileShader) F(glAttachShader) F(glDeleteShader) F(glBindAttribLocation) F(glLinkProgram)  \
  F(glGetProgramiv) F(glUseProgram) F(glGetUniformLocation) F(glUniform1i) F(glUniform4f)          \
  F(glDispatchCompute) F(glDrawArrays) F(glViewport) F(glColorMask) F(glColorMaski)                \
  F(glGenVertexArrays) F(glDeleteVertexArrays) F(glBindVertexArray) F(glVertexAttribPointer)       \
  F(glEnableVertexAttribArray) F(glDisableVertexAttribArray) F(glGetVertexAttribiv)                \
  F(glGetVertexAttribPointerv) F(glGetProgramStageiv) F(glGetProgramPipelineiv)
// clang-format on

/// Errors are only a backstop: a context may have been made without them.
struct Access {
  Access(const Driver& described, const Loader& load);

  GLint integer(GLenum name) const;
  /// Takes the errors raised since it was last called, and gives the first.
  GLenum take_errors() const;
  bool failed() const { return take_errors() != GL_NO_ERROR; }

#define FRAMESCOPE_DECLARE(name) signature::name* name = nullptr;
  FRAMESCOPE_READBACK_FUNCTIONS(FRAMESCOPE_DECLARE)
#undef FRAMESCOPE_DECLARE

  const Driver& driver;
  const bool es = driver.es;
  /// It has display lists and pixel transfer.
  bool legacy = false;
  bool has_debug_output = false;
  bool has_framebuffers = false;
  /// And with them, separate bindings for reading and drawing.
  bool has_blits = false;
  bool has_pack_buffer = false;
  bool has_srgb_switch = false;
  bool has_viewport_array = false;
  bool has_level_queries = false;
  bool has_sub_image = false;
  bool has_copy_image = false;
  bool has_buffer_mapping = false;
  bool has_vertex_arrays = false;
  bool has_indexed_masks = false;
  bool has_occlusion_queries = false;
  bool reads_depth = false;
  bool reads_stencil = false;
  bool reads_bgra = false;
  /// The settings of glPixelStorei that must be 0.
  std::vector<GLenum> pack_settings;

  Readback::Condition condition;
  /// By their source. GL chooses a program's name, so these can be kept.
  std::map<std::string, GLuint> programs;
};

/// Makes changes to the context, and undoes them in reverse when it ends.
class Changes {
 public:
  explicit Changes(Access& access) : gl(access) {}
  ~Changes();
  Changes(const Changes&) = delete;
  Changes& operator=(const Changes&) = delete;

  /// Call it before making the change.
  void undo(std::function<void()> step) { steps_.push_back(std::move(step)); }

  void enable(GLenum capability, bool on);
  /// Reads go to our memory, with no padding and no change to their values.
  void pack_plainly();
  /// No scissor, condition or discard keeps a blit, draw or dispatch from its work.
  void unblock();
  void bind_framebuffer(GLenum target, GLuint name);
  /// These fail if the object, or the one bound now, has been deleted by another context: binding
  /// its name would make a new one. A texture goes to the active unit.
  [[nodiscard]] Problem bind_texture(GLenum target, GLuint name);
  [[nodiscard]] Problem bind_renderbuffer(GLuint name);
  [[nodiscard]] Problem bind_buffer(GLenum target, GLuint name);
  /// Of the bound texture.
  void set_texture(GLenum target, GLenum name, GLint value);
  /// Makes the bound texture complete, with this level alone, and unfiltered.
  void isolate_level(GLenum target, GLint level);

  /// An object of our own, which is deleted at the end.
  GLuint make(signature::glGenTextures* generate, signature::glDeleteTextures* remove);

  Access& gl;

 private:
  std::vector<std::function<void()>> steps_;
};

}  // namespace framescope::gl::readback
