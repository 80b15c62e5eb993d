// Names, sizes and totals that follow from one frame alone.
#include "analysis/frame.h"

#include <algorithm>

namespace framescope::analysis {
namespace {

std::optional<std::uint32_t> at_level(std::uint32_t size, std::uint8_t level) {
  if (size == 0) return std::nullopt;
  return level >= 32 ? 1 : std::max(size >> level, 1U);
}

}  // namespace

std::string name_of(const Target& target) {
  if (!target.label.empty()) return target.label;
  if (target.kind == wire::TargetKind::Screen) return "screen";
  std::string name;
  if (target.width != 0 && target.height != 0) {
    name = std::to_string(target.width) + "×" + std::to_string(target.height);
  }
  if (!target.format.empty()) name += (name.empty() ? "" : " ") + target.format;
  if (!name.empty()) return name;
  return target.kind == wire::TargetKind::Buffer ? "buffer" : "texture";
}

std::string name_of(const Target& target, const LaneTable& lanes) {
  const auto lane = lanes.by_target.find(target.id);
  const auto ordinal =
      lane == lanes.by_target.end() ? lanes.ordinals.end() : lanes.ordinals.find(lane->second);
  if (ordinal == lanes.ordinals.end()) return name_of(target);
  return name_of(target) + " #" + std::to_string(ordinal->second);
}

std::string name_of(const PassShape& shape, const LaneTable& lanes) {
  return shape.named_after_target ? name_of(*shape.writes[0].target, lanes)
                                  : std::string(view(shape.name));
}

std::vector<std::string> read_names(const PassShape& shape, const LaneTable& lanes) {
  std::vector<std::string> names;
  std::vector<std::size_t> repeats;
  // A lane is never counted among the plain textures that share its name.
  std::map<std::pair<std::string, bool>, std::size_t> places;
  for (const TargetRef& read : shape.reads) {
    const auto placed = places.try_emplace(
        {name_of(*read, lanes), lanes.by_target.contains(read->id)}, names.size());
    if (placed.second) {
      names.push_back(placed.first->first.first);
      repeats.push_back(0);
    }
    ++repeats[placed.first->second];
  }
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (repeats[index] > 1) names[index] += " ×" + std::to_string(repeats[index]);
  }
  return names;
}

std::optional<std::uint32_t> PassShape::width() const {
  return writes.empty() ? std::nullopt : at_level(writes[0].target->width, writes[0].level);
}

std::optional<std::uint32_t> PassShape::height() const {
  return writes.empty() ? std::nullopt : at_level(writes[0].target->height, writes[0].level);
}

std::optional<std::uint64_t> known_vertices(const PassCounts& counts) {
  if (counts.draws != 0 && counts.unknown_draws >= counts.draws) return std::nullopt;
  return counts.vertices;
}

std::string_view explain(Loss loss) {
  switch (loss) {
    case Loss::kBufferFull:
      return "the program recorded faster than the agent could encode";
    case Loss::kSpoolFilling:
      return "the link to the server was down or slower than the data";
    case Loss::kSpoolOverflow:
      return "the agent's spool overflowed before the server had stored it";
    default:
      return "the agent was under pressure";
  }
}

Totals totals_of(const Frame& frame) {
  using wire::Tally;
  Totals totals{frame.tally(Tally::Passes),       frame.tally(Tally::Draws),
                frame.tally(Tally::UnknownDraws), frame.tally(Tally::Vertices),
                frame.tally(Tally::Primitives),   frame.tally(Tally::Clears)};
  if (!totals.passes && frame.has_every_pass()) {
    totals = {0, 0, 0, 0, std::nullopt, 0};
    for (const Pass& pass : frame.passes) {
      *totals.passes += pass.counts_as_pass() ? 1 : 0;
      *totals.draws += pass.counts.draws;
      *totals.unknown_draws += pass.counts.unknown_draws;
      *totals.vertices += pass.counts.vertices;
      *totals.clears += pass.counts.clears;
    }
  }
  if (totals.draws > 0U && totals.unknown_draws >= totals.draws) {
    totals.vertices = totals.primitives = std::nullopt;
  }
  // Nor can primitives be counted for these modes.
  const std::uint64_t uncounted = frame.tally(Tally::ModeUnknown).value_or(0) +
                                  frame.tally(Tally::ModePatches).value_or(0) +
                                  frame.tally(Tally::ModeOther).value_or(0);
  if (totals.primitives == 0U && (uncounted != 0 || totals.unknown_draws > 0U)) {
    totals.primitives = std::nullopt;
  }
  return totals;
}

Window recent(Window window, Nanoseconds length) {
  const Nanoseconds from = window.back()->end - length;
  return {std::partition_point(window.begin(), window.end() - 1,
                               [&](const Frame* frame) { return frame->end <= from; }),
          window.end()};
}

}  // namespace framescope::analysis
