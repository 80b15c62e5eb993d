// The agent's half of the conversation with the server: hello, batches, captures, reconnecting.
#pragma once

#include "core/batcher.h"
#include "core/capture/courier.h"
#include "core/link.h"
#include "schema/wire_generated.h"

namespace framescope::core {

class Sender {
 public:
  Sender(Arena& arena, Registry& registry, Spool& spool, Batcher& batcher, Courier& courier,
         Link& link);

  /// Takes the server's messages and sends what can be sent, without waiting.
  void step();
  /// Cuts short the pause before the next attempt to connect.
  void hurry() { next_attempt_ = {}; }
  /// Drops the connection, which the next step makes again.
  void hang_up();
  /// How many connections have failed or been lost.
  std::uint32_t failures() const { return failures_; }
  bool connected() const { return phase_ == Phase::kSending; }
  /// Whether the server said that connecting again cannot help.
  bool refused() const { return phase_ == Phase::kRefused; }

 private:
  enum class Phase : std::uint8_t { kWaiting, kConnecting, kGreeting, kSending, kRefused };

  void take(std::span<const std::uint8_t> bytes);
  void take(const wire::Welcome& welcome);
  void take(const wire::Refusal& refusal);
  void fail(std::string_view cause);

  Registry& registry_;
  Spool& spool_;
  Batcher& batcher_;
  Courier& courier_;
  Link& link_;
  /// The batch in flight is a copy, since the spool may overflow meanwhile.
  std::span<std::uint8_t> outgoing_;
  Phase phase_ = Phase::kWaiting;
  Nanoseconds next_attempt_{};
  Nanoseconds pause_{};
  Nanoseconds welcome_deadline_{};
  std::uint32_t failures_ = 0;
  std::uint32_t outages_told_ = 0;
  bool told_of_outage_ = false;
};

}  // namespace framescope::core
