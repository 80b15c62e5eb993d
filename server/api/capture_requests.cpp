// The routes that ask for captures and say how they stand.
#include <cmath>

#include "analysis/packing.h"
#include "api/capture_routes.h"
#include "api/path.h"
#include "api/search.h"
#include "schema/protocol.h"

namespace framescope::api {
namespace {

using analysis::Nanoseconds;
using ingest::Pending;

constexpr std::array<std::string_view, 5> kWhens = {"next", "work", "input", "slow", "numbered"};
constexpr std::array<std::string_view, 6> kStates = {"waiting", "capturing", "sending",
                                                     "expired", "cancelled", "failed"};
constexpr auto kUsualWait = std::chrono::seconds(30);
constexpr double kDayMs = 24 * 3600e3;

/// Null for an imported capture, or a value from a newer agent.
std::optional<std::string_view> when_name(std::int64_t when) {
  const auto index = static_cast<std::size_t>(when);
  return index < kWhens.size() ? std::optional(kWhens[index]) : std::nullopt;
}

analysis::Measured measured(std::int64_t ns) {
  return ns < 0 ? std::nullopt : analysis::Measured(std::min(Nanoseconds(ns), analysis::kMaxTime));
}

std::optional<std::string> stream_id(std::uint32_t stream) {
  return stream == 0 ? std::nullopt : std::optional(std::to_string(stream));
}

void write_stored(Json& json, const storage::CaptureRow& row) {
  // The server checked these bytes before it stored them, and they have a checksum.
  const std::string bytes = analysis::decompress(row.header);
  const capture::Capture& header = *capture::GetCapture(bytes.data());
  json.field("id", row.id)
      .field("recording", row.recording)
      .field("app", if_any(capture::text(header.app())))
      .field("build", if_any(capture::text(header.build())))
      .field("device", if_any(capture::text(header.device())))
      .field("stream", stream_id(header.stream()))
      .field("frame", if_any(header.frame_number()))
      .field("when", when_name(row.when))
      .field("state", "stored")
      .field("reason", std::nullopt)
      .field("progress", std::nullopt)
      .field("taken", if_any(row.taken))
      .field("passes", row.passes)
      .field("draws", row.draws)
      .field("pictured_draws", row.pictured_draws)
      .field("bytes", row.bytes)
      .field("pinned", row.pinned)
      .field("trashed", ingest::iso_8601_if_any(row.trashed_unix_ns))
      .field("pause_ms", measured(header.pause_ns()))
      .field("usual_ms", measured(header.usual_ns()));
  json.key("notes").array(
      *header.notes(), [&](const flatbuffers::String* note) { json.value(capture::text(note)); });
}

void write_progress(Json& json, const Pending& pending) {
  if (pending.over()) return json.value(std::nullopt);
  json.object([&] {
    if (pending.state != Pending::State::kWaiting) {
      json.field("done", pending.done).field("total", if_any(pending.total));
      return;
    }
    const Nanoseconds waited = ingest::Clock::now() - pending.asked;
    if (const auto& request = pending.request) {
      json.field("done", std::min(waited, request->within)).field("total", request->within);
    } else {
      json.field("done", waited).field("total", std::nullopt);
    }
  });
}

std::string taken(const Pending& pending) { return ingest::iso_8601(pending.asked_unix_ns); }

void write_pending(Json& json, const Pending& pending, const storage::Labels& labels) {
  ingest::Offer offer;
  if (pending.request) offer.stream = pending.request->stream;
  if (pending.offer) offer = *pending.offer;
  json.field("id", pending.id)
      .field("recording", pending.recording)
      .field("app", labels.app)
      .field("build", labels.build)
      .field("device", labels.device)
      .field("stream", stream_id(offer.stream))
      .field("frame", if_any(offer.frame))
      .field("when", when_name(static_cast<std::int64_t>(pending.when)))
      .field("state", kStates.at(static_cast<std::size_t>(pending.state)))
      .field("reason", if_any(pending.reason));
  write_progress(json.key("progress"), pending);
  json.field("taken", taken(pending));
  for (const char* unknown : {"passes", "draws", "pictured_draws", "bytes"}) {
    json.field(unknown, std::nullopt);
  }
  json.field("pinned", false)
      .field("trashed", std::nullopt)
      .field("pause_ms", measured(offer.pause_ns))
      .field("usual_ms", measured(offer.usual_ns))
      .field("notes", offer.notes);
}

Response pending_response(Service& service, const Pending& pending, unsigned status) {
  const storage::Labels labels = service.find_recording(pending.recording).labels;
  Json json;
  json.object([&] { write_pending(json, pending, labels); });
  return {status, json.take()};
}

/// Recordings that name no device share one budget.
std::string device_of(const storage::RecordingRow& recording) {
  return recording.labels.device.value_or("");
}

std::uint64_t usual_budget(Service& service, const storage::RecordingRow& recording) {
  const std::uint64_t last = storage::budget_of(*service.archive.reader(), device_of(recording));
  return last != 0 ? last : wire::kUsualCaptureBytes;
}

wire::When when_of(const Request& request) {
  const std::string name = request.text("when").value_or("next");
  const auto* const last = kWhens.end() - 1;
  const auto* const found = std::find(kWhens.begin(), last, name);
  if (found == last) {
    throw HttpError(400, "when must be next, work, input or slow, not " + quote(name));
  }
  return static_cast<wire::When>(found - kWhens.begin());
}

/// Never zero, which on the wire would ask for the default.
analysis::Measured duration_of(const Request& request, const char* name) {
  const std::optional<double> ms = request.number(name, 0, kDayMs);
  return ms ? analysis::Measured(std::max(std::llround(*ms * 1e6), 1LL)) : std::nullopt;
}

}  // namespace

storage::CaptureRow stored_capture(Service& service, const Request& request) {
  const std::string& id = request.path[kId];
  const auto database = service.archive.reader();
  if (id == "latest") {
    auto newest = storage::list_captures(*database, {std::nullopt, 1, 0, request.caller.apps});
    if (newest.empty()) throw live::NotFound("there are no captures yet");
    return std::move(newest[0]);
  }
  const std::optional<Pending> pending = service.ingest.captures().find(id);
  if (auto row = storage::find_capture(*database, id)) return std::move(*row);
  if (!pending) throw live::NotFound("there is no capture " + quote(id));
  throw HttpError(409, "capture " + id + " is not stored: its state is " +
                           std::string(kStates.at(static_cast<std::size_t>(pending->state))));
}

Response summary_response(const storage::CaptureRow& row, unsigned status) {
  Json json;
  json.object([&] { write_stored(json, row); });
  return {status, json.take()};
}

Response capture_summary(Service& service, const Request& request) {
  const std::optional<Pending> pending = service.ingest.captures().find(request.path[kId]);
  if (pending && !storage::find_capture(*service.archive.reader(), pending->id)) {
    return pending_response(service, *pending, 200);
  }
  return summary_response(stored_capture(service, request), 200);
}

Response list_captures(Service& service, const Request& request) {
  const Page page = page_of(request);
  storage::CaptureFilter filter = capture_filter(request);
  std::optional<std::string>& recording = filter.recording = request.text("recording");
  if (recording == "latest")
    recording = service.find_recording(*recording, request.caller).labels.id;
  std::optional<storage::RecordingRow> owner;
  if (recording) owner = storage::find_recording(*service.archive.reader(), *recording);
  std::vector<Pending> pending;
  if (owner && request.caller.sees(owner->labels.app) && !filter.trash && !filter.pinned &&
      filter.words.empty() && filter.app.value_or(owner->labels.app) == owner->labels.app) {
    pending = service.ingest.captures().of(*recording);
  }

  // Those that are not stored can push a stored one down the list by at most their number.
  const std::int64_t skipped = std::max<std::int64_t>(page.offset - std::ssize(pending), 0);
  const std::int64_t end = page.offset - skipped + page.limit;
  filter.offset = skipped;
  filter.limit = end;
  std::vector<storage::CaptureRow> rows;
  std::int64_t total = 0;
  const auto database = service.archive.reader();
  database->transaction([&] {
    rows = storage::list_captures(*database, filter);
    total = storage::count_captures(*database, filter);
    std::erase_if(pending,
                  [&](const Pending& each) { return storage::find_capture(*database, each.id); });
  });
  const storage::Labels labels = owner ? owner->labels : storage::Labels();

  Json json;
  json.array([&] {
    auto row = rows.begin();
    auto other = pending.rbegin();
    for (std::int64_t place = 0; place < end && (row != rows.end() || other != pending.rend());
         ++place) {
      const bool stored =
          other == pending.rend() || (row != rows.end() && row->taken > taken(*other));
      if (place >= page.offset - skipped) {
        json.object(
            [&] { stored ? write_stored(json, *row) : write_pending(json, *other, labels); });
      }
      stored ? void(++row) : void(++other);
    }
  });
  Response response{200, json.take()};
  response.headers = {{kTotalHeader, std::to_string(total + std::ssize(pending))}};
  return response;
}

Response request_capture(Service& service, const Request& request) {
  const storage::RecordingRow recording = service.find_recording(request.path[kId]);
  const std::optional<std::int64_t> budget =
      request.integer("budget", wire::kLeastCaptureBytes, wire::kMaxCaptureBytes);
  ingest::CaptureRequest asked;
  asked.when = when_of(request);
  if (const std::optional<std::string> stream = request.text("stream")) {
    asked.stream = service.find_stream(recording.labels.id, *stream).stream.id;
  }
  asked.over = duration_of(request, "over").value_or(Nanoseconds(0));
  asked.time = duration_of(request, "time").value_or(Nanoseconds(0));
  asked.within = duration_of(request, "within").value_or(kUsualWait);
  const std::uint64_t most = service.ingest.captures().limits(recording).most_bytes;
  asked.budget_bytes = std::min(
      budget ? static_cast<std::uint64_t>(*budget) : usual_budget(service, recording), most);

  const Pending pending = service.ingest.captures().request(recording, asked);
  // One far below what the device can spare is a trial, and would spoil the team's later captures.
  constexpr std::uint64_t kLeastRemembered = 256U << 20;
  if (budget && static_cast<std::uint64_t>(*budget) >= std::min(kLeastRemembered, most / 4)) {
    service.archive.writer().commit([&](storage::Database& database) {
      storage::set_budget(database, device_of(recording), static_cast<std::uint64_t>(*budget));
    });
  }
  return pending_response(service, pending, 202);
}

Response cancel_capture(Service& service, const Request& request) {
  service.ingest.captures().cancel(request.path[kId]);
  return capture_summary(service, request);
}

Response capture_settings(Service& service, const Request& request) {
  const storage::RecordingRow recording = service.find_recording(request.path[kId]);
  const ingest::Captures::Limits limits = service.ingest.captures().limits(recording);
  Json json;
  json.object([&] {
    json.field("unavailable", limits.unavailable)
        .field("budget_bytes", std::min(usual_budget(service, recording), limits.most_bytes))
        .field("most_bytes", limits.most_bytes);
  });
  return {200, json.take()};
}

}  // namespace framescope::api
