// Decides which of a run's passes is which of a reference frame's.
#pragma once

#include "analysis/matching.h"

namespace framescope::analysis {

using ReferenceEntry = ReferenceFrame::Entry;

inline constexpr std::size_t kNoPartner = SIZE_MAX;

/// For each of the run's passes, an index into the reference's entries, or kNoPartner.
std::vector<std::size_t> pair_passes(const RunDigest& run, const ReferenceFrame& reference,
                                     std::span<const Rename> renames);

}  // namespace framescope::analysis
