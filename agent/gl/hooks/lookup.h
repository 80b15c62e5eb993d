// Finds the driver's function behind each hook, and the hook to hand out for a driver's function.
//
// A process can hold several libraries that offer one name: libGL and libGLESv2, or a layer and the
// driver under it. So each name has a few slots, each with an entry point of its own, and a call
// always goes on to the very function that the program would have called without us.
#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "hook_table.h"

namespace framescope::gl {

/// A name's first slot belongs to its exported hook, and is filled when that is first called.
extern std::array<std::atomic<void*>, kHooks * kProviders> driver_functions;

/// Nothing for a name that has no hook.
std::optional<unsigned> first_slot(const char* name) noexcept;
/// The entry point of the name's slot that holds `function`, taking an empty one from `first_free`
/// on if need be. With none left, `function` itself.
void* claim_slot(unsigned first, unsigned first_free, void* function) noexcept;

// The rest depends on the loader: see lookup.cpp, and agent/android/gles_layer.cpp.

/// Fills an exported hook's slot. If no library has the function, gives one that does nothing.
void* link_slot(Slot slot) noexcept;

template <typename Function>
Function* real(Slot slot) noexcept {
  void* function = driver_functions[static_cast<unsigned>(slot)].load(std::memory_order_relaxed);
  if (function == nullptr) [[unlikely]] {
    function = link_slot(slot);
  }
  return reinterpret_cast<Function*>(function);
}

/// What to give a program that asked a driver for `name` and would have got `function`.
void* hook_for(const char* name, void* function) noexcept;

/// Asks the GetProcAddress function in `slot`, and gives the hook for its answer.
void* get_proc_address(const char* name, Slot slot);

/// The function called `name` of the library that holds `neighbour`, or else of any GL library that
/// is loaded; null if there is none. It is never one of our hooks.
void* find_beside(const void* neighbour, const char* name) noexcept;

}  // namespace framescope::gl
