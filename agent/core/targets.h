// The background thread's table of the targets that exist, by id.
#pragma once

#include <framescope.h>

#include "core/arena.h"

namespace framescope::core {

struct Target {
  framescope_target_info info;
  /// Where its definition was last sent: see Definitions. 0 asks for it to be sent again.
  std::uint32_t stamp;
  bool ever_sent;
};

class Targets {
 public:
  static constexpr std::uint32_t kMaxTargets = 49152;

  explicit Targets(Arena& arena);

  /// False if the table is full.
  bool define(framescope_target_id id, framescope_target_info info);
  void erase(framescope_target_id id);
  Target* find(framescope_target_id id) const;
  /// Also finds the last few thousand that were erased: a capture names those of its whole frame.
  const framescope_target_info* recall(framescope_target_id id) const;

 private:
  /// The slot that holds the id, or the empty one where it would go.
  std::uint32_t slot_of(framescope_target_id id) const;

  std::span<framescope_target_id> ids_;
  std::span<Target> targets_;
  std::uint32_t count_ = 0;
  struct Erased {
    framescope_target_id id;
    framescope_target_info info;
  };
  /// A ring.
  std::span<Erased> erased_;
  std::size_t erased_count_ = 0;
};

}  // namespace framescope::core
