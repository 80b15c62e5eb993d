// What a capture's pictures show: smaller copies, what each draw changed, and a texel's history.
// No function holds more than three pictures at once.
#pragma once

#include <optional>
#include <vector>

#include "schema/checked_capture.h"

namespace framescope::analysis {

struct PictureLayout {
  capture::Component component{};
  std::uint32_t channels = 0;
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  bool bottom_up = false;

  [[nodiscard]] std::size_t texel_bytes() const { return capture::size_of(component) * channels; }
  bool operator==(const PictureLayout&) const = default;
};

PictureLayout layout_of(const capture::Picture& picture);

struct Texels {
  PictureLayout layout;
  /// Exactly as many as the layout takes.
  std::string bytes;
};

/// Takes the nearest texels, keeping the shape, until neither side is over `side`, which is not 0.
Texels reduce(Texels picture, std::uint32_t side);

/// One of a pass's outputs. Both count from 0.
struct OutputPlace {
  std::uint32_t pass = 0;
  std::uint32_t output = 0;
};

struct PassChanges {
  struct Step {
    /// Indexes into the frame's draws: `since` is the first that the change can be due to.
    std::uint32_t draw = 0;
    std::uint32_t since = 0;
    /// The share of texels, from 0 to 1.
    double changed = 0;
  };

  /// The share of texels that its steps other than clears changed; none without pictures.
  std::optional<double> covered;
  std::vector<Step> steps;
  /// The `draw` of the step, other than a clear, that changed the most.
  std::optional<std::uint32_t> most;
  /// Some pictures are reduced or missing.
  bool approximate = false;
};

/// None if there is no such output.
std::optional<PassChanges> pass_changes(const capture::Frame& frame, OutputPlace place,
                                        const capture::BlobReader& reader);

/// A texel's channels, with norms as fractions.
using TexelValue = std::vector<double>;

struct TexelHistory {
  struct Change {
    std::uint32_t draw = 0;
    std::uint32_t since = 0;
    TexelValue value;
    bool approximate = false;
  };
  struct Pass {
    OutputPlace place;
    std::optional<TexelValue> before;
    std::optional<TexelValue> after;
    std::vector<Change> changes;
    bool approximate = false;
  };

  /// Every pass that writes this level, layer and aspect of the target.
  std::vector<Pass> passes;
};

/// `x` and `y` count from the top left at full size. None if there is no such output or texel.
std::optional<TexelHistory> texel_history(const capture::Frame& frame, OutputPlace place,
                                          std::uint32_t x, std::uint32_t y,
                                          const capture::BlobReader& reader);

/// The picture of an output of `pass` after one of its steps, or null if none was kept. `last` says
/// that the step is the pass's last, whose picture is the pass's own.
const capture::Picture* picture_after(const capture::Frame& frame, const capture::Pass& pass,
                                      const capture::Draw& draw, std::uint32_t output, bool last);
/// Whether any output has one.
bool has_picture(const capture::Frame& frame, const capture::Pass& pass, const capture::Draw& draw,
                 bool last);

}  // namespace framescope::analysis
