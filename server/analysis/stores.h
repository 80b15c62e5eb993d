// Finds the stores that nothing reads, by following each one until it is read or written over.
#pragma once

#include "analysis/frame.h"

namespace framescope::analysis {

/// A store's fate is often settled only in the next frame, so a pass is judged by its last settled
/// store of that attachment. One whose store has ever been needed is never marked again.
class Stores {
 public:
  /// Sets each pass's `unread_stores`. Its passes have their ids, and it still has `deleted`.
  void update(Frame& frame);
  void forget(PassId pass) { verdicts_.erase(pass); }

  static void fields(auto& self, auto& io) { io(self.waiting_, self.verdicts_); }

 private:
  enum class Fate : std::uint8_t { kUnknown, kNeeded, kUnread };

  /// A store that nothing has read or written over yet.
  struct Waiting {
    PassId pass{};
    std::uint8_t slot = 0;
    bool resolved = false;

    static void fields(auto& self, auto& io) { io(self.pass, self.slot, self.resolved); }
  };
  struct TargetStores {
    bool for_shaders = false;
    /// By level and layer.
    std::map<std::uint32_t, Waiting> parts;

    static void fields(auto& self, auto& io) { io(self.for_shaders, self.parts); }
  };
  /// A bit for each slot, and another for what is resolved from it.
  struct Verdicts {
    std::uint64_t unread = 0;
    std::uint64_t needed = 0;

    static void fields(auto& self, auto& io) { io(self.unread, self.needed); }
  };

  void settle(const Waiting& store, Fate fate);
  void settle_all(TargetId target, Fate fate);
  void follow(const Pass& pass);
  void follow(const Pass& pass, const Write& write);

  std::map<TargetId, TargetStores> waiting_;
  std::map<PassId, Verdicts> verdicts_;
  /// Whether a store that shaders can read may be waiting.
  bool shaders_may_read_ = true;
};

}  // namespace framescope::analysis
