// A recording has one slot, and the session that said Hello last owns it. A new owner always starts
// from what is on disk, so a reconnect, a takeover and a restart are all the same case.
#include "ingest/ingest.h"

#include "ingest/recorder.h"
#include "schema/protocol.h"
#include "storage/access.h"
#include "storage/deletion.h"

namespace framescope::ingest {

struct Slot {
  std::string id;
  /// Held while a message is handled.
  std::mutex mutex;
  std::shared_ptr<Link> owner;
  std::optional<Recorder> recorder;
  Clock::time_point last_batch;
};

namespace {

/// A failure loses nothing that was acknowledged: the summaries are made again at the next start.
void try_to_summarise(Recorder& recorder, const std::string& id, Observer& observer) {
  try {
    recorder.summarise();
  } catch (const std::exception& error) {
    observer.problem(id, std::string("its last frames could not be summarised: ") + error.what());
  }
}

/// Each write reports its own failure.
void wait_for_writes(storage::Archive& archive) {
  try {
    archive.writer().commit();
  } catch (const storage::StorageError&) {
  }
}

}  // namespace

Ingest::Ingest(storage::Archive& archive, Observer& observer, Recall recall)
    : archive_(archive), observer_(observer), captures_(archive, observer, std::move(recall)) {
  for (const storage::RecordingRow& row : storage::unsummarised_recordings(*archive.reader())) {
    Recorder recorder(archive, observer, row, nullptr);
    try_to_summarise(recorder, row.labels.id, observer);
  }
  wait_for_writes(archive_);
}

Ingest::~Ingest() { wait_for_writes(archive_); }

std::shared_ptr<Slot> Ingest::slot(const std::string& id) {
  const std::lock_guard lock(mutex_);
  std::erase_if(slots_, [](const auto& item) { return item.second.expired(); });
  std::shared_ptr<Slot> found = slots_[id].lock();
  if (!found) {
    slots_[id] = found = std::make_shared<Slot>();
    found->id = id;
  }
  return found;
}

void Ingest::release(Slot& slot) {
  {
    const std::lock_guard lock(mutex_);
    links_.erase(slot.id);
  }
  captures_.disconnected(slot.id, slot.recorder->ended());
  previews_.disconnected(slot.id);
  try_to_summarise(*slot.recorder, slot.id, observer_);
  wait_for_writes(archive_);
  slot.recorder.reset();
  slot.owner = nullptr;
  observer_.disconnected(slot.id);
}

std::vector<std::string> Ingest::connected_ids() {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> ids;
  ids.reserve(links_.size());
  for (const auto& item : links_) ids.push_back(item.first);
  return ids;
}

bool Ingest::without_agent(const std::string& id, const std::optional<std::string>& reason,
                           const std::function<void()>& change) {
  const std::shared_ptr<Slot> held = slot(id);
  const std::lock_guard lock(held->mutex);
  if (const std::shared_ptr<Link> agent = held->owner) {
    if (!reason) return false;
    release(*held);
    agent->refuse(*reason, false);
  }
  // What it sent before it left may still be on its way to the archive.
  if (reason) captures_.ended(id);
  change();
  return true;
}

void Ingest::set_watched(const std::string& id, bool watched) {
  const std::lock_guard lock(mutex_);
  const bool changed = watched ? watched_.insert(id).second : watched_.erase(id) != 0;
  if (const auto link = links_.find(id); changed && link != links_.end()) {
    link->second->send(watch(watched));
  }
}

bool Ingest::retime(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto link = links_.find(id);
  if (link != links_.end()) link->second->send(ingest::retime());
  return link != links_.end();
}

void Ingest::age(Clock::time_point now) {
  captures_.age(now);
  previews_.age(now);
  std::vector<std::shared_ptr<Slot>> slots;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& item : slots_) {
      if (std::shared_ptr<Slot> alive = item.second.lock()) slots.push_back(std::move(alive));
    }
  }
  for (const std::shared_ptr<Slot>& each : slots) {
    const std::unique_lock lock(each->mutex, std::try_to_lock);
    if (lock && each->recorder && now - each->last_batch >= kSilence) {
      try_to_summarise(*each->recorder, each->id, observer_);
    }
  }
}

Session::Session(Ingest& ingest, std::shared_ptr<Link> link, Sender sender)
    : ingest_(ingest), link_(std::move(link)), sender_(std::move(sender)) {}

Session::~Session() { close(); }

std::size_t Session::message_limit() const {
  return slot_ ? wire::kMaxMessageBytes : wire::kMaxHelloBytes;
}

void Session::greet(const HelloMessage& hello) {
  storage::Labels labels = hello.labels;
  labels.owner = sender_.identity;
  if (slot_) throw analysis::Malformed("a second Hello came on one connection");
  const std::vector<std::string>& apps = sender_.apps;
  if (!apps.empty() && std::find(apps.begin(), apps.end(), labels.app) == apps.end()) {
    throw analysis::Malformed("the token may not record the app \"" + labels.app + "\"");
  }
  id_ = labels.id;
  slot_ = ingest_.slot(id_);
  const std::lock_guard lock(slot_->mutex);
  storage::Archive& archive = ingest_.archive_;

  const auto known = storage::find_recording(*archive.reader(), id_);
  if (known && known->labels.owner != sender_.identity && !sender_.admin) {
    throw analysis::Malformed("recording " + id_ + " was begun with another token");
  }
  // A device with a clock but no date is dated by its first Hello.
  if (labels.started_unix_ns == 0 && labels.started_monotonic_ns != 0) {
    const bool resumes = known && known->labels.started_monotonic_ns == labels.started_monotonic_ns;
    labels.started_unix_ns = resumes ? known->labels.started_unix_ns : storage::unix_now_ns();
  }
  if (known && known->labels.started_unix_ns != labels.started_unix_ns) {
    throw analysis::Malformed("another recording already has the id " + id_);
  }
  if (!known && storage::deleted_unended(*archive.reader(), id_)) {
    throw analysis::Malformed("recording " + id_ + " has been deleted from the archive");
  }
  // Captures that were imported without their recording would become its own, and be purged with
  // it.
  if (!known && !apps.empty()) {
    const auto captures = [&](const std::vector<std::string>& of_apps) {
      return storage::count_captures(*archive.reader(), {.recording = id_, .apps = of_apps});
    };
    if (captures({}) > captures(apps)) {
      throw analysis::Malformed("another recording already has the id " + id_);
    }
  }
  if (const std::shared_ptr<Link> old = slot_->owner) {
    ingest_.release(*slot_);
    old->refuse("a newer connection took this recording over", true);
  }
  archive.writer().commit([&](storage::Database& database) { add_recording(database, labels); });
  const storage::RecordingRow row = storage::find_recording(*archive.reader(), id_).value();

  slot_->owner = link_;
  slot_->recorder.emplace(archive, ingest_.observer_, row, link_);
  slot_->last_batch = Clock::now();
  {
    const std::lock_guard links_lock(ingest_.mutex_);
    ingest_.links_[id_] = link_;
    link_->send(welcome(row.position.acknowledged, ingest_.watched_.contains(id_)));
  }
  ingest_.captures_.connected(hello, link_);
  ingest_.previews_.connected(id_, link_);
  ingest_.observer_.connected(row);
}

bool Session::take(std::string message) {
  auto bytes = std::make_shared<const std::string>(std::move(message));
  Incoming incoming = read_message(*bytes);
  if (const auto* hello = std::get_if<HelloMessage>(&incoming)) {
    greet(*hello);
    return true;
  }
  if (!slot_) throw analysis::Malformed("the first message must be a Hello");

  const std::lock_guard lock(slot_->mutex);
  if (slot_->owner != link_) return false;
  Captures& captures = ingest_.captures_;
  if (const auto* batch = std::get_if<BatchMessage>(&incoming)) {
    slot_->recorder->add(*batch, std::move(bytes));
    slot_->last_batch = Clock::now();
  } else if (const auto* end = std::get_if<EndMessage>(&incoming)) {
    captures.ended(id_);
    slot_->recorder->end(end->how);
  } else if (auto* status = std::get_if<StatusMessage>(&incoming)) {
    captures.take(id_, std::move(*status));
  } else if (auto* offer = std::get_if<Offer>(&incoming)) {
    // The capture's history needs its frame, which would otherwise wait for GPU readings.
    slot_->recorder->summarise();
    captures.take(id_, std::move(*offer));
  } else if (auto* payload = std::get_if<PayloadMessage>(&incoming)) {
    captures.take(id_, std::move(*payload), std::move(bytes));
  } else if (const auto* part = std::get_if<PreviewMessage>(&incoming)) {
    ingest_.previews_.take(id_, *part, Clock::now());
  }
  return true;
}

bool Session::receive(std::string message) {
  // Closing first lets the acknowledgements of earlier batches go out before the refusal.
  try {
    return take(std::move(message));
  } catch (const analysis::Malformed& error) {
    close();
    link_->refuse(error.what(), false);
  } catch (const std::exception& error) {
    close();
    link_->refuse(std::string("the server cannot store the recording: ") + error.what(), true);
  }
  return false;
}

void Session::close() {
  if (!slot_) return;
  const std::lock_guard lock(slot_->mutex);
  if (slot_->owner == link_) ingest_.release(*slot_);
}

}  // namespace framescope::ingest
