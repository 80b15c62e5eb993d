// Carries the phone's agents to the server. The token and TLS stay on this computer, since any app
// can read a system property.
#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <thread>

#include "cli/client.h"
#include "cli/relay/agent_socket.h"
#include "formats/message.h"

namespace framescope::cli::android {

/// A recording that the server has welcomed.
struct Carried {
  std::string id;
  formats::Message hello;
  int connections = 0;
  /// Its last batch has passed.
  bool stopped = false;
  /// Sequence numbers.
  std::uint64_t sent = 0;
  std::uint64_t acknowledged = 0;
};

class Bridge {
 public:
  /// Listens on a free loopback port.
  explicit Bridge(Endpoint server);
  ~Bridge();
  Bridge(const Bridge&) = delete;
  Bridge& operator=(const Bridge&) = delete;

  [[nodiscard]] std::uint16_t port() const { return port_; }
  /// Oldest first.
  [[nodiscard]] std::vector<Carried> recordings() const;
  /// Why the server will not take a recording, if it has said so.
  [[nodiscard]] std::optional<std::string> refusal() const;
  /// Drops every connection, and takes no more.
  void close();

 private:
  struct Carrier {
    std::thread thread;
    std::atomic<bool> done = false;
  };

  void accept_all();
  void carry(AgentSocket& agent);

  Endpoint server_;
  AgentListener listener_;
  std::uint16_t port_;
  std::atomic<bool> closing_ = false;
  mutable std::mutex mutex_;
  std::list<Carried> recordings_;
  std::optional<std::string> refusal_;
  std::thread acceptor_;
};

}  // namespace framescope::cli::android
