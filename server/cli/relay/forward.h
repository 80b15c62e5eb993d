// Carries one connection of an agent's to the server, adding TLS and the token.
#pragma once

#include <functional>

#include "cli/relay/agent_socket.h"

namespace framescope::cli {

struct ForwardHooks {
  /// Shown each message before it is passed on.
  std::function<void(std::span<const std::uint8_t> message, bool from_agent)> note;
  /// Asked often. True ends the connection.
  std::function<bool()> should_stop = [] { return false; };
};

struct Forwarded {
  /// Why it ended, for the user.
  std::string cause;
  /// Whether the server, its certificate or the token must change before it can work.
  bool lasting = false;
  /// Whether the server's side ended it, and not the agent's.
  bool by_server = false;
};

/// Returns when either side has gone, and never throws. It keeps and acknowledges nothing itself,
/// so whatever was on its way is still in the agent's spool, and is sent on the next connection.
Forwarded forward(AgentSocket& agent, const Endpoint& server, const ForwardHooks& hooks);

}  // namespace framescope::cli
