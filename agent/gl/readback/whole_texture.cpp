// Keeps every plane of a texture, with a compressed one's own blocks.
#include <algorithm>
#include <deque>
#include <utility>

#include "gl/readback/keeping.h"
#include "schema/protocol.h"

namespace framescope::gl::readback {
namespace {

constexpr std::array kAspects = {FRAMESCOPE_ASPECT_COLOR, FRAMESCOPE_ASPECT_DEPTH,
                                 FRAMESCOPE_ASPECT_STENCIL};
/// Enough for the largest picture's side.
constexpr GLint kMostLevels = 16;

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

framescope_texture_id keep_texture(Access& gl, framescope_context* out, const Storage& storage,
                                   framescope_target_id target, const char* label) {
  return TextureReader(gl, out, storage).read(target, label);
}

}  // namespace framescope::gl::readback
