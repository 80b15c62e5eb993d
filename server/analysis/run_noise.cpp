// Every sample of noise is a row with a value for each timing: a run less its side's mean, or the
// step between two runs of the history. The middle of a row's passes is the run's shared part. What
// is left is each pass's own, and those variances are drawn towards each other as far as they are
// alike (Smyth's moderated t). The shared part must come out first: it would make all passes agree,
// and so pass off the evidence of one sample as that of many.
#include "analysis/run_noise.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

namespace framescope::analysis::gate {
namespace {

using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

/// With fewer, there is no telling what passes share from what each has alone.
constexpr std::size_t kFewestPasses = 4;
/// The most weight that the other passes get. With more, one pass that is far noisier than the rest
/// and happens to look calm is blamed too often.
constexpr double kMostPriorFreedom = 6;
constexpr double kLeastPriorFreedom = 0.5;
/// Runs that agree exactly are taken to agree to 0.05%.
constexpr double kLeastVariance = 0.0005 * 0.0005;

constexpr std::size_t kFewestSteps = 2;
constexpr std::size_t kEnoughFarSteps = 4;
constexpr std::size_t kEnoughRepeats = 8;
/// Neighbouring steps share a run, so each is worth this much of a sample.
constexpr double kStepFreedom = 2.0 / 3;
/// A step between builds of more than this many median steps, about 4 deviations, is a real change.
constexpr double kRealStep = 6;
constexpr double kOneSittingS = 600;
constexpr double kDayS = 86'400;

struct NoiseRow {
  /// Scaled so that each has the variance of one run.
  std::vector<std::optional<double>> values;
  double freedom = 0;
};

struct HistoryStep {
  std::size_t from = 0;
  std::size_t to = 0;
  bool same_build = false;
  double apart_s = 0;
};

double middle_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

double mean_of_middle_half(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const auto cut = static_cast<std::ptrdiff_t>(values.size() / 4);
  return std::accumulate(values.begin() + cut, values.end() - cut, 0.0) /
         static_cast<double>(values.size() - 2 * cut);
}

void add_side_rows(std::span<const Timing> timings, RunTimes Timing::*side,
                   std::vector<NoiseRow>& rows) {
  const auto known = [](const std::optional<double>& time) { return time.has_value(); };
  std::vector<NoiseRow> added((timings[0].*side).size());
  for (NoiseRow& row : added) row.values.resize(timings.size());
  for (std::size_t i = 0; i < timings.size(); ++i) {
    const RunTimes& times = timings[i].*side;
    const std::optional<double> mean = mean_log(times);
    const auto runs = static_cast<double>(std::count_if(times.begin(), times.end(), known));
    if (!mean || runs < 2) continue;
    for (std::size_t run = 0; run < times.size(); ++run) {
      if (!times[run]) continue;
      added[run].values[i] = (std::log(*times[run]) - *mean) * std::sqrt(runs / (runs - 1));
      added[run].freedom = std::max(added[run].freedom, (runs - 1) / runs);
    }
  }
  std::copy_if(added.begin(), added.end(), std::back_inserter(rows),
               [](const NoiseRow& row) { return row.freedom > 0; });
}

/// Keeps only the steps that are `wanted`, if there are `enough` of them.
bool prefer_steps(std::vector<HistoryStep>& steps, std::size_t enough, const auto& wanted) {
  if (static_cast<std::size_t>(std::count_if(steps.begin(), steps.end(), wanted)) < enough) {
    return false;
  }
  std::erase_if(steps, [&](const HistoryStep& step) { return !wanted(step); });
  return true;
}

std::vector<HistoryStep> steps_in_time(std::span<const PastRun> history) {
  std::vector<std::size_t> order(history.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return history[a].started_s < history[b].started_s;
  });
  std::vector<HistoryStep> steps;
  for (std::size_t i = 1; i < order.size(); ++i) {
    const PastRun& from = history[order[i - 1]];
    const PastRun& to = history[order[i]];
    steps.push_back(
        {order[i - 1], order[i], from.build == to.build, to.started_s - from.started_s});
  }
  return steps;
}

void add_history_rows(std::span<const Timing> timings, std::span<const PastRun> history,
                      double apart_s, RunNoise& noise, std::vector<NoiseRow>& rows) {
  std::vector<HistoryStep> steps = steps_in_time(history);
  if (steps.size() < kFewestSteps) return;
  noise.from_history = true;
  if (apart_s > kOneSittingS) {
    noise.history_too_close = !prefer_steps(steps, kEnoughFarSteps, [&](const HistoryStep& step) {
      return step.apart_s >= std::min(apart_s, kDayS) / 8;
    });
  }
  prefer_steps(steps, kEnoughRepeats, [](const HistoryStep& step) { return step.same_build; });

  const double scale = (noise.history_too_close ? 2 : 1) / std::numbers::sqrt2;
  std::vector<NoiseRow> added(steps.size(),
                              {std::vector<std::optional<double>>(timings.size()), kStepFreedom});
  for (std::size_t i = 0; i < timings.size(); ++i) {
    std::vector<double> sizes;
    for (std::size_t step = 0; step < steps.size(); ++step) {
      const double from = timings[i].history[steps[step].from].value_or(0);
      const double to = timings[i].history[steps[step].to].value_or(0);
      if (from <= 0 || to <= 0) continue;
      added[step].values[i] = std::log(to / from) * scale;
      sizes.push_back(std::abs(*added[step].values[i]));
    }
    if (sizes.empty()) continue;
    const double real = kRealStep * std::max(middle_of(sizes), std::sqrt(kLeastVariance));
    for (std::size_t step = 0; step < steps.size(); ++step) {
      std::optional<double>& value = added[step].values[i];
      if (value && !steps[step].same_build && std::abs(*value) > real) value.reset();
    }
  }
  rows.insert(rows.end(), added.begin(), added.end());
}

/// Of `value(row)` over the rows that have one.
std::optional<Scatter> scatter_of(std::size_t rows, const auto& freedom, const auto& value) {
  Scatter sum;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::optional<double> deviation = value(row);
    if (!deviation) continue;
    sum.variance += freedom(row) * *deviation * *deviation;
    sum.freedom += freedom(row);
  }
  if (sum.freedom == 0) return std::nullopt;
  return Scatter{std::max(sum.variance / sum.freedom, kLeastVariance), std::max(sum.freedom, 1.0)};
}

/// The variance of a typical pass, worth as many degrees of freedom as the passes are alike.
Scatter prior_of(std::span<const Scatter> passes) {
  const auto count = static_cast<double>(passes.size());
  double sum = 0;
  double squares = 0;
  double by_chance = 0;
  for (const Scatter& pass : passes) {
    const double half = pass.freedom / 2;
    const double unbiased =
        std::log(pass.variance) - boost::math::digamma(half, InDoubles()) + std::log(half);
    sum += unbiased;
    squares += unbiased * unbiased;
    by_chance += boost::math::trigamma(half, InDoubles()) / count;
  }
  const double real_spread = (squares - sum * sum / count) / (count - 1) - by_chance;
  double freedom = kMostPriorFreedom;
  while (freedom > kLeastPriorFreedom &&
         boost::math::trigamma(freedom / 2, InDoubles()) < real_spread) {
    freedom *= 0.9;
  }
  return {std::exp(sum / count), freedom};
}

void find_shift(std::span<const Timing> timings, Scatter prior, RunNoise& noise) {
  std::vector<double> moves;
  for (const Timing& timing : timings) {
    const std::optional<double> base = mean_log(timing.base);
    const std::optional<double> head = mean_log(timing.head);
    if (timing.same_work && base && head) moves.push_back(*head - *base);
  }
  if (moves.size() < kFewestPasses) return;
  noise.shift = middle_of(moves);
  // That of a median.
  noise.shift_variance = std::numbers::pi / 2 * prior.variance / static_cast<double>(moves.size());
}

void share_between_passes(std::span<const Timing> timings, std::span<const NoiseRow> rows,
                          RunNoise& noise) {
  std::vector<std::optional<double>> shared(rows.size());
  std::size_t passes = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::vector<double> values;
    for (std::size_t i = 0; i < timings.size(); ++i) {
      if (timings[i].is_pass && rows[row].values[i]) values.push_back(*rows[row].values[i]);
    }
    passes = std::max(passes, values.size());
    if (values.size() >= kFewestPasses) shared[row] = mean_of_middle_half(std::move(values));
  }
  const auto freedom = [&](std::size_t row) { return rows[row].freedom; };
  noise.shared = scatter_of(rows.size(), freedom, [&](std::size_t row) { return shared[row]; });
  if (!noise.shared) return;

  // The shared part was fitted to these same passes, and took a little of each one's own with it.
  const double restored = std::sqrt(static_cast<double>(passes) / static_cast<double>(passes - 1));
  std::vector<Scatter> measured;
  for (std::size_t i = 0; i < timings.size(); ++i) {
    if (!timings[i].is_pass) continue;
    noise.timings[i].own = scatter_of(rows.size(), freedom, [&](std::size_t row) {
      const std::optional<double>& value = rows[row].values[i];
      return value && shared[row] ? std::optional((*value - *shared[row]) * restored)
                                  : std::nullopt;
    });
    if (noise.timings[i].own) measured.push_back(*noise.timings[i].own);
  }
  const Scatter prior = prior_of(measured);
  for (std::size_t i = 0; i < timings.size(); ++i) {
    if (!timings[i].is_pass) continue;
    const Scatter alone = noise.timings[i].own.value_or(Scatter());
    const double weight = alone.freedom + prior.freedom;
    const Scatter own{(alone.variance * alone.freedom + prior.variance * prior.freedom) / weight,
                      std::max(weight, 1.0)};
    noise.timings[i] = {own + *noise.shared, own};
  }
  find_shift(timings, prior, noise);
}

}  // namespace

Scatter operator+(Scatter a, Scatter b) {
  const double sum = a.variance + b.variance;
  return {sum,
          sum * sum / (a.variance * a.variance / a.freedom + b.variance * b.variance / b.freedom)};
}

RunNoise estimate_noise(std::span<const Timing> timings, std::span<const PastRun> history,
                        double apart_s) {
  RunNoise noise;
  if (timings.empty()) return noise;
  std::vector<NoiseRow> rows;
  add_side_rows(timings, &Timing::base, rows);
  add_side_rows(timings, &Timing::head, rows);
  add_history_rows(timings, history, apart_s, noise, rows);
  for (std::size_t i = 0; i < timings.size(); ++i) {
    noise.timings.push_back({scatter_of(
                                 rows.size(), [&](std::size_t row) { return rows[row].freedom; },
                                 [&](std::size_t row) { return rows[row].values[i]; }),
                             std::nullopt});
  }
  share_between_passes(timings, rows, noise);
  return noise;
}

std::optional<double> mean_log(const RunTimes& times) {
  double sum = 0;
  double count = 0;
  for (const std::optional<double>& time : times) {
    if (!time) continue;
    if (*time <= 0) return std::nullopt;
    sum += std::log(*time);
    ++count;
  }
  return count == 0 ? std::nullopt : std::optional(sum / count);
}

double t_tail(double t, double freedom) {
  return cdf(complement(boost::math::students_t_distribution<double, InDoubles>(freedom), t));
}

double t_above(double chance, double freedom) {
  return quantile(
      complement(boost::math::students_t_distribution<double, InDoubles>(freedom), chance));
}

}  // namespace framescope::analysis::gate
