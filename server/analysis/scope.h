// What the scope shows of a frame beyond the frame itself: smoothed times, edges and caveats.
#pragma once

#include "analysis/frame.h"

namespace framescope::analysis {

struct Timed {
  Measured now;
  Measured typical;
  Measured smoothed;
  Measured longest;
};

struct PassTimes {
  Timed gpu;
  Timed cpu;
  /// From the start of the frame's CPU work.
  Nanoseconds cpu_offset{};
  Nanoseconds smoothed_cpu_offset{};
};

struct FrameTimes {
  Timed time;
  Timed cpu;
  Timed gpu;
  /// One for each of the frame's passes.
  std::vector<PassTimes> passes;
  /// Readings dropped in the last 10 s.
  std::uint64_t discarded = 0;
};

/// The times of the window's last frame, smoothed over `smoothing`, which may be zero.
FrameTimes times_of(Window window, Nanoseconds smoothing);

/// What the frames just before a captured one say of one of its passes.
struct PassPast {
  /// Empty if the recording lacks the pass.
  std::string name;
  Measured gpu;
  Measured cpu;
  /// From the start of the frame's CPU work.
  Measured cpu_offset;
};

/// For `count` passes that `context` numbered from `first`, in the window's last frame. The parts
/// of a resumed pass share its times by their numbers of steps.
std::vector<PassPast> past_of(Window window, ContextId context, PassNumber first,
                              std::size_t count);

struct Edge {
  LaneId lane{};
  /// Indexes into Frame::passes. A writer in an earlier frame may not be in this one.
  std::optional<std::size_t> from;
  std::size_t to = 0;
  bool earlier_frame = false;

  bool operator==(const Edge&) const = default;
};

/// Joins each pass to the passes whose writes it reads.
std::vector<Edge> edges_of(const Frame& frame);

/// What the frame lacks and why, as a sentence.
std::optional<std::string> missing_from(const Frame& frame);

/// The frame for a live view: the newest that is not left out, unless there has been none for a
/// second, as when a live picture is taken of every frame.
FrameNumber frame_to_watch(Window window);

/// The frames between two that a live viewer was sent.
struct Skipped {
  struct Longest {
    FrameNumber frame = 0;
    Nanoseconds time{};
  };
  std::int64_t frames = 0;
  std::optional<Longest> gpu;
  std::optional<Longest> cpu;
};

/// Of the window's frames after `sent`, but for the last.
Skipped skipped_since(Window window, FrameNumber sent);

}  // namespace framescope::analysis
