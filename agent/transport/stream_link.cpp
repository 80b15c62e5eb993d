// A stream may not notice that its other end has gone, so a quiet connection is pinged, and one
// that stays silent is dropped.
#include "transport/stream_link.h"

#include <algorithm>

#include "core/arena.h"
#include "transport/frames.h"
#include "transport/upgrade.h"

namespace framescope::transport {
namespace {

using namespace std::chrono_literals;
using core::Nanoseconds;

constexpr std::size_t kIncomingBytes = 64U << 10;
constexpr std::size_t kStagingBytes = 16U << 10;
constexpr std::size_t kMostAnswerBytes = 4U << 10;
/// So that a peer which never pauses cannot hold the thread that pumps.
constexpr int kMostFramesAtOnce = 64;
constexpr Nanoseconds kOpenTimeout = 10s;
constexpr Nanoseconds kQuietBeforePing = 10s;
constexpr Nanoseconds kPongTimeout = 20s;
/// Between attempts, when the server or the token has to change before one can succeed.
constexpr Nanoseconds kRestAfterRefusal = 10s;
/// Between offers of bytes for which the stream had no room.
constexpr Nanoseconds kRoomInterval = 2ms;

class StreamLink final : public core::Link {
 public:
  StreamLink(const StreamPort& port, const framescope_allocator& allocator, const Upgrade& upgrade)
      : port_(port),
        allocator_(allocator),
        upgrade_(upgrade),
        arena_(allocator),
        incoming_(arena_.take<std::uint8_t>(kIncomingBytes)),
        reader_(incoming_),
        writer_(arena_.take<std::uint8_t>(kStagingBytes), core::platform::random_bits()) {}
  bool ready() const { return !arena_.failed(); }

  State state() const override {
    if (phase_ == Phase::kClosed) return State::kDown;
    return phase_ == Phase::kOpen ? State::kUp : State::kConnecting;
  }
  std::string_view failure() const override { return failure_.view(); }

  void connect() override {
    if (phase_ != Phase::kClosed || now() < resting_until_) return;
    if (attempts_++ == 0 && port_.stream.listens != 0) {
      core::platform::tell({"waiting for `framescope relay` to connect."});
    }
    enter(Phase::kOpening);
    advance();
  }

  void disconnect() override {
    if (phase_ != Phase::kClosed) port_.stream.close(port_.stream.user);
    phase_ = Phase::kClosed;
  }

  bool can_send() const override {
    return phase_ == Phase::kOpen && writer_.idle() && !send_ended_;
  }

  void send(std::span<const std::uint8_t> message) override {
    writer_.begin(Opcode::kBinary, message);
    flush();
  }

  std::span<const std::uint8_t> receive() override {
    using Event = FrameReader::Event;
    for (int frame = 0; frame < kMostFramesAtOnce && phase_ == Phase::kOpen; ++frame) {
      const Event event = reader_.advance(port_.stream);
      if (event == Event::kNothing && !send_ended_) {
        check_for_life();
        break;
      }
      heard();
      if (event == Event::kMessage) return reader_.payload();
      if (event == Event::kControl) take_control();
      if (event == Event::kMalformed) fail("it sent something that is no WebSocket frame");
      if (event == Event::kTooLarge) fail("it sent a message of over 64 KiB");
      if (event == Event::kEnded || event == Event::kNothing)
        fail_with_stream("the connection ended");
    }
    return {};
  }

  void wait(Nanoseconds most) override {
    if (advance() || port_.sleep == nullptr || most <= 0s) return;
    const bool awaits_room = phase_ == Phase::kOpen && !writer_.idle();
    port_.sleep(port_.user, (awaits_room ? std::min(most, kRoomInterval) : most).count());
  }

  void close() override {
    disconnect();
    const StreamPort port = port_;
    core::destroy(allocator_, this);
    if (port.finish != nullptr) port.finish(port.user);
  }

 private:
  enum class Phase : std::uint8_t { kClosed, kOpening, kAsking, kAwaitingAnswer, kOpen };

  static Nanoseconds now() { return core::platform::monotonic_now(); }

  void enter(Phase phase) {
    phase_ = phase;
    since_ = now();
  }

  void fail(std::string_view cause) {
    failure_ = cause;
    disconnect();
  }

  void fail_with_stream(const char* otherwise) {
    const auto error = port_.stream.error;
    const char* cause = error != nullptr ? error(port_.stream.user) : nullptr;
    fail(cause != nullptr && *cause != '\0' ? cause : otherwise);
  }

  /// Returns whether the link has something new to offer.
  bool advance() {
    const State before = state();
    const bool could_send = can_send();
    if (phase_ == Phase::kOpening) open();
    if (phase_ == Phase::kAsking) ask();
    if (phase_ == Phase::kAwaitingAnswer) read_answer();
    if (phase_ == Phase::kOpen) flush();
    return state() != before || can_send() != could_send;
  }

  bool late() const { return now() - since_ > kOpenTimeout; }

  void open() {
    const int opened = port_.stream.open(port_.stream.user);
    if (opened < 0) return fail_with_stream("the stream could not be opened");
    if (opened == 0) {
      if (port_.stream.listens == 0 && late()) fail("the stream did not open in 10 s");
      return;
    }
    const std::string_view request = upgrade_.request();
    unasked_ = {reinterpret_cast<const std::uint8_t*>(request.data()), request.size()};
    answer_size_ = 0;
    enter(Phase::kAsking);
  }

  void ask() {
    Flow flow = Flow::kMoved;
    while (flow == Flow::kMoved && !unasked_.empty()) flow = send_some(port_.stream, unasked_);
    if (flow == Flow::kEnded) return fail_with_stream("the connection ended at once");
    if (unasked_.empty()) return enter(Phase::kAwaitingAnswer);
    if (late()) fail("the stream took no bytes for 10 s");
  }

  // A byte at a time, since a frame may follow at once.
  void read_answer() {
    for (Flow flow = Flow::kMoved; flow == Flow::kMoved;) {
      std::span<std::uint8_t> room = incoming_.subspan(answer_size_, 1);
      flow = receive_some(port_.stream, room);
      if (flow == Flow::kMoved) ++answer_size_;
      const bool ended = flow == Flow::kEnded || answer_size_ == kMostAnswerBytes ||
                         (flow == Flow::kWaits && late());
      if (ended && answer_size_ == 0) {
        return flow == Flow::kEnded ? fail_with_stream("the connection ended with no answer")
                                    : fail("no answer came in 10 s");
      }
      const std::string_view answer(reinterpret_cast<const char*>(incoming_.data()), answer_size_);
      if (const auto verdict = upgrade_.judge(answer, ended)) return take(*verdict);
    }
  }

  void take(const Upgrade::Verdict& verdict) {
    if (verdict.cause.empty()) {
      reader_.reset();
      writer_.reset();
      pong_.reset();
      send_ended_ = stalled_ = false;
      phase_ = Phase::kOpen;
      return heard();
    }
    fail(verdict.cause.view());
    if (!verdict.lasting) return;
    // The core tells only of an outage's first failure, and this one needs the user to act.
    if (!std::exchange(was_refused_, true) && attempts_ > 1) {
      core::platform::tell({"no connection to the server: ", failure(), "."});
    }
    resting_until_ = now() + kRestAfterRefusal;
  }

  void take_control() {
    const std::span<const std::uint8_t> payload = reader_.payload();
    if (reader_.opcode() == Opcode::kClose) return fail("it closed the connection");
    if (reader_.opcode() != Opcode::kPing) return;
    std::copy(payload.begin(), payload.end(), pong_bytes_.begin());
    pong_ = payload.size();
    flush();
  }

  void flush() {
    while (!send_ended_) {
      if (writer_.idle()) {
        if (!pong_) return;
        writer_.begin(Opcode::kPong, std::span(pong_bytes_).first(*pong_));
        pong_.reset();
      }
      const Flow flow = writer_.advance(port_.stream);
      // Room that comes after a wait was made by the other end, which a ping cannot reach while it
      // is behind a long message.
      if (std::exchange(stalled_, flow == Flow::kWaits) && flow == Flow::kMoved) heard();
      if (flow == Flow::kWaits) return;
      // The reading goes on, and may yet bring the reason.
      send_ended_ = flow == Flow::kEnded;
    }
  }

  void heard() {
    since_ = now();
    pinged_ = false;
  }

  // The wait starts again at the ping, so a program that was halted in a debugger has all of it.
  void check_for_life() {
    const Nanoseconds quiet = now() - since_;
    if (pinged_ && quiet > kPongTimeout) return fail("it has been silent for 30 s");
    if (pinged_ || quiet < kQuietBeforePing) return;
    since_ = now();
    pinged_ = true;
    if (writer_.idle()) writer_.begin(Opcode::kPing, {});
    flush();
  }

  StreamPort port_;
  framescope_allocator allocator_;
  Upgrade upgrade_;
  core::Arena arena_;
  std::span<std::uint8_t> incoming_;
  FrameReader reader_;
  FrameWriter writer_;

  Phase phase_ = Phase::kClosed;
  /// When the phase began or, while it is open, when the other end last showed life or was pinged.
  Nanoseconds since_{};
  Nanoseconds resting_until_ = Nanoseconds::min();
  std::uint64_t attempts_ = 0;
  bool was_refused_ = false;
  Cause failure_;

  std::span<const std::uint8_t> unasked_;
  std::size_t answer_size_ = 0;
  /// The size of the pong that is owed.
  std::optional<std::size_t> pong_;
  std::array<std::uint8_t, kMostControlBytes> pong_bytes_{};
  bool pinged_ = false;
  bool stalled_ = false;
  bool send_ended_ = false;
};

}  // namespace

core::Link* open_stream_link(const StreamPort& port, const framescope_options& options) {
  Upgrade upgrade;
  const char* problem = upgrade.prepare(options, port.stream.listens != 0);
  if (problem == nullptr) {
    if (auto* link =
            core::create<StreamLink>(options.allocator, port, options.allocator, upgrade)) {
      return link;
    }
    problem = "out of memory";
  }
  core::platform::tell({problem, ". Nothing is recorded."});
  return nullptr;
}

}  // namespace framescope::transport
