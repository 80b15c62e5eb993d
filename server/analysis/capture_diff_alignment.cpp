// Items with a unique identity are paired first, and the longest run of those that is in order
// anchors the rest. Between anchors, pairs are chosen for the highest total score, in a band around
// the diagonal. What is then left over has moved if it is unchanged, or is part of a run that is
// alike. Last, the fewest pairs that explain the two orders are called moved.
#include "analysis/capture_diff_alignment.h"

#include <algorithm>
#include <unordered_map>

namespace framescope::analysis::diff {
namespace {

struct IndexPair {
  std::uint32_t base = 0;
  std::uint32_t head = 0;
};
using IndexPairs = std::vector<IndexPair>;
using IndexSpan = std::span<const std::uint32_t>;

constexpr std::uint32_t kAlone = UINT32_MAX;
/// Fewer changed items than this, alike by chance, are not taken for a block that moved.
constexpr std::size_t kLeastMovedRun = 3;

/// The longest subsequence of `pairs`, which are in the head's order, that is in the base's too.
IndexPairs in_both_orders(const IndexPairs& pairs) {
  std::vector<std::uint32_t> ends;
  std::vector<std::uint32_t> previous(pairs.size());
  for (std::uint32_t at = 0; at < pairs.size(); ++at) {
    const auto place = std::partition_point(ends.begin(), ends.end(), [&](std::uint32_t end) {
      return pairs[end].base < pairs[at].base;
    });
    previous[at] = place == ends.begin() ? kAlone : *std::prev(place);
    if (place == ends.end()) {
      ends.push_back(at);
    } else {
      *place = at;
    }
  }
  IndexPairs run;
  for (std::uint32_t at = ends.empty() ? kAlone : ends.back(); at != kAlone; at = previous[at]) {
    run.push_back(pairs[at]);
  }
  std::reverse(run.begin(), run.end());
  return run;
}

/// The pairs, in order, with the highest total score. Of equal choices, it pairs the earliest.
IndexPairs best_in_band(IndexSpan base, IndexSpan head, const Score& score, std::size_t band) {
  if (base.empty() || head.empty()) return {};
  // With the longer list down the rows, the band moves by one column at most from row to row.
  const bool base_down = base.size() >= head.size();
  const std::size_t rows = std::max(base.size(), head.size());
  const std::size_t columns = std::min(base.size(), head.size());
  const std::size_t width = std::min(columns, band);
  const auto start = [&](std::size_t row) {
    return std::clamp(row * columns / rows, width / 2, columns - width + width / 2) - width / 2;
  };
  const auto pair_at = [&](std::size_t row, std::size_t column) {
    return base_down ? IndexPair{base[row], head[column]} : IndexPair{base[column], head[row]};
  };

  enum class Way : std::uint8_t { kPair, kDown, kRight };
  std::vector<Way> ways(rows * width);
  // The best total from each column on, for the row below. A column that the band has left keeps
  // the total of the last row that had it, and one that it has just reached takes its neighbour's.
  std::vector<std::uint32_t> totals(columns + 1);
  for (std::size_t row = rows; row-- > 0;) {
    const std::size_t first = start(row);
    totals[first] = std::max(totals[first], totals[first + 1]);
    std::uint32_t diagonal = totals[first + width];
    for (std::size_t column = first + width; column-- > first;) {
      const IndexPair pair = pair_at(row, column);
      const std::uint32_t alike = score(pair.base, pair.head);
      const std::uint32_t down = totals[column];
      const std::uint32_t right = column + 1 < first + width ? totals[column + 1] : 0;
      const bool pairs = alike != 0 && diagonal + alike >= std::max(down, right);
      ways[row * width + column - first] = pairs           ? Way::kPair
                                           : down >= right ? Way::kDown
                                                           : Way::kRight;
      totals[column] = pairs ? diagonal + alike : std::max(down, right);
      diagonal = down;
    }
  }

  IndexPairs pairs;
  for (std::size_t row = 0, column = 0; row < rows && column < columns;) {
    const std::size_t first = start(row);
    column = std::max(column, first);
    const Way way = column < first + width ? ways[row * width + column - first] : Way::kDown;
    if (way == Way::kPair) pairs.push_back(pair_at(row, column));
    if (way != Way::kRight) ++row;
    if (way != Way::kDown) ++column;
  }
  return pairs;
}

class Aligner {
 public:
  Aligner(std::span<const Item> base, std::span<const Item> head, const Score& score,
          std::size_t band)
      : base_(base),
        head_(head),
        score_(score),
        band_(band),
        head_of_(base.size(), kAlone),
        base_of_(head.size(), kAlone) {}

  void pair_identities(std::size_t tier) {
    struct Uses {
      std::uint32_t in_base = 0;
      std::uint32_t in_head = 0;
      std::uint32_t base = 0;
    };
    std::unordered_map<std::uint64_t, Uses> all;
    for (std::uint32_t base = 0; base < base_.size(); ++base) {
      Uses& uses = all[base_[base].identities[tier]];
      ++uses.in_base;
      uses.base = base;
    }
    for (const Item& item : head_) ++all[item.identities[tier]].in_head;
    for (std::uint32_t head = 0; head < head_.size(); ++head) {
      const std::uint64_t identity = head_[head].identities[tier];
      const Uses& uses = all[identity];
      if (identity != 0 && uses.in_base == 1 && uses.in_head == 1) join({uses.base, head});
    }
  }

  void fill_between_anchors() {
    IndexPair from;
    for (const IndexPair anchor : anchors()) {
      const std::vector<std::uint32_t> base = alone(head_of_, from.base, anchor.base);
      const std::vector<std::uint32_t> head = alone(base_of_, from.head, anchor.head);
      fill(base, head);
      from = {anchor.base + 1, anchor.head + 1};
    }
  }

  void pair_moved_runs() {
    const IndexPairs pairs = best_in_band(alone(head_of_, 0, base_.size()),
                                          alone(base_of_, 0, head_.size()), score_, band_);
    for (auto begin = pairs.begin(); begin != pairs.end();) {
      auto end = std::adjacent_find(begin, pairs.end(), [](IndexPair a, IndexPair b) {
        return a.base + 1 != b.base || a.head + 1 != b.head;
      });
      if (end != pairs.end()) ++end;
      const std::span<const IndexPair> run(begin, end);
      if (run.size() >= kLeastMovedRun) {
        for (const IndexPair pair : run) join(pair);
      }
      begin = end;
    }
  }

  void pair_unchanged() {
    std::unordered_map<std::uint64_t, std::vector<std::uint32_t>> waiting;
    for (auto base = static_cast<std::uint32_t>(base_.size()); base-- > 0;) {
      if (head_of_[base] == kAlone) waiting[base_[base].content].push_back(base);
    }
    for (const std::uint32_t head : alone(base_of_, 0, head_.size())) {
      std::vector<std::uint32_t>& alike = waiting[head_[head].content];
      if (!alike.empty() && join({alike.back(), head})) alike.pop_back();
    }
  }

  [[nodiscard]] std::vector<Row> rows() const {
    std::vector<Row> rows;
    IndexPair at;
    for (const IndexPair anchor : anchors()) {
      for (; at.base < anchor.base; ++at.base) {
        const std::uint32_t head = head_of_[at.base];
        rows.push_back(head == kAlone ? Row{at.base, std::nullopt}
                                      : Row{at.base, head, Move::kFrom});
      }
      for (; at.head < anchor.head; ++at.head) {
        const std::uint32_t base = base_of_[at.head];
        rows.push_back(base == kAlone ? Row{std::nullopt, at.head} : Row{base, at.head, Move::kTo});
      }
      if (at.base < base_.size()) rows.push_back({at.base++, at.head++});
    }
    return rows;
  }

 private:
  static std::vector<std::uint32_t> alone(const std::vector<std::uint32_t>& partners,
                                          std::uint32_t from, std::size_t to) {
    std::vector<std::uint32_t> indexes;
    for (; from < to; ++from) {
      if (partners[from] == kAlone) indexes.push_back(from);
    }
    return indexes;
  }

  /// The pairs that stay in place, and then the ends of the lists.
  [[nodiscard]] IndexPairs anchors() const {
    IndexPairs pairs;
    for (std::uint32_t head = 0; head < head_.size(); ++head) {
      if (base_of_[head] != kAlone) pairs.push_back({base_of_[head], head});
    }
    pairs = in_both_orders(pairs);
    pairs.push_back(
        {static_cast<std::uint32_t>(base_.size()), static_cast<std::uint32_t>(head_.size())});
    return pairs;
  }

  bool join(IndexPair pair) {
    if (head_of_[pair.base] != kAlone || base_of_[pair.head] != kAlone ||
        score_(pair.base, pair.head) == 0) {
      return false;
    }
    head_of_[pair.base] = pair.head;
    base_of_[pair.head] = pair.base;
    return true;
  }

  void fill(IndexSpan base, IndexSpan head) {
    const auto joins_unchanged = [&](IndexPair pair) {
      return base_[pair.base].content == head_[pair.head].content && join(pair);
    };
    while (!base.empty() && !head.empty() && joins_unchanged({base.front(), head.front()})) {
      base = base.subspan(1);
      head = head.subspan(1);
    }
    while (!base.empty() && !head.empty() && joins_unchanged({base.back(), head.back()})) {
      base = base.first(base.size() - 1);
      head = head.first(head.size() - 1);
    }
    for (const IndexPair pair : best_in_band(base, head, score_, band_)) join(pair);
  }

  std::span<const Item> base_;
  std::span<const Item> head_;
  const Score& score_;
  std::size_t band_;
  std::vector<std::uint32_t> head_of_;
  std::vector<std::uint32_t> base_of_;
};

}  // namespace

std::size_t band_for(std::size_t items) {
  constexpr std::size_t kCells = 1U << 24;
  constexpr std::size_t kLeastBand = 64;
  return std::max(kLeastBand, kCells / (items + 1));
}

std::vector<Row> align(std::span<const Item> base, std::span<const Item> head, const Score& score,
                       std::size_t band) {
  Aligner aligner(base, head, score, band);
  for (std::size_t tier = 0; tier < Item().identities.size(); ++tier) aligner.pair_identities(tier);
  aligner.fill_between_anchors();
  aligner.pair_moved_runs();
  aligner.pair_unchanged();
  return aligner.rows();
}

}  // namespace framescope::analysis::diff
