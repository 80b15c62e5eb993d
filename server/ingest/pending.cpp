// The agent's word decides a capture's state. The server's own deadlines only cover its silence, so
// a capture that they end can still arrive; a cancelled one cannot.
#include "ingest/pending.h"

#include <random>

#include "schema/protocol.h"

namespace framescope::ingest {
namespace {

using State = Pending::State;

constexpr const char* kDisconnected =
    "The program is disconnected. The capture carries on when it is back.";

std::string random_id() {
  std::random_device device;
  return storage::hash_text(0, std::uint64_t{device()} << 32 | device()).substr(16);
}

void set(Pending& pending, State state, std::string reason = "") {
  pending.state = state;
  pending.reason = std::move(reason);
}

}  // namespace

void PendingCaptures::connected(std::shared_ptr<Link> link, Clock::time_point now) {
  link_ = std::move(link);
  for (Pending& pending : all_) {
    if (!pending.over()) pending.reason.clear();
    if (pending.cancelling) link_->send(capture_cancel(pending.id));
    if (pending.state != State::kWaiting || !pending.request) continue;
    CaptureRequest rest = *pending.request;
    rest.within -= now - pending.asked;
    if (rest.within.count() > 0) link_->send(capture_request(pending.id, rest));
  }
}

void PendingCaptures::disconnected(bool ended, Clock::time_point now) {
  link_ = nullptr;
  ended_ = ended;
  gives_up_ = now + (ended ? Clock::duration(kGrace) : kPatience);
  for (Pending& pending : all_) {
    if (!pending.over() && !ended) pending.reason = kDisconnected;
  }
}

void PendingCaptures::ended() {
  for (Pending& pending : all_) {
    if (pending.over()) continue;
    set(pending, State::kFailed,
        pending.state == State::kWaiting ? "The program ended before such a frame came."
                                         : "The program ended before the capture had been sent.");
  }
}

void PendingCaptures::age(Clock::time_point now) {
  if (!expects_agent(now) && ended_) ended();
  for (Pending& pending : all_) {
    if (pending.over()) continue;
    if (!expects_agent(now)) {
      set(pending, State::kFailed, "The program disconnected, and did not come back.");
    } else if (pending.state == State::kWaiting && pending.request &&
               now > pending.asked + pending.request->within + kGrace) {
      set(pending, State::kExpired,
          link_ ? "The program did not answer in time."
                : "The program was disconnected when the time ran out.");
    }
  }
  std::erase_if(all_, [&](const Pending& pending) {
    return pending.over() && now > pending.asked + kMemory + kPatience +
                                       pending.request.value_or(CaptureRequest()).within;
  });
}

bool PendingCaptures::full() const {
  return std::count_if(all_.begin(), all_.end(), [](const Pending& pending) {
           return !pending.over();
         }) >= wire::kMaxPendingCaptures;
}

Pending& PendingCaptures::add(std::string id, wire::When when, Clock::time_point now) {
  if (all_.size() >= 2 * std::size_t{wire::kMaxPendingCaptures}) {
    const auto oldest = std::find_if(all_.begin(), all_.end(),
                                     [](const Pending& pending) { return pending.over(); });
    all_.erase(oldest == all_.end() ? all_.begin() : oldest);
  }
  Pending& pending = all_.emplace_back();
  pending.id = std::move(id);
  pending.recording = recording_;
  pending.when = when;
  pending.asked = now;
  pending.asked_unix_ns =
      analysis::Nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  return pending;
}

const Pending& PendingCaptures::request(const CaptureRequest& request, Clock::time_point now) {
  if (full()) {
    throw Unavailable(std::to_string(wire::kMaxPendingCaptures) +
                      " captures of this recording are under way, which is the most.");
  }
  Pending& pending = add(random_id(), request.when, now);
  pending.request = request;
  link_->send(capture_request(pending.id, request));
  return pending;
}

void PendingCaptures::cancel(Pending& pending) {
  if (pending.over()) return;
  set(pending, State::kCancelled);
  pending.cancelling = true;
  if (link_) link_->send(capture_cancel(pending.id));
}

void PendingCaptures::take(const StatusMessage& status, Clock::time_point now) {
  using Said = wire::CaptureState;
  if (status.state > Said::MAX) return;
  Pending* pending = find(status.capture);
  if (!pending && full()) return;
  if (!pending) pending = &add(status.capture, status.when, now);
  if (status.state >= Said::Expired) pending->cancelling = false;
  if (pending->state == State::kCancelled || status.state == Said::Waiting) return;

  if (status.state == Said::Capturing) {
    if (pending->state == State::kSending) return;
    set(*pending, State::kCapturing);
    pending->done = status.draws;
    pending->total = status.expected_draws;
  } else if (status.state == Said::Cancelled) {
    set(*pending, State::kCancelled, status.reason);
  } else {
    set(*pending, status.state == Said::Expired ? State::kExpired : State::kFailed,
        status.reason.empty() ? "The program gave no reason." : status.reason);
  }
}

Pending& PendingCaptures::offered(const Offer& offer, Clock::time_point now) {
  Pending* pending = find(offer.capture);
  if (!pending) pending = &add(offer.capture, offer.when, now);
  if (pending->state == State::kCancelled) return *pending;
  if (pending->state != State::kSending) pending->done = pending->total = 0;
  set(*pending, State::kSending, link_ || ended_ ? "" : kDisconnected);
  pending->offer = offer;
  pending->offer->blobs = std::vector<storage::BlobId>();
  return *pending;
}

void PendingCaptures::fail(const std::string& id, std::string reason) {
  Pending* pending = find(id);
  if (pending && !pending->over()) set(*pending, State::kFailed, std::move(reason));
}

void PendingCaptures::stored(const std::string& id) {
  std::erase_if(all_, [&](const Pending& pending) { return pending.id == id; });
}

Pending* PendingCaptures::find(const std::string& id) {
  const auto found = std::find_if(all_.begin(), all_.end(),
                                  [&](const Pending& pending) { return pending.id == id; });
  return found == all_.end() ? nullptr : &*found;
}

}  // namespace framescope::ingest
