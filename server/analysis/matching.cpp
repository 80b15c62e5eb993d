// Keeps a reference frame up to date as runs are paired with it, and makes a comparison's rows.
#include "analysis/matching.h"

#include <algorithm>
#include <set>

#include "analysis/pairing.h"

namespace framescope::analysis {
namespace {

constexpr std::size_t kMostEntries = 4096;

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

bool look_the_same(const PassTraits& a, const PassTraits& b) {
  const auto look = [](const PassTraits& traits) {
    return std::tie(traits.target_label, traits.formats, traits.sources, traits.readers,
                    traits.codes);
  };
  return look(a) == look(b) && a.vertices <= 2 * b.vertices && b.vertices <= 2 * a.vertices;
}

void remember_look(const ReferenceEntry& entry, const PassTraits& now, ReferenceFrame& reference) {
  constexpr std::size_t kMostLooks = 4;
  if (look_the_same(entry.traits, now)) return;
  std::vector<PassTraits>& looks = reference.earlier[entry.key];
  std::erase_if(looks, [&](const PassTraits& look) { return look_the_same(look, now); });
  if (looks.size() == kMostLooks) looks.erase(looks.begin());
  looks.push_back(entry.traits);
}

/// Brings the reference up to date with the run. Returns the key there of each of the run's passes.
std::vector<std::string> absorb(const RunDigest& run, ReferenceFrame& reference,
                                std::span<const Rename> renames) {
  if (run.passes.empty()) return {};
  const std::vector<std::size_t> partners = pair_passes(run, reference, renames);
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
    if (!known) continue;
    remember_look(reference.entries[partners[row]], pass.traits, reference);
    keep_absent_from(partners[row] + 1);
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

void identify(RunDigest& run, ReferenceFrame& reference) {
  std::vector<std::string> keys = absorb(run, reference, {});
  for (std::size_t row = 0; row < keys.size(); ++row) run.passes[row].key = std::move(keys[row]);
  while (reference.entries.size() > kMostEntries) {
    const auto stalest = std::ranges::min_element(reference.entries, {}, &ReferenceEntry::seen);
    reference.earlier.erase(stalest->key);
    reference.entries.erase(stalest);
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
    const std::vector<std::size_t> partners = pair_passes(*history[run], reference, renames);
    for (std::size_t row = 0; row < partners.size(); ++row) {
      const std::size_t column = partners[row];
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
