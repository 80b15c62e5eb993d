// The self-test, and the reasons given for each choice of timing method.
//
// A tile GPU may run both passes as one batch and give each the batch's time, or give it all to the
// second. Timers tell passes apart only if the heavy pass reads several times the tiny one. A busy
// machine can spoil a trial but hardly fake one, so one good trial of several is enough.
#include "gl/timing/plan.h"

#include <algorithm>
#include <array>

namespace framescope::gl {
namespace {

constexpr int kTrials = 5;
constexpr std::uint32_t kMostLayers = 1024;
constexpr Nanoseconds kHeavyEnough = std::chrono::milliseconds(2);
constexpr std::uint64_t kLeastRatio = 4;

/// From worst to best.
enum class Verdict { kAbsent, kZero, kImpossible, kBlended, kApartByEnds, kApart };

Verdict judge(std::uint64_t heavy, std::uint64_t tiny, Nanoseconds passed) {
  if (heavy == 0 && tiny == 0) return Verdict::kZero;
  if (!is_believable(heavy, passed) || !is_believable(tiny, passed)) return Verdict::kImpossible;
  return heavy / kLeastRatio > tiny ? Verdict::kApart : Verdict::kBlended;
}

class Trials {
 public:
  Trials(Queries& queries, Workload& workload, SelfTest& cost)
      : queries_(queries), workload_(workload), cost_(cost) {
    const auto untimed = [](int) {};
    // The first draws also compile shaders, so their time says nothing.
    run(layers_, untimed, untimed);
    cost_.busy = {};
    while (layers_ < kMostLayers && run(layers_, untimed, untimed) < kHeavyEnough) layers_ *= 2;
  }

  Verdict best_of(Verdict (Trials::*trial)(std::uint32_t)) {
    Verdict best = Verdict::kAbsent;
    for (int i = 0; i < kTrials && best != Verdict::kApart; ++i) {
      best = std::max(best, (this->*trial)(std::min(layers_ << i, kMostLayers)));
    }
    return best;
  }

  Verdict timestamps(std::uint32_t layers) {
    const auto stamps = create<4>();
    const Nanoseconds passed = run(
        layers, [&](int pass) { queries_.stamp(stamps[2 * pass]); },
        [&](int pass) { queries_.stamp(stamps[2 * pass + 1]); });
    const auto at = take(stamps);
    const auto between = [&](int a, int b) {
      return ticks_between(at[a], at[b], queries_.bits().timestamp);
    };
    const Verdict verdict = judge(between(0, 1), between(2, 3), passed);
    const bool ends_differ = judge(between(0, 1), between(1, 3), passed) == Verdict::kApart;
    return verdict == Verdict::kBlended && ends_differ && between(1, 3) > 0 ? Verdict::kApartByEnds
                                                                            : verdict;
  }

  Verdict elapsed(std::uint32_t layers) {
    const auto spans = create<2>();
    const Nanoseconds passed = run(
        layers, [&](int pass) { queries_.begin_elapsed(spans[pass]); },
        [&](int) { queries_.end_elapsed(); });
    const auto took = take(spans);
    return judge(took[0], took[1], passed);
  }

 private:
  template <typename Before, typename After>
  Nanoseconds run(std::uint32_t layers, Before before, After after) {
    const Nanoseconds began = queries_.cpu_now();
    before(0);
    queries_.separate();
    workload_.heavy_pass(layers);
    after(0);
    before(1);
    queries_.separate();
    workload_.tiny_pass();
    after(1);
    workload_.finish();
    const Nanoseconds passed = queries_.cpu_now() - began;
    cost_.draws += layers + 1;
    cost_.busy += passed;
    return passed;
  }

  template <std::size_t N>
  std::array<Query, N> create() {
    std::array<Query, N> made{};
    for (Query& query : made) query = queries_.create();
    cost_.queries += N;
    return made;
  }

  template <std::size_t N>
  std::array<std::uint64_t, N> take(const std::array<Query, N>& made) {
    std::array<std::uint64_t, N> results{};
    for (std::size_t i = 0; i < N; ++i) {
      // Some drivers publish a result a moment after the work is done.
      std::optional<std::uint64_t> result;
      for (int tries = 0; tries < 100 && !(result = queries_.result(made[i])); ++tries) {
        workload_.finish();
      }
      results[i] = result.value_or(0);
      queries_.destroy(made[i]);
    }
    return results;
  }

  Queries& queries_;
  Workload& workload_;
  SelfTest& cost_;
  std::uint32_t layers_ = 1;
};

TimingPlan plan_of(framescope_timer_method method, std::string reason) {
  TimingPlan plan;
  plan.method = method;
  plan.reason = std::move(reason);
  return plan;
}

TimingPlan unavailable(std::string reason) {
  return plan_of(FRAMESCOPE_TIMER_UNAVAILABLE, std::move(reason));
}

TimingPlan choose(Verdict timestamps, Verdict elapsed) {
  if (timestamps == Verdict::kApart) {
    return plan_of(FRAMESCOPE_TIMER_TIMESTAMPS,
                   "In a self-test, timestamps told a tiny pass from a heavy one.");
  }
  if (elapsed == Verdict::kApart) {
    return plan_of(
        FRAMESCOPE_TIMER_ELAPSED,
        timestamps == Verdict::kAbsent
            ? "The driver has no timestamps. In a self-test, elapsed-time queries told a "
              "tiny pass from a heavy one."
            : "In a self-test, elapsed-time queries told a tiny pass from a heavy one, "
              "and timestamps did not.");
  }
  switch (std::max(timestamps, elapsed)) {
    case Verdict::kApartByEnds: {
      TimingPlan plan = plan_of(FRAMESCOPE_TIMER_TIMESTAMPS,
                                "In a self-test, every pass began when its batch did, so a pass is "
                                "timed from the end of the one before it.");
      plan.consecutive_ends = true;
      return plan;
    }
    case Verdict::kBlended:
      return plan_of(FRAMESCOPE_TIMER_DIFFERENCED,
                     "In a self-test, the timers could not tell a tiny pass from a heavy one, so "
                     "one run of passes is timed each frame and a pass's time is a difference.");
    case Verdict::kImpossible:
      return unavailable("In a self-test, the timers read more than the time that had passed.");
    default:
      return unavailable("The driver's timers always read 0.");
  }
}

}  // namespace

std::optional<TimingPlan> plan_without_test(std::string_view setting, TimerBits bits) {
  const std::string source = "--gpu-timing or FRAMESCOPE_GPU_TIMING";
  if (setting == "off") return unavailable("GPU timing is switched off by " + source + ".");
  if (bits.timestamp == 0 && bits.elapsed == 0) {
    return unavailable("The driver has no timer queries.");
  }
  if (setting.empty() || setting == "auto") return std::nullopt;

  const std::string asked = source + " asks for " + std::string(setting);
  TimingPlan plan = plan_of(FRAMESCOPE_TIMER_DIFFERENCED, asked + ".");
  if (setting == "timestamps" || setting == "elapsed") {
    const bool stamps = setting == "timestamps";
    if ((stamps ? bits.timestamp : bits.elapsed) == 0) {
      return unavailable(asked + ", which the driver lacks.");
    }
    plan.method = stamps ? FRAMESCOPE_TIMER_TIMESTAMPS : FRAMESCOPE_TIMER_ELAPSED;
  } else if (setting != "differenced") {
    return unavailable(asked + ", which is not auto, off, timestamps, elapsed or differenced.");
  }
  plan.forced = true;
  plan.elapsed_usable = bits.elapsed != 0;
  return plan;
}

SelfTest run_self_test(Queries& queries, Workload& workload) {
  SelfTest test;
  Trials trials(queries, workload, test);
  const TimerBits bits = queries.bits();
  const Verdict timestamps =
      bits.timestamp ? trials.best_of(&Trials::timestamps) : Verdict::kAbsent;
  const Verdict elapsed = bits.elapsed ? trials.best_of(&Trials::elapsed) : Verdict::kAbsent;
  test.plan = choose(timestamps, elapsed);
  test.plan.elapsed_usable = elapsed >= Verdict::kBlended;
  return test;
}

TimingPlan untested_plan(TimerBits bits) {
  TimingPlan plan = plan_of(bits.timestamp ? FRAMESCOPE_TIMER_TIMESTAMPS : FRAMESCOPE_TIMER_ELAPSED,
                            "The self-test could not run on this driver, so its timers are trusted "
                            "for as long as their readings are believable.");
  plan.elapsed_usable = bits.elapsed != 0;
  return plan;
}

TimingPlan fall_back(const TimingPlan& plan, std::string_view complaint) {
  TimingPlan next = plan;
  next.consecutive_ends = false;
  next.reason = complaint;
  if (plan.forced || plan.method == FRAMESCOPE_TIMER_DIFFERENCED) {
    next.method = FRAMESCOPE_TIMER_UNAVAILABLE;
    next.reason += ".";
  } else if (plan.method == FRAMESCOPE_TIMER_TIMESTAMPS && plan.elapsed_usable) {
    next.method = FRAMESCOPE_TIMER_ELAPSED;
    next.reason += ", so elapsed-time queries are used instead of timestamps.";
  } else {
    next.method = FRAMESCOPE_TIMER_DIFFERENCED;
    next.reason += ", so one run of passes is timed each frame and a pass's time is a difference.";
  }
  return next;
}

}  // namespace framescope::gl
