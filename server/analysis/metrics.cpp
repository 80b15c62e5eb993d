// Reads each catalogued metric from every frame of the window, and looks for trouble.
#include "analysis/metrics.h"

#include <algorithm>
#include <cmath>

#include "analysis/sensors.h"

namespace framescope::analysis {
namespace {

using wire::Tally;
using MetricSource = MetricKind::Source;
using Value = std::optional<double>;

constexpr Nanoseconds kTroubleWindow = std::chrono::seconds(2);

Value in_ms(Measured time) {
  return time ? Value(static_cast<double>(time->count()) / 1e6) : std::nullopt;
}

Value number(std::optional<std::uint64_t> count) {
  return count ? Value(static_cast<double>(*count)) : std::nullopt;
}

void widen(Metric& metric, double value) {
  metric.min = std::min(metric.min.value_or(value), value);
  metric.max = std::max(metric.max.value_or(value), value);
}

/// A program's first frame loads it, and is no sign of how it runs.
std::uint64_t suspect(const Frame& frame, Tally tally) {
  return frame.number == 1 ? 0 : frame.tally(tally).value_or(0);
}

std::size_t frames_with(Window window, Tally tally) {
  return static_cast<std::size_t>(std::count_if(
      window.begin(), window.end(), [&](auto* frame) { return suspect(*frame, tally) != 0; }));
}

std::string frames_of(std::size_t frames, Window window) {
  return std::to_string(frames) + " of the last " + std::to_string(window.size()) + " frames";
}

std::optional<std::string> churn_in(Window window) {
  const std::size_t making = frames_with(window, Tally::ResourcesMade);
  const std::size_t churning = std::min(making, frames_with(window, Tally::ResourcesDeleted));
  if (churning < 3 || 2 * churning < window.size()) return std::nullopt;
  return frames_of(making, window) +
         " made resources that are being deleted as fast; they could be reused.";
}

/// `own` asks for the trouble of the window's last frame alone.
std::optional<std::string> trouble_with(Tally tally, Window window, bool own) {
  if (own && suspect(*window.back(), tally) == 0) return std::nullopt;
  const char* one = nullptr;
  const char* many = nullptr;
  switch (tally) {
    case Tally::StallingQueries:
      one = " call that can wait for the GPU";
      many = " calls that can wait for the GPU";
      break;
    case Tally::Readbacks:
      one = " readback, which can stall the pipeline";
      many = " readbacks, which can stall the pipeline";
      break;
    case Tally::MidFrameCompiles:
      one = " shader compile or link in the middle of drawing";
      many = " shader compiles or links in the middle of drawing";
      break;
    case Tally::ResourcesMade:
    case Tally::ResourcesDeleted:
      return churn_in(window);
    default:
      return std::nullopt;
  }
  std::uint64_t count = 0;
  Nanoseconds age{};
  for (const Frame* frame : own ? window.last(1) : window) {
    if (suspect(*frame, tally) == 0) continue;
    count += suspect(*frame, tally);
    age = window.back()->end - frame->end;
  }
  if (count == 0) return std::nullopt;
  const std::string what = " made " + std::to_string(count) + (count == 1 ? one : many) + ".";
  if (own) return "This frame" + what;
  const std::int64_t tenths = age / std::chrono::milliseconds(100);
  return frames_of(frames_with(window, tally), window) + what + " The latest was " +
         (tenths == 0
              ? "just now."
              : std::to_string(tenths / 10) + "." + std::to_string(tenths % 10) + " s ago.");
}

bool leaves_out_primitives(const Frame* frame) {
  return frame->tally(Tally::UnknownDraws) > 0U || frame->tally(Tally::ModeUnknown) > 0U ||
         frame->tally(Tally::ModePatches) > 0U || frame->tally(Tally::ModeOther) > 0U;
}

/// `distinct` leaves out the frames whose tallies are the frame's before, as most frames' are.
Metric measure(const MetricKind& kind, Window window, Window distinct, Nanoseconds period) {
  Metric metric;
  metric.id = kind.id;
  metric.label = kind.label;
  metric.meaning = kind.meaning;
  metric.unit = kind.unit;
  metric.estimate = (kind.traits & MetricKind::kEstimate) != 0;
  const bool tallied =
      kind.source == MetricSource::kTally || kind.source == MetricSource::kMemoryTotal;
  for (const Frame* frame : tallied ? distinct : window) {
    if (const Value value = value_in(*frame, kind); value && !frame->left_out())
      widen(metric, *value);
  }

  double sum = 0;
  double count = 0;
  for (const Frame* frame : recent(window, period)) {
    const Value value = value_in(*frame, kind);
    if (!value) continue;
    sum += *value;
    metric.value = (kind.traits & MetricKind::kLevel) != 0 ? *value : sum / ++count;
  }
  // During a sweep few frames are timed whole, and the cell would flicker.
  if (!metric.value && kind.source == MetricSource::kGpuTime && period > Nanoseconds(0) &&
      window.back()->timer.method == wire::TimerMethod::Differenced) {
    metric.value = in_ms(window.back()->gpu.typical);
    metric.estimate = metric.value.has_value();
  }
  if (kind.source == MetricSource::kTally) {
    metric.trouble =
        trouble_with(kind.tally, recent(window, kTroubleWindow), period == Nanoseconds(0));
    if (kind.tally == Tally::Primitives) {
      const Window averaged = recent(window, period);
      metric.estimate = std::any_of(averaged.begin(), averaged.end(), leaves_out_primitives);
    }
  }
  return metric;
}

std::vector<Metric> counters_of(Window window) {
  std::vector<Metric> metrics;
  if (!window.back()->counters) return metrics;
  const Counters& latest = *window.back()->counters;
  for (const auto& place : *latest.places) {
    Metric& metric = metrics.emplace_back();
    metric.id = "counter:" + place.first;
    metric.label = place.first;
    metric.meaning = "A counter that the program reports.";
    if (const std::optional<Sensor> sensor = Sensor::of_counter(place.first)) {
      const std::string unit(sensor->unit());
      metric.label = sensor->label() + (unit.empty() ? "" : " (" + unit + ")");
      metric.meaning = "The device's latest reading.";
    }
    metric.unit = Unit::kNumber;
    if (std::isfinite(latest.values[place.second])) metric.value = latest.values[place.second];
    for (const Frame* frame : window) {
      if (!frame->counters || place.second >= frame->counters->values.size()) continue;
      const double value = frame->counters->values[place.second];
      if (std::isfinite(value)) widen(metric, value);
    }
  }
  return metrics;
}

}  // namespace

std::optional<double> value_in(const Frame& frame, const MetricKind& kind) {
  switch (kind.source) {
    case MetricSource::kFrameTime:
      return in_ms(frame.time.now);
    case MetricSource::kCpuTime:
      return in_ms(frame.cpu.now);
    case MetricSource::kGpuTime:
      return in_ms(frame.gpu.now);
    case MetricSource::kMemoryTotal: {
      Value total;
      for (const Tally part : {Tally::MemoryTextures, Tally::MemoryBuffers,
                               Tally::MemoryRenderbuffers, Tally::MemoryScreen}) {
        if (const Value bytes = number(frame.tally(part))) total = total.value_or(0) + *bytes;
      }
      return total;
    }
    case MetricSource::kTally:
      break;
  }
  if (kind.tally == Tally::Vertices) return number(totals_of(frame).vertices);
  if (kind.tally == Tally::Primitives) return number(totals_of(frame).primitives);
  const Value value = number(frame.tally(kind.tally));
  return value && kind.unit == Unit::kMilliseconds ? *value / 1e6 : value;
}

std::vector<MetricGroup> metrics_of(Window window, Nanoseconds period) {
  // A frame that is left out counts only where its own values are asked for, or there are no
  // others.
  std::vector<const Frame*> counted;
  for (const Frame* frame : recent(window, kLongestWindow)) {
    const bool own = frame == window.back() && (period == Nanoseconds(0) || counted.empty());
    if (own || !frame->left_out()) counted.push_back(frame);
  }
  window = counted;
  std::vector<const Frame*> distinct;
  for (const Frame* frame : window) {
    if (distinct.empty() || !frame->tallies || frame->tallies != distinct.back()->tallies) {
      distinct.push_back(frame);
    }
  }
  std::vector<MetricGroup> groups;
  for (const MetricGroupKind& group_kind : metric_group_kinds()) {
    MetricGroup group{group_kind, {}};
    if (group_kind.id == "counters") group.metrics = counters_of(window);
    for (const MetricKind& kind : metric_kinds()) {
      const bool hidden = (kind.traits & MetricKind::kRare) != 0 &&
                          (window.back()->tallies_seen & Tallies::bit(kind.tally)) == 0;
      if (kind.group == group_kind.id && !hidden) {
        group.metrics.push_back(measure(kind, window, distinct, period));
      }
    }
    if (!group.metrics.empty()) groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace framescope::analysis
