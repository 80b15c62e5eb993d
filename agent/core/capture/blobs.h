// A capture's bulk data: each distinct run of bytes once, within a budget.
#pragma once

#include <framescope_capture.h>

#include <array>

#include "core/capture/memory.h"

namespace framescope::core {

/// Counts from 1.
using BlobRef = std::uint32_t;

struct Hash {
  std::uint64_t high = 0;
  std::uint64_t low = 0;
  bool operator==(const Hash&) const = default;
};

Hash hash_of(std::span<const std::byte> bytes);

struct Blob {
  Hash hash;
  std::uint64_t size = 0;
  /// Starts with its bytes. Empty if the budget left them out.
  std::span<std::byte> block;
  /// The most important use that it has.
  framescope_purpose purpose = FRAMESCOPE_FOR_DRAW;

  bool kept() const { return !block.empty(); }
};

class Blobs {
 public:
  Blobs(Memory& memory, std::uint64_t budget, std::uint32_t most_blobs);
  ~Blobs();

  /// Memory that `add` takes over without a copy. Null if the budget could not hold it.
  std::byte* room(std::uint64_t size, framescope_purpose purpose);
  /// Null data gives a blob that is left out. No bytes, or too many blobs, give 0.
  BlobRef add(const void* data, std::uint64_t size, framescope_purpose purpose);
  /// Takes these bytes from the budget for something else, and drops what no longer fits.
  void set_aside(std::uint64_t bytes);

  /// What the draws' pictures may still take. They get half the budget at most.
  std::uint64_t left_for_draws() const;
  bool too_many() const { return too_many_; }
  const List<Blob>& all() const { return blobs_; }
  std::uint64_t kept_bytes() const { return kept_[0] + kept_[1] + kept_[2]; }

 private:
  bool could_hold(std::uint64_t size, framescope_purpose purpose) const;
  void keep(Blob& blob, const void* data);
  void drop_until(std::uint64_t most, framescope_purpose sparing);
  void drop(Blob& blob);

  Memory& memory_;
  std::uint64_t budget_;
  std::uint32_t most_blobs_;
  List<Blob> blobs_;
  Index index_;
  /// By purpose.
  std::array<std::uint64_t, 3> kept_{};
  /// Used again after a duplicate, since fresh memory costs a page fault every 4 KiB.
  std::span<std::byte> room_;
  bool too_many_ = false;
};

}  // namespace framescope::core
