// The server's log, on stderr.
#pragma once

#include <string_view>

namespace framescope::api {

enum class Level { kDebug, kInfo, kWarning, kError };

/// Any text from a producer or a client must go through `quote` first.
void log(Level level, std::string_view message);

}  // namespace framescope::api
