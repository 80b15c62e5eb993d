// Finds what is wrong with the vertices that a capture's draws read.
#pragma once

#include <optional>
#include <vector>

#include "schema/checked_capture.h"

namespace framescope::analysis {

struct Finding {
  enum class Kind : std::uint8_t {
    kNan,
    kIndexPastBuffer,
    kReadPastEnd,
    kOverlap,
    kConstant,
    kDegenerate
  };

  Kind kind{};
  /// A sentence.
  std::string text;
  /// Its first place: indexes into the geometry's attributes, the draw's ranges, that range's run
  /// of vertices or indices, and its instances.
  std::optional<std::uint32_t> attribute;
  std::optional<std::uint32_t> range;
  std::optional<std::uint32_t> element;
  std::optional<std::uint32_t> instance;
  /// How many places have it.
  std::uint64_t count = 0;

  /// Otherwise it is a hint.
  [[nodiscard]] bool fault() const { return kind < Kind::kConstant; }
};

struct Findings {
  /// Draws of the same vertices share a list. The first is empty.
  std::vector<std::vector<Finding>> lists;
  /// For each draw, an index into `lists`; none if its vertices were not checked.
  std::vector<std::optional<std::uint32_t>> of_draw;
  /// For each draw, over all its instances; none if unknown.
  std::vector<std::optional<std::uint64_t>> primitives;
};

/// About this many numbers are read for one capture. A draw that would pass it is not checked.
inline constexpr std::uint64_t kMaxFindingWork = 1U << 29;

Findings find_faults(const capture::Frame& frame, const capture::BlobReader& reader,
                     std::uint64_t most_work = kMaxFindingWork);

/// Vertices or indices, over all the draw's instances; none if unknown.
std::optional<std::uint64_t> vertices_of(const capture::Draw& draw);

}  // namespace framescope::analysis
