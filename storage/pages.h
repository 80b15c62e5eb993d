// A checksum in the last bytes of each of the database's pages, so that no stored byte is
// unguarded.
#pragma once

#include <vector>

#include "storage/database.h"

namespace framescope::storage {

/// The name of the SQLite VFS that keeps the checksums. Every connection uses it.
const char* checksumming_vfs();

/// Makes a new database one whose pages have room for a checksum, and whose file can shrink. An
/// older one becomes so at its next VACUUM.
void ask_for_checked_pages(Database& database);
bool has_checked_pages(Database& database);

/// For a file that nothing else has open. A large copy that VACUUM INTO makes lacks some, since its
/// header is written last.
void add_missing_checksums(Database& database);

struct PageCheck {
  std::int64_t pages = 0;
  /// Those that have no checksum: another program, such as sqlite3, moved them out of the log.
  std::int64_t unchecked = 0;
  /// They count from 1.
  std::vector<std::int64_t> damaged;
};

/// Reads the database's file itself, even if SQLite can make nothing of it or a server is writing.
PageCheck check_pages(Database& database);

}  // namespace framescope::storage
