// Works out what a tile GPU would load and store for each pass, from its clears and invalidates.
//
// A set of planes has a bit for each slot of a framebuffer: the colours, then depth, then stencil.
#pragma once

#include <optional>
#include <span>

#include "gl/state/context.h"

namespace framescope::gl {

/// The planes that glClear's mask names, and the one that glClearBuffer's arguments do.
std::uint32_t planes_in(GLbitfield mask);
std::uint32_t planes_in(const Framebuffer& framebuffer, GLenum buffer, GLint draw_buffer);

/// These are about the open pass.
void begin_traffic(Context& c);
void note_clear(Context& c, std::uint32_t planes);
void note_blit(Context& c, GLint x0, GLint y0, GLint x1, GLint y1);
/// Only while `Traffic::awaits_draw`. `quad` says that its vertices make one or two triangles.
void note_draw(Context& c, bool quad);
void report_traffic(Context& c);

/// With no `area`, all of each attachment.
void invalidate(Context& c, const Framebuffer& framebuffer, std::span<const GLenum> points,
                std::optional<Rectangle> area);

/// The program reads or fills it outside any pass.
void read_framebuffer(Context& c, GLenum format);
void read_texture(Context& c, Resource* texture);
inline void fill_texture(Resource* texture) {
  if (texture != nullptr) texture->invalid = {};
}
/// Another API or process has its memory too.
inline void share_storage(Resource* resource) {
  if (resource != nullptr) resource->external = true;
}

}  // namespace framescope::gl
