// Each row of an aligned pass is a moment in both frames, and an output is compared at each moment
// that both have a picture of. Where it differs, the rows since it was last compared are suspects.
// A draw that is the same on both sides, and finds the same, leaves the same; so the suspects are
// narrowed to the draws that differ, and if there are none the difference is inherited.
//
// Most pictures are compared by their hashes. Texels are read only to compare a reduced picture
// with a full one, and to tell whether a changed draw added to a difference that was there already.
#include "analysis/capture_diff_pictures.h"

#include <deque>

#include "analysis/capture_film.h"

namespace framescope::analysis::diff {
namespace {

using capture::Picture;

/// Read for each of those two purposes.
constexpr std::uint64_t kMostPictureBytes = 512U << 20;
/// Of one pass. No graphics API allows as many.
constexpr std::size_t kMostComparedOutputs = 32;

/// A kept picture, or none.
struct View {
  const Side* side = nullptr;
  const Picture* picture = nullptr;

  [[nodiscard]] const capture::Blob& blob() const {
    return *capture::kept_blob(side->frame(), picture->blob());
  }
  [[nodiscard]] std::string_view hash() const { return capture::text(blob().hash()); }
  [[nodiscard]] PictureLayout layout() const { return layout_of(*picture); }
  [[nodiscard]] bool equals(const View& other) const {
    return layout() == other.layout() && hash() == other.hash();
  }
};

/// The base's, then the head's.
using Views = std::array<View, 2>;

/// Keeps the last few pictures, since one row's are the next one's too.
class TexelReader {
 public:
  /// Null once the limit is reached.
  std::shared_ptr<const Texels> read(const View& view) {
    for (const auto& held : held_) {
      if (held.first.equals(view)) return held.second;
    }
    if (!bytes_.take(std::max<std::uint64_t>(view.blob().size(), kLeastBytes))) return nullptr;
    if (held_.size() == 4) held_.pop_front();
    Texels texels{view.layout(), capture::read_blob(view.blob(), view.side->reader)};
    return held_.emplace_back(view, std::make_shared<const Texels>(std::move(texels))).second;
  }

  /// For a look at pictures that may all be held already.
  bool affords(const PictureLayout& grid) { return texels_.take(area(grid)); }

 private:
  static constexpr std::uint64_t kLeastBytes = 16U << 10;

  Work bytes_{kMostPictureBytes};
  Work texels_{kMostPictureBytes / 2};
  std::deque<std::pair<View, std::shared_ptr<const Texels>>> held_;
};

/// What is known of one output as its pass is walked.
struct Track {
  OutputPair* output = nullptr;
  std::uint32_t index = 0;
  /// When it was last compared, and what that showed.
  Views views{};
  Likeness last = Likeness::kUnknown;
  /// The first row since then, and since it was last compared at full size or differed.
  std::uint32_t since = 0;
  std::uint32_t surely_since = 0;
  /// It has differed, and no full-size pictures have agreed since.
  bool differed = false;
  /// What differs was left by the frame before.
  bool stale = false;
};

bool in_doubt(const DrawPair& row) {
  return std::find(row.facets.begin(), row.facets.end(), Likeness::kUnknown) != row.facets.end();
}

class PictureWalk {
 public:
  PictureWalk(const Side& base, const Side& head) : base_(base), head_(head) {}

  void walk(PassPair& pass) {
    std::vector<Track> tracks = tracks_of(pass);
    const bool all = !tracks.empty() && pass.outputs.size() <= kMostComparedOutputs;
    pass.picture = all ? Likeness::kSame : Likeness::kUnknown;
    for (const Track& track : tracks) {
      track.output->picture = compare(pass, *track.output, views_at(pass, track, nullptr, true));
      pass.picture = std::max(pass.picture, track.output->picture);
    }
    for (std::uint32_t at = 0; at < pass.draws.size(); ++at) {
      pass.draws[at].picture = all ? Likeness::kSame : Likeness::kUnknown;
      step(pass, tracks, at);
    }
    for (const Track& track : tracks) {
      if (pass.first || track.output->picture != Likeness::kDiffers) continue;
      const Origin origin = pass.paired() ? Origin::kUnknown : Origin::kHere;
      pass.first = {0, std::nullopt, track.index, origin, true, {}};
    }
    if (!pass.first) return;
    pass.first->lasts = pass.picture != Likeness::kSame;
    begun_ |= pass.first->origin != Origin::kInherited;
  }

 private:
  /// An output of a pass that one side lacks, and that no pass wrote before it.
  static bool is_new(const PassPair& pass, const OutputPair& output) {
    return !pass.paired() && !(output.head ? output.head : output.base)->written;
  }

  std::vector<Track> tracks_of(PassPair& pass) {
    std::vector<Track> tracks;
    for (std::uint32_t at = 0; at < std::min(pass.outputs.size(), kMostComparedOutputs); ++at) {
      OutputPair& output = pass.outputs[at];
      const auto pictured = [](const Side& side, auto index, const auto& end) {
        return end && side.pass(*index).outputs()->Get(end->index)->after() != 0;
      };
      // A buffer never has a picture, and must not make the others' verdict unknown.
      const bool is_buffer = (output.head ? output.head : output.base)->width == 0 &&
                             !pictured(base_, pass.base, output.base) &&
                             !pictured(head_, pass.head, output.head);
      if (is_buffer || (pass.paired() && !(output.base && output.head))) continue;
      Track track{&output, at};
      track.views = views_at(pass, track, nullptr, false);
      track.last = pass.paired() ? compare(pass, output, track.views) : Likeness::kSame;
      track.differed = track.last == Likeness::kDiffers;
      track.stale = track.differed && !(begun_ && (output.base->written || output.head->written));
      tracks.push_back(track);
    }
    return tracks;
  }

  /// With no row, before the pass; and with `ended`, after it. A side that lacks the pass is taken
  /// to keep what the other had before it.
  Views views_at(const PassPair& pass, const Track& track, const DrawPair* row, bool ended) const {
    const auto view = [](const Side& side, std::uint32_t index, const OutputPair::End& end,
                         std::optional<std::uint32_t> draw, bool after) -> View {
      const capture::Pass& own = side.pass(index);
      const capture::Output& output = *own.outputs()->Get(end.index);
      if (!draw) {
        return {&side,
                capture::kept_picture(side.frame(), after ? output.after() : output.before())};
      }
      const bool last = *draw + 1 == side.reading.passes[index].first_draw + own.draw_count();
      return {&side, picture_after(side.frame(), own, side.draw(*draw), end.index, last)};
    };
    const OutputPair& output = *track.output;
    const auto none = std::optional<std::uint32_t>();
    return {pass.base ? view(base_, *pass.base, *output.base, row ? row->base_after : none, ended)
                      : view(head_, *pass.head, *output.head, none, false),
            pass.head ? view(head_, *pass.head, *output.head, row ? row->head_after : none, ended)
                      : view(base_, *pass.base, *output.base, none, false)};
  }

  Likeness compare(const PassPair& pass, const OutputPair& output, const Views& views) {
    if (is_new(pass, output)) {
      return views[pass.head ? 1 : 0].picture != nullptr ? Likeness::kDiffers : Likeness::kUnknown;
    }
    if (views[0].picture == nullptr || views[1].picture == nullptr) return Likeness::kUnknown;
    const PictureLayout a = views[0].layout();
    const PictureLayout b = views[1].layout();
    const bool resized = pass.paired() && (output.base->width != output.head->width ||
                                           output.base->height != output.head->height);
    if (resized || a.component != b.component || a.channels != b.channels) {
      return Likeness::kDiffers;
    }
    if (a == b) return views[0].hash() == views[1].hash() ? Likeness::kSame : Likeness::kDiffers;
    // Two reductions keep different texels.
    if (views[0].picture->reduced() && views[1].picture->reduced()) return Likeness::kUnknown;

    const PictureLayout& grid = area(a) < area(b) ? a : b;
    const auto base = for_verdicts_.read(views[0]);
    const auto head = for_verdicts_.read(views[1]);
    if (!base || !head || !for_verdicts_.affords(grid)) return Likeness::kUnknown;
    const Sampler old_texels(*base, grid);
    const Sampler new_texels(*head, grid);
    for (std::uint32_t y = 0; y < grid.height; ++y) {
      const char* old_row = old_texels.row(y);
      const char* new_row = new_texels.row(y);
      for (std::uint32_t x = 0; x < grid.width; ++x) {
        if (std::memcmp(old_row + old_texels.column(x), new_row + new_texels.column(x),
                        grid.texel_bytes()) != 0) {
          return Likeness::kDiffers;
        }
      }
    }
    return area(a) == area(b) ? Likeness::kSame : Likeness::kUnknown;
  }

  /// Here if a texel differs now that did not before. Inherited if neither side changed any of
  /// those that differ.
  Origin origin_by_texels(const Views& before, const Views& after) {
    const std::array views = {before[0], before[1], after[0], after[1]};
    PictureLayout grid = views[0].layout();
    for (const View& view : views) {
      if (area(view.layout()) < area(grid)) grid = view.layout();
    }
    std::vector<std::shared_ptr<const Texels>> held;
    std::vector<Sampler> samplers;
    for (const View& view : views) {
      const PictureLayout own = view.layout();
      if (own.component != grid.component || own.channels != grid.channels ||
          (view.picture->reduced() && own != grid) || !held.emplace_back(for_origins_.read(view))) {
        return Origin::kUnknown;
      }
      samplers.emplace_back(*held.back(), grid);
    }
    if (!for_origins_.affords(grid)) return Origin::kUnknown;
    Origin origin = Origin::kInherited;
    for (std::uint32_t y = 0; y < grid.height; ++y) {
      const std::array rows = {samplers[0].row(y), samplers[1].row(y), samplers[2].row(y),
                               samplers[3].row(y)};
      for (std::uint32_t x = 0; x < grid.width; ++x) {
        const auto differ = [&, size = grid.texel_bytes()](std::size_t a, std::size_t b) {
          return std::memcmp(rows[a] + samplers[a].column(x), rows[b] + samplers[b].column(x),
                             size) != 0;
        };
        if (!differ(2, 3)) continue;
        if (!differ(0, 1)) return Origin::kHere;
        if (differ(0, 2) || differ(1, 3)) origin = Origin::kUnknown;
      }
    }
    return origin;
  }

  [[nodiscard]] bool is_clear(const DrawPair& row) const {
    return (row.head ? head_.draw(*row.head) : base_.draw(*row.base)).kind() ==
           capture::DrawKind::Clear;
  }

  /// What the pass's outputs held before a row.
  struct Carried {
    bool any = false;
    bool of_this_frame = false;
  };

  /// For an output that differs at row `at`.
  FirstDifference blame(const PassPair& pass, const Track& track, const Views& views,
                        std::uint32_t at, Carried carried) {
    std::optional<std::uint32_t> from;
    std::optional<std::uint32_t> own;
    std::uint32_t to = at;
    bool fed = false;
    bool doubt = false;
    for (std::uint32_t index = track.surely_since; index <= at; ++index) {
      const DrawPair& row = pass.draws[index];
      if (!row.own && !row.fed && !in_doubt(row)) continue;
      from = from.value_or(index);
      to = index;
      // Reduced pictures that agreed after a draw make it less likely, but do not clear it.
      if (row.own && (!own || (*own < track.since && index >= track.since))) own = index;
      fed |= row.fed;
      doubt |= in_doubt(row);
    }
    const auto found = [&](Origin origin, std::uint32_t likeliest, std::uint32_t first,
                           std::uint32_t last) {
      return FirstDifference{
          0, FirstDifference::Draws{likeliest, first, last, at}, track.index, origin, true, {}};
    };
    if (is_new(pass, *track.output)) {
      // What an added pass clears its own target to is of no interest.
      const bool only_cleared = is_clear(pass.draws[at]) && at + 1 < pass.draws.size();
      return found(only_cleared ? Origin::kInherited : Origin::kHere, at, at, at);
    }
    if (track.surely_since == 0 && track.output->reshaped()) return found(Origin::kHere, 0, 0, 0);
    if (!own) {
      const bool reordered = pass.move != Move::kNone && track.surely_since == 0;
      const bool unseen_start = track.last == Likeness::kUnknown;
      Origin origin = fed || carried.any ? Origin::kInherited : Origin::kHere;
      if (doubt || reordered || (unseen_start && !fed)) origin = Origin::kUnknown;
      if (from) return found(origin, *from, *from, to);
      return carried.any ? found(origin, at, at, at)
                         : found(origin, at, std::min(track.since, at), at);
    }

    const auto origin = [&] {
      if (fed) return Origin::kUnknown;
      if (track.last != Likeness::kDiffers) {
        return carried.of_this_frame ? Origin::kUnknown : Origin::kHere;
      }
      // In a still scene, a draw that covers the last frame's picture writes what is there already.
      if (views[0].equals(track.views[0]) && views[1].equals(track.views[1])) {
        return track.stale ? Origin::kUnknown : Origin::kInherited;
      }
      if (track.stale || is_clear(pass.draws[*own])) return Origin::kHere;
      return track.output->reshaped() ? Origin::kUnknown : origin_by_texels(track.views, views);
    };
    return found(origin(), *own, *from, to);
  }

  void step(PassPair& pass, std::vector<Track>& tracks, std::uint32_t at) {
    DrawPair& row = pass.draws[at];
    Carried carried;
    for (const Track& track : tracks) {
      carried.any |= track.differed;
      carried.of_this_frame |= track.differed && !track.stale;
    }
    std::optional<FirstDifference> worst;
    for (Track& track : tracks) {
      const Views views = views_at(pass, track, &row, at + 1 == pass.draws.size());
      const Likeness likeness = compare(pass, *track.output, views);
      row.picture = std::max(row.picture, likeness);
      if (likeness == Likeness::kUnknown) continue;
      const bool reduced = std::any_of(views.begin(), views.end(), [](const View& view) {
        return view.picture != nullptr && view.picture->reduced();
      });
      row.reduced |= reduced;
      if (likeness == Likeness::kDiffers) {
        FirstDifference found = blame(pass, track, views, at, carried);
        track.stale = found.origin == Origin::kInherited && (track.stale || !begun_) &&
                      !(pass.first && pass.first->origin != Origin::kInherited);
        if (!worst || found.origin > worst->origin) worst = std::move(found);
      }
      if (likeness == Likeness::kDiffers || !reduced) {
        track.differed = likeness == Likeness::kDiffers;
        track.surely_since = at + 1;
      }
      track.views = views;
      track.last = likeness;
      track.since = at + 1;
    }
    if (!worst) return;
    const FirstDifference::Draws& suspects = *worst->draws;
    row.origin = worst->origin;
    if (suspects.to < at && !row.own) row.origin = Origin::kInherited;
    if (suspects.likeliest != at) row.origin = std::min(*row.origin, Origin::kUnknown);
    if (is_new(pass, pass.outputs[worst->output])) row.origin = Origin::kHere;
    if (!pass.first ||
        (pass.first->origin == Origin::kInherited && worst->origin != Origin::kInherited)) {
      pass.first = std::move(worst);
    }
  }

  const Side& base_;
  const Side& head_;
  TexelReader for_verdicts_;
  TexelReader for_origins_;
  /// An earlier pass has a difference that is not inherited.
  bool begun_ = false;
};

}  // namespace

void compare_pictures(const Side& base, const Side& head, std::vector<PassPair>& passes) {
  PictureWalk walk(base, head);
  for (std::uint32_t index = 0; index < passes.size(); ++index) {
    walk.walk(passes[index]);
    if (passes[index].first) passes[index].first->pass = index;
  }
}

}  // namespace framescope::analysis::diff
