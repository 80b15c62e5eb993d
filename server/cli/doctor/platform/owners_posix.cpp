// Compares the owners of an archive's files.
#include <sys/stat.h>

#include "cli/doctor/findings.h"

namespace framescope::cli::doctor {

std::filesystem::path find_foreign_file(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  struct stat top {};
  // Root's folder may be open to a server that is another user, as a container's volume often is.
  if (stat(folder.c_str(), &top) != 0 || top.st_uid == 0) return {};
  // The blobs' own files are many, and never written again. Their folders are.
  for (fs::recursive_directory_iterator entry(folder,
                                              fs::directory_options::skip_permission_denied);
       entry != fs::recursive_directory_iterator(); ++entry) {
    if (entry.depth() == 1) entry.disable_recursion_pending();
    struct stat file {};
    if (entry->path().filename() != "lost+found" && lstat(entry->path().c_str(), &file) == 0 &&
        file.st_uid != top.st_uid) {
      return entry->path();
    }
  }
  return {};
}

}  // namespace framescope::cli::doctor
