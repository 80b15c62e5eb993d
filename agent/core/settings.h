// A recording's options, completed from the environment and checked.
#pragma once

#include <framescope.h>

#include <array>
#include <cstdint>
#include <optional>

#include "schema/protocol.h"

namespace framescope::core {

/// Its texts are borrowed, and good only while the recording starts.
struct Settings {
  /// With the sizes, detail, server and allocator filled in.
  framescope_options options{};
  /// Whether the program or its user set `options.capture_bytes`.
  bool capture_bytes_given = false;
  const char* spool_folder = nullptr;
  /// 0 for none.
  std::uint64_t frame_limit = 0;
  /// Frames to capture; the rest are 0.
  std::array<std::uint64_t, wire::kMaxPendingCaptures> capture_frames{};
  std::uint32_t capture_time_ms = 0;
  const char* quality = nullptr;
  double render_scale = 0;
};

/// For a wrong setting it tells which and why, and returns nothing.
std::optional<Settings> read_settings(const framescope_options* given);

}  // namespace framescope::core
