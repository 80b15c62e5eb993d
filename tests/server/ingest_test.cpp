// The conversation with agents: every frame stored once through restarts, repeats and losses.

#include <boost/json/parse.hpp>

#include "api/viewer.h"
#include "rig.h"

namespace framescope::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

/// 120 frames of 10 ms in 25 batches, four to a segment. Batch n presents frames 5n-5 to 5n-1.
const std::vector<std::string>& batches() {
  static const auto encoded = encode_batches(busy_recording(120));
  return encoded;
}

const std::vector<std::string>& undisturbed() {
  static const auto everything = [] {
    Rig rig;
    Agent(*rig.service).send(batches(), 1);
    return rig.everything();
  }();
  return everything;
}

class Ingest : public ::testing::Test, protected Rig {};

TEST_F(Ingest, StoresEveryFrameWithItsLateReadings) {
  Agent agent(*service);
  agent.send(batches(), 1);
  EXPECT_EQ(agent.heard().front(), "Welcome 0");
  EXPECT_EQ(agent.heard().back(), "Ack 25");
  EXPECT_EQ(get(kRecording, "/state"), "ended");
  EXPECT_EQ(get(kRecording, "/streams/0/frames"), 120);
  EXPECT_EQ(get(kRecording, "/streams/0/average_fps"), 100);
  EXPECT_EQ(get(kStream + "/statistics", "/gpu_ms/count"), 120);
  EXPECT_EQ(get(kStream + "/frames/20", "/passes/0/gpu_ms/now"), 1.02);
  EXPECT_EQ(get(kStream + "/frames/20", "/passes/0/draws/vertices"),
            boost::json::parse("[3,3,3,3]"));
  EXPECT_EQ(get(kStream + "/frames/20", "/names"),
            boost::json::parse(R"(["","scene","shadow","64×64 RGBA8"])"));
  EXPECT_EQ(get(kStream + "/frames/20", "/events/0/name"), "loaded");
  EXPECT_EQ(get(kStream + "/plot", "/events/0/severity"), "warning");
}

TEST_F(Ingest, AnEndedRecordingHasItsLastFramesOwnMetrics) {
  Agent(*service).send(batches(), 1);
  EXPECT_EQ(text(kStream + "/metrics"), text(kStream + "/metrics?frame=120"));
}

TEST_F(Ingest, WhatIsAcknowledgedSurvivesAKill) {
  Agent agent(*service);
  agent.send(batches(), 1, 10);
  ASSERT_EQ(agent.heard().back(), "Ack 10");
  // The files as they are now, with the connection open, are what a killed server leaves.
  Rig restarted(folder);
  EXPECT_EQ(restarted.get(kRecording, "/state"), "disconnected");
  EXPECT_EQ(restarted.get(kRecording, "/streams/0/frames"), 49);
  EXPECT_EQ(restarted.get(kStream + "/frames/latest", "/number"), 49);
  EXPECT_THAT(Agent(*restarted.service).heard(), ElementsAre("Welcome 10"));
}

TEST_F(Ingest, AKillAfterAnyBatchChangesNothing) {
  Agent agent(*service);
  for (std::size_t stored = 1; stored < batches().size(); ++stored) {
    agent.send(batches(), stored, stored);
    Rig restarted(folder);
    // The agent sends again what it had no acknowledgement for.
    Agent(*restarted.service).send(batches(), stored > 2 ? stored - 2 : 1);
    ASSERT_EQ(restarted.everything(), undisturbed()) << "killed after batch " << stored;
  }
}

TEST_F(Ingest, AReconnectBeforeEveryBatchChangesNothing) {
  for (std::size_t sequence = 1; sequence <= batches().size(); ++sequence) {
    Agent(*service).send(batches(), sequence, sequence);
    // Frames looked at meanwhile must not be remembered without their late readings.
    text(kStream + "/frames/latest");
  }
  EXPECT_EQ(everything(), undisturbed());
}

TEST_F(Ingest, AStoredFrameLooksAsItDidLive) {
  // Long enough for the early frames to leave memory, and for the window to span many segments.
  const auto longer = encode_batches(busy_recording(1500, 10, 8));
  std::map<std::string, std::string> live;
  {
    Agent agent(*service);
    for (std::size_t sequence = 1; sequence + 7 < longer.size(); sequence += 7) {
      agent.send(longer, sequence, sequence + 6);
      const auto last = get(kRecording, "/streams/0/last_frame").as_int64();
      for (const char* route : {"/frames/", "/metrics?frame="}) {
        const std::string path = kStream + route + std::to_string(last - 1);
        live[path] = text(path);
      }
    }
  }
  service.reset();
  service.emplace(folder);
  ASSERT_EQ(live.size(), 42U);
  for (const auto& item : live) EXPECT_EQ(text(item.first), item.second);
}

TEST_F(Ingest, ImportingTwiceIsHarmless) {
  for (int time = 0; time < 2; ++time) {
    Agent agent(*service);
    agent.send(batches(), 1);
    EXPECT_EQ(agent.heard().front(), time == 0 ? "Welcome 0" : "Welcome 25");
    EXPECT_EQ(agent.heard().back(), "Ack 25");
  }
  EXPECT_EQ(get("recordings").as_array().size(), 1U);
  EXPECT_EQ(everything(), undisturbed());
}

TEST_F(Ingest, AnOverflowIsAGapAndHarmsNoOtherSegment) {
  Agent agent(*service);
  agent.send(batches(), 1, 6);
  // Batches 11 and 12 cannot be inflated without 9 and 10, and 13 starts a segment.
  agent.send(batches(), 11, 12);
  EXPECT_EQ(agent.heard().back(), "Ack 12");
  Rig restarted(folder);
  Agent(*restarted.service).send(batches(), 13);
  agent.send(batches(), 13);

  for (Rig* rig : {static_cast<Rig*>(this), &restarted}) {
    EXPECT_EQ(rig->get(kRecording, "/lost_batches"), 6);
    EXPECT_EQ(rig->get(kRecording, "/streams/0/frames"), 90);
    EXPECT_EQ(rig->get(kRecording, "/streams/0/lost_frames"), 30);
    EXPECT_EQ(rig->get(kStream + "/statistics", "/lost_frames"), 30);
    EXPECT_EQ(rig->get(kStream + "/plot", "/gaps/0/first_frame"), 30);
    EXPECT_EQ(rig->get(kStream + "/plot", "/gaps/0/begin_at_ms"), 290);
    EXPECT_EQ(rig->get(kStream + "/plot", "/gaps/0/end_at_ms"), 590);
    EXPECT_EQ(rig->get(kStream + "/frames/29", "/next"), 60);
    EXPECT_EQ(rig->get(kStream + "/frames/60", "/previous"), 29);
    EXPECT_THAT(rig->text(kStream + "/frames/60"), HasSubstr("lacks 2 passes"));
    EXPECT_EQ(rig->get(kStream + "/frames/61", "/passes/0/gpu_ms/now"), 1.061);
    EXPECT_THAT(rig->text(kStream + "/frames/40"), HasSubstr("lost, because the agent's spool"));
    EXPECT_THAT(rig->text(kStream + "/frames/121"), HasSubstr("the stream's last is 120"));
  }
}

TEST_F(Ingest, FramesLostAtTheStartOrTheEndAreGapsToo) {
  Agent agent(*service);
  agent.send(batches(), 5, 20);
  Program ending;
  ending.now = 2s;
  ending.facts.streams.push_back({kWindow, "window", "gles", "", 150});
  std::vector<Facts> last = ending.finish();
  last[0].sequence = 30;
  last[0].segment = 9;
  agent.send(encode_batches(last), 1);
  EXPECT_EQ(get(kRecording, "/streams/0/lost_frames"), 19 + 51);
  EXPECT_EQ(get(kStream + "/plot", "/gaps/0/frames"), 19);
  EXPECT_EQ(get(kStream + "/plot", "/gaps/1/first_frame"), 100);
}

TEST_F(Ingest, AHugeJumpInFrameNumbersIsJustAGap) {
  Program program;
  program.present();
  program.present().number = 1LL << 50;
  Agent(*service).send(encode_batches(program.finish()), 1);
  EXPECT_EQ(get(kRecording, "/streams/0/lost_frames"), (1LL << 50) - 2);
  EXPECT_EQ(get(kStream + "/frames/1", "/next"), 1LL << 50);
}

TEST_F(Ingest, ANewConnectionTakesOver) {
  Agent old(*service);
  old.send(batches(), 1, 6);
  Agent newer(*service);
  EXPECT_THAT(old.heard().back(), StartsWith("Retry: a newer connection"));
  EXPECT_FALSE(old.send(batches()[6]));
  EXPECT_THAT(newer.heard(), ElementsAre("Welcome 6"));
  EXPECT_EQ(get(kRecording, "/state"), "live");
  newer.send(batches(), 7);
  EXPECT_EQ(everything(), undisturbed());
}

TEST_F(Ingest, AnEndOnANewConnectionEndsARecordingThatCrashed) {
  Agent(*service).send(batches(), 1, 6);
  for (const char* how : {"killed by signal 11", "imported again"}) {
    Agent runner(*service);
    runner.send(encode_end(how));
    EXPECT_THAT(runner.heard(), ElementsAre("Welcome 6", "Ended"));
  }
  EXPECT_EQ(get(kRecording, "/state"), "ended");
  EXPECT_EQ(get(kRecording, "/ending"), "killed by signal 11");
  EXPECT_EQ(get(kRecording, "/streams/0/frames"), 29);
}

TEST_F(Ingest, AProgramThatPausesShowsItsLastFramesAndLosesNoReadings) {
  Agent agent(*service);
  agent.send(batches(), 1, 6);
  ASSERT_LT(get(kRecording, "/streams/0/frames").as_int64(), 29);
  service->ingest.age(ingest::Ingest::Clock::now() + 3s);
  service->archive.writer().commit();
  EXPECT_EQ(get(kStream + "/frames/latest", "/number"), 29);
  EXPECT_EQ(get(kStream + "/statistics", "/frames"), 29);
  agent.send(batches(), 7);
  EXPECT_EQ(everything(), undisturbed());
}

TEST_F(Ingest, NothingIsAcknowledgedThatCouldNotBeStored) {
  const auto alter = [&](const char* sql) {
    service->archive.writer().commit([&](storage::Database& database) { database.script(sql); });
  };
  {
    Agent agent(*service);
    agent.send(batches(), 1, 5);
    alter(
        "CREATE TRIGGER full BEFORE INSERT ON draw_tier WHEN new.sequence = 6"
        " BEGIN SELECT raise(ABORT, 'the disk is full'); END");
    for (std::size_t index = 5; index < 9; ++index) agent.send(batches()[index]);
    // An empty job can be in the group that fails, so wait without one.
    std::promise<void> drained;
    service->archive.writer().submit({{}, [&](const auto&) { drained.set_value(); }});
    drained.get_future().wait();
    EXPECT_THAT(agent.heard().back(), HasSubstr("Retry: the server cannot store"));
    EXPECT_THAT(agent.heard(), ::testing::Not(Contains("Ack 7")));
  }
  alter("DROP TRIGGER full");
  Agent agent(*service);
  EXPECT_THAT(agent.heard(), ElementsAre("Welcome 5"));
  agent.send(batches(), 6);
  EXPECT_EQ(everything(), undisturbed());
}

TEST_F(Ingest, ManyRecordingsAtOnceDoNotMix) {
  std::vector<std::thread> agents;
  agents.reserve(6);
  for (int index = 0; index < 6; ++index) {
    agents.emplace_back([&, index] {
      Agent(*service, "000000000000000" + std::to_string(index))
          .send(encode_batches(busy_recording(60 + index)), 1);
    });
  }
  for (std::thread& agent : agents) agent.join();
  for (int index = 0; index < 6; ++index) {
    EXPECT_EQ(get("recordings/000000000000000" + std::to_string(index) + "/summary",
                  "/streams/0/gpu_ms/count"),
              60 + index);
  }
}

TEST_F(Ingest, TheAgentIsToldOfItsFirstAndLastViewerAndOfARetime) {
  const api::Request request = api::parse_request("GET", "/api/v1/" + kStream + "/live");
  {
    Agent agent(*service);
    agent.send(batches(), 1, 1);
    {
      const api::Viewer first(*service, request);
      const api::Viewer second(*service, request);
      text(kRecording + "/retime", "POST");
    }
    EXPECT_THAT(agent.heard(),
                ElementsAre("Welcome 0", "Ack 1", "Watch on", "Retime", "Watch off"));
  }
  EXPECT_THAT(text(kRecording + "/retime", "POST"), HasSubstr("is not live"));
  const api::Viewer waiting(*service, request);
  EXPECT_THAT(Agent(*service).heard(), ElementsAre("Welcome 1 watched"));
}

TEST_F(Ingest, ASlowViewerSkipsFramesAndIsToldTheLongestOfThem) {
  Agent agent(*service);
  agent.send(batches(), 1, 8);
  api::Viewer viewer(*service, api::parse_request("GET", "/api/v1/" + kStream + "/live"));
  api::Viewer::Clock::time_point now = api::Viewer::Clock::now();
  const auto receive = [&] {
    std::map<std::string, boost::json::value> messages;
    for (const std::string& each : viewer.messages(now += 2s)) {
      const boost::json::value message = boost::json::parse(each);
      messages[message.at("type").as_string().c_str()] = message;
    }
    return messages;
  };
  auto first = receive();
  ASSERT_EQ(first.size(), 3U);
  const std::int64_t sent = first["frame"].at_pointer("/frame/number").as_int64();
  EXPECT_FALSE(viewer.may_be_due(now + 1h));

  agent.send(batches(), 9);
  auto second = receive();
  EXPECT_FALSE(second.contains("frame"));
  EXPECT_EQ(second["recording"].at_pointer("/recording/state"), "ended");
  viewer.ready_for_frame();
  auto third = receive();
  EXPECT_EQ(third["frame"].at_pointer("/frame/number"), 120);
  EXPECT_EQ(third["frame"].at_pointer("/skipped/frames"), 119 - sent);
  EXPECT_EQ(third["frame"].at_pointer("/skipped/longest_gpu/frame"), 117);
}

/// 60 frames of 10 ms, but for the captured ones, whose pass takes 500 ms more.
std::vector<std::string> with_captured_frames(int first, int last) {
  Program program;
  program.status(wire::TimerMethod::Elapsed);
  const TargetId screen = program.screen();
  for (int frame = 1; frame <= 60; ++frame) {
    const bool captured = frame >= first && frame <= last;
    const Nanoseconds pause = captured ? 500ms : 0ms;
    program.elapsed(
        program.pass({.writes = {screen}, .draws = captured ? 9U : 1U, .cpu = 1ms + pause}),
        2ms + pause);
    program.present().captured = captured;
    frame % 20 == 0 ? program.cut_segment() : program.cut();
  }
  return encode_batches(program.finish());
}

TEST_F(Ingest, CapturedFramesArePresentedAndInNoStatistic) {
  // More than half, so that they would set every median. A reconnect crosses a checkpoint.
  const std::vector<std::string> sent = with_captured_frames(11, 50);
  Agent(*service).send(sent, 1, 45);
  Agent(*service).send(sent, 46);
  const boost::json::value stream = get(kRecording + "/summary", "/streams/0");
  EXPECT_EQ(stream.at("frames"), 60);
  EXPECT_EQ(stream.at("lost_frames"), 0);
  EXPECT_EQ(stream.at("captured_frames"), 40);
  EXPECT_EQ(stream.at("average_fps"), 100);
  EXPECT_EQ(stream.at_pointer("/frame_ms/count"), 20);
  EXPECT_EQ(stream.at_pointer("/frame_ms/max"), 10);
  EXPECT_EQ(stream.at_pointer("/gpu_ms/max"), 2);
  EXPECT_EQ(stream.at_pointer("/per_frame/draws"), 1);
  EXPECT_EQ(stream.at_pointer("/passes/0/cpu_ms"), 1);
  EXPECT_EQ(get(kStream + "/statistics", "/frames"), 60);

  const auto calm = boost::json::parse(R"({"now":2,"typical":2,"smoothed":2,"longest":2})");
  EXPECT_EQ(get(kStream + "/frames/51", "/passes/0/gpu_ms"), calm);
  EXPECT_EQ(get(kStream + "/frames/51", "/captured"), false);
  EXPECT_EQ(get(kStream + "/frames/11", "/captured"), true);
  EXPECT_EQ(get(kStream + "/frames/11", "/frame_ms"),
            boost::json::parse(R"({"now":510,"typical":10,"smoothed":10,"longest":10})"));
  EXPECT_EQ(get(kStream + "/metrics?frame=51", "/groups/0/metrics/0/max"), 10);
  EXPECT_EQ(get(kStream + "/metrics?frame=11", "/groups/0/metrics/0/value"), 510);
}

TEST_F(Ingest, ThePlotListsCapturedFramesApartAtAnyZoom) {
  Agent(*service).send(with_captured_frames(25, 26), 1);
  const auto listed =
      boost::json::parse(R"([{"begin_at_ms":240,"end_at_ms":1260,"first_frame":25,"frames":2}])");
  EXPECT_EQ(get(kStream + "/plot?buckets=1", "/captured"), listed);
  EXPECT_EQ(get(kStream + "/plot?buckets=1", "/frame_ms/max/0"), 10);
  EXPECT_EQ(get(kStream + "/plot?buckets=1&from=235&to=1265", "/captured"), listed);
  EXPECT_EQ(get(kStream + "/plot", "/captured/1/first_frame"), 26);
  EXPECT_EQ(get(kStream + "/plot", "/at_ms").as_array().size(), 58U);
  EXPECT_EQ(get(kStream + "/plot", "/gaps").as_array().size(), 0U);
}

TEST_F(Ingest, ALiveViewShowsCapturedFramesOnlyWhenThereAreNoOthers) {
  const std::vector<std::string> sent = with_captured_frames(11, 50);
  Agent agent(*service);
  agent.send(sent, 1, 12);
  api::Viewer viewer(*service, api::parse_request("GET", "/api/v1/" + kStream + "/live"));
  api::Viewer::Clock::time_point now = api::Viewer::Clock::now();
  const auto next_frame = [&] {
    viewer.ready_for_frame();
    for (const std::string& each : viewer.messages(now += 2s)) {
      if (each.starts_with(R"({"type":"frame")")) return boost::json::parse(each);
    }
    return boost::json::value();
  };
  ASSERT_EQ(get(kStream + "/frames/latest", "/number"), 11);
  EXPECT_EQ(next_frame().at_pointer("/frame/number"), 10);
  agent.send(sent, 13, 20);
  EXPECT_EQ(next_frame().at_pointer("/frame/captured"), true);
  agent.send(sent, 21);
  EXPECT_EQ(next_frame().at_pointer("/skipped/longest_gpu/ms"), 2);
}

TEST(FrozenArchive, OfTheFirstVersionStillReads) {
  Rig rig(FRAMESCOPE_FIXTURES "/archive-v1");
  const std::string stream = "recordings/latest/streams/1";
  EXPECT_EQ(rig.get("recordings/latest", "/app"), "framescope-demo");
  EXPECT_EQ(rig.get("recordings/latest/summary", "/streams/0/per_frame/passes"), 13);
  EXPECT_EQ(rig.get("recordings/latest/summary", "/streams/0/passes/2/name"), "Lighting");
  EXPECT_EQ(rig.get(stream + "/statistics", "/frames"), 50);
  EXPECT_EQ(rig.get(stream + "/plot?buckets=1", "/frames/0"), 50);
  // The last frame is in the second segment, so it needs a checkpoint.
  EXPECT_EQ(rig.get(stream + "/frames/50", "/passes/1/draws/kind").as_array().size(), 8U + 1);
  EXPECT_EQ(rig.get(stream + "/frames/50", "/passes/1/id"),
            rig.get(stream + "/frames/2", "/passes/1/id"));
  EXPECT_EQ(rig.get(stream + "/plot?buckets=1", "/captured").as_array().size(), 0U);
  EXPECT_EQ(rig.text("captures"), "[]");
}

TEST(FrozenArchive, OfTheSecondVersionStillReadsWithItsCapture) {
  // Made by: run --frames 50 --capture-frame 10 -- framescope-demo --size 144x96 --draws 4 --fault
  // nan
  Rig rig(FRAMESCOPE_FIXTURES "/archive-v2");
  const std::string stream = "recordings/latest/streams/1";
  EXPECT_EQ(rig.get("recordings/latest", "/captures/0"), "ab142c7c028ece84");
  EXPECT_EQ(rig.get(stream + "/statistics", "/frame_ms/count"), 49);
  EXPECT_EQ(rig.get(stream + "/plot?buckets=1", "/captured/0/first_frame"), 10);
  EXPECT_EQ(rig.get(stream + "/frames/50", "/passes/2/name"), "Lighting");
  EXPECT_EQ(rig.get("captures/latest", "/draws"), 16 + 4 + 1);
  EXPECT_EQ(rig.get("captures/latest/inspection", "/problems"), 1);
  const boost::json::value capture = rig.get("captures/latest/document", "/capture");
  EXPECT_EQ(capture.at_pointer("/history/2/name"), "Lighting");
  std::size_t reference = 0;
  for (const boost::json::value& blob : capture.at_pointer("/frame/blobs").as_array()) {
    const std::string bytes = rig.text("captures/latest/blobs/" + std::to_string(++reference));
    EXPECT_EQ(blob.at("hash"), capture::hash_of(bytes).c_str());
  }
  EXPECT_EQ(reference, 83U);
}

}  // namespace
}  // namespace framescope::testing
