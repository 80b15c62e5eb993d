// The table of routes, and a function for each.
#include "api/routes.h"

#include <cmath>

#include "api/capture_routes.h"
#include "api/dashboard.h"
#include "api/log.h"

namespace framescope::api {
namespace {

using analysis::Nanoseconds;

// Places in /api/v1/recordings/{id}/streams/{stream}/frames/{number}.
constexpr std::size_t kId = 3;
constexpr std::size_t kStream = 5;
constexpr std::size_t kFrame = 7;

constexpr std::int64_t kDefaultBuckets = 1000;
constexpr std::size_t kMaxPlotEvents = 200;

/// In `pattern`, * stands for any one segment.
bool matches(const Request& request, std::string_view pattern) {
  for (const std::string& segment : request.path) {
    if (pattern.empty()) return false;
    const std::string_view wanted = pattern.substr(1, pattern.find('/', 1) - 1);
    if (wanted != "*" && wanted != segment) return false;
    pattern.remove_prefix(wanted.size() + 1);
  }
  return pattern.empty();
}

live::StreamRef stream_of(Service& service, const Request& request) {
  return service.find_stream(request.path[kId], request.path[kStream]);
}

live::FrameWindow window_at(Service& service, const live::StreamRef& ref,
                            const std::string& frame) {
  if (frame == "latest") return service.history.window(ref, service.history.latest(ref));
  const std::optional<std::int64_t> number = parse_integer(frame);
  if (!number || *number < 0 || *number > analysis::kMaxNumber) {
    throw HttpError(400, "a frame is a number or \"latest\", not " + quote(frame));
  }
  return service.history.window(ref, *number);
}

analysis::TimeRange range_of(const Request& request, analysis::TimeRange whole) {
  const auto time = [&](const char* name) -> analysis::Measured {
    constexpr double kLimit = 1e11;
    const std::optional<double> ms = request.number(name, -kLimit, kLimit);
    return ms ? analysis::Measured(std::llround(*ms * 1e6)) : std::nullopt;
  };
  const analysis::Measured from = time("from");
  const analysis::Measured to = time("to");
  if (from && to && *from > *to) throw HttpError(400, "from must not be after to");
  // Times are sent rounded, and one that is sent back must still include its frame.
  return {from ? *from - Nanoseconds(50) : std::min(whole.from, to.value_or(whole.from)),
          to ? *to + Nanoseconds(49) : std::max(whole.to, from.value_or(whole.to))};
}

void health(Service&, const Request&, Json& json) {
  json.object([&] { json.field("status", "ok").field("version", FRAMESCOPE_VERSION); });
}

void recordings(Service& service, const Request& request, Json& json) {
  const Page page = page_of(request);
  const storage::RecordingFilter filter{request.text("app"), request.text("build"), page.limit,
                                        page.offset};
  const auto rows = storage::list_recordings(*service.archive.reader(), filter);
  json.array(rows, [&](const auto& row) { write_recording(json, service.view(row)); });
}

void recording(Service& service, const Request& request, Json& json) {
  write_recording(json, service.view(service.find_recording(request.path[kId])));
}

void summary(Service& service, const Request& request, Json& json) {
  const RecordingView view = service.view(service.find_recording(request.path[kId]));
  std::vector<StreamSummary> summaries;
  for (const storage::StreamRow& stream : view.streams) {
    const live::StreamRef ref{view.row, stream};
    // A live stream moves on meanwhile, and the figures must be of the frames that were counted.
    const analysis::TimeRange counted{-analysis::kMaxTime, Nanoseconds(stream.totals.end_ns)};
    summaries.push_back(
        {service.history.statistics(ref, counted), service.history.common_frame(ref)});
  }
  write_recording(json, view, summaries);
}

void retime(Service& service, const Request& request, Json& json) {
  const storage::RecordingRow row = service.find_recording(request.path[kId]);
  if (row.ended() || !service.ingest.retime(row.labels.id)) {
    throw HttpError(409, "recording " + row.labels.id + " is not live, so it cannot be re-timed");
  }
  json.object([] {});
}

void frame(Service& service, const Request& request, Json& json) {
  const Nanoseconds smoothing = smoothing_of(request);
  const live::StreamRef ref = stream_of(service, request);
  const live::FrameWindow window = window_at(service, ref, request.path[kFrame]);
  write_frame(json, window, service.history.draws(ref, window), smoothing);
}

void metrics(Service& service, const Request& request, Json& json) {
  const std::optional<std::string> number = request.text("frame");
  const live::StreamRef ref = stream_of(service, request);
  const live::FrameWindow window = window_at(service, ref, number.value_or("latest"));
  const bool own = number || ref.recording.ended();
  write_metrics(json, window.frames, own ? Nanoseconds(0) : analysis::kMetricsPeriod);
}

void plot(Service& service, const Request& request, Json& json) {
  const live::StreamRef ref = stream_of(service, request);
  const storage::FrameTotals& totals = ref.stream.totals;
  const std::int64_t duration_ns = ref.recording.position.duration_ns;
  // The whole stream takes in the frames lost before its first and after its last.
  const analysis::TimeRange range = range_of(
      request,
      {Nanoseconds(totals.first_frame > 1 ? std::min<std::int64_t>(totals.begin_ns, 0)
                                          : totals.begin_ns),
       Nanoseconds(ref.stream.presented > totals.last_frame ? std::max(totals.end_ns, duration_ns)
                                                            : totals.end_ns)});
  const auto buckets = static_cast<std::size_t>(
      request.integer("buckets", 1, analysis::Plot::kMaxBuckets).value_or(kDefaultBuckets));
  // With no range, so do events from before the first frame and after the last.
  const analysis::TimeRange events = range_of(request, {});
  const auto rows = events_between(*service.archive.reader(), ref.recording.key,
                                   events.from.count(), events.to.count(), kMaxPlotEvents);
  write_plot(json, service.history.plot(ref, range, buckets), rows);
}

void statistics(Service& service, const Request& request, Json& json) {
  write_statistics(json,
                   service.history.statistics(stream_of(service, request), range_of(request, {})));
}

template <void (*kWrite)(Service&, const Request&, Json&), unsigned kStatus = 200>
Response as_json(Service& service, const Request& request) {
  Json json;
  kWrite(service, request, json);
  return {kStatus, json.take()};
}

enum class Method { kGet, kPost };

struct Route {
  std::string_view pattern;
  Response (*respond)(Service&, const Request&);
  Method method = Method::kGet;
  Effort effort = Effort::kQuery;
};

constexpr Route kRoutes[] = {
    {"/healthz", as_json<health>, Method::kGet, Effort::kInstant},
    {"/api/v1/recordings", as_json<recordings>},
    {"/api/v1/recordings/*", as_json<recording>},
    {"/api/v1/recordings/*/summary", as_json<summary>},
    {"/api/v1/recordings/*/retime", as_json<retime, 202>, Method::kPost},
    {"/api/v1/recordings/*/capture-settings", capture_settings},
    {"/api/v1/recordings/*/captures", request_capture, Method::kPost},
    {"/api/v1/recordings/*/streams/*/frames/*", as_json<frame>},
    {"/api/v1/recordings/*/streams/*/metrics", as_json<metrics>},
    {"/api/v1/recordings/*/streams/*/plot", as_json<plot>},
    {"/api/v1/recordings/*/streams/*/statistics", as_json<statistics>},
    {"/api/v1/recordings/*/streams/*/lanes/*/picture", lane_picture},
    {"/api/v1/captures", list_captures},
    {"/api/v1/captures", import_capture, Method::kPost, Effort::kCapture},
    {"/api/v1/captures/*", capture_summary},
    {"/api/v1/captures/*/cancel", cancel_capture, Method::kPost},
    {"/api/v1/captures/*/document", whole_capture, Method::kGet, Effort::kCapture},
    {"/api/v1/captures/*/inspection", capture_inspection, Method::kGet, Effort::kCapture},
    {"/api/v1/captures/*/file", export_capture, Method::kGet, Effort::kCapture},
    {"/api/v1/captures/*/blobs/*", capture_blob},
    {"/api/v1/captures/*/pictures/*", capture_picture},
    {"/api/v1/captures/*/passes/*/outputs/*/changes", output_changes, Method::kGet,
     Effort::kCapture},
    {"/api/v1/captures/*/passes/*/outputs/*/history", output_history, Method::kGet,
     Effort::kCapture},
};

bool allows(Method method, const Request& request) {
  if (method == Method::kPost) return request.method == "POST";
  return request.method == "GET" || request.method == "HEAD";
}

const Route* route_of(const Request& request) {
  for (const Route& each : kRoutes) {
    if (allows(each.method, request) && matches(request, each.pattern)) return &each;
  }
  return nullptr;
}

bool is_api(const Request& request) { return !request.path.empty() && request.path[0] == "api"; }

Response wrong_method(const std::string& allowed) {
  Response response = error_response(405, "this route takes " + allowed);
  response.headers = {{"Allow", allowed}};
  return response;
}

Response route(Service& service, const Request& request) {
  if (const Route* found = route_of(request)) return found->respond(service, request);
  std::string allowed;
  for (const Route& each : kRoutes) {
    if (!matches(request, each.pattern)) continue;
    if (!allowed.empty()) allowed += ", ";
    allowed += each.method == Method::kPost ? "POST" : "GET, HEAD";
  }
  if (!allowed.empty()) return wrong_method(allowed);
  if (socket_at(request) != Socket::kNone) throw HttpError(400, "this route is a WebSocket");
  if (is_api(request)) throw HttpError(404, "there is no such route");
  return allows(Method::kGet, request) ? serve_dashboard(request) : wrong_method("GET, HEAD");
}

}  // namespace

Socket socket_at(const Request& request) {
  if (matches(request, "/api/v1/ingest")) return Socket::kIngest;
  if (matches(request, "/api/v1/hold")) return Socket::kHold;
  if (matches(request, "/api/v1/recordings/*/streams/*/live")) return Socket::kLive;
  return Socket::kNone;
}

Effort effort_of(const Request& request) {
  const Route* found = route_of(request);
  return found ? found->effort : Effort::kInstant;
}

bool is_upload(const Request& request) {
  const Route* found = route_of(request);
  return found && found->respond == import_capture;
}

Nanoseconds smoothing_of(const Request& request) {
  const double longest = std::chrono::duration<double>(analysis::kLongestWindow).count();
  return Nanoseconds(std::llround(request.number("smooth", 0, longest).value_or(3) * 1e9));
}

Response failure_response() {
  try {
    throw;
  } catch (const HttpError& error) {
    return error_response(error.status, error.what());
  } catch (const live::NotFound& error) {
    return error_response(404, error.what());
  } catch (const ingest::Unavailable& error) {
    return error_response(409, error.what());
  } catch (const std::exception& error) {
    log(Level::kError, "a request failed: " + quote(error.what()));
    return error_response(500, error.what());
  }
}

Response answer(Service& service, const Request& request) {
  try {
    return route(service, request);
  } catch (const std::exception&) {
    return failure_response();
  }
}

}  // namespace framescope::api
