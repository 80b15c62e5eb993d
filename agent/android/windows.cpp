// Turns what happens to an app's windows into interruptions. Android takes an app's surfaces away
// when it leaves the screen and gives it new ones when it returns, which is all that a layer sees.
#include <framescope.h>
#include <sys/prctl.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <string_view>

#include "host/host.h"
#include "schema/protocol.h"

namespace framescope::host {
namespace {

using ThreadKind = std::array<char, 16>;

struct AppWindow {
  enum class State : std::uint8_t { kNever, kOpen, kLost, kClosed };

  State state = State::kNever;
  bool vacant = false;
  WindowShape shape;
  /// What drew it, which tells a game's window from that of the views around it.
  ThreadKind thread{};
};

struct AppWindows {
  std::mutex mutex;
  framescope_recording* recording = nullptr;
  bool suspended = false;
  /// By stream.
  std::array<AppWindow, wire::kMaxStreams + 1> all{};

  AppWindow* find(framescope_stream_id stream) {
    return stream != 0 && stream < all.size() ? &all[stream] : nullptr;
  }
};

constinit AppWindows app_windows;

/// The calling thread's name up to any number: each new "GLThread 123" has another.
ThreadKind thread_kind() {
  ThreadKind name{};
  prctl(PR_GET_NAME, name.data());
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  std::fill(std::find_if(name.begin(), name.end(), is_digit), name.end(), '\0');
  return name;
}

/// As it is seen.
bool is_landscape(WindowShape shape) {
  return (shape.width > shape.height) != (shape.degrees % 180 != 0);
}

void interrupt(framescope_stream_id stream, framescope_interruption_kind kind, const char* text) {
  framescope_interruption(app_windows.recording, stream, kind, 0, text);
}

}  // namespace

void window_shown(framescope_recording* recording, framescope_stream_id stream, WindowShape shape) {
  const std::lock_guard lock(app_windows.mutex);
  AppWindow* window = app_windows.find(stream);
  if (window == nullptr) return;
  app_windows.recording = recording;
  const AppWindow before = *window;
  *window = {AppWindow::State::kOpen, false, shape, thread_kind()};
  if (app_windows.suspended) {
    app_windows.suspended = false;
    interrupt(0, FRAMESCOPE_RESUME, "The app has a window again.");
  }
  if (before.state == AppWindow::State::kNever) return;
  if (is_landscape(before.shape) != is_landscape(shape) || before.shape.degrees != shape.degrees) {
    interrupt(
        stream, FRAMESCOPE_ROTATION,
        is_landscape(shape) ? "The window is now in landscape." : "The window is now in portrait.");
  }
}

void window_lost(framescope_stream_id stream) {
  const std::lock_guard lock(app_windows.mutex);
  AppWindow* window = app_windows.find(stream);
  if (window == nullptr || window->state != AppWindow::State::kOpen) return;
  window->state = AppWindow::State::kLost;
  interrupt(stream, FRAMESCOPE_SURFACE_LOST, "The window went while the app was drawing to it.");
}

void window_closed(framescope_stream_id stream, bool reusable) {
  const std::lock_guard lock(app_windows.mutex);
  AppWindow* window = app_windows.find(stream);
  if (window == nullptr || window->state == AppWindow::State::kNever) return;
  const bool was_open = window->state == AppWindow::State::kOpen;
  window->state = AppWindow::State::kClosed;
  window->vacant = reusable;
  if (std::any_of(app_windows.all.begin(), app_windows.all.end(),
                  [](const AppWindow& each) { return each.state == AppWindow::State::kOpen; })) {
    if (was_open)
      interrupt(stream, FRAMESCOPE_SURFACE_LOST, "One of the app's windows was closed.");
  } else if (!app_windows.suspended) {
    app_windows.suspended = true;
    interrupt(0, FRAMESCOPE_SUSPEND, "The app has no window, as when it is in the background.");
  }
}

framescope_stream_id take_vacant_stream() {
  const ThreadKind thread = thread_kind();
  const std::lock_guard lock(app_windows.mutex);
  for (framescope_stream_id stream = 1; stream < app_windows.all.size(); ++stream) {
    AppWindow& window = app_windows.all[stream];
    if (!window.vacant || window.thread != thread) continue;
    window.vacant = false;
    return stream;
  }
  return 0;
}

}  // namespace framescope::host
