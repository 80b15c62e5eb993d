// Names a capture's parts as the scope would, and follows its targets from pass to pass.
#include "analysis/capture_reading.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <unordered_set>

#include "analysis/capture_pictures.h"
#include "analysis/frame.h"

namespace framescope::analysis {
namespace {

using capture::DrawKind;
using capture::PassKind;
using capture::text;

/// From a target's id to its index in the frame's list.
using TargetIndexes = std::map<std::uint32_t, std::uint32_t>;

std::vector<PassReading> place_passes(const capture::Frame& frame) {
  std::vector<PassReading> passes;
  std::uint32_t first_draw = 0;
  std::optional<std::uint32_t> last_render;
  for (const capture::Pass* pass : *frame.passes()) {
    auto first_part = static_cast<std::uint32_t>(passes.size());
    if (pass->resumed() && last_render) {
      first_part = *last_render;
    } else if (pass->kind() == PassKind::Render) {
      last_render = first_part;
    }
    passes.push_back({{}, first_draw, {}, false, first_part});
    first_draw += pass->draw_count();
  }
  return passes;
}

std::string_view own_name(const capture::Pass& pass) {
  const auto& groups = *pass.groups();
  if (!text(pass.label()).empty() || groups.size() == 0) return text(pass.label());
  return text(groups.Get(groups.size() - 1));
}

std::string_view history_name(const capture::Capture& header, std::uint32_t pass) {
  return pass < header.history()->size() ? text(header.history()->Get(pass)->name()) : "";
}

std::string plain_name(const capture::Target& target) {
  Target fact;
  fact.kind = static_cast<wire::TargetKind>(target.kind());
  fact.label = text(target.label());
  fact.format = text(target.format());
  fact.width = target.width();
  fact.height = target.height();
  return name_of(fact);
}

/// Written targets of one name are numbered, as their lanes are. Where the scope named a pass after
/// its target, the target keeps that number.
std::vector<std::string> name_targets(const capture::CheckedCapture& capture,
                                      const TargetIndexes& indexes) {
  const capture::Frame& frame = *capture.frame();
  std::vector<std::string> names;
  for (const capture::Target* target : *frame.targets()) names.push_back(plain_name(*target));

  std::vector<bool> settled(names.size());
  std::unordered_set<std::string> taken;
  const auto unsettled = [&](const capture::Output* output) -> std::optional<std::uint32_t> {
    const auto found = output == nullptr ? indexes.end() : indexes.find(output->target());
    if (found == indexes.end() || settled[found->second] ||
        frame.targets()->Get(found->second)->kind() == capture::TargetKind::Screen) {
      return std::nullopt;
    }
    return found->second;
  };
  const auto settle = [&](std::uint32_t target, const std::string& name) {
    if (!taken.insert(name).second) return;
    names[target] = name;
    settled[target] = true;
  };

  for (std::uint32_t index = 0; index < frame.passes()->size(); ++index) {
    const capture::Pass& pass = *frame.passes()->Get(index);
    const std::optional<std::uint32_t> target = unsettled(first_output(pass));
    if (!target || !own_name(pass).empty() || pass.kind() == PassKind::Mipmaps) continue;
    const std::string known(history_name(capture.header(), index));
    if (known == names[*target] || known.starts_with(names[*target] + " #")) settle(*target, known);
  }
  std::map<std::string, std::uint32_t> ordinals;
  for (const capture::Pass* pass : *frame.passes()) {
    if (pass->kind() == PassKind::Mipmaps) continue;
    for (const capture::Output* output : *pass->outputs()) {
      while (const std::optional<std::uint32_t> target = unsettled(output)) {
        const std::uint32_t ordinal = ++ordinals[names[*target]];
        settle(*target, names[*target] + (ordinal == 1 ? "" : " #" + std::to_string(ordinal)));
      }
    }
  }
  return names;
}

void name_passes(const capture::CheckedCapture& capture, const TargetIndexes& indexes,
                 CaptureReading& reading) {
  for (std::uint32_t index = 0; index < reading.passes.size(); ++index) {
    const capture::Pass& pass = *capture.frame()->passes()->Get(index);
    std::string& name = reading.passes[index].name;
    name = reading.passes[reading.passes[index].first_part].name;
    if (name.empty()) name = history_name(capture.header(), index);
    if (name.empty()) name = own_name(pass);
    if (!name.empty()) continue;
    const capture::Output* output = first_output(pass);
    const auto found = output == nullptr ? indexes.end() : indexes.find(output->target());
    name = found == indexes.end() ? "no target" : reading.target_names[found->second];
  }
}

std::string_view step_name(const capture::Draw& draw, PassKind pass) {
  // A clear's label is only the debug group around it, and its program is none of its doing.
  if (draw.kind() == DrawKind::Clear) return "clear";
  if (!text(draw.label()).empty()) return text(draw.label());
  if (!text(draw.program_name()).empty()) return text(draw.program_name());
  if (draw.kind() == DrawKind::Draw) return "draw";
  if (draw.kind() == DrawKind::Dispatch) return "dispatch";
  if (draw.kind() == DrawKind::Mipmaps) return "mipmaps";
  return pass == PassKind::Blit ? "blit" : pass == PassKind::Resolve ? "resolve" : "copy";
}

/// Each kind of step has its own numbers, which run on through a resumed pass.
std::vector<std::string> name_draws(const capture::Frame& frame,
                                    const std::vector<PassReading>& passes) {
  using Numbers = std::array<std::uint32_t, static_cast<std::size_t>(DrawKind::MAX) + 1>;
  std::vector<Numbers> numbers(passes.size());
  std::vector<std::string> names;
  for (std::uint32_t index = 0; index < passes.size(); ++index) {
    const capture::Pass& pass = *frame.passes()->Get(index);
    for (std::uint32_t step = 0; step < pass.draw_count(); ++step) {
      const capture::Draw& draw = *frame.draws()->Get(passes[index].first_draw + step);
      const std::uint32_t number =
          ++numbers[passes[index].first_part][static_cast<std::size_t>(draw.kind())];
      names.push_back(std::string(step_name(draw, pass.kind())) + " #" + std::to_string(number));
    }
  }
  return names;
}

void find_writers(const capture::Frame& frame, std::vector<PassReading>& passes) {
  using Writers = std::map<std::uint32_t, std::uint32_t>;
  const auto note = [&](Writers& writers, std::uint32_t index) {
    for (const capture::Output* output : *frame.passes()->Get(index)->outputs()) {
      writers[output->target()] = index;
    }
  };
  Writers so_far;
  Writers whole;
  for (std::uint32_t index = 0; index < passes.size(); ++index) note(whole, index);

  for (std::uint32_t index = 0; index < passes.size(); note(so_far, index++)) {
    std::set<std::uint32_t> seen{0};
    for (const std::uint32_t target : *frame.passes()->Get(index)->reads()) {
      if (!seen.insert(target).second) continue;
      PassReading::Read read{target, std::nullopt, false};
      if (const auto found = so_far.find(target); found != so_far.end()) {
        read.writer = found->second;
      } else if (const auto last = whole.find(target); last != whole.end()) {
        read = {target, last->second, true};
      }
      passes[index].reads.push_back(read);
    }
  }
}

/// It marks only what is certain. A later clear may be scissored, so it does not end a colour
/// target's life; and storage, buffers and unknown targets have readers that no pass lists.
void find_unread(const capture::Frame& frame, const TargetIndexes& indexes,
                 std::vector<PassReading>& passes) {
  const auto kind_of = [&](const capture::Output& output) {
    const auto found = indexes.find(output.target());
    return found == indexes.end() ? capture::TargetKind::Buffer
                                  : frame.targets()->Get(found->second)->kind();
  };
  const auto plane_of = [](const capture::Output& output) {
    return std::tuple(output.target(), output.level(), output.layer(), output.aspect());
  };
  struct Use {
    std::uint32_t pass = 0;
    bool cleared = false;
  };
  std::map<decltype(plane_of(std::declval<capture::Output>())), std::vector<Use>> tests;
  std::set<std::uint32_t> read;
  std::vector<bool> used(passes.size());
  bool presents = false;
  for (std::uint32_t index = 0; index < passes.size(); ++index) {
    const capture::Pass& pass = *frame.passes()->Get(index);
    if (pass.reads_unknown()) return;
    if (pass.kind() != PassKind::Mipmaps) read.insert(pass.reads()->begin(), pass.reads()->end());
    for (const capture::Output* output : *pass.outputs()) {
      presents |= kind_of(*output) == capture::TargetKind::Screen;
      if (output->aspect() == capture::Aspect::Color || passes[index].first_part != index) continue;
      tests[plane_of(*output)].push_back({index, !text(output->cleared_to()).empty()});
    }
  }
  // The capture was cut short, or the program takes its result some other way.
  if (!presents) return;

  // The next pass to attach depth or stencil tests against it, unless it clears it first.
  for (const auto& plane : tests) {
    const std::vector<Use>& uses = plane.second;
    for (std::size_t at = 0; at < uses.size(); ++at) {
      const Use& next = uses[(at + 1) % uses.size()];
      if (!next.cleared && next.pass != uses[at].pass) used[uses[at].pass] = true;
    }
  }
  for (std::uint32_t index = 0; index < passes.size(); ++index) {
    const auto& outputs = *frame.passes()->Get(index)->outputs();
    const auto has_reader = [&](const capture::Output* output) {
      const capture::TargetKind kind = kind_of(*output);
      return kind == capture::TargetKind::Screen || kind == capture::TargetKind::Buffer ||
             output->slot() == kStorageSlot || read.contains(output->target());
    };
    passes[index].unread = outputs.size() != 0 && !used[passes[index].first_part] &&
                           std::none_of(outputs.begin(), outputs.end(), has_reader);
  }
}

}  // namespace

const capture::Output* first_output(const capture::Pass& pass) {
  const capture::Output* first = nullptr;
  for (const capture::Output* output : *pass.outputs()) {
    if (first == nullptr || output->slot() < first->slot()) first = output;
  }
  return first;
}

CaptureReading read_structure(const capture::CheckedCapture& capture) {
  const capture::Frame& frame = *capture.frame();
  TargetIndexes indexes;
  for (std::uint32_t index = 0; index < frame.targets()->size(); ++index) {
    indexes[frame.targets()->Get(index)->id()] = index;
  }
  CaptureReading reading;
  reading.target_names = name_targets(capture, indexes);
  reading.passes = place_passes(frame);
  name_passes(capture, indexes, reading);
  find_writers(frame, reading.passes);
  find_unread(frame, indexes, reading.passes);
  reading.draw_names = name_draws(frame, reading.passes);
  return reading;
}

CaptureReading read_capture(const capture::CheckedCapture& capture,
                            const capture::BlobReader& reader) {
  CaptureReading reading = read_structure(capture);
  reading.findings = find_faults(*capture.frame(), reader);
  return reading;
}

CaptureCounts count_capture(const capture::Frame& frame) {
  CaptureCounts counts;
  const std::vector<PassReading> passes = place_passes(frame);
  for (std::uint32_t index = 0; index < passes.size(); ++index) {
    const capture::Pass& pass = *frame.passes()->Get(index);
    if (pass.kind() != PassKind::Mipmaps && passes[index].first_part == index) ++counts.passes;
    for (std::uint32_t step = 0; step < pass.draw_count(); ++step) {
      const capture::Draw& draw = *frame.draws()->Get(passes[index].first_draw + step);
      if (draw.kind() != DrawKind::Draw) continue;
      ++counts.draws;
      if (has_picture(frame, pass, draw, step + 1 == pass.draw_count())) ++counts.pictured_draws;
    }
  }
  std::unordered_set<std::string_view> hashes;
  for (const capture::Blob* blob : *frame.blobs()) {
    if (blob->hash() != nullptr && hashes.insert(text(blob->hash())).second) {
      counts.bytes += blob->size();
    }
  }
  return counts;
}

}  // namespace framescope::analysis
