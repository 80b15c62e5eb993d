// Finds or starts an archive's server, and holds it open.
#include "cli/connection.h"

#include <thread>

#include "api/server.h"
#include "cli/background.h"
#include "cli/terminal.h"

namespace framescope::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto kJoinPatience = 30s;
constexpr auto kRestartPatience = 5s;
constexpr auto kHoldPatience = 5s;
/// The summary of a long recording takes a while.
constexpr auto kAnswerPatience = 60s;

}  // namespace

std::string Location::as_flag() const {
  if (!server) return "--data " + shell_quoted(data.string());
  std::string flags = "--server " + shell_quoted(server->url());
  if (!server->tls) return flags;
  if (!fingerprint.empty()) return flags + " --fingerprint " + fingerprint;
  return ca_file.empty() ? flags : flags + " --ca-file " + shell_quoted(ca_file.string());
}

std::optional<std::string> missing_archive(const Location& location) {
  std::error_code error;
  if (location.server || std::filesystem::is_directory(location.data, error) ||
      error != std::errc::no_such_file_or_directory) {
    return {};
  }
  return "there is no archive at " + location.data.string() +
         "; make one with: framescope run -- PROGRAM";
}

Connection::Connection(Location location)
    : location_(std::move(location)),
      endpoint_{location_.server.value_or(Address{}), location_.token, location_.fingerprint,
                location_.ca_file} {
  if (!location_.server) join(std::nullopt, kJoinPatience);
}

void Connection::join(const std::optional<Address>& address, Clock::duration patience) {
  const auto deadline = Clock::now() + patience;
  std::string obstacle = "the server for " + location_.data.string() + " did not start in time";
  std::optional<BackgroundStart> start;
  do {
    // A server that is found may be ending, and one that we start may lose a race to another's.
    if (const auto server = api::find_server(location_.data)) {
      try {
        // The user's own token may be meant for another server, so it is the last resort.
        const bool own_token = server->requires_tokens && server->secret.empty();
        const Endpoint found{parse_server(server->url),
                             own_token ? location_.token : server->secret, server->fingerprint};
        hold_.emplace(found, "/api/v1/hold", kHoldPatience);
        endpoint_ = found;
        background_ = has_background_server(location_.data);
        return;
      } catch (const Unreachable& error) {
        obstacle = error.what();
      }
    } else if (!start || !start->is_running()) {
      start.emplace(location_.data, address);
      on_start(start->pid());
    }
    std::this_thread::sleep_for(10ms);
  } while (Clock::now() < deadline);
  throw Unreachable(obstacle);
}

void Connection::keep_alive() {
  if ((hold_ && hold_->is_open()) || !background_ || Clock::now() < next_restart_) return;
  const bool just_lost = hold_.has_value();
  hold_.reset();
  if (just_lost) tell("lost the background server; starting it again");
  try {
    join(endpoint_.address, kRestartPatience);
  } catch (const std::runtime_error& error) {
    if (just_lost) tell(error.what());
  }
  next_restart_ = Clock::now() + 1s;
}

void Connection::rejoin() {
  if (location_.server || (hold_ && hold_->is_open())) return;
  join(std::nullopt, kRestartPatience);
}

void Connection::follow() {
  keep_alive();
  if (!location_.server && !background_ && api::find_server(location_.data)) rejoin();
}

std::string Connection::get(const std::string& route) {
  return call({Request::kGet, route, kAnswerPatience});
}

std::string Connection::send(Request::Method method, const std::string& route, std::string json) {
  Request request(method, route, kAnswerPatience);
  request.json = std::move(json);
  return call(std::move(request));
}

std::string Connection::call(Request request) { return exchange(std::move(request)).body; }

Response Connection::exchange(Request request) {
  request.path.insert(0, "/api/v1/");
  Response response = http_call(endpoint_, request);
  if (response.status / 100 != 2) throw declined(endpoint_, response);
  return response;
}

}  // namespace framescope::cli
