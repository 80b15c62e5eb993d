// The presentation path, the swap interval and the display's refreshes.
#include "gl/state/presentation.h"

#include <cstdlib>
#include <string>
#include <string_view>

#include "host/host.h"

namespace framescope::gl {
namespace {

constexpr std::int64_t kMostSkewNs = 20'000;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool waits_for_display(const Context& c, const Surface& surface) {
  if (surface.pbuffer || surface.single_buffered) return false;
  // A software renderer accepts any interval, but only Wayland holds it to one.
  if (c.gl.software &&
      (c.window_system != std::string_view("EGL") || environment("WAYLAND_DISPLAY").empty())) {
    return false;
  }
  const bool mesa = c.gl.version_text.find("Mesa") != std::string::npos;
  const bool nvidia = c.gl.vendor.starts_with("NVIDIA");
  return swaps_wait({surface.swap_interval, mesa ? environment("vblank_mode") : "",
                     nvidia ? environment("__GL_SYNC_TO_VBLANK") : ""});
}

}  // namespace

void describe_presentation(const Context& c, const Surface& surface) {
  if (surface.stream == 0) return;
  framescope_presentation_info info{};
  std::string reason;
  if (c.gl.software) {
    info.path = FRAMESCOPE_PATH_CPU;
    reason = c.gl.renderer + " is a software renderer: it draws in main memory, and " +
             (surface.pbuffer ? "a pbuffer is never shown."
                              : "the CPU copies each frame to the window.");
  } else if (surface.pbuffer) {
    reason = "A pbuffer is never shown.";
  } else {
    info.path = FRAMESCOPE_PATH_GPU;
    reason = std::string(c.window_system) + " swaps buffers that " + c.gl.renderer + " drew.";
  }
  info.reason = reason.c_str();
  info.sync = waits_for_display(c, surface) ? FRAMESCOPE_SYNC_VSYNC : FRAMESCOPE_SYNC_FREE;
  info.detected = 1;
  framescope_presentation(c.recording, surface.stream, &info);
}

void set_swap_interval(const Context* c, Surface& surface, int interval) {
  if (surface.swap_interval == interval) return;
  surface.swap_interval = interval;
  if (c != nullptr) describe_presentation(*c, surface);
}

void watch_display(Context& c, Surface& surface) {
  // Whatever a software renderer's counters say, its frames are not tied to them.
  if (!surface.ask_sync || c.gl.software || &surface != c.draw_surface.get()) return;
  if (!surface.refresh.is_due(c.queries.cpu_now())) return;
  if (host::setting("FRAMESCOPE_PRESENT_TIMING") == "off") {
    surface.ask_sync = nullptr;
    return;
  }
  const std::int64_t recording_ns = framescope_now(c.recording);
  const Nanoseconds asked = c.queries.cpu_now();
  // If the thread lost its core between the two clocks' readings, they cannot be compared.
  if (framescope_now(c.recording) - recording_ns > kMostSkewNs) return;
  const auto refresh = surface.refresh.take(asked, surface.ask_sync());
  if (!refresh) return;
  framescope_presentation_info info{};
  info.refresh_ns = refresh->period.count();
  info.detected = 1;
  framescope_presentation(c.recording, surface.stream, &info);
  framescope_vsync(c.out, surface.stream, recording_ns + (refresh->began - asked).count(), 0);
}

}  // namespace framescope::gl
