// Times are compared as logarithms, or as they are where one is 0. The interval is a plain t
// interval. To name a time slower or faster takes a far stricter test, since a comparison tries
// many; to clear one does not, since every one must be cleared.
#include "analysis/time_verdict.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace framescope::analysis::gate {
namespace {

constexpr double kIntervalTail = (1 - kConfidence) / 2;
/// The normal quantile that lets an estimate of runs be enough 9 times in 10.
constexpr double kNineInTen = 1.28;

struct SideTimes {
  double runs = 0;
  double mean = 0;
  double variance = 0;
};

SideTimes side_times(const RunTimes& times) {
  SideTimes side;
  double squares = 0;
  for (const std::optional<double>& time : times) {
    if (!time) continue;
    const double step = *time - side.mean;
    side.mean += step / ++side.runs;
    squares += step * (*time - side.mean);
  }
  if (side.runs > 1) side.variance = squares / (side.runs - 1);
  return side;
}

/// The head less the base.
struct Effect {
  double size = 0;
  /// The variances of one run.
  double base_variance = 0;
  double head_variance = 0;
  double base_runs = 0;
  double head_runs = 0;
  double freedom = 0;
  /// The base's time, if the rest is in logarithms.
  std::optional<double> ratio_of_ms;

  [[nodiscard]] double error() const {
    return std::max(std::sqrt(base_variance / base_runs + head_variance / head_runs), 1e-9);
  }
  [[nodiscard]] double to_ms(double value) const {
    return ratio_of_ms ? *ratio_of_ms * std::expm1(std::min(value, 50.0)) : value;
  }
  [[nodiscard]] double from_ms(double ms) const {
    return ratio_of_ms ? std::log1p(ms / *ratio_of_ms) : ms;
  }
};

Effect plain_effect(SideTimes base, SideTimes head, Scatter noise) {
  const auto variance = [&](SideTimes side) {
    return std::max(side.variance, side.mean * side.mean * noise.variance);
  };
  return {head.mean - base.mean, variance(base), variance(head), base.runs, head.runs,
          noise.freedom,         std::nullopt};
}

/// The runs a side that would show a distance of `gap` with this chance of error.
int runs_to_show(const Effect& effect, double gap, double chance) {
  const double have = std::min(effect.base_runs, effect.head_runs);
  const auto enough = [&](int runs) {
    const double t = t_above(chance, std::max(effect.freedom, 2.0 * runs - 2));
    return (t + kNineInTen) * std::sqrt((effect.base_variance + effect.head_variance) / runs) < gap;
  };
  int low = static_cast<int>(have) + 1;
  int high = kMostRunsNeeded;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (enough(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/// Whether `size`, in the direction of `sign`, is both large enough and beyond chance.
bool is_clear(const Effect& effect, const Trial& trial, double margin_ms, double sign, double size,
              double error, double freedom) {
  return sign * effect.to_ms(size) >= margin_ms * (1 - 1e-6) &&
         t_tail(sign * size / error, freedom) < trial.false_alarms;
}

/// Whether a pass moved further than the rest, which a whole run being fast or slow cannot cause.
bool stands_out(const Effect& effect, const Trial& trial, double margin_ms, double sign) {
  if (!effect.ratio_of_ms || !trial.shift || !trial.noise.own) return false;
  const double error = std::sqrt((trial.noise.own->variance + trial.shift_variance) *
                                 (1 / effect.base_runs + 1 / effect.head_runs));
  return is_clear(effect, trial, margin_ms, sign, effect.size - *trial.shift, error,
                  trial.noise.own->freedom);
}

bool is_own_drift(const Effect& effect, const Trial& trial) {
  return effect.ratio_of_ms && trial.may_be_drift &&
         std::abs(effect.size - *trial.shift) < trial.own_drift;
}

bool is_shown(const Effect& effect, const Trial& trial, double margin_ms, double sign) {
  if (is_own_drift(effect, trial)) return false;
  const bool drifted = effect.ratio_of_ms && trial.may_be_drift && sign * *trial.shift > 0;
  return is_clear(effect, trial, margin_ms, sign, effect.size - (drifted ? *trial.shift : 0),
                  effect.error(), effect.freedom) ||
         (sign * effect.to_ms(effect.size) >= margin_ms &&
          stands_out(effect, trial, margin_ms, sign));
}

std::string signed_text(const TimeVerdict& result, double ms) {
  return (ms < 0 ? "-" : "+") +
         (result.whole_ms ? percent_text(ms / *result.whole_ms) : ms_text(ms));
}

std::string size_text(const TimeVerdict& result) {
  const double ms = *result.change_ms;
  return (result.whole_ms ? percent_text(ms / *result.whole_ms) + " (" + ms_text(ms) + ")"
                          : ms_text(ms)) +
         (ms < 0 ? " faster" : " slower");
}

std::string margin_text(const TimeVerdict& result, Margin margin) {
  return result.margin_ms > margin.floor_ms ? percent_text(margin.threshold)
                                            : ms_text(margin.floor_ms);
}

void explain_doubt(TimeVerdict& result, const Effect& effect, const Trial& trial) {
  const Bounds interval = *result.interval_ms;
  const double margin = effect.from_ms(result.margin_ms);
  if (!result.looks_slower()) {
    result.reason = "The change is between " + signed_text(result, interval.low) + " and " +
                    signed_text(result, interval.high) + ", so a slowdown of " +
                    margin_text(result, trial.margin) + " is not ruled out.";
    result.runs_needed =
        runs_to_show(effect, interval.low > 0 ? margin - effect.size : margin, kIntervalTail);
  } else if (trial.may_be_drift && effect.ratio_of_ms && *trial.shift > effect.size / 2) {
    result.blurred_by_drift = true;
    result.reason = "It is " + size_text(result) + ", but passes whose work did not change are " +
                    percent_text(std::expm1(*trial.shift)) +
                    " slower too, so the cause may be the machine.";
  } else if (is_own_drift(effect, trial)) {
    result.blurred_by_drift = true;
    result.reason =
        "It is " + size_text(result) +
        ", but its work did not change, and a software renderer's passes drift that far.";
  } else {
    result.reason =
        "It looks " + size_text(result) + ", but among this many times one may look so by chance.";
    result.runs_needed = runs_to_show(effect, effect.size, trial.false_alarms);
  }
}

void decide(TimeVerdict& result, const Effect& effect, const Trial& trial) {
  const double reach = t_above(kIntervalTail, effect.freedom) * effect.error();
  const Bounds interval{effect.to_ms(effect.size - reach), effect.to_ms(effect.size + reach)};
  result.interval_ms = interval;
  if (interval.low > 0 && is_shown(effect, trial, result.margin_ms, 1)) {
    result.verdict = Verdict::kRegression;
    result.reason = "It is " + size_text(result) + ".";
  } else if (trial.may_be_drift && *trial.shift < 0 &&
             stands_out(effect, trial, result.margin_ms, 1)) {
    result.blurred_by_drift = true;
    result.reason = "It lost " + percent_text(std::expm1(effect.size - *trial.shift)) +
                    " against the other passes, which a machine that sped up may be hiding.";
  } else if (interval.high < 0 && is_shown(effect, trial, result.margin_ms, -1)) {
    result.verdict = Verdict::kImprovement;
    result.reason = "It is " + size_text(result) + ".";
  } else if (interval.high < result.margin_ms) {
    result.verdict = Verdict::kNoChange;
    result.reason = "A slowdown of " + margin_text(result, trial.margin) + " is ruled out" +
                    (interval.low <= -result.margin_ms ? ", and it may be faster." : ".");
  } else {
    explain_doubt(result, effect, trial);
  }
}

/// All but the interval and the verdict.
TimeVerdict difference_of(std::optional<double> base_ms, std::optional<double> head_ms,
                          double whole_ms, Margin margin) {
  TimeVerdict result;
  result.base_ms = base_ms;
  result.head_ms = head_ms;
  if (whole_ms > 0) result.whole_ms = whole_ms;
  result.margin_ms = std::max(margin.floor_ms, margin.threshold * whole_ms);
  if (base_ms && head_ms) {
    result.change_ms = *head_ms - *base_ms;
    result.reason = "Nothing says how much it differs from run to run.";
  } else {
    result.reason = base_ms   ? "The head has no reading of it."
                    : head_ms ? "The base has no reading of it."
                              : "Neither side has a reading of it.";
  }
  return result;
}

std::optional<double> plain_mean(SideTimes side) {
  return side.runs == 0 ? std::nullopt : std::optional(side.mean);
}

TimeVerdict judge_plainly(SideTimes base, SideTimes head, double whole_ms, const Trial& trial) {
  TimeVerdict result = difference_of(plain_mean(base), plain_mean(head), whole_ms, trial.margin);
  if (result.change_ms && trial.noise.total) {
    decide(result, plain_effect(base, head, *trial.noise.total), trial);
  }
  return result;
}

}  // namespace

TimeVerdict judge_time(const RunTimes& base, const RunTimes& head, const Trial& trial) {
  const SideTimes before = side_times(base);
  const SideTimes after = side_times(head);
  const std::optional<double> base_log = mean_log(base);
  const std::optional<double> head_log = mean_log(head);
  if (!base_log || !head_log) return judge_plainly(before, after, before.mean, trial);

  const double base_ms = std::exp(*base_log);
  TimeVerdict result = difference_of(base_ms, std::exp(*head_log), base_ms, trial.margin);
  if (const std::optional<Scatter>& noise = trial.noise.total) {
    decide(result,
           {*head_log - *base_log, noise->variance, noise->variance, before.runs, after.runs,
            noise->freedom, base_ms},
           trial);
  }
  return result;
}

TimeVerdict judge_addition(const RunTimes& base, const RunTimes& head, double frame_ms,
                           const Trial& trial) {
  const SideTimes before = side_times(base);
  const SideTimes after = side_times(head);
  Trial own = trial;
  // A pass that one side has in every run, in place of nothing, is no accident of sampling.
  if ((before.mean == 0 && mean_log(head)) || (after.mean == 0 && mean_log(base))) {
    own.false_alarms = kIntervalTail;
  }
  return judge_plainly(before, after, frame_ms, own);
}

std::optional<double> typical_ms(const RunTimes& times) {
  const std::optional<double> logarithm = mean_log(times);
  return logarithm ? std::exp(*logarithm) : plain_mean(side_times(times));
}

std::string decimal_text(double value, int decimals) {
  char text[400];
  std::snprintf(text, sizeof text, "%.*f", decimals, std::abs(value));
  std::string digits = text;
  if (decimals > 0) digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.back() == '.') digits.pop_back();
  return digits;
}

std::string percent_text(double fraction) {
  return decimal_text(fraction * 100, std::abs(fraction) < 0.1 ? 1 : 0) + "%";
}

std::string ms_text(double ms) { return decimal_text(ms, std::abs(ms) < 0.1 ? 3 : 2) + " ms"; }

}  // namespace framescope::analysis::gate
