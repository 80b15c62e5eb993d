// Describes each draw, clear, dispatch and transfer of a captured frame, as rules.txt says. Most of
// these run just before the driver's function, when all that the call reads is as it will find it.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "gl/state/context.h"

namespace framescope::gl {

inline constexpr const char* kImmediateMode =
    "It is drawn in immediate mode, whose vertices are in no buffer. They are in the calls before "
    "it.";

/// For a step that is described only once the driver has had it.
void prepare_step(Capture& k);

// Each has one of `counts` and of `base_vertices`, if that is not null, for each of its parts.
void capture_arrays(Capture& k, std::span<const GLint> firsts, const GLsizei* counts,
                    GLsizei instances, GLuint base_instance);
void capture_elements(Capture& k, GLenum type, std::span<const void* const> indices,
                      const GLsizei* counts, const GLint* base_vertices, GLsizei instances,
                      GLuint base_instance);
/// `index_type` is 0 if the draws are not indexed.
void capture_indirect(Capture& k, GLenum index_type, const void* indirect, GLsizei count,
                      GLsizei stride);
/// How many draws the parameter buffer asks for.
GLsizei indirect_count(Capture& k, GLintptr offset, GLsizei most);
void capture_feedback_draw(Capture& k);
void capture_without_vertices(Capture& k, const char* why);
void capture_primitive(Capture& k);
void capture_list(Capture& k);

void capture_clear(Capture& k, GLbitfield mask);
void capture_clear(Capture& k, GLenum buffer, GLint draw_buffer, std::array<double, 4> values);
template <typename Number>
void capture_clear(Capture& k, GLenum buffer, GLint draw_buffer, const Number* given) {
  std::array<double, 4> values{};
  for (int i = 0; given != nullptr && i < (buffer == GL_COLOR ? 4 : 1); ++i) values[i] = given[i];
  capture_clear(k, buffer, draw_buffer, values);
}
void capture_clear(Capture& k, GLfloat depth, GLint stencil);
void capture_texture_clear(Capture& k, const void* data);

void capture_dispatch(Capture& k, std::optional<GLintptr> indirect);

using Corners = std::array<GLint, 4>;
struct CopiedRegion {
  GLint from_x, from_y, to_x, to_y;
  GLsizei width, height;
};
void capture_blit(Capture& k, const Framebuffer& source, GLbitfield mask, Corners from, Corners to,
                  GLenum filter);
/// The copy makes its destination anew, so there is no picture from before it.
void capture_redefinition(Capture& k);
void capture_framebuffer_copy(Capture& k, CopiedRegion region);
void capture_copy(Capture& k, Resource* source, CopiedRegion region);
void capture_mipmaps(Capture& k, Resource* texture);

/// A call that is no step is about to change the resource, if that is not null.
void will_write(Capture& k, Resource* resource);
/// A buffer is about to get new storage, which holds `data` if that is not null.
void will_fill(Capture& k, Resource* buffer, const void* data);
/// Whether or not the frame is being captured.
void will_invalidate(Context& c, const Framebuffer& framebuffer, std::span<const GLenum> points);

/// Query 0 ends conditional rendering.
void set_condition(Capture& k, GLuint query, GLenum mode);
void wrote_uniform(Capture& k, const Program* program, GLint location, GLsizei count);
/// With a null program, only which programs make up which pipelines has changed.
void relinked(Capture& k, const Program* program);

}  // namespace framescope::gl
