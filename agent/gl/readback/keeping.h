// The steps from a plane or a buffer to an item of the capture.
#pragma once

#include <span>
#include <string>

#include "gl/readback/planes.h"

namespace framescope::gl::readback {

/// Readies the context for reading textures and attachments.
Problem begin_reading(Changes& changes);
/// For a note.
std::string sentence(const Plane& plane, Problem problem);
framescope_picture_info info_of(const Texels& texels, Extent size);

struct Kept {
  framescope_picture_id picture = 0;
  Problem problem = nullptr;
  /// The budget had room for its bytes.
  bool fitted = false;
};

Kept keep(Access& gl, framescope_context* out, const Plane& plane, framescope_purpose purpose,
          bool small, WholeLevel* whole = nullptr);
framescope_texture_id keep_texture(Access& gl, framescope_context* out, const Storage& storage,
                                   framescope_target_id target, const char* label);

/// Binds it for read_bound_buffer.
Problem open_buffer(Changes& changes, GLuint name, std::uint64_t& size);
Problem read_bound_buffer(Changes& changes, std::uint64_t offset, std::span<std::byte> into);

}  // namespace framescope::gl::readback
