// What the agent on a phone and `run --android` agree on: a socket, and how settings are spelt.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace framescope::wire {

/// An abstract socket, which `adb reverse` opens.
inline constexpr std::string_view kAndroidSocket = "framescope";

/// PROP_VALUE_MAX, less its zero.
inline constexpr std::size_t kMostPropertyBytes = 91;
/// A part this long goes on in the next. It leaves room to end between two UTF-8 characters.
inline constexpr std::size_t kLeastContinuedBytes = 88;
inline constexpr int kMostPropertyParts = 16;

/// `run` keeps this one up to date with three whole numbers: the battery's level in percent, its
/// temperature in tenths of a degree, and 1 on a charger or else 0.
inline constexpr const char* kBatteryVariable = "FRAMESCOPE_BATTERY";

/// FRAMESCOPE_GPU_TIMING is debug.framescope.gpu_timing, and its later parts add ".1", ".2" and so
/// on.
inline std::string property_name(std::string_view variable, int part) {
  std::string name = "debug.framescope.";
  for (const char c : variable.substr(variable.find('_') + 1)) {
    name += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return part == 0 ? name : name + "." + std::to_string(part);
}

}  // namespace framescope::wire
