// The link to a server or a relay as a plain WebSocket, over any stream of bytes.
#pragma once

#include <framescope_port.h>

#include "core/link.h"

namespace framescope::transport {

struct StreamPort {
  framescope_byte_stream stream;
  /// If it is null, the link never waits.
  void (*sleep)(void* user, std::int64_t ns) = nullptr;
  void* user = nullptr;
  /// Called last, when the link is freed, unless it is null.
  void (*finish)(void* user) = nullptr;
};

/// As `core::open_link`. `options.server` gives the host and path that the request names, and the
/// link's memory comes from `options.allocator`. A stream that listens is never sent the token.
core::Link* open_stream_link(const StreamPort& port, const framescope_options& options);

}  // namespace framescope::transport
