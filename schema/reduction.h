// How a picture is reduced. The agent and the server must agree to the texel, or a reduced picture
// could not be compared with a full one.
#pragma once

#include <algorithm>
#include <cstdint>

namespace framescope::capture {

/// One side of a picture whose longer side is `longer`, once that is no more than `most`.
constexpr std::uint32_t reduced_side(std::uint64_t side, std::uint64_t longer, std::uint64_t most) {
  return static_cast<std::uint32_t>(
      longer <= most ? side : std::max<std::uint64_t>(side * most / longer, 1));
}

/// Which of `from` texels in a row or column is nearest to the middle of texel `at` of `to`.
constexpr std::uint32_t nearest(std::uint64_t at, std::uint64_t to, std::uint64_t from) {
  return static_cast<std::uint32_t>((2 * at + 1) * from / (2 * to));
}

}  // namespace framescope::capture
