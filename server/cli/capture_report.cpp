// Matches the frames that were named with what the server has and what the agent left.
#include "cli/capture_report.h"

#include <algorithm>

#include "cli/terminal.h"
#include "cli/views.h"

namespace framescope::cli {
namespace {

using namespace std::chrono_literals;

/// Signals wait for as long as a look does.
constexpr auto kLookPatience = 500ms;
constexpr auto kLookInterval = 1s;
constexpr auto kLastPatience = 30s;

}  // namespace

std::vector<CaptureJson> CaptureReport::look(const std::string& recording,
                                             Clock::duration patience) {
  std::vector<CaptureJson> captures;
  if (!may_read_) return captures;
  try {
    captures =
        read_captures(connection_.call({Request::kGet, captures_route(recording), patience}));
  } catch (const std::runtime_error&) {
    return {};
  }
  for (const CaptureJson& capture : captures) {
    const std::pair key(recording, capture.id);
    if (!capture.is_stored() || std::count(told_.begin(), told_.end(), key) > 0) continue;
    told_.push_back(key);
    if (capture.frame) missing_.erase(*capture.frame);
    tell(announcement(capture.id, capture.frame, connection_.endpoint().address));
    for (const std::string& note : capture.notes) tell("  " + note);
  }
  return captures;
}

void CaptureReport::follow(const std::vector<Spool>& spools) {
  if (missing_.empty()) under_way_ = false;
  if (missing_.empty() || Clock::now() < next_look_) return;
  under_way_ = false;
  for (const Spool& spool : spools) {
    if (!spool.recording || spool.released) continue;
    for (const CaptureJson& capture : look(*spool.recording, kLookPatience)) {
      under_way_ = under_way_ || capture.is_under_way();
    }
  }
  next_look_ = Clock::now() + kLookInterval;
}

bool CaptureReport::is_any_under_way(const std::vector<Spool>& spools) {
  // A "no" is acted on, so it has to be fresh.
  if (!under_way_) next_look_ = {};
  follow(spools);
  return under_way_;
}

void CaptureReport::conclude(Recorded& recorded) {
  const auto is_left = [&](const std::string& id) {
    return std::any_of(recorded.left_captures.begin(), recorded.left_captures.end(),
                       [&](const DeliveredCapture& left) { return left.id == id; });
  };
  if (recorded.stored) {
    for (const CaptureJson& capture : look(recorded.id, kLastPatience)) {
      if (capture.state != "failed" || is_left(capture.id)) continue;
      if (capture.frame) missing_.erase(*capture.frame);
      tell(capture.frame ? describe({capture.id, *capture.frame, capture.reason}, {})
                         : "capture " + capture.id + " failed: " + capture.reason);
    }
  }
  for (const auto& [recording, id] : told_) {
    if (recording == recorded.id) recorded.captures.push_back(id);
  }
  for (const DeliveredCapture& left : recorded.left_captures) {
    if (std::count(recorded.captures.begin(), recorded.captures.end(), left.id) > 0) continue;
    missing_.erase(left.frame);
    if (!left.problem) recorded.captures.push_back(left.id);
    tell(recorded.stored || left.problem
             ? describe(left, connection_.endpoint().address)
             : "capture " + left.id + " of frame " + std::to_string(left.frame) + " is in " +
                   recorded.file.string());
  }
}

void CaptureReport::explain_missing(const std::vector<Recorded>& recordings) {
  std::optional<double> presented = 0;
  bool stopped = true;
  for (const Recorded& recorded : recordings) {
    stopped = stopped && recorded.stopped;
    try {
      if (!recorded.stored || !may_read_) presented.reset();
      if (!presented) continue;
      presented = std::max(*presented, most_frames(connection_.get("recordings/" + recorded.id)));
    } catch (const std::runtime_error&) {
      presented.reset();
    }
  }
  for (const std::uint64_t frame : missing_) {
    const std::string name = "frame " + std::to_string(frame);
    if (!may_read_ && recordings.front().stored) {
      tell("this token cannot read the archive, so it cannot look up the capture of " + name +
           "; if the program reached that frame, see " +
           connection_.endpoint().address.link(recordings.front().id));
    } else if (!presented) {
      tell("no capture of " + name + " was saved: the program never reached it, " +
           (stopped ? "" : "or ended abruptly before handing it over, ") +
           "or the server has it already");
    } else if (static_cast<double>(frame) > *presented) {
      tell(name + " was never reached, so it has no capture: the recording ends at frame " +
           fixed(presented, 0));
    } else {
      tell("the capture of " + name + " was lost" +
           (stopped ? "" : ": the program ended abruptly before it was sent"));
    }
  }
}

void CaptureReport::conclude(std::vector<Recorded>& recordings) {
  for (Recorded& recorded : recordings) conclude(recorded);
  if (!missing_.empty() && !recordings.empty()) explain_missing(recordings);
}

}  // namespace framescope::cli
