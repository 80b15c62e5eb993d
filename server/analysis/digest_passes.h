// Gathers each pass of a run over its frames, for the run's digest.
#pragma once

#include <set>

#include "analysis/digest.h"
#include "analysis/draws.h"

namespace framescope::analysis {

using DrawsBySequence = std::map<Sequence, std::shared_ptr<const DrawBatch>>;

inline double in_ms(Nanoseconds time) { return static_cast<double>(time.count()) / 1e6; }

class PassGatherer {
 public:
  /// Passes past this many are one group, "other passes".
  static constexpr std::size_t kMaxPasses = 1024;
  static constexpr std::size_t kMaxPrograms = 1024;

  /// Takes the next frame that has every pass, and whichever batches of its draws are kept.
  void add(const Frame& frame, const DrawsBySequence& draws);
  /// Sets the run's passes, with the GPU times of its timer, and its resolution.
  void finish(RunDigest& run) const;

 private:
  using Programs = std::vector<std::pair<const DrawBatch*, NameId>>;

  /// One pass or group, through the run.
  struct Track {
    /// All but its figures, as it was in its sample frame.
    PassDigest described;
    std::uint64_t name = 0;
    std::uint64_t writes = 0;
    std::int64_t frames = 0;
    /// Indexes into the passes of the frame being added.
    std::vector<std::uint32_t> members;

    TimeSeries cpu;
    std::map<wire::TimerMethod, TimeSeries> gpu;
    /// Differences from a sweep that was not over, for a run too short to have better.
    TimeSeries early_gpu;
    std::map<std::string_view, Histogram> counts;
    Histogram sizes;
    double offsets_ms = 0;
    bool has_programs = false;
    /// By name and code.
    std::map<std::string, std::set<std::uint64_t>, std::less<>> programs;
  };

  /// A sequence of tracks that frames have had.
  struct Layout {
    std::int64_t frames = 0;
    std::vector<std::size_t> tracks;
  };

  static bool read_programs(const Pass& pass, const DrawsBySequence& draws, Programs& programs);
  std::size_t track_for(const Frame& frame, const Pass& pass, const DrawsBySequence& draws,
                        std::optional<std::size_t> after);
  void measure(Track& track, const Frame& frame, const DrawsBySequence& draws);
  void count_layout(std::vector<std::size_t> tracks);
  [[nodiscard]] PassDigest digest_of(const Track& track, wire::TimerMethod timer) const;

  std::vector<Track> tracks_;
  /// Indexes into `tracks_`, in the order of the frame.
  std::vector<std::size_t> order_;
  std::unordered_map<PassId, std::size_t> by_id_;
  std::unordered_map<std::uint64_t, std::size_t> by_signature_;
  std::vector<Layout> layouts_;
  std::int64_t frames_ = 0;
  std::pair<std::uint32_t, std::uint32_t> resolution_;
};

}  // namespace framescope::analysis
