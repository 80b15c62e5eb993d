// Judges one time on two sides: its change, the change's interval, and the verdict.
#pragma once

#include <string>

#include "analysis/run_noise.h"

namespace framescope::analysis::gate {

/// The worse, the later.
enum class Verdict { kNoChange, kImprovement, kInconclusive, kRegression };

/// Of every interval.
inline constexpr double kConfidence = 0.95;
/// No estimate of the runs needed is higher.
inline constexpr int kMostRunsNeeded = 1000;

/// A change matters if it reaches both.
struct Margin {
  double threshold = 0.05;
  double floor_ms = 0.05;
};

struct Bounds {
  double low = 0;
  double high = 0;
};

struct TimeVerdict {
  Verdict verdict = Verdict::kInconclusive;
  std::string reason;
  std::optional<double> base_ms;
  std::optional<double> head_ms;
  std::optional<double> change_ms;
  std::optional<Bounds> interval_ms;
  /// What changes are fractions of: the base's time, or for an added or removed pass its frame's.
  std::optional<double> whole_ms;
  /// The smallest change that matters.
  double margin_ms = 0;
  std::optional<int> runs_needed;
  /// It is inconclusive because the machine may have changed its speed between the sides.
  bool blurred_by_drift = false;

  /// By enough to matter, and with an interval above 0. That alone is no regression.
  [[nodiscard]] bool looks_slower() const {
    return interval_ms && interval_ms->low > 0 && change_ms >= margin_ms;
  }
};

struct Trial {
  Margin margin;
  /// How often equal builds may be called a regression, for this one time.
  double false_alarms = 0;
  RunNoise::Of noise;
  /// See RunNoise.
  std::optional<double> shift;
  double shift_variance = 0;
  /// There is a shift, and it is no more than the machine may have drifted between the sides.
  bool may_be_drift = false;
  /// With that, how far the machine may have moved this pass against the rest, as a logarithm.
  double own_drift = 0;
};

/// Without `trial.noise.total` it gives the difference alone, as inconclusive.
TimeVerdict judge_time(const RunTimes& base, const RunTimes& head, const Trial& trial);

/// The same for what a pass adds to a frame of `frame_ms`, or takes from it. The side that lacks
/// the pass has the time of what stands in its place, which may be 0.
TimeVerdict judge_addition(const RunTimes& base, const RunTimes& head, double frame_ms,
                           const Trial& trial);

/// The geometric mean, or the plain one if a time is 0. Null with no times.
std::optional<double> typical_ms(const RunTimes& times);

/// Sizes without their signs, such as "1.5", "31%" and "0.42 ms".
std::string decimal_text(double value, int decimals);
std::string percent_text(double fraction);
std::string ms_text(double ms);

}  // namespace framescope::analysis::gate
