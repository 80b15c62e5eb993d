// What a context appends to its ring. These never leave the process, so they can change freely.
#pragma once

#include <framescope_timeline.h>

#include <cstdint>
#include <span>

#include "core/counts.h"
#include "core/platform.h"

namespace framescope::core {

enum class RecordType : std::uint8_t {
  kSkip,
  kDraw,
  kReads,
  kGroup,
  kPass,
  kFrame,
  kSubmit,
  kTarget,
  kDeletion,
  kAccess,
  kTiming,
  kGpuClock,
  kCalibration,
  kTimerStatus,
  kSpan,
  kCounter,
  kEvent,
  kQueue,
  kPacketTicks,
  kPacketSeen,
  kVsync,
  kMark,
  kBudget,
  kShed,
  kOpen,
  kClose,
};

struct RecordHeader {
  RecordType type;
  /// The debug group depth.
  std::uint8_t depth;
  /// In bytes, with any items that follow the record; a multiple of 8.
  std::uint16_t size;
};

/// The items that follow a record, `offset` bytes past its end.
template <class Item, class Record>
std::span<const Item> items_after(const Record& record, std::size_t count, std::size_t offset = 0) {
  return {reinterpret_cast<const Item*>(reinterpret_cast<const std::byte*>(&record + 1) + offset),
          count};
}

struct alignas(8) DrawRecord {
  static constexpr RecordType kType = RecordType::kDraw;
  RecordHeader header;
  framescope_draw_info draw;
};
static_assert(sizeof(DrawRecord) == 32);

/// Target ids follow.
struct ReadsRecord {
  static constexpr RecordType kType = RecordType::kReads;
  RecordHeader header;
  std::uint32_t count;
};

/// A group pushed inside a pass. Pops need no record, since every draw has its depth.
struct GroupRecord {
  static constexpr RecordType kType = RecordType::kGroup;
  RecordHeader header;
  framescope_name_id name;
};

/// Attachments, their ops, read target ids and group names follow. The fields from `end` on are
/// filled in when the pass ends; only then can the reader see it, with all the records up to
/// `end_position`.
struct PassRecord {
  static constexpr RecordType kType = RecordType::kPass;
  RecordHeader header;
  std::uint8_t kind;
  std::uint8_t flags;
  std::uint8_t attachment_count;
  std::uint8_t read_count;
  framescope_name_id label;
  framescope_name_id key;
  framescope_pass_id number;
  /// How many frames the context had closed before.
  std::uint64_t frame;
  Nanoseconds begin;
  /// If it is believable, it stands for the time from `begin` to `end`.
  Nanoseconds cpu;
  Nanoseconds end;
  std::uint64_t end_position;
  PassCounts shed;
  /// Whether records other than draws, reads and groups lie inside it.
  bool mixed;
};

struct Shed {
  std::uint64_t draws;
  std::uint64_t passes;
  std::uint64_t frames;
  std::uint64_t others;

  bool any() const { return draws + passes + frames + others > 0; }
};

/// Closes the context's tallies and, if it has a stream, a frame.
struct FrameRecord {
  static constexpr RecordType kType = RecordType::kFrame;
  RecordHeader header;
  framescope_stream_id stream;
  std::uint64_t number;
  /// As in PassRecord.
  std::uint64_t frame;
  Nanoseconds frame_begin;
  Nanoseconds cpu_begin;
  Nanoseconds present_begin;
  Nanoseconds end;
  framescope_pass_id next_pass;
  std::uint32_t passes;
  std::uint32_t thread;
  bool detailed;
  bool captured;
  bool interrupted;
  Shed shed;
  Tallies tallies;
};

/// For a context that closes no frames, and so has no other way to tell.
struct ShedRecord {
  static constexpr RecordType kType = RecordType::kShed;
  RecordHeader header;
  Nanoseconds time;
  Shed shed;
};

struct SubmitFact {
  std::uint32_t context;
  std::uint32_t thread;
  Nanoseconds time;
  Nanoseconds call;
  std::uint64_t number;
  framescope_pass_id next_pass;
  std::uint32_t passes;
  framescope_name_id label;
  std::uint8_t wait_count;
};

/// Its dependencies follow.
struct SubmitRecord {
  static constexpr RecordType kType = RecordType::kSubmit;
  RecordHeader header;
  SubmitFact submit;
};

struct QueueRecord {
  static constexpr RecordType kType = RecordType::kQueue;
  RecordHeader header;
  framescope_name_id queue;
};

struct PacketTicksRecord {
  static constexpr RecordType kType = RecordType::kPacketTicks;
  RecordHeader header;
  framescope_packet_id packet;
  std::uint64_t begin;
  std::uint64_t end;
  /// When they were reported.
  Nanoseconds time;
};

struct PacketSeenRecord {
  static constexpr RecordType kType = RecordType::kPacketSeen;
  RecordHeader header;
  framescope_packet_id packet;
  Nanoseconds time;
};

struct VsyncFact {
  framescope_stream_id stream;
  Nanoseconds time;
  std::uint64_t frame;
};

struct VsyncRecord {
  static constexpr RecordType kType = RecordType::kVsync;
  RecordHeader header;
  VsyncFact vsync;
};

struct MarkFact {
  Nanoseconds time;
  Nanoseconds duration;
  std::uint32_t thread;
  framescope_name_id name;
  wire::MarkKind kind;
  std::uint8_t parameter_count;
};

struct MarkParameter {
  framescope_name_id key;
  wire::ParameterType type;
  std::uint16_t text_size;
  /// For a real, its bits.
  std::int64_t value;
};

/// Its parameters follow, and then their texts.
struct MarkRecord {
  static constexpr RecordType kType = RecordType::kMark;
  RecordHeader header;
  MarkFact mark;
};

struct BudgetFact {
  framescope_name_id name;
  wire::Unit unit;
  Nanoseconds time;
  double asked;
  double ceiling;
  double dropped;
};

struct BudgetRecord {
  static constexpr RecordType kType = RecordType::kBudget;
  RecordHeader header;
  BudgetFact budget;
};

struct TargetRecord {
  static constexpr RecordType kType = RecordType::kTarget;
  RecordHeader header;
  framescope_target_id target;
  framescope_target_info info;
};

struct DeletionRecord {
  static constexpr RecordType kType = RecordType::kDeletion;
  RecordHeader header;
  framescope_target_id target;
  framescope_pass_id next_pass;
};

struct AccessRecord {
  static constexpr RecordType kType = RecordType::kAccess;
  RecordHeader header;
  framescope_target_id target;
  framescope_pass_id next_pass;
  wire::AccessKind kind;
};

/// For timestamps, `begin` and `end` are ticks. Otherwise `end` is a duration in nanoseconds.
struct TimingRecord {
  static constexpr RecordType kType = RecordType::kTiming;
  RecordHeader header;
  wire::TimerMethod method;
  wire::Reading reading;
  framescope_pass_id pass;
  std::uint64_t begin;
  std::uint64_t end;
};

struct GpuClockRecord {
  static constexpr RecordType kType = RecordType::kGpuClock;
  RecordHeader header;
  std::uint32_t valid_bits;
  double ns_per_tick;
};

struct CalibrationRecord {
  static constexpr RecordType kType = RecordType::kCalibration;
  RecordHeader header;
  Nanoseconds time;
  std::uint64_t ticks;
};

struct TimerStatus {
  wire::TimerMethod method;
  framescope_name_id reason;
  std::uint32_t sweep;
  std::uint32_t passes_left;

  bool operator==(const TimerStatus&) const = default;
};

struct TimerStatusRecord {
  static constexpr RecordType kType = RecordType::kTimerStatus;
  RecordHeader header;
  TimerStatus status;
  Nanoseconds time;
};

struct SpanFact {
  std::uint32_t context;
  framescope_name_id name;
  Nanoseconds begin;
  Nanoseconds duration;
  std::uint32_t thread;
  std::uint8_t depth;
  wire::SpanKind kind;
};

struct SpanRecord {
  static constexpr RecordType kType = RecordType::kSpan;
  RecordHeader header;
  SpanFact span;
};

struct CounterRecord {
  static constexpr RecordType kType = RecordType::kCounter;
  RecordHeader header;
  framescope_name_id name;
  Nanoseconds time;
  double value;
};

/// Its text follows.
struct EventRecord {
  static constexpr RecordType kType = RecordType::kEvent;
  RecordHeader header;
  framescope_name_id name;
  Nanoseconds time;
  wire::Severity severity;
  std::uint16_t text_size;
};

/// The records that follow belong to this context: one ring serves many in turn.
struct alignas(8) OpenRecord {
  static constexpr RecordType kType = RecordType::kOpen;
  RecordHeader header;
  std::uint32_t context;
  framescope_name_id name;
};

struct alignas(8) CloseRecord {
  static constexpr RecordType kType = RecordType::kClose;
  RecordHeader header;
};

}  // namespace framescope::core
