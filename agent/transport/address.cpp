// The address parser.
#include "transport/address.h"

#include <algorithm>
#include <charconv>

#include "schema/protocol.h"

namespace framescope::transport {

std::variant<Address, std::string_view> parse_address(std::string_view text) {
  if (std::any_of(text.begin(), text.end(), [](unsigned char c) {
        return c <= ' ' || c >= 0x7f || c == '@' || c == '?' || c == '#';
      })) {
    return "it must look like http://HOST:PORT";
  }
  Address address;
  address.port = std::to_string(wire::kDefaultPort);
  if (const std::size_t mark = text.find("://"); mark != std::string_view::npos) {
    std::string scheme(text.substr(0, mark));
    for (char& letter : scheme) letter |= ' ';
    if (scheme != "http" && scheme != "ws") return "only http:// addresses are supported";
    text.remove_prefix(mark + 3);
    address.port = "80";
  }
  std::string_view host = text.substr(0, text.find('/'));
  std::string_view prefix = text.substr(host.size());
  while (prefix.ends_with('/')) prefix.remove_suffix(1);
  address.authority = host;
  address.path = std::string(prefix) + wire::kIngestPath;

  if (const std::size_t colon = host.rfind(':');
      colon != std::string_view::npos && !host.ends_with(']')) {
    const std::string_view digits = host.substr(colon + 1);
    std::uint16_t port = 0;
    const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), port);
    if (parsed.ptr != digits.data() + digits.size() || port == 0) {
      return "its port must be a number from 1 to 65535";
    }
    address.port = digits;
    host = host.substr(0, colon);
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty()) return "it names no host";
  address.host = host;
  return address;
}

}  // namespace framescope::transport
