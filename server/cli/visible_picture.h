// Turns texels of any format into a PNG that shows what they hold.
#pragma once

#include <string>

#include "analysis/capture_pictures.h"

namespace framescope::cli {

struct VisiblePicture {
  /// Upright, 8-bit RGB.
  std::string png;
  /// How its colours stand for the values, as a sentence or two.
  std::string legend;
};

/// Throws if the bytes do not fit the layout.
VisiblePicture make_visible(const analysis::Texels& texels, capture::Aspect aspect);

}  // namespace framescope::cli
