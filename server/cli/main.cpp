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
                 const std::function<void(Seconds)>& keep) {
  const auto check = [=](double seconds) {
    if (!(seconds >= least && seconds <= 1e9)) {
      throw CLI::ValidationError(name, "expected seconds, from " + fixed(least, 3) + " to 1e9");
    }
    keep(Seconds(seconds));
  };
  command.add_option_function<double>(name, check, help)->type_name("S");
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
      ->check(CLI::Range(std::int64_t{1}, std::int64_t{1'000'000'000'000}).description(""));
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

  CLI::App& list = add("list", "List recordings, newest first");
  add_text(list, "--app", "NAME", "Only this app's", flags.labels.app)->check(kLabel);
  add_text(list, "--build", "NAME", "Only this build's", flags.labels.build)->check(kLabel);

  add("show", "Summarise one recording")
      .add_option("RECORDING", flags.operands, "An id, or latest")
      ->expected(1)
      ->type_name("");

  CLI::App& import = add("import", "Store recording files");
  import.add_option("FILE", flags.operands, "Recording files")->type_name("");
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
  if (command == "show") {
    require(operands.size() == 1 && !operands[0].empty(), "show RECORDING, an id or latest");
    return show(shared, operands[0]);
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
