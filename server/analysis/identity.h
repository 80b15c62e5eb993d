// Recognises a stream's passes from frame to frame.
#pragma once

#include "analysis/frame.h"

namespace framescope::analysis {

class PassIdentities {
 public:
  /// A pass that has been absent for this long is forgotten.
  static constexpr Nanoseconds kLifetime = std::chrono::seconds(10);

  /// Sets the id of each pass of the stream's next frame, whose lanes are set. Returns the ids that
  /// were forgotten.
  std::vector<PassId> assign(Frame& frame);

  struct Known {
    PassId id{};
    /// Two passes can be the same only if this is.
    std::uint64_t name = 0;
    /// Hashes of the lanes that it writes and reads.
    std::uint64_t writes = 0;
    std::uint64_t reads = 0;
    std::uint64_t draws = 0;
    std::uint64_t vertices = 0;
    bool named = false;
    bool in_last_frame = false;
    Nanoseconds seen{};

    static void fields(auto& self, auto& io) {
      io(self.id, self.name, self.writes, self.reads, self.draws, self.vertices, self.named,
         self.in_last_frame, self.seen);
    }
  };

  static void fields(auto& self, auto& io) { io(self.known_, self.last_id_); }

 private:
  bool repeat_last_frame(std::vector<Known>& passes);
  void remember(const std::vector<Known>& passes, const std::vector<std::size_t>& matches);

  /// The last frame's passes in order, with recently absent ones where they used to be.
  std::vector<Known> known_;
  PassId last_id_{};
};

}  // namespace framescope::analysis
