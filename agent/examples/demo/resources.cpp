// The GL calls behind the demo's labelled resources.
#include "resources.h"

#include <array>
#include <stdexcept>
#include <vector>

namespace framescope::demo {
namespace {

Framebuffer bind_new_framebuffer(const char* label, Size size) {
  Framebuffer framebuffer{.size = size};
  glGenFramebuffers(1, &framebuffer.id);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer.id);
  glObjectLabel(GL_FRAMEBUFFER, framebuffer.id, -1, label);
  return framebuffer;
}

void require_complete(const char* label) {
  if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
    throw std::runtime_error(std::string("the driver cannot draw to ") + label);
  }
}

void attach_shader(GLuint program, GLenum stage, const std::string& source) {
  const GLuint shader = glCreateShader(stage);
  const char* text = source.c_str();
  glShaderSource(shader, 1, &text, nullptr);
  glCompileShader(shader);
  GLint compiled = GL_FALSE;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  if (compiled != GL_TRUE) {
    std::array<char, 2048> log{};
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    throw std::runtime_error(std::string("cannot compile a shader: ") + log.data());
  }
  glAttachShader(program, shader);
  glDeleteShader(shader);
}

}  // namespace

GLuint make_texture(const char* label, GLenum format, Size size, GLint filter, int levels) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glObjectLabel(GL_TEXTURE, texture, -1, label);
  glTexStorage2D(GL_TEXTURE_2D, levels, format, size.width, size.height);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  return texture;
}

Framebuffer make_framebuffer(const char* label, Size size, std::initializer_list<GLuint> colours,
                             GLuint depth) {
  const Framebuffer framebuffer = bind_new_framebuffer(label, size);
  std::vector<GLenum> slots;
  for (const GLuint colour : colours) {
    slots.push_back(GL_COLOR_ATTACHMENT0 + static_cast<GLenum>(slots.size()));
    glFramebufferTexture2D(GL_FRAMEBUFFER, slots.back(), GL_TEXTURE_2D, colour, 0);
  }
  glDrawBuffers(static_cast<GLsizei>(slots.size()), slots.data());
  if (depth != 0) {
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, depth, 0);
  }
  require_complete(label);
  return framebuffer;
}

Framebuffer make_multisampled(const char* label, GLenum format, Size size, int samples) {
  GLuint renderbuffer = 0;
  glGenRenderbuffers(1, &renderbuffer);
  glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
  glObjectLabel(GL_RENDERBUFFER, renderbuffer, -1, label);
  glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, size.width, size.height);
  Framebuffer framebuffer = bind_new_framebuffer(label, size);
  framebuffer.renderbuffer = renderbuffer;
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
  require_complete(label);
  return framebuffer;
}

Canvas make_canvas(const char* label, GLenum format, Size size, GLint filter) {
  const GLuint texture = make_texture(label, format, size, filter);
  return {texture, make_framebuffer(label, size, {texture})};
}

void destroy(const Framebuffer& framebuffer, std::initializer_list<GLuint> textures) {
  glDeleteFramebuffers(1, &framebuffer.id);
  glDeleteRenderbuffers(1, &framebuffer.renderbuffer);
  glDeleteTextures(static_cast<GLsizei>(textures.size()), textures.begin());
}

Program make_program(const char* label, const std::string& vertex, const std::string& fragment) {
  const GLuint id = glCreateProgram();
  glObjectLabel(GL_PROGRAM, id, -1, label);
  attach_shader(id, GL_VERTEX_SHADER, vertex);
  attach_shader(id, GL_FRAGMENT_SHADER, fragment);
  glLinkProgram(id);
  GLint linked = GL_FALSE;
  glGetProgramiv(id, GL_LINK_STATUS, &linked);
  if (linked != GL_TRUE) {
    std::array<char, 2048> log{};
    glGetProgramInfoLog(id, log.size(), nullptr, log.data());
    throw std::runtime_error(std::string("cannot link ") + label + ": " + log.data());
  }
  return {id, glGetUniformLocation(id, "ballast_steps"), glGetUniformLocation(id, "model"),
          glGetUniformLocation(id, "colour"), glGetUniformLocation(id, "blur_step")};
}

}  // namespace framescope::demo
