// What a frame will need is not known until its end, so later data can push out earlier data that
// matters less: first the draws' pictures, thinned evenly, then the largest textures and buffers.
#include "core/capture/blobs.h"

#include "core/capture/hashing.h"
#include "schema/protocol.h"

namespace framescope::core {

Hash hash_of(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

Blobs::Blobs(Memory& memory, std::uint64_t budget, std::uint32_t most_blobs)
    : memory_(memory), budget_(budget), most_blobs_(most_blobs), blobs_(memory), index_(memory) {}

Blobs::~Blobs() {
  for (const Blob& blob : blobs_) memory_.give_back(blob.block);
  memory_.give_back(room_);
}

bool Blobs::could_hold(std::uint64_t size, framescope_purpose purpose) const {
  if (size > wire::kMaxBlobBytes) return false;
  for (int rank = 0; rank <= purpose; ++rank) size += kept_[rank];
  return size <= budget_;
}

std::byte* Blobs::room(std::uint64_t size, framescope_purpose purpose) {
  if (!could_hold(size, purpose)) return nullptr;
  if (room_.size() != size) {
    memory_.give_back(room_);
    room_ = memory_.take_if_spare(size);
  }
  return room_.data();
}

BlobRef Blobs::add(const void* data, std::uint64_t size, framescope_purpose purpose) {
  if (size == 0) return 0;
  if (size > wire::kMaxBlobBytes) data = nullptr;
  const Hash hash =
      data != nullptr
          ? hash_of({static_cast<const std::byte*>(data), static_cast<std::size_t>(size)})
          : Hash{};
  auto ref = static_cast<BlobRef>(data != nullptr ? index_.find(hash.low) : 0);
  if (ref == 0 || blobs_[ref - 1].hash != hash) {
    too_many_ |= blobs_.size() == most_blobs_;
    ref = too_many_ ? 0 : blobs_.push({hash, size, {}, purpose});
    if (ref == 0 || data == nullptr) return ref;
    index_.add(hash.low, ref);
  }
  Blob& blob = blobs_[ref - 1];
  if (blob.kept()) kept_[blob.purpose] -= size;
  blob.purpose = std::min(blob.purpose, purpose);
  if (!blob.kept() && could_hold(size, blob.purpose)) keep(blob, data);
  if (blob.kept()) kept_[blob.purpose] += size;
  return ref;
}

void Blobs::keep(Blob& blob, const void* data) {
  drop_until(budget_ - blob.size, blob.purpose);
  if (data == room_.data() && room_.size() == blob.size) {
    blob.block = std::exchange(room_, {});
    return;
  }
  blob.block = memory_.take_if_spare(blob.size);
  std::copy_n(static_cast<const std::byte*>(data), blob.block.size(), blob.block.begin());
}

void Blobs::set_aside(std::uint64_t bytes) {
  budget_ -= std::min(bytes, budget_);
  drop_until(budget_, FRAMESCOPE_FOR_PASS);
  for (std::size_t index = blobs_.size(); kept_bytes() > budget_;) drop(blobs_[--index]);
}

void Blobs::drop_until(std::uint64_t most, framescope_purpose sparing) {
  // A whole sweep each time, so that the pictures that stay are still spread through the frame.
  while (sparing < FRAMESCOPE_FOR_DRAW && kept_bytes() > most && kept_[FRAMESCOPE_FOR_DRAW] > 0) {
    unsigned seen = 0;
    for (Blob& blob : blobs_) {
      if (blob.kept() && blob.purpose == FRAMESCOPE_FOR_DRAW && seen++ % 4 == 0) drop(blob);
    }
  }
  const auto weight = [](const Blob& blob) {
    return blob.purpose == FRAMESCOPE_FOR_DATA ? blob.block.size() : 0;
  };
  while (sparing < FRAMESCOPE_FOR_DATA && kept_bytes() > most && kept_[FRAMESCOPE_FOR_DATA] > 0) {
    std::size_t largest = 0;
    for (const Blob& blob : blobs_) largest = std::max(largest, weight(blob));
    // By halves, since finding the largest anew for each of many small blobs takes quadratic time.
    for (Blob& blob : blobs_) {
      if (weight(blob) > largest / 2 && kept_bytes() > most) drop(blob);
    }
  }
}

void Blobs::drop(Blob& blob) {
  kept_[blob.purpose] -= blob.block.size();
  memory_.give_back(std::exchange(blob.block, {}));
}

std::uint64_t Blobs::left_for_draws() const {
  const std::uint64_t half = budget_ / 2;
  return std::min(budget_ - kept_bytes(), half - std::min(half, kept_[FRAMESCOPE_FOR_DRAW]));
}

}  // namespace framescope::core
