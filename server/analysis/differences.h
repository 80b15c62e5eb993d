// Times passes from runs, for timers that cannot tell passes apart.
#pragma once

#include "analysis/frame.h"
#include "analysis/typical.h"

namespace framescope::analysis {

struct Difference {
  /// Zero when noise hides it.
  Measured time;
  /// Both its runs have had enough readings, or all that the sweep will give them.
  bool settled = false;

  static void fields(auto& self, auto& io) { io(self.time, self.settled); }
};

class Differences {
 public:
  /// Takes the stream's next frame, whose passes have ids. Returns each pass's time where this
  /// sweep has timed both the run that ends with it and the one that ends just before it.
  std::vector<Difference> update(const Frame& frame);

  static void fields(auto& self, auto& io) { io(self.runs_, self.sweep_); }

 private:
  struct Timed {
    RecentReadings readings;
    std::uint64_t count = 0;

    static void fields(auto& self, auto& io) { io(self.readings, self.count); }
  };

  /// By a hash of the run's pass ids, so that a run is only compared with its like.
  std::map<std::uint64_t, Timed> runs_;
  std::uint32_t sweep_ = 0;
};

}  // namespace framescope::analysis
