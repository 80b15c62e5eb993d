// The spool's ring. Its header is changed last, so a mapped spool is sound whenever the process
// dies.
#include "core/spool.h"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace framescope::core {
namespace {

constexpr std::size_t kSizeBytes = sizeof(std::uint32_t);
/// An empty ring starts over past this offset, so a healthy link keeps few pages in use.
constexpr std::size_t kRestartOffset = 256U << 10;

template <class T>
void publish(T& field, T value) {
  std::atomic_thread_fence(std::memory_order_release);
  *static_cast<volatile T*>(&field) = value;
}

}  // namespace

Spool::Spool(Arena& arena, std::span<std::byte> memory, std::size_t most_segments)
    : segment_starts_(arena.take<std::uint64_t>(most_segments)) {
  if (memory.empty()) return;
  ring_ = memory.subspan(memory_for(0));
  header_ = new (memory.data())
      wire::SpoolHeader{wire::kSpoolMagic, ring_.size(), 0, 0, 0, wire::SpoolState::kIdle};
}

void Spool::set_hello(std::span<const std::uint8_t> hello) {
  std::copy(hello.begin(), hello.end(), reinterpret_cast<std::uint8_t*>(header_ + 1));
  publish(header_->hello_size, static_cast<std::uint32_t>(hello.size()));
}

std::span<const std::uint8_t> Spool::hello() const {
  return {reinterpret_cast<const std::uint8_t*>(header_ + 1), header_->hello_size};
}

void Spool::set_state(wire::SpoolState state) { publish(header_->state, state); }

void Spool::copy_in(std::uint64_t position, std::span<const std::byte> bytes) {
  const std::size_t offset = position % capacity();
  const std::size_t before_end = std::min(bytes.size(), capacity() - offset);
  std::memcpy(&ring_[offset], bytes.data(), before_end);
  std::memcpy(ring_.data(), bytes.data() + before_end, bytes.size() - before_end);
}

void Spool::copy_out(std::uint64_t position, std::span<std::byte> bytes) const {
  const std::size_t offset = position % capacity();
  const std::size_t before_end = std::min(bytes.size(), capacity() - offset);
  std::memcpy(bytes.data(), &ring_[offset], before_end);
  std::memcpy(bytes.data() + before_end, ring_.data(), bytes.size() - before_end);
}

std::uint32_t Spool::size_at(std::uint64_t position) const {
  std::uint32_t size = 0;
  copy_out(position, std::as_writable_bytes(std::span(&size, 1)));
  return size;
}

void Spool::push(std::span<const std::uint8_t> message, bool starts_segment) {
  const auto size = static_cast<std::uint32_t>(message.size());
  while (used() + kSizeBytes + size > capacity() ||
         starts_added_ - starts_removed_ == segment_starts_.size()) {
    drop_oldest_segment();
  }
  if (starts_segment && !empty()) segment_starts_[starts_added_++ % segment_starts_.size()] = next_;
  const std::uint64_t tail = header_->tail;
  copy_in(tail, std::as_bytes(std::span(&size, 1)));
  copy_in(tail + kSizeBytes, std::as_bytes(message));
  publish(header_->tail, tail + kSizeBytes + size);
  ++next_;
}

void Spool::drop_oldest_segment() {
  const bool only_one = starts_removed_ == starts_added_;
  drop_through((only_one ? next_ : segment_starts_[starts_removed_ % segment_starts_.size()]) - 1);
}

void Spool::drop_through(std::uint64_t sequence) {
  std::uint64_t head = header_->head;
  for (; oldest_ <= sequence && !empty(); ++oldest_) head += kSizeBytes + size_at(head);
  while (starts_removed_ < starts_added_ &&
         segment_starts_[starts_removed_ % segment_starts_.size()] <= oldest_) {
    ++starts_removed_;
  }
  if (empty() && head % capacity() > kRestartOffset) head += capacity() - head % capacity();
  publish(header_->head, head);
  if (empty()) publish(header_->tail, head);
  if (unread_ <= oldest_) rewind();
}

void Spool::rewind() {
  unread_ = oldest_;
  unread_position_ = header_->head;
}

std::span<const std::uint8_t> Spool::read(std::span<std::uint8_t> room) {
  if (unread_ == next_) return {};
  const std::span<std::uint8_t> message = room.first(size_at(unread_position_));
  copy_out(unread_position_ + kSizeBytes, std::as_writable_bytes(message));
  unread_position_ += kSizeBytes + message.size();
  ++unread_;
  return message;
}

}  // namespace framescope::core
