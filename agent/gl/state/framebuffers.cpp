// The state that decides where a draw goes.
#include "gl/state/framebuffers.h"

#include <algorithm>

#include "gl/state/targets.h"

namespace framescope::gl {
namespace {

/// The next pass's CPU time starts here, since what follows sets it up.
void begin_setup(Context& c) {
  if ((c.stale & kNoDetail) == 0) c.setup_began_ns = framescope_now(c.recording);
  c.stale |= kDestination;
}

void note_change(Context& c, const Framebuffer& framebuffer) {
  if (&framebuffer != c.draw_framebuffer) return;
  if (c.setup_began_ns == 0) begin_setup(c);
  c.stale |= kDestination;
}

}  // namespace

void bind_framebuffer(Context& c, GLenum target, GLuint name) {
  Framebuffer* framebuffer = &named_framebuffer(c, name);
  if (target != GL_DRAW_FRAMEBUFFER) c.read_framebuffer = framebuffer;
  if (target != GL_READ_FRAMEBUFFER && c.draw_framebuffer != framebuffer) {
    c.draw_framebuffer = framebuffer;
    begin_setup(c);
  }
}

void delete_framebuffers(Context& c, std::span<const GLuint> deleted) {
  for (const GLuint name : deleted) {
    if (name == 0) continue;
    if (c.draw_framebuffer->name == name) bind_framebuffer(c, GL_DRAW_FRAMEBUFFER, 0);
    if (c.read_framebuffer->name == name) bind_framebuffer(c, GL_READ_FRAMEBUFFER, 0);
    c.framebuffers.erase(name);
  }
}

void attach(Context& c, Framebuffer& framebuffer, GLenum point, Resource* resource, GLint level,
            GLint layer, GLsizei views) {
  const bool layered = resource != nullptr && storage_of(resource)->extent.depth != 1;
  const Attachment attachment{resource, static_cast<std::uint16_t>(layer),
                              static_cast<std::uint8_t>(level), views > 1,
                              static_cast<std::uint16_t>(layered ? views : 1)};
  const auto set = [&](std::size_t slot) {
    if (framebuffer.attachments[slot] == attachment) return;
    framebuffer.attachments[slot] = attachment;
    note_change(c, framebuffer);
  };
  if (point - GL_COLOR_ATTACHMENT0 < kColorSlots) set(point - GL_COLOR_ATTACHMENT0);
  if (point == GL_DEPTH_ATTACHMENT || point == GL_DEPTH_STENCIL_ATTACHMENT)
    set(FRAMESCOPE_SLOT_DEPTH);
  if (point == GL_STENCIL_ATTACHMENT || point == GL_DEPTH_STENCIL_ATTACHMENT)
    set(FRAMESCOPE_SLOT_STENCIL);
}

void set_draw_buffers(Context& c, Framebuffer& framebuffer, std::span<const GLenum> buffers) {
  std::uint32_t drawn = 0;
  bool front = false;
  std::array<std::uint16_t, kColorSlots> drawn_by{};
  for (std::size_t index = 0; index < std::min(buffers.size(), kColorSlots); ++index) {
    const GLenum buffer = buffers[index];
    if (buffer - GL_COLOR_ATTACHMENT0 < kColorSlots)
      drawn_by[index] = static_cast<std::uint16_t>(1U << (buffer - GL_COLOR_ATTACHMENT0));
    drawn |= drawn_by[index];
    front = front || (buffer != GL_NONE && buffer != GL_BACK && buffer != GL_BACK_LEFT &&
                      buffer != GL_BACK_RIGHT);
  }
  if (framebuffer.name == 0) return choose_front_buffer(c, front);
  if (framebuffer.draw_buffers != drawn) note_change(c, framebuffer);
  framebuffer.draw_buffers = drawn;
  framebuffer.drawn_by = drawn_by;
}

void choose_front_buffer(Context& c, bool chosen) {
  c.front_buffer_chosen = chosen;
  const Surface* surface = c.draw_surface.get();
  c.queries.draws_to_front =
      surface != nullptr && !surface->pbuffer && (chosen || surface->single_buffered);
}

void set_viewport(Context& c, GLint x, GLint y, GLsizei width, GLsizei height) {
  const auto end = [](std::int64_t start, GLsizei length) {
    return static_cast<GLsizei>(std::clamp<std::int64_t>(start + length, 0, INT32_MAX));
  };
  c.raster.viewport = {x, y, width, height};
  const Extent reach{end(x, width), end(y, height), 1};
  if (reach == c.viewport_reach) return;
  c.viewport_reach = reach;
  if (c.draw_framebuffer->name == 0) c.stale |= kDestination;
}

void note_reach(Context& c, Extent reach) {
  if (c.draw_surface == nullptr || reach.width <= 0) return;
  Extent& furthest = c.draw_surface->reach;
  furthest = {std::max(furthest.width, reach.width), std::max(furthest.height, reach.height), 1};
}

Destination destination_of(Context& c, const Framebuffer& framebuffer, GLbitfield mask) {
  Destination destination;
  destination.framebuffer = &framebuffer;
  if (framebuffer.name == 0) {
    if (c.draw_surface != nullptr) {
      destination.identity = screen_target(c, *c.draw_surface);
      destination.resources[0] = nullptr;
      destination.attachments.add({c.draw_surface->target, 0, 0, 0});
    }
    return destination;
  }
  const std::uint32_t colors = (mask & GL_COLOR_BUFFER_BIT) != 0 ? framebuffer.draw_buffers : 0;
  for (std::uint8_t slot = 0; colors >> slot != 0; ++slot) {
    if ((colors >> slot & 1) != 0)
      add_attachment(c, destination, framebuffer.attachments[slot], slot);
  }
  const auto masked = [&](GLbitfield bit, std::size_t slot) {
    return (mask & bit) != 0 ? framebuffer.attachments[slot] : Attachment{};
  };
  const Attachment depth = masked(GL_DEPTH_BUFFER_BIT, FRAMESCOPE_SLOT_DEPTH);
  const Attachment stencil = masked(GL_STENCIL_BUFFER_BIT, FRAMESCOPE_SLOT_STENCIL);
  if (depth == stencil) {
    add_attachment(c, destination, depth, FRAMESCOPE_SLOT_DEPTH_STENCIL);
  } else {
    add_attachment(c, destination, depth, FRAMESCOPE_SLOT_DEPTH);
    add_attachment(c, destination, stencil, FRAMESCOPE_SLOT_STENCIL);
  }
  return destination;
}

}  // namespace framescope::gl
