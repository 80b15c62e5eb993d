// The `run` command: its flags, what it checks before the program starts, and its repeats.
#include <algorithm>
#include <fstream>
#include <memory>
#include <system_error>

#include "cli/android/app_recorder.h"
#include "cli/checkout.h"
#include "cli/host.h"
#include "cli/json_fields.h"
#include "cli/recorder.h"
#include "cli/views.h"
#include "schema/protocol.h"

namespace framescope::cli {
namespace {

constexpr std::int64_t kMostRepeats = 1000;
constexpr const char* kRunUsage = "[OPTIONS] -- PROGRAM [ARGS...]";
constexpr unsigned kUnauthorized = 401;
constexpr unsigned kForbidden = 403;

/// Done before the program starts, so that a wrong path costs no run and no stale id survives.
void clear_id_file(const Text& path) {
  if (path && !std::ofstream(*path)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + *path);
  }
}

/// Who the server takes us for. None if it cannot be asked, since the recording can wait in a file.
std::optional<json::value> session_of(Connection& connection) {
  const std::string url = connection.endpoint().address.url();
  try {
    json::value session =
        parse(connection.call({Request::kGet, "session", std::chrono::seconds(2)}));
    if (!field(session, "roles").is_array()) malformed();
    return session;
  } catch (const Declined& error) {
    if (error.status() == kUnauthorized || error.status() == kForbidden) throw;
    tell(url + " does not answer as a Framescope server; recording anyway");
  } catch (const std::runtime_error& error) {
    tell(std::string(error.what()) + "; recording anyway");
  }
  return {};
}

/// Throws if the server would refuse the recording.
void check_token(Connection& connection, RunOptions& options) {
  const auto session = session_of(connection);
  if (!session) return;
  const auto has = [&](const char* list, const std::string& wanted) {
    const json::array& all = items(field(*session, list));
    return std::any_of(all.begin(), all.end(),
                       [&](const auto& one) { return text(one) == wanted; });
  };
  if (field(*session, "by").is_null()) {
    throw std::runtime_error(connection.endpoint().address.url() +
                             " needs a token with the ingest role: give --token, or set "
                             "FRAMESCOPE_TOKEN");
  }
  const std::string token = "the token \"" + text(field(*session, "name")) + "\"";
  if (!has("roles", "ingest")) {
    throw std::runtime_error(token + " may not record: it lacks the ingest role");
  }
  options.may_read = has("roles", "read");

  const std::string apps = joined(field(*session, "apps"), ", ");
  const auto given = options.environment.find("FRAMESCOPE_APP");
  const Text app =
      given != options.environment.end() ? given->second : from_environment("FRAMESCOPE_APP");
  const std::string program = std::filesystem::path(options.command.front()).filename().string();
  if (apps.empty() || has("apps", app.value_or(program))) return;
  const std::string limit = token + " may record only " + apps;
  if (app) throw std::runtime_error(limit + ", and not " + *app);
  // A launcher's name is not the app's.
  tell(limit + "; if the program has another name, give --app");
}

const char* why_nothing_was_recorded() {
  if (!can_interpose()) {
    return " reported no frame. On this system, only a program that links Framescope's C API can "
           "be "
           "recorded; check that it does, and that the agent's libraries are beside it";
  }
  return " drew nothing with OpenGL, OpenGL ES or Vulkan. If it should have, check that it has a "
         "display, and that it is not static, set-uid or started with LD_PRELOAD cleared";
}

std::string recorded_json(const Recorded& recorded, std::int64_t repeat, const Address& server) {
  Words captures(recorded.captures.size());
  std::transform(recorded.captures.begin(), recorded.captures.end(), captures.begin(), json_string);
  return "{\"id\":" + json_string(recorded.id) +
         ",\"link\":" + json_string(server.link(recorded.id)) +
         ",\"ending\":" + json_string(recorded.ending) +
         ",\"stored\":" + (recorded.stored ? "true" : "false") +
         ",\"file\":" + (recorded.file.empty() ? "null" : json_string(recorded.file.string())) +
         ",\"captures\":" + json_array(captures) + ",\"repeat\":" + std::to_string(repeat) + "}";
}

int run(const Shared& shared, RunOptions& options, const android::Target& target) {
  if (options.environment.contains("FRAMESCOPE_CAPTURES") && !options.capture_frames.empty()) {
    throw std::invalid_argument("--capture-frame cannot be given with --no-captures");
  }
  label_from_checkout(options.environment);
  std::optional<android::App> app = android::find_app(target, options);
  Connection connection(shared.location);
  if (app) android::require_server(connection);
  clear_id_file(options.id_file);
  check_token(connection, options);
  const Signals signals(Signals::kForProgram);
  Launch launch;
  launch.stdout_to_stderr = shared.json;

  const std::int64_t repeats = options.repeat.value_or(1);
  Words objects;
  bool stored = false;
  int status = 0;
  for (std::int64_t repeat = 1; repeat <= repeats; ++repeat) {
    const std::string which = "run " + std::to_string(repeat) + " of " + std::to_string(repeats);
    if (repeats > 1) tell(which);
    const Outcome outcome = app ? android::record_app(*app, connection, options, signals)
                                : record(connection, options, launch, signals);
    for (const Recorded& recorded : outcome.recordings) {
      objects.push_back(recorded_json(recorded, repeat, connection.endpoint().address));
      stored = stored || recorded.stored;
    }
    if (outcome.recordings.empty() && !app) {
      tell("nothing was recorded: " + options.command.front() + why_nothing_was_recorded());
    }
    status = outcome.status;
    // A program may end well on Ctrl-C, and a script must not take that for all of its runs.
    if (repeats > 1 && outcome.interrupted && status == 0) status = 128 + *outcome.interrupted;
    if (repeat < repeats && (status != 0 || outcome.recordings.empty())) {
      tell("stopping after " + which +
           (outcome.interrupted ? ", which was interrupted"
            : status != 0       ? ", which ended with status " + std::to_string(status)
                                : ""));
      break;
    }
  }
  if (stored && connection.is_background()) {
    tell("to open the dashboard later: framescope serve " + shared.location.as_flag());
  }
  if (shared.json) print(json_array(objects) + "\n");
  return status;
}

std::vector<Flag> run_flags(RunOptions& run) {
  const auto variable = [&run](const char* name) {
    return label([&run, name](const std::string& value) { run.environment[name] = value; });
  };
  const auto add_tag = [&run, variable](const std::string& tag) {
    const std::string others = run.environment["FRAMESCOPE_TAGS"];
    variable("FRAMESCOPE_TAGS")(others.empty() ? tag : others + "," + tag);
  };
  const auto add_capture = [&run](const std::string& frame) {
    run.capture_frames.insert(read_whole(frame, 1, kLastFrame));
    if (run.capture_frames.size() > wire::kMaxPendingCaptures) {
      throw std::invalid_argument("at most 64 frames can be named");
    }
  };
  constexpr double kLongest = 1e9;
  return {
      {"--app", "NAME", "The app (default: the program's name)", variable("FRAMESCOPE_APP")},
      {"--build", "NAME", "The build (default: the commit)", variable("FRAMESCOPE_BUILD")},
      {"--branch", "NAME", "The branch (default: from git or CI)", variable("FRAMESCOPE_BRANCH")},
      {"--commit", "REV", "What the build was made from (default: from git or CI, unless --build)",
       variable("FRAMESCOPE_COMMIT")},
      {"--scenario", "NAME", "What the program is made to do", variable("FRAMESCOPE_SCENARIO")},
      {"--device", "NAME", "The device (default: the host's name)", variable("FRAMESCOPE_DEVICE")},
      {"--tag", "TAG", "A tag; repeatable", add_tag, Flag::kRepeated},
      {"--frames", "N", "End the program after this many frames", whole(1, kLastFrame, run.frames)},
      {"--duration", "S", "End the program this many seconds after it starts",
       seconds(0.001, kLongest, [&run](Seconds time) { run.duration = time; })},
      {"--repeat", "N", "Run it this many times, stopping if one fails",
       whole(1, kMostRepeats, run.repeat)},
      {"--detail", "WHEN", "When to record passes and draws: always or watched",
       one_of({"always", "watched"}, variable("FRAMESCOPE_DETAIL"))},
      {"--gpu-timing", "HOW", "auto, off, timestamps, elapsed or differenced",
       one_of({"auto", "off", "timestamps", "elapsed", "differenced"},
              variable("FRAMESCOPE_GPU_TIMING"))},
      {"--threads", "HOW", "How to learn when threads run: auto, switches, counters or off",
       one_of({"auto", "switches", "counters", "off"}, variable("FRAMESCOPE_THREADS"))},
      {"--sample", nullptr, "Sample stacks for the flame graph, 500 times a second",
       [&run](const std::string&) { run.environment.emplace("FRAMESCOPE_SAMPLE_HZ", "500"); }},
      {"--sample-hz", "N", "The same, this many times a second",
       [&run](const std::string& text) {
         run.environment["FRAMESCOPE_SAMPLE_HZ"] = std::to_string(read_whole(text, 10, 5000));
       }},
      {"--wait", "S", "Seconds to wait for the server at the end (default: 10)",
       seconds(0, kLongest, [&run](Seconds time) { run.wait = time; })},
      {"--id-file", "FILE", "Write the recordings' ids here, one a line", keep(run.id_file)},
      {"--capture-frame", "N", "Capture this frame, counting from 1; repeatable", add_capture,
       Flag::kList},
      {"--no-captures", nullptr, "Vulkan: keep nothing for captures, which then cannot be taken",
       [&run](const std::string&) { run.environment["FRAMESCOPE_CAPTURES"] = "off"; }},
      {"--capture-budget", "SIZE", "The most that a capture keeps (default: 1GB)",
       capture_budget([&run](std::uint64_t bytes) {
         run.environment["FRAMESCOPE_CAPTURE_BYTES"] = std::to_string(bytes);
       })},
      {"--capture-time", "S", "How long each of those frames may pause for its draws' pictures",
       seconds(0.001, kMaxCaptureSeconds, [&run](Seconds time) {
         run.environment["FRAMESCOPE_CAPTURE_TIME_MS"] = fixed(time.count() * 1000, 0);
       })}};
}

}  // namespace

Command run_command() {
  const auto options = std::make_shared<RunOptions>();
  const auto target = std::make_shared<android::Target>();
  std::vector<Flag> flags = run_flags(*options);
  for (Flag& flag : android::target_flags(*target)) flags.push_back(std::move(flag));
  return {"run",
          "Record a program, or an Android app",
          kRunUsage,
          0,
          kAnyNumber,
          std::move(flags),
          [options, target](const Shared& shared, const Words& command) {
            options->command = command;
            if (target->package)
              options->command.insert(options->command.begin(), *target->package);
            if (options->command.empty()) {
              throw std::invalid_argument(std::string("usage: framescope run ") + kRunUsage +
                                          ", or: framescope run --android PACKAGE [OPTIONS]");
            }
            return run(shared, *options, *target);
          }};
}

}  // namespace framescope::cli
