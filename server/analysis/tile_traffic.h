// What a pass moves between a tile GPU's tiles and its memory, and how it could move less.
#pragma once

#include "analysis/frame.h"

namespace framescope::analysis {

struct TrafficMark {
  enum class Kind : std::uint8_t {
    kUnreadStore,
    kOverwrittenLoad,
    /// Only a hint: whether the draw covers the target is unknown.
    kLoadUnderQuad
  };

  Kind kind{};
  /// What is wrong, and what to change.
  std::string text;

  static void fields(auto& self, auto& io) { io(self.kind, self.text); }
};

struct AttachmentTraffic {
  std::string target;
  std::uint8_t slot = 0;
  std::uint8_t level = 0;
  std::uint16_t layer = 0;
  bool resolved = false;
  wire::LoadOp load{};
  wire::StoreOp store{};
  /// Estimates from the format and size, before any compression. Null is unknown.
  std::optional<std::uint64_t> load_bytes;
  std::optional<std::uint64_t> store_bytes;
  std::vector<TrafficMark> marks;

  static void fields(auto& self, auto& io) {
    io(self.target, self.slot, self.level, self.layer, self.resolved, self.load, self.store,
       self.load_bytes, self.store_bytes, self.marks);
  }
};

/// One for each of the pass's writes, or none if the agent told of no load or store.
std::vector<AttachmentTraffic> traffic_of(const Pass& pass, const Frame& frame);

}  // namespace framescope::analysis
