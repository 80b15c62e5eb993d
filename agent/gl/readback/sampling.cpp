// One function samples a texel's centre, and each version of OpenGL ES runs it as well as it can:
// 3.1 in a compute shader, which no query counts; 3.0 in a draw to 32-bit integers; and 2.0 in a
// draw to bytes, which hold neither floats nor stencil. Desktop GL seldom comes here, and computes.
#include "gl/readback/sampling.h"

#include <algorithm>
#include <cstring>
#include <string>

namespace framescope::gl::readback {
namespace {

constexpr Problem kNotSampled = "the driver refused to sample it";
constexpr GLsizei kGroupWidth = 64;
constexpr std::size_t kBandBytes = 16U << 20;
constexpr std::size_t kWideBytes = 16;

/// `place` is the level's width and height, then the band's first row, then the layer or depth.
constexpr const char* kCoordinates = R"(
uniform vec4 place;
vec3 on_face(vec2 at, float face) {
  vec2 p = at * 2. - 1.;
  float side = mod(face, 2.) < .5 ? 1. : -1.;
  if (face < 1.5) return vec3(side, -p.y, -side * p.x);
  return face < 3.5 ? vec3(p.x, side, side * p.y) : vec3(side * p.x, -p.y, side);
}
)";

constexpr const char* kEncodeSrgb = R"(
  texel.rgb = mix(texel.rgb * 12.92, 1.055 * pow(texel.rgb, vec3(1. / 2.4)) - .055,
                  step(.0031308, texel.rgb));)";

/// Spreads 24 bits over three bytes. Adding a half would itself round, near 1.
constexpr const char* kSplitDepth = R"(
  float steps = texel.r * 16777215.;
  steps = floor(steps) + step(.5, fract(steps));
  texel = vec4(mod(floor(steps / vec3(65536., 256., 1.)), 256.) / 255., 1.);)";

constexpr const char* kComputeMain = R"(
layout(local_size_x = 64) in;
layout(std430, binding = 0) writeonly buffer Band { uvec4 band[]; };
void main() {
  uvec2 at = gl_GlobalInvocationID.xy;
  if (at.x < uint(place.x)) band[at.y * uint(place.x) + at.x] = fetch(vec2(at) + .5);
})";

struct Sampler {
  const char* type;
  const char* coordinates;
  /// For GLSL ES 1.00.
  const char* function = "texture2D";
};

Sampler sampler_for(GLenum target) {
  switch (target) {
    case GL_TEXTURE_3D:
      return {"sampler3D", "vec3(at, place.w)", "texture3D"};
    case GL_TEXTURE_2D_ARRAY:
      return {"sampler2DArray", "vec3(at, place.w)"};
    case GL_TEXTURE_CUBE_MAP:
      return {"samplerCube", "on_face(at, place.w)", "textureCube"};
    case GL_TEXTURE_CUBE_MAP_ARRAY:
      return {"samplerCubeArray", "vec4(on_face(at, float(int(place.w) % 6)), int(place.w) / 6)"};
    case GL_TEXTURE_EXTERNAL_OES:
      return {"samplerExternalOES", "at"};
    default:
      return {"sampler2D", "at"};
  }
}

bool skips_srgb(const Access& gl) { return gl.driver.offers("GL_EXT_texture_sRGB_decode"); }

std::string version_line(const Access& gl) {
  if (!gl.es) return "#version 430\n";
  return gl.driver.version < 30 ? "#version 100\n"
                                : "#version " + std::to_string(gl.driver.version * 10) + " es\n";
}

std::string source_for(const Access& gl, const Plane& plane, const Texels& texels, bool measures) {
  const bool old = gl.driver.version < 30;
  const GLenum target = plane.storage.target;
  std::string text = version_line(gl);
  const auto extension = [&](const std::string& name) {
    if (gl.driver.offers(name)) text += "#extension " + name + " : enable\n";
  };
  if (target == GL_TEXTURE_EXTERNAL_OES)
    extension(old ? "GL_OES_EGL_image_external" : "GL_OES_EGL_image_external_essl3");
  if (target == GL_TEXTURE_3D && old) extension("GL_OES_texture_3D");
  if (target == GL_TEXTURE_CUBE_MAP_ARRAY) {
    extension("GL_OES_texture_cube_map_array");
    extension("GL_EXT_texture_cube_map_array");
  }
  text +=
      "#if __VERSION__ == 100 && !defined(GL_FRAGMENT_PRECISION_HIGH)\n#define BEST mediump\n"
      "#else\n#define BEST highp\n#endif\nprecision BEST float;\nprecision BEST int;\n";

  const Sampler sampler = sampler_for(target);
  const std::string kind = texels.is_signed_integer() ? "i" : texels.is_integer() ? "u" : "";
  text += "uniform BEST " + kind + sampler.type + " source;" + kCoordinates +
          (old ? "vec4" : "uvec4") + " fetch(vec2 centre) {\n" +
          "  vec2 at = (centre + vec2(0., place.z)) / place.xy;\n  " + kind +
          "vec4 texel = " + (old ? sampler.function : "texture") + "(source, " +
          sampler.coordinates + ");";
  if (texels.srgb && !skips_srgb(gl)) text += kEncodeSrgb;
  if (old && plane.aspect == FRAMESCOPE_ASPECT_DEPTH) text += kSplitDepth;
  if (old) return text + "return texel; }\nvoid main() { gl_FragColor = fetch(gl_FragCoord.xy); }";
  if (measures) text += "return uvec4(textureSize(source, 0), 0, 0); }";
  if (!measures)
    text += kind.empty() ? "return floatBitsToUint(texel); }" : "return uvec4(texel); }";
  if (gl.driver.version >= 31) return text + kComputeMain;
  return text + "\nout uvec4 result;\nvoid main() { result = fetch(gl_FragCoord.xy); }";
}

/// 0 if it does not compile.
GLuint program_for(Access& gl, const std::string& source) {
  const auto [known, added] = gl.programs.try_emplace(source);
  if (!added) return known->second;
  const GLuint program = gl.glCreateProgram();
  const auto add = [&](GLenum stage, const std::string& text) {
    const GLuint shader = gl.glCreateShader(stage);
    const char* characters = text.c_str();
    gl.glShaderSource(shader, 1, &characters, nullptr);
    gl.glCompileShader(shader);
    gl.glAttachShader(program, shader);
    gl.glDeleteShader(shader);
  };
  if (gl.driver.version >= 31) {
    add(GL_COMPUTE_SHADER, source);
  } else {
    add(GL_VERTEX_SHADER, version_line(gl) + (gl.driver.version < 30 ? "attribute" : "in") +
                              " vec4 corner; void main() { gl_Position = corner; }");
    add(GL_FRAGMENT_SHADER, source);
    gl.glBindAttribLocation(program, 0, "corner");
  }
  gl.glLinkProgram(program);
  GLint linked = GL_FALSE;
  gl.glGetProgramiv(program, GL_LINK_STATUS, &linked);
  return known->second = linked != GL_FALSE ? program : 0;
}

/// Changing the program would reset these.
bool uses_subroutines(const Access& gl, GLuint current) {
  const GLuint pipeline = current == 0 ? gl.integer(GL_PROGRAM_PIPELINE_BINDING) : 0;
  for (const GLenum stage : {GL_VERTEX_SHADER, GL_TESS_CONTROL_SHADER, GL_TESS_EVALUATION_SHADER,
                             GL_GEOMETRY_SHADER, GL_FRAGMENT_SHADER, GL_COMPUTE_SHADER}) {
    auto program = static_cast<GLint>(current);
    if (pipeline != 0) gl.glGetProgramPipelineiv(pipeline, stage, &program);
    GLint count = 0;
    if (program != 0) gl.glGetProgramStageiv(program, stage, GL_ACTIVE_SUBROUTINE_UNIFORMS, &count);
    if (count > 0) return true;
  }
  return false;
}

Problem use_program(Changes& changes, GLuint program) {
  Access& gl = changes.gl;
  const GLuint before = gl.integer(GL_CURRENT_PROGRAM);
  GLint deleted = GL_FALSE;
  GLint linked = GL_TRUE;
  if (before != 0) gl.glGetProgramiv(before, GL_DELETE_STATUS, &deleted);
  if (before != 0) gl.glGetProgramiv(before, GL_LINK_STATUS, &linked);
  if (deleted != GL_FALSE || linked == GL_FALSE || (!gl.es && uses_subroutines(gl, before)))
    return "that takes a shader, and the program in use could not be put back afterwards";
  if (gl.driver.version >= 30 && gl.integer(GL_TRANSFORM_FEEDBACK_ACTIVE) != 0 &&
      gl.integer(GL_TRANSFORM_FEEDBACK_PAUSED) == 0) {
    changes.undo(gl.glResumeTransformFeedback);
    gl.glPauseTransformFeedback();
  }
  changes.undo([&gl, before] { gl.glUseProgram(before); });
  gl.glUseProgram(program);
  return nullptr;
}

/// Binds the texture so that sampling gives its stored values, whatever the program has set.
Problem bind_plainly(Changes& changes, const Plane& plane, const Texels& texels, GLuint unit) {
  Access& gl = changes.gl;
  const GLenum target = plane.storage.target;
  if (const Problem problem = changes.bind_texture(target, plane.storage.name)) return problem;
  changes.isolate_level(target, plane.level);
  changes.set_texture(target, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  changes.set_texture(target, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  if (gl.driver.offers("GL_EXT_texture_filter_anisotropic"))
    changes.set_texture(target, GL_TEXTURE_MAX_ANISOTROPY, 1);
  if (texels.srgb && skips_srgb(gl))
    changes.set_texture(target, GL_TEXTURE_SRGB_DECODE_EXT, GL_SKIP_DECODE_EXT);
  if (plane.aspect != FRAMESCOPE_ASPECT_COLOR &&
      (gl.driver.version >= 30 || gl.driver.offers("GL_EXT_shadow_samplers")))
    changes.set_texture(target, GL_TEXTURE_COMPARE_MODE, GL_NONE);
  if (gl.driver.version < 30) return nullptr;
  for (GLint channel = 0; channel < 4; ++channel)
    changes.set_texture(target, GL_TEXTURE_SWIZZLE_R + channel, GL_RED + channel);
  if (gl.driver.version >= 31 && has_stencil(plane.format)) {
    const bool depth = plane.aspect == FRAMESCOPE_ASPECT_DEPTH;
    changes.set_texture(target, GL_DEPTH_STENCIL_TEXTURE_MODE,
                        depth ? GL_DEPTH_COMPONENT : GL_STENCIL_INDEX);
  }
  if (const GLuint sampler = gl.integer(GL_SAMPLER_BINDING)) {
    changes.undo([&gl, unit, sampler] { gl.glBindSampler(unit, sampler); });
    gl.glBindSampler(unit, 0);
  }
  return nullptr;
}

Problem prepare_dispatch(Changes& changes, std::size_t bytes) {
  Access& gl = changes.gl;
  constexpr GLenum kStorage = GL_SHADER_STORAGE_BUFFER;
  GLint before = 0;
  GLint64 start = 0;
  GLint64 size = 0;
  gl.glGetIntegeri_v(GL_SHADER_STORAGE_BUFFER_BINDING, 0, &before);
  gl.glGetInteger64i_v(GL_SHADER_STORAGE_BUFFER_START, 0, &start);
  gl.glGetInteger64i_v(GL_SHADER_STORAGE_BUFFER_SIZE, 0, &size);
  if (before != 0 && gl.glIsBuffer(before) == GL_FALSE)
    return "that takes a storage buffer's place, and the one there has been deleted";
  const GLuint buffer = changes.make(gl.glGenBuffers, gl.glDeleteBuffers);
  if (const Problem problem = changes.bind_buffer(kStorage, buffer)) return problem;
  changes.undo([&gl, before, start, size] {
    if (size > 0) return gl.glBindBufferRange(kStorage, 0, before, start, size);
    gl.glBindBufferBase(kStorage, 0, before);
  });
  gl.glBindBufferBase(kStorage, 0, buffer);
  gl.glBufferData(kStorage, static_cast<GLsizeiptr>(bytes), nullptr, GL_STREAM_READ);
  return nullptr;
}

/// Without vertex array objects, the program's own attribute 0 has to be borrowed.
void keep_first_attribute(Changes& changes) {
  Access& gl = changes.gl;
  const auto ask = [&gl](GLenum name) {
    GLint value = 0;
    gl.glGetVertexAttribiv(0, name, &value);
    return value;
  };
  void* pointer = nullptr;
  gl.glGetVertexAttribPointerv(0, GL_VERTEX_ATTRIB_ARRAY_POINTER, &pointer);
  changes.undo([&gl, pointer, buffer = ask(GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING),
                size = ask(GL_VERTEX_ATTRIB_ARRAY_SIZE), type = ask(GL_VERTEX_ATTRIB_ARRAY_TYPE),
                normalised = ask(GL_VERTEX_ATTRIB_ARRAY_NORMALIZED),
                stride = ask(GL_VERTEX_ATTRIB_ARRAY_STRIDE),
                enabled = ask(GL_VERTEX_ATTRIB_ARRAY_ENABLED)] {
    gl.glBindBuffer(GL_ARRAY_BUFFER, buffer);
    gl.glVertexAttribPointer(0, size, type, normalised, stride, pointer);
    if (enabled == GL_FALSE) gl.glDisableVertexAttribArray(0);
  });
}

Problem prepare_triangle(Changes& changes) {
  Access& gl = changes.gl;
  static constexpr std::array<GLfloat, 6> kCorners = {-1, -1, 3, -1, -1, 3};
  const GLuint buffer = changes.make(gl.glGenBuffers, gl.glDeleteBuffers);
  if (const Problem problem = changes.bind_buffer(GL_ARRAY_BUFFER, buffer)) return problem;
  gl.glBufferData(GL_ARRAY_BUFFER, sizeof kCorners, kCorners.data(), GL_STATIC_DRAW);
  if (gl.has_vertex_arrays) {
    const GLuint array = changes.make(gl.glGenVertexArrays, gl.glDeleteVertexArrays);
    changes.undo(
        [&gl, before = gl.integer(GL_VERTEX_ARRAY_BINDING)] { gl.glBindVertexArray(before); });
    gl.glBindVertexArray(array);
  } else {
    keep_first_attribute(changes);
  }
  gl.glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
  gl.glEnableVertexAttribArray(0);
  return nullptr;
}

Problem prepare_draw(Changes& changes, Extent band) {
  Access& gl = changes.gl;
  const bool old = gl.driver.version < 30;
  for (const GLenum target : {GL_ANY_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED_CONSERVATIVE}) {
    GLint query = 0;
    if (gl.has_occlusion_queries) gl.glGetQueryiv(target, GL_CURRENT_QUERY, &query);
    if (query != 0) return "that takes a draw, which the program's occlusion query would count";
  }
  Plane scratch;
  scratch.storage.target = old ? GL_TEXTURE_2D : GL_RENDERBUFFER;
  scratch.format = old ? GL_RGBA8 : GL_RGBA32UI;
  scratch.extent = band;
  if (const Problem problem = attach_scratch(changes, scratch)) return problem;
  changes.bind_framebuffer(GL_READ_FRAMEBUFFER, gl.integer(GL_DRAW_FRAMEBUFFER_BINDING));

  // With no depth or stencil attached their tests pass, and integers are never blended.
  changes.enable(GL_CULL_FACE, false);
  changes.enable(GL_DITHER, false);
  if (old) changes.enable(GL_BLEND, false);
  std::array<GLint, 4> viewport{};
  gl.glGetIntegerv(GL_VIEWPORT, viewport.data());
  changes.undo([&gl, v = viewport] { gl.glViewport(v[0], v[1], v[2], v[3]); });
  gl.glViewport(0, 0, band.width, band.height);
  std::array<GLboolean, 4> mask{};
  gl.glGetBooleanv(GL_COLOR_WRITEMASK, mask.data());
  const auto set_mask = [&gl](std::array<GLboolean, 4> m) {
    if (gl.has_indexed_masks) return gl.glColorMaski(0, m[0], m[1], m[2], m[3]);
    gl.glColorMask(m[0], m[1], m[2], m[3]);
  };
  changes.undo([set_mask, mask] { set_mask(mask); });
  set_mask({GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE});
  return prepare_triangle(changes);
}

/// Turns what OpenGL ES 2 drew, at the start of `texels`, into four floats each.
void widen(std::byte* texels, std::size_t count, bool depth) {
  while (count-- > 0) {
    std::array<std::uint8_t, 4> bytes{};
    std::memcpy(bytes.data(), texels + count * 4, 4);
    std::array<float, 4> wide{};
    for (std::size_t i = 0; i < 4; ++i) wide[i] = static_cast<float>(bytes[i]) / 0xFF;
    if (depth) wide[0] = static_cast<float>(bytes[0] << 16 | bytes[1] << 8 | bytes[2]) / 0xFFFFFF;
    std::memcpy(texels + count * kWideBytes, wide.data(), kWideBytes);
  }
}

Problem run(Access& gl, const Plane& plane, Canvas& canvas, bool measures) {
  const GLuint program = program_for(gl, source_for(gl, plane, canvas.texels, measures));
  if (program == 0) return "this driver's shaders cannot sample it";
  const bool computes = gl.driver.version >= 31;
  const Extent size = plane.extent;
  const std::size_t pitch = kWideBytes * size.width;
  const auto band =
      static_cast<GLsizei>(std::clamp<std::size_t>(kBandBytes / pitch, 1, size.height));
  const GLint unit = gl.integer(GL_ACTIVE_TEXTURE) - GL_TEXTURE0;

  Changes changes(gl);
  Problem problem = computes ? prepare_dispatch(changes, pitch * band)
                             : prepare_draw(changes, {size.width, band, 1});
  if (problem == nullptr) problem = use_program(changes, program);
  if (problem == nullptr) problem = bind_plainly(changes, plane, canvas.texels, unit);
  if (problem != nullptr) return problem;
  changes.unblock();
  gl.glUniform1i(gl.glGetUniformLocation(program, "source"), unit);
  // Not every kind of texture has every setting.
  gl.take_errors();

  auto layer = static_cast<GLfloat>(plane.layer);
  if (plane.storage.target == GL_TEXTURE_3D)
    layer = (layer + .5F) / static_cast<GLfloat>(size.depth);
  const Packing packing = wide_packing(canvas.texels);
  const auto staged = computes ? nullptr : staging(pitch * band);
  canvas.set_source(size);
  for (GLint first = 0; first < size.height; first += band) {
    const GLsizei count = std::min(band, size.height - first);
    gl.glUniform4f(gl.glGetUniformLocation(program, "place"), static_cast<GLfloat>(size.width),
                   static_cast<GLfloat>(size.height), static_cast<GLfloat>(first), layer);
    if (computes) {
      gl.glDispatchCompute((size.width + kGroupWidth - 1) / kGroupWidth, count, 1);
      gl.glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
      const void* rows = gl.glMapBufferRange(
          GL_SHADER_STORAGE_BUFFER, 0, static_cast<GLsizeiptr>(pitch * count), GL_MAP_READ_BIT);
      if (rows == nullptr) return kNotSampled;
      canvas.take(packing, static_cast<const std::byte*>(rows), first, count);
      gl.glUnmapBuffer(GL_SHADER_STORAGE_BUFFER);
      continue;
    }
    gl.glDrawArrays(GL_TRIANGLES, 0, 3);
    if (gl.driver.version >= 30) {
      gl.glReadPixels(0, 0, size.width, count, GL_RGBA_INTEGER, GL_UNSIGNED_INT, staged.get());
    } else {
      gl.glReadPixels(0, 0, size.width, count, GL_RGBA, GL_UNSIGNED_BYTE, staged.get());
      widen(staged.get(), pitch * count / kWideBytes, plane.aspect == FRAMESCOPE_ASPECT_DEPTH);
    }
    canvas.take(packing, staged.get(), first, count);
  }
  return nullptr;
}

}  // namespace

Problem sample(Access& gl, const Plane& plane, Canvas& canvas) {
  if (!gl.driver.at_least(43, 20)) return "that takes a newer version of GL";
  if (plane.aspect == FRAMESCOPE_ASPECT_STENCIL && gl.driver.version < 31)
    return "this driver cannot read stencil";
  if (plane.aspect == FRAMESCOPE_ASPECT_COLOR && gl.driver.version < 30 &&
      canvas.texels.component != FRAMESCOPE_UNORM8)
    return "OpenGL ES 2 cannot read this format exactly";
  const Problem problem = run(gl, plane, canvas, false);
  return gl.failed() && problem == nullptr ? kNotSampled : problem;
}

Problem measure(Access& gl, Plane& plane) {
  if (plane.storage.target != GL_TEXTURE_2D && plane.storage.target != GL_TEXTURE_EXTERNAL_OES)
    return nullptr;
  if (gl.driver.version < 30) return "OpenGL ES 2 does not tell the size of an EGLImage";
  std::array<GLsizei, 2> size{};
  Plane corner = plane;
  corner.extent = {1, 1, 1};
  // Floats are copied bit for bit, so they can carry the size.
  Canvas canvas({FRAMESCOPE_FLOAT32, 2}, corner.extent, size.data());
  Changes changes(gl);
  changes.pack_plainly();
  const Problem problem = run(gl, corner, canvas, true);
  if (problem != nullptr) return problem;
  if (size[0] == 0 || size[1] == 0) return "this driver does not tell the size of an EGLImage";
  plane.extent = {size[0], size[1], 1};
  return nullptr;
}

}  // namespace framescope::gl::readback
