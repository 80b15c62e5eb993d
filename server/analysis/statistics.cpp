// Nearest-rank percentiles from counts, and the merging of segments' patterns.
#include "analysis/statistics.h"

#include <algorithm>
#include <cmath>

namespace framescope::analysis {

std::vector<std::int64_t> Ranks::percentiles(std::initializer_list<int> percents) const {
  std::vector<std::pair<std::int64_t, std::int64_t>> sorted(counts_.begin(), counts_.end());
  std::sort(sorted.begin(), sorted.end());
  std::vector<std::int64_t> values;
  const int* percent = percents.begin();
  std::int64_t so_far = 0;
  for (const auto& item : sorted) {
    so_far += item.second;
    for (; percent != percents.end() && so_far * 100 >= total_ * *percent; ++percent) {
      values.push_back(item.first);
    }
  }
  return values;
}

std::optional<std::int64_t> Ranks::median() const {
  if (total_ == 0) return std::nullopt;
  return percentiles({50}).front();
}

void Series::add(FrameNumber frame, Measured value) {
  if (!value) return;
  extent_.add(frame, value);
  ranks_.add((*value + kResolution / 2) / kResolution);
}

Distribution Series::distribution() const {
  if (extent_.count == 0) return {};
  const std::vector<std::int64_t> ranks = ranks_.percentiles({50, 95, 99});
  const auto rank = [&](std::size_t index) {
    return std::clamp(ranks[index] * kResolution, extent_.min, extent_.max);
  };
  const Nanoseconds mean(std::llround(extent_.sum_ns / static_cast<double>(extent_.count)));
  return {extent_.count, mean, extent_.min, rank(0), rank(1), rank(2), extent_.max};
}

void Statistics::add(const FrameColumns& columns) {
  columns.each([&](const FrameColumns::Row& row) {
    if (!range.holds(row.end)) return;
    if (first_frame == 0) first_frame = row.number;
    last_frame = row.number;
    if (row.captured || row.interrupted) {
      ++(row.captured ? captured_frames : interrupted_frames);
      return;
    }
    time.add(row.number, row.time);
    cpu.add(row.number, row.cpu);
    gpu.add(row.number, row.gpu);
    const auto count = [&](Ranks& ranks, const std::vector<std::int64_t>& column) {
      if (column[row.index] >= 0) ranks.add(column[row.index]);
    };
    count(passes, columns.passes);
    count(draws, columns.draws);
    count(vertices, columns.vertices);
    count(clears, columns.clears);
  });
}

void Statistics::add(const Gap& gap) {
  if (range.meets(gap)) lost_frames += gap.frames;
}

std::optional<double> average_fps(std::int64_t frames, double covered_ns) {
  if (frames == 0 || covered_ns <= 0) return std::nullopt;
  return static_cast<double>(frames) * 1e9 / covered_ns;
}

void CommonFrame::count(const Patterns& patterns) {
  all_frames_ += patterns.frames;
  for (auto pattern = patterns.common.rbegin(); pattern != patterns.common.rend(); ++pattern) {
    const std::int64_t frames = frames_[pattern->hash] += pattern->frames;
    if (frames >= most_frames_) {
      most_frames_ = frames;
      most_common_ = pattern->hash;
    }
  }
  if (patterns.has_passes || !timer_.has_passes) {
    timer_ = {{}, patterns.method, patterns.reason, patterns.has_passes, 0};
  }
}

void CommonFrame::measure(const Patterns& patterns) {
  for (const Pattern& pattern : patterns.common) {
    if (pattern.hash != most_common_) continue;
    passes_ = pattern.passes;
    medians_.resize(passes_.size());
    for (std::size_t index = 0; index < passes_.size(); ++index) {
      const PassSummary& pass = passes_[index];
      Medians& medians = medians_[index];
      if (pass.draws) medians.draws.add(*pass.draws, pattern.frames);
      if (pass.vertices) medians.vertices.add(*pass.vertices, pattern.frames);
      if (pass.gpu) medians.gpu_ns.add(pass.gpu->count(), pattern.frames);
      if (pass.cpu) medians.cpu_ns.add(pass.cpu->count(), pattern.frames);
    }
  }
}

std::optional<double> CommonFrame::share() const {
  if (all_frames_ == 0) return std::nullopt;
  return static_cast<double>(most_frames_) / static_cast<double>(all_frames_);
}

std::vector<PassSummary> CommonFrame::passes() const {
  const auto time = [](const Ranks& ranks) {
    const std::optional<std::int64_t> ns = ranks.median();
    return ns && *ns != kBelowNoise.count() ? Measured(*ns) : std::nullopt;
  };
  std::vector<PassSummary> passes = passes_;
  for (std::size_t index = 0; index < passes.size(); ++index) {
    passes[index].draws = medians_[index].draws.median();
    passes[index].vertices = medians_[index].vertices.median();
    passes[index].gpu = time(medians_[index].gpu_ns);
    passes[index].cpu = time(medians_[index].cpu_ns);
  }
  return passes;
}

}  // namespace framescope::analysis
