// The demo's shapes, built from formulas and kept on the GPU.
#pragma once

#include <GLES3/gl32.h>

#include <array>
#include <glm/mat4x4.hpp>
#include <span>

#include "scene.h"

namespace framescope::demo {

class Meshes {
 public:
  explicit Meshes(const std::set<Fault>& faults);

  void draw(Shape shape);
  /// A block that has this fault, which must be one of the constructor's, and no other.
  void draw(Fault fault);
  /// Sets the copies that `draw_instances` draws.
  void place_instances(Shape shape, std::span<const glm::mat4> models);
  void draw_instances(Shape shape);
  /// One triangle that covers the target.
  void draw_cover();

 private:
  struct Mesh {
    GLuint vertex_array = 0;
    GLuint instance_buffer = 0;
    GLsizei indices = 0;
    GLsizei instances = 0;
  };

  void bind(GLuint vertex_array);
  void make_faulty_block(Fault fault);

  std::array<Mesh, kShapeCount> meshes_;
  std::array<Mesh, kFaultNames.size()> faulty_;
  GLuint cover_ = 0;
  GLuint bound_ = 0;
};

}  // namespace framescope::demo
