// Loads a capture's GL functions, and lists what the device offers.
#include "gl/capture/device.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "gl/capture/state_group.h"

namespace framescope::gl {
namespace {

struct Limit {
  GLenum value;
  /// An array, since a pointer would need relocating in every process that loads us.
  char name[52];
  std::uint8_t desktop_version;
  std::uint8_t es_version;
  std::uint8_t count = 1;
};

// clang-format off
#define LIMIT(name, ...) {GL_MAX_##name, "GL_MAX_" #name, __VA_ARGS__}
constexpr Limit kLimits[] = {
    LIMIT(TEXTURE_SIZE, 0, 0), LIMIT(3D_TEXTURE_SIZE, 12, 30), LIMIT(CUBE_MAP_TEXTURE_SIZE, 13, 20),
    LIMIT(ARRAY_TEXTURE_LAYERS, 30, 30), LIMIT(TEXTURE_BUFFER_SIZE, 31, 32),
    LIMIT(RENDERBUFFER_SIZE, 30, 20), LIMIT(VIEWPORT_DIMS, 0, 0, 2), LIMIT(VIEWPORTS, 41, kNever),
    LIMIT(SAMPLES, 30, 30), LIMIT(DRAW_BUFFERS, 20, 30), LIMIT(COLOR_ATTACHMENTS, 30, 30),
    LIMIT(VERTEX_ATTRIBS, 20, 20), LIMIT(VERTEX_ATTRIB_STRIDE, 44, 31),
    LIMIT(VERTEX_UNIFORM_VECTORS, 41, 20), LIMIT(FRAGMENT_UNIFORM_VECTORS, 41, 20),
    LIMIT(VARYING_VECTORS, 41, 20), LIMIT(VERTEX_UNIFORM_COMPONENTS, 20, 30),
    LIMIT(FRAGMENT_UNIFORM_COMPONENTS, 20, 30), LIMIT(TEXTURE_IMAGE_UNITS, 20, 20),
    LIMIT(VERTEX_TEXTURE_IMAGE_UNITS, 20, 20), LIMIT(COMBINED_TEXTURE_IMAGE_UNITS, 20, 20),
    LIMIT(IMAGE_UNITS, 42, 31), LIMIT(UNIFORM_BLOCK_SIZE, 31, 30),
    LIMIT(UNIFORM_BUFFER_BINDINGS, 31, 30), LIMIT(SHADER_STORAGE_BLOCK_SIZE, 43, 31),
    LIMIT(SHADER_STORAGE_BUFFER_BINDINGS, 43, 31), LIMIT(ATOMIC_COUNTER_BUFFER_BINDINGS, 42, 31),
    LIMIT(TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS, 30, 30), LIMIT(CLIP_DISTANCES, 0, kNever),
    LIMIT(GEOMETRY_OUTPUT_VERTICES, 32, 32), LIMIT(TESS_GEN_LEVEL, 40, 32),
    LIMIT(COMPUTE_WORK_GROUP_INVOCATIONS, 43, 31), LIMIT(COMPUTE_SHARED_MEMORY_SIZE, 43, 31),
    {GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT, "GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT", 31, 30},
    {GL_SUBPIXEL_BITS, "GL_SUBPIXEL_BITS", 0, 0}};
#undef LIMIT
// clang-format on

void add_group(framescope_context* out, const char* name,
               const std::vector<framescope_entry>& entries) {
  const framescope_state_info info{name, 0, static_cast<std::uint32_t>(entries.size()),
                                   entries.data()};
  framescope_capture_device(out, framescope_capture_state(out, &info));
}

void describe_limits(const Device& gl, framescope_context* out) {
  StateGroup limits(gl);
  for (const Limit& limit : kLimits) {
    if (gl.at_least(limit.desktop_version, limit.es_version))
      limits.integers({limit.value, limit.name}, limit.count);
  }
  if (gl.has_anisotropy) limits.floats(NAMED(GL_MAX_TEXTURE_MAX_ANISOTROPY));
  limits.floats(NAMED(GL_ALIASED_LINE_WIDTH_RANGE), 2);
  limits.floats(gl.es ? NAMED(GL_ALIASED_POINT_SIZE_RANGE) : NAMED(GL_POINT_SIZE_RANGE), 2);
  framescope_capture_device(out, limits.keep(out, "Limits"));
}

void describe_extensions(const Device& gl, framescope_context* out) {
  std::string names = gl.extensions;
  std::replace(names.begin(), names.end(), ' ', '\0');
  std::vector<framescope_entry> entries;
  for (std::size_t i = 1; i < names.size(); ++i) {
    if (names[i - 1] == '\0' && names[i] != '\0') entries.push_back({&names[i], "yes"});
  }
  std::sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) {
    return std::string_view(a.name) < std::string_view(b.name);
  });
  add_group(out, "Extensions", entries);
}

}  // namespace

Device::Device(const Driver& driver, const Loader& load) : Driver(driver) {
#define FRAMESCOPE_LOAD(name) name = reinterpret_cast<signature::name*>(load(#name));
  FRAMESCOPE_CAPTURE_FUNCTIONS(FRAMESCOPE_LOAD)
#undef FRAMESCOPE_LOAD
  has_fixed_function =
      es ? version < 20 : !core_profile && (version != 31 || offers("GL_ARB_compatibility"));
  has_assembly_programs = offers("GL_ARB_vertex_program") && offers("GL_ARB_fragment_program");
  has_uniform_blocks = at_least(31, 30) || offers("GL_ARB_uniform_buffer_object");
  has_divisors = at_least(33, 30) || offers("GL_ARB_instanced_arrays") ||
                 offers("GL_EXT_instanced_arrays") || offers("GL_ANGLE_instanced_arrays");
  has_vertex_bindings = at_least(43, 31) || offers("GL_ARB_vertex_attrib_binding");
  has_sampler_objects = at_least(33, 30) || offers("GL_ARB_sampler_objects");
  has_draw_buffers = at_least(20, 30) || offers("GL_EXT_draw_buffers");
  has_blend_per_buffer = at_least(40, 32);
  has_srgb_switch = at_least(30, kNever) || offers("GL_EXT_sRGB_write_control");
  has_srgb_decode = offers("GL_EXT_texture_sRGB_decode");
  has_anisotropy = at_least(46, kNever) || offers("GL_EXT_texture_filter_anisotropic");
  has_clip_control =
      at_least(45, kNever) || offers("GL_ARB_clip_control") || offers("GL_EXT_clip_control");
  has_feedback_state = at_least(40, 30) || offers("GL_ARB_transform_feedback2");
}

GLint Device::integer(GLenum name) const {
  GLint value = 0;
  glGetIntegerv(name, &value);
  return value;
}

GLint Device::integer(GLenum name, GLuint index) const {
  GLint value = 0;
  glGetIntegeri_v(name, index, &value);
  return value;
}

void describe_device(const Device& gl, framescope_context* out) {
  const std::string api = gl.api_name();
  std::vector<framescope_entry> names = {{"API", api.c_str()},
                                         {"GL_VENDOR", gl.vendor.c_str()},
                                         {"GL_RENDERER", gl.renderer.c_str()},
                                         {"GL_VERSION", gl.version_text.c_str()}};
  if (gl.version >= 20) {
    names.push_back({"GL_SHADING_LANGUAGE_VERSION",
                     reinterpret_cast<const char*>(gl.glGetString(GL_SHADING_LANGUAGE_VERSION))});
  }
  add_group(out, "Device", names);
  describe_limits(gl, out);
  describe_extensions(gl, out);
}

}  // namespace framescope::gl
