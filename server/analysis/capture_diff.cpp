// A pass is known by its key, else by a unique label path and kind, else by a declared rename, else
// by its place and its work.
// A draw is known by its content, else by its label, else by its place and what it has in common.
// No handle counts, nor any size, and no pass is known by its shaders alone.
#include "analysis/capture_diff.h"

#include <map>

#include "analysis/capture_diff_entries.h"
#include "analysis/capture_diff_pictures.h"
#include "analysis/capture_diff_words.h"
#include "analysis/units.h"

namespace framescope::analysis::diff {
namespace {

using capture::text;

/// Entries paired one by one, for all the draws that have something unknown.
constexpr std::uint64_t kMostPairedEntries = 1U << 24;

/// Hashes, and 0 for what it lacks.
struct DrawTraits {
  capture::DrawKind kind{};
  std::uint64_t label = 0;
  std::uint64_t program = 0;
  std::uint64_t shaders = 0;
  std::uint64_t first_stage = 0;
  std::uint64_t last_stage = 0;
  /// The names of its uniforms, inputs and attributes.
  std::uint64_t interface = 0;
  std::uint64_t mesh = 0;
  std::uint64_t counts = 0;
  std::uint64_t textures = 0;
  std::uint64_t uniforms = 0;
  std::uint64_t state = 0;
};

struct PassOutline {
  capture::PassKind kind{};
  std::uint64_t key = 0;
  std::uint64_t label = 0;
  std::uint64_t outputs = 0;
  std::size_t reads = 0;
  std::uint32_t draws = 0;
  std::uint64_t content = 0;
  /// The least of each of a few hashes over its draws. The more agree, the more the passes share.
  std::array<std::uint64_t, 3> shaders{};
  std::array<std::uint64_t, 3> interfaces{};
  std::array<std::uint64_t, 3> meshes{};
  std::uint64_t uniforms = 0;
};

std::uint64_t label_hash(std::string_view label) {
  return label.empty() ? 0 : Hash().add(label).value();
}

/// An unlabelled program is named after its handle.
std::string_view program_label(std::string_view name) {
  const std::size_t number = name.find_last_not_of("0123456789") + 1;
  const std::string_view word = name.substr(0, number);
  return word == "program " || word == "pipeline " ? "" : name;
}

std::uint32_t agrees(std::uint64_t a, std::uint64_t b) { return a != 0 && a == b ? 1 : 0; }

std::uint32_t score_draws(const DrawTraits& a, const DrawTraits& b) {
  if (a.kind != b.kind) return 0;
  const std::uint32_t label = agrees(a.label, b.label);
  const std::uint32_t shaders = agrees(a.shaders, b.shaders);
  const std::uint32_t mesh = agrees(a.mesh, b.mesh);
  const std::uint32_t counts = agrees(a.counts, b.counts);
  const std::uint32_t program = agrees(a.program, b.program);
  const std::uint32_t interface = agrees(a.interface, b.interface);
  const std::uint32_t stages =
      agrees(a.first_stage, b.first_stage) + agrees(a.last_stage, b.last_stage);
  const std::uint32_t uniforms = a.uniforms == b.uniforms ? 1 : 0;
  const bool relabelled = a.label != 0 && b.label != 0 && label == 0;
  if (relabelled && (shaders & mesh & uniforms) == 0) return 0;
  const bool shaderless = a.shaders == 0 && b.shaders == 0 && a.program == b.program;
  if (label + program + shaders + mesh == 0 && !shaderless &&
      (interface == 0 || counts + stages == 0)) {
    return 0;
  }
  return 1 + 12 * label + 4 * program + 3 * shaders + 2 * stages + 2 * interface + 8 * mesh +
         2 * counts + 4 * agrees(a.textures, b.textures) + 5 * uniforms + agrees(a.state, b.state);
}

std::uint32_t score_passes(const PassOutline& a, const PassOutline& b) {
  if (agrees(a.key, b.key) != 0) return 255;
  if (a.kind != b.kind || (a.key != 0 && b.key != 0)) return 0;
  const std::uint32_t content = agrees(a.content, b.content);
  if (a.label != 0 && b.label != 0 && a.label != b.label) return a.shaders[0] != 0 ? content : 0;
  std::uint32_t work = 0;
  for (std::size_t at = 0; at < a.shaders.size(); ++at) {
    work += 2 * agrees(a.shaders[at], b.shaders[at]) + agrees(a.meshes[at], b.meshes[at]) +
            agrees(a.interfaces[at], b.interfaces[at]);
  }
  const std::uint32_t label = agrees(a.label, b.label);
  const std::uint32_t outputs = a.outputs == b.outputs ? 1 : 0;
  const std::uint32_t reads = a.reads == b.reads ? 1 : 0;
  const std::uint32_t draws = a.draws == b.draws ? 1 : 0;
  if (label + work == 0 && (outputs == 0 || reads + draws == 0)) return 0;
  return 1 + 32 * label + 2 * work + 6 * outputs + 3 * reads + 3 * draws + 4 * content +
         2 * agrees(a.uniforms, b.uniforms);
}

/// A side, with all that it is aligned by.
class Outline {
 public:
  explicit Outline(const Side& of) : side(of), facets(list_facets(of)) {
    const auto& targets = *side.frame().targets();
    for (std::uint32_t at = 0; at < targets.size(); ++at) targets_[targets.Get(at)->id()] = at;
    for (std::uint32_t draw = 0; draw < facets.size(); ++draw) add_draw(draw);
    for (std::uint32_t pass = 0; pass < side.reading.passes.size(); ++pass) add_pass(pass);
  }

  [[nodiscard]] std::span<const Item> items_of(std::optional<std::uint32_t> pass) const {
    if (!pass) return {};
    return std::span(draw_items).subspan(first_draw(pass), side.pass(*pass).draw_count());
  }
  [[nodiscard]] std::uint32_t first_draw(std::optional<std::uint32_t> pass) const {
    return pass ? side.reading.passes[*pass].first_draw : 0;
  }

  /// Of one output alone: it is the base's or the head's once it is paired.
  [[nodiscard]] OutputPair describe(std::uint32_t pass, std::uint32_t index) const {
    const capture::Output& output = *side.pass(pass).outputs()->Get(index);
    OutputPair::End end{index, 0, 0, {}, first_writers_.at(plane_of(output)) < pass};
    std::string name = "Target " + std::to_string(output.target());
    std::string format;
    if (const auto found = targets_.find(output.target()); found != targets_.end()) {
      const capture::Target& target = *side.frame().targets()->Get(found->second);
      name = side.reading.target_names[found->second];
      // The screen's format is its colour's.
      if (target.kind() != capture::TargetKind::Screen || output.aspect() == capture::Aspect::Color)
        format = text(target.format());
      if (target.samples() > 1) format += " " + std::to_string(target.samples()) + "× MSAA";
      if (target.kind() != capture::TargetKind::Buffer && output.level() < 32) {
        end.width = std::max(target.width() >> output.level(), 1U);
        end.height = std::max(target.height() >> output.level(), 1U);
      }
    }
    const capture::Picture* after = capture::item(side.frame().pictures(), output.after());
    if (after != nullptr && !after->reduced()) {
      end.width = after->width();
      end.height = after->height();
    }
    if (end.width != 0) end.format = std::to_string(end.width) + "×" + std::to_string(end.height);
    end.format += (end.format.empty() || format.empty() ? "" : " ") + format;
    return {std::nullopt, std::move(end), std::move(name), output.aspect()};
  }

  const Side& side;
  const std::vector<Facets> facets;
  std::vector<DrawTraits> draws;
  std::vector<Item> draw_items;
  std::vector<PassOutline> passes;
  std::vector<Item> pass_items;

 private:
  static std::uint64_t plane_of(const capture::Output& output) {
    return Hash()
        .add(output.target())
        .add(output.level())
        .add(output.layer())
        .add(static_cast<std::uint64_t>(output.aspect()))
        .value();
  }

  void add_draw(std::uint32_t index) {
    const capture::Draw& draw = side.draw(index);
    const Facets& own = facets[index];
    const std::vector<Entry>& stages = own[kShaders]->list;
    // A clear's label is only the debug group around it, and its program is none of its doing.
    const bool clear = draw.kind() == capture::DrawKind::Clear;
    const DrawTraits traits{draw.kind(),
                            clear ? 0 : label_hash(text(draw.label())),
                            clear ? 0 : label_hash(program_label(text(draw.program_name()))),
                            own[kShaders]->own,
                            stages.empty() ? 0 : stages.front().content.value_or(0),
                            stages.empty() ? 0 : stages.back().content.value_or(0),
                            own[kUniforms]->names + own[kInputs]->names + own[kGeometry]->names,
                            own[kGeometry]->own,
                            own[kGeometry]->forms,
                            own[kInputs]->own,
                            own[kUniforms]->own,
                            own[kState]->own};
    const Hash kind = Hash().add(static_cast<std::uint64_t>(traits.kind));
    const Hash object = Hash(kind).add(traits.mesh).add(traits.textures);
    const Hash placed = Hash(object).add(traits.uniforms).add(traits.state);
    const std::uint64_t content = Hash(placed).add(traits.shaders).value();
    draws.push_back(traits);
    draw_items.push_back(
        {{content, traits.label == 0 ? 0 : Hash(kind).add(traits.label).value(), placed.value(),
          traits.mesh == 0 ? 0 : Hash(object).add(traits.shaders).value()},
         Hash().add(content).add(traits.label).value()});
  }

  void add_pass(std::uint32_t index) {
    const capture::Pass& pass = side.pass(index);
    PassOutline outline;
    outline.kind = pass.kind();
    outline.draws = pass.draw_count();
    const Hash part = Hash().add(pass.resumed()).add(pass.kind() == capture::PassKind::Mipmaps);
    if (!text(pass.key()).empty()) outline.key = Hash(part).add(text(pass.key())).value();
    if (!text(pass.label()).empty() || pass.groups()->size() != 0) {
      Hash path = Hash(part).add(static_cast<std::uint64_t>(pass.kind()));
      for (const flatbuffers::String* group : *pass.groups()) path.add(text(group));
      outline.label = path.add(text(pass.label())).value();
    }
    for (const capture::Output* output : *pass.outputs()) {
      Hash hash = Hash().add(output->slot()).add(output->level());
      if (const auto found = targets_.find(output->target()); found != targets_.end()) {
        const capture::Target& target = *side.frame().targets()->Get(found->second);
        hash.add(target.kind() == capture::TargetKind::Screen);
        hash.add(text(target.label())).add(text(target.format()));
      }
      outline.outputs += hash.value();
      first_writers_.try_emplace(plane_of(*output), index);
    }
    outline.reads = writers_for(side, index).size();
    Hash content = Hash(part).add(static_cast<std::uint64_t>(pass.kind())).add(outline.outputs);
    Hash structure = Hash(content).add(outline.reads);
    const auto keep_least = [](std::array<std::uint64_t, 3>& least, std::uint64_t hash) {
      for (std::size_t seed = 0; hash != 0 && seed < least.size(); ++seed) {
        const std::uint64_t mixed = Hash().add(seed).add(hash).add(seed).value();
        if (least[seed] == 0 || mixed < least[seed]) least[seed] = mixed;
      }
    };
    for (std::uint32_t step = 0; step < pass.draw_count(); ++step) {
      const DrawTraits& draw = draws[first_draw(index) + step];
      content.add(draw_items[first_draw(index) + step].identities[0]);
      structure.add(draw.shaders).add(draw.counts).add(draw.interface);
      keep_least(outline.shaders, draw.shaders);
      keep_least(outline.interfaces, draw.interface);
      keep_least(outline.meshes, draw.mesh);
      outline.uniforms += draw.uniforms;
    }
    outline.content = content.value();
    passes.push_back(outline);
    pass_items.push_back({{outline.key, outline.label, outline.content, structure.value()},
                          content.add(outline.key).add(outline.label).value()});
  }

  std::unordered_map<std::uint32_t, std::uint32_t> targets_;
  std::unordered_map<std::uint64_t, std::uint32_t> first_writers_;
};

/// By each name that a rename could give: the first pass that goes by it.
std::map<std::string, std::uint32_t> passes_by_name(const Side& side) {
  std::map<std::string, std::uint32_t> named;
  for (std::uint32_t index = 0; index < side.reading.passes.size(); ++index) {
    const capture::Pass& pass = side.pass(index);
    std::string path;
    for (const flatbuffers::String* group : *pass.groups()) path.append(text(group)).append("/");
    named.try_emplace(path.append(text(pass.label())), index);
    named.try_emplace(std::string(text(pass.key())), index);
    named.try_emplace(side.reading.passes[index].name, index);
  }
  named.erase("");
  return named;
}

/// Gives a renamed pass one key on both sides. A name that both sides have is left alone.
void follow_renames(Outline& base, Outline& head, std::span<const Rename> renames) {
  if (renames.empty()) return;
  const auto old_names = passes_by_name(base.side);
  const auto new_names = passes_by_name(head.side);
  for (const auto& [name, after] : new_names) {
    if (old_names.contains(name)) continue;
    for (const std::string& alias : aliases_of({name}, renames)) {
      if (!old_names.contains(alias) || new_names.contains(alias)) continue;
      const std::uint32_t before = old_names.at(alias);
      base.passes[before].key = base.pass_items[before].identities[0] = head.passes[after].key =
          head.pass_items[after].identities[0] = Hash().add(alias).add(name).value();
      // A draw with no debug group of its own has its pass's label.
      const std::uint64_t label = label_hash(text(head.side.pass(after).label()));
      for (DrawTraits& draw :
           std::span(head.draws).subspan(head.first_draw(after), head.passes[after].draws)) {
        if (draw.label == label) draw.label = label_hash(text(base.side.pass(before).label()));
      }
      break;
    }
  }
}

std::vector<OutputPair> pair_outputs(const Outline& base, const Outline& head, const Row& pass) {
  std::vector<OutputPair> outputs;
  // Depth and stencil may share a slot on one side and not on the other.
  const auto place_of = [](const capture::Output& output) {
    return output.aspect() == capture::Aspect::Color ? output.slot()
                                                     : -static_cast<int>(output.aspect());
  };
  std::multimap<int, std::size_t> waiting;
  for (std::uint32_t at = 0; pass.head && at < head.side.pass(*pass.head).outputs()->size(); ++at) {
    waiting.emplace(place_of(*head.side.pass(*pass.head).outputs()->Get(at)), at);
    outputs.push_back(head.describe(*pass.head, at));
  }
  for (std::uint32_t at = 0; pass.base && at < base.side.pass(*pass.base).outputs()->size(); ++at) {
    OutputPair output = base.describe(*pass.base, at);
    std::swap(output.base, output.head);
    const int place = place_of(*base.side.pass(*pass.base).outputs()->Get(at));
    const auto found = waiting.lower_bound(place);
    if (found == waiting.end() || found->first != place) {
      outputs.push_back(std::move(output));
    } else {
      outputs[found->second].base = std::move(output.base);
      waiting.erase(found);
    }
  }
  return outputs;
}

/// From a side's pass to its place among the aligned ones, if the other side has it too.
using PairedRows = std::vector<std::optional<std::uint32_t>>;

class DrawPairer {
 public:
  DrawPairer(const Outline& base, const Outline& head, const std::vector<PassPair>& passes)
      : base_(base),
        head_(head),
        band_(band_for(std::max(base.draws.size(), head.draws.size()))),
        base_rows_(base.passes.size()),
        head_rows_(head.passes.size()) {
    for (std::uint32_t row = 0; row < passes.size(); ++row) {
      if (passes[row].paired()) base_rows_[*passes[row].base] = head_rows_[*passes[row].head] = row;
    }
  }

  std::vector<DrawPair> pair(const Row& pass) {
    const std::uint32_t base_first = base_.first_draw(pass.base);
    const std::uint32_t head_first = head_.first_draw(pass.head);
    const Writers base_writers = pass.base ? writers_for(base_.side, *pass.base) : Writers();
    const Writers head_writers = pass.head ? writers_for(head_.side, *pass.head) : Writers();
    const Score score = [&](std::uint32_t a, std::uint32_t b) {
      return score_draws(base_.draws[base_first + a], head_.draws[head_first + b]);
    };
    std::vector<DrawPair> draws;
    for (const Row& row :
         align(base_.items_of(pass.base), head_.items_of(pass.head), score, band_)) {
      DrawPair draw;
      draw.move = row.move;
      if (row.base) draw.base = base_first + *row.base;
      if (row.head) draw.head = head_first + *row.head;
      if (!draws.empty()) {
        draw.base_after = draws.back().base_after;
        draw.head_after = draws.back().head_after;
      }
      if (row.in_base()) draw.base_after = draw.base;
      if (row.in_head()) draw.head_after = draw.head;
      draw.own = !row.paired() || row.move != Move::kNone;
      for (std::size_t facet = 0; row.paired() && facet < kFacetCount; ++facet) {
        const FacetVerdict verdict = judge_entries(*base_.facets[*draw.base][facet],
                                                   *head_.facets[*draw.head][facet], work_);
        draw.facets[facet] = verdict.likeness;
        draw.own |= verdict.own;
      }
      if (draw.facets[kInputs] == Likeness::kDiffers) {
        const auto was = sources(base_.side, *draw.base, base_writers, base_rows_);
        const auto is = sources(head_.side, *draw.head, head_writers, head_rows_);
        const bool same_sources = !was || !is || was == is;
        draw.own |= !same_sources;
        draw.fed = same_sources && base_.facets[*draw.base][kInputs]->rendered !=
                                       head_.facets[*draw.head][kInputs]->rendered;
      }
      draws.push_back(draw);
    }
    return draws;
  }

 private:
  /// A hash of which aligned pass wrote each thing that the draw reads. None if the other side
  /// lacks one of them, which is then the cause of what differs.
  static std::optional<std::uint64_t> sources(const Side& side, std::uint32_t index,
                                              const Writers& writers, const PairedRows& rows) {
    const capture::Draw& draw = side.draw(index);
    std::uint64_t sum = 0;
    bool all_paired = true;
    const auto add = [&](std::string_view name, std::uint32_t target) {
      const auto found = writers.find(target);
      if (found == writers.end()) return;
      all_paired &= rows[found->second].has_value();
      sum += Hash().add(name).add(rows[found->second].value_or(0)).value();
    };
    if (draw.transfer() != nullptr) add("", draw.transfer()->source());
    for (const capture::Input* input : *draw.inputs()) {
      if (const auto* texture = capture::item(side.frame().textures(), input->texture())) {
        add(text(input->name()), texture->target());
      }
    }
    return all_paired ? std::optional(sum) : std::nullopt;
  }

  const Outline& base_;
  const Outline& head_;
  std::size_t band_;
  PairedRows base_rows_;
  PairedRows head_rows_;
  Work work_{kMostPairedEntries};
};

}  // namespace

Status DrawPair::status() const {
  if (!paired()) return head ? Status::kAdded : Status::kRemoved;
  return own || picture == Likeness::kDiffers || facets[kInputs] == Likeness::kDiffers
             ? Status::kChanged
             : Status::kSame;
}

Status PassPair::status() const {
  if (!paired()) return head ? Status::kAdded : Status::kRemoved;
  const bool changed =
      move != Move::kNone || picture == Likeness::kDiffers ||
      std::any_of(
          outputs.begin(), outputs.end(),
          [](const OutputPair& each) { return !each.base || !each.head || each.reshaped(); }) ||
      std::any_of(draws.begin(), draws.end(),
                  [](const DrawPair& each) { return each.status() != Status::kSame; });
  return changed ? Status::kChanged : Status::kSame;
}

const std::string& name_of(const PassPair& pass, const Side& base, const Side& head) {
  return pass.head ? head.reading.passes[*pass.head].name : base.reading.passes[*pass.base].name;
}

const std::string& name_of(const DrawPair& draw, const Side& base, const Side& head) {
  return draw.head ? head.reading.draw_names[*draw.head] : base.reading.draw_names[*draw.base];
}

CaptureDiff diff_captures(const Side& base, const Side& head, std::span<const Rename> renames) {
  Outline old_frame(base);
  Outline new_frame(head);
  follow_renames(old_frame, new_frame, renames);
  const Score score = [&](std::uint32_t a, std::uint32_t b) {
    return score_passes(old_frame.passes[a], new_frame.passes[b]);
  };
  CaptureDiff diff;
  const std::size_t band = band_for(std::max(old_frame.passes.size(), new_frame.passes.size()));
  for (const Row& row : align(old_frame.pass_items, new_frame.pass_items, score, band)) {
    if (row.move != Move::kFrom) static_cast<Row&>(diff.passes.emplace_back()) = row;
  }
  DrawPairer pairer(old_frame, new_frame, diff.passes);
  for (PassPair& pass : diff.passes) {
    pass.outputs = pair_outputs(old_frame, new_frame, pass);
    pass.draws = pairer.pair(pass);
  }
  compare_pictures(base, head, diff.passes);
  for (PassPair& pass : diff.passes) {
    if (!pass.first) continue;
    pass.first->text = first_in_words(pass, base, head);
    if (!diff.first ||
        (diff.first->origin == Origin::kInherited && pass.first->origin != Origin::kInherited)) {
      diff.first = pass.first;
    }
  }
  diff.warnings = warnings_for(diff.passes, base, head);
  return diff;
}

}  // namespace framescope::analysis::diff
