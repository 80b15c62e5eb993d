// Saving cost maps with a capture: their checks, their limits, and how long they last.
#include <boost/json/serialize.hpp>

#include "archive_rig.h"
#include "storage/backup.h"
#include "storage/cost_maps.h"

namespace framescope::testing {
namespace {

/// A map of 3 by 1 tiles, with some fields replaced.
std::string cost_map_with(const std::string& changes = "{}") {
  boost::json::object map = boost::json::parse(R"({"step":1,"gpu":"Mali-G78 <\"b\">","timer":"gpu",
    "width":20,"height":8,"tile":8,"ns_per_pixel":[0.125,null,0],"draw_ns":40.5,"vertex_ns":null,
    "rough":["timer-steps"]})")
                                .as_object();
  const boost::json::value changed = boost::json::parse(changes);
  for (const auto& field : changed.as_object()) map[field.key()] = field.value();
  return boost::json::serialize(map);
}

class CostMaps : public ::testing::Test, public ArchiveRig {
 protected:
  void SetUp() override { record({'a'}, true); }
  std::string save(const std::string& changes = "{}") {
    return maps + "/" +
           std::string(must("POST", maps, cost_map_with(changes)).at("id").as_string());
  }

  const std::string maps = capture_at('a') + "/cost-maps";
};

TEST_F(CostMaps, ComeBackAsSentAndLeaveTheCaptureAsItWas) {
  const std::string file = text(capture_at('a') + "/file");
  save();
  save(R"({"step":0,"gpu":"Apple GPU"})");
  service.emplace(folder);
  EXPECT_EQ(must("GET", maps).as_array().size(), 2U);
  boost::json::array saved = must("GET", maps + "?step=1").as_array();
  ASSERT_EQ(saved.size(), 1U);
  EXPECT_EQ(saved[0].at("by"), "Ada");
  for (const char* added : {"id", "by", "at", "mine"}) saved[0].as_object().erase(added);
  EXPECT_EQ(saved[0], boost::json::parse(cost_map_with()));
  EXPECT_TRUE(text(capture_at('a') + "/file") == file);
}

TEST_F(CostMaps, AreRefusedWithTheCause) {
  const std::pair<const char*, const char*> kCases[] = {
      {R"({"step":2})", "has 2 steps"},
      {R"({"step":null})", "step must be given"},
      {R"({"gpu":" "})", "gpu must be given"},
      {R"({"timer":"sand"})", "gpu or clock"},
      {R"({"tile":0})", "tile must be a whole number from 1"},
      {R"({"width":513})", "65 by 1 tiles, and the most is 64"},
      {R"({"height":9})", "3 by 2 tiles, but ns_per_pixel has 3"},
      {R"({"ns_per_pixel":[1,-1,1]})", "each of ns_per_pixel must be a number"},
      {R"({"ns_per_pixel":[1,"1",1]})", "each of ns_per_pixel must be a number"},
      {R"({"rough":["weather"]})", "each of rough must be"},
      {R"({"colour":1})", "there is no field"},
  };
  for (const auto& each : kCases) {
    const api::Response response = ask("POST", maps, cost_map_with(each.first));
    EXPECT_EQ(response.status, 400U) << each.first;
    EXPECT_THAT(response.body, ::testing::HasSubstr(each.second));
  }
  EXPECT_EQ(rows("cost_maps"), 0);
}

TEST_F(CostMaps, AreLimitedForADrawAndForACapture) {
  const std::string first = save();
  for (int more = 0; more < 15; ++more) save();
  EXPECT_THAT(ask("POST", maps, cost_map_with()).body, ::testing::HasSubstr("this draw has 16"));
  must("DELETE", first);
  save();
  service->archive.writer().commit([](storage::Database& database) {
    storage::CostMapRow row;
    row.capture = database.integer("SELECT key FROM captures");
    row.map = "unread";
    for (row.step = 2; row.step < 1000; ++row.step) storage::add_cost_map(database, row);
  });
  EXPECT_EQ(rows("cost_maps"), 256);
  const api::Response refused = ask("POST", maps, cost_map_with(R"({"step":0})"));
  EXPECT_EQ(refused.status, 409U);
  EXPECT_THAT(refused.body, ::testing::HasSubstr("the capture has 256"));
}

TEST_F(CostMaps, AreDeletedOnlyByTheirAuthorOrAnAdminAndThroughTheirOwnCapture) {
  record({'b'}, true);
  const std::string of_ada = save();
  EXPECT_EQ(ask("DELETE", capture_at('b') + of_ada.substr(capture_at('a').size())).status, 404U);
  const api::Caller admin = std::exchange(caller, {"token:2", "Bo", 7, {}, ""});
  const std::string of_bo = save();
  EXPECT_EQ(must("GET", maps).at(0).at("mine"), false);
  EXPECT_EQ(ask("DELETE", of_ada).status, 403U);
  must("DELETE", of_bo);
  const std::string again = save();
  EXPECT_EQ(ask("DELETE", of_bo).status, 404U) << "an id is never used twice";
  caller = admin;
  must("DELETE", again);
  EXPECT_EQ(rows("cost_maps"), 1);
  EXPECT_EQ(rows("audit WHERE action = 'cost-map.delete'"), 2);
}

TEST_F(CostMaps, AreInABackupOutlastTheTrashAndGoWithTheirCapture) {
  save();
  const std::string before = text(maps);
  std::string backup = text("backup");
  storage::restore_backup(folder / "restored", [&] { return std::exchange(backup, ""); });
  EXPECT_EQ(ArchiveRig(folder / "restored").text(maps), before);

  must("DELETE", capture_at('a'));
  must("POST", capture_at('a') + "/restore");
  EXPECT_EQ(text(maps), before);
  must("DELETE", recording_at('a'));
  must("DELETE", "trash");
  EXPECT_EQ(rows("cost_maps"), 0);

  record({'b'}, true);
  must("POST", capture_at('b') + "/cost-maps", cost_map_with());
  api::Config config;
  config.retention.rules = {{"*", "*", {}, 1, {}}};
  service.emplace(folder, config);
  EXPECT_EQ(service->sweeper.sweep(storage::unix_now_ns() + 2 * kDayNs).captures, 1);
  EXPECT_EQ(rows("cost_maps"), 0);
}

TEST(FrozenArchive, OfTheFourthVersionStillHasItsCostMap) {
  ArchiveRig rig(FRAMESCOPE_FIXTURES "/archive-v4");
  const boost::json::value map = rig.must("GET", "captures/latest/cost-maps").at(0);
  EXPECT_EQ(map.at("gpu"), "A phone");
  EXPECT_EQ(map.at("ns_per_pixel"), boost::json::parse("[0.25,null]"));
  EXPECT_EQ(map.at("rough"), boost::json::parse(R"(["noise"])"));
}

}  // namespace
}  // namespace framescope::testing
