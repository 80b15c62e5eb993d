// Looks up a pass's ids, and decides what it is called.
#include "analysis/dictionary.h"

#include <algorithm>

namespace framescope::analysis {
namespace {

void name_pass(PassShape& shape, const Text& label, const Text& key) {
  shape.name = label;
  shape.key = key;
  if (!shape.name && !shape.groups.empty()) shape.name = shape.groups.back();
  shape.named = key || shape.name;
  if (!shape.name) {
    shape.named_after_target = !shape.writes.empty();
    shape.name = std::make_shared<const std::string>(
        shape.writes.empty() ? "no target" : name_of(*shape.writes[0].target));
  }

  Hash hash;
  if (key) {
    hash.add("key").add(*key);
  } else if (shape.named) {
    hash.add("path").add(static_cast<std::uint64_t>(shape.kind)).add(view(label));
    for (const Text& group : shape.groups) hash.add(view(group));
  } else {
    hash.add("unnamed").add(static_cast<std::uint64_t>(shape.kind));
    if (!shape.writes.empty()) {
      const Target& first = *shape.writes[0].target;
      hash.add(static_cast<std::uint64_t>(first.kind)).add(first.format);
    }
  }
  shape.name_hash = hash.value();
}

}  // namespace

void Dictionary::define(const Facts& facts) {
  for (const auto& name : facts.names) names_[name.first] = {name.second, facts.sequence};
  for (const Target& target : facts.targets) {
    Entry<TargetRef>& entry = targets_[target.id];
    if (!entry.value || *entry.value != target)
      entry.value = std::make_shared<const Target>(target);
    entry.defined = facts.sequence;
  }
  if (!facts.names.empty() || !facts.targets.empty()) shapes_.clear();
}

void Dictionary::forget_before(Sequence sequence) {
  const auto old = [&](const auto& item) { return item.second.defined < sequence; };
  std::erase_if(names_, old);
  std::erase_if(targets_, old);
  shapes_.clear();
}

Text Dictionary::name(NameId id) const {
  const auto found = names_.find(id);
  return found == names_.end() ? nullptr : found->second.value;
}

TargetRef Dictionary::target(TargetId id) const {
  const auto found = targets_.find(id);
  return found == targets_.end() ? nullptr : found->second.value;
}

StreamId Dictionary::screen_written(const PassForm& form) const {
  for (const wire::Attachment& attachment : form.attachments) {
    const auto found = targets_.find(TargetId{attachment.target()});
    if (found != targets_.end() && found->second.value->kind == wire::TargetKind::Screen) {
      return found->second.value->stream;
    }
  }
  return {};
}

std::shared_ptr<const PassShape> Dictionary::shape(const std::shared_ptr<const PassForm>& form) {
  std::shared_ptr<const PassShape>& cached = shapes_[form];
  if (cached) return cached;

  PassShape shape;
  shape.kind = form->kind;
  for (const NameId id : form->groups) {
    if (Text group = name(id)) shape.groups.push_back(std::move(group));
  }
  for (std::size_t index = 0; index < form->attachments.size(); ++index) {
    const wire::Attachment& attachment = form->attachments[index];
    if (TargetRef written = target(TargetId{attachment.target()})) {
      shape.writes.push_back({std::move(written), attachment.layer(), attachment.level(),
                              attachment.slot(),
                              form->ops.empty() ? Ops() : Ops(form->ops[index])});
    }
  }
  std::stable_sort(shape.writes.begin(), shape.writes.end(),
                   [](const Write& a, const Write& b) { return a.slot < b.slot; });
  for (const TargetId id : form->reads) {
    if (TargetRef read = target(id)) {
      shape.reads.push_back(std::move(read));
    } else {
      shape.reads_undefined |= id != TargetId{};
    }
  }
  name_pass(shape, name(form->label), name(form->key));
  return cached = std::make_shared<const PassShape>(std::move(shape));
}

}  // namespace framescope::analysis
