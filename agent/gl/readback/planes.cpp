// The routes to a plane's texels, in the order they are tried:
//
// 1. Desktop GL hands over any texture that has one sample.
// 2. What can be attached is read through a framebuffer of our own. It is first blitted to a copy,
//    if that resolves it, reduces it on a GPU, or makes a texture of what glReadPixels refuses.
// 3. A shader samples the rest.
#include "gl/readback/planes.h"

#include <algorithm>

#include "gl/readback/sampling.h"

namespace framescope::gl::readback {
namespace {

constexpr Problem kRefused = "the driver refused";
constexpr Problem kNotAttachable = "it cannot be attached to a framebuffer";
/// The most that is read at once only to be converted.
constexpr std::size_t kMostStagingBytes = 512U << 20;

/// By framescope_aspect.
constexpr std::array<GLbitfield, 3> kBlitMasks = {GL_COLOR_BUFFER_BIT, GL_DEPTH_BUFFER_BIT,
                                                  GL_STENCIL_BUFFER_BIT};

bool is_layered(GLenum target) {
  return target == GL_TEXTURE_3D || target == GL_TEXTURE_1D_ARRAY ||
         target == GL_TEXTURE_2D_ARRAY || target == GL_TEXTURE_CUBE_MAP_ARRAY ||
         target == GL_TEXTURE_2D_MULTISAMPLE_ARRAY;
}

GLenum color_format(GLint red, GLint alpha, bool floats, bool srgb) {
  if (floats) return red > 16 ? GL_RGBA32F : GL_RGBA16F;
  if (red > 10) return GL_RGBA16;
  if (red == 10) return GL_RGB10_A2;
  if (red == 5) return alpha > 0 ? GL_RGB5_A1 : GL_RGB565;
  if (red == 4) return GL_RGBA4;
  if (srgb) return alpha > 0 ? GL_SRGB8_ALPHA8 : GL_SRGB8;
  return alpha > 0 ? GL_RGBA8 : GL_RGB8;
}

GLenum depth_format(GLint depth, GLint stencil, bool floats) {
  if (depth == 0) return stencil > 0 ? GL_STENCIL_INDEX8 : 0;
  if (floats) return stencil > 0 ? GL_DEPTH32F_STENCIL8 : GL_DEPTH_COMPONENT32F;
  if (stencil > 0) return GL_DEPTH24_STENCIL8;
  if (depth <= 16) return GL_DEPTH_COMPONENT16;
  return depth <= 24 ? GL_DEPTH_COMPONENT24 : GL_DEPTH_COMPONENT32;
}

/// Of the bound framebuffer for reading; 0 if nothing is attached there.
GLint attached(const Access& gl, GLenum attachment, GLenum name) {
  GLint value = GL_NONE;
  gl.glGetFramebufferAttachmentParameteriv(GL_READ_FRAMEBUFFER, attachment,
                                           GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, &value);
  if (value != GL_NONE)
    gl.glGetFramebufferAttachmentParameteriv(GL_READ_FRAMEBUFFER, attachment, name, &value);
  return value;
}

/// Which of the screen's colour buffers to read. OpenGL ES has only one, whatever the surface.
GLenum screen_buffer(const Access& gl, const Plane& plane) {
  if (gl.es) return GL_BACK;
  if (plane.storage.target == GL_FRONT) return GL_FRONT_LEFT;
  const bool has_back = gl.driver.version < 30 ||
                        attached(gl, GL_BACK_LEFT, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) != 0;
  return has_back ? GL_BACK_LEFT : GL_FRONT_LEFT;
}

Problem describe_screen(Access& gl, Plane& plane) {
  Changes changes(gl);
  changes.bind_framebuffer(GL_READ_FRAMEBUFFER, 0);
  changes.bind_framebuffer(GL_DRAW_FRAMEBUFFER, 0);
  plane.extent = {plane.storage.extent.width, plane.storage.extent.height, 1};
  plane.multisampled = gl.integer(GL_SAMPLE_BUFFERS) > 0;
  const bool color = plane.aspect == FRAMESCOPE_ASPECT_COLOR;
  if (gl.driver.version < 30) {
    plane.format =
        color ? color_format(gl.integer(GL_RED_BITS), gl.integer(GL_ALPHA_BITS), false, false)
              : depth_format(gl.integer(GL_DEPTH_BITS), gl.integer(GL_STENCIL_BITS), false);
    return nullptr;
  }
  const GLenum buffer = color ? screen_buffer(gl, plane) : GL_DEPTH;
  const bool floats = attached(gl, buffer, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == GL_FLOAT;
  plane.format =
      color
          ? color_format(attached(gl, buffer, GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE),
                         attached(gl, buffer, GL_FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE), floats,
                         attached(gl, buffer, GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == GL_SRGB)
          : depth_format(attached(gl, GL_DEPTH, GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE),
                         attached(gl, GL_STENCIL, GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE), floats);
  return nullptr;
}

Problem describe_renderbuffer(Access& gl, Plane& plane) {
  Changes changes(gl);
  if (const Problem problem = changes.bind_renderbuffer(plane.storage.name)) return problem;
  const auto ask = [&gl](GLenum name) {
    GLint value = 0;
    gl.glGetRenderbufferParameteriv(GL_RENDERBUFFER, name, &value);
    return value;
  };
  plane.extent = {ask(GL_RENDERBUFFER_WIDTH), ask(GL_RENDERBUFFER_HEIGHT), 1};
  plane.multisampled = gl.has_blits && ask(GL_RENDERBUFFER_SAMPLES) > 0;
  plane.format = sized_format(ask(GL_RENDERBUFFER_INTERNAL_FORMAT), GL_UNSIGNED_BYTE, gl.es);
  // A driver may give more bits than were asked for, and a blit needs the same on both sides.
  if (const GLint depth = ask(GL_RENDERBUFFER_DEPTH_SIZE); depth > 0 && !has_stencil(plane.format))
    plane.format = depth_format(depth, 0, plane.format == GL_DEPTH_COMPONENT32F);
  return nullptr;
}

Problem describe_texture(Access& gl, Plane& plane) {
  const Storage& storage = plane.storage;
  plane.format = storage.format;
  plane.multisampled = storage.target == GL_TEXTURE_2D_MULTISAMPLE ||
                       storage.target == GL_TEXTURE_2D_MULTISAMPLE_ARRAY;
  if (!gl.has_level_queries || storage.target == GL_TEXTURE_EXTERNAL_OES) {
    if (plane.level >= storage.levels) return nullptr;
    // Only an EGLImage has a size but no format, or neither.
    if (plane.format == 0) plane.format = GL_RGBA8;
    if (storage.extent.width == 0) return measure(gl, plane);
    const auto halved = [&plane](GLsizei side) { return std::max(side >> plane.level, 1); };
    plane.extent = {halved(storage.extent.width), halved(storage.extent.height),
                    storage.target == GL_TEXTURE_3D ? halved(storage.extent.depth)
                                                    : std::max(storage.extent.depth, 1)};
  } else {
    Changes changes(gl);
    if (const Problem problem = changes.bind_texture(storage.target, storage.name)) return problem;
    const auto ask = [&](GLenum name) {
      GLint value = 0;
      gl.glGetTexLevelParameteriv(plane.image_target(), plane.level, name, &value);
      return value;
    };
    plane.extent = {ask(GL_TEXTURE_WIDTH), ask(GL_TEXTURE_HEIGHT), ask(GL_TEXTURE_DEPTH)};
    if (storage.target == GL_TEXTURE_1D_ARRAY)
      plane.extent = {plane.extent.width, 1, plane.extent.height};
    const GLenum given = ask(GL_TEXTURE_INTERNAL_FORMAT);
    const GLenum sized = sized_format(given, GL_UNSIGNED_BYTE, gl.es);
    if (sized == given || plane.format == 0) plane.format = sized;
    if (given == GL_DEPTH_COMPONENT && ask(GL_TEXTURE_DEPTH_SIZE) > 0) {
      const bool floats = gl.driver.version >= 30 && ask(GL_TEXTURE_DEPTH_TYPE) == GL_FLOAT;
      plane.format = depth_format(ask(GL_TEXTURE_DEPTH_SIZE), 0, floats);
    }
  }
  if (storage.target == GL_TEXTURE_CUBE_MAP) plane.extent.depth = 6;
  return nullptr;
}

Problem attach(Changes& changes, GLenum target, const Plane& plane) {
  Access& gl = changes.gl;
  if (!gl.has_framebuffers) return kNotAttachable;
  if (!gl.has_blits) target = GL_FRAMEBUFFER;
  changes.bind_framebuffer(target, changes.make(gl.glGenFramebuffers, gl.glDeleteFramebuffers));
  const Storage& storage = plane.storage;
  const auto attach_at = [&](GLenum at) {
    if (storage.target == GL_RENDERBUFFER) {
      gl.glFramebufferRenderbuffer(target, at, GL_RENDERBUFFER, storage.name);
    } else if (storage.target == GL_TEXTURE_1D) {
      gl.glFramebufferTexture1D(target, at, GL_TEXTURE_1D, storage.name, plane.level);
    } else if (!is_layered(storage.target)) {
      gl.glFramebufferTexture2D(target, at, plane.image_target(), storage.name, plane.level);
    } else if (gl.has_blits) {
      gl.glFramebufferTextureLayer(target, at, storage.name, plane.level, plane.layer);
    }
  };
  if (plane.aspect == FRAMESCOPE_ASPECT_COLOR) {
    attach_at(GL_COLOR_ATTACHMENT0);
  } else {
    // Some drivers take a packed format only for both at once.
    if (depth_bits(plane.format) != 0) attach_at(GL_DEPTH_ATTACHMENT);
    if (has_stencil(plane.format)) attach_at(GL_STENCIL_ATTACHMENT);
    // Before OpenGL 4.1, naming a colour buffer that is not there makes a framebuffer incomplete.
    if (!gl.es && gl.driver.version < 41) {
      Changes both(gl);
      const GLuint name = gl.integer(target == GL_READ_FRAMEBUFFER ? GL_READ_FRAMEBUFFER_BINDING
                                                                   : GL_DRAW_FRAMEBUFFER_BINDING);
      both.bind_framebuffer(GL_READ_FRAMEBUFFER, name);
      both.bind_framebuffer(GL_DRAW_FRAMEBUFFER, name);
      gl.glReadBuffer(GL_NONE);
      gl.glDrawBuffer(GL_NONE);
    }
  }
  const bool complete = gl.glCheckFramebufferStatus(target) == GL_FRAMEBUFFER_COMPLETE;
  return gl.failed() || !complete ? kNotAttachable : nullptr;
}

Problem bind_for_reading(Changes& changes, const Plane& plane) {
  if (!plane.is_screen()) return attach(changes, GL_READ_FRAMEBUFFER, plane);
  Access& gl = changes.gl;
  changes.bind_framebuffer(GL_READ_FRAMEBUFFER, 0);
  if (plane.aspect != FRAMESCOPE_ASPECT_COLOR || !gl.driver.at_least(10, 30)) return nullptr;
  const GLenum before = gl.integer(GL_READ_BUFFER);
  const GLenum wanted = screen_buffer(gl, plane);
  if (before == wanted || (before == GL_BACK && wanted == GL_BACK_LEFT)) return nullptr;
  changes.undo([&gl, before] { gl.glReadBuffer(before); });
  gl.glReadBuffer(wanted);
  return nullptr;
}

/// What to ask glReadPixels for, with the plane bound. OpenGL ES allows few choices.
Packing packing_for(const Access& gl, const Plane& plane, const Texels& texels) {
  using Numbers = Packing::Numbers;
  if (plane.aspect == FRAMESCOPE_ASPECT_STENCIL) {
    // In OpenGL ES 2, Mesa gives stencil only with depth.
    const bool packed = !gl.driver.at_least(10, 30) && depth_bits(plane.format) == 24 &&
                        gl.driver.offers("GL_NV_read_depth_stencil");
    return packed ? Packing{GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, Numbers::kWords}
                  : Packing{GL_STENCIL_INDEX, GL_UNSIGNED_BYTE};
  }
  if (plane.aspect == FRAMESCOPE_ASPECT_DEPTH) {
    const int bits = depth_bits(plane.format);
    if (bits == 16) return {GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT};
    if (bits == 24) return {GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, Numbers::kDepth24};
    if (plane.format != GL_DEPTH_COMPONENT32) return {GL_DEPTH_COMPONENT, GL_FLOAT};
    return {GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, Numbers::kDepth32};
  }
  Packing packing = exact_packing(texels);
  const Packing own = {gl.driver.at_least(41, 20)
                           ? static_cast<GLenum>(gl.integer(GL_IMPLEMENTATION_COLOR_READ_FORMAT))
                           : GL_RGBA,
                       packing.type};
  if (texels.component == FRAMESCOPE_UNORM8 && texels.channels >= 3) {
    const bool swapped = own.format == GL_BGRA && gl.reads_bgra && texels.from == Texels{}.from;
    return {static_cast<GLenum>(swapped ? GL_BGRA : GL_RGBA), GL_UNSIGNED_BYTE};
  }
  if (!gl.es) return packing;
  if (own.format == packing.format &&
      own.type == static_cast<GLenum>(gl.integer(GL_IMPLEMENTATION_COLOR_READ_TYPE)))
    return packing;
  if (texels.is_integer() || texels.is_float()) return wide_packing(texels);
  if (plane.format == GL_RGB10_A2 || plane.format == GL_RGB10)
    return {GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV, Numbers::k1010102};
  packing.format = GL_RGBA;
  return packing;
}

bool can_read_pixels(const Access& gl, const Plane& plane) {
  if (plane.aspect == FRAMESCOPE_ASPECT_DEPTH) return gl.reads_depth;
  if (plane.aspect == FRAMESCOPE_ASPECT_STENCIL) return gl.reads_stencil;
  // OpenGL ES has no switch for clamping, and Mesa clamps negative values to 0.
  return !gl.es || !format_name(plane.format).ends_with("_SNORM");
}

/// Mesa decodes these when they are uploaded, and its glGetTexImage then gives rubbish.
bool is_mobile_compression(GLenum format) {
  const std::string name = format_name(format);
  return name.find("ETC") != std::string::npos || name.ends_with("EAC") || name.starts_with("ASTC");
}

Problem read_copy(Access& gl, const Plane& plane, Extent size, Canvas& canvas) {
  Changes changes(gl);
  Plane copy;
  copy.storage.target = can_read_pixels(gl, plane) ? GL_RENDERBUFFER : GL_TEXTURE_2D;
  copy.aspect = plane.aspect;
  copy.format = plane.format;
  copy.extent = size;
  if (const Problem problem = attach_scratch(changes, copy)) return problem;
  changes.unblock();
  gl.glBlitFramebuffer(0, 0, plane.extent.width, plane.extent.height, 0, 0, size.width, size.height,
                       kBlitMasks[plane.aspect], GL_NEAREST);
  if (gl.failed()) return "the driver refused to copy it";
  return read_plane(gl, copy, canvas);
}

Problem read_attached(Access& gl, const Plane& plane, Canvas& canvas) {
  const bool readable = can_read_pixels(gl, plane);
  const bool shrinks = !gl.driver.software && plane.extent.width > canvas.size.width;
  const bool copies =
      gl.has_blits && (plane.multisampled || shrinks || (!readable && !plane.is_texture()));
  if (!readable && !copies) return "this driver cannot read depth or stencil buffers";
  Changes changes(gl);
  if (const Problem problem = bind_for_reading(changes, plane)) return problem;
  if (copies) {
    // One blit cannot both resolve and scale.
    const Extent whole = {plane.extent.width, plane.extent.height, 1};
    const Problem problem =
        read_copy(gl, plane, shrinks && !plane.multisampled ? canvas.size : whole, canvas);
    // glReadPixels resolves a screen by itself.
    if (problem == nullptr || !readable || (plane.multisampled && !plane.is_screen()))
      return problem;
  }
  canvas.set_source(plane.extent);
  return read_pixels(gl, packing_for(gl, plane, canvas.texels), plane.extent, canvas);
}

Problem get_texture_image(Access& gl, const Plane& plane, Canvas& canvas, WholeLevel* whole) {
  Packing packing = exact_packing(canvas.texels);
  if (plane.aspect == FRAMESCOPE_ASPECT_DEPTH) packing.format = GL_DEPTH_COMPONENT;
  const Storage& storage = plane.storage;
  const Extent extent = plane.extent;
  const std::size_t bytes = packing.bytes() * extent.width * extent.height;
  canvas.set_source(extent);
  Changes changes(gl);
  if (const Problem problem = changes.bind_texture(storage.target, storage.name)) return problem;

  const bool layered = is_layered(storage.target);
  if (layered && (!gl.has_sub_image || storage.name == 0)) {
    if (bytes * extent.depth > kMostStagingBytes) return "this driver gives its layers only whole";
    WholeLevel own;
    if (whole == nullptr) whole = &own;
    if (whole->level != plane.level || whole->aspect != plane.aspect) {
      *whole = {-1, plane.aspect, std::vector<std::byte>(bytes * extent.depth)};
      gl.glGetTexImage(storage.target, plane.level, packing.format, packing.type,
                       whole->bytes.data());
      if (gl.failed()) return kRefused;
      whole->level = plane.level;
    }
    canvas.take(packing, whole->bytes.data() + bytes * plane.layer, 0, extent.height);
    return nullptr;
  }

  const auto staged = canvas.takes_directly(packing) ? nullptr : staging(bytes);
  void* into = staged ? staged.get() : canvas.data;
  if (layered) {
    const bool lines = storage.target == GL_TEXTURE_1D_ARRAY;
    gl.glGetTextureSubImage(storage.name, plane.level, 0, lines ? plane.layer : 0,
                            lines ? 0 : plane.layer, extent.width, extent.height, 1, packing.format,
                            packing.type, static_cast<GLsizei>(bytes), into);
  } else {
    gl.glGetTexImage(plane.image_target(), plane.level, packing.format, packing.type, into);
  }
  if (gl.failed()) return kRefused;
  if (staged) canvas.take(packing, staged.get(), 0, extent.height);
  return nullptr;
}

}  // namespace

GLenum Plane::image_target() const {
  return storage.target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + layer
                                               : storage.target;
}

Problem describe(Access& gl, Plane& plane) {
  plane.extent = {};
  if (plane.is_screen()) return describe_screen(gl, plane);
  const GLuint name = plane.storage.name;
  const bool texture = plane.is_texture();
  if (name != 0 && (texture ? gl.glIsTexture : gl.glIsRenderbuffer)(name) == GL_FALSE)
    return "it has been deleted";
  const Problem problem = texture ? describe_texture(gl, plane) : describe_renderbuffer(gl, plane);
  // Asking about a level or a face that cannot exist is an error.
  if (gl.failed()) plane.extent = {};
  return problem;
}

Problem attach_scratch(Changes& changes, Plane& scratch) {
  Access& gl = changes.gl;
  const Extent size = scratch.extent;
  GLuint& name = scratch.storage.name;
  if (scratch.is_texture()) {
    name = changes.make(gl.glGenTextures, gl.glDeleteTextures);
    Changes binding(gl);
    if (const Problem problem = binding.bind_texture(GL_TEXTURE_2D, name)) return problem;
    if (gl.driver.version >= 30) {
      gl.glTexStorage2D(GL_TEXTURE_2D, 1, scratch.format, size.width, size.height);
    } else {
      if (gl.has_pack_buffer) {
        if (const Problem problem = binding.bind_buffer(GL_PIXEL_UNPACK_BUFFER, 0)) return problem;
      }
      gl.glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, size.width, size.height, 0, GL_RGBA,
                      GL_UNSIGNED_BYTE, nullptr);
    }
  } else {
    name = changes.make(gl.glGenRenderbuffers, gl.glDeleteRenderbuffers);
    Changes binding(gl);
    if (const Problem problem = binding.bind_renderbuffer(name)) return problem;
    gl.glRenderbufferStorage(GL_RENDERBUFFER, scratch.format, size.width, size.height);
  }
  if (gl.failed()) return "the driver refused to make a copy of it";
  return attach(changes, GL_DRAW_FRAMEBUFFER, scratch);
}

Problem read_pixels(Access& gl, const Packing& packing, Extent source, const Canvas& canvas) {
  if (canvas.takes_directly(packing)) {
    gl.glReadPixels(0, 0, source.width, source.height, packing.format, packing.type, canvas.data);
    return gl.failed() ? kRefused : nullptr;
  }
  // Each read stalls a GPU. In software it is only a copy: there, a band that stays in the cache is
  // quickest, and rows that will be dropped are best not read.
  const std::size_t pitch = packing.bytes() * source.width;
  const bool skips = gl.driver.software && source.height > canvas.size.height;
  const std::size_t band_bytes = gl.driver.software ? 96U << 10 : kMostStagingBytes;
  const auto band = static_cast<GLsizei>(
      skips ? 1 : std::clamp<std::size_t>(band_bytes / pitch, 1, source.height));
  const auto rows = staging(pitch * band);
  for (GLint y = 0; y < (skips ? canvas.size.height : source.height); y += band) {
    const GLint first = skips ? canvas.source_row(y) : y;
    const GLsizei count = std::min(band, source.height - first);
    gl.glReadPixels(0, first, source.width, count, packing.format, packing.type, rows.get());
    if (y == 0 && gl.failed()) return kRefused;
    canvas.take(packing, rows.get(), first, count);
  }
  return gl.failed() ? kRefused : nullptr;
}

Problem read_plane(Access& gl, const Plane& plane, Canvas& canvas, WholeLevel* whole) {
  const bool plain_texture = plane.is_texture() && !plane.multisampled;
  if (plain_texture && is_mobile_compression(plane.format)) return sample(gl, plane, canvas);
  const bool gets = plain_texture && !gl.es && plane.aspect != FRAMESCOPE_ASPECT_STENCIL;
  const bool full = plane.extent.width == canvas.size.width;
  if (gets && full) return get_texture_image(gl, plane, canvas, whole);
  Problem problem = kNotAttachable;
  if (block_bytes(plane.format) == 0 && plane.storage.target != GL_TEXTURE_EXTERNAL_OES)
    problem = read_attached(gl, plane, canvas);
  if (problem == nullptr) return nullptr;
  if (gets) return get_texture_image(gl, plane, canvas, whole);
  return plain_texture && gl.es ? sample(gl, plane, canvas) : problem;
}

}  // namespace framescope::gl::readback
