// Rows of boxes: the one form in which the timeline keeps, merges and stacks everything that it
// shows.
#pragma once

#include <span>

#include "analysis/timeline/activity.h"

namespace framescope::analysis {

enum class BoxKind : std::uint8_t {
  /// Several things, each narrower than the grain.
  kMerged,
  /// A period of which only the proportions are known.
  kShare,
  kFrame,
  kMissed,
  kPacket,
  kPresent,
  kSpan,
  kPhase,
  kFence,
  kAcquire,
  kFinish,
  kReadback,
  kRunning,
  kReady,
  kSleeping,
  kIdle,
  kOther,
  kEvent,
  kLine,
};

struct Box {
  Period period;
  BoxKind kind{};
  Text name = {};
  /// How much of it is covered, or was spent running; and how much waiting for a core.
  Nanoseconds fill{};
  Nanoseconds ready{};
  /// How many things it stands for. A packet that is two boxes in one row counts in the first.
  std::uint32_t count = 1;
  /// In a core's row.
  ThreadId thread{};
  /// With `submitted`, names a packet. A frame has only the number.
  PacketKey key = {};
  Nanoseconds submitted{};
  CoreNumber core = 0;
  Basis basis = Basis::kMeasured;
  std::uint8_t process = 0;
  wire::MarkKind event{};
  std::optional<wire::Severity> severity = {};
  /// A packet is queued; a frame was captured; a thread was preempted.
  bool flagged = false;
  /// A frame spans a suspend, a resume, a rotation or the loss of its surface.
  bool interrupted = false;
  /// It began before its piece of the recording did, so the piece before may have it too.
  bool continued = false;

  [[nodiscard]] bool is_packet() const {
    return kind == BoxKind::kPacket || kind == BoxKind::kPresent;
  }
  [[nodiscard]] bool is_proportion() const {
    return kind == BoxKind::kMerged || kind == BoxKind::kShare;
  }
};

/// In order of their beginnings. They do not overlap, but in a row of events.
using BoxRow = std::vector<Box>;
enum class Overlap : std::uint8_t { kNever, kAllowed };

inline constexpr std::size_t kMostQueueLevels = 16;

/// A box that covers all its period.
Box solid_box(Period period, BoxKind kind, Text name = nullptr);

/// Adds a box that begins no earlier than the row's last. Those narrower than `grain` that begin in
/// one cell, four grains wide, become one. Cells lie on a grid, so with grains that are powers of
/// two a row can be merged again, and a pan moves no cell's edge. A grain of 0 merges nothing.
void add_box(BoxRow& row, Box box, Nanoseconds grain, Overlap overlap = Overlap::kNever);
void coarsen(BoxRow& row, Nanoseconds grain, Overlap overlap = Overlap::kNever);

/// Stacks boxes that overlap, oldest in level 0. When one ends those above it step down, so each
/// becomes a box in every level that it passes through. Those above the top level wait their turn.
std::vector<BoxRow> stack(BoxRow boxes);

/// How much of `period` the row fills, taking each box's `part` as spread evenly over it.
Nanoseconds filled_in(const BoxRow& row, Period period, Nanoseconds Box::*part = &Box::fill);

}  // namespace framescope::analysis
