// Goes the way that an agent would: to the server, through TLS, with the token, to a WebSocket.
#include "api/server.h"

#include "api/request.h"
#include "cli/doctor/findings.h"
#include "cli/json_fields.h"
#include "schema/protocol.h"

namespace framescope::cli::doctor {
namespace {

constexpr unsigned kUnauthorized = 401;
constexpr const char* kTokenFix =
    "make one on the dashboard's Connect page, or with: framescope token create NAME --role "
    "ingest; "
    "then put it in FRAMESCOPE_TOKEN";

Finding describe_tls(const Endpoint& server) {
  if (server.address.tls) {
    return {"tls", Finding::kOk,
            !server.fingerprint.empty() ? "its certificate's fingerprint is " + server.fingerprint
            : !server.ca_file.empty()   ? server.ca_file.string() + " vouches for its certificate"
                                        : "a CA of this system vouches for its certificate"};
  }
  if (api::is_loopback(server.address.bracketed())) {
    return {"tls", Finding::kSkipped, "plain HTTP, which stays on this machine"};
  }
  return {"tls", Finding::kWarning, "tokens and captures cross the network in the clear",
          "start the server with --tls, and give its https:// address and its fingerprint"};
}

class Visit {
 public:
  Visit(Endpoint server, Patience patience) : server_(std::move(server)), patience_(patience) {}

  /// Each step needs the one before.
  Findings run() {
    try {
      greet();
      if (sign_in()) open_socket();
    } catch (const Untrusted& error) {
      add({"tls", Finding::kProblem, error.what(),
           "put the fingerprint that `framescope serve` prints in FRAMESCOPE_FINGERPRINT, or the "
           "CA's file in FRAMESCOPE_CA_FILE, and use the https:// address"});
    } catch (const std::runtime_error& error) {
      add({"server", Finding::kProblem, error.what(),
           "check the address, its http:// or https:// and its path; that the server is running "
           "and listens beyond loopback; and that no firewall closes its port"});
    }
    return found_;
  }

 private:
  void add(Finding finding) { found_.push_back(std::move(finding)); }

  json::value ask(const std::string& route, const Endpoint& as) const {
    const Response response = http_get(as, "/api/v1/" + route, patience_);
    if (response.status != 200) throw declined(as, response);
    return parse(response.body);
  }

  void greet() {
    Endpoint stranger = server_;
    stranger.token.clear();
    const Response response = http_get(stranger, "/healthz", patience_);
    // A proxy that signs users in lets a token through, and nothing else.
    const bool guarded = response.status == kUnauthorized || response.status / 100 == 3;
    if (guarded && !server_.token.empty()) {
      ask("session", server_);
    } else if (response.status != 200) {
      throw declined(stranger, response);
    } else if (!field(ask("session", stranger), "roles").is_array()) {
      malformed();
    }
    add({"server", Finding::kOk, server_.address.url() + " answers"});
    add(describe_tls(server_));
  }

  bool sign_in() {
    json::value session;
    try {
      session = ask("session", server_);
    } catch (const Declined& error) {
      add({"token", Finding::kProblem, error.what(), kTokenFix});
      return false;
    }
    if (field(session, "by").is_null()) {
      add({"token", Finding::kProblem, "the server requires a token, and has none that it knows",
           kTokenFix});
      return false;
    }
    const bool open = text(field(session, "by")) == "open";
    add({"token", Finding::kOk,
         open ? "the server needs none"
              : "the server knows it as \"" + text(field(session, "name")) + "\""});

    const json::array& roles = items(field(session, "roles"));
    const auto has = [&](const char* role) {
      return std::find(roles.begin(), roles.end(), json::value(role)) != roles.end();
    };
    const std::string apps = joined(field(session, "apps"), ", ");
    const std::string rights = joined(roles, ", ") + (apps.empty() ? "" : "; only for " + apps);
    const char* app = std::getenv("FRAMESCOPE_APP");
    const json::array& allowed = items(field(session, "apps"));
    if (!has("ingest")) {
      add({"role", Finding::kProblem, rights + ": without ingest it cannot record", kTokenFix});
    } else if (app != nullptr && *app != 0 && !allowed.empty() &&
               std::find(allowed.begin(), allowed.end(), json::value(app)) == allowed.end()) {
      add({"role", Finding::kProblem, rights + ", and FRAMESCOPE_APP is " + app,
           "change FRAMESCOPE_APP, or make a token for that app"});
    } else {
      add({"role", Finding::kOk, rights});
    }
    if (has("read")) look_at_disk();
    return has("ingest");
  }

  void look_at_disk() {
    // A token that is limited to apps is not told.
    if (const auto free = number(field(ask("storage", server_), "free_bytes"))) {
      add(check_room("server-disk", "the server's disk", *free,
                     "free some space there, or set retention.max_size in its config file"));
    }
  }

  void open_socket() {
    try {
      // With no hello, it begins no recording.
      const Socket socket(server_, wire::kIngestPath, patience_);
      add({"websocket", Finding::kOk, "an agent can connect"});
    } catch (const std::runtime_error& error) {
      add({"websocket", Finding::kProblem, error.what(),
           "have the proxy in front of the server pass on the Upgrade and Connection headers, as "
           "the example nginx.conf does"});
    }
  }

  Endpoint server_;
  Patience patience_;
  Findings found_;
};

}  // namespace

Findings check_server(const Location& location, Patience patience) {
  if (location.server) {
    return Visit({*location.server, location.token, location.fingerprint, location.ca_file},
                 patience)
        .run();
  }
  const auto holder = api::find_server(location.data);
  if (!holder) {
    return {{"server", Finding::kSkipped,
             "none is named, and none holds the archive; a command starts one when it needs it"}};
  }
  const bool own_token = holder->requires_tokens && holder->secret.empty();
  return Visit({parse_server(holder->url), own_token ? location.token : holder->secret,
                holder->fingerprint},
               patience)
      .run();
}

}  // namespace framescope::cli::doctor
