// Keeps the vertices and indices that a draw reads, from buffers or from the program's memory.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "gl/capture/vertex_arrays.h"

namespace framescope::gl {

/// Filled in for each draw. Its lists keep their memory from one to the next.
struct Geometry {
  /// The caller sets these. With indices in client memory, each `first` is an address until the
  /// geometry is kept. With no ranges, all of each buffer is kept.
  std::vector<framescope_range> ranges;

  std::vector<VertexSource> sources;
  /// What `sources` are for.
  const Interface* vertex_stage = nullptr;
  GLuint index_buffer = 0;
  std::vector<std::byte> scratch;

  /// The last draw's, if it kept whole buffers only, and so serves any other range of them.
  struct Reusable {
    framescope_geometry_id id = 0;
    GLenum index_type = 0;
    std::int64_t restart_index = -1;
    std::uint32_t buffer_writes = 0;
  } reusable;
};

/// 0 if the type is none, as for a draw that is not indexed.
std::uint32_t index_bytes(GLenum type);

/// Describes the geometry of the draw whose ranges are in the capture's Geometry.
framescope_geometry_id keep_geometry(Capture& k, GLenum index_type);
framescope_geometry_id missing_geometry(const Capture& k, const char* why);

/// Copies the program's memory, and returns false where it cannot be read. A draw that the driver
/// refuses can give any address.
bool read_client_memory(std::uint64_t address, std::span<std::byte> into);

}  // namespace framescope::gl
