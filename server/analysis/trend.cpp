// Steps are looked for within each stretch of builds that were measured alike.
#include "analysis/trend.h"

#include <algorithm>

#include "analysis/steps.h"

namespace framescope::analysis {
namespace {

constexpr double kStepShare = 0.05;
constexpr double kStepFloorMs = 0.05;

struct TrendTime {
  const char* id;
  const char* name;
  std::optional<Figure> RunDigest::*of_run;
  std::optional<Figure> PassDigest::*of_pass;
  Estimate Figure::*estimate;
};

constexpr TrendTime kTrendTimes[] = {
    {"gpu_ms", "GPU time", &RunDigest::gpu, &PassDigest::gpu, &Figure::mean},
    {"frame_ms", "Frame time", &RunDigest::frame, nullptr, &Figure::mean},
    {"cpu_ms", "CPU time", &RunDigest::cpu, &PassDigest::cpu, &Figure::mean},
    {"frame_p50_ms", "Frame time, median", &RunDigest::frame, nullptr, &Figure::p50},
    {"frame_p95_ms", "Frame time, p95", &RunDigest::frame, nullptr, &Figure::p95},
    {"frame_p99_ms", "Frame time, p99", &RunDigest::frame, nullptr, &Figure::p99},
    {"gpu_p50_ms", "GPU time, median", &RunDigest::gpu, &PassDigest::gpu, &Figure::p50},
    {"gpu_p95_ms", "GPU time, p95", &RunDigest::gpu, &PassDigest::gpu, &Figure::p95},
    {"gpu_p99_ms", "GPU time, p99", &RunDigest::gpu, &PassDigest::gpu, &Figure::p99},
    {"cpu_p50_ms", "CPU time, median", &RunDigest::cpu, &PassDigest::cpu, &Figure::p50},
    {"cpu_p95_ms", "CPU time, p95", &RunDigest::cpu, &PassDigest::cpu, &Figure::p95},
    {"cpu_p99_ms", "CPU time, p99", &RunDigest::cpu, &PassDigest::cpu, &Figure::p99},
};

std::optional<double> run_value(const RunDigest& run, const TrendMetric& metric,
                                const std::vector<std::string>* keys) {
  const PassDigest* pass = keys ? pass_with(run, *keys) : nullptr;
  if (keys && !pass) return std::nullopt;
  for (const TrendTime& time : kTrendTimes) {
    if (metric.id != time.id) continue;
    if (pass && !time.of_pass) return std::nullopt;
    const std::optional<Figure>& figure = pass ? pass->*time.of_pass : run.*time.of_run;
    return figure ? std::optional(((*figure).*time.estimate).ms) : std::nullopt;
  }
  const Amounts& counts = pass ? pass->counts : run.counts;
  const auto found = counts.find(metric.id);
  return found == counts.end() ? std::nullopt : std::optional(found->second.median);
}

std::optional<std::string> platform_change(const Platform& before, const Platform& after) {
  const auto sentence = [](std::string_view what, std::string_view from, std::string_view to) {
    const auto shown = [](std::string_view text) {
      return std::string(text.empty() ? "unknown" : text);
    };
    return "The " + std::string(what) + " changed from " + shown(from) + " to " + shown(to) + ".";
  };
  if (before.gpu != after.gpu) return sentence("GPU", before.gpu, after.gpu);
  if (before.driver != after.driver) return sentence("driver", before.driver, after.driver);
  if (before.timer == after.timer) return std::nullopt;
  constexpr std::string_view kTimers[] = {"none", "timestamps", "elapsed", "differenced"};
  const auto timer = [&](const Platform& platform) {
    const auto index = static_cast<std::size_t>(platform.timer);
    return index < std::size(kTimers) ? kTimers[index] : "";
  };
  return sentence("GPU timer", timer(before), timer(after));
}

void mark_steps(std::vector<TrendValue>& points, const std::vector<std::size_t>& stretch,
                Unit unit) {
  std::vector<double> values;
  values.reserve(stretch.size());
  for (const std::size_t index : stretch) values.push_back(*points[index].value);
  // A program's counter may be in any unit, so it has next to no floor.
  const double floor = unit == Unit::kMilliseconds ? kStepFloorMs
                       : unit == Unit::kNumber     ? 1e-9
                                                   : 1;
  for (const LevelStep& step : find_steps(values, {kStepShare, floor})) {
    points[stretch[step.index]].step = {step.before, step.after, stretch[step.index - 1]};
  }
}

std::vector<TrendValue> own_trend(std::span<const BuildRuns> builds, const TrendMetric& metric,
                                  const std::vector<std::string>* keys) {
  std::vector<TrendValue> points(builds.size());
  std::vector<std::size_t> stretch;
  const Platform* last = nullptr;
  for (std::size_t index = 0; index < builds.size(); ++index) {
    TrendValue& point = points[index];
    // A run with no frames knows nothing of its timer.
    const Platform* platform = nullptr;
    for (const DigestRef& run : builds[index]) {
      if (run->frames != 0) platform = &run->platform;
    }
    std::vector<double> alike;
    for (const DigestRef& run : builds[index]) {
      point.runs.push_back(run_value(*run, metric, keys));
      if (point.runs.back() && platform && !platform_change(run->platform, *platform)) {
        alike.push_back(*point.runs.back());
      }
    }
    if (!platform) continue;
    if (last) point.broken = platform_change(*last, *platform);
    last = platform;
    if (point.broken) mark_steps(points, std::exchange(stretch, {}), metric.unit);
    if (alike.empty()) continue;
    point.value = middle_value(alike);
    stretch.push_back(index);
  }
  mark_steps(points, stretch, metric.unit);
  return points;
}

/// Marks the step that `others` have at `index`, if `points` move with it and have none near.
void adopt_step(std::vector<TrendValue>& points, const std::vector<TrendValue>& others,
                std::size_t index) {
  const TrendStep& other = others[index].step.value();
  if (points[other.base].step || points[index].step || points[index + 1].step) return;
  const auto starts_level = [&](std::size_t at) { return others[at].step || others[at].broken; };
  std::vector<double> before;
  std::vector<double> after;
  for (std::size_t at = index; at-- > 0 && before.size() < kNearestValues;) {
    if (points[at].value) before.push_back(*points[at].value);
    if (starts_level(at)) break;
  }
  for (std::size_t at = index; at < points.size() && after.size() < kNearestValues; ++at) {
    if (at != index && starts_level(at)) break;
    if (points[at].value) after.push_back(*points[at].value);
  }
  const TrendStep step{middle_value(before), middle_value(after), other.base};
  const double moved = (step.after - step.before) * (other.after > other.before ? 1 : -1);
  if (moved >= std::max(kStepFloorMs, kStepShare * step.before)) points[index].step = step;
}

}  // namespace

std::span<const TrendMetric> trend_metrics() {
  static const auto kMetrics = [] {
    std::vector<TrendMetric> metrics;
    for (const TrendTime& time : kTrendTimes) {
      metrics.push_back({time.id, time.name, Unit::kMilliseconds, true, time.of_pass != nullptr});
    }
    for (const CountKind& kind : frame_count_kinds())
      metrics.push_back({kind.id, kind.name, kind.unit});
    for (const CountKind& kind : pass_count_kinds()) {
      auto metric = std::ranges::find(metrics, kind.id, &TrendMetric::id);
      if (metric == metrics.end()) {
        metric = metrics.insert(metric, {kind.id, kind.name, kind.unit, false});
      }
      metric->of_pass = true;
    }
    return metrics;
  }();
  return kMetrics;
}

std::optional<TrendMetric> find_trend_metric(std::string_view id) {
  constexpr std::string_view kCounter = "counter:";
  if (id.starts_with(kCounter)) {
    return TrendMetric{std::string(id), std::string(id.substr(kCounter.size())), Unit::kNumber};
  }
  for (const TrendMetric& metric : trend_metrics()) {
    if (metric.id == id) return metric;
  }
  return std::nullopt;
}

std::vector<std::string> keys_of_pass(std::span<const BuildRuns> builds, const std::string& pass,
                                      std::span<const Rename> renames) {
  // By its key, or else as the newest build that has the name uses it.
  const auto find = [&](const std::string& name) -> const PassDigest* {
    const PassDigest* named = nullptr;
    for (auto build = builds.rbegin(); build != builds.rend(); ++build) {
      for (const DigestRef& run : *build) {
        for (const PassDigest& each : run->passes) {
          if (each.key == name) return &each;
          if (!named && (each.name == name || each.traits.label == name)) named = &each;
        }
      }
    }
    return named;
  };
  std::vector<std::string> names{pass};
  if (const PassDigest* own = find(pass)) names = {own->key, own->name, own->traits.label};
  std::vector<std::string> keys;
  for (const std::string& name : aliases_of(names, renames)) {
    const bool own = std::ranges::find(names, name) != names.end();
    const PassDigest* found = own && !keys.empty() ? nullptr : find(name);
    if (found && std::ranges::find(keys, found->key) == keys.end()) keys.push_back(found->key);
  }
  return keys;
}

const PassDigest* pass_with(const RunDigest& run, std::span<const std::string> keys) {
  for (const std::string& key : keys) {
    const auto found = std::ranges::find(run.passes, key, &PassDigest::key);
    if (found != run.passes.end()) return &*found;
  }
  return nullptr;
}

std::vector<TrendValue> trend_of(std::span<const BuildRuns> builds, const TrendMetric& metric,
                                 const std::vector<std::string>* keys) {
  std::vector<TrendValue> points = own_trend(builds, metric, keys);
  // On a busy machine hitches blur a mean, and the median shows the step far more clearly.
  const auto median = find_trend_metric(metric.id.substr(0, metric.id.rfind("_ms")) + "_p50_ms");
  if (!median || metric.unit != Unit::kMilliseconds) return points;
  const std::vector<TrendValue> medians = own_trend(builds, *median, keys);
  for (std::size_t index = 0; index < points.size(); ++index) {
    if (medians[index].step) adopt_step(points, medians, index);
  }
  return points;
}

}  // namespace framescope::analysis
