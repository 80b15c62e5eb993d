// What one recording's threads, queues and displays did over some time, all on its CPU's clock.
// The timeline, the diagnosis, the event search and the flame graph all read this.
#pragma once

#include <map>
#include <variant>

#include "analysis/facts.h"

namespace framescope::analysis {

/// Where the agent does not say which thread called, a context stands for one: its id with this
/// bit.
inline constexpr std::uint32_t kContextAsThread = 1U << 31;

struct Period {
  Nanoseconds begin{};
  Nanoseconds end{};

  [[nodiscard]] Nanoseconds length() const { return end - begin; }
};

/// How well a time is known.
enum class Basis : std::uint8_t { kMeasured, kEstimated, kUnknown };

struct PacketKey {
  ContextId context{};
  /// A present has none of its own, and takes its frame's. Negative if the agent gave none.
  std::int64_t number = 0;
  /// Set for a present.
  StreamId stream{};

  auto operator<=>(const PacketKey&) const = default;
};

struct PacketPass {
  Text name;
  Measured gpu;
  /// Absent unless timestamps placed it.
  std::optional<Period> ran;
  /// When the CPU recorded it. Absent if its row was shed.
  std::optional<Period> recorded = {};
};

/// A submit, a flush or a present. It waits in its context's queue from `call.begin` until
/// `ran.begin`. A present also holds the passes that no earlier packet took, as a GL swap does.
struct Packet {
  PacketKey key;
  Text label;
  /// The GPU queue; null is the device's only one.
  Text queue;
  ThreadId thread{};
  Period call;
  /// When the GPU worked on it. It means nothing if `basis` is kUnknown. A present with no passes
  /// has no length, and comes when the work before it ends.
  Period ran;
  Basis basis = Basis::kUnknown;
  /// The frame that it is part of; 0 if it was never presented.
  StreamId stream{};
  FrameNumber frame = 0;
  std::vector<PacketPass> passes;
  /// Each with what joins them.
  std::vector<std::pair<PacketKey, Text>> waits;
  /// The GPU's time on it, without any idling between its passes.
  Measured busy = {};
  /// When the CPU learnt that it had finished. With no GPU reading, that is all that is known.
  Measured seen = {};
};

struct TimedFrame {
  StreamId stream{};
  FrameNumber number = 0;
  /// The thread that presented it.
  ThreadId thread{};
  Period whole;
  Nanoseconds cpu_begin{};
  Nanoseconds present_begin{};
  Measured gpu;
  /// When the display first showed it, if the platform said.
  Measured shown;
  bool captured = false;
  bool times_only = false;
  std::shared_ptr<const Tallies> tallies;
  bool interrupted = false;

  [[nodiscard]] bool left_out() const { return captured || interrupted; }
};

struct ThreadSpan {
  Period period;
  Text name;
  wire::SpanKind kind{};
  std::uint8_t depth = 0;
};

enum class ThreadState : std::uint8_t { kRunning, kReady, kSleeping };

/// From context switches. No stretch covers a time for which the state is unknown.
struct Stretch {
  Period period;
  ThreadState state{};
  /// Where it ran, or last ran.
  CoreNumber core = 0;
  /// Running: it ended because it was preempted. Ready: it began so.
  bool preempted = false;
};

/// From the scheduler's counters.
struct ThreadShare {
  Period period;
  Nanoseconds running{};
  Nanoseconds ready{};
  CoreNumber core = 0;
  std::uint32_t preemptions = 0;
  std::uint32_t waits = 0;
};

struct StackSample {
  Nanoseconds time{};
  Nanoseconds weight{};
  /// Innermost first.
  std::vector<std::shared_ptr<const StackCode>> stack;
};

/// Each list is in order of its beginnings.
struct ThreadActivity {
  Text name;
  Text entry;
  std::vector<ThreadSpan> spans;
  std::vector<Stretch> stretches;
  std::vector<ThreadShare> shares;
  std::vector<StackSample> samples;
};

struct CoreActivity {
  /// Exact, where the kernel shows every process's switches. Other recordings count as `other`
  /// here.
  std::vector<Period> idle;
  std::vector<Period> other;
  /// From the system's counters: how much of each period was idle.
  std::vector<std::pair<Period, Nanoseconds>> idle_shares;
};

struct ByteCount {
  std::int64_t bytes = 0;
};

struct TimelineEvent {
  using Value = std::variant<std::int64_t, double, bool, std::string, ByteCount>;

  Period period;
  ThreadId thread{};
  wire::MarkKind kind{};
  /// Only for an `Event`, whose text is the parameter "text".
  std::optional<wire::Severity> severity;
  Text name;
  std::vector<std::pair<Text, Value>> parameters;
};

/// A refresh that the platform or the program reported.
struct ReportedVsync {
  /// 0 is every stream.
  StreamId stream{};
  Nanoseconds time{};
};

struct BudgetReading {
  Text name;
  Nanoseconds time{};
  wire::Unit unit{};
  double asked = 0;
  std::optional<double> ceiling;
  std::optional<double> dropped;
};

enum class SchedulerSource : std::uint8_t { kNone, kCounters, kSwitches };

/// Each list is in order of time.
struct Activity {
  /// It has everything that touches this period, and may have more.
  Period period;
  /// Where batches were lost, and where the pass tier was shed or has expired.
  std::vector<Period> gaps;
  std::vector<Period> without_detail;
  SchedulerSource scheduler{};
  /// How many the process may use.
  std::optional<std::uint32_t> core_count;

  std::map<ContextId, Text> contexts;
  std::vector<TimedFrame> frames;
  std::vector<Packet> packets;
  std::map<ThreadId, ThreadActivity> threads;
  std::map<CoreNumber, CoreActivity> cores;
  std::vector<TimelineEvent> events;
  /// With the one that was in force for each stream when `period` began.
  std::vector<PresentationChange> presentations;
  std::vector<ReportedVsync> vsyncs;
  std::vector<BudgetReading> budgets;
};

/// Another recording of the same device.
struct Neighbour {
  std::string recording;
  std::string app;
  /// Add it to the neighbour's times to put them on this recording's clock.
  Nanoseconds offset{};
  std::shared_ptr<const Activity> activity;
  /// The offset is from wall clocks, and can be off by milliseconds or more.
  bool approximate = false;
};

}  // namespace framescope::analysis
