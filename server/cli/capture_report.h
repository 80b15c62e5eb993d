// Tells the user of `run` what became of each capture, and of each frame that they named.
#pragma once

#include <set>

#include "cli/capture_views.h"
#include "cli/recorder.h"
#include "cli/spool_folder.h"

namespace framescope::cli {

/// A server that does not answer only makes it say less: nothing here throws.
class CaptureReport {
 public:
  CaptureReport(Connection& connection, const std::set<std::int64_t>& frames, bool may_read)
      : connection_(connection), may_read_(may_read), missing_(frames.begin(), frames.end()) {}

  /// While the program runs, announces the named frames' captures as they are stored. Call it
  /// often.
  void follow(const std::vector<Spool>& spools);
  /// Whether a named frame may be on its way from the program to the server right now.
  bool is_any_under_way(const std::vector<Spool>& spools);
  /// Once the spools are drained, tells the rest and fills in each recording's `captures`.
  void conclude(std::vector<Recorded>& recordings);

 private:
  /// Lists a recording's captures, and announces those that are newly stored.
  std::vector<CaptureJson> look(const std::string& recording, Clock::duration patience);
  void conclude(Recorded& recorded);
  void explain_missing(const std::vector<Recorded>& recordings);

  Connection& connection_;
  bool may_read_;
  /// Named frames that nothing has been said of.
  std::set<std::uint64_t> missing_;
  /// The captures that have been told of, each after its recording.
  std::vector<std::pair<std::string, std::string>> told_;
  Clock::time_point next_look_;
  bool under_way_ = false;
};

}  // namespace framescope::cli
