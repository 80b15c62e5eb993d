// Turns what is wrong with an address into an error for the user.
#include "cli/address.h"

#include <stdexcept>

namespace framescope::cli {

Address parse_server(std::string_view text) {
  auto parsed = wire::parse_address(text);
  if (auto* address = std::get_if<Address>(&parsed)) return std::move(*address);
  throw std::invalid_argument("the server's address, \"" + std::string(text) +
                              "\", is wrong: " + std::string(std::get<std::string_view>(parsed)));
}

Address parse_listen(std::string_view text) {
  auto address = wire::parse_authority(text, std::nullopt);
  if (!address) {
    throw std::invalid_argument(
        "--listen must look like HOST:PORT, with a port up to 65535, not \"" + std::string(text) +
        "\"");
  }
  if (address->host.empty()) address->host = "127.0.0.1";
  return *address;
}

std::string parse_fingerprint(std::string_view text) {
  if (auto digits = wire::parse_fingerprint(text)) return std::move(*digits);
  throw std::invalid_argument("a fingerprint is the certificate's SHA-256, 64 hex digits, not \"" +
                              std::string(text) + "\"");
}

std::string percent_encode(std::string_view text) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  std::string encoded;
  for (const char c : text) {
    if (wire::is_alphanumeric_or("-_", {&c, 1})) {
      encoded += c;
    } else {
      const auto byte = static_cast<unsigned char>(c);
      encoded += {'%', kHex[byte >> 4U], kHex[byte & 15U]};
    }
  }
  return encoded;
}

}  // namespace framescope::cli
