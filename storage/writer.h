// The archive's one writing thread. It commits whatever has queued up in one transaction.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "storage/database.h"

namespace framescope::storage {

struct Job {
  /// Both run on the writer's thread, in the order submitted, and either may be empty.
  std::function<void(Database&)> write;
  /// Runs once the write is on disk, with no error; or is known not to be, with the cause.
  std::function<void(const std::optional<std::string>& error)> done;
  /// About how much memory the job holds.
  std::size_t bytes = 0;
  /// Afterwards, folds in what it can of the log, so that the next write need not lengthen it.
  bool fold_log = false;
};

class Writer {
 public:
  static constexpr std::size_t kMaxQueuedBytes = 32U << 20;
  static constexpr std::size_t kMaxQueuedJobs = 1024;

  enum class Log { kLeave, kFoldIn };

  explicit Writer(Database database);
  /// Commits what is queued, and folds the write-ahead log into the database.
  ~Writer();
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  /// Waits while the queue is full.
  void submit(Job job);
  /// Waits until `write`, and so every job before it, is done. Throws StorageError if it failed.
  void commit(std::function<void(Database&)> write = {}, Log log = Log::kLeave);

 private:
  void work();
  void checkpoint(const char* pragma);

  Database database_;
  std::mutex mutex_;
  std::condition_variable has_jobs_;
  std::condition_variable has_room_;
  std::vector<Job> queue_;
  std::size_t queued_bytes_ = 0;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace framescope::storage
