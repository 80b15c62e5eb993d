// What a comparison does without statistics: exact counts, and budgets.
#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/comparison_parts.h"

namespace framescope::analysis::gate {
namespace {

constexpr double kDefaultCountThreshold = 0.05;
/// A smaller change in bytes never matters, however few there were.
constexpr double kFloorBytes = 4096;
/// Counts this close are the same work, seen over slightly different frames.
constexpr double kSameWork = 0.02;
/// The others only explain.
constexpr std::string_view kGatedCounts[] = {"draws",         "vertices",     "dispatches",
                                             "target_pixels", "upload_bytes", "memory_bytes"};

/// A frame's or a pass's, for each run that has it.
using SideAmounts = std::vector<const Amounts*>;

SideAmounts amounts_of(const SideRuns& side) {
  SideAmounts amounts;
  for (const DigestRef& run : side.digests) amounts.push_back(&run->counts);
  return amounts;
}

SideAmounts amounts_of(std::span<const PassDigest* const> side) {
  SideAmounts amounts;
  for (const PassDigest* pass : side) {
    if (pass) amounts.push_back(&pass->counts);
  }
  return amounts;
}

/// Rising.
std::vector<double> count_in_runs(const SideAmounts& side, std::string_view id,
                                  double Amount::*which = &Amount::median) {
  std::vector<double> values;
  for (const Amounts* amounts : side) {
    const auto found = amounts->find(id);
    if (found != amounts->end()) values.push_back(found->second.*which);
  }
  std::sort(values.begin(), values.end());
  return values;
}

std::optional<double> median_count(const SideAmounts& side, std::string_view id) {
  const std::vector<double> values = count_in_runs(side, id);
  return values.empty() ? std::nullopt : std::optional(values[(values.size() - 1) / 2]);
}

std::vector<CountChange> count_changes(std::span<const CountKind> kinds, const SideAmounts& base,
                                       const SideAmounts& head) {
  std::vector<CountChange> changes;
  for (const CountKind& kind : kinds) {
    CountChange change{kind, median_count(base, kind.id), median_count(head, kind.id), {}, {}};
    if (change.base || change.head) changes.push_back(std::move(change));
  }
  return changes;
}

/// It takes every run of one side to be beyond every run of the other, as a scene may vary.
Verdict count_verdict(const CountChange& count, const SideAmounts& base, const SideAmounts& head,
                      double threshold, double excused = 0) {
  const std::vector<double> before = count_in_runs(base, count.kind.id);
  const std::vector<double> after = count_in_runs(head, count.kind.id);
  const double change = *count.head - *count.base - excused;
  const double floor = count.kind.unit == Unit::kBytes ? kFloorBytes : 0;
  if (std::abs(change) < std::max(threshold * *count.base, floor)) return Verdict::kNoChange;
  if (after.front() - excused > before.back()) return Verdict::kRegression;
  return after.back() < before.front() ? Verdict::kImprovement : Verdict::kNoChange;
}

bool can_be_gated(const CountChange& count) {
  return count.base && count.head &&
         std::find(std::begin(kGatedCounts), std::end(kGatedCounts), count.kind.id) !=
             std::end(kGatedCounts);
}

void gate_pass_counts(CaseWork& work, std::size_t index, double threshold) {
  PassChange& pass = work.result.passes[index];
  const SideAmounts base = amounts_of(work.matched[index].base);
  const SideAmounts head = amounts_of(work.matched[index].head);
  for (CountChange& count : pass.counts) {
    if (!can_be_gated(count)) continue;
    count.verdict = count_verdict(count, base, head, threshold);
    if (count.verdict != Verdict::kRegression) continue;
    count.accepted = pass.acceptance ? pass.acceptance : work.accepted_whole;
    if (pass.verdict == Verdict::kRegression) continue;
    pass.verdict = Verdict::kRegression;
    pass.reason = count.kind.name + " rose from " + amount_text(*count.base, count.kind.unit) +
                  " to " + amount_text(*count.head, count.kind.unit) + ".";
    pass.gated = true;
    pass.by_counts = true;
    pass.accepted = count.accepted;
    pass.runs_needed.reset();
  }
}

void gate_frame_count(CaseWork& work, CountChange& count, double threshold) {
  const SideAmounts base = amounts_of(work.input.base);
  const SideAmounts head = amounts_of(work.input.head);
  count.verdict = count_verdict(count, base, head, threshold);
  if (count.verdict != Verdict::kRegression) return;

  double excused = 0;
  AcceptedBy acceptance;
  for (const PassChange& pass : work.result.passes) {
    if (!pass.acceptance && !pass.ignored) continue;
    for (const CountChange& own : pass.counts) {
      if (own.kind.id != count.kind.id || own.head <= own.base) continue;
      excused += *own.head - own.base.value_or(0);
      if (pass.acceptance) acceptance = pass.acceptance;
    }
  }
  if (count_verdict(count, base, head, threshold, excused) == Verdict::kRegression) {
    count.accepted = work.accepted_whole;
  } else if (acceptance) {
    count.accepted = acceptance;
  } else {
    count.verdict.reset();
  }
}

/// Memory is held to its budget at its peak, and other counts in the usual frame.
void measure_count(BudgetResult& budget, std::span<const CountKind> kinds, const SideAmounts& head,
                   const std::string& id) {
  const auto kind =
      std::find_if(kinds.begin(), kinds.end(), [&](const auto& each) { return each.id == id; });
  budget.unit = kind == kinds.end() ? Unit::kCount : kind->unit;
  if (!id.starts_with("memory")) {
    budget.value = median_count(head, id);
  } else if (const auto peaks = count_in_runs(head, id, &Amount::max); !peaks.empty()) {
    budget.value = peaks.back();
  }
}

}  // namespace

void list_counts(CaseWork& work) {
  const SideAmounts base = amounts_of(work.input.base);
  const SideAmounts head = amounts_of(work.input.head);
  std::vector<CountKind> kinds(frame_count_kinds().begin(), frame_count_kinds().end());
  std::set<std::string> counters;
  for (const SideAmounts* side : {&base, &head}) {
    for (const Amounts* amounts : *side) {
      for (const auto& amount : *amounts) {
        if (amount.first.starts_with(kCounterPrefix)) counters.insert(amount.first);
      }
    }
  }
  for (const std::string& id : counters) kinds.push_back({id, id.substr(kCounterPrefix.size())});
  work.result.counts = count_changes(kinds, base, head);
  for (std::size_t pass = 0; pass < work.matched.size(); ++pass) {
    work.result.passes[pass].counts =
        count_changes(pass_count_kinds(), amounts_of(work.matched[pass].base),
                      amounts_of(work.matched[pass].head));
  }
}

bool does_same_work(const PassChange& pass) {
  return pass.status == MatchedPass::Status::kMatched && pass.programs.empty() &&
         std::all_of(pass.counts.begin(), pass.counts.end(), [](const CountChange& count) {
           return !count.base || !count.head ||
                  std::abs(*count.head - *count.base) <= kSameWork * *count.base;
         });
}

void gate_counts(CaseWork& work) {
  const double threshold = work.rules.count_threshold.value_or(kDefaultCountThreshold);
  for (std::size_t pass = 0; pass < work.matched.size(); ++pass) {
    if (!work.result.passes[pass].ignored) gate_pass_counts(work, pass, threshold);
  }
  for (CountChange& count : work.result.counts) {
    if (can_be_gated(count)) gate_frame_count(work, count, threshold);
  }
}

void check_budgets(CaseWork& work) {
  const SideRuns& head = work.input.head;
  if (head.digests.empty()) return;
  for (std::size_t index = 0; index < work.rules.budgets.size(); ++index) {
    const BudgetRule& rule = work.rules.budgets[index];
    if (!work.input.labels.is_in(rule.scope)) continue;
    const BudgetResult blank{index, {}, Unit::kMilliseconds, rule.max, {}};
    if (!rule.pass) {
      BudgetResult& budget = work.result.budgets.emplace_back(blank);
      const auto* figure = std::find_if(kFrameFigures.begin(), kFrameFigures.end(),
                                        [&](const auto& each) { return each.id == rule.metric; });
      if (figure != kFrameFigures.end()) {
        budget.value = typical_ms(frame_times(head.digests, *figure));
      } else {
        measure_count(budget, frame_count_kinds(), amounts_of(head), rule.metric);
      }
      continue;
    }
    for (std::size_t place = 0; place < work.matched.size(); ++place) {
      const PassChange& pass = work.result.passes[place];
      if (!pass.head_shape || !pass.is_named_by(rule.pass)) continue;
      BudgetResult& budget = work.result.budgets.emplace_back(blank);
      budget.pass = pass.name;
      const std::vector<const PassDigest*>& runs = work.matched[place].head;
      if (rule.metric == "gpu_ms" || rule.metric == "cpu_ms") {
        budget.value = typical_ms(pass_times(head.digests, runs, rule.metric == "gpu_ms"));
      } else {
        measure_count(budget, pass_count_kinds(), amounts_of(runs), rule.metric);
      }
    }
  }
}

std::vector<std::string> budget_metrics(bool of_pass) {
  std::vector<std::string> metrics;
  for (const FrameFigure& figure : kFrameFigures) {
    if (!of_pass || !figure.id.starts_with("frame")) metrics.emplace_back(figure.id);
  }
  for (const CountKind& kind : of_pass ? pass_count_kinds() : frame_count_kinds()) {
    metrics.push_back(kind.id);
  }
  return metrics;
}

std::string amount_text(double amount, Unit unit) {
  constexpr double kMiB = 1 << 20;
  if (unit == Unit::kMilliseconds) return ms_text(amount);
  if (unit == Unit::kBytes && amount >= kMiB) return decimal_text(amount / kMiB, 2) + " MiB";
  if (unit == Unit::kBytes && amount >= 1024) return decimal_text(amount / 1024, 1) + " KiB";
  return (amount < 0 ? "-" : "") + decimal_text(amount, 2) + (unit == Unit::kBytes ? " bytes" : "");
}

}  // namespace framescope::analysis::gate
