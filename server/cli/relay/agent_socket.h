// The server's end of an agent's plain WebSocket, whichever end dialled.
#pragma once

#include <memory>

#include "cli/client.h"

namespace framescope::cli {

/// The agent has gone, or is no agent. The text says which, but not where.
class AgentLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One thread at a time may use it. After AgentLost it is of no more use.
class AgentSocket {
 public:
  struct Parts;

  /// Connects to a device that listens. Throws AgentLost.
  explicit AgentSocket(const Address& device);
  explicit AgentSocket(std::unique_ptr<Parts> parts);
  ~AgentSocket();
  AgentSocket(const AgentSocket&) = delete;
  AgentSocket& operator=(const AgentSocket&) = delete;

  /// Whether the agent has asked to open its WebSocket, within `wait`. Throws AgentLost.
  bool has_asked(Clock::duration wait);
  /// One of these two answers it. `accept` throws AgentLost.
  void accept();
  void decline(unsigned status, const std::string& reason);

  /// The next message, if one comes within `wait`. It is good until the next call. Until then
  /// nothing more is read, so a slow server slows the agent. Throws AgentLost.
  std::optional<std::span<const std::uint8_t>> receive(Clock::duration wait);
  /// Throws AgentLost.
  void send(std::span<const std::uint8_t> message);
  /// Gives the agent a moment to read what it was sent.
  void close();

 private:
  std::unique_ptr<Parts> parts_;
};

/// For agents that dial.
class AgentListener {
 public:
  /// The host is a numeric address. Throws std::runtime_error, as `accept` does.
  explicit AgentListener(const Address& address);
  ~AgentListener();
  AgentListener(const AgentListener&) = delete;
  AgentListener& operator=(const AgentListener&) = delete;

  [[nodiscard]] std::uint16_t port() const;
  /// Null if nobody connects within `wait`.
  std::unique_ptr<AgentSocket> accept(Clock::duration wait);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace framescope::cli
