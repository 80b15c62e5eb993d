// Gets pixels and bytes out of GL, into a capture or a preview, and leaves the context as it was.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "framescope_capture.h"
#include "gl/driver.h"
#include "gl/formats.h"

namespace framescope::gl {

namespace readback {
struct Access;
}

/// A texture, a renderbuffer or the screen.
struct Storage {
  /// The texture's binding point (GL_TEXTURE_CUBE_MAP, never a face), GL_RENDERBUFFER, or for the
  /// context's read surface GL_BACK or GL_FRONT.
  GLenum target = GL_BACK;
  GLuint name = 0;
  /// Sized, or 0 if unknown. The screen's is asked of the driver.
  GLenum format = 0;
  /// Of level 0, with layers and faces as depth. For all but the screen, the driver's word on this
  /// and the next two is taken instead, where it can be asked.
  Extent extent = {};
  GLsizei levels = 1;
  GLsizei samples = 1;
};

/// One aspect of one level and layer, face or slice.
struct Image {
  Storage storage;
  GLint level = 0;
  GLint layer = 0;
  framescope_aspect aspect = FRAMESCOPE_ASPECT_COLOR;
};

/// Whether storage of this sized format has the aspect.
bool has_aspect(GLenum format, framescope_aspect aspect);
/// The size of a full picture of it, for framescope_capture_wants_picture.
std::uint64_t picture_bytes(const Image& image);

/// One for each context, which must be current, and not between glBegin and glEnd. It makes no GL
/// call until it is first used. Between calls it holds no object name that a program could invent.
class Readback {
 public:
  Readback(const Driver& driver, Loader load);
  ~Readback();
  Readback(const Readback&) = delete;
  Readback& operator=(const Readback&) = delete;

  /// While one lives, the program's pending errors are set aside and its debug output is off. The
  /// errors raised meanwhile are dropped. They nest, and each read below makes its own.
  class Quiet {
   public:
    explicit Quiet(Readback& readback);
    ~Quiet();
    Quiet(const Quiet&) = delete;
    Quiet& operator=(const Quiet&) = delete;

   private:
    Readback& readback_;
    bool debug_output_ = false;
  };

  /// What the program's glGetError should return, given what the driver's did.
  GLenum program_error(GLenum from_driver);
  /// Follows glBeginConditionalRender, which cannot be asked about. Query 0 ends it.
  void set_condition(GLuint query, GLenum mode) { condition_ = {query, mode}; }

  /// Several samples are resolved to one. Returns 0, and adds a note, if it cannot be read.
  framescope_picture_id picture(framescope_context* out, const Image& image,
                                framescope_purpose purpose,
                                framescope_picture_size size = FRAMESCOPE_PICTURE_FULL);
  /// Answers the request, with the picture or with why there is none.
  void preview(framescope_context* out, std::uint32_t serial, const Image& image);
  /// Keeps every plane of it as a texture, and says in its `missing` what could not be read.
  framescope_texture_id texture(framescope_context* out, const Storage& storage,
                                framescope_target_id target, const char* label);

  /// Keeps as much of the range as lies within the buffer. If that cannot be read, the buffer is
  /// described without its bytes, and a note says why.
  framescope_buffer_id buffer(framescope_context* out, GLuint name, const char* label,
                              std::uint64_t offset = 0, std::uint64_t bytes = UINT64_MAX);
  /// False if the range is not all within the buffer, or cannot be read.
  bool read_buffer(GLuint name, std::uint64_t offset, std::span<std::byte> into);

  struct Condition {
    GLuint query = 0;
    GLenum mode = 0;
  };

 private:
  readback::Access& access();

  const Driver& driver_;
  Loader load_;
  std::unique_ptr<readback::Access> access_;
  Condition condition_;
  int quiet_depth_ = 0;
  GLenum held_error_ = GL_NO_ERROR;
};

}  // namespace framescope::gl
