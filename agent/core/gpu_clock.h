// Turns a GPU's ticks, which may have few bits and wrap, into nanoseconds that only go forward.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "core/platform.h"

namespace framescope::core {

class GpuClock {
 public:
  GpuClock() = default;
  GpuClock(double ns_per_tick, std::uint32_t valid_bits)
      : ns_per_tick_(std::isfinite(ns_per_tick) && ns_per_tick > 0 ? ns_per_tick : 1),
        unused_bits_(valid_bits == 0 || valid_bits > 64 ? 0 : 64 - valid_bits) {}

  /// Of all the times that `ticks` could mean, the one nearest to what the CPU's clock predicts, so
  /// any number of wraps can pass unseen. `about` is when the GPU read them, roughly.
  Nanoseconds unwrap(std::uint64_t ticks, Nanoseconds about) {
    if (unused_bits_ == 0) return to_time(static_cast<std::int64_t>(ticks));
    if (last_) {
      const std::uint64_t expected =
          last_->ticks +
          static_cast<std::uint64_t>(
              bounded(static_cast<long double>((about - last_->about).count()) / ns_per_tick_));
      ticks = expected + static_cast<std::uint64_t>(nearest(ticks - expected));
    } else {
      ticks = ticks << unused_bits_ >> unused_bits_;
    }
    last_ = {ticks, about};
    return to_time(static_cast<std::int64_t>(ticks));
  }

  /// Negative when the end came before the beginning.
  Nanoseconds between(std::uint64_t begin, std::uint64_t end) const {
    return to_time(nearest(end - begin));
  }

 private:
  struct Reading {
    std::uint64_t ticks;
    Nanoseconds about;
  };

  /// A difference of ticks, taken the shorter way round.
  std::int64_t nearest(std::uint64_t difference) const {
    return static_cast<std::int64_t>(difference << unused_bits_) >> unused_bits_;
  }
  /// Keeps a garbage reading from overflowing the wire's deltas.
  static std::int64_t bounded(long double value) {
    return std::llround(std::clamp(value, -4e18L, 4e18L));
  }
  Nanoseconds to_time(std::int64_t ticks) const {
    return Nanoseconds(bounded(static_cast<long double>(ticks) * ns_per_tick_));
  }

  double ns_per_tick_ = 1;
  std::uint32_t unused_bits_ = 0;
  std::optional<Reading> last_;
};

}  // namespace framescope::core
