// A pass with a key, or a label path that is unique, is matched by that wherever it moves. The rest
// are aligned with the passes of recent frames, as a diff aligns lines: order is kept, and pairs
// score by how alike they are. So an inserted pass takes a new id and shifts no other.
#include "analysis/identity.h"

#include <algorithm>
#include <unordered_map>

namespace framescope::analysis {
namespace {

using Known = PassIdentities::Known;
using Indexes = std::vector<std::size_t>;

constexpr std::size_t kUnmatched = SIZE_MAX;
constexpr std::size_t kMaxAbsent = 256;
/// A larger alignment would cost more than a frame's time, and is done greedily.
constexpr std::size_t kMaxCells = 1U << 16;

Known describe(const Pass& pass, const Frame& frame) {
  const auto& lanes = frame.lanes->by_target;
  Hash writes;
  for (const Write& write : pass.shape->writes) {
    const auto found = lanes.find(write.target->id);
    writes.add(found == lanes.end() ? 0 : static_cast<std::uint64_t>(found->second));
    writes.add(write.level).add(write.layer);
  }
  // Only reads of lanes count, in any order: the assets that a pass samples change all the time.
  std::uint64_t reads = 0;
  for (const TargetRef& read : pass.shape->reads) {
    if (const auto found = lanes.find(read->id); found != lanes.end()) {
      reads += Hash().add(static_cast<std::uint64_t>(found->second)).value();
    }
  }
  Hash name;
  name.add(pass.shape->name_hash);
  if (!pass.shape->named) name.add(static_cast<std::uint64_t>(pass.context));
  return {PassId{},          name.value(),         writes.value(),    reads,
          pass.counts.draws, pass.counts.vertices, pass.shape->named, true,
          frame.end};
}

/// Whether an unnamed pass, in a list of passes that has changed, does other work altogether.
bool unlike(const Known& pass, const Known& known) {
  constexpr std::uint64_t kFactor = 8;
  constexpr std::uint64_t kQuad = 6;
  if (pass.named) return false;
  const auto range = std::minmax(pass.vertices, known.vertices);
  if (range.second / kFactor > std::max(range.first, kQuad)) return true;
  // A pass that swaps its targets each frame still draws the same thing.
  const bool same_drawing = range.first == range.second && range.first != 0;
  return pass.writes != known.writes && pass.reads != known.reads && !same_drawing;
}

bool same_work(const Known& a, const Known& b) {
  return a.name == b.name && a.writes == b.writes && a.reads == b.reads;
}

/// 0 when they cannot be the same pass.
std::uint32_t likeness(const Known& pass, const Known& known) {
  if (pass.name != known.name || unlike(pass, known)) return 0;
  // With no name in common either, another target is the same pass only from one frame to the next.
  if (!pass.named && pass.writes != known.writes && !known.in_last_frame) return 0;
  return 1 + (pass.writes == known.writes ? 16 : 0) + (pass.reads == known.reads ? 4 : 0) +
         (pass.draws == known.draws ? 2 : 0) + (known.in_last_frame ? 1 : 0);
}

void match_unique_names(const std::vector<Known>& passes, const std::vector<Known>& known,
                        Indexes& matches) {
  struct Uses {
    std::size_t now = 0;
    std::size_t before = 0;
    std::size_t index = 0;
  };
  std::unordered_map<std::uint64_t, Uses> names;
  for (const Known& pass : passes) {
    if (pass.named) ++names[pass.name].now;
  }
  for (std::size_t index = 0; index < known.size(); ++index) {
    if (const auto found = names.find(known[index].name); found != names.end()) {
      ++found->second.before;
      found->second.index = index;
    }
  }
  for (std::size_t index = 0; index < passes.size(); ++index) {
    if (!passes[index].named) continue;
    const Uses& uses = names[passes[index].name];
    if (uses.now == 1 && uses.before == 1) matches[index] = uses.index;
  }
}

void match_greedily(const std::vector<Known>& passes, const std::vector<Known>& known,
                    std::span<const std::size_t> rows, std::span<const std::size_t> columns,
                    Indexes& matches) {
  const auto key = [](const Known& pass) { return Hash().add(pass.name).add(pass.writes).value(); };
  std::unordered_map<std::uint64_t, Indexes> waiting;
  for (auto column = columns.rbegin(); column != columns.rend(); ++column) {
    waiting[key(known[*column])].push_back(*column);
  }
  for (const std::size_t row : rows) {
    Indexes& alike = waiting[key(passes[row])];
    // Only the next few are tried, so that this stays linear.
    const auto end = alike.rbegin() + std::min<std::ptrdiff_t>(std::ssize(alike), 8);
    const auto found = std::find_if(alike.rbegin(), end, [&](std::size_t column) {
      return !unlike(passes[row], known[column]);
    });
    if (found == end) continue;
    matches[row] = *found;
    alike.erase(std::next(found).base());
  }
}

void align(const std::vector<Known>& passes, const std::vector<Known>& known,
           std::span<const std::size_t> rows, std::span<const std::size_t> columns,
           Indexes& matches) {
  const auto identical = [&](std::size_t row, std::size_t column) {
    if (!same_work(passes[row], known[column]) || passes[row].draws != known[column].draws ||
        unlike(passes[row], known[column])) {
      return false;
    }
    matches[row] = column;
    return true;
  };
  while (!rows.empty() && !columns.empty() && identical(rows.front(), columns.front())) {
    rows = rows.subspan(1);
    columns = columns.subspan(1);
  }
  while (!rows.empty() && !columns.empty() && identical(rows.back(), columns.back())) {
    rows = rows.first(rows.size() - 1);
    columns = columns.first(columns.size() - 1);
  }
  if (rows.size() * columns.size() > kMaxCells) {
    match_greedily(passes, known, rows, columns, matches);
    return;
  }

  // best(r, c) is the highest score for the rows from r on and the columns from c on.
  const std::size_t width = columns.size() + 1;
  std::vector<std::uint32_t> scores((rows.size() + 1) * width);
  const auto best = [&](std::size_t r, std::size_t c) -> std::uint32_t& {
    return scores[r * width + c];
  };
  const auto pair = [&](std::size_t r, std::size_t c) {
    return likeness(passes[rows[r]], known[columns[c]]);
  };
  for (std::size_t r = rows.size(); r-- > 0;) {
    for (std::size_t c = columns.size(); c-- > 0;) {
      best(r, c) = std::max({best(r + 1, c), best(r, c + 1), best(r + 1, c + 1) + pair(r, c)});
    }
  }
  for (std::size_t r = 0, c = 0; r < rows.size() && c < columns.size();) {
    if (pair(r, c) != 0 && best(r, c) == best(r + 1, c + 1) + pair(r, c)) {
      matches[rows[r++]] = columns[c++];
    } else if (best(r, c) == best(r, c + 1)) {
      ++c;
    } else {
      ++r;
    }
  }
}

Indexes match(const std::vector<Known>& passes, const std::vector<Known>& known) {
  Indexes matches(passes.size(), kUnmatched);
  const auto among_the_rest = [&](const auto& matcher) {
    Indexes rows;
    std::vector<bool> taken(known.size());
    for (std::size_t row = 0; row < passes.size(); ++row) {
      if (matches[row] == kUnmatched) {
        rows.push_back(row);
      } else {
        taken[matches[row]] = true;
      }
    }
    Indexes columns;
    for (std::size_t column = 0; column < known.size(); ++column) {
      if (!taken[column]) columns.push_back(column);
    }
    if (!rows.empty()) matcher(passes, known, rows, columns, matches);
  };
  match_unique_names(passes, known, matches);
  among_the_rest(align);
  // What is left either is new or has moved.
  among_the_rest(match_greedily);
  return matches;
}

}  // namespace

bool PassIdentities::repeat_last_frame(std::vector<Known>& passes) {
  auto pass = passes.begin();
  for (const Known& known : known_) {
    if (!known.in_last_frame) continue;
    if (pass == passes.end() || !same_work(*pass, known)) return false;
    (pass++)->id = known.id;
  }
  if (pass != passes.end()) return false;
  pass = passes.begin();
  for (Known& known : known_) {
    if (known.in_last_frame) known = *pass++;
  }
  return true;
}

void PassIdentities::remember(const std::vector<Known>& passes, const Indexes& matches) {
  std::vector<bool> taken(known_.size());
  for (const std::size_t index : matches) {
    if (index != kUnmatched) taken[index] = true;
  }
  std::vector<Known> merged;
  std::size_t next = 0;
  const auto keep_absent_before = [&](std::size_t end) {
    for (; next < end; ++next) {
      if (taken[next]) continue;
      merged.push_back(known_[next]);
      merged.back().in_last_frame = false;
    }
  };
  for (std::size_t index = 0; index < passes.size(); ++index) {
    if (matches[index] != kUnmatched) keep_absent_before(matches[index]);
    merged.push_back(passes[index]);
  }
  keep_absent_before(known_.size());
  known_ = std::move(merged);
}

std::vector<PassId> PassIdentities::assign(Frame& frame) {
  if (frame.passes.empty()) return {};
  std::vector<Known> passes;
  passes.reserve(frame.passes.size());
  for (const Pass& pass : frame.passes) passes.push_back(describe(pass, frame));

  if (!repeat_last_frame(passes)) {
    const Indexes matches = match(passes, known_);
    for (std::size_t index = 0; index < passes.size(); ++index) {
      passes[index].id = matches[index] != kUnmatched
                             ? known_[matches[index]].id
                             : last_id_ = PassId{static_cast<std::uint32_t>(last_id_) + 1};
    }
    remember(passes, matches);
  }
  for (std::size_t index = 0; index < passes.size(); ++index) {
    frame.passes[index].id = passes[index].id;
  }

  if (known_.size() == passes.size()) return {};
  Nanoseconds too_old = frame.end - kLifetime;
  if (known_.size() > passes.size() + kMaxAbsent) {
    std::vector<Nanoseconds> seen;
    for (const Known& known : known_) {
      if (!known.in_last_frame) seen.push_back(known.seen);
    }
    std::nth_element(seen.begin(), seen.end() - kMaxAbsent - 1, seen.end());
    too_old = std::max(too_old, *(seen.end() - kMaxAbsent - 1));
  }
  std::vector<PassId> forgotten;
  std::erase_if(known_, [&](const Known& known) {
    if (known.in_last_frame || known.seen > too_old) return false;
    forgotten.push_back(known.id);
    return true;
  });
  return forgotten;
}

}  // namespace framescope::analysis
