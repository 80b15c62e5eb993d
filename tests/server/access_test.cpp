// Who a request is taken to be from, and the OpenAPI description against the table of routes.
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/json/parse.hpp>
#include <set>

#include "api/routes.h"
#include "rig.h"

namespace framescope::testing {
namespace {

using Headers = std::map<std::string, std::string, std::less<>>;

TEST(OpenApi, ListsExactlyTheServersRoutesWithTheirRoles) {
  std::set<std::string> served;
  for (const api::Route& route : api::all_routes()) {
    served.insert(std::string(name_of(route.method)) + " " + std::string(route.pattern) + " " +
                  std::string(name_of(route.role)));
  }
  std::set<std::string> described;
  const boost::json::value paths = Rig().get("openapi.json", "/paths");
  for (const auto& path : paths.as_object()) {
    for (const auto& method : path.value().as_object()) {
      described.insert(boost::to_upper_copy(std::string(method.key())) + " " +
                       std::string(path.key()) + " " +
                       std::string(method.value().at("x-role").as_string()));
    }
  }
  EXPECT_THAT(described, ::testing::ContainerEq(served));
}

class Identities : public ::testing::Test {
 protected:
  Identities() {
    config.require_tokens = true;
    config.public_url = "https://perf.example/framescope";
    config.proxy = {{"10.0.0.1"}, "X-User", "", api::Role::kRead, {{"Lead", api::Role::kAdmin}}};
    restart();
  }

  void restart() { access.emplace(rig.service->archive, config); }

  std::string reader_token() {
    return access->create_token({}, "reader", static_cast<unsigned>(api::Role::kRead), {}).secret;
  }

  /// The caller's identity, or the status of the refusal.
  std::string who(const Headers& headers, bool from_proxy = false) {
    const auto header = [&](std::string_view name) -> std::optional<std::string> {
      const auto found = headers.find(name);
      return found == headers.end() ? std::nullopt : std::optional(found->second);
    };
    try {
      last = access->identify({header, from_proxy});
      return last.name;
    } catch (const api::HttpError& error) {
      return std::to_string(error.status);
    }
  }

  Rig rig;
  api::Config config;
  std::optional<api::Access> access;
  api::Caller last;
};

TEST_F(Identities, OnlyTheConfiguredProxyCanVouchAndOnlyWithItsSecret) {
  EXPECT_EQ(who({{"X-User", "lead"}}), "");
  EXPECT_EQ(who({{"X-User", "lead"}}, true), "lead");
  EXPECT_TRUE(last.may(api::Role::kAdmin));
  EXPECT_EQ(who({{"X-User", "artist"}, {"Authorization", "Bearer eyJ.of.the.proxy"}}, true),
            "artist");
  EXPECT_TRUE(last.may(api::Role::kRead));
  EXPECT_FALSE(last.may(api::Role::kWrite));

  config.proxy.secret = "shared";
  EXPECT_EQ(who({{"X-User", "lead"}}, true), "401");
  EXPECT_EQ(who({{"X-User", "lead"}, {"Framescope-Proxy-Secret", "shared"}}, true), "lead");
}

TEST_F(Identities, ACookieCountsOnlyFromTheServersOwnPages) {
  const std::string cookie =
      "other=1; " + access->cookie_name() + "=" + access->sign_in(reader_token()).second;
  const auto from = [&](const char* origin) {
    return who({{"Cookie", cookie}, {"Host", "upstream:7411"}, {"Origin", origin}});
  };
  EXPECT_EQ(from("https://upstream:7411"), "reader");
  EXPECT_EQ(from("https://perf.example"), "reader");
  for (const char* other : {"https://perf.exam", "https://perf.example.org", "http://perf.example",
                            "https://upstream:7412", "https:", "null", ""}) {
    EXPECT_EQ(from(other), "403") << other;
  }
}

TEST_F(Identities, ASessionOutlivesARestartButNotItsThirtyDays) {
  const Headers headers = {
      {"Cookie", access->cookie_name() + "=" + access->sign_in(reader_token()).second}};
  restart();
  EXPECT_EQ(who(headers), "reader");
  const api::Caller signed_in = last;
  EXPECT_TRUE(access->still_admits(signed_in));

  rig.service->archive.writer().commit([](storage::Database& database) {
    database.script("UPDATE sessions SET expires_unix_ns = expires_unix_ns - 30 * 86400000000000");
  });
  restart();
  EXPECT_EQ(who(headers), "");
  EXPECT_FALSE(access->still_admits(signed_in));
}

TEST_F(Identities, TheServerMakesAnAdminOnlyWhileThereIsNone) {
  const std::string first = access->make_first_admin().value();
  restart();
  EXPECT_EQ(access->make_first_admin(), std::nullopt);
  EXPECT_EQ(who({{"Authorization", "bearer " + first}}), "admin");

  access->revoke_token({}, "admin");
  restart();
  EXPECT_EQ(who({{"Authorization", "Bearer " + first}}), "401");
  EXPECT_EQ(who({{"Authorization", "Bearer " + access->make_first_admin().value()}}), "admin");
}

}  // namespace
}  // namespace framescope::testing
