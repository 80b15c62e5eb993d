// A golden knot in a ring of columns at dusk, with blocks and lamps circling it.
#include "scene.h"

#include <algorithm>
#include <cmath>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <glm/matrix.hpp>

namespace framescope::demo {
namespace {

using glm::mat4;
using glm::vec3;
using glm::vec4;

/// Everything moves a whole number of turns in this many frames, so no time grows without bound.
constexpr std::uint64_t kLoopFrames = 3600;
constexpr int kColumns = 14;
constexpr vec3 kUp{0, 1, 0};
constexpr vec3 kCentre{0, 2.3F, 0};

vec3 on_circle(float turns, float radius, float height) {
  return {radius * std::sin(turns * kTau), height, radius * std::cos(turns * kTau)};
}

mat4 place(vec3 position, vec3 scale, float turns = 0, vec3 axis = kUp) {
  return glm::scale(glm::rotate(glm::translate(mat4(1), position), turns * kTau, axis), scale);
}

/// Evenly spread over 0 to 1 for any run of indexes, when `ratio` is irrational.
float scatter(std::size_t index, double ratio) {
  return static_cast<float>(std::fmod(static_cast<double>(index) * ratio, 1.0));
}

void animate_blocks(std::vector<Object>& blocks, float loop) {
  const auto count = static_cast<float>(blocks.size());
  const float size = std::min(0.16F, 1.1F / std::pow(count, 0.42F));
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const float along = static_cast<float>(i) / count;
    const float turns = along + 5 * loop;
    const float radius = 2.9F + 1.2F * scatter(i, 0.6180339887);
    const float height = 1.15F + 0.55F * std::sin((2 * along - 8 * loop) * kTau) +
                         0.6F * (scatter(i, 0.7548776662) - 0.5F);
    blocks[i].model = place(on_circle(turns, radius, height),
                            vec3(size * (0.55F + 0.6F * scatter(i, 0.5698402910))),
                            scatter(i, 0.4142135624) + 16 * loop, on_circle(7 * along, 1, 0.6F));
  }
}

void aim(View& view, float loop, Size size) {
  const vec3 eye = on_circle(0.05F * std::sin(4 * loop * kTau), 9.2F, 3.1F);
  const float aspect = static_cast<float>(size.width) / static_cast<float>(size.height);
  view.world_to_clip =
      glm::perspective(0.72F, aspect, 1.0F, 160.0F) * glm::lookAt(eye, vec3(0, 1.85F, 0), kUp);
  view.clip_to_world = glm::inverse(view.world_to_clip);
  view.eye = vec4(eye, 1);
  const vec3 to_sun = glm::normalize(vec3(-0.75F, 0.42F, -0.62F));
  view.to_sun = vec4(to_sun, 0);
  view.world_to_sun =
      glm::ortho(-9.0F, 9.0F, -4.5F, 7.5F, -12.0F, 20.0F) * glm::lookAt(vec3(0), -to_sun, kUp);
}

}  // namespace

Scene make_scene(int draws, const std::set<Fault>& faults) {
  Scene scene;
  scene.floor = {"Floor", place(vec3(0), vec3(70)), {0.3F, 0.31F, 0.39F, 0.3F}};
  scene.knot = {"Knot", mat4(1), {1.0F, 0.76F, 0.36F, 1}};
  scene.columns = {place(vec3(0), {2.1F, 0.16F, 2.1F}), place(vec3(0), {1.6F, 0.34F, 1.6F})};
  for (int i = 0; i < kColumns; ++i) {
    // An arc that stays open towards the camera.
    const float along = static_cast<float>(i) / (kColumns - 1);
    const vec3 foot = on_circle(0.22F + 0.56F * along, 7.2F, 0);
    const float height = 1.6F + 2.4F * std::abs(2 * along - 1) + (i % 2 == 0 ? 0.6F : 0);
    scene.columns.push_back(place(foot, {0.3F, height, 0.3F}));
  }
  const auto blocks = static_cast<std::size_t>(draws - kFixedDraws);
  for (std::size_t i = 0; i < blocks; ++i) {
    const float hue =
        0.5F + 0.5F * std::sin(kTau * static_cast<float>(i) / static_cast<float>(blocks));
    const vec3 colour = glm::mix(vec3(0.12F, 0.85F, 0.9F), vec3(1.0F, 0.25F, 0.5F), hue);
    scene.blocks.push_back({"Block " + std::to_string(i + 1), mat4(1), vec4(colour, 0.2F)});
  }
  scene.rings = {{{"Inner ring", mat4(1), {0.25F, 0.85F, 1, 0.6F}},
                  {"Outer ring", mat4(1), {1, 0.3F, 0.6F, 0.6F}}}};
  scene.orbs = {{{"Cyan lamp", mat4(1), {0.15F, 0.75F, 1, 1}},
                 {"Pink lamp", mat4(1), {1, 0.2F, 0.5F, 1}},
                 {"Amber lamp", mat4(1), {1, 0.55F, 0.15F, 1}}}};
  for (const Fault fault : faults) {
    const auto index = static_cast<std::size_t>(fault);
    const vec3 position(0.8F * (static_cast<float>(index) - 2.5F), 1.1F, 5);
    scene.faulty[fault] = {std::string("Fault: ") + kFaultNames[index],
                           place(position, vec3(0.2F), 0.1F),
                           {1, 0.45F, 0.2F, 0}};
  }
  return scene;
}

void animate(Scene& scene, std::uint64_t frame, Size size) {
  const float loop = static_cast<float>(frame % kLoopFrames) / kLoopFrames;
  aim(scene.view, loop, size);
  scene.knot.model = place(kCentre, vec3(0.95F), 9 * loop);
  animate_blocks(scene.blocks, loop);
  scene.rings[0].model = place(kCentre, vec3(1.85F), 0.17F, on_circle(12 * loop + 0.1F, 1, 0));
  scene.rings[1].model = place(kCentre, vec3(2.15F), 0.08F, on_circle(0.55F - 8 * loop, 1, 0));
  for (std::size_t i = 0; i < kLamps; ++i) {
    const float turns = static_cast<float>(i) / kLamps - 11 * loop + 0.85F;
    const vec3 position = on_circle(turns, 2.9F, 0.85F + 0.3F * std::sin(3 * turns * kTau));
    scene.orbs[i].model = place(position, vec3(0.14F));
    scene.view.lamp_positions[i] = vec4(position, 1);
    scene.view.lamp_colours[i] = scene.orbs[i].colour;
  }
}

}  // namespace framescope::demo
