// Where Android differs from Linux: settings are system properties, and messages go to logcat.
#include <android/log.h>
#include <sys/system_properties.h>
#include <sys/utsname.h>

#include <array>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>

#include "core/platform.h"
#include "host/host.h"
#include "schema/android.h"

namespace framescope::core::platform {
namespace {

std::string system_property(const std::string& name) {
  std::array<char, PROP_VALUE_MAX> value{};
  __system_property_get(name.c_str(), value.data());
  return value.data();
}

std::string whole_setting(const char* variable) {
  std::string value;
  for (int part = 0; part < wire::kMostPropertyParts; ++part) {
    const std::string piece = system_property(wire::property_name(variable, part));
    value += piece;
    if (piece.size() < wire::kLeastContinuedBytes) break;
  }
  return value;
}

std::string_view copy_into(std::span<char> room, const std::string& text) {
  return {room.data(), text.copy(room.data(), room.size())};
}

}  // namespace

// Each is read once, so that it stays as an environment variable would.
const char* setting(const char* name) {
  static constinit std::mutex mutex;
  static auto* const known = new std::map<std::string, std::string>;
  const std::lock_guard lock(mutex);
  const auto [place, fresh] = known->try_emplace(name);
  if (fresh) place->second = whole_setting(name);
  return place->second.empty() ? nullptr : place->second.c_str();
}

void tell(std::initializer_list<std::string_view> parts) {
  std::array<char, 2048> line{};
  std::size_t size = 0;
  for (const std::string_view part : parts) {
    size += part.copy(line.data() + size, line.size() - 1 - size);
  }
  __android_log_write(ANDROID_LOG_WARN, "framescope", line.data());
}

// Every phone's own name is "localhost".
std::string_view host_name(std::span<char> room) {
  return copy_into(room, system_property("ro.product.model"));
}

std::string_view os_name(std::span<char> room) {
  utsname system{};
  uname(&system);
  return copy_into(room, "Android " + system_property("ro.build.version.release") + " (API " +
                             system_property("ro.build.version.sdk") + "), " + system.sysname +
                             " " + system.release + " " + system.machine);
}

// bionic runs no library's destructor functions at exit.
void on_exit(void (*last_words)()) { std::atexit(last_words); }

}  // namespace framescope::core::platform

namespace framescope::host {

std::string_view setting(const char* name) {
  const char* value = core::platform::setting(name);
  return value != nullptr ? value : "";
}

const char* why_no_helpers() {
  return "Shaders are not decompiled on Android, where an app may not start the helper program.";
}

}  // namespace framescope::host
