// The state that draws, clears and blits depend on, in groups. docs/opengl.md lists them.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "gl/capture/state_group.h"
#include "gl/readback/readback.h"

namespace framescope::gl {

struct Capture;
struct Framebuffer;

/// A bit for each framescope_aspect.
enum Aspects : unsigned { kColor = 1, kDepth = 2, kStencil = 4, kAllAspects = 7 };

struct PipelineState {
  using Ids = std::vector<framescope_state_id>;

  Ids of_draw;
  /// Those of them that a clear or a blit obeys too.
  framescope_state_id scissor = 0;
  framescope_state_id color_output = 0;
  /// Lighting, fog and the like, for draws whose program leaves them to GL or reads them.
  Ids fixed_function;

  /// GL cannot be asked for it.
  Readback::Condition condition;

  /// What a draw can change.
  unsigned written = 0;
  bool feedback_active = false;
  bool lighting = false;
  bool restarts_at_largest = false;
  /// Otherwise the index that restarts a strip, or -1.
  std::int64_t restart_index = -1;

  /// By title.
  std::map<std::string_view, StateGroup> groups;
};

/// The group to fill, which remembers what it last held. `title` must be a literal.
StateGroup& state_group(Capture& k, std::string_view title);

/// Asks the driver again if a call may have changed it.
const PipelineState& pipeline_state(Capture& k);
const PipelineState::Ids& fixed_function_state(Capture& k);

framescope_state_id clear_state(Capture& k);
/// What a blit or copy reads of a framebuffer.
framescope_state_id source_state(Capture& k, const Framebuffer& source);

}  // namespace framescope::gl
