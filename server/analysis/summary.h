// What is stored of a stream's frames in one segment, so that plots and statistics over a whole
// recording never assemble a frame.
#pragma once

#include "analysis/sensors.h"
#include "analysis/tile_traffic.h"
#include "analysis/tracker.h"

namespace framescope::analysis {

/// One time series over some frames.
struct Extent {
  std::int64_t count = 0;
  Nanoseconds min{};
  Nanoseconds max{};
  FrameNumber max_frame = 0;
  double sum_ns = 0;

  void add(FrameNumber frame, Measured value);
  void add(const Extent& other);
  static void fields(auto& self, auto& io) {
    io(self.count, self.min, self.max, self.max_frame, self.sum_ns);
  }
};

struct Gap {
  Nanoseconds begin{};
  Nanoseconds end{};
  FrameNumber first_frame = 0;
  std::int64_t frames = 0;
  Loss loss{};

  static void fields(auto& self, auto& io) {
    io(self.begin, self.end, self.first_frame, self.frames, self.loss);
  }
};

/// Some captured frames, or some interrupted ones, which need not be neighbours.
struct CapturedFrames {
  std::int64_t frames = 0;
  FrameNumber first_frame = 0;
  Nanoseconds begin{};
  Nanoseconds end{};

  /// In order of time.
  void add(const CapturedFrames& later);
  static void fields(auto& self, auto& io) {
    io(self.frames, self.first_frame, self.begin, self.end);
  }
};

/// Small enough to read for every segment of a recording that lasts days.
struct Overview {
  StreamTotals totals;
  /// When the first frame ended.
  Nanoseconds first_end{};
  Extent time;
  Extent cpu;
  Extent gpu;
  /// Those before each of its frames.
  std::vector<Gap> gaps;
  /// The extents leave these out.
  CapturedFrames captured;
  CapturedFrames interrupted;
  std::map<Sensor, ReadingRange> readings;

  static void fields(auto& self, auto& io) {
    io(self.totals, self.first_end, self.time, self.cpu, self.gpu, self.gaps);
    io.added(self.totals.captured, self.captured);
    io.added(self.interrupted, self.readings);
  }
};

/// A value for each frame. Steps are stored, as they are nearly always 0. Unknown is -1.
struct FrameColumns {
  /// How many frames were lost just before each one; for the first, counted from frame 1.
  std::vector<std::int64_t> skipped;
  /// From the previous frame's end, or from time 0, to its beginning.
  std::vector<Nanoseconds> pause;
  std::vector<Nanoseconds> time;
  std::vector<Nanoseconds> cpu;
  std::vector<Nanoseconds> gpu;
  std::vector<std::int64_t> passes;
  std::vector<std::int64_t> draws;
  std::vector<std::int64_t> vertices;
  std::vector<std::int64_t> clears;
  /// The indexes of the captured frames, rising.
  std::vector<std::size_t> captured;
  /// The same, of those that were interrupted and not captured.
  std::vector<std::size_t> interrupted;
  std::map<Sensor, std::vector<ReadingChange>> readings;

  struct Row {
    std::size_t index = 0;
    FrameNumber number = 0;
    Nanoseconds end{};
    Nanoseconds time{};
    Nanoseconds cpu{};
    Measured gpu;
    bool captured = false;
    bool interrupted = false;
  };

  template <class Visit>
  void each(Visit visit) const {
    auto next_captured = captured.begin();
    auto next_interrupted = interrupted.begin();
    for (Row row; row.index < time.size(); ++row.index) {
      row.number += skipped[row.index] + 1;
      row.time = time[row.index];
      row.end += pause[row.index] + row.time;
      row.cpu = cpu[row.index];
      row.gpu = gpu[row.index] < Nanoseconds(0) ? Measured() : gpu[row.index];
      row.captured = next_captured != captured.end() && *next_captured == row.index;
      if (row.captured) ++next_captured;
      row.interrupted = next_interrupted != interrupted.end() && *next_interrupted == row.index;
      if (row.interrupted) ++next_interrupted;
      visit(row);
    }
  }

  static void fields(auto& self, auto& io) {
    io(self.skipped, self.pause, self.time, self.cpu, self.gpu, self.passes, self.draws,
       self.vertices, self.clears);
    io.added(self.captured);
    io.added(self.interrupted, self.readings);
  }
};

/// Stands for a differenced time that noise hid, and so ranks below every other.
inline constexpr Nanoseconds kBelowNoise{-1};

/// A pass of a frame that repeats, with its medians over the repeats.
struct PassSummary {
  std::string name;
  wire::PassKind kind{};
  std::optional<std::string> target;
  std::optional<std::uint32_t> width;
  std::optional<std::uint32_t> height;
  std::vector<std::string> reads;
  std::optional<std::int64_t> draws;
  std::optional<std::int64_t> vertices;
  Measured gpu;
  Measured cpu;
  /// Of the last repeat. `Patterns` packs it.
  std::vector<AttachmentTraffic> traffic = {};

  static void fields(auto& self, auto& io) {
    io(self.name, self.kind, self.target, self.width, self.height, self.reads, self.draws,
       self.vertices, self.gpu, self.cpu);
  }
};

/// The frames that have the same passes, with the same targets and reads.
struct Pattern {
  std::uint64_t hash = 0;
  std::int64_t frames = 0;
  std::vector<PassSummary> passes;

  static void fields(auto& self, auto& io) { io(self.hash, self.frames, self.passes); }
};

struct Patterns {
  /// The most common few, most common first.
  std::vector<Pattern> common;
  /// Of the last frame that had passes, or else of the last frame.
  wire::TimerMethod method{};
  std::string reason;
  bool has_passes = false;
  /// All the frames whose passes were recorded, in common patterns or not, but for those left out.
  std::int64_t frames = 0;

  static void fields(auto& self, auto& io) {
    io(self.common, self.method, self.reason, self.has_passes, self.frames);
    for (auto& pattern : self.common) {
      for (auto& pass : pattern.passes) io.added(pass.traffic);
    }
  }
};

// Each takes at least one frame.
Overview overview_of(Window frames);
FrameColumns columns_of(Window frames);
Patterns patterns_of(Window frames);

}  // namespace framescope::analysis
