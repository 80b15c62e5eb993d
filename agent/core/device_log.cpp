// Readings become counters, and interruptions events.
#include "core/device_log.h"

#include <cmath>

#include "core/facts.h"

namespace framescope::core {

void DeviceLog::read(framescope_sensor sensor, std::uint32_t number, double value) {
  const auto kind = static_cast<std::size_t>(sensor);
  if (kind >= wire::kSensorCounters.size() || number >= kNumbers) return;
  Reading& reading = readings_[kind * kNumbers + number];
  const double before = reading.value.exchange(value);
  const bool same = before == value || (std::isnan(before) && std::isnan(value));
  if (same && reading.state != State::kEmpty) return;
  reading.state = State::kUnsent;
  news_ = true;
}

void DeviceLog::interrupt(const Interruption& interruption) {
  for (Slot& slot : slots_) {
    State empty = State::kEmpty;
    if (!slot.state.compare_exchange_strong(empty, State::kWriting)) continue;
    slot.interruption = interruption;
    slot.state = State::kUnsent;
    news_ = true;
    return;
  }
  ++lost_;
}

void DeviceLog::report(Facts& facts, Names& names, Nanoseconds now, bool starts_segment) {
  if (!news_.exchange(false) && !starts_segment) return;
  report_readings(facts, names, now, starts_segment);
  report_interruptions(facts, names, now);
}

void DeviceLog::report_readings(Facts& facts, Names& names, Nanoseconds now, bool all) {
  for (std::size_t index = 0; index < readings_.size(); ++index) {
    Reading& reading = readings_[index];
    if (reading.state != State::kUnsent && !(all && reading.state == State::kSent)) continue;
    if (facts.counters.room() == 0) {
      reading.state = State::kUnsent;
      news_ = true;
      continue;
    }
    std::array<char, 32> name{};
    std::size_t size = wire::kSensorCounters[index / kNumbers].copy(name.data(), name.size() - 2);
    if (index % kNumbers != 0) {
      name[size++] = '/';
      name[size++] = static_cast<char>('0' + index % kNumbers);
    }
    reading.state = State::kSent;
    const framescope_name_id id = names.intern({name.data(), size});
    if (id != 0) facts.counters.push({id, now, reading.value});
  }
}

void DeviceLog::report_interruptions(Facts& facts, const Names& names, Nanoseconds now) {
  static constexpr std::array<std::string_view, 5> kNames = {"", "Suspend", "Resume", "Rotation",
                                                             "Surface lost"};
  for (Slot& slot : slots_) {
    if (slot.state != State::kUnsent) continue;
    if (facts.events.room() == 0) {
      news_ = true;
      return;
    }
    const auto [kind, stream, text, time] = slot.interruption;
    slot.state = State::kEmpty;
    facts.events.push({0, time, wire::Severity::Note, kNames[static_cast<std::size_t>(kind)],
                       names.text(text), kind, stream});
  }
  if (lost_ > 0 && facts.losses.size() < facts.rare_rows) {
    facts.losses.push({0, now, wire::LossCause::BufferFull, {.others = lost_.exchange(0)}});
  }
}

}  // namespace framescope::core
