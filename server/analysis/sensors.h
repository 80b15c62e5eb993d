// The device's readings, which travel as counters: their names, and what they say of throttling.
#pragma once

#include <map>
#include <vector>

#include "analysis/frame.h"

namespace framescope::analysis {

struct Sensor {
  /// In the order of wire::kSensorCounters.
  enum Kind : std::uint8_t {
    kThermalState,
    kTemperature,
    kCpuClock,
    kGpuClock,
    kCpuLimit,
    kGpuLimit,
    kBattery,
    kPower,
    kCharging
  };

  Kind kind{};
  /// From 1 where there are several, and else 0.
  std::uint8_t number = 0;

  /// Nothing for a program's own counter.
  static std::optional<Sensor> of_counter(std::string_view name);
  /// Such as "cpu_clock".
  [[nodiscard]] std::string_view kind_id() const;
  /// Such as "CPU clock 2".
  [[nodiscard]] std::string label() const;
  /// Empty for the thermal state and for charging.
  [[nodiscard]] std::string_view unit() const;
  /// Whether this reading means that the system is holding the device back.
  [[nodiscard]] bool throttles_at(double value) const;

  auto operator<=>(const Sensor&) const = default;
  static void fields(auto& self, auto& io) { io(self.kind, self.number); }
};

/// Each sensor's latest reading as the frame ended.
std::map<Sensor, double> readings_of(const Frame& frame);

struct ReadingRange {
  double min = 0;
  double max = 0;

  void widen(const ReadingRange& other) {
    min = std::min(min, other.min);
    max = std::max(max, other.max);
  }
  static void fields(auto& self, auto& io) { io(self.min, self.max); }
};

/// A reading that holds from one frame of some on. NaN says that it is no longer known.
struct ReadingChange {
  std::size_t index = 0;
  double value = 0;

  static void fields(auto& self, auto& io) { io(self.index, self.value); }
};

/// With indexes into `frames`, rising.
std::map<Sensor, std::vector<ReadingChange>> reading_changes(Window frames);

/// How far the system held the device back during some frames.
struct Throttling {
  /// The frames that had a thermal state or a clock limit, and those of them that were throttled.
  std::int64_t known_frames = 0;
  std::int64_t throttled_frames = 0;
  /// The worst reading of each kind that meant throttling.
  std::map<Sensor::Kind, double> worst;

  void add(const std::map<Sensor, double>& readings);
  void add(const Throttling& other);
  /// Such as "thermal state severe, GPU clock limited to 60%".
  [[nodiscard]] std::string causes() const;

  static void fields(auto& self, auto& io) {
    io(self.known_frames, self.throttled_frames, self.worst);
  }

 private:
  void note(Sensor::Kind kind, double value);
};

}  // namespace framescope::analysis
