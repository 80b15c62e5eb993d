// Aligns two lists, of passes or of draws, so that an insertion, a removal or a move shifts
// nothing.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace framescope::analysis::diff {

struct Item {
  /// Hashes that identify it wherever it moves, if each side has one item with them. The surest
  /// comes first, and 0 is none.
  std::array<std::uint64_t, 4> identities{};
  /// Items with the same are interchangeable.
  std::uint64_t content = 0;
};

/// How alike two items are, below 256. 0 forbids the pair.
using Score = std::function<std::uint32_t(std::uint32_t base, std::uint32_t head)>;

enum class Move : std::uint8_t { kNone, kFrom, kTo };

/// A moved item has two rows: one at its place in the base, and one at its place in the head.
struct Row {
  std::optional<std::uint32_t> base;
  std::optional<std::uint32_t> head;
  Move move = Move::kNone;

  [[nodiscard]] bool paired() const { return base && head; }
  /// Whether the row is at its item's place in that side's order.
  [[nodiscard]] bool in_base() const { return base && move != Move::kTo; }
  [[nodiscard]] bool in_head() const { return head && move != Move::kFrom; }
};

/// The `band` that keeps the work on this many items, in any number of lists, near-linear.
std::size_t band_for(std::size_t items);

/// Both orders are kept. An item with no identity is scored against `band` others at most, twice.
std::vector<Row> align(std::span<const Item> base, std::span<const Item> head, const Score& score,
                       std::size_t band);

}  // namespace framescope::analysis::diff
