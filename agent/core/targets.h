// The background thread's table of the targets that exist, by id.
#pragma once

#include <framescope.h>

#include "core/arena.h"
#include "core/capacities.h"

namespace framescope::core {

struct Target {
  framescope_target_info info;
  /// Where its definition was last sent: see Definitions. 0 asks for it to be sent again.
  std::uint32_t stamp;
  bool ever_sent;
};

class Targets {
 public:
  Targets(Arena& arena, const Capacities& capacities);

  /// False if the table is full.
  bool define(framescope_target_id id, framescope_target_info info);
  void erase(framescope_target_id id);
  Target* find(framescope_target_id id) const;
  /// Also finds the last that were erased: a capture names those of its whole frame.
  const framescope_target_info* recall(framescope_target_id id) const;

 private:
  /// The slot that holds the id, or the empty one where it would go.
  std::uint32_t slot_of(framescope_target_id id) const;
  /// Fibonacci hashing spreads consecutive ids evenly.
  std::uint32_t home_of(framescope_target_id id) const { return id * 2654435769U >> (32 - bits_); }
  std::uint32_t wrapped(std::uint32_t slot) const { return slot & ((1U << bits_) - 1); }
  std::uint32_t after(std::uint32_t slot) const { return wrapped(slot + 1); }

  unsigned bits_;
  std::uint32_t most_;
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
