// Opens the database for durable writes and lends out connections for reading.
#include "storage/archive.h"

#include "storage/migrations.h"
#include "storage/pages.h"
#include "storage/upgrade.h"

namespace framescope::storage {

Archive::Archive(const std::filesystem::path& folder)
    : file_(std::filesystem::absolute(folder / kDatabaseFile)) {
  const std::string failure = "cannot open the archive " + folder.string() + ": ";
  try {
    lock_.emplace(folder);
    Database database(file_, Database::Access::kWrite);
    ask_for_checked_pages(database);
    migrate(database);
    database.script(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
        // A short log is soon used again, so the folder's size follows what it holds.
        "PRAGMA wal_autocheckpoint = 128; PRAGMA journal_size_limit = 4194304;"
        // Some builds write zeros over every page that is freed.
        "PRAGMA secure_delete = FAST");
    finish_upgrade(database, folder);
    // The log's files are made by the first read, and a read-only connection may not make them.
    database.integer("SELECT count(*) FROM sqlite_schema");
    writer_.emplace(std::move(database));
    std::filesystem::remove_all(folder / kTemporaryFolder);
    std::filesystem::create_directory(folder / kTemporaryFolder);
  } catch (const Locked& error) {
    const std::optional<std::string> address = advertised_address(folder);
    throw Locked(failure + error.what() + (address ? ", at " + *address : ""));
  } catch (const std::runtime_error& error) {
    throw StorageError(failure + error.what());
  }
}

Archive::~Archive() {
  std::error_code ignored;
  std::filesystem::remove_all(folder() / kTemporaryFolder, ignored);
}

std::shared_ptr<Database> Archive::reader() {
  std::unique_ptr<Database> database;
  if (const std::lock_guard lock(mutex_); !idle_readers_.empty()) {
    database = std::move(idle_readers_.back());
    idle_readers_.pop_back();
  }
  if (!database) database = std::make_unique<Database>(file_, Database::Access::kRead);
  return {database.release(), [this](Database* returned) {
            const std::lock_guard lock(mutex_);
            idle_readers_.emplace_back(returned);
          }};
}

}  // namespace framescope::storage
