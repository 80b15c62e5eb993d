// The commands that look after an archive. Each returns its exit status, or throws for status 2.
#pragma once

#include <string>

#include "cli/commands.h"

namespace framescope::cli {

/// Writes one file that holds the whole archive, while its server goes on recording.
int backup(const Shared& shared, const std::string& file);
/// Makes the archive that --data names, which must be missing or empty, from such a file.
int restore(const Shared& shared, const std::string& file);
/// Reads the archive that --data names, served or not, or has --server read its own. 1 for damage.
int verify(const Shared& shared);

}  // namespace framescope::cli
