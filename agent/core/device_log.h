// The device's readings and interruptions: reported by any thread, and sent with the next batch.
#pragma once

#include <framescope.h>

#include <array>
#include <atomic>

#include "core/names.h"
#include "core/platform.h"
#include "schema/facts_generated.h"
#include "schema/protocol.h"

namespace framescope::core {

struct Facts;

/// Nothing in it locks or allocates.
class DeviceLog {
 public:
  struct Interruption {
    wire::Interruption kind;
    framescope_stream_id stream;
    framescope_name_id text;
    Nanoseconds time;
  };

  /// A batch has each sensor's latest reading.
  void read(framescope_sensor sensor, std::uint32_t number, double value);
  /// Past 32 in one batch, it is counted as lost.
  void interrupt(const Interruption& interruption);

  // For the background thread.

  bool has_news() const { return news_.load(std::memory_order_relaxed); }
  /// What `facts` has no room for waits for the next batch. A segment starts with every reading.
  void report(Facts& facts, Names& names, Nanoseconds now, bool starts_segment);

 private:
  static constexpr std::size_t kNumbers = wire::kMaxSensorNumber + 1;
  enum class State : std::uint8_t { kEmpty, kWriting, kUnsent, kSent };

  struct Reading {
    std::atomic<double> value;
    std::atomic<State> state;
  };
  struct Slot {
    Interruption interruption;
    std::atomic<State> state;
  };

  void report_readings(Facts& facts, Names& names, Nanoseconds now, bool all);
  void report_interruptions(Facts& facts, const Names& names, Nanoseconds now);

  std::array<Reading, wire::kSensorCounters.size() * kNumbers> readings_{};
  std::array<Slot, 32> slots_{};
  std::atomic<std::uint32_t> lost_ = 0;
  std::atomic<bool> news_ = false;
};

}  // namespace framescope::core
