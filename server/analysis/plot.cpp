// A frame falls in the bucket where it ends.
#include "analysis/plot.h"

#include <algorithm>
#include <cmath>

namespace framescope::analysis {

std::size_t Plot::bucket_of(Nanoseconds time) const {
  const auto span = static_cast<double>((range_.to - range_.from).count()) + 1;
  const auto offset = static_cast<double>((std::max(time, range_.from) - range_.from).count());
  const double place = offset / span * static_cast<double>(buckets_.size());
  return static_cast<std::size_t>(std::min(place, static_cast<double>(buckets_.size() - 1)));
}

void Plot::add(Sensor sensor, std::size_t bucket, ReadingRange range) {
  std::optional<ReadingRange>& held =
      readings_.try_emplace(sensor, buckets_.size()).first->second[bucket];
  if (held) range.widen(*held);
  held = range;
}

bool Plot::add_whole(const Overview& overview) {
  const Nanoseconds last = overview.totals.end;
  if (!range_.holds(overview.first_end) || !range_.holds(last) ||
      bucket_of(overview.first_end) != bucket_of(last)) {
    return false;
  }
  Bucket& bucket = buckets_[bucket_of(last)];
  bucket.end = last;
  bucket.time.add(overview.time);
  bucket.cpu.add(overview.cpu);
  bucket.gpu.add(overview.gpu);
  bucket.captured.add(overview.captured);
  bucket.interrupted.add(overview.interrupted);
  for (const auto& [sensor, range] : overview.readings) add(sensor, bucket_of(last), range);
  return true;
}

void Plot::add(const FrameColumns& columns) {
  // Runs of frames that share a bucket.
  struct Stretch {
    std::size_t bucket;
    std::size_t first;
    std::size_t last;
  };
  std::vector<Stretch> stretches;
  columns.each([&](const FrameColumns::Row& row) {
    if (!range_.holds(row.end)) return;
    const std::size_t place = bucket_of(row.end);
    if (stretches.empty() || stretches.back().bucket != place) {
      stretches.push_back({place, row.index, row.index});
    }
    stretches.back().last = row.index;
    Bucket& bucket = buckets_[place];
    const CapturedFrames one{1, row.number, row.end - row.time, row.end};
    if (row.captured) return bucket.captured.add(one);
    if (row.interrupted) return bucket.interrupted.add(one);
    bucket.end = row.end;
    bucket.time.add(row.number, row.time);
    bucket.cpu.add(row.number, row.cpu);
    bucket.gpu.add(row.number, row.gpu);
  });
  for (const auto& [sensor, changes] : columns.readings) {
    for (const Stretch& stretch : stretches) {
      auto at = std::ranges::upper_bound(changes, stretch.first, {}, &ReadingChange::index);
      if (at != changes.begin()) --at;
      for (; at != changes.end() && at->index <= stretch.last; ++at) {
        if (!std::isnan(at->value)) add(sensor, stretch.bucket, {at->value, at->value});
      }
    }
  }
}

void Plot::add(const Gap& gap) {
  if (!range_.meets(gap)) return;
  if (gaps_.size() >= buckets_.size() && bucket_of(gaps_.back().end) == bucket_of(gap.begin)) {
    gaps_.back().end = gap.end;
    gaps_.back().frames += gap.frames;
  } else {
    gaps_.push_back(gap);
  }
}

}  // namespace framescope::analysis
