// Lone outliers are smoothed away. Optimal partitioning then proposes levels, generously, and the
// weakest boundary goes until each that is left passes a t-test corrected for where it might have
// been. Size is judged last and close by, so that a slow drift never adds up to a step.
#include "analysis/steps.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace framescope::analysis {
namespace {

constexpr std::size_t kShortestLevel = 2;
/// Of logarithms. It keeps rounding from counting as a change in a series with no noise.
constexpr double kLeastNoise = 1e-4;

/// A standard deviation from the differences of neighbours, which steps and outliers hardly move.
double noise_between_neighbours(const std::vector<double>& values) {
  constexpr double kMedianDifference = 0.9539;
  std::vector<double> differences;
  for (std::size_t index = 1; index < values.size(); ++index) {
    differences.push_back(std::abs(values[index] - values[index - 1]));
  }
  return std::max(middle_value(differences) / kMedianDifference, kLeastNoise);
}

/// Returns how many there were.
std::size_t smooth_outliers(std::vector<double>& values, double noise) {
  constexpr double kFar = 4;
  const std::vector<double> raw = values;
  std::size_t outliers = 0;
  for (std::size_t index = 0; index < raw.size(); ++index) {
    const std::size_t first = std::clamp<std::size_t>(index, 1, raw.size() - 2) - 1;
    const double usual = middle_value(std::span(raw).subspan(first, 3));
    if (std::abs(raw[index] - usual) <= kFar * noise) continue;
    // An outlier's neighbour can look like one too, but agrees with the value beyond.
    if (index >= 1 && std::abs(raw[index] - values[index - 1]) <= kFar * noise) continue;
    values[index] = usual;
    ++outliers;
  }
  return outliers;
}

class LevelFit {
 public:
  explicit LevelFit(const std::vector<double>& values) : sums_(1), squares_(1) {
    for (const double value : values) {
      sums_.push_back(sums_.back() + (value - values[0]));
      squares_.push_back(squares_.back() + (value - values[0]) * (value - values[0]));
    }
  }

  /// The sum of squares about the mean, of the values from `first` up to `end`.
  [[nodiscard]] double misfit(std::size_t first, std::size_t end) const {
    const double sum = sums_[end] - sums_[first];
    return squares_[end] - squares_[first] - sum * sum / static_cast<double>(end - first);
  }

  /// Where levels start, and then the end, for the least misfit with `penalty` for each level.
  [[nodiscard]] std::vector<std::size_t> partition(double penalty) const {
    const std::size_t count = sums_.size() - 1;
    std::vector<double> least(count + 1, std::numeric_limits<double>::infinity());
    std::vector<std::size_t> starts(count + 1);
    least[0] = 0;
    for (std::size_t end = kShortestLevel; end <= count; ++end) {
      for (std::size_t first = 0; first + kShortestLevel <= end; ++first) {
        const double cost = least[first] + misfit(first, end) + penalty;
        if (cost >= least[end]) continue;
        least[end] = cost;
        starts[end] = first;
      }
    }
    std::vector<std::size_t> bounds{count};
    while (bounds.back() != 0) bounds.push_back(starts[bounds.back()]);
    std::reverse(bounds.begin(), bounds.end());
    return bounds;
  }

  /// Takes boundaries away until the evidence for each, as a squared z-score, is at least `needed`.
  void prune(std::vector<std::size_t>& bounds, double needed, std::size_t smoothed) const {
    while (bounds.size() > 2) {
      double residue = misfit(bounds[0], bounds[1]);
      double least_gain = std::numeric_limits<double>::infinity();
      std::size_t weakest = 0;
      for (std::size_t at = 1; at + 1 < bounds.size(); ++at) {
        residue += misfit(bounds[at], bounds[at + 1]);
        const double gain = misfit(bounds[at - 1], bounds[at + 1]) -
                            misfit(bounds[at - 1], bounds[at]) - misfit(bounds[at], bounds[at + 1]);
        if (gain >= least_gain) continue;
        least_gain = gain;
        weakest = at;
      }
      const double freedom = std::max(
          static_cast<double>(bounds.back() + 1 - bounds.size()) - static_cast<double>(smoothed),
          1.0);
      residue = std::max(residue, freedom * kLeastNoise * kLeastNoise);
      // Wallace's approximation turns Student's t into z.
      if ((freedom - 0.5) * std::log1p(least_gain / residue) >= needed) return;
      bounds.erase(bounds.begin() + static_cast<std::ptrdiff_t>(weakest));
    }
  }

 private:
  std::vector<double> sums_;
  std::vector<double> squares_;
};

}  // namespace

double middle_value(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::sort(sorted.begin(), sorted.end());
  return (sorted[sorted.size() / 2] + sorted[(sorted.size() - 1) / 2]) / 2;
}

std::vector<LevelStep> find_steps(std::span<const double> values, SmallestStep smallest) {
  if (values.size() < 2 * kShortestLevel) return {};
  // Noise grows with the level. This is a logarithm that also takes 0 and less.
  std::vector<double> levels;
  for (const double value : values) levels.push_back(std::asinh(value / smallest.amount));
  const double noise = noise_between_neighbours(levels);
  const std::size_t smoothed = smooth_outliers(levels, noise);

  const LevelFit fit(levels);
  const double needed = 2 * std::log(static_cast<double>(values.size())) + 9;
  std::vector<std::size_t> bounds = fit.partition(needed * noise * noise);
  fit.prune(bounds, needed, smoothed);

  std::vector<LevelStep> steps;
  for (std::size_t at = 1; at + 1 < bounds.size(); ++at) {
    const std::size_t index = bounds[at];
    const std::size_t earlier = std::min(index - bounds[at - 1], kNearestValues);
    const std::size_t later = std::min(bounds[at + 1] - index, kNearestValues);
    const LevelStep step{index, middle_value(values.subspan(index - earlier, earlier)),
                         middle_value(values.subspan(index, later))};
    const double change = step.after - step.before;
    const double least = std::max(smallest.amount, smallest.share * std::abs(step.before));
    if (std::abs(change) < least * (1 - 1e-9)) continue;
    // The median of two is their mean, which one of them alone can move.
    const auto past_half = [&](std::size_t place) {
      return (values[place] - step.before) / change > 0.5;
    };
    if (later == 2 && !(past_half(index) && past_half(index + 1))) continue;
    if (earlier == 2 && (past_half(index - 1) || past_half(index - 2))) continue;
    steps.push_back(step);
  }
  return steps;
}

}  // namespace framescope::analysis
