// Containers that grow through the caller's allocator, for captures, whose size is not known ahead.
#pragma once

#include <framescope.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

namespace framescope::core {

/// Remembers a failure, so that its users can carry on and their owner can check once.
class Memory {
 public:
  explicit Memory(const framescope_allocator& allocator) : allocator_(allocator) {}

  /// Empty on failure.
  std::span<std::byte> take(std::size_t size) {
    const std::span<std::byte> block = take_if_spare(size);
    failed_ |= block.size() != size;
    return block;
  }
  /// The same for data that can be left out, whose lack is no failure.
  std::span<std::byte> take_if_spare(std::size_t size) const {
    void* block = size == 0 ? nullptr : allocator_.allocate(allocator_.user, size);
    return {static_cast<std::byte*>(block), block == nullptr ? 0 : size};
  }
  void give_back(std::span<std::byte> block) const {
    if (!block.empty()) allocator_.release(allocator_.user, block.data(), block.size());
  }
  bool failed() const { return failed_; }

 private:
  framescope_allocator allocator_;
  bool failed_ = false;
};

template <class T>
class List {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  explicit List(Memory& memory) : memory_(memory) {}
  List(const List&) = delete;
  List& operator=(const List&) = delete;
  ~List() { memory_.give_back(block_); }

  /// False if memory is short.
  bool reserve(std::size_t count) {
    if (count * sizeof(T) <= block_.size()) return true;
    const auto larger = memory_.take(std::max({count * sizeof(T), 2 * block_.size(), kFirstBytes}));
    if (larger.empty()) return false;
    std::copy_n(block_.begin(), size_ * sizeof(T), larger.begin());
    memory_.give_back(std::exchange(block_, larger));
    return true;
  }
  /// Returns the item's place, counted from 1, or 0 if memory is short.
  std::uint32_t push(const T& item) {
    if (!reserve(size_ + 1)) return 0;
    new (end()) T(item);
    return ++size_;
  }
  void truncate(std::size_t size) { size_ = static_cast<std::uint32_t>(size); }
  /// Both lists must take from the same allocator.
  void swap(List& other) noexcept {
    std::swap(block_, other.block_);
    std::swap(size_, other.size_);
  }

  std::uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() const { return reinterpret_cast<T*>(block_.data()); }
  T* end() const { return begin() + size_; }
  T& back() const { return end()[-1]; }
  T& operator[](std::size_t index) const { return begin()[index]; }
  std::span<T> from(std::size_t first, std::size_t count) const { return {begin() + first, count}; }

 private:
  static constexpr std::size_t kFirstBytes = 512;

  Memory& memory_;
  std::span<std::byte> block_;
  std::uint32_t size_ = 0;
};

/// From the 64-bit hash of an item's content to a number other than 0.
class Index {
 public:
  explicit Index(Memory& memory) : memory_(memory), slots_(memory) {}

  /// 0 if it is not there.
  std::uint64_t find(std::uint64_t hash) const { return slots_.empty() ? 0 : slot_of(hash).value; }

  void add(std::uint64_t hash, std::uint64_t value) {
    if (value == 0 || (2 * (count_ + 1) > slots_.size() && !grow())) return;
    slot_of(hash) = {hash, value};
    ++count_;
  }

 private:
  struct Slot {
    std::uint64_t hash;
    std::uint64_t value;
  };

  Slot& slot_of(std::uint64_t hash) const {
    for (std::uint64_t place = hash;; ++place) {
      Slot& slot = slots_[place & (slots_.size() - 1)];
      if (slot.value == 0 || slot.hash == hash) return slot;
    }
  }

  bool grow() {
    List<Slot> other(memory_);
    const std::size_t size = std::max<std::size_t>(256, 2 * slots_.size());
    if (!other.reserve(size)) return false;
    while (other.size() < size) other.push({});
    slots_.swap(other);
    for (const Slot& slot : other) {
      if (slot.value != 0) slot_of(slot.hash) = slot;
    }
    return true;
  }

  Memory& memory_;
  List<Slot> slots_;
  std::size_t count_ = 0;
};

}  // namespace framescope::core
