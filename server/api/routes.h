// What each URL does. docs/api.md lists them.
#pragma once

#include "api/request.h"
#include "api/service.h"

namespace framescope::api {

enum class Socket { kNone, kIngest, kHold, kLive };

/// Which WebSocket the path names, if any.
Socket socket_at(const Request& request);

/// How long `answer` may take. Each has its own threads, so the quick never wait behind the slow.
enum class Effort { kInstant, kQuery, kCapture };
Effort effort_of(const Request& request);

/// Whether the request's body is a capture file. Every other body is ignored.
bool is_upload(const Request& request);

/// Answers a request that is not a WebSocket upgrade.
Response answer(Service& service, const Request& request);

/// The response for the exception that is being handled.
Response failure_response();

/// The `smooth` parameter.
analysis::Nanoseconds smoothing_of(const Request& request);

}  // namespace framescope::api
