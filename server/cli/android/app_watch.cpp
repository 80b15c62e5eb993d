// While every agent is connected the phone is asked only of its battery, to spare its time.
#include "cli/android/app_watch.h"

#include <algorithm>
#include <fstream>
#include <thread>
#include <utility>

#include "cli/terminal.h"
#include "cli/views.h"

namespace framescope::cli::android {
namespace {

constexpr std::chrono::milliseconds kLookInterval(20);
constexpr std::chrono::milliseconds kPollInterval(500);
/// For the app's process to appear, and for its first frame.
constexpr std::chrono::seconds kTimeToStart(10);
/// For adb to pass on what a stopped app had sent.
constexpr std::chrono::seconds kTimeToDrain(3);

std::optional<int> take_interrupt(const Signals& signals, std::chrono::milliseconds wait) {
  while (const auto signal = signals.take(std::exchange(wait, {}))) {
    if (signal->asks_to_end) return signal->number;
  }
  return {};
}

}  // namespace

AppEnding AppWatch::run(const Signals& signals, std::optional<BatteryFeed> battery) {
  if (const auto signal = take_interrupt(signals, {})) return {"", 128 + *signal, signal, false};
  tell("starting " + app_.package() + " on " + app_.adb().serial() + "; Ctrl-C stops it");
  if (battery) battery->update();
  app_.start({options_.command.begin() + 1, options_.command.end()});
  began_ = next_poll_ = Clock::now();

  std::optional<AppEnding> ending;
  try {
    while (!ending) {
      const auto signal = take_interrupt(signals, kLookInterval);
      connection_.keep_alive();
      look();
      if (signal) {
        ending = {*signal == SIGINT ? "stopped by Ctrl-C" : "stopped by a signal", 128 + *signal,
                  signal};
      } else if (const auto refusal = bridge_.refusal()) {
        tell("the server refuses the recording: " + *refusal);
        ending = {"stopped, as the server refused it", kBadInput};
      } else if (ending = reached_limit(); !ending) {
        ending = has_gone();
      }
      if (battery && !ending) battery->update();
    }
    app_.stop();
  } catch (const PhoneLost& error) {
    tell(error.what());
    if (!ending) ending = {"the phone was disconnected", kBadInput};
  }
  for (const auto deadline = Clock::now() + kTimeToDrain;
       look(), any_connected() && Clock::now() < deadline;) {
    std::this_thread::sleep_for(kLookInterval);
  }
  return *ending;
}

void AppWatch::look() {
  recordings_ = bridge_.recordings();
  while (spools_.size() < recordings_.size()) {
    const std::string& id = recordings_[spools_.size()].id;
    spools_.emplace_back().recording = id;
    if (options_.id_file && !(std::ofstream(*options_.id_file, std::ios::app) << id << std::endl)) {
      tell("cannot write " + *options_.id_file);
    }
    tell("recording " + id + " " + connection_.endpoint().address.link(id));
  }
  captures_.follow(spools_);
}

bool AppWatch::any_connected() const {
  return std::any_of(recordings_.begin(), recordings_.end(),
                     [](const Carried& each) { return each.connections > 0; });
}

bool AppWatch::has_all_frames(const Carried& carried) {
  // An agent hangs up once the server has everything, its captures too.
  if (!carried.stopped || carried.connections > 0 || carried.acknowledged < carried.sent ||
      short_.contains(carried.id)) {
    return false;
  }
  if (!options_.may_read) return true;
  try {
    const double frames = most_frames(connection_.get("recordings/" + carried.id));
    if (frames >= static_cast<double>(*options_.frames))
      return !captures_.is_any_under_way(spools_);
  } catch (const std::runtime_error&) {
    return true;
  }
  // An agent that lost frames lives on, unlike one whose app has exited.
  const std::uint32_t process = carried.hello->body_as_Hello()->process_id();
  std::this_thread::sleep_for(kPollInterval);
  if (app_.adb().shell("test -d /proc/" + std::to_string(process)).status == 0) return true;
  short_.insert(carried.id);
  return false;
}

std::optional<AppEnding> AppWatch::reached_limit() {
  if (options_.frames && std::any_of(recordings_.begin(), recordings_.end(),
                                     [&](const Carried& each) { return has_all_frames(each); })) {
    return AppEnding{"stopped by --frames " + std::to_string(*options_.frames)};
  }
  const auto elapsed = Clock::now() - began_;
  if (!options_.duration || elapsed < *options_.duration) return {};
  // Stopping the app takes with it all that its agent still holds.
  const bool cut_off = !recordings_.empty() && !any_connected() && !recordings_.back().stopped;
  if (elapsed < *options_.duration + options_.wait &&
      (cut_off || captures_.is_any_under_way(spools_))) {
    return {};
  }
  return AppEnding{"stopped by --duration after " + duration(options_.duration->count() * 1000)};
}

std::optional<AppEnding> AppWatch::has_gone() {
  if (any_connected() || Clock::now() < next_poll_) return {};
  std::vector<std::uint32_t> processes;
  processes.reserve(recordings_.size());
  for (const Carried& each : recordings_) {
    processes.push_back(each.hello->body_as_Hello()->process_id());
  }
  const bool running = app_.is_running(processes);
  next_poll_ = Clock::now() + kPollInterval;
  const bool starting = Clock::now() < began_ + kTimeToStart;
  if (running) {
    seen_running_ = true;
    if (recordings_.empty() && !starting && !std::exchange(told_of_silence_, true)) {
      tell(app_.package() + " has drawn nothing yet; is the phone unlocked?");
    }
    return {};
  }
  const Words crash = app_.crash_report();
  if (crash.empty() && starting && !seen_running_ && recordings_.empty()) return {};
  for (const std::string& line : crash) tell("logcat: " + line);
  return crash.empty() ? AppEnding{"its process ended"} : AppEnding{"crashed", 1};
}

}  // namespace framescope::cli::android
