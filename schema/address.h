// Where a server is, as users write it. The agent, the command line and the server all read it so.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "schema/protocol.h"

namespace framescope::wire {

struct Address {
  /// An IPv6 address has no brackets here.
  std::string host;
  std::uint16_t port = 0;
  bool tls = false;
  /// Such as "/framescope", or empty.
  std::string prefix = {};

  /// HOST:PORT
  [[nodiscard]] std::string authority() const { return bracketed() + ":" + std::to_string(port); }
  /// As a browser sends it: without the scheme's own port.
  [[nodiscard]] std::string host_header() const {
    return port == (tls ? 443 : 80) ? bracketed() : authority();
  }
  /// With the prefix, and no slash at its end.
  [[nodiscard]] std::string url() const {
    return (tls ? "https://" : "http://") + host_header() + prefix;
  }
  /// The dashboard's pages.
  [[nodiscard]] std::string link(const std::string& recording) const {
    return url() + "/recordings/" + recording;
  }
  [[nodiscard]] std::string capture_link(const std::string& capture) const {
    return url() + "/captures/" + capture;
  }
  [[nodiscard]] std::string bracketed() const {
    return host.find(':') == std::string::npos ? host : "[" + host + "]";
  }

  bool operator==(const Address&) const = default;
};

/// Unlike isalnum, this does not depend on the program's locale.
inline bool is_alphanumeric_or(std::string_view others, std::string_view text) {
  return std::all_of(text.begin(), text.end(), [&](char c) {
    return (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z') ||
           others.find(c) != std::string_view::npos;
  });
}

/// Reads HOST:PORT, or HOST if there is a default. The host may be empty, and the port 0.
inline std::optional<Address> parse_authority(std::string_view text,
                                              std::optional<std::uint16_t> default_port) {
  const bool bracketed = text.starts_with('[');
  const std::size_t host_end = text.find(bracketed ? ']' : ':');
  if (bracketed && host_end == std::string_view::npos) return {};
  const std::string_view host = bracketed ? text.substr(1, host_end - 1) : text.substr(0, host_end);
  if (!is_alphanumeric_or(bracketed ? ":." : ".-_", host)) return {};

  text.remove_prefix(host.size() + (bracketed ? 2 : 0));
  if (text.empty() && default_port) return Address{std::string(host), *default_port};
  if (!text.starts_with(':')) return {};
  std::uint16_t port = 0;
  const auto read = std::from_chars(text.data() + 1, text.data() + text.size(), port);
  if (read.ec != std::errc{} || read.ptr != text.data() + text.size()) return {};
  return Address{std::string(host), port};
}

/// Gives "/a/b" for "a//b/". Nothing if it would need escaping in a URL or a page.
inline std::optional<std::string> parse_prefix(std::string_view text) {
  std::string prefix;
  while (!text.empty()) {
    const std::string_view segment = text.substr(0, text.find('/'));
    text.remove_prefix(std::min(segment.size() + 1, text.size()));
    if (segment == "." || segment == ".." || !is_alphanumeric_or("-._~", segment)) return {};
    if (!segment.empty()) prefix.append("/").append(segment);
  }
  return prefix;
}

/// Reads [SCHEME://]HOST[:PORT][/PREFIX]. Without a port it is the scheme's, or with no scheme
/// Framescope's own. Gives the address, or what is wrong with it.
inline std::variant<Address, std::string_view> parse_address(std::string_view text) {
  bool tls = false;
  std::uint16_t port = kDefaultPort;
  if (const std::size_t mark = text.find("://"); mark != std::string_view::npos) {
    std::string scheme(text.substr(0, mark));
    for (char& letter : scheme) letter |= ' ';
    tls = scheme == "https" || scheme == "wss";
    if (!tls && scheme != "http" && scheme != "ws") return "it must start with http:// or https://";
    text.remove_prefix(mark + 3);
    port = tls ? 443 : 80;
  }
  const std::string_view authority = text.substr(0, text.find('/'));
  std::optional<Address> address = parse_authority(authority, port);
  if (!address || address->host.empty() || address->port == 0) {
    return "it must look like http://HOST:PORT or https://HOST:PORT, with a port from 1 to 65535";
  }
  std::optional<std::string> prefix = parse_prefix(text.substr(authority.size()));
  if (!prefix) return "its path may hold only letters, digits, slashes and - . _ ~";
  address->tls = tls;
  address->prefix = std::move(*prefix);
  return std::move(*address);
}

/// Reads a certificate's SHA-256 fingerprint as openssl and browsers print it: in either case, with
/// colons or spaces, perhaps after a label. Gives 64 lower-case hex digits.
inline std::optional<std::string> parse_fingerprint(std::string_view text) {
  std::string digits;
  for (const char c : text) {
    if (std::string_view(" \t\r\n:-=/").find(c) != std::string_view::npos) continue;
    digits += c >= 'A' && c <= 'Z' ? static_cast<char>(c | ' ') : c;
  }
  for (const std::string_view label : {"sha256", "fingerprint"}) {
    if (digits.starts_with(label)) digits.erase(0, label.size());
  }
  if (digits.size() != 64 || digits.find_first_not_of("0123456789abcdef") != std::string::npos) {
    return {};
  }
  return digits;
}

/// Whoever pins a certificate or a CA expects TLS, so their token must not leave the machine
/// without it. Loopback is let be, as either may be in the environment for another server.
inline std::optional<std::string_view> unmet_pin(const Address& address, std::string_view pin,
                                                 std::string_view ca_file) {
  const std::string& host = address.host;
  const bool loopback =
      host == "localhost" || host == "::1" ||
      (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
  if ((pin.empty() && ca_file.empty()) || address.tls || loopback) return {};
  if (pin.empty()) return "a CA file is given, but the address does not start with https://";
  return "a fingerprint is given, but the address does not start with https://";
}

/// Whether it can go in a header as it is.
inline bool is_fit_token(std::string_view token) {
  return token.size() <= kMaxTextBytes &&
         std::all_of(token.begin(), token.end(), [](char c) { return c > ' ' && c <= '~'; });
}

}  // namespace framescope::wire
