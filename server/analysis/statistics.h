// Statistics over any range of a stream's frames, in memory that does not grow with their number.
#pragma once

#include <unordered_map>

#include "analysis/plot.h"

namespace framescope::analysis {

/// Counts how often each value came, which gives exact ranks.
class Ranks {
 public:
  void add(std::int64_t value, std::int64_t times = 1) {
    counts_[value] += times;
    total_ += times;
  }
  /// Nearest-rank: for each of `percents`, rising, the lowest value that at least that share of all
  /// are no greater than. Empty if there are no values.
  [[nodiscard]] std::vector<std::int64_t> percentiles(std::initializer_list<int> percents) const;
  [[nodiscard]] std::optional<std::int64_t> median() const;

 private:
  std::unordered_map<std::int64_t, std::int64_t> counts_;
  std::int64_t total_ = 0;
};

struct Distribution {
  std::int64_t count = 0;
  Measured mean;
  Measured min;
  Measured p50;
  Measured p95;
  Measured p99;
  Measured max;
};

class Series {
 public:
  /// Percentiles are rounded to this, the last digit that is ever shown.
  static constexpr Nanoseconds kResolution{100};

  void add(FrameNumber frame, Measured value);
  [[nodiscard]] const Extent& extent() const { return extent_; }
  [[nodiscard]] Distribution distribution() const;

 private:
  Extent extent_;
  Ranks ranks_;
};

/// Over the frames that end in a range.
struct Statistics {
  TimeRange range;
  FrameNumber first_frame = 0;
  FrameNumber last_frame = 0;
  /// All the frames of each gap that reaches into the range.
  std::int64_t lost_frames = 0;
  /// The figures below leave these out.
  std::int64_t captured_frames = 0;
  std::int64_t interrupted_frames = 0;
  Series time;
  Series cpu;
  Series gpu;
  Ranks passes;
  Ranks draws;
  Ranks vertices;
  Ranks clears;

  /// In order of time.
  void add(const FrameColumns& columns);
  void add(const Gap& gap);
};

/// Frames over their time.
std::optional<double> average_fps(std::int64_t frames, double covered_ns);

/// Finds a stream's most common frame from its segments' patterns.
class CommonFrame {
 public:
  /// In order of time.
  void count(const Patterns& patterns);
  /// Once all are counted, takes them all again.
  void measure(const Patterns& patterns);

  /// Each figure is the median of the segments' medians, weighted by their frames.
  [[nodiscard]] std::vector<PassSummary> passes() const;
  /// Of the frames whose passes were recorded, from 0 to 1. Null if there are none.
  [[nodiscard]] std::optional<double> share() const;
  [[nodiscard]] wire::TimerMethod method() const { return timer_.method; }
  [[nodiscard]] const std::string& reason() const { return timer_.reason; }

 private:
  struct Medians {
    Ranks draws;
    Ranks vertices;
    Ranks gpu_ns;
    Ranks cpu_ns;
  };

  std::unordered_map<std::uint64_t, std::int64_t> frames_;
  std::uint64_t most_common_ = 0;
  std::int64_t most_frames_ = 0;
  std::int64_t all_frames_ = 0;
  Patterns timer_;
  std::vector<PassSummary> passes_;
  std::vector<Medians> medians_;
};

}  // namespace framescope::analysis
