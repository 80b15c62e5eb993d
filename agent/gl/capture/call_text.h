// Spells out calls and values as they would be written in C, whatever the program's locale.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "gl/capture/call_table.h"
#include "hook_table.h"

namespace framescope::gl {

struct Capture;

struct ListedCall {
  Slot slot{};
  /// Each argument's bytes, then the result's.
  std::span<const std::uint64_t> words;

  unsigned hook() const { return static_cast<unsigned>(slot) / kProviders; }
};

/// Empty if the value has no name.
std::string_view enum_name(GLenum value, std::uint16_t group = 0);

/// Floats get the fewest digits that read back exactly.
void append_value(std::string& text, Spelling spelling, std::uint64_t word, unsigned bytes = 4,
                  std::uint16_t group = 0);

/// The text of the call that the program is making, which is good until the next.
const char* call_text(Capture& k);

}  // namespace framescope::gl
