// Follows one texel through the pictures of every pass that writes its target.
#include <algorithm>
#include <map>

#include "analysis/capture_film.h"
#include "analysis/capture_numbers.h"

namespace framescope::analysis {
namespace {

using capture::Picture;

TexelValue value_of(const PictureLayout& layout, const char* texel) {
  TexelValue value(layout.channels);
  for (std::size_t channel = 0; channel < value.size(); ++channel) {
    value[channel] = number_at(layout.component, texel, channel);
  }
  return value;
}

/// A texel of the full-size picture, from the top left, and that picture's size.
struct Spot {
  std::uint32_t x = 0;
  std::uint32_t y = 0;
  std::uint32_t width = 0;
  std::uint32_t height = 0;

  /// The column and stored row of a picture of any size that show it.
  [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> in(const PictureLayout& layout) const {
    return {capture::nearest(x, width, layout.width),
            capture::nearest(layout.bottom_up ? height - 1 - y : y, height, layout.height)};
  }
};

/// What one picture holds of a texel.
struct Probe {
  TexelValue value;
  std::string bytes;
  /// Those of the texel that stands for it in the pass's reduced pictures.
  std::string stand_in;
  bool exact = false;
};

class Prober {
 public:
  Prober(PictureSource& source, Spot spot, const PictureLayout& grid)
      : source_(source), spot_(spot), grid_(grid) {}

  /// Null if there is no picture, or it could not be read.
  const Probe* probe(const Picture* picture) {
    if (picture == nullptr) return nullptr;
    if (const auto found = probes_.find(picture); found != probes_.end()) return &found->second;
    const std::optional<Texels> texels = source_.read(*picture);
    if (!texels) return nullptr;
    const PictureLayout& layout = texels->layout;
    const auto bytes_on = [&](const PictureLayout& grid) {
      const Sampler sampler(*texels, grid);
      const auto place = spot_.in(grid);
      return std::string(sampler.row(place.second) + sampler.column(place.first),
                         layout.texel_bytes());
    };
    const std::string bytes = bytes_on(layout);
    const bool exact =
        !picture->reduced() && layout.width == spot_.width && layout.height == spot_.height;
    return &(probes_[picture] = {value_of(layout, bytes.data()), bytes, bytes_on(grid_), exact});
  }

 private:
  PictureSource& source_;
  Spot spot_;
  PictureLayout grid_;
  std::map<const Picture*, Probe> probes_;
};

TexelHistory::Pass follow_texel(const Film& film, OutputPlace place, Spot spot,
                                PictureSource& source) {
  TexelHistory::Pass pass{place, {}, {}, {}, film.shots.size() != film.draw_count};
  const Picture* smallest = film.smallest();
  if (smallest == nullptr) {
    pass.approximate = true;
    return pass;
  }
  Prober prober(source, spot, layout_of(*smallest));
  const Probe* previous = prober.probe(film.before);
  if (previous != nullptr) pass.before = previous->value;
  if (const Probe* after = prober.probe(film.after)) pass.after = after->value;
  pass.approximate |= !pass.before || !pass.after;

  // The stand-in can change without the texel, and the texel without it. The next full-size picture
  // puts either right, and may be due to any step since the value was last told or seen.
  const Probe* told = previous;
  std::uint32_t since_told = film.first_draw;
  std::uint32_t since = film.first_draw;
  for (const Film::Shot& shot : film.shots) {
    const Probe* now = prober.probe(shot.picture);
    pass.approximate |= now == nullptr || !now->exact;
    if (now == nullptr) continue;
    const bool moved = previous == nullptr || previous->stand_in != now->stand_in;
    if (moved || now->exact) {
      if (told == nullptr || told->bytes != now->bytes) {
        const bool exact =
            previous != nullptr && previous->exact && now->exact && since == shot.draw;
        pass.changes.push_back({shot.draw, moved ? since : since_told, now->value, !exact});
      }
      told = now;
      since_told = shot.draw + 1;
    }
    previous = now;
    since = shot.draw + 1;
  }
  return pass;
}

/// The output's full size, from its own pictures or else from its target.
std::pair<std::uint32_t, std::uint32_t> full_size(const capture::Frame& frame, const Film& film) {
  std::vector<const Picture*> pictures{film.after, film.before};
  for (const Film::Shot& shot : film.shots) pictures.push_back(shot.picture);
  for (const Picture* picture : pictures) {
    if (picture != nullptr && !picture->reduced()) return {picture->width(), picture->height()};
  }
  const auto at_level = [&](std::uint32_t side) {
    return std::max(side >> std::min<int>(film.output->level(), 31), std::min(side, 1U));
  };
  for (const capture::Target* target : *frame.targets()) {
    if (target->id() == film.output->target()) {
      return {at_level(target->width()), at_level(target->height())};
    }
  }
  return {0, 0};
}

}  // namespace

std::optional<TexelHistory> texel_history(const capture::Frame& frame, OutputPlace place,
                                          std::uint32_t x, std::uint32_t y,
                                          const capture::BlobReader& reader) {
  const std::optional<Film> asked = find_film(frame, place);
  if (!asked) return std::nullopt;
  const auto size = full_size(frame, *asked);
  if (x >= size.first || y >= size.second) return std::nullopt;

  const auto plane_of = [](const capture::Output& output) {
    return std::tuple(output.target(), output.level(), output.layer(), output.aspect());
  };
  PictureSource source(frame, reader);
  TexelHistory history;
  std::uint32_t first_draw = 0;
  for (std::uint32_t index = 0; index < frame.passes()->size(); ++index) {
    const capture::Pass& pass = *frame.passes()->Get(index);
    for (std::uint32_t output = 0; output < pass.outputs()->size(); ++output) {
      const bool same = index == place.pass
                            ? output == place.output
                            : plane_of(*pass.outputs()->Get(output)) == plane_of(*asked->output);
      if (!same) continue;
      history.passes.push_back(follow_texel(film_of(frame, {index, output}, first_draw),
                                            {index, output}, {x, y, size.first, size.second},
                                            source));
      break;
    }
    first_draw += pass.draw_count();
  }
  return history;
}

}  // namespace framescope::analysis
