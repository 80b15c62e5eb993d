// The batches that the server has not acknowledged, in a ring of fixed size.
#pragma once

#include <cstdint>
#include <span>

#include "core/arena.h"
#include "schema/protocol.h"

namespace framescope::core {

/// Its memory has the layout of a spool file: see schema/protocol.h. Batches are numbered from 1 in
/// the order that they are pushed.
class Spool {
 public:
  static std::size_t memory_for(std::size_t capacity) {
    return sizeof(wire::SpoolHeader) + wire::kMaxHelloBytes + capacity;
  }

  /// Does nothing with empty memory.
  Spool(Arena& arena, std::span<std::byte> memory, std::size_t most_segments);

  void set_hello(std::span<const std::uint8_t> hello);
  std::span<const std::uint8_t> hello() const;
  void set_state(wire::SpoolState state);

  std::size_t capacity() const { return ring_.size(); }
  std::size_t used() const { return header_->tail - header_->head; }
  bool empty() const { return oldest_ == next_; }
  std::uint64_t oldest_sequence() const { return oldest_; }
  std::uint64_t next_sequence() const { return next_; }

  /// Makes room by dropping the oldest segments whole, since the rest of one cannot be read without
  /// its start. The message and its size must fit in the capacity.
  void push(std::span<const std::uint8_t> message, bool starts_segment);
  /// Drops the batches up to and including this one.
  void drop_through(std::uint64_t sequence);

  /// Makes the oldest batch the next to be read.
  void rewind();
  /// Copies the next unread batch, which must fit, and returns it. Empty when all are read.
  std::span<const std::uint8_t> read(std::span<std::uint8_t> room);
  /// The last batch that was read or dropped.
  std::uint64_t last_read() const { return unread_ - 1; }

 private:
  void copy_in(std::uint64_t position, std::span<const std::byte> bytes);
  void copy_out(std::uint64_t position, std::span<std::byte> bytes) const;
  std::uint32_t size_at(std::uint64_t position) const;
  void drop_oldest_segment();

  wire::SpoolHeader* header_ = nullptr;
  std::span<std::byte> ring_;
  std::uint64_t oldest_ = 1;
  std::uint64_t next_ = 1;
  std::uint64_t unread_ = 1;
  std::uint64_t unread_position_ = 0;
  /// A queue of the first sequence of each segment after the oldest.
  std::span<std::uint64_t> segment_starts_;
  std::uint64_t starts_removed_ = 0;
  std::uint64_t starts_added_ = 0;
};

}  // namespace framescope::core
