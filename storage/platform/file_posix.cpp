// Files on any POSIX system.
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "storage/file.h"

namespace framescope::storage {
namespace {

int open_flags(File::Mode mode) {
  switch (mode) {
    case File::kRead:
      return O_RDONLY;
    case File::kWrite:
      return O_WRONLY;
    case File::kAppend:
      return O_WRONLY | O_APPEND;
    case File::kCreate:
    case File::kCreatePrivate:
      return O_WRONLY | O_CREAT | O_EXCL;
    case File::kReadWriteOrCreate:
      break;
  }
  return O_RDWR | O_CREAT;
}

}  // namespace

File::File(std::filesystem::path path, Mode mode)
    : path_(std::move(path)),
      handle_(
          open(path_.c_str(), open_flags(mode) | O_CLOEXEC, mode == kCreatePrivate ? 0600 : 0666)) {
  require(handle_ >= 0);
}

File::~File() { close(static_cast<int>(handle_)); }

void File::require(bool succeeded) const {
  if (!succeeded) throw FileError({errno, std::generic_category()}, path_);
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> room) const {
  const ssize_t size =
      pread(static_cast<int>(handle_), room.data(), room.size(), static_cast<off_t>(offset));
  require(size >= 0);
  return static_cast<std::size_t>(size);
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t size = ::write(static_cast<int>(handle_), bytes.data(), bytes.size());
    require(size >= 0);
    bytes.remove_prefix(static_cast<std::size_t>(size));
  }
}

void File::clear() const {
  const int file = static_cast<int>(handle_);
  require(ftruncate(file, 0) == 0 && lseek(file, 0, SEEK_SET) == 0);
}

void File::sync() const { require(fsync(static_cast<int>(handle_)) == 0); }

void sync_folder(const std::filesystem::path& folder) { File(folder, File::kRead).sync(); }

std::error_code why_unreadable(const std::filesystem::path& path) {
  return {access(path.c_str(), R_OK) == 0 ? 0 : errno, std::generic_category()};
}

}  // namespace framescope::storage
