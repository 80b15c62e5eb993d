// The mistakes that the demo can make in its vertex data, for a capture to find.
#pragma once

#include <array>
#include <cstddef>

namespace framescope::demo {

enum class Fault : std::size_t {
  kNan,
  kIndexPastBuffer,
  kReadPastEnd,
  kOverlap,
  kConstant,
  kDegenerate,
};

/// In the order of `Fault`. They are the kinds that a capture's findings have.
inline constexpr std::array<const char*, 6> kFaultNames = {
    "nan", "index-past-buffer", "read-past-end", "overlap", "constant", "degenerate"};

}  // namespace framescope::demo
