// Captures on the server: asking, receiving through every interruption, refusing, and serving.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <boost/json/parse.hpp>

#include "api/viewer.h"
#include "rig.h"
#include "schema/protocol.h"
#include "shot.h"

namespace framescope::testing {
namespace {

using boost::json::parse;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::StartsWith;
using wire::CaptureState;

const std::string kCapture = "captures/00000000000000c1";
const std::string kOtherId = "ffffffffffffffff";

/// Its chunks are the frame, two of the picture, and the shader.
const Shot& shot() {
  static const Shot made(noise(400 << 10), {"a shader", ""});
  return made;
}

class CapturingAgent : public Agent {
 public:
  explicit CapturingAgent(Rig& rig, const std::string& id = kId, const std::string& device = "deck",
                          std::uint64_t most_bytes = 0)
      : Agent(*rig.service, "") {
    send(encode_capturing_hello(id, device, most_bytes));
  }
  std::string answer_to(const std::string& message) {
    send(message);
    return heard().back();
  }
  /// Sends every blob, whatever is wanted.
  std::string push(const Shot& pushed) {
    send(pushed.offer());
    return answer_to(pushed.payload(pushed.chunks()));
  }
};

class Captures : public ::testing::Test, public Rig {
 protected:
  std::string ask(const std::string& query = "") {
    return parse(text(kRecording + "/captures" + query, "POST")).at("id").as_string().c_str();
  }
  std::string standing(const std::string& id) {
    const boost::json::value summary = get("captures/" + id);
    const boost::json::string* reason = summary.at("reason").if_string();
    return summary.at("state").as_string().c_str() + (reason ? ": " + std::string(*reason) : "");
  }
  void pass(Nanoseconds time) {
    service->ingest.captures().wait_for(kId);
    service->ingest.age(ingest::Clock::now() + time);
    service->ingest.captures().wait_for(kId);
  }
  std::uintmax_t archive_bytes() {
    std::uintmax_t bytes = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file()) bytes += entry.file_size();
    }
    return bytes;
  }
};

TEST_F(Captures, GoFromARequestToTheArchiveAndSurviveAKill) {
  CapturingAgent agent(*this);
  Shot taken = shot();
  taken.id = ask("?when=work");
  const std::string route = "captures/" + taken.id;
  EXPECT_EQ(agent.heard().back(), "CaptureRequest " + taken.id + " Work 1024 MiB");
  EXPECT_EQ(get(route, "/progress/total"), 30000);
  EXPECT_EQ(call(route + "/document").status, 409U);

  agent.answer_to(encode_status(taken.id, CaptureState::Capturing, "", 5));
  EXPECT_EQ(get(route, "/progress"), parse(R"({"done":5,"total":10})"));
  EXPECT_EQ(agent.answer_to(taken.offer()), "BlobsWanted 0 1 2 from 0");
  const std::vector<ShotChunk> chunks = taken.chunks();
  agent.answer_to(taken.payload({chunks[0], chunks[1]}));
  EXPECT_EQ(standing(taken.id), "sending");
  EXPECT_EQ(get(route, "/progress/done"), taken.blobs[0].size() + (256 << 10));
  EXPECT_EQ(get(route, "/progress/total"), taken.blobs[0].size() + (400 << 10) + 8);
  EXPECT_EQ(agent.answer_to(taken.payload({chunks[2], chunks[3]})), "CaptureStored");

  Rig killed(folder);
  EXPECT_EQ(killed.get("captures/latest"), parse(R"({"id":")" + taken.id + R"(",
      "recording":"0123456789abcdef","app":"game","build":"b7","device":"deck","stream":"1",
      "frame":1,"when":"work","state":"stored","reason":null,"progress":null,
      "taken":"1970-01-01T00:00:01.000Z","passes":2,"draws":2,"pictured_draws":1,"bytes":409608,
      "pinned":false,"trashed":null,"pause_ms":50,"usual_ms":null,"notes":["A note."]})"));
  EXPECT_EQ(killed.get(kRecording, "/captures"), boost::json::array({taken.id}));
  EXPECT_TRUE(killed.text(route + "/pictures/1") == taken.blobs[1]);
  EXPECT_EQ(killed.text(route + "/blobs/2"), "a shader");
}

TEST_F(Captures, KeepTheScopesNamesAndTimesFromTheFramesBefore) {
  Program program;
  program.status(wire::TimerMethod::Elapsed);
  const TargetId screen = program.screen();
  const TargetId shadow = program.target("shadow");
  Shot taken = shot();
  for (taken.frame = 0; taken.frame < 8;) {
    const int slowed = ++taken.frame == 8 ? 50 : 1;
    taken.first_pass = program.pass({.writes = {shadow}, .cpu = 1ms * slowed});
    program.elapsed(taken.first_pass, 2ms * slowed);
    program.elapsed(program.pass({.label = "scene", .writes = {screen}, .cpu = 3ms}), 4ms * slowed);
    program.present().captured = slowed != 1;
    program.cut();
  }
  const std::vector<std::string> batches = encode_batches(program.finish());
  const boost::json::value history =
      parse(R"([{"name":"shadow","gpu_ns":2000000,"cpu_ns":1000000,"cpu_offset_ns":0},
                {"name":"scene","gpu_ns":4000000,"cpu_ns":3000000,"cpu_offset_ns":1000000}])");

  // Live, its frame has not settled when the offer comes.
  CapturingAgent agent(*this);
  agent.send(batches, 1, 8);
  ASSERT_EQ(agent.push(taken), "CaptureStored");
  EXPECT_EQ(get(kCapture + "/document", "/capture/history"), history);
  EXPECT_EQ(get(kCapture + "/document", "/capture/api"), "gles");

  // From a file, it comes after the last batch, and perhaps twice.
  Rig other;
  for (int delivery = 0; delivery < 2; ++delivery) {
    CapturingAgent importer(other);
    importer.send(batches, 1);
    importer.send(taken.offer());
    importer.send(taken.payload(taken.chunks()));
    importer.send(encode_end("exited"));
    const std::vector<std::string> heard = importer.heard();
    EXPECT_THAT(std::vector(heard.end() - 2, heard.end()), ElementsAre("CaptureStored", "Ended"));
  }
  EXPECT_EQ(other.get("captures").as_array().size(), 1U);
  EXPECT_EQ(other.text(kCapture + "/document"), text(kCapture + "/document"));
}

TEST_F(Captures, ResumeMidBlobAfterADisconnectAndByWholeBlobsAfterAKill) {
  const std::vector<ShotChunk> chunks = shot().chunks();
  {
    CapturingAgent agent(*this);
    agent.send(shot().offer());
    agent.send(shot().payload({chunks[0], chunks[1]}));
  }
  pass(1s);
  EXPECT_THAT(standing(shot().id), StartsWith("sending: The program is disconnected"));
  Rig killed(folder);
  EXPECT_EQ(CapturingAgent(killed).answer_to(shot().offer()), "BlobsWanted 1 2 from 0");

  CapturingAgent agent(*this);
  EXPECT_EQ(agent.answer_to(shot().offer()), "BlobsWanted 1 2 from 262144");
  EXPECT_EQ(agent.answer_to(shot().payload({chunks[2], chunks[3]})), "CaptureStored");
  EXPECT_TRUE(text(kCapture + "/blobs/1") == shot().blobs[1]);
}

RC_GTEST_PROP(Blobs, ArriveWholeHoweverTheirDeliveryIsCutAndRepeated, ()) {
  const auto below = [](std::size_t end) {
    return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, end));
  };
  std::vector<std::string> others(below(4));
  for (std::uint32_t index = 0; index < others.size(); ++index) {
    const std::size_t size = below(3) * wire::kChunkBytes + below(3);
    others[index] = below(2) == 0 ? noise(size + 1, index + 2) : std::string(size + 1, 'a');
    others[index].back() = static_cast<char>(index);
  }
  const Shot sent(noise(1024 * (1 + below(600))), others);
  const std::vector<ShotChunk> chunks = sent.chunks();

  Rig rig;
  for (std::size_t sent_up_to = 0;;) {
    std::optional<CapturingAgent> agent(rig);
    std::istringstream wanted(agent->answer_to(sent.offer()));
    std::string word;
    std::uint32_t first_blob = 0;
    wanted >> word >> first_blob;
    const std::uint64_t offset = std::stoull(wanted.str().substr(wanted.str().rfind(' ')));
    const auto lacking = std::find_if(chunks.begin(), chunks.end(), [&](const ShotChunk& chunk) {
      return chunk.blob == first_blob && chunk.offset == offset;
    });
    RC_ASSERT(lacking - chunks.begin() == static_cast<std::ptrdiff_t>(sent_up_to));

    const std::size_t end = sent_up_to + 1 + below(chunks.size() - sent_up_to);
    for (std::size_t at = below(sent_up_to + 1), count = 0; at < end; at += count) {
      count = 1 + below(end - at);
      agent->send(sent.payload({&chunks[at], &chunks[at] + count}));
    }
    RC_ASSERT((agent->heard().back() == "CaptureStored") == (end == chunks.size()));
    if (end == chunks.size()) break;
    sent_up_to = end;
    if (below(3) != 0) continue;
    // A restart keeps whole blobs.
    agent.reset();
    rig.service.emplace(rig.folder);
    while (chunks[sent_up_to].offset != 0) --sent_up_to;
  }
  for (std::size_t blob = 1; blob < sent.blobs.size(); ++blob) {
    RC_ASSERT(rig.text(kCapture + "/blobs/" + std::to_string(blob)) == sent.blobs[blob]);
  }
}

TEST_F(Captures, AStillFrameAgainIsNotSentAndAddsUnderFivePercent) {
  CapturingAgent agent(*this);
  const std::uintmax_t before = archive_bytes();
  Shot still(noise(200 << 10), {"a shader"});
  ASSERT_EQ(agent.push(still), "CaptureStored");
  const std::uintmax_t first = archive_bytes() - before;
  for (const char* id : {"00000000000000c2", "00000000000000c3", "00000000000000c4"}) {
    const std::uintmax_t held = archive_bytes();
    still.id = id;
    ++still.frame;
    ASSERT_EQ(agent.answer_to(still.offer()), "CaptureStored");
    EXPECT_LT(archive_bytes() - held, std::min<std::uintmax_t>(first, 200 << 10) / 20);
  }
  EXPECT_EQ(get("captures?limit=2&offset=1", "/1/id"), "00000000000000c2");
  EXPECT_EQ(get(kRecording, "/captures/3"), "00000000000000c4");
}

TEST_F(Captures, NeverTakeTheIdOfAnotherRecordingsCapture) {
  CapturingAgent owner(*this);
  CapturingAgent other(*this, kOtherId);
  Shot thief(noise(1024, 2));
  EXPECT_EQ(owner.push(shot()), "CaptureStored");
  for (const std::string& id : {shot().id, ask()}) {
    thief.id = id;
    other.send(encode_status(id, CaptureState::Failed));
    EXPECT_EQ(other.push(thief), "CaptureStored: Another recording's capture has its id.");
    EXPECT_EQ(get("captures/" + id, "/recording"), kId.c_str());
    EXPECT_EQ(standing(id), id == shot().id ? "stored" : "waiting");
  }
  EXPECT_TRUE(text(kCapture + "/blobs/1") == shot().blobs[1]);
}

TEST_F(Captures, ThatFailVerificationGetAProblemAndKeepTheConnection) {
  CapturingAgent agent(*this);
  Shot wrong_bytes = shot();
  wrong_bytes.blobs[2] = "A SHADER";
  agent.send(shot().offer());
  EXPECT_THAT(agent.answer_to(shot().payload(wrong_bytes.chunks())),
              HasSubstr("not have that hash"));
  Shot unsent = shot();
  unsent.blobs.resize(2);
  EXPECT_THAT(agent.push(unsent), HasSubstr("which did not come"));
  Shot no_frame = shot();
  no_frame.blobs[0] = "not a FlatBuffer";
  EXPECT_THAT(agent.push(no_frame), StartsWith("CaptureStored: The server refused it"));
  EXPECT_THAT(standing(shot().id), StartsWith("failed: The server refused it"));
  EXPECT_EQ(text("captures"), "[]");
  EXPECT_EQ(agent.push(shot()), "CaptureStored");
}

TEST_F(Captures, BadMessagesCloseTheConnectionWithAReason) {
  const auto offer = [](std::initializer_list<std::uint64_t> sizes) {
    std::vector<wire::BlobId> ids;
    for (const std::uint64_t size : sizes) ids.emplace_back(1, ids.size(), size);
    return shot().offer(ids);
  };
  const auto chunk = [](const ShotChunk& one) { return shot().payload({one}); };
  const std::string frame = shot().blobs[0];
  const std::pair<std::string, const char*> cases[] = {
      {offer({}), "must have a frame"},
      {offer({129 << 20}), "frame is over 134217728 bytes"},
      {offer({1, UINT64_MAX}), "blob is over 1073741824 bytes"},
      {offer({1, 1 << 30, 1 << 30, 1 << 30, 1 << 30}), "is over 4294967296 bytes"},
      {shot().offer(std::vector<wire::BlobId>(2)), "a hash twice"},
      {shot().offer(std::vector<wire::BlobId>(wire::kMaxCaptureBlobs + 2)), "at most 262144 blobs"},
      {encode_status("../escape", CaptureState::Waiting), "not 16 lower-case hex digits"},
      {chunk({9, 0, ""}), "is not one of the offer's"},
      {chunk({1, 7, ""}), "is not one of the offer's"},
      {chunk(shot().chunks()[2]), "came before the one at 0 of blob 0"},
      {chunk({0, 0, "not zstd"}), "is not one zstd frame"},
      {chunk({0, 0, zstd_frame(frame) + zstd_frame("")}), "is not one zstd frame"},
      {chunk({0, 0, zstd_frame(frame.substr(1))}), "does not inflate to"},
      {chunk({0, 0, zstd_frame(std::string(1 << 20, 'x'))}), "does not inflate to"},
      {encode_preview(1, "no rows", 0), "not part of a picture"},
  };
  for (const auto& each : cases) {
    CapturingAgent agent(*this);
    agent.answer_to(shot().offer());
    EXPECT_THAT(agent.answer_to(each.first),
                ::testing::AllOf(StartsWith("Refusal: "), HasSubstr(each.second)));
  }
  EXPECT_EQ(CapturingAgent(*this).push(shot()), "CaptureStored");
}

TEST_F(Captures, AreNotAcknowledgedWhileTheDiskIsFull) {
  const auto alter = [&](const char* sql) {
    service->archive.writer().commit([&](storage::Database& database) { database.script(sql); });
  };
  alter("CREATE TRIGGER full BEFORE INSERT ON captures BEGIN SELECT raise(ABORT, 'full'); END");
  EXPECT_THAT(CapturingAgent(*this).push(shot()), StartsWith("Retry: the server cannot store"));
  service->ingest.captures().wait_for(kId);
  alter("DROP TRIGGER full");
  EXPECT_EQ(CapturingAgent(*this).answer_to(shot().offer()), "CaptureStored");
}

TEST_F(Captures, RequestsAndCancelsAreSentAgainUntilAnswered) {
  std::optional<CapturingAgent> agent(*this);
  const std::string kept = ask("?when=slow");
  Shot cancelled = shot();
  cancelled.id = ask();
  agent.reset();
  EXPECT_THAT(text("captures/" + cancelled.id + "/cancel", "POST"), HasSubstr("\"cancelled\""));
  EXPECT_THAT(agent.emplace(*this).heard(),
              ElementsAre("Welcome 0", "CaptureRequest " + kept + " Slow 1024 MiB",
                          "CaptureCancel " + cancelled.id));
  EXPECT_EQ(agent->push(cancelled), "CaptureStored: It was cancelled.");
  agent->send(encode_status(cancelled.id, CaptureState::Cancelled));
  agent->answer_to(encode_status(kept, CaptureState::Expired, "No frame was slow."));
  EXPECT_THAT(agent.emplace(*this).heard(), ElementsAre("Welcome 0"));
  EXPECT_EQ(standing(kept), "expired: No frame was slow.");

  agent->answer_to(shot().offer());
  text(kCapture + "/cancel", "POST");
  EXPECT_EQ(agent->answer_to(shot().payload(shot().chunks())), "CaptureStored: It was cancelled.");
  EXPECT_EQ(text("captures"), "[]");
  EXPECT_EQ(get("captures?recording=latest").as_array().size(), 3U);
}

TEST_F(Captures, ThatHearNothingEndWithAReasonAndCanStillArrive) {
  std::optional<CapturingAgent> agent(*this);
  Shot late = shot();
  late.id = ask("?within=1000");
  const std::string abandoned = ask("?within=600000");
  pass(1s);
  EXPECT_EQ(standing(late.id), "waiting");
  pass(7s);
  EXPECT_EQ(standing(late.id), "expired: The program did not answer in time.");
  EXPECT_EQ(agent->push(late), "CaptureStored");
  agent.reset();
  pass(3min);
  EXPECT_EQ(standing(abandoned), "failed: The program disconnected, and did not come back.");

  agent.emplace(*this);
  const std::string unanswered = ask();
  agent->send(shot().offer({{1, 2, 3}}));
  agent->answer_to(encode_end("killed"));
  EXPECT_EQ(standing(unanswered), "failed: The program ended before such a frame came.");
  EXPECT_EQ(standing(shot().id), "failed: The program ended before the capture had been sent.");
  EXPECT_EQ(text(kRecording + "/captures", "POST"), R"({"error":"The program has ended."})");
  const boost::json::value all = get("captures?recording=" + kId);
  for (std::size_t place = 0; place < 4; ++place) {
    EXPECT_EQ(get("captures?limit=1&recording=" + kId + "&offset=" + std::to_string(place)),
              boost::json::array({all.at(place)}));
  }
}

TEST_F(Captures, AreAskedForOnlyWithinTheLimits) {
  const Agent old(*service, kOtherId);
  EXPECT_EQ(get("recordings/" + kOtherId + "/capture-settings", "/unavailable"),
            "The program's agent cannot capture frames.");
  const CapturingAgent agent(*this);
  for (const char* query :
       {"when=numbered", "budget=5", "budget=5000000000", "within=-1", "time=x"}) {
    EXPECT_EQ(call(kRecording + "/captures?" + query, "POST").status, 400U) << query;
  }
  EXPECT_EQ(call(kRecording + "/captures?stream=9", "POST").status, 404U);
  for (std::uint32_t count = 0; count < wire::kMaxPendingCaptures; ++count) ask();
  EXPECT_THAT(text(kRecording + "/captures", "POST"), HasSubstr("64 captures"));
}

TEST_F(Captures, ABudgetIsRememberedForItsDeviceUnlessTinyAndHeldToWhatItCanSpare) {
  {
    const CapturingAgent agent(*this, kId, "deck", 512 << 20);
    const std::string id = ask();
    EXPECT_EQ(agent.heard().back(), "CaptureRequest " + id + " Next 512 MiB");
    ask("?budget=268435456");
    ask("?budget=2097152");
  }
  service.emplace(folder);
  const CapturingAgent same(*this, kOtherId, "deck", 512 << 20);
  EXPECT_EQ(get("recordings/" + kOtherId + "/capture-settings"),
            parse(R"({"unavailable":null,"budget_bytes":268435456,"most_bytes":536870912})"));
  const CapturingAgent other(*this, "eeeeeeeeeeeeeeee", "phone");
  EXPECT_EQ(get("recordings/eeeeeeeeeeeeeeee/capture-settings", "/budget_bytes"), 1 << 30);
}

TEST_F(Captures, AreAnnouncedToLiveViewersAtOnce) {
  CapturingAgent agent(*this);
  agent.send(encode_batches(busy_recording(30)), 1, 3);
  api::Viewer viewer(*service, api::parse_request("GET", "/api/v1/" + kStream + "/live"));
  const auto now = api::Viewer::Clock::now();
  viewer.messages(now);
  agent.push(shot());
  EXPECT_THAT(viewer.messages(now), Contains(HasSubstr(R"("captures":["00000000000000c1"])")));
}

TEST_F(Captures, BytesAreDownloadsThatAreCachedOnlyUnderTheirOwnId) {
  const Shot large(noise(2500 << 10), {"<html>"});
  CapturingAgent(*this).push(large);
  const api::Response page = call(kCapture + "/blobs/2");
  EXPECT_EQ(page.content_type, "application/octet-stream");
  EXPECT_THAT(page.headers, Contains(Pair("Content-Disposition", StartsWith("attachment"))));
  EXPECT_THAT(std::string(page.cache_control), HasSubstr("immutable"));
  EXPECT_EQ(call("captures/latest/blobs/2").cache_control, "no-store");
  EXPECT_TRUE(text(kCapture + "/pictures/1?side=2500") == large.blobs[1]);

  const api::Response reduced = call(kCapture + "/pictures/1?side=625");
  EXPECT_EQ(reduced.body.size(), 64U * 625 * 4);
  EXPECT_THAT(reduced.headers, Contains(Pair("Framescope-Picture", HasSubstr(R"("width":64,)"))));
  EXPECT_EQ(get(kCapture + "/passes/1/outputs/0/history?x=0&y=0", "/passes/0/pass"), 1);
  EXPECT_THAT(text(kCapture + "/blobs/3"), HasSubstr("budget left these bytes out"));
  for (const char* missing : {"/blobs/0", "/blobs/4", "/pictures/2", "/passes/0/outputs/0/changes",
                              "/passes/1/outputs/0/history?x=256&y=0"}) {
    EXPECT_EQ(call(kCapture + missing).status, 404U) << missing;
  }
  for (const char* bad : {"/blobs/x", "/pictures/1?side=0", "/passes/1/outputs/0/history?x=1"}) {
    EXPECT_EQ(call(kCapture + bad).status, 400U) << bad;
  }
}

TEST_F(Captures, ExportThenImportGivesTheSameCaptureAndARefusalChangesNothing) {
  Rig origin;
  CapturingAgent(origin).push(shot());
  const std::string file = origin.text(kCapture + "/file");
  EXPECT_EQ(origin.call("captures", "POST", file).status, 200U);

  const std::uintmax_t before = archive_bytes();
  std::string damaged = file;
  damaged[file.size() / 2] ^= 1;
  for (const std::string& bad : {damaged, file.substr(0, file.size() - 9), std::string()}) {
    EXPECT_EQ(call("captures", "POST", bad).status, 400U);
    EXPECT_EQ(origin.call("captures", "POST", bad).status, 400U);
  }
  EXPECT_EQ(archive_bytes(), before);

  EXPECT_EQ(call("captures", "POST", file).status, 201U);
  EXPECT_EQ(text(kCapture + "/document"), origin.text(kCapture + "/document"));
  EXPECT_TRUE(text(kCapture + "/pictures/1") == shot().blobs[1]);
  EXPECT_EQ(get(kCapture, "/when"), nullptr);

  Rig relabelled;
  relabelled.call("captures?build=b8", "POST", file);
  boost::json::value expected = get(kCapture + "/document");
  expected.at("capture").at("build") = "b8";
  EXPECT_EQ(relabelled.get(kCapture + "/document"), expected);

  Rig taken;
  CapturingAgent(taken).push(Shot(noise(1024, 2)));
  EXPECT_EQ(taken.call("captures", "POST", file).status, 409U);
}

class Previews : public Captures {
 protected:
  /// The "scene" pass writes target 3 until frame 37, and then target 4 in the same lane.
  Previews() { agent.send(batches, 1, 6); }
  api::Response picture_of(const char* lane, const std::string& query = "") {
    const boost::json::value id = get(kStream + "/frames/15", lane);
    return call(kStream + "/lanes/" + id.as_string().c_str() + "/picture" + query);
  }

  const char* const scene = "/passes/1/targets/0/lane";
  const char* const shadow = "/passes/0/targets/0/lane";
  const std::vector<std::string> batches = encode_batches(busy_recording(120));
  const std::string texels = noise(400 << 10);
  CapturingAgent agent{*this};
};

TEST_F(Previews, ViewersShareOneRequestOrTakeTurns) {
  const api::Response first = picture_of(scene);
  const api::Response sharer = picture_of(scene, "?side=100");
  const api::Response other = picture_of(shadow, "?aspect=depth");
  EXPECT_EQ(agent.answer_to(encode_preview(1, texels, 0)), "PreviewRequest 1 of 3 aspect 0");
  EXPECT_FALSE(first.ready());
  EXPECT_EQ(agent.answer_to(encode_preview(1, texels, 256 << 10)),
            "PreviewRequest 2 of 2 aspect 1");
  ASSERT_TRUE(first.ready() && sharer.ready() && !other.ready());
  EXPECT_TRUE(first.finish().body == texels);
  EXPECT_EQ(sharer.finish().body.size(), 64U * 100 * 4);

  agent.send(encode_preview(2, "", 0, "It has no depth."));
  ASSERT_TRUE(other.ready());
  EXPECT_EQ(other.finish().status, 409U);
  EXPECT_THAT(other.finish().body, HasSubstr("It has no depth."));
}

TEST_F(Previews, FollowAResizeAndEndWhenNoFrameComes) {
  agent.send(batches, 7, 12);
  const api::Response late = picture_of(scene);
  EXPECT_EQ(agent.heard().back(), "PreviewRequest 1 of 4 aspect 0");
  pass(6s);
  ASSERT_TRUE(late.ready());
  EXPECT_EQ(late.finish().status, 504U);

  const api::Response cut = picture_of(scene);
  agent.send(encode_preview(1, noise(1024), 0));
  EXPECT_FALSE(cut.ready());
  EXPECT_THAT(agent.answer_to(encode_preview(2, texels, 256 << 10)), HasSubstr("does not follow"));
  ASSERT_TRUE(cut.ready());
  EXPECT_EQ(cut.finish().status, 409U);
  EXPECT_EQ(picture_of(scene).status, 409U);
}

}  // namespace
}  // namespace framescope::testing
