// Answers a user who watches one target, with its picture as the frame leaves it.
#pragma once

#include "gl/state/context.h"

namespace framescope::gl {

/// Takes up a request as the frame's work begins. A later one waits for the next frame, since this
/// one may have invalidated the target already.
void await_preview(Context& c);
/// A pass has begun.
void count_preview_writes(Context& c);
/// These aspects of the resource, which for null is the screen, are about to be invalidated.
void preview_before_loss(Context& c, Resource* resource, unsigned aspects);
/// The frame has ended. A target that is another share group's is left to its own contexts.
void answer_preview(Context& c);

}  // namespace framescope::gl
