// Where a draw's attributes come from, as the driver tells it.
#pragma once

#include <cstdint>
#include <vector>

#include "gl/capture/interface.h"
#include "gl/state/objects.h"

namespace framescope::gl {

struct VertexSource {
  /// All but its buffer. For client memory, the offset is an address.
  framescope_attribute attribute{};
  /// Otherwise every vertex gets the constant.
  bool enabled = false;
  /// 0 for client memory.
  GLuint buffer = 0;
  /// Of one vertex's value.
  std::uint32_t bytes = 0;
};

/// The attributes that the vertex stage reads or, if that is null, those that GL's own does.
void read_vertex_sources(Capture& k, const Interface* vertex_stage,
                         std::vector<VertexSource>& sources);

}  // namespace framescope::gl
