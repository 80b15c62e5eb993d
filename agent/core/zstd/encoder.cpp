// Finds matches greedily, with two hashes: a column has few distinct values, so a short hash alone
// would find only short matches.
#include "core/zstd/encoder.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace framescope::core::zstd {
namespace {

constexpr std::size_t kMostBlockBytes = 64U << 10;
constexpr std::size_t kMostSequences = 2048;
constexpr std::size_t kBlockHeaderBytes = 3;
constexpr std::size_t kLeastMatch = 5;
constexpr std::size_t kShortHashBytes = 4;
constexpr std::size_t kLongHashBytes = 32;
/// How often the long hash is noted within a match. A match this long is not bettered.
constexpr std::size_t kNoteEvery = 128;

template <class Word>
Word word_at(const std::uint8_t* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

}  // namespace

Encoder::Encoder(Arena& arena, unsigned window_log)
    : window_log_(window_log),
      hash_bits_(std::clamp(window_log - 3, 12U, 16U)),
      history_(arena.take<std::uint8_t>(std::size_t{3} << (window_log - 1))),
      seen_(arena.take_zeroed<std::uint32_t>(std::size_t{1} << hash_bits_)),
      sequences_(arena, kMostSequences) {}

void Encoder::start_frame() {
  forgotten_ = 0;
  filled_ = repeat_ = 0;
  has_header_ = false;
}

void Encoder::remember(std::span<const std::uint8_t> bytes) {
  if (filled_ + bytes.size() > history_.size()) {
    const std::size_t kept = std::size_t{1} << window_log_;
    std::memmove(history_.data(), history_.data() + filled_ - kept, kept);
    forgotten_ += static_cast<std::uint32_t>(filled_ - kept);
    filled_ = kept;
  }
  std::copy(bytes.begin(), bytes.end(), history_.data() + filled_);
  filled_ += bytes.size();
}

template <std::size_t kBytes>
std::size_t Encoder::note(std::size_t at) {
  if (at + kBytes > filled_) return 0;
  std::uint32_t hash = 0;
  for (std::size_t place = at; place < at + kBytes; place += 4) {
    hash = (hash ^ hash >> 15 ^ word_at<std::uint32_t>(&history_[place])) * 0x9e3779b1;
  }
  const std::uint32_t here = forgotten_ + static_cast<std::uint32_t>(at);
  return here - std::exchange(seen_[hash >> (32 - hash_bits_)], here);
}

Encoder::Match Encoder::match_at(std::size_t at, std::size_t offset) const {
  if (offset == 0 || offset > at || offset >> window_log_ != 0) return {};
  const std::uint8_t* const from = &history_[at];
  const std::uint8_t* const end = history_.data() + filled_;
  const std::uint8_t* to = from;
  while (end - to >= 8 && word_at<std::uint64_t>(to) == word_at<std::uint64_t>(to - offset))
    to += 8;
  while (to < end && *to == *(to - offset)) ++to;
  return {offset, static_cast<std::size_t>(to - from)};
}

Encoder::Match Encoder::best_match(std::size_t at) {
  Match best = match_at(at, repeat_);
  for (const std::size_t offset : {note<kLongHashBytes>(at), note<kShortHashBytes>(at)}) {
    const Match other = best.length < kNoteEvery ? match_at(at, offset) : Match{};
    if (other.length > best.length) best = other;
  }
  return best;
}

std::size_t Encoder::find_sequences(std::size_t at) {
  sequences_.clear();
  for (std::size_t literal = at; at < filled_;) {
    auto [offset, length] = best_match(at);
    if (length < kLeastMatch) {
      // Longer strides through what does not compress.
      at += 1 + (at - literal) / 32;
      continue;
    }
    for (; at > literal && at > offset && history_[at - 1] == history_[at - 1 - offset]; --at) {
      ++length;
    }
    // After no literals, the value that repeats an offset means another one.
    const bool repeats = offset == repeat_ && at > literal;
    sequences_.push({static_cast<std::uint32_t>(at - literal), static_cast<std::uint32_t>(length),
                     static_cast<std::uint32_t>(repeats ? 1 : offset + 3)});
    repeat_ = offset;
    literal = at + length;
    while ((at += kNoteEvery) < literal) note<kLongHashBytes>(at);
    at = literal;
    if (sequences_.room() == 0) return at;
  }
  return filled_;
}

std::optional<std::size_t> Encoder::put_block(std::span<const std::uint8_t> bytes,
                                              std::span<std::uint8_t> room, bool last) {
  if (room.size() < kBlockHeaderBytes) return std::nullopt;
  const std::span<std::uint8_t> content = room.subspan(kBlockHeaderBytes);
  const std::optional<std::size_t> packed =
      write_block(bytes, {sequences_.begin(), sequences_.size()},
                  content.first(std::min(content.size(), bytes.size() - bytes.size() / 64)));
  if (!packed) {
    if (content.size() < bytes.size()) return std::nullopt;
    std::copy(bytes.begin(), bytes.end(), content.begin());
    repeat_ = 0;
  }
  const std::size_t size = packed.value_or(bytes.size());
  const std::size_t header = size << 3 | (packed ? 4U : 0U) | (last ? 1U : 0U);
  for (std::size_t index = 0; index < kBlockHeaderBytes; ++index) {
    room[index] = static_cast<std::uint8_t>(header >> 8 * index);
  }
  return kBlockHeaderBytes + size;
}

std::optional<std::size_t> Encoder::write(std::span<const std::uint8_t> bytes,
                                          std::span<std::uint8_t> room, bool last) {
  std::size_t size = 0;
  if (!std::exchange(has_header_, true)) {
    const std::array<std::uint8_t, 6> header = {
        0x28, 0xb5, 0x2f, 0xfd, 0, static_cast<std::uint8_t>((window_log_ - 10) << 3)};
    if (room.size() < header.size()) return std::nullopt;
    size = std::copy(header.begin(), header.end(), room.begin()) - room.begin();
  }
  do {
    const std::size_t piece = std::min({bytes.size(), kMostBlockBytes, history_.size() / 3});
    remember(bytes.first(piece));
    bytes = bytes.subspan(piece);
    std::size_t at = filled_ - piece;
    do {
      const std::size_t end = find_sequences(at);
      const auto block = put_block(history_.subspan(at, end - at), room.subspan(size),
                                   last && bytes.empty() && end == filled_);
      if (!block) return std::nullopt;
      size += *block;
      at = end;
    } while (at < filled_);
  } while (!bytes.empty());
  return size;
}

}  // namespace framescope::core::zstd
