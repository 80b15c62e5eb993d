// Blits, copies and mipmap generation: passes of one call each.
#pragma once

#include "gl/state/context.h"

namespace framescope::gl {

/// `reach` is the far corner of the rectangle written.
void begin_blit(Context& c, const Framebuffer& from, const Framebuffer& to, GLbitfield mask,
                Extent reach);
void begin_framebuffer_copy(Context& c, Resource* to, GLint level, GLint layer);
void begin_image_copy(Context& c, GLuint from, GLenum from_target, GLuint to, GLenum to_target,
                      GLint level, GLint layer);
void begin_buffer_copy(Context& c, Resource* from, Resource* to);
void begin_mipmaps(Context& c, Resource* texture);
void end_transfer(Context& c);

}  // namespace framescope::gl
