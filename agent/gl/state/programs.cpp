// Which programs are in use, and which units they read.
#include "gl/state/programs.h"

#include <algorithm>
#include <bit>
#include <string>

#include "gl/state/inspection.h"
#include "gl/state/targets.h"

namespace framescope::gl {
namespace {

constexpr std::size_t kComputeStage = 5;

/// FNV-1a of each stage, summed, so that the order of attachment does not matter. Archives hold
/// these hashes, so they must never change.
std::uint64_t code_of(const Program& program) {
  std::uint64_t sum = 0;
  for (const ShaderCode& shader : program.linked) {
    std::uint64_t hash = 0xCBF29CE484222325 ^ shader.stage;
    for (const unsigned char byte : *shader.bytes) hash = (hash ^ byte) * 0x100000001B3;
    sum += hash;
  }
  return sum;
}

bool keeps_texels(const Program& program) {
  return std::ranges::any_of(program.linked, [](const ShaderCode& shader) {
    const auto has = [&](const char* word) {
      return shader.bytes->find(word) != std::string::npos;
    };
    return shader.stage == GL_FRAGMENT_SHADER && (has("discard") || has("framebuffer_fetch"));
  });
}

/// A program is inspected at its first draw. Straight after its link, that would wait for a
/// compiler thread that the program means to leave running.
const Program& inspected(Context& c, Program& program) {
  if (!program.inspected) [[unlikely]] {
    const std::lock_guard lock(c.shared->first_use);
    if (!program.inspected && !c.lost) {
      inspect(c.gl, program);
      program.code = code_of(program);
      program.code_told_for = 0;
      program.keeps_texels = keeps_texels(program);
    }
    program.inspected = true;
  }
  return program;
}

template <typename T>
framescope_name_id name_of(Context& c, T& object, const char* kind) {
  if (object.label != 0) return object.label;
  if (object.default_name == 0) {
    object.default_name =
        framescope_name(c.recording, (kind + std::to_string(object.name)).c_str());
  }
  return object.default_name;
}

framescope_name_id name_with_code(Context& c, Program& program) {
  const framescope_name_id name = name_of(c, program, "program ");
  if (program.code_told_for != name) [[unlikely]] {
    framescope_program(c.recording, name, program.code);
    program.code_told_for = name;
  }
  return name;
}

/// Only a dispatch has a `destination`: a draw's pass writes its framebuffer.
void add_uses(Context& c, const Program& program, Reads& reads, Destination* destination) {
  for (const Program::UnitUniform& uniform : program.units) {
    if (uniform.type != TextureType::kNone) {
      if (uniform.unit >= c.texture_units.size()) continue;
      const auto& bound = c.texture_units[uniform.unit].bound;
      add_read(reads, target_of(c, bound[static_cast<std::size_t>(uniform.type)].get()));
    } else if (uniform.unit < c.image_units.size()) {
      const ImageUnit& unit = c.image_units[uniform.unit];
      if (unit.access != GL_WRITE_ONLY) add_read(reads, target_of(c, unit.image.resource.get()));
      if (unit.access != GL_READ_ONLY && destination != nullptr) {
        add_attachment(c, *destination, unit.image, FRAMESCOPE_SLOT_STORAGE);
      }
    }
  }
  // GL does not tell whether a block is read-only, so a dispatch is taken to write all of them.
  for (const GLuint binding : program.storage_bindings) {
    if (binding >= c.storage_buffers.size()) continue;
    if (destination != nullptr) {
      add_attachment(c, *destination, {c.storage_buffers[binding]}, FRAMESCOPE_SLOT_STORAGE);
    } else {
      add_read(reads, target_of(c, c.storage_buffers[binding].get()));
    }
  }
}

void add_fixed_function_reads(Context& c, Reads& reads) {
  for (std::size_t i = 0; i < kFixedFunctionUnits; ++i) {
    const TextureUnit& unit = c.texture_units[i];
    if (unit.enabled == 0) continue;
    add_read(reads, target_of(c, unit.bound[std::bit_width(unit.enabled) - 1].get()));
  }
}

void release_if_deleted(Context& c, const Program* program) {
  if (program != nullptr && program->deleted && !program->in_pipeline && program->users == 0) {
    c.shared->programs.erase(program->name);
  }
}

}  // namespace

void create_program(Context& c, GLuint name) {
  c.shared->programs.erase(name);
  c.shared->programs.obtain(name);
}

void forget_interface(Context& c, GLuint name) {
  if (Program* program = c.shared->programs.find(name)) program->inspected = false;
  c.stale |= kProgram;
}

void delete_program(Context& c, GLuint name) {
  Program* program = c.shared->programs.find(name);
  if (program == nullptr) return;
  program->deleted = true;
  release_if_deleted(c, program);
}

void use_program(Context& c, GLuint name) {
  Program* previous = c.program.get();
  Program* next = name != 0 ? &c.shared->programs.obtain(name) : nullptr;
  if (next == previous) return;
  if (next != nullptr) ++std::atomic_ref(next->users);
  if (previous != nullptr) --std::atomic_ref(previous->users);
  release_if_deleted(c, previous);
  c.program = next;
  c.tallies.add(FRAMESCOPE_TALLY_PROGRAM_SWITCHES, 1);
  c.stale |= kProgram;
}

void count_compile(Context& c) {
  c.tallies.add(FRAMESCOPE_TALLY_COMPILES, 1);
  if (c.frame_has_passes) c.tallies.add(FRAMESCOPE_TALLY_MID_FRAME_COMPILES, 1);
}

void bind_pipeline(Context& c, GLuint name) {
  Pipeline* next = name != 0 ? &c.pipelines.obtain(name) : nullptr;
  if (next == c.pipeline.get()) return;
  c.pipeline = next;
  c.tallies.add(FRAMESCOPE_TALLY_PROGRAM_SWITCHES, 1);
  c.stale |= kProgram;
}

void use_program_stages(Context& c, GLuint pipeline, GLbitfield stages, GLuint program) {
  Program* used = c.shared->programs.find(program);
  if (used != nullptr) used->in_pipeline = true;
  auto& slots = c.pipelines.obtain(pipeline).stages;
  for (std::size_t stage = 0; stage < slots.size(); ++stage) {
    if ((stages >> stage & 1) != 0) slots[stage] = used;
  }
  c.stale |= kProgram;
}

void delete_pipelines(Context& c, std::span<const GLuint> deleted) {
  for (const GLuint name : deleted) c.pipelines.erase(name);
  c.stale |= kProgram;
}

Program* uniform_program(Context& c) {
  if (Program* program = c.program.get()) return program;
  const Pipeline* pipeline = c.pipeline.get();
  return pipeline != nullptr ? pipeline->active.get() : nullptr;
}

void set_uniform(Context& c, Program* program, GLint location, std::span<const GLint> values) {
  if (program == nullptr || !program->inspected || location < 0) return;
  auto& units = program->units;
  for (std::size_t first = 0; first < units.size(); ++first) {
    if (units[first].location != location) continue;
    for (std::size_t i = 0; i < values.size() && i <= units[first].following; ++i) {
      const auto unit = static_cast<GLuint>(values[i]);
      if (units[first + i].unit != unit) c.stale |= kProgram;
      units[first + i].unit = unit;
    }
    return;
  }
}

framescope_name_id describe_draw_program(Context& c, Reads& reads) {
  if (Program* program = c.program.get()) {
    add_uses(c, inspected(c, *program), reads, nullptr);
    return name_with_code(c, *program);
  }
  if (Pipeline* pipeline = c.pipeline.get()) {
    std::uint64_t code = 0;
    for (std::size_t stage = 0; stage < kComputeStage; ++stage) {
      if (Program* program = pipeline->stages[stage].get()) {
        add_uses(c, inspected(c, *program), reads, nullptr);
        code += program->code;
      }
    }
    const framescope_name_id name = name_of(c, *pipeline, "pipeline ");
    framescope_program(c.recording, name, code);
    return name;
  }
  add_fixed_function_reads(c, reads);
  if (c.legacy.program_name == 0)
    c.legacy.program_name = framescope_name(c.recording, "fixed function");
  return c.legacy.program_name;
}

framescope_name_id describe_dispatch(Context& c, Destination& destination, Reads& reads) {
  Program* program = c.program.get();
  const Pipeline* pipeline = c.pipeline.get();
  if (program == nullptr && pipeline != nullptr) program = pipeline->stages[kComputeStage].get();
  if (program == nullptr) return 0;
  add_uses(c, inspected(c, *program), reads, &destination);
  return name_with_code(c, *program);
}

}  // namespace framescope::gl
