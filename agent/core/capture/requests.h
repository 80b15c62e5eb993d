// The captures and the preview that have been asked for, which all a recording's threads share.
#pragma once

#include <framescope_capture.h>

#include <array>
#include <atomic>
#include <optional>

#include "core/platform.h"
#include "schema/protocol.h"

namespace framescope::core {

class Capture;
struct Preview;

/// The C API's four, and one more.
enum class When : std::uint8_t { kNext, kWork, kInput, kSlow, kNumbered };

/// Zero is each field's default.
struct Wish {
  std::uint64_t id = 0;
  When when = When::kNext;
  framescope_stream_id stream = 0;
  std::uint64_t frame = 0;
  Nanoseconds over{};
  Nanoseconds within{};
  Nanoseconds time{};
  std::uint64_t budget = 0;
};

/// One request. Its slot is used again once it has ended, so a thread that reads the fields checks
/// afterwards that the ticket is still the same.
struct Request {
  /// A serial number times 256, plus a framescope_capture_progress. That is unknown while it is
  /// filled in, and the whole ticket is 0 before its first use.
  std::atomic<std::uint64_t> ticket = 0;
  std::atomic<std::uint64_t> id = 0;
  std::atomic<When> when = When::kNext;
  std::atomic<framescope_stream_id> stream = 0;
  std::atomic<std::uint64_t> frame = 0;
  std::atomic<Nanoseconds> over{};
  std::atomic<Nanoseconds> deadline{};
  std::atomic<Nanoseconds> time{};
  std::atomic<std::uint64_t> budget = 0;
  std::atomic<std::uint32_t> inputs_before = 0;
  /// A slow frame has come.
  std::atomic<bool> triggered = false;
  /// When the frame that is being captured last got further; 0 if there is none.
  std::atomic<Nanoseconds> progressed{};
  std::atomic<std::uint32_t> draws = 0;
  std::atomic<std::uint32_t> expected_draws = 0;
  /// Why it expired or failed. A literal.
  std::atomic<const char*> reason = nullptr;

  static framescope_capture_progress progress_in(std::uint64_t ticket) {
    return static_cast<framescope_capture_progress>(ticket & 255);
  }
  /// Whether only the frame's end can tell if it is the one that was asked for.
  static bool is_a_guess(When when) { return when == When::kWork || when == When::kInput; }
};

/// A request as a thread found it.
struct Claim {
  Request* request = nullptr;
  std::uint64_t serial = 0;
  std::uint64_t id = 0;
  When when = When::kNext;

  /// Unknown once the slot holds another request.
  framescope_capture_progress progress() const {
    const std::uint64_t ticket = request->ticket;
    return Request::progress_in(ticket >> 8 == serial ? ticket : 0);
  }
};

/// Every member is safe to use from any thread, and none locks or allocates.
class Requests {
 public:
  /// The pending requests, and as many that have ended.
  static constexpr std::size_t kSlots = 2 * wire::kMaxPendingCaptures;

  explicit Requests(std::uint64_t most_bytes) : most_bytes_(most_bytes) {}

  /// False if too many are pending.
  bool add(const Wish& wish, Nanoseconds now);
  /// Nothing for a slot that is unused or being filled in.
  static std::optional<Claim> claim(Request& request);
  std::optional<Claim> find(std::uint64_t id);
  /// False if it was not at `from`.
  bool move(const Claim& claim, framescope_capture_progress from, framescope_capture_progress to,
            const char* reason = nullptr);
  void cancel(std::uint64_t id);
  bool any_waiting() const { return waiting_.load(std::memory_order_relaxed) > 0; }
  /// Those that have ever been used.
  std::span<Request> slots() { return std::span(slots_).first(used_.load()); }

  /// The most that the device can spare, and what is left of it beside the unsent captures.
  std::uint64_t most_bytes() const { return most_bytes_; }
  std::uint64_t spare_bytes() const {
    return most_bytes_ - std::min(most_bytes_, held_bytes.load());
  }

  std::atomic<std::uint32_t> inputs = 0;
  std::atomic<std::uint64_t> held_bytes = 0;
  /// A stack of the captures that contexts have closed.
  std::atomic<Capture*> closed = nullptr;

  /// For the background thread alone. Null withdraws the request.
  void want_preview(const framescope_preview_request* request);
  std::optional<framescope_preview_request> preview_wanted() const;
  /// True for the first to answer it.
  bool claim_preview(std::uint32_t serial);
  std::atomic<Preview*> preview = nullptr;

 private:
  std::uint64_t most_bytes_;
  std::array<Request, kSlots> slots_;
  std::atomic<std::size_t> used_ = 0;
  std::atomic<std::uint64_t> serial_ = 0;
  std::atomic<int> waiting_ = 0;
  /// The serial plus 1, or 0.
  std::atomic<std::uint64_t> preview_ticket_ = 0;
  std::atomic<framescope_target_id> preview_target_ = 0;
  std::atomic<std::uint32_t> preview_level_ = 0;
  std::atomic<std::uint32_t> preview_layer_ = 0;
  std::atomic<framescope_aspect> preview_aspect_ = FRAMESCOPE_ASPECT_COLOR;
};

/// The start of one block, in which the texels follow.
struct Preview {
  std::size_t block_bytes;
  std::uint32_t serial;
  /// Its `data` is null if there is a problem.
  framescope_picture_info picture;
  std::array<char, wire::kMaxTextBytes + 1> problem;
};

}  // namespace framescope::core
