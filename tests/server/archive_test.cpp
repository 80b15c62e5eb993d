// Searching the archive, curating it, and its trash.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "api/viewer.h"
#include "archive_rig.h"
#include "storage/curation.h"

namespace framescope::testing {
namespace {

using boost::json::parse;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class TeamArchive : public ::testing::Test, public ArchiveRig {
 protected:
  void record_three() {
    record({'a', "game", "main", "b1", 1, {"nightly"}}, true);
    record({'b', "game", "feature/Ünïcode", "b2", 2, {"nightly", "50%_off"}});
    record({'d', "editor", "main", "b1", 3}, true);
  }
  std::vector<std::string> audited() {
    std::vector<std::string> lines;
    for (const storage::AuditRow& row : storage::list_audit(*service->archive.reader(), 100, 0)) {
      lines.insert(lines.begin(), row.who + " " + row.action + " " + row.subject.substr(0, 2));
    }
    return lines;
  }
};

TEST_F(TeamArchive, IsFilteredAndPagedWithItsTotal) {
  record_three();
  for (const auto& [query, expected] :
       std::map<std::string, std::string>{{"", "dba of 3"},
                                          {"limit=1&offset=1", "b of 3"},
                                          {"app=game", "ba of 2"},
                                          {"app=Game", " of 0"},
                                          {"build=b1", "da of 2"},
                                          {"build=b1&app=editor", "d of 1"},
                                          {"branch=main&tag=nightly", "a of 1"},
                                          {"build=b2&tag=nightly", "b of 1"},
                                          {"scenario=none", " of 0"},
                                          {"device=none", " of 0"},
                                          {"since=1970-01-02&until=1970-01-02", "b of 1"},
                                          {"until=1970-01-02T12:00:00.000Z", "ba of 2"},
                                          {"until=1970-01-02T11:59:59.999Z", "a of 1"},
                                          {"since=1970-01-02T13:00%2B01:00", "db of 2"},
                                          {"since=1970-01-02T07:01-0500", "d of 1"},
                                          {"since=0001-01-01&until=9999-12-31", "dba of 3"},
                                          {"pinned=1", " of 0"},
                                          {"live=1", " of 0"},
                                          {"trash=1", " of 0"}}) {
    EXPECT_EQ(listed("recordings?" + query), expected) << query;
  }
  for (const char* bad : {"1970-02-30", "01/02/1970", "1970-01-02T25:00", "1970-1-2", "today"}) {
    EXPECT_THAT(listed(std::string("recordings?since=") + bad), HasSubstr("since must be a date"));
  }
}

TEST_F(TeamArchive, IsSearchedForEachWordInAnyCaseAndAsPlainText) {
  record_three();
  must("PATCH", recording_at('d'), R"({"name":"Boss \"fight\" OR"})");
  for (const auto& [words, expected] :
       std::map<std::string, std::string>{{"NIGHT", "ba of 2"},
                                          {"night%20B2", "b of 1"},
                                          {"%C3%BCN%C3%8F", "b of 1"},
                                          {"dddd", "d of 1"},
                                          {"dd", " of 0"},
                                          {"%22fight%22", "d of 1"},
                                          {"boss%20OR%20game", " of 0"},
                                          {"%25", "b of 1"},
                                          {"g_me", " of 0"},
                                          {"gam*", " of 0"},
                                          {"%FF%FE%FD%FC%00", " of 0"},
                                          {"main&app=game", "a of 1"}}) {
    EXPECT_EQ(listed("recordings?q=" + words), expected) << words;
  }
  EXPECT_EQ(listed("captures?q=EDIT"), "d of 1");
}

RC_GTEST_PROP(ArchiveSearch, AgreesWithLookingAtEachRecordingAfterAnyEdits, ()) {
  static ArchiveRig rig;
  static std::vector<storage::Labels> all;
  static std::set<std::string> trashed;
  const auto pick = [] { return *rc::gen::element<std::string>("red", "green", "blue"); };
  storage::Labels labels{
      std::to_string(all.size()), pick(), pick(), pick(), pick(), pick(), {}, {}, {}};
  labels.started_unix_ns = std::ssize(all);
  labels.first_tags = {pick()};
  all.push_back(labels);
  storage::Labels& edited =
      all[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, all.size()))];
  const storage::RecordingEdit edit{{}, {pick()}, edited.first_tags, {}, {}, pick() == "red"};
  rig.service->archive.writer().commit([&](storage::Database& database) {
    add_recording(database, labels);
    edit_recording(database, find_recording(database, edited.id)->key, edit);
  });
  edited.first_tags = edit.add_tags;
  *edit.trashed_unix_ns != 0 ? void(trashed.insert(edited.id)) : void(trashed.erase(edited.id));

  for (int tries = 0; tries < 10; ++tries) {
    const auto maybe = [&] { return pick() == "red" ? std::optional(pick()) : std::nullopt; };
    storage::RecordingFilter filter{maybe(), maybe(), -1,      0,      {},
                                    maybe(), maybe(), maybe(), maybe()};
    if (maybe()) filter.apps = {pick(), pick()};
    filter.trash = maybe() == "red";
    std::vector<std::string> expected;
    for (const storage::Labels& each : all) {
      const auto fits = [](const auto& wanted, const auto& value) {
        return !wanted || wanted == value;
      };
      if (fits(filter.app, each.app) && fits(filter.build, each.build) &&
          fits(filter.branch, each.branch) && fits(filter.scenario, each.scenario) &&
          fits(filter.device, each.device) && fits(filter.tag, each.first_tags[0]) &&
          filter.trash == trashed.contains(each.id) &&
          api::Caller{"", "", 0, filter.apps, ""}.sees(each.app)) {
        expected.insert(expected.begin(), each.id);
      }
    }
    const auto database = rig.service->archive.reader();
    std::vector<std::string> found;
    for (const auto& row : list_recordings(*database, filter)) found.push_back(row.labels.id);
    RC_ASSERT(found == expected);
    RC_ASSERT(count_recordings(*database, filter) == std::ssize(expected));
  }
}

TEST_F(TeamArchive, OffersItsLabelsWithTheirCountsTheLatestFirst) {
  record_three();
  EXPECT_EQ(must("GET", "labels").at("build"),
            parse(R"([{"value":"b1","recordings":2},{"value":"b2","recordings":1}])"));
  must("DELETE", recording_at('b'));
  EXPECT_EQ(must("GET", "labels?app=game").at("tag"),
            parse(R"([{"value":"nightly","recordings":1}])"));
}

TEST_F(TeamArchive, KeepsEditsWhichAReconnectingAgentDoesNotUndo) {
  const Labelled labels{'a', "game", "main", "b1", 1, {"first", "kept"}};
  std::optional<Agent> agent(std::in_place, *service, "");
  agent->send(labels.hello());
  agent->send(batches(), 1, 6);
  EXPECT_EQ(listed("recordings?live=1"), "a of 1");
  api::Viewer viewer(*service,
                     api::parse_request("GET", "/api/v1/" + recording_at('a') + "/streams/1/live"));
  viewer.messages(api::Viewer::Clock::now());
  must("PATCH", recording_at('a'),
       R"({"name":" <b>Boss</b> ","add_tags":[" new "],"remove_tags":["first"],"baseline":true})");
  EXPECT_THAT(viewer.messages(api::Viewer::Clock::now()).at(0),
              HasSubstr(R"("name":"<b>Boss</b>")"));

  agent.emplace(*service, "");
  agent->send(labels.hello());
  EXPECT_EQ(get(recording_at('a') + "/summary", "/tags"), parse(R"(["kept","new"])"));
  EXPECT_EQ(listed("recordings?baseline=1&q=boss"), "a of 1");
  EXPECT_EQ(must("PATCH", recording_at('a'), R"({"name":null})").at("name"), nullptr);
  EXPECT_EQ(listed("recordings?q=boss"), " of 0");
  for (const char* bad :
       {R"({"add_tags":[" "]})", R"({"add_tags":["a,b"]})", R"({"pin":true})", R"({"pinned":1})"}) {
    EXPECT_EQ(ask("PATCH", recording_at('a'), bad).status, 400U) << bad;
  }
}

TEST_F(TeamArchive, TakesSignedNotesOnlyOnPlacesThatExist) {
  record({'a'}, true);
  const std::string notes = recording_at('a') + "/notes";
  const std::string capture_notes = capture_at('a') + "/notes";
  const auto on_frame = must("POST", notes, R"({"text":"A hitch","frame":60})");
  EXPECT_EQ(on_frame.at("stream"), "1");
  caller = {"token:2", "Bo", 7, {}, ""};
  must("POST", capture_notes, R"({"text":"Wrong blend","pass":1,"draw":0})");
  EXPECT_EQ(ask("POST", notes, R"({"text":"x","frame":61})").status, 400U);
  EXPECT_EQ(ask("POST", notes, R"({"text":" "})").status, 400U);
  EXPECT_EQ(ask("POST", capture_notes, R"({"text":"x","pass":2})").status, 400U);
  EXPECT_EQ(ask("POST", capture_notes, R"({"text":"x","pass":1,"draw":1})").status, 400U);

  const auto all = must("GET", notes).as_array();
  ASSERT_EQ(all.size(), 2U);
  EXPECT_EQ(all[0].at("by"), "Ada");
  EXPECT_EQ(all[0].at("mine"), false);
  EXPECT_EQ(all[1].at("draw"), 0);
  EXPECT_EQ(get(recording_at('a'), "/notes"), 2);
  const auto note_at = [](const auto& note) {
    return "notes/" + std::string(note.at("id").as_string());
  };
  EXPECT_EQ(ask("DELETE", note_at(all[0])).status, 403U);
  must("DELETE", note_at(all[1]));
  EXPECT_EQ(ask("GET", capture_notes).body, "[]");
}

TEST_F(TeamArchive, HidesTheTrashAndGivesItBackWhole) {
  record_three();
  const std::string before = text(recording_at('d') + "/summary");
  must("DELETE", recording_at('d'));
  must("DELETE", capture_at('a'));
  EXPECT_EQ(listed("recordings"), "ba of 2");
  EXPECT_EQ(listed("recordings?trash=1&q=editor"), "d of 1");
  EXPECT_EQ(get("recordings/latest", "/build"), "b2");
  EXPECT_EQ(listed("captures"), " of 0");
  EXPECT_EQ(listed("captures?trash=1"), "a of 1");
  EXPECT_EQ(ask("GET", "captures/latest").status, 404U);
  EXPECT_EQ(ask("POST", capture_at('d') + "/restore").status, 409U);
  service->sweeper.sweep(storage::unix_now_ns() + 9999 * kDayNs);

  must("POST", recording_at('d') + "/restore");
  must("POST", capture_at('a') + "/restore");
  EXPECT_EQ(text(recording_at('d') + "/summary"), before);
  EXPECT_EQ(listed("captures"), "da of 2");
  EXPECT_TRUE(text(capture_at('a') + "/pictures/1") == shot_of('a').blobs[1]);
  EXPECT_THAT(audited(), ElementsAre("Ada recording.trash dd", "Ada capture.trash ca",
                                     "Ada recording.restore dd", "Ada capture.restore ca"));
}

TEST_F(TeamArchive, LeavesNoRowOrFileOfWhatLeavesTheTrash) {
  record({'a', "game", "main", "b1", 1, {"tag"}}, true);
  must("POST", capture_at('a') + "/notes", R"({"text":"x"})");
  service->digests.ensure_stored(service->find_recording("latest"));
  must("DELETE", recording_at('a'));
  const auto sweep = must("DELETE", "trash");
  EXPECT_EQ(sweep.at("purged"), 1);
  EXPECT_GT(sweep.at("freed_bytes").as_int64(), 256 << 10);
  for (const char* table :
       {"recordings", "streams", "frame_tier", "pass_tier", "draw_tier", "summaries", "events",
        "tags", "notes", "label_counts", "search_words", "digests", "captures", "blobs",
        "blob_uses", "blob_sizes", "loose_blobs"}) {
    EXPECT_EQ(rows(table), 0) << table;
  }
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder / "blobs")) {
    EXPECT_TRUE(entry.is_directory()) << entry;
  }
  EXPECT_THAT(audited(), ElementsAre("Ada recording.trash aa", "Ada recording.purge aa"));
}

TEST_F(TeamArchive, NeverShowsADeletedThingInPlaceOfANewOneWithItsId) {
  record({'a'}, true);
  const std::string frame = recording_at('a') + "/streams/1/frames/5";
  ASSERT_EQ(get(frame, "/passes/0/draw_count"), 4);
  const std::string document = text(capture_at('a') + "/document");
  must("DELETE", recording_at('a'));
  must("DELETE", "trash");

  std::vector<Facts> other = busy_recording(60);
  for (Facts& facts : other) {
    for (auto& pass : facts.passes) pass.counts.draws = 2;
  }
  Shot shot = shot_of('b');
  shot.id = capture_id_of('a');
  Agent agent(*service, "");
  agent.send(Labelled{'a'}.hello());
  agent.send(shot.offer());
  agent.send(shot.payload(shot.chunks()));
  ASSERT_EQ(agent.heard().back(), "CaptureStored");
  agent.send(encode_batches(other), 1);
  agent.send(encode_end("exit"));
  agent.send("leave");
  EXPECT_EQ(get(frame, "/passes/0/draw_count"), 2);
  EXPECT_NE(text(capture_at('a') + "/document"), document);
}

TEST_F(TeamArchive, RecordsOnInTheTrashAndSendsTheAgentAwayWhenThatIsEmptied) {
  Agent agent(*service);
  agent.send(batches(), 1, 4);
  must("DELETE", kRecording);
  agent.send(batches(), 5, 8);
  EXPECT_EQ(agent.heard().back(), "Ack 8");
  must("DELETE", "trash");
  const std::string refusal = "Refusal: recording " + kId + " has been deleted from the archive";
  EXPECT_EQ(agent.heard().back(), refusal);
  EXPECT_FALSE(agent.send(batches()[8]));
  EXPECT_EQ(Agent(*service).heard().back(), refusal);
  EXPECT_EQ(rows("recordings") + rows("frame_tier"), 0);
}

TEST_F(TeamArchive, ShowsACallerNothingOfOtherApps) {
  record_three();
  const std::string note =
      must("POST", recording_at('d') + "/notes", R"({"text":"x"})").at("id").as_string().c_str();
  const std::string file = text(capture_at('d') + "/file");
  caller.apps = {"game"};
  EXPECT_EQ(listed("recordings?build=b1"), "a of 1");
  EXPECT_EQ(listed("recordings?app=editor"), " of 0");
  EXPECT_EQ(listed("captures"), "a of 1");
  EXPECT_EQ(listed("captures?recording=dddddddddddddddd"), " of 0");
  EXPECT_EQ(must("GET", "captures/latest").at("app"), "game");
  EXPECT_EQ(ask("GET", capture_at('d')).status, 404U);
  EXPECT_EQ(ask("DELETE", "notes/" + note).status, 404U);
  for (const char* route : {"labels", "labels?app=editor", "storage"}) {
    EXPECT_THAT(ask("GET", route).body, ::testing::Not(HasSubstr("editor"))) << route;
  }
  EXPECT_EQ(must("GET", "storage").at("total_bytes"), nullptr);
  EXPECT_EQ(ask("POST", "captures", file).status, 403U);
  EXPECT_EQ(ask("POST", "captures?app=game", file).status, 403U);
  EXPECT_EQ(ask("GET", "backup").status, 403U);
  EXPECT_EQ(ask("POST", "storage/sweep").status, 403U);

  text(recording_at('d'), "DELETE");
  must("DELETE", recording_at('a'));
  EXPECT_EQ(must("DELETE", "trash").at("purged"), 1);
  caller.apps = {};
  EXPECT_EQ(listed("recordings?trash=1"), "d of 1");
}

}  // namespace
}  // namespace framescope::testing
