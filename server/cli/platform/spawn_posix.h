// What the POSIX and Linux files of this folder share.
#pragma once

#include <spawn.h>

#include "cli/process.h"

namespace framescope::cli {

/// `output` and `errors` are the pipes of a captured launch. Throws std::system_error.
ProcessId spawn(const Launch& launch, int output = -1, int errors = -1);
Exit exit_from(int wait_status);

/// Has the child close all but its standard three. POSIX has no way to.
void close_other_files(posix_spawn_file_actions_t& files);

}  // namespace framescope::cli
