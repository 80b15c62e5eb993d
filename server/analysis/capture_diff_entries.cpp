// Entries are paired by name. One that a side lacks is a difference only if that side's list is
// known to be whole.
#include "analysis/capture_diff_entries.h"

namespace framescope::analysis::diff {
namespace {

constexpr std::size_t kMostShownEntries = 4096;
constexpr std::size_t kMostShownElements = 16;
constexpr std::uint32_t kMostShownNumbers = 16;

struct EntryPair {
  const Entry* base = nullptr;
  const Entry* head = nullptr;
  Likeness likeness{};

  /// On each side that has it.
  [[nodiscard]] bool is(Entry::Role role) const {
    return (base == nullptr || base->role == role) && (head == nullptr || head->role == role);
  }
};

std::vector<EntryPair> pair_entries(const Entries& base, const Entries& head) {
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> waiting;
  for (std::size_t at = base.list.size(); at-- > 0;) waiting[base.list[at].name].push_back(at);
  std::vector<bool> taken(base.list.size());
  std::vector<EntryPair> pairs;
  for (const Entry& entry : head.list) {
    pairs.push_back({nullptr, &entry});
    std::vector<std::size_t>& namesakes = waiting[entry.name];
    if (namesakes.empty()) continue;
    pairs.back().base = &base.list[namesakes.back()];
    taken[namesakes.back()] = true;
    namesakes.pop_back();
  }
  for (std::size_t at = 0; at < taken.size(); ++at) {
    if (!taken[at]) pairs.push_back({&base.list[at], nullptr});
  }
  const auto judge = [&](const EntryPair& pair) {
    if (pair.is(Entry::Role::kUnused)) return Likeness::kSame;
    if (pair.base == nullptr || pair.head == nullptr) {
      return (pair.base == nullptr ? base : head).partial ? Likeness::kUnknown : Likeness::kDiffers;
    }
    if (pair.base->form != pair.head->form) return Likeness::kDiffers;
    if (!pair.base->content || !pair.head->content) return Likeness::kUnknown;
    return pair.base->content == pair.head->content ? Likeness::kSame : Likeness::kDiffers;
  };
  for (EntryPair& pair : pairs) pair.likeness = judge(pair);
  return pairs;
}

FacetVerdict verdict_of(const std::vector<EntryPair>& pairs, bool partial) {
  FacetVerdict verdict{partial ? Likeness::kUnknown : Likeness::kSame};
  for (const EntryPair& pair : pairs) {
    verdict.likeness = std::max(verdict.likeness, pair.likeness);
    verdict.own |= pair.likeness == Likeness::kDiffers && !pair.is(Entry::Role::kRendered);
  }
  return verdict;
}

/// By their bits where the types agree, so that two NaNs can differ, and otherwise by value.
void find_differing(const Values& base, const Values& head, EntryDiff& diff) {
  const bool same_type =
      base.component == head.component && base.rows == head.rows && base.columns == head.columns;
  const std::size_t size = base.element_bytes();
  const std::size_t shared = std::min(base.count(), head.count());
  const std::size_t count = std::max(base.count(), head.count());
  std::uint64_t differing = 0;
  for (std::size_t at = 0; at < count; ++at) {
    if (at < shared &&
        (same_type ? base.bytes.compare(at * size, size, head.bytes, at * size, size) == 0
                   : numbers_of(base, at) == numbers_of(head, at))) {
      continue;
    }
    if (++differing <= kMostShownElements) diff.elements.push_back(at);
  }
  diff.differing = differing;
}

}  // namespace

FacetVerdict judge_entries(const Entries& base, const Entries& head, Work& work) {
  const bool partial = base.partial || head.partial;
  const bool equal = base.own == head.own && base.rendered == head.rendered;
  if (!partial && base.all_kept && head.all_kept) {
    // One texture may be rendered on one side and loaded on the other.
    if (base.own + base.rendered == head.own + head.rendered) return {Likeness::kSame};
    return {Likeness::kDiffers, base.own != head.own || base.names != head.names};
  }
  if (equal || !work.take(base.list.size() + head.list.size())) return {Likeness::kUnknown};
  return verdict_of(pair_entries(base, head), partial);
}

FacetDiff diff_entries(const Entries& base, const Entries& head) {
  std::vector<EntryPair> pairs = pair_entries(base, head);
  FacetDiff diff{verdict_of(pairs, base.partial || head.partial).likeness, {}, 0};
  std::erase_if(pairs, [](const EntryPair& pair) {
    return pair.is(Entry::Role::kQuiet) &&
           (pair.likeness == Likeness::kSame || pair.base == nullptr || pair.head == nullptr);
  });
  if (pairs.size() > kMostShownEntries) {
    std::stable_partition(pairs.begin(), pairs.end(),
                          [](const EntryPair& pair) { return pair.likeness != Likeness::kSame; });
    diff.left_out = pairs.size() - kMostShownEntries;
    pairs.resize(kMostShownEntries);
  }
  const auto caption_in = [](const Entries& entries, const Entry* entry) {
    return entry == nullptr ? nullptr : &entries.captions[entry - entries.list.data()];
  };
  for (const EntryPair& pair : pairs) {
    EntryDiff entry{caption_in(base, pair.base),
                    caption_in(head, pair.head),
                    pair.likeness,
                    pair.is(Entry::Role::kUnused),
                    {},
                    {}};
    const bool in_base = entry.base != nullptr && entry.base->values;
    const bool in_head = entry.head != nullptr && entry.head->values;
    if (in_base && in_head) find_differing(*entry.base->values, *entry.head->values, entry);
    if ((in_base || in_head) && entry.elements.empty()) entry.elements.push_back(0);
    diff.entries.push_back(std::move(entry));
  }
  return diff;
}

std::optional<std::vector<double>> numbers_of(const Values& values, std::uint64_t element) {
  if (element >= values.count()) return std::nullopt;
  const char* start = values.bytes.data() + element * values.element_bytes();
  const std::uint32_t most = is_packed(values.component) ? 4 : kMostShownNumbers;
  std::vector<double> numbers;
  for (std::uint32_t at = 0; at < std::min(values.rows * values.columns, most); ++at) {
    numbers.push_back(number_at(values.component, start, at));
  }
  return numbers;
}

}  // namespace framescope::analysis::diff
