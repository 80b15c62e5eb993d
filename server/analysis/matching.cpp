// Passes pair up in five rounds, each among those that are left: by a label that is unique on both
// sides; by a declared rename; where two are far more alike than either is to any other; in order,
// as a diff aligns lines; and last, those that are plainly the same and have moved.
#include "analysis/matching.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace framescope::analysis {
namespace {

using ReferenceEntry = ReferenceFrame::Entry;

constexpr std::size_t kNoPartner = SIZE_MAX;
constexpr std::size_t kMostEntries = 4096;

// Resemblance, in points. At 0 or less, two passes are not the same.
constexpr double kPlainlyAlike = 8;
constexpr double kClearLead = 3;

double ratio_between(double a, double b) { return (std::max(a, b) + 1) / (std::min(a, b) + 1); }

double target_points(const PassTraits& a, const PassTraits& b) {
  double points = a.formats == b.formats ? 2 : -2;
  if (a.target_label != b.target_label) {
    points -= a.target_label.empty() || b.target_label.empty() ? 3 : 5;
  } else if (!a.target_label.empty()) {
    points += a.target_label == "screen" ? 2 : 6;
  }
  if (a.level != b.level || a.layer != b.layer) points -= 3;
  if (std::abs(a.scale - b.scale) <= 0.02 * a.scale) points += 1;
  return points + (a.sources == b.sources ? 1 : 0) + (a.readers == b.readers ? 1 : 0) +
         (a.inputs == b.inputs ? 1 : 0);
}

double drawing_points(const PassTraits& a, const PassTraits& b) {
  constexpr double kQuadVertices = 6;
  if ((a.draws == 0) != (b.draws == 0)) return -6;
  double points = a.clears == b.clears ? 0.5 : 0;
  const double draws = ratio_between(a.draws, b.draws);
  points += draws == 1 ? 1 : draws < 4 ? 0 : -1;
  // Half the passes of a frame draw one quad, so to have that in common says little.
  const bool meshes = a.vertices > kQuadVertices * a.draws && b.vertices > kQuadVertices * b.draws;
  const double vertices = ratio_between(a.vertices, b.vertices);
  if (vertices == 1) return points + (meshes ? 6 : 1);
  if (vertices < 1.25) return points + (meshes ? 3 : 0);
  return points - (vertices < 8 ? 0 : meshes ? 1 : 5);
}

double program_points(const PassTraits& a, const PassTraits& b) {
  if (a.codes.empty() || b.codes.empty()) return 0;
  std::size_t shared = 0;
  for (auto left = a.codes.begin(), right = b.codes.begin();
       left != a.codes.end() && right != b.codes.end();) {
    const std::uint64_t least = std::min(*left, *right);
    shared += *left == *right ? 1 : 0;
    if (*left == least) ++left;
    if (*right == least) ++right;
  }
  return 7 * static_cast<double>(shared) /
         static_cast<double>(a.codes.size() + b.codes.size() - shared);
}

/// Only passes that agree on this can be the same, unless a rename says so.
std::uint64_t identity_of(const PassTraits& traits) {
  return Hash()
      .add(traits.keyed ? UINT64_MAX : static_cast<std::uint64_t>(traits.kind))
      .add(traits.label)
      .value();
}

bool has_label(const PassTraits& traits) {
  return !traits.label.empty() || traits.kind == wire::PassKind::Mipmaps;
}

bool goes_by(const auto& pass, const std::string& name) {
  return pass.name == name || pass.key == name || pass.traits.label == name;
}

/// Pairs a run's passes, the rows, with a reference's entries, the columns.
class Pairing {
 public:
  Pairing(const RunDigest& run, const ReferenceFrame& reference, std::span<const Rename> renames)
      : rows_(run.passes),
        columns_(reference.entries),
        partners_(rows_.size(), kNoPartner),
        taken_(columns_.size()) {
    by_label();
    by_rename(renames);
    if (std::ranges::count(partners_, kNoPartner) == 0) return;
    score(reference.runs);
    by_lead(kClearLead);
    by_order();
    while (by_lead(0)) {
    }
  }

  /// Each row's column.
  [[nodiscard]] const std::vector<std::size_t>& partners() const { return partners_; }

 private:
  void join(std::size_t row, std::size_t column) {
    partners_[row] = column;
    taken_[column] = true;
  }

  /// 0 if either is paired already.
  [[nodiscard]] double points(std::size_t row, std::size_t column) const {
    if (partners_[row] != kNoPartner || taken_[column]) return 0;
    return points_[row * columns_.size() + column];
  }

  void by_label() {
    std::map<std::uint64_t, std::pair<std::vector<std::size_t>, std::vector<std::size_t>>> uses;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (has_label(rows_[row].traits)) uses[identity_of(rows_[row].traits)].first.push_back(row);
    }
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      uses[identity_of(columns_[column].traits)].second.push_back(column);
    }
    for (const auto& use : uses) {
      if (use.second.first.size() == 1 && use.second.second.size() == 1) {
        join(use.second.first[0], use.second.second[0]);
      }
    }
  }

  void by_rename(std::span<const Rename> renames) {
    if (renames.empty()) return;
    // A rename holds for good, so it must not touch a pass that has its name on both sides.
    const auto in_both = [&](const std::string& name) {
      const auto named = [&](const auto& pass) { return goes_by(pass, name); };
      return std::ranges::any_of(rows_, named) && std::ranges::any_of(columns_, named);
    };
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const PassDigest& pass = rows_[row];
      if (partners_[row] != kNoPartner) continue;
      for (const std::string& name :
           aliases_of({pass.key, pass.name, pass.traits.label}, renames)) {
        if (goes_by(pass, name) || in_both(name)) continue;
        for (std::size_t column = 0; column < columns_.size(); ++column) {
          if (partners_[row] == kNoPartner && !taken_[column] && goes_by(columns_[column], name)) {
            join(row, column);
          }
        }
      }
    }
  }

  void score(std::int64_t latest_run) {
    std::vector<std::uint64_t> identities;
    for (const ReferenceEntry& entry : columns_) identities.push_back(identity_of(entry.traits));
    points_.resize(rows_.size() * columns_.size());
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (partners_[row] != kNoPartner) continue;
      const PassTraits& pass = rows_[row].traits;
      const std::uint64_t identity = identity_of(pass);
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        if (taken_[column] || identities[column] != identity) continue;
        const PassTraits& known = columns_[column].traits;
        double sum =
            target_points(pass, known) + drawing_points(pass, known) + program_points(pass, known);
        if (has_label(pass)) sum = std::max(sum + kPlainlyAlike, 1.0);
        if (sum > 0 && columns_[column].seen == latest_run) sum += 0.25;
        // In eighths, so that sums are exact and equal alignments tie.
        points_[row * columns_.size() + column] = static_cast<float>(std::round(sum * 8) / 8);
      }
    }
  }

  /// Joins those that are plainly alike, and by `lead` each other's best. Returns whether any were.
  bool by_lead(double lead) {
    struct Best {
      double first = 0;
      double second = 0;
      std::size_t index = kNoPartner;

      void offer(double value, std::size_t at) {
        second = std::max(second, std::min(first, value));
        if (value <= first) return;
        first = value;
        index = at;
      }
    };
    std::vector<Best> of_row(rows_.size());
    std::vector<Best> of_column(columns_.size());
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (partners_[row] != kNoPartner) continue;
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        of_row[row].offer(points(row, column), column);
        of_column[column].offer(points(row, column), row);
      }
    }
    bool any = false;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const Best& best = of_row[row];
      if (best.first < kPlainlyAlike || of_column[best.index].index != row) continue;
      if (best.first - std::max(best.second, of_column[best.index].second) < lead) continue;
      join(row, best.index);
      any = true;
    }
    return any;
  }

  void by_order() {
    // Pairs that are made already hold the others in their places.
    const auto gain = [&](std::size_t row, std::size_t column) {
      return static_cast<float>(partners_[row] == column ? 2 * kPlainlyAlike : points(row, column));
    };
    // best(r, c) is the most points for the rows from r on and the columns from c on.
    const std::size_t width = columns_.size() + 1;
    std::vector<float> table((rows_.size() + 1) * width);
    const auto best = [&](std::size_t r, std::size_t c) -> float& { return table[r * width + c]; };
    for (std::size_t r = rows_.size(); r-- > 0;) {
      for (std::size_t c = columns_.size(); c-- > 0;) {
        best(r, c) = std::max({best(r + 1, c), best(r, c + 1), best(r + 1, c + 1) + gain(r, c)});
      }
    }
    for (std::size_t r = 0, c = 0; r < rows_.size() && c < columns_.size();) {
      if (gain(r, c) > 0 && best(r, c) == best(r + 1, c + 1) + gain(r, c)) {
        join(r++, c++);
      } else if (best(r, c) == best(r, c + 1)) {
        ++c;
      } else {
        ++r;
      }
    }
  }

  const std::vector<PassDigest>& rows_;
  const std::vector<ReferenceEntry>& columns_;
  std::vector<std::size_t> partners_;
  std::vector<bool> taken_;
  std::vector<float> points_;
};

/// Takes `wanted`, or that with the first number that makes it unique.
std::string claim_key(const std::string& wanted, std::set<std::string>& keys) {
  std::string key = wanted;
  for (int repeat = 2; !keys.insert(key).second; ++repeat) {
    key = wanted + "~" + std::to_string(repeat);
  }
  return key;
}

std::string first_key(const PassDigest& pass, ReferenceFrame& reference) {
  if (!pass.key.empty()) return pass.key;
  const std::string& label = pass.traits.label;
  if (pass.traits.kind == wire::PassKind::Mipmaps && !pass.traits.keyed) {
    return label.empty() ? "mipmaps" : label + "/mipmaps";
  }
  return label.empty() ? "pass-" + std::to_string(++reference.last_number) : label;
}

/// Brings the reference up to date with the run. Returns the key there of each of the run's passes.
std::vector<std::string> absorb(const RunDigest& run, ReferenceFrame& reference,
                                std::span<const Rename> renames) {
  if (run.passes.empty()) return {};
  const std::vector<std::size_t> partners = Pairing(run, reference, renames).partners();
  std::vector<bool> taken(reference.entries.size());
  for (const std::size_t column : partners) {
    if (column != kNoPartner) taken[column] = true;
  }
  std::set<std::string> used;
  for (const ReferenceEntry& entry : reference.entries) used.insert(entry.key);

  ++reference.runs;
  std::vector<std::string> keys;
  std::vector<ReferenceEntry> merged;
  // An absent pass stays behind the one that it followed.
  const auto keep_absent_from = [&](std::size_t column) {
    for (; column < taken.size() && !taken[column]; ++column) {
      merged.push_back(reference.entries[column]);
    }
  };
  keep_absent_from(0);
  for (std::size_t row = 0; row < partners.size(); ++row) {
    const PassDigest& pass = run.passes[row];
    const bool known = partners[row] != kNoPartner;
    keys.push_back(known ? reference.entries[partners[row]].key
                         : claim_key(first_key(pass, reference), used));
    merged.push_back({keys.back(), pass.name, pass.traits, reference.runs});
    if (known) keep_absent_from(partners[row] + 1);
  }
  reference.entries = std::move(merged);
  return keys;
}

/// Such a name is a handle, which says nothing from one build to the next.
bool is_numbered_program(std::string_view name) {
  const std::size_t space = name.find(' ');
  const std::string_view word = name.substr(0, space);
  return space != std::string_view::npos && (word == "program" || word == "pipeline") &&
         name.find_first_not_of("0123456789", space + 1) == std::string_view::npos;
}

/// Null if no run kept its draws.
std::optional<std::vector<ProgramUse>> programs_of(const std::vector<const PassDigest*>& runs) {
  std::optional<std::vector<ProgramUse>> all;
  std::set<std::pair<std::string_view, std::uint64_t>> seen;
  for (const PassDigest* pass : runs) {
    if (!pass || !pass->programs) continue;
    if (!all) all.emplace();
    for (const ProgramUse& use : *pass->programs) {
      const bool by_code = use.code != 0 && is_numbered_program(use.name);
      if (seen.emplace(by_code ? std::string_view() : use.name, use.code).second) {
        all->push_back(use);
      }
    }
  }
  return all;
}

std::vector<ProgramChange> program_changes(std::vector<ProgramUse> base,
                                           std::vector<ProgramUse> head) {
  using Status = ProgramChange::Status;
  std::set<std::uint64_t> base_codes;
  std::set<std::uint64_t> shared;
  for (const ProgramUse& use : base) base_codes.insert(use.code);
  for (const ProgramUse& use : head) {
    if (use.code != 0 && base_codes.contains(use.code)) shared.insert(use.code);
  }
  const auto unchanged = [&](const ProgramUse& use) { return shared.contains(use.code); };
  std::erase_if(base, unchanged);
  std::erase_if(head, unchanged);

  std::vector<ProgramChange> changes;
  for (const ProgramUse& use : head) {
    const auto before = std::ranges::find_if(base, [&](const ProgramUse& other) {
      return is_numbered_program(use.name) ? is_numbered_program(other.name)
                                           : other.name == use.name;
    });
    if (before == base.end()) {
      changes.push_back({use.name, Status::kAdded});
      continue;
    }
    if (use.code != 0 && before->code != 0) changes.push_back({use.name, Status::kEdited});
    base.erase(before);
  }
  for (const ProgramUse& use : base) changes.push_back({use.name, Status::kRemoved});
  return changes;
}

const PassDigest* newest_of(const std::vector<const PassDigest*>& runs) {
  const auto found = std::find_if(runs.rbegin(), runs.rend(), std::identity());
  return found == runs.rend() ? nullptr : *found;
}

void conclude(MatchedPass& pass) {
  const PassDigest* before = newest_of(pass.base);
  const PassDigest* after = newest_of(pass.head);
  const PassDigest* shown = after ? after : before;
  if (!shown) return;
  pass.name = shown->name;
  if (!shown->key.empty()) pass.key = shown->key;
  if (!before || !after) {
    pass.status = after ? MatchedPass::Status::kAdded : MatchedPass::Status::kRemoved;
    return;
  }
  if (before->name != after->name) pass.base_name = before->name;
  auto base = programs_of(pass.base);
  auto head = programs_of(pass.head);
  if (base && head) pass.programs = program_changes(std::move(*base), std::move(*head));
}

}  // namespace

std::vector<std::string> aliases_of(std::vector<std::string> names,
                                    std::span<const Rename> renames) {
  std::erase(names, "");
  std::set<std::string> seen(names.begin(), names.end());
  for (std::size_t index = 0; index < names.size(); ++index) {
    for (const Rename& rename : renames) {
      if (rename.to != names[index] && rename.from != names[index]) continue;
      const std::string& other = rename.to == names[index] ? rename.from : rename.to;
      if (!other.empty() && seen.insert(other).second) names.push_back(other);
    }
  }
  return names;
}

void identify(RunDigest& run, ReferenceFrame& reference) {
  std::vector<std::string> keys = absorb(run, reference, {});
  for (std::size_t row = 0; row < keys.size(); ++row) run.passes[row].key = std::move(keys[row]);
  while (reference.entries.size() > kMostEntries) {
    reference.entries.erase(std::ranges::min_element(reference.entries, {}, &ReferenceEntry::seen));
  }
}

std::vector<MatchedPass> match_runs(std::span<const DigestRef> base,
                                    std::span<const DigestRef> head,
                                    std::span<const Rename> renames,
                                    std::span<const DigestRef> history) {
  // A reference of their own: the stored one has passes of builds that have no part in this.
  ReferenceFrame reference;
  std::map<std::string, MatchedPass> rows;
  const auto enter = [&](std::span<const DigestRef> runs, auto side) {
    for (std::size_t run = 0; run < runs.size(); ++run) {
      const std::vector<std::string> keys = absorb(*runs[run], reference, renames);
      for (std::size_t row = 0; row < keys.size(); ++row) {
        (rows[keys[row]].*side).resize(runs.size());
        (rows[keys[row]].*side)[run] = &runs[run]->passes[row];
      }
    }
  };
  enter(base, &MatchedPass::base);
  enter(head, &MatchedPass::head);

  std::vector<MatchedPass> passes;
  for (const ReferenceEntry& entry : reference.entries) {
    MatchedPass& pass = passes.emplace_back(std::move(rows[entry.key]));
    pass.key = entry.key;
    pass.base.resize(base.size());
    pass.head.resize(head.size());
    pass.history.resize(history.size());
    conclude(pass);
  }
  for (std::size_t run = 0; run < history.size(); ++run) {
    const Pairing pairing(*history[run], reference, renames);
    for (std::size_t row = 0; row < pairing.partners().size(); ++row) {
      const std::size_t column = pairing.partners()[row];
      if (column != kNoPartner) passes[column].history[run] = &history[run]->passes[row];
    }
  }
  std::set<std::string> keys;
  for (const bool removed : {false, true}) {
    for (MatchedPass& pass : passes) {
      if (removed == (pass.status == MatchedPass::Status::kRemoved)) {
        pass.key = claim_key(pass.key, keys);
      }
    }
  }
  return passes;
}

}  // namespace framescope::analysis
