// Only that the file is there counts, so it can be read without opening the archive.
#include "storage/policy.h"

#include <fstream>

#include "storage/blobs.h"

namespace framescope::storage {

bool requires_tokens(const std::filesystem::path& archive) {
  std::error_code unreadable;
  return std::filesystem::exists(archive / kPolicyFile, unreadable);
}

void require_tokens(const std::filesystem::path& archive) {
  if (!requires_tokens(archive)) {
    std::ofstream file(archive / kPolicyFile);
    file << "While this is here, a server that a command starts requires tokens.\n";
    if (!file.flush()) throw StorageError("cannot write " + (archive / kPolicyFile).string());
    sync_folder(archive);
  }
  // Some are missing, and the files of another owner are that owner's to close.
  std::error_code ignored;
  std::filesystem::create_directory(archive / kBlobFolder, ignored);
  const std::string database = kDatabaseFile;
  // SQLite gives a new log the database's rights. The lock file stays open to all, so that another
  // user's command finds the server.
  for (const std::string& name : {database, database + "-wal", database + "-shm",
                                  std::string(kBlobFolder), std::string(kTemporaryFolder)}) {
    std::filesystem::permissions(archive / name, std::filesystem::perms::others_all,
                                 std::filesystem::perm_options::remove, ignored);
  }
}

bool stop_requiring_tokens(const std::filesystem::path& archive) {
  return std::filesystem::remove(archive / kPolicyFile);
}

}  // namespace framescope::storage
