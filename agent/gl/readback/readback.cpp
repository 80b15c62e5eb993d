// Hands what is read to the capture, and says what could not be.
#include "gl/readback/readback.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "gl/readback/planes.h"
#include "schema/protocol.h"

namespace framescope::gl {
namespace {

using namespace readback;

constexpr std::array kAspects = {FRAMESCOPE_ASPECT_COLOR, FRAMESCOPE_ASPECT_DEPTH,
                                 FRAMESCOPE_ASPECT_STENCIL};
constexpr std::array kAspectNames = {"colour", "depth", "stencil"};
/// Enough for the largest picture's side.
constexpr GLint kMostLevels = 16;

/// Readies the context for reading textures and attachments.
Problem begin_reading(Changes& changes) {
  Access& gl = changes.gl;
  if (gl.legacy && gl.integer(GL_LIST_INDEX) != 0) return "a display list was being compiled";
  changes.pack_plainly();
  // What shaders have stored need not be visible to reads otherwise.
  if (gl.driver.at_least(42, 31)) {
    gl.glMemoryBarrier(GL_TEXTURE_UPDATE_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT |
                       GL_TEXTURE_FETCH_BARRIER_BIT);
  }
  gl.take_errors();
  return nullptr;
}

Problem find_plane(Changes& changes, Plane& plane) {
  if (const Problem problem = begin_reading(changes)) return problem;
  if (plane.storage.target == GL_TEXTURE_BUFFER) return "it is a buffer";
  if (const Problem problem = describe(changes.gl, plane)) return problem;
  if (plane.extent.width <= 0 || plane.extent.height <= 0 || plane.layer >= plane.extent.depth)
    return "it has no such level or layer";
  return has_aspect(plane.format, plane.aspect) ? nullptr : "it has none";
}

std::string sentence(const Plane& plane, Problem problem) {
  std::string what = plane.is_texture() ? "a texture" : "a renderbuffer";
  if (plane.format != 0) what += " of format " + format_name(plane.format);
  return std::string("The ") + kAspectNames[plane.aspect] + " of " +
         (plane.is_screen() ? "the screen" : what) + " could not be read: " + problem + ".";
}

framescope_picture_info info_of(const Texels& texels, Extent size) {
  framescope_picture_info info{};
  info.component = texels.component;
  info.channels = texels.channels;
  info.width = size.width;
  info.height = size.height;
  info.flags = FRAMESCOPE_PICTURE_BOTTOM_UP;
  return info;
}

struct Kept {
  framescope_picture_id picture = 0;
  Problem problem = nullptr;
  /// The budget had room for its bytes.
  bool fitted = false;
};

Kept keep(Access& gl, framescope_context* out, const Plane& plane, framescope_purpose purpose,
          bool small, WholeLevel* whole = nullptr) {
  const Texels texels = texels_of(plane.format, plane.aspect);
  const Extent full = {plane.extent.width, plane.extent.height, 1};
  const Extent size = small ? reduced(full) : full;
  framescope_picture_info info = info_of(texels, size);
  if (size != full) info.flags |= FRAMESCOPE_PICTURE_REDUCED;
  void* room = framescope_capture_room(out, texels.bytes() * size.width * size.height, purpose);
  if (room != nullptr) {
    Canvas canvas(texels, size, room);
    if (const Problem problem = read_plane(gl, plane, canvas, whole)) return {0, problem};
  }
  info.data = room;
  return {framescope_capture_picture(out, &info, purpose), nullptr, room != nullptr};
}

// ---- Buffers ----

GLenum reading_target(const Access& gl) {
  return gl.driver.at_least(31, 30) ? GL_COPY_READ_BUFFER : GL_ARRAY_BUFFER;
}

/// Binds it for read_bound_buffer.
Problem open_buffer(Changes& changes, GLuint name, std::uint64_t& size) {
  Access& gl = changes.gl;
  if (gl.glIsBuffer(name) == GL_FALSE) return "it has been deleted";
  const GLenum target = reading_target(gl);
  if (const Problem problem = changes.bind_buffer(target, name)) return problem;
  GLint64 wide = 0;
  GLint narrow = 0;
  if (gl.driver.at_least(32, 30)) {
    gl.glGetBufferParameteri64v(target, GL_BUFFER_SIZE, &wide);
  } else {
    gl.glGetBufferParameteriv(target, GL_BUFFER_SIZE, &narrow);
  }
  size = wide + narrow;
  return nullptr;
}

Problem read_bound_buffer(Changes& changes, std::uint64_t offset, std::span<std::byte> into) {
  constexpr Problem kMapped = "the program had it mapped";
  Access& gl = changes.gl;
  if (into.empty()) return nullptr;
  GLenum target = reading_target(gl);
  auto start = static_cast<GLintptr>(offset);
  const auto bytes = static_cast<GLsizeiptr>(into.size());
  // llvmpipe waits for a buffer's writers anyway, and at a barrier for all its work.
  if (gl.driver.at_least(42, 31) && !gl.driver.llvmpipe)
    gl.glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  gl.take_errors();
  if (!gl.es) {
    gl.glGetBufferSubData(target, start, bytes, into.data());
    return gl.failed() ? kMapped : nullptr;
  }
  if (!gl.has_buffer_mapping) return "OpenGL ES 2 cannot read buffers";
  // A copy can be mapped even if the original is mapped for good, or was made unreadable.
  if (gl.driver.version >= 30) {
    const GLuint copy = changes.make(gl.glGenBuffers, gl.glDeleteBuffers);
    if (const Problem problem = changes.bind_buffer(GL_COPY_WRITE_BUFFER, copy)) return problem;
    gl.glBufferData(GL_COPY_WRITE_BUFFER, bytes, nullptr, GL_STREAM_READ);
    if (gl.failed()) return "the driver had no memory for a copy";
    gl.glCopyBufferSubData(target, GL_COPY_WRITE_BUFFER, std::exchange(start, 0), 0, bytes);
    if (gl.failed()) return kMapped;
    target = GL_COPY_WRITE_BUFFER;
  }
  const void* mapped = gl.glMapBufferRange(target, start, bytes, GL_MAP_READ_BIT);
  if (mapped == nullptr) return kMapped;
  std::memcpy(into.data(), mapped, into.size());
  gl.glUnmapBuffer(target);
  return nullptr;
}

// ---- Whole textures ----

framescope_shape shape_of(GLenum target) {
  switch (target) {
    case GL_TEXTURE_1D:
      return FRAMESCOPE_SHAPE_LINE;
    case GL_TEXTURE_1D_ARRAY:
      return FRAMESCOPE_SHAPE_LINE_ARRAY;
    case GL_TEXTURE_2D_ARRAY:
    case GL_TEXTURE_2D_MULTISAMPLE_ARRAY:
      return FRAMESCOPE_SHAPE_ARRAY;
    case GL_TEXTURE_CUBE_MAP:
      return FRAMESCOPE_SHAPE_CUBE;
    case GL_TEXTURE_CUBE_MAP_ARRAY:
      return FRAMESCOPE_SHAPE_CUBE_ARRAY;
    case GL_TEXTURE_3D:
      return FRAMESCOPE_SHAPE_VOLUME;
    case GL_TEXTURE_BUFFER:
      return FRAMESCOPE_SHAPE_BUFFER;
    default:
      return FRAMESCOPE_SHAPE_FLAT;
  }
}

/// Gathers a texture's planes.
class TextureReader {
 public:
  TextureReader(Access& access, framescope_context* out, const Storage& storage)
      : gl_(access), out_(out), storage_(storage), format_(storage.format) {}

  framescope_texture_id read(framescope_target_id target, const char* label) {
    Changes changes(gl_);
    Problem problem = begin_reading(changes);
    if (problem == nullptr)
      problem = storage_.target == GL_TEXTURE_BUFFER ? read_buffer_texels() : read_levels();
    if (problem != nullptr) miss(std::string("It could not be read: ") + problem + ".");
    if (planes_.empty()) miss("It has no storage.");

    const std::string format = format_ != 0 ? format_name(format_) : "";
    const Extent extent = levels_ > 0 ? extent_ : storage_.extent;
    framescope_texture_info info{};
    info.target = target;
    info.shape = shape_of(storage_.target);
    info.label = label;
    info.format = format.c_str();
    info.width = extent.width;
    info.height = extent.height;
    info.layers = extent.depth;
    info.levels = levels_;
    info.samples = storage_.samples;
    info.plane_count = planes_.size();
    info.planes = planes_.data();
    info.missing = missing_.empty() ? nullptr : missing_.c_str();
    return framescope_capture_texture(out_, &info);
  }

 private:
  void miss(std::string why) {
    if (missing_.empty()) missing_ = std::move(why);
  }

  Problem read_levels() {
    const GLenum target = storage_.target;
    const bool one_level = target == GL_BACK || target == GL_FRONT || target == GL_RENDERBUFFER ||
                           target == GL_TEXTURE_RECTANGLE || target == GL_TEXTURE_EXTERNAL_OES ||
                           target == GL_TEXTURE_2D_MULTISAMPLE ||
                           target == GL_TEXTURE_2D_MULTISAMPLE_ARRAY;
    const GLint most_side =
        gl_.integer(target == GL_TEXTURE_3D ? GL_MAX_3D_TEXTURE_SIZE : GL_MAX_TEXTURE_SIZE);
    Plane plane;
    plane.storage = storage_;
    // Any level may be undefined, the first included.
    for (; plane.level < (one_level ? 1 : kMostLevels) && most_side >> plane.level > 0;
         ++plane.level) {
      const GLsizei faces = target == GL_TEXTURE_CUBE_MAP ? 6 : 1;
      for (GLint face = 0; face < faces; ++face) {
        plane.layer = face;
        if (const Problem problem = describe(gl_, plane)) return problem;
        if (plane.extent.width <= 0 || plane.extent.height <= 0) continue;
        if (levels_ == 0) take_shape(plane);
        levels_ = plane.level + 1;
        read_layers(plane, faces > 1 ? 1 : plane.extent.depth);
      }
    }
    return nullptr;
  }

  void take_shape(const Plane& first) {
    const auto doubled = [&first](GLsizei side) { return side > 1 ? side << first.level : 1; };
    const Extent extent = first.extent;
    format_ = first.format;
    extent_ = {doubled(extent.width), doubled(extent.height),
               storage_.target == GL_TEXTURE_3D ? doubled(extent.depth) : extent.depth};
  }

  void read_layers(Plane plane, GLsizei count) {
    std::span<const std::byte> blocks;
    for (GLint i = 0; i < count; ++i, ++plane.layer) {
      for (const framescope_aspect aspect : kAspects) {
        plane.aspect = aspect;
        // The screen has one format for colour, and another for the rest.
        if (plane.is_screen()) describe(gl_, plane);
        if (!has_aspect(plane.format, aspect)) continue;
        const Kept kept = keep(gl_, out_, plane, FRAMESCOPE_FOR_DATA, false, &whole_);
        if (kept.problem != nullptr) {
          miss(sentence(plane, kept.problem));
          continue;
        }
        framescope_plane& added = planes_.emplace_back();
        added.level = plane.level;
        added.layer = plane.layer;
        added.aspect = aspect;
        added.picture = kept.picture;
        if (block_bytes(plane.format) == 0 || !kept.fitted) continue;
        if (gl_.es || i == 0) blocks = gl_.es ? copy_blocks(plane) : get_blocks(plane);
        if (blocks.empty()) miss("This driver does not give back its compressed blocks.");
        added.original_bytes = gl_.es ? blocks.size() : blocks.size() / count;
        if (!blocks.empty()) added.original = &blocks[gl_.es ? 0 : i * added.original_bytes];
      }
    }
  }

  /// Of all the level's layers, or of one face.
  std::span<const std::byte> get_blocks(const Plane& plane) {
    Changes changes(gl_);
    if (changes.bind_texture(storage_.target, storage_.name) != nullptr) return {};
    GLint bytes = 0;
    gl_.glGetTexLevelParameteriv(plane.image_target(), plane.level,
                                 GL_TEXTURE_COMPRESSED_IMAGE_SIZE, &bytes);
    if (gl_.failed() || bytes <= 0) return {};
    std::vector<std::byte>& blocks = originals_.emplace_back(bytes);
    gl_.glGetCompressedTexImage(plane.image_target(), plane.level, blocks.data());
    return gl_.failed() ? std::span<std::byte>() : blocks;
  }

  /// OpenGL ES can copy one layer's blocks to the texels of an integer texture.
  std::span<const std::byte> copy_blocks(const Plane& plane) {
    if (!gl_.has_copy_image) return {};
    const std::uint64_t block = block_bytes(plane.format);
    const Extent size = plane.extent;
    Plane copy;
    copy.storage.target = GL_TEXTURE_2D;
    copy.format = block == 8 ? GL_RG32UI : GL_RGBA32UI;
    copy.extent = {static_cast<GLsizei>(storage_bytes(plane.format, {size.width, 1, 1}) / block),
                   static_cast<GLsizei>(storage_bytes(plane.format, {1, size.height, 1}) / block),
                   1};
    Changes changes(gl_);
    if (attach_scratch(changes, copy) != nullptr ||
        changes.bind_texture(storage_.target, storage_.name) != nullptr)
      return {};
    changes.isolate_level(storage_.target, plane.level);
    gl_.glCopyImageSubData(storage_.name, storage_.target, plane.level, 0, 0, plane.layer,
                           copy.storage.name, GL_TEXTURE_2D, 0, 0, 0, 0, size.width, size.height,
                           1);
    if (gl_.failed()) return {};
    std::vector<std::byte>& blocks =
        originals_.emplace_back(block * copy.extent.width * copy.extent.height);
    Canvas canvas(texels_of(copy.format, copy.aspect), copy.extent, blocks.data());
    return read_plane(gl_, copy, canvas) != nullptr ? std::span<std::byte>() : blocks;
  }

  /// A buffer texture's bytes are already a row of a picture.
  Problem read_buffer_texels() {
    Changes changes(gl_);
    if (const Problem problem = changes.bind_texture(GL_TEXTURE_BUFFER, storage_.name))
      return problem;
    const auto ask = [this](GLenum name) {
      GLint value = 0;
      gl_.glGetTexLevelParameteriv(GL_TEXTURE_BUFFER, 0, name, &value);
      return value;
    };
    const GLuint buffer = ask(GL_TEXTURE_BUFFER_DATA_STORE_BINDING);
    if (buffer == 0) return nullptr;
    format_ = ask(GL_TEXTURE_INTERNAL_FORMAT);
    const Texels texels = texels_of(format_, FRAMESCOPE_ASPECT_COLOR);
    if (!format_name(format_).starts_with('R')) return "it has a luminance or alpha format";
    const std::uint64_t offset = gl_.driver.at_least(43, 31) ? ask(GL_TEXTURE_BUFFER_OFFSET) : 0;
    std::uint64_t size = 0;
    if (const Problem problem = open_buffer(changes, buffer, size)) return problem;
    const std::uint64_t count = std::min<std::uint64_t>(
        ask(GL_TEXTURE_WIDTH), (size - std::min(offset, size)) / texels.bytes());
    if (count == 0) return nullptr;
    levels_ = 1;
    extent_ = {static_cast<GLsizei>(count), 1, 1};

    // One that is longer than a picture may be wide is folded into rows.
    const std::uint64_t width = std::min<std::uint64_t>(count, wire::kMaxPictureSide);
    const std::uint64_t rows = (count + width - 1) / width;
    const std::uint64_t bytes = width * rows * texels.bytes();
    framescope_picture_info info =
        info_of(texels, {static_cast<GLsizei>(width), static_cast<GLsizei>(rows), 1});
    auto* room = static_cast<std::byte*>(framescope_capture_room(out_, bytes, FRAMESCOPE_FOR_DATA));
    if (room != nullptr) {
      const std::span used(room, count * texels.bytes());
      if (const Problem problem = read_bound_buffer(changes, offset, used)) return problem;
      std::fill(room + used.size(), room + bytes, std::byte{});
    }
    info.data = room;
    planes_.emplace_back().picture = framescope_capture_picture(out_, &info, FRAMESCOPE_FOR_DATA);
    return nullptr;
  }

  Access& gl_;
  framescope_context* out_;
  const Storage& storage_;
  GLenum format_;
  Extent extent_;
  GLsizei levels_ = 0;
  std::vector<framescope_plane> planes_;
  std::deque<std::vector<std::byte>> originals_;
  WholeLevel whole_;
  std::string missing_;
};

}  // namespace

bool has_aspect(GLenum format, framescope_aspect aspect) {
  if (aspect == FRAMESCOPE_ASPECT_DEPTH) return depth_bits(format) != 0;
  if (aspect == FRAMESCOPE_ASPECT_STENCIL) return has_stencil(format);
  return depth_bits(format) == 0 && !has_stencil(format);
}

std::uint64_t picture_bytes(const Image& image) {
  const Storage& storage = image.storage;
  const auto side = [&image](GLsizei full) { return std::max(full >> image.level, 1); };
  return texels_of(storage.format != 0 ? storage.format : GL_RGBA8, image.aspect).bytes() *
         side(storage.extent.width) * side(storage.extent.height);
}

Readback::Readback(const Driver& driver, Loader load) : driver_(driver), load_(std::move(load)) {}

Readback::~Readback() = default;

Access& Readback::access() {
  if (access_ == nullptr) access_ = std::make_unique<Access>(driver_, load_);
  access_->condition = condition_;
  return *access_;
}

Readback::Quiet::Quiet(Readback& readback) : readback_(readback) {
  const Access& gl = readback.access();
  if (readback.quiet_depth_++ > 0) return;
  // GL keeps the first error until it is read.
  const GLenum pending = gl.take_errors();
  if (readback.held_error_ == GL_NO_ERROR) readback.held_error_ = pending;
  debug_output_ = gl.has_debug_output && gl.glIsEnabled(GL_DEBUG_OUTPUT) != GL_FALSE &&
                  !(gl.legacy && gl.integer(GL_LIST_INDEX) != 0);
  if (debug_output_) gl.glDisable(GL_DEBUG_OUTPUT);
}

Readback::Quiet::~Quiet() {
  if (--readback_.quiet_depth_ > 0) return;
  const Access& gl = *readback_.access_;
  gl.take_errors();
  if (debug_output_) gl.glEnable(GL_DEBUG_OUTPUT);
}

GLenum Readback::program_error(GLenum from_driver) {
  return held_error_ != GL_NO_ERROR ? std::exchange(held_error_, GL_NO_ERROR) : from_driver;
}

framescope_picture_id Readback::picture(framescope_context* out, const Image& image,
                                        framescope_purpose purpose, framescope_picture_size size) {
  if (size == FRAMESCOPE_PICTURE_NONE) return 0;
  const Quiet quiet(*this);
  Changes changes(access());
  Plane plane{image, 0, {}};
  Kept kept = {0, find_plane(changes, plane)};
  if (kept.problem == nullptr)
    kept = keep(changes.gl, out, plane, purpose, size == FRAMESCOPE_PICTURE_SMALL);
  if (kept.problem != nullptr) framescope_capture_note(out, sentence(plane, kept.problem).c_str());
  return kept.picture;
}

void Readback::preview(framescope_context* out, std::uint32_t serial, const Image& image) {
  const Quiet quiet(*this);
  Changes changes(access());
  Plane plane{image, 0, {}};
  Problem problem = find_plane(changes, plane);
  const Texels texels = texels_of(plane.format, plane.aspect);
  const Extent size = {plane.extent.width, plane.extent.height, 1};
  const std::size_t bytes = texels.bytes() * size.width * size.height;
  if (problem == nullptr && bytes > wire::kMaxPreviewBytes) problem = "it is too large to preview";
  if (problem == nullptr) {
    const auto memory = staging(bytes);
    Canvas canvas(texels, size, memory.get());
    problem = read_plane(changes.gl, plane, canvas);
    framescope_picture_info info = info_of(texels, size);
    info.data = memory.get();
    if (problem == nullptr) return framescope_preview(out, serial, &info, nullptr);
  }
  framescope_preview(out, serial, nullptr, sentence(plane, problem).c_str());
}

framescope_texture_id Readback::texture(framescope_context* out, const Storage& storage,
                                        framescope_target_id target, const char* label) {
  const Quiet quiet(*this);
  return TextureReader(access(), out, storage).read(target, label);
}

framescope_buffer_id Readback::buffer(framescope_context* out, GLuint name, const char* label,
                                      std::uint64_t offset, std::uint64_t bytes) {
  const Quiet quiet(*this);
  Changes changes(access());
  framescope_buffer_info info{};
  info.label = label;
  Problem problem = open_buffer(changes, name, info.size);
  info.offset = std::min(offset, info.size);
  info.bytes = std::min(bytes, info.size - info.offset);
  if (problem == nullptr && info.bytes > 0) {
    void* room = framescope_capture_room(out, info.bytes, FRAMESCOPE_FOR_DATA);
    if (room != nullptr)
      problem =
          read_bound_buffer(changes, info.offset, {static_cast<std::byte*>(room), info.bytes});
    if (problem == nullptr) info.data = room;
  }
  if (problem != nullptr)
    framescope_capture_note(out,
                            (std::string("A buffer could not be read: ") + problem + ".").c_str());
  return framescope_capture_buffer(out, &info);
}

bool Readback::read_buffer(GLuint name, std::uint64_t offset, std::span<std::byte> into) {
  const Quiet quiet(*this);
  Changes changes(access());
  std::uint64_t size = 0;
  return open_buffer(changes, name, size) == nullptr && offset <= size &&
         into.size() <= size - offset && read_bound_buffer(changes, offset, into) == nullptr;
}

}  // namespace framescope::gl
