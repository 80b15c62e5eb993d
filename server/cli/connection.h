// A command's way to its server, whether that was named or is the one that holds an archive.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "cli/client.h"
#include "cli/process.h"

namespace framescope::cli {

/// What --server, --data, --token, --fingerprint and --ca-file say.
struct Location {
  std::optional<Address> server;
  /// Absolute. Not used when there is a server.
  std::filesystem::path data;
  std::string token;
  /// From `parse_fingerprint`, or empty.
  std::string fingerprint = {};
  /// Absolute, or empty.
  std::filesystem::path ca_file = {};

  /// The flags that name the same place, but for the token, quoted for a shell.
  [[nodiscard]] std::string as_flag() const;
};

/// Why a command should not start a server there: that would make an archive, and a mistyped path
/// would read as an empty one.
std::optional<std::string> missing_archive(const Location& location);

class Connection {
 public:
  /// For an archive, joins its server or starts one, and keeps it alive from here on.
  explicit Connection(Location location);

  [[nodiscard]] const Location& location() const { return location_; }
  [[nodiscard]] const Endpoint& endpoint() const { return endpoint_; }
  /// Whether the server ends when its last client leaves.
  [[nodiscard]] bool is_background() const { return background_; }

  /// The body of a route under /api/v1. Throws Unreachable, Untrusted or Declined.
  std::string get(const std::string& route);
  /// The same for any request, whose path is such a route.
  std::string call(Request request);
  /// The same with a JSON body, which may be empty.
  std::string send(Request::Method method, const std::string& route, std::string json = {});
  /// As `call`, with the status and headers too.
  Response exchange(Request request);

  /// Starts a background server that has died again at the same address, where agents expect it.
  /// Call it often; it does not throw.
  void keep_alive();
  /// If the archive's server has gone, joins or starts another, at any address.
  void rejoin();
  /// As `keep_alive`, and also joins a server that someone has started in place of their last.
  /// It starts none in their way. Throws Unreachable.
  void follow();

  /// Told of each server process that is started after construction.
  std::function<void(ProcessId)> on_start = [](ProcessId) {};

 private:
  void join(const std::optional<Address>& address, Clock::duration patience);

  Location location_;
  Endpoint endpoint_;
  std::optional<Socket> hold_;
  bool background_ = false;
  Clock::time_point next_restart_;
};

}  // namespace framescope::cli
