// The agents' side of the server, without the sockets: who is connected, and what they send.
#pragma once

#include <set>

#include "ingest/captures.h"
#include "ingest/previews.h"

namespace framescope::ingest {

class Session;
struct Slot;

/// Safe from any thread. It must outlive its sessions.
class Ingest {
 public:
  using Clock = ingest::Clock;
  /// After this long with no batch, frames stop waiting for their readings before they are shown.
  static constexpr auto kSilence = std::chrono::milliseconds(2500);

  /// Summarises what a server that was killed left unsummarised.
  Ingest(storage::Archive& archive, Observer& observer, Recall recall);
  ~Ingest();

  /// These two never wait. `retime` is false if the recording is not connected.
  void set_watched(const std::string& id, bool watched);
  bool retime(const std::string& id);

  std::vector<std::string> connected_ids();
  /// Runs `change` while no agent is connected to the recording, or can connect. One that is
  /// connected is sent away for good with `reason`; with no reason, this is false and does nothing.
  bool without_agent(const std::string& id, const std::optional<std::string>& reason,
                     const std::function<void()>& change);

  Captures& captures() { return captures_; }
  Previews& previews() { return previews_; }

  /// Does what falls due with time. Call it a few times a second.
  void age(Clock::time_point now);

 private:
  friend class Session;

  std::shared_ptr<Slot> slot(const std::string& id);
  /// The slot is locked, and has an owner.
  void release(Slot& slot);

  storage::Archive& archive_;
  Observer& observer_;
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<Slot>> slots_;
  std::map<std::string, std::shared_ptr<Link>> links_;
  std::set<std::string> watched_;
  Previews previews_;
  Captures captures_;
};

/// Who is at the other end of an agent's connection.
struct Sender {
  std::string identity;
  /// The only apps that they may record; empty for all.
  std::vector<std::string> apps;
  /// Whether they may add to a recording that another began.
  bool admin = true;
};

/// One agent's connection, for one thread at a time. Its functions may wait for the disk.
class Session {
 public:
  Session(Ingest& ingest, std::shared_ptr<Link> link, Sender sender = {});
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// The most that the next message may hold.
  [[nodiscard]] std::size_t message_limit() const;
  /// False once the connection has been refused, or taken over.
  bool receive(std::string message);
  /// Whether to let the captures' threads catch up before the next message. It never waits.
  [[nodiscard]] bool behind() const { return ingest_.captures_.behind(id_); }
  /// Returns when all the facts that were received are stored and summarised.
  void close();

 private:
  bool take(std::string message);
  void greet(const HelloMessage& hello);

  Ingest& ingest_;
  std::shared_ptr<Link> link_;
  Sender sender_;
  std::string id_;
  std::shared_ptr<Slot> slot_;
};

}  // namespace framescope::ingest
