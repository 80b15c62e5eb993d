// Every metric that a stream can have, in the order shown.
#pragma once

#include <span>

#include "analysis/frame.h"

namespace framescope::analysis {

enum class Unit { kMilliseconds, kCount, kBytes, kNumber };

struct MetricKind {
  /// Where a frame's value comes from.
  enum class Source { kTally, kFrameTime, kCpuTime, kGpuTime, kMemoryTotal };
  enum Trait : unsigned {
    /// Left out until the stream has had it.
    kRare = 1,
    /// A level, so its latest value is shown rather than a mean.
    kLevel = 2,
    kEstimate = 4,
  };

  std::string_view group;
  std::string_view id;
  std::string_view label;
  std::string_view meaning;
  wire::Tally tally{};
  unsigned traits = 0;
  Unit unit = Unit::kCount;
  Source source = Source::kTally;
};

struct MetricGroupKind {
  std::string_view id;
  std::string_view label;
};

std::span<const MetricKind> metric_kinds();
std::span<const MetricGroupKind> metric_group_kinds();

}  // namespace framescope::analysis
