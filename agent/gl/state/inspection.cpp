// Program introspection, by calls that raise no GL error even if the program did not link.
#include "gl/state/inspection.h"

#include <algorithm>
#include <string>

namespace framescope::gl {
namespace {

/// kNone if it is no sampler.
TextureType sampled_type(GLenum uniform_type) {
#define FRAMESCOPE_SAMPLERS(shape) \
  GL_SAMPLER_##shape : case GL_INT_SAMPLER_##shape : case GL_UNSIGNED_INT_SAMPLER_##shape
  switch (uniform_type) {
    case FRAMESCOPE_SAMPLERS(1D):
    case GL_SAMPLER_1D_SHADOW:
      return TextureType::k1D;
    case FRAMESCOPE_SAMPLERS(2D):
    case GL_SAMPLER_2D_SHADOW:
      return TextureType::k2D;
    case FRAMESCOPE_SAMPLERS(3D):
      return TextureType::k3D;
    case FRAMESCOPE_SAMPLERS(2D_RECT):
    case GL_SAMPLER_2D_RECT_SHADOW:
      return TextureType::kRectangle;
    case FRAMESCOPE_SAMPLERS(CUBE):
    case GL_SAMPLER_CUBE_SHADOW:
      return TextureType::kCube;
    case FRAMESCOPE_SAMPLERS(1D_ARRAY):
    case GL_SAMPLER_1D_ARRAY_SHADOW:
      return TextureType::k1DArray;
    case FRAMESCOPE_SAMPLERS(2D_ARRAY):
    case GL_SAMPLER_2D_ARRAY_SHADOW:
      return TextureType::k2DArray;
    case FRAMESCOPE_SAMPLERS(CUBE_MAP_ARRAY):
    case GL_SAMPLER_CUBE_MAP_ARRAY_SHADOW:
      return TextureType::kCubeArray;
    case FRAMESCOPE_SAMPLERS(2D_MULTISAMPLE):
      return TextureType::kMultisample;
    case FRAMESCOPE_SAMPLERS(2D_MULTISAMPLE_ARRAY):
      return TextureType::kMultisampleArray;
    case FRAMESCOPE_SAMPLERS(BUFFER):
      return TextureType::kBuffer;
    case GL_SAMPLER_EXTERNAL_OES:
    case GL_SAMPLER_EXTERNAL_2D_Y2Y_EXT:
      return TextureType::kExternal;
    default:
      return TextureType::kNone;
  }
#undef FRAMESCOPE_SAMPLERS
}

bool is_image(GLenum uniform_type) {
  return uniform_type >= GL_IMAGE_1D && uniform_type <= GL_UNSIGNED_INT_IMAGE_2D_MULTISAMPLE_ARRAY;
}

GLint property(const Driver& gl, GLuint program, GLenum name) {
  GLint value = 0;
  gl.glGetProgramiv(program, name, &value);
  return value;
}

void inspect_uniforms(const Driver& gl, Program& program) {
  const GLint longest = std::max(property(gl, program.name, GL_ACTIVE_UNIFORM_MAX_LENGTH), 1);
  const GLint count = property(gl, program.name, GL_ACTIVE_UNIFORMS);
  std::string name;
  for (GLint index = 0; index < count; ++index) {
    GLsizei length = 0;
    GLint elements = 0;
    GLenum type = 0;
    name.resize(longest);
    gl.glGetActiveUniform(program.name, index, longest, &length, &elements, &type, name.data());
    if (sampled_type(type) == TextureType::kNone && !is_image(type)) continue;
    name.resize(length);
    if (elements > 1 && name.ends_with("[0]")) name.resize(name.size() - 3);

    for (GLint element = 0; element < elements; ++element) {
      const std::string full = elements > 1 ? name + "[" + std::to_string(element) + "]" : name;
      const GLint location = gl.glGetUniformLocation(program.name, full.c_str());
      // A bindless handle takes two.
      std::array<GLint, 2> unit = {-1, -1};
      if (location >= 0) gl.glGetUniformiv(program.name, location, unit.data());
      program.units.push_back({location, static_cast<GLuint>(unit[0]), sampled_type(type),
                               static_cast<std::uint32_t>(elements - element - 1)});
    }
  }
}

void inspect_storage_blocks(const Driver& gl, Program& program) {
  GLint count = 0;
  gl.glGetProgramInterfaceiv(program.name, GL_SHADER_STORAGE_BLOCK, GL_ACTIVE_RESOURCES, &count);
  for (GLint block = 0; block < count; ++block) {
    const GLenum asked = GL_BUFFER_BINDING;
    GLint binding = 0;
    gl.glGetProgramResourceiv(program.name, GL_SHADER_STORAGE_BLOCK, block, 1, &asked, 1, nullptr,
                              &binding);
    program.storage_bindings.push_back(binding);
  }
}

}  // namespace

void inspect(const Driver& gl, Program& program) {
  program.units.clear();
  program.storage_bindings.clear();
  if (gl.version < 20 || gl.glIsProgram(program.name) == GL_FALSE) return;
  if (property(gl, program.name, GL_LINK_STATUS) == GL_FALSE) return;
  inspect_uniforms(gl, program);
  if (gl.has_storage_blocks) inspect_storage_blocks(gl, program);
}

}  // namespace framescope::gl
