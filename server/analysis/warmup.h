// Finds where a run settles.
#pragma once

#include "analysis/frame.h"

namespace framescope::analysis {

class WarmupFinder {
 public:
  /// Warm-up is never more than a quarter of the frames looked at, nor longer than this.
  static constexpr Nanoseconds kLongest = std::chrono::seconds(3);
  static constexpr std::size_t kMaxFrames = 4096;

  /// Takes the run's next frame. Returns whether it wants more.
  bool add(const Frame& frame);
  /// How many of the first frames to leave out.
  [[nodiscard]] std::int64_t frames() const;

 private:
  [[nodiscard]] std::size_t loading(std::size_t most) const;

  bool from_start_ = false;
  /// Nanoseconds. A frame with no GPU reading repeats the last, or has 0.
  std::vector<double> times_;
  std::vector<double> gpu_times_;
  std::vector<double> uploads_;
  std::vector<bool> compiles_;
};

}  // namespace framescope::analysis
