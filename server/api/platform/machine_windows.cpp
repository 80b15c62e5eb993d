// The machine on Windows. The program's manifest makes its narrow strings UTF-8.
#include <winsock2.h>
#include <ws2tcpip.h>
// It needs the two above.
#include <iphlpapi.h>

#include <array>
#include <filesystem>

#include "api/machine.h"

namespace framescope::api {
namespace {

/// Empty if they cannot be had.
std::vector<IP_ADAPTER_ADDRESSES> adapters_of(ULONG family) {
  constexpr ULONG kFlags = GAA_FLAG_INCLUDE_GATEWAYS | GAA_FLAG_SKIP_ANYCAST |
                           GAA_FLAG_SKIP_MULTICAST | GAA_FLAG_SKIP_DNS_SERVER;
  std::vector<IP_ADAPTER_ADDRESSES> room;
  ULONG size = 16U << 10;
  ULONG result = ERROR_BUFFER_OVERFLOW;
  while (result == ERROR_BUFFER_OVERFLOW) {
    room.resize(size / sizeof(IP_ADAPTER_ADDRESSES) + 1);
    result = GetAdaptersAddresses(family, kFlags, nullptr, room.data(), &size);
  }
  if (result != NO_ERROR) room.clear();
  return room;
}

std::string text_of_socket_address(const sockaddr& address) {
  if (address.sa_family == AF_INET) {
    const in_addr& four = reinterpret_cast<const sockaddr_in&>(address).sin_addr;
    return ip_text({reinterpret_cast<const std::uint8_t*>(&four), sizeof four});
  }
  const auto& six = reinterpret_cast<const sockaddr_in6&>(address);
  return ip_text(six.sin6_addr.s6_addr) +
         (six.sin6_scope_id == 0 ? "" : "%" + std::to_string(six.sin6_scope_id));
}

}  // namespace

std::vector<LocalAddress> local_addresses(bool ipv6) {
  const std::vector<IP_ADAPTER_ADDRESSES> adapters = adapters_of(ipv6 ? AF_INET6 : AF_INET);
  std::vector<LocalAddress> found;
  for (auto* each = adapters.empty() ? nullptr : adapters.data(); each; each = each->Next) {
    if (each->OperStatus != IfOperStatusUp || each->IfType == IF_TYPE_SOFTWARE_LOOPBACK) continue;
    for (auto* own = each->FirstUnicastAddress; own != nullptr; own = own->Next) {
      // A virtual machine's switch passes for Ethernet, but has no gateway.
      found.push_back({text_of_socket_address(*own->Address.lpSockaddr),
                       std::filesystem::path(each->FriendlyName).string(), true,
                       each->FirstGatewayAddress != nullptr});
    }
  }
  return found;
}

std::string host_name() {
  std::array<char, 256> name{};
  auto size = static_cast<DWORD>(name.size());
  return GetComputerNameExA(ComputerNameDnsHostname, name.data(), &size) ? name.data() : "";
}

std::string user_name() {
  std::array<wchar_t, 257> name{};
  auto size = static_cast<DWORD>(name.size());
  return GetUserNameW(name.data(), &size) ? std::filesystem::path(name.data()).string() : "";
}

// A process may have sixteen million handles.
std::uint64_t raise_file_limit(std::uint64_t wanted) { return wanted; }

}  // namespace framescope::api
