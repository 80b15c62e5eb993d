// Asks the driver, once for each link, which samplers, images and storage blocks a program uses.
#pragma once

#include "gl/driver.h"
#include "gl/state/objects.h"

namespace framescope::gl {

/// Reads their units too, so that layout(binding) and any glUniform so far are taken in.
void inspect(const Driver& gl, Program& program);

}  // namespace framescope::gl
