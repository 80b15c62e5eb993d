// The names and sizes of GL's pixel formats.
#pragma once

#include <cstdint>
#include <string>

#include "gl_api.h"

namespace framescope::gl {

struct Extent {
  GLsizei width = 0;
  GLsizei height = 0;
  GLsizei depth = 0;
  bool operator==(const Extent&) const = default;
};

/// The format that a driver would choose for an unsized one, such as GL_RGBA with GL_HALF_FLOAT.
/// Only OpenGL ES lets the type decide.
GLenum sized_format(GLenum internal_format, GLenum type, bool es);

/// Such as "RGBA16F"; the number in hexadecimal, if the format is unknown.
std::string format_name(GLenum format);

/// An estimate of the memory for one level; 0 if the format is unknown. GPUs pad three channels to
/// four.
std::uint64_t storage_bytes(GLenum format, Extent extent);

/// The size of pixels in the program's memory, without the padding of rows.
std::uint64_t pixel_bytes(GLenum format, GLenum type, Extent extent);

}  // namespace framescope::gl
