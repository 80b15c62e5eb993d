// An allocator that takes from another, up to a limit.
#pragma once

#include <framescope.h>

#include <atomic>

namespace framescope::port {

/// Any thread may allocate and release.
class Budget {
 public:
  /// Only while it holds nothing. The last `kept_for_small` bytes go to small blocks alone.
  void reset(const framescope_allocator& source, std::size_t limit, std::size_t kept_for_small) {
    source_ = source;
    limit_ = limit;
    kept_for_small_ = kept_for_small;
    on_refusal_ = nullptr;
  }
  /// It is told how many bytes more the limit would have had to allow.
  void on_refusal(void (*tell)(std::size_t lacking)) { on_refusal_ = tell; }

  framescope_allocator allocator() {
    return {[](void* self, std::size_t bytes) { return static_cast<Budget*>(self)->take(bytes); },
            [](void* self, void* memory, std::size_t bytes) {
              static_cast<Budget*>(self)->give_back(memory, bytes);
            },
            this};
  }

 private:
  // Bytes are counted from before the source gives them until after it has them back.
  void* take(std::size_t bytes) {
    const std::size_t limit = bytes > kept_for_small_ / 2 ? limit_ - kept_for_small_ : limit_;
    std::size_t held = held_;
    do {
      if (bytes > limit || held > limit - bytes) {
        if (on_refusal_ != nullptr) on_refusal_(held + bytes - limit);
        return nullptr;
      }
    } while (!held_.compare_exchange_weak(held, held + bytes));
    void* memory = source_.allocate(source_.user, bytes);
    if (memory == nullptr) held_ -= bytes;
    return memory;
  }

  void give_back(void* memory, std::size_t bytes) {
    source_.release(source_.user, memory, bytes);
    held_ -= bytes;
  }

  framescope_allocator source_{};
  std::size_t limit_ = 0;
  std::size_t kept_for_small_ = 0;
  void (*on_refusal_)(std::size_t) = nullptr;
  std::atomic<std::size_t> held_ = 0;
};

}  // namespace framescope::port
