// The slots that hold the functions behind the hooks, however a loader comes to fill them.
#include <algorithm>
#include <cstring>
#include <string_view>

#include "gl/hooks/lookup.h"

namespace framescope::gl {

constinit std::array<std::atomic<void*>, kHooks * kProviders> driver_functions{};

std::optional<unsigned> first_slot(const char* name) noexcept {
  const std::string_view text = name != nullptr ? name : "";
  if (!text.starts_with("gl") && !text.starts_with("egl") && !text.starts_with("xcb_")) {
    return std::nullopt;
  }
  const auto* found =
      std::lower_bound(std::begin(kHookNames), std::end(kHookNames), name,
                       [](const char* a, const char* b) { return std::strcmp(a, b) < 0; });
  if (found == std::end(kHookNames) || std::strcmp(*found, name) != 0) return std::nullopt;
  return static_cast<unsigned>(found - std::begin(kHookNames)) * kProviders;
}

void* claim_slot(unsigned first, unsigned first_free, void* function) noexcept {
  if (function == entry_point(Slot{first})) return function;
  for (unsigned slot = first; slot < first + kProviders; ++slot) {
    void* held = driver_functions[slot];
    if (held == nullptr && slot >= first_free &&
        driver_functions[slot].compare_exchange_strong(held, function)) {
      held = function;
    }
    if (held == function) return entry_point(Slot{slot});
  }
  return function;
}

}  // namespace framescope::gl
