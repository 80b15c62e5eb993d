// Finds which descriptors a SPIR-V module reads and writes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace framescope::vulkan {

struct BindingUse {
  std::uint32_t set = 0;
  std::uint32_t binding = 0;
  bool reads = false;
  bool writes = false;
};

struct ShaderUses {
  void add(const ShaderUses& more);

  /// By set and then binding, each once.
  std::vector<BindingUse> bindings;
  /// It reaches memory in other ways too, as through buffer addresses, or could not be read.
  bool unknown = false;
  /// It may discard fragments.
  bool discards = false;
};

/// Takes any words at all. The uses of all the module's entry points are given together.
ShaderUses scan_spirv(std::span<const std::uint32_t> code);

}  // namespace framescope::vulkan
