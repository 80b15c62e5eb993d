// A pass's time is the median of the runs that end with it, less that of the runs one shorter.
#include "analysis/differences.h"

#include <algorithm>

namespace framescope::analysis {
namespace {

/// A longer run cannot take less time, so neighbours that say otherwise are pooled to their mean
/// (isotonic regression). Merely clamping the negative differences would make the passes add up to
/// more than the frame.
void make_rising(std::vector<Measured>& runs) {
  struct Pool {
    double mean_ns;
    double count;
    std::size_t end;
  };
  std::vector<Pool> pools;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (!runs[index]) continue;
    Pool pool{static_cast<double>(runs[index]->count()), 1, index + 1};
    for (; !pools.empty() && pools.back().mean_ns > pool.mean_ns; pools.pop_back()) {
      pool.count += pools.back().count;
      pool.mean_ns += (pools.back().mean_ns - pool.mean_ns) * pools.back().count / pool.count;
    }
    pools.push_back(pool);
  }
  std::size_t index = 0;
  for (const Pool& pool : pools) {
    for (; index < pool.end; ++index) {
      if (runs[index]) runs[index] = Nanoseconds(static_cast<std::int64_t>(pool.mean_ns));
    }
  }
}

}  // namespace

std::vector<Difference> Differences::update(const Frame& frame) {
  constexpr std::uint64_t kEnoughReadings = 5;
  constexpr std::size_t kMaxRuns = 1U << 14;
  if (frame.timer.sweep != std::exchange(sweep_, frame.timer.sweep) || runs_.size() > kMaxRuns) {
    runs_.clear();
  }
  const Run& run = frame.run;
  std::vector<std::uint64_t> keys;
  Hash hash;
  for (const std::uint32_t index : run.parts) {
    hash.add(index == Run::kElsewhere ? 0 : static_cast<std::uint64_t>(frame.passes[index].id));
    keys.push_back(hash.value());
  }

  if (!frame.left_out() && run.length != 0 && run.length <= keys.size()) {
    Timed& timed = runs_[keys[run.length - 1]];
    // The whole frame goes on being timed after the sweep. Were those readings kept, any change in
    // the scene since would be put down to the last pass.
    bool in_sweep = run.length < keys.size() || keys.size() == 1;
    if (!in_sweep) {
      const auto shorter = runs_.find(keys[run.length - 2]);
      in_sweep = shorter != runs_.end() && timed.count < shorter->second.count;
    }
    if (in_sweep) {
      timed.readings.add(run.duration);
      ++timed.count;
    }
  }

  std::vector<Measured> medians(keys.size());
  std::vector<bool> settled(keys.size());
  for (std::size_t part = 0; part < keys.size(); ++part) {
    const auto found = runs_.find(keys[part]);
    if (found == runs_.end()) continue;
    medians[part] = found->second.readings.median();
    settled[part] = found->second.count >= kEnoughReadings || frame.timer.passes_left == 0;
  }
  make_rising(medians);

  std::vector<Difference> times(frame.passes.size(), {std::nullopt, true});
  std::vector<bool> incomplete(frame.passes.size());
  Measured before = Nanoseconds(0);
  for (std::size_t part = 0; part < keys.size(); ++part) {
    const Measured through = medians[part];
    if (const std::uint32_t index = run.parts[part]; index != Run::kElsewhere) {
      if (before && through && !incomplete[index]) {
        const Nanoseconds own = *through - *before;
        Difference& sum = times[index];
        sum.time = std::min(sum.time.value_or(Nanoseconds(0)) + own, kMaxTime);
        sum.settled = sum.settled && settled[part] && (part == 0 || settled[part - 1]);
      } else {
        incomplete[index] = true;
        times[index] = {};
      }
    }
    before = through;
  }
  return times;
}

}  // namespace framescope::analysis
