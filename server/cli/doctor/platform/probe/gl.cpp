// Makes an OpenGL or OpenGL ES context through EGL, draws a known colour, and times the draw.
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#include <GLES2/gl2ext.h>

#include <array>

#include "report.h"

// Both APIs have these functions, with the same types and numbers.
#define EGL(name) reinterpret_cast<decltype(&(name))>(system_function("libEGL.so.1", #name))
#define GL(name) reinterpret_cast<decltype(&(name))>(gl_function(#name))

namespace framescope::probe {
namespace {

constexpr GLsizei kSide = 512;

void* gl_function(const std::string& name) {
  const auto function = EGL(eglGetProcAddress)(name.c_str());
  if (function == nullptr) throw std::runtime_error("the driver lacks " + name);
  return reinterpret_cast<void*>(function);
}

std::string gl_text(GLenum name) {
  const GLubyte* text = GL(glGetString)(name);
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

/// The desktop's display, which programs will use, or else one that needs no desktop.
EGLDisplay open_display() {
  step("opening an EGL display");
  EGLDisplay display = EGL(eglGetDisplay)(EGL_DEFAULT_DISPLAY);
  if (EGL(eglInitialize)(display, nullptr, nullptr) != 0) return display;
  if (const auto on_platform = reinterpret_cast<PFNEGLGETPLATFORMDISPLAYEXTPROC>(
          EGL(eglGetProcAddress)("eglGetPlatformDisplayEXT"))) {
    display = on_platform(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    if (EGL(eglInitialize)(display, nullptr, nullptr) != 0) return display;
  }
  throw Absent("EGL finds no driver");
}

void make_context(bool embedded) {
  EGLDisplay display = open_display();
  step("making a context");
  const std::array<EGLint, 5> wanted = {EGL_RENDERABLE_TYPE,
                                        embedded ? EGL_OPENGL_ES2_BIT : EGL_OPENGL_BIT,
                                        EGL_SURFACE_TYPE, 0, EGL_NONE};
  EGLConfig config = nullptr;
  EGLint count = 0;
  if (EGL(eglBindAPI)(embedded ? EGL_OPENGL_ES_API : EGL_OPENGL_API) == 0 ||
      EGL(eglChooseConfig)(display, wanted.data(), &config, 1, &count) == 0 || count == 0) {
    throw Absent(std::string("the driver has no OpenGL") + (embedded ? " ES" : ""));
  }
  const std::array<EGLint, 3> version = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
  EGLContext context =
      EGL(eglCreateContext)(display, config, EGL_NO_CONTEXT, embedded ? version.data() : nullptr);
  if (context == EGL_NO_CONTEXT ||
      EGL(eglMakeCurrent)(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) == 0) {
    throw std::runtime_error("EGL gave error " + std::to_string(EGL(eglGetError)()));
  }
}

void prepare_draw(bool embedded) {
  step("compiling a shader");
  const GLuint program = GL(glCreateProgram)();
  const auto attach = [&](GLenum stage, const char* body) {
    const std::array<const char*, 2> text = {
        embedded ? "#version 100\nprecision mediump float;\n" : "#version 110\n", body};
    const GLuint shader = GL(glCreateShader)(stage);
    GL(glShaderSource)(shader, 2, text.data(), nullptr);
    GL(glCompileShader)(shader);
    GL(glAttachShader)(program, shader);
  };
  attach(GL_VERTEX_SHADER, "attribute vec4 corner; void main() { gl_Position = corner; }");
  attach(GL_FRAGMENT_SHADER, "void main() { gl_FragColor = vec4(1.0, 0.0, 1.0, 1.0); }");
  GL(glBindAttribLocation)(program, 0, "corner");
  GL(glLinkProgram)(program);
  GL(glUseProgram)(program);

  step("drawing");
  GLuint texture = 0;
  GL(glGenTextures)(1, &texture);
  GL(glBindTexture)(GL_TEXTURE_2D, texture);
  GL(glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA, kSide, kSide, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  GLuint framebuffer = 0;
  GL(glGenFramebuffers)(1, &framebuffer);
  GL(glBindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
  GL(glFramebufferTexture2D)(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
  GL(glViewport)(0, 0, kSide, kSide);
  static constexpr std::array<GLfloat, 6> kCorners = {-1, -1, 3, -1, -1, 3};
  GL(glVertexAttribPointer)(0, 2, GL_FLOAT, GL_FALSE, 0, kCorners.data());
  GL(glEnableVertexAttribArray)(0);
}

void time_draw(bool embedded) {
  const std::string needed = embedded ? " GL_EXT_disjoint_timer_query " : " GL_ARB_timer_query ";
  if ((" " + gl_text(GL_EXTENSIONS) + " ").find(needed) == std::string::npos) return;
  step("reading a timer");
  const auto function = [&]<class Type>(const std::string& name, Type) {
    return reinterpret_cast<Type>(gl_function(embedded ? name + "EXT" : name));
  };
  GLuint query = 0;
  function("glGenQueries", PFNGLGENQUERIESEXTPROC())(1, &query);
  // Some drivers' first reading is nonsense, and any reading may be disturbed.
  constexpr int kTries = 5;
  for (int attempt = 1; attempt <= kTries; ++attempt) {
    const auto began = Clock::now();
    function("glBeginQuery", PFNGLBEGINQUERYEXTPROC())(GL_TIME_ELAPSED_EXT, query);
    for (int draw = 0; draw < 8; ++draw) GL(glDrawArrays)(GL_TRIANGLES, 0, 3);
    function("glEndQuery", PFNGLENDQUERYEXTPROC())(GL_TIME_ELAPSED_EXT);
    GLuint64 nanoseconds = 0;
    function("glGetQueryObjectui64v", PFNGLGETQUERYOBJECTUI64VEXTPROC())(query, GL_QUERY_RESULT_EXT,
                                                                         &nanoseconds);
    const auto wall = Clock::now() - began;
    GLint disjoint = 0;
    if (embedded) GL(glGetIntegerv)(GL_GPU_DISJOINT_EXT, &disjoint);
    if (attempt == 1 || (disjoint != 0 && attempt < kTries)) continue;
    if (disjoint != 0) say("disjoint");
    return say_times(static_cast<double>(nanoseconds), wall);
  }
}

}  // namespace

void try_gl(bool embedded) {
  make_context(embedded);
  const std::string renderer = gl_text(GL_RENDERER);
  say("renderer", renderer);
  say("version", gl_text(GL_VERSION));
  for (const char* name : {"llvmpipe", "softpipe", "SwiftShader"}) {
    if (renderer.find(name) != std::string::npos) say("software");
  }
  prepare_draw(embedded);
  GL(glDrawArrays)(GL_TRIANGLES, 0, 3);
  std::array<GLubyte, 4> pixel{};
  GL(glReadPixels)(kSide / 2, kSide / 2, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel.data());
  if (pixel != std::array<GLubyte, 4>{255, 0, 255, 255}) {
    throw std::runtime_error("the driver gave the wrong colour");
  }
  say("works");
  time_draw(embedded);
}

}  // namespace framescope::probe
