// Works out what each blit, copy and mipmap generation reads and writes.
#include "gl/state/transfers.h"

#include "gl/state/framebuffers.h"
#include "gl/state/passes.h"
#include "gl/state/targets.h"
#include "gl/state/textures.h"

namespace framescope::gl {
namespace {

struct Source {
  Reads reads;
  bool multisampled = false;
};

Source source_of(Context& c, const Framebuffer& framebuffer, GLbitfield mask) {
  Source source;
  if (framebuffer.name == 0) {
    if (c.read_surface == nullptr) return source;
    add_read(source.reads, screen_target(c, *c.read_surface));
    source.multisampled = c.read_surface->format.samples > 1;
    return source;
  }
  const auto read = [&](std::size_t slot) {
    Resource* resource = storage_of(framebuffer.attachments[slot].resource.get());
    add_read(source.reads, target_of(c, resource));
    source.multisampled = source.multisampled || (resource != nullptr && resource->samples > 1);
  };
  const GLenum color = framebuffer.read_buffer - GL_COLOR_ATTACHMENT0;
  if ((mask & GL_COLOR_BUFFER_BIT) != 0 && color < kColorSlots) read(color);
  if ((mask & GL_DEPTH_BUFFER_BIT) != 0) read(FRAMESCOPE_SLOT_DEPTH);
  if ((mask & GL_STENCIL_BUFFER_BIT) != 0) read(FRAMESCOPE_SLOT_STENCIL);
  return source;
}

bool is_multisampled(const Context& c, const Framebuffer& framebuffer) {
  if (framebuffer.name == 0) return c.draw_surface != nullptr && c.draw_surface->format.samples > 1;
  return std::any_of(framebuffer.attachments.begin(), framebuffer.attachments.end(),
                     [](const Attachment& attachment) {
                       const Resource* resource = storage_of(attachment.resource.get());
                       return resource != nullptr && resource->samples > 1;
                     });
}

bool holds_depth(const Resource* resource) {
  return resource != nullptr && format_name(resource->format).starts_with("DEPTH");
}

void begin_writing(Context& c, framescope_pass_kind kind, Resource* to, GLint level, GLint layer,
                   const Reads& reads) {
  std::uint8_t slot = holds_depth(to) ? FRAMESCOPE_SLOT_DEPTH : 0;
  if (to != nullptr && to->kind == FRAMESCOPE_TARGET_BUFFER) slot = FRAMESCOPE_SLOT_STORAGE;
  Destination destination;
  destination.kind = kind;
  add_attachment(c, destination,
                 {to, static_cast<std::uint16_t>(layer), static_cast<std::uint8_t>(level)}, slot);
  begin_pass(c, destination, reads);
}

void begin_copy(Context& c, Resource* from, Resource* to, GLint level, GLint layer) {
  if (!records_work(c)) return;
  Reads reads;
  add_read(reads, target_of(c, from));
  begin_writing(c, FRAMESCOPE_PASS_COPY, to, level, layer, reads);
}

}  // namespace

void begin_blit(Context& c, const Framebuffer& from, const Framebuffer& to, GLbitfield mask,
                Extent reach) {
  if (!records_work(c)) return;
  const Source source = source_of(c, from, mask);
  Destination destination = destination_of(c, to, mask);
  const bool resolves = source.multisampled && !is_multisampled(c, to);
  destination.kind = resolves ? FRAMESCOPE_PASS_RESOLVE : FRAMESCOPE_PASS_BLIT;
  begin_pass(c, destination, source.reads);
  if (to.name == 0) note_reach(c, reach);
}

void begin_framebuffer_copy(Context& c, Resource* to, GLint level, GLint layer) {
  if (!records_work(c)) return;
  const GLbitfield mask = holds_depth(to) ? GL_DEPTH_BUFFER_BIT : GL_COLOR_BUFFER_BIT;
  begin_writing(c, FRAMESCOPE_PASS_COPY, to, level, layer,
                source_of(c, *c.read_framebuffer, mask).reads);
}

void begin_image_copy(Context& c, GLuint from, GLenum from_target, GLuint to, GLenum to_target,
                      GLint level, GLint layer) {
  begin_copy(c, named_image(c, from, from_target), named_image(c, to, to_target), level, layer);
}

void begin_buffer_copy(Context& c, Resource* from, Resource* to) { begin_copy(c, from, to, 0, 0); }

void begin_mipmaps(Context& c, Resource* texture) {
  complete_levels(c, texture);
  if (!records_work(c)) return;
  Reads reads;
  add_read(reads, target_of(c, texture));
  begin_writing(c, FRAMESCOPE_PASS_MIPMAPS, texture, 0, 0, reads);
}

void end_transfer(Context& c) {
  if (records_work(c)) end_pass(c);
}

}  // namespace framescope::gl
