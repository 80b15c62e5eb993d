// Set-up for small GL programs.
#include "scene.h"

#include <EGL/eglext.h>

#include <array>
#include <stdexcept>

namespace framescope::gl::test {
namespace {

void add_shader(GLuint program, GLenum stage, const std::string& source) {
  const bool es = reinterpret_cast<const char*>(glGetString(GL_VERSION))[0] == 'O';
  const std::string whole =
      (es ? "#version 320 es\nprecision highp float;\n" : "#version 450\n") + source;
  const char* text = whole.c_str();
  const GLuint shader = glCreateShader(stage);
  glShaderSource(shader, 1, &text, nullptr);
  glCompileShader(shader);
  glAttachShader(program, shader);
}

GLuint link_and_use(GLuint program) {
  glLinkProgram(program);
  GLint linked = GL_FALSE;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (linked == GL_FALSE) throw std::runtime_error("a test's shader does not compile");
  glUseProgram(program);
  return program;
}

}  // namespace

EGLDisplay display() {
  EGLDisplay found = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
  eglInitialize(found, nullptr, nullptr);
  return found;
}

Window::Window(Api api, const Window* share) {
  const std::array wanted = {EGL_SURFACE_TYPE,
                             EGL_PBUFFER_BIT,
                             EGL_RENDERABLE_TYPE,
                             EGL_OPENGL_BIT,
                             EGL_RED_SIZE,
                             1,
                             EGL_ALPHA_SIZE,
                             8,
                             EGL_BUFFER_SIZE,
                             32,
                             EGL_NONE};
  std::array<EGLConfig, 256> configs{};
  EGLint count = 0;
  eglChooseConfig(display(), wanted.data(), configs.data(), configs.size(), &count);
  EGLConfig rgba8 = nullptr;
  for (EGLint i = 0, red = 0; i < count && red != 8; ++i)
    eglGetConfigAttrib(display(), rgba8 = configs[i], EGL_RED_SIZE, &red);

  eglBindAPI(api == Api::kEs ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
  const std::array version = {EGL_CONTEXT_MAJOR_VERSION, api == Api::kCore ? 4 : 3, EGL_NONE};
  context = eglCreateContext(display(), rgba8, share != nullptr ? share->context : nullptr,
                             version.data());
  const std::array size = {EGL_WIDTH, 64, EGL_HEIGHT, 48, EGL_NONE};
  surface = eglCreatePbufferSurface(display(), rgba8, size.data());
  if (context == nullptr || surface == nullptr) throw std::runtime_error("Mesa gives no context");
  make_current();
}

Window::~Window() {
  if (eglGetCurrentContext() == context) eglMakeCurrent(display(), nullptr, nullptr, nullptr);
  eglDestroyContext(display(), context);
  eglDestroySurface(display(), surface);
}

GLuint make_texture(const char* label, GLsizei size, GLenum format) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexStorage2D(GL_TEXTURE_2D, 1, format, size, size);
  glObjectLabel(GL_TEXTURE, texture, -1, label);
  return texture;
}

GLuint make_framebuffer(GLuint texture) {
  GLuint framebuffer = 0;
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
  return framebuffer;
}

GLuint use_program(const std::string& fragment) {
  const GLuint program = glCreateProgram();
  add_shader(program, GL_VERTEX_SHADER,
             "void main() { gl_Position = vec4(vec2(gl_VertexID % 3 & 1, gl_VertexID % 3 / 2) * 4. "
             "- 1., 0, 1); }");
  add_shader(program, GL_FRAGMENT_SHADER, "out vec4 color;\n" + fragment);
  return link_and_use(program);
}

GLuint use_compute_program(const std::string& source) {
  const GLuint program = glCreateProgram();
  add_shader(program, GL_COMPUTE_SHADER, "layout(local_size_x = 1) in;\n" + source);
  return link_and_use(program);
}

}  // namespace framescope::gl::test
