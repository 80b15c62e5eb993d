// A small zstd encoder, for builds that cannot have the library. Nearly all that there is to gain
// from a batch comes from long matches with earlier frames, so it does nothing else.
#pragma once

#include "core/arena.h"
#include "core/zstd/block.h"

namespace framescope::core::zstd {

class Encoder {
 public:
  /// `window_log` is from 12 to 23.
  Encoder(Arena& arena, unsigned window_log);

  /// What follows refers to nothing before it.
  void start_frame();
  /// Writes whole blocks, of which `last` ends the frame. Returns their size, or nothing if `room`
  /// is too small: the frame is then broken.
  std::optional<std::size_t> write(std::span<const std::uint8_t> bytes,
                                   std::span<std::uint8_t> room, bool last);

 private:
  struct Match {
    std::size_t offset = 0;
    std::size_t length = 0;
  };

  void remember(std::span<const std::uint8_t> bytes);
  /// Notes the bytes at `at`, and tells how far back their hash was last seen.
  template <std::size_t kBytes>
  std::size_t note(std::size_t at);
  Match match_at(std::size_t at, std::size_t offset) const;
  Match best_match(std::size_t at);
  /// Fills `sequences_`, and returns where their block ends.
  std::size_t find_sequences(std::size_t at);
  std::optional<std::size_t> put_block(std::span<const std::uint8_t> bytes,
                                       std::span<std::uint8_t> room, bool last);

  unsigned window_log_;
  unsigned hash_bits_;
  std::span<std::uint8_t> history_;
  /// By hash, the place in the frame where it was last seen. Only a hint: each match is compared.
  std::span<std::uint32_t> seen_;
  FixedList<Sequence> sequences_;
  /// How much of the frame has left `history_`, and how much is in it.
  std::uint32_t forgotten_ = 0;
  std::size_t filled_ = 0;
  /// The offset that the decoder would repeat, or 0 if that is not known.
  std::size_t repeat_ = 0;
  bool has_header_ = false;
};

}  // namespace framescope::core::zstd
