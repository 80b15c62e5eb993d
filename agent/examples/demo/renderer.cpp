// Makes the demo's targets and programs, and draws a frame's passes inside named debug groups.
#include "renderer.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "shaders.h"

namespace framescope::demo {
namespace {

const char* name_of(Pass pass) { return kPasses[static_cast<std::size_t>(pass)].name; }

void draw_into(const Framebuffer& target) {
  glBindFramebuffer(GL_FRAMEBUFFER, target.id);
  glViewport(0, 0, target.size.width, target.size.height);
}

void read_from(std::initializer_list<GLuint> textures) {
  GLenum unit = GL_TEXTURE0;
  for (const GLuint texture : textures) {
    glActiveTexture(unit++);
    glBindTexture(GL_TEXTURE_2D, texture);
  }
}

void blit(const char* name, const Framebuffer& from, const Framebuffer& to) {
  const Group group(name);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, from.id);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to.id);
  glBlitFramebuffer(0, 0, from.size.width, from.size.height, 0, 0, to.size.width, to.size.height,
                    GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

constexpr int kTileLevels = 8;
constexpr int kTileSide = 1 << (kTileLevels - 1);

/// Four paving stones in two shades, with dark joints: the mean over a square of `span` texels.
std::uint8_t paving(int left, int top, int span) {
  constexpr int kStone = kTileSide / 2;
  int sum = 0;
  for (int y = top; y < top + span; ++y) {
    for (int x = left; x < left + span; ++x) {
      const int stone = (x / kStone + y / kStone) % 2 == 0 ? 255 : 205;
      sum += x % kStone < 2 || y % kStone < 2 ? 110 : stone;
    }
  }
  return static_cast<std::uint8_t>(sum / (span * span));
}

/// Every level is uploaded, since glGenerateMipmap would give the first frame work of its own.
GLuint make_tiles() {
  const GLuint texture =
      make_texture("Floor tiles", GL_RGBA8, {kTileSide, kTileSide}, GL_LINEAR, kTileLevels);
  for (int level = 0; level < kTileLevels; ++level) {
    const int span = 1 << level;
    const int side = kTileSide / span;
    std::vector<std::uint8_t> texels;
    for (int i = 0; i < side * side; ++i) {
      texels.insert(texels.end(), 4, paving(i % side * span, i / side * span, span));
    }
    glTexSubImage2D(GL_TEXTURE_2D, level, 0, 0, side, side, GL_RGBA, GL_UNSIGNED_BYTE,
                    texels.data());
  }
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_REPEAT);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_REPEAT);
  return texture;
}

std::string mesh_vertex(const char* model, const char* camera) {
  return std::string(glsl::kPrelude) + model + " mat4 model;\n#define CAMERA " + camera +
         glsl::kMeshVertex;
}

std::string fragment(const char* body, const char* definitions = "") {
  return std::string(glsl::kPrelude) + glsl::kFragmentPrelude + definitions + body;
}

}  // namespace

Renderer::Renderer(const Options& options)
    : screen_size_(options.size),
      size_(options.size),
      heaviness_(heaviness_in(options, "")),
      meshes_(options.faults),
      tiles_(make_tiles()) {
  make_targets();
  exposure_ = make_canvas("Exposure", GL_R32F, {1, 1}, GL_NEAREST);
  previous_exposure_ = make_canvas("Previous exposure", GL_R32F, {1, 1}, GL_NEAREST);
  const float first_exposure = 1.25F;
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RED, GL_FLOAT, &first_exposure);
  make_programs(options);
  GLuint view = 0;
  glGenBuffers(1, &view);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, view);
  glObjectLabel(GL_BUFFER, view, -1, "View");
  glBufferData(GL_UNIFORM_BUFFER, sizeof(View), nullptr, GL_DYNAMIC_DRAW);
  glEnable(GL_CULL_FACE);
}

void Renderer::resize(Size size) {
  destroy(shadow_map_, {shadow_depth_});
  destroy(g_buffer_, {albedo_, normals_, depth_});
  destroy(glow_samples_);
  for (const Canvas& canvas : {lit_, glow_, bloom_[0], bloom_[1]}) {
    destroy(canvas.framebuffer, {canvas.texture});
  }
  size_ = size;
  make_targets();
}

void Renderer::make_targets() {
  const Size shadow_size{size_.width, std::max(1, size_.width * 2 / 3)};
  shadow_depth_ = make_texture("Shadow map", GL_DEPTH_COMPONENT16, shadow_size, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
  shadow_map_ = make_framebuffer("Shadow map", shadow_size, {}, shadow_depth_);

  albedo_ = make_texture("Albedo", GL_RGBA8, size_, GL_NEAREST);
  normals_ = make_texture("Normals", GL_RGBA8, size_, GL_NEAREST);
  depth_ = make_texture("Depth", GL_DEPTH_COMPONENT32F, size_, GL_NEAREST);
  g_buffer_ = make_framebuffer("G-buffer", size_, {albedo_, normals_}, depth_);
  lit_ = make_canvas("HDR colour", GL_RGBA16F, size_, GL_NEAREST);

  glow_samples_ = make_multisampled("Glow 4x", GL_RGBA8, size_, 4);
  glow_ = make_canvas("Glow", GL_RGBA8, size_, GL_LINEAR);

  const Size quarter{size_.width / 4, size_.height / 4};
  bloom_ = {make_canvas("Bloom A", GL_RGBA16F, quarter, GL_LINEAR),
            make_canvas("Bloom B", GL_RGBA16F, quarter, GL_LINEAR)};
}

void Renderer::make_programs(const Options& options) {
  const char* per_instance = "layout(location = 2) in";
  const std::string single = mesh_vertex("uniform", "world_to_clip");
  const std::string plain = fragment(glsl::kSurface, "#define PATTERN 1.0");
  const std::string cover = std::string(glsl::kPrelude) + glsl::kCoverVertex;
  shadow_program_ = make_program("Shadow caster", mesh_vertex(per_instance, "world_to_sun"),
                                 fragment(glsl::kShadow));
  plain_program_ = make_program("Plain surface", single, plain);
  instanced_program_ =
      make_program("Instanced surface", mesh_vertex(per_instance, "world_to_clip"), plain);
  tiled_program_ =
      make_program("Tiled surface", single,
                   fragment(glsl::kSurface, options.marble ? glsl::kMarble : glsl::kTiles));
  lighting_program_ = make_program("Deferred lights", cover, fragment(glsl::kLighting));
  glow_program_ = make_program("Emissive", single, fragment(glsl::kGlow));
  exposure_program_ = make_program(
      "Light meter", cover,
      fragment(glsl::kExposure, options.still ? "#define RATE 0.0" : "#define RATE 0.04"));
  bright_program_ = make_program("Threshold", cover, fragment(glsl::kBright));
  blur_program_ = make_program("Blur", cover, fragment(glsl::kBlur));
  tone_map_program_ = make_program("Filmic", cover, fragment(glsl::kToneMap));
}

void Renderer::use(const Program& program, Pass pass) const {
  const auto index = static_cast<std::size_t>(pass);
  glUseProgram(program.id);
  glUniform1i(program.ballast, static_cast<GLint>(std::lround((heaviness_[index] - 1) *
                                                              kPasses[index].ballast_steps)));
}

template <typename Mesh>
void Renderer::draw_object(const Program& program, const Object& object, Mesh mesh) {
  const Group group(object.name.c_str());
  glUniformMatrix4fv(program.model, 1, GL_FALSE, &object.model[0][0]);
  glUniform4fv(program.colour, 1, &object.colour[0]);
  meshes_.draw(mesh);
}

void Renderer::cover(Pass pass, const Program& program, const Framebuffer& target,
                     std::initializer_list<GLuint> reads) {
  const Group group(name_of(pass));
  draw_into(target);
  use(program, pass);
  read_from(reads);
  meshes_.draw_cover();
}

void Renderer::draw(const Scene& scene) {
  glBufferSubData(GL_UNIFORM_BUFFER, 0, sizeof(View), &scene.view);
  {
    const Group group("Scene");
    glEnable(GL_DEPTH_TEST);
    draw_shadow_map(scene);
    draw_g_buffer(scene);
    glDisable(GL_DEPTH_TEST);
    cover(Pass::kLighting, lighting_program_, lit_.framebuffer,
          {albedo_, normals_, depth_, shadow_depth_});
    draw_glow(scene);
    blit("MSAA resolve", glow_samples_, glow_.framebuffer);
  }
  const Group group("Post");
  adapt_exposure();
  draw_bloom();
  tone_map();
}

void Renderer::tone_map() {
  cover(Pass::kToneMap, tone_map_program_, {0, screen_size_},
        {lit_.texture, glow_.texture, bloom_[0].texture, exposure_.texture});
}

void Renderer::draw_shadow_map(const Scene& scene) {
  std::vector<glm::mat4> blocks;
  blocks.reserve(scene.blocks.size());
  for (const Object& block : scene.blocks) blocks.push_back(block.model);
  meshes_.place_instances(Shape::kBlock, blocks);
  meshes_.place_instances(Shape::kColumn, scene.columns);
  meshes_.place_instances(Shape::kKnot, {&scene.knot.model, 1});

  const Group group(name_of(Pass::kShadowMap));
  draw_into(shadow_map_);
  glClear(GL_DEPTH_BUFFER_BIT);
  use(shadow_program_, Pass::kShadowMap);
  const auto cast = [&](const char* name, Shape shape) {
    const Group caster(name);
    meshes_.draw_instances(shape);
  };
  cast("Columns", Shape::kColumn);
  cast("Knot", Shape::kKnot);
  cast("Blocks", Shape::kBlock);
}

void Renderer::draw_g_buffer(const Scene& scene) {
  const Group group(name_of(Pass::kGBuffer));
  draw_into(g_buffer_);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  use(plain_program_, Pass::kGBuffer);
  draw_object(plain_program_, scene.knot, Shape::kKnot);
  for (const Object& block : scene.blocks) draw_object(plain_program_, block, Shape::kBlock);
  for (const auto& [fault, block] : scene.faulty) draw_object(plain_program_, block, fault);
  {
    const Group columns("Columns");
    use(instanced_program_, Pass::kGBuffer);
    glUniform4f(instanced_program_.colour, 0.52F, 0.5F, 0.58F, 0);
    meshes_.draw_instances(Shape::kColumn);
  }
  use(tiled_program_, Pass::kGBuffer);
  read_from({tiles_});
  draw_object(tiled_program_, scene.floor, Shape::kFloor);
}

void Renderer::draw_glow(const Scene& scene) {
  const Group group(name_of(Pass::kGlow));
  draw_into(glow_samples_);
  glClear(GL_COLOR_BUFFER_BIT);
  use(glow_program_, Pass::kGlow);
  read_from({depth_});
  for (const Object& ring : scene.rings) draw_object(glow_program_, ring, Shape::kRing);
  for (const Object& orb : scene.orbs) draw_object(glow_program_, orb, Shape::kOrb);
}

void Renderer::adapt_exposure() {
  const Group group("Exposure");
  {
    const Group pass("Adapt exposure");
    draw_into(exposure_.framebuffer);
    glUseProgram(exposure_program_.id);
    read_from({lit_.texture, previous_exposure_.texture});
    meshes_.draw_cover();
  }
  blit("Keep exposure", exposure_.framebuffer, previous_exposure_.framebuffer);
}

void Renderer::draw_bloom() {
  const Group group("Bloom");
  cover(Pass::kBright, bright_program_, bloom_[0].framebuffer, {lit_.texture, glow_.texture});
  // Steps are shares of the picture, so the halo looks the same at any size.
  const auto blur = [&](Pass pass, std::size_t from, float across, float up) {
    const float aspect = static_cast<float>(size_.width) / static_cast<float>(size_.height);
    glProgramUniform2f(blur_program_.id, blur_program_.step, across / aspect, up);
    cover(pass, blur_program_, bloom_[1 - from].framebuffer, {bloom_[from].texture});
  };
  constexpr float kNear = 0.014F;
  constexpr float kFar = 0.032F;
  blur(Pass::kBlurX1, 0, kNear, 0);
  blur(Pass::kBlurY1, 1, 0, kNear);
  blur(Pass::kBlurX2, 0, kFar, 0);
  blur(Pass::kBlurY2, 1, 0, kFar);
}

}  // namespace framescope::demo
