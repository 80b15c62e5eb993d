// GL has no load and store ops, so drivers infer them, and this follows the same rules: an
// attachment is loaded unless all of it is cleared or invalid before the first draw, and stored
// unless all of it is invalidated after the last.
#include "gl/state/traffic.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <utility>

#include "gl/state/passes.h"
#include "gl/state/targets.h"
#include "gl/state/textures.h"

namespace framescope::gl {
namespace {

constexpr std::uint32_t kDepthPlane = 1U << FRAMESCOPE_SLOT_DEPTH;
constexpr std::uint32_t kStencilPlane = 1U << FRAMESCOPE_SLOT_STENCIL;
constexpr std::uint32_t kColorPlanes = kDepthPlane - 1;

std::uint32_t planes_of(const framescope_attachment& attachment) {
  return attachment.slot == FRAMESCOPE_SLOT_DEPTH_STENCIL ? kDepthPlane | kStencilPlane
                                                          : 1U << attachment.slot;
}

std::uint32_t planes_at(GLenum point) {
  if (point - GL_COLOR_ATTACHMENT0 < kColorSlots) return 1U << (point - GL_COLOR_ATTACHMENT0);
  if (point == GL_DEPTH_ATTACHMENT) return kDepthPlane;
  if (point == GL_STENCIL_ATTACHMENT) return kStencilPlane;
  if (point == GL_DEPTH_STENCIL_ATTACHMENT) return kDepthPlane | kStencilPlane;
  return point == GL_COLOR ? 1 : 0;
}

/// A texture can be in another colour slot the next time.
std::uint32_t aspects_of_planes(std::uint32_t planes) {
  return (planes & kColorPlanes) != 0 ? kColorPlanes : planes;
}

Extent size_of(const Context& c, Resource* resource, GLint level) {
  if (resource == nullptr) return c.draw_surface ? c.draw_surface->size : Extent{};
  const Resource* storage = storage_of(resource);
  return storage->format != 0 ? level_extent(storage, 0, level) : Extent{};
}

/// The planes of the open pass that lie wholly inside the rectangle.
std::uint32_t planes_under(const Context& c, const Rectangle& rectangle) {
  std::uint32_t planes = 0;
  for (std::uint32_t index = 0; index < c.pass->attachments.size; ++index) {
    const framescope_attachment& attachment = c.pass->attachments.items[index];
    if (rectangle.covers(size_of(c, c.pass->resources[index], attachment.level)))
      planes |= planes_of(attachment);
  }
  return planes;
}

/// Those of which the scissor lets every texel be written.
std::uint32_t planes_reached(const Context& c) {
  const RasterState& raster = c.raster;
  if (raster.conditional || (raster.switches & RasterState::kNoRasterizer) != 0) return 0;
  return (raster.switches & RasterState::kScissor) != 0 ? planes_under(c, raster.scissor) : ~0U;
}

std::uint32_t bytes_of(const Context& c, std::size_t index) {
  const framescope_attachment& attachment = c.pass->attachments.items[index];
  const Resource* resource = storage_of(c.pass->resources[index]);
  std::uint64_t bytes = 0;
  if (resource == nullptr) {
    bytes = c.draw_surface ? color_bytes(*c.draw_surface) : 0;
  } else {
    const std::size_t slot =
        attachment.slot == FRAMESCOPE_SLOT_DEPTH_STENCIL ? kColorSlots : attachment.slot;
    Extent size = level_extent(resource, 0, attachment.level);
    if (const GLsizei layers = c.pass->framebuffer->attachments[slot].layers) size.depth = layers;
    bytes = storage_bytes(resource->format, size) * resource->samples;
  }
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes, UINT32_MAX));
}

bool replaces_what_it_covers(const Context& c) {
  const RasterState& raster = c.raster;
  const Framebuffer& framebuffer = *c.pass->framebuffer;
  unsigned harmless = RasterState::kScissor;
  // A test passes where there is no buffer to test against.
  if (framebuffer.name != 0 && (c.traffic.planes & kDepthPlane) == 0)
    harmless |= RasterState::kDepthTest;
  if (framebuffer.name != 0 && (c.traffic.planes & kStencilPlane) == 0)
    harmless |= RasterState::kStencilTest;
  const Program* program = c.program.get();
  return (raster.switches & ~harmless) == 0 && !raster.masks_color &&
         (program != nullptr ? !program->keeps_texels : c.pipeline.get() == nullptr);
}

}  // namespace

std::uint32_t planes_in(GLbitfield mask) {
  return ((mask & GL_COLOR_BUFFER_BIT) != 0 ? kColorPlanes : 0) |
         ((mask & GL_DEPTH_BUFFER_BIT) != 0 ? kDepthPlane : 0) |
         ((mask & GL_STENCIL_BUFFER_BIT) != 0 ? kStencilPlane : 0);
}

std::uint32_t planes_in(const Framebuffer& framebuffer, GLenum buffer, GLint draw_buffer) {
  if (buffer == GL_DEPTH) return kDepthPlane;
  if (buffer == GL_STENCIL) return kStencilPlane;
  if (buffer == GL_DEPTH_STENCIL) return kDepthPlane | kStencilPlane;
  const auto index = static_cast<std::size_t>(draw_buffer);
  return buffer == GL_COLOR && index < kColorSlots ? framebuffer.drawn_by[index] : 0;
}

void begin_traffic(Context& c) {
  Traffic& traffic = c.traffic;
  static_cast<PassPlanes&>(traffic) = {};
  const Destination& pass = *c.pass;
  for (std::uint32_t index = 0; index < pass.attachments.size; ++index) {
    const framescope_attachment& attachment = pass.attachments.items[index];
    Resource* resource = storage_of(pass.resources[index]);
    InvalidPart invalid;
    if (resource != nullptr) {
      invalid = std::exchange(resource->invalid, {});
    } else if (c.draw_surface) {
      invalid = std::exchange(c.draw_surface->invalid, {});
      traffic.swapped = std::exchange(c.draw_surface->swapped, false);
    }
    if (pass.framebuffer == nullptr) continue;
    traffic.planes |= planes_of(attachment);
    if (invalid.level == attachment.level && invalid.layer == attachment.layer)
      traffic.undefined |= invalid.aspects & planes_of(attachment);
    const bool external = resource != nullptr && resource->external;
    traffic.ops[index] = {bytes_of(c, index), FRAMESCOPE_LOAD, FRAMESCOPE_STORE,
                          static_cast<std::uint8_t>(external ? FRAMESCOPE_OPS_SHARED : 0), 0};
  }
  traffic.awaits_draw = traffic.planes != 0;
}

void note_clear(Context& c, std::uint32_t planes) {
  Traffic& traffic = c.traffic;
  const RasterState& raster = c.raster;
  traffic.invalidated &= ~planes;
  for (std::uint32_t index = 0; index < c.pass->attachments.size; ++index) {
    Resource* resource = storage_of(c.pass->resources[index]);
    const std::uint32_t written = planes & planes_of(c.pass->attachments.items[index]);
    if (resource == nullptr && !c.draw_surface) continue;
    (resource != nullptr ? resource->invalid : c.draw_surface->invalid).aspects &=
        ~aspects_of_planes(written);
  }
  planes &= planes_reached(c) & ~(raster.masks_color ? kColorPlanes : 0) &
            ~(raster.masks_depth ? kDepthPlane : 0) & ~(raster.masks_stencil ? kStencilPlane : 0);
  planes &= ~traffic.observed;
  if (!traffic.drawn) traffic.cleared |= planes;
  // Depth and stencil have had their effect on the draws so far.
  traffic.overwritten |= planes & kColorPlanes;
}

void note_blit(Context& c, GLint x0, GLint y0, GLint x1, GLint y1) {
  if (!records_work(c) || !c.pass) return;
  const Rectangle area{std::min(x0, x1), std::min(y0, y1), std::abs(std::int64_t{x1} - x0),
                       std::abs(std::int64_t{y1} - y0)};
  c.traffic.undefined |= planes_under(c, area) & planes_reached(c);
}

void note_draw(Context& c, bool quad) {
  Traffic& traffic = c.traffic;
  traffic.awaits_draw = false;
  if (std::exchange(traffic.invalidated, 0) != 0) {
    for (Resource* resource : std::span(c.pass->resources).first(c.pass->attachments.size))
      fill_texture(storage_of(resource));
    if (c.pass->framebuffer->name == 0 && c.draw_surface) c.draw_surface->invalid = {};
  }
  const std::uint32_t colors = traffic.planes & kColorPlanes;
  // With several, the shader may leave one unwritten.
  if (!std::exchange(traffic.drawn, true) && quad && std::has_single_bit(colors) &&
      replaces_what_it_covers(c)) {
    traffic.under_quad =
        colors & ~traffic.observed & planes_reached(c) & planes_under(c, c.raster.viewport);
  }
}

void report_traffic(Context& c) {
  Traffic& traffic = c.traffic;
  if (!c.pass || traffic.planes == 0) return;
  for (std::uint32_t index = 0; index < c.pass->attachments.size; ++index) {
    const std::uint32_t planes = planes_of(c.pass->attachments.items[index]);
    const auto all_in = [planes](std::uint32_t set) { return (planes & ~set) == 0; };
    framescope_attachment_ops& ops = traffic.ops[index];
    if (all_in(traffic.cleared | traffic.undefined)) {
      ops.load = (planes & traffic.cleared) != 0 ? FRAMESCOPE_LOAD_CLEAR : FRAMESCOPE_LOAD_DISCARD;
    } else if (traffic.swapped) {
      ops.load = FRAMESCOPE_LOAD_UNKNOWN;
    }
    if (all_in(traffic.invalidated)) ops.store = FRAMESCOPE_STORE_DISCARD;
    if (all_in(traffic.overwritten)) ops.flags |= FRAMESCOPE_OPS_OVERWRITTEN;
    if (all_in(traffic.under_quad)) ops.flags |= FRAMESCOPE_OPS_OPAQUE_QUAD;
  }
  framescope_pass_ops(c.out, traffic.ops.data(), c.pass->attachments.size);
}

void invalidate(Context& c, const Framebuffer& framebuffer, std::span<const GLenum> points,
                std::optional<Rectangle> area) {
  std::uint32_t planes = 0;
  for (const GLenum point : points) planes |= planes_at(point);
  for (; planes != 0; planes &= planes - 1) {
    const int slot = std::countr_zero(planes);
    const Attachment& attached = framebuffer.attachments[slot];
    Resource* resource = storage_of(attached.resource.get());
    const bool screen = framebuffer.name == 0 && slot == 0 && c.draw_surface;
    if (resource == nullptr && !screen) continue;
    if (area && !area->covers(size_of(c, resource, attached.level))) continue;

    InvalidPart& invalid = screen ? c.draw_surface->invalid : resource->invalid;
    if (invalid.level != attached.level || invalid.layer != attached.layer)
      invalid = {0, attached.layer, attached.level};
    invalid.aspects |= aspects_of_planes(1U << slot);

    for (std::uint32_t index = 0; c.pass && index < c.pass->attachments.size; ++index) {
      const framescope_attachment& written = c.pass->attachments.items[index];
      if (storage_of(c.pass->resources[index]) != resource || written.level != attached.level ||
          written.layer != attached.layer) {
        continue;
      }
      const std::uint32_t lost =
          planes_of(written) & aspects_of_planes(1U << slot) & c.traffic.planes;
      c.traffic.invalidated |= lost;
      if (!c.traffic.drawn) c.traffic.undefined |= lost & ~c.traffic.observed;
      c.traffic.awaits_draw |= lost != 0;
      c.stale |= kDestination;
    }
  }
}

void read_framebuffer(Context& c, GLenum format) {
  const Framebuffer& framebuffer = *c.read_framebuffer;
  if (c.pass) c.traffic.observed = ~0U;
  if (framebuffer.name == 0) {
    if (c.read_surface)
      framescope_target_access(c.out, c.read_surface->target, FRAMESCOPE_ACCESS_READ);
    return;
  }
  const auto read = [&](std::size_t slot) {
    read_texture(c, framebuffer.attachments[slot].resource.get());
  };
  const bool depth = format == GL_DEPTH_COMPONENT || format == GL_DEPTH;
  const bool stencil = format == GL_STENCIL_INDEX || format == GL_STENCIL;
  const bool both = format == GL_DEPTH_STENCIL;
  const GLenum color = framebuffer.read_buffer - GL_COLOR_ATTACHMENT0;
  if (depth || both) read(FRAMESCOPE_SLOT_DEPTH);
  if (stencil || both) read(FRAMESCOPE_SLOT_STENCIL);
  if (!depth && !stencil && !both && color < kColorSlots) read(color);
}

void read_texture(Context& c, Resource* texture) {
  if (texture == nullptr) return;
  if (c.pass) c.traffic.observed = ~0U;
  framescope_target_access(c.out, storage_of(texture)->target, FRAMESCOPE_ACCESS_READ);
}

}  // namespace framescope::gl
