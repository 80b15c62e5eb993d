// The server is dialled before the agent is answered, so the device's log has the real cause of a
// failure.
#include "cli/relay/forward.h"

namespace framescope::cli {
namespace {

/// The agent waits 10 s for its answer.
constexpr std::chrono::seconds kServerPatience{8};
/// For a capture's chunk to leave, on a slow link.
constexpr std::chrono::seconds kUploadPatience{60};
constexpr std::chrono::seconds kAskingPatience{10};
/// The longest that a message from the server waits while the agent is quiet.
constexpr std::chrono::milliseconds kServerInterval{4};

Forwarded turn_away(AgentSocket& agent, unsigned status, const std::string& cause) {
  agent.decline(status, "the relay says: " + cause);
  return {cause, status / 100 == 4, true};
}

void pass_to_agent(Socket& server, AgentSocket& agent, const ForwardHooks& hooks) {
  while (const std::optional<Socket::Bytes> message = server.received()) {
    hooks.note(*message, false);
    agent.send(*message);
  }
}

Forwarded pass_both_ways(Socket& server, AgentSocket& agent, const ForwardHooks& hooks) {
  Forwarded ended{"it was stopped"};
  try {
    while (!hooks.should_stop()) {
      // With none left over, this can only throw why the connection ended.
      if (!server.is_open()) {
        pass_to_agent(server, agent, hooks);
        server.receive();
      }
      pass_to_agent(server, agent, hooks);
      if (const auto message = agent.receive(kServerInterval)) {
        hooks.note(*message, true);
        server.send(*message);
      }
    }
  } catch (const AgentLost&) {
    throw;
  } catch (const std::runtime_error& error) {
    ended = {error.what(), false, true};
    // A refusal may have come just before the end.
    pass_to_agent(server, agent, hooks);
  }
  agent.close();
  return ended;
}

}  // namespace

Forwarded forward(AgentSocket& agent, const Endpoint& server, const ForwardHooks& hooks) {
  try {
    const Clock::time_point deadline = Clock::now() + kAskingPatience;
    while (!agent.has_asked(std::chrono::milliseconds(50))) {
      if (hooks.should_stop() || Clock::now() > deadline) return {"it says nothing"};
    }
    Socket socket(server, wire::kIngestPath, kServerPatience);
    socket.set_patience(kUploadPatience);
    agent.accept();
    return pass_both_ways(socket, agent, hooks);
  } catch (const AgentLost& error) {
    return {error.what()};
  } catch (const Declined& error) {
    // Not the server's own status: to the agent a 401 would mean that it should give a token.
    return turn_away(agent, 424, error.what());
  } catch (const Untrusted& error) {
    return turn_away(agent, 424, error.what());
  } catch (const std::runtime_error& error) {
    return turn_away(agent, 502, error.what());
  }
}

}  // namespace framescope::cli
