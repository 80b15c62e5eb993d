// The choice of timing method, on simulated GPUs.
#include "gl/timing/plan.h"

#include <gmock/gmock.h>

#include "simulated_gpu.h"

namespace framescope::gl::test {
namespace {

using testing::HasSubstr;

TimingPlan tested(Fault timestamps, Fault elapsed, TimerBits bits = {64, 64}) {
  SimulatedGpu gpu;
  gpu.timer_bits = bits;
  gpu.timestamp_fault = timestamps;
  gpu.elapsed_fault = elapsed;
  const SelfTest test = run_self_test(gpu, gpu);
  EXPECT_EQ(gpu.queries_alive(), 0U);
  return test.plan;
}

TEST(SelfTest, PrefersTimestampsThatTellPassesApart) {
  EXPECT_EQ(tested(Fault::kNone, Fault::kNone).method, FRAMESCOPE_TIMER_TIMESTAMPS);
}

TEST(SelfTest, UsesElapsedTimeWhereThereAreNoTimestamps) {
  const TimingPlan plan = tested(Fault::kNone, Fault::kNone, {0, 32});
  EXPECT_EQ(plan.method, FRAMESCOPE_TIMER_ELAPSED);
  EXPECT_THAT(plan.reason, HasSubstr("no timestamps"));
}

TEST(SelfTest, UsesElapsedTimeWhereOnlyTimestampsAreFaulty) {
  for (const Fault fault : {Fault::kWholeBatch, Fault::kZeros, Fault::kTenTimesTooLong}) {
    EXPECT_EQ(tested(fault, Fault::kNone).method, FRAMESCOPE_TIMER_ELAPSED);
  }
}

TEST(SelfTest, TakesDifferencesOnATileGpu) {
  EXPECT_EQ(tested(Fault::kWholeBatch, Fault::kWholeBatch).method, FRAMESCOPE_TIMER_DIFFERENCED);
}

TEST(SelfTest, UsesConsecutiveEndsAndSaysSoWherePassesBeginWithTheirBatch) {
  const TimingPlan plan = tested(Fault::kBeginsWithBatch, Fault::kWholeBatch);
  EXPECT_EQ(plan.method, FRAMESCOPE_TIMER_TIMESTAMPS);
  EXPECT_TRUE(plan.consecutive_ends);
  EXPECT_THAT(plan.reason, HasSubstr("from the end of the one before"));
}

TEST(SelfTest, FindsTimersThatReadZeroUnavailable) {
  const TimingPlan plan = tested(Fault::kZeros, Fault::kZeros);
  EXPECT_EQ(plan.method, FRAMESCOPE_TIMER_UNAVAILABLE);
  EXPECT_THAT(plan.reason, HasSubstr("read 0"));
}

TEST(SelfTest, DoesNotBelieveMoreTimeThanPassed) {
  const TimingPlan plan = tested(Fault::kTenTimesTooLong, Fault::kTenTimesTooLong);
  EXPECT_EQ(plan.method, FRAMESCOPE_TIMER_UNAVAILABLE);
  EXPECT_THAT(plan.reason, HasSubstr("more than the time that had passed"));
}

TEST(TimingSetting, LeavesTheChoiceToTheSelfTestByDefault) {
  EXPECT_FALSE(plan_without_test("", {64, 64}));
  EXPECT_FALSE(plan_without_test("auto", {0, 64}));
}

TEST(TimingSetting, GivesTheReasonWhenThereCanBeNoTimes) {
  const auto reason = [](const char* setting, TimerBits bits) {
    const TimingPlan plan = plan_without_test(setting, bits).value();
    EXPECT_EQ(plan.method, FRAMESCOPE_TIMER_UNAVAILABLE);
    return plan.reason;
  };
  EXPECT_THAT(reason("off", {64, 64}), HasSubstr("switched off"));
  EXPECT_THAT(reason("auto", {0, 0}), HasSubstr("no timer queries"));
  EXPECT_THAT(reason("timestamps", {0, 64}), HasSubstr("which the driver lacks"));
  EXPECT_THAT(reason("fast", {64, 64}), HasSubstr("fast, which is not auto"));
}

}  // namespace
}  // namespace framescope::gl::test
