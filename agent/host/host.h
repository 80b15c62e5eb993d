// What the GL and Vulkan adapters ask of the system that loaded them, and tell it. Any thread may
// call these.
#pragma once

#include <framescope.h>

#include <cstdint>
#include <string_view>

namespace framescope::host {

/// A FRAMESCOPE_* setting, or nothing.
std::string_view setting(const char* name);

/// Null if the adapter may start a helper program; else why not, as a sentence.
const char* why_no_helpers();

/// An adapter has begun to report to the process's recording.
void recording_used(framescope_recording* recording);

struct WindowShape {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  /// How far the program itself turns its picture for the display.
  int degrees = 0;
};

/// The stream has a window, or its window has changed. Tell it before the next present.
void window_shown(framescope_recording* recording, framescope_stream_id stream, WindowShape shape);
/// The driver says that the window has gone, though the program still has it.
void window_lost(framescope_stream_id stream);
/// `reusable` offers the stream to `take_vacant_stream`.
void window_closed(framescope_stream_id stream, bool reusable);
/// The stream that a new window of the calling thread should carry on, or 0.
framescope_stream_id take_vacant_stream();

}  // namespace framescope::host
