// Chooses how to time passes: by the user's setting, or by a self-test of the driver's timers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "framescope.h"
#include "gl/timing/queries.h"

namespace framescope::gl {

struct TimingPlan {
  framescope_timer_method method = FRAMESCOPE_TIMER_UNAVAILABLE;
  /// A sentence for the user.
  std::string reason;
  /// Begin times are the batch's rather than the pass's, so a pass begins where the last one ended.
  bool consecutive_ends = false;
  /// The user chose the method, so no other takes its place.
  bool forced = false;
  /// Whether elapsed-time queries can be used for runs, or in place of timestamps.
  bool elapsed_usable = false;
};

/// Two passes of known relative cost.
class Workload {
 public:
  virtual ~Workload() = default;
  virtual void heavy_pass(std::uint32_t layers) = 0;
  virtual void tiny_pass() = 0;
  /// Waits until the GPU is idle.
  virtual void finish() = 0;
};

struct SelfTest {
  TimingPlan plan;
  std::uint64_t draws = 0;
  std::uint64_t queries = 0;
  /// From the first draw until the GPU was idle again, summed over the trials.
  Nanoseconds busy{};
};

/// The plan that FRAMESCOPE_GPU_TIMING and the driver's features dictate; nothing if it takes a
/// test.
std::optional<TimingPlan> plan_without_test(std::string_view setting, TimerBits bits);

/// Times a tiny pass after a heavy one, by each method that the driver has.
SelfTest run_self_test(Queries& queries, Workload& workload);

/// The plan for a driver on which the self-test could not run.
TimingPlan untested_plan(TimerBits bits);

/// The next best plan, after `complaint` (a clause) about the readings of this one.
TimingPlan fall_back(const TimingPlan& plan, std::string_view complaint);

}  // namespace framescope::gl
