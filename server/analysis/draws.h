// One batch's draws, read in place: they are by far the most numerous fact, and seldom looked at.
#pragma once

#include <unordered_map>

#include "analysis/column.h"

namespace framescope::analysis {

using Names = std::unordered_map<NameId, Text>;
/// The hashes of programs' shaders, by the programs' names.
using Codes = std::unordered_map<NameId, std::uint64_t>;

class DrawBatch {
 public:
  /// `tier` is a verified DrawTier, and `defined` the segment's names so far. Throws Malformed.
  DrawBatch(std::vector<std::uint8_t> tier, const Names& defined, const Codes& codes);
  DrawBatch(const DrawBatch&) = delete;
  DrawBatch& operator=(const DrawBatch&) = delete;

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t bytes() const { return tier_.size(); }
  [[nodiscard]] std::string_view text(NameId name) const;
  /// 0 if it is unknown.
  [[nodiscard]] std::uint64_t code(NameId program_name) const;
  /// Where the row's list starts in `reads`.
  [[nodiscard]] std::size_t first_read(std::size_t row) const;

  Column<std::uint8_t> kind;
  Column<std::uint8_t> mode;
  Column<std::uint8_t> flags;
  Column<NameId> label;
  Column<NameId> program;
  Column<std::uint32_t> vertices;
  Column<std::uint32_t> instances;
  Column<std::uint8_t> read_count;
  Column<TargetId> reads;

 private:
  static constexpr std::size_t kIndexStep = 64;

  std::vector<std::uint8_t> tier_;
  std::size_t rows_ = 0;
  Names names_;
  Codes codes_;
  /// `first_read` of every kIndexStep-th row.
  std::vector<std::uint32_t> read_index_;
};

}  // namespace framescope::analysis
