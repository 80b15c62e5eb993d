// Passes pair up in five rounds, each among those that are left: by a label that is unique on both
// sides; by a declared rename; where two are far more alike than either is to any other; in order,
// as a diff aligns lines; and last, those that are plainly the same and have moved.
#include "analysis/pairing.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace framescope::analysis {
namespace {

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

double resemblance(const PassTraits& a, const PassTraits& b) {
  return target_points(a, b) + drawing_points(a, b) + program_points(a, b);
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

/// The same work, whatever reads it.
bool are_copies(const PassTraits& a, const PassTraits& b) {
  const auto work = [](const PassTraits& of) {
    return std::tie(of.kind, of.label, of.target_label, of.formats, of.level, of.layer, of.scale,
                    of.sources, of.draws, of.vertices, of.codes);
  };
  return work(a) == work(b);
}

/// The copies of a repeated block differ only in what reads the last, so one side's last resembles
/// the other's. If the passes between `previous` and `chosen` are more such copies, this is the
/// first of them, which keeps a block whole and leaves the last ones over. Else it is `chosen`.
std::size_t first_copy(const auto& passes, std::size_t previous, std::size_t chosen) {
  const bool repeats = are_copies(passes[previous + 1].traits, passes[chosen].traits) &&
                       are_copies(passes[previous].traits, passes[chosen - 1].traits);
  return repeats ? previous + 1 : chosen;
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
    score(reference);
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

  void score(const ReferenceFrame& reference) {
    std::vector<std::uint64_t> identities;
    identities.reserve(rows_.size());
    for (const PassDigest& pass : rows_) identities.push_back(identity_of(pass.traits));
    points_.resize(rows_.size() * columns_.size());
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (taken_[column]) continue;
      const ReferenceEntry& entry = columns_[column];
      const std::uint64_t identity = identity_of(entry.traits);
      std::span<const PassTraits> looks;
      if (const auto found = reference.earlier.find(entry.key); found != reference.earlier.end()) {
        looks = found->second;
      }
      for (std::size_t row = 0; row < rows_.size(); ++row) {
        if (partners_[row] != kNoPartner || identities[row] != identity) continue;
        const PassTraits& pass = rows_[row].traits;
        double sum = resemblance(pass, entry.traits);
        for (const PassTraits& look : looks) sum = std::max(sum, resemblance(pass, look));
        if (has_label(pass)) sum = std::max(sum + kPlainlyAlike, 1.0);
        if (sum > 0 && entry.seen == reference.runs) sum += 0.25;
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
    std::optional<std::pair<std::size_t, std::size_t>> last;
    for (std::size_t r = 0, c = 0; r < rows_.size() && c < columns_.size();) {
      if (gain(r, c) > 0 && best(r, c) == best(r + 1, c + 1) + gain(r, c)) {
        std::pair pair(r++, c++);
        if (last) {
          const std::pair early(first_copy(rows_, last->first, pair.first),
                                first_copy(columns_, last->second, pair.second));
          if (partners_[pair.first] == kNoPartner && points(early.first, early.second) > 0)
            pair = early;
        }
        join(pair.first, pair.second);
        last = pair;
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

std::vector<std::size_t> pair_passes(const RunDigest& run, const ReferenceFrame& reference,
                                     std::span<const Rename> renames) {
  return Pairing(run, reference, renames).partners();
}

}  // namespace framescope::analysis
