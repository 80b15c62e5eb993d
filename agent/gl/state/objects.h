// What we remember of each kind of GL object.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "gl/formats.h"
#include "gl/state/fences.h"
#include "gl/state/object_table.h"

namespace framescope::gl {

struct Context;

/// The binding points of a texture unit. The first five are in rising order of their precedence
/// under fixed-function texturing.
enum class TextureType : std::uint8_t {
  k1D,
  k2D,
  kRectangle,
  k3D,
  kCube,
  k1DArray,
  k2DArray,
  kCubeArray,
  kMultisample,
  kMultisampleArray,
  kBuffer,
  kExternal,
  kNone
};
inline constexpr std::size_t kTextureTypes = static_cast<std::size_t>(TextureType::kNone);

/// The level and layer that the program last invalidated, until a pass writes the image again.
struct InvalidPart {
  /// As traffic.h's planes, but a colour has the bits of all colours.
  std::uint32_t aspects = 0;
  std::uint16_t layer = 0;
  std::uint8_t level = 0;
};

/// A texture, renderbuffer or buffer.
struct Resource : Object {
  framescope_target_kind kind = FRAMESCOPE_TARGET_TEXTURE;
  TextureType type = TextureType::kNone;
  bool has_storage = false;
  bool immutable = false;
  /// A buffer that the program can write through a mapping at any time, unseen.
  bool persistent = false;
  /// Another API or process may read it.
  bool external = false;
  InvalidPart invalid;
  /// 0 if unknown, as is the extent of an EGLImage.
  GLenum format = 0;
  /// Of level 0, with layers and faces as depth.
  Extent extent;
  GLsizei levels = 1;
  GLsizei samples = 1;
  std::uint64_t bytes = 0;
  /// Whose storage a texture view or buffer texture shows.
  Ref<Resource> viewed;
  /// 0 until a pass first writes or reads it.
  framescope_target_id target = 0;
  framescope_target_id replaces = 0;
};

struct Attachment {
  Ref<Resource> resource;
  std::uint16_t layer = 0;
  std::uint8_t level = 0;
  bool multiview = false;
  /// How many are drawn to; 0 for all.
  std::uint16_t layers = 1;
  bool operator==(const Attachment&) const = default;
};

inline constexpr std::size_t kColorSlots = FRAMESCOPE_SLOT_DEPTH;

/// Name 0 is the surface's.
struct Framebuffer : Object {
  /// By slot: the colours, then depth, then stencil.
  std::array<Attachment, kColorSlots + 2> attachments{};
  /// Bit i is set if colour attachment i is drawn to.
  std::uint32_t draw_buffers = 1;
  /// The same for each draw buffer.
  std::array<std::uint16_t, kColorSlots> drawn_by{1};
  GLenum read_buffer = GL_COLOR_ATTACHMENT0;
};

struct VertexArray : Object {
  Ref<Resource> elements;
};

/// A shader as it was compiled.
struct ShaderCode {
  GLenum stage = 0;
  /// SPIR-V or a vendor's format, not GLSL.
  bool binary = false;
  std::shared_ptr<const std::string> bytes;
};

struct Shader : Object {
  std::shared_ptr<const std::string> source;
  /// Shared with the programs that it is attached to, which keep it once it is deleted.
  std::shared_ptr<ShaderCode> compiled;
};

struct Program : Object {
  /// A sampler or image uniform, or one element of an array of them.
  struct UnitUniform {
    GLint location = -1;
    GLuint unit = 0;
    /// kNone for an image.
    TextureType type = TextureType::kNone;
    /// How many elements of its array follow it.
    std::uint32_t following = 0;
  };

  /// Whether the fields below have been read from the driver since the last link.
  bool inspected = false;
  std::vector<UnitUniform> units;
  std::vector<GLuint> storage_bindings;
  /// Its source may discard fragments, or read the framebuffer.
  bool keeps_texels = false;

  std::vector<std::pair<GLuint, std::shared_ptr<const ShaderCode>>> attached;
  /// What it was last linked from; empty if it was loaded as a binary.
  std::vector<ShaderCode> linked;

  /// A hash of `linked`, and 0 if that is empty.
  std::uint64_t code = 0;
  /// The name under which the core was told of `code`.
  framescope_name_id code_told_for = 0;

  framescope_name_id default_name = 0;
  /// GL keeps a deleted program for as long as it is in use.
  bool deleted = false;
  bool in_pipeline = false;
  /// How many contexts have it current.
  std::uint32_t users = 0;
};

struct Pipeline : Object {
  /// In the order of the GL_*_SHADER_BIT values, which ends with compute.
  std::array<Ref<Program>, 6> stages{};
  Ref<Program> active;
  framescope_name_id default_name = 0;
};

struct DisplayList : Object {
  /// The changes of state that calling it makes.
  std::vector<std::function<void(Context&)>> steps;
  /// How many of them come before its first draw, if it has one.
  std::size_t steps_before_draw = SIZE_MAX;
};

/// The objects that contexts share.
struct ShareGroup {
  ObjectTable<Resource> textures;
  ObjectTable<Resource> renderbuffers;
  ObjectTable<Resource> buffers;
  ObjectTable<Shader> shaders;
  ObjectTable<Program> programs;
  ObjectTable<DisplayList> lists;
  Fences fences;
  /// Bytes, by framescope_target_kind.
  std::array<std::atomic<std::uint64_t>, 4> memory{};
  /// Shaders may read textures that are bound to no unit.
  std::atomic<bool> bindless = false;
  /// The texts of objects' labels, which captures need.
  std::unordered_map<framescope_name_id, std::string> labels;
  /// Held to give a resource its target, to inspect a program, or to use `labels`.
  std::mutex first_use;
};

}  // namespace framescope::gl
