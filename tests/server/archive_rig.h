// A rig that has recordings with labels, and calls routes as any caller.
#pragma once

#include <boost/json/parse.hpp>

#include "api/routes.h"
#include "rig.h"
#include "shot.h"

namespace framescope::testing {

inline constexpr std::int64_t kDayNs = 86'400'000'000'000;

struct Labelled {
  /// Its id is sixteen of these.
  char digit = 'a';
  std::string app = "game";
  std::string branch = "main";
  std::string build = "b1";
  /// It starts at noon on this day of January 1970.
  int day = 1;
  std::vector<std::string> tags = {};

  [[nodiscard]] std::string id() const { return std::string(16, digit); }
  [[nodiscard]] std::string hello() const {
    flatbuffers::FlatBufferBuilder builder;
    const std::array texts{builder.CreateString(id()), builder.CreateString(app),
                           builder.CreateString(branch), builder.CreateString(build)};
    const auto tag_list = builder.CreateVectorOfStrings(tags);
    wire::HelloBuilder hello(builder);
    hello.add_protocol(1);
    hello.add_recording(texts[0]);
    hello.add_app(texts[1]);
    hello.add_branch(texts[2]);
    hello.add_build(texts[3]);
    hello.add_tags(tag_list);
    hello.add_started_unix_ns(day * kDayNs - kDayNs / 2);
    return message(builder, hello.Finish());
  }
};

inline std::string recording_at(char digit) { return "recordings/" + std::string(16, digit); }
inline std::string capture_id_of(char digit) { return "c" + std::string(15, digit); }
inline std::string capture_at(char digit) { return "captures/" + capture_id_of(digit); }

class ArchiveRig : public Rig {
 public:
  using Rig::Rig;

  static const std::vector<std::string>& batches() {
    static const std::vector<std::string> made = encode_batches(busy_recording(60));
    return made;
  }
  /// Its picture is its own and is kept in a file. Every capture has the same shader.
  static Shot shot_of(char digit) {
    Shot shot(noise(256 << 10, static_cast<std::uint32_t>(digit)), {"a shader"});
    shot.id = capture_id_of(digit);
    return shot;
  }

  void record(const Labelled& labels, bool with_capture = false) {
    Agent agent(*service, "");
    ASSERT_TRUE(agent.send(labels.hello())) << agent.heard().back();
    if (with_capture) {
      const Shot shot = shot_of(labels.digit);
      agent.send(shot.offer());
      agent.send(shot.payload(shot.chunks()));
      ASSERT_EQ(agent.heard().back(), "CaptureStored");
    }
    agent.send(batches(), 1);
  }

  api::Response ask(const std::string& method, const std::string& route,
                    const std::string& body = "") {
    api::Request request = api::parse_request(method, "/api/v1/" + route);
    request.caller = caller;
    request.body = body;
    std::optional<storage::TemporaryFile> file;
    if (api::is_upload(request)) {
      file.emplace(service->archive).append(body);
      request.upload = file->path();
    }
    return api::answer(*service, request);
  }
  /// The answer of a route that must succeed.
  boost::json::value must(const std::string& method, const std::string& route,
                          const std::string& body = "") {
    const api::Response response = ask(method, route, body);
    if (response.status >= 300) throw std::runtime_error(route + ": " + response.body);
    return boost::json::parse(response.body);
  }
  /// The last digit of each id in a list, and then its total.
  std::string listed(const std::string& route) {
    const api::Response response = ask("GET", route);
    if (response.status != 200) return response.body;
    std::string digits;
    const boost::json::value list = boost::json::parse(response.body);
    for (const auto& item : list.as_array()) digits += item.at("id").as_string().back();
    return digits + " of " + response.headers.at(0).second;
  }
  std::int64_t rows(const std::string& table) {
    std::int64_t count = 0;
    service->archive.reader()->run_once("SELECT count(*) FROM " + table, {},
                                        [&](storage::Row& row) { count = row.integer(); });
    return count;
  }

  api::Caller caller{"token:1", "Ada", 15, {}, ""};
};

}  // namespace framescope::testing
