// Follows textures and renderbuffers: where they are bound, their storage, and pixels in and out.
//
// A function that takes a resource does nothing with a null one, such as a proxy texture.
#pragma once

#include "gl/state/context.h"
#include "gl/state/targets.h"

namespace framescope::gl {

/// 0 to 5 for a cube map's face, and 0 for any other target.
inline GLint cube_face(GLenum target) {
  const GLenum face = target - GL_TEXTURE_CUBE_MAP_POSITIVE_X;
  return face < 6 ? static_cast<GLint>(face) : 0;
}

/// `target` is 0 where the call does not say.
Resource* named_texture(Context& c, GLuint name, GLenum target);
Resource* unit_texture(Context& c, GLuint unit, GLenum target);
Resource* named_renderbuffer(Context& c, GLuint name);
/// A texture or a renderbuffer, as glCopyImageSubData names them.
inline Resource* named_image(Context& c, GLuint name, GLenum target) {
  return (target == GL_RENDERBUFFER ? c.shared->renderbuffers : c.shared->textures).find(name);
}

void bind_texture(Context& c, GLuint unit, GLenum target, GLuint name);
void bind_texture_unit(Context& c, GLuint unit, GLuint name);
void bind_texture_units(Context& c, GLuint first, GLsizei count, const GLuint* textures);
void bind_image(Context& c, GLuint unit, GLuint name, GLint level, GLint layer, GLenum access);
void bind_images(Context& c, GLuint first, GLsizei count, const GLuint* textures);
void enable_texturing(Context& c, GLenum capability, bool enabled);

void define_level(Context& c, Resource* texture, GLint level, GLenum internal_format, GLenum type,
                  Extent extent);
void define_storage(Context& c, Resource* resource, GLsizei levels, GLsizei samples,
                    GLenum internal_format, Extent extent);
void define_view(Context& c, Resource* view, Resource* viewed);
/// The storage is an EGLImage's, whose size and format GL does not tell.
void define_external(Context& c, Resource* resource);
/// Gives a texture all its mip levels, as glGenerateMipmap does.
void complete_levels(Context& c, Resource* texture);

/// Of one face, if `target` names one.
Extent level_extent(const Resource* texture, GLenum target, GLint level);

void upload_texels(Context& c, GLenum target, const void* pixels, std::uint64_t bytes);
void read_pixels(Context& c, std::uint64_t bytes);
void read_compressed_pixels(Context& c, const Resource* texture, GLenum target, GLint level);

}  // namespace framescope::gl
