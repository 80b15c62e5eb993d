// While one commit waits for the disk the next group gathers, so the cost of a sync is shared.
#include "storage/writer.h"

#include <future>
#include <utility>

namespace framescope::storage {

Writer::Writer(Database database) : database_(std::move(database)), thread_([this] { work(); }) {}

Writer::~Writer() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  has_jobs_.notify_one();
  thread_.join();
  try {
    database_.run("PRAGMA wal_checkpoint(TRUNCATE)");
  } catch (const StorageError&) {
    // Nothing is lost: the log stays, and is read when the archive is next opened.
  }
}

void Writer::submit(Job job) {
  std::unique_lock lock(mutex_);
  has_room_.wait(lock,
                 [&] { return queued_bytes_ < kMaxQueuedBytes && queue_.size() < kMaxQueuedJobs; });
  queued_bytes_ += job.bytes;
  queue_.push_back(std::move(job));
  has_jobs_.notify_one();
}

void Writer::commit(std::function<void(Database&)> write) {
  auto outcome = std::make_shared<std::promise<std::optional<std::string>>>();
  auto finished = outcome->get_future();
  submit({std::move(write), [outcome](const auto& error) { outcome->set_value(error); }});
  if (const std::optional<std::string> error = finished.get()) throw StorageError(*error);
}

void Writer::work() {
  for (;;) {
    std::vector<Job> group;
    {
      std::unique_lock lock(mutex_);
      has_jobs_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
      if (queue_.empty()) return;
      group.swap(queue_);
      queued_bytes_ = 0;
    }
    has_room_.notify_all();

    std::optional<std::string> error;
    try {
      database_.transaction([&] {
        for (const Job& job : group) {
          if (job.write) job.write(database_);
        }
      });
    } catch (const std::exception& failure) {
      error = failure.what();
    }
    for (const Job& job : group) {
      if (job.done) job.done(error);
    }
  }
}

}  // namespace framescope::storage
