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
  covered = std::min(covered + *frame.time.now, kMaxTime);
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
  frame.deleted = std::vector<TargetId>();
  for (const PassId id : identities_.assign(frame)) passes_.erase(id);
  track_times(frame);
  track_counts(frame);
}

void Tracker::track_times(Frame& frame) {
  // Readings taken one way say nothing about those taken another.
  if (frame.timer.method != std::exchange(method_, frame.timer.method)) {
    gpu_.clear();
    differences_ = {};
    for (auto& item : passes_) {
      item.second.gpu.clear();
      item.second.differenced.reset();
    }
  }
  const bool differenced = method_ == wire::TimerMethod::Differenced;
  time_.add(*frame.time.now);
  cpu_.add(*frame.cpu.now);
  if (frame.gpu.now) gpu_.add(*frame.gpu.now);
  frame.time.typical = time_.calm_mean();
  frame.cpu.typical = cpu_.calm_mean();
  frame.gpu.typical = differenced ? gpu_.median() : gpu_.low();

  const std::vector<Measured> fresh =
      differenced ? differences_.update(frame) : std::vector<Measured>();
  for (std::size_t index = 0; index < frame.passes.size(); ++index) {
    Pass& pass = frame.passes[index];
    PassHistory& history = passes_[pass.id];
    history.cpu.add(*pass.cpu.now);
    pass.cpu.typical = history.cpu.calm_mean();
    if (pass.gpu.now) history.gpu.add(*pass.gpu.now);
    pass.gpu.typical = history.gpu.low();
    if (!differenced || pass.gpu.typical) continue;
    if (fresh[index]) history.differenced = fresh[index];
    pass.differenced = true;
    pass.gpu.typical = history.differenced;
    pass.stale = history.differenced && !fresh[index];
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
