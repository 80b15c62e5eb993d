// A recording's messages are queued as jobs, which run in order whatever connection they came on.
// So an offer that is made again after a reconnect sees all that the old connection brought.
#include "ingest/captures.h"

#include "schema/protocol.h"

namespace framescope::ingest {
namespace {

/// What any job counts as in its queue.
constexpr std::size_t kJobBytes = 4U << 10;
constexpr const char* kCancelled = "It was cancelled.";
constexpr const char* kIdTaken = "Another recording's capture has its id.";

}  // namespace

Captures::Captures(storage::Archive& archive, Observer& observer, Recall recall)
    : archive_(archive), observer_(observer), recall_(std::move(recall)) {
  while (threads_.size() < std::max(2U, std::thread::hardware_concurrency() / 2)) {
    threads_.emplace_back([this] { work(); });
  }
}

void Captures::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  has_turns_.notify_all();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

Captures::Desk* Captures::desk_of(const std::string& recording) {
  const auto found = desks_.find(recording);
  return found == desks_.end() ? nullptr : &found->second;
}

Captures::Desk* Captures::desk_with(const std::string& capture) {
  for (auto& item : desks_) {
    if (item.second.pending.find(capture)) return &item.second;
  }
  return nullptr;
}

Captures::Limits Captures::limits(const storage::RecordingRow& recording, const Desk* desk) const {
  Limits limits{std::nullopt, desk ? desk->most_bytes : wire::kMaxCaptureBytes};
  constexpr auto kCaptures = static_cast<std::int64_t>(wire::Capability::Captures);
  if (recording.ended()) {
    limits.unavailable = "The program has ended.";
  } else if (!desk || !desk->pending.link()) {
    limits.unavailable = "The program is not connected.";
  } else if ((recording.labels.capabilities & kCaptures) == 0) {
    limits.unavailable = "The program's agent cannot capture frames.";
  }
  return limits;
}

Captures::Limits Captures::limits(const storage::RecordingRow& recording) {
  const std::lock_guard lock(mutex_);
  return limits(recording, desk_of(recording.labels.id));
}

Pending Captures::request(const storage::RecordingRow& recording, const CaptureRequest& request) {
  const std::lock_guard lock(mutex_);
  Desk* desk = desk_of(recording.labels.id);
  if (const auto why = limits(recording, desk).unavailable) throw Unavailable(*why);
  return desk->pending.request(request, Clock::now());
}

void Captures::cancel(const std::string& id) {
  const std::lock_guard lock(mutex_);
  if (Desk* desk = desk_with(id)) desk->pending.cancel(*desk->pending.find(id));
}

std::optional<Pending> Captures::find(const std::string& id) {
  const std::lock_guard lock(mutex_);
  Desk* desk = desk_with(id);
  return desk ? std::optional(*desk->pending.find(id)) : std::nullopt;
}

std::vector<Pending> Captures::of(const std::string& recording) {
  const std::lock_guard lock(mutex_);
  const Desk* desk = desk_of(recording);
  return desk ? desk->pending.all() : std::vector<Pending>();
}

void Captures::connected(const HelloMessage& hello, std::shared_ptr<Link> link) {
  const std::lock_guard lock(mutex_);
  Desk& desk = desks_.try_emplace(hello.labels.id, hello.labels.id).first->second;
  desk.most_bytes = hello.most_capture_bytes;
  desk.pending.connected(std::move(link), Clock::now());
}

void Captures::disconnected(const std::string& recording, bool ended) {
  const std::lock_guard lock(mutex_);
  Desk* desk = desk_of(recording);
  if (!desk) return;
  desk->pending.disconnected(ended, Clock::now());
  queue(*desk, {nullptr, [this](Desk& own, Link*) { tidy(own); }});
}

void Captures::take(const std::string& recording, StatusMessage status) {
  queue(recording, 0, [this, status = std::move(status)](Desk& desk, Link*) {
    if (storage::find_capture(*archive_.reader(), status.capture)) return;
    const std::lock_guard lock(mutex_);
    const Desk* owner = desk_with(status.capture);
    if (!owner || owner == &desk) desk.pending.take(status, Clock::now());
  });
}

void Captures::take(const std::string& recording, Offer offer) {
  const std::size_t bytes = offer.blobs.size() * 2 * sizeof(storage::BlobId);
  queue(recording, bytes,
        [this, offer = std::move(offer)](Desk& desk, Link* link) { open(desk, *link, offer); });
}

void Captures::take(const std::string& recording, PayloadMessage payload,
                    std::shared_ptr<const std::string> message) {
  const std::size_t bytes = message->capacity() + payload.chunks.size() * sizeof(Chunk);
  queue(recording, bytes,
        [this, payload = std::move(payload), message = std::move(message)](Desk& desk, Link* link) {
          if (!desk.transfer || desk.transfer->offer().capture != payload.capture) return;
          carry_on(desk, *link, payload.chunks);
        });
}

bool Captures::behind(const std::string& recording) {
  const std::lock_guard lock(mutex_);
  const Desk* desk = desk_of(recording);
  return desk && desk->queued_bytes > kMaxQueuedBytes;
}

void Captures::wait_for(const std::string& recording) {
  std::unique_lock lock(mutex_);
  job_done_.wait(lock, [&] {
    const Desk* desk = desk_of(recording);
    return !desk || desk->jobs.empty();
  });
}

void Captures::ended(const std::string& recording) {
  wait_for(recording);
  const std::lock_guard lock(mutex_);
  if (Desk* desk = desk_of(recording)) desk->pending.ended();
}

void Captures::age(Clock::time_point now) {
  const std::lock_guard lock(mutex_);
  for (auto at = desks_.begin(); at != desks_.end();) {
    Desk& desk = at->second;
    // With jobs left, what they bring may yet settle a capture.
    if (desk.jobs.empty()) {
      desk.pending.age(now);
      if (desk.transfer) queue(desk, {nullptr, [this](Desk& own, Link*) { tidy(own); }});
    }
    const bool idle = desk.jobs.empty() && !desk.pending.link() && desk.pending.all().empty();
    at = idle ? desks_.erase(at) : std::next(at);
  }
}

void Captures::queue(Desk& desk, Job job) {
  desk.queued_bytes += job.bytes;
  desk.jobs.push_back(std::move(job));
  if (desk.jobs.size() == 1) turns_.push_back(&desk);
  has_turns_.notify_one();
}

void Captures::queue(const std::string& recording, std::size_t bytes,
                     std::function<void(Desk&, Link*)> work) {
  const std::lock_guard lock(mutex_);
  Desk& desk = desks_.at(recording);
  queue(desk, {desk.pending.link(), std::move(work), kJobBytes + bytes});
}

void Captures::work() {
  std::unique_lock lock(mutex_);
  for (;;) {
    has_turns_.wait(lock, [&] { return stopping_ || !turns_.empty(); });
    if (turns_.empty()) return;
    Desk& desk = *turns_.front();
    turns_.pop_front();
    const std::size_t bytes = desk.jobs.front().bytes;
    {
      const Job job = std::move(desk.jobs.front());
      lock.unlock();
      run(desk, job);
    }
    lock.lock();
    desk.queued_bytes -= bytes;
    desk.jobs.pop_front();
    if (!desk.jobs.empty()) turns_.push_back(&desk);
    job_done_.notify_all();
  }
}

void Captures::run(Desk& desk, const Job& job) {
  try {
    job.work(desk, job.link.get());
  } catch (const analysis::Malformed& error) {
    abandon(desk, std::string("The agent broke the protocol: ") + error.what() + ".");
    if (job.link) job.link->refuse(error.what(), false);
  } catch (const std::exception& error) {
    // The agent still has the capture, and offers it again when it reconnects.
    desk.transfer = nullptr;
    const std::string reason = std::string("the server cannot store a capture: ") + error.what();
    observer_.problem(desk.recording, reason);
    const std::lock_guard lock(mutex_);
    if (const auto& link = desk.pending.link()) link->refuse(reason, true);
  }
}

void Captures::open(Desk& desk, Link& link, const Offer& offer) {
  if (desk.transfer && (desk.transfer->offer().capture != offer.capture ||
                        desk.transfer->offer().blobs != offer.blobs)) {
    abandon(desk, "The program offered another capture before this one had been sent.");
  }
  const auto stored = storage::find_capture(*archive_.reader(), offer.capture);
  {
    const std::lock_guard lock(mutex_);
    const Desk* owner = desk_with(offer.capture);
    if (stored ? stored->recording != desk.recording : owner && owner != &desk) {
      desk.pending.fail(offer.capture, kIdTaken);
      return link.send(capture_stored(offer.capture, kIdTaken));
    }
    if (stored) {
      desk.pending.stored(offer.capture);
      return link.send(capture_stored(offer.capture, ""));
    }
    if (desk.pending.offered(offer, Clock::now()).over()) {
      return link.send(capture_stored(offer.capture, kCancelled));
    }
  }
  if (!desk.transfer) desk.transfer = std::make_unique<Transfer>(archive_, offer);
  link.send(desk.transfer->wanted());
  carry_on(desk, link, {});
}

void Captures::carry_on(Desk& desk, Link& link, const std::vector<Chunk>& chunks) {
  if (!still_wanted(desk)) return;
  Transfer& transfer = *desk.transfer;
  const std::string id = transfer.offer().capture;
  std::string problem;
  try {
    for (const Chunk& chunk : chunks) transfer.take(chunk);
    if (const std::lock_guard lock(mutex_); Pending* pending = desk.pending.find(id)) {
      pending->done = transfer.done();
      pending->total = transfer.total();
    }
    if (!transfer.whole()) return;
    transfer.finish(desk.recording, recall_);
  } catch (const capture::BadCapture& error) {
    problem = error.what();
  } catch (const storage::BadBlob& error) {
    problem = error.what();
  }
  desk.transfer = nullptr;
  const std::lock_guard lock(mutex_);
  if (problem.empty()) {
    desk.pending.stored(id);
    observer_.captured(desk.recording, id);
  } else {
    observer_.problem(desk.recording, "capture " + id + " is refused: " + problem);
    problem = "The server refused it: " + problem + ".";
    desk.pending.fail(id, problem);
  }
  link.send(capture_stored(id, problem));
}

bool Captures::still_wanted(Desk& desk) {
  if (!desk.transfer) return false;
  const std::string& id = desk.transfer->offer().capture;
  {
    const std::lock_guard lock(mutex_);
    const Pending* pending = desk.pending.find(id);
    if (pending && !pending->over()) return true;
    // Whoever delivers a capture after its program has gone waits for this, not for a cancel.
    if (pending && pending->state == Pending::State::kCancelled && desk.pending.link()) {
      desk.pending.link()->send(capture_stored(id, kCancelled));
    }
  }
  desk.transfer = nullptr;
  return false;
}

void Captures::tidy(Desk& desk) {
  if (still_wanted(desk)) desk.transfer->store_whole_blobs();
}

void Captures::abandon(Desk& desk, const std::string& reason) {
  const std::unique_ptr<Transfer> transfer = std::move(desk.transfer);
  const std::lock_guard lock(mutex_);
  if (transfer) desk.pending.fail(transfer->offer().capture, reason);
}

}  // namespace framescope::ingest
