// Compares the pictures along aligned passes, and works out which draw made them differ.
#pragma once

#include "analysis/capture_diff.h"

namespace framescope::analysis::diff {

/// Sets all that `passes` say of pictures, but the text of their first differences.
void compare_pictures(const Side& base, const Side& head, std::vector<PassPair>& passes);

}  // namespace framescope::analysis::diff
