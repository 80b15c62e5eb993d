// The running totals of a frame and of a pass, which stay exact even where the draws are shed.
#pragma once

#include <framescope.h>

#include <array>
#include <cstdint>

#include "schema/facts_generated.h"

namespace framescope::core {

struct Tallies {
  static constexpr unsigned kCount = static_cast<unsigned>(wire::Tally::AgentGpuNanoseconds) + 1;

  static constexpr std::uint64_t bit(wire::Tally tally) {
    return std::uint64_t{1} << static_cast<unsigned>(tally);
  }
  static constexpr bool is_level(wire::Tally tally) {
    return tally >= wire::Tally::MemoryTextures && tally <= wire::Tally::MemoryScreen;
  }

  std::uint64_t& operator[](wire::Tally tally) { return values[static_cast<unsigned>(tally)]; }
  void add(wire::Tally tally, std::uint64_t amount) {
    known |= bit(tally);
    (*this)[tally] = amount + (is_level(tally) ? 0 : (*this)[tally]);
  }
  /// Zeroes the counts. Levels, and which tallies are known, carry on.
  void restart();

  std::uint64_t known = 0;
  std::array<std::uint64_t, kCount> values{};
};

struct PassCounts {
  std::uint64_t vertices = 0;
  std::uint32_t draws = 0;
  std::uint32_t unknown_draws = 0;
  std::uint32_t clears = 0;
  std::uint32_t dispatches = 0;
};

/// The draw with every field in range, and 1 instance unless it is instanced.
framescope_draw_info normalised(framescope_draw_info draw);

void count_pass(const framescope_pass_info& pass, Tallies& tallies);
/// Takes a normalised draw.
void count_draw(const framescope_draw_info& draw, PassCounts& pass, Tallies& tallies);

}  // namespace framescope::core
