// Learns what a context offers for reading, and borrows its state.
#include "gl/readback/access.h"

#include <utility>

namespace framescope::gl::readback {
namespace {

constexpr Problem kDeleted = "it, or what is bound in its place, has been deleted";

GLenum binding_of(GLenum target) {
  switch (target) {
#define FRAMESCOPE_BINDING(shape) \
  case GL_TEXTURE_##shape:        \
    return GL_TEXTURE_BINDING_##shape;
    FRAMESCOPE_BINDING(1D)
    FRAMESCOPE_BINDING(2D)
    FRAMESCOPE_BINDING(3D)
    FRAMESCOPE_BINDING(RECTANGLE)
    FRAMESCOPE_BINDING(CUBE_MAP)
    FRAMESCOPE_BINDING(1D_ARRAY)
    FRAMESCOPE_BINDING(2D_ARRAY)
    FRAMESCOPE_BINDING(CUBE_MAP_ARRAY)
    FRAMESCOPE_BINDING(2D_MULTISAMPLE)
    FRAMESCOPE_BINDING(2D_MULTISAMPLE_ARRAY)
    FRAMESCOPE_BINDING(BUFFER)
    FRAMESCOPE_BINDING(EXTERNAL_OES)
#undef FRAMESCOPE_BINDING
    case GL_RENDERBUFFER:
      return GL_RENDERBUFFER_BINDING;
    case GL_ARRAY_BUFFER:
      return GL_ARRAY_BUFFER_BINDING;
    case GL_PIXEL_PACK_BUFFER:
      return GL_PIXEL_PACK_BUFFER_BINDING;
    case GL_PIXEL_UNPACK_BUFFER:
      return GL_PIXEL_UNPACK_BUFFER_BINDING;
    case GL_SHADER_STORAGE_BUFFER:
      return GL_SHADER_STORAGE_BUFFER_BINDING;
    default:
      // The copy targets are their own queries.
      return target;
  }
}

Problem bind(Changes& changes, signature::glBindTexture* bind_name, signature::glIsTexture* exists,
             GLenum target, GLuint name) {
  const GLuint bound = changes.gl.integer(binding_of(target));
  if (bound == name) return nullptr;
  if (bound != 0 && exists(bound) == GL_FALSE) return kDeleted;
  changes.undo([=] { bind_name(target, bound); });
  bind_name(target, name);
  return nullptr;
}

void reset_pixel_transfer(Changes& changes) {
  const Access& gl = changes.gl;
  const auto reset = [&](GLenum name, GLfloat plain) {
    GLfloat value = plain;
    gl.glGetFloatv(name, &value);
    if (value == plain) return;
    changes.undo([&gl, name, value] { gl.glPixelTransferf(name, value); });
    gl.glPixelTransferf(name, plain);
  };
  for (const GLenum name :
       {GL_RED_SCALE, GL_GREEN_SCALE, GL_BLUE_SCALE, GL_ALPHA_SCALE, GL_DEPTH_SCALE})
    reset(name, 1);
  for (const GLenum name : {GL_RED_BIAS, GL_GREEN_BIAS, GL_BLUE_BIAS, GL_ALPHA_BIAS, GL_DEPTH_BIAS,
                            GL_INDEX_SHIFT, GL_INDEX_OFFSET, GL_MAP_COLOR, GL_MAP_STENCIL})
    reset(name, 0);
}

}  // namespace

Access::Access(const Driver& described, const Loader& load) : driver(described) {
#define FRAMESCOPE_LOAD(name, suffix) \
  name = reinterpret_cast<signature::name*>(load((std::string(#name) + (suffix)).c_str()))
#define FRAMESCOPE_LOAD_CORE(name) name = reinterpret_cast<signature::name*>(load(#name));
  FRAMESCOPE_READBACK_FUNCTIONS(FRAMESCOPE_LOAD_CORE)
#undef FRAMESCOPE_LOAD_CORE

  const auto has = [this](const char* name) { return driver.offers(name); };
  const auto either = [&](const std::string& name) {
    if (driver.offers("GL_OES_" + name)) return "OES";
    return driver.offers("GL_EXT_" + name) ? "EXT" : nullptr;
  };
  constexpr int kNever = 99;
  const bool forward = driver.at_least(30, kNever) &&
                       (integer(GL_CONTEXT_FLAGS) & GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT) != 0;
  legacy = !es && !forward && !driver.core_profile &&
           (driver.version != 31 || has("GL_ARB_compatibility"));
  has_debug_output = driver.at_least(43, 32) || has("GL_KHR_debug");
  has_blits = driver.at_least(30, 30) || has("GL_ARB_framebuffer_object");
  has_framebuffers = has_blits || driver.at_least(kNever, 20);
  has_pack_buffer = driver.at_least(21, 30) || has("GL_NV_pixel_buffer_object");
  has_srgb_switch = driver.at_least(30, kNever) || has("GL_ARB_framebuffer_sRGB") ||
                    has("GL_EXT_sRGB_write_control");
  has_viewport_array = driver.at_least(41, kNever) || has("GL_ARB_viewport_array") ||
                       (driver.at_least(kNever, 32) && has("GL_OES_viewport_array"));
  has_level_queries = driver.at_least(10, 31);
  has_sub_image = driver.at_least(45, kNever) || has("GL_ARB_get_texture_sub_image");
  has_copy_image = has_indexed_masks = driver.at_least(kNever, 32);
  has_buffer_mapping = has_vertex_arrays = has_occlusion_queries = driver.at_least(30, 30);
  reads_depth = !es || has("GL_NV_read_depth");
  reads_stencil = !es || has("GL_NV_read_stencil");
  reads_bgra = !es || has("GL_EXT_read_format_bgra");

  if (driver.at_least(10, 30) || has("GL_NV_pack_subimage"))
    pack_settings = {GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS};
  if (!es) {
    pack_settings.insert(pack_settings.end(),
                         {GL_PACK_SWAP_BYTES, GL_PACK_IMAGE_HEIGHT, GL_PACK_SKIP_IMAGES});
  }
  if (has("GL_MESA_pack_invert")) pack_settings.push_back(GL_PACK_INVERT_MESA);
  if (has("GL_ANGLE_pack_reverse_row_order"))
    pack_settings.push_back(GL_PACK_REVERSE_ROW_ORDER_ANGLE);

  if (!driver.at_least(30, kNever)) {
    FRAMESCOPE_LOAD(glBeginConditionalRender, "NV");
    FRAMESCOPE_LOAD(glEndConditionalRender, "NV");
  }
  if (es && driver.version >= 30 && driver.version < 32) {
    if (const char* suffix = either("copy_image")) {
      has_copy_image = true;
      FRAMESCOPE_LOAD(glCopyImageSubData, suffix);
    }
    if (const char* suffix = either("draw_buffers_indexed")) {
      has_indexed_masks = true;
      FRAMESCOPE_LOAD(glColorMaski, suffix);
    }
  }
  if (es && driver.version < 30) {
    has_buffer_mapping = has("GL_EXT_map_buffer_range");
    FRAMESCOPE_LOAD(glMapBufferRange, "EXT");
    FRAMESCOPE_LOAD(glUnmapBuffer, "OES");
    has_vertex_arrays = has("GL_OES_vertex_array_object");
    FRAMESCOPE_LOAD(glGenVertexArrays, "OES");
    FRAMESCOPE_LOAD(glBindVertexArray, "OES");
    FRAMESCOPE_LOAD(glDeleteVertexArrays, "OES");
    has_occlusion_queries = has("GL_EXT_occlusion_query_boolean");
    FRAMESCOPE_LOAD(glGetQueryiv, "EXT");
  }
#undef FRAMESCOPE_LOAD
}

GLint Access::integer(GLenum name) const {
  GLint value = 0;
  glGetIntegerv(name, &value);
  return value;
}

GLenum Access::take_errors() const {
  const GLenum first = glGetError();
  // A driver may keep several flags, and a lost context never clears its own.
  for (int left = 8; first != GL_NO_ERROR && left > 0 && glGetError() != GL_NO_ERROR;) --left;
  return first;
}

Changes::~Changes() {
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) (*step)();
}

void Changes::enable(GLenum capability, bool on) {
  if ((gl.glIsEnabled(capability) != GL_FALSE) == on) return;
  undo([back = on ? gl.glDisable : gl.glEnable, capability] { back(capability); });
  (on ? gl.glEnable : gl.glDisable)(capability);
}

void Changes::pack_plainly() {
  const auto store = [this](GLenum name, GLint plain) {
    const GLint value = gl.integer(name);
    if (value == plain) return;
    undo([this, name, value] { gl.glPixelStorei(name, value); });
    gl.glPixelStorei(name, plain);
  };
  store(GL_PACK_ALIGNMENT, 1);
  for (const GLenum name : gl.pack_settings) store(name, 0);
  if (const GLuint buffer = gl.has_pack_buffer ? gl.integer(GL_PIXEL_PACK_BUFFER_BINDING) : 0) {
    undo([this, buffer] { gl.glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer); });
    gl.glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  }
  // Desktop GL leaves sRGB values alone with this off. OpenGL ES decodes what it blits either way.
  if (gl.has_srgb_switch) enable(GL_FRAMEBUFFER_SRGB, gl.es);
  if (gl.legacy) reset_pixel_transfer(*this);
  if (gl.es || gl.driver.version < 30) return;
  if (const GLenum clamp = gl.integer(GL_CLAMP_READ_COLOR); clamp != GL_FALSE) {
    undo([this, clamp] { gl.glClampColor(GL_CLAMP_READ_COLOR, clamp); });
    gl.glClampColor(GL_CLAMP_READ_COLOR, GL_FALSE);
  }
}

void Changes::unblock() {
  if (!gl.has_viewport_array) {
    enable(GL_SCISSOR_TEST, false);
  } else if (gl.glIsEnabledi(GL_SCISSOR_TEST, 0) != GL_FALSE) {
    undo([this] { gl.glEnablei(GL_SCISSOR_TEST, 0); });
    gl.glDisablei(GL_SCISSOR_TEST, 0);
  }
  if (gl.driver.version >= 30) enable(GL_RASTERIZER_DISCARD, false);
  if (gl.condition.query == 0) return;
  undo([this, condition = gl.condition] {
    gl.glBeginConditionalRender(condition.query, condition.mode);
    gl.condition = condition;
  });
  gl.condition = {};
  gl.glEndConditionalRender();
}

void Changes::bind_framebuffer(GLenum target, GLuint name) {
  if (!gl.has_framebuffers) return;
  if (!gl.has_blits) target = GL_FRAMEBUFFER;
  const GLuint bound = gl.integer(target == GL_READ_FRAMEBUFFER ? GL_READ_FRAMEBUFFER_BINDING
                                                                : GL_DRAW_FRAMEBUFFER_BINDING);
  if (bound == name) return;
  undo([this, target, bound] { gl.glBindFramebuffer(target, bound); });
  gl.glBindFramebuffer(target, name);
}

Problem Changes::bind_texture(GLenum target, GLuint name) {
  return bind(*this, gl.glBindTexture, gl.glIsTexture, target, name);
}

Problem Changes::bind_renderbuffer(GLuint name) {
  return bind(*this, gl.glBindRenderbuffer, gl.glIsRenderbuffer, GL_RENDERBUFFER, name);
}

Problem Changes::bind_buffer(GLenum target, GLuint name) {
  return bind(*this, gl.glBindBuffer, gl.glIsBuffer, target, name);
}

void Changes::set_texture(GLenum target, GLenum name, GLint value) {
  const auto wanted = static_cast<GLfloat>(value);
  GLfloat before = wanted;
  gl.glGetTexParameterfv(target, name, &before);
  if (before == wanted) return;
  undo([this, target, name, before] { gl.glTexParameterf(target, name, before); });
  gl.glTexParameterf(target, name, wanted);
}

void Changes::isolate_level(GLenum target, GLint level) {
  const bool has_range = gl.driver.version >= 30 && target != GL_TEXTURE_EXTERNAL_OES;
  if (has_range) {
    set_texture(target, GL_TEXTURE_BASE_LEVEL, level);
    set_texture(target, GL_TEXTURE_MAX_LEVEL, level);
  }
  // Without a range, drawing at the level's own size is what selects it.
  set_texture(target, GL_TEXTURE_MIN_FILTER,
              has_range || level == 0 ? GL_NEAREST : GL_NEAREST_MIPMAP_NEAREST);
  set_texture(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

GLuint Changes::make(signature::glGenTextures* generate, signature::glDeleteTextures* remove) {
  GLuint name = 0;
  generate(1, &name);
  undo([remove, name] { remove(1, &name); });
  return name;
}

}  // namespace framescope::gl::readback
