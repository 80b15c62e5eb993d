// An assembled frame. The Assembler makes it, and its stream's Tracker adds what needs a past.
#pragma once

#include <map>
#include <span>

#include "analysis/facts.h"

namespace framescope::analysis {

using TargetRef = std::shared_ptr<const Target>;

/// The target's label, or else its size and format.
std::string name_of(const Target& target);

inline constexpr std::uint8_t kFirstDepthSlot = 16;
inline constexpr std::uint8_t kDepthStencilSlot = 18;
inline constexpr std::uint8_t kStorageSlot = 19;

/// Whether a pass whose reads are unknown may have read it.
inline bool shaders_can_read(const Target& target) {
  return target.kind != wire::TargetKind::Renderbuffer;
}

/// An attachment's load and store. A value from a newer agent is unknown.
struct Ops {
  Ops() = default;
  explicit Ops(const wire::AttachmentOps& ops)
      : bytes(ops.bytes()),
        load(ops.load() > wire::LoadOp::MAX ? wire::LoadOp::Unknown : ops.load()),
        store(ops.store() > wire::StoreOp::MAX ? wire::StoreOp::Unknown : ops.store()),
        flags(ops.flags()) {}

  [[nodiscard]] bool has(wire::OpsFlags flag) const {
    return (flags & static_cast<std::uint8_t>(flag)) != 0;
  }
  [[nodiscard]] bool known() const {
    return load != wire::LoadOp::Unknown || store != wire::StoreOp::Unknown;
  }
  /// Whether all that the attachment held before is lost, unread.
  [[nodiscard]] bool ignores_contents() const {
    return (load == wire::LoadOp::Clear || load == wire::LoadOp::Discard) &&
           !has(wire::OpsFlags::Partial);
  }
  bool operator==(const Ops&) const = default;

  std::uint32_t bytes = 0;
  wire::LoadOp load{};
  wire::StoreOp store{};
  std::uint8_t flags = 0;
};

struct Write {
  TargetRef target;
  std::uint16_t layer = 0;
  std::uint8_t level = 0;
  std::uint8_t slot = 0;
  Ops ops = {};
};

/// A PassForm with its ids looked up. Targets that were never defined are left out.
struct PassShape {
  wire::PassKind kind{};
  /// Its label, else its innermost group, else its first target's name.
  Text name;
  /// The identity that the program gave it, if any.
  Text key;
  std::vector<Text> groups;
  std::vector<Write> writes;
  std::vector<TargetRef> reads;
  bool reads_undefined = false;
  /// Whether the program gave it a key, a label or a group.
  bool named = false;
  /// Whether `name` is its first target's.
  bool named_after_target = false;
  /// Of its key; else of its label path and kind; else of its kind and its first target's format.
  std::uint64_t name_hash = 0;

  /// Of the first target, at the level written.
  [[nodiscard]] std::optional<std::uint32_t> width() const;
  [[nodiscard]] std::optional<std::uint32_t> height() const;
};

/// A raw reading, and what is typical of the last few up to it.
struct Sample {
  Measured now;
  Measured typical;
  /// Enough readings stand behind `typical` that one odd reading does not set it.
  bool mature = false;
};

struct Pass {
  static constexpr std::size_t kMostJudged = 32;

  std::shared_ptr<const PassShape> shape;
  PassId id{};
  ContextId context{};
  bool shared = false;
  bool draws_shed = false;
  bool reads_unknown = false;
  /// Its typical GPU time is a difference of runs.
  bool differenced = false;
  bool stale = false;
  /// That difference was not positive, so its time is unknown.
  bool below_noise = false;
  /// Why it has no GPU reading; Good when it has one, or the reason is unknown.
  wire::Reading untimed{};
  /// A bit for each of its writes whose store nothing reads.
  std::uint32_t unread_stores = 0;
  Nanoseconds begin{};
  Sample cpu;
  Sample gpu;
  Measured gpu_offset;
  PassCounts counts;
  DrawRows draws;
  /// The draws of its resumed parts.
  std::vector<DrawRows> more_draws;

  [[nodiscard]] bool counts_as_pass() const { return shape->kind != wire::PassKind::Mipmaps; }
};

/// Null when there are draws and none has a known size.
std::optional<std::uint64_t> known_vertices(const PassCounts& counts);

struct Span {
  Text name;
  Text context;
  Nanoseconds begin{};
  Nanoseconds duration{};
  std::uint8_t depth = 0;
};

struct Timer {
  wire::TimerMethod method{};
  Text reason;
  std::uint32_t sweep = 0;
  std::uint32_t passes_left = 0;
  /// This frame's readings that were disjoint or impossible.
  std::uint32_t discarded = 0;
  std::uint32_t held = 0;
};

/// The least by which each clock moves, where that is coarse, as in a browser; else 0.
struct ClockSteps {
  Nanoseconds cpu{};
  Nanoseconds gpu{};
};

/// What differencing needs of a frame.
struct Run {
  static constexpr std::uint32_t kElsewhere = UINT32_MAX;

  /// For each pass that the presenting context began, in order, its index in Frame::passes. A
  /// resumed pass appears twice, and one that went to another stream is kElsewhere.
  std::vector<std::uint32_t> parts;
  /// The reading covers this many of them; 0 when there is none.
  std::size_t length = 0;
  Nanoseconds duration{};
};

enum class Loss : std::uint8_t { kUnknown, kBufferFull, kSpoolFilling, kSpoolOverflow };

/// Such as "the agent's spool overflowed", to follow "because".
std::string_view explain(Loss loss);

struct Lane {
  LaneId id{};
  /// The latest target behind it. Null for the lane of passes that write no known target.
  TargetRef target;
  /// When a pass last used it, unless this frame does.
  Measured idle_since;
};

struct LaneTable {
  /// The lane of passes that write no known target.
  static constexpr LaneId kNone{0};

  /// In display order.
  std::vector<Lane> lanes;
  std::map<TargetId, LaneId> by_target;
  /// Of the second and later lanes that have one name.
  std::map<LaneId, std::uint32_t> ordinals;
};

/// The names that users see, with the ordinal of the target's lane: "256×256 RGBA8 #2".
std::string name_of(const Target& target, const LaneTable& lanes);
std::string name_of(const PassShape& shape, const LaneTable& lanes);
/// What the pass reads. A name that repeats is given once: "256×256 RGB8 ×7".
std::vector<std::string> read_names(const PassShape& shape, const LaneTable& lanes);

/// The latest value of each counter.
struct Counters {
  using Places = std::map<std::string, std::size_t>;

  /// Each name's index in `values`, which never changes. Frames share it.
  std::shared_ptr<const Places> places = std::make_shared<const Places>();
  std::vector<double> values;

  static void fields(auto& self, auto& io) { io(self.places, self.values); }
};

/// A pass as the agent numbered it. A resumed pass has several.
struct NumberedPart {
  ContextId context{};
  PassNumber number = 0;
  /// An index into Frame::passes.
  std::uint32_t pass = 0;
  PassCounts counts;
};

struct Frame {
  StreamId stream{};
  /// Its stream's.
  Text api;
  FrameNumber number = 0;
  /// The segment that holds its present.
  SegmentNumber segment = 0;
  /// Assembling it again takes the batches from the first of these to the last.
  Sequence first_sequence = 0;
  Sequence last_sequence = 0;

  Nanoseconds end{};
  Nanoseconds present{};
  Sample time;
  Sample cpu;
  Sample gpu;
  Timer timer;
  Run run;
  ClockSteps steps;

  /// A capture or a live picture slowed it, so its readings say nothing of the program.
  bool captured = false;
  /// It spans a suspend, a resume, a rotation or the loss of its surface, with the same effect.
  bool interrupted = false;
  /// Only a captured frame keeps these.
  std::vector<NumberedPart> parts;

  bool times_only = false;
  /// Passes that were begun and whose rows never came.
  std::uint64_t lost_passes = 0;
  /// The likely cause of whatever is missing in it or just before it.
  Loss loss{};

  std::shared_ptr<const Tallies> tallies;
  std::vector<Pass> passes;
  std::vector<Span> spans;
  std::vector<Event> events;
  /// The Tracker takes these three away.
  std::vector<std::pair<Text, double>> counted;
  std::vector<TargetId> deleted;
  /// Rising: the targets that it stores, and that something besides its stream's passes uses.
  std::vector<TargetId> used_outside;

  /// The stream's previous stored frame and its end; 0 and the recording's start for the first.
  FrameNumber previous = 0;
  Nanoseconds previous_end{};
  /// Most of its passes are new, so earlier frames say nothing of its times.
  bool new_scene = false;
  std::shared_ptr<const LaneTable> lanes;
  std::shared_ptr<const Counters> counters;
  /// The tallies that have been above zero in the stream so far, as bits.
  std::uint64_t tallies_seen = 0;

  [[nodiscard]] Nanoseconds begin() const { return end - *time.now; }
  [[nodiscard]] Nanoseconds cpu_begin() const { return end - present - *cpu.now; }
  /// Of statistics, typical times and comparisons.
  [[nodiscard]] bool left_out() const { return captured || interrupted; }
  [[nodiscard]] bool has_every_pass() const { return !times_only && lost_passes == 0; }
  [[nodiscard]] std::optional<std::uint64_t> tally(wire::Tally which) const {
    return tallies ? tallies->get(which) : std::nullopt;
  }
};

struct Totals {
  std::optional<std::uint64_t> passes;
  std::optional<std::uint64_t> draws;
  std::optional<std::uint64_t> unknown_draws;
  std::optional<std::uint64_t> vertices;
  std::optional<std::uint64_t> primitives;
  std::optional<std::uint64_t> clears;
};

/// From the frame's tallies, or from its passes when it has none.
Totals totals_of(const Frame& frame);

/// Consecutive stored frames of one stream, never changed once made.
using FrameBlock = std::shared_ptr<const std::vector<Frame>>;

/// A frame, last, after the stream's frames that lead up to it.
using Window = std::span<const Frame* const>;

/// How far back any view of a frame looks.
inline constexpr Nanoseconds kLongestWindow = std::chrono::seconds(10);

/// The frames that ended less than `length` before the last one did; always the last itself.
Window recent(Window window, Nanoseconds length);

}  // namespace framescope::analysis
