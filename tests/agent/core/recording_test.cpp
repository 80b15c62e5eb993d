// What the C API's calls become on the wire.
#include <gmock/gmock.h>

#include <thread>

#include "rig.h"

namespace framescope::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

TEST(Recording, FrameTimeIsSplitIntoIdleCpuAndPresent) {
  Rig rig;
  rig.present();
  Rig::advance(3ms);
  framescope_frame_begin(rig.context);
  Rig::advance(5ms);
  framescope_present_begin(rig.context);
  Rig::advance(2ms);
  rig.present();
  Rig::advance(48h);
  rig.present();
  const auto& frames = rig.finish().frames;
  ASSERT_EQ(frames.size(), 3);
  EXPECT_EQ(frames[1].frame, 10'000'000);
  EXPECT_EQ(frames[1].cpu, 5'000'000);
  EXPECT_EQ(frames[1].present, 2'000'000);
  EXPECT_EQ(frames[2].cpu, 172'800'000'000'000);
}

TEST(Recording, APassCanBeginAtItsSetUpButNotBeforeThePreviousOne) {
  Rig rig;
  Rig::advance(1ms);
  rig.pass("first");
  Rig::advance(4ms);
  framescope_pass_info info{.began_at = 3'000'000};
  framescope_pass_begin(rig.context, &info);
  info.began_at = 1;
  framescope_pass_begin(rig.context, &info);
  rig.present();
  const auto& passes = rig.finish().passes;
  EXPECT_EQ(passes.at(0).cpu, 2'000'000);
  EXPECT_EQ(passes.at(1).begin, 3'000'000);
  EXPECT_EQ(passes.at(2).begin, 3'000'000);
}

TEST(Recording, CountsPrimitivesByModeAndInstances) {
  Rig rig;
  rig.pass("all");
  rig.draw(7, FRAMESCOPE_MODE_TRIANGLES);
  rig.draw(6, FRAMESCOPE_MODE_TRIANGLE_FAN);
  rig.draw(1, FRAMESCOPE_MODE_TRIANGLE_STRIP);
  rig.draw(5, FRAMESCOPE_MODE_LINE_STRIP);
  for (const framescope_draw_info draw : {
           framescope_draw_info{.mode = FRAMESCOPE_MODE_TRIANGLE_STRIP,
          .flags = FRAMESCOPE_DRAW_MULTI | FRAMESCOPE_DRAW_INSTANCED,
          .vertices = 8,
          .instances = 10,
          .parts = 2},
           framescope_draw_info{.flags = FRAMESCOPE_DRAW_SIZE_UNKNOWN, .vertices = 999},
           framescope_draw_info{.kind = FRAMESCOPE_CLEAR},
       }) {
    framescope_draw(rig.context, &draw);
  }
  rig.present();
  const auto tallies = rig.finish().frames.at(0).tallies;
  EXPECT_EQ(tallies.at(Tally::Draws), 6);
  EXPECT_EQ(tallies.at(Tally::Primitives), 2 + 4 + 0 + 4 + 40);
  EXPECT_EQ(tallies.at(Tally::Vertices), 7 + 6 + 1 + 5 + 80);
  EXPECT_EQ(tallies.at(Tally::Instances), 10);
  EXPECT_EQ(tallies.at(Tally::UnknownDraws), 1);
  EXPECT_EQ(tallies.at(Tally::ModeTriangleStrip), 2);
  EXPECT_EQ(tallies.at(Tally::Clears), 1);
}

TEST(Recording, MipmapWorkAndResumedPassesAreNotCountedAsPasses) {
  Rig rig;
  for (const framescope_pass_info info :
       {framescope_pass_info{}, framescope_pass_info{.kind = FRAMESCOPE_PASS_MIPMAPS},
        framescope_pass_info{.flags = FRAMESCOPE_PASS_RESUMED},
        framescope_pass_info{.kind = FRAMESCOPE_PASS_RESOLVE}}) {
    framescope_pass_begin(rig.context, &info);
  }
  rig.present();
  const SeenFrame frame = rig.finish().frames.at(0);
  EXPECT_EQ(frame.passes, 4);
  EXPECT_EQ(frame.tallies.at(Tally::Passes), 2);
  EXPECT_EQ(frame.tallies.at(Tally::Blits), 1);
}

TEST(Recording, ATallyIsUnknownUntilReportedAndOnlyLevelsCarryOver) {
  Rig rig;
  rig.present();
  framescope_tally(rig.context, FRAMESCOPE_TALLY_COMPILES, 2);
  framescope_tally(rig.context, FRAMESCOPE_TALLY_COMPILES, 1);
  framescope_tally(rig.context, FRAMESCOPE_TALLY_MEMORY_BUFFERS, 100);
  framescope_tally(rig.context, FRAMESCOPE_TALLY_MEMORY_BUFFERS, 70);
  rig.present();
  rig.present();
  const auto& frames = rig.finish().frames;
  using Tallies = std::map<Tally, std::uint64_t>;
  EXPECT_THAT(frames.at(0).tallies, IsEmpty());
  EXPECT_EQ(frames.at(1).tallies, (Tallies{{Tally::Compiles, 3}, {Tally::MemoryBuffers, 70}}));
  EXPECT_EQ(frames.at(2).tallies, (Tallies{{Tally::Compiles, 0}, {Tally::MemoryBuffers, 70}}));
}

TEST(Recording, GroupsAroundAllOfAPassHoldItAndDeeperOnesNameItsDraws) {
  Rig rig;
  framescope_group_push(rig.context, rig.name("Opaque"));
  framescope_group_push(rig.context, rig.name("Rock"));
  rig.pass("");
  rig.draw(3);
  framescope_group_pop(rig.context);
  framescope_group_push(rig.context, rig.name("Tree"));
  rig.draw(3);
  framescope_group_pop(rig.context);
  rig.draw(3);
  framescope_group_pop(rig.context);
  framescope_group_push(rig.context, rig.name("Post"));
  rig.pass("");
  rig.draw(3);
  rig.present();
  const auto& passes = rig.finish().passes;
  EXPECT_THAT(passes.at(0).groups, ElementsAre("Opaque"));
  EXPECT_EQ(passes.at(0).draws.at(0).label, "Rock");
  EXPECT_EQ(passes.at(0).draws.at(1).label, "Tree");
  EXPECT_EQ(passes.at(0).draws.at(2).label, "");
  EXPECT_THAT(passes.at(1).groups, ElementsAre("Post"));
}

TEST(Recording, UnpairedAndTooDeepScopesHarmNothingElse) {
  Rig rig;
  framescope_group_pop(rig.context);
  framescope_span_end(rig.context);
  framescope_pass_end(rig.context);
  for (int depth = 0; depth < 100; ++depth) {
    framescope_group_push(rig.context, rig.name("group " + std::to_string(depth)));
    framescope_span_begin(rig.context, rig.name("span"));
  }
  for (int depth = 1; depth < 100; ++depth) {
    framescope_group_pop(rig.context);
    framescope_span_end(rig.context);
  }
  rig.draw(3);
  rig.present();
  const Log& log = rig.finish();
  EXPECT_THAT(log.passes.at(0).groups, ElementsAre("group 0"));
  EXPECT_EQ(log.spans.size(), FRAMESCOPE_MAX_DEPTH - 1);
}

TEST(Recording, TimestampsComeLateOutOfOrderAndAcrossAWrap) {
  Rig rig;
  framescope_gpu_clock(rig.context, 10, 16);
  const framescope_pass_id first = rig.pass("first");
  const framescope_pass_id second = rig.pass("second");
  const framescope_pass_id third = rig.pass("third");
  rig.present();
  framescope_gpu_timestamps(rig.context, second, 65'530, 20);
  framescope_gpu_timestamps(rig.context, first, 65'000, 65'500);
  framescope_gpu_elapsed(rig.context, third, 10'000'000'000'000'000'000U);
  framescope_gpu_elapsed(rig.context, third + 1, 5);
  const auto& timings = rig.finish().timings;
  ASSERT_EQ(timings.size(), 3);
  EXPECT_EQ(timings[0].duration, 260);
  EXPECT_EQ(timings[0].begin - timings[1].begin, 5300);
  EXPECT_EQ(timings[1].pass, first);
  EXPECT_EQ(timings[2].reading, wire::Reading::Impossible);
}

TEST(Recording, EverySegmentDefinesWhatItUses) {
  Rig rig;
  const framescope_target_id scene = rig.target("Scene");
  framescope_timer_status(rig.context, FRAMESCOPE_TIMER_ELAPSED, rig.name("why"), 0, 0);
  for (int frame = 0; frame < 100; ++frame) {
    rig.pass("Opaque", scene);
    rig.present();
    rig.run_for(100ms);
  }
  const Log& log = rig.finish();
  ASSERT_EQ(log.passes.size(), 100);
  for (const SeenPass& pass : log.passes) {
    EXPECT_EQ(pass.label, "Opaque");
    EXPECT_THAT(pass.targets, ElementsAre("Scene"));
  }
  EXPECT_GE(log.timer_reasons.size(), 3);
}

TEST(Recording, TargetsMadeAndDeletedEveryFrameNeverFillTheTable) {
  Rig rig;
  for (int frame = 0; frame < 600; ++frame) {
    for (int made = 0; made < 100; ++made) {
      const framescope_target_id scratch = rig.target("Scratch");
      if (made == 99) rig.pass("Blur", scratch);
      framescope_target_delete(rig.context, scratch);
    }
    rig.present();
    rig.run_for(10ms);
  }
  const Log& log = rig.finish();
  EXPECT_THAT(log.passes.at(599).targets, ElementsAre("Scratch"));
  EXPECT_THAT(log.losses, IsEmpty());
}

TEST(Recording, AResizeSkipsSizesThatWereNeverDrawn) {
  Rig rig;
  const framescope_target_id small = rig.target("");
  rig.pass("", small);
  rig.present();
  rig.run_for(100ms);
  const framescope_target_id large = rig.target("", rig.target("", small));
  rig.pass("", large);
  rig.present();
  EXPECT_EQ(rig.finish().replaces.at(large), small);
}

TEST(Recording, PropertiesAndEventsArrive) {
  Rig rig;
  framescope_property(rig.recording.get(), "gpu", "old");
  framescope_property(rig.recording.get(), "gpu", "new");
  framescope_quality(rig.recording.get(), "high", 0.7500001);
  rig.pass("open");
  framescope_event(rig.context, FRAMESCOPE_ERROR, rig.name("Device lost"), "hung");
  rig.present();
  const Log& log = rig.finish();
  EXPECT_EQ(log.properties, (std::map<std::string, std::string>{
                                {"gpu", "new"}, {"quality", "high"}, {"render_scale", "0.75"}}));
  EXPECT_THAT(log.events, ElementsAre("Device lost: hung"));
}

TEST(Recording, RunningOutOfNamesIsSaidOnce) {
  Rig rig;
  const framescope_name_id first = rig.name("first");
  for (auto id = first + 1; id <= 65'535; ++id) ASSERT_EQ(rig.name(std::to_string(id)), id);
  EXPECT_EQ(rig.name("one more"), 0);
  EXPECT_EQ(rig.name("first"), first);
  rig.present();
  rig.run_for(100ms);
  EXPECT_THAT(rig.finish().events, ElementsAre(testing::StartsWith("Too many names")));
}

TEST(Recording, TheFrameLimitKeepsExactlyThoseFramesAndTheirLateReadings) {
  Rig rig({}, 5);
  std::deque<framescope_pass_id> in_flight(3);
  for (int frame = 0; frame < 30; ++frame) {
    in_flight.push_back(rig.pass("only"));
    framescope_gpu_elapsed(rig.context, in_flight.front(), 1000);
    in_flight.pop_front();
    rig.present();
    rig.run_for(20ms);
  }
  EXPECT_TRUE(rig.server.log.ended);
  EXPECT_EQ(rig.server.log.frames.size(), 5);
  EXPECT_EQ(rig.server.log.passes.size(), 5);
  EXPECT_EQ(rig.server.log.timings.size(), 5);
  EXPECT_EQ(rig.server.log.frames_presented, 5);
}

TEST(Recording, ThreadsThatOpenContextsAndDrawAtOnceLoseNothingUnsaid) {
  Rig rig;
  std::atomic<int> running = 4;
  std::vector<std::jthread> threads(4);
  for (auto& thread : threads) {
    thread = std::jthread([&] {
      const auto stream = framescope_stream_open(rig.recording.get(), "window", "test", nullptr);
      for (int round = 0; round < 50; ++round) {
        framescope_context* context = framescope_context_open(rig.recording.get(), "worker");
        const framescope_draw_info draw{.label = rig.name("shared " + std::to_string(round))};
        for (int count = 0; count < 100; ++count) framescope_draw(context, &draw);
        framescope_present(context, stream);
        framescope_context_close(context);
      }
      --running;
    });
  }
  while (running > 0) rig.run_for(10ms);
  const Log& log = rig.finish();
  ASSERT_EQ(log.frames.size(), 200);
  for (const SeenFrame& frame : log.frames) EXPECT_EQ(frame.tallies.at(Tally::Draws), 100);
  for (const SeenPass& pass : log.passes) {
    EXPECT_THAT(pass.draws.at(99).label, testing::StartsWith("shared "));
  }
}

}  // namespace
}  // namespace framescope::test
