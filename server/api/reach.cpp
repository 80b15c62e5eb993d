// Chooses among the addresses of the machine.
#include "api/reach.h"

#include <map>

#include "api/admission.h"
#include "api/machine.h"
#include "schema/address.h"

namespace framescope::api {
namespace {

/// Lower is better. A container's bridge or a tunnel has no device, and is seldom a phone's way in.
int rank_of(const LocalAddress& local) {
  return (local.has_link ? 0 : 2) + (local.has_device ? 0 : 1);
}

void add_interfaces(bool ipv6, std::vector<Host>& hosts) {
  std::multimap<int, Host> ranked;
  for (const LocalAddress& each : local_addresses(ipv6)) {
    // An address with a zone is of no use on another machine.
    if (parse_ip(each.address)) ranked.emplace(rank_of(each), Host{each.address, each.adapter});
  }
  for (const auto& each : ranked) hosts.push_back(each.second);
}

}  // namespace

bool stays_on_this_machine(const std::string& host) {
  return is_loopback(wire::Address{host}.bracketed());
}

Reach reach_of(const std::string& host) {
  if (stays_on_this_machine(host)) return {host, {}};
  const bool with_ipv6 = parse_ip(host) == Ip{};
  if (host != "0.0.0.0" && !with_ipv6) return {host, {{host}}};
  Reach reach{"127.0.0.1", {}};
  add_interfaces(false, reach.remote);
  if (with_ipv6) add_interfaces(true, reach.remote);
  return reach;
}

std::string machine_name() {
  const std::string name = host_name();
  return wire::is_alphanumeric_or(".-", name) ? name : "";
}

}  // namespace framescope::api
