// Judges a case's times: each pass, the frame's figures, and what is left of those once the
// regressions that were accepted are taken out.
#include <algorithm>
#include <cmath>

#include "analysis/comparison_parts.h"

namespace framescope::analysis::gate {
namespace {

using PassStatus = MatchedPass::Status;

/// How often a comparison may wrongly blame a pass, and a figure of the frame. Each is split evenly
/// over the cases and their times (Bonferroni). The passes whose work changed split the first again
/// among themselves: they are the likely ones, and equal builds have none.
constexpr double kPassFalseAlarms = 0.004;
constexpr double kFrameFalseAlarms = 0.002;
/// A software renderer shares its cores, so other work can slow all its passes by this factor.
constexpr double kSoftwareDrift = 2;
/// And one pass against the rest by this, for minutes on end, as when its threads lose a core.
constexpr double kSoftwarePassDrift = 1.4;
/// What waking its threads can cost a pass, in some runs and not in others.
constexpr double kSoftwareWakeMs = 0.1;

// Places in kFrameFigures.
constexpr std::size_t kFrameTime = 0;
constexpr std::size_t kCpuTime = 1;
constexpr std::size_t kGpuTime = 2;
constexpr std::size_t kFigures = kFrameFigures.size();

const std::optional<Figure>& figure_of(const PassDigest& pass, bool on_gpu) {
  return on_gpu ? pass.gpu : pass.cpu;
}

std::optional<TimeStats> stats_of(RunTimes runs, std::span<const Percentiles* const> parts,
                                  bool detail) {
  Percentiles all = pooled(parts);
  if (all.percentiles.empty()) return std::nullopt;
  TimeStats stats{std::move(runs),     all.percentiles[25], all.percentiles[50],
                  all.percentiles[95], all.percentiles[99], {}};
  if (detail) stats.distribution = std::move(all.percentiles);
  return stats;
}

std::optional<TimeStats> frame_stats(const SideRuns& side, const FrameFigure& kind,
                                     Statistic statistic, bool detail) {
  std::vector<const Percentiles*> parts;
  for (const DigestRef& run : side.digests) {
    if (const std::optional<Figure>& figure = (*run).*kind.figure) {
      parts.push_back(&figure->distribution);
    }
  }
  return stats_of(frame_times(side.digests, kind, statistic), parts, detail);
}

std::optional<TimeStats> pass_stats(const SideRuns& side, std::span<const PassDigest* const> runs,
                                    bool on_gpu, Statistic statistic, bool detail) {
  std::vector<const Percentiles*> parts;
  for (const PassDigest* pass : runs) {
    if (pass && figure_of(*pass, on_gpu)) parts.push_back(&figure_of(*pass, on_gpu)->distribution);
  }
  return stats_of(pass_times(side.digests, runs, on_gpu, statistic), parts, detail);
}

/// The two sides' runs overlap in time, so a machine that drifts weighs on both.
bool are_interleaved(const CaseInput& input) {
  const auto base = std::minmax_element(input.base.started_s.begin(), input.base.started_s.end());
  const auto head = std::minmax_element(input.head.started_s.begin(), input.head.started_s.end());
  return *base.first < *head.second && *head.first < *base.second;
}

class TimeJudge {
 public:
  TimeJudge(CaseWork& work, Statistic statistic)
      : work_(work),
        statistic_(statistic),
        input_(work.input),
        passes_(work.result.passes),
        frame_(work.result.frame) {}

  void judge() {
    gather();
    if (!input_.base.digests.empty() && !input_.head.digests.empty()) weigh_noise();
    noise_.timings.resize(timings_.size());
    for (std::size_t pass = 0; pass < passes_.size(); ++pass) judge_pass(pass);
    for (const std::size_t figure : {kGpuTime, kCpuTime, kFrameTime}) judge_figure(figure);
    for (std::size_t figure = kGpuTime + 1; figure < kFigures; ++figure) judge_figure(figure);
  }

 private:
  // `timings_` has the frame's figures, then what is left of each, then the passes.
  static std::size_t rest_at(std::size_t figure) { return kFigures + figure; }
  static std::size_t pass_at(std::size_t pass) { return 2 * kFigures + pass; }

  [[nodiscard]] Timing pass_timing(std::size_t pass, bool on_gpu) const {
    const MatchedPass& match = work_.matched[pass];
    return {pass_times(input_.base.digests, match.base, on_gpu, statistic_),
            pass_times(input_.head.digests, match.head, on_gpu, statistic_),
            pass_times(input_.history, match.history, on_gpu, statistic_), true, false};
  }

  void gather() {
    for (const FrameFigure& figure : kFrameFigures) {
      timings_.push_back({frame_times(input_.base.digests, figure, statistic_),
                          frame_times(input_.head.digests, figure, statistic_),
                          frame_times(input_.history, figure, statistic_), false, false});
    }
    for (std::size_t figure = 0; figure < kFigures; ++figure) timings_.push_back(rest_of(figure));
    const bool any_on_gpu =
        std::any_of(passes_.begin(), passes_.end(), [](const auto& pass) { return pass.on_gpu; });
    for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
      Timing& timing = timings_.emplace_back(pass_timing(pass, passes_[pass].on_gpu));
      timing.is_pass = passes_[pass].on_gpu == any_on_gpu;
      timing.same_work = timing.is_pass && does_same_work(passes_[pass]);
      reworked_passes_ += does_same_work(passes_[pass]) ? 0 : 1;
    }
  }

  /// The figure as it would be if each pass that is excused still took its base's time.
  Timing rest_of(std::size_t figure) {
    Timing rest = timings_[figure];
    for (std::size_t index = 0; index < passes_.size(); ++index) {
      const PassChange& pass = passes_[index];
      if ((!pass.acceptance && !pass.ignored) || (figure == kGpuTime && !pass.on_gpu)) continue;
      // A real GPU's work costs the CPU nothing, so it cannot excuse the CPU.
      const Timing own = pass_timing(index, pass.on_gpu && (figure != kCpuTime || work_.software));
      const std::optional<double> before = typical_ms(own.base);
      if (!before || typical_ms(own.head) <= before) continue;
      // The slowest frames are those that have the pass, and they bear all of its cost.
      const double share =
          kFrameFigures[figure].is_tail() && pass.head_shape ? pass.head_shape->pass.share : 1;
      for (RunTimes Timing::*side : {&Timing::base, &Timing::head}) {
        for (std::size_t run = 0; run < (rest.*side).size(); ++run) {
          std::optional<double>& time = (rest.*side)[run];
          if (time) *time -= ((own.*side)[run].value_or(*before) - *before) / std::max(share, 0.01);
        }
      }
      if (!excuses_[figure] || pass.acceptance) excuses_[figure] = &pass;
    }
    return rest;
  }

  void weigh_noise() {
    const auto first = [](const SideRuns& side) {
      return *std::min_element(side.started_s.begin(), side.started_s.end());
    };
    noise_ =
        estimate_noise(timings_, input_.past, std::abs(first(input_.head) - first(input_.base)));
    if (noise_.timings[kFrameTime].total) {
      work_.result.noise = noise_.from_history ? NoiseSource::kHistory : NoiseSource::kRuns;
    }
    if (noise_.history_too_close) {
      work_.result.warnings.push_back(
          {"other",
           "The sides were recorded further apart in time than the history's runs, so the "
           "history's noise was doubled."});
    }
    if (noise_.from_history) allow_for_short_runs();
    if (noise_.shift && !are_interleaved(input_)) {
      may_be_drift_ = std::abs(*noise_.shift) < likely_drift();
    }
  }

  /// The history is of whole runs, which are steadier than a short part of one.
  void allow_for_short_runs() {
    const auto by_length = [](const DigestRef& a, const DigestRef& b) {
      return a->frames < b->frames;
    };
    const RunDigest& own = *std::min(input_.base.digests[0], input_.head.digests[0], by_length);
    const auto longer =
        std::count_if(input_.history.begin(), input_.history.end(),
                      [&](const auto& run) { return run->frames > 2 * own.frames; });
    if (2 * static_cast<std::size_t>(longer) < input_.history.size()) return;
    const auto widen = [&](std::size_t timing, const Estimate& estimate) {
      if (!estimate.error_ms || estimate.ms <= 0) return;
      for (auto* part : {&noise_.timings[timing].total, &noise_.timings[timing].own}) {
        if (*part) (*part)->variance += std::pow(*estimate.error_ms / estimate.ms, 2);
      }
    };
    for (std::size_t index = 0; index < kFigures; ++index) {
      const FrameFigure& kind = kFrameFigures[index];
      if (!(own.*kind.figure)) continue;
      widen(index, (*(own.*kind.figure)).*kind.estimate);
      widen(rest_at(index), (*(own.*kind.figure)).*kind.estimate);
    }
    const bool is_base = &own == input_.base.digests[0].get();
    for (std::size_t index = 0; index < passes_.size(); ++index) {
      const PassDigest* pass = (is_base ? work_.matched[index].base : work_.matched[index].head)[0];
      if (!pass || !figure_of(*pass, passes_[index].on_gpu)) continue;
      widen(pass_at(index), figure_of(*pass, passes_[index].on_gpu)->mean);
    }
  }

  /// How far the machine may have wandered from one block of runs to the next, if the noise that
  /// all passes share is a random walk.
  [[nodiscard]] double likely_drift() const {
    const auto base = static_cast<double>(input_.base.digests.size());
    const auto head = static_cast<double>(input_.head.digests.size());
    const double step = noise_.shared->variance * 12 / (base + head + 2);
    const double between_means = step * ((base + head) / 3 + (1 / base + 1 / head) / 6);
    return std::max(t_above(kFrameFalseAlarms, noise_.shared->freedom) * std::sqrt(between_means),
                    work_.software ? std::log(kSoftwareDrift) : 0);
  }

  [[nodiscard]] Trial trial_of(std::size_t timing, Margin margin, double false_alarms) const {
    Trial trial{margin,
                false_alarms / static_cast<double>(input_.cases),
                noise_.timings[timing],
                noise_.shift,
                noise_.shift_variance,
                may_be_drift_};
    if (work_.software && timings_[timing].same_work && !noise_.from_history) {
      trial.own_drift = std::log(kSoftwarePassDrift);
    }
    if (!trial.noise.total && timing >= pass_at(0)) {
      trial.noise.total = noise_.timings[frame_figure_of(passes_[timing - pass_at(0)])].total;
    }
    return trial;
  }

  /// The GPU's or the CPU's, as the frame's own time may be held up by vsync.
  [[nodiscard]] std::size_t frame_figure_of(const PassChange& pass) const {
    const std::size_t figure = pass.on_gpu ? kGpuTime : kCpuTime;
    return typical_ms(timings_[figure].base) > 0.0 ? figure : kFrameTime;
  }

  /// Each run's time in all the passes that only this side has.
  [[nodiscard]] RunTimes only_on(RunTimes Timing::*side, bool on_gpu) const {
    const PassStatus status = side == &Timing::base ? PassStatus::kRemoved : PassStatus::kAdded;
    RunTimes sums = timings_[kFrameTime].*side;
    for (std::optional<double>& sum : sums) sum = sum ? std::optional(0.0) : std::nullopt;
    for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
      if (passes_[pass].status != status || passes_[pass].on_gpu != on_gpu) continue;
      const RunTimes& times = timings_[pass_at(pass)].*side;
      for (std::size_t run = 0; run < sums.size(); ++run) {
        if (sums[run]) *sums[run] += times[run].value_or(0);
      }
    }
    return sums;
  }

  /// An added pass is set against its share of those that were removed, and the other way round,
  /// so that a pass that was split or renamed adds nothing.
  TimeVerdict judge_unmatched(std::size_t index, const Trial& trial) {
    const PassChange& pass = passes_[index];
    const bool added = pass.status == PassStatus::kAdded;
    std::optional<Timing>& sums = unmatched_[pass.on_gpu ? 1 : 0];
    if (!sums) {
      sums = {only_on(&Timing::base, pass.on_gpu), only_on(&Timing::head, pass.on_gpu), {}};
    }
    const RunTimes& own = added ? timings_[pass_at(index)].head : timings_[pass_at(index)].base;
    const double own_ms = typical_ms(own).value_or(0);
    const double side_ms = typical_ms(added ? sums->head : sums->base).value_or(0);
    RunTimes other = added ? sums->base : sums->head;
    for (std::optional<double>& time : other) {
      if (time) *time *= side_ms > 0 ? own_ms / side_ms : 0;
    }
    const double frame_ms = typical_ms(timings_[frame_figure_of(pass)].base).value_or(0);
    TimeVerdict verdict = judge_addition(added ? other : own, added ? own : other, frame_ms, trial);

    std::optional<double>& instead_ms = added ? verdict.base_ms : verdict.head_ms;
    if (verdict.change_ms && verdict.whole_ms) {
      const bool plain =
          verdict.verdict == Verdict::kRegression || verdict.verdict == Verdict::kImprovement;
      verdict.reason =
          (added ? "It is new" : "It is gone") +
          (*instead_ms > 0
               ? (added ? ", in place of " + ms_text(*instead_ms) + " of removed passes,"
                        : ", with " + ms_text(*instead_ms) + " of new passes instead,")
               : "") +
          (*verdict.change_ms < 0 ? " and saves " : " and adds ") + ms_text(*verdict.change_ms) +
          ", or " + percent_text(*verdict.change_ms / frame_ms) + " of the frame." +
          (plain ? "" : " " + verdict.reason);
    }
    instead_ms.reset();
    return verdict;
  }

  /// Takes the verdict back if the two sides' times may not be set against each other.
  void hold_back(TimeChange& time, bool on_gpu) const {
    const bool other_method = on_gpu && !work_.no_gpu_times.empty();
    if (!other_method && work_.no_times.empty()) return;
    time.verdict = Verdict::kInconclusive;
    time.reason = other_method ? work_.no_gpu_times : work_.no_times;
    time.gated = false;
    time.runs_needed.reset();
    if (other_method) time.interval_ms.reset();
  }

  /// Other programs interrupt a software renderer in some frames, and more work slows them all.
  static void doubt_interruptions(PassChange& pass) {
    if (pass.verdict != Verdict::kRegression || !pass.base_stats || !pass.head_stats) return;
    const double quick_ms = pass.head_stats->p25 - pass.base_stats->p25;
    if (quick_ms >= std::max(*pass.change_ms / 3, kSoftwareWakeMs)) return;
    pass.verdict = Verdict::kInconclusive;
    pass.blurred_by_drift = true;
    pass.reason +=
        " But its work is the same and its quick frames are hardly slower, so other "
        "programs may have interrupted the software renderer.";
  }

  /// For a frame that only follows its passes, none of which could be blamed.
  void doubt_drift(TimeChange& figure, const FrameFigure& kind) const {
    const TimeChange& gpu = frame_[kGpuTime];
    if (figure.verdict != Verdict::kRegression || reworked_passes_ != 0 || !gpu.change_ms ||
        !figure.whole_ms || *figure.change_ms >= *figure.whole_ms * (kSoftwareDrift - 1) ||
        are_interleaved(input_)) {
      return;
    }
    const bool follows_gpu = kind.is_tail() ? frame_[kFrameTime].blurred_by_drift
                                            : *figure.change_ms < 1.5 * *gpu.change_ms;
    const auto is_blamed = [](const auto& pass) { return pass.verdict == Verdict::kRegression; };
    if (!follows_gpu || std::any_of(passes_.begin(), passes_.end(), is_blamed)) return;
    figure.verdict = Verdict::kInconclusive;
    figure.blurred_by_drift = true;
    figure.reason += " But no pass's work changed, and a software renderer drifts that far.";
  }

  static void excuse(TimeChange& time, AcceptedBy acceptance) {
    if (!acceptance || !time.gated) return;
    if (time.verdict == Verdict::kRegression) time.accepted = acceptance;
    if (time.verdict == Verdict::kInconclusive && time.interval_ms) {
      time.gated = false;
      time.reason += " A slowdown here has been accepted.";
    }
  }

  void judge_pass(std::size_t index) {
    PassChange& pass = passes_[index];
    const Timing& timing = timings_[pass_at(index)];
    const std::size_t rivals = does_same_work(pass) ? passes_.size() : reworked_passes_;
    const Trial trial =
        trial_of(pass_at(index), pass.margin, kPassFalseAlarms / static_cast<double>(rivals));
    static_cast<TimeVerdict&>(pass) = pass.status == PassStatus::kMatched
                                          ? judge_time(timing.base, timing.head, trial)
                                          : judge_unmatched(index, trial);
    const MatchedPass& match = work_.matched[index];
    pass.base_stats = pass_stats(input_.base, match.base, pass.on_gpu, statistic_, input_.detail);
    pass.head_stats = pass_stats(input_.head, match.head, pass.on_gpu, statistic_, input_.detail);
    pass.gated = !pass.ignored && work_.result.noise != NoiseSource::kNone;
    if (work_.software && does_same_work(pass)) doubt_interruptions(pass);
    hold_back(pass, pass.on_gpu);
    if (pass.ignored) pass.reason += " The rules ignore this pass.";
    excuse(pass, pass.acceptance ? pass.acceptance : work_.accepted_whole);
  }

  [[nodiscard]] TimeVerdict judge_frame_timing(std::size_t timing) const {
    return judge_time(timings_[timing].base, timings_[timing].head,
                      trial_of(timing, work_.rules.margin, kFrameFalseAlarms / kFigures));
  }

  [[nodiscard]] static bool stands_in_the_way(const TimeChange& time) {
    return time.counts_as(Verdict::kRegression) || time.counts_as(Verdict::kInconclusive);
  }

  /// Under vsync, a little more work can cost a whole interval. That wait is the excused pass's
  /// doing if neither the GPU nor the CPU has anything else to answer for.
  [[nodiscard]] bool is_knock_on(std::size_t figure) const {
    if (figure == kFrameTime) {
      return (excused_[kGpuTime] || excused_[kCpuTime]) && !stands_in_the_way(frame_[kGpuTime]) &&
             !stands_in_the_way(frame_[kCpuTime]);
    }
    return kFrameFigures[figure].is_tail() && excused_[kFrameTime] &&
           *frame_[figure].change_ms < *frame_[kFrameTime].change_ms + frame_[figure].margin_ms;
  }

  void excuse_explained(std::size_t index) {
    TimeChange& figure = frame_[index];
    if (!excuses_[index] || !stands_in_the_way(figure) || !figure.interval_ms) return;
    const TimeVerdict rest = judge_frame_timing(rest_at(index));
    if (rest.verdict < Verdict::kInconclusive || is_knock_on(index)) {
      excused_[index] = true;
      figure.reason += " Passes that are accepted or ignored explain that.";
      if (figure.verdict == Verdict::kRegression) figure.accepted = excuses_[index]->acceptance;
      figure.gated = figure.accepted.has_value();
      return;
    }
    figure.verdict = std::min(figure.verdict, rest.verdict);
    figure.runs_needed = rest.runs_needed;
    figure.blurred_by_drift = rest.blurred_by_drift;
    figure.reason += " Without the passes that are accepted or ignored: " + rest.reason;
  }

  void judge_figure(std::size_t index) {
    const FrameFigure& kind = kFrameFigures[index];
    TimeChange& figure = frame_[index];
    static_cast<TimeVerdict&>(figure) = judge_frame_timing(index);
    figure.base_stats = frame_stats(input_.base, kind, statistic_, input_.detail);
    figure.head_stats = frame_stats(input_.head, kind, statistic_, input_.detail);
    // A frame has no GPU time if any of its passes lacks one, and then the passes say so.
    figure.gated = work_.result.noise != NoiseSource::kNone && figure.change_ms.has_value();
    if (work_.software) doubt_drift(figure, kind);
    hold_back(figure, index == kGpuTime);
    excuse_explained(index);
    // Percentiles are too noisy ever to be cleared, so they count only against the head.
    if (kind.is_tail()) {
      const auto long_enough = [&](const SideRuns& side) {
        return std::all_of(side.digests.begin(), side.digests.end(),
                           [&](const auto& run) { return run->frames >= kind.fewest_frames; });
      };
      figure.gated = figure.gated && figure.verdict == Verdict::kRegression &&
                     long_enough(input_.base) && long_enough(input_.head);
      if (!figure.gated) figure.accepted.reset();
    }
    if (!figure.accepted) excuse(figure, work_.accepted_whole);
  }

  CaseWork& work_;
  Statistic statistic_;
  const CaseInput& input_;
  std::vector<PassChange>& passes_;
  std::array<TimeChange, kFigures>& frame_;
  std::vector<Timing> timings_;
  RunNoise noise_;
  bool may_be_drift_ = false;
  /// Those that are new or gone, or whose counts or programs changed.
  std::size_t reworked_passes_ = 0;
  /// By clock: the CPU's, and the GPU's.
  std::array<std::optional<Timing>, 2> unmatched_;
  /// For each figure, a pass that was taken out of it, and whether that was enough.
  std::array<const PassChange*, kFigures> excuses_{};
  std::array<bool, kFigures> excused_{};
};

/// If about half the frames are interrupted, the median leaps between those and the others. A real
/// slowdown lifts the quick frames too.
bool median_only_leapt(const TimeChange& median) {
  if (!median.base_stats || !median.head_stats || !median.whole_ms) return false;
  const double half = *median.change_ms / *median.whole_ms / 2;
  return median.head_stats->p25 < median.base_stats->p25 * (1 + half);
}

/// On a busy machine, frames that were interrupted swamp the mean. The median may then name a
/// slowdown that the mean allows. It clears nothing, as it misses one in under half the frames.
void consult_median(TimeChange& mean, const TimeChange& median) {
  if (mean.verdict != Verdict::kInconclusive || !mean.interval_ms || !median.looks_slower() ||
      *median.change_ms > mean.interval_ms->high || median.gated != mean.gated || median.accepted ||
      median_only_leapt(median)) {
    return;
  }
  const bool tells_more = median.verdict == Verdict::kInconclusive && !mean.looks_slower();
  if (median.verdict != Verdict::kRegression && !tells_more) return;
  mean = median;
  mean.by_median = true;
  mean.reason += " This is by the runs' medians, as their means are too noisy.";
}

}  // namespace

RunTimes frame_times(std::span<const DigestRef> runs, const FrameFigure& figure,
                     Statistic statistic) {
  const Statistic wanted = figure.is_tail() ? figure.estimate : statistic;
  RunTimes times;
  for (const DigestRef& run : runs) {
    const std::optional<Figure>& known = (*run).*figure.figure;
    times.push_back(known ? std::optional(((*known).*wanted).ms) : std::nullopt);
  }
  return times;
}

RunTimes pass_times(std::span<const DigestRef> runs, std::span<const PassDigest* const> pass,
                    bool on_gpu, Statistic statistic) {
  RunTimes times(runs.size());
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (!pass[run]) {
      if (runs[run]->frames > runs[run]->frames_without_passes) times[run] = 0;
    } else if (const std::optional<Figure>& figure = figure_of(*pass[run], on_gpu)) {
      // The median is of the frames that have the pass, and the mean of all.
      times[run] = ((*figure).*statistic).ms * (statistic == &Figure::p50 ? pass[run]->share : 1);
    }
  }
  return times;
}

void judge_times(CaseWork& work) {
  CaseWork medians = work;
  TimeJudge(work, &Figure::mean).judge();
  TimeJudge(medians, &Figure::p50).judge();
  for (std::size_t pass = 0; pass < work.matched.size(); ++pass) {
    consult_median(work.result.passes[pass], medians.result.passes[pass]);
  }
  for (const std::size_t figure : {kFrameTime, kCpuTime, kGpuTime}) {
    consult_median(work.result.frame[figure], medians.result.frame[figure]);
  }
}

}  // namespace framescope::analysis::gate
