// Reads the vertex array's state, for generic attributes and for the named ones of OpenGL 1.
#include "gl/capture/vertex_arrays.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

#include "gl/capture/capture.h"

namespace framescope::gl {
namespace {

struct ComponentType {
  GLenum type;
  /// Of one component, or 0 if all are packed in four.
  std::uint8_t bytes;
  framescope_component plain;
  framescope_component normalized;
};
constexpr std::array<ComponentType, 14> kComponentTypes = {{
    {GL_FLOAT, 4, FRAMESCOPE_FLOAT32, FRAMESCOPE_FLOAT32},
    {GL_BYTE, 1, FRAMESCOPE_SINT8, FRAMESCOPE_SNORM8},
    {GL_UNSIGNED_BYTE, 1, FRAMESCOPE_UINT8, FRAMESCOPE_UNORM8},
    {GL_SHORT, 2, FRAMESCOPE_SINT16, FRAMESCOPE_SNORM16},
    {GL_UNSIGNED_SHORT, 2, FRAMESCOPE_UINT16, FRAMESCOPE_UNORM16},
    {GL_INT, 4, FRAMESCOPE_SINT32, FRAMESCOPE_SNORM32},
    {GL_UNSIGNED_INT, 4, FRAMESCOPE_UINT32, FRAMESCOPE_UNORM32},
    {GL_HALF_FLOAT, 2, FRAMESCOPE_FLOAT16, FRAMESCOPE_FLOAT16},
    {GL_HALF_FLOAT_OES, 2, FRAMESCOPE_FLOAT16, FRAMESCOPE_FLOAT16},
    {GL_DOUBLE, 8, FRAMESCOPE_FLOAT64, FRAMESCOPE_FLOAT64},
    {GL_FIXED, 4, FRAMESCOPE_FIXED32, FRAMESCOPE_FIXED32},
    {GL_INT_2_10_10_10_REV, 0, FRAMESCOPE_SINT1010102, FRAMESCOPE_SNORM1010102},
    {GL_UNSIGNED_INT_2_10_10_10_REV, 0, FRAMESCOPE_UINT1010102, FRAMESCOPE_UNORM1010102},
    {GL_UNSIGNED_INT_10F_11F_11F_REV, 0, FRAMESCOPE_FLOAT111110, FRAMESCOPE_FLOAT111110},
}};

/// A stride of 0 means packed.
void set_format(const Capture& k, VertexSource& source, GLint size, GLenum type, bool normalized,
                GLint stride) {
  const auto* found = std::find_if(kComponentTypes.begin(), kComponentTypes.end(),
                                   [type](const ComponentType& each) { return each.type == type; });
  if (found == kComponentTypes.end()) {
    k.note("An attribute has a type that captures do not know. It is shown as floats.");
    found = kComponentTypes.begin();
  }
  framescope_attribute& attribute = source.attribute;
  if (size == GL_BGRA) attribute.flags |= FRAMESCOPE_ATTRIBUTE_BGRA;
  attribute.components = std::clamp(size, 1, 4);
  attribute.component = normalized ? found->normalized : found->plain;
  source.bytes = found->bytes != 0 ? found->bytes * attribute.components : 4;
  attribute.stride = stride != 0 ? stride : source.bytes;
}

template <typename Number>
void set_constant(VertexSource& source, const std::array<Number, 4>& values,
                  framescope_component component, std::uint32_t count = 4) {
  source.attribute.component = component;
  source.attribute.components = count;
  std::copy(values.begin(), values.end(), source.attribute.constant);
}

void read_constant(const Device& gl, const Interface::Attribute& read, VertexSource& source) {
  std::array<GLint, 4> whole{};
  std::array<GLfloat, 4> floats{0, 0, 0, 1};
  const bool integer = (source.attribute.flags & FRAMESCOPE_ATTRIBUTE_INTEGER) != 0;
  // With fixed functions, attribute 0 is the vertex itself, and has no current value.
  if (read.location != 0 || !gl.has_fixed_function) {
    integer ? gl.glGetVertexAttribIiv(read.location, GL_CURRENT_VERTEX_ATTRIB, whole.data())
            : gl.glGetVertexAttribfv(read.location, GL_CURRENT_VERTEX_ATTRIB, floats.data());
  }
  if (!integer) return set_constant(source, floats, FRAMESCOPE_FLOAT32);
  if (read.component == FRAMESCOPE_SINT32) return set_constant(source, whole, read.component);
  set_constant(source, std::bit_cast<std::array<GLuint, 4>>(whole), read.component);
}

VertexSource generic_source(const Capture& k, const Interface::Attribute& read) {
  const Device& gl = k.gl;
  const auto of = [&](GLenum name) {
    GLint value = 0;
    gl.glGetVertexAttribiv(read.location, name, &value);
    return value;
  };
  VertexSource source;
  framescope_attribute& attribute = source.attribute;
  attribute.name = read.name.c_str();
  attribute.location = read.location;
  if (read.component == FRAMESCOPE_SINT32 || read.component == FRAMESCOPE_UINT32)
    attribute.flags = FRAMESCOPE_ATTRIBUTE_INTEGER;
  source.enabled = of(GL_VERTEX_ATTRIB_ARRAY_ENABLED) != 0;
  if (!source.enabled) {
    read_constant(gl, read, source);
    return source;
  }
  set_format(k, source, of(GL_VERTEX_ATTRIB_ARRAY_SIZE), of(GL_VERTEX_ATTRIB_ARRAY_TYPE),
             of(GL_VERTEX_ATTRIB_ARRAY_NORMALIZED) != 0, of(GL_VERTEX_ATTRIB_ARRAY_STRIDE));
  source.buffer = of(GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING);
  if (gl.has_divisors) attribute.divisor = of(GL_VERTEX_ATTRIB_ARRAY_DIVISOR);
  if (gl.has_vertex_bindings && source.buffer != 0) {
    const GLuint binding = of(GL_VERTEX_ATTRIB_BINDING);
    attribute.offset = static_cast<std::uint64_t>(gl.integer(GL_VERTEX_BINDING_OFFSET, binding)) +
                       of(GL_VERTEX_ATTRIB_RELATIVE_OFFSET);
    attribute.stride = gl.integer(GL_VERTEX_BINDING_STRIDE, binding);
  } else {
    void* pointer = nullptr;
    gl.glGetVertexAttribPointerv(read.location, GL_VERTEX_ATTRIB_ARRAY_POINTER, &pointer);
    attribute.offset = reinterpret_cast<std::uintptr_t>(pointer);
  }
  return source;
}

/// The queries for one of OpenGL 1's arrays. Its location is where drivers that alias put it.
struct NamedArray {
  char name[20];
  std::uint8_t location;
  /// Where `size` is 0.
  std::uint8_t components;
  bool normalized;
  GLenum array, size, type, stride, buffer, pointer, current;
};

// clang-format off
#define QUERIES(array, size) GL_##array##_ARRAY, size, GL_##array##_ARRAY_TYPE, \
  GL_##array##_ARRAY_STRIDE, GL_##array##_ARRAY_BUFFER_BINDING, GL_##array##_ARRAY_POINTER
#define COORDINATES(unit) {"gl_MultiTexCoord" #unit, kFirstCoordinates + (unit), 4, false, \
  QUERIES(TEXTURE_COORD, GL_TEXTURE_COORD_ARRAY_SIZE), GL_CURRENT_TEXTURE_COORDS}
constexpr std::uint8_t kFirstCoordinates = 8;
constexpr NamedArray kNamedArrays[] = {
    {"gl_Vertex", 0, 4, false, QUERIES(VERTEX, GL_VERTEX_ARRAY_SIZE), 0},
    {"gl_Normal", 2, 3, true, QUERIES(NORMAL, 0), GL_CURRENT_NORMAL},
    {"gl_Color", 3, 4, true, QUERIES(COLOR, GL_COLOR_ARRAY_SIZE), GL_CURRENT_COLOR},
    {"gl_SecondaryColor", 4, 3, true, QUERIES(SECONDARY_COLOR, GL_SECONDARY_COLOR_ARRAY_SIZE),
     GL_CURRENT_SECONDARY_COLOR},
    {"gl_FogCoord", 5, 1, false, QUERIES(FOG_COORD, 0), GL_CURRENT_FOG_COORD},
    COORDINATES(0), COORDINATES(1), COORDINATES(2), COORDINATES(3),
    COORDINATES(4), COORDINATES(5), COORDINATES(6), COORDINATES(7)};
#undef QUERIES
#undef COORDINATES
// clang-format on

VertexSource named_source(const Capture& k, const NamedArray& named) {
  const Device& gl = k.gl;
  VertexSource source;
  source.attribute.name = named.name;
  source.attribute.location = named.location;
  source.enabled = gl.enabled(named.array);
  if (!source.enabled) {
    std::array<GLfloat, 4> values{0, 0, 0, 1};
    if (named.current != 0) gl.glGetFloatv(named.current, values.data());
    set_constant(source, values, FRAMESCOPE_FLOAT32, named.components);
    return source;
  }
  set_format(k, source, named.size != 0 ? gl.integer(named.size) : named.components,
             gl.integer(named.type), named.normalized, gl.integer(named.stride));
  source.buffer = gl.integer(named.buffer);
  void* pointer = nullptr;
  gl.glGetPointerv(named.pointer, &pointer);
  source.attribute.offset = reinterpret_cast<std::uintptr_t>(pointer);
  return source;
}

VertexSource named_source_on_its_unit(const Capture& k, const NamedArray& named) {
  if (named.location < kFirstCoordinates) return named_source(k, named);
  const GLuint unit = named.location - kFirstCoordinates;
  const OnUnit selected(k.gl, unit);
  const GLenum was = k.gl.integer(GL_CLIENT_ACTIVE_TEXTURE);
  k.gl.glClientActiveTexture(GL_TEXTURE0 + unit);
  const VertexSource source = named_source(k, named);
  k.gl.glClientActiveTexture(was);
  return source;
}

bool fixed_function_reads(const Capture& k, const NamedArray& named) {
  switch (named.array) {
    case GL_VERTEX_ARRAY:
    case GL_COLOR_ARRAY:
      return true;
    case GL_NORMAL_ARRAY:
      return k.state.lighting || k.gl.enabled(named.array);
    case GL_TEXTURE_COORD_ARRAY:
      return k.c.texture_units[named.location - kFirstCoordinates].enabled != 0;
    default:
      return !k.gl.es && k.gl.enabled(named.array);
  }
}

}  // namespace

void read_vertex_sources(Capture& k, const Interface* vertex_stage,
                         std::vector<VertexSource>& sources) {
  sources.clear();
  for (const NamedArray& named : kNamedArrays) {
    if (!k.gl.has_fixed_function) break;
    const bool read =
        vertex_stage == nullptr
            ? fixed_function_reads(k, named)
            : std::any_of(vertex_stage->attributes.begin(), vertex_stage->attributes.end(),
                          [&named](const auto& each) { return each.name == named.name; });
    if (read) sources.push_back(named_source_on_its_unit(k, named));
  }
  if (vertex_stage == nullptr) return;
  for (const Interface::Attribute& read : vertex_stage->attributes) {
    if (read.location >= 0) sources.push_back(generic_source(k, read));
  }
}

}  // namespace framescope::gl
