// Compares two sides, case by case. dashboard/client/compare-types.ts describes each field, and
// docs/comparing.md the method.
#pragma once

#include <array>

#include "analysis/matching.h"
#include "analysis/time_verdict.h"

namespace framescope::analysis::gate {

/// Whether `pattern`, in which * is any text, is `text` in any letter case. No pattern matches all.
bool matches_pattern(const std::optional<std::string>& pattern, std::string_view text);

/// Patterns that say which cases a rule is for.
struct CaseScope {
  std::optional<std::string> scenario;
  std::optional<std::string> device;
};

struct PassRule {
  std::string pass;
  CaseScope scope;
  std::optional<double> threshold;
  std::optional<double> floor_ms;
  bool ignore = false;
};

struct BudgetRule {
  std::string metric;
  double max = 0;
  std::optional<std::string> pass;
  CaseScope scope;
};

struct GateRules {
  Margin margin;
  /// If it is given, counts are gated even where times can be.
  std::optional<double> count_threshold;
  double max_lost = 0.1;
  std::vector<PassRule> passes;
  std::vector<BudgetRule> budgets;
  std::vector<Rename> renames;
};

/// The metrics that a budget may name, for the frame or for a pass. The frame's counters are too.
std::vector<std::string> budget_metrics(bool of_pass);
inline constexpr std::string_view kCounterPrefix = "counter:";

/// An intended regression of the head's build. These are names, not patterns.
struct Accepted {
  std::optional<std::string> pass;
  CaseScope scope;
};
/// An index into CaseInput::acceptances.
using AcceptedBy = std::optional<std::size_t>;

struct CaseLabels {
  std::string app;
  std::optional<std::string> scenario;
  std::optional<std::string> device;
  std::string stream;

  [[nodiscard]] bool is_in(const CaseScope& scope) const {
    return matches_pattern(scope.scenario, scenario.value_or("")) &&
           matches_pattern(scope.device, device.value_or(""));
  }
};

struct SideRuns {
  std::vector<DigestRef> digests;
  /// When each began, in seconds from any one moment.
  std::vector<double> started_s;
};

struct CaseInput {
  CaseLabels labels;
  /// Either may be empty.
  SideRuns base;
  SideRuns head;
  /// Other runs of the case. They are needed only where a side has one run.
  std::vector<DigestRef> history;
  std::vector<PastRun> past;
  std::vector<Rename> renames;
  std::vector<Accepted> acceptances;
  /// Both sides are the same recordings.
  bool same_runs = false;
  /// How many cases the comparison has with both sides.
  std::size_t cases = 1;
  /// Keeps each time's percentiles.
  bool detail = false;
};

struct Warning {
  /// One of those that compare-types.ts lists.
  std::string_view kind;
  std::string text;
};

struct TimeStats {
  RunTimes runs;
  double p25 = 0;
  double p50 = 0;
  double p95 = 0;
  double p99 = 0;
  std::vector<double> distribution;
};

struct TimeChange : TimeVerdict {
  bool gated = true;
  AcceptedBy accepted;
  /// Its figures are of the runs' medians, as their means were too noisy.
  bool by_median = false;
  std::optional<TimeStats> base_stats;
  std::optional<TimeStats> head_stats;

  [[nodiscard]] bool counts_as(Verdict wanted) const {
    return gated && !accepted && verdict == wanted;
  }
};

struct FrameFigure {
  std::string_view id;
  std::string_view name;
  std::optional<Figure> RunDigest::*figure;
  Estimate Figure::*estimate;
  /// For a percentile, how many frames a run needs for ten of them to lie beyond it.
  std::int64_t fewest_frames = 0;

  [[nodiscard]] bool is_tail() const { return fewest_frames != 0; }
};

inline constexpr std::array<FrameFigure, 5> kFrameFigures{{
    {"frame_ms", "Frame time", &RunDigest::frame, &Figure::mean},
    {"cpu_ms", "CPU time", &RunDigest::cpu, &Figure::mean},
    {"gpu_ms", "GPU time", &RunDigest::gpu, &Figure::mean},
    {"frame_p95_ms", "Frame time, 95th percentile", &RunDigest::frame, &Figure::p95, 200},
    {"frame_p99_ms", "Frame time, 99th percentile", &RunDigest::frame, &Figure::p99, 1000},
}};

struct CountChange {
  CountKind kind;
  std::optional<double> base;
  std::optional<double> head;
  std::optional<Verdict> verdict;
  AcceptedBy accepted;

  [[nodiscard]] bool counts_as(Verdict wanted) const { return !accepted && verdict == wanted; }
};

struct PassSighting {
  /// Without its times, counts and programs.
  PassDigest pass;
  /// Which of the side's runs it is from.
  std::size_t run = 0;
};

struct PassChange : TimeChange {
  std::string key;
  std::string name;
  std::optional<std::string> base_name;
  MatchedPass::Status status{};
  bool on_gpu = true;
  std::optional<PassSighting> base_shape;
  std::optional<PassSighting> head_shape;
  std::vector<CountChange> counts;
  std::vector<ProgramChange> programs;
  /// Its verdict is that of one of its counts.
  bool by_counts = false;
  /// What the rules and acceptances say of it.
  Margin margin;
  bool ignored = false;
  AcceptedBy acceptance;

  [[nodiscard]] bool is_named_by(const std::optional<std::string>& pattern) const {
    return matches_pattern(pattern, name) || matches_pattern(pattern, key);
  }
};

struct BudgetResult {
  /// An index into GateRules::budgets.
  std::size_t rule = 0;
  std::optional<std::string> pass;
  Unit unit{};
  double max = 0;
  std::optional<double> value;

  [[nodiscard]] bool exceeded() const { return value && *value > max * (1 + 1e-9); }
};

enum class NoiseSource { kRuns, kHistory, kNone };

struct CaseResult {
  CaseLabels labels;
  Verdict verdict = Verdict::kNoChange;
  /// Sentences on why its times cannot be gated, or not all of them, and what to do.
  std::vector<std::string> obstacles;
  /// The one obstacle is that nothing says how much runs differ.
  bool lacks_only_noise = false;
  /// The obstacles, and what else would settle it.
  std::vector<std::string> needs;
  std::vector<Warning> warnings;
  NoiseSource noise = NoiseSource::kNone;
  std::vector<std::string> regions;
  /// In the order of kFrameFigures.
  std::array<TimeChange, kFrameFigures.size()> frame;
  std::vector<CountChange> counts;
  std::vector<BudgetResult> budgets;
  std::vector<PassChange> passes;
};

CaseResult compare_case(const CaseInput& input, const GateRules& rules);

struct Conclusion {
  Verdict verdict = Verdict::kNoChange;
  std::string summary;
  std::vector<std::string> needs;
  std::vector<Warning> warnings;
};

/// Settles each case's verdict and needs, and then the whole comparison's. `obstacles` are those
/// that concern no one case. If `narrowed`, the caller chose only some of the head's cases, so a
/// budget for others is no obstacle.
Conclusion conclude(std::span<CaseResult> cases, const GateRules& rules,
                    std::vector<std::string> obstacles = {}, bool narrowed = false);

/// Such as "city on rig-2".
std::string case_text(const CaseLabels& labels);

}  // namespace framescope::analysis::gate
