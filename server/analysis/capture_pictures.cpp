// A reduced picture holds some of the original's texels. So a full-size picture is compared with a
// reduced one at just those texels, and never shows a change that did not happen.
#include "analysis/capture_pictures.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "analysis/capture_numbers.h"
#include "schema/protocol.h"

namespace framescope::analysis {
namespace {

using capture::Component;
using capture::DrawKind;
using capture::Picture;

/// Of `from` texels, the one under the middle of texel `at` of `to`.
std::uint32_t nearest(std::uint32_t at, std::uint32_t to, std::uint32_t from) {
  return static_cast<std::uint32_t>((2 * std::uint64_t{at} + 1) * from / (2 * std::uint64_t{to}));
}

/// A picture, seen at the size and way up of `grid`.
class Sampler {
 public:
  Sampler(const Texels& picture, const PictureLayout& grid) : picture_(picture), grid_(grid) {
    const PictureLayout& own = picture.layout;
    for (std::uint32_t x = 0; x < grid.width; ++x) {
      columns_.push_back(nearest(x, grid.width, own.width) * own.texel_bytes());
    }
  }

  [[nodiscard]] const char* row(std::uint32_t y) const {
    const PictureLayout& own = picture_.layout;
    std::size_t index = nearest(y, grid_.height, own.height);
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

std::size_t area(const PictureLayout& layout) { return std::size_t{layout.width} * layout.height; }

TexelValue value_of(const PictureLayout& layout, const char* texel) {
  TexelValue value(layout.channels);
  for (std::size_t channel = 0; channel < value.size(); ++channel) {
    value[channel] = number_at(layout.component, texel, channel);
  }
  return value;
}

/// Reads pictures for one answer. Steps may name the same pictures over and over, so it stops once
/// it has read as much as a capture can hold.
class PictureSource {
 public:
  PictureSource(const capture::Frame& frame, const capture::BlobReader& reader)
      : frame_(frame), reader_(reader) {}

  std::optional<Texels> read(const Picture& picture) {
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
    const Picture* picture = nullptr;
  };

  const capture::Output* output = nullptr;
  std::uint32_t first_draw = 0;
  std::uint32_t draw_count = 0;
  const Picture* before = nullptr;
  const Picture* after = nullptr;
  std::vector<Shot> shots;

  /// The picture with the fewest texels, or null if it has none.
  [[nodiscard]] const Picture* smallest() const {
    const Picture* least = before != nullptr ? before : after;
    for (const Shot& shot : shots) {
      if (least == nullptr || area(layout_of(*shot.picture)) < area(layout_of(*least))) {
        least = shot.picture;
      }
    }
    return least;
  }
};

Film film_of(const capture::Frame& frame, OutputPlace place, std::uint32_t first_draw) {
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
    if (const Picture* picture = picture_after(frame, pass, draw, place.output, last)) {
      film.shots.push_back({first_draw + step, picture});
    }
  }
  return film;
}

std::optional<Film> find_film(const capture::Frame& frame, OutputPlace place) {
  const auto& passes = *frame.passes();
  if (place.pass >= passes.size() || place.output >= passes.Get(place.pass)->outputs()->size()) {
    return std::nullopt;
  }
  std::uint32_t first_draw = 0;
  for (std::uint32_t pass = 0; pass < place.pass; ++pass)
    first_draw += passes.Get(pass)->draw_count();
  return film_of(frame, place, first_draw);
}

// ---- What each step changed ----

/// Counts the texels that steps change, each step on the finest grid that its pictures allow.
class Coverage {
 public:
  explicit Coverage(const PictureLayout& grid) : grid_(grid), covered_(area(grid)) {}

  /// The share of texels that differ. With `counts`, they are covered.
  double compare(const Texels& before, const Texels& after, bool counts) {
    const std::size_t bytes = after.layout.texel_bytes();
    const auto on_grid = [&](const PictureLayout& grid, bool mark) {
      const Sampler old_texels(before, grid);
      const Sampler new_texels(after, grid);
      const bool whole_rows = before.layout.width == after.layout.width;
      std::size_t changed = 0;
      for (std::uint32_t y = 0; y < grid.height; ++y) {
        const char* old_row = old_texels.row(y);
        const char* new_row = new_texels.row(y);
        if (whole_rows && std::memcmp(old_row, new_row, after.layout.width * bytes) == 0) continue;
        for (std::uint32_t x = 0; x < grid.width; ++x) {
          if (!differ(old_row + old_texels.column(x), new_row + new_texels.column(x), bytes))
            continue;
          ++changed;
          if (mark) covered_[std::size_t{y} * grid.width + x] = true;
        }
      }
      return static_cast<double>(changed) / static_cast<double>(area(grid));
    };
    const PictureLayout& finest =
        area(before.layout) < area(after.layout) ? before.layout : after.layout;
    if (finest == grid_) return on_grid(grid_, counts);
    if (counts) on_grid(grid_, true);
    return on_grid(finest, false);
  }

  /// The same against a clear that has no picture. Its value is known only as the program gave it,
  /// before rounding and sRGB encoding, and a target with no alpha reads as opaque.
  double compare(const TexelValue& cleared, const Texels& after) {
    const Component component = after.layout.component;
    const double step = component <= Component::Snorm8 ? 1.0 / 255 : 1.0 / 65535;
    const double share = component == Component::Float16 ? 1.0 / 64 : 1e-6;
    const bool floats = component >= Component::Float16;
    const auto is_cleared = [&](const char* texel, std::size_t channel) {
      const double value = number_at(component, texel, channel);
      const double given = cleared[channel];
      if (floats) return std::abs(value - given) <= std::abs(given) * share;
      const double encoded =
          given <= 0.0031308 ? given * 12.92 : 1.055 * std::pow(given, 1 / 2.4) - 0.055;
      return std::abs(value - given) < step ||
             (component == Component::Unorm8 && std::abs(value - encoded) < step);
    };
    const std::size_t channels = std::min<std::size_t>({cleared.size(), after.layout.channels, 3});
    const Sampler texels(after, grid_);
    const char* known = nullptr;
    bool known_drawn = false;
    std::size_t changed = 0;
    for (std::uint32_t y = 0; y < grid_.height; ++y) {
      const char* row = texels.row(y);
      for (std::uint32_t x = 0; x < grid_.width; ++x) {
        const char* texel = row + texels.column(x);
        if (known == nullptr || differ(known, texel, after.layout.texel_bytes())) {
          known = texel;
          known_drawn = false;
          for (std::size_t channel = 0; channel < channels && !known_drawn; ++channel) {
            known_drawn = !is_cleared(texel, channel);
          }
        }
        if (!known_drawn) continue;
        ++changed;
        covered_[std::size_t{y} * grid_.width + x] = true;
      }
    }
    return static_cast<double>(changed) / static_cast<double>(area(grid_));
  }

  [[nodiscard]] double covered() const {
    return static_cast<double>(std::count(covered_.begin(), covered_.end(), true)) /
           static_cast<double>(covered_.size());
  }

 private:
  static bool differ(const char* a, const char* b, std::size_t bytes) {
    return bytes == 4 ? load<std::uint32_t>(a) != load<std::uint32_t>(b)
                      : std::memcmp(a, b, bytes) != 0;
  }

  PictureLayout grid_;
  std::vector<bool> covered_;
};

TexelValue numbers_in(std::string_view text) {
  TexelValue numbers;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at < end; ++at) {
    double number = 0;
    const std::from_chars_result parsed = std::from_chars(at, end, number);
    if (parsed.ec != std::errc()) break;
    numbers.push_back(number);
    at = parsed.ptr;
    if (at == end) break;
  }
  return numbers;
}

bool comparable(const PictureLayout& a, const PictureLayout& b) {
  return a.component == b.component && a.channels == b.channels;
}

// ---- One texel's history ----

/// A texel of the full-size picture, from the top left, and that picture's size.
struct Spot {
  std::uint32_t x = 0;
  std::uint32_t y = 0;
  std::uint32_t width = 0;
  std::uint32_t height = 0;

  /// The column and stored row of a picture of any size that show it.
  [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> in(const PictureLayout& layout) const {
    return {nearest(x, width, layout.width),
            nearest(layout.bottom_up ? height - 1 - y : y, height, layout.height)};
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

  // The stand-in can miss a change to the texel itself, which the next full-size picture shows.
  const Probe* last_exact = previous != nullptr && previous->exact ? previous : nullptr;
  std::uint32_t since_exact = film.first_draw;
  std::uint32_t since = film.first_draw;
  for (const Film::Shot& shot : film.shots) {
    const Probe* now = prober.probe(shot.picture);
    pass.approximate |= now == nullptr || !now->exact;
    if (now == nullptr) continue;
    const bool exact = previous != nullptr && previous->exact && now->exact;
    if (previous == nullptr ||
        (exact ? previous->bytes != now->bytes : previous->stand_in != now->stand_in)) {
      pass.changes.push_back({shot.draw, since, now->value, !exact || since != shot.draw});
      last_exact = nullptr;
    } else if (now->exact && last_exact != nullptr && last_exact->bytes != now->bytes) {
      pass.changes.push_back({shot.draw, since_exact, now->value, true});
    }
    previous = now;
    since = shot.draw + 1;
    if (now->exact) {
      last_exact = now;
      since_exact = since;
    }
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

PictureLayout layout_of(const Picture& picture) {
  return {picture.component(), picture.channels(), picture.width(), picture.height(),
          picture.bottom_up()};
}

Texels reduce(Texels picture, std::uint32_t side) {
  const std::uint64_t longer = std::max(picture.layout.width, picture.layout.height);
  if (longer <= side) return picture;
  const auto scaled = [&](std::uint64_t length) {
    return static_cast<std::uint32_t>(
        std::max<std::uint64_t>(length * side / longer, 1));
  };
  Texels small{picture.layout, {}};
  small.layout.width = scaled(picture.layout.width);
  small.layout.height = scaled(picture.layout.height);
  const std::size_t bytes = small.layout.texel_bytes();
  small.bytes.reserve(area(small.layout) * bytes);
  const Sampler sampler(picture, small.layout);
  for (std::uint32_t y = 0; y < small.layout.height; ++y) {
    const char* row = sampler.row(y);
    for (std::uint32_t x = 0; x < small.layout.width; ++x) {
      small.bytes.append(row + sampler.column(x), bytes);
    }
  }
  return small;
}

const Picture* picture_after(const capture::Frame& frame, const capture::Pass& pass,
                             const capture::Draw& draw, std::uint32_t output, bool last) {
  if (last) {
    const Picture* own = capture::kept_picture(frame, pass.outputs()->Get(output)->after());
    if (own != nullptr) return own;
  }
  if (output >= draw.pictures()->size()) return nullptr;
  return capture::kept_picture(frame, draw.pictures()->Get(output));
}

bool has_picture(const capture::Frame& frame, const capture::Pass& pass, const capture::Draw& draw,
                 bool last) {
  const std::uint32_t outputs =
      std::min(pass.outputs()->size(), last ? UINT32_MAX : draw.pictures()->size());
  for (std::uint32_t output = 0; output < outputs; ++output) {
    if (picture_after(frame, pass, draw, output, last) != nullptr) return true;
  }
  return false;
}

std::optional<PassChanges> pass_changes(const capture::Frame& frame, OutputPlace place,
                                        const capture::BlobReader& reader) {
  const std::optional<Film> film = find_film(frame, place);
  if (!film) return std::nullopt;
  PassChanges changes;
  changes.approximate = film->before == nullptr || film->shots.size() != film->draw_count;
  if (film->shots.empty()) return changes;

  const auto is_clear = [&](std::uint32_t draw) {
    return frame.draws()->Get(draw)->kind() == DrawKind::Clear;
  };
  const TexelValue cleared = numbers_in(capture::text(film->output->cleared_to()));
  std::uint32_t after_clears = film->first_draw;
  while (after_clears < film->first_draw + film->draw_count && is_clear(after_clears))
    ++after_clears;

  PictureSource source(frame, reader);
  Coverage coverage(layout_of(*film->smallest()));
  const Picture* shown = film->before;
  std::optional<Texels> previous = shown != nullptr ? source.read(*shown) : std::nullopt;
  std::uint32_t since = film->first_draw;
  double most = 0;
  for (const Film::Shot& shot : film->shots) {
    const bool clear = is_clear(shot.draw);
    const bool after_unseen_clear = !clear && since < after_clears && !cleared.empty();
    std::optional<double> changed;
    if (shot.picture == shown && previous && !after_unseen_clear) {
      changed = 0;
    } else if (std::optional<Texels> now = source.read(*shot.picture)) {
      if (after_unseen_clear) {
        since = after_clears;
        changed = coverage.compare(cleared, *now);
      } else if (previous && comparable(previous->layout, now->layout)) {
        changed = coverage.compare(*previous, *now, !clear);
      }
      previous = std::move(now);
      shown = shot.picture;
    } else {
      changes.approximate = true;
      break;
    }
    changes.approximate |= !changed || shot.picture->reduced();
    if (changed) changes.steps.push_back({shot.draw, since, *changed});
    if (changed && !clear && *changed > most) {
      most = *changed;
      changes.most = shot.draw;
    }
    since = shot.draw + 1;
  }
  if (!changes.steps.empty()) changes.covered = coverage.covered();
  return changes;
}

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
