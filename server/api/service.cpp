// Passes what ingest reports on to the feed and the log, and looks recordings up for the routes.
#include "api/service.h"

#include "api/log.h"

namespace framescope::api {

Service::Service(const std::filesystem::path& data, Config given)
    : config(std::move(given)),
      archive(data),
      access(archive, config),
      history(archive, feed),
      captures(archive),
      webhooks(archive, config),
      digests(archive, feed,
              {[this](const storage::RecordingRow& row) { webhooks.digested(row.key); },
               [](const std::string& id, const std::string& what) {
                 log(Level::kWarning, "recording " + id + ": " + quote(what));
               }}),
      ingest(archive, *this, std::bind_front(&Service::recall, this)) {}

storage::RecordingRow Service::find_recording(const std::string& id, const Caller& caller) {
  const auto database = archive.reader();
  if (id == "latest") {
    storage::RecordingFilter filter;
    filter.limit = 1;
    filter.apps = caller.apps;
    auto newest = storage::list_recordings(*database, filter);
    if (newest.empty()) throw live::NotFound("there are no recordings yet");
    return std::move(newest[0]);
  }
  std::optional<storage::RecordingRow> row = storage::find_recording(*database, id);
  if (!row || !caller.sees(row->labels.app))
    throw live::NotFound("there is no recording " + quote(id));
  return std::move(*row);
}

std::string Service::find_capture_id(const std::string& id, const Caller& caller) {
  const auto database = archive.reader();
  if (id == "latest") {
    auto newest = storage::list_captures(*database, {std::nullopt, 1, 0, caller.apps});
    if (newest.empty()) throw live::NotFound("there are no captures yet");
    return std::move(newest[0].id);
  }
  const std::optional<ingest::Pending> pending = ingest.captures().find(id);
  std::optional<std::string> app = storage::app_of_capture(*database, id);
  if (!app && pending) {
    if (auto row = storage::find_recording(*database, pending->recording)) app = row->labels.app;
  }
  if (!app || !caller.sees(*app)) throw live::NotFound("there is no capture " + quote(id));
  return id;
}

live::StreamRef Service::find_stream(const std::string& id, const std::string& stream) {
  storage::RecordingRow recording = find_recording(id);
  for (storage::StreamRow& row : storage::streams_of(*archive.reader(), recording.key)) {
    if (std::to_string(row.id) == stream) return {std::move(recording), std::move(row)};
  }
  throw live::NotFound("recording " + recording.labels.id + " has no stream " + quote(stream));
}

RecordingView Service::view(storage::RecordingRow row) {
  const auto database = archive.reader();
  RecordingView view{std::move(row), {}, {}, {}, 0, false};
  view.connected = feed.connected(view.row.labels.id);
  // An agent that has just left may have ended the recording since the row was read.
  database->transaction([&] {
    std::optional<storage::RecordingRow> now = storage::find_recording(*database, view.row.key);
    if (!now) throw live::NotFound("recording " + view.row.labels.id + " has been deleted");
    view.row = std::move(*now);
    view.properties = storage::properties_of(*database, view.row.key);
    view.streams = storage::streams_of(*database, view.row.key);
    view.captures = storage::capture_ids_of(*database, view.row.labels.id);
    view.lost_batches = storage::lost_batches(*database, view.row.key);
  });
  return view;
}

void Service::add_viewer(const std::string& id) {
  const std::lock_guard lock(viewers_mutex_);
  if (feed.add_viewer(id) == 1) ingest.set_watched(id, true);
}

void Service::remove_viewer(const std::string& id) {
  const std::lock_guard lock(viewers_mutex_);
  if (feed.remove_viewer(id) == 0) ingest.set_watched(id, false);
}

void Service::connected(const storage::RecordingRow& recording) {
  feed.set_connected(recording.labels.id, true);
  access.store_uses();
  log(Level::kInfo, "recording " + recording.labels.id + " of " + quote(recording.labels.app) +
                        (recording.position.acknowledged == 0 ? " connected" : " reconnected"));
}

void Service::disconnected(const std::string& id) {
  feed.set_connected(id, false);
  log(Level::kInfo, "recording " + id + " disconnected");
}

void Service::new_frames(const std::string& id, analysis::StreamId stream,
                         std::shared_ptr<const analysis::RecentFrames> frames) {
  feed.publish(id, stream, std::move(frames));
}

void Service::stored(const std::string& id, bool ended) {
  feed.touch(id, ended);
  if (ended) digests.wake();
}

void Service::captured(const std::string& id, const std::string& capture) {
  feed.announce(id);
  log(Level::kInfo, "recording " + id + ": capture " + capture + " is stored");
}

std::vector<analysis::PassPast> Service::recall(const std::string& id, const ingest::Offer& offer,
                                                std::size_t passes) {
  try {
    const live::FrameWindow window =
        history.window(find_stream(id, std::to_string(offer.stream)), offer.frame);
    if (window.frame().parts.empty()) return {};
    return analysis::past_of(window.frames, offer.context, offer.first_pass, passes);
  } catch (const live::NotFound&) {
  } catch (const std::runtime_error& error) {
    problem(id, std::string("a capture is stored without its passes' times: ") + error.what());
  }
  return {};
}

void Service::problem(const std::string& id, const std::string& what) {
  log(Level::kWarning, "recording " + id + ": " + quote(what));
}

}  // namespace framescope::api
