// The JSON documents of /api/v1. dashboard/client/types.ts describes each of them.
#pragma once

#include <functional>

#include "analysis/metrics.h"
#include "analysis/scope.h"
#include "api/json.h"
#include "live/history.h"

namespace framescope::api {

struct RecordingView {
  storage::RecordingRow row;
  std::map<std::string, std::string> properties;
  std::vector<storage::StreamRow> streams;
  std::vector<std::string> captures;
  std::int64_t lost_batches = 0;
  bool connected = false;
};

struct StreamSummary {
  analysis::Statistics statistics;
  analysis::CommonFrame common;
  /// Writes the fields from `diagnosis` on.
  std::function<void(Json&)> write_diagnosis;
};

/// With a summary for each stream, this is the document of `framescope show`.
void write_recording(Json& json, const RecordingView& recording,
                     std::span<const StreamSummary> summaries = {});

void write_frame(Json& json, const live::FrameWindow& window, const live::DrawBatches& draws,
                 analysis::Nanoseconds smoothing);
void write_skipped(Json& json, const analysis::Skipped& skipped);

void write_metrics(Json& json, analysis::Window window, analysis::Nanoseconds period);
void write_plot(Json& json, const analysis::Plot& plot,
                const std::vector<storage::EventRow>& events);
void write_statistics(Json& json, const analysis::Statistics& statistics);

// Parts of those.
void write_distribution(Json& json, const analysis::Series& series);
void write_event(Json& json, const storage::EventRow& event);
/// The field "attachments", if there are any.
void write_traffic(Json& json, const std::vector<analysis::AttachmentTraffic>& traffic);
std::string_view name_of(wire::TimerMethod method);
std::string_view name_of(wire::PassKind kind);

/// Null for the empty text.
inline std::optional<std::string_view> if_any(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

/// Null for 0.
template <std::integral T>
std::optional<T> if_any(T number) {
  return number == 0 ? std::nullopt : std::optional(number);
}

}  // namespace framescope::api
