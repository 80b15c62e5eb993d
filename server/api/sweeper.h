// Applies retention, empties the trash and collects blobs: in the background, and when asked.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "api/config.h"

namespace framescope::api {

class Service;

struct Sweep {
  std::int64_t unix_ns = 0;
  /// How many recordings lost each tier. A capture that has no recording here counts as one.
  std::int64_t draws = 0;
  std::int64_t captures = 0;
  std::int64_t frames = 0;
  /// Recordings and captures that left the trash for good.
  std::int64_t purged = 0;
  std::int64_t blobs = 0;
  std::int64_t freed_bytes = 0;
  /// How far above max_bytes the archive stays, with nothing left that may expire.
  std::int64_t over_bytes = 0;
};

/// Safe from any thread. One piece of work runs at a time, and the next waits for it.
class Sweeper {
 public:
  /// Its thread first uses `service` a minute from now.
  explicit Sweeper(Service& service);
  ~Sweeper();

  Sweep sweep(std::int64_t now_unix_ns);
  /// Of the apps that the caller sees.
  Sweep empty_trash(const Caller& caller);
  std::optional<Sweep> last_sweep();

 private:
  class Round;
  void work();

  Service& service_;
  std::mutex one_at_a_time_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool stopping_ = false;
  std::optional<Sweep> last_;
  std::thread thread_;
};

/// As sentences.
std::vector<std::string> describe(const RetentionConfig& retention);

}  // namespace framescope::api
