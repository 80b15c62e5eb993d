// Finds the target that a user watches, and picks the moment to read it.
//
// A target that the frame invalidates is read just before that. If the frame goes on to draw it
// again, the next preview knows to wait for as many passes.
#include "gl/capture/previews.h"

#include <algorithm>
#include <utility>

#include "gl/capture/frame.h"
#include "gl/capture/snapshots.h"
#include "gl/state/targets.h"

namespace framescope::gl {
namespace {

/// A request follows its target through a resize. A null resource is the screen.
bool is_watched(const Context& c, const Resource* resource) {
  const framescope_target_id watched = c.preview.request.target;
  if (resource != nullptr) return resource->target == watched || resource->replaces == watched;
  return c.draw_surface != nullptr &&
         (c.draw_surface->target == watched || c.draw_surface->replaces == watched);
}

const char* problem_with(const Context& c, const Resource* resource) {
  if (c.lost) return "The GL context was lost.";
  if (resource != nullptr)
    return resource->kind == FRAMESCOPE_TARGET_BUFFER
               ? "A buffer has no picture. A capture shows its data."
               : nullptr;
  const framescope_aspect aspect = c.preview.request.aspect;
  if (aspect == FRAMESCOPE_ASPECT_DEPTH && c.draw_surface->format.depth == 0)
    return "The screen has no depth buffer.";
  if (aspect == FRAMESCOPE_ASPECT_STENCIL && c.draw_surface->format.stencil == 0)
    return "The screen has no stencil buffer.";
  return c.read_surface != c.draw_surface
             ? "The context reads from another surface than it draws to."
             : nullptr;
}

void answer(Context& c, Resource* resource) {
  const framescope_preview_request& request = c.preview.request;
  if ((c.stale & kInPrimitive) != 0 || c.legacy.list) return;
  c.preview.answered = true;
  if (const char* problem = problem_with(c, resource))
    return framescope_preview(c.out, request.serial, nullptr, problem);
  c.timer.halt();
  c.stale |= kTimer;
  try {
    c.readback.preview(c.out, request.serial,
                       {storage_for_readback(c, resource), static_cast<GLint>(request.level),
                        static_cast<GLint>(request.layer), request.aspect});
  } catch (const std::exception&) {
    framescope_preview(c.out, request.serial, nullptr, kOutOfMemory);
  }
}

}  // namespace

void await_preview(Context& c) {
  Preview& preview = c.preview;
  const framescope_target_id last = preview.request.target;
  preview.wanted =
      framescope_preview_wanted(c.out, &preview.request) != 0 && preview.request.target != 0;
  preview.answered = false;
  preview.writes = 0;
  if (preview.request.target != last) preview.usual_writes = 0;
}

void count_preview_writes(Context& c) {
  const auto* first = c.pass->resources.begin();
  c.preview.writes += std::any_of(first, first + c.pass->attachments.size,
                                  [&c](Resource* each) { return is_watched(c, storage_of(each)); });
}

void preview_before_loss(Context& c, Resource* resource, unsigned aspects) {
  const Preview& preview = c.preview;
  if (preview.wanted && !preview.answered && (aspects >> preview.request.aspect & 1) != 0 &&
      preview.writes >= std::max(preview.usual_writes, 1U) && is_watched(c, storage_of(resource))) {
    answer(c, storage_of(resource));
  }
}

void answer_preview(Context& c) {
  Preview& preview = c.preview;
  if (!std::exchange(preview.wanted, false)) return;
  preview.usual_writes = preview.writes;
  if (preview.answered) return;
  if (is_watched(c, nullptr)) return answer(c, nullptr);
  Resource* found = nullptr;
  for (auto* table : {&c.shared->textures, &c.shared->renderbuffers, &c.shared->buffers}) {
    table->for_each([&](Resource& each) {
      if (is_watched(c, &each)) found = &each;
    });
  }
  if (found != nullptr) answer(c, found);
}

}  // namespace framescope::gl
