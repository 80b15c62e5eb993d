// Empties the contexts' rings into facts, on the background thread.
#pragma once

#include <optional>

#include "core/facts.h"
#include "core/gpu_clock.h"
#include "core/registry.h"
#include "core/ring.h"

namespace framescope::core {

class Collector {
 public:
  /// Makes a batch of the facts, and clears them.
  class Sink {
   public:
    virtual void flush() = 0;

   protected:
    ~Sink() = default;
  };

  Collector(Arena& arena, const Registry& registry, Facts& facts, Targets& targets, Sink& sink);

  /// Reads all that is published. `slot` is below Capacities::contexts, and always the same for a
  /// ring.
  void drain(std::size_t slot, Ring& ring);
  /// Adds what a segment must know of the contexts that are open.
  void repeat_contexts();
  /// Whether there has been a pass or a present.
  bool has_drawn() const { return has_drawn_; }

 private:
  /// What the records so far say of the context that has a ring.
  struct Source {
    ContextFact context;
    /// Counted from the draws of the context's frame with this count.
    Tallies tallies;
    std::uint64_t frame;
    GpuClock gpu_clock;
    std::optional<TimerStatusFact> timer_status;
    /// The latest time in any of its records.
    Nanoseconds time;
  };

  void take(Source& source, const RecordHeader& header);
  void take_pass(Source& source, const Ring& ring, std::uint64_t position);
  void take(Source& source, const FrameRecord& frame);
  void take(Source& source, const TimingRecord& timing);
  void take(const Source& source, const EventRecord& event);
  void take(const SubmitRecord& record);
  void take(Source& source, const PacketTicksRecord& ticks);
  void take(const MarkRecord& record);
  void start_frame(Source& source, std::uint64_t frame);
  void note_loss(const Source& source, const Shed& shed);
  void make_room();

  const Registry& registry_;
  Facts& facts_;
  Targets& targets_;
  Sink& sink_;
  std::span<Source> sources_;
  bool has_drawn_ = false;
};

}  // namespace framescope::core
