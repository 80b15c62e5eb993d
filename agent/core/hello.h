// Writes the message that introduces a recording.
#pragma once

#include <framescope.h>

#include "core/builder.h"
#include "core/platform.h"

namespace framescope::core {

/// `origin` is the monotonic clock at the recording's time 0, which is about now.
std::span<const std::uint8_t> write_hello(Builder& builder, const framescope_options& options,
                                          std::string_view recording, Nanoseconds origin);

}  // namespace framescope::core
