// Reads the address, and joins a TCP stream to the link that speaks over it.
#include "transport/socket_link.h"

#include <thread>

#include "core/arena.h"
#include "schema/address.h"
#include "transport/platform_sockets.h"
#include "transport/stream_link.h"

namespace framescope::transport {
namespace {

struct OwnedSocket {
  explicit OwnedSocket(const framescope_allocator& from) : allocator(from) {}
  static bool ready() { return true; }

  framescope_allocator allocator;
  tcp_stream tcp{};
};

void free_socket(void* user) {
  auto* owned = static_cast<OwnedSocket*>(user);
  tcp_stream_finish(&owned->tcp);
  core::destroy(owned->allocator, owned);
}

std::variant<wire::Address, std::string_view> parse_listening(std::string_view authority) {
  std::optional<wire::Address> address = wire::parse_authority(authority, wire::kDefaultDevicePort);
  if (!address || address->port == 0) return "it must look like listen://HOST:PORT";
  // Whoever connects is sent the recording, so other machines are let in only when asked for.
  if (address->host.empty()) address->host = "127.0.0.1";
  return std::move(*address);
}

}  // namespace

core::Link* open_socket_link(const framescope_options& options) {
  const std::string_view server = options.server;
  const bool listens = server.starts_with(kListenScheme);
  const auto parsed =
      listens ? parse_listening(server.substr(kListenScheme.size())) : wire::parse_address(server);
  const auto* address = std::get_if<wire::Address>(&parsed);
  if (address == nullptr) {
    core::platform::tell({"the server's address, ", server, ", is wrong: ",
                          *std::get_if<std::string_view>(&parsed), ". Nothing is recorded."});
    return nullptr;
  }
  auto* owned = core::create<OwnedSocket>(options.allocator, options.allocator);
  if (owned == nullptr) {
    core::platform::tell({"out of memory. Nothing is recorded."});
    return nullptr;
  }
  framescope_options plain = options;
  const std::string url = address->url();
  plain.server = url.c_str();
  const auto given = [](const char* text) { return text != nullptr ? text : ""; };
  if (!wire::unmet_pin(*address, given(options.fingerprint), given(options.ca_file))) {
    plain.fingerprint = plain.ca_file = nullptr;
  }
  core::Link* link = open_stream_link(
      {.stream = tcp_stream_start(&owned->tcp, address->host.c_str(), address->port, listens),
       .sleep = [](void*, std::int64_t ns) { std::this_thread::sleep_for(core::Nanoseconds(ns)); },
       .user = owned,
       .finish = free_socket},
      plain);
  if (link == nullptr) free_socket(owned);
  return link;
}

}  // namespace framescope::transport
