// Knows which targets are used where a stream's frames do not show it: by another stream, by a
// context that does not present, or outside any pass.
#pragma once

#include <set>
#include <unordered_map>

#include "analysis/frame.h"

namespace framescope::analysis {

class OutsideUses {
 public:
  /// Notes the batch's readbacks and late invalidates.
  void begin_batch(const Facts& facts);
  /// `stream` is 0 for a pass of a context that does not present.
  void add(const PassRow& row, StreamId stream);
  /// Whether anything but `stream`'s own passes may have used it, in batch `from` or later.
  [[nodiscard]] bool has(const Target& target, StreamId stream, Sequence from) const;
  void forget_before(Sequence sequence);

 private:
  struct Users {
    StreamId latest{};
    Sequence latest_batch = 0;
    /// The last use by any other.
    Sequence other_batch = 0;
  };

  void note(TargetId target, StreamId stream, Sequence sequence);

  /// Target 0 stands for whatever shaders can read.
  std::unordered_map<TargetId, Users> users_;
  /// Since this batch began, so that a pass that repeats costs one look-up.
  std::set<std::tuple<std::shared_ptr<const PassForm>, StreamId, Sequence>> noted_;
};

}  // namespace framescope::analysis
