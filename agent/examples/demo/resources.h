// Makes GL textures, framebuffers and programs, each with a KHR_debug label.
#pragma once

#include <GLES3/gl32.h>

#include <initializer_list>
#include <string>

#include "options.h"

namespace framescope::demo {

/// A KHR_debug group that lasts as long as the object.
class Group {
 public:
  explicit Group(const char* name) { glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, name); }
  ~Group() { glPopDebugGroup(); }
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
};

struct Framebuffer {
  GLuint id = 0;
  Size size{};
  /// 0 unless it is multisampled.
  GLuint renderbuffer = 0;
};

/// A framebuffer that holds one colour texture.
struct Canvas {
  GLuint texture = 0;
  Framebuffer framebuffer;
};

/// The uniforms that change within a frame. The rest are in one uniform block.
struct Program {
  GLuint id = 0;
  GLint ballast = -1;
  GLint model = -1;
  GLint colour = -1;
  GLint step = -1;
};

/// Leaves the texture bound, clamped at its edges.
GLuint make_texture(const char* label, GLenum format, Size size, GLint filter, int levels = 1);
/// `depth` may be 0.
Framebuffer make_framebuffer(const char* label, Size size, std::initializer_list<GLuint> colours,
                             GLuint depth = 0);
Framebuffer make_multisampled(const char* label, GLenum format, Size size, int samples);
Canvas make_canvas(const char* label, GLenum format, Size size, GLint filter);
/// Deletes a framebuffer, with its renderbuffer or these textures.
void destroy(const Framebuffer& framebuffer, std::initializer_list<GLuint> textures = {});
/// Throws with the driver's log.
Program make_program(const char* label, const std::string& vertex, const std::string& fragment);

}  // namespace framescope::demo
