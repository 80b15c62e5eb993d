// Passes the battery's state to the agent, since SELinux keeps its files from apps.
#pragma once

#include <chrono>

#include "cli/android/adb.h"

namespace framescope::cli::android {

class BatteryFeed {
 public:
  explicit BatteryFeed(const Adb& adb) : adb_(adb) {}

  /// Asks the phone if it has not lately, so call it often. Throws PhoneLost.
  void update();

 private:
  const Adb& adb_;
  std::chrono::steady_clock::time_point next_;
  std::string told_;
};

}  // namespace framescope::cli::android
