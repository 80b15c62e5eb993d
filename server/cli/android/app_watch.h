// Starts the app, and decides when its run is over.
#pragma once

#include "cli/android/app.h"
#include "cli/android/battery.h"
#include "cli/android/bridge.h"
#include "cli/capture_report.h"

namespace framescope::cli::android {

struct AppEnding {
  /// Such as "stopped by --frames 300".
  std::string words;
  int status = 0;
  std::optional<int> interrupted = {};
  bool started = true;
};

class AppWatch {
 public:
  AppWatch(App& app, Connection& connection, const RunOptions& options, const Bridge& bridge,
           CaptureReport& captures)
      : app_(app),
        connection_(connection),
        options_(options),
        bridge_(bridge),
        captures_(captures) {}

  /// Returns once the app has gone, and what it sent has passed the bridge.
  AppEnding run(const Signals& signals, std::optional<BatteryFeed> battery);

 private:
  /// Takes the bridge's news, and announces new recordings and captures.
  void look();
  std::optional<AppEnding> reached_limit();
  bool has_all_frames(const Carried& carried);
  std::optional<AppEnding> has_gone();
  [[nodiscard]] bool any_connected() const;

  App& app_;
  Connection& connection_;
  const RunOptions& options_;
  const Bridge& bridge_;
  CaptureReport& captures_;
  std::vector<Carried> recordings_;
  /// The same, as `captures_` takes them.
  std::vector<Spool> spools_;
  /// Those that ended before --frames.
  std::set<std::string> short_;
  Clock::time_point began_;
  Clock::time_point next_poll_;
  bool seen_running_ = false;
  bool told_of_silence_ = false;
};

}  // namespace framescope::cli::android
