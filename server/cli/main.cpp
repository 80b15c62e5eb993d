// Reads the command line and the environment, and runs one command.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "cli/background.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "schema/protocol.h"

namespace framescope::cli {
namespace {

using Text = std::optional<std::string>;

/// Everything that the flags can say, as typed.
struct Flags {
  Text data;
  Text server;
  Text token;
  bool json = false;
  Text listen;
  bool background = false;
  Labels labels;
  RunOptions run;
  CaptureOptions capture;
  Text format;
  Text output;
  std::vector<std::string> operands;
};

Text from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != 0 ? Text(value) : std::nullopt;
}

/// A flag beats the environment, and FRAMESCOPE_SERVER beats FRAMESCOPE_DATA.
Location locate(const Flags& flags, bool must_be_archive) {
  if (flags.data && flags.server) throw std::invalid_argument("give --data or --server, not both");
  if (flags.server && must_be_archive) {
    throw std::invalid_argument("a server is started on an archive: give --data, not --server");
  }
  Location location;
  location.token = flags.token.value_or(from_environment("FRAMESCOPE_TOKEN").value_or(""));
  if (std::any_of(location.token.begin(), location.token.end(),
                  [](char c) { return c <= ' ' || c > '~'; }) ||
      location.token.size() > wire::kMaxTextBytes) {
    throw std::invalid_argument("a token is at most 1,024 ASCII characters, with no spaces");
  }
  Text server = flags.server;
  if (!server && !flags.data && !must_be_archive) server = from_environment("FRAMESCOPE_SERVER");
  if (server) {
    location.server = parse_server(*server);
    return location;
  }
  const Text data = flags.data ? flags.data : from_environment("FRAMESCOPE_DATA");
  location.data = data ? std::filesystem::path(*data) : default_archive();
  if (location.data.empty()) throw std::invalid_argument("name the archive's folder with --data");
  location.data = std::filesystem::absolute(location.data);
  return location;
}

CLI::Option* add_text(CLI::App& command, const char* name, const char* type, const char* help,
                      const std::function<void(const std::string&)>& keep) {
  return command.add_option_function<std::string>(name, keep, help)->type_name(type);
}

CLI::Option* add_text(CLI::App& command, const char* name, const char* type, const char* help,
                      Text& text) {
  return add_text(command, name, type, help, [&text](const std::string& given) { text = given; });
}

const CLI::Validator kLabel(
    [](const std::string& text) {
      return text.size() > wire::kMaxTextBytes ? "a label is at most 1,024 bytes" : "";
    },
    "");

void add_shared(CLI::App& command, Flags& flags) {
  add_text(command, "--data", "DIR", "A local archive (default: $XDG_DATA_HOME/framescope)",
           flags.data)
      ->group("Options of every command");
  add_text(command, "--server", "URL", "A running server, instead of an archive", flags.server)
      ->group("Options of every command");
  add_text(command, "--token", "TOKEN", "Sent to the server as a Bearer token", flags.token)
      ->group("Options of every command");
  command
      .add_flag_callback(
          "--json", [&flags] { flags.json = true; }, "Print one JSON document, and nothing else")
      ->group("Options of every command");
}

void add_seconds(CLI::App& command, const char* name, const char* help, double least,
                 const std::function<void(Seconds)>& keep, double most = 1e9) {
  const auto check = [=](double seconds) {
    if (!(seconds >= least && seconds <= most)) {
      throw CLI::ValidationError(
          name, "expected seconds, from " + fixed(least, 3) + " to " + counted(most));
    }
    keep(Seconds(seconds));
  };
  command.add_option_function<double>(name, check, help)->type_name("S");
}

/// An hour, for the waits and budgets of a capture.
constexpr double kMaxCaptureSeconds = 3600;
const auto kFrameNumber =
    CLI::Range(std::int64_t{1}, std::int64_t{1'000'000'000'000}).description("");

void add_budget(CLI::App& command, const char* name, const char* help,
                const std::function<void(std::uint64_t)>& keep) {
  add_text(command, name, "SIZE", help, [=](const std::string& text) {
    const auto bytes = parse_byte_size(text);
    if (!bytes || *bytes < wire::kLeastCaptureBytes || *bytes > wire::kMaxCaptureBytes) {
      throw CLI::ValidationError(name, "expected a size from 1MB to 4GB, such as 256MB");
    }
    keep(*bytes);
  });
}

void add_capture_options(CLI::App& command, CaptureOptions& capture) {
  add_text(command, "--when", "WHEN",
           "Which frame: the next (the default); the next with more work than usual; the next such "
           "after an input; or the one after a slow frame",
           [&capture](const std::string& when) { capture.when = when; })
      ->check(CLI::IsMember({"next", "work", "input", "slow"}));
  command
      .add_option_function<double>(
          "--over",
          [&capture](double ms) {
            if (!(ms >= 0.001 && ms <= kMaxCaptureSeconds * 1000)) {
              throw CLI::ValidationError("--over",
                                         "expected milliseconds, from 0.001 to 3,600,000");
            }
            capture.over_ms = ms;
          },
          "What counts as slow (default: twice the usual frame time)")
      ->type_name("MS");
  add_seconds(
      command, "--within", "How long to wait for the frame (default: 30)", 0.001,
      [&capture](Seconds seconds) { capture.within = seconds; }, kMaxCaptureSeconds);
  add_budget(command, "--budget", "The most to keep (default: the device's last, or 1GB)",
             [&capture](std::uint64_t bytes) { capture.budget_bytes = bytes; });
  add_seconds(
      command, "--time", "How long the program may pause for the draws' pictures", 0.001,
      [&capture](Seconds seconds) { capture.time = seconds; }, kMaxCaptureSeconds);
  command
      .add_option_function<std::uint32_t>(
          "--stream", [&capture](std::uint32_t stream) { capture.stream = stream; },
          "The stream's id, as show lists it (default: any)")
      ->type_name("N");
}

void add_numbered_captures(CLI::App& command, RunOptions& run) {
  command
      .add_option_function<std::vector<std::int64_t>>(
          "--capture-frame",
          [&run](const std::vector<std::int64_t>& frames) {
            run.capture_frames.insert(frames.begin(), frames.end());
            if (run.capture_frames.size() > wire::kMaxPendingCaptures) {
              throw CLI::ValidationError("--capture-frame", "at most 64 frames can be named");
            }
          },
          "Capture this frame, counting from 1; repeatable")
      ->type_name("N")
      ->delimiter(',')
      ->check(kFrameNumber);
  add_budget(command, "--capture-budget", "The most that a capture keeps (default: 1GB)",
             [&run](std::uint64_t bytes) {
               run.environment["FRAMESCOPE_CAPTURE_BYTES"] = std::to_string(bytes);
             });
  add_seconds(
      command, "--capture-time", "How long each of those frames may pause for its draws' pictures",
      0.001,
      [&run](Seconds seconds) {
        run.environment["FRAMESCOPE_CAPTURE_TIME_MS"] = fixed(seconds.count() * 1000, 0);
      },
      kMaxCaptureSeconds);
}

void add_run_options(CLI::App& command, RunOptions& run) {
  const auto for_agent = [&](const char* name, const char* type, const char* help,
                             const char* variable) {
    return add_text(
               command, name, type, help,
               [&run, variable](const std::string& value) { run.environment[variable] = value; })
        ->check(kLabel);
  };
  for_agent("--app", "NAME", "The app (default: the program's name)", "FRAMESCOPE_APP");
  for_agent("--build", "NAME", "The build, such as a commit", "FRAMESCOPE_BUILD");
  for_agent("--branch", "NAME", "The branch", "FRAMESCOPE_BRANCH");
  for_agent("--scenario", "NAME", "What the program is made to do", "FRAMESCOPE_SCENARIO");
  for_agent("--device", "NAME", "The device (default: the host's name)", "FRAMESCOPE_DEVICE");
  for_agent("--detail", "WHEN", "When to record passes and draws", "FRAMESCOPE_DETAIL")
      ->check(CLI::IsMember({"always", "watched"}));
  for_agent("--gpu-timing", "HOW", "How to time passes", "FRAMESCOPE_GPU_TIMING")
      ->check(CLI::IsMember({"auto", "off", "timestamps", "elapsed", "differenced"}));
  command
      .add_option_function<std::int64_t>(
          "--frames", [&run](std::int64_t frames) { run.frames = frames; },
          "End the program after this many frames")
      ->type_name("N")
      ->check(kFrameNumber);
  add_seconds(command, "--duration", "End the program this many seconds after it starts", 0.001,
              [&run](Seconds seconds) { run.duration = seconds; });
  add_seconds(command, "--wait", "Seconds to wait for the server at the end (default: 10)", 0,
              [&run](Seconds seconds) { run.wait = seconds; });
  add_text(command, "--id-file", "FILE", "Write the recordings' ids here, one a line", run.id_file);
}

void describe_commands(CLI::App& app, Flags& flags) {
  app.set_version_flag("--version", "framescope " FRAMESCOPE_VERSION);
  app.require_subcommand(0, 1);
  add_shared(app, flags);
  app.footer(
      "FRAMESCOPE_DATA, FRAMESCOPE_SERVER and FRAMESCOPE_TOKEN are the defaults of --data, "
      "--server and --token.");
  const auto add = [&](const char* name, const char* help) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, help)->group("Commands");
    add_shared(command, flags);
    return command;
  };
  const char* listen = "Where to listen (default: 127.0.0.1:7411)";

  CLI::App& serve = add("serve", "Run the server and its dashboard");
  add_text(serve, "--listen", "HOST:PORT", listen, flags.listen);
  serve.add_flag("--background", flags.background)->group("");

  CLI::App& demo = add("demo", "Serve, and record the bundled demo");
  add_text(demo, "--listen", "HOST:PORT", listen, flags.listen);
  demo.footer("Arguments after -- go to the demo. To list them: framescope-demo --help");

  CLI::App& run = add("run", "Record a program: framescope run [OPTIONS] -- PROGRAM [ARGS...]");
  add_run_options(run, flags.run);
  add_numbered_captures(run, flags.run);

  CLI::App& list = add("list", "List recordings, newest first");
  add_text(list, "--app", "NAME", "Only this app's", flags.labels.app)->check(kLabel);
  add_text(list, "--build", "NAME", "Only this build's", flags.labels.build)->check(kLabel);

  add("show", "Summarise one recording")
      .add_option("RECORDING", flags.operands, "An id, or latest")
      ->expected(1)
      ->type_name("");

  CLI::App& capture = add("capture", "Keep one frame of a live recording");
  capture.add_option("RECORDING", flags.operands, "An id, or latest")->expected(1)->type_name("");
  add_capture_options(capture, flags.capture);
  add_text(capture, "-o,--output", "FILE", "Also save it as a capture file", flags.output);

  add("inspect", "List a capture's passes, draws and problems")
      .add_option("CAPTURE", flags.operands, "An id, latest, or a capture file")
      ->expected(1)
      ->type_name("");

  CLI::App& save = add("export", "Write a capture to a file");
  save.add_option("ID", flags.operands, "A capture's id, or latest")->expected(1)->type_name("");
  add_text(save, "--format", "FORMAT", "capture, which is the default", flags.format);
  add_text(save, "-o,--output", "FILE", "Where to write it", flags.output);

  CLI::App& import = add("import", "Store recording files and capture files");
  import.add_option("FILE", flags.operands, "Each is known by its content")->type_name("");
  add_text(import, "--app", "NAME", "Label them with this app", flags.labels.app)->check(kLabel);
  add_text(import, "--build", "NAME", "Label them with this build", flags.labels.build)
      ->check(kLabel);
}

int dispatch(const std::string& command, Flags flags) {
  const Shared shared{locate(flags, command == "serve" || flags.listen), flags.json};
  const auto listen = flags.listen ? std::optional(parse_listen(*flags.listen)) : std::nullopt;
  const auto& operands = flags.operands;
  const auto require = [](bool holds, const char* usage) {
    if (!holds) throw std::invalid_argument(std::string("usage: framescope ") + usage);
  };
  if (command == "demo") return demo(shared, listen, operands);
  if (command == "run") {
    require(!operands.empty(), "run [OPTIONS] -- PROGRAM [ARGS...]");
    flags.run.command = operands;
    return run(shared, flags.run);
  }
  const bool one_operand = operands.size() == 1 && !operands[0].empty();
  if (command == "show") {
    require(one_operand, "show RECORDING, an id or latest");
    return show(shared, operands[0]);
  }
  if (command == "capture") {
    require(one_operand, "capture RECORDING, an id or latest");
    require(!flags.capture.over_ms || flags.capture.when == "slow",
            "capture RECORDING --when slow --over MS");
    return capture_frame(shared, operands[0], flags.capture, flags.output);
  }
  if (command == "inspect") {
    require(one_operand, "inspect CAPTURE, an id, latest or a capture file");
    return inspect(shared, operands[0]);
  }
  if (command == "export") {
    if (flags.format && flags.format != "capture") {
      throw std::invalid_argument("cannot export as \"" + *flags.format +
                                  "\": this version's only format is capture");
    }
    require(one_operand && flags.output, "export ID --format capture -o FILE");
    return export_capture(shared, operands[0], *flags.output);
  }
  if (command == "import") {
    require(!operands.empty(), "import FILE...");
    return import(shared, operands, flags.labels);
  }
  require(operands.empty(), (command + " [OPTIONS]").c_str());
  return command == "list" ? list(shared, flags.labels) : serve(shared, listen, flags.background);
}

int parse_and_run(int argc, char** argv) {
  // CLI11 would split a word such as "[a,b]", so it never sees what follows "--".
  char** const end = argv + argc;
  char** const dashes =
      std::find_if(argv, end, [](const char* word) { return std::strcmp(word, "--") == 0; });

  Flags flags;
  CLI::App app("Framescope, a remote GPU frame profiler.", "framescope");
  describe_commands(app, flags);
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    const std::string name = chosen.empty() ? "" : chosen.front()->get_name() + " ";
    // CLI11's own message lists them backwards.
    const bool extras = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr;
    tell(extras ? "not expected: " + CLI::detail::join(app.remaining(true), " ") : error.what());
    tell(name == "run " && dashes == end
             ? "the program goes after --: framescope run [OPTIONS] -- PROGRAM [ARGS...]"
             : "see: framescope " + name + "--help");
    return kBadInput;
  }
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return kBadInput;
  }
  if (dashes != end) flags.operands.insert(flags.operands.end(), dashes + 1, end);
  return dispatch(app.get_subcommands().front()->get_name(), flags);
}

}  // namespace
}  // namespace framescope::cli

int main(int argc, char** argv) {
  try {
    return framescope::cli::parse_and_run(argc, argv);
  } catch (const std::exception& error) {
    framescope::cli::tell(error.what());
    return framescope::cli::kBadInput;
  }
}
