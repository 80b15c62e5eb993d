// A pattern and an origin are read into the same three parts, and compared part by part.
#include "api/origins.h"

#include <array>
#include <boost/algorithm/string.hpp>

#include "api/json.h"
#include "api/machine.h"
#include "api/request.h"

namespace framescope::api {
namespace {

constexpr std::size_t kMaxOriginBytes = 2048;

struct OriginParts {
  /// Empty for both http and https.
  std::string scheme;
  /// IPv6 is in brackets.
  std::string host;
  /// Empty if it is not given, or is the scheme's own.
  std::string port;
};

std::string_view usual_port(std::string_view scheme) {
  if (scheme == "http") return "80";
  return scheme == "https" ? "443" : "";
}

bool is_made_of(std::string_view text, std::string_view others) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [&](char each) {
    return (each >= 'a' && each <= 'z') || (each >= '0' && each <= '9') ||
           others.find(each) != std::string_view::npos;
  });
}

std::string spelling_of(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  return boost::trim_copy(
      boost::replace_all_copy(boost::to_lower_copy(std::string(text)), kNoBreakSpace, " "));
}

/// Browsers write the shortest form.
std::string shortest_ipv6(const std::string& bracketed) {
  std::array<std::uint8_t, 16> address{};
  if (!bracketed.ends_with(']') ||
      !read_ip_text(bracketed.substr(1, bracketed.size() - 2), address)) {
    throw std::invalid_argument("what is in brackets is not an IPv6 address");
  }
  return "[" + ip_text(address) + "]";
}

/// `text` is in lower case. Throws std::invalid_argument with the cause alone.
OriginParts parts_of_origin(std::string_view text) {
  OriginParts parts;
  if (const std::size_t end = text.find("://"); end != std::string_view::npos) {
    parts.scheme = text.substr(0, end);
    text.remove_prefix(end + 3);
    if (parts.scheme == "*") {
      parts.scheme.clear();
    } else if (parts.scheme == "ws" || parts.scheme == "wss") {
      throw std::invalid_argument("give the page's address, not the WebSocket's");
    } else if (!is_made_of(parts.scheme, "+-.")) {
      throw std::invalid_argument("what comes before :// is not a scheme");
    }
  }
  text = text.substr(0, text.find_first_of("/?#"));
  const std::size_t colon = text.find(':', text.starts_with('[') ? text.find(']') : 0);
  parts.host = text.substr(0, colon);
  if (colon != std::string_view::npos) parts.port = text.substr(colon + 1);

  if (parts.host.starts_with('[')) {
    parts.host = shortest_ipv6(parts.host);
  } else if (parts.host != "*" &&
             !is_made_of(parts.host.substr(parts.host.starts_with("*.") ? 2 : 0), "-._")) {
    throw std::invalid_argument(
        "a host is one name or address in ASCII (the xn-- form of any other), which may start "
        "with *.");
  }
  if (colon != std::string_view::npos && parts.port != "*") {
    const std::int64_t port = parse_integer(parts.port).value_or(0);
    if (port < 1 || port > UINT16_MAX) throw std::invalid_argument("a port is 1 to 65535, or *");
    parts.port = std::to_string(port);
  }
  if (parts.port == usual_port(parts.scheme)) parts.port.clear();
  return parts;
}

std::optional<OriginParts> parts_of_header(std::string_view origin) {
  try {
    OriginParts parts = parts_of_origin(spelling_of(origin));
    if (!parts.scheme.empty()) return parts;
    return std::nullopt;
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

bool origin_fits(const OriginParts& pattern, const OriginParts& origin) {
  const std::string_view usual = usual_port(origin.scheme);
  const bool scheme = pattern.scheme.empty() ? !usual.empty() : pattern.scheme == origin.scheme;
  const bool host = pattern.host.starts_with('*') ? origin.host.ends_with(pattern.host.substr(1))
                                                  : pattern.host == origin.host;
  return scheme && host &&
         (pattern.port == "*" || pattern.port == origin.port ||
          (origin.port.empty() && pattern.port == usual));
}

}  // namespace

std::string parse_origin_pattern(std::string_view typed) {
  std::string text = spelling_of(typed);
  if (text == "*" || text == "null") return text;
  if (text.starts_with("file:")) return "file://";
  try {
    if (text.size() > kMaxOriginBytes) throw std::invalid_argument("it is over 2048 bytes long");
    if (text.substr(0, text.find_first_of("?#")).find_first_of(", ") != std::string::npos) {
      throw std::invalid_argument("give each origin apart, with no comma or space in it");
    }
    const OriginParts parts = parts_of_origin(text);
    return (parts.scheme.empty() ? "" : parts.scheme + "://") + parts.host +
           (parts.port.empty() ? "" : ":" + parts.port);
  } catch (const std::invalid_argument& cause) {
    throw std::invalid_argument(
        quote(typed.substr(0, 100)) +
        " is not an origin such as https://app.example.com: " + cause.what());
  }
}

bool is_listed_origin(const std::vector<std::string>& patterns, std::string_view origin) {
  const std::optional<OriginParts> parts = parts_of_header(origin);
  return std::any_of(patterns.begin(), patterns.end(), [&](const std::string& pattern) {
    if (pattern == "*" || pattern == origin) return true;
    // Some browsers name a file's page so, and others call it null.
    if (pattern == "null" || pattern == "file://") return origin == "file://";
    return parts && origin_fits(parts_of_origin(pattern), *parts);
  });
}

bool is_local_origin(std::string_view origin) {
  const std::optional<OriginParts> parts = parts_of_header(origin);
  if (!parts) return false;
  if (parts->scheme == "chrome-extension") return true;
  // Browsers take every name under localhost to be this machine, and ask no resolver.
  return is_loopback(parts->host) || parts->host.ends_with(".localhost");
}

}  // namespace framescope::api
