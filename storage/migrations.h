// The archive's tables, as the list of steps that builds them.
#pragma once

#include <span>

#include "storage/database.h"

namespace framescope::storage {

/// "FSCP", in the SQLite header.
inline constexpr std::int64_t kApplicationId = 0x46534350;

/// Step n takes an archive from version n to version n + 1.
std::span<const char* const> migrations();

/// Brings a new or older archive up to date, all at once or not at all. Throws StorageError, having
/// changed nothing, for a newer archive or for another program's database.
void migrate(Database& database, std::span<const char* const> steps = migrations());

}  // namespace framescope::storage
