// Compares two draws' lists of one facet: quickly for a verdict, or entry by entry.
#pragma once

#include "analysis/capture_diff_facets.h"

namespace framescope::analysis::diff {

struct FacetVerdict {
  Likeness likeness{};
  /// It differs in something that no pass wrote.
  bool own = false;
};

/// Only lists with something unknown in them take any of `work`.
FacetVerdict judge_entries(const Entries& base, const Entries& head, Work& work);

struct EntryDiff {
  /// Into the lists that were compared. Null on the side that lacks it.
  const Caption* base = nullptr;
  const Caption* head = nullptr;
  Likeness likeness{};
  bool unused = false;
  /// Where both have values: how many elements differ.
  std::optional<std::uint64_t> differing;
  /// The first few that differ, or else the first.
  std::vector<std::uint64_t> elements;
};

struct FacetDiff {
  Likeness likeness{};
  std::vector<EntryDiff> entries;
  std::size_t left_out = 0;
};

/// Both have captions. The entries are in the head's order, then those that only the base has.
FacetDiff diff_entries(const Entries& base, const Entries& head);

/// An element's numbers, column by column. None past the last.
std::optional<std::vector<double>> numbers_of(const Values& values, std::uint64_t element);

}  // namespace framescope::analysis::diff
