// Lists the commands, finds the server from the flags and the environment, and runs one command.
#include <memory>

#include "cli/background.h"
#include "cli/checkout.h"
#include "cli/commands.h"
#include "cli/doctor/doctor.h"
#include "cli/host.h"
#include "cli/manual/manual.h"
#include "cli/relay/relay.h"
#include "cli/serve.h"
#include "cli/terminal.h"
#include "cli/upkeep.h"

namespace framescope::cli {
namespace {

/// What the flags of this file say, as typed.
struct Typed {
  Text data;
  Text server;
  Text token;
  Text fingerprint;
  Text ca_file;
  bool json = false;
  ServeOptions serve;
  Labels labels;
};

/// A flag beats the environment, and FRAMESCOPE_SERVER beats FRAMESCOPE_DATA.
Location locate(const Typed& typed, const std::string& command) {
  const auto setting = [](const Text& flag, const char* variable) {
    return flag ? flag : from_environment(variable);
  };
  const bool serves = command == "serve" || typed.serve.listen;
  if (typed.data && typed.server) throw std::invalid_argument("give --data or --server, not both");
  if (typed.server && serves) {
    throw std::invalid_argument("a server is started on an archive: give --data, not --server");
  }
  Location location;
  location.token = setting(typed.token, "FRAMESCOPE_TOKEN").value_or("");
  if (!wire::is_fit_token(location.token)) {
    throw std::invalid_argument("a token is at most 1,024 ASCII characters, with no spaces");
  }
  const std::string fingerprint = setting(typed.fingerprint, "FRAMESCOPE_FINGERPRINT").value_or("");
  if (!fingerprint.empty()) location.fingerprint = parse_fingerprint(fingerprint);
  const std::string ca_file = setting(typed.ca_file, "FRAMESCOPE_CA_FILE").value_or("");
  if (!ca_file.empty()) location.ca_file = std::filesystem::absolute(ca_file);

  if (const Text server =
          typed.data || serves ? Text() : setting(typed.server, "FRAMESCOPE_SERVER")) {
    location.server = parse_server(*server);
    return location;
  }
  const Text data = setting(typed.data, "FRAMESCOPE_DATA");
  location.data = data ? std::filesystem::path(*data) : default_archive();
  if (!location.data.empty()) {
    location.data = std::filesystem::absolute(location.data);
  } else if (typed.data || !typed.serve.config) {
    throw std::invalid_argument("name the archive's folder with --data");
  }
  return location;
}

std::vector<Flag> shared_flags(Typed& typed) {
  return {
      {"--data", "DIR", "A local archive (default: $FRAMESCOPE_DATA, or $XDG_DATA_HOME/framescope)",
       keep(typed.data)},
      {"--server", "URL", "A running server instead (default: $FRAMESCOPE_SERVER)",
       keep(typed.server)},
      {"--token", "TOKEN", "For that server (default: $FRAMESCOPE_TOKEN)", keep(typed.token)},
      {"--fingerprint", "SHA256", "Trust only this certificate (default: $FRAMESCOPE_FINGERPRINT)",
       keep(typed.fingerprint)},
      {"--ca-file", "FILE", "Trust these CAs (default: $FRAMESCOPE_CA_FILE)", keep(typed.ca_file)},
      {"--json", nullptr, "Print one JSON document, and nothing else", keep(typed.json)}};
}

Flag listen_flag(Typed& typed) {
  return {"--listen", "HOST:PORT", "Where to listen (default: 127.0.0.1:7411)",
          [&typed](const std::string& address) { typed.serve.listen = parse_listen(address); }};
}

Command serve_command(Typed& typed) {
  ServeOptions& options = typed.serve;
  return {
      .name = "serve",
      .help = "Run the server and its dashboard",
      .flags = {listen_flag(typed),
                {"--config", "FILE", "Settings, in TOML; flags win over it", keep(options.config)},
                {"--require-tokens", nullptr, "On loopback too; beyond it they always are",
                 keep(options.require_tokens)},
                {"--tls", nullptr, "Serve HTTPS with a certificate of its own making",
                 keep(options.tls)},
                {"--tls-cert", "FILE", "Serve HTTPS with this certificate chain, in PEM",
                 keep(options.tls_cert)},
                {"--tls-key", "FILE", "That certificate's key", keep(options.tls_key)},
                {"--public-url", "URL", "Where others reach it, if through a proxy",
                 keep(options.public_url)},
                {"--prefix", "PATH", "The path that it is served under", keep(options.prefix)},
                {"--allow-origin", "ORIGIN",
                 "Let web pages of this origin record, such as https://*.example.com; repeatable",
                 keep(options.allowed_origins), Flag::kRepeated},
                {"--phones", nullptr, "Open a port to phones on this network, and print a QR code",
                 keep(options.phones)},
                {"--phones-listen", "HOST:PORT",
                 "That port (default: every address, and the next port)",
                 keep(options.phones_listen)},
                {"--background", nullptr, nullptr, keep(options.background)}},
      .run = [&typed](const Shared& shared, const Words&) {
        typed.serve.data_given = typed.data.has_value();
        return serve(shared, typed.serve);
      }};
}

Command demo_command(Typed& typed) {
  return {"demo",
          "Serve, and record the bundled demo",
          "[OPTIONS] [-- DEMO FLAGS]",
          0,
          kAnyNumber,
          {listen_flag(typed)},
          [&typed](const Shared& shared, const Words& arguments) {
            return demo(shared, typed.serve.listen, arguments);
          },
          "To list the demo's flags: framescope-demo --help"};
}

Command import_command(Labels& labels) {
  return {"import",
          "Store recording files and capture files",
          "FILE... [OPTIONS]",
          1,
          kAnyNumber,
          {{"--app", "NAME", "Label them with this app", label(keep(labels.app))},
           {"--build", "NAME", "Label them with this build", label(keep(labels.build))}},
          [&labels](const Shared& shared, const Words& files) {
            return import(shared, files, labels);
          }};
}

Command mcp_command() {
  return {.name = "mcp",
          .help = "Serve coding agents the Model Context Protocol, on stdin and stdout",
          .run = [](const Shared& shared, const Words&) { return serve_mcp(shared.location); }};
}

std::vector<Command> upkeep_commands() {
  return {{"backup",
           "Write the whole archive to a file, even while it is served",
           "FILE",
           1,
           1,
           {},
           [](const Shared& shared, const Words& file) { return backup(shared, file[0]); }},
          {"restore",
           "Make an archive from a backup",
           "FILE [--data DIR]",
           1,
           1,
           {},
           [](const Shared& shared, const Words& file) { return restore(shared, file[0]); }},
          {.name = "verify",
           .help = "Check every stored byte",
           .run = [](const Shared& shared, const Words&) { return verify(shared); }}};
}

std::vector<Command> chained(const std::vector<std::vector<Command>>& lists) {
  std::vector<Command> all;
  for (const std::vector<Command>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

int parse_and_run(const Words& words) {
  Typed typed;
  const std::vector<Flag> shared = shared_flags(typed);
  std::vector<Group> groups = {
      {"Record and look",
       {demo_command(typed), run_command(), list_command(), show_command(), capture_command(),
        inspect_command(), mcp_command()}},
      {"Compare", chained({{compare_command()}, history_commands()})},
      {"Keep the archive",
       chained({curation_commands(), {import_command(typed.labels), export_command()}})},
      {"Run a server", chained({{serve_command(typed), relay_command()},
                                administration_commands(),
                                upkeep_commands()})}};
  groups.push_back({"Set up", chained({{doctor_command()}, manual_commands(groups, shared)})});
  const Invocation invocation = read_command_line(words, groups, shared);
  if (invocation.command == nullptr) return invocation.status;
  const Command& command = *invocation.command;
  const Location location = command.needs_location ? locate(typed, command.name) : Location();
  return command.run({location, typed.json}, invocation.operands);
}

}  // namespace
}  // namespace framescope::cli

int main(int argc, char** argv) {
  framescope::cli::prepare_streams();
  try {
    return framescope::cli::parse_and_run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    framescope::cli::tell(error.what());
    return framescope::cli::kBadInput;
  }
}
