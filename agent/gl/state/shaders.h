// Keeps the code that each program was linked from. A capture cannot ask the driver for it, since
// programs commonly detach and delete their shaders once they are linked.
#pragma once

#include <span>

#include "gl/state/context.h"

namespace framescope::gl {

void create_shader(Context& c, GLuint name, GLenum stage);
/// `lengths` may be null. A part of negative length ends with a 0.
void set_shader_source(Context& c, GLuint name, std::span<const GLchar* const> parts,
                       const GLint* lengths);
void set_shader_binary(Context& c, std::span<const GLuint> shaders, const void* binary,
                       GLsizei bytes);
void compile_shader(Context& c, GLuint name);
void delete_shader(Context& c, GLuint name);

void attach_shader(Context& c, GLuint program, GLuint shader);
void detach_shader(Context& c, GLuint program, GLuint shader);
void link_program(Context& c, GLuint name);
void load_program_binary(Context& c, GLuint name);
void link_lone_shader(Context& c, GLuint name, GLenum stage, std::span<const GLchar* const> parts);

}  // namespace framescope::gl
