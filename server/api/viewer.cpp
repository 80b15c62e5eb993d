// A viewer is only ever sent the present state, so one that is slow skips ahead and costs no
// memory.
#include "api/viewer.h"

#include "api/routes.h"

namespace framescope::api {
namespace {

std::string message(const char* type, const std::function<void(Json&)>& write) {
  Json json;
  json.object([&] { write(json.field("type", type).key(type)); });
  return json.take();
}

}  // namespace

Viewer::Viewer(Service& service, const Request& request)
    : service_(service),
      smoothing_(smoothing_of(request)),
      ref_(service.find_stream(request.path.at(3), request.path.at(5))) {
  service_.add_viewer(ref_.recording.labels.id);
}

Viewer::~Viewer() { service_.remove_viewer(ref_.recording.labels.id); }

bool Viewer::may_be_due(Clock::time_point now) const {
  const live::Feed::Version version = service_.feed.version(ref_.recording.labels.id);
  return version.state != state_ || recording_.due(version.anything, now) ||
         (ready_ && frame_.due(version.anything, now)) || metrics_.due(version.anything, now);
}

std::vector<std::string> Viewer::messages(Clock::time_point now) {
  const live::Feed::Version version = service_.feed.version(ref_.recording.labels.id);
  std::vector<std::string> messages;
  if (std::exchange(state_, version.state) != version.state ||
      recording_.due(version.anything, now)) {
    recording_.version = version.anything;
    const RecordingView view = service_.view(ref_.recording);
    // The last frame's own metrics replace the means, even if no frame has come since.
    if (view.row.ended() && !std::exchange(ended_, true)) metrics_sent_ = 0;
    std::string text = message("recording", [&](Json& json) { write_recording(json, view); });
    if (text != recording_sent_) {
      recording_.not_before = now + std::chrono::seconds(1);
      messages.push_back(recording_sent_ = std::move(text));
    }
    ref_.recording.curation = view.row.curation;
  }
  if (ref_.recording.curation.lost(storage::Detail::kFrames)) {
    frame_.version = metrics_.version = version.anything;
    return messages;
  }

  const analysis::FrameNumber latest = service_.history.latest(ref_);
  const auto take = [&](Topic& topic, analysis::FrameNumber sent) {
    if (!topic.due(version.anything, now)) return false;
    topic.version = version.anything;
    return latest > sent;
  };
  const bool send_frame = ready_ && take(frame_, frame_sent_);
  const bool send_metrics = take(metrics_, metrics_sent_);
  if (!send_frame && !send_metrics) return messages;

  const live::FrameWindow window = service_.history.window(ref_, latest);
  const analysis::FrameNumber number = analysis::frame_to_watch(window.frames);
  if (send_frame && number > frame_sent_) {
    const live::FrameWindow shown =
        number == latest ? window : service_.history.window(ref_, number);
    messages.push_back(message("frame", [&](Json& json) {
      write_frame(json, shown, service_.history.draws(ref_, shown), smoothing_);
      write_skipped(json.key("skipped"),
                    analysis::skipped_since(shown.frames, frame_sent_ == 0 ? number : frame_sent_));
    }));
    frame_sent_ = number;
    ready_ = false;
  }
  if (send_metrics) {
    messages.push_back(message("metrics", [&](Json& json) {
      write_metrics(json, window.frames,
                    ended_ ? analysis::Nanoseconds(0) : analysis::kMetricsPeriod);
    }));
    metrics_sent_ = latest;
    // Counted from when it was due, so that being asked a little late does not lower the rate.
    metrics_.not_before = std::max(metrics_.not_before, now - analysis::kMetricsPeriod / 2) +
                          analysis::kMetricsPeriod;
  }
  return messages;
}

}  // namespace framescope::api
