// One metric of the frame or of a pass, across builds.
#pragma once

#include <cmath>

#include "analysis/matching.h"

namespace framescope::analysis {

struct TrendMetric {
  std::string id;
  std::string name;
  Unit unit{};
  bool of_frame = true;
  bool of_pass = false;
};

/// All but a program's own counters.
std::span<const TrendMetric> trend_metrics();
/// One of those, or "counter:NAME".
std::optional<TrendMetric> find_trend_metric(std::string_view id);

/// A build's runs, oldest first. There is at least one.
using BuildRuns = std::vector<DigestRef>;

/// The keys of the pass that has this key or name, across renames: its own first.
std::vector<std::string> keys_of_pass(std::span<const BuildRuns> builds, const std::string& pass,
                                      std::span<const Rename> renames);
/// The run's pass with the first of these keys that it has.
const PassDigest* pass_with(const RunDigest& run, std::span<const std::string> keys);

struct TrendStep {
  double before = 0;
  double after = 0;
  /// The index of the last build at the old level.
  std::size_t base = 0;

  /// As a fraction of the old level, unless that is 0.
  [[nodiscard]] std::optional<double> change() const {
    return before == 0 ? std::nullopt : std::optional((after - before) / std::abs(before));
  }
};

struct TrendValue {
  std::vector<std::optional<double>> runs;
  /// The median of the runs that have the newest one's timer, GPU and driver.
  std::optional<double> value;
  std::optional<TrendStep> step;
  /// Why earlier values cannot be compared with this one.
  std::optional<std::string> broken;
};

/// One for each build, oldest first. With no `keys` the metric is the frame's.
std::vector<TrendValue> trend_of(std::span<const BuildRuns> builds, const TrendMetric& metric,
                                 const std::vector<std::string>* keys = nullptr);

}  // namespace framescope::analysis
