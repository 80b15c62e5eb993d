// One row of the table of routes. Each area of the API lists its own, and routes.cpp joins them.
#pragma once

#include <span>

#include "api/json.h"
#include "api/request.h"

namespace framescope::api {

class Service;

enum class Method { kGet, kPost, kPatch, kDelete };

/// How long a route may take. Each has its own threads, so the quick never wait behind the slow.
enum class Effort { kInstant, kQuery, kCapture };

/// The role is checked before `respond` is called. So is the app, for a caller who is limited to
/// some, where the path starts /api/v1/recordings/{id} or /api/v1/captures/{capture}. Any other
/// route must hold to `request.caller` itself.
struct Route {
  Method method;
  /// {name} stands for any one segment.
  std::string_view pattern;
  Role role;
  /// Throws what `failure_response` understands. Null for a WebSocket.
  Response (*respond)(Service&, const Request&);
  Effort effort = Effort::kQuery;
};

template <void (*kWrite)(Service&, const Request&, Json&), unsigned kStatus = 200>
Response as_json(Service& service, const Request& request) {
  Json json;
  kWrite(service, request, json);
  return {kStatus, json.take()};
}

std::span<const Route> recording_routes();

std::span<const Route> access_routes();
std::span<const Route> archive_routes();
std::span<const Route> compare_routes();
std::span<const Route> trend_routes();
std::span<const Route> capture_diff_routes();
std::span<const Route> cost_map_routes();
std::span<const Route> operation_routes();
std::span<const Route> connection_routes();
std::span<const Route> shader_routes();

}  // namespace framescope::api
