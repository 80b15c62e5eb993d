// Describes surfaces to the recording, and notices when they are resized.
#include "gl/state/surface.h"

#include <algorithm>
#include <utility>

#include "gl/state/context.h"
#include "gl/state/presentation.h"
#include "host/host.h"

namespace framescope::gl {
namespace {

/// After a false alarm, so that an animated viewport does not cost a round trip each frame.
constexpr std::int64_t kQuietNs = 500'000'000;

std::string name_of(const ScreenFormat& format) {
  if (format.red == 0) return "";
  const std::string red = std::to_string(format.red);
  if (format.green != format.red) {
    return "RGB" + red + std::to_string(format.green) + std::to_string(format.blue);
  }
  if (format.alpha == 0) return "RGB" + red;
  return format.alpha == format.red ? "RGBA" + red
                                    : "RGB" + red + "_A" + std::to_string(format.alpha);
}

std::uint64_t padded_bytes(int bits) {
  std::uint64_t bytes = bits > 0 ? 1 : 0;
  while (bytes * 8 < static_cast<std::uint64_t>(bits)) bytes *= 2;
  return bytes;
}

void show_window(const Context& c, const Surface& surface) {
  if (surface.pbuffer || surface.stream == 0) return;
  host::window_shown(c.recording, surface.stream,
                     {static_cast<std::uint32_t>(surface.size.width),
                      static_cast<std::uint32_t>(surface.size.height)});
}

void resize(Context& c, Surface& surface, Extent size) {
  surface.size = size;
  show_window(c, surface);
  if (surface.target != 0) {
    framescope_target_delete(c.out, surface.target);
    surface.replaces = std::exchange(surface.target, 0);
  }
}

}  // namespace

framescope_stream_id stream_of(Context& c, Surface& surface) {
  if (surface.stream == 0) {
    static constinit std::atomic<int> windows = 0;
    static constinit std::atomic<int> pbuffers = 0;
    if (!surface.pbuffer) surface.stream = host::take_vacant_stream();
    if (surface.stream == 0) {
      const std::string name = surface.pbuffer ? "pbuffer " + std::to_string(++pbuffers)
                                               : "window " + std::to_string(++windows);
      surface.stream = framescope_stream_open(c.recording, name.c_str(), c.gl.es ? "gles" : "gl",
                                              c.gl.renderer.c_str());
    }
    show_window(c, surface);
    describe_backend(c);
    describe_presentation(c, surface);
  }
  return surface.stream;
}

framescope_target_id screen_target(Context& c, Surface& surface) {
  if (surface.target != 0) return surface.target;
  framescope_target_info info{};
  info.kind = FRAMESCOPE_TARGET_SCREEN;
  info.format = framescope_name(c.recording, name_of(surface.format).c_str());
  info.width = surface.size.width;
  info.height = surface.size.height;
  info.samples = surface.format.samples;
  info.bytes = screen_bytes(surface);
  info.stream = stream_of(c, surface);
  info.replaces = surface.replaces;
  return surface.target = framescope_target_create(c.out, &info);
}

std::uint64_t screen_bytes(const Surface& surface) {
  const ScreenFormat& format = surface.format;
  const std::uint64_t color = padded_bytes(format.red + format.green + format.blue + format.alpha);
  const std::uint64_t depth = padded_bytes(format.depth + format.stencil);
  const std::uint64_t samples = format.samples > 1 ? format.samples * (color + depth) : depth;
  return (format.color_buffers * color + samples) * surface.size.width * surface.size.height;
}

std::uint64_t color_bytes(const Surface& surface) {
  const ScreenFormat& format = surface.format;
  return padded_bytes(format.red + format.green + format.blue + format.alpha) * surface.size.width *
         surface.size.height;
}

void check_size(Context& c, Surface& surface) {
  const Extent reach = std::exchange(surface.reach, {});
  if (reach == Extent{} || reach == surface.checked_reach || !surface.ask_size) return;
  const std::int64_t now = framescope_now(c.recording);
  if (now < surface.quiet_until_ns) return;
  const Extent size = reach == surface.size ? reach : surface.ask_size();
  if (size == surface.size || size.width <= 0) {
    // The window manager may have yet to resize the window, so ask a second time.
    if (reach == size || std::exchange(surface.doubted_reach, reach) == reach)
      surface.checked_reach = reach;
    if (reach != size) surface.quiet_until_ns = now + kQuietNs;
    return;
  }
  surface.checked_reach = reach;
  resize(c, surface, size);
}

void measure_size(Context& c, Surface& surface) {
  const Extent size = surface.ask_size ? surface.ask_size() : surface.size;
  if (size != surface.size && size.width > 0) resize(c, surface, size);
}

}  // namespace framescope::gl
