// Two users of a target are enough to tell any stream whether it has had another.
#include "analysis/outside_uses.h"

#include <algorithm>

namespace framescope::analysis {

void OutsideUses::note(TargetId target, StreamId stream, Sequence sequence) {
  Users& users = users_[target];
  if (users.latest == stream) {
    users.latest_batch = std::max(users.latest_batch, sequence);
  } else if (sequence >= users.latest_batch) {
    users = {stream, sequence, users.latest_batch};
  } else {
    users.other_batch = std::max(users.other_batch, sequence);
  }
}

void OutsideUses::begin_batch(const Facts& facts) {
  noted_.clear();
  for (const TargetId target : facts.accessed) note(target, {}, facts.sequence);
}

void OutsideUses::add(const PassRow& row, StreamId stream) {
  const Sequence sequence = row.draws.sequence;
  if (row.reads_unknown) note({}, stream, sequence);
  if (!noted_.emplace(row.form, stream, sequence).second) return;
  const PassForm& form = *row.form;
  for (const TargetId read : form.reads) note(read, stream, sequence);
  for (std::size_t index = 0; index < form.attachments.size(); ++index) {
    if (form.ops.empty() || !Ops(form.ops[index]).ignores_contents()) {
      note(TargetId{form.attachments[index].target()}, stream, sequence);
    }
  }
}

bool OutsideUses::has(const Target& target, StreamId stream, Sequence from) const {
  const auto used = [&](TargetId id) {
    const auto found = users_.find(id);
    if (found == users_.end()) return false;
    const Users& users = found->second;
    const Sequence last = users.latest == stream ? users.other_batch : users.latest_batch;
    return last != 0 && last >= from;
  };
  return used(target.id) || (shaders_can_read(target) && used({}));
}

void OutsideUses::forget_before(Sequence sequence) {
  std::erase_if(users_, [&](const auto& item) { return item.second.latest_batch < sequence; });
}

}  // namespace framescope::analysis
