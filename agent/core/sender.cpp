// A batch leaves the spool only when it is acknowledged, so a new connection just carries on.
#include "core/sender.h"

#include <algorithm>

namespace framescope::core {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds kFirstPause = 50ms;
constexpr Nanoseconds kLongestPause = 1s;
constexpr Nanoseconds kWelcomeTimeout = 30s;
/// So that a flapping link does not fill the program's stderr.
constexpr std::uint32_t kMostOutagesTold = 5;

}  // namespace

Sender::Sender(Arena& arena, Registry& registry, Spool& spool, Batcher& batcher, Courier& courier,
               Link& link)
    : registry_(registry),
      spool_(spool),
      batcher_(batcher),
      courier_(courier),
      link_(link),
      outgoing_(arena.take<std::uint8_t>(
          Batcher::most_message_bytes(spool.capacity(), registry.capacities))) {}

void Sender::step() {
  const auto talking = [&] { return phase_ == Phase::kGreeting || phase_ == Phase::kSending; };
  while (talking()) {
    const std::span<const std::uint8_t> message = link_.receive();
    if (message.empty()) break;
    take(message);
  }
  const Nanoseconds now = registry_.now();
  if (phase_ == Phase::kRefused) return;
  if (phase_ == Phase::kWaiting) {
    if (now < next_attempt_) return;
    link_.connect();
    phase_ = Phase::kConnecting;
  }
  if (link_.state() == Link::State::kDown) return fail(link_.failure());
  if (phase_ == Phase::kGreeting && now > welcome_deadline_) return fail("it does not answer");
  if (phase_ == Phase::kConnecting && link_.can_send()) {
    link_.send(spool_.hello());
    phase_ = Phase::kGreeting;
    welcome_deadline_ = now + kWelcomeTimeout;
  }
  std::size_t of_captures = 0;
  while (phase_ == Phase::kSending && link_.can_send()) {
    std::span<const std::uint8_t> message = spool_.read(outgoing_);
    if (message.empty() && of_captures++ < registry_.capacities.capture_messages) {
      message = courier_.next();
    }
    if (message.empty()) break;
    link_.send(message);
  }
}

void Sender::take(std::span<const std::uint8_t> bytes) {
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  if (!wire::VerifyMessageBuffer(verifier)) return fail("it sent a malformed message");
  const wire::Message& message = *wire::GetMessage(bytes.data());
  if (const auto* welcome = message.body_as_Welcome()) {
    take(*welcome);
  } else if (const auto* refusal = message.body_as_Refusal()) {
    take(*refusal);
  } else if (const auto* ack = message.body_as_Ack()) {
    spool_.drop_through(std::min(ack->sequence(), spool_.last_read()));
    pause_ = {};
    if (std::exchange(told_of_outage_, false)) platform::tell({"connected to the server."});
  } else if (const auto* watch = message.body_as_Watch()) {
    registry_.watched = watch->watched();
  } else if (message.body_as_Retime() != nullptr) {
    ++registry_.retime_requests;
  } else {
    courier_.take(message);
  }
}

void Sender::take(const wire::Welcome& welcome) {
  if (phase_ != Phase::kGreeting) return;
  phase_ = Phase::kSending;
  registry_.watched = welcome.watched();
  spool_.drop_through(welcome.acknowledged());
  spool_.rewind();
  courier_.connected();
  if (welcome.acknowledged() + 1 < spool_.oldest_sequence()) batcher_.end_segment();
}

void Sender::take(const wire::Refusal& refusal) {
  const std::string_view reason =
      refusal.reason() != nullptr ? refusal.reason()->string_view() : "no reason given";
  if (refusal.retry()) return fail(reason);
  platform::tell({"the server refused this recording: ", reason});
  link_.disconnect();
  registry_.watched = false;
  phase_ = Phase::kRefused;
}

void Sender::hang_up() {
  link_.disconnect();
  if (phase_ != Phase::kRefused) phase_ = Phase::kWaiting;
}

void Sender::fail(std::string_view cause) {
  ++failures_;
  if (!told_of_outage_ && outages_told_ < kMostOutagesTold) {
    told_of_outage_ = true;
    ++outages_told_;
    platform::tell({"no connection to the server: ", cause,
                    ". Frames are kept, and sent when it can be reached."});
  }
  link_.disconnect();
  registry_.watched = false;
  phase_ = Phase::kWaiting;
  pause_ = std::clamp(pause_ * 2, kFirstPause, kLongestPause);
  next_attempt_ = registry_.now() + pause_;
}

}  // namespace framescope::core
