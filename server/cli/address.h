// Where a server is: reads --server, --listen and --fingerprint, and writes parts of URLs.
#pragma once

#include <string>
#include <string_view>

#include "schema/address.h"

namespace framescope::cli {

using wire::Address;

/// Reads [http[s]://]HOST[:PORT][/PREFIX]. Throws std::invalid_argument.
Address parse_server(std::string_view text);
/// Reads HOST:PORT, or :PORT for loopback. Port 0 is any free one. Throws std::invalid_argument.
Address parse_listen(std::string_view text);
/// Gives 64 hex digits. Throws std::invalid_argument.
std::string parse_fingerprint(std::string_view text);

/// Makes any bytes safe as one part of a path or query.
std::string percent_encode(std::string_view text);

}  // namespace framescope::cli
