// A recording's options, completed from the environment and checked.
#pragma once

#include <framescope.h>

#include <array>
#include <cstdint>
#include <optional>

#include "core/capacities.h"
#include "schema/protocol.h"

namespace framescope::core {

/// Its texts are borrowed, and good only while the recording starts.
struct Settings {
  /// With the sizes, detail, server and allocator filled in.
  framescope_options options{};
  Capacities capacities;
  /// For captures and previews.
  framescope_allocator capture_allocator{};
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

/// What the options' sizes are unless they are set.
struct UsualSizes {
  std::size_t spool_bytes = 64U << 20;
  std::size_t buffer_bytes = 8U << 20;
};

/// For a wrong setting it tells which and why, and returns nothing.
std::optional<Settings> read_settings(const framescope_options* given, UsualSizes usual = {});

}  // namespace framescope::core
