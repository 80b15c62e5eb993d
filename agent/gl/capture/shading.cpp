// Gathers the programs in use, and snapshots what they read.
#include "gl/capture/shading.h"

#include <algorithm>
#include <bit>

#include "gl/capture/capture.h"
#include "gl/state/labels.h"
#include "gl/state/targets.h"

namespace framescope::gl {
namespace {

struct Stage {
  GLenum type;
  /// Its place in a Pipeline.
  std::uint8_t slot;
  char name[24];
};
/// In the order in which they run.
constexpr std::array<Stage, 6> kStages = {
    {{GL_VERTEX_SHADER, 0, "vertex"},
     {GL_TESS_CONTROL_SHADER, 3, "tessellation control"},
     {GL_TESS_EVALUATION_SHADER, 4, "tessellation evaluation"},
     {GL_GEOMETRY_SHADER, 2, "geometry"},
     {GL_FRAGMENT_SHADER, 1, "fragment"},
     {GL_COMPUTE_SHADER, 5, "compute"}}};

/// The program behind each of kStages.
using Programs = std::array<const Program*, kStages.size()>;

Programs programs_in_use(const Context& c, Work work) {
  Programs programs{};
  const Pipeline* pipeline = c.pipeline.get();
  for (std::size_t i = 0; i < kStages.size(); ++i) {
    if ((kStages[i].type == GL_COMPUTE_SHADER) != (work == Work::kDispatch)) continue;
    programs[i] = c.program.get();
    if (programs[i] == nullptr && pipeline != nullptr)
      programs[i] = pipeline->stages[kStages[i].slot].get();
  }
  return programs;
}

bool is_first_use(const Programs& programs, std::size_t stage) {
  const auto* place = programs.begin() + stage;
  return *place != nullptr && std::find(programs.begin(), place, *place) == place;
}

std::string program_binary(const Capture& k, const Program& program) {
  GLsizei bytes = 0;
  if (k.gl.at_least(41, 30)) k.gl.glGetProgramiv(program.name, GL_PROGRAM_BINARY_LENGTH, &bytes);
  std::string binary(std::max(bytes, 0), '\0');
  GLenum format = 0;
  if (bytes > 0) k.gl.glGetProgramBinary(program.name, bytes, nullptr, &format, binary.data());
  return binary;
}

framescope_program_id keep_program(const Capture& k, const std::string& name,
                                   const Programs& programs) {
  std::vector<framescope_shader> shaders;
  std::array<std::string, kStages.size()> binaries;
  for (std::size_t i = 0; i < kStages.size(); ++i) {
    if (programs[i] == nullptr) continue;
    for (const ShaderCode& code : programs[i]->linked) {
      if (code.stage != kStages[i].type) continue;
      shaders.push_back({kStages[i].name, code.binary ? "binary" : "glsl", code.bytes->data(),
                         code.bytes->size()});
    }
    if (!programs[i]->linked.empty() || !is_first_use(programs, i)) continue;
    binaries[i] = program_binary(k, *programs[i]);
    if (binaries[i].empty()) continue;
    shaders.push_back({"program", "binary", binaries[i].data(), binaries[i].size()});
    k.note(
        "Programs loaded with glProgramBinary have no source. Clear the program's shader cache to "
        "see it.");
  }
  return framescope_capture_program(k.c.out, name.c_str(), shaders.data(), shaders.size());
}

framescope_program_id program_id(Capture& k, const Programs& programs, Work work) {
  const Object* owner = k.c.program.get();
  const char* kind = owner != nullptr ? "program " : "pipeline ";
  if (owner == nullptr) owner = k.c.pipeline.get();
  if (owner == nullptr) return 0;
  const auto [place, added] = k.shading.program_ids.try_emplace({owner, work == Work::kDispatch});
  if (added) {
    const char* label = label_of(k.c, *owner);
    place->second =
        keep_program(k, label != nullptr ? label : kind + std::to_string(owner->name), programs);
  }
  return place->second;
}

/// The queries for a binding point's buffer, start and size.
std::array<GLenum, 3> range_queries(GLenum target) {
  if (target == GL_UNIFORM_BUFFER)
    return {GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE};
  if (target == GL_ATOMIC_COUNTER_BUFFER) {
    return {GL_ATOMIC_COUNTER_BUFFER_BINDING, GL_ATOMIC_COUNTER_BUFFER_START,
            GL_ATOMIC_COUNTER_BUFFER_SIZE};
  }
  return {GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
          GL_SHADER_STORAGE_BUFFER_SIZE};
}

GLuint binding_of(const Device& gl, GLuint program, const Interface::Block& block) {
  GLint binding = 0;
  const GLenum asked = GL_BUFFER_BINDING;
  if (block.target == GL_UNIFORM_BUFFER) {
    gl.glGetActiveUniformBlockiv(program, block.index, GL_UNIFORM_BLOCK_BINDING, &binding);
  } else {
    const GLenum kind =
        block.target == GL_SHADER_STORAGE_BUFFER ? GL_SHADER_STORAGE_BLOCK : block.target;
    gl.glGetProgramResourceiv(program, kind, block.index, 1, &asked, 1, nullptr, &binding);
  }
  return binding;
}

void add_block(Capture& k, GLuint program, Interface::Block& block) {
  const bool storage = block.target != GL_UNIFORM_BUFFER;
  const std::array<GLenum, 3> queries = range_queries(block.target);
  framescope_block kept{};
  kept.binding = binding_of(k.gl, program, block);
  if (Resource* buffer = k.c.shared->buffers.find(k.gl.integer(queries[0], kept.binding))) {
    kept.offset = k.gl.integer(queries[1], kept.binding);
    const std::uint64_t bound = k.gl.integer(queries[2], kept.binding);
    kept.size = buffer->bytes - std::min(kept.offset, buffer->bytes);
    if (bound != 0) kept.size = std::min(kept.size, bound);
    if (block.target != GL_SHADER_STORAGE_BUFFER)
      kept.size = std::min<std::uint64_t>(kept.size, block.bytes);
    kept.buffer = k.snapshots.buffer(*buffer, kept.offset, kept.size);
    if (block.writable) k.shading.written.push_back(buffer);
  }
  const auto [place, added] = block.layouts.try_emplace(kept.size);
  if (added)
    place->second = keep_layout(k.c.out, block.name.c_str(), storage, block.variables, kept.size);
  kept.layout = place->second;
  k.shading.blocks.push_back(kept);
}

framescope_state_id read_sampler(Capture& k, GLuint unit, Resource& texture) {
  const Device& gl = k.gl;
  const GLenum target = storage_for_readback(k.c, &texture).target;
  const OnUnit selected(gl, unit);
  const GLuint sampler = gl.has_sampler_objects ? gl.integer(GL_SAMPLER_BINDING) : 0;
  StateGroup& group = state_group(k, "Sampler");
  const auto add = [&](GLuint object, Named name, Spelling spelling, int count = 1) {
    StateGroup::Floats values{};
    if (object != 0) {
      gl.glGetSamplerParameterfv(object, name.value, values.data());
    } else {
      gl.glGetTexParameterfv(target, name.value, values.data());
    }
    group.add_floats(name, spelling, values, count);
  };
  for (const Named name : {NAMED(GL_TEXTURE_MIN_FILTER), NAMED(GL_TEXTURE_MAG_FILTER),
                           NAMED(GL_TEXTURE_WRAP_S), NAMED(GL_TEXTURE_WRAP_T)}) {
    add(sampler, name, Spelling::kEnum);
  }
  if (gl.at_least(14, 30)) {
    add(sampler, NAMED(GL_TEXTURE_WRAP_R), Spelling::kEnum);
    add(sampler, NAMED(GL_TEXTURE_COMPARE_MODE), Spelling::kEnum);
    add(sampler, NAMED(GL_TEXTURE_COMPARE_FUNC), Spelling::kEnum);
    add(sampler, NAMED(GL_TEXTURE_MIN_LOD), Spelling::kFloat);
    add(sampler, NAMED(GL_TEXTURE_MAX_LOD), Spelling::kFloat);
    add(0, NAMED(GL_TEXTURE_BASE_LEVEL), Spelling::kSigned);
    add(0, NAMED(GL_TEXTURE_MAX_LEVEL), Spelling::kSigned);
  }
  if (texture.type != TextureType::kExternal) {
    group.add(NAMED(GL_TEXTURE_IMMUTABLE_FORMAT), Spelling::kBoolean,
              {storage_of(&texture)->immutable});
  }
  if (gl.at_least(14, kNever)) add(sampler, NAMED(GL_TEXTURE_LOD_BIAS), Spelling::kFloat);
  if (gl.at_least(0, 32)) add(sampler, NAMED(GL_TEXTURE_BORDER_COLOR), Spelling::kFloat, 4);
  if (gl.has_anisotropy) add(sampler, NAMED(GL_TEXTURE_MAX_ANISOTROPY), Spelling::kFloat);
  if (gl.has_srgb_decode) add(sampler, NAMED(GL_TEXTURE_SRGB_DECODE_EXT), Spelling::kEnum);
  if (gl.at_least(43, 31) && has_aspect(storage_of(&texture)->format, FRAMESCOPE_ASPECT_STENCIL))
    add(0, NAMED(GL_DEPTH_STENCIL_TEXTURE_MODE), Spelling::kEnum);
  if (gl.at_least(33, 30)) {
    for (const Named name : {NAMED(GL_TEXTURE_SWIZZLE_R), NAMED(GL_TEXTURE_SWIZZLE_G),
                             NAMED(GL_TEXTURE_SWIZZLE_B), NAMED(GL_TEXTURE_SWIZZLE_A)}) {
      StateGroup::Floats value{};
      gl.glGetTexParameterfv(target, name.value, value.data());
      value[0] == 0 ? group.add_text(name, "GL_ZERO")
                    : group.add_floats(name, Spelling::kEnum, value);
    }
  }
  return group.keep(k.c.out, "Sampler");
}

void add_sampled(Capture& k, const char* name, GLuint unit, TextureType type) {
  framescope_input_info input{name, unit, 0, 0};
  Resource* texture = unit < k.c.texture_units.size()
                          ? k.c.texture_units[unit].bound[static_cast<std::size_t>(type)].get()
                          : nullptr;
  if (texture != nullptr) input.texture = k.snapshots.texture(texture);
  if (texture != nullptr && type != TextureType::kBuffer) {
    const auto [place, added] = k.shading.samplers.try_emplace({unit, texture});
    if (added) place->second = read_sampler(k, unit, *texture);
    input.sampler = place->second;
  }
  k.shading.inputs.push_back(input);
}

void add_image(Capture& k, const char* name, GLuint unit) {
  framescope_input_info input{name, unit, 0, 0};
  const ImageUnit* bound = unit < k.c.image_units.size() ? &k.c.image_units[unit] : nullptr;
  if (Resource* image = bound != nullptr ? bound->image.resource.get() : nullptr) {
    StateGroup& group = state_group(k, "Image");
    const auto add = [&](Named of, Spelling spelling) {
      group.add(of, spelling, {k.gl.integer(of.value, unit)});
    };
    add(NAMED(GL_IMAGE_BINDING_ACCESS), Spelling::kEnum);
    add(NAMED(GL_IMAGE_BINDING_FORMAT), Spelling::kEnum);
    add(NAMED(GL_IMAGE_BINDING_LEVEL), Spelling::kSigned);
    add(NAMED(GL_IMAGE_BINDING_LAYERED), Spelling::kBoolean);
    add(NAMED(GL_IMAGE_BINDING_LAYER), Spelling::kSigned);
    input.sampler = group.keep(k.c.out, "Image");
    input.texture = k.snapshots.texture(image);
    if (bound->access != GL_READ_ONLY) k.shading.written.push_back(image);
  }
  k.shading.inputs.push_back(input);
}

void add_program(Capture& k, const Program& program) {
  Interface& interface = interface_of(k, program);
  if (!interface.values.empty()) {
    interface.read_values(k.gl);
    if (interface.layout == 0)
      interface.layout = keep_layout(k.c.out, nullptr, false, interface.uniforms, 0);
    k.shading.blocks.push_back(
        {interface.layout, 0, 0, 0, interface.values.size(), interface.values.data()});
  }
  for (Interface::Block& block : interface.blocks) add_block(k, program.name, block);
  for (const Program::UnitUniform& uniform : program.units) {
    // The view is of a whole string, which ends with a 0.
    const char* name = interface.name_at(uniform.location).data();
    if (name == nullptr) continue;
    uniform.type == TextureType::kNone ? add_image(k, name, uniform.unit)
                                       : add_sampled(k, name, uniform.unit, uniform.type);
  }
  k.shading.uses_fixed_function = k.shading.uses_fixed_function || interface.uses_fixed_function;
}

void add_enabled_textures(Capture& k) {
  static constexpr char kNames[kFixedFunctionUnits][12] = {
      "GL_TEXTURE0", "GL_TEXTURE1", "GL_TEXTURE2", "GL_TEXTURE3",
      "GL_TEXTURE4", "GL_TEXTURE5", "GL_TEXTURE6", "GL_TEXTURE7"};
  for (GLuint unit = 0; unit < kFixedFunctionUnits; ++unit) {
    if (const std::uint8_t enabled = k.c.texture_units[unit].enabled)
      add_sampled(k, kNames[unit], unit, static_cast<TextureType>(std::bit_width(enabled) - 1));
  }
}

/// As uniforms, under their names in GLSL.
void add_matrices(Capture& k) {
  auto& matrices = k.shading.matrices;
  matrices.resize(2);
  k.gl.glGetFloatv(GL_MODELVIEW_MATRIX, matrices[0].data());
  k.gl.glGetFloatv(GL_PROJECTION_MATRIX, matrices[1].data());
  unsigned units = 0;
  for (GLuint unit = 0; unit < kFixedFunctionUnits; ++unit) {
    if (k.c.texture_units[unit].enabled == 0) continue;
    const OnUnit selected(k.gl, unit);
    k.gl.glGetFloatv(GL_TEXTURE_MATRIX, matrices.emplace_back().data());
    units |= 1U << unit;
  }
  const auto [place, added] = k.shading.matrix_layouts.try_emplace(units);
  if (added) {
    std::vector<Variable> variables;
    const auto add = [&variables](const std::string& name) {
      const auto offset = static_cast<std::uint32_t>(variables.size() * sizeof(GLfloat) * 16);
      variables.push_back({name, {"mat4", FRAMESCOPE_FLOAT32, 4, 4}, 1, offset});
    };
    add("gl_ModelViewMatrix");
    add("gl_ProjectionMatrix");
    for (GLuint unit = 0; unit < kFixedFunctionUnits; ++unit) {
      if ((units >> unit & 1) != 0) add("gl_TextureMatrix[" + std::to_string(unit) + "]");
    }
    place->second = keep_layout(k.c.out, "Fixed function", false, variables, 0);
  }
  k.shading.blocks.push_back(
      {place->second, 0, 0, 0, matrices.size() * sizeof(matrices[0]), matrices.data()});
}

void add_feedback(Capture& k, const Programs& programs) {
  // Names are told apart by their addresses, which a link may reuse, so the group is a new one.
  StateGroup group(k.gl);
  // The last stage before the rasterizer is the one whose outputs are kept.
  const auto last = std::find_if(programs.rbegin() + 2, programs.rend(),
                                 [](const Program* each) { return each != nullptr; });
  if (last == programs.rend()) return;
  GLint mode = 0;
  k.gl.glGetProgramiv((*last)->name, GL_TRANSFORM_FEEDBACK_BUFFER_MODE, &mode);
  group.add(NAMED(GL_TRANSFORM_FEEDBACK_BUFFER_MODE), Spelling::kEnum, {mode});
  int index = 0;
  for (const std::string& varying : interface_of(k, **last).varyings)
    group.add_text(NAMED(GL_TRANSFORM_FEEDBACK_VARYINGS)[index++], varying.c_str());
  for (int i = 0, count = k.gl.integer(GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS); i < count;
       ++i) {
    Resource* buffer =
        k.c.shared->buffers.find(k.gl.integer(GL_TRANSFORM_FEEDBACK_BUFFER_BINDING, i));
    if (buffer == nullptr) continue;
    group.integers(NAMED(GL_TRANSFORM_FEEDBACK_BUFFER_BINDING)[i]);
    group.integers(NAMED(GL_TRANSFORM_FEEDBACK_BUFFER_START)[i]);
    group.integers(NAMED(GL_TRANSFORM_FEEDBACK_BUFFER_SIZE)[i]);
    k.shading.written.push_back(buffer);
  }
  k.shading.feedback = group.keep(k.c.out, "Transform feedback");
}

bool has_stage(const Program* program, GLenum stage) {
  return program != nullptr &&
         (program->linked.empty() ||
          std::any_of(program->linked.begin(), program->linked.end(),
                      [stage](const ShaderCode& code) { return code.stage == stage; }));
}

}  // namespace

const Shading& describe_shading(Capture& k, Work work) {
  Shading& shading = k.shading;
  shading.blocks.clear();
  shading.inputs.clear();
  shading.feedback = 0;
  if (k.take(kSamplers)) shading.samplers.clear();
  const Programs programs = programs_in_use(k.c, work);
  shading.program = program_id(k, programs, work);
  shading.uses_fixed_function = false;
  for (std::size_t stage = 0; stage < programs.size(); ++stage) {
    if (is_first_use(programs, stage)) add_program(k, *programs[stage]);
  }
  if (k.c.shared->bindless)
    k.note("Textures that shaders read through bindless handles were not kept.");
  if (work == Work::kDispatch) return shading;

  const bool has_vertex = has_stage(programs[0], GL_VERTEX_SHADER);
  shading.vertex_stage = has_vertex ? &interface_of(k, *programs[0]) : nullptr;
  if (k.gl.has_fixed_function) {
    const bool has_fragment = has_stage(programs[4], GL_FRAGMENT_SHADER);
    shading.uses_fixed_function = shading.uses_fixed_function || !has_vertex || !has_fragment;
    if (!has_fragment) add_enabled_textures(k);
    if (shading.uses_fixed_function) add_matrices(k);
  }
  if (pipeline_state(k).feedback_active) add_feedback(k, programs);
  return shading;
}

}  // namespace framescope::gl
