// Counts what the agent takes of a port's allocator.
#pragma once

#include <framescope.h>

#include <atomic>

namespace framescope::conformance {

struct Counter {
  explicit Counter(const framescope_allocator& counted) : source(counted) {}

  framescope_allocator allocator() {
    return {[](void* user, std::size_t bytes) {
              Counter& self = *static_cast<Counter*>(user);
              ++self.calls;
              void* memory = self.source.allocate(self.source.user, bytes);
              const std::size_t total = self.held += memory != nullptr ? bytes : 0;
              for (std::size_t most = self.peak;
                   most < total && !self.peak.compare_exchange_weak(most, total);) {
              }
              return memory;
            },
            [](void* user, void* memory, std::size_t bytes) {
              Counter& self = *static_cast<Counter*>(user);
              self.held -= bytes;
              self.source.release(self.source.user, memory, bytes);
            },
            this};
  }

  framescope_allocator source;
  std::atomic<std::size_t> calls = 0;
  std::atomic<std::size_t> held = 0;
  std::atomic<std::size_t> peak = 0;
};

}  // namespace framescope::conformance
