// An open-addressed table of fixed size, which per-frame churn cannot clog.
#include "core/targets.h"

namespace framescope::core {

Targets::Targets(Arena& arena, const Capacities& capacities)
    : bits_(capacities.target_bits),
      most_(capacities.targets()),
      ids_(arena.take_zeroed<framescope_target_id>(std::size_t{1} << bits_)),
      targets_(arena.take<Target>(std::size_t{1} << bits_)),
      erased_(arena.take<Erased>(std::size_t{1} << (bits_ - 4))) {}

std::uint32_t Targets::slot_of(framescope_target_id id) const {
  std::uint32_t slot = home_of(id);
  while (ids_[slot] != 0 && ids_[slot] != id) slot = after(slot);
  return slot;
}

Target* Targets::find(framescope_target_id id) const {
  const std::uint32_t slot = slot_of(id);
  return ids_[slot] == 0 ? nullptr : &targets_[slot];
}

const framescope_target_info* Targets::recall(framescope_target_id id) const {
  if (const Target* target = find(id)) return &target->info;
  for (const Erased& erased : erased_.first(std::min(erased_count_, erased_.size()))) {
    if (erased.id == id) return &erased.info;
  }
  return nullptr;
}

bool Targets::define(framescope_target_id id, framescope_target_info info) {
  // The server never heard of a target that nothing used, so skip it in a chain of resizes.
  const Target* replaced = find(info.replaces);
  if (replaced != nullptr && !replaced->ever_sent && replaced->info.replaces != 0) {
    info.replaces = replaced->info.replaces;
  }
  const std::uint32_t slot = slot_of(id);
  const bool known = ids_[slot] == id;
  if (!known && count_ == most_) return false;
  if (!known) ++count_;
  if (known && info.replaces == 0) info.replaces = targets_[slot].info.replaces;
  ids_[slot] = id;
  targets_[slot] = {info, 0, known && targets_[slot].ever_sent};
  return true;
}

void Targets::erase(framescope_target_id id) {
  std::uint32_t hole = slot_of(id);
  if (ids_[hole] == 0) return;
  --count_;
  erased_[erased_count_++ % erased_.size()] = {id, targets_[hole].info};
  // Move back each later entry that the hole would hide from its home slot.
  for (std::uint32_t slot = after(hole); ids_[slot] != 0; slot = after(slot)) {
    if (wrapped(slot - home_of(ids_[slot])) >= wrapped(slot - hole)) {
      ids_[hole] = ids_[slot];
      targets_[hole] = targets_[slot];
      hole = slot;
    }
  }
  ids_[hole] = 0;
}

}  // namespace framescope::core
