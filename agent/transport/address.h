// Reads a server's address as users write it.
#pragma once

#include <string>
#include <string_view>
#include <variant>

namespace framescope::transport {

struct Address {
  /// Without the brackets of an IPv6 address.
  std::string host;
  std::string port;
  /// For the Host header.
  std::string authority;
  /// Of the ingest route, under any prefix.
  std::string path;
};

/// Takes [http://]HOST[:PORT][/PREFIX]. Without a port it is Framescope's own, or 80 after a
/// scheme. Gives the address, or what is wrong with it.
std::variant<Address, std::string_view> parse_address(std::string_view text);

}  // namespace framescope::transport
