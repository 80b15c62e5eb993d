// Starts the program, watches over it, and says how each recording ended.
#include "cli/recorder.h"

#include <algorithm>
#include <fstream>
#include <utility>

#include "cli/agent_files.h"
#include "cli/capture_report.h"
#include "cli/host.h"
#include "cli/process_tree.h"
#include "cli/spool_drain.h"
#include "cli/spool_folder.h"
#include "cli/terminal.h"

namespace framescope::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr auto kTick = 20ms;
/// From asking the program to end to killing it. It covers the agent's flush at exit.
constexpr auto kTimeToExit = 3s;
/// How long the children that a launcher leaves behind have to load the agent.
constexpr auto kTimeToLoadAgent = 5s;

Launch under_agent(Launch launch, const RunOptions& options, const Endpoint& server,
                   const fs::path& spools) {
  launch.command = options.command;
  launch.environment = options.environment;
  if (can_interpose()) launch.environment.merge(loader_environment(spools));
  launch.environment.merge(server.agent_environment());
  launch.environment["FRAMESCOPE_SPOOL_DIR"] = spools.string();
  if (options.frames) launch.environment["FRAMESCOPE_FRAMES"] = std::to_string(*options.frames);
  if (!options.capture_frames.empty()) {
    std::string& list = launch.environment["FRAMESCOPE_CAPTURE_FRAMES"];
    for (const std::int64_t frame : options.capture_frames) {
      list += (list.empty() ? "" : ",") + std::to_string(frame);
    }
  }
  return launch;
}

class Watch {
 public:
  Watch(Connection& connection, const RunOptions& options, SpoolFolder& folder, ProcessTree& tree,
        CaptureReport& captures)
      : connection_(connection),
        options_(options),
        folder_(folder),
        tree_(tree),
        captures_(captures) {}

  /// Returns when nothing is left to wait for.
  void until_done(const Signals& signals) {
    for (;;) {
      tree_.reap();
      announce(folder_.scan());
      if (is_done()) break;
      captures_.follow(folder_.spools());
      enforce_limits();
      connection_.keep_alive();
      if (const auto signal = signals.take(kTick)) pass_on(*signal);
    }
    announce(folder_.scan());
  }

  [[nodiscard]] std::optional<int> interrupted() const { return interrupted_; }
  [[nodiscard]] int status() const {
    return root_cut_off_ ? 0 : tree_.exit_of(tree_.root())->status;
  }

  [[nodiscard]] std::string ending(const Spool& spool, ProcessId pid, bool stopped) const {
    if (limit_ && std::count(cut_off_.begin(), cut_off_.end(), spool.file) > 0) return *limit_;
    if (const auto exit = tree_.exit_of(pid)) return exit->words;
    return std::string(stopped ? "exited" : "ended abruptly") + "; its launcher " +
           (root_cut_off_ ? "was " + *limit_ : describe_launcher());
  }

 private:
  [[nodiscard]] std::string describe_launcher() const {
    const std::string how = tree_.exit_of(tree_.root())->words;
    return how.starts_with("killed") ? "was " + how : how;
  }

  void announce(const std::vector<std::string>& recordings) {
    for (const std::string& id : recordings) {
      if (options_.id_file &&
          !(std::ofstream(*options_.id_file, std::ios::app) << id << std::endl)) {
        tell("cannot write " + *options_.id_file);
      }
      tell("recording " + id + " " + connection_.endpoint().address.link(id));
    }
  }

  bool is_done() {
    if (!tree_.exit_of(tree_.root())) return false;
    // Looking through every process is dear, and a launcher's child may draw for hours.
    const auto alone = [&] { return tree_.is_empty(); };
    if (limit_) return alone() || Clock::now() > limit_time_ + 2 * kTimeToExit;
    const bool drawing = std::any_of(folder_.spools().begin(), folder_.spools().end(),
                                     [](const Spool& spool) { return !spool.released; });
    if (!drawing && alone()) return true;
    if (!root_gone_) {
      root_gone_ = Clock::now();
      if (!interrupted_) tell("the program has ended; waiting for what it started");
    }
    // What never draws, such as a daemon, is left running.
    return !drawing && (interrupted_ || Clock::now() > *root_gone_ + kTimeToLoadAgent);
  }

  void enforce_limits() {
    if (limit_) {
      // An agent that is leaving gigabytes of captures needs longer.
      const std::uintmax_t left = folder_.capture_bytes();
      if (std::exchange(capture_bytes_, left) < left) limit_time_ = Clock::now();
      if (Clock::now() > limit_time_ + kTimeToExit) tree_.kill();
      return;
    }
    const auto& spools = folder_.spools();
    if (options_.frames && std::any_of(spools.begin(), spools.end(),
                                       [](const Spool& spool) { return spool.at_frame_limit; })) {
      limit_ = "stopped by --frames " + std::to_string(*options_.frames);
    } else if (options_.duration && Clock::now() - began_ >= *options_.duration) {
      // A program that does not handle SIGTERM would take the capture with it.
      if (Clock::now() - began_ < *options_.duration + options_.wait &&
          captures_.is_any_under_way(spools)) {
        return;
      }
      limit_ = "stopped by --duration after " + duration(options_.duration->count() * 1000);
    } else {
      return;
    }
    limit_time_ = Clock::now();
    root_cut_off_ = !tree_.exit_of(tree_.root());
    for (const Spool& spool : spools) {
      if (!spool.released || spool.at_frame_limit) cut_off_.push_back(spool.file);
    }
    tree_.ask_to_end();
  }

  void pass_on(const Signal& signal) {
    if (signal.asks_to_end) interrupted_ = signal.number;
    tree_.pass_on(signal);
  }

  Connection& connection_;
  const RunOptions& options_;
  SpoolFolder& folder_;
  ProcessTree& tree_;
  CaptureReport& captures_;
  Clock::time_point began_ = Clock::now();
  std::optional<Clock::time_point> root_gone_;
  std::optional<int> interrupted_;
  /// Why we ended the program, when, and which spools were still in use then.
  std::optional<std::string> limit_;
  Clock::time_point limit_time_;
  std::vector<fs::path> cut_off_;
  std::uintmax_t capture_bytes_ = 0;
  /// A program that had ended by itself before the limit keeps its own status.
  bool root_cut_off_ = false;
};

}  // namespace

Outcome record(Connection& connection, const RunOptions& options, Launch launch,
               const Signals& signals) {
  SpoolFolder folder;
  ProcessTree tree(under_agent(std::move(launch), options, connection.endpoint(), folder.path()));
  connection.on_start = [&tree](ProcessId server) { tree.leave_out(server); };
  CaptureReport captures(connection, options.capture_frames, options.may_read);
  Watch watch(connection, options, folder, tree, captures);
  watch.until_done(signals);
  connection.on_start = [](ProcessId) {};

  Outcome outcome{watch.status(), watch.interrupted(), {}};
  SpoolDrain drain(connection, folder, options.wait, signals);
  for (const Spool& spool : folder.spools()) {
    const auto ending = [&](ProcessId pid, bool stopped) {
      return watch.ending(spool, pid, stopped);
    };
    if (auto recorded = drain.drain(spool, ending)) outcome.recordings.push_back(*recorded);
  }
  captures.conclude(outcome.recordings);
  drain.take_signals();
  if (!outcome.interrupted) outcome.interrupted = drain.interrupted();
  if (drain.lost_any() && outcome.status == 0) outcome.status = kBadInput;
  return outcome;
}

}  // namespace framescope::cli
