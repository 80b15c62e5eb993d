// One recording's captures that are not stored: what has become of each, and why.
#pragma once

#include "ingest/link.h"

namespace framescope::ingest {

using Clock = std::chrono::steady_clock;

/// A capture or a preview cannot be had. The message is a sentence.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Pending {
  /// Those from kExpired on are over, though an agent that took the frame may still deliver it.
  enum class State { kWaiting, kCapturing, kSending, kExpired, kCancelled, kFailed };

  std::string id;
  std::string recording;
  wire::When when{};
  State state{};
  /// A sentence, or empty.
  std::string reason;
  /// Null if the program asked for it.
  std::optional<CaptureRequest> request;
  std::int64_t asked_unix_ns = 0;
  Clock::time_point asked;
  /// Steps while capturing, and bytes while sending. A total of 0 is unknown.
  std::uint64_t done = 0;
  std::uint64_t total = 0;
  /// Without its blobs.
  std::optional<Offer> offer;
  /// The agent has yet to answer the cancel.
  bool cancelling = false;

  [[nodiscard]] bool over() const { return state >= State::kExpired; }
};

/// For one thread at a time. It never waits, and the time is passed in.
class PendingCaptures {
 public:
  /// How long after its time a request expires if the agent has not said so; and how long after
  /// its program has gone `run` has to deliver a capture.
  static constexpr auto kGrace = std::chrono::seconds(5);
  /// For a disconnected agent to come back.
  static constexpr auto kPatience = std::chrono::minutes(2);
  /// How long after it was asked for one that is over is forgotten, at the soonest.
  static constexpr auto kMemory = std::chrono::hours(1);

  explicit PendingCaptures(std::string recording) : recording_(std::move(recording)) {}

  /// Sends again the requests and cancels that may have been lost.
  void connected(std::shared_ptr<Link> link, Clock::time_point now);
  void disconnected(bool ended, Clock::time_point now);
  /// Nothing more can come.
  void ended();
  /// Expires, fails and forgets.
  void age(Clock::time_point now);

  /// Throws Unavailable if too many are under way. There must be a link.
  const Pending& request(const CaptureRequest& request, Clock::time_point now);
  void cancel(Pending& pending);
  void take(const StatusMessage& status, Clock::time_point now);
  Pending& offered(const Offer& offer, Clock::time_point now);
  /// Does nothing to one that is over or unknown.
  void fail(const std::string& id, std::string reason);
  void stored(const std::string& id);

  Pending* find(const std::string& id);
  /// Oldest first.
  [[nodiscard]] const std::vector<Pending>& all() const { return all_; }
  [[nodiscard]] const std::shared_ptr<Link>& link() const { return link_; }
  /// Whether a capture that was on its way can still come.
  [[nodiscard]] bool expects_agent(Clock::time_point now) const { return link_ || now < gives_up_; }

 private:
  Pending& add(std::string id, wire::When when, Clock::time_point now);
  [[nodiscard]] bool full() const;

  std::string recording_;
  std::shared_ptr<Link> link_;
  /// While disconnected.
  Clock::time_point gives_up_;
  bool ended_ = false;
  std::vector<Pending> all_;
};

}  // namespace framescope::ingest
