// What the server asks of the system that it runs on. It is in platform/.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace framescope::api {

struct LocalAddress {
  /// As text. It may have a zone.
  std::string address;
  std::string adapter;
  bool has_link = false;
  /// Not so a container's bridge or a tunnel.
  bool has_device = false;
};

/// Of the adapters that are up, but for loopback.
std::vector<LocalAddress> local_addresses(bool ipv6);

/// These two are empty if unknown.
std::string host_name();
std::string user_name();

/// Raises the process's limit on open files and sockets towards `wanted`, and returns it.
std::uint64_t raise_file_limit(std::uint64_t wanted);

/// `bytes` has 4 for IPv4, and 16 for IPv6. The text is of the standard form, with no zone or port.
bool read_ip_text(const std::string& text, std::span<std::uint8_t> bytes);
std::string ip_text(std::span<const std::uint8_t> bytes);

}  // namespace framescope::api
