// The demo's passes that shade pixels, and how much dearer each has been made.
#pragma once

#include <array>
#include <cstddef>

namespace framescope::demo {

enum class Pass : std::size_t {
  kShadowMap,
  kGBuffer,
  kLighting,
  kGlow,
  kBright,
  kBlurX1,
  kBlurY1,
  kBlurX2,
  kBlurY2,
  kToneMap,
};

struct PassInfo {
  const char* name;
  /// Steps of the shaders' ballast loop that cost about as much as the ordinary pass does on
  /// llvmpipe, at the default size.
  float ballast_steps;
};

/// In the order of `Pass`.
inline constexpr std::array<PassInfo, 10> kPasses = {{
    {"Shadow map", 16},
    {"G-buffer", 20},
    {"Lighting", 65},
    {"Glow", 110},
    {"Bright", 66},
    {"Blur X 1", 54},
    {"Blur Y 1", 54},
    {"Blur X 2", 54},
    {"Blur Y 2", 54},
    {"Tone map", 36},
}};

/// A factor for each pass, in the order of `Pass`.
using Heaviness = std::array<float, kPasses.size()>;

constexpr Heaviness ordinary_heaviness() {
  Heaviness factors{};
  factors.fill(1);
  return factors;
}

}  // namespace framescope::demo
