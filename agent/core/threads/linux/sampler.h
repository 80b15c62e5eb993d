// Samples the stacks of the process's threads, on a thread of its own: reading a large library's
// symbols takes longer than the pumping thread can wait.
#pragma once

#include <atomic>

#include "core/threads/system.h"

namespace framescope::core::platform {

class Sampler {
 public:
  /// With a rate, it loads libdw. `bold` samples even under a seccomp filter.
  Sampler(std::uint32_t hz, bool bold);

  /// As ThreadSystem::sample.
  const char* sample(bool wanted, SampleLog& log);
  /// Waits until the last samples are in the log.
  void stop();

 private:
  class Run;

  std::uint32_t hz_;
  bool bold_;
  Thread thread_;
  SampleLog* log_ = nullptr;
  std::atomic<bool> wanted_ = false;
  std::atomic<bool> stopping_ = false;
  std::atomic<const char*> trouble_ = nullptr;
};

}  // namespace framescope::core::platform
