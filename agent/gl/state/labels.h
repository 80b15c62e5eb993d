// Object labels and debug groups, from KHR_debug, EXT_debug_label and EXT_debug_marker.
#pragma once

#include <string_view>

#include "gl/state/context.h"

namespace framescope::gl {

/// The extensions differ in which length means that the text is `terminated` by a NUL.
std::string_view label_text(const char* text, GLsizei length, bool terminated);

void label_object(Context& c, GLenum kind, GLuint name, std::string_view text);
/// Of a resource, program or pipeline; null if it has none.
const char* label_of(const Context& c, const Object& object);
void push_group(Context& c, std::string_view text);
void pop_group(Context& c);
/// The marker "frame begin" says that the time since the last present was idle.
void insert_marker(Context& c, std::string_view text);

}  // namespace framescope::gl
