// Addresses and fingerprints as users write them, whom a proxy speaks for, and the limits' sums.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "api/admission.h"
#include "schema/address.h"

namespace framescope::api {
namespace {

using namespace std::chrono_literals;

std::string parts_of(std::string_view text) {
  const auto result = wire::parse_address(text);
  const auto* address = std::get_if<wire::Address>(&result);
  if (address == nullptr) return "wrong";
  return address->host + " " + std::to_string(address->port) + (address->tls ? " tls " : " ") +
         address->prefix;
}

TEST(ServerAddress, IsReadAsUsersWriteIt) {
  EXPECT_EQ(parts_of("http://127.0.0.1:7411"), "127.0.0.1 7411 ");
  EXPECT_EQ(parts_of("HTTP://localhost/team//"), "localhost 80 /team");
  EXPECT_EQ(parts_of("localhost"), "localhost 7411 ");
  EXPECT_EQ(parts_of("ws://[::1]:9/"), "::1 9 ");
  EXPECT_EQ(parts_of("[::1]"), "::1 7411 ");
  EXPECT_EQ(parts_of("https://a.test/tools/fs/"), "a.test 443 tls /tools/fs");
  EXPECT_EQ(parts_of("WSS://a.test:8443"), "a.test 8443 tls ");
  for (const char* wrong : {"", ":80", "a:", "a:65536", "a:8o", "ftp://a", "a/b\r\nX: y", "a/../b",
                            "https://me@a", "a/b?c", "a/\"><b"}) {
    EXPECT_EQ(parts_of(wrong), "wrong") << wrong;
  }
}

TEST(ServerAddress, MustBeHttpsBeyondLoopbackIfACertificateOrCaIsGiven) {
  const auto refused = [](const char* text, const char* pin, const char* ca_file) {
    const auto address = std::get<wire::Address>(wire::parse_address(text));
    return wire::unmet_pin(address, pin, ca_file).has_value();
  };
  EXPECT_TRUE(refused("a.test:7411", "5c1e", ""));
  EXPECT_TRUE(refused("a.test:7411", "", "ca.pem"));
  EXPECT_FALSE(refused("a.test:7411", "", ""));
  EXPECT_FALSE(refused("https://a.test", "", "ca.pem"));
  EXPECT_FALSE(refused("localhost", "5c1e", "ca.pem"));
}

RC_GTEST_PROP(ServerAddress, NeverLetsSyntaxIntoARequestOrAPage, (const std::string& text)) {
  const auto result = wire::parse_address("localhost/" + text);
  if (const auto* address = std::get_if<wire::Address>(&result)) {
    for (const unsigned char letter : address->url()) RC_ASSERT(letter > ' ' && letter < 127);
    RC_ASSERT(address->url().find_first_of("\"'<>&?#%\\") == std::string::npos);
  }
}

RC_GTEST_PROP(Fingerprint, IsReadAsEachToolPrintsIt, ()) {
  const auto digits =
      *rc::gen::container<std::string>(64, rc::gen::elementOf(std::string("0123456789abcdef")));
  std::string text = *rc::gen::element<std::string>(
      "", "sha256 Fingerprint=", "SHA256 Fingerprint=", "sha256:", "SHA-256 ");
  const auto between = *rc::gen::element<std::string>("", ":", " ");
  const bool upper = *rc::gen::arbitrary<bool>();
  for (std::size_t at = 0; at < digits.size(); ++at) {
    if (at != 0 && at % 2 == 0) text += between;
    text += upper ? static_cast<char>(std::toupper(digits[at])) : digits[at];
  }
  RC_ASSERT(wire::parse_fingerprint(text + "\n").value_or("") == digits);
  RC_ASSERT(!wire::parse_fingerprint(text + "0"));
  RC_ASSERT(!wire::parse_fingerprint(text.substr(0, text.size() - 1)));
}

Ip ip(std::string_view text) { return parse_ip(text).value(); }

RC_GTEST_PROP(Subnet, HoldsWhatSharesItsLeadingBits, (std::uint32_t base)) {
  const auto dotted = [](std::uint32_t bits) {
    return std::to_string(bits >> 24) + "." + std::to_string(bits >> 16 & 255) + "." +
           std::to_string(bits >> 8 & 255) + "." + std::to_string(bits & 255);
  };
  const int length = *rc::gen::resize(100, rc::gen::inRange(0, 33));
  const int flipped = *rc::gen::resize(100, rc::gen::inRange(0, 32));
  const Subnet subnet = parse_subnet(dotted(base) + "/" + std::to_string(length)).value();
  RC_ASSERT(subnet.holds(ip(dotted(base ^ (0x80000000U >> flipped)))) == (flipped >= length));
  RC_ASSERT(!subnet.holds(ip("2001:db8::1")));
}

TEST(Subnet, IsRefusedIfItIsNone) {
  for (const char* wrong : {"", "localhost", "10.0.0.0/33", "10.0.0.0/", "10.0.0/8", "::/129"}) {
    EXPECT_FALSE(parse_subnet(wrong)) << wrong;
  }
}

TEST(Admission, BelievesOnlyAProxyAboutTheClient) {
  Traffic traffic;
  const Admission admission({}, {"10.0.0.0/24", "::1"}, traffic);
  const auto client = [&](const char* peer, const char* header) {
    return text_of(admission.client_of(ip(peer), header));
  };
  EXPECT_EQ(client("192.0.2.1", "192.0.2.9"), "192.0.2.1");
  EXPECT_EQ(client("10.0.0.1", "192.0.2.8, 192.0.2.9"), "192.0.2.9");
  EXPECT_EQ(client("::1", "192.0.2.9:5000,10.0.0.7"), "192.0.2.9");
  EXPECT_EQ(client("::1", "[2001:db8::1]:5000"), "2001:db8::1");
  EXPECT_EQ(client("::1", "2001:db8::1"), "2001:db8::1");
  EXPECT_EQ(client("10.0.0.1", "192.0.2.9, unknown"), "10.0.0.1");
  EXPECT_EQ(client("10.0.0.1", ""), "10.0.0.1");
}

TEST(Admission, AllowsABurstAndThenTheRateAndForgetsTheIdle) {
  Traffic traffic;
  Limits limits;
  limits.requests_per_second = 5;
  Admission admission(limits, {}, traffic);
  const auto allowed = [&](const char* client, std::chrono::seconds at) {
    int count = 0;
    try {
      for (; count < 1000; ++count) admission.count_request(ip(client), Admission::Time(at));
    } catch (const TryLater& error) {
      EXPECT_EQ(error.seconds, 1U);
    }
    return count;
  };
  EXPECT_EQ(allowed("2001:db8::1", 100s), 50);
  EXPECT_EQ(allowed("2001:db8::2", 100s), 0);
  EXPECT_EQ(allowed("192.0.2.1", 100s), 50);
  EXPECT_EQ(allowed("192.0.2.2", 100s), 50);
  EXPECT_EQ(allowed("192.0.2.1", 102s), 10);
  admission.tidy(Admission::Time(111s));
  EXPECT_EQ(admission.known_addresses(), 1U);
}

}  // namespace
}  // namespace framescope::api
