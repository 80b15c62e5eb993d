// An 8-bit picture's bytes as an upright PNG, and back to the same bytes.
#pragma once

#include "schema/checked_capture.h"

namespace framescope::storage {

/// `texels` has the picture's size.
std::string encode_png(std::string texels, const capture::Picture& picture);

/// Throws capture::BadCapture, naming the PNG as `name`, unless it is one of this picture's layout.
std::string decode_png(std::string_view png, const capture::Picture& picture,
                       const std::string& name);

}  // namespace framescope::storage
