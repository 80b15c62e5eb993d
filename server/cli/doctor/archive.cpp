// Asks whether a server of this user's could open the archive. `verify` is what reads every byte.
#include "storage/archive.h"

#include <cerrno>
#include <fstream>
#include <random>

#include "cli/doctor/findings.h"
#include "cli/terminal.h"
#include "storage/migrations.h"

namespace framescope::cli::doctor {
namespace {

namespace fs = std::filesystem;

/// Why no file can be made in the folder, or nothing. Only trying covers ACLs and read-only disks.
std::string why_unwritable(const fs::path& folder) {
  const fs::path trial = folder / (".framescope-doctor-" + std::to_string(std::random_device()()));
  if (!std::ofstream(trial)) return std::generic_category().message(errno);
  fs::remove(trial);
  return {};
}

Finding check_rights(const fs::path& data, const fs::path& nearest) {
  const std::string other_folder = "or name another folder with --data or FRAMESCOPE_DATA";
  if (!fs::is_directory(nearest)) {
    return {"archive", Finding::kProblem, nearest.string() + " is not a folder",
            "move it away, " + other_folder};
  }
  if (const std::string cause = why_unwritable(nearest); !cause.empty()) {
    return {"archive", Finding::kProblem, "cannot write in " + nearest.string() + ": " + cause,
            "run this as its owner (for the service: sudo -u framescope), " + other_folder};
  }
  if (nearest != data)
    return {"archive", Finding::kOk, data.string() + " will be made when needed"};
  if (const fs::path foreign = find_foreign_file(data); !foreign.empty()) {
    const std::string folder = shell_quoted(data.string());
    return {"archive", Finding::kProblem,
            foreign.string() + " has another owner than its folder, as after a command under sudo",
            "sudo chown -R --reference " + folder + " " + folder};
  }
  return {"archive", Finding::kOk, data.string() + " can be written"};
}

Finding check_database(const fs::path& data) {
  using storage::Database;
  const fs::path file = data / storage::kDatabaseFile;
  const auto latest = std::ssize(storage::migrations());
  try {
    const bool has_log = fs::exists(file.string() + "-wal");
    Database database(file, has_log ? Database::Access::kRead : Database::Access::kReadStill);
    const std::int64_t version = database.integer("PRAGMA user_version");
    if (version == 0 && database.integer("SELECT count(*) FROM sqlite_schema") == 0) {
      return {"database", Finding::kOk, "it is empty"};
    }
    if (database.integer("PRAGMA application_id") != storage::kApplicationId) {
      return {"database", Finding::kProblem, file.string() + " is another program's database",
              "name another folder with --data or FRAMESCOPE_DATA"};
    }
    const std::string format = "format " + std::to_string(version);
    if (version > latest) {
      return {"database", Finding::kProblem,
              format + ", and this Framescope reads up to " + std::to_string(latest),
              "install the newer Framescope that wrote it"};
    }
    const auto recordings = database.integer("SELECT count(*) FROM recordings");
    const std::string detail =
        several(static_cast<double>(recordings), "recording") + ", " + format;
    if (version == latest) return {"database", Finding::kOk, detail};
    return {"database", Finding::kWarning,
            detail + "; the next server upgrades it, and older ones then cannot open it",
            "copy the folder first, if you may want to go back"};
  } catch (const storage::StorageError& error) {
    return {"database", Finding::kProblem, error.what(),
            "see what is damaged with: framescope verify --data " + shell_quoted(data.string()) +
                "; then use framescope restore on a backup"};
  }
}

}  // namespace

Findings check_archive(const fs::path& data) {
  Findings found;
  try {
    fs::path nearest = data;
    while (!fs::exists(nearest) && nearest.has_relative_path()) nearest = nearest.parent_path();
    found.push_back(check_rights(data, nearest));
    found.push_back(check_room(
        "archive-disk", "the archive's disk", static_cast<double>(fs::space(nearest).available),
        "free some space; framescope storage shows what the archive holds, and empties its trash"));
    if (fs::exists(data / storage::kDatabaseFile)) found.push_back(check_database(data));
  } catch (const fs::filesystem_error& error) {
    // The first finding has said so, if the folder itself is closed to this user.
    if (!found.empty() && found[0].status == Finding::kProblem) return found;
    found.push_back({"archive", Finding::kProblem,
                     "cannot look at " + error.path1().string() + ": " + error.code().message(),
                     "run this as its owner (for the service: sudo -u framescope)"});
  }
  return found;
}

}  // namespace framescope::cli::doctor
