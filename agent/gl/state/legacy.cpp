// Replays what display lists and glPopAttrib do to the state that we follow.
#include "gl/state/legacy.h"

#include <algorithm>

#include "gl/state/framebuffers.h"
#include "gl/state/passes.h"

namespace framescope::gl {
namespace {

/// The least that GL allows for each, and what drivers have.
constexpr int kMostListDepth = 64;
constexpr std::size_t kMostAttributeDepth = 16;

void replay(Context& c, const DisplayList* list, std::size_t from, std::size_t to) {
  if (list == nullptr || c.legacy.list_depth == kMostListDepth) return;
  ++c.legacy.list_depth;
  for (std::size_t i = from; i < std::min(to, list->steps.size()); ++i) list->steps[i](c);
  --c.legacy.list_depth;
}

void note_unseen_vertices(Context& c) {
  if (c.legacy.primitive) c.legacy.primitive->flags |= FRAMESCOPE_DRAW_SIZE_UNKNOWN;
}

}  // namespace

void begin_list(Context& c, GLuint name, GLenum mode) {
  if (c.legacy.list || name == 0 || (mode != GL_COMPILE && mode != GL_COMPILE_AND_EXECUTE)) return;
  c.timer.halt();
  c.stale |= mode == GL_COMPILE ? kTimer | kCompiling : kTimer;
  c.legacy.list.emplace().name = name;
}

void end_list(Context& c) {
  if (!c.legacy.list) return;
  DisplayList& list = c.shared->lists.obtain(c.legacy.list->name);
  list.steps = std::move(c.legacy.list->steps);
  list.steps_before_draw = c.legacy.list->steps_before_draw;
  c.legacy.list.reset();
  c.stale &= ~kCompiling;
}

void delete_lists(Context& c, GLuint first, GLsizei count) {
  if (count == 1) return c.shared->lists.erase(first);
  // The range can be far larger than the number of lists.
  std::vector<GLuint> deleted;
  c.shared->lists.for_each([&](const DisplayList& list) {
    if (count > 0 && list.name >= first && list.name - first < static_cast<GLuint>(count))
      deleted.push_back(list.name);
  });
  for (const GLuint name : deleted) c.shared->lists.erase(name);
}

void call_list(Context& c, GLuint name) {
  if (c.legacy.list) {
    c.legacy.list->steps.emplace_back(
        [name](Context& later) { replay(later, later.shared->lists.find(name), 0, SIZE_MAX); });
    if ((c.stale & kCompiling) != 0) return;
  }
  const DisplayList* list = c.shared->lists.find(name);
  const std::size_t split = list != nullptr ? list->steps_before_draw : 0;
  replay(c, list, 0, split);
  note_unseen_vertices(c);
  draw_unsized(c, kUnknownMode, 0);
  replay(c, list, split, SIZE_MAX);
}

void call_lists(Context& c, GLsizei count) {
  note_unseen_vertices(c);
  draw_unsized(c, kUnknownMode, FRAMESCOPE_DRAW_MULTI, count);
}

void begin_primitive(Context& c, GLenum mode) {
  if (catch_up(c)) c.legacy.primitive = describe_draw(c, mode, 0);
  c.legacy.vertices = 0;
  if ((c.stale & kCompiling) == 0) c.stale |= kInPrimitive;
}

void end_primitive(Context& c) {
  c.stale &= ~kInPrimitive;
  if (!c.legacy.primitive) return;
  c.legacy.primitive->vertices = c.legacy.vertices;
  framescope_draw(c.out, &*c.legacy.primitive);
  c.legacy.primitive.reset();
}

void push_attributes(Context& c, GLbitfield mask) {
  if (c.legacy.attribute_stack.size() == kMostAttributeDepth) return;
  Legacy::SavedAttributes& saved = c.legacy.attribute_stack.emplace_back();
  saved.mask = mask;
  std::copy_n(c.texture_units.begin(), saved.units.size(), saved.units.begin());
  saved.active_unit = c.active_unit;
  saved.draw_buffers = c.draw_framebuffer->draw_buffers;
  saved.draws_to_front = c.front_buffer_chosen;
  saved.read_buffer = c.read_framebuffer->read_buffer;
  saved.viewport_reach = c.viewport_reach;
  saved.raster = c.raster;
}

void pop_attributes(Context& c) {
  if (c.legacy.attribute_stack.empty()) return;
  const Legacy::SavedAttributes& saved = c.legacy.attribute_stack.back();
  const auto has = [&saved](GLbitfield bits) { return (saved.mask & bits) != 0; };
  for (std::size_t i = 0; i < saved.units.size(); ++i) {
    if (has(GL_TEXTURE_BIT)) c.texture_units[i].bound = saved.units[i].bound;
    if (has(GL_TEXTURE_BIT | GL_ENABLE_BIT)) c.texture_units[i].enabled = saved.units[i].enabled;
  }
  if (has(GL_TEXTURE_BIT)) c.active_unit = saved.active_unit;
  if (has(GL_COLOR_BUFFER_BIT)) {
    c.draw_framebuffer->draw_buffers = saved.draw_buffers;
    choose_front_buffer(c, saved.draws_to_front);
  }
  if (has(GL_PIXEL_MODE_BIT)) c.read_framebuffer->read_buffer = saved.read_buffer;
  if (has(GL_VIEWPORT_BIT)) c.viewport_reach = saved.viewport_reach;
  c.raster.restore(saved.raster, saved.mask);
  c.legacy.attribute_stack.pop_back();
  c.stale |= kDestination | kProgram;
}

}  // namespace framescope::gl
