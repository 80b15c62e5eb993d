// What each URL does. docs/api.md lists them.
#pragma once

#include "api/route.h"
#include "api/service.h"

namespace framescope::api {

enum class Socket { kNone, kIngest, kHold, kLive };

/// Which WebSocket the path names, if any.
Socket socket_at(const Request& request);

std::span<const Route> all_routes();
std::string_view name_of(Method method);

/// Throws a 401 or a 403 unless the caller has the route's role. It never waits.
void authorize(const Request& request);
/// Throws live::NotFound if the path names a recording or capture of an app that the caller does
/// not see, and replaces "latest" with the newest that they do. It may read the disk.
Request scoped(Service& service, Request request);

Effort effort_of(const Request& request);

/// Whether the request's body is a capture file.
bool is_upload(const Request& request);

/// Answers a request that is not a WebSocket upgrade.
Response answer(Service& service, const Request& request);

/// The response for the exception that is being handled.
Response failure_response();

/// The `smooth` parameter.
analysis::Nanoseconds smoothing_of(const Request& request);

}  // namespace framescope::api
