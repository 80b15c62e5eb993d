// The link over a plain TCP socket, which needs no library.
#pragma once

#include "core/link.h"

namespace framescope::transport {

/// A server address that starts so makes the agent wait at HOST:PORT for `framescope relay`.
inline constexpr std::string_view kListenScheme = "listen://";

/// As `core::open_link`, for an http or a listen address.
core::Link* open_socket_link(const framescope_options& options);

}  // namespace framescope::transport
