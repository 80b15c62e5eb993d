// A window or pbuffer: one stream, and its screen target.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "framescope.h"
#include "gl/formats.h"
#include "gl/state/objects.h"
#include "gl/timing/refresh.h"

namespace framescope::gl {

struct Context;

/// All 0 if unknown.
struct ScreenFormat {
  int red = 0;
  int green = 0;
  int blue = 0;
  int alpha = 0;
  int depth = 0;
  int stencil = 0;
  int samples = 0;
  int color_buffers = 0;
};

struct Surface {
  bool pbuffer = false;
  bool single_buffered = false;
  ScreenFormat format;
  Extent size;
  /// May take a round trip to the display server. Empty until the surface is first made current.
  std::function<Extent()> ask_size;
  /// The same. Empty if the window system has no counters of refreshes.
  std::function<std::optional<SyncValues>()> ask_sync;
  RefreshWatch refresh;
  std::optional<int> swap_interval;

  framescope_stream_id stream = 0;
  framescope_target_id target = 0;
  framescope_target_id replaces = 0;
  InvalidPart invalid;
  /// No pass has written it since a swap, which keeps its contents on some platforms only.
  bool swapped = false;

  /// How far this frame's viewports reach on the screen.
  Extent reach;
  /// The last reach that is known to go with `size`, and the last to have been a false alarm.
  Extent checked_reach;
  Extent doubted_reach;
  /// On the recording's clock.
  std::int64_t quiet_until_ns = 0;
};

/// Opens the stream if need be. A surface that is never drawn to or presented has none.
framescope_stream_id stream_of(Context& c, Surface& surface);
framescope_target_id screen_target(Context& c, Surface& surface);
std::uint64_t screen_bytes(const Surface& surface);
/// Of one colour buffer, with one sample for each pixel.
std::uint64_t color_bytes(const Surface& surface);

/// Asks for the surface's size if the frame's viewports suggest that it has changed.
void check_size(Context& c, Surface& surface);
/// Asks for it in any case.
void measure_size(Context& c, Surface& surface);

}  // namespace framescope::gl
