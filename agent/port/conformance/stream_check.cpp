// The server and the relay answer a WebSocket ping with its own bytes, which makes either an echo
// to check the stream against. Pings are offered in large pieces, so that some are taken in part.
#include <algorithm>
#include <cstring>
#include <optional>

#include "port/conformance/checks.h"
#include "transport/frames.h"
#include "transport/stream_link.h"

namespace framescope::conformance {
namespace {

using transport::FrameReader;
using transport::kMostControlBytes;
using transport::Opcode;

constexpr std::int64_t kStreamPatience = 10 * kSecond;
constexpr std::int64_t kRelayPatience = 60 * kSecond;
constexpr std::size_t kPingHeaderBytes = 6;
constexpr std::size_t kPingBytes = kPingHeaderBytes + kMostControlBytes;
constexpr std::size_t kPingsAtOnce = 512;
constexpr std::size_t kPings = 8 * kPingsAtOnce;

std::array<std::uint8_t, kPingsAtOnce * kPingBytes> offered;

std::uint8_t echo_byte(std::size_t ping, std::size_t place) {
  return static_cast<std::uint8_t>(place == 0 ? ping >> 8 : ping + 37 * place);
}

/// With a mask of zero, which leaves their bytes as they are.
std::span<const std::uint8_t> offer_pings(std::size_t first) {
  for (std::size_t ping = 0; ping < kPingsAtOnce; ++ping) {
    std::uint8_t* frame = &offered[ping * kPingBytes];
    frame[0] = 0x80 | static_cast<std::uint8_t>(Opcode::kPing);
    frame[1] = 0x80 | kMostControlBytes;
    for (std::size_t place = 0; place < kMostControlBytes; ++place) {
      frame[kPingHeaderBytes + place] = echo_byte(first + ping, place);
    }
  }
  return offered;
}

bool echoes(std::span<const std::uint8_t> pong, std::size_t ping) {
  for (std::size_t place = 0; place < pong.size(); ++place) {
    if (pong[place] != echo_byte(ping, place)) return false;
  }
  return pong.size() == kMostControlBytes;
}

/// What a step found wrong, if anything.
using Fault = std::optional<Outcome>;

class StreamCheck {
 public:
  explicit StreamCheck(const framescope_port& port) : port_(port), stream_(port.stream) {}

  /// The other end says nothing until it is spoken to.
  Fault check_quiet() {
    const Fault fault = open_and_listen();
    stream_.close(stream_.user);
    return fault;
  }

  Fault upgrade(core::Link& link) {
    const std::int64_t deadline = now(port_) + kRelayPatience;
    link.connect();
    while (link.state() == core::Link::State::kConnecting && now(port_) < deadline) {
      link.wait(core::Nanoseconds(kMillisecond));
    }
    if (link.state() == core::Link::State::kUp) return {};
    if (link.state() == core::Link::State::kConnecting) {
      return failed("open made one connection, but no second after close.");
    }
    return failed("it opened once, but then no WebSocket could be opened over it: %.*s.",
                  static_cast<int>(link.failure().size()), link.failure().data());
  }

  Fault echo() {
    std::span<const std::uint8_t> unsent;
    std::size_t pings = 0;
    for (std::int64_t last_moved = now(port_); pongs_ < kPings;) {
      if (unsent.empty() && pings < kPings) {
        unsent = offer_pings(pings);
        pings += kPingsAtOnce;
      }
      const std::size_t pongs_before = pongs_;
      const std::size_t unsent_before = unsent.size();
      if (const Fault fault = offer(unsent)) return fault;
      if (const Fault fault = take_pongs()) return fault;
      if (pongs_ != pongs_before || unsent.size() != unsent_before) {
        last_moved = now(port_);
      } else if (now(port_) - last_moved > kStreamPatience) {
        return spoilt("nothing more came back for 10 s");
      } else {
        rest(port_, kMillisecond);
      }
    }
    return {};
  }

  /// Asks the other end to close the connection.
  Fault await_end() {
    constexpr std::array<std::uint8_t, kPingHeaderBytes> kGoodbye = {0x88, 0x80};
    std::span<const std::uint8_t> unsent = kGoodbye;
    for (const std::int64_t deadline = now(port_) + kStreamPatience; now(port_) < deadline;) {
      if (const Fault fault = offer(unsent)) return fault;
      if (reader_.advance(stream_) == FrameReader::Event::kEnded) return {};
      rest(port_, kMillisecond);
    }
    return failed("receive still returns 0 after the other end has closed. It must return -1.");
  }

  unsigned partial_sends() const { return partial_sends_; }

 private:
  const char* last_error() const {
    const char* error = stream_.error != nullptr ? stream_.error(stream_.user) : nullptr;
    return error != nullptr && *error != '\0' ? error : "it gives no cause";
  }

  Fault open_and_listen() {
    const bool listens = stream_.listens != 0;
    const std::int64_t deadline = now(port_) + (listens ? kRelayPatience : kStreamPatience);
    for (int opened = 0; opened <= 0; rest(port_, kMillisecond)) {
      opened = stream_.open(stream_.user);
      if (opened < 0) return failed("open failed: %s.", last_error());
      if (opened == 0 && now(port_) > deadline) {
        return failed(listens ? "nobody connected in 60 s. Run: framescope relay DEVICE:PORT"
                              : "open did not connect in 10 s. Is the server within reach?");
      }
    }
    std::int64_t quickest = INT64_MAX;
    for (int attempt = 0; attempt < 5; ++attempt) {
      std::uint8_t byte = 0;
      const std::int64_t before = now(port_);
      const std::ptrdiff_t count = stream_.receive(stream_.user, &byte, 1);
      quickest = std::min(quickest, now(port_) - before);
      if (quickest > 2 * kSecond) break;
      if (count > 0)
        return failed("receive gave bytes unasked. Is that a Framescope server or relay?");
      if (count < 0)
        return failed(
            "receive returned -1 on a new connection (%s). With nothing to read it must return 0.",
            last_error());
    }
    if (quickest < 5 * kMillisecond) return {};
    return failed("receive waited %.0f ms with nothing to read. It must return 0 at once.",
                  milliseconds(quickest));
  }

  Fault spoilt(const char* what) const {
    return failed(
        "after %zu of %zu bytes had been echoed, %s. send and receive must move bytes unchanged, "
        "and return exactly how many they moved.",
        pongs_ * kMostControlBytes, kPings * kMostControlBytes, what);
  }

  Fault offer(std::span<const std::uint8_t>& unsent) {
    if (unsent.empty()) return {};
    const std::ptrdiff_t count = stream_.send(stream_.user, unsent.data(), unsent.size());
    if (count < 0) return spoilt("the other end hung up, or send gave -1 and not 0 for no room");
    if (static_cast<std::size_t>(count) > unsent.size())
      return spoilt("send took more than it was offered");
    unsent = unsent.subspan(static_cast<std::size_t>(count));
    if (!unsent.empty()) ++partial_sends_;
    return {};
  }

  Fault take_pongs() {
    for (;;) {
      const FrameReader::Event event = reader_.advance(stream_);
      if (event == FrameReader::Event::kNothing) return {};
      const bool control = event == FrameReader::Event::kControl;
      if (event == FrameReader::Event::kEnded || (control && reader_.opcode() == Opcode::kClose)) {
        return spoilt("the other end hung up, as it does on damaged bytes");
      }
      if (control && reader_.opcode() == Opcode::kPing) continue;
      if (!control || !echoes(reader_.payload(), pongs_)) return spoilt("some came back different");
      ++pongs_;
    }
  }

  const framescope_port& port_;
  const framescope_byte_stream& stream_;
  FrameReader reader_{{}};
  std::size_t pongs_ = 0;
  unsigned partial_sends_ = 0;
};

}  // namespace

Outcome check_stream(const framescope_port& port, const framescope_options& options) {
  framescope_options own = options;
  own.allocator = port.allocator;
  core::Link* link = transport::open_stream_link({port.stream, port.sleep_ns, port.user}, own);
  if (link == nullptr) return failed("the options are wrong, as the line above says.");
  StreamCheck check(port);
  Fault fault = check.check_quiet();
  if (!fault) fault = check.upgrade(*link);
  if (!fault) fault = check.echo();
  if (!fault) fault = check.await_end();
  link->close();
  return fault.value_or(
      ok("opens again, and receive never waits and tells of the end; %zu bytes came back "
         "unchanged, with %u "
         "sends taken in part.",
         kPings * kMostControlBytes, check.partial_sends()));
}

}  // namespace framescope::conformance
