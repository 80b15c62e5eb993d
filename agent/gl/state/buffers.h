// Follows buffers and vertex arrays: their bindings, sizes, and the bytes that go in and out.
#pragma once

#include <span>

#include "gl/state/context.h"

namespace framescope::gl {

Resource* named_buffer(Context& c, GLuint name);
Resource* bound_buffer(Context& c, GLenum target);

void bind_buffer(Context& c, GLenum target, GLuint name);
void bind_indexed_buffers(Context& c, GLenum target, GLuint first, GLsizei count,
                          const GLuint* buffers);
void bind_vertex_array(Context& c, GLuint name);
void delete_vertex_arrays(Context& c, std::span<const GLuint> deleted);

void define_buffer(Context& c, Resource* buffer, std::int64_t bytes, const void* data);
/// `flags` are those of glBufferStorage.
void allow_mapping(Resource* buffer, GLbitfield flags);
void upload_buffer(Context& c, std::int64_t bytes);
/// `access` has GL_MAP_* bits. What is mapped for writing counts as uploaded, once.
void map_buffer(Context& c, std::int64_t bytes, GLbitfield access);
void map_whole_buffer(Context& c, const Resource* buffer, GLenum access);
/// The program waits for bytes from the GPU.
void read_back(Context& c, std::int64_t bytes);

}  // namespace framescope::gl
