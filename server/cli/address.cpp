// Parses and formats addresses.
#include "cli/address.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>
#include <stdexcept>

#include "schema/protocol.h"

namespace framescope::cli {
namespace {

bool made_of_alphanumerics_and(std::string_view text, std::string_view others) {
  return std::all_of(text.begin(), text.end(), [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           others.find(c) != std::string_view::npos;
  });
}

std::optional<Address> parse_authority(std::string_view text,
                                       std::optional<std::uint16_t> default_port) {
  const bool bracketed = text.starts_with('[');
  const std::size_t host_end = text.find(bracketed ? ']' : ':');
  if (bracketed && host_end == std::string_view::npos) return {};
  const std::string_view host = bracketed ? text.substr(1, host_end - 1) : text.substr(0, host_end);
  if (!made_of_alphanumerics_and(host, bracketed ? ":." : ".-_")) return {};

  text.remove_prefix(host.size() + (bracketed ? 2 : 0));
  if (text.empty() && default_port) return Address{std::string(host), *default_port};
  if (!text.starts_with(':')) return {};
  std::uint16_t port = 0;
  const auto read = std::from_chars(text.data() + 1, text.data() + text.size(), port);
  if (read.ec != std::errc{} || read.ptr != text.data() + text.size()) return {};
  return Address{std::string(host), port};
}

}  // namespace

std::string Address::authority() const {
  return (host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" +
         std::to_string(port);
}

std::string Address::link(const std::string& recording) const {
  return url() + "/recordings/" + recording;
}

std::string Address::capture_link(const std::string& capture) const {
  return url() + "/captures/" + capture;
}

Address parse_server(std::string_view text) {
  constexpr std::string_view kScheme = "http://";
  constexpr std::uint16_t kHttpPort = 80;
  if (text.starts_with("https://")) {
    throw std::invalid_argument("this version speaks http only, not " + std::string(text));
  }
  const bool has_scheme = text.starts_with(kScheme);
  std::string_view authority = text.substr(has_scheme ? kScheme.size() : 0);
  if (authority.ends_with('/')) authority.remove_suffix(1);
  const auto address = parse_authority(authority, has_scheme ? kHttpPort : wire::kDefaultPort);
  if (!address || address->host.empty() || address->port == 0) {
    throw std::invalid_argument("the server's address must look like http://HOST:PORT, not \"" +
                                std::string(text) + "\"");
  }
  return *address;
}

Address parse_listen(std::string_view text) {
  auto address = parse_authority(text, std::nullopt);
  if (!address) {
    throw std::invalid_argument(
        "--listen must look like HOST:PORT, with a port up to 65535, not \"" + std::string(text) +
        "\"");
  }
  if (address->host.empty()) address->host = "127.0.0.1";
  return *address;
}

std::string percent_encode(std::string_view text) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  std::string encoded;
  for (const char c : text) {
    if (made_of_alphanumerics_and({&c, 1}, "-_")) {
      encoded += c;
    } else {
      const auto byte = static_cast<unsigned char>(c);
      encoded += {'%', kHex[byte >> 4U], kHex[byte & 15U]};
    }
  }
  return encoded;
}

}  // namespace framescope::cli
