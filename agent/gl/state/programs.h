// Follows programs and pipelines, to name each draw's program and find the textures that it
// samples.
#pragma once

#include <span>

#include "gl/state/context.h"

namespace framescope::gl {

void create_program(Context& c, GLuint name);
/// The program's uniforms and blocks may have changed.
void forget_interface(Context& c, GLuint name);
void delete_program(Context& c, GLuint name);
void use_program(Context& c, GLuint name);
void count_compile(Context& c);

void bind_pipeline(Context& c, GLuint name);
void use_program_stages(Context& c, GLuint pipeline, GLbitfield stages, GLuint program);
void delete_pipelines(Context& c, std::span<const GLuint> deleted);

/// The program that glUniform sets.
Program* uniform_program(Context& c);
void set_uniform(Context& c, Program* program, GLint location, std::span<const GLint> values);

/// Returns the name of the next draw's program, and adds what that reads.
framescope_name_id describe_draw_program(Context& c, Reads& reads);
/// The same for a dispatch, which also writes its images and storage buffers.
framescope_name_id describe_dispatch(Context& c, Destination& destination, Reads& reads);

}  // namespace framescope::gl
