// Reads a run's frames for its digest, a segment at a time and past the viewers' cache.
#pragma once

#include "analysis/digest.h"
#include "live/sides.h"

namespace framescope::live {

/// Its passes have no keys yet. Throws Unanswerable if its frames have expired, and
/// std::runtime_error if they are damaged or once `cancelled` is set.
analysis::RunDigest read_digest(storage::Archive& archive, const Feed& feed, const StreamRef& run,
                                const analysis::Selection& selection,
                                const std::atomic<bool>& cancelled);

}  // namespace framescope::live
