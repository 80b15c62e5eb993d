// A linked program as a capture sees it: its uniforms and their values, its blocks and attributes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "gl/capture/device.h"
#include "gl/state/objects.h"

namespace framescope::gl {

struct Capture;

/// A GLSL type. It has no name if captures cannot hold it, as with 64-bit integers.
struct ShaderType {
  std::string name;
  framescope_component component = FRAMESCOPE_FLOAT32;
  std::uint32_t rows = 1;
  std::uint32_t columns = 1;

  std::uint32_t bytes() const { return rows * columns * (component == FRAMESCOPE_FLOAT64 ? 8 : 4); }
};

struct Variable {
  std::string name;
  ShaderType type;
  /// 0 for an array that fills the rest of its buffer.
  std::uint32_t count = 1;
  std::uint32_t offset = 0;
  std::uint32_t array_stride = 0;
  std::uint32_t matrix_stride = 0;
  bool row_major = false;
};

/// `bytes` is the size of what it describes.
framescope_layout_id keep_layout(framescope_context* out, const char* name, bool storage,
                                 const std::vector<Variable>& variables, std::uint64_t bytes);

struct Interface {
  /// A uniform outside any block, or one element of an array of them.
  struct Element {
    GLint location;
    std::uint32_t variable;
    std::uint32_t offset;
    std::string name;
    bool stale = true;
  };
  struct Block {
    /// GL_UNIFORM_BUFFER, GL_SHADER_STORAGE_BUFFER or GL_ATOMIC_COUNTER_BUFFER.
    GLenum target;
    GLuint index;
    std::string name;
    std::uint32_t bytes;
    std::vector<Variable> variables;
    /// By the bytes that are bound.
    std::map<std::uint64_t, framescope_layout_id> layouts;
    bool writable = false;
  };
  /// A matrix or an array is one of these for each location.
  struct Attribute {
    std::string name;
    /// -1 for the built-in ones.
    GLint location;
    framescope_component component;
  };

  Interface(const Device& gl, const Program& linked);

  /// Empty if no uniform is there.
  std::string_view name_at(GLint location) const;
  void wrote(GLint location, GLsizei count);
  void wrote_all();
  /// Brings `values` up to date.
  void read_values(const Device& gl);

  GLuint program;
  std::uint32_t generation;
  std::vector<Variable> uniforms;
  std::vector<Element> elements;
  std::vector<std::byte> values;
  framescope_layout_id layout = 0;
  std::vector<Block> blocks;
  std::vector<Attribute> attributes;
  std::vector<std::string> varyings;
  /// It reads the state that only compatibility contexts have.
  bool uses_fixed_function = false;

 private:
  void find_uniforms(const Device& gl);
  void find_attributes(const Device& gl);

  std::unordered_map<GLint, std::uint32_t> by_location_;
  std::vector<std::uint32_t> stale_;
};

/// Asks the driver the first time, and again after a link.
Interface& interface_of(Capture& k, const Program& program);

}  // namespace framescope::gl
