// Memory from the caller's allocator, taken once, so that nothing can run out of it later.
#pragma once

#include <framescope.h>

#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <type_traits>

namespace framescope::core {

/// Hands out blocks that all live until the arena goes. After a failure it hands out empty ones, so
/// an owner takes all it needs and then checks `failed` once.
class Arena {
 public:
  explicit Arena(const framescope_allocator& allocator) : allocator_(allocator) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() {
    while (Block* block = newest_) {
      newest_ = block->older;
      allocator_.release(allocator_.user, block, block->size);
    }
  }

  /// Uninitialised, so that pages which are never needed are never touched.
  template <class T>
  std::span<T> take(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignof(Block));
    const std::size_t size = sizeof(Block) + count * sizeof(T);
    void* memory = failed_ ? nullptr : allocator_.allocate(allocator_.user, size);
    failed_ = memory == nullptr;
    if (failed_) return {};
    newest_ = new (memory) Block{newest_, size};
    return {reinterpret_cast<T*>(newest_ + 1), count};
  }

  template <class T>
  std::span<T> take_zeroed(std::size_t count) {
    const std::span<T> items = take<T>(count);
    std::uninitialized_value_construct(items.begin(), items.end());
    return items;
  }

  bool failed() const { return failed_; }

 private:
  struct alignas(std::max_align_t) Block {
    Block* older;
    std::size_t size;
  };

  framescope_allocator allocator_;
  Block* newest_ = nullptr;
  bool failed_ = false;
};

/// Makes a T, whose `ready` says whether it got its memory, with the caller's allocator.
template <class T, class... Arguments>
T* create(const framescope_allocator& allocator, Arguments&&... arguments) {
  void* memory = allocator.allocate(allocator.user, sizeof(T));
  if (memory == nullptr) return nullptr;
  T* object = new (memory) T(std::forward<Arguments>(arguments)...);
  if (object->ready()) return object;
  object->~T();
  allocator.release(allocator.user, memory, sizeof(T));
  return nullptr;
}

template <class T>
void destroy(const framescope_allocator allocator, T* object) {
  object->~T();
  allocator.release(allocator.user, object, sizeof(T));
}

/// A list that cannot grow past the capacity it was made with.
template <class T>
class FixedList {
 public:
  FixedList(Arena& arena, std::size_t capacity) : items_(arena.take<T>(capacity)) {}

  /// Does nothing when full: a caller that must not lose an item checks `room` first.
  void push(const T& item) {
    if (size_ < items_.size()) new (&items_[size_++]) T(item);
  }
  void push(std::span<const T> items) {
    for (const T& item : items) push(item);
  }
  void truncate(std::size_t size) { size_ = size; }
  void clear() { size_ = 0; }

  std::size_t size() const { return size_; }
  std::size_t room() const { return items_.size() - size_; }
  bool empty() const { return size_ == 0; }
  T* begin() const { return items_.data(); }
  T* end() const { return items_.data() + size_; }
  T& operator[](std::size_t index) const { return items_[index]; }

 private:
  std::span<T> items_;
  std::size_t size_ = 0;
};

}  // namespace framescope::core
