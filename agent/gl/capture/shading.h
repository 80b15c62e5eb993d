// What a draw or dispatch runs and reads: its programs, uniforms, blocks and textures.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "gl/capture/interface.h"
#include "gl/state/context.h"

namespace framescope::gl {

/// Filled in for each step. Its lists keep their memory from one to the next.
struct Shading {
  framescope_program_id program = 0;
  std::vector<framescope_block> blocks;
  std::vector<framescope_input_info> inputs;
  /// The images and buffers that it can write.
  std::vector<Resource*> written;
  /// Null if GL transforms the vertices itself.
  const Interface* vertex_stage = nullptr;
  bool uses_fixed_function = false;
  /// 0 unless transform feedback is active.
  framescope_state_id feedback = 0;

  /// By the program or pipeline, and whether it is for a dispatch.
  std::map<std::pair<const Object*, bool>, framescope_program_id> program_ids;
  /// By unit and texture.
  std::map<std::pair<GLuint, const Resource*>, framescope_state_id> samplers;
  /// Model-view, projection, and those of the enabled texture units.
  std::vector<std::array<GLfloat, 16>> matrices;
  /// By the enabled units, a bit for each.
  std::map<unsigned, framescope_layout_id> matrix_layouts;
};

enum class Work : bool { kDraw, kDispatch };

const Shading& describe_shading(Capture& k, Work work);

}  // namespace framescope::gl
