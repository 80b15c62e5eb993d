// Compatibility contexts: display lists, glBegin and glEnd, and the attribute stack.
#pragma once

#include "gl/state/context.h"

namespace framescope::gl {

/// Applies a change of state now, or when the list being compiled is called, or both.
template <typename Change>
void set_state(Context& c, Change change) {
  if (c.legacy.list) [[unlikely]] {
    c.legacy.list->steps.emplace_back(change);
    if ((c.stale & kCompiling) != 0) return;
  }
  change(c);
}

void begin_list(Context& c, GLuint name, GLenum mode);
void end_list(Context& c);
void delete_lists(Context& c, GLuint first, GLsizei count);
/// One draw of unknown size, with the state that the list has set by its own first draw.
void call_list(Context& c, GLuint name);
void call_lists(Context& c, GLsizei count);

void begin_primitive(Context& c, GLenum mode);
void end_primitive(Context& c);

void push_attributes(Context& c, GLbitfield mask);
void pop_attributes(Context& c);

}  // namespace framescope::gl
