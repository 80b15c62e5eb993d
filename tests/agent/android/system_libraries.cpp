// Stands in for what the layers take from libc, liblog and libandroid.
#include <android/log.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/system_properties.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "phone_files.h"

namespace framescope::android::test {

std::string phone_path(const std::string& name) {
  const char* folder = std::getenv("PHONE");
  return std::string(folder != nullptr ? folder : ".") + "/" + name;
}

std::string phone_file(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(phone_path(name)).rdbuf();
  return text.str();
}

std::string debug_layers(const char* setting, const std::string& package) {
  const bool enabled = phone_file("settings/enable_gpu_debug_layers") == "1" &&
                       phone_file("settings/gpu_debug_app") == package;
  return enabled ? phone_file(std::string("settings/") + setting) : "";
}

void fail(const std::string& why) {
  std::ofstream(phone_path("log/crash"), std::ios::app) << why << std::endl;
  _exit(1);
}

}  // namespace framescope::android::test

namespace test = framescope::android::test;

int __system_property_get(const char* name, char* value) {
  const std::size_t size =
      test::phone_file(std::string("properties/") + name).copy(value, PROP_VALUE_MAX - 1);
  value[size] = '\0';
  return static_cast<int>(size);
}

int __android_log_write(int /*prio*/, const char* tag, const char* text) {
  std::ofstream(test::phone_path(std::string("log/") + tag), std::ios::app) << text << std::endl;
  return 1;
}

extern "C" void* AThermal_acquireManager() {
  static int manager = 0;
  return &manager;
}

extern "C" int AThermal_getCurrentThermalStatus(void* /*manager*/) {
  const std::string status = test::phone_file("thermal");
  return status.empty() ? -1 : std::stoi(status);
}

// Abstract names are the whole machine's, and each stand-in phone needs its own.
extern "C" int connect(int fd, const sockaddr* addr, socklen_t len) {
  const auto* given = reinterpret_cast<const sockaddr_un*>(addr);
  const std::size_t size = len - offsetof(sockaddr_un, sun_path);
  if (addr->sa_family != AF_UNIX || given->sun_path[0] != '\0' ||
      test::phone_file("reversed/localabstract:" + std::string(given->sun_path + 1, size - 1))
          .empty()) {
    errno = ECONNREFUSED;
    return -1;
  }
  sockaddr_un adbd{.sun_family = AF_UNIX, .sun_path = {}};
  test::phone_path("adbd").copy(adbd.sun_path, sizeof adbd.sun_path - 1);
  return static_cast<int>(syscall(SYS_connect, fd, &adbd, sizeof adbd));
}
