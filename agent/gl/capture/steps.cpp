// Puts each step's description together, and notes what other calls overwrite.
#include "gl/capture/steps.h"

#include <algorithm>
#include <cstring>

#include "gl/capture/capture.h"
#include "gl/capture/frame.h"
#include "gl/capture/previews.h"
#include "gl/state/buffers.h"
#include "gl/state/passes.h"
#include "gl/state/targets.h"

namespace framescope::gl {
namespace {

/// Far more than a GPU gets through in a frame. The count may come from a buffer of leftovers.
constexpr GLsizei kMostIndirectDraws = 1 << 20;

/// Describes the call as a step that writes these aspects, if the recording has it as one.
template <typename Describe>
void step(Capture& k, unsigned aspects, Describe describe) {
  if (!records_work(k.c) || !k.c.pass) return;
  framescope_draw_detail detail{};
  k.step_writes = aspects;
  k.step_state.clear();
  if (k.may_call_gl()) {
    const Readback::Quiet quiet(k.c.readback);
    picture_before_pass(k);
    describe(detail);
  } else {
    k.note("Steps that ran while a display list was being compiled have only their calls.");
  }
  detail.call = call_text(k);
  detail.state = k.step_state.data();
  detail.state_count = k.step_state.size();
  framescope_capture_draw(k.c.out, &detail);
}

void add_shading(Capture& k, Work work, framescope_draw_detail& detail) {
  const Shading& shading = describe_shading(k, work);
  detail.program = shading.program;
  detail.blocks = shading.blocks.data();
  detail.block_count = shading.blocks.size();
  detail.inputs = shading.inputs.data();
  detail.input_count = shading.inputs.size();
}

/// `geometry` adds the draw's ranges, and returns its geometry.
template <typename KeepGeometry>
void draw_step(Capture& k, KeepGeometry geometry) {
  step(k, kAllAspects, [&](framescope_draw_detail& detail) {
    const PipelineState& state = pipeline_state(k);
    k.step_writes = state.written;
    k.step_state = state.of_draw;
    add_shading(k, Work::kDraw, detail);
    if (k.shading.feedback != 0) k.step_state.push_back(k.shading.feedback);
    if (k.shading.uses_fixed_function) {
      // Lighting and texturing decide which of the named arrays are read.
      if ((k.touched & kFixedFunction) != 0) k.touched |= kVertices;
      const PipelineState::Ids& more = fixed_function_state(k);
      k.step_state.insert(k.step_state.end(), more.begin(), more.end());
    }
    k.geometry.ranges.clear();
    detail.geometry = geometry(detail);
    detail.ranges = k.geometry.ranges.data();
    detail.range_count = k.geometry.ranges.size();
  });
}

std::uint32_t at_least_0(GLint count) { return std::max(count, 0); }

/// The arguments are in the bound buffer or, in a compatibility context, in client memory.
bool read_arguments(Capture& k, GLenum target, std::uint64_t offset, std::span<std::byte> into,
                    framescope_draw_detail& detail) {
  const Resource* buffer = bound_buffer(k.c, target);
  if (buffer == nullptr) return k.gl.has_fixed_function && read_client_memory(offset, into);
  detail.indirect = k.snapshots.buffer(*buffer, offset, into.size());
  detail.indirect_offset = offset;
  return into.empty() || k.c.readback.read_buffer(buffer->name, offset, into);
}

void cleared(const Capture& k, unsigned aspects, int slot, const std::array<double, 4>& values) {
  for (const Output& output : k.outputs) {
    const framescope_aspect aspect = output.image.aspect;
    const bool color = aspect == FRAMESCOPE_ASPECT_COLOR;
    if ((aspects >> aspect & 1) == 0 || (color && slot >= 0 && slot != output.slot)) continue;
    if (k.c.pass->framebuffer != nullptr && aspect == FRAMESCOPE_ASPECT_DEPTH &&
        k.gl.integer(GL_DEPTH_WRITEMASK) == 0) {
      continue;
    }
    framescope_capture_cleared(k.c.out, output.attachment, aspect, values.data(), color ? 4 : 1);
  }
}

template <typename Describe>
void clear_step(Capture& k, unsigned aspects, Describe describe) {
  step(k, aspects, [&](framescope_draw_detail&) {
    const PipelineState& state = pipeline_state(k);
    k.step_state = {clear_state(k), state.scissor, state.color_output};
    describe();
  });
}

unsigned aspects_in(GLbitfield mask) {
  return ((mask & GL_COLOR_BUFFER_BIT) != 0 ? kColor : 0U) |
         ((mask & GL_DEPTH_BUFFER_BIT) != 0 ? kDepth : 0U) |
         ((mask & GL_STENCIL_BUFFER_BIT) != 0 ? kStencil : 0U);
}

/// Adds what a transfer reads, which for null is the screen.
void add_source(Capture& k, Resource* source, const char* name, framescope_transfer& transfer) {
  if (source == nullptr && k.c.read_surface == nullptr) return;
  if (transfer.source == 0)
    transfer.source =
        source != nullptr ? target_of(k.c, source) : screen_target(k.c, *k.c.read_surface);
  if (source == nullptr || source->kind != FRAMESCOPE_TARGET_BUFFER)
    k.shading.inputs.push_back({name, 0, k.snapshots.texture(source), 0});
}

void add_sources(Capture& k, const Framebuffer& framebuffer, framescope_transfer& transfer) {
  if (framebuffer.name == 0) return add_source(k, nullptr, "source", transfer);
  const auto add = [&](unsigned aspect, std::size_t slot, const char* name) {
    Resource* source = framebuffer.attachments[slot].resource.get();
    if ((transfer.aspects & aspect) != 0 && source != nullptr)
      add_source(k, source, name, transfer);
  };
  const GLenum color = framebuffer.read_buffer - GL_COLOR_ATTACHMENT0;
  if (color < kColorSlots) add(kColor, color, "source");
  add(kDepth, FRAMESCOPE_SLOT_DEPTH, "source depth");
  add(kStencil, FRAMESCOPE_SLOT_STENCIL, "source stencil");
}

/// `sources` adds what it reads.
template <typename AddSources>
void transfer_step(Capture& k, framescope_transfer transfer, AddSources sources) {
  step(k, transfer.aspects, [&](framescope_draw_detail& detail) {
    k.shading.inputs.clear();
    sources(transfer);
    detail.transfer = &transfer;
    detail.inputs = k.shading.inputs.data();
    detail.input_count = k.shading.inputs.size();
  });
}

framescope_transfer copy_of(const Capture& k, const CopiedRegion& region) {
  const auto end = [](GLint start, GLsizei length) {
    return static_cast<GLint>(std::min<std::int64_t>(std::int64_t{start} + length, INT32_MAX));
  };
  return {
      0,
      k.pass_aspects,
      {region.from_x, region.from_y, end(region.from_x, region.width),
       end(region.from_y, region.height)},
      {region.to_x, region.to_y, end(region.to_x, region.width), end(region.to_y, region.height)},
      nullptr};
}

void will_change(Capture& k, Resource* resource, unsigned aspects) {
  const auto is_it = [resource](const Output& output) {
    return storage_of(output.resource) == storage_of(resource);
  };
  if (std::any_of(k.outputs.begin(), k.outputs.end(), is_it)) picture_after_pass(k);
  k.snapshots.wrote(resource, aspects);
}

}  // namespace

void prepare_step(Capture& k) {
  if (k.c.pass && (k.c.stale & kNoDetail) == 0) picture_before_pass(k);
}

void capture_arrays(Capture& k, std::span<const GLint> firsts, const GLsizei* counts,
                    GLsizei instances, GLuint base_instance) {
  draw_step(k, [&](framescope_draw_detail&) {
    for (std::size_t i = 0; counts != nullptr && i < firsts.size(); ++i) {
      k.geometry.ranges.push_back(
          {at_least_0(firsts[i]), at_least_0(counts[i]), 0, at_least_0(instances), base_instance});
    }
    return keep_geometry(k, 0);
  });
}

void capture_elements(Capture& k, GLenum type, std::span<const void* const> indices,
                      const GLsizei* counts, const GLint* base_vertices, GLsizei instances,
                      GLuint base_instance) {
  draw_step(k, [&](framescope_draw_detail&) {
    if (index_bytes(type) == 0) return missing_geometry(k, "Its type of index is not one of GL's.");
    for (std::size_t i = 0; counts != nullptr && i < indices.size(); ++i) {
      k.geometry.ranges.push_back(
          {reinterpret_cast<std::uintptr_t>(indices[i]), at_least_0(counts[i]),
           base_vertices != nullptr ? base_vertices[i] : 0, at_least_0(instances), base_instance});
    }
    return keep_geometry(k, type);
  });
}

void capture_indirect(Capture& k, GLenum index_type, const void* indirect, GLsizei count,
                      GLsizei stride) {
  draw_step(k, [&](framescope_draw_detail& detail) {
    // The count, the instances, the first, with indices a base vertex, and the base instance.
    std::array<GLuint, 5> command{};
    const std::size_t size = (index_type != 0 ? 5 : 4) * sizeof(GLuint);
    const std::size_t pitch = stride > 0 ? stride : size;
    const std::size_t draws = at_least_0(count);
    const std::size_t bytes = draws > 0 ? (draws - 1) * pitch + size : 0;
    if (count > kMostIndirectDraws || bytes > kMostIndirectDraws * std::size_t{256})
      return missing_geometry(k, "It makes over a million draws.");
    std::vector<std::byte> commands(bytes);
    if (!read_arguments(k, GL_DRAW_INDIRECT_BUFFER, reinterpret_cast<std::uintptr_t>(indirect),
                        commands, detail))
      return missing_geometry(k, "Its arguments are not all within the indirect buffer.");
    for (std::size_t i = 0; i < draws; ++i) {
      std::memcpy(command.data(), &commands[i * pitch], size);
      if (index_type == 0) {
        k.geometry.ranges.push_back({command[2], command[0], 0, command[1], command[3]});
      } else {
        k.geometry.ranges.push_back({std::uint64_t{command[2]} * index_bytes(index_type),
                                     command[0], static_cast<GLint>(command[3]), command[1],
                                     command[4]});
      }
    }
    return keep_geometry(k, index_type);
  });
}

GLsizei indirect_count(Capture& k, GLintptr offset, GLsizei most) {
  const Resource* buffer = bound_buffer(k.c, GL_PARAMETER_BUFFER);
  std::array<GLuint, 1> count{};
  if (buffer != nullptr && k.may_call_gl())
    k.c.readback.read_buffer(buffer->name, offset, std::as_writable_bytes(std::span(count)));
  return static_cast<GLsizei>(std::min(count[0], at_least_0(most)));
}

void capture_feedback_draw(Capture& k) {
  draw_step(k, [&](framescope_draw_detail&) { return keep_geometry(k, 0); });
}

void capture_without_vertices(Capture& k, const char* why) {
  draw_step(k, [&](framescope_draw_detail&) { return missing_geometry(k, why); });
  // A display list can clear, and a rectangle of pixels can be of stencil values.
  if (k.step_writes) k.step_writes = kAllAspects;
}

void capture_primitive(Capture& k) {
  if (k.in_primitive) capture_without_vertices(k, kImmediateMode);
}

void capture_list(Capture& k) {
  k.touched = kEverything;
  for (auto& each : k.interfaces) each.second.wrote_all();
  capture_without_vertices(k, "It calls a display list, whose vertices GL does not give back.");
}

void capture_clear(Capture& k, GLbitfield mask) {
  clear_step(k, aspects_in(mask), [&] {
    const auto to = [&](unsigned aspect, GLenum name) {
      std::array<GLfloat, 4> values{};
      k.gl.glGetFloatv(name, values.data());
      cleared(k, aspects_in(mask) & aspect, -1, {values[0], values[1], values[2], values[3]});
    };
    to(kColor, GL_COLOR_CLEAR_VALUE);
    to(kDepth, GL_DEPTH_CLEAR_VALUE);
    to(kStencil, GL_STENCIL_CLEAR_VALUE);
  });
}

void capture_clear(Capture& k, GLenum buffer, GLint draw_buffer, std::array<double, 4> values) {
  const unsigned aspect = buffer == GL_COLOR ? kColor : buffer == GL_DEPTH ? kDepth : kStencil;
  clear_step(k, aspect, [&] {
    const Framebuffer* framebuffer = k.c.pass->framebuffer;
    int slot = draw_buffer;
    if (aspect == kColor && framebuffer == k.c.draw_framebuffer && framebuffer->name != 0) {
      const GLint point =
          k.gl.integer(GL_DRAW_BUFFER0 + std::clamp<int>(draw_buffer, 0, kColorSlots - 1));
      if (point == GL_NONE) return;
      slot = point - GL_COLOR_ATTACHMENT0;
    }
    cleared(k, aspect, slot, values);
  });
}

void capture_clear(Capture& k, GLfloat depth, GLint stencil) {
  clear_step(k, kDepth | kStencil, [&] {
    cleared(k, kDepth, -1, {depth});
    cleared(k, kStencil, -1, {static_cast<double>(stencil)});
  });
}

void capture_texture_clear(Capture& k, const void* data) {
  step(k, kAllAspects, [&](framescope_draw_detail&) {
    if (data == nullptr) cleared(k, kAllAspects, -1, {});
  });
}

void capture_dispatch(Capture& k, std::optional<GLintptr> indirect) {
  step(k, kAllAspects, [&](framescope_draw_detail& detail) {
    add_shading(k, Work::kDispatch, detail);
    const Resource* buffer = bound_buffer(k.c, GL_DISPATCH_INDIRECT_BUFFER);
    if (!indirect || buffer == nullptr) return;
    detail.indirect = k.snapshots.buffer(*buffer, *indirect, 3 * sizeof(GLuint));
    detail.indirect_offset = *indirect;
  });
}

void capture_blit(Capture& k, const Framebuffer& source, GLbitfield mask, Corners from, Corners to,
                  GLenum filter) {
  const framescope_transfer blit{0,
                                 aspects_in(mask),
                                 {from[0], from[1], from[2], from[3]},
                                 {to[0], to[1], to[2], to[3]},
                                 filter == GL_NEAREST ? "nearest" : "linear"};
  transfer_step(k, blit, [&](framescope_transfer& transfer) {
    const PipelineState& state = pipeline_state(k);
    k.step_state = {state.scissor, state.color_output, source_state(k, source)};
    add_sources(k, source, transfer);
  });
}

void capture_redefinition(Capture& k) {
  if (records_work(k.c)) k.pictured_before = true;
}

void capture_framebuffer_copy(Capture& k, CopiedRegion region) {
  transfer_step(k, copy_of(k, region), [&](framescope_transfer& transfer) {
    k.step_state = {source_state(k, *k.c.read_framebuffer)};
    add_sources(k, *k.c.read_framebuffer, transfer);
  });
}

void capture_copy(Capture& k, Resource* source, CopiedRegion region) {
  transfer_step(k, copy_of(k, region), [&](framescope_transfer& transfer) {
    if (source != nullptr) add_source(k, source, "source", transfer);
  });
}

void capture_mipmaps(Capture& k, Resource* texture) {
  if (texture != nullptr) k.snapshots.wrote(texture);
  // Its input is the texture as it leaves it, since only that shows the new levels.
  step(k, 0, [&](framescope_draw_detail& detail) {
    if (texture == nullptr) return;
    k.shading.inputs = {{"texture", 0, k.snapshots.texture(texture), 0}};
    detail.inputs = k.shading.inputs.data();
    detail.input_count = 1;
  });
}

void will_write(Capture& k, Resource* resource) {
  if (resource != nullptr) will_change(k, resource, kAllAspects);
}

void will_fill(Capture& k, Resource* buffer, const void* data) {
  if (buffer != nullptr) data != nullptr ? k.snapshots.filled(*buffer) : k.snapshots.wrote(buffer);
}

void will_invalidate(Context& c, const Framebuffer& framebuffer, std::span<const GLenum> points) {
  if (c.capture == nullptr && !c.preview.wanted) return;
  const auto lose = [&](std::size_t slot, unsigned aspects) {
    Resource* resource = framebuffer.attachments[slot].resource.get();
    if (resource == nullptr && framebuffer.name != 0) return;
    in_capture(c, [&](Capture& k) { will_change(k, resource, aspects); });
    preview_before_loss(c, resource, aspects);
  };
  for (const GLenum point : points) {
    const bool both = point == GL_DEPTH_STENCIL_ATTACHMENT;
    if (point == GL_COLOR) lose(0, kColor);
    if (point - GL_COLOR_ATTACHMENT0 < kColorSlots) lose(point - GL_COLOR_ATTACHMENT0, kColor);
    if (both || point == GL_DEPTH || point == GL_DEPTH_ATTACHMENT)
      lose(FRAMESCOPE_SLOT_DEPTH, kDepth);
    if (both || point == GL_STENCIL || point == GL_STENCIL_ATTACHMENT)
      lose(FRAMESCOPE_SLOT_STENCIL, kStencil);
  }
}

void set_condition(Capture& k, GLuint query, GLenum mode) { k.state.condition = {query, mode}; }

void wrote_uniform(Capture& k, const Program* program, GLint location, GLsizei count) {
  if (const auto found = k.interfaces.find(program); found != k.interfaces.end())
    found->second.wrote(location, count);
}

void relinked(Capture& k, const Program* program) {
  k.interfaces.erase(program);
  k.shading.program_ids.clear();
}

}  // namespace framescope::gl
