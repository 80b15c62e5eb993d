// Captures from their request to the archive. Threads of its own do the work, so facts never wait.
#pragma once

#include <deque>

#include "ingest/pending.h"
#include "ingest/transfer.h"

namespace framescope::ingest {

/// Safe from any thread. Only `stop`, `wait_for` and `ended` wait.
class Captures {
 public:
  /// Of one recording's messages that wait their turn.
  static constexpr std::size_t kMaxQueuedBytes = 8U << 20;

  Captures(storage::Archive& archive, Observer& observer, Recall recall);
  ~Captures() { stop(); }
  /// Finishes what it has received, and ends its threads. No session may be left.
  void stop();

  struct Limits {
    /// Why the recording cannot be captured now, as a sentence.
    std::optional<std::string> unavailable;
    std::uint64_t most_bytes = 0;
  };
  Limits limits(const storage::RecordingRow& recording);
  /// Throws Unavailable.
  Pending request(const storage::RecordingRow& recording, const CaptureRequest& request);
  /// Does nothing to a capture that is stored, over or unknown.
  void cancel(const std::string& id);

  /// A capture leaves these only once it is in the archive, so look here first.
  std::optional<Pending> find(const std::string& id);
  std::vector<Pending> of(const std::string& recording);

  void connected(const HelloMessage& hello, std::shared_ptr<Link> link);
  void disconnected(const std::string& recording, bool ended);
  /// For a connected recording. `message` holds the bytes that the payload refers to.
  void take(const std::string& recording, StatusMessage status);
  void take(const std::string& recording, Offer offer);
  void take(const std::string& recording, PayloadMessage payload,
            std::shared_ptr<const std::string> message);
  /// Whether its connection should stop reading for now.
  bool behind(const std::string& recording);
  /// Returns when all that was taken so far has been dealt with.
  void wait_for(const std::string& recording);
  /// Waits so, and then fails the captures that are still under way.
  void ended(const std::string& recording);

  /// Call it a few times a second.
  void age(Clock::time_point now);

 private:
  struct Desk;
  struct Job {
    /// The connection that it came on; null for the server's own.
    std::shared_ptr<Link> link;
    std::function<void(Desk&, Link*)> work;
    std::size_t bytes = 0;
  };
  /// All about one recording.
  struct Desk {
    explicit Desk(const std::string& id) : recording(id), pending(id) {}

    const std::string recording;
    PendingCaptures pending;
    std::uint64_t most_bytes = 0;
    /// The first is being done or is about to be. They run one at a time, in order.
    std::deque<Job> jobs;
    std::size_t queued_bytes = 0;
    /// Only jobs use it, and they need no lock for that.
    std::unique_ptr<Transfer> transfer;
  };

  // The mutex is held for these four.
  Limits limits(const storage::RecordingRow& recording, const Desk* desk) const;
  Desk* desk_of(const std::string& recording);
  Desk* desk_with(const std::string& capture);
  void queue(Desk& desk, Job job);

  void queue(const std::string& recording, std::size_t bytes,
             std::function<void(Desk&, Link*)> work);
  void work();
  void run(Desk& desk, const Job& job);
  void open(Desk& desk, Link& link, const Offer& offer);
  void carry_on(Desk& desk, Link& link, const std::vector<Chunk>& chunks);
  /// Drops the transfer if its capture is over.
  bool still_wanted(Desk& desk);
  void tidy(Desk& desk);
  /// `reason` is a sentence.
  void abandon(Desk& desk, const std::string& reason);

  storage::Archive& archive_;
  Observer& observer_;
  const Recall recall_;
  std::mutex mutex_;
  std::condition_variable has_turns_;
  std::condition_variable job_done_;
  std::map<std::string, Desk> desks_;
  /// The desks that have jobs and no thread, so that recordings take turns.
  std::deque<Desk*> turns_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace framescope::ingest
