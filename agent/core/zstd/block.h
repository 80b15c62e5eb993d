// The content of one compressed zstd block (RFC 8878), with raw literals and the predefined tables.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace framescope::core::zstd {

/// Bytes to take as they are, and then bytes to copy from earlier.
struct Sequence {
  std::uint32_t literals;
  /// At least 3.
  std::uint32_t length;
  /// How far back the copy starts, plus 3; or 1 for as far back as the last one.
  std::uint32_t offset_value;
};

/// Writes `bytes` as these sequences and the literals that are left after them. Returns the size,
/// or nothing if `room` is too small. There are under 32,512 sequences.
std::optional<std::size_t> write_block(std::span<const std::uint8_t> bytes,
                                       std::span<const Sequence> sequences,
                                       std::span<std::uint8_t> room);

}  // namespace framescope::core::zstd
