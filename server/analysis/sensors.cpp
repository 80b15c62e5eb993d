// A sensor is told by its counter's name.
#include "analysis/sensors.h"

#include <algorithm>
#include <cmath>

#include "schema/protocol.h"

namespace framescope::analysis {
namespace {

constexpr std::string_view kSensorPrefix = "device/";
/// Many chips keep their last clock step for short bursts, so a limit a little under 100% is usual.
constexpr double kThrottledBelowPercent = 90;

struct SensorWords {
  std::string_view label;
  std::string_view unit;
};
constexpr std::array<SensorWords, wire::kSensorCounters.size()> kSensorWords{{
    {"Thermal state", ""},
    {"Temperature", "°C"},
    {"CPU clock", "MHz"},
    {"GPU clock", "MHz"},
    {"CPU clock limit", "%"},
    {"GPU clock limit", "%"},
    {"Battery", "%"},
    {"Power", "W"},
    {"Charging", ""},
}};
constexpr std::array<std::string_view, 7> kThermalStates = {
    "none", "light", "moderate", "severe", "critical", "emergency", "shutdown"};

bool tells_of_throttling(Sensor::Kind kind) {
  return kind == Sensor::kThermalState || kind == Sensor::kCpuLimit || kind == Sensor::kGpuLimit;
}

}  // namespace

std::optional<Sensor> Sensor::of_counter(std::string_view name) {
  std::uint8_t number = 0;
  if (name.size() > 2 && name[name.size() - 2] == '/' && name.back() >= '1' &&
      name.back() <= static_cast<char>('0' + wire::kMaxSensorNumber)) {
    number = static_cast<std::uint8_t>(name.back() - '0');
    name.remove_suffix(2);
  }
  const auto index = static_cast<std::size_t>(std::ranges::find(wire::kSensorCounters, name) -
                                              wire::kSensorCounters.begin());
  if (index == wire::kSensorCounters.size()) return std::nullopt;
  return Sensor{static_cast<Kind>(index), number};
}

std::string_view Sensor::kind_id() const {
  return wire::kSensorCounters.at(kind).substr(kSensorPrefix.size());
}

std::string Sensor::label() const {
  return std::string(kSensorWords.at(kind).label) +
         (number == 0 ? "" : " " + std::to_string(number));
}

std::string_view Sensor::unit() const { return kSensorWords.at(kind).unit; }

bool Sensor::throttles_at(double value) const {
  if (kind == kThermalState) return value >= 1;
  return tells_of_throttling(kind) && value < kThrottledBelowPercent;
}

std::map<Sensor, double> readings_of(const Frame& frame) {
  std::map<Sensor, double> readings;
  if (!frame.counters) return readings;
  const Counters::Places& places = *frame.counters->places;
  for (auto at = places.lower_bound(std::string(kSensorPrefix));
       at != places.end() && at->first.starts_with(kSensorPrefix); ++at) {
    const std::optional<Sensor> sensor = Sensor::of_counter(at->first);
    const double value = frame.counters->values[at->second];
    if (sensor && std::isfinite(value)) readings[*sensor] = value;
  }
  return readings;
}

std::map<Sensor, std::vector<ReadingChange>> reading_changes(Window frames) {
  std::map<Sensor, std::vector<ReadingChange>> all;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    if (index != 0 && frames[index]->counters == frames[index - 1]->counters) continue;
    const std::map<Sensor, double> readings = readings_of(*frames[index]);
    for (auto& [sensor, changes] : all) {
      if (!readings.contains(sensor) && !std::isnan(changes.back().value))
        changes.push_back({index, NAN});
    }
    for (const auto& [sensor, value] : readings) {
      std::vector<ReadingChange>& changes = all[sensor];
      if (changes.empty() || changes.back().value != value) changes.push_back({index, value});
    }
  }
  return all;
}

void Throttling::note(Sensor::Kind kind, double value) {
  double& held = worst.try_emplace(kind, value).first->second;
  held = kind == Sensor::kThermalState ? std::max(held, value) : std::min(held, value);
}

void Throttling::add(const std::map<Sensor, double>& readings) {
  bool known = false;
  bool throttled = false;
  for (const auto& [sensor, value] : readings) {
    known |= tells_of_throttling(sensor.kind);
    if (!sensor.throttles_at(value)) continue;
    throttled = true;
    note(sensor.kind, value);
  }
  known_frames += known ? 1 : 0;
  throttled_frames += throttled ? 1 : 0;
}

void Throttling::add(const Throttling& other) {
  known_frames += other.known_frames;
  throttled_frames += other.throttled_frames;
  for (const auto& [kind, value] : other.worst) note(kind, value);
}

std::string Throttling::causes() const {
  std::string text;
  for (const auto& [kind, value] : worst) {
    if (!text.empty()) text += ", ";
    const auto whole = static_cast<std::size_t>(std::clamp(value, 0.0, 100.0));
    if (kind == Sensor::kThermalState) {
      text += "thermal state ";
      text += kThermalStates[std::min(whole, kThermalStates.size() - 1)];
    } else {
      text += kind == Sensor::kCpuLimit ? "CPU" : "GPU";
      text += " clock limited to " + std::to_string(whole) + "%";
    }
  }
  return text;
}

}  // namespace framescope::analysis
