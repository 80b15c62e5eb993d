// HTTP and WebSocket calls to a server. Each blocks, for no longer than its patience.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "cli/address.h"

namespace framescope::cli {

using Clock = std::chrono::steady_clock;

/// The server did not answer, or went away. Trying again may help.
class Unreachable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The server's certificate could not be verified, so nothing was sent. Trying again cannot help.
class Untrusted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The server answered, and said no.
class Declined : public std::runtime_error {
 public:
  Declined(unsigned status, const std::string& reason)
      : std::runtime_error(reason), status_(status) {}
  [[nodiscard]] unsigned status() const { return status_; }

 private:
  unsigned status_;
};

struct Endpoint {
  Address address;
  /// Sent as a Bearer token, unless empty.
  std::string token;
  /// An https server must have this fingerprint, unless it is empty. Else a CA in this file, or
  /// with none one of the system's, must vouch for it.
  std::string fingerprint = {};
  std::filesystem::path ca_file = {};

  /// The variables that send an agent here. An empty one overrides what the program would inherit.
  [[nodiscard]] std::map<std::string, std::string> agent_environment() const;
};

struct Response {
  unsigned status = 0;
  std::string body;
  /// By name in lower case.
  std::map<std::string, std::string> headers = {};
};

/// The error for an answer that is not a success, with the server's reason.
Declined declined(const Endpoint& server, const Response& response);

struct Request {
  enum Method { kGet, kPost, kPatch, kDelete };

  Request(Method how, std::string where, Clock::duration wait)
      : method(how), path(std::move(where)), patience(wait) {}

  Method method;
  /// Without the server's prefix.
  std::string path;
  /// For each step, so a long transfer that keeps moving never runs out of it.
  Clock::duration patience;
  /// The body, unless it is empty.
  std::string json;
  /// A file to send as the body.
  std::filesystem::path upload;
  /// Takes the body of a 200 answer piece by piece, and leaves the Response's empty.
  std::function<void(std::string_view)> download;
  /// Called often, also while nothing moves, with the bytes so far of the upload or download and
  /// their total, or 0 if that is unknown. It may throw to end the call.
  std::function<void(std::uint64_t, std::uint64_t)> on_progress;
};

/// Throws Unreachable, Untrusted, or std::runtime_error if the upload cannot be read.
Response http_call(const Endpoint& server, const Request& request);

inline Response http_get(const Endpoint& server, const std::string& path,
                         Clock::duration patience) {
  return http_call(server, {Request::kGet, path, patience});
}

/// A WebSocket of binary messages. All but `is_open` and `received` throw Unreachable, and
/// the constructor also Untrusted and Declined.
class Socket {
 public:
  using Bytes = std::vector<std::uint8_t>;

  Socket(const Endpoint& server, const std::string& path, Clock::duration patience);
  ~Socket();
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;

  void send(std::span<const std::uint8_t> message);
  Bytes receive();
  /// A message that has already come, even if the connection has broken since.
  std::optional<Bytes> received();
  /// Also answers the server's pings, so call it now and then on a quiet socket.
  bool is_open();
  /// For the calls from here on.
  void set_patience(Clock::duration patience);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace framescope::cli
