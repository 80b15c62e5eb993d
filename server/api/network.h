// The listening socket and its connections.
#pragma once

#include "api/server.h"
#include "schema/carrier.h"

namespace framescope::api {

class Service;
namespace network {
class Listener;
}

class Network {
 public:
  /// Listens, with TLS unless `tls` is null. Throws as Server's constructor does.
  Network(Service& service, const ServerOptions& options, wire::TlsContext tls);
  ~Network();
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  [[nodiscard]] std::uint16_t port() const;
  /// Returns when it has stopped and every connection is closed.
  void run();
  /// Safe from any thread.
  void stop();

 private:
  std::unique_ptr<network::Listener> listener_;
};

}  // namespace framescope::api
