// Finds where a series of builds moves to a new level and stays there.
#pragma once

#include <span>
#include <vector>

namespace framescope::analysis {

/// The median of at least one value.
double middle_value(std::span<const double> values);

/// A step must be at least both of these.
struct SmallestStep {
  double share = 0;
  /// In the series' unit. It must be above 0.
  double amount = 0;
};

inline constexpr std::size_t kNearestValues = 5;

struct LevelStep {
  /// The first value at the new level.
  std::size_t index = 0;
  /// Medians of up to kNearestValues on each side.
  double before = 0;
  double after = 0;
};

/// A level takes two values, so one outlier is never a step, nor is the last value alone.
std::vector<LevelStep> find_steps(std::span<const double> values, SmallestStep smallest);

}  // namespace framescope::analysis
