// How much times differ between runs of one build, from a case's own runs and from its history.
// It works on the logarithms of times, so a variance of 0.0001 is a noise of 1%.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace framescope::analysis::gate {

/// Milliseconds, one for each run. Null where the run has no reading.
using RunTimes = std::vector<std::optional<double>>;

/// One time, such as a pass's, in every run of a case.
struct Timing {
  RunTimes base;
  RunTimes head;
  RunTimes history;
  /// Passes inform each other's noise. The frame's figures stand alone.
  bool is_pass = false;
  /// A pass with the same counts and programs on both sides.
  bool same_work = false;
};

struct PastRun {
  /// Equal for the runs of one build.
  std::size_t build = 0;
  double started_s = 0;
};

/// The variance of one run, and its degrees of freedom.
struct Scatter {
  double variance = 0;
  double freedom = 0;
};

/// Of the sum of two independent parts, by Satterthwaite's rule.
Scatter operator+(Scatter a, Scatter b);

struct RunNoise {
  struct Of {
    /// Null with nothing to take it from.
    std::optional<Scatter> total;
    /// A pass's, without the part that it shares with all the others.
    std::optional<Scatter> own;
  };

  /// One for each timing.
  std::vector<Of> timings;
  /// The part that all passes share: a whole run being fast or slow. Null with too few passes.
  std::optional<Scatter> shared;
  /// How the passes that do the same work moved from base to head, with that estimate's own
  /// scatter.
  std::optional<double> shift;
  double shift_variance = 0;
  bool from_history = false;
  /// The history has no runs as far apart in time as the sides are, so its noise was doubled.
  bool history_too_close = false;
};

/// `apart_s` is the time between the two sides' runs.
RunNoise estimate_noise(std::span<const Timing> timings, std::span<const PastRun> history,
                        double apart_s);

/// The mean of the logarithms. Null unless there are times, and all are above 0.
std::optional<double> mean_log(const RunTimes& times);

/// The chance that Student's t is above `t`, and the t that it is above with that chance.
double t_tail(double t, double freedom);
double t_above(double chance, double freedom);

}  // namespace framescope::analysis::gate
