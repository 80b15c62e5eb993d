// Reads the phone's sensors each second, on a thread of its own: asking the thermal service is a
// call to another process, which neither the app nor the sending should wait for.
#include <dlfcn.h>
#include <sys/system_properties.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <thread>

#include "android/sensor_files.h"
#include "core/platform.h"
#include "host/host.h"
#include "schema/android.h"

namespace framescope::android {
namespace {

/// <android/thermal.h>, which came with Android 11.
class ThermalService {
 public:
  ThermalService() {
    void* library = dlopen("libandroid.so", RTLD_NOW);
    if (library == nullptr) return;
    auto* acquire = reinterpret_cast<void* (*)()>(dlsym(library, "AThermal_acquireManager"));
    ask_ = reinterpret_cast<int (*)(void*)>(dlsym(library, "AThermal_getCurrentThermalStatus"));
    if (acquire != nullptr && ask_ != nullptr) manager_ = acquire();
  }

  /// From 0 for none to 6 for shutdown; negative if unknown.
  [[nodiscard]] int status() const { return manager_ != nullptr ? ask_(manager_) : -1; }

 private:
  void* manager_ = nullptr;
  int (*ask_)(void*) = nullptr;
};

std::string battery_from_run() {
  std::array<char, PROP_VALUE_MAX> value{};
  __system_property_get(wire::property_name(wire::kBatteryVariable, 0).c_str(), value.data());
  return value.data();
}

constinit std::atomic<bool> exiting = false;

void read_sensors(void* handle) {
  auto* recording = static_cast<framescope_recording*>(handle);
  const ThermalService thermal;
  SensorFiles files("/sys");
  // The system's libraries are taken down after this has run.
  std::atexit([] { exiting = true; });
  std::vector<SensorReading> before;
  for (; !exiting; std::this_thread::sleep_for(std::chrono::seconds(1))) {
    std::vector<SensorReading> readings = files.read(battery_from_run());
    if (const int status = thermal.status(); status >= 0) {
      readings.push_back({FRAMESCOPE_SENSOR_THERMAL_STATE, 0, static_cast<double>(status)});
    }
    for (const SensorReading& old : before) {
      const auto is_same = [&](const SensorReading& each) {
        return each.sensor == old.sensor && each.number == old.number;
      };
      if (std::none_of(readings.begin(), readings.end(), is_same)) {
        framescope_sensor_reading(recording, old.sensor, old.number, NAN);
      }
    }
    for (const SensorReading& reading : readings) {
      framescope_sensor_reading(recording, reading.sensor, reading.number, reading.value);
    }
    before = std::move(readings);
  }
}

}  // namespace
}  // namespace framescope::android

void framescope::host::recording_used(framescope_recording* recording) {
  static constinit std::atomic<bool> started = false;
  static constinit core::platform::Thread thread;
  if (recording == nullptr || started.exchange(true) || setting("FRAMESCOPE_SENSORS") == "off")
    return;
  const auto body = [](void* handle) {
    try {
      android::read_sensors(handle);
    } catch (const std::bad_alloc&) {
      core::platform::tell({"out of memory, so the phone's sensors are no longer read."});
    }
  };
  thread.start(body, recording);
}
