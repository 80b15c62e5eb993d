// The machine on any POSIX system. Only Linux tells which adapters have a device.
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <pwd.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>

#include "api/machine.h"

namespace framescope::api {

std::vector<LocalAddress> local_addresses(bool ipv6) {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return {};
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> held(first, freeifaddrs);
  std::vector<LocalAddress> found;
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    std::array<char, NI_MAXHOST> text{};
    if (each->ifa_addr == nullptr || each->ifa_addr->sa_family != (ipv6 ? AF_INET6 : AF_INET) ||
        (each->ifa_flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP ||
        getnameinfo(each->ifa_addr, ipv6 ? sizeof(sockaddr_in6) : sizeof(sockaddr_in), text.data(),
                    text.size(), nullptr, 0, NI_NUMERICHOST) != 0) {
      continue;
    }
    std::error_code unknown;
    const auto device = std::filesystem::path("/sys/class/net") / each->ifa_name / "device";
    found.push_back({text.data(), each->ifa_name, (each->ifa_flags & IFF_RUNNING) != 0,
                     std::filesystem::exists(device, unknown)});
  }
  return found;
}

std::string host_name() {
  utsname system{};
  return uname(&system) == 0 ? system.nodename : "";
}

std::string user_name() {
  const passwd* user = getpwuid(geteuid());
  return user != nullptr ? user->pw_name : "";
}

std::uint64_t raise_file_limit(std::uint64_t wanted) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(wanted, files.rlim_max));
  setrlimit(RLIMIT_NOFILE, &files);
  return files.rlim_cur;
}

}  // namespace framescope::api
