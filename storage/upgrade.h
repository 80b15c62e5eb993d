// The part of an upgrade that SQL alone cannot do.
#pragma once

#include "storage/database.h"

namespace framescope::storage {

/// Call it after `migrate`. If it is interrupted, the next call does it again.
void finish_upgrade(Database& database, const std::filesystem::path& folder);

}  // namespace framescope::storage
