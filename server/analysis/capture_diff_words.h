// What a comparison of two captures says in sentences, for the dashboard and the command line
// alike.
#pragma once

#include "analysis/capture_diff.h"

namespace framescope::analysis::diff {

inline constexpr std::array<std::string_view, kFacetCount> kFacetNames = {
    "state", "uniforms", "inputs", "geometry", "shaders"};

/// For a pass that has a first difference.
std::string first_in_words(const PassPair& pass, const Side& base, const Side& head);

std::vector<Warning> warnings_for(const std::vector<PassPair>& passes, const Side& base,
                                  const Side& head);

}  // namespace framescope::analysis::diff
