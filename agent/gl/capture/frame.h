// A captured frame's course: its start and end, its passes, and the calls between its steps.
#pragma once

#include <cstdint>
#include <exception>
#include <span>

#include "gl/state/context.h"
#include "hook_table.h"

namespace framescope::gl {

inline constexpr const char* kOutOfMemory = "The agent ran out of memory.";

/// Whether the program may have made some of the frame's calls already.
enum class Start : bool { kOnTime, kLate };

/// Begins or drops the context's Capture, as the core says.
void follow_capture(Context& c, Start start) noexcept;
void fail_capture(Context& c, const char* why) noexcept;

/// Runs `step` if the frame is being captured. If it throws, the capture ends and the program goes
/// on.
template <typename Step>
void in_capture(Context& c, Step step) noexcept {
  if (c.capture == nullptr) return;
  try {
    step(*c.capture);
  } catch (const std::exception&) {
    fail_capture(c, kOutOfMemory);
  }
}

/// `words` has each argument's bytes and then the result's, and must live until `end_call`.
void begin_call(Context& c, Slot slot, std::span<const std::uint64_t> words) noexcept;
/// Lists the call or, if it was a step, pictures what it did.
void end_call(Context& c) noexcept;

void open_pass(Capture& k);
void close_pass(Capture& k);

/// Other contexts' changes to shared objects may show from here on.
void synchronised(Capture& k);

}  // namespace framescope::gl
