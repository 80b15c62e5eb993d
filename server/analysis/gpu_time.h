// Holds GPU readings until their frames want them, judges them, and works out a frame's GPU time.
#pragma once

#include <unordered_map>

#include "analysis/frame.h"

namespace framescope::analysis {

/// A pass row that was given to a frame.
struct Part {
  PassRow row;
  /// Done by a context that does not present.
  bool shared = false;
  /// Within the present's own range of pass numbers, rather than brought in from elsewhere.
  bool own = true;
  /// Its place in Frame::passes, once there.
  std::uint32_t index = 0;
};

/// A frame's work, as far as timing cares.
struct FrameWork {
  PresentRow present;
  /// In the order they began.
  std::vector<Part> parts;
  /// The numbers in the present's range that went to other streams, rising.
  std::vector<PassNumber> given_away;
  /// The presenting context's, at the present.
  std::optional<TimerStatus> status;
};

class GpuReadings {
 public:
  /// How late a reading may be, with a margin for the batch that carries it.
  static constexpr Nanoseconds kLatest = std::chrono::milliseconds(2250);

  void add(const Facts& facts);
  /// Forgets the readings that came before batch `sequence`, and contexts silent since.
  void forget_before(Sequence sequence);

  /// The context's status at `time`. Ask in order of time.
  std::optional<TimerStatus> status_at(ContextId context, Nanoseconds time);
  /// Whether every reading that can be expected for the frame is in, at the time `now`.
  [[nodiscard]] bool complete(const FrameWork& work, Nanoseconds now) const;
  /// Sets the GPU times, timer and run of `frame`, whose passes were made from `work`.
  void apply(const FrameWork& work, Frame& frame) const;

 private:
  static constexpr std::size_t kMaxHeld = 4U << 20;

  struct Held {
    TimingRow row;
    Sequence sequence = 0;
    Nanoseconds arrived{};
  };
  struct Context {
    std::map<PassNumber, Held> readings;
    std::multimap<Nanoseconds, TimerStatus> statuses;
    /// Of its latest good reading.
    wire::TimerMethod method{};
    bool has_reported = false;
    Measured first_pass;
    Sequence last_heard = 0;
  };
  class Judge;

  [[nodiscard]] const Context& context(ContextId id) const;
  [[nodiscard]] bool expects_readings(ContextId id, const std::optional<TimerStatus>& status,
                                      Nanoseconds now) const;

  std::unordered_map<ContextId, Context> contexts_;
  std::size_t held_ = 0;
};

}  // namespace framescope::analysis
