// The metrics of a stream at one frame: values, recent ranges and trouble.
#pragma once

#include "analysis/metric_catalogue.h"

namespace framescope::analysis {

struct Metric {
  std::string id;
  std::string label;
  std::string_view meaning;
  Unit unit{};
  /// Times are in milliseconds.
  std::optional<double> value;
  std::optional<double> min;
  std::optional<double> max;
  bool estimate = false;
  std::optional<std::string> trouble;
};

struct MetricGroup {
  MetricGroupKind kind;
  std::vector<Metric> metrics;
};

inline constexpr Nanoseconds kMetricsPeriod = std::chrono::milliseconds(250);

/// One frame's own value.
std::optional<double> value_in(const Frame& frame, const MetricKind& kind);

/// Values are means over `period`; with zero, they and trouble are the last frame's own. Empty
/// groups are left out.
std::vector<MetricGroup> metrics_of(Window window, Nanoseconds period);

}  // namespace framescope::analysis
