// Puts numbers into the sentences that users read.
#pragma once

#include <cstdint>
#include <string>

namespace framescope::analysis {

/// Such as "1 pass" or "3 passes".
inline std::string counted(std::uint64_t count, const char* one, const char* many) {
  return std::to_string(count) + " " + (count == 1 ? one : many);
}

}  // namespace framescope::analysis
