// Where everything in the demo is, as a function of the frame's number alone.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <glm/mat4x4.hpp>
#include <glm/vec4.hpp>
#include <map>
#include <numbers>
#include <string>
#include <vector>

#include "options.h"

namespace framescope::demo {

inline constexpr float kTau = 2 * std::numbers::pi_v<float>;

enum class Shape : std::size_t { kFloor, kBlock, kColumn, kKnot, kRing, kOrb };
inline constexpr std::size_t kShapeCount = 6;

/// The G-buffer pass draws the floor, the columns and the knot, and makes up the rest with blocks.
inline constexpr int kFixedDraws = 3;
inline constexpr int kMinDraws = kFixedDraws + 1;
inline constexpr int kMaxDraws = 50'000;
inline constexpr std::size_t kLamps = 3;

struct Object {
  std::string name;
  glm::mat4 model{1};
  /// Alpha is how metallic it is or, for what glows, its brightness.
  glm::vec4 colour{1};
};

/// The shaders' uniform block, in std140 layout.
struct View {
  glm::mat4 world_to_clip;
  glm::mat4 clip_to_world;
  glm::mat4 world_to_sun;
  glm::vec4 eye;
  glm::vec4 to_sun;
  std::array<glm::vec4, kLamps> lamp_positions;
  std::array<glm::vec4, kLamps> lamp_colours;
};

struct Scene {
  View view{};
  Object floor;
  Object knot;
  std::vector<glm::mat4> columns;
  std::vector<Object> blocks;
  std::array<Object, 2> rings;
  std::array<Object, kLamps> orbs;
  /// A block for each fault.
  std::map<Fault, Object> faulty;
};

Scene make_scene(int draws, const std::set<Fault>& faults);
void animate(Scene& scene, std::uint64_t frame, Size size);

}  // namespace framescope::demo
