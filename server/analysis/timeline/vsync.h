// When a stream's display refreshed, and which refreshes had no new frame to show.
#pragma once

#include "analysis/timeline/activity.h"

namespace framescope::analysis {

struct MissedRefresh {
  Period period;
  /// The frame that was late.
  FrameNumber frame = 0;
};

struct Refreshes {
  /// kMeasured if the platform or the program reported some, from which the rest are placed.
  Basis basis = Basis::kEstimated;
  /// Nothing gave or showed the period, so 60 Hz is assumed.
  bool assumed = false;
  /// Where they come from, as a sentence.
  const char* reason = "";
  Nanoseconds period{};
  /// Over the activity's period and its frames, in order.
  std::vector<Nanoseconds> lines;
  /// Never for a stream's first frame, one that is left out, or an on-demand stream's idle time.
  std::vector<MissedRefresh> missed;
};

/// Nothing where nothing suggests a display's rhythm.
std::optional<Refreshes> refreshes_of(const Activity& activity, StreamId stream);

}  // namespace framescope::analysis
