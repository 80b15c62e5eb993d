// The whole server but for its sockets, on an archive in a temporary folder.
#pragma once

#include <gmock/gmock.h>

#include <boost/json/value.hpp>

#include "api/request.h"
#include "api/service.h"
#include "encoder.h"
#include "program.h"
#include "schema/wire_generated.h"

namespace framescope::testing {

inline const std::string kId = "0123456789abcdef";
inline const std::string kRecording = "recordings/" + kId;
inline const std::string kStream = kRecording + "/streams/1";

/// An agent's end of one connection.
class Agent {
 public:
  /// Says Hello, unless `id` is empty.
  explicit Agent(api::Service& service, const std::string& id = kId);

  /// False if the server closed the connection.
  bool send(const std::string& message);
  /// Sends the batches from sequence `first` to `last`, and waits until they are stored.
  void send(const std::vector<std::string>& batches, std::size_t first,
            std::size_t last = SIZE_MAX);
  /// Waits for the server to be idle, then gives each message so far, such as "Ack 7" or "Refusal:
  /// the reason".
  [[nodiscard]] std::vector<std::string> heard() const;

 private:
  struct Inbox;
  api::Service& service_;
  std::shared_ptr<Inbox> inbox_;
  /// Empty until it has said Hello.
  std::string id_;
  ingest::Session session_;
};

class Rig {
 public:
  /// The archive starts as a copy of `original`, if that is given.
  explicit Rig(const std::filesystem::path& original = {});
  ~Rig();
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;

  /// A route under /api/v1, with all of its body. `upload` is the request's body.
  api::Response call(const std::string& route, const std::string& method = "GET",
                     const std::string& upload = "");
  /// The body of a route under /api/v1, whatever its status.
  std::string text(const std::string& route, const std::string& method = "GET");
  /// The part of a route's JSON at a JSON pointer.
  boost::json::value get(const std::string& route, const std::string& pointer = "");
  /// Every frame, metric, plot and summary of the recording.
  std::vector<std::string> everything();

  std::filesystem::path folder;
  std::optional<api::Service> service;
};

}  // namespace framescope::testing
