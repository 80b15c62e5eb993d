// The timer, frame after frame, on simulated GPUs.
#include "gl/timing/timer.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "report_log.h"
#include "simulated_gpu.h"

namespace framescope::gl::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Costs = std::vector<std::uint64_t>;

constexpr std::uint64_t kMs = 1'000'000;

class Timed {
 public:
  Timed() { reported() = {}; }
  ~Timed() { framescope_context_close(context); }

  void start(const char* setting) {
    const auto forced = plan_without_test(setting, gpu.bits());
    timer.start(framescope_shared(), context, forced ? *forced : run_self_test(gpu, gpu).plan);
  }

  void begin_pass(std::uint64_t identity = 0) {
    const framescope_pass_info info{};
    timer.begin_pass(framescope_pass_begin(context, &info), identity);
    timer.resume();
  }

  void present(Flushed flushed = Flushed::kYes) {
    timer.end_frame();
    if (flushed == Flushed::kYes) gpu.idle(kMs);
    timer.collect(flushed);
  }

  void frames(int count, const Costs& costs) {
    for (int frame = 0; frame < count; ++frame) {
      for (std::size_t i = 0; i < costs.size(); ++i) {
        begin_pass(i);
        gpu.work(costs[i]);
        timer.end_pass();
      }
      present();
    }
  }

  /// Of the first passes; 0 for none.
  static Costs readings(std::size_t count) {
    Costs found;
    for (std::size_t i = 0; i < count; ++i)
      found.push_back(reported().passes.at(i).gpu_ns.value_or(0));
    return found;
  }

  static auto count_untimed(framescope_reading why) {
    return std::count_if(reported().passes.begin(), reported().passes.end(),
                         [why](const LoggedPass& pass) { return pass.untimed == why; });
  }

  SimulatedGpu gpu;
  Timer timer{gpu};
  framescope_context* context = framescope_context_open(nullptr, "");
};

class TimerTest : public testing::Test, public Timed {};
class EachMethod : public TimerTest, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(Timer, EachMethod, testing::Values("timestamps", "elapsed"));

TEST_P(EachMethod, ReportsEachPassFramesLater) {
  start(GetParam());
  frames(2, {3 * kMs, 7, 5 * kMs});
  EXPECT_THAT(readings(3), Each(0U));
  frames(1, {kMs});
  EXPECT_THAT(readings(3), ElementsAre(3 * kMs, 7, 5 * kMs));
}

TEST_P(EachMethod, ReusesItsQueries) {
  start(GetParam());
  frames(10, {kMs, kMs});
  const std::size_t warm = gpu.queries_alive();
  frames(100, {kMs, kMs});
  EXPECT_EQ(gpu.queries_alive(), warm);
}

TEST_P(EachMethod, LeavesPassesUntimedWhenThePoolIsFullAndThenRecovers) {
  start(GetParam());
  frames(1, Costs(QueryPool::kMostQueries + 10, 100));
  EXPECT_EQ(gpu.queries_alive(), QueryPool::kMostQueries);
  EXPECT_EQ(reported().passes.back().untimed, FRAMESCOPE_READING_NO_QUERY);
  frames(8, {kMs});
  EXPECT_EQ(reported().passes.end()[-4].gpu_ns, kMs);
}

TEST_P(EachMethod, DropsWhatWasInFlightDuringADisjointPeriod) {
  start(GetParam());
  frames(4, {kMs});
  gpu.disjoint = true;
  frames(4, {kMs});
  EXPECT_THAT(readings(6), ElementsAre(kMs, kMs, 0, 0, 0, kMs));
  EXPECT_EQ(count_untimed(FRAMESCOPE_READING_DISJOINT), 3);
}

TEST_P(EachMethod, DiscardsOneImpossibleReadingAndCarriesOn) {
  start(GetParam());
  frames(1, {kMs});
  gpu.glitch_ns = 10'000'000'000'000 * kMs;
  frames(2000, {kMs});
  EXPECT_THAT(readings(3), ElementsAre(kMs, 0, kMs));
  EXPECT_EQ(count_untimed(FRAMESCOPE_READING_IMPOSSIBLE), 1);
  EXPECT_NE(reported().timer.method, FRAMESCOPE_TIMER_UNAVAILABLE);
}

TEST_P(EachMethod, DoesNotCountIdleTimeAfterAFlushWithinAPass) {
  start(GetParam());
  begin_pass();
  gpu.work(2 * kMs);
  timer.pause();
  gpu.idle(50 * kMs);
  timer.resume();
  gpu.work(kMs);
  timer.pause();
  gpu.idle(50 * kMs);
  timer.end_pass();
  frames(3, {});
  EXPECT_THAT(readings(1), ElementsAre(3 * kMs));
}

TEST_P(EachMethod, NeverAsksAfterAQueryThatIsNotFlushed) {
  start(GetParam());
  for (int frame = 0; frame < 6; ++frame) {
    begin_pass();
    gpu.flush();
    gpu.work(kMs);
    timer.end_pass();
    present(Flushed::kNo);
  }
  EXPECT_EQ(gpu.polls_before_flush, 0);
  EXPECT_THAT(readings(1), ElementsAre(kMs));
}

TEST_P(EachMethod, ReportsNoZerosFromTimersThatAlwaysReadZero) {
  start(GetParam());
  gpu.timestamp_fault = gpu.elapsed_fault = Fault::kZeros;
  frames(200, {10 * kMs});
  for (const LoggedPass& pass : reported().passes) EXPECT_FALSE(pass.gpu_ns);
  EXPECT_EQ(reported().timer.method, FRAMESCOPE_TIMER_UNAVAILABLE);
  EXPECT_THAT(reported().timer.reason, HasSubstr("always read 0"));
}

TEST_F(TimerTest, UnwrapsTimestampsOfFewBits) {
  gpu.timer_bits.timestamp = 24;  // Wraps every 16.8 ms.
  start("timestamps");
  frames(40, {3 * kMs, 3 * kMs});
  EXPECT_EQ(reported().clock_bits, 24U);
  EXPECT_THAT(readings(70), Each(3 * kMs));
}

TEST_F(TimerTest, CalibratesTheClockAgainAndAgain) {
  start("timestamps");
  frames(500, {9 * kMs});
  EXPECT_EQ(reported().calibrations.size(), 5U);
}

TEST_F(TimerTest, TimesFromEndToEndWherePassesBeginWithTheirBatch) {
  gpu.timestamp_fault = Fault::kBeginsWithBatch;
  gpu.timer_bits.elapsed = 0;
  start("auto");
  frames(4, {4 * kMs, kMs, 2 * kMs});
  EXPECT_THAT(readings(6), ElementsAre(4 * kMs, kMs, 2 * kMs, 4 * kMs, kMs, 2 * kMs));
}

TEST_F(TimerTest, FallsBackWhenPassesAddUpToMoreThanTheTimeThatPassed) {
  gpu.timer_bits.timestamp = 0;
  start("auto");
  ASSERT_EQ(reported().timer.method, FRAMESCOPE_TIMER_ELAPSED);
  gpu.elapsed_fault = Fault::kWholeBatch;
  frames(300, {4 * kMs, 4 * kMs, 4 * kMs});
  EXPECT_GT(count_untimed(FRAMESCOPE_READING_IMPOSSIBLE), 0);
  EXPECT_EQ(reported().timer.method, FRAMESCOPE_TIMER_DIFFERENCED);
  EXPECT_THAT(reported().timer.reason, HasSubstr("more busy time than had passed"));
}

TEST_F(TimerTest, FallsBackFromTimestampsToElapsedTimeThatWorks) {
  start("auto");
  gpu.timestamp_fault = Fault::kTenTimesTooLong;
  frames(200, {10 * kMs});
  EXPECT_EQ(reported().timer.method, FRAMESCOPE_TIMER_ELAPSED);
  EXPECT_EQ(reported().passes.end()[-4].gpu_ns, 10 * kMs);
}

TEST_F(TimerTest, YieldsTheElapsedTimerAndMarksOnlyThePassesThatItMissed) {
  start("elapsed");
  begin_pass();
  gpu.work(kMs);
  timer.set_held(true);
  EXPECT_FALSE(gpu.elapsed_is_active());
  timer.end_pass();
  frames(1, {kMs});
  timer.set_held(false);
  frames(4, {kMs});
  EXPECT_THAT(readings(3), ElementsAre(kMs, 0, kMs));
  EXPECT_EQ(reported().passes[1].untimed, FRAMESCOPE_READING_HELD);
}

/// How many passes each of the last frames' runs took in, with passes that cost 1 ms each.
Costs run_lengths(std::size_t from_pass) {
  Costs lengths;
  for (std::size_t i = from_pass; i < reported().passes.size(); ++i) {
    if (const auto ns = reported().passes[i].run_ns) lengths.push_back(*ns / kMs);
  }
  return lengths;
}

TEST_F(TimerTest, SweepsRunsOfEachLengthAndThenTimesOnlyWholeFrames) {
  gpu.latency = 0;
  start("differenced");
  frames(1, Costs(3, kMs));
  EXPECT_EQ(reported().timer.passes_left, 3U);
  frames(15, Costs(3, kMs));
  EXPECT_EQ(reported().timer.passes_left, 2U);
  frames(33, Costs(3, kMs));
  EXPECT_EQ(reported().timer.passes_left, 0U);
  Costs expected = {3};
  for (int round = 0; round < 15; ++round) expected.insert(expected.end(), {1, 2, 3});
  expected.insert(expected.end(), {3, 3, 3});
  EXPECT_EQ(run_lengths(0), expected);
}

TEST_F(TimerTest, SweepsAgainWhenAskedOrWhenThePassesChange) {
  start("differenced");
  frames(20, Costs(2, kMs));
  reported().retime = true;
  frames(1, Costs(2, kMs));
  EXPECT_EQ(reported().timer.sweep, 2U);
  frames(20, Costs(2, kMs));
  frames(10, Costs(4, kMs));
  EXPECT_EQ(reported().timer.sweep, 3U);
  EXPECT_EQ(reported().timer.passes_left, 4U);
}

TEST_F(TimerTest, FinishesASweepThoughThePassesFlicker) {
  start("differenced");
  for (int i = 0; i < 100; ++i) {
    frames(1, Costs(6, kMs));
    frames(1, Costs(7, kMs));
  }
  EXPECT_EQ(reported().timer.sweep, 1U);
  EXPECT_EQ(reported().timer.passes_left, 0U);
}

TEST_F(TimerTest, HoldsOffForLongerWhenChangesKeepCuttingSweepsShort) {
  start("differenced");
  bool finished = false;
  for (int i = 0; i < 36; ++i) {
    frames(12, Costs(6 + i % 2, kMs));
    finished = finished || reported().timer.passes_left == 0;
  }
  EXPECT_TRUE(finished);
}

TEST_F(TimerTest, DoesNotAdvanceASweepWhileTheProgramHoldsTheTimer) {
  start("differenced");
  frames(1, Costs(2, kMs));
  timer.set_held(true);
  frames(30, Costs(2, kMs));
  EXPECT_EQ(reported().timer.passes_left, 2U);
  EXPECT_GE(count_untimed(FRAMESCOPE_READING_HELD), 30);
}

TEST(Timer, AnswersForEveryPassWhateverTheProgramDoes) {
  EXPECT_TRUE(rc::check([](const std::vector<std::uint8_t>& steps, bool stamps) {
    Timed run;
    run.start(stamps ? "timestamps" : "elapsed");
    run.begin_pass();
    for (const std::uint8_t step : steps) {
      run.gpu.work(1000);
      switch (step % 8) {
        case 0:
          run.timer.pause();
          run.gpu.flush();
          run.timer.collect(Flushed::kYes);
          break;
        case 1:
          run.timer.resume();
          break;
        case 2:
          run.timer.set_held(step >= 128);
          break;
        case 3:
          run.timer.surrender(step / 8 % 6);
          break;
        case 4:
          run.gpu.disjoint = true;
          break;
        case 5:
          run.timer.skip();
          break;
        default:
          run.timer.end_pass();
          if (step % 8 == 6) run.present();
          run.begin_pass();
      }
    }
    run.timer.end_pass();
    run.frames(4, {});
    for (const LoggedPass& pass : reported().passes)
      RC_ASSERT(pass.gpu_ns.has_value() != pass.untimed.has_value());
    RC_ASSERT(!run.gpu.elapsed_is_active());
  }));
}

}  // namespace
}  // namespace framescope::gl::test
