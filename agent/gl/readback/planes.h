// Reads one plane of a texture, renderbuffer or screen, by whichever route the context offers.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "gl/readback/access.h"
#include "gl/readback/texels.h"

namespace framescope::gl::readback {

/// An image, and what the driver says of its level.
struct Plane : Image {
  GLenum format = 0;
  /// Of the level, with its layers as depth. The width is 0 if there is no such level.
  Extent extent;
  bool multisampled = false;

  bool is_screen() const { return storage.target == GL_BACK || storage.target == GL_FRONT; }
  bool is_texture() const { return !is_screen() && storage.target != GL_RENDERBUFFER; }
  /// The target by which GL names one of a texture's images: a face, for a cube.
  GLenum image_target() const;
};

/// Fills in all of the plane but its image.
Problem describe(Access& gl, Plane& plane);

/// All layers of a level, where GL gives no less, kept from one plane to the next.
struct WholeLevel {
  GLint level = -1;
  framescope_aspect aspect = FRAMESCOPE_ASPECT_COLOR;
  std::vector<std::byte> bytes;
};

Problem read_plane(Access& gl, const Plane& plane, Canvas& canvas, WholeLevel* whole = nullptr);

/// Reads the bound framebuffer, whose size is the canvas's source.
Problem read_pixels(Access& gl, const Packing& packing, Extent source, const Canvas& canvas);
/// Gives the bound framebuffer for drawing an attachment of our own.
Problem attach_scratch(Changes& changes, Plane& scratch);

/// Memory that is about to be overwritten.
inline auto staging(std::size_t bytes) {
  return std::make_unique_for_overwrite<std::byte[]>(bytes);
}

}  // namespace framescope::gl::readback
