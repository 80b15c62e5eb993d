// A recording's options, completed from the environment and checked.
#pragma once

#include <framescope.h>

#include <cstdint>
#include <optional>

namespace framescope::core {

/// Its texts are borrowed, and good only while the recording starts.
struct Settings {
  /// With the sizes, detail, server and allocator filled in.
  framescope_options options{};
  const char* spool_folder = nullptr;
  /// 0 for none.
  std::uint64_t frame_limit = 0;
  const char* quality = nullptr;
  double render_scale = 0;
};

/// For a wrong setting it tells which and why, and returns nothing.
std::optional<Settings> read_settings(const framescope_options* given);

}  // namespace framescope::core
