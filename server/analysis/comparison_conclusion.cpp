// From the verdicts on single times, counts and budgets to the comparison's, with its summary.
#include <algorithm>

#include "analysis/comparison_parts.h"

namespace framescope::analysis::gate {
namespace {

constexpr std::size_t kMostListed = 3;
constexpr std::size_t kMostNeeds = 50;
constexpr int kPracticalRuns = 50;

/// Calls `visit` with each time of a case and its name, the passes first.
void each_time(const CaseResult& result, const auto& visit) {
  for (const PassChange& pass : result.passes) visit(pass, pass.name);
  for (std::size_t figure = 0; figure < kFrameFigures.size(); ++figure) {
    visit(result.frame[figure], std::string(kFrameFigures[figure].name));
  }
}

std::string budget_text(const BudgetRule& rule, const std::optional<std::string>& pass) {
  return rule.metric + (pass ? " of \"" + *pass + "\"" : "");
}

std::string metric_name(const CaseResult& result, const std::string& id) {
  for (const FrameFigure& figure : kFrameFigures) {
    if (figure.id == id) return std::string(figure.name);
  }
  for (const CountChange& count : result.counts) {
    if (count.kind.id == id) return count.kind.name;
  }
  return id;
}

std::string scope_text(const CaseScope& scope) {
  return (scope.scenario ? " in the scenario \"" + *scope.scenario + "\"" : "") +
         (scope.device ? " on the device \"" + *scope.device + "\"" : "");
}

std::string runs_text(int runs) {
  return (runs < kMostRunsNeeded ? "About " : "Over ") + std::to_string(runs) + " runs a side";
}

void list_needs(CaseResult& result, const GateRules& rules) {
  result.needs = result.obstacles;
  std::vector<std::string> suspects;
  std::vector<std::string> noisy;
  std::vector<std::string> drifted;
  std::vector<std::string> untimed;
  int suspect_runs = 0;
  int runs = 0;
  each_time(result, [&](const TimeChange& time, const std::string& name) {
    if (!time.counts_as(Verdict::kInconclusive)) return;
    if (!time.runs_needed) {
      (time.blurred_by_drift ? drifted : untimed).push_back(name);
    } else if (time.looks_slower()) {
      suspects.push_back(name);
      suspect_runs = std::max(suspect_runs, *time.runs_needed);
    } else {
      noisy.push_back(name);
      runs = std::max(runs, *time.runs_needed);
    }
  });
  if (!suspects.empty()) {
    result.needs.push_back(runs_text(suspect_runs) + " would show whether the slowdown of " +
                           list_text(suspects) + " is real.");
  }
  if (!drifted.empty()) {
    result.needs.push_back("To tell the build from the machine for " + list_text(drifted) +
                           ", interleave the two builds' runs on a quiet machine.");
  }
  if (!noisy.empty()) {
    result.needs.push_back((runs <= kPracticalRuns ? runs_text(runs) + ", a" : "A") +
                           " quieter machine or a larger threshold would settle " +
                           list_text(noisy) + ".");
  }
  if (!untimed.empty()) {
    result.needs.push_back("There are too few readings of " + list_text(untimed) +
                           ". Record again, or ignore it in the rules.");
  }
  for (const BudgetResult& budget : result.budgets) {
    if (budget.value) continue;
    result.needs.push_back("The head has no reading of " +
                           budget_text(rules.budgets[budget.rule], budget.pass) +
                           ", which has a budget.");
  }
}

void settle_case(CaseResult& result, const GateRules& rules) {
  list_needs(result, rules);
  result.verdict = result.needs.empty() ? Verdict::kNoChange : Verdict::kInconclusive;
  const auto weigh = [&](const auto& row, auto&&...) {
    for (const Verdict verdict : {Verdict::kImprovement, Verdict::kRegression}) {
      if (row.counts_as(verdict)) result.verdict = std::max(result.verdict, verdict);
    }
  };
  each_time(result, weigh);
  std::for_each(result.counts.begin(), result.counts.end(), weigh);
  for (const BudgetResult& budget : result.budgets) {
    if (budget.exceeded()) result.verdict = Verdict::kRegression;
  }
}

/// Whether a pass has one of its names, and is on both sides.
bool takes_effect(const Rename& rename, std::span<const CaseResult> cases) {
  const auto joins = [&](const PassChange& pass) {
    const auto is_called = [&](const std::string& name) {
      return name == pass.name || name == pass.key || name == pass.head_shape->pass.traits.label;
    };
    return pass.status == MatchedPass::Status::kMatched &&
           (is_called(rename.from) || is_called(rename.to));
  };
  return std::any_of(cases.begin(), cases.end(), [&](const CaseResult& result) {
    return std::any_of(result.passes.begin(), result.passes.end(), joins);
  });
}

/// A budget that applies to nothing is most likely a typo, or for a pass that was renamed.
void find_idle_rules(std::span<CaseResult> cases, const GateRules& rules, bool narrowed,
                     Conclusion& conclusion) {
  for (const PassRule& rule : rules.passes) {
    const bool used = std::any_of(cases.begin(), cases.end(), [&](const CaseResult& result) {
      return result.labels.is_in(rule.scope) &&
             std::any_of(result.passes.begin(), result.passes.end(),
                         [&](const PassChange& pass) { return pass.is_named_by(rule.pass); });
    });
    if (used) continue;
    conclusion.warnings.push_back({"unmatched", "The rule for \"" + rule.pass + "\"" +
                                                    scope_text(rule.scope) + " matches no pass."});
  }
  for (const Rename& rename : rules.renames) {
    if (takes_effect(rename, cases)) continue;
    conclusion.warnings.push_back({"unmatched", "The rename of \"" + rename.from + "\" to \"" +
                                                    rename.to + "\" joins no passes."});
  }
  std::vector<bool> checked(rules.budgets.size());
  for (const CaseResult& result : cases) {
    for (const BudgetResult& budget : result.budgets) checked[budget.rule] = true;
  }
  for (std::size_t index = 0; index < rules.budgets.size(); ++index) {
    if (checked[index]) continue;
    const BudgetRule& rule = rules.budgets[index];
    const std::string text = "The budget for " + budget_text(rule, rule.pass) +
                             scope_text(rule.scope) + " matches nothing in the head.";
    conclusion.warnings.push_back({"unmatched", text});
    const auto meant = std::find_if(cases.begin(), cases.end(), [&](const CaseResult& result) {
      return result.labels.is_in(rule.scope);
    });
    if (meant != cases.end()) {
      const Unit unit = rule.metric.ends_with("_ms")      ? Unit::kMilliseconds
                        : rule.metric.ends_with("_bytes") ? Unit::kBytes
                                                          : Unit::kCount;
      meant->budgets.push_back({index, rule.pass, unit, rule.max, std::nullopt});
    } else if (!narrowed) {
      conclusion.needs.push_back(text + " Correct it, or narrow the scenario or device.");
    }
  }
}

std::string time_finding(const std::string& name, const TimeChange& time) {
  const double ms = *time.change_ms;
  return name + (time.verdict == Verdict::kInconclusive ? " looks " : " is ") +
         (time.whole_ms ? percent_text(ms / *time.whole_ms) : ms_text(ms)) +
         (ms < 0 ? " faster" : " slower");
}

std::string count_finding(const CountChange& count) {
  return count.kind.name + (count.head < count.base ? " fell from " : " rose from ") +
         amount_text(*count.base, count.kind.unit) + " to " +
         amount_text(*count.head, count.kind.unit);
}

std::string pass_finding(const PassChange& pass) {
  if (pass.by_counts) {
    return pass.name + ": " +
           count_finding(*std::find_if(
               pass.counts.begin(), pass.counts.end(),
               [](const auto& count) { return count.verdict == Verdict::kRegression; }));
  }
  if (pass.status == MatchedPass::Status::kMatched) return time_finding(pass.name, pass);
  return pass.name + (pass.status == MatchedPass::Status::kAdded ? " is new" : " is gone") +
         (*pass.change_ms < 0 ? " and saves " : " and adds ") + ms_text(*pass.change_ms);
}

/// Each with its size in milliseconds.
using Findings = std::vector<std::pair<double, std::string>>;

std::vector<std::string> largest_first(Findings ranked) {
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  std::vector<std::string> findings;
  findings.reserve(ranked.size());
  for (auto& finding : ranked) findings.push_back(std::move(finding.second));
  return findings;
}

/// The passes that have this verdict, the largest change first; else the frame, which follows them.
std::vector<std::string> findings_of(std::span<const CaseResult> cases, const GateRules& rules,
                                     Verdict verdict) {
  Findings ranked;
  for (const CaseResult& result : cases) {
    const std::string where = cases.size() > 1 ? " (" + case_text(result.labels) + ")" : "";
    const std::size_t before = ranked.size();
    for (const PassChange& pass : result.passes) {
      if (!pass.counts_as(verdict)) continue;
      ranked.emplace_back(std::abs(pass.change_ms.value_or(0)), pass_finding(pass) + where);
    }
    for (std::size_t figure = 0; figure < kFrameFigures.size(); ++figure) {
      const TimeChange& time = result.frame[figure];
      if (ranked.size() != before || !time.counts_as(verdict)) continue;
      ranked.emplace_back(std::abs(*time.change_ms),
                          time_finding(std::string(kFrameFigures[figure].name), time) + where);
    }
    const bool named = ranked.size() != before;
    for (const CountChange& count : result.counts) {
      if (!named && count.counts_as(verdict)) ranked.emplace_back(0, count_finding(count) + where);
    }
    for (const BudgetResult& budget : result.budgets) {
      if (verdict != Verdict::kRegression || !budget.exceeded()) continue;
      ranked.emplace_back(0, (budget.pass ? *budget.pass + ": " : "") +
                                 metric_name(result, rules.budgets[budget.rule].metric) + " is " +
                                 amount_text(*budget.value, budget.unit) + " against a budget of " +
                                 amount_text(budget.max, budget.unit) + where);
    }
  }
  return largest_first(std::move(ranked));
}

/// The pass that looks slowest where nothing says how much runs differ.
std::optional<std::string> unproven_finding(std::span<const CaseResult> cases) {
  Findings suspects;
  for (const CaseResult& result : cases) {
    if (!result.lacks_only_noise) return std::nullopt;
    for (const PassChange& pass : result.passes) {
      if (pass.status == MatchedPass::Status::kMatched && !pass.ignored &&
          pass.change_ms >= pass.margin_ms) {
        suspects.emplace_back(*pass.change_ms, time_finding(pass.name, pass));
      }
    }
  }
  return suspects.empty() ? std::nullopt : std::optional(largest_first(std::move(suspects))[0]);
}

std::string summary_of(std::span<const CaseResult> cases, const GateRules& rules,
                       const Conclusion& conclusion, const std::vector<std::string>& obstacles) {
  if (conclusion.verdict == Verdict::kInconclusive) {
    bool in_doubt = false;
    Findings suspects;
    for (const CaseResult& result : cases) {
      each_time(result, [&](const TimeChange& time, const std::string& name) {
        if (!time.counts_as(Verdict::kInconclusive)) return;
        in_doubt = true;
        // The frame follows its passes, so it goes last.
        const bool of_frame =
            std::ranges::any_of(result.frame, [&](const auto& each) { return &each == &time; });
        if (time.looks_slower())
          suspects.emplace_back(of_frame ? 0 : *time.change_ms, time_finding(name, time));
      });
    }
    if (obstacles.empty() && !suspects.empty()) {
      return list_text(largest_first(suspects)) + ", but that may be the machine";
    }
    if (obstacles.empty() && in_doubt) return "A slowdown is neither shown nor ruled out";
    if (const std::optional<std::string> finding = unproven_finding(cases)) {
      return *finding + ", but one run a side cannot show that";
    }
    // Its last sentence is the remedy, if it has two.
    const std::string& first = obstacles.empty() ? conclusion.needs[0] : obstacles[0];
    return first.substr(0, std::min(first.rfind(". "), first.size() - 1));
  }
  if (conclusion.verdict != Verdict::kNoChange) {
    return list_text(findings_of(cases, rules, conclusion.verdict));
  }
  bool accepted = false;
  const auto note = [&](const auto& row, auto&&...) { accepted = accepted || row.accepted; };
  for (const CaseResult& result : cases) {
    each_time(result, note);
    std::for_each(result.counts.begin(), result.counts.end(), note);
  }
  return accepted ? "Nothing is slower but what was accepted"
                  : "Nothing is slower by enough to matter";
}

}  // namespace

std::string list_text(std::span<const std::string> items) {
  const std::size_t shown = items.size() > kMostListed + 1 ? kMostListed : items.size();
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) {
    text += (i == 0 ? "" : i + 1 == items.size() ? " and " : ", ") + items[i];
  }
  return shown < items.size() ? text + " and " + std::to_string(items.size() - shown) + " more"
                              : text;
}

std::string case_text(const CaseLabels& labels) {
  return labels.scenario.value_or(labels.app) + (labels.device ? " on " + *labels.device : "");
}

Conclusion conclude(std::span<CaseResult> cases, const GateRules& rules,
                    std::vector<std::string> obstacles, bool narrowed) {
  Conclusion conclusion;
  if (cases.empty() && obstacles.empty()) {
    obstacles.emplace_back("Neither side has any frames. Check that the program drew.");
  }
  conclusion.needs = obstacles;
  if (!cases.empty()) find_idle_rules(cases, rules, narrowed, conclusion);
  if (!conclusion.needs.empty()) conclusion.verdict = Verdict::kInconclusive;
  // With a side that names nothing, each case would only say so again.
  const bool repeat_cases = obstacles.empty();
  for (CaseResult& result : cases) {
    settle_case(result, rules);
    conclusion.verdict = std::max(conclusion.verdict, result.verdict);
    const std::string where = cases.size() > 1 ? case_text(result.labels) + ": " : "";
    for (const std::string& need : result.needs) {
      if (repeat_cases && conclusion.needs.size() < kMostNeeds) {
        conclusion.needs.push_back(where + need);
      }
    }
    for (const std::string& obstacle : result.obstacles) obstacles.push_back(where + obstacle);
  }
  conclusion.summary = summary_of(cases, rules, conclusion, obstacles);
  if (conclusion.verdict != Verdict::kInconclusive) conclusion.needs.clear();
  return conclusion;
}

}  // namespace framescope::analysis::gate
