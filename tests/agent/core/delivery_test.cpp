// How batches reach the server, and what is shed when they cannot.
#include <gmock/gmock.h>

#include <random>

#include "rig.h"

namespace framescope::test {
namespace {

using namespace std::chrono_literals;
constexpr auto kShed = static_cast<int>(wire::PassFlags::DrawsShed);

/// Frames of one pass whose draws do not compress.
void play(Rig& rig, int frames, int draws = 10) {
  static std::mt19937 random(1);
  for (int frame = 0; frame < frames; ++frame) {
    rig.pass("Scene");
    for (int draw = 0; draw < draws; ++draw) rig.draw(random());
    rig.present();
    rig.run_for(20ms);
  }
}

void expect_frames_once(const Log& log, int count) {
  ASSERT_EQ(log.frames.size(), count);
  for (int index = 0; index < count; ++index) EXPECT_EQ(log.frames[index].number, index + 1);
}

TEST(Delivery, AProcessThatNeverDrawsNeverConnects) {
  Rig rig;
  framescope_event(rig.context, FRAMESCOPE_NOTE, rig.name("start"), nullptr);
  rig.target("unused");
  rig.run_for(1s);
  rig.finish();
  EXPECT_EQ(rig.server.connections, 0);
}

TEST(Delivery, WhatWasSentButNotCommittedIsSentAgain) {
  Rig rig;
  play(rig, 50);
  rig.server.commits = false;
  play(rig, 50);
  rig.server.reachable = false;
  play(rig, 300);
  rig.server.reachable = rig.server.commits = true;
  play(rig, 100);
  expect_frames_once(rig.finish(), 500);
  EXPECT_TRUE(rig.server.log.losses.empty());
  EXPECT_TRUE(rig.server.log.ended);
}

TEST(Delivery, AFillingSpoolShedsDrawsThenPassesThenTheOldestFrames) {
  Rig rig({.spool_bytes = 64U << 10});
  rig.server.reachable = false;
  play(rig, 500);
  rig.server.reachable = true;
  play(rig, 100);
  Log& log = rig.server.log;
  EXPECT_EQ(log.frames.at(499).number, 500);
  EXPECT_EQ(log.passes.front().draws.size(), 10);
  const auto& shed = log.losses[wire::LossCause::SpoolFilling];
  EXPECT_GT(shed.draws, 10 * shed.passes);
  EXPECT_GT(shed.passes, 0);
  EXPECT_EQ(log.passes.back().draws.size(), 10);

  rig.server.reachable = false;
  play(rig, 20'000);
  rig.server.reachable = true;
  play(rig, 100);
  rig.finish();
  EXPECT_LT(log.frames.size(), 10'000);
  EXPECT_EQ(log.frames.back().number, 20'700);
  EXPECT_EQ(log.frames_presented, 20'700);
  EXPECT_GT(log.sequences.back(), log.sequences.size());
  for (const SeenFrame& frame : log.frames) EXPECT_EQ(frame.tallies.at(Tally::Draws), 10);
}

TEST(Delivery, ABatchTooLargeForTheSpoolKeepsItsFramesAndPasses) {
  Rig rig({.spool_bytes = 64U << 10});
  play(rig, 10);
  play(rig, 1, 20'000);
  play(rig, 10);
  const Log& log = rig.finish();
  expect_frames_once(log, 21);
  EXPECT_EQ(log.passes.at(10).draw_count, 20'000);
  EXPECT_TRUE(log.passes.at(10).flags & kShed);
  EXPECT_EQ(log.passes.at(20).draws.size(), 10);
}

TEST(Delivery, AFullRingShedsDrawsThenPassesThenFramesAndCountsStayExact) {
  Rig rig({.buffer_bytes = 64U << 10});
  for (int frame = 0; frame < 100; ++frame) {
    rig.pass("Scene");
    for (int draw = 0; draw < 1000; ++draw) rig.draw(3);
    rig.present();
  }
  rig.run_for(100ms);
  play(rig, 1, 7);
  Log log = rig.finish();

  EXPECT_EQ(log.passes.at(0).draws.size(), 1000);
  EXPECT_TRUE(log.passes.at(1).flags & kShed);
  EXPECT_EQ(log.passes.at(1).draw_count, 1000);
  EXPECT_EQ(log.passes.at(1).vertices, 3000);
  EXPECT_LT(log.passes.size(), log.frames.size());
  const auto shed = log.losses[wire::LossCause::BufferFull];
  EXPECT_GT(shed.frames, 0);
  EXPECT_EQ(log.frames.size() + shed.frames, 101);
  EXPECT_EQ(log.passes.size() + shed.passes, 101);
  std::size_t draws = shed.draws;
  for (const SeenPass& pass : log.passes) draws += pass.draws.size();
  EXPECT_EQ(draws, 100'007);
  for (const SeenFrame& frame : log.frames) {
    EXPECT_EQ(frame.tallies.at(Tally::Draws), frame.number == 101 ? 7 : 1000);
  }
}

TEST(Delivery, DetailIsRecordedOnlyWhileWatchedAndFrameTimesAlways) {
  Rig rig({.detail = FRAMESCOPE_DETAIL_WATCHED});
  play(rig, 10);
  rig.server.say_watched(true);
  play(rig, 10);
  rig.server.say_watched(false);
  play(rig, 10);
  const Log& log = rig.finish();
  expect_frames_once(log, 30);
  EXPECT_EQ(log.passes.size(), 10);
  EXPECT_EQ(log.frames[5].detail, wire::Detail::TimesOnly);
  EXPECT_TRUE(log.frames[5].tallies.empty());
  EXPECT_EQ(log.frames[15].tallies.at(Tally::Draws), 10);
  EXPECT_EQ(log.frames[25].detail, wire::Detail::TimesOnly);
}

TEST(Delivery, ARetimeRequestIsSeenOnce) {
  Rig rig;
  play(rig, 5);
  EXPECT_FALSE(framescope_retime_requested(rig.context));
  rig.server.say_retime();
  play(rig, 1);
  EXPECT_TRUE(framescope_retime_requested(rig.context));
  EXPECT_FALSE(framescope_retime_requested(rig.context));
}

TEST(Delivery, AFinalRefusalIsToldAndEndsTheAttempts) {
  Rig rig;
  play(rig, 5);
  testing::internal::CaptureStderr();
  rig.server.refuse("protocol 9 is \x1b[1mnewer", false);
  play(rig, 200);
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "framescope: the server refused this recording: protocol 9 is ?[1mnewer\n");
  EXPECT_EQ(rig.server.connections, 1);
}

TEST(Delivery, GarbageOrAPassingRefusalCostsOnlyTheConnection) {
  Rig rig;
  play(rig, 20);
  rig.server.say({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
  play(rig, 20);
  rig.server.refuse("shutting down", true);
  play(rig, 20);
  expect_frames_once(rig.finish(), 60);
  EXPECT_EQ(rig.server.connections, 3);
}

}  // namespace
}  // namespace framescope::test
