// A buffer of records between one writing thread and one reading thread.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>

#include "core/records.h"

namespace framescope::core {

/// How many sixteenths of the ring may be full for a record still to go in. This is what sheds
/// draws first, then passes, then frames.
enum class Priority : std::uint8_t { kDraw = 12, kPass = 14, kFrame = 15, kDefinition = 16 };

/// A position counts the bytes ever written. A record never wraps: a skip record fills the end.
class Ring {
 public:
  explicit Ring(std::span<std::byte> bytes) : bytes_(bytes), cursor_(bytes.data()) {}

  // The writer's side.

  /// The fast path: null unless `size` bytes are left of the run that `extend_run` found.
  std::byte* take_from_run(std::size_t size) {
    std::byte* at = cursor_;
    if (run_end_ - at < static_cast<std::ptrdiff_t>(size)) return nullptr;
    cursor_ = at + size;
    return at;
  }

  /// Lets the fast path have all the unbroken room that there is now for draws.
  void extend_run() { run_end_ = cursor_ + std::min(room(Priority::kDraw), room_before_end()); }
  void end_run() { run_end_ = bytes_.data(); }

  /// Null if the ring is too full for this priority.
  std::byte* take(std::size_t size, Priority priority) {
    const std::size_t skip = room_before_end() < size ? room_before_end() : 0;
    if (room(priority) < skip + size) return nullptr;
    if (room_before_end() < size) {
      if (skip > 0) {
        new (cursor_) RecordHeader{RecordType::kSkip, 0, static_cast<std::uint16_t>(skip)};
      }
      lap_ += bytes_.size();
      cursor_ = bytes_.data();
      end_run();
    }
    cursor_ += size;
    return cursor_ - size;
  }

  std::uint64_t position() const {
    return lap_ + static_cast<std::uint64_t>(cursor_ - bytes_.data());
  }
  void publish() { published_.store(position(), std::memory_order_release); }

  // The reader's side.

  std::uint64_t published() const { return published_.load(std::memory_order_acquire); }
  std::uint64_t consumed() const { return consumed_.load(std::memory_order_acquire); }
  void consume(std::uint64_t position) { consumed_.store(position, std::memory_order_release); }

  const RecordHeader& at(std::uint64_t position) const {
    return *reinterpret_cast<const RecordHeader*>(&bytes_[position % bytes_.size()]);
  }

  /// Calls `visit` with each record's header from one position to another.
  template <class Visit>
  void for_each(std::uint64_t from, std::uint64_t to, Visit visit) const {
    // Copied, so that the loop stays off the cache line that the writer keeps changing.
    const std::span<const std::byte> bytes = bytes_;
    for (std::size_t offset = from % bytes.size(); from < to;) {
      const auto& header = *reinterpret_cast<const RecordHeader*>(&bytes[offset]);
      visit(header);
      from += header.size;
      offset += header.size;
      if (offset == bytes.size()) offset = 0;
    }
  }

 private:
  static constexpr std::size_t kCacheLine = 64;

  std::size_t room_before_end() const {
    return bytes_.size() - static_cast<std::size_t>(cursor_ - bytes_.data());
  }
  std::size_t room(Priority priority) const {
    const std::size_t allowed = bytes_.size() / 16 * static_cast<std::size_t>(priority);
    return allowed - std::min<std::uint64_t>(allowed, position() - consumed());
  }

  std::span<std::byte> bytes_;
  std::atomic<std::uint64_t> consumed_ = 0;
  std::byte apart_[kCacheLine] = {};
  std::byte* cursor_;
  std::byte* run_end_ = bytes_.data();
  /// The position of the ring's first byte on this lap.
  std::uint64_t lap_ = 0;
  std::atomic<std::uint64_t> published_ = 0;
};

}  // namespace framescope::core
