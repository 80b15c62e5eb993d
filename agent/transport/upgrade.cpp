// A WebSocket's key only shows that the answer is from a WebSocket server and to this request, on a
// connection of its own. So one key will do, whose answer is known, and SHA-1 is not needed.
#include "transport/upgrade.h"

#include <algorithm>

#include "schema/protocol.h"

namespace framescope::transport {
namespace {

/// The pair that RFC 6455 gives as its example.
constexpr std::string_view kSocketKey = "dGhlIHNhbXBsZSBub25jZQ==";
constexpr std::string_view kSocketAccept = "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=";
constexpr std::size_t kMostAddressBytes = 512;
constexpr auto kNowhere = std::string_view::npos;

bool fits_a_header(std::string_view text, std::size_t most) {
  return text.size() <= most &&
         std::all_of(text.begin(), text.end(), [](char c) { return c > ' ' && c <= '~'; });
}

std::string_view or_empty(const char* text) { return text != nullptr ? text : ""; }

/// The server's errors, and the relay's, are {"error":"..."}. What a proxy answers is not shown.
void add_reason(std::string_view body, Cause& cause) {
  constexpr std::string_view kStart = R"({"error":")";
  if (!body.starts_with(kStart)) return;
  body = body.substr(kStart.size());
  cause.append(": ");
  for (const char& letter : body.substr(0, body.rfind("\"}"))) {
    if (letter != '\\') cause.append({&letter, 1});
  }
}

}  // namespace

const char* Upgrade::prepare(const framescope_options& options, bool to_relay) {
  std::string_view address = to_relay ? "relay" : or_empty(options.server);
  std::string_view token = to_relay ? "" : or_empty(options.token);
  // One that was read from a file may have its line's end.
  token = token.substr(0, token.find_last_not_of(" \t\r\n") + 1);
  const std::size_t mark = address.find("://");
  const std::string_view scheme = mark == kNowhere ? "http" : address.substr(0, mark);
  if (mark != kNowhere) address.remove_prefix(mark + 3);

  const bool pinned = !to_relay && (options.fingerprint != nullptr || options.ca_file != nullptr);
  if (scheme == "https" || scheme == "wss" || pinned) {
    return "this build of the agent has no TLS. Let `framescope relay` add it";
  }
  const std::string_view host = address.substr(0, address.find('/'));
  if ((scheme != "http" && scheme != "ws") || host.empty() ||
      !fits_a_header(address, kMostAddressBytes)) {
    return "the server's address must look like http://HOST:PORT";
  }
  if (!fits_a_header(token, wire::kMaxTextBytes)) {
    return "a token is at most 1,024 ASCII characters, with no spaces";
  }
  std::string_view prefix = address.substr(host.size());
  prefix = prefix.substr(0, prefix.find_last_not_of('/') + 1);
  has_token_ = !token.empty();
  for (const std::string_view part : std::initializer_list<std::string_view>{
           "GET ", prefix, wire::kIngestPath, " HTTP/1.1\r\nHost: ", host,
           "\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13",
           "\r\nSec-WebSocket-Key: ", kSocketKey, has_token_ ? "\r\nAuthorization: Bearer " : "",
           token, "\r\n\r\n"}) {
    request_.append(part);
  }
  return nullptr;
}

std::optional<Upgrade::Verdict> Upgrade::judge(std::string_view answer, bool ended) const {
  constexpr std::string_view kVersion = "HTTP/1.";
  if (answer.substr(0, kVersion.size()) != kVersion.substr(0, answer.size())) {
    return Verdict{{"what answered does not speak plain HTTP"}};
  }
  if (!ended && !answer.ends_with("\r\n\r\n") && !answer.ends_with("\"}")) return std::nullopt;
  const std::size_t head_end = answer.find("\r\n\r\n");
  if (head_end == kNowhere || head_end < 12) return Verdict{{"its answer was cut short"}};

  const std::string_view status = answer.substr(9, 3);
  if (status == "101") {
    if (answer.find(kSocketAccept) != kNowhere) return Verdict{};
    return Verdict{{"its answer does not match the request"}};
  }
  const std::string_view body = answer.substr(head_end + 4);
  if (!ended && body.empty()) return std::nullopt;
  // A proxy's 502 passes as soon as the server is back.
  Verdict verdict{.lasting = status[0] == '4'};
  if (status == "401" && !has_token_) {
    verdict.cause.append("it requires a token, and none is given");
    return verdict;
  }
  const bool of_token = status == "401" || status == "403";
  verdict.cause.append(of_token ? "it refuses the token" : "it answered with HTTP status ");
  if (!of_token) verdict.cause.append(status);
  add_reason(body, verdict.cause);
  return verdict;
}

}  // namespace framescope::transport
