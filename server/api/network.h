// The listening socket and its connections.
#pragma once

#include "api/server.h"

namespace framescope::api {

class Service;

class Network {
 public:
  /// Listens. Throws as Server's constructor does.
  Network(Service& service, const ServerOptions& options);
  ~Network();
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  [[nodiscard]] std::uint16_t port() const;
  /// Returns when it has stopped and every connection is closed.
  void run();
  /// Safe from any thread.
  void stop();

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace framescope::api
