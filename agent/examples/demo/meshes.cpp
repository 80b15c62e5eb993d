// Tessellates each shape and uploads it.
#include "meshes.h"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>
#include <limits>
#include <vector>

namespace framescope::demo {
namespace {

using glm::vec3;

struct Vertex {
  vec3 position;
  vec3 normal;
};

struct Geometry {
  std::vector<Vertex> vertices;
  std::vector<std::uint16_t> indices;
};

/// Adds a grid over `surface(u, v)`, both from 0 to 1. Its front is where u turns into v
/// anticlockwise.
template <typename Surface>
void add_patch(Geometry& geometry, int columns, int rows, Surface surface) {
  const auto first = static_cast<int>(geometry.vertices.size());
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) {
      geometry.vertices.push_back(surface(static_cast<float>(column) / static_cast<float>(columns),
                                          static_cast<float>(row) / static_cast<float>(rows)));
      if (row == rows || column == columns) continue;
      const int corner = first + row * (columns + 1) + column;
      for (const int offset : {0, 1, columns + 2, 0, columns + 2, columns + 1}) {
        geometry.indices.push_back(static_cast<std::uint16_t>(corner + offset));
      }
    }
  }
}

vec3 around(float turns) { return {std::sin(turns * kTau), 0, std::cos(turns * kTau)}; }

void add_square(Geometry& geometry, vec3 centre, vec3 across, vec3 up) {
  add_patch(geometry, 1, 1, [&](float u, float v) {
    return Vertex{centre + (2 * u - 1) * across + (2 * v - 1) * up, glm::cross(across, up)};
  });
}

/// Where a patch's edge shrinks to a point, as at a pole, every other triangle has no area.
void drop_empty_triangles(Geometry& geometry) {
  std::vector<std::uint16_t> kept;
  for (auto corner = geometry.indices.begin(); corner != geometry.indices.end(); corner += 3) {
    const auto at = [&](int i) { return geometry.vertices[corner[i]].position; };
    if (glm::length(glm::cross(at(1) - at(0), at(2) - at(0))) > 1e-6F) {
      kept.insert(kept.end(), corner, corner + 3);
    }
  }
  geometry.indices = std::move(kept);
}

template <typename Curve>
Geometry tube(Curve curve, float radius, int segments, int sides) {
  Geometry geometry;
  add_patch(geometry, segments, sides, [&](float u, float v) {
    const vec3 centre = curve(u);
    const vec3 along = glm::normalize(curve(u + 0.001F) - centre);
    const vec3 side = glm::normalize(glm::cross(along, centre));
    const vec3 normal = std::sin(v * kTau) * side + std::cos(v * kTau) * glm::cross(side, along);
    return Vertex{centre + radius * normal, normal};
  });
  // Turns every triangle to face outwards, whichever way the curve runs.
  for (std::size_t i = 0; i < geometry.indices.size(); i += 3) {
    const Vertex& a = geometry.vertices[geometry.indices[i]];
    const vec3 face = glm::cross(geometry.vertices[geometry.indices[i + 1]].position - a.position,
                                 geometry.vertices[geometry.indices[i + 2]].position - a.position);
    if (glm::dot(face, a.normal) < 0) std::swap(geometry.indices[i + 1], geometry.indices[i + 2]);
  }
  return geometry;
}

Geometry tessellate(Shape shape) {
  const vec3 x{1, 0, 0};
  const vec3 y{0, 1, 0};
  const vec3 z{0, 0, 1};
  Geometry geometry;
  switch (shape) {
    case Shape::kFloor:
      add_square(geometry, vec3(0), z, x);
      break;
    case Shape::kBlock:
      for (const float sign : {1.0F, -1.0F}) {
        add_square(geometry, sign * x, sign * y, z);
        add_square(geometry, sign * y, sign * z, x);
        add_square(geometry, sign * z, sign * x, y);
      }
      break;
    case Shape::kColumn:
      add_patch(geometry, 24, 1, [&](float u, float v) {
        return Vertex{around(u) + v * y, around(u)};
      });
      add_patch(geometry, 24, 1, [&](float u, float v) {
        return Vertex{(1 - v) * around(u) + y, y};
      });
      break;
    case Shape::kKnot:
      return tube(
          [&](float u) {
            const vec3 wobble = around(3 * u);
            const vec3 flat = (1 + 0.42F * wobble.z) * around(2 * u);
            return vec3(flat.x, flat.z, 0.5F * wobble.x);
          },
          0.21F, 80, 8);
    case Shape::kRing:
      return tube(around, 0.008F, 56, 3);
    case Shape::kOrb:
      add_patch(geometry, 12, 6, [&](float u, float v) {
        const vec3 point = std::sin(v * kTau / 2) * around(u) - std::cos(v * kTau / 2) * y;
        return Vertex{point, point};
      });
      break;
  }
  drop_empty_triangles(geometry);
  return geometry;
}

Geometry faulty_block(Fault fault) {
  Geometry block = tessellate(Shape::kBlock);
  switch (fault) {
    case Fault::kNan:
      block.vertices[5].position.y = std::numeric_limits<float>::quiet_NaN();
      break;
    case Fault::kIndexPastBuffer:
      block.indices[7] = 1000;
      break;
    case Fault::kReadPastEnd: {
      // Drawn without indices, so that no index is to blame.
      Geometry unrolled;
      for (const std::uint16_t i : block.indices) unrolled.vertices.push_back(block.vertices[i]);
      return unrolled;
    }
    case Fault::kOverlap:
      // The data is sound, and the layout is not.
      break;
    case Fault::kConstant:
      for (Vertex& vertex : block.vertices) vertex.normal = {0, 1, 0};
      break;
    case Fault::kDegenerate:
      block.indices[14] = block.indices[13];
      break;
  }
  return block;
}

GLuint bind_new_buffer(GLenum binding) {
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(binding, buffer);
  return buffer;
}

template <typename Element>
void upload(GLenum binding, std::span<const Element> elements, GLenum usage) {
  glBufferData(binding, static_cast<GLsizeiptr>(elements.size_bytes()), elements.data(), usage);
}

void set_attribute(GLuint location, GLint floats, GLsizei stride, std::size_t offset) {
  glEnableVertexAttribArray(location);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes a buffer offset as a pointer.
  const auto* start = reinterpret_cast<const void*>(offset);
  glVertexAttribPointer(location, floats, GL_FLOAT, GL_FALSE, stride, start);
}

/// Fills the bound vertex array with all but the normals' layout.
void upload(const Geometry& geometry) {
  if (!geometry.indices.empty()) {
    bind_new_buffer(GL_ELEMENT_ARRAY_BUFFER);
    upload<std::uint16_t>(GL_ELEMENT_ARRAY_BUFFER, geometry.indices, GL_STATIC_DRAW);
  }
  bind_new_buffer(GL_ARRAY_BUFFER);
  upload<Vertex>(GL_ARRAY_BUFFER, geometry.vertices, GL_STATIC_DRAW);
  set_attribute(0, 3, sizeof(Vertex), offsetof(Vertex, position));
}

}  // namespace

Meshes::Meshes(const std::set<Fault>& faults) {
  for (const Fault fault : faults) make_faulty_block(fault);
  glGenVertexArrays(1, &cover_);
  for (std::size_t shape = 0; shape < kShapeCount; ++shape) {
    const Geometry geometry = tessellate(static_cast<Shape>(shape));
    Mesh& mesh = meshes_[shape];
    mesh.indices = static_cast<GLsizei>(geometry.indices.size());
    glGenVertexArrays(1, &mesh.vertex_array);
    bind(mesh.vertex_array);
    upload(geometry);
    if (static_cast<Shape>(shape) == Shape::kFloor) {
      // One normal serves every vertex, so it needs no array.
      glVertexAttrib3fv(1, &geometry.vertices[0].normal[0]);
    } else {
      set_attribute(1, 3, sizeof(Vertex), offsetof(Vertex, normal));
    }

    mesh.instance_buffer = bind_new_buffer(GL_ARRAY_BUFFER);
    place_instances(static_cast<Shape>(shape), std::array{glm::mat4(1)});
    for (GLuint column = 0; column < 4; ++column) {
      set_attribute(2 + column, 4, sizeof(glm::mat4), column * sizeof(glm::vec4));
      glVertexAttribDivisor(2 + column, 1);
    }
  }
}

void Meshes::make_faulty_block(Fault fault) {
  const Geometry geometry = faulty_block(fault);
  Mesh& mesh = faulty_[static_cast<std::size_t>(fault)];
  mesh.indices = static_cast<GLsizei>(geometry.indices.size());
  glGenVertexArrays(1, &mesh.vertex_array);
  bind(mesh.vertex_array);
  upload(geometry);
  const std::size_t early = fault == Fault::kOverlap ? sizeof(float) : 0;
  set_attribute(1, 3, sizeof(Vertex), offsetof(Vertex, normal) - early);
}

void Meshes::bind(GLuint vertex_array) {
  if (vertex_array != bound_) glBindVertexArray(vertex_array);
  bound_ = vertex_array;
}

void Meshes::draw(Shape shape) {
  const Mesh& mesh = meshes_[static_cast<std::size_t>(shape)];
  bind(mesh.vertex_array);
  glDrawElements(GL_TRIANGLES, mesh.indices, GL_UNSIGNED_SHORT, nullptr);
}

void Meshes::draw(Fault fault) {
  const Mesh& mesh = faulty_[static_cast<std::size_t>(fault)];
  bind(mesh.vertex_array);
  if (fault == Fault::kReadPastEnd) {
    const Mesh& block = meshes_[static_cast<std::size_t>(Shape::kBlock)];
    glDrawArrays(GL_TRIANGLES, 0, block.indices + 3);
  } else {
    glDrawElements(GL_TRIANGLES, mesh.indices, GL_UNSIGNED_SHORT, nullptr);
  }
}

void Meshes::place_instances(Shape shape, std::span<const glm::mat4> models) {
  Mesh& mesh = meshes_[static_cast<std::size_t>(shape)];
  const auto count = static_cast<GLsizei>(models.size());
  glBindBuffer(GL_ARRAY_BUFFER, mesh.instance_buffer);
  if (count == mesh.instances) {
    glBufferSubData(GL_ARRAY_BUFFER, 0, static_cast<GLsizeiptr>(models.size_bytes()),
                    models.data());
  } else {
    upload(GL_ARRAY_BUFFER, models, GL_DYNAMIC_DRAW);
  }
  mesh.instances = count;
}

void Meshes::draw_instances(Shape shape) {
  const Mesh& mesh = meshes_[static_cast<std::size_t>(shape)];
  bind(mesh.vertex_array);
  glDrawElementsInstanced(GL_TRIANGLES, mesh.indices, GL_UNSIGNED_SHORT, nullptr, mesh.instances);
}

void Meshes::draw_cover() {
  bind(cover_);
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 3);
}

}  // namespace framescope::demo
