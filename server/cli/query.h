// What the commands ask of a server, for those that share it with one another and with `mcp`.
#pragma once

#include "cli/capture_views.h"
#include "cli/commands.h"
#include "cli/views.h"

namespace framescope::cli {

inline constexpr unsigned kNotFound = 404;

/// A route's parameters, by name.
using Query = std::map<std::string, std::string>;

std::string with_query(const std::string& route, const Query& query);
/// A flag's value becomes this parameter.
Flag::Take parameter(Query& query, const char* name);

struct Listing {
  std::vector<RecordingJson> recordings;
  /// How many match, on every page together.
  std::optional<std::int64_t> total;
};

/// With no limit, all from the offset on.
Listing find_recordings(Connection& connection, Query filter, std::int64_t offset = 0,
                        std::optional<std::int64_t> limit = {});
/// The `app` of `filter`, or else the one app of the recordings that match. Throws if there are
/// none or several.
std::string only_app(Connection& connection, const Query& filter);
/// What `show` prints for people.
std::string recording_view(Connection& connection, const std::string& recording);

bool names_capture(Connection& connection, const std::string& id);
/// Takes an id or "latest". Throws with the recording's captures if the id is a recording's.
CaptureJson find_capture(Connection& connection, const std::string& id);
/// A route under a stored capture, for which the server may have to read all of it.
std::string capture_content(Connection& connection, const std::string& id, const char* part);

/// Unwinds a command that a signal, or its caller, has ended.
struct Interrupted {
  int signal;
  [[nodiscard]] int status() const { return 128 + signal; }
};

/// Waits for that long, unless it throws Interrupted.
using Pause = std::function<void(std::chrono::milliseconds)>;

struct Taken {
  /// It may not be stored.
  CaptureJson capture;
  std::optional<Interrupted> interrupted;

  /// Why it is not.
  [[nodiscard]] std::string failure() const;
};

/// Asks for a capture, and waits until it is stored or never will be. An interruption cancels it.
Taken take_capture(Connection& connection, const std::string& recording,
                   const CaptureOptions& options, const Pause& pause);

}  // namespace framescope::cli
