// Dials again and again: a devkit's program is restarted many times a day.
#include "cli/relay/device.h"

#include <thread>

#include "cli/relay/forward.h"
#include "cli/terminal.h"
#include "formats/message.h"

namespace framescope::cli {
namespace {

constexpr std::chrono::milliseconds kRedialInterval{200};
/// Longer than an agent rests after a refusal.
constexpr std::chrono::seconds kQuietBeforeHint{15};
/// A connection through a devkit's port forwarder may never say that the device has gone.
constexpr std::chrono::seconds kQuietBeforeRedial{45};

class DeviceRelay {
 public:
  explicit DeviceRelay(Address device) : device_(std::move(device)) {}

  void connect_once(const std::function<Endpoint()>& find_server) {
    try {
      AgentSocket agent(device_);
      if (!agent.has_asked(kQuietBeforeHint)) {
        // A program that was refused keeps its port, and says no more.
        if (!refused_) {
          say("connected, but nothing has spoken. Is the program halted, or is that not its port?");
        }
        if (!agent.has_asked(kQuietBeforeRedial)) return;
      }
      carry(agent, find_server());
    } catch (const std::runtime_error& error) {
      // That a program which has ended no longer listens is no news.
      if (!awaits_program_) say(std::string("waiting for the device: ") + error.what());
    }
  }

 private:
  void carry(AgentSocket& agent, const Endpoint& server) {
    awaits_program_ = welcomed_ = refused_ = false;
    last_batch_ = acknowledged_ = 0;
    const auto note = [&](std::span<const std::uint8_t> bytes, bool /*from_agent*/) {
      if (const auto message = formats::Message::verify({bytes.begin(), bytes.end()})) {
        follow(*message, server.address);
      }
    };
    const Forwarded ended = forward(agent, server, {note});
    if (refused_) {
      awaits_program_ = true;
    } else if (last_batch_ != 0 && acknowledged_ >= last_batch_) {
      say(recording_ + " has ended, and is stored. Waiting for the next program.");
      awaits_program_ = true;
    } else if (ended.by_server) {
      say(ended.cause + ". The device keeps its frames meanwhile.");
    } else if (welcomed_) {
      say("lost the device: " + ended.cause + ". Dialling again.");
    }
  }

  void follow(const formats::Message& message, const Address& server) {
    if (const std::optional<std::string> id = formats::recording_id(message)) {
      resumes_ = *id == recording_;
      offered_ = *id;
      app_ = flatbuffers::GetString(message->body_as_Hello()->app());
    } else if (message->body_as_Welcome() != nullptr) {
      welcomed_ = true;
      recording_ = offered_;
      say((resumes_ ? "carrying on with " : "recording ") + shortened(app_, 60) + ": " +
          server.link(recording_));
    } else if (const auto* batch = message->body_as_Batch()) {
      if (batch->last()) last_batch_ = batch->sequence();
    } else if (const auto* ack = message->body_as_Ack()) {
      acknowledged_ = ack->sequence();
    } else if (const auto* refusal = message->body_as_Refusal()) {
      refused_ = !refusal->retry();
      if (refused_) say("the server refused it: " + flatbuffers::GetString(refusal->reason()));
    }
  }

  /// Not what it has just said, since most attempts end as the last one did.
  void say(const std::string& news) {
    if (std::exchange(said_, news) != news) tell(device_.authority() + ": " + news);
  }

  Address device_;
  std::string said_;
  bool awaits_program_ = false;
  /// The last that the server welcomed.
  std::string recording_;

  // Of the present connection.
  std::string offered_;
  std::string app_;
  bool resumes_ = false;
  bool welcomed_ = false;
  bool refused_ = false;
  std::uint64_t last_batch_ = 0;
  std::uint64_t acknowledged_ = 0;
};

}  // namespace

void relay_device(const Address& device, const std::function<Endpoint()>& server) {
  DeviceRelay relay(device);
  for (;;) {
    relay.connect_once(server);
    std::this_thread::sleep_for(kRedialInterval);
  }
}

}  // namespace framescope::cli
