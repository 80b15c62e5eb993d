// `framescope relay`: joins devices that cannot dial out to a server.
#pragma once

#include "cli/flags.h"

namespace framescope::cli {

Command relay_command();

}  // namespace framescope::cli
