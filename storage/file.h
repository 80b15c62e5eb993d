// What the standard library cannot do with files: sync them, lock them and keep them private. The
// system's part is in platform/.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <system_error>

#include "storage/database.h"

namespace framescope::storage {

class FileError : public StorageError {
 public:
  FileError(std::error_code cause, const std::filesystem::path& path)
      : StorageError(cause.message() + " (" + path.string() + ")"), cause_(cause) {}

  [[nodiscard]] std::error_code cause() const { return cause_; }

 private:
  std::error_code cause_;
};

/// An open file, which no child process inherits, and which others may rename or remove meanwhile.
/// Every function throws FileError.
class File {
 public:
  enum Mode {
    kRead,
    kWrite,
    kAppend,
    /// These two fail if the file is there. Only its owner can open a private one.
    kCreate,
    kCreatePrivate,
    kReadWriteOrCreate
  };

  File(std::filesystem::path path, Mode mode);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  /// Returns how much it read, which is 0 at the end.
  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<char> room) const;
  void write(std::string_view bytes) const;
  /// Empties the file, to be written from its start.
  void clear() const;

  /// Sets the disk going, where the system can do so without waiting.
  void start_sync() const;
  /// Waits until the bytes and the size are on disk.
  void sync_data() const;
  /// The same with the rights and times.
  void sync() const;

  /// Flags are numbered locks that leave the content alone, and fall when the file is closed or its
  /// process dies. A flag is either competed for with `try_raise`, which is false if another has
  /// it, or raised by its one owner for others to see.
  [[nodiscard]] bool try_raise(int flag) const;
  void raise(int flag) const;
  void lower(int flag) const noexcept;
  /// Whether another open file has raised it.
  [[nodiscard]] bool is_raised(int flag) const;

 private:
  /// Throws the system's last error unless `succeeded`.
  void require(bool succeeded) const;

  std::filesystem::path path_;
  std::intptr_t handle_ = -1;
};

/// Makes the names in a folder durable.
void sync_folder(const std::filesystem::path& folder);
/// Makes everything under a folder durable. It may hold a million files.
void sync_tree(const std::filesystem::path& folder);
/// It does not open the file: on POSIX, closing a database's file drops this process's locks on it.
std::error_code why_unreadable(const std::filesystem::path& path);

}  // namespace framescope::storage
