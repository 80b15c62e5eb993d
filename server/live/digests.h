// The digests of runs: made from their frames, stored once a recording has ended, and kept after
// its frames have expired.
#pragma once

#include "analysis/matching.h"
#include "live/sides.h"

namespace framescope::live {

/// An earlier build's whole runs of one case. They are brief: they have no percentiles.
struct PastBuild {
  /// A recording with no build is one of its own, by its id.
  std::string build;
  std::optional<std::string> branch;
  /// Newest first.
  std::vector<analysis::DigestRef> runs;
  /// One for each run.
  std::vector<std::int64_t> started_unix_ns;
};

/// Those that the archive holds.
std::vector<analysis::Rename> renames_of(storage::Database& database, const std::string& app);

/// Safe from any thread but the writer's. Its functions read the disk and may be slow.
class Digests {
 public:
  static constexpr std::size_t kHistoryBuilds = 30;
  static constexpr std::size_t kHistoryRunsPerBuild = 10;

  struct Hooks {
    /// A recording's digests have just been stored. It must not wait.
    std::function<void(const storage::RecordingRow&)> stored;
    std::function<void(const std::string& id, const std::string& what)> problem;
  };

  /// Starts a background thread, which first works through the recordings that have no digests.
  Digests(storage::Archive& archive, const Feed& feed, Hooks hooks = {});
  ~Digests();

  /// Its passes have their keys. A selection that holds no frame gives a digest of 0 frames. Throws
  /// Unanswerable if the frames that it needs have expired.
  analysis::DigestRef of(const StreamRef& run, const analysis::Selection& selection = {});

  /// The case's other builds that were timed by `timer`, newest first, up to its own last run.
  /// It has none of the case's own runs, but may have other runs of their builds.
  std::vector<PastBuild> history(const CaseRuns& runs, wire::TimerMethod timer);

  /// Those that the archive holds.
  std::vector<analysis::Rename> renames(const std::string& app);

  /// Returns once the digests of all that the recording holds are on disk, ended or not. Call it
  /// before any of its tiers expire. Throws std::runtime_error if they cannot be made.
  void ensure_stored(const storage::RecordingRow& recording);
  /// Tells the background thread that a recording has ended. Never waits.
  void wake();
  /// Stores those of the app's ended recordings that have none, newest first, for up to `patience`.
  /// Returns whether none is left.
  bool catch_up(const std::string& app, std::chrono::milliseconds patience);

  /// Makes long work throw from now on, so that shutting down need not wait for it.
  void cancel();

 private:
  class Work;
  std::unique_ptr<Work> work_;
};

}  // namespace framescope::live
