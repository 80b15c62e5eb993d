// The fixture for tests that capture a frame on Mesa.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "capture_log.h"
#include "mesa_test.h"

namespace framescope::gl::test {

using testing::Contains;
using testing::IsSupersetOf;
using testing::Pair;
using Pairs = std::vector<std::pair<const std::string, std::string>>;

/// As 8-bit RGBA lies in memory.
inline constexpr std::uint32_t kRed = 0xFF0000FF;
inline constexpr std::uint32_t kGreen = 0xFF00FF00;
inline constexpr std::uint32_t kBlue = 0xFFFF0000;

inline constexpr const char* kSampling =
    "uniform sampler2D map; void main() { color = texture(map, vec2(0)); }";

class CaptureTest : public MesaTest {
 protected:
  void SetUp() override { reopen(Api::kCompatibility); }
  void TearDown() override {
    captured() = {};
    MesaTest::TearDown();
  }

  void reopen(Api api) {
    captured() = {};
    open(api);
    spy().counting = false;
  }

  /// Captures the frame that `draws` makes, and returns its steps.
  template <typename Draws>
  std::vector<KeptStep>& capture(Draws draws) {
    captured() = {};
    passes_before = passes().size();
    captured().requested = true;
    window->swap();
    draws();
    window->swap();
    return captured().steps;
  }

  /// Of a pass of the captured frame.
  const KeptOutput& output(std::size_t pass, std::uint32_t attachment = 0,
                           framescope_aspect aspect = FRAMESCOPE_ASPECT_COLOR) const {
    return captured().outputs.at({passes_before + pass, attachment, aspect});
  }

  template <typename T = std::uint32_t>
  static T first_texel(const KeptPicture& picture) {
    return as<T>(picture.bytes).at(0);
  }

  static void clear_to(std::uint32_t color) {
    const auto channel = [color](int shift) {
      return static_cast<float>(color >> shift & 0xFF) / 255;
    };
    glClearColor(channel(0), channel(8), channel(16), channel(24));
    glClear(GL_COLOR_BUFFER_BIT);
  }

  static void set_first_texel(std::uint32_t color) {
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &color);
  }

  template <typename T>
  static GLuint make_buffer(GLenum target, const std::vector<T>& data) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, data.size() * sizeof(T), data.data(), GL_STATIC_DRAW);
    return buffer;
  }

  /// Deletes its shaders once it is linked, as most programs do.
  static GLuint use_sources(const char* vertex, const char* fragment,
                            const char* varying = nullptr) {
    const GLuint program = glCreateProgram();
    const std::array shaders = {glCreateShader(GL_VERTEX_SHADER),
                                glCreateShader(GL_FRAGMENT_SHADER)};
    for (const GLuint shader : shaders) {
      glShaderSource(shader, 1, shader == shaders[0] ? &vertex : &fragment, nullptr);
      glCompileShader(shader);
      glAttachShader(program, shader);
    }
    if (varying != nullptr)
      glTransformFeedbackVaryings(program, 1, &varying, GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program);
    for (const GLuint shader : shaders) {
      glDetachShader(program, shader);
      glDeleteShader(shader);
    }
    glUseProgram(program);
    return program;
  }

  std::size_t passes_before = 0;
};

}  // namespace framescope::gl::test
