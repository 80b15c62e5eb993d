// The commands that hold an archive: `serve` and `demo`.
#include "cli/serve.h"

#include <future>
#include <memory>
#include <utility>

#include "api/origins.h"
#include "api/server.h"
#include "cli/background.h"
#include "cli/commands.h"
#include "cli/config_file.h"
#include "cli/host.h"
#include "cli/qr_code.h"
#include "cli/recorder.h"
#include "cli/shader_translator.h"
#include "cli/terminal.h"
#include "cli/views.h"
#include "schema/protocol.h"

namespace framescope::cli {
namespace {

using namespace std::chrono_literals;

/// Longer than a background server outlives its last client, even if none ever came.
constexpr auto kHeldPatience = 12s;

const Address kDefaultAddress{"127.0.0.1", wire::kDefaultPort};

struct Hosting {
  std::filesystem::path data;
  Address address;
  bool any_port_will_do = false;
  bool end_with_last_client = false;
  bool outwait_background_server = false;
  /// Only a `serve` that someone typed has one. Any other server expires nothing, and is no more
  /// open than the last that had one.
  std::optional<api::Config> config = {};
};

/// Throws api::ArchiveHeld if another server has the archive and means to stay.
std::unique_ptr<api::Server> open_server(const Hosting& hosting, const Signals& signals) {
  api::ServerOptions options{hosting.data,
                             hosting.address.host,
                             hosting.address.port,
                             hosting.end_with_last_client,
                             hosting.config.value_or(api::Config()),
                             !hosting.config};
  options.config.translate_shader = translate_shader;
  const auto deadline = Clock::now() + kHeldPatience;
  bool told = false;
  for (;;) {
    try {
      return std::make_unique<api::Server>(options);
    } catch (const api::AddressInUse&) {
      if (!hosting.any_port_will_do || options.port == 0) throw;
      options.port = 0;
    } catch (const api::ArchiveHeld& held) {
      const bool outwait = hosting.outwait_background_server && has_background_server(hosting.data);
      if (!outwait && api::find_server(hosting.data)) throw;
      if (Clock::now() > deadline) {
        if (!outwait) throw;
        throw api::ArchiveHeld(std::string(held.what()) +
                               "; it was started in the background, and ends once no command, "
                               "program or dashboard uses it");
      }
      if (outwait && !std::exchange(told, true)) tell("waiting for a background server to end");
      if (signals.take(20ms)) throw std::runtime_error("interrupted while waiting for the archive");
    }
  }
}

/// Serves on a thread of its own until it goes out of scope.
class Serving {
 public:
  explicit Serving(std::unique_ptr<api::Server> server)
      : server_(std::move(server)),
        done_(std::async(std::launch::async, [this] { server_->run(); })) {}
  ~Serving() { server_->stop(); }
  Serving(const Serving&) = delete;
  Serving& operator=(const Serving&) = delete;

  [[nodiscard]] bool is_running() const { return done_.wait_for(0s) != std::future_status::ready; }
  /// Throws what the server threw.
  void stop() {
    server_->stop();
    done_.get();
  }

 private:
  std::unique_ptr<api::Server> server_;
  std::future<void> done_;
};

void print_address(const Shared& shared, const std::string& url) {
  print(shared.json ? "{\"url\":" + json_string(url) + "}\n" : "Dashboard: " + url + "\n");
}

std::string phone_link(const std::string& url, const api::OpenToPhones& phones) {
  return url + "/phone#token=" + phones.token;
}

/// A service's output is a log, which must hold no token.
std::string phones_in_words(const api::OpenToPhones& phones, bool asked_by_flag) {
  const bool terminal = stdout_is_terminal();
  if (!terminal && !asked_by_flag) {
    return "Phones: " + phones.urls[0] + " (the QR code is on the dashboard's Connect page)\n";
  }
  std::string text;
  for (const std::string& url : phones.urls) {
    text += (text.empty() ? "Phones: " : "    or: ") + phone_link(url, phones) + "\n";
  }
  return terminal ? text + terminal_qr_code(phone_link(phones.urls[0], phones)) : text;
}

/// Says how to reach the server, and with what.
void introduce_server(const Shared& shared, const ServeOptions& flags,
                      const api::PhoneConfig& phone_config, api::Server& server) {
  std::optional<api::OpenToPhones> phones;
  if (phone_config.open) phones = server.open_to_phones();
  for (const std::string& risk : server.risks()) tell("warning: " + risk);
  const api::Listening& listening = server.listening();
  std::vector<std::string> urls = listening.urls;
  if (urls.empty()) urls.push_back(listening.local_url);
  std::string json = "{\"url\":" + json_string(urls[0]);
  std::string text = "Dashboard: " + urls[0] + "\n";
  for (std::size_t at = 1; at < urls.size(); ++at) text += "       or: " + urls[at] + "\n";
  if (urls[0] != listening.local_url) json += ",\"local_url\":" + json_string(listening.local_url);
  if (!listening.fingerprint.empty()) {
    json += ",\"fingerprint\":" + json_string(listening.fingerprint);
    text += "Certificate's SHA-256 fingerprint: " + listening.fingerprint + "\n";
  }
  if (const std::optional<std::string> secret = server.make_first_admin()) {
    json += ",\"admin_token\":" + json_string(*secret);
    text += "Admin token (shown only this once): " + *secret + "\n";
  } else if (server.requires_tokens()) {
    text +=
        "Sign in with a token. To make one here: framescope token create NAME --role admin "
        "--data DIR\n";
  }
  if (phones) {
    json += ",\"phone_link\":" + json_string(phone_link(phones->urls[0], *phones));
    text += phones_in_words(*phones, flags.phones);
  } else if (!flags.config && !server.requires_tokens()) {
    // For a newcomer, who has set up neither.
    text += "Web pages and phones: " + urls[0] + "/connect (or add --phones for a QR code here)\n";
  }
  print(shared.json ? json + "}\n" : text);
}

/// The config file, with the flags over it.
ConfigFile serve_settings(const Shared& shared, const ServeOptions& flags) {
  ConfigFile settings = flags.config ? read_config_file(*flags.config) : ConfigFile();
  if (flags.listen) settings.listen = flags.listen;
  if (flags.data_given || settings.data.empty()) settings.data = shared.location.data;
  if (settings.data.empty()) throw std::invalid_argument("name the archive's folder with --data");
  api::Config& config = settings.config;
  if (flags.tls_cert) config.tls.certificate = std::filesystem::absolute(*flags.tls_cert);
  if (flags.tls_key) config.tls.key = std::filesystem::absolute(*flags.tls_key);
  config.tls.generate = config.tls.generate || flags.tls;
  config.require_tokens = config.require_tokens || flags.require_tokens;
  config.public_url = flags.public_url.value_or(config.public_url);
  config.prefix = flags.prefix.value_or(config.prefix);
  if (!flags.allowed_origins.empty()) config.allowed_origins.clear();
  for (const std::string& typed : flags.allowed_origins) {
    config.allowed_origins.push_back(api::parse_origin_pattern(typed));
  }
  config.phones.open = config.phones.open || flags.phones;
  config.phones.allowed = config.phones.allowed || flags.phones;
  if (flags.phones_listen) set_phone_address(config.phones, *flags.phones_listen);
  return settings;
}

}  // namespace

int serve(const Shared& shared, const ServeOptions& options) {
  const ConfigFile settings = serve_settings(shared, options);
  const bool background = options.background;
  const Signals signals(Signals::kForServer);
  Hosting hosting{settings.data, settings.listen.value_or(kDefaultAddress),
                  background && !settings.listen, background, !background};
  if (!background) hosting.config = settings.config;
  // Agents that are told nothing send to the default port, and must find the default archive there.
  if (hosting.any_port_will_do && hosting.data != default_archive()) hosting.address.port = 0;

  std::unique_ptr<api::Server> server;
  try {
    server = open_server(hosting, signals);
  } catch (const api::ArchiveHeld&) {
    if (background && api::find_server(hosting.data)) return 0;
    throw;
  }
  if (background) {
    announce_background_server(hosting.data);
  } else {
    introduce_server(shared, options, settings.config.phones, *server);
  }
  Serving serving(std::move(server));
  while (serving.is_running() && !signals.take(100ms)) {
  }
  serving.stop();
  return 0;
}

int demo(const Shared& shared, const std::optional<Address>& listen,
         const std::vector<std::string>& arguments) {
  if (!can_interpose()) {
    throw std::runtime_error("the demo needs Linux; try: framescope run -- " +
                             shell_quoted(own_program("framescope-example-timestamps").string()));
  }
  const Signals signals(Signals::kForProgram);
  std::optional<Serving> serving;
  if (!shared.location.server) {
    try {
      auto server = open_server({shared.location.data, listen.value_or(kDefaultAddress), !listen,
                                 false, listen.has_value()},
                                signals);
      for (const std::string& risk : server->risks()) tell("warning: " + risk);
      if (const auto secret = server->make_first_admin()) {
        tell("admin token (shown only this once): " + *secret);
      }
      serving.emplace(std::move(server));
    } catch (const api::ArchiveHeld&) {
      if (!api::find_server(shared.location.data)) throw;
      tell(std::string("joining the server that has this archive") +
           (listen ? ", which keeps its own address" : ""));
    }
  }
  Connection connection(shared.location);
  connection.get("recordings?limit=1");

  RunOptions options;
  options.command = {own_program("framescope-demo").string(), "--end-with-parent"};
  options.command.insert(options.command.end(), arguments.begin(), arguments.end());
  print_address(shared, connection.endpoint().address.url());
  Launch launch;
  launch.stdout_to_stderr = shared.json;
  launch.inherit_files = false;
  const Outcome outcome = record(connection, options, launch, signals);
  if (serving) serving->stop();
  // Ctrl-C is the usual way to end the demo, even before it has drawn.
  return outcome.interrupted ? 0 : outcome.status;
}

}  // namespace framescope::cli
