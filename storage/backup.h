// Backup files: a whole archive as one stream of bytes. docs/storage.md gives their layout.
#pragma once

#include "storage/deletion.h"

namespace framescope::storage {

inline constexpr const char* kBackupExtension = ".framescope-backup";

/// The message is a clause about the file, such as "it is cut short".
class BadBackup : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The archive as it was at one moment, while it goes on being written. No blob is collected for as
/// long as this lives. For one thread at a time; its functions throw StorageError.
class Backup {
 public:
  /// Copies the database into the archive's temporary folder, calling `pause` often.
  Backup(Archive& archive, const Pause& pause);
  ~Backup();

  [[nodiscard]] std::uint64_t size() const;
  /// Empty at the end.
  std::string next();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct BackupContents {
  std::int64_t files = 0;
  std::uint64_t bytes = 0;
  /// Blobs whose files the archive had lost when it was backed up.
  std::int64_t missing_blobs = 0;
};

/// Checks a backup as it comes. Its functions throw BadBackup.
class BackupReader {
 public:
  /// Is given each file's name, which is one that an archive can have, and then its bytes in
  /// pieces. They are only known to be good once `finish` returns.
  struct Sink {
    std::function<void(const std::string& name)> begin;
    std::function<void(std::string_view piece)> add;
  };

  explicit BackupReader(Sink sink = {});
  ~BackupReader();

  void take(std::string_view bytes);
  BackupContents finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Makes an archive in `folder`, which must be missing or empty, from the pieces that `read` gives
/// until an empty one. If it throws, BadBackup or StorageError, the folder is as it was.
BackupContents restore_backup(const std::filesystem::path& folder,
                              const std::function<std::string()>& read);

}  // namespace framescope::storage
