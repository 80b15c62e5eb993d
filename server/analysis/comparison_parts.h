// The steps of compare_case, each of which has a file.
#pragma once

#include "analysis/comparison.h"

namespace framescope::analysis::gate {

/// One case while it is being compared. `matched` and `result.passes` are in step.
struct CaseWork {
  const CaseInput& input;
  const GateRules& rules;
  std::vector<MatchedPass> matched;
  CaseResult result;
  /// The acceptance of all the build's regressions.
  AcceptedBy accepted_whole = {};
  /// Why no time is gated, and why no GPU time is. Each is a sentence, or empty.
  std::string no_times = {};
  std::string no_gpu_times = {};
  bool software = false;
};

/// Lists the counts of the frame and of each pass.
void list_counts(CaseWork& work);
/// Whether a pass's counts and programs are the same on both sides.
bool does_same_work(const PassChange& pass);
void judge_times(CaseWork& work);
void gate_counts(CaseWork& work);
void check_budgets(CaseWork& work);

/// The mean or the median.
using Statistic = Estimate Figure::*;

/// Each run's figure.
RunTimes frame_times(std::span<const DigestRef> runs, const FrameFigure& figure,
                     Statistic statistic = &Figure::mean);
/// The same for a pass, which costs 0 in a run that lacks it.
RunTimes pass_times(std::span<const DigestRef> runs, std::span<const PassDigest* const> pass,
                    bool on_gpu, Statistic statistic = &Figure::mean);

/// Such as "a, b and c", or "a, b, c and 5 more".
std::string list_text(std::span<const std::string> items);
/// Such as "64" or "3.5 MiB".
std::string amount_text(double amount, Unit unit);

}  // namespace framescope::analysis::gate
