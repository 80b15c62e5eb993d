// The fixture for reading from Mesa. It stands in for the capture, and checks that every read
// leaves the context as it was. CTest runs it again with Mesa held to older versions.
#pragma once

#include <gmock/gmock.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <vector>

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <GL/gl.h>

#include "gl/readback/readback.h"

namespace framescope::gl::test {

using Bytes = std::vector<std::uint8_t>;

template <typename T>
Bytes bytes_of(const std::vector<T>& values) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(values.data());
  return {first, first + values.size() * sizeof(T)};
}

template <typename T>
Bytes of(std::initializer_list<T> values) {
  return bytes_of(std::vector<T>(values));
}

Bytes counting(std::size_t count, std::size_t first);

inline constexpr auto kColor = FRAMESCOPE_ASPECT_COLOR;
inline constexpr auto kDepth = FRAMESCOPE_ASPECT_DEPTH;
inline constexpr auto kStencil = FRAMESCOPE_ASPECT_STENCIL;

struct KeptPicture : framescope_picture_info {
  Bytes bytes;

  template <typename T>
  T at(std::size_t x, std::size_t y, std::size_t channel = 0) const {
    T value;
    std::memcpy(&value, &bytes.at(((y * width + x) * channels + channel) * sizeof value),
                sizeof value);
    return value;
  }
};

struct KeptPlane : framescope_plane {
  KeptPicture texels;
  Bytes blocks;
};

struct KeptTexture : framescope_texture_info {
  std::vector<KeptPlane> kept;
  std::string why_missing;
};

struct CaptureLog {
  std::vector<KeptPicture> pictures;
  KeptTexture texture;
  framescope_buffer_info buffer{};
  Bytes buffer_bytes;
  std::vector<std::string> notes;
  Bytes room;
  bool has_room = true;
};

inline CaptureLog capture_log;

/// Fills the bound framebuffer with one set of values, and its bottom left 2 by 1 with another.
void paint();
void expect_painted(const KeptPicture& read, framescope_aspect aspect);
GLuint bound_buffer(const Bytes& bytes);

enum class Profile {
  kCompatibility,
  kCore,
  kEs,
  /// As on a phone: not software, and without the extensions that read depth and stencil.
  kBareEs
};

class Reading : public testing::TestWithParam<Profile> {
 protected:
  static constexpr GLsizei kScreenWidth = 64;
  static constexpr GLsizei kScreenHeight = 48;

  void SetUp() override { open(); }
  void TearDown() override { close(); }
  /// Its screen has 8-bit colour, depth and stencil.
  void open(EGLint samples = 0);
  void close();

  bool es() const { return driver->es; }
  bool bare() const { return GetParam() == Profile::kBareEs; }
  bool at_least(int desktop, int embedded) const { return driver->at_least(desktop, embedded); }

  /// Empty if it was not read.
  KeptPicture picture(const Image& image, framescope_picture_size size = FRAMESCOPE_PICTURE_FULL);
  KeptTexture texture(const Storage& storage);

  /// Runs it with every setting that could spoil a read turned on.
  void guarded(const std::function<void()>& read);

  static GLuint bound_texture(GLenum target);
  static GLuint bound_renderbuffer(GLenum format, Extent size, GLsizei samples = 0);
  static GLuint bound_framebuffer();
  /// It puts every vertex at (1, 2, 3, 4), and feeds that back.
  GLuint use_program() const;

  std::optional<Driver> driver;
  std::optional<Readback> readback;

 private:
  EGLDisplay display_ = nullptr;
  EGLContext context_ = nullptr;
  EGLSurface surface_ = nullptr;
};

}  // namespace framescope::gl::test
