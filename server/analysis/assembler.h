// Makes frames of facts. It remembers only the last minute or so, so that it can start at any
// segment and make the same frames as it did from the recording's start.
#pragma once

#include "analysis/outside_uses.h"
#include "analysis/pass_router.h"

namespace framescope::analysis {

class Assembler {
 public:
  /// Takes only what later batches rely on, from a batch whose own frames are not wanted.
  void skim(const Facts& facts);
  /// Returns the frames that settled: those for which nothing more can come. Each stream's are in
  /// order.
  std::vector<Frame> add(const Facts& facts);
  /// Returns the frames still waiting, as they stand, for when no batch follows.
  std::vector<Frame> finish();

  /// The segment of the stream's oldest unsettled frame, or else the current one.
  [[nodiscard]] SegmentNumber open_segment(StreamId stream) const;
  /// Starting again from this batch would make every frame still to come.
  [[nodiscard]] Sequence needed_from() const;
  [[nodiscard]] std::int64_t never_presented() const { return router_.never_presented(); }
  std::int64_t take_never_presented(Sequence before) {
    return router_.take_never_presented(before);
  }

 private:
  struct Unsettled {
    FrameWork work;
    SegmentNumber segment = 0;
    Sequence sequence = 0;
    Sequence first_sequence = 0;
    bool after_gap = false;
    std::vector<TargetId> deleted;
  };
  struct Stream {
    std::deque<Unsettled> frames;
    FrameNumber settled = 0;
    /// The end of the last settled frame.
    Nanoseconds settled_end = -kMaxTime;
    /// The batch of its last present.
    Sequence sequence = 0;
    /// How many deletions it has been told of, counting those dropped from the log.
    std::uint64_t deletions = 0;
  };
  struct Named {
    Text name;
    Sequence sequence = 0;
  };

  void begin_segment(const Facts& facts);
  void log(const Facts& facts);
  void present(const PresentRow& row);
  [[nodiscard]] bool ready(const Unsettled& frame) const;
  std::vector<Frame> settle(bool all);
  Frame make_frame(Unsettled& unsettled, Stream& stream);
  void make_passes(FrameWork& work, Frame& frame);
  void find_outside_uses(Frame& frame) const;
  void attach_logs(Nanoseconds after, Frame& frame);

  Dictionary dictionary_;
  PassRouter router_;
  GpuReadings readings_;
  OutsideUses outside_;
  std::map<StreamId, Stream> streams_;
  std::map<StreamId, Text> apis_;
  std::unordered_map<ContextId, Named> context_names_;

  // Facts that go to frames by time, in every stream.
  std::multimap<Nanoseconds, SpanRow> spans_;
  std::multimap<Nanoseconds, CounterRow> counters_;
  std::multimap<Nanoseconds, Event> events_;
  std::deque<Deletion> deletions_;
  std::uint64_t dropped_deletions_ = 0;
  /// How many more of these may be copied into frames in this segment.
  std::size_t copies_left_ = 0;

  /// The first batch of each recent segment.
  std::deque<Sequence> segment_starts_;
  SegmentNumber segment_ = 0;
  Sequence sequence_ = 0;
  /// The batch that followed the last lost ones.
  Sequence after_gap_ = 0;
  Nanoseconds now_{};
  Loss shed_{};
  ClockSteps steps_;

  /// Unsettled frames plus their passes.
  std::size_t unsettled_ = 0;
};

}  // namespace framescope::analysis
