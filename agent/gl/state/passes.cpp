// Decides where passes begin and end.
#include "gl/state/passes.h"

#include <cstring>
#include <utility>

#include "gl/capture/frame.h"
#include "gl/capture/previews.h"
#include "gl/state/framebuffers.h"
#include "gl/state/programs.h"
#include "gl/state/targets.h"
#include "gl/state/traffic.h"

namespace framescope::gl {
namespace {

template <typename T, std::size_t N>
bool same(const ShortList<T, N>& a, const ShortList<T, N>& b) {
  return a.size == b.size && std::memcmp(a.begin(), b.begin(), a.size * sizeof(T)) == 0;
}

bool continues(const std::optional<Destination>& pass, const Destination& next) {
  return pass && pass->kind == next.kind && pass->framebuffer == next.framebuffer &&
         same(pass->attachments, next.attachments);
}

void run_timer(Context& c) {
  c.stale &= ~kTimer;
  // A display list would keep our queries, and multiview draws fail while one is active. In a
  // captured frame they would time our own reads.
  if (c.legacy.list || c.pass->multiview || c.capture) return c.timer.skip();
  c.timer.resume();
}

/// Carries on the open pass if it goes to the same place, and otherwise begins one.
void work_on(Context& c, const Destination& destination) {
  if (!continues(c.pass, destination)) return begin_pass(c, destination);
  c.setup_began_ns = 0;
  run_timer(c);
}

void set_reads(Context& c, const Reads& reads) {
  if (same(c.reads, reads)) return;
  std::copy(reads.begin(), reads.end(), c.reads.items.begin());
  c.reads.size = reads.size;
  framescope_reads(c.out, reads.begin(), reads.size);
}

void work_on_draw_framebuffer(Context& c) {
  if ((c.stale & kDestination) != 0) {
    work_on(c, destination_of(c, *c.draw_framebuffer));
    c.stale &= ~kDestination;
    if (c.draw_framebuffer->name == 0) note_reach(c, c.viewport_reach);
  } else if ((c.stale & kTimer) != 0) {
    run_timer(c);
  }
}

void record_clear(Context& c) {
  framescope_draw_info info{};
  info.kind = FRAMESCOPE_CLEAR;
  framescope_draw(c.out, &info);
}

void record_dispatch(Context& c, std::uint32_t groups, std::uint8_t flags) {
  if (!records_work(c)) return;
  Destination destination;
  destination.kind = FRAMESCOPE_PASS_COMPUTE;
  Reads reads;
  const framescope_name_id program = describe_dispatch(c, destination, reads);
  work_on(c, destination);
  set_reads(c, reads);
  c.stale |= kDestination | kProgram;
  const framescope_draw_info info{
      FRAMESCOPE_DISPATCH, FRAMESCOPE_MODE_UNKNOWN, flags, 0, 0, program, groups, 1, 0};
  framescope_draw(c.out, &info);
}

}  // namespace

void begin_pass(Context& c, const Destination& destination, const Reads& reads) {
  in_capture(c, close_pass);
  report_traffic(c);
  const bool first = !c.frame_has_work;
  framescope_pass_info info{};
  info.kind = destination.kind;
  info.attachments = destination.attachments.begin();
  info.attachment_count = destination.attachments.size;
  info.reads = reads.begin();
  info.read_count = reads.size;
  info.began_at = std::exchange(c.setup_began_ns, 0);
  if (c.shared->bindless) info.flags |= FRAMESCOPE_PASS_READS_UNKNOWN;
  if (continues(c.interrupted, destination)) info.flags |= FRAMESCOPE_PASS_RESUMED;
  // A group pushed for this pass names it better than a framebuffer that several passes may share.
  if (destination.framebuffer != nullptr && !c.group_is_new)
    info.label = destination.framebuffer->label;

  if (destination.kind != FRAMESCOPE_PASS_MIPMAPS) {
    c.interrupted.reset();
    c.frame_has_passes = true;
    c.group_is_new = false;
  } else if (c.pass && c.pass->kind == FRAMESCOPE_PASS_RENDER) {
    c.interrupted = c.pass;
  }
  if (c.pass) c.timer.end_pass();
  c.frame_has_work = c.has_unflushed_pass = true;
  c.pass = destination;
  begin_traffic(c);
  c.pass_group_depth = c.group_depth;
  c.reads.size = 0;
  c.stale |= kDestination | kProgram;
  c.timer.begin_pass(framescope_pass_begin(c.out, &info),
                     destination.identity * 8 + destination.kind);
  if (first) follow_capture(c, Start::kLate);
  in_capture(c, open_pass);
  if (c.preview.wanted) count_preview_writes(c);
  run_timer(c);
}

void end_pass(Context& c) {
  if (!c.pass) return;
  in_capture(c, close_pass);
  c.timer.end_pass();
  report_traffic(c);
  framescope_pass_end(c.out);
  c.pass.reset();
  c.stale |= kDestination;
}

bool catch_up(Context& c, bool quad) {
  if (!records_work(c)) {
    if (c.legacy.list) {
      DisplayList& list = *c.legacy.list;
      list.steps_before_draw = std::min(list.steps_before_draw, list.steps.size());
    }
    return false;
  }
  work_on_draw_framebuffer(c);
  if ((c.stale & kProgram) != 0) {
    Reads reads;
    c.program_name = describe_draw_program(c, reads);
    set_reads(c, reads);
    // With no label, a draw takes the name of a group inside its pass.
    c.draw_label = c.group_depth > c.pass_group_depth ? 0 : c.vertex_array->label;
    c.stale &= ~kProgram;
  }
  if (c.traffic.awaits_draw) note_draw(c, quad);
  return true;
}

void multi_draw(Context& c, GLenum mode, const GLsizei* counts, GLsizei parts, unsigned flags) {
  std::int64_t vertices = 0;
  for (GLsizei i = 0; counts != nullptr && i < parts; ++i) vertices += std::max(counts[i], 0);
  if (vertices > INT32_MAX) return draw_unsized(c, mode, flags | FRAMESCOPE_DRAW_MULTI, parts);
  draw(c, mode, static_cast<GLsizei>(vertices), flags | FRAMESCOPE_DRAW_MULTI, 1, parts);
}

void clear(Context& c, const Framebuffer& framebuffer, std::uint32_t planes) {
  if (!records_work(c)) return;
  if (&framebuffer == c.draw_framebuffer) {
    work_on_draw_framebuffer(c);
  } else {
    work_on(c, destination_of(c, framebuffer));
  }
  note_clear(c, planes);
  record_clear(c);
}

void clear_texture(Context& c, Resource* texture, GLint level) {
  if (!records_work(c)) return;
  Destination destination;
  add_attachment(c, destination, {texture, 0, static_cast<std::uint8_t>(level)}, 0);
  work_on(c, destination);
  record_clear(c);
}

void dispatch(Context& c, GLuint groups_x, GLuint groups_y, GLuint groups_z) {
  const double groups = 1.0 * groups_x * groups_y * groups_z;
  if (groups > UINT32_MAX) return record_dispatch(c, 0, FRAMESCOPE_DRAW_SIZE_UNKNOWN);
  record_dispatch(c, static_cast<std::uint32_t>(groups), 0);
}

void dispatch_indirect(Context& c) {
  record_dispatch(c, 0, FRAMESCOPE_DRAW_INDIRECT | FRAMESCOPE_DRAW_SIZE_UNKNOWN);
}

}  // namespace framescope::gl
