// Runs lanes, identity and typical times over each frame, in that order: each needs the one before.
#include "analysis/tracker.h"

#include <algorithm>

#include "analysis/packing.h"

namespace framescope::analysis {

void StreamTotals::add(const Frame& frame) {
  if (frames++ == 0) {
    first_frame = frame.number;
    begin = frame.begin();
  }
  last_frame = frame.number;
  end = frame.end;
  if (frame.captured) {
    ++captured;
  } else if (frame.interrupted) {
    const std::int64_t before = std::max<std::int64_t>(frames - captured - 1, 1);
    covered = std::min(covered + covered / before, kMaxTime);
  } else {
    covered = std::min(covered + *frame.time.now, kMaxTime);
  }
}

Tracker Tracker::restore(std::string_view checkpoint) {
  return checkpoint.empty() ? Tracker() : unpack<Tracker>(checkpoint);
}

std::string Tracker::checkpoint() const { return pack(*this); }

void Tracker::track(Frame& frame) {
  if (totals_.frames != 0) frame.end = std::max(frame.end, totals_.end);
  frame.previous = totals_.last_frame;
  frame.previous_end = totals_.end;
  totals_.add(frame);
  frame.lanes = lanes_.update(frame);
  for (const PassId id : identities_.assign(frame)) {
    passes_.erase(id);
    stores_.forget(id);
  }
  stores_.update(frame);
  frame.deleted = std::vector<TargetId>();
  frame.used_outside = std::vector<TargetId>();
  track_times(frame);
  track_counts(frame);
}

bool Tracker::mostly_new(const Frame& frame) const {
  std::size_t passes = 0;
  std::size_t fresh = 0;
  for (const Pass& pass : frame.passes) {
    if (!pass.counts_as_pass()) continue;
    ++passes;
    // One that is back after a while had no part in the frame's recent readings either.
    const auto found = passes_.find(pass.id);
    if (found == passes_.end() ||
        totals_.frames - found->second.last_run > std::int64_t{RecentReadings::kKept})
      ++fresh;
  }
  return 2 * fresh > passes;
}

void Tracker::track_times(Frame& frame) {
  frame.new_scene = mostly_new(frame);
  if (frame.new_scene) {
    time_.clear();
    cpu_.clear();
    gpu_.clear();
  }
  // Readings taken one way say nothing about those taken another.
  if (!frame.captured && frame.timer.method != std::exchange(method_, frame.timer.method)) {
    gpu_.clear();
    differences_ = {};
    for (auto& item : passes_) {
      item.second.gpu.clear();
      item.second.differenced = {};
    }
  }
  const bool differenced = method_ == wire::TimerMethod::Differenced;
  const auto note = [&](RecentReadings& readings, const Sample& sample) {
    if (sample.now && !frame.left_out()) readings.add(*sample.now);
  };
  note(time_, frame.time);
  note(cpu_, frame.cpu);
  note(gpu_, frame.gpu);
  frame.time.typical = time_.calm_mean(frame.steps.cpu);
  frame.cpu.typical = cpu_.calm_mean(frame.steps.cpu);
  frame.gpu.typical = differenced ? gpu_.median() : gpu_.low(frame.steps.gpu);
  frame.time.mature = frame.cpu.mature = time_.mature();
  frame.gpu.mature = gpu_.mature();

  const std::vector<Difference> fresh =
      differenced ? differences_.update(frame) : std::vector<Difference>();
  for (std::size_t index = 0; index < frame.passes.size(); ++index) {
    Pass& pass = frame.passes[index];
    PassHistory& history = passes_[pass.id];
    history.last_run = totals_.frames;
    note(history.cpu, pass.cpu);
    pass.cpu.typical = history.cpu.calm_mean(frame.steps.cpu);
    note(history.gpu, pass.gpu);
    pass.gpu.typical = history.gpu.low(frame.steps.gpu);
    pass.cpu.mature = history.cpu.mature();
    pass.gpu.mature = history.gpu.mature();
    if (!differenced || pass.gpu.typical) continue;

    const Difference& latest = fresh[index];
    Difference& shown = history.differenced;
    // A settled time is better than a new sweep's first few readings.
    if (latest.time && (latest.settled || !shown.settled)) shown = latest;
    pass.differenced = true;
    pass.stale = shown.time && !(latest.time && latest.settled);
    pass.below_noise = shown.time == Nanoseconds(0);
    if (!pass.below_noise) pass.gpu.typical = shown.time;
    pass.gpu.mature = shown.settled;
  }
}

void Tracker::track_counts(Frame& frame) {
  if (!frame.counted.empty()) {
    Counters counters = counters_ ? *counters_ : Counters();
    for (const auto& counted : frame.counted) {
      if (const auto found = counters.places->find(*counted.first);
          found != counters.places->end()) {
        counters.values[found->second] = counted.second;
      } else if (counters.values.size() < kMaxCounters) {
        auto places = std::make_shared<Counters::Places>(*counters.places);
        places->emplace(*counted.first, counters.values.size());
        counters.places = std::move(places);
        counters.values.push_back(counted.second);
      }
    }
    counters_ = std::make_shared<const Counters>(std::move(counters));
  }
  frame.counted = std::vector<std::pair<Text, double>>();
  frame.counters = counters_;

  for (std::size_t tally = 0; frame.tallies && tally < Tallies::kCount; ++tally) {
    if (frame.tallies->values[tally] != 0) tallies_seen_ |= std::uint64_t{1} << tally;
  }
  frame.tallies_seen = tallies_seen_;
}

}  // namespace framescope::analysis
