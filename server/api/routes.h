// What each URL does. docs/api.md lists them.
#pragma once

#include "api/request.h"
#include "api/service.h"

namespace framescope::api {

enum class Socket { kNone, kIngest, kHold, kLive };

/// Which WebSocket the path names, if any.
Socket socket_at(const Request& request);

/// Whether `answer` needs no disk, so that it need not wait its turn behind slow queries.
bool is_instant(const Request& request);

/// Answers a request that is not a WebSocket upgrade.
Response answer(Service& service, const Request& request);

/// The response for the exception that is being handled.
Response failure_response();

/// The `smooth` parameter.
analysis::Nanoseconds smoothing_of(const Request& request);

}  // namespace framescope::api
