// Makes a run's digest from its frames.
#pragma once

#include <functional>

#include "analysis/digest_passes.h"

namespace framescope::analysis {

/// From `time` on the program is in this region, or with no name in none.
struct RegionMark {
  Nanoseconds time{};
  std::string name;
};

/// What the catalog knows of a run.
struct RunFacts {
  std::string gpu;
  std::string driver;
  std::string api;
  /// By the agent's count at its end, lost frames included; 0 before that.
  FrameNumber presented = 0;
  /// The last stored frame, and its end.
  FrameNumber last_frame = 0;
  Nanoseconds end{};
  bool ended = true;
  /// In order of time.
  std::vector<RegionMark> marks;
};

/// Which frames a selection holds.
class FrameChoice {
 public:
  /// Both must outlive it.
  FrameChoice(const Selection& selection, const RunFacts& facts)
      : selection_(selection), marks_(facts.marks) {}

  [[nodiscard]] bool has(const Frame& frame) const;
  /// Whether it may hold any of the frames from `first` to `last`, which end from `from` to `to`.
  [[nodiscard]] bool may_have(FrameNumber first, FrameNumber last, Nanoseconds from,
                              Nanoseconds to) const;
  /// How many of those frames are in its range, if its region is in force at any of those times.
  [[nodiscard]] std::int64_t among(FrameNumber first, FrameNumber last, Nanoseconds from,
                                   Nanoseconds to) const;

 private:
  const Selection& selection_;
  const std::vector<RegionMark>& marks_;
};

/// Returns whether it wants the next frame.
using FrameVisit = std::function<bool(const Frame&, const DrawsBySequence&)>;
/// Visits a run's frames in order, from the start each time. It may skip a stretch if `choice`
/// cannot hold any of its frames, nor any that were lost just before them.
using FrameSource =
    std::function<void(const FrameChoice& choice, bool with_draws, const FrameVisit& visit)>;

/// Its passes have no keys yet.
RunDigest digest_run(const FrameSource& source, const Selection& selection, const RunFacts& facts);

/// Without percentiles and programs, which are most of its size.
RunDigest brief(RunDigest run);

}  // namespace framescope::analysis
