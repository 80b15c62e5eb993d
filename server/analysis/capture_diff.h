// Two captures compared: their passes and draws aligned, what differs in each pair, and where their
// pictures first differ. dashboard/client/diff-types.ts says what each field means.
#pragma once

#include "analysis/capture_diff_alignment.h"
#include "analysis/capture_diff_facets.h"
#include "analysis/matching.h"

namespace framescope::analysis::diff {

enum class Status : std::uint8_t { kSame, kChanged, kAdded, kRemoved };
/// From the least to blame to the most.
enum class Origin : std::uint8_t { kInherited, kUnknown, kHere };

/// Its indexes are into each frame's draws.
struct DrawPair : Row {
  std::array<Likeness, kFacetCount> facets{};
  Likeness picture = Likeness::kUnknown;
  bool own = false;
  /// It reads something that a pass wrote, and that differs.
  bool fed = false;
  std::optional<Origin> origin;
  bool reduced = false;
  std::optional<std::uint32_t> base_after;
  std::optional<std::uint32_t> head_after;

  [[nodiscard]] Status status() const;
};

struct FirstDifference {
  /// Indexes into the pass's `draws`.
  struct Draws {
    std::uint32_t likeliest = 0;
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    std::uint32_t seen = 0;
  };

  std::uint32_t pass = 0;
  std::optional<Draws> draws;
  std::uint32_t output = 0;
  Origin origin{};
  bool lasts = true;
  std::string text;
};

struct OutputPair {
  struct End {
    /// Into its pass's outputs.
    std::uint32_t index = 0;
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    /// With its size.
    std::string format;
    /// By an earlier pass of the frame. If not, the pass finds what the last frame left.
    bool written = false;
  };

  std::optional<End> base;
  std::optional<End> head;
  std::string name;
  capture::Aspect aspect{};
  Likeness picture = Likeness::kUnknown;

  [[nodiscard]] bool reshaped() const { return base && head && base->format != head->format; }
};

/// A moved pass is listed once, at its place in the head.
struct PassPair : Row {
  Likeness picture = Likeness::kUnknown;
  std::vector<OutputPair> outputs;
  std::optional<FirstDifference> first;
  std::vector<DrawPair> draws;

  [[nodiscard]] Status status() const;
};

struct Warning {
  std::string_view kind;
  std::string text;
};

struct CaptureDiff {
  std::vector<Warning> warnings;
  std::optional<FirstDifference> first;
  std::vector<PassPair> passes;
};

CaptureDiff diff_captures(const Side& base, const Side& head, std::span<const Rename> renames = {});

/// The head's, if it has one.
const std::string& name_of(const PassPair& pass, const Side& base, const Side& head);
const std::string& name_of(const DrawPair& draw, const Side& base, const Side& head);

}  // namespace framescope::analysis::diff
