// Gives the program's names to targets, programs, passes and draws.
#include "gl/state/labels.h"

#include <algorithm>
#include <array>

#include "gl/state/buffers.h"
#include "gl/state/textures.h"

namespace framescope::gl {
namespace {

/// A little more than a name can hold, so that the core is the one to cut it, between characters.
constexpr std::size_t kMostTextBytes = 1031;

std::array<char, kMostTextBytes + 1> with_nul(std::string_view text) {
  std::array<char, kMostTextBytes + 1> copy;
  copy[text.copy(copy.data(), kMostTextBytes)] = '\0';
  return copy;
}

framescope_name_id intern(const Context& c, std::string_view text) {
  return framescope_name(c.recording, with_nul(text).data());
}

/// For the objects that captures name.
framescope_name_id intern_and_keep(const Context& c, std::string_view text) {
  const framescope_name_id label = intern(c, text);
  const std::lock_guard lock(c.shared->first_use);
  if (label != 0) c.shared->labels.try_emplace(label, text.substr(0, kMostTextBytes));
  return label;
}

void label_resource(Context& c, Resource* resource, framescope_name_id label) {
  if (resource == nullptr || resource->label == label) return;
  resource->label = label;
  update_target(c, *resource);
}

/// A draw's label depends on the depth of groups only if its vertex array has one.
void note_group_change(Context& c) {
  if (c.vertex_array->label != 0) c.stale |= kProgram;
}

}  // namespace

std::string_view label_text(const char* text, GLsizei length, bool terminated) {
  if (text == nullptr) return {};
  return terminated ? std::string_view(text) : std::string_view(text, std::max(length, 0));
}

void label_object(Context& c, GLenum kind, GLuint name, std::string_view text) {
  if (name == 0) return;
  c.stale |= kProgram;
  switch (kind) {
    case GL_TEXTURE:
      return label_resource(c, named_texture(c, name, 0), intern_and_keep(c, text));
    case GL_RENDERBUFFER:
      return label_resource(c, named_renderbuffer(c, name), intern_and_keep(c, text));
    case GL_BUFFER:
    case GL_BUFFER_OBJECT_EXT:
      return label_resource(c, named_buffer(c, name), intern_and_keep(c, text));
    case GL_FRAMEBUFFER:
      c.framebuffers.obtain(name).label = intern(c, text);
      return;
    case GL_VERTEX_ARRAY:
    case GL_VERTEX_ARRAY_OBJECT_EXT:
      c.vertex_arrays.obtain(name).label = intern(c, text);
      return;
    case GL_PROGRAM:
    case GL_PROGRAM_OBJECT_EXT:
      c.shared->programs.obtain(name).label = intern_and_keep(c, text);
      return;
    case GL_PROGRAM_PIPELINE:
    case GL_PROGRAM_PIPELINE_OBJECT_EXT:
      c.pipelines.obtain(name).label = intern_and_keep(c, text);
      return;
    default:
      return;
  }
}

const char* label_of(const Context& c, const Object& object) {
  if (object.label == 0) return nullptr;
  const std::lock_guard lock(c.shared->first_use);
  const auto found = c.shared->labels.find(object.label);
  return found != c.shared->labels.end() ? found->second.c_str() : nullptr;
}

void push_group(Context& c, std::string_view text) {
  framescope_group_push(c.out, intern(c, text));
  ++c.group_depth;
  c.group_is_new = true;
  note_group_change(c);
}

void insert_marker(Context& c, std::string_view text) {
  constexpr std::string_view kFrameBegin = "frame begin";
  // Not tolower, which depends on the program's locale.
  const auto same = [](char given, char lower) {
    return given == lower || (lower != ' ' && given == lower - 'a' + 'A');
  };
  if (!c.frame_has_work &&
      std::equal(text.begin(), text.end(), kFrameBegin.begin(), kFrameBegin.end(), same)) {
    framescope_frame_begin(c.out);
  }
  constexpr std::string_view kRegion = "region ";
  const std::string_view start = text.substr(0, kRegion.size());
  if (start.size() + 1 >= kRegion.size() &&
      std::equal(start.begin(), start.end(), kRegion.begin(), same)) {
    framescope_region(c.out, with_nul(text.substr(start.size())).data());
  }
}

void pop_group(Context& c) {
  if (c.group_depth == 0) return;
  framescope_group_pop(c.out);
  c.pass_group_depth = std::min(c.pass_group_depth, --c.group_depth);
  c.group_is_new = false;
  note_group_change(c);
}

}  // namespace framescope::gl
