// Follows one stream through its frames, adding to each what depends on the frames before it.
#pragma once

#include "analysis/differences.h"
#include "analysis/identity.h"
#include "analysis/lanes.h"
#include "analysis/stores.h"

namespace framescope::analysis {

struct StreamTotals {
  std::int64_t frames = 0;
  /// 0 until there is a frame.
  FrameNumber first_frame = 0;
  FrameNumber last_frame = 0;
  Nanoseconds begin{};
  Nanoseconds end{};
  /// The sum of the frames' times, which leaves gaps and captured frames out. An interrupted frame
  /// adds the mean of those before it, and so does not change the frame rate.
  Nanoseconds covered{};
  /// Of `frames`. Whatever holds these totals packs it.
  std::int64_t captured = 0;

  void add(const Frame& frame);
  static void fields(auto& self, auto& io) {
    io(self.frames, self.first_frame, self.last_frame, self.begin, self.end, self.covered);
  }
};

/// All that analysis remembers of a stream for longer than the Assembler does. One restored from a
/// checkpoint treats the following frames exactly as the original would.
class Tracker {
 public:
  static constexpr std::size_t kMaxCounters = 256;

  /// An empty checkpoint is the stream's start. Throws std::runtime_error if it is damaged.
  static Tracker restore(std::string_view checkpoint);
  [[nodiscard]] std::string checkpoint() const;

  /// Sets the frame's lanes, pass ids, typical times, unread stores and counters.
  void track(Frame& frame);
  [[nodiscard]] const StreamTotals& totals() const { return totals_; }

  static void fields(auto& self, auto& io) {
    io(self.totals_, self.lanes_, self.identities_, self.differences_, self.passes_, self.time_,
       self.cpu_, self.gpu_, self.method_, self.counters_, self.tallies_seen_);
    io.added(self.totals_.captured);
    io.added(self.stores_);
  }

 private:
  struct PassHistory {
    RecentReadings cpu;
    RecentReadings gpu;
    Difference differenced;
    /// How many frames the stream had when it last ran.
    std::int64_t last_run = 0;

    static void fields(auto& self, auto& io) {
      io(self.cpu, self.gpu, self.differenced, self.last_run);
    }
  };

  [[nodiscard]] bool mostly_new(const Frame& frame) const;
  void track_times(Frame& frame);
  void track_counts(Frame& frame);

  StreamTotals totals_;
  Lanes lanes_;
  PassIdentities identities_;
  Differences differences_;
  Stores stores_;
  std::map<PassId, PassHistory> passes_;
  RecentReadings time_;
  RecentReadings cpu_;
  RecentReadings gpu_;
  wire::TimerMethod method_{};
  std::shared_ptr<const Counters> counters_;
  std::uint64_t tallies_seen_ = 0;
};

}  // namespace framescope::analysis
