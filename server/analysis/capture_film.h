// The pictures of one pass's output in order, and how to look at pictures of mixed sizes. A reduced
// picture holds some of the original's texels, so a full-size one is compared with it at just those
// texels, and never shows a change that did not happen.
#pragma once

#include "analysis/capture_pictures.h"
#include "schema/protocol.h"
#include "schema/reduction.h"

namespace framescope::analysis {

/// A picture, seen at the size and way up of `grid`.
class Sampler {
 public:
  Sampler(const Texels& picture, const PictureLayout& grid) : picture_(picture), grid_(grid) {
    const PictureLayout& own = picture.layout;
    for (std::uint32_t x = 0; x < grid.width; ++x) {
      columns_.push_back(capture::nearest(x, grid.width, own.width) * own.texel_bytes());
    }
  }

  [[nodiscard]] const char* row(std::uint32_t y) const {
    const PictureLayout& own = picture_.layout;
    std::size_t index = capture::nearest(y, grid_.height, own.height);
    if (own.bottom_up != grid_.bottom_up) index = own.height - 1 - index;
    return picture_.bytes.data() + index * own.width * own.texel_bytes();
  }
  /// From the start of a row, in bytes.
  [[nodiscard]] std::size_t column(std::uint32_t x) const { return columns_[x]; }

 private:
  const Texels& picture_;
  PictureLayout grid_;
  std::vector<std::size_t> columns_;
};

inline std::size_t area(const PictureLayout& layout) {
  return std::size_t{layout.width} * layout.height;
}

/// Reads pictures for one answer. Steps may name the same pictures over and over, so it stops once
/// it has read as much as a capture can hold.
class PictureSource {
 public:
  PictureSource(const capture::Frame& frame, const capture::BlobReader& reader)
      : frame_(frame), reader_(reader) {}

  std::optional<Texels> read(const capture::Picture& picture) {
    const capture::Blob& blob = *capture::kept_blob(frame_, picture.blob());
    if (blob.size() > bytes_left_) return std::nullopt;
    bytes_left_ -= blob.size();
    return Texels{layout_of(picture), capture::read_blob(blob, reader_)};
  }

 private:
  const capture::Frame& frame_;
  const capture::BlobReader& reader_;
  std::uint64_t bytes_left_ = wire::kMaxCaptureBytes;
};

/// One output of one pass, and its pictures in order.
struct Film {
  struct Shot {
    std::uint32_t draw = 0;
    const capture::Picture* picture = nullptr;
  };

  const capture::Output* output = nullptr;
  std::uint32_t first_draw = 0;
  std::uint32_t draw_count = 0;
  const capture::Picture* before = nullptr;
  const capture::Picture* after = nullptr;
  std::vector<Shot> shots;

  /// The picture with the fewest texels, or null if it has none.
  [[nodiscard]] const capture::Picture* smallest() const {
    const capture::Picture* least = before != nullptr ? before : after;
    for (const Shot& shot : shots) {
      if (least == nullptr || area(layout_of(*shot.picture)) < area(layout_of(*least))) {
        least = shot.picture;
      }
    }
    return least;
  }
};

inline Film film_of(const capture::Frame& frame, OutputPlace place, std::uint32_t first_draw) {
  const capture::Pass& pass = *frame.passes()->Get(place.pass);
  const capture::Output* output = pass.outputs()->Get(place.output);
  Film film{output,
            first_draw,
            pass.draw_count(),
            capture::kept_picture(frame, output->before()),
            capture::kept_picture(frame, output->after()),
            {}};
  for (std::uint32_t step = 0; step < pass.draw_count(); ++step) {
    const capture::Draw& draw = *frame.draws()->Get(first_draw + step);
    const bool last = step + 1 == pass.draw_count();
    if (const capture::Picture* picture = picture_after(frame, pass, draw, place.output, last)) {
      film.shots.push_back({first_draw + step, picture});
    }
  }
  return film;
}

inline std::optional<Film> find_film(const capture::Frame& frame, OutputPlace place) {
  const auto& passes = *frame.passes();
  if (place.pass >= passes.size() || place.output >= passes.Get(place.pass)->outputs()->size()) {
    return std::nullopt;
  }
  std::uint32_t first_draw = 0;
  for (std::uint32_t pass = 0; pass < place.pass; ++pass)
    first_draw += passes.Get(pass)->draw_count();
  return film_of(frame, place, first_draw);
}

}  // namespace framescope::analysis
