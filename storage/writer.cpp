// While one commit waits for the disk the next group gathers, so the cost of a sync is shared.
#include "storage/writer.h"

#include <algorithm>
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
  checkpoint("PRAGMA wal_checkpoint(TRUNCATE)");
}

void Writer::checkpoint(const char* pragma) {
  try {
    database_.run(pragma);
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

void Writer::commit(std::function<void(Database&)> write, Log log) {
  auto outcome = std::make_shared<std::promise<std::optional<std::string>>>();
  auto finished = outcome->get_future();
  submit({std::move(write), [outcome](const auto& error) { outcome->set_value(error); }, 0,
          log == Log::kFoldIn});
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
    if (std::any_of(group.begin(), group.end(), [](const Job& job) { return job.fold_log; })) {
      checkpoint("PRAGMA wal_checkpoint(PASSIVE)");
    }
    for (const Job& job : group) {
      if (job.done) job.done(error);
    }
  }
}

}  // namespace framescope::storage
