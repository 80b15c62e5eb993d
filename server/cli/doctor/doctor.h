// The `doctor` command.
#pragma once

#include "cli/flags.h"

namespace framescope::cli {

Command doctor_command();

}  // namespace framescope::cli
