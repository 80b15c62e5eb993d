// The Framescope server: one archive, served over HTTP and WebSocket on one loopback port.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "api/config.h"

namespace framescope::api {

struct ServerOptions {
  /// The archive's folder. It is made if it is missing.
  std::filesystem::path data;
  /// A loopback address or "localhost". An IPv6 address may be in brackets.
  std::string host = "127.0.0.1";
  /// 0 takes any free port.
  std::uint16_t port = 0;
  /// Ends the server about 2 s after its last connection closes, or after 10 s if none ever came.
  /// A client keeps it alive by holding the WebSocket /api/v1/hold.
  bool end_with_last_client = false;
  Config config = {};
};

/// Another server holds the archive's lock.
class ArchiveHeld : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Something else listens on the address.
class AddressInUse : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Server {
 public:
  /// Takes the archive's lock, opens it and listens: connections wait from here until `run`.
  /// Throws ArchiveHeld, AddressInUse, std::invalid_argument for a host that is not loopback, and
  /// std::runtime_error for anything else. Every message is fit to show to the user.
  explicit Server(const ServerOptions& options);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  /// Such as "http://127.0.0.1:7411", with the port that was bound.
  [[nodiscard]] std::string url() const;

  /// Serves until `stop`. Then it tells agents to come back later, commits what it has received,
  /// checkpoints the archive and releases its lock. Call it once. It logs to stderr through
  /// spdlog; SPDLOG_LEVEL sets how much.
  void run();

  /// Makes `run` return. Safe from any thread and before `run`, but not in a signal handler.
  void stop();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

/// The URL of the server that holds the archive's lock, if one does and is listening. While a
/// server is starting or stopping, this finds none and yet Server's constructor throws ArchiveHeld:
/// try both again.
std::optional<std::string> find_server(const std::filesystem::path& data);

}  // namespace framescope::api
