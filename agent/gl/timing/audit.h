// Keeps checking a timer's readings against the time that has really passed.
#pragma once

#include <cstdint>

#include "gl/timing/queries.h"

namespace framescope::gl {

class Audit {
 public:
  enum class Finding { kNone, kTooLong, kZeros };

  /// Judges a reading of work issued after `issued` and done by `now`. `busy_ns` is the part of
  /// `duration_ns` that overlaps no earlier reading.
  bool believes(std::uint64_t duration_ns, std::uint64_t busy_ns, Nanoseconds issued,
                Nanoseconds now) {
    if (window_.readings++ == 0) window_.began = issued;
    if (!is_believable(duration_ns, now - issued) ||
        !is_believable(window_.busy_ns + busy_ns, now - window_.began)) {
      ++window_.refused;
      return false;
    }
    window_.busy_ns += busy_ns;
    ticks_ = ticks_ || duration_ns > 0;
    return true;
  }

  /// Whether the timer has read anything but 0. Until then, its zeros mean nothing.
  bool has_ticked() const { return ticks_; }

  /// One bad reading proves nothing: a finding takes bad windows in a row.
  Finding review(Nanoseconds now) {
    if (window_.readings < kLeastReadings || now - window_.began < kWindow) return Finding::kNone;
    const bool too_long = window_.refused * 10 > window_.readings;
    bad_windows_ = too_long || window_.busy_ns == 0 ? bad_windows_ + 1 : 0;
    window_ = {};
    if (bad_windows_ < kBadWindows) return Finding::kNone;
    return too_long ? Finding::kTooLong : Finding::kZeros;
  }

 private:
  static constexpr Nanoseconds kWindow = std::chrono::milliseconds(500);
  static constexpr std::uint64_t kLeastReadings = 16;
  static constexpr int kBadWindows = 2;

  struct Window {
    Nanoseconds began{};
    std::uint64_t busy_ns = 0;
    std::uint64_t readings = 0;
    std::uint64_t refused = 0;
  };

  Window window_;
  int bad_windows_ = 0;
  bool ticks_ = false;
};

}  // namespace framescope::gl
