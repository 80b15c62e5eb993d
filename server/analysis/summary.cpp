// Reduces tracked frames to the three parts of a summary.
#include "analysis/summary.h"

#include <algorithm>

#include "analysis/typical.h"

namespace framescope::analysis {
namespace {

constexpr std::size_t kMaxPatterns = 4;
constexpr std::size_t kMaxReadsInSummary = 256;
/// A pass that samples more draws a world, and which ones it samples changes with the camera.
constexpr std::size_t kMaxAssetsInPattern = 8;

std::int64_t or_unknown(std::optional<std::uint64_t> count) {
  return count ? static_cast<std::int64_t>(std::min<std::uint64_t>(*count, kMaxNumber)) : -1;
}

template <class T>
std::optional<T> median(std::vector<T>& values) {
  if (values.empty()) return std::nullopt;
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>((values.size() - 1) / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

std::uint64_t pattern_hash(const PassShape& shape, const LaneTable& lanes) {
  Hash hash;
  hash.add(name_of(shape, lanes)).add(static_cast<std::uint64_t>(shape.kind));
  hash.add(shape.width().value_or(0)).add(shape.height().value_or(0));
  if (!shape.writes.empty()) hash.add(name_of(*shape.writes[0].target, lanes));
  // Sums, so that the order of reads does not matter.
  std::uint64_t targets = 0;
  std::uint64_t assets = 0;
  std::size_t asset_count = 0;
  for (const TargetRef& read : shape.reads) {
    if (lanes.by_target.contains(read->id)) {
      targets += Hash().add(name_of(*read, lanes)).value();
    } else if (++asset_count <= kMaxAssetsInPattern) {
      assets += Hash().add(name_of(*read)).value();
    }
  }
  return hash.add(targets + (asset_count > kMaxAssetsInPattern ? 1 : assets)).value();
}

Measured median_time(std::vector<Nanoseconds>& times, Nanoseconds step) {
  const Measured middle = median(times);
  return middle ? Measured(between_steps(times, *middle, step)) : std::nullopt;
}

PassSummary summarise(const std::vector<const Pass*>& repeats, const Frame& last) {
  const LaneTable& lanes = *last.lanes;
  const PassShape& shape = *repeats.back()->shape;
  PassSummary summary;
  summary.name = name_of(shape, lanes);
  summary.kind = shape.kind;
  if (!shape.writes.empty()) summary.target = name_of(*shape.writes[0].target, lanes);
  summary.width = shape.width();
  summary.height = shape.height();
  summary.reads = read_names(shape, lanes);
  if (summary.reads.size() > kMaxReadsInSummary) summary.reads.resize(kMaxReadsInSummary);

  std::vector<std::int64_t> draws;
  std::vector<std::int64_t> vertices;
  std::vector<Nanoseconds> gpu;
  std::vector<Nanoseconds> cpu;
  for (const Pass* pass : repeats) {
    draws.push_back(or_unknown(pass->counts.draws));
    if (const auto known = known_vertices(pass->counts)) vertices.push_back(or_unknown(known));
    Measured time = pass->gpu.now;
    if (pass->differenced && !pass->stale)
      time = pass->below_noise ? kBelowNoise : pass->gpu.typical;
    if (time) gpu.push_back(*time);
    cpu.push_back(*pass->cpu.now);
  }
  summary.traffic = traffic_of(*repeats.back(), last);
  summary.draws = median(draws);
  summary.vertices = median(vertices);
  summary.gpu = median_time(gpu, last.steps.gpu);
  summary.cpu = median_time(cpu, last.steps.cpu);
  return summary;
}

Pattern summarise(std::uint64_t hash, const std::vector<const Frame*>& frames) {
  std::vector<std::vector<const Pass*>> repeats;
  for (const Frame* frame : frames) {
    std::size_t index = 0;
    for (const Pass& pass : frame->passes) {
      if (!pass.counts_as_pass()) continue;
      if (index == repeats.size()) repeats.emplace_back();
      repeats[index++].push_back(&pass);
    }
  }
  Pattern pattern{hash, static_cast<std::int64_t>(frames.size()), {}};
  for (const auto& pass : repeats) pattern.passes.push_back(summarise(pass, *frames.back()));
  return pattern;
}

}  // namespace

void Extent::add(FrameNumber frame, Measured value) {
  if (value) add({1, *value, *value, frame, static_cast<double>(value->count())});
}

void Extent::add(const Extent& other) {
  if (other.count == 0) return;
  if (count == 0 || other.min < min) min = other.min;
  if (count == 0 || other.max > max) {
    max = other.max;
    max_frame = other.max_frame;
  }
  count += other.count;
  sum_ns += other.sum_ns;
}

void CapturedFrames::add(const CapturedFrames& later) {
  if (later.frames == 0) return;
  if (frames == 0) {
    *this = later;
  } else {
    frames += later.frames;
    end = later.end;
  }
}

Overview overview_of(Window frames) {
  Overview overview;
  overview.first_end = frames.front()->end;
  for (const Frame* frame : frames) {
    overview.totals.add(*frame);
    if (frame->captured) {
      overview.captured.add({1, frame->number, frame->begin(), frame->end});
    } else if (frame->interrupted) {
      overview.interrupted.add({1, frame->number, frame->begin(), frame->end});
    } else {
      overview.time.add(frame->number, frame->time.now);
      overview.cpu.add(frame->number, frame->cpu.now);
      overview.gpu.add(frame->number, frame->gpu.now);
    }
    if (const std::int64_t lost = frame->number - frame->previous - 1; lost != 0) {
      overview.gaps.push_back({frame->previous_end, std::max(frame->begin(), frame->previous_end),
                               frame->previous + 1, lost, frame->loss});
    }
  }
  for (const auto& [sensor, changes] : reading_changes(frames)) {
    // The first is a number, and a NaN widens nothing.
    ReadingRange& range = overview.readings[sensor] = {changes[0].value, changes[0].value};
    for (const ReadingChange& change : changes) range.widen({change.value, change.value});
  }
  return overview;
}

FrameColumns columns_of(Window frames) {
  FrameColumns columns;
  FrameNumber number = 0;
  Nanoseconds end{};
  for (const Frame* frame : frames) {
    if (frame->captured) columns.captured.push_back(columns.time.size());
    if (frame->interrupted && !frame->captured) columns.interrupted.push_back(columns.time.size());
    columns.skipped.push_back(frame->number - std::exchange(number, frame->number) - 1);
    columns.pause.push_back(frame->begin() - std::exchange(end, frame->end));
    columns.time.push_back(*frame->time.now);
    columns.cpu.push_back(*frame->cpu.now);
    columns.gpu.push_back(frame->gpu.now.value_or(Nanoseconds(-1)));
    const Totals totals = totals_of(*frame);
    columns.passes.push_back(or_unknown(totals.passes));
    columns.draws.push_back(or_unknown(totals.draws));
    columns.vertices.push_back(or_unknown(totals.vertices));
    columns.clears.push_back(or_unknown(totals.clears));
  }
  columns.readings = reading_changes(frames);
  return columns;
}

Patterns patterns_of(Window frames) {
  Patterns patterns;
  std::map<std::pair<const PassShape*, const LaneTable*>, std::uint64_t> shape_hashes;
  std::map<std::uint64_t, std::vector<const Frame*>> groups;
  const Frame* timed = frames.back();
  for (const Frame* frame : frames) {
    if (frame->left_out()) continue;
    if (!frame->passes.empty()) timed = frame;
    if (!frame->has_every_pass()) continue;
    ++patterns.frames;
    Hash hash;
    for (const Pass& pass : frame->passes) {
      if (!pass.counts_as_pass()) continue;
      const auto cached = shape_hashes.try_emplace({pass.shape.get(), frame->lanes.get()});
      if (cached.second) cached.first->second = pattern_hash(*pass.shape, *frame->lanes);
      hash.add(cached.first->second);
      if (!pass.shape->named) hash.add(static_cast<std::uint64_t>(pass.context));
    }
    groups[hash.value()].push_back(frame);
  }
  patterns.method = timed->timer.method;
  patterns.reason = view(timed->timer.reason);
  patterns.has_passes = !timed->passes.empty();

  while (!groups.empty() && patterns.common.size() < kMaxPatterns) {
    // Of equals take the later, since a program's first frames do extra work.
    const auto most = std::max_element(groups.begin(), groups.end(), [](auto& a, auto& b) {
      return std::pair(a.second.size(), a.second.back()->number) <
             std::pair(b.second.size(), b.second.back()->number);
    });
    patterns.common.push_back(summarise(most->first, most->second));
    groups.erase(most);
  }
  return patterns;
}

}  // namespace framescope::analysis
