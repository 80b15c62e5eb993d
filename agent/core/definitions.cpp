// Writes the definitions.
#include "core/definitions.h"

#include <algorithm>

namespace framescope::core {

Definitions::Definitions(Arena& arena, const Capacities& capacities, const Names& names,
                         Targets& targets, Builder& builder)
    : budget_bytes_(capacities.definition_bytes),
      names_(names),
      targets_(targets),
      builder_(builder),
      name_stamps_(arena.take_zeroed<std::uint32_t>(capacities.names)),
      new_names_(arena, capacities.names),
      new_targets_(arena, capacities.targets()),
      awaited_(arena, 256) {}

void Definitions::start_tier(Tier tier) {
  tier_ = tier;
  tier_began_ = builder_.GetSize();
  new_names_.clear();
  new_targets_.clear();
}

void Definitions::define_name(framescope_name_id id) {
  const std::string_view text = names_.text(id);
  if (text.empty() || !within_budget()) return;
  name_stamps_[id] = stamp();
  new_names_.push(wire::CreateName(builder_, id, builder_.text(text), names_.code(id)));
}

void Definitions::use_target(framescope_target_id id) {
  Target* target = targets_.find(id);
  if (target == nullptr) {
    if (tier_ == Tier::kPasses && awaited_.room() > 0 &&
        std::find(awaited_.begin(), awaited_.end(), id) == awaited_.end()) {
      awaited_.push(id);
    }
    return;
  }
  if (defined(target->stamp) || !within_budget()) return;
  target->stamp = stamp();
  target->ever_sent = true;
  const framescope_target_info& info = target->info;
  const auto label = builder_.text(names_.text(info.label));
  const auto format = builder_.text(names_.text(info.format));
  new_targets_.push(wire::CreateTarget(
      builder_, id, static_cast<wire::TargetKind>(info.kind), label, format, info.width,
      info.height, std::max(info.layers, 1U), std::max(info.levels, 1U), std::max(info.samples, 1U),
      info.bytes, info.stream, info.replaces));
}

void Definitions::use_awaited_targets() {
  for (const framescope_target_id id : awaited_) {
    if (targets_.find(id) != nullptr) use_target(id);
  }
  awaited_.clear();
}

flatbuffers::Offset<wire::Definitions> Definitions::finish_tier() {
  if (new_names_.empty() && new_targets_.empty()) return 0;
  const auto names = builder_.list(new_names_);
  return wire::CreateDefinitions(builder_, names, builder_.list(new_targets_));
}

}  // namespace framescope::core
