// All that the interposer holds while one context's frame is being captured.
//
// Nothing is shadowed for a capture's sake between captures, but shaders' code. A capture asks the
// driver instead, and asks again only for what a call since then may have touched.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "gl/capture/call_text.h"
#include "gl/capture/geometry.h"
#include "gl/capture/pipeline_state.h"
#include "gl/capture/shading.h"
#include "gl/capture/snapshots.h"

namespace framescope::gl {

/// One aspect of an attachment of the open pass.
struct Output {
  /// Its place in the pass's list.
  std::uint32_t attachment;
  std::uint8_t slot;
  /// Null for the screen.
  Resource* resource;
  Image image;
  /// Of a picture at full size.
  std::uint64_t bytes;
  framescope_picture_id after = 0;
};

struct Capture {
  Capture(Context& context, std::uint32_t number)
      : c(context), serial(number), gl(context.gl, context.loader), snapshots(context) {}

  /// Whether that part has been touched since this was last asked.
  bool take(Touched part) { return (std::exchange(touched, touched & ~part) & part) != 0; }
  /// Our calls would be refused after glBegin, and compiled after glNewList.
  bool may_call_gl() const {
    return !c.legacy.list && !(in_primitive && (c.stale & kInPrimitive) != 0);
  }
  void note(const char* what) const { framescope_capture_note(c.out, what); }

  Context& c;
  const std::uint32_t serial;
  const Device gl;
  bool device_described = false;
  unsigned touched = kEverything;

  ListedCall call;
  std::string text;
  /// The call is a step, which writes these aspects of its pass's outputs.
  std::optional<unsigned> step_writes;
  /// The driver has had a glBegin.
  bool in_primitive = false;

  std::vector<Output> outputs;
  unsigned pass_aspects = 0;
  /// Whether the outputs have been pictured before the pass, and since its last step.
  bool pictured_before = false;
  bool pictured_after = false;

  Snapshots snapshots;
  PipelineState state;
  std::unordered_map<const Program*, Interface> interfaces;
  Shading shading;
  Geometry geometry;
  std::vector<framescope_state_id> step_state;
};

/// Gives the open pass's outputs their pictures from before it, if they have none yet.
void picture_before_pass(Capture& k);
/// Takes their pictures from after it now, since they are about to change in some other way.
void picture_after_pass(Capture& k);

}  // namespace framescope::gl
