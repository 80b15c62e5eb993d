// Follows a shader's code from its source to the programs that link it.
#include "gl/state/shaders.h"

#include <cstring>

namespace framescope::gl {
namespace {

std::shared_ptr<const std::string> joined(std::span<const GLchar* const> parts,
                                          const GLint* lengths) {
  auto whole = std::make_shared<std::string>();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i] == nullptr) continue;
    const bool terminated = lengths == nullptr || lengths[i] < 0;
    whole->append(parts[i], terminated ? std::strlen(parts[i]) : strnlen(parts[i], lengths[i]));
  }
  return whole;
}

}  // namespace

void create_shader(Context& c, GLuint name, GLenum stage) {
  if (name == 0) return;
  auto code = std::make_shared<ShaderCode>();
  code->stage = stage;
  c.shared->shaders.obtain(name).compiled = std::move(code);
}

void set_shader_source(Context& c, GLuint name, std::span<const GLchar* const> parts,
                       const GLint* lengths) {
  if (Shader* shader = c.shared->shaders.find(name)) shader->source = joined(parts, lengths);
}

void set_shader_binary(Context& c, std::span<const GLuint> shaders, const void* binary,
                       GLsizei bytes) {
  if (binary == nullptr || bytes <= 0) return;
  const auto kept = std::make_shared<const std::string>(static_cast<const char*>(binary), bytes);
  for (const GLuint name : shaders) {
    if (const Shader* shader = c.shared->shaders.find(name))
      *shader->compiled = {shader->compiled->stage, true, kept};
  }
}

void compile_shader(Context& c, GLuint name) {
  if (const Shader* shader = c.shared->shaders.find(name))
    *shader->compiled = {shader->compiled->stage, false, shader->source};
}

void delete_shader(Context& c, GLuint name) { c.shared->shaders.erase(name); }

void attach_shader(Context& c, GLuint program, GLuint shader) {
  Program* to = c.shared->programs.find(program);
  const Shader* attached = c.shared->shaders.find(shader);
  if (to == nullptr || attached == nullptr) return;
  detach_shader(c, program, shader);
  to->attached.emplace_back(shader, attached->compiled);
}

void detach_shader(Context& c, GLuint program, GLuint shader) {
  if (Program* from = c.shared->programs.find(program))
    std::erase_if(from->attached, [shader](const auto& each) { return each.first == shader; });
}

void link_program(Context& c, GLuint name) {
  Program* program = c.shared->programs.find(name);
  if (program == nullptr) return;
  program->linked.clear();
  for (const auto& each : program->attached) {
    if (each.second->bytes != nullptr) program->linked.push_back(*each.second);
  }
}

void load_program_binary(Context& c, GLuint name) {
  if (Program* program = c.shared->programs.find(name)) program->linked.clear();
}

void link_lone_shader(Context& c, GLuint name, GLenum stage, std::span<const GLchar* const> parts) {
  if (Program* program = c.shared->programs.find(name))
    program->linked = {{stage, false, joined(parts, nullptr)}};
}

}  // namespace framescope::gl
