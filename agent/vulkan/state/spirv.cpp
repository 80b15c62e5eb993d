// One walk over the instructions traces each pointer and image back to the variable that it came
// from. Decorations alone would not do: few shaders mark what they only read as read-only.
#include "vulkan/state/spirv.h"

#include <spirv_cross/spirv.h>

#include <algorithm>
#include <tuple>
#include <unordered_map>

namespace framescope::vulkan {
namespace {

constexpr std::size_t kHeaderWords = 5;

class Scan {
 public:
  /// `words` leaves out the first, which has the opcode.
  void take(std::uint32_t opcode, std::span<const std::uint32_t> words) {
    const auto word = [&](std::size_t index) { return index < words.size() ? words[index] : 0; };
    switch (opcode) {
      case SpvOpCapability:
        unknown_ |= word(0) == SpvCapabilityPhysicalStorageBufferAddresses;
        return;
      case SpvOpKill:
      case SpvOpTerminateInvocation:
      case SpvOpDemoteToHelperInvocationEXT:
        discards_ = true;
        return;
      case SpvOpDecorate:
        return decorate(word(0), word(1), word(2));
      case SpvOpVariable:
        if (Variable* variable = root(word(1))) {
          variable->opaque = word(2) == SpvStorageClassUniformConstant;
        }
        return;
      case SpvOpLoad:
        if (const Variable* variable = root(word(2)); variable && !variable->opaque) {
          return access(word(2), true, false);
        }
        [[fallthrough]];
      case SpvOpAccessChain:
      case SpvOpInBoundsAccessChain:
      case SpvOpPtrAccessChain:
      case SpvOpCopyObject:
      case SpvOpImageTexelPointer:
      case SpvOpArrayLength:
        if (Variable* variable = root(word(2))) {
          variable->used = true;
          if (opcode != SpvOpArrayLength) roots_[word(1)] = variable;
        }
        return;
      case SpvOpImageRead:
      case SpvOpImageSparseRead:
      case SpvOpAtomicLoad:
        return access(word(2), true, false);
      case SpvOpCopyMemory:
        access(word(1), true, false);
        [[fallthrough]];
      case SpvOpStore:
      case SpvOpImageWrite:
      case SpvOpAtomicStore:
        return access(word(0), false, true);
      case SpvOpFunctionCall:
      case SpvOpSelect:
      case SpvOpPhi:
        // The trail is not followed further, so anything that the decorations allow may happen.
        for (std::size_t i = 2; i < words.size(); ++i) access(words[i], true, true);
        return;
      default:
        if (changes_atomically(opcode)) access(word(2), true, true);
    }
  }

  [[nodiscard]] ShaderUses uses() const {
    ShaderUses found;
    for (const auto& [id, variable] : variables_) {
      if (!variable.used) continue;
      const bool writes = variable.written && variable.writable;
      // What is used and not written is sampled, by one of many instructions.
      const bool reads = (variable.read || !writes) && variable.readable;
      found.bindings.push_back({variable.set, variable.binding, reads, writes});
    }
    ShaderUses merged{.unknown = unknown_, .discards = discards_};
    merged.add(found);
    return merged;
  }

 private:
  struct Variable {
    std::uint32_t set = 0;
    std::uint32_t binding = 0;
    /// An image or a sampler, whose load gives only a handle.
    bool opaque = false;
    bool readable = true;
    bool writable = true;
    bool used = false;
    bool read = false;
    bool written = false;
  };

  static bool changes_atomically(std::uint32_t opcode) {
    return (opcode >= SpvOpAtomicExchange && opcode <= SpvOpAtomicXor) ||
           opcode == SpvOpAtomicFAddEXT || opcode == SpvOpAtomicFMinEXT ||
           opcode == SpvOpAtomicFMaxEXT;
  }

  void decorate(std::uint32_t id, std::uint32_t decoration, std::uint32_t value) {
    if (decoration == SpvDecorationNonReadable) variables_[id].readable = false;
    if (decoration == SpvDecorationNonWritable) variables_[id].writable = false;
    if (decoration == SpvDecorationDescriptorSet) variables_[id].set = value;
    if (decoration == SpvDecorationBinding) {
      variables_[id].binding = value;
      roots_[id] = &variables_[id];
    }
  }

  Variable* root(std::uint32_t id) {
    const auto found = roots_.find(id);
    return found != roots_.end() ? found->second : nullptr;
  }

  void access(std::uint32_t id, bool reads, bool writes) {
    if (Variable* variable = root(id)) {
      variable->used = true;
      variable->read |= reads;
      variable->written |= writes;
    }
  }

  std::unordered_map<std::uint32_t, Variable> variables_;
  std::unordered_map<std::uint32_t, Variable*> roots_;
  bool unknown_ = false;
  bool discards_ = false;
};

}  // namespace

void ShaderUses::add(const ShaderUses& more) {
  unknown |= more.unknown;
  discards |= more.discards;
  const auto before = [](const BindingUse& a, const BindingUse& b) {
    return std::tie(a.set, a.binding) < std::tie(b.set, b.binding);
  };
  for (const BindingUse& use : more.bindings) {
    const auto at = std::lower_bound(bindings.begin(), bindings.end(), use, before);
    if (at == bindings.end() || before(use, *at)) {
      bindings.insert(at, use);
    } else {
      at->reads |= use.reads;
      at->writes |= use.writes;
    }
  }
}

ShaderUses scan_spirv(std::span<const std::uint32_t> code) {
  if (code.size() < kHeaderWords || code[0] != SpvMagicNumber) return {.unknown = true};
  Scan scan;
  for (code = code.subspan(kHeaderWords); !code.empty();) {
    const std::size_t length = code[0] >> SpvWordCountShift;
    if (length == 0 || length > code.size()) return {.unknown = true};
    scan.take(code[0] & SpvOpCodeMask, code.subspan(1, length - 1));
    code = code.subspan(length);
  }
  return scan.uses();
}

}  // namespace framescope::vulkan
