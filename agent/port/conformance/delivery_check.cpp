// Records the scene on the real port, with a capture, and cuts the connection twice on the way.
#include <framescope_capture.h>

#include <algorithm>
#include <atomic>

#include "port/conformance/checks.h"
#include "port/conformance/counter.h"
#include "port/conformance/scene.h"

namespace framescope::conformance {
namespace {

constexpr unsigned kLeastFrames = 60;
constexpr unsigned kCapturedFrame = 30;
constexpr std::int64_t kDeliveryPatience = 30 * kSecond;

/// The port's stream, but that it ends the connection at these counts of bytes sent.
struct CutStream {
  static constexpr std::array<std::size_t, 2> kCuts = {3'000, 20'000};

  static CutStream& of(void* user) { return *static_cast<CutStream*>(user); }

  framescope_byte_stream stream() {
    return {
        [](void* user) { return of(user).real.open(of(user).real.user); },
        [](void* user, const void* bytes, std::size_t size) { return of(user).send(bytes, size); },
        [](void* user, void* room, std::size_t size) -> std::ptrdiff_t {
          return of(user).is_cut ? -1 : of(user).real.receive(of(user).real.user, room, size);
        },
        [](void* user) {
          of(user).is_cut = false;
          of(user).real.close(of(user).real.user);
        },
        [](void* user) -> const char* {
          if (of(user).is_cut) return "the conformance program cut it on purpose";
          return of(user).real.error != nullptr ? of(user).real.error(of(user).real.user) : nullptr;
        },
        this,
        real.listens};
  }

  std::ptrdiff_t send(const void* bytes, std::size_t size) {
    if (cuts < kCuts.size() && sent == kCuts[cuts]) {
      is_cut = true;
      ++cuts;
    }
    if (is_cut) return -1;
    if (cuts < kCuts.size()) size = std::min(size, kCuts[cuts] - sent);
    const std::ptrdiff_t count = real.send(real.user, bytes, size);
    if (count > 0) sent += static_cast<std::size_t>(count);
    return count;
  }

  framescope_byte_stream real;
  std::size_t sent = 0;
  unsigned cuts = 0;
  bool is_cut = false;
};

bool is_pending(framescope_capture_progress progress) {
  return progress == FRAMESCOPE_CAPTURE_WAITING || progress == FRAMESCOPE_CAPTURE_SENDING;
}

Outcome outcome_of(framescope_capture_progress progress, std::uint64_t capture) {
  if (capture == 0) return outcome(Outcome::kSkipped, "the port's capture_bytes is 0.");
  if (progress == FRAMESCOPE_CAPTURE_STORED) {
    return ok("%016llx is stored, with pictures, a texture, shader binaries and state.",
              static_cast<unsigned long long>(capture));
  }
  return failed(is_pending(progress) ? "the server had not stored it after 30 s."
                                     : "it failed; the recording's page says why.");
}

}  // namespace

Delivery check_delivery(const framescope_port& port, const framescope_options& options) {
  Counter counter(port.allocator);
  CutStream cut{port.stream};
  framescope_port watched = port;
  watched.allocator = counter.allocator();
  watched.stream = cut.stream();
  framescope_port_set(&watched);
  framescope_recording* recording = framescope_start(&options);
  if (recording == nullptr) {
    return {failed("it could not start, as the line above says."),
            outcome(Outcome::kSkipped, "it needs a recording.")};
  }
  std::array<char, 17> id{};
  std::snprintf(id.data(), id.size(), "%s", framescope_recording_id(recording));

  Scene scene(port, recording);
  std::uint64_t capture = 0;
  framescope_capture_progress progress = FRAMESCOPE_CAPTURE_UNKNOWN;
  const std::int64_t deadline = now(port) + kDeliveryPatience;
  unsigned frames = 0;
  while (frames < kLeastFrames || (is_pending(progress) && now(port) < deadline)) {
    if (++frames == kCapturedFrame && port.capture_bytes > 0) {
      capture = framescope_capture_request(recording, nullptr);
    }
    scene.play_frame();
    progress = framescope_capture_status(recording, capture);
  }
  const bool stored =
      framescope_stop(recording, static_cast<std::uint32_t>(kDeliveryPatience / kMillisecond)) != 0;

  const Outcome captured = outcome_of(progress, capture);
  if (!stored)
    return {failed("the server did not store all of it; the lines above say why."), captured};
  if (counter.peak > port.memory_bytes + port.capture_bytes || counter.held != 0) {
    return {failed("the agent took up to %zu bytes, and kept %zu.", counter.peak.load(),
                   counter.held.load()),
            captured};
  }
  constexpr std::array<const char*, 3> kHowOften = {"not at all", "once", "twice"};
  return {ok("%s is stored, all %u frames of it. The connection was cut %s.", id.data(), frames,
             kHowOften[cut.cuts]),
          captured};
}

}  // namespace framescope::conformance
