// Addresses as text. Asio's parser is not used: it takes zones, and on Windows ports too.
#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#endif

#include <array>

#include "api/machine.h"

namespace framescope::api {
namespace {

int family_of(std::size_t bytes) { return bytes == sizeof(in6_addr) ? AF_INET6 : AF_INET; }

}  // namespace

bool read_ip_text(const std::string& text, std::span<std::uint8_t> bytes) {
  return inet_pton(family_of(bytes.size()), text.c_str(), bytes.data()) == 1;
}

std::string ip_text(std::span<const std::uint8_t> bytes) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(family_of(bytes.size()), bytes.data(), text.data(), text.size());
  return text.data();
}

}  // namespace framescope::api
