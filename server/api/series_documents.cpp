// The documents about many frames: metrics, the plot and statistics.
#include <cmath>

#include "api/documents.h"

namespace framescope::api {
namespace {

using analysis::Bucket;
using analysis::Extent;
using analysis::Nanoseconds;

void write_series(Json& json, const std::vector<Bucket>& buckets, Extent Bucket::*series) {
  const auto column = [&](const char* name, const auto& pick) {
    json.key(name).array(buckets, [&](const Bucket& bucket) {
      const Extent& extent = bucket.*series;
      extent.count == 0 ? json.value(std::nullopt) : json.value(pick(extent));
    });
  };
  json.object([&] {
    column("min", [](const Extent& extent) { return extent.min; });
    column("mean", [](const Extent& extent) {
      return Nanoseconds(std::llround(extent.sum_ns / static_cast<double>(extent.count)));
    });
    column("max", [](const Extent& extent) { return extent.max; });
    column("max_frame", [](const Extent& extent) { return extent.max_frame; });
  });
}

void write_left_out(Json& json, const std::vector<Bucket>& buckets,
                    analysis::CapturedFrames Bucket::*which) {
  json.array(buckets, [&](const Bucket& bucket) {
    const analysis::CapturedFrames& frames = bucket.*which;
    if (frames.frames == 0) return;
    json.object([&] {
      json.field("begin_at_ms", frames.begin)
          .field("end_at_ms", frames.end)
          .field("first_frame", frames.first_frame)
          .field("frames", frames.frames);
    });
  });
}

void write_sensors(Json& json, const analysis::Plot& plot) {
  json.objects(plot.readings(), [&](const auto& item) {
    const analysis::Sensor sensor = item.first;
    const auto column = [&](const char* name, const auto& pick) {
      json.key(name).array([&] {
        for (std::size_t bucket = 0; bucket < plot.buckets().size(); ++bucket) {
          if (plot.buckets()[bucket].time.count == 0) continue;
          const std::optional<analysis::ReadingRange>& range = item.second[bucket];
          range ? json.value(pick(*range)) : json.value(std::nullopt);
        }
      });
    };
    json.field("kind", sensor.kind_id())
        .field("label", sensor.label())
        .field("unit", sensor.unit());
    column("min", [](const auto& range) { return rounded(range.min); });
    column("max", [](const auto& range) { return rounded(range.max); });
    column("throttled", [&](const auto& range) {
      return sensor.throttles_at(range.min) || sensor.throttles_at(range.max);
    });
  });
}

void write_metric(Json& json, const analysis::Metric& metric) {
  constexpr const char* kUnits[] = {"ms", "count", "bytes", "number"};
  const auto shown = [&](std::optional<double> number) {
    return metric.unit == analysis::Unit::kNumber ? number : rounded(number);
  };
  json.field("id", metric.id)
      .field("label", metric.label)
      .field("meaning", metric.meaning)
      .field("unit", kUnits[static_cast<std::size_t>(metric.unit)])
      .field("value", shown(metric.value))
      .field("min", shown(metric.min))
      .field("max", shown(metric.max))
      .field("estimate", metric.estimate)
      .field("trouble", metric.trouble);
}

}  // namespace

void write_metrics(Json& json, analysis::Window window, Nanoseconds period) {
  json.object([&] {
    json.field("frame", window.back()->number);
    json.key("groups").objects(analysis::metrics_of(window, period), [&](const auto& group) {
      json.field("id", group.kind.id).field("label", group.kind.label);
      json.key("metrics").objects(group.metrics,
                                  [&](const auto& metric) { write_metric(json, metric); });
    });
  });
}

void write_event(Json& json, const storage::EventRow& event) {
  json.field("at_ms", Nanoseconds(event.time_ns))
      .field("severity", event.severity == 0   ? "note"
                         : event.severity == 1 ? "warning"
                                               : "error")
      .field("name", event.name)
      .field("text", event.text);
}

void write_plot(Json& json, const analysis::Plot& plot,
                const std::vector<storage::EventRow>& events) {
  std::vector<Bucket> buckets = plot.buckets();
  std::erase_if(buckets, [](const Bucket& bucket) { return bucket.time.count == 0; });
  json.object([&] {
    json.field("from_at_ms", plot.range().from).field("to_at_ms", plot.range().to);
    json.key("at_ms").array(buckets, [&](const Bucket& bucket) { json.value(bucket.end); });
    json.key("frames").array(buckets, [&](const Bucket& bucket) { json.value(bucket.time.count); });
    write_series(json.key("frame_ms"), buckets, &Bucket::time);
    write_series(json.key("cpu_ms"), buckets, &Bucket::cpu);
    write_series(json.key("gpu_ms"), buckets, &Bucket::gpu);
    json.key("gaps").objects(plot.gaps(), [&](const analysis::Gap& gap) {
      json.field("begin_at_ms", gap.begin)
          .field("end_at_ms", gap.end)
          .field("first_frame", gap.first_frame)
          .field("frames", gap.frames)
          .field("reason", "Lost because " + std::string(explain(gap.loss)) + ".");
    });
    write_left_out(json.key("captured"), plot.buckets(), &Bucket::captured);
    write_left_out(json.key("interrupted"), plot.buckets(), &Bucket::interrupted);
    write_sensors(json.key("sensors"), plot);
    json.key("events").objects(events, [&](const auto& event) { write_event(json, event); });
  });
}

void write_distribution(Json& json, const analysis::Series& series) {
  const analysis::Distribution distribution = series.distribution();
  json.object([&] {
    json.field("count", distribution.count)
        .field("mean", distribution.mean)
        .field("min", distribution.min)
        .field("p50", distribution.p50)
        .field("p95", distribution.p95)
        .field("p99", distribution.p99)
        .field("max", distribution.max);
  });
}

void write_statistics(Json& json, const analysis::Statistics& statistics) {
  const Extent& time = statistics.time.extent();
  json.object([&] {
    json.field("frames", time.count + statistics.captured_frames + statistics.interrupted_frames)
        .field("lost_frames", statistics.lost_frames)
        .field("captured_frames", statistics.captured_frames)
        .field("interrupted_frames", statistics.interrupted_frames)
        .field("first_frame", if_any(statistics.first_frame))
        .field("last_frame", if_any(statistics.last_frame))
        .field("slowest_frame", if_any(time.max_frame))
        .field("average_fps", rounded(analysis::average_fps(time.count, time.sum_ns)));
    write_distribution(json.key("frame_ms"), statistics.time);
    write_distribution(json.key("cpu_ms"), statistics.cpu);
    write_distribution(json.key("gpu_ms"), statistics.gpu);
  });
}

}  // namespace framescope::api
