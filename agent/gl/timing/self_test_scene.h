// Runs the self-test on a real driver.
#pragma once

#include <optional>

#include "gl/driver.h"
#include "gl/timing/plan.h"

namespace framescope::gl {

/// The current context must be a new one of our own, which is then fit only to be destroyed. Gives
/// nothing if the context cannot draw the scene.
std::optional<SelfTest> self_test_current_context(const Loader& load);

}  // namespace framescope::gl
