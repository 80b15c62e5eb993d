// Keeps one listening device connected to the server, and tells the user what changes.
#pragma once

#include <functional>

#include "cli/client.h"

namespace framescope::cli {

/// `server` is asked before each connection, since a local archive's server can move.
[[noreturn]] void relay_device(const Address& device, const std::function<Endpoint()>& server);

}  // namespace framescope::cli
