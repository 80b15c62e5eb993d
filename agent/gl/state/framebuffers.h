// Follows framebuffers: their bindings, attachments and draw buffers.
#pragma once

#include <span>

#include "gl/state/context.h"

namespace framescope::gl {

inline Framebuffer& named_framebuffer(Context& c, GLuint name) {
  return c.framebuffers.obtain(name);
}
inline Framebuffer& bound_framebuffer(Context& c, GLenum target) {
  return target == GL_READ_FRAMEBUFFER ? *c.read_framebuffer : *c.draw_framebuffer;
}

void bind_framebuffer(Context& c, GLenum target, GLuint name);
void delete_framebuffers(Context& c, std::span<const GLuint> deleted);
/// `views` is 0 for all the layers that it has.
void attach(Context& c, Framebuffer& framebuffer, GLenum point, Resource* resource, GLint level,
            GLint layer, GLsizei views);
void set_draw_buffers(Context& c, Framebuffer& framebuffer, std::span<const GLenum> buffers);
void choose_front_buffer(Context& c, bool chosen);
void set_viewport(Context& c, GLint x, GLint y, GLsizei width, GLsizei height);

/// Work on the screen goes as far as this corner, which hints at the surface's size.
void note_reach(Context& c, Extent reach);

/// What work on the framebuffer writes. A blit's mask narrows it.
Destination destination_of(Context& c, const Framebuffer& framebuffer, GLbitfield mask = ~0U);

}  // namespace framescope::gl
