// A batch's facts as checked rows, with deltas summed and packed lists split.
#pragma once

#include <array>
#include <stdexcept>
#include <utility>
#include <vector>

#include "analysis/timeline_facts.h"

namespace framescope::analysis {

/// A producer broke the protocol. The message says how.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// No time or duration passes this, 9 years, so sums of a few cannot overflow.
inline constexpr Nanoseconds kMaxTime{std::int64_t{1} << 58};
/// No frame, pass or batch number passes this, so each is exact in JSON.
inline constexpr std::int64_t kMaxNumber = std::int64_t{1} << 52;

struct Target {
  TargetId id{};
  wire::TargetKind kind{};
  std::string label;
  std::string format;
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint32_t layers = 1;
  std::uint32_t levels = 1;
  std::uint32_t samples = 1;
  std::uint64_t bytes = 0;
  StreamId stream{};
  TargetId replaces{};

  bool operator==(const Target&) const = default;
  static void fields(auto& self, auto& io) {
    io(self.id, self.kind, self.label, self.format, self.width, self.height, self.layers,
       self.levels, self.samples, self.bytes, self.stream, self.replaces);
  }
};

struct StreamInfo {
  StreamId id{};
  std::string name;
  std::string api;
  std::string renderer;
  /// Frames presented, lost ones included; 0 until the last batch.
  FrameNumber presented = 0;
};

struct Tallies {
  static constexpr std::size_t kCount = static_cast<std::size_t>(wire::Tally::MAX) + 1;
  static constexpr std::uint64_t bit(wire::Tally tally) {
    return std::uint64_t{1} << static_cast<unsigned>(tally);
  }

  std::uint64_t known = 0;
  std::array<std::uint64_t, kCount> values{};

  [[nodiscard]] std::optional<std::uint64_t> get(wire::Tally tally) const {
    if ((known & bit(tally)) == 0) return std::nullopt;
    return values[static_cast<std::size_t>(tally)];
  }
  bool operator==(const Tallies&) const = default;
};

struct TalliesRow {
  ContextId context{};
  Nanoseconds time{};
  std::shared_ptr<const Tallies> tallies;
};

struct PresentRow {
  StreamId stream{};
  ContextId context{};
  FrameNumber number = 0;
  Nanoseconds end{};
  Nanoseconds frame{};
  Nanoseconds present{};
  Nanoseconds cpu{};
  /// The context's passes since its previous present are `first_pass` to `next_pass - 1`.
  PassNumber first_pass = 0;
  PassNumber next_pass = 0;
  bool times_only = false;
  std::shared_ptr<const Tallies> tallies;
  bool captured = false;
  ThreadId thread{};
  bool interrupted = false;
};

struct TimerStatus {
  ContextId context{};
  Nanoseconds time{};
  wire::TimerMethod method{};
  Text reason;
  std::uint32_t sweep = 0;
  std::uint32_t passes_left = 0;
};

struct TimingRow {
  ContextId context{};
  PassNumber pass = 0;
  wire::TimerMethod method{};
  wire::Reading reading{};
  /// On the GPU's clock.
  std::int64_t gpu_begin_ns = 0;
  Nanoseconds duration{};
};

struct CounterRow {
  NameId name{};
  Nanoseconds time{};
  double value = 0;
};

struct Event {
  Nanoseconds time{};
  wire::Severity severity{};
  Text name;
  Text text;
  ContextId context{};
  bool interruption = false;
};

struct SpanRow {
  ContextId context{};
  NameId name{};
  Nanoseconds begin{};
  Nanoseconds duration{};
  std::uint8_t depth = 0;
  wire::SpanKind kind{};
  ThreadId thread{};
};

struct Deletion {
  TargetId target{};
  ContextId context{};
  PassNumber next_pass = 0;
};

/// What stays the same when a pass repeats. Equal forms in a segment are one object.
struct PassForm {
  wire::PassKind kind{};
  NameId label{};
  NameId key{};
  std::vector<wire::Attachment> attachments;
  std::vector<TargetId> reads;
  std::vector<NameId> groups;
  /// One for each attachment, or none.
  std::vector<wire::AttachmentOps> ops = {};
};

struct PassCounts {
  std::uint64_t draws = 0;
  std::uint64_t unknown_draws = 0;
  std::uint64_t clears = 0;
  std::uint64_t dispatches = 0;
  std::uint64_t vertices = 0;
};

/// Where a pass's draws are: rows of one batch's draw tier.
struct DrawRows {
  Sequence sequence = 0;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

struct PassRow {
  ContextId context{};
  PassNumber number = 0;
  std::shared_ptr<const PassForm> form;
  bool resumed = false;
  bool draws_shed = false;
  bool reads_unknown = false;
  Nanoseconds begin{};
  Nanoseconds cpu{};
  PassCounts counts;
  DrawRows draws;
};

class DrawBatch;

struct Facts {
  Sequence sequence = 0;
  SegmentNumber segment = 0;
  /// When the agent closed the batch.
  Nanoseconds time{};

  std::vector<std::pair<NameId, Text>> names;
  std::vector<Target> targets;
  std::vector<StreamInfo> streams;
  std::vector<std::pair<ContextId, Text>> contexts;
  std::vector<std::pair<std::string, std::string>> properties;
  /// In order of time.
  std::vector<PresentRow> presents;
  /// The rows that close no frame.
  std::vector<TalliesRow> loose_tallies;
  std::vector<TimerStatus> timer_statuses;
  std::vector<TimingRow> timings;
  std::vector<CounterRow> counters;
  std::vector<Event> events;
  /// Why the agent last shed something, if it did in this batch.
  std::optional<wire::LossCause> loss;
  std::vector<PassRow> passes;
  std::vector<SpanRow> spans;
  std::vector<Deletion> deletions;
  /// The targets that were read back or invalidated outside any pass.
  std::vector<TargetId> accessed;
  TimelineFacts timeline;
  /// Null when the batch has none, or they were not asked for.
  std::shared_ptr<const DrawBatch> draws;
};

}  // namespace framescope::analysis
