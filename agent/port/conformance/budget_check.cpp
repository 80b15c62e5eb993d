// Asks of the agent more of everything than it has room for, with no server to take any of it, and
// counts what it allocates.
#include <framescope_capture.h>

#include <cstring>

#include "port/conformance/checks.h"
#include "port/conformance/counter.h"

namespace framescope::conformance {
namespace {

framescope_port cut_off(framescope_port port, Counter& counter) {
  port.thread_start = nullptr;
  port.log = nullptr;
  port.allocator = counter.allocator();
  port.stream.open = [](void*) { return -1; };
  port.stream.close = [](void*) {};
  port.stream.error = nullptr;
  return port;
}

/// Draws that differ at random, so that they do not compress.
void flood(framescope_recording* recording, framescope_context* context, std::size_t draws) {
  const framescope_stream_id stream = framescope_stream_open(recording, "Flood", "none", nullptr);
  std::uint32_t random = 1;
  for (std::size_t index = 0; index < draws; ++index) {
    random = random * 1664525 + 1013904223;
    framescope_draw_info draw{};
    draw.flags = FRAMESCOPE_DRAW_INSTANCED;
    draw.vertices = random;
    draw.instances = random * random;
    if (index % 8 == 0) {
      std::array<char, 64> name{};
      std::snprintf(name.data(), name.size(), "A name that is never used again, %zu", index);
      draw.label = framescope_name(recording, name.data());
      const framescope_target_info target{};
      framescope_target_create(context, &target);
    }
    framescope_draw(context, &draw);
    if (index % 2000 == 1999) {
      framescope_present(context, stream);
      framescope_pump(recording);
    }
  }
}

/// Returns how much data the capture took, when offered twice `capture_bytes`.
std::size_t overfill_capture(framescope_recording* recording, framescope_context* context,
                             std::size_t capture_bytes) {
  framescope_capture_request(recording, nullptr);
  const framescope_pass_info pass{};
  framescope_pass_begin(context, &pass);
  std::size_t taken = 0;
  framescope_buffer_info buffer{};
  buffer.bytes = capture_bytes / 64;
  for (int index = 0; index < 128; ++index) {
    void* room = framescope_capture_room(context, buffer.bytes, FRAMESCOPE_FOR_DATA);
    if (room != nullptr) {
      std::memset(room, index, static_cast<std::size_t>(buffer.bytes));
      taken += static_cast<std::size_t>(buffer.bytes);
    }
    buffer.data = room;
    framescope_capture_buffer(context, &buffer);
  }
  framescope_present(context, framescope_stream_open(recording, "Flood", "none", nullptr));
  framescope_pump(recording);
  return taken;
}

}  // namespace

Outcome check_budget(const framescope_port& port) {
  Counter counter(port.allocator);
  framescope_port alone = cut_off(port, counter);
  alone.capture_bytes = 0;
  framescope_port_set(&alone);
  framescope_recording* recording = framescope_start(nullptr);
  framescope_context* context = framescope_context_open(recording, "Flood");
  const std::size_t with_one = counter.held;
  unsigned contexts = context != nullptr ? 1 : 0;
  while (framescope_context_open(recording, "Idle") != nullptr) ++contexts;
  const std::size_t calls = counter.calls;
  flood(recording, context, port.memory_bytes / 48);
  const std::size_t late_calls = counter.calls - calls;
  framescope_stop(recording, 0);
  const std::size_t recording_peak = counter.peak;

  if (context == nullptr) return failed("a recording and one context could not be made.");
  if (recording_peak > port.memory_bytes) {
    return failed("the agent took %zu bytes to record, over memory_bytes.", recording_peak);
  }
  if (late_calls > 0) return failed("the agent allocated %zu times while it recorded.", late_calls);

  alone.capture_bytes = port.capture_bytes;
  framescope_port_set(&alone);
  recording = framescope_start(nullptr);
  context = framescope_context_open(recording, "Flood");
  counter.peak = counter.held.load();
  const std::size_t kept = overfill_capture(recording, context, port.capture_bytes);
  framescope_stop(recording, 0);
  const std::size_t capture_peak = counter.peak - with_one;

  if (capture_peak > port.capture_bytes) {
    return failed("the agent took %zu bytes to capture, over capture_bytes.", capture_peak);
  }
  if (port.capture_bytes > 0 && kept == 0) return failed("a capture could keep no data.");
  if (counter.held != 0)
    return failed("the agent kept %zu bytes after it stopped.", counter.held.load());
  return ok(
      "flooded, recording held at most %.2f of %.2f MiB, with %u contexts; a capture %.2f of %.2f "
      "MiB, with %.2f of data.",
      mebibytes(recording_peak), mebibytes(port.memory_bytes), contexts, mebibytes(capture_peak),
      mebibytes(port.capture_bytes), mebibytes(kept));
}

}  // namespace framescope::conformance
