// Forwards each connection on a thread of its own, and notes how far its recording has got.
#include "cli/android/bridge.h"

#include <algorithm>

#include "cli/relay/forward.h"
#include "cli/terminal.h"

namespace framescope::cli::android {
namespace {

/// One for each of the app's processes that draws.
constexpr std::size_t kMostAgents = 16;

}  // namespace

Bridge::Bridge(Endpoint server)
    : server_(std::move(server)),
      listener_(parse_listen("127.0.0.1:0")),
      port_(listener_.port()),
      acceptor_([this] { accept_all(); }) {}

Bridge::~Bridge() { close(); }

void Bridge::close() {
  closing_ = true;
  if (acceptor_.joinable()) acceptor_.join();
}

std::vector<Carried> Bridge::recordings() const {
  const std::lock_guard lock(mutex_);
  return {recordings_.begin(), recordings_.end()};
}

std::optional<std::string> Bridge::refusal() const {
  const std::lock_guard lock(mutex_);
  return refusal_;
}

void Bridge::accept_all() {
  std::list<Carrier> carriers;
  while (!closing_) {
    try {
      std::unique_ptr<AgentSocket> agent = listener_.accept(std::chrono::milliseconds(50));
      carriers.remove_if([](Carrier& each) { return each.done && (each.thread.join(), true); });
      if (agent == nullptr || carriers.size() == kMostAgents) continue;
      Carrier& carrier = carriers.emplace_back();
      carrier.thread = std::thread([this, &carrier, agent = std::move(agent)]() mutable {
        carry(*agent);
        agent.reset();
        carrier.done = true;
      });
    } catch (const std::runtime_error& error) {
      tell(std::string("cannot take a connection from the phone: ") + error.what());
      std::this_thread::sleep_for(std::chrono::seconds(1));
    }
  }
  for (Carrier& each : carriers) {
    if (each.thread.joinable()) each.thread.join();
  }
}

void Bridge::carry(AgentSocket& agent) {
  std::optional<formats::Message> hello;
  Carried* carried = nullptr;
  const auto welcome = [&](const std::string& id) {
    const auto known = std::find_if(recordings_.begin(), recordings_.end(),
                                    [&](const Carried& each) { return each.id == id; });
    carried = known != recordings_.end() ? &*known : &recordings_.emplace_back(Carried{id, *hello});
    ++carried->connections;
  };
  const auto note = [&](std::span<const std::uint8_t> bytes, bool from_agent) {
    const auto message = formats::Message::verify({bytes.begin(), bytes.end()});
    if (!message) return;
    const std::lock_guard lock(mutex_);
    const auto* batch = (*message)->body_as_Batch();
    if (from_agent) {
      if (!hello && formats::recording_id(*message)) hello = message;
      if (batch == nullptr || carried == nullptr) return;
      carried->sent = batch->sequence();
      carried->stopped = batch->last();
    } else if (const auto* refusal = (*message)->body_as_Refusal()) {
      if (!refusal->retry()) refusal_ = flatbuffers::GetString(refusal->reason());
    } else if (const auto* greeting = (*message)->body_as_Welcome();
               greeting && hello && !carried) {
      welcome(*formats::recording_id(*hello));
      carried->acknowledged = greeting->acknowledged();
    } else if (const auto* ack = (*message)->body_as_Ack(); ack != nullptr && carried != nullptr) {
      carried->acknowledged = ack->sequence();
    }
  };
  const Forwarded ended = forward(agent, server_, {note, [this] { return closing_.load(); }});
  const std::lock_guard lock(mutex_);
  if (carried != nullptr) --carried->connections;
  if (ended.lasting && !refusal_) refusal_ = ended.cause;
}

}  // namespace framescope::cli::android
