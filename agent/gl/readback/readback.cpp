// Hands what is read to the capture, and says what could not be.
#include "gl/readback/readback.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "gl/readback/keeping.h"
#include "schema/protocol.h"

namespace framescope::gl {
namespace readback {
namespace {

constexpr std::array kAspectNames = {"colour", "depth", "stencil"};

GLenum reading_target(const Access& gl) {
  return gl.driver.at_least(31, 30) ? GL_COPY_READ_BUFFER : GL_ARRAY_BUFFER;
}

Problem find_plane(Changes& changes, Plane& plane) {
  if (const Problem problem = begin_reading(changes)) return problem;
  if (plane.storage.target == GL_TEXTURE_BUFFER) return "it is a buffer";
  if (const Problem problem = describe(changes.gl, plane)) return problem;
  if (plane.extent.width <= 0 || plane.extent.height <= 0 || plane.layer >= plane.extent.depth)
    return "it has no such level or layer";
  return has_aspect(plane.format, plane.aspect) ? nullptr : "it has none";
}

}  // namespace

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

Kept keep(Access& gl, framescope_context* out, const Plane& plane, framescope_purpose purpose,
          bool small, WholeLevel* whole) {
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

}  // namespace readback

using namespace readback;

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
  return keep_texture(access(), out, storage, target, label);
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
          read_bound_buffer(changes, info.offset,
                            {static_cast<std::byte*>(room), static_cast<std::size_t>(info.bytes)});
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
