// Buckets a stream's frames for the time plot. A bucket keeps its extremes, so no spike is lost.
#pragma once

#include "analysis/summary.h"

namespace framescope::analysis {

/// Both ends are included.
struct TimeRange {
  Nanoseconds from = -kMaxTime;
  Nanoseconds to = kMaxTime;

  [[nodiscard]] bool holds(Nanoseconds time) const { return time >= from && time <= to; }
  [[nodiscard]] bool meets(const Gap& gap) const { return gap.end >= from && gap.begin <= to; }
};

struct Bucket {
  /// When its last frame ended.
  Nanoseconds end{};
  Extent time;
  Extent cpu;
  Extent gpu;
  /// The extents leave these out.
  CapturedFrames captured;
  CapturedFrames interrupted;
};

class Plot {
 public:
  static constexpr std::size_t kMaxBuckets = 4096;

  Plot(TimeRange range, std::size_t buckets) : range_(range), buckets_(buckets) {}

  /// Adds a summary's frames, if they all fall in one bucket. Otherwise add its columns.
  bool add_whole(const Overview& overview);
  void add(const FrameColumns& columns);
  /// In order of time. Neighbours are merged once there are more than buckets.
  void add(const Gap& gap);

  /// Some may hold no frame.
  [[nodiscard]] const std::vector<Bucket>& buckets() const { return buckets_; }
  [[nodiscard]] const std::vector<Gap>& gaps() const { return gaps_; }
  /// For each sensor, one for each bucket.
  using Readings = std::map<Sensor, std::vector<std::optional<ReadingRange>>>;
  [[nodiscard]] const Readings& readings() const { return readings_; }
  [[nodiscard]] TimeRange range() const { return range_; }

 private:
  [[nodiscard]] std::size_t bucket_of(Nanoseconds time) const;
  void add(Sensor sensor, std::size_t bucket, ReadingRange range);

  TimeRange range_;
  std::vector<Bucket> buckets_;
  std::vector<Gap> gaps_;
  Readings readings_;
};

}  // namespace framescope::analysis
