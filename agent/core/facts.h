// The facts of the batch being gathered, as rows in lists of fixed capacity.
#pragma once

#include "core/arena.h"
#include "core/records.h"
#include "core/targets.h"

namespace framescope::core {

struct ContextFact {
  std::uint32_t id;
  framescope_name_id name;
  framescope_name_id queue;
};

struct PresentFact {
  framescope_stream_id stream;
  std::uint32_t context;
  std::uint64_t number;
  Nanoseconds end;
  Nanoseconds frame;
  Nanoseconds present;
  Nanoseconds cpu;
  framescope_pass_id next_pass;
  std::uint32_t passes;
  std::uint32_t tallies_row;
  std::uint32_t thread;
  wire::Detail detail;
  bool captured;
  bool interrupted;
};

struct TalliesFact {
  std::uint32_t context;
  Nanoseconds time;
  std::uint64_t known;
};

struct TimerStatusFact {
  std::uint32_t context;
  Nanoseconds time;
  TimerStatus status;
};

struct PacketTimeFact {
  std::uint32_t context;
  wire::PacketClock clock;
  std::uint64_t number;
  Nanoseconds begin;
  Nanoseconds duration;
};

struct CounterFact {
  framescope_name_id name;
  Nanoseconds time;
  double value;
};

struct EventFact {
  std::uint32_t context;
  Nanoseconds time;
  wire::Severity severity;
  std::string_view name;
  std::string_view text;
  wire::Interruption interruption;
  framescope_stream_id stream;
};

struct ClockFact {
  std::uint32_t context;
  Nanoseconds time;
  Nanoseconds gpu;
};

struct LossFact {
  std::uint32_t context;
  Nanoseconds time;
  wire::LossCause cause;
  Shed shed;
};

struct TimingFact {
  std::uint32_t context;
  wire::TimerMethod method;
  wire::Reading reading;
  framescope_pass_id pass;
  Nanoseconds gpu_begin;
  Nanoseconds duration;
};

struct PassFact {
  std::uint32_t context;
  framescope_pass_id number;
  wire::PassKind kind;
  std::uint8_t flags;
  std::uint8_t attachment_count;
  std::uint8_t group_count;
  std::uint16_t read_count;
  framescope_name_id label;
  framescope_name_id key;
  std::uint32_t draw_rows;
  Nanoseconds begin;
  Nanoseconds cpu;
  PassCounts counts;
};

struct DrawFact {
  wire::DrawKind kind;
  wire::Mode mode;
  std::uint8_t flags;
  std::uint8_t read_count;
  framescope_name_id label;
  framescope_name_id program;
  std::uint32_t vertices;
  std::uint32_t instances;
  /// The depth of the group that gave the label; 0 if the label is the draw's own.
  std::uint8_t group_depth;
};

/// The lists, and the largest batch that they can make, are in proportion to its draws.
struct Facts {
  /// The most distinct targets that one pass can be known to read.
  static constexpr std::size_t kMaxPassReads = 8192;

  Facts(Arena& arena, const Capacities& capacities, std::size_t buffer_bytes);

  /// Whether there is room for any one record, or any one pass but for its draws.
  bool has_room() const;
  void clear();
  /// No tier of the wire is larger, without its definitions and the texts of rare facts.
  std::size_t most_tier_bytes() const { return most_draws * 40 + kMaxPassReads * 16; }

  std::size_t most_draws;
  std::size_t rare_rows;

  FixedList<ContextFact> contexts;
  FixedList<PresentFact> presents;
  FixedList<TalliesFact> tallies;
  FixedList<std::uint64_t> tally_values;
  FixedList<TimerStatusFact> timer_statuses;
  FixedList<SubmitFact> submits;
  FixedList<wire::PacketRef> submit_waits;
  FixedList<PacketTimeFact> packet_times;
  FixedList<VsyncFact> vsyncs;
  FixedList<BudgetFact> budgets;
  FixedList<CounterFact> counters;
  FixedList<EventFact> events;
  FixedList<char> event_texts;
  FixedList<ClockFact> clock_samples;
  FixedList<LossFact> losses;
  FixedList<TimingFact> timings;

  FixedList<PassFact> passes;
  FixedList<wire::Attachment> attachments;
  FixedList<wire::AttachmentOps> ops;
  FixedList<framescope_target_id> pass_reads;
  FixedList<framescope_name_id> groups;
  FixedList<SpanFact> spans;
  FixedList<MarkFact> marks;
  /// The marks' parameters end to end, and those parameters' texts.
  FixedList<MarkParameter> mark_parameters;
  FixedList<char> mark_texts;
  FixedList<wire::Deletion> deletions;
  FixedList<wire::Access> accesses;

  FixedList<DrawFact> draws;
  FixedList<framescope_target_id> draw_reads;

  /// Whether any record has been read since `clear`.
  bool gathered = false;
};

}  // namespace framescope::core
