// The names and targets that recent segments defined, and the pass shapes made from them.
#pragma once

#include <unordered_map>

#include "analysis/frame.h"

namespace framescope::analysis {

class Dictionary {
 public:
  void define(const Facts& facts);
  /// Forgets what no batch from `sequence` on has defined.
  void forget_before(Sequence sequence);

  /// Each is null when the id is not defined.
  [[nodiscard]] Text name(NameId id) const;
  [[nodiscard]] TargetRef target(TargetId id) const;

  std::shared_ptr<const PassShape> shape(const std::shared_ptr<const PassForm>& form);
  /// The stream whose screen the pass writes, or none.
  [[nodiscard]] StreamId screen_written(const PassForm& form) const;
  [[nodiscard]] std::size_t size() const { return names_.size() + targets_.size(); }

 private:
  template <class T>
  struct Entry {
    T value;
    Sequence defined = 0;
  };

  std::unordered_map<NameId, Entry<Text>> names_;
  std::unordered_map<TargetId, Entry<TargetRef>> targets_;
  std::unordered_map<std::shared_ptr<const PassForm>, std::shared_ptr<const PassShape>> shapes_;
};

}  // namespace framescope::analysis
