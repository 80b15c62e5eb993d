// The demo's GLSL.
#pragma once

namespace framescope::demo::glsl {

/// Starts every shader. `View` matches the struct in scene.h.
inline constexpr const char* kPrelude = R"(#version 320 es
precision highp float;
precision highp sampler2D;
precision highp sampler2DShadow;
layout(std140, binding = 0) uniform View {
  mat4 world_to_clip, clip_to_world, world_to_sun;
  vec4 eye, to_sun, lamp_positions[3], lamp_colours[3];
};
)";

/// Starts every fragment shader. `ballast` is always 0, which the compiler cannot know, so its loop
/// makes a pass dearer and leaves the picture as it is.
inline constexpr const char* kFragmentPrelude = R"(
uniform int ballast_steps;
float ballast() {
  float x = fract(gl_FragCoord.x * 0.37);
  for (int i = 0; i < ballast_steps; ++i) x = 3.9 * x * (1.0 - x);
  return step(2.0, x);
}
// The glow targets hold brightness over this, to fit in eight bits.
const float kGlowRange = 5.0;
)";

/// Follows a declaration of `model`, as a uniform or an instance's attribute, and of CAMERA.
inline constexpr const char* kMeshVertex = R"(
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
out vec3 world_normal;
out vec2 ground;
void main() {
  vec4 world = model * vec4(position, 1.0);
  world_normal = mat3(model) * normal;
  ground = world.xz;
  gl_Position = CAMERA * world;
}
)";

inline constexpr const char* kCoverVertex = R"(
out vec2 uv;
void main() {
  uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
  gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
}
)";

inline constexpr const char* kShadow = R"(
void main() {
  if (ballast() > 0.0) discard;
}
)";

inline constexpr const char* kTiles = "#define PATTERN texture(tiles, ground / 3.0)";

/// The tiles with veins, worked out for each pixel in far more steps than show.
inline constexpr const char* kMarble = R"(float veins(vec2 point) {
  for (int i = 1; i <= 40; ++i) {
    point += 0.7 / float(i) * sin(float(i) * point.yx + float(i * i));
  }
  return 0.45 + 0.55 * sqrt(abs(sin(point.x + point.y)));
}
#define PATTERN texture(tiles, ground / 3.0) * veins(ground))";

/// Follows a definition of PATTERN.
inline constexpr const char* kSurface = R"(
layout(binding = 0) uniform sampler2D tiles;
uniform vec4 colour;
in vec3 world_normal;
in vec2 ground;
layout(location = 0) out vec4 albedo;
layout(location = 1) out vec4 packed_normal;
void main() {
  albedo = colour * PATTERN + ballast();
  packed_normal = vec4(normalize(world_normal) * 0.5 + 0.5, 1.0);
}
)";

inline constexpr const char* kLighting = R"(
layout(binding = 0) uniform sampler2D albedos;
layout(binding = 1) uniform sampler2D normals;
layout(binding = 2) uniform sampler2D depths;
layout(binding = 3) uniform sampler2DShadow shadows;
in vec2 uv;
out vec4 result;

vec3 sky(vec3 ray) {
  float low = 1.0 - clamp(ray.y, 0.0, 1.0);
  low *= low; low *= low; low *= low;
  float sunward = max(dot(ray.xz, to_sun.xz), 0.0);
  sunward *= sunward; sunward *= sunward;
  vec3 horizon = mix(vec3(0.30, 0.11, 0.26), vec3(1.9, 0.72, 0.24), sunward);
  return mix(vec3(0.010, 0.022, 0.075), horizon, low * low) + vec3(0.02, 0.025, 0.08) * low;
}

vec3 light(vec3 to_light, vec3 normal, vec3 mirror, vec3 diffuse, vec3 specular) {
  float shine = max(dot(mirror, to_light), 0.0);
  shine *= shine; shine *= shine; shine *= shine; shine *= shine;
  return max(dot(normal, to_light), 0.0) * (diffuse + 4.0 * specular * shine);
}

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  float depth = texelFetch(depths, pixel, 0).r;
  vec4 projected = clip_to_world * vec4(vec3(uv, depth) * 2.0 - 1.0, 1.0);
  vec3 point = projected.xyz / projected.w;
  float range = distance(point, eye.xyz);
  vec3 ray = (point - eye.xyz) / range;

  vec4 material = texelFetch(albedos, pixel, 0);
  vec3 albedo = material.rgb * material.rgb;
  vec3 normal = texelFetch(normals, pixel, 0).xyz * 2.0 - 1.0;
  vec3 mirror = reflect(ray, normal);
  float grazing = 1.0 - abs(dot(ray, normal));
  grazing *= grazing;
  vec3 diffuse = albedo * (1.0 - 0.6 * material.a);
  vec3 specular = mix(vec3(0.04), albedo, material.a) + 0.2 * grazing * grazing;

  vec3 in_sun = (world_to_sun * vec4(point + 0.06 * normal, 1.0)).xyz * 0.5 + 0.5;
  float lit = texture(shadows, vec3(in_sun.xy, min(in_sun.z - 0.002, 1.0)));
  vec3 sum = lit * vec3(2.6, 1.45, 0.8) * light(to_sun.xyz, normal, mirror, diffuse, specular);
  sum += diffuse * (vec3(0.13, 0.15, 0.30) + vec3(0.06, 0.08, 0.14) * normal.y);
  sum += light(vec3(0.48, 0.6, 0.64), normal, mirror, diffuse, specular) *
         (0.12 + 0.9 * material.a * material.a);
  sum += specular * sky(vec3(mirror.x, abs(mirror.y), mirror.z));
  for (int i = 0; i < 3; ++i) {
    vec3 offset = lamp_positions[i].xyz - point;
    float squared = dot(offset, offset);
    sum += lamp_colours[i].rgb * 5.0 / (0.4 + squared) *
           light(offset * inversesqrt(squared), normal, mirror, diffuse, specular);
  }
  float haze = depth == 1.0 ? 1.0 : smoothstep(10.0, 62.0, range);
  result = vec4(mix(sum, sky(ray), haze) + ballast(), 1.0);
}
)";

/// The multisampled target has no depth of its own, so it is tested against the G-buffer's.
inline constexpr const char* kGlow = R"(
layout(binding = 0) uniform sampler2D depths;
uniform vec4 colour;
out vec4 result;
void main() {
  result = vec4(colour.rgb * colour.a + ballast(), 1.0);
  if (gl_FragCoord.z > texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r) discard;
}
)";

/// Follows a definition of RATE: how far to go from last frame's exposure to the one that suits.
inline constexpr const char* kExposure = R"(
layout(binding = 0) uniform sampler2D scene;
layout(binding = 1) uniform sampler2D previous;
out vec4 result;
void main() {
  float mean = 0.0;
  for (int i = 0; i < 16; ++i) {
    mean += dot(textureLod(scene, (vec2(i & 3, i >> 2) + 0.5) / 4.0, 0.0).rgb, vec3(1.0 / 48.0));
  }
  float wanted = clamp(0.2 / mean, 0.9, 1.6);
  result = vec4(mix(texelFetch(previous, ivec2(0), 0).r, wanted, RATE));
}
)";

inline constexpr const char* kBright = R"(
layout(binding = 0) uniform sampler2D scene;
layout(binding = 1) uniform sampler2D glow;
in vec2 uv;
out vec4 result;
void main() {
  // Four bilinear taps cover the 4x4 pixels under this one, so thin rings do not flicker.
  vec2 texel = 1.0 / vec2(textureSize(glow, 0));
  vec3 glowing = texture(glow, uv + texel).rgb + texture(glow, uv - texel).rgb +
                 texture(glow, uv + vec2(texel.x, -texel.y)).rgb +
                 texture(glow, uv + vec2(-texel.x, texel.y)).rgb;
  vec3 bright = clamp(texture(scene, uv).rgb - 0.8, 0.0, 2.0);
  result = vec4(bright + glowing * 0.25 * kGlowRange + ballast(), 1.0);
}
)";

inline constexpr const char* kBlur = R"(
layout(binding = 0) uniform sampler2D source;
uniform vec2 blur_step;
in vec2 uv;
out vec4 result;
void main() {
  result = 0.375 * texture(source, uv) + ballast() +
           0.3125 * (texture(source, uv + blur_step) + texture(source, uv - blur_step));
}
)";

inline constexpr const char* kToneMap = R"(
layout(binding = 0) uniform sampler2D scene;
layout(binding = 1) uniform sampler2D glow;
layout(binding = 2) uniform sampler2D bloom;
layout(binding = 3) uniform sampler2D exposure;
in vec2 uv;
out vec4 result;
void main() {
  ivec2 pixel = ivec2(uv * vec2(textureSize(scene, 0)));
  vec4 glowing = texelFetch(glow, pixel, 0);
  vec3 light = texelFetch(scene, pixel, 0).rgb * (1.0 - glowing.a) + glowing.rgb * kGlowRange;
  light = (light + 0.7 * texture(bloom, uv).rgb) * texelFetch(exposure, ivec2(0), 0).r;
  light *= 1.0 - 1.1 * dot(uv - 0.5, uv - 0.5);
  light *= 1.0 + 0.6 * light;
  vec3 shown = sqrt(light / (0.75 + light));
  float dither = fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698))) - 0.5;
  result = vec4(shown + dither / 255.0 + ballast(), 1.0);
}
)";

}  // namespace framescope::demo::glsl
