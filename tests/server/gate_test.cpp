// The gate: how often it errs on synthetic runs, and what it makes of each kind of evidence.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdio>
#include <random>

#include "analysis/comparison.h"

namespace framescope::analysis::gate {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Names = std::vector<std::string>;

Figure figure_at(double ms) {
  Figure figure;
  figure.mean.ms = figure.p50.ms = figure.p95.ms = figure.p99.ms = ms;
  return figure;
}

Amount always(double count) { return {count, count, count, count}; }

RunDigest blank_run() {
  RunDigest run;
  run.frames = 100;
  run.platform = {wire::TimerMethod::Timestamps, "Acme 9", "1.0", "vulkan", false, 1920, 1080};
  return run;
}

void add_pass(RunDigest& run, const std::string& name, const Figure& gpu, double draws = 10) {
  PassDigest& pass = run.passes.emplace_back();
  pass.key = pass.name = pass.traits.label = name;
  pass.gpu = gpu;
  pass.cpu = figure_at(0.1);
  pass.counts["draws"] = always(draws);
  run.counts["draws"] = always(run.counts["draws"].median + draws);
}

struct Outcome {
  Conclusion whole;
  CaseResult only;

  [[nodiscard]] Names passes_with(Verdict verdict) const {
    Names names;
    for (const PassChange& each : only.passes) {
      if (each.counts_as(verdict)) names.push_back(each.name);
    }
    return names;
  }
  [[nodiscard]] Names blamed() const { return passes_with(Verdict::kRegression); }
  [[nodiscard]] const PassChange& pass(const std::string& name) const {
    return only.passes.at(std::find_if(only.passes.begin(), only.passes.end(),
                                       [&](const PassChange& each) { return each.name == name; }) -
                          only.passes.begin());
  }
  [[nodiscard]] const TimeChange& frame_time() const { return only.frame[0]; }
  [[nodiscard]] const TimeChange& gpu_time() const { return only.frame[2]; }
};

Outcome judged(const CaseInput& input, const GateRules& rules = {}) {
  Outcome outcome{{}, compare_case(input, rules)};
  outcome.whole = conclude({&outcome.only, 1}, rules);
  return outcome;
}

void add_run(SideRuns& side, DigestRef run, double started_s) {
  side.digests.push_back(std::move(run));
  side.started_s.push_back(started_s);
}

// ---- Rates of error ----

constexpr std::array kPassMs{2.0, 4.0, 3.0, 0.8, 1.5, 1.0, 0.6, 0.7, 2.5, 0.9, 1.2, 0.6};
constexpr std::size_t kSlowPass = 4;
constexpr std::size_t kNoisyPass = 2;
const std::string kSlowName = "pass 4";

/// Runs on one machine, one after another. Each is there twice: as it is, and with one pass 10%
/// slower. Half the variance between runs is each pass's own. The other half is shared, and
/// lingers from run to run. Within a run, frames drift by about 2% and jitter by 2%, with a
/// correlation of 0.7 between neighbours.
class Machine {
 public:
  Machine(double noise, std::size_t runs, double noisy_pass_factor = 1) {
    for (std::size_t run = 0; run < runs; ++run) record(noise / std::sqrt(2), noisy_pass_factor);
  }

  struct Rates {
    double false_alarms = 0;
    double cleared = 0;
    double found = 0;
    double missed = 0;
  };
  enum class Order { kInterleaved, kInBlocks };

  /// In 100 comparisons. They use runs of their own for as long as there are any.
  [[nodiscard]] Rates rates(std::size_t runs, std::size_t comparisons,
                            Order order = Order::kInterleaved, std::size_t history = 0) const {
    Rates rates;
    const double each = 100.0 / static_cast<double>(comparisons);
    const std::size_t stride = (equal_.size() - history - 2 * runs) / (comparisons - 1);
    for (std::size_t trial = 0; trial < comparisons; ++trial) {
      const Verdict same =
          judged(input(trial * stride, runs, order, history, equal_)).whole.verdict;
      const Outcome slow = judged(input(trial * stride, runs, order, history, slowed_));
      rates.false_alarms += same == Verdict::kRegression ? each : 0;
      rates.cleared += same == Verdict::kNoChange ? each : 0;
      rates.found += slow.blamed() == Names{kSlowName} ? each : 0;
      rates.missed += slow.whole.verdict < Verdict::kInconclusive ? each : 0;
    }
    return rates;
  }

 private:
  void record(double part, double noisy_pass_factor) {
    shared_ = 0.5 * shared_ + std::sqrt(0.75) * normal_(random_);
    const double drift = 0.02 * normal_(random_);
    RunDigest run = blank_run();
    std::vector<double> frames(static_cast<std::size_t>(run.frames));
    std::vector<double> slowed_by(frames.size());
    TimeSeries slowed_pass;
    for (std::size_t pass = 0; pass < kPassMs.size(); ++pass) {
      const double own = normal_(random_) * (pass == kNoisyPass ? noisy_pass_factor : 1);
      const double level = kPassMs[pass] * std::exp(part * (shared_ + own));
      double jitter = normal_(random_);
      TimeSeries series;
      for (std::size_t frame = 0; frame < frames.size(); ++frame) {
        // Uniform noise is far quicker to draw, and the recursion rounds it off.
        const double shock = (static_cast<double>(quick_()) / 0x1p31 - 0.5) * std::sqrt(12);
        jitter = 0.7 * jitter + std::sqrt(0.51) * shock;
        const double ms =
            level * (1 + drift * (static_cast<double>(frame) / 100 - 0.5) + 0.02 * jitter);
        series.add(ms);
        frames[frame] += ms;
        if (pass != kSlowPass) continue;
        slowed_pass.add(ms * 1.1);
        slowed_by[frame] = ms * 0.1;
      }
      add_pass(run, "pass " + std::to_string(pass), figure_of(series));
    }
    run.cpu = figure_at(5 * std::exp(part * (shared_ + normal_(random_))));
    TimeSeries whole;
    TimeSeries slowed_whole;
    for (std::size_t frame = 0; frame < frames.size(); ++frame) {
      whole.add(frames[frame]);
      slowed_whole.add(frames[frame] + slowed_by[frame]);
    }
    run.frame = run.gpu = figure_of(whole);
    equal_.push_back(std::make_shared<RunDigest>(run));
    run.frame = run.gpu = figure_of(slowed_whole);
    run.passes[kSlowPass].gpu = figure_of(slowed_pass);
    slowed_.push_back(std::make_shared<RunDigest>(std::move(run)));
  }

  /// Without the percentiles, which take long to pool and decide nothing.
  static Figure figure_of(const TimeSeries& series) {
    Figure figure = *series.figure();
    figure.distribution = {};
    return figure;
  }

  [[nodiscard]] CaseInput input(std::size_t first, std::size_t runs, Order order,
                                std::size_t history, const std::vector<DigestRef>& heads) const {
    CaseInput input;
    for (std::size_t at = first; at < first + history; ++at) {
      input.history.push_back(equal_[at]);
      input.past.push_back({at, static_cast<double>(at)});
    }
    for (std::size_t run = 0; run < 2 * runs; ++run) {
      const std::size_t at = first + history + run;
      const bool head = order == Order::kInterleaved ? run % 2 == 1 : run >= runs;
      add_run(head ? input.head : input.base, (head ? heads : equal_)[at], static_cast<double>(at));
    }
    return input;
  }

  std::mt19937 random_{1};
  std::minstd_rand quick_{1};
  std::normal_distribution<double> normal_;
  double shared_ = 0;
  std::vector<DigestRef> equal_;
  std::vector<DigestRef> slowed_;
};

Machine::Rates shown(const std::string& what, const Machine::Rates& rates) {
  std::printf("%-42s false %4.1f  no-change %5.1f  found %5.1f  missed %4.1f  in 100\n",
              what.c_str(), rates.false_alarms, rates.cleared, rates.found, rates.missed);
  return rates;
}

TEST(GateRates, FindsTenPercentInOnePassAtOnePercentNoise) {
  const Machine machine(0.01, 3000);
  for (const auto& rates : {shown("1%, 3 runs a side", machine.rates(3, 500)),
                            shown("1%, 3 runs a side, not interleaved",
                                  machine.rates(3, 500, Machine::Order::kInBlocks)),
                            shown("1%, 1 run a side, 20 in the history",
                                  machine.rates(1, 300, Machine::Order::kInterleaved, 20))}) {
    EXPECT_LE(rates.false_alarms, 1);
    EXPECT_GE(rates.found, 95);
    EXPECT_GE(rates.cleared, 50);
    EXPECT_LE(rates.missed, 1);
  }
}

TEST(GateRates, AsksForMoreRunsRatherThanErrOnANoisyMachine) {
  for (const int percent : {3, 5}) {
    const Machine machine(percent / 100.0, 1800);
    const std::string noise = std::to_string(percent) + "%, ";
    for (const auto& rates : {shown(noise + "3 runs a side", machine.rates(3, 300)),
                              shown(noise + "1 run a side, 20 in the history",
                                    machine.rates(1, 200, Machine::Order::kInterleaved, 20))}) {
      EXPECT_LE(rates.false_alarms, 1);
      EXPECT_LE(rates.missed, 1);
    }
    const auto with_runs = [&](std::size_t runs) {
      return shown(noise + std::to_string(runs) + " runs a side", machine.rates(runs, 150));
    };
    std::size_t runs = percent == 3 ? 4 : 8;
    while (runs < 15 && with_runs(runs).found < 95) ++runs;
    EXPECT_LT(runs, 15U);
    // Clearing every pass of 5% takes far more runs than finding 10% in one.
    EXPECT_GE(with_runs(percent == 3 ? 15 : 40).cleared, 75);
  }
}

TEST(GateRates, DoesNotBlameAPassForBeingFarNoisierThanTheRest) {
  const Machine machine(0.01, 3000, 7);
  const auto rates = shown("1%, 3 runs a side, one pass at 5%", machine.rates(3, 500));
  EXPECT_LE(rates.false_alarms, 1);
  EXPECT_GE(rates.found, 95);
}

// ---- Kinds of evidence ----

struct Script {
  std::vector<std::pair<std::string, double>> passes{
      {"shadows", 2}, {"scene", 4}, {"fog", 1}, {"bloom", 2}, {"tone map", 1}};
  std::map<std::string, double> draws;
  double cpu_ms = 3;
  double vsync_ms = 0;
  std::function<void(RunDigest&)> alter = [](RunDigest&) {};

  [[nodiscard]] Script with(const std::string& name, double ms) const {
    Script other = *this;
    std::erase_if(other.passes, [&](const auto& pass) { return pass.first == name; });
    if (ms > 0) other.passes.emplace_back(name, ms);
    return other;
  }

  [[nodiscard]] DigestRef run(double factor = 1) const {
    RunDigest run = blank_run();
    double gpu_ms = 0;
    for (const auto& [name, ms] : passes) {
      add_pass(run, name, figure_at(ms * factor), draws.contains(name) ? draws.at(name) : 10);
      gpu_ms += ms * factor;
    }
    const double busy_ms = std::max(gpu_ms, cpu_ms);
    run.gpu = figure_at(gpu_ms);
    run.cpu = figure_at(cpu_ms);
    run.frame = figure_at(vsync_ms > 0 ? std::ceil(busy_ms / vsync_ms) * vsync_ms : busy_ms);
    alter(run);
    return std::make_shared<RunDigest>(std::move(run));
  }
};

/// Interleaved. Each factor scales one run of each side.
CaseInput sides(const Script& base, const Script& head,
                const std::vector<double>& factors = {0.998, 1, 1.002}) {
  CaseInput input;
  double time = 0;
  for (const double factor : factors) {
    add_run(input.base, base.run(factor), ++time);
    add_run(input.head, head.run(factor), ++time);
  }
  return input;
}

const Script kUsual;

TEST(Gate, GivesStudentsIntervalForOneTime) {
  Script base;
  base.passes = {{"only", 10}};
  const Outcome outcome =
      judged(sides(base, base.with("only", 12), {std::exp(-0.01), 1, std::exp(0.01)}));
  // With 4 degrees of freedom, the tables give t = 2.776.
  const double reach = 2.776 * 0.01 * std::sqrt(2.0 / 3);
  EXPECT_NEAR(outcome.pass("only").interval_ms->low, 12 * std::exp(-reach) - 10, 1e-3);
  EXPECT_NEAR(outcome.pass("only").interval_ms->high, 12 * std::exp(reach) - 10, 1e-3);
  EXPECT_EQ(outcome.whole.summary, "only is 20% slower");
}

TEST(Gate, NeedsBothTheThresholdAndTheFloor) {
  EXPECT_EQ(judged(sides(kUsual, kUsual.with("bloom", 2.06))).whole.verdict, Verdict::kNoChange);
  const CaseInput tiny = sides(kUsual.with("tiny", 0.02), kUsual.with("tiny", 0.04));
  EXPECT_EQ(judged(tiny).whole.verdict, Verdict::kNoChange);
  GateRules rules;
  rules.passes = {{"T*Y", {}, {}, 0.01, false}, {"*", {}, 9.0, {}, false}};
  EXPECT_THAT(judged(tiny, rules).blamed(), ElementsAre("tiny"));
  EXPECT_EQ(judged(sides(kUsual, kUsual.with("bloom", 1.5))).whole.verdict, Verdict::kImprovement);
}

TEST(Gate, NamesOnePassThoughWholeRunsAreFastOrSlow) {
  const Outcome outcome = judged(sides(kUsual, kUsual.with("bloom", 3), {0.9, 1, 1.1}));
  EXPECT_THAT(outcome.blamed(), ElementsAre("bloom"));
  EXPECT_EQ(outcome.pass("scene").verdict, Verdict::kInconclusive);
}

/// In each run, another share of the frames is interrupted for 4 ms in each pass.
CaseInput interrupted(const Script& head, bool bloom_near_half = false) {
  CaseInput input = sides(kUsual, head);
  std::minstd_rand random(1);
  for (SideRuns* side : {&input.base, &input.head}) {
    for (DigestRef& digest : side->digests) {
      RunDigest run = *digest;
      for (PassDigest& pass : run.passes) {
        TimeSeries series;
        unsigned hit = random() % 45;
        if (bloom_near_half && pass.name == "bloom") hit = side == &input.head ? 52 : 48;
        for (unsigned frame = 0; frame < 100; ++frame) {
          series.add(pass.gpu->mean.ms +
                     (frame < hit ? (bloom_near_half && pass.name == "bloom" ? 0.5 : 4) : 0));
        }
        pass.gpu = series.figure();
      }
      digest = std::make_shared<RunDigest>(std::move(run));
    }
  }
  return input;
}

TEST(Gate, LetsMediansNameAPassOnABusyMachineButNeverClearOne) {
  const Outcome outcome = judged(interrupted(kUsual.with("bloom", 2.4)));
  EXPECT_THAT(outcome.blamed(), ElementsAre("bloom"));
  EXPECT_NEAR(*outcome.pass("bloom").change_ms, 0.4, 1e-3);
  EXPECT_EQ(judged(interrupted(kUsual)).whole.verdict, Verdict::kInconclusive);
  // Its median leaps by 0.5 ms, which the means' interval allows.
  const Outcome leapt = judged(interrupted(kUsual, true));
  ASSERT_GT(leapt.pass("bloom").interval_ms->high, 0.5);
  EXPECT_THAT(leapt.blamed(), IsEmpty());
}

TEST(Gate, AsksForRunsThatAreThenEnough) {
  std::vector<double> factors{0.95, 1, 1.05};
  const Outcome first = judged(sides(kUsual, kUsual, factors));
  ASSERT_EQ(first.whole.verdict, Verdict::kInconclusive);
  const int needed = *first.pass("scene").runs_needed;
  // 2 × ((1.96 + 1.28) × 0.05 / ln 1.05)² is 22.
  EXPECT_NEAR(needed, 23, 1);
  EXPECT_THAT(first.whole.needs, ElementsAre(HasSubstr("runs a side")));
  while (std::ssize(factors) < needed) factors.push_back(factors[factors.size() - 3]);
  EXPECT_EQ(judged(sides(kUsual, kUsual, factors)).whole.verdict, Verdict::kNoChange);
}

TEST(Gate, BlamesASlowdownOfEverythingUnlessTheMachineMayHaveDrifted) {
  Script base;
  base.alter = [](RunDigest& run) { run.platform.software = true; };
  Script head = base;
  for (auto& pass : head.passes) pass.second *= 1.3;
  CaseInput input = sides(base, head);
  EXPECT_EQ(judged(input).blamed().size(), 5U);

  input.head.started_s = {10, 11, 12};
  EXPECT_EQ(judged(input).whole.verdict, Verdict::kInconclusive);
  EXPECT_THAT(judged(input).whole.needs, ElementsAre(HasSubstr("interleave")));
  input.head.digests = sides(base, head.with("bloom", 4)).head.digests;
  EXPECT_THAT(judged(input).blamed(), ElementsAre("bloom"));
}

TEST(Gate, AsksForInterleavedRunsBeforeBlamingASmallMoveOnASoftwareRenderer) {
  Script base;
  base.alter = [](RunDigest& run) { run.platform.software = true; };
  Script head = base.with("fog", 1.25);
  const auto in_blocks = [&] {
    CaseInput input = sides(base, head);
    input.head.started_s = {10, 11, 12};
    return judged(input);
  };
  EXPECT_THAT(judged(sides(base, head)).blamed(), ElementsAre("fog"));
  EXPECT_THAT(in_blocks().whole.needs, ElementsAre(HasSubstr("for fog, interleave")));
  head.draws["fog"] = 12;
  EXPECT_THAT(in_blocks().blamed(), ElementsAre("fog"));
}

TEST(Gate, BlamesASoftwareRenderersPassOnlyIfItsQuickFramesSlowedToo) {
  const auto on_software = [](const Script& script, double quick_fog_ms) {
    Script changed = script;
    changed.alter = [quick_fog_ms](RunDigest& run) {
      run.platform.software = true;
      for (PassDigest& pass : run.passes) {
        if (pass.name == "fog") pass.gpu->distribution = {100, std::vector(101, quick_fog_ms)};
      }
    };
    return changed;
  };
  const Script base = on_software(kUsual, 1);
  EXPECT_THAT(judged(sides(base, on_software(kUsual.with("fog", 3), 2.9))).blamed(),
              ElementsAre("fog"));
  EXPECT_THAT(judged(sides(base, on_software(kUsual.with("fog", 3), 1.1)))
                  .passes_with(Verdict::kInconclusive),
              ElementsAre("fog"));
}

TEST(Gate, NamesTheSuspectThatOneRunASideCannotConvict) {
  CaseInput input = sides(kUsual, kUsual.with("bloom", 3));
  for (SideRuns* side : {&input.base, &input.head}) {
    side->digests.resize(1);
    side->started_s.resize(1);
  }
  const Conclusion whole = judged(input).whole;
  EXPECT_EQ(whole.verdict, Verdict::kInconclusive);
  EXPECT_EQ(whole.summary, "bloom looks 50% slower, but one run a side cannot show that");
}

TEST(Gate, DoesNotClearAPassWhoseSlowdownAFasterMachineHides) {
  Script base;
  base.alter = [](RunDigest& run) { run.platform.software = true; };
  Script head = base.with("bloom", 2.5);
  for (auto& pass : head.passes) pass.second *= 0.8;
  CaseInput input = sides(base, head);
  input.head.started_s = {10, 11, 12};
  EXPECT_THAT(judged(input).passes_with(Verdict::kInconclusive), ElementsAre("bloom"));
}

TEST(Gate, JudgesAnAddedPassByWhatItAddsToTheFrame) {
  const Outcome large = judged(sides(kUsual, kUsual.with("rain", 1)));
  EXPECT_THAT(large.blamed(), ElementsAre("rain"));
  EXPECT_NEAR(*large.pass("rain").change_ms / *large.pass("rain").whole_ms, 0.1, 1e-4);
  EXPECT_FALSE(large.pass("rain").base_ms);
  EXPECT_EQ(judged(sides(kUsual, kUsual.with("rain", 0.2))).whole.verdict, Verdict::kNoChange);
  const Script split = kUsual.with("scene", 0).with("opaque", 3).with("glass", 1);
  EXPECT_EQ(judged(sides(kUsual, split)).whole.verdict, Verdict::kNoChange);
}

TEST(Gate, ComparesARenamedPassAndReportsARenameThatJoinsNone) {
  CaseInput input = sides(kUsual, kUsual.with("bloom", 0).with("glow", 2.3));
  GateRules rules;
  input.renames = rules.renames = {{"bloom", "glow"}, {"mist", "haze"}};
  const Outcome outcome = judged(input, rules);
  EXPECT_EQ(outcome.whole.summary, "glow is 15% slower");
  ASSERT_EQ(outcome.whole.warnings.size(), 1U);
  EXPECT_THAT(outcome.whole.warnings[0].text, HasSubstr("mist"));
}

TEST(Gate, SeesAPassThroughVsync) {
  Script base;
  base.vsync_ms = 16.7;
  const Outcome outcome = judged(sides(base, base.with("bloom", 3)));
  EXPECT_EQ(outcome.frame_time().verdict, Verdict::kNoChange);
  EXPECT_THAT(outcome.blamed(), ElementsAre("bloom"));
}

TEST(Gate, GatesOnlyCountsWithOneRunASideAndNoHistory) {
  const Outcome slower = judged(sides(kUsual, kUsual.with("bloom", 20), {1}));
  EXPECT_EQ(slower.whole.verdict, Verdict::kInconclusive);
  EXPECT_NEAR(*slower.pass("bloom").change_ms, 18, 1e-9);
  EXPECT_FALSE(slower.pass("bloom").interval_ms);
  Script busier;
  busier.draws["fog"] = 30;
  EXPECT_EQ(judged(sides(kUsual, busier, {1})).whole.summary, "fog: Draws rose from 10 to 30");
  EXPECT_EQ(judged(sides(kUsual, busier)).whole.verdict, Verdict::kNoChange);
  GateRules rules;
  rules.count_threshold = 0.5;
  EXPECT_THAT(judged(sides(kUsual, busier), rules).blamed(), ElementsAre("fog"));
}

/// Twelve builds a minute apart, with 1% of noise. The seventh doubled the cost of bloom.
CaseInput with_history(double bloom_ms) {
  CaseInput input = sides(kUsual, kUsual.with("bloom", bloom_ms), {1});
  for (std::size_t build = 0; build < 12; ++build) {
    input.history.push_back(
        kUsual.with("bloom", build < 6 ? 1 : 2).run(build % 2 == 0 ? 1 : 1.014));
    input.past.push_back({build, 60.0 * static_cast<double>(build)});
  }
  return input;
}

TEST(Gate, TakesNoiseFromHistoryWithoutItsRealChanges) {
  EXPECT_EQ(judged(with_history(2)).whole.verdict, Verdict::kNoChange);
  EXPECT_EQ(judged(with_history(2)).only.noise, NoiseSource::kHistory);
  EXPECT_THAT(judged(with_history(2.3)).blamed(), ElementsAre("bloom"));
}

TEST(Gate, TrustsHistoryLessForRunsFarApartInTime) {
  CaseInput input = with_history(2);
  input.head.started_s = {7 * 86'400};
  EXPECT_EQ(judged(input).whole.verdict, Verdict::kInconclusive);
}

TEST(Gate, NeverGatesTimesThatCannotBeCompared) {
  const std::map<std::string, std::function<void(RunDigest&)>> causes{
      {"timing the GPU", [](RunDigest& run) { run.platform.timer = wire::TimerMethod::Elapsed; }},
      {"GPU differs", [](RunDigest& run) { run.platform.gpu = "Acme 10"; }},
      {"driver differs", [](RunDigest& run) { run.platform.driver = "2.0"; }},
      {"lost 50%", [](RunDigest& run) { run.lost_frames = 100; }},
      {"lost 60%", [](RunDigest& run) { run.frames_without_passes = 60; }},
      {"No frame of the head", [](RunDigest& run) { run = RunDigest(); }}};
  for (const auto& cause : causes) {
    for (const double bloom_ms : {2, 4}) {
      Script head = kUsual.with("bloom", bloom_ms);
      head.vsync_ms = 20;
      Script base;
      base.vsync_ms = 20;
      head.alter = cause.second;
      const Outcome outcome = judged(sides(base, head));
      EXPECT_EQ(outcome.whole.verdict, Verdict::kInconclusive) << cause.first;
      EXPECT_THAT(outcome.whole.summary, HasSubstr(cause.first));
    }
  }
}

TEST(Gate, WarnsOfAnotherResolutionAndStillGates) {
  Script head = kUsual.with("bloom", 4);
  head.alter = [](RunDigest& run) { run.platform.width = 2560; };
  const Outcome outcome = judged(sides(kUsual, head));
  EXPECT_THAT(outcome.blamed(), ElementsAre("bloom"));
  ASSERT_EQ(outcome.only.warnings.size(), 1U);
  EXPECT_EQ(outcome.only.warnings[0].text,
            "The resolution differs: 1920x1080 in the base, and 2560x1080 in the head.");
}

TEST(Gate, HoldsTheHeadToItsBudgets) {
  const auto verdict_with = [](const BudgetRule& budget) {
    GateRules rules;
    rules.budgets = {budget};
    Script head;
    head.alter = [](RunDigest& run) { run.counts["memory_bytes"] = {100, 100, 100, 300}; };
    CaseInput input = sides(kUsual, head);
    input.acceptances = {Accepted()};
    return judged(input, rules).whole.verdict;
  };
  EXPECT_EQ(verdict_with({"gpu_ms", 10.1, {}, {}}), Verdict::kNoChange);
  EXPECT_EQ(verdict_with({"gpu_ms", 9.9, {}, {}}), Verdict::kRegression);
  EXPECT_EQ(verdict_with({"gpu_ms", 3, "s*", {}}), Verdict::kRegression);
  EXPECT_EQ(verdict_with({"draws", 50, {}, {}}), Verdict::kNoChange);
  EXPECT_EQ(verdict_with({"draws", 9, "fog", {}}), Verdict::kRegression);
  EXPECT_EQ(verdict_with({"memory_bytes", 200, {}, {}}), Verdict::kRegression);
  EXPECT_EQ(verdict_with({"upload_bytes", 1, {}, {}}), Verdict::kInconclusive);
  EXPECT_EQ(verdict_with({"gpu_ms", 99, "blom", {}}), Verdict::kInconclusive);
  EXPECT_EQ(verdict_with({"gpu_ms", 99, {}, {"citty", {}}}), Verdict::kInconclusive);
}

Outcome accepting_bloom(const Script& base, const Script& head, std::size_t runs = 3) {
  CaseInput input = sides(base, head, std::vector<double>(runs, 1));
  input.acceptances = {{"Bloom", {}}};
  return judged(input);
}

TEST(Gate, ExcusesWhatAnAcceptedPassExplainsOfTheFrame) {
  const Outcome outcome = accepting_bloom(kUsual, kUsual.with("bloom", 4));
  EXPECT_EQ(outcome.whole.verdict, Verdict::kNoChange);
  EXPECT_TRUE(outcome.pass("bloom").accepted && outcome.gpu_time().accepted);

  Script capped;
  capped.vsync_ms = 11;
  EXPECT_EQ(accepting_bloom(capped, capped.with("bloom", 4)).whole.verdict, Verdict::kNoChange);
}

TEST(Gate, ExcusesNothingMoreThanAnAcceptedPass) {
  Script head = kUsual.with("bloom", 4);
  EXPECT_THAT(accepting_bloom(kUsual, head.with("fog", 1.2)).blamed(), ElementsAre("fog"));
  const Outcome many = accepting_bloom(kUsual, head.with("rain", 0.4).with("snow", 0.4));
  EXPECT_THAT(many.blamed(), IsEmpty());
  EXPECT_TRUE(many.gpu_time().counts_as(Verdict::kRegression));
  head.cpu_ms = 4;
  EXPECT_EQ(accepting_bloom(kUsual, head).whole.summary, "CPU time is 33% slower");

  head.draws["bloom"] = 40;
  EXPECT_EQ(accepting_bloom(kUsual, head, 1).whole.verdict, Verdict::kInconclusive);
  head.draws["fog"] = 20;
  EXPECT_THAT(accepting_bloom(kUsual, head, 1).blamed(), ElementsAre("fog"));
}

TEST(Gate, LeavesAnIgnoredPassOutOfTheFrameToo) {
  GateRules rules;
  rules.passes = {{"bloom", {}, {}, {}, true}, {"blom", {}, {}, {}, true}};
  const Outcome outcome = judged(sides(kUsual, kUsual.with("bloom", 4)), rules);
  EXPECT_EQ(outcome.whole.verdict, Verdict::kNoChange);
  ASSERT_EQ(outcome.whole.warnings.size(), 1U);
  EXPECT_THAT(outcome.whole.warnings[0].text, HasSubstr("\"blom\" matches no pass"));
}

TEST(Gate, CountsStutterThatLeavesTheMeanAlone) {
  Script base;
  base.alter = [](RunDigest& run) { run.frames = 500; };
  Script head;
  head.alter = [](RunDigest& run) {
    run.frames = 500;
    run.frame->p95.ms *= 1.4;
  };
  EXPECT_EQ(judged(sides(base, head)).whole.summary, "Frame time, 95th percentile is 40% slower");
}

TEST(Gate, MatchesPatternsWithStarsInAnyCase) {
  for (const char* pattern : {"blur x 1", "*", "Blur*", "*x*1", "b*r*", "blur x 1**"}) {
    EXPECT_TRUE(matches_pattern(pattern, "Blur X 1")) << pattern;
  }
  for (const char* pattern : {"", "blur", "*x", "blur ? 1", "*x*x*", "blur x 1*1"}) {
    EXPECT_FALSE(matches_pattern(pattern, "Blur X 1")) << pattern;
  }
}

}  // namespace
}  // namespace framescope::analysis::gate
