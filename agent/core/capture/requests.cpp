// A request changes state only by a compare-and-swap of its ticket, so of a frame's end, a cancel
// and the deadline, exactly one wins.
#include "core/capture/requests.h"

#include <algorithm>

namespace framescope::core {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds kUsualWait = 30s;
/// Longer times are taken as this, so that sums of them cannot overflow.
constexpr Nanoseconds kLongestTime = 24h * 365;

Nanoseconds bounded(Nanoseconds time) { return std::clamp<Nanoseconds>(time, 0s, kLongestTime); }

}  // namespace

bool Requests::add(const Wish& wish, Nanoseconds now) {
  Request* slot = nullptr;
  const std::uint64_t serial = ++serial_;
  for (std::uint64_t oldest = 0;
       slot == nullptr || !slot->ticket.compare_exchange_strong(oldest, serial << 8);) {
    std::uint32_t pending = 0;
    slot = nullptr;
    for (Request& each : slots_) {
      const std::uint64_t ticket = each.ticket;
      if (ticket != 0 && Request::progress_in(ticket) <= FRAMESCOPE_CAPTURE_SENDING) {
        ++pending;
      } else if (slot == nullptr || ticket < oldest) {
        slot = &each;
        oldest = ticket;
      }
    }
    if (pending >= wire::kMaxPendingCaptures) return false;
  }
  slot->id = wish.id;
  slot->when = wish.when;
  slot->stream = wish.stream;
  slot->frame = wish.frame;
  slot->over = bounded(wish.over);
  slot->deadline = wish.when == When::kNumbered
                       ? Nanoseconds::max()
                       : now + (wish.within > 0s ? bounded(wish.within) : kUsualWait);
  slot->time = bounded(wish.time);
  slot->budget =
      std::max(wish.budget != 0 ? wish.budget : wire::kUsualCaptureBytes, wire::kLeastCaptureBytes);
  slot->inputs_before = inputs.load();
  slot->triggered = false;
  slot->progressed = 0s;
  slot->reason = nullptr;
  const std::size_t needed = slot - slots_.data() + 1;
  for (std::size_t used = used_; used < needed && !used_.compare_exchange_weak(used, needed);) {
  }
  ++waiting_;
  slot->ticket = serial << 8 | FRAMESCOPE_CAPTURE_WAITING;
  return true;
}

std::optional<Claim> Requests::claim(Request& request) {
  const Claim claim{&request, request.ticket >> 8, request.id, request.when};
  // The id may have been read before it was filled in, so it is checked again as well.
  if (claim.progress() == FRAMESCOPE_CAPTURE_UNKNOWN || request.id != claim.id ||
      request.when != claim.when) {
    return std::nullopt;
  }
  return claim;
}

std::optional<Claim> Requests::find(std::uint64_t id) {
  for (Request& request : slots()) {
    const std::optional<Claim> found = claim(request);
    if (found && found->id == id) return found;
  }
  return std::nullopt;
}

bool Requests::move(const Claim& claim, framescope_capture_progress from,
                    framescope_capture_progress to, const char* reason) {
  if (claim.progress() != from) return false;
  if (reason != nullptr) claim.request->reason = reason;
  std::uint64_t ticket = claim.serial << 8 | from;
  if (!claim.request->ticket.compare_exchange_strong(ticket, claim.serial << 8 | to)) return false;
  if (from == FRAMESCOPE_CAPTURE_WAITING) --waiting_;
  return true;
}

void Requests::cancel(std::uint64_t id) {
  const std::optional<Claim> found = find(id);
  if (found && !move(*found, FRAMESCOPE_CAPTURE_WAITING, FRAMESCOPE_CAPTURE_CANCELLED)) {
    move(*found, FRAMESCOPE_CAPTURE_SENDING, FRAMESCOPE_CAPTURE_CANCELLED);
  }
}

void Requests::want_preview(const framescope_preview_request* request) {
  preview_ticket_ = 0;
  if (request == nullptr) return;
  preview_target_ = request->target;
  preview_level_ = request->level;
  preview_layer_ = request->layer;
  preview_aspect_ = request->aspect;
  preview_ticket_ = std::uint64_t{request->serial} + 1;
}

std::optional<framescope_preview_request> Requests::preview_wanted() const {
  const std::uint64_t ticket = preview_ticket_;
  if (ticket == 0) return std::nullopt;
  const framescope_preview_request request{static_cast<std::uint32_t>(ticket - 1), preview_target_,
                                           preview_level_, preview_layer_, preview_aspect_};
  return preview_ticket_ == ticket ? std::optional(request) : std::nullopt;
}

bool Requests::claim_preview(std::uint32_t serial) {
  std::uint64_t ticket = std::uint64_t{serial} + 1;
  return preview_ticket_.compare_exchange_strong(ticket, 0);
}

}  // namespace framescope::core
