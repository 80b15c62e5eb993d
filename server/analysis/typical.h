// The last few readings of one quantity, and the ways to say what is typical of them.
#pragma once

#include <vector>

#include "analysis/units.h"

namespace framescope::analysis {

/// Each summary is null until there is a reading.
class RecentReadings {
 public:
  static constexpr std::size_t kKept = 15;

  void add(Nanoseconds reading);
  void clear() { *this = {}; }

  /// With fewer than four readings, a slow first one can set what is typical.
  [[nodiscard]] bool mature() const { return in_order_.size() >= 4; }
  /// The 4th lowest of 15, and the same share up of fewer. Waits only ever add to a GPU time.
  [[nodiscard]] Measured low() const;
  /// Nearest-rank.
  [[nodiscard]] Measured median() const;
  /// The mean without interruptions: readings over twice the median, by more than 0.05 ms.
  [[nodiscard]] Measured calm_mean() const;

  static void fields(auto& self, auto& io) {
    io(self.in_order_);
    if constexpr (!std::is_const_v<std::remove_reference_t<decltype(self)>>) self.sort();
  }

 private:
  void sort();

  std::vector<Nanoseconds> in_order_;
  std::vector<Nanoseconds> sorted_;
};

}  // namespace framescope::analysis
