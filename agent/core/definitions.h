// Defines each name and target once in each segment that uses it, in the coarsest tier that does.
#pragma once

#include "core/builder.h"
#include "core/names.h"
#include "core/targets.h"
#include "schema/facts_generated.h"

namespace framescope::core {

/// From coarsest to finest. A finer tier may be shed or expire while the coarser ones stay.
enum class Tier : std::uint8_t { kFrames, kPasses, kDraws };

class Definitions {
 public:
  Definitions(Arena& arena, const Capacities& capacities, const Names& names, Targets& targets,
              Builder& builder);

  void start_segment() { ++segment_; }
  void start_tier(Tier tier);
  void use_name(framescope_name_id id) {
    if (id != 0 && id < name_stamps_.size() && !defined(name_stamps_[id])) define_name(id);
  }
  void use_target(framescope_target_id id);
  /// Tries again the targets that were used before their definition had come from another thread.
  void use_awaited_targets();
  flatbuffers::Offset<wire::Definitions> finish_tier();

 private:
  /// A stamp holds a segment and a tier. A later segment, or a coarser tier, is greater.
  std::uint32_t stamp() const { return segment_ * 4 + 3 - static_cast<std::uint32_t>(tier_); }
  bool defined(std::uint32_t sent) const { return sent >= stamp(); }
  bool within_budget() const { return builder_.GetSize() < tier_began_ + budget_bytes_; }
  void define_name(framescope_name_id id);

  std::size_t budget_bytes_;
  const Names& names_;
  Targets& targets_;
  Builder& builder_;
  std::span<std::uint32_t> name_stamps_;
  FixedList<flatbuffers::Offset<wire::Name>> new_names_;
  FixedList<flatbuffers::Offset<wire::Target>> new_targets_;
  FixedList<framescope_target_id> awaited_;
  std::uint32_t segment_ = 0;
  Tier tier_ = Tier::kFrames;
  std::size_t tier_began_ = 0;
};

}  // namespace framescope::core
