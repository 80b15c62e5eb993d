// Chooses the agent's settings, and says how each of the app's recordings ended.
#include "cli/android/app_recorder.h"

#include <array>

#include "cli/android/app_watch.h"
#include "cli/android/changes.h"
#include "cli/checkout.h"
#include "cli/terminal.h"
#include "schema/android.h"

namespace framescope::cli::android {
namespace {

using Variables = std::map<std::string, std::string>;

/// What a program on this computer would inherit, but for the way to the server.
constexpr std::array kInherited = {
    "APP",           "BUILD",           "BRANCH",         "SCENARIO",     "DEVICE",
    "TAGS",          "COMMIT",          "COMMIT_TIME",    "COMMIT_DEPTH", "QUALITY",
    "RENDER_SCALE",  "DETAIL",          "THREADS",        "GPU_TIMING",   "CAPTURES",
    "CAPTURE_BYTES", "CAPTURE_TIME_MS", "PRESENT_TIMING", "SPOOL_BYTES",  "BUFFER_BYTES",
    "SENSORS"};

Variables agent_variables(const RunOptions& options) {
  Variables variables = options.environment;
  for (const std::string name : kInherited) {
    if (const Text value = from_environment(("FRAMESCOPE_" + name).c_str())) {
      variables.emplace("FRAMESCOPE_" + name, *value);
    }
  }
  // Its other processes are called PACKAGE:NAME.
  variables.emplace("FRAMESCOPE_APP", options.command.front());
  Words frames;
  for (const std::int64_t frame : options.capture_frames) frames.push_back(std::to_string(frame));
  variables["FRAMESCOPE_CAPTURE_FRAMES"] = listed(frames, ",");
  variables["FRAMESCOPE_FRAMES"] = options.frames ? std::to_string(*options.frames) : "";
  variables[wire::kBatteryVariable] = "";
  return variables;
}

Recorded conclude(Connection& connection, const Carried& carried, const std::string& ending,
                  Seconds wait) {
  Recorded recorded;
  recorded.id = carried.id;
  recorded.stopped = carried.stopped;
  recorded.ending = ending;
  if (!carried.stopped) recorded.ending += "; what it had yet to send is missing";
  try {
    connection.rejoin();
    const auto patience = std::chrono::duration_cast<Clock::duration>(std::max(wait, Seconds(2)));
    Delivery(connection.endpoint(), carried.hello, patience)
        .finish(formats::Message::end(recorded.ending));
    recorded.stored = true;
    tell("stored " + recorded.id + " (" + recorded.ending + ")");
  } catch (const std::runtime_error& error) {
    tell("cannot store the end of " + recorded.id + ": " + error.what() +
         "; the server keeps what it had been sent");
  }
  return recorded;
}

void tell_messages(const App& app, bool nothing_recorded) {
  try {
    for (const std::string& line : app.messages(nothing_recorded)) tell("logcat: " + line);
  } catch (const PhoneLost&) {
    // Restoring the phone says so.
    return;
  }
}

}  // namespace

std::vector<Flag> target_flags(Target& target) {
  return {{"--android", "PACKAGE", "Record this app on a phone; any ARGS go to am start",
           keep(target.package)},
          {"--serial", "SERIAL", "That phone, if adb has several (default: $ANDROID_SERIAL)",
           keep(target.serial)},
          {"--activity", "NAME", "Start this activity (default: the launcher's)",
           keep(target.activity)},
          {"--layers", "DIR", "Where the Android layers are, in a folder for each ABI",
           keep(target.layers)}};
}

std::optional<App> find_app(const Target& target, const RunOptions& options) {
  if (!target.package) {
    if (!target.serial && !target.activity && !target.layers) return {};
    throw std::invalid_argument("--serial, --activity and --layers need --android PACKAGE");
  }
  if (options.command.size() > 1 && !options.command[1].starts_with('-')) {
    throw std::invalid_argument("--android starts the app itself, so leave out " +
                                options.command[1] +
                                ". After --, it takes flags for am start, such as --es level 3");
  }
  const Variables variables = agent_variables(options);
  const auto threads = variables.find("FRAMESCOPE_THREADS");
  if (variables.contains("FRAMESCOPE_SAMPLE_HZ") ||
      (threads != variables.end() && threads->second == "switches")) {
    throw std::invalid_argument(
        "--sample, --sample-hz and --threads switches need perf_event_open, which the agent never "
        "calls on Android; use simpleperf or Perfetto beside it");
  }
  as_properties(variables);
  return App(target);
}

void require_server(Connection& connection) {
  try {
    http_get(connection.endpoint(), "/healthz", std::chrono::seconds(5));
  } catch (const Unreachable& error) {
    throw std::runtime_error(std::string(error.what()) +
                             "; --android needs it while the app runs. Start it, or give --data to "
                             "record on this computer");
  }
}

Outcome record_app(App& app, Connection& connection, const RunOptions& options,
                   const Signals& signals) {
  Changes changes(app);
  Bridge bridge(connection.endpoint());
  changes.make(agent_variables(options), bridge.port());
  CaptureReport captures(connection, options.capture_frames, options.may_read);
  AppWatch watch(app, connection, options, bridge, captures);
  const bool senses = from_environment("FRAMESCOPE_SENSORS") != "off";
  const AppEnding ending =
      watch.run(signals, senses ? std::optional<BatteryFeed>(app.adb()) : std::nullopt);
  bridge.close();

  Outcome outcome{ending.status, ending.interrupted, {}};
  const std::vector<Carried> recordings = bridge.recordings();
  if (ending.started) tell_messages(app, recordings.empty());
  for (const Carried& carried : recordings) {
    outcome.recordings.push_back(conclude(connection, carried, ending.words, options.wait));
    if (!outcome.recordings.back().stored && outcome.status == 0) outcome.status = kBadInput;
  }
  captures.conclude(outcome.recordings);
  if (recordings.empty() && ending.started && !bridge.refusal()) {
    tell(
        "nothing was recorded: " + app.package() + " (" + ending.words +
        ") drew nothing with OpenGL ES or Vulkan under the layers. Check that the phone is "
        "unlocked, and what this says: adb logcat -s GraphicsEnvironment libEGL vulkan framescope");
  }
  return outcome;
}

}  // namespace framescope::cli::android
