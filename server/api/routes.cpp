// Finds a request's route, and holds its caller to that route's role and to their own apps.
#include "api/routes.h"

#include "api/capture_routes.h"
#include "api/dashboard.h"
#include "api/log.h"
#include "api/timeline/routes.h"

namespace framescope::api {
namespace {

constexpr std::string_view kIngestSocket = "/api/v1/ingest";
constexpr std::string_view kHoldSocket = "/api/v1/hold";
constexpr std::string_view kLiveSocket = "/api/v1/recordings/{recording}/streams/{stream}/live";

void get_health(Service&, const Request&, Json& json) {
  json.object([&] { json.field("status", "ok").field("version", FRAMESCOPE_VERSION); });
}

/// The dashboard's build writes it, at the route's own path.
Response get_openapi(Service&, const Request& request) { return serve_file(request); }

constexpr Route kBasicRoutes[] = {
    {Method::kGet, "/api/v1/openapi.json", Role::kAnyone, get_openapi, Effort::kInstant},
    {Method::kGet, "/healthz", Role::kAnyone, as_json<get_health>, Effort::kInstant},
    {Method::kGet, kIngestSocket, Role::kIngest, nullptr, Effort::kInstant},
    {Method::kGet, kHoldSocket, Role::kIngest, nullptr, Effort::kInstant},
    {Method::kGet, kLiveSocket, Role::kRead, nullptr, Effort::kInstant},
};

constexpr Route kCaptureRoutes[] = {
    {Method::kGet, "/api/v1/recordings/{recording}/capture-settings", Role::kRead,
     capture_settings},
    {Method::kPost, "/api/v1/recordings/{recording}/captures", Role::kWrite, request_capture},
    {Method::kGet, "/api/v1/recordings/{recording}/streams/{stream}/lanes/{lane}/picture",
     Role::kRead, lane_picture},
    {Method::kGet, "/api/v1/captures", Role::kRead, list_captures},
    {Method::kPost, "/api/v1/captures", Role::kWrite, import_capture, Effort::kCapture},
    {Method::kGet, "/api/v1/captures/{capture}", Role::kRead, capture_summary},
    {Method::kPost, "/api/v1/captures/{capture}/cancel", Role::kWrite, cancel_capture},
    {Method::kGet, "/api/v1/captures/{capture}/document", Role::kRead, whole_capture,
     Effort::kCapture},
    {Method::kGet, "/api/v1/captures/{capture}/inspection", Role::kRead, capture_inspection,
     Effort::kCapture},
    {Method::kGet, "/api/v1/captures/{capture}/file", Role::kRead, export_capture,
     Effort::kCapture},
    {Method::kGet, "/api/v1/captures/{capture}/blobs", Role::kRead, capture_blobs},
    {Method::kGet, "/api/v1/captures/{capture}/blobs/{ref}", Role::kRead, capture_blob},
    {Method::kGet, "/api/v1/captures/{capture}/pictures/{ref}", Role::kRead, capture_picture},
    {Method::kGet, "/api/v1/captures/{capture}/passes/{pass}/outputs/{output}/changes", Role::kRead,
     output_changes, Effort::kCapture},
    {Method::kGet, "/api/v1/captures/{capture}/passes/{pass}/outputs/{output}/history", Role::kRead,
     output_history, Effort::kCapture},
};

bool fits_pattern(const Request& request, std::string_view pattern) {
  for (const std::string& segment : request.path) {
    if (pattern.empty()) return false;
    const std::string_view wanted = pattern.substr(1, pattern.find('/', 1) - 1);
    if (!wanted.starts_with('{') && wanted != segment) return false;
    pattern.remove_prefix(wanted.size() + 1);
  }
  return pattern.empty();
}

bool takes_method(Method method, const Request& request) {
  return request.method == name_of(method) || (method == Method::kGet && request.method == "HEAD");
}

const Route* route_of(const Request& request) {
  for (const Route& each : all_routes()) {
    if (takes_method(each.method, request) && fits_pattern(request, each.pattern)) return &each;
  }
  return nullptr;
}

Response wrong_method(const std::string& allowed) {
  Response response = error_response(405, "this route takes " + allowed);
  response.headers = {{"Allow", allowed}};
  return response;
}

Response answer_without_route(const Request& request) {
  std::string allowed;
  for (const Route& each : all_routes()) {
    if (!fits_pattern(request, each.pattern)) continue;
    if (!allowed.empty()) allowed += ", ";
    allowed += each.method == Method::kGet ? "GET, HEAD" : name_of(each.method);
  }
  if (!allowed.empty()) return wrong_method(allowed);
  if (!request.path.empty() && request.path[0] == "api") {
    throw HttpError(404, "there is no such route");
  }
  return takes_method(Method::kGet, request) ? serve_file(request) : wrong_method("GET, HEAD");
}

}  // namespace

std::span<const Route> all_routes() {
  static const std::vector<Route> all = [] {
    const std::span<const Route> kAreas[] = {
        kBasicRoutes,       kCaptureRoutes,      recording_routes(), access_routes(),
        compare_routes(),   trend_routes(),      archive_routes(),   capture_diff_routes(),
        operation_routes(), connection_routes(), timeline_routes(),  shader_routes(),
        cost_map_routes(),
    };
    std::vector<Route> joined;
    for (const auto area : kAreas) joined.insert(joined.end(), area.begin(), area.end());
    return joined;
  }();
  return all;
}

std::string_view name_of(Method method) {
  constexpr std::string_view kMethodNames[] = {"GET", "POST", "PATCH", "DELETE"};
  return kMethodNames[static_cast<std::size_t>(method)];
}

Socket socket_at(const Request& request) {
  const Route* found = route_of(request);
  if (!found || found->respond) return Socket::kNone;
  if (found->pattern == kIngestSocket) return Socket::kIngest;
  return found->pattern == kHoldSocket ? Socket::kHold : Socket::kLive;
}

Effort effort_of(const Request& request) {
  const Route* found = route_of(request);
  return found ? found->effort : Effort::kInstant;
}

bool is_upload(const Request& request) {
  const Route* found = route_of(request);
  return found && found->respond == import_capture;
}

void authorize(const Request& request) {
  const Route* found = route_of(request);
  const Caller& caller = request.caller;
  if (!found || caller.may(found->role)) return;
  const std::string role(name_of(found->role));
  if (caller.identity.empty()) {
    throw HttpError(401, "this server needs a token with the " + role + " role");
  }
  throw HttpError(403, quote(caller.name) + " lacks the " + role + " role");
}

Request scoped(Service& service, Request request) {
  const Caller& caller = request.caller;
  if (caller.apps.empty() || request.path.size() < 4) return request;
  // What the caller may not see gets the answer of what does not exist.
  std::string& id = request.path[3];
  if (request.path[2] == "recordings") {
    id = service.find_recording(id, caller).labels.id;
  } else if (request.path[2] == "captures") {
    id = service.find_capture_id(id, caller);
  }
  return request;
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
    authorize(request);
    const Route* found = route_of(request);
    if (!found) return answer_without_route(request);
    if (!found->respond) throw HttpError(400, "this route is a WebSocket");
    if (found->effort != Effort::kInstant) service.access.store_uses();
    const Request own = scoped(service, request);
    Response response = found->respond(service, own);
    // Its address said "latest", which will be another tomorrow.
    if (own.path != request.path) response.cache_control = Response().cache_control;
    return response;
  } catch (const std::exception&) {
    return failure_response();
  }
}

}  // namespace framescope::api
