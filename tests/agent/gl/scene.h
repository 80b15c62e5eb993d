// Contexts and objects on Mesa's surfaceless EGL, for programs that need something to draw.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <GL/gl.h>

#include <string>

namespace framescope::gl::test {

enum class Api { kCompatibility, kCore, kEs };

EGLDisplay display();

/// A context with a 64 by 48 pbuffer. It is current once made.
class Window {
 public:
  explicit Window(Api api = Api::kCompatibility, const Window* share = nullptr);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  void make_current() const { eglMakeCurrent(display(), surface, surface, context); }
  void swap() const { eglSwapBuffers(display(), surface); }

  EGLContext context;
  EGLSurface surface;
};

/// Leaves it bound to the active unit.
GLuint make_texture(const char* label, GLsizei size = 16, GLenum format = GL_RGBA8);
/// Leaves it bound.
GLuint make_framebuffer(GLuint texture);
/// Takes a fragment shader that writes `color`, with no #version. Draws cover the viewport.
GLuint use_program(const std::string& fragment = "void main() { color = vec4(0.25); }");
GLuint use_compute_program(const std::string& source);
inline void draw() { glDrawArrays(GL_TRIANGLES, 0, 3); }

}  // namespace framescope::gl::test
