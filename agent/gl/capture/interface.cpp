// Asks the driver what a program declares, and what its uniforms hold.
#include "gl/capture/interface.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "gl/capture/call_text.h"
#include "gl/capture/capture.h"

namespace framescope::gl {
namespace {

using Name = std::array<GLchar, 1024>;

bool strip(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

/// Turns SAMPLER_2D_MULTISAMPLE_ARRAY into sampler2DMSArray.
std::string opaque_name(std::string_view rest) {
  constexpr std::array<std::array<char[12], 2>, 9> kWords = {{{"SAMPLER", "sampler"},
                                                              {"IMAGE", "image"},
                                                              {"CUBE_MAP", "Cube"},
                                                              {"CUBE", "Cube"},
                                                              {"MULTISAMPLE", "MS"},
                                                              {"ARRAY", "Array"},
                                                              {"SHADOW", "Shadow"},
                                                              {"RECT", "Rect"},
                                                              {"BUFFER", "Buffer"}}};
  std::string name;
  while (!rest.empty()) {
    const auto* word = std::find_if(kWords.begin(), kWords.end(),
                                    [&rest](const auto& each) { return strip(rest, each[0]); });
    if (word != kWords.end()) {
      name += (*word)[1];
    } else if (strip(rest, "EXTERNAL")) {
      name += "External";
    } else if (!strip(rest, "_")) {
      name += rest.front();
      rest.remove_prefix(1);
    }
  }
  return name;
}

/// GL names its types as GLSL does, but for the spelling: GL_UNSIGNED_INT_VEC3 is uvec3.
ShaderType shader_type(GLenum type) {
  if (type == GL_UNSIGNED_INT_ATOMIC_COUNTER) return {"atomic_uint", FRAMESCOPE_UINT32};
  if (type == GL_DOUBLE) return {"double", FRAMESCOPE_FLOAT64};
  std::string_view rest = enum_name(type);
  strip(rest, "GL_");
  ShaderType found{"float"};
  std::string prefix;
  const auto base = [&](const char* spelt, const char* scalar, framescope_component component) {
    if (!strip(rest, spelt)) return;
    found = {scalar, component};
    if (component != FRAMESCOPE_FLOAT32) prefix = scalar[0];
  };
  base("FLOAT", "float", FRAMESCOPE_FLOAT32);
  base("DOUBLE", "double", FRAMESCOPE_FLOAT64);
  base("INT", "int", FRAMESCOPE_SINT32);
  base("UNSIGNED_INT", "uint", FRAMESCOPE_UINT32);
  base("BOOL", "bool", FRAMESCOPE_BOOL32);
  strip(rest, "_");
  if (rest.empty()) return found;
  if (rest.starts_with("64") || rest.starts_with("16") || rest.starts_with("8")) return {};
  if (strip(rest, "VEC")) {
    found.rows = rest.front() - '0';
    found.name = prefix + "vec" + rest.front();
  } else if (strip(rest, "MAT")) {
    found.columns = rest.front() - '0';
    found.rows = rest.back() - '0';
    found.name = prefix + "mat" + std::string(rest);
  } else {
    found = {prefix + opaque_name(rest), FRAMESCOPE_SINT32};
  }
  return found;
}

std::string without_index(std::string_view name) {
  return std::string(name.ends_with("[0]") ? name.substr(0, name.size() - 3) : name);
}

GLint property(const Device& gl, GLuint program, GLenum name) {
  GLint value = 0;
  gl.glGetProgramiv(program, name, &value);
  return value;
}

Variable active_uniform(const Device& gl, GLuint program, GLuint index) {
  Name name{};
  GLint count = 0;
  GLenum type = 0;
  gl.glGetActiveUniform(program, index, name.size(), nullptr, &count, &type, name.data());
  return {without_index(name.data()), shader_type(type), static_cast<std::uint32_t>(count)};
}

Variable block_uniform(const Device& gl, GLuint program, GLuint index) {
  const auto of = [&](GLenum name) {
    GLint value = 0;
    gl.glGetActiveUniformsiv(program, 1, &index, name, &value);
    return static_cast<std::uint32_t>(std::max(value, 0));
  };
  Variable variable = active_uniform(gl, program, index);
  variable.offset = of(GL_UNIFORM_OFFSET);
  variable.array_stride = of(GL_UNIFORM_ARRAY_STRIDE);
  variable.matrix_stride = of(GL_UNIFORM_MATRIX_STRIDE);
  variable.row_major = of(GL_UNIFORM_IS_ROW_MAJOR) != 0;
  return variable;
}

void find_uniform_blocks(const Device& gl, GLuint program, std::vector<Interface::Block>& blocks) {
  const GLuint count = property(gl, program, GL_ACTIVE_UNIFORM_BLOCKS);
  for (GLuint index = 0; index < count; ++index) {
    Name name{};
    GLint bytes = 0;
    GLint members = 0;
    gl.glGetActiveUniformBlockName(program, index, name.size(), nullptr, name.data());
    gl.glGetActiveUniformBlockiv(program, index, GL_UNIFORM_BLOCK_DATA_SIZE, &bytes);
    gl.glGetActiveUniformBlockiv(program, index, GL_UNIFORM_BLOCK_ACTIVE_UNIFORMS, &members);
    std::vector<GLint> indices(members + 1);
    gl.glGetActiveUniformBlockiv(program, index, GL_UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES,
                                 indices.data());
    Interface::Block block{GL_UNIFORM_BUFFER,          index, name.data(),
                           static_cast<GLuint>(bytes), {},    {}};
    for (GLint i = 0; i < members; ++i)
      block.variables.push_back(block_uniform(gl, program, indices[i]));
    blocks.push_back(std::move(block));
  }
}

struct Resources {
  const Device& gl;
  GLuint program;
  GLenum kind;

  std::uint32_t of(GLuint index, GLenum name) const {
    GLint value = 0;
    gl.glGetProgramResourceiv(program, kind, index, 1, &name, 1, nullptr, &value);
    return std::max(value, 0);
  }
  std::string name(GLuint index) const {
    Name text{};
    gl.glGetProgramResourceName(program, kind, index, text.size(), nullptr, text.data());
    return text.data();
  }
};

Variable storage_variable(const Device& gl, GLuint program, GLuint index) {
  const Resources variables{gl, program, GL_BUFFER_VARIABLE};
  Variable variable{
      without_index(variables.name(index)),     shader_type(variables.of(index, GL_TYPE)),
      variables.of(index, GL_ARRAY_SIZE),       variables.of(index, GL_OFFSET),
      variables.of(index, GL_ARRAY_STRIDE),     variables.of(index, GL_MATRIX_STRIDE),
      variables.of(index, GL_IS_ROW_MAJOR) != 0};
  // Of an array of structs GL lists only the first. `items[0].size` becomes the array `items.size`.
  const std::size_t first = variable.name.find("[0].");
  const std::uint32_t stride = variables.of(index, GL_TOP_LEVEL_ARRAY_STRIDE);
  if (first != std::string::npos && stride != 0 && variable.array_stride == 0) {
    variable.name.erase(first, 3);
    variable.count = variables.of(index, GL_TOP_LEVEL_ARRAY_SIZE);
    variable.array_stride = stride;
  }
  return variable;
}

void find_written_blocks(const Device& gl, GLuint program, GLenum kind,
                         std::vector<Interface::Block>& blocks) {
  const bool atomic = kind == GL_ATOMIC_COUNTER_BUFFER;
  const Resources resources{gl, program, kind};
  GLint count = 0;
  gl.glGetProgramInterfaceiv(program, kind, GL_ACTIVE_RESOURCES, &count);
  for (GLuint index = 0; index < static_cast<GLuint>(count); ++index) {
    Interface::Block block{atomic ? kind : GL_SHADER_STORAGE_BUFFER,
                           index,
                           atomic ? "atomic counters" : resources.name(index),
                           resources.of(index, GL_BUFFER_DATA_SIZE),
                           {},
                           {}};
    std::vector<GLint> members(resources.of(index, GL_NUM_ACTIVE_VARIABLES));
    const GLenum asked = GL_ACTIVE_VARIABLES;
    gl.glGetProgramResourceiv(program, kind, index, 1, &asked, static_cast<GLsizei>(members.size()),
                              nullptr, members.data());
    for (const GLint member : members)
      block.variables.push_back((atomic ? block_uniform : storage_variable)(gl, program, member));
    blocks.push_back(std::move(block));
  }
}

/// GL does not tell, and reading a large buffer again after each of many draws would take minutes.
/// So this looks for "readonly" on the line of each "buffer NAME", and in doubt says no.
bool is_declared_readonly(const Program& program, std::string_view block) {
  block = block.substr(0, block.find('['));
  bool declared = false;
  for (const ShaderCode& shader : program.linked) {
    const std::string_view source = *shader.bytes;
    constexpr std::string_view kKeyword = "buffer";
    for (std::size_t at = 0; (at = source.find(kKeyword, at)) != source.npos; ++at) {
      std::string_view rest = source.substr(at + kKeyword.size());
      rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
      if (rest.substr(0, rest.find_first_of(" \t\r\n{")) != block) continue;
      const std::size_t line = source.find_last_of("\n;/", at) + 1;
      if (source.substr(line, at - line).find("readonly") == source.npos) return false;
      declared = true;
    }
  }
  return declared;
}

bool mentions_fixed_function(const Program& program) {
  for (const ShaderCode& shader : program.linked) {
    for (const char* word :
         {"gl_ModelView", "gl_Projection", "gl_NormalMatrix", "gl_TextureMatrix", "ftransform",
          "gl_Light", "gl_FrontMaterial", "gl_FrontLight", "gl_Fog."}) {
      if (shader.bytes->find(word) != std::string::npos) return true;
    }
  }
  return false;
}

}  // namespace

framescope_layout_id keep_layout(framescope_context* out, const char* name, bool storage,
                                 const std::vector<Variable>& variables, std::uint64_t bytes) {
  std::vector<framescope_field> fields;
  for (const Variable& each : variables) {
    std::uint64_t count = each.count;
    if (count == 0 && each.array_stride != 0 && bytes >= each.offset + each.type.bytes())
      count = (bytes - each.offset - each.type.bytes()) / each.array_stride + 1;
    if (count == 0 || each.type.name.empty()) continue;
    fields.push_back({each.name.c_str(), each.type.name.c_str(), each.type.component,
                      each.type.rows, each.type.columns, static_cast<std::uint32_t>(count),
                      each.offset, each.array_stride, each.matrix_stride, each.row_major});
  }
  std::stable_sort(fields.begin(), fields.end(),
                   [](const auto& a, const auto& b) { return a.offset < b.offset; });
  const framescope_layout_info info{name, storage, static_cast<std::uint32_t>(fields.size()),
                                    fields.data()};
  return framescope_capture_layout(out, &info);
}

Interface::Interface(const Device& gl, const Program& linked)
    : program(linked.name), generation(linked.generation) {
  if (gl.version < 20 || gl.glIsProgram(program) == GL_FALSE) return;
  if (property(gl, program, GL_LINK_STATUS) == GL_FALSE) return;
  find_uniforms(gl);
  find_attributes(gl);
  if (gl.has_uniform_blocks) find_uniform_blocks(gl, program, blocks);
  if (gl.has_storage_blocks) {
    find_written_blocks(gl, program, GL_SHADER_STORAGE_BLOCK, blocks);
    find_written_blocks(gl, program, GL_ATOMIC_COUNTER_BUFFER, blocks);
  }
  for (Block& block : blocks)
    block.writable = block.target != GL_UNIFORM_BUFFER && !is_declared_readonly(linked, block.name);
  const GLint count =
      gl.at_least(30, 30) ? property(gl, program, GL_TRANSFORM_FEEDBACK_VARYINGS) : 0;
  for (GLint index = 0; index < count; ++index) {
    Name name{};
    GLsizei size = 0;
    GLenum type = 0;
    gl.glGetTransformFeedbackVarying(program, index, name.size(), nullptr, &size, &type,
                                     name.data());
    varyings.emplace_back(name.data());
  }
  uses_fixed_function = gl.has_fixed_function && mentions_fixed_function(linked);
}

void Interface::find_uniforms(const Device& gl) {
  for (GLint index = 0, count = property(gl, program, GL_ACTIVE_UNIFORMS); index < count; ++index) {
    Variable variable = active_uniform(gl, program, index);
    // Members of blocks, atomic counters and built-in uniforms have no location.
    if (gl.glGetUniformLocation(program, variable.name.c_str()) < 0) continue;
    variable.offset = values.size();
    for (std::uint32_t i = 0; i < variable.count; ++i) {
      std::string name = variable.name;
      if (variable.count > 1) name += "[" + std::to_string(i) + "]";
      const GLint location = gl.glGetUniformLocation(program, name.c_str());
      by_location_[location] = elements.size();
      stale_.push_back(elements.size());
      elements.push_back({location, static_cast<std::uint32_t>(uniforms.size()),
                          static_cast<std::uint32_t>(values.size()), std::move(name)});
      values.resize(values.size() + variable.type.bytes());
    }
    uniforms.push_back(std::move(variable));
  }
  by_location_.erase(-1);
}

void Interface::find_attributes(const Device& gl) {
  const GLint count = property(gl, program, GL_ACTIVE_ATTRIBUTES);
  for (GLint index = 0; index < count; ++index) {
    Name text{};
    GLint size = 0;
    GLenum gl_type = 0;
    gl.glGetActiveAttrib(program, index, text.size(), nullptr, &size, &gl_type, text.data());
    const std::string name = without_index(text.data());
    const ShaderType type = shader_type(gl_type);
    const GLint location =
        name.starts_with("gl_") ? -1 : gl.glGetAttribLocation(program, text.data());
    const GLint locations = location < 0 ? 1 : size * static_cast<GLint>(type.columns);
    for (GLint i = 0; i < locations; ++i) {
      attributes.push_back({locations > 1 ? name + "[" + std::to_string(i) + "]" : name,
                            location + i, type.component});
    }
  }
  std::stable_sort(attributes.begin(), attributes.end(),
                   [](const Attribute& a, const Attribute& b) { return a.location < b.location; });
}

std::string_view Interface::name_at(GLint location) const {
  const auto found = by_location_.find(location);
  return found != by_location_.end() ? elements[found->second].name : std::string_view();
}

void Interface::wrote(GLint location, GLsizei count) {
  const auto found = by_location_.find(location);
  if (found == by_location_.end()) return;
  const std::uint32_t variable = elements[found->second].variable;
  for (std::uint32_t i = found->second;
       count > 0 && i < elements.size() && elements[i].variable == variable; ++i, --count) {
    if (!std::exchange(elements[i].stale, true)) stale_.push_back(i);
  }
}

void Interface::wrote_all() {
  for (const Element& element : elements) wrote(element.location, 1);
}

void Interface::read_values(const Device& gl) {
  for (const std::uint32_t index : stale_) {
    Element& element = elements[index];
    element.stale = false;
    if (element.location < 0) continue;
    const ShaderType& type = uniforms[element.variable].type;
    // Room for the largest type, since a bindless handle is larger than the sampler that it is.
    std::array<GLdouble, 16> read{};
    void* into = read.data();
    if (type.component == FRAMESCOPE_FLOAT32) {
      gl.glGetUniformfv(program, element.location, static_cast<GLfloat*>(into));
    } else if (type.component == FRAMESCOPE_FLOAT64) {
      gl.glGetUniformdv(program, element.location, read.data());
    } else if (type.component == FRAMESCOPE_UINT32) {
      gl.glGetUniformuiv(program, element.location, static_cast<GLuint*>(into));
    } else {
      gl.glGetUniformiv(program, element.location, static_cast<GLint*>(into));
    }
    std::memcpy(&values[element.offset], into, type.bytes());
  }
  stale_.clear();
}

Interface& interface_of(Capture& k, const Program& program) {
  const auto found = k.interfaces.find(&program);
  if (found != k.interfaces.end() && found->second.generation == program.generation)
    return found->second;
  const Readback::Quiet quiet(k.c.readback);
  k.touched |= kVertices;
  return k.interfaces.insert_or_assign(&program, Interface(k.gl, program)).first->second;
}

}  // namespace framescope::gl
