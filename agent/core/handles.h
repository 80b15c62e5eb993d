// The C API's opaque handles are the core's objects.
#pragma once

#include <framescope.h>

#include "core/recording.h"

struct framescope_recording : framescope::core::Recording {
  using Recording::Recording;
};

namespace framescope::core {

inline Context* unwrap(framescope_context* context) { return reinterpret_cast<Context*>(context); }
inline const Context* unwrap(const framescope_context* context) {
  return reinterpret_cast<const Context*>(context);
}

}  // namespace framescope::core
