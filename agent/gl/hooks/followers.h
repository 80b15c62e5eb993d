// All that the code in rules.txt may call.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "gl/capture/frame.h"
#include "gl/capture/previews.h"
#include "gl/capture/steps.h"
#include "gl/state/buffers.h"
#include "gl/state/framebuffers.h"
#include "gl/state/labels.h"
#include "gl/state/legacy.h"
#include "gl/state/own_queries.h"
#include "gl/state/passes.h"
#include "gl/state/programs.h"
#include "gl/state/shaders.h"
#include "gl/state/textures.h"
#include "gl/state/timeline.h"
#include "gl/state/traffic.h"
#include "gl/state/transfers.h"

namespace framescope::gl {

/// An array argument, empty if the driver will refuse it.
template <typename T>
std::span<const T> names(GLsizei count, const T* first) {
  return {first, first != nullptr && count > 0 ? static_cast<std::size_t>(count) : 0};
}

}  // namespace framescope::gl
