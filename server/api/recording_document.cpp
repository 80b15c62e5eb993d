// A recording, with or without its streams' summaries.
#include <cmath>

#include "api/documents.h"
#include "ingest/transfer.h"

namespace framescope::api {
namespace {

using analysis::Nanoseconds;

void write_properties(Json& json, std::map<std::string, std::string> properties) {
  for (const char* key : {"gpu", "driver", "backend", "backend_reason", "quality"}) {
    const auto known = properties.extract(key);
    json.field(key, known ? if_any(known.mapped()) : std::nullopt);
  }
  std::optional<double> scale;
  if (const auto found = properties.find("render_scale"); found != properties.end()) {
    const std::string& text = found->second;
    double number = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
    if (parsed.ec == std::errc() && parsed.ptr == text.data() + text.size() &&
        std::isfinite(number)) {
      scale = number;
      properties.erase(found);
    }
  }
  json.field("render_scale", scale);
  json.key("properties").object([&] {
    for (const auto& property : properties) json.field(property.first, property.second);
  });
}

void write_stream(Json& json, const storage::StreamRow& stream) {
  const storage::FrameTotals& totals = stream.totals;
  const auto time = [&](std::int64_t ns) {
    return totals.frames == 0 ? std::nullopt : analysis::Measured(ns);
  };
  json.field("id", std::to_string(stream.id))
      .field("name", stream.name.empty() ? "stream " + std::to_string(stream.id) : stream.name)
      .field("api", stream.api.empty() ? "unknown" : stream.api)
      .field("renderer", if_any(stream.renderer))
      .field("frames", totals.frames)
      .field("lost_frames", std::max(stream.presented, totals.last_frame) - totals.frames)
      .field("captured_frames", totals.captured_frames)
      .field("first_frame", if_any(totals.first_frame))
      .field("last_frame", if_any(totals.last_frame))
      .field("begin_at_ms", time(totals.begin_ns))
      .field("end_at_ms", time(totals.end_ns))
      .field("average_fps", rounded(analysis::average_fps(totals.frames - totals.captured_frames,
                                                          static_cast<double>(totals.covered_ns))));
}

void write_summary(Json& json, const StreamSummary& summary) {
  const analysis::Statistics& statistics = summary.statistics;
  json.field("interrupted_frames", statistics.interrupted_frames);
  write_distribution(json.key("frame_ms"), statistics.time);
  write_distribution(json.key("cpu_ms"), statistics.cpu);
  write_distribution(json.key("gpu_ms"), statistics.gpu);
  json.key("timer").object([&] {
    json.field("method", name_of(summary.common.method()))
        .field("reason", if_any(summary.common.reason()));
  });
  json.key("per_frame").object([&] {
    json.field("passes", statistics.passes.median())
        .field("draws", statistics.draws.median())
        .field("vertices", statistics.vertices.median())
        .field("clears", statistics.clears.median());
  });
  json.key("passes").objects(summary.common.passes(), [&](const analysis::PassSummary& pass) {
    json.field("name", pass.name)
        .field("kind", name_of(pass.kind))
        .field("target", pass.target)
        .field("width", pass.width)
        .field("height", pass.height)
        .field("draws", pass.draws)
        .field("vertices", pass.vertices)
        .field("gpu_ms", pass.gpu)
        .field("cpu_ms", pass.cpu)
        .field("reads", pass.reads);
    write_traffic(json, pass.traffic);
  });
  json.field("passes_share", rounded(summary.common.share()));
  summary.write_diagnosis(json);
}

void write_curation(Json& json, const storage::RecordingRow& row) {
  const storage::Curation& curation = row.curation;
  json.field("name", curation.name)
      .field("tags", curation.tags)
      .field("pinned", curation.pinned)
      .field("baseline", curation.baseline)
      .field("trashed", ingest::iso_8601_if_any(curation.trashed_unix_ns));
  json.key("expired").array([&] {
    if (curation.lost(storage::Detail::kDraws)) json.value("draws");
    if (curation.lost(storage::Detail::kCaptures)) json.value("captures");
    if (curation.lost(storage::Detail::kFrames)) json.value("frames");
  });
  constexpr std::int64_t kSecond = 1'000'000'000;
  const std::int64_t seconds = row.labels.commit_unix_s;
  json.field("notes", curation.notes)
      .field("commit", row.labels.commit)
      .field("commit_time",
             ingest::iso_8601_if_any(seconds > INT64_MAX / kSecond ? 0 : seconds * kSecond));
}

}  // namespace

void write_recording(Json& json, const RecordingView& recording,
                     std::span<const StreamSummary> summaries) {
  const storage::RecordingRow& row = recording.row;
  const storage::Labels& labels = row.labels;
  const bool watched =
      (labels.capabilities & static_cast<std::int64_t>(wire::Capability::DetailWhenWatched)) != 0;
  json.object([&] {
    json.field("id", labels.id)
        .field("app", labels.app)
        .field("build", labels.build)
        .field("branch", labels.branch)
        .field("scenario", labels.scenario)
        .field("device", labels.device)
        .field("os", labels.os)
        .field("command_line", labels.command_line);
    write_curation(json, row);
    write_properties(json, recording.properties);
    json.field("started", ingest::iso_8601(labels.started_unix_ns))
        .field("duration_ms", Nanoseconds(row.position.duration_ns))
        .field("state", row.ended()           ? "ended"
                        : recording.connected ? "live"
                                              : "disconnected")
        .field("ending", row.ending ? if_any(*row.ending) : std::nullopt)
        .field("detail", watched ? "watched" : "always")
        .field("never_presented_passes", row.position.never_presented)
        .field("lost_batches", recording.lost_batches)
        .field("captures", recording.captures);
    std::size_t index = 0;
    json.key("streams").objects(recording.streams, [&](const storage::StreamRow& stream) {
      write_stream(json, stream);
      if (index < summaries.size()) write_summary(json, summaries[index++]);
    });
  });
}

}  // namespace framescope::api
