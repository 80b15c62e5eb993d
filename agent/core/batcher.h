// Cuts the facts into batches and segments, and sheds detail as the spool fills.
#pragma once

#include "core/collector.h"
#include "core/compressor.h"
#include "core/spool.h"
#include "core/tier_writer.h"

namespace framescope::core {

class Batcher final : private Collector::Sink {
 public:
  /// The largest message that it puts in a spool of this capacity.
  static std::size_t most_message_bytes(std::size_t spool_bytes, const Capacities& capacities);

  Batcher(Arena& arena, Registry& registry, Spool& spool, std::size_t buffer_bytes);

  Collector& collector() { return collector_; }
  const Targets& targets() const { return targets_; }
  /// Free for other use between calls.
  Builder& builder() { return builder_; }

  void set_thread_reporter(ThreadReporter* threads) { threads_ = threads; }
  /// Takes in what the thread reporter has learnt.
  void poll_threads();

  /// Spools a batch if its facts have waited long enough.
  void flush_when_due();
  void flush() override { spool_batch(false); }
  void flush_last();
  /// For a server that lacks the start of this segment.
  void end_segment() { segment_open_ = false; }

 private:
  void spool_batch(bool last);
  bool segment_is_full(Nanoseconds now) const;
  void start_segment(Nanoseconds now);
  /// Empty if the batch is too large.
  std::span<const std::uint8_t> encode(Nanoseconds now, bool last);
  void shed_draws(Nanoseconds now);
  void shed_passes(Nanoseconds now);
  void shed_rest();
  void note_loss(std::uint32_t context, Nanoseconds now, const Shed& shed);
  void forget_deleted_targets();

  Registry& registry_;
  Spool& spool_;
  Facts facts_;
  PresentationLog presentations_;
  ThreadReporter* threads_ = nullptr;
  Targets targets_;
  Collector collector_;
  std::span<std::uint8_t> compressed_;
  Builder builder_;
  TierWriter writer_;
  std::array<Compressor, 3> compressors_;
  /// Deleted in the previous batch, and kept since another context's passes may still name them.
  FixedList<framescope_target_id> deleted_;

  Nanoseconds last_flush_{};
  bool warned_of_names_ = false;
  bool segment_open_ = false;
  std::uint32_t segment_ = 0;
  std::uint32_t segment_batches_ = 0;
  Nanoseconds segment_began_{};
  std::size_t segment_inflated_bytes_ = 0;
  std::size_t segment_spooled_bytes_ = 0;
};

}  // namespace framescope::core
