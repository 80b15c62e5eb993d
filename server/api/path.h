// Places in the paths /api/v1/recordings/{id}/streams/{stream} and /api/v1/captures/{id}.
#pragma once

#include <cstddef>

namespace framescope::api {

inline constexpr std::size_t kId = 3;
inline constexpr std::size_t kStream = 5;

}  // namespace framescope::api
