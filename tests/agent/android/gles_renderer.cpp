// The stand-in app's GLES window. It checks its own picture and errors in every frame.
#include <GLES3/gl3.h>
// Only for the extension's type.
#include <GLES2/gl2ext.h>

#include <array>

#include "gles_loader.h"
#include "phone_files.h"
#include "renderer.h"

#define ENTRY(name) reinterpret_cast<decltype(&(name))>(gles_entry(#name))

namespace framescope::android::test {
namespace {

constexpr const char* kVertexShader = R"(#version 300 es
void main() { gl_Position = vec4(float(gl_VertexID & 1) * 2.0 - 1.0, -float(gl_VertexID / 2), 0, 1); })";
constexpr const char* kFragmentShader = R"(#version 300 es
out lowp vec4 color;
void main() { color = vec4(1, 0, 0, 1); })";

class GlesRenderer final : public Renderer {
 public:
  explicit GlesRenderer(std::string package) : package_(std::move(package)) {
    load_gles_layer(package_);
    display_ = ENTRY(eglGetDisplay)(EGL_DEFAULT_DISPLAY);
    ENTRY(eglInitialize)(display_, nullptr, nullptr);
    const EGLint wanted[] = {EGL_SURFACE_TYPE,
                             EGL_PBUFFER_BIT,
                             EGL_RENDERABLE_TYPE,
                             EGL_OPENGL_ES3_BIT,
                             EGL_BUFFER_SIZE,
                             32,
                             EGL_ALPHA_SIZE,
                             8,
                             EGL_NONE};
    EGLint count = 0;
    ENTRY(eglChooseConfig)(display_, wanted, &config_, 1, &count);
    const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE};
    context_ = ENTRY(eglCreateContext)(display_, config_, nullptr, version);
    draw_extended_ = reinterpret_cast<PFNGLDRAWARRAYSINSTANCEDEXTPROC>(
        ENTRY(eglGetProcAddress)("glDrawArraysInstancedEXT"));
  }

  void open_window() override {
    window_.lost = false;
    surface_ = ENTRY(eglCreateWindowSurface)(
        display_, config_, reinterpret_cast<EGLNativeWindowType>(&window_), nullptr);
    if (ENTRY(eglMakeCurrent)(display_, surface_, surface_, context_) == EGL_FALSE) {
      fail(package_ + ": no context");
    }
    if (program_ == 0) make_program();
  }

  void close_window() override {
    ENTRY(eglMakeCurrent)(display_, nullptr, nullptr, nullptr);
    ENTRY(eglDestroySurface)(display_, surface_);
  }

  bool draw() override {
    EGLint width = 0;
    EGLint height = 0;
    ENTRY(eglQuerySurface)(display_, surface_, EGL_WIDTH, &width);
    ENTRY(eglQuerySurface)(display_, surface_, EGL_HEIGHT, &height);
    ENTRY(glViewport)(0, 0, width, height);
    ENTRY(glClearColor)(0, 0, 1, 1);
    ENTRY(glClear)(GL_COLOR_BUFFER_BIT);
    // Every other draw comes by way of eglGetProcAddress.
    if (++frames_ % 2 == 0) {
      draw_extended_(GL_TRIANGLE_STRIP, 0, 4, 1);
    } else {
      ENTRY(glDrawArrays)(GL_TRIANGLE_STRIP, 0, 4);
    }
    std::array<std::uint32_t, 2> middle{};
    ENTRY(glReadPixels)(0, height / 2 - 1, 1, 2, GL_RGBA, GL_UNSIGNED_BYTE, middle.data());
    if (middle != kRedThenBlue || ENTRY(glGetError)() != GL_NO_ERROR) {
      fail(package_ + ": a wrong picture, or an error");
    }
    return ENTRY(eglSwapBuffers)(display_, surface_) == EGL_TRUE;
  }

  void rotate() override { std::swap(window_.width, window_.height); }
  void lose_window() override { window_.lost = true; }

 private:
  void make_program() {
    program_ = ENTRY(glCreateProgram)();
    for (const auto& [stage, source] :
         {std::pair{GL_VERTEX_SHADER, kVertexShader}, {GL_FRAGMENT_SHADER, kFragmentShader}}) {
      const GLuint shader = ENTRY(glCreateShader)(stage);
      ENTRY(glShaderSource)(shader, 1, &source, nullptr);
      ENTRY(glCompileShader)(shader);
      ENTRY(glAttachShader)(program_, shader);
    }
    ENTRY(glLinkProgram)(program_);
    ENTRY(glUseProgram)(program_);
  }

  std::string package_;
  NativeWindow window_{kPanelWidth, kPanelHeight};
  EGLDisplay display_ = nullptr;
  EGLConfig config_ = nullptr;
  EGLContext context_ = nullptr;
  EGLSurface surface_ = nullptr;
  PFNGLDRAWARRAYSINSTANCEDEXTPROC draw_extended_ = nullptr;
  GLuint program_ = 0;
  int frames_ = 0;
};

}  // namespace

std::unique_ptr<Renderer> gles_renderer(const std::string& package) {
  return std::make_unique<GlesRenderer>(package);
}

}  // namespace framescope::android::test
