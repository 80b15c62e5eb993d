// The demo's pipeline: shadow map, G-buffer, lighting, multisampled glow, exposure, bloom, tone
// map.
#pragma once

#include <array>
#include <initializer_list>

#include "meshes.h"
#include "options.h"
#include "resources.h"
#include "scene.h"

namespace framescope::demo {

class Renderer {
 public:
  /// Needs a current context.
  explicit Renderer(const Options& options);

  /// Leaves the picture on the screen, and the screen bound.
  void draw(const Scene& scene);
  /// The last pass alone, which shows what was last drawn.
  void tone_map();
  /// Replaces the targets that follow the picture's size. The screen keeps its own.
  void resize(Size size);
  void weigh(const Heaviness& heaviness) { heaviness_ = heaviness; }

 private:
  void make_targets();
  void make_programs(const Options& options);

  void draw_shadow_map(const Scene& scene);
  void draw_g_buffer(const Scene& scene);
  void draw_glow(const Scene& scene);
  void adapt_exposure();
  void draw_bloom();

  void use(const Program& program, Pass pass) const;
  /// `mesh` is a Shape or a Fault.
  template <typename Mesh>
  void draw_object(const Program& program, const Object& object, Mesh mesh);
  /// A whole pass that runs `program` on every pixel of `target`.
  void cover(Pass pass, const Program& program, const Framebuffer& target,
             std::initializer_list<GLuint> reads);

  Size screen_size_;
  Size size_;
  Heaviness heaviness_;
  Meshes meshes_;

  GLuint tiles_ = 0;
  GLuint shadow_depth_ = 0;
  GLuint albedo_ = 0;
  GLuint normals_ = 0;
  GLuint depth_ = 0;
  Framebuffer shadow_map_;
  Framebuffer g_buffer_;
  Framebuffer glow_samples_;
  Canvas lit_;
  Canvas glow_;
  Canvas exposure_;
  Canvas previous_exposure_;
  std::array<Canvas, 2> bloom_;

  Program shadow_program_;
  Program plain_program_;
  Program instanced_program_;
  Program tiled_program_;
  Program lighting_program_;
  Program glow_program_;
  Program exposure_program_;
  Program bright_program_;
  Program blur_program_;
  Program tone_map_program_;
};

}  // namespace framescope::demo
