// What files need beyond POSIX, on Linux. A flag is an open-file-description lock on one byte:
// unlike flock's, those can be tested without being taken.
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "storage/file.h"

namespace framescope::storage {
namespace {

struct flock on_byte(int byte, short type) {
  struct flock range {};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = byte;
  range.l_len = 1;
  return range;
}

bool set_lock(std::intptr_t file, int byte, short type) {
  struct flock range = on_byte(byte, type);
  return fcntl(static_cast<int>(file), F_OFD_SETLK, &range) == 0;
}

}  // namespace

void File::start_sync() const {
  require(sync_file_range(static_cast<int>(handle_), 0, 0, SYNC_FILE_RANGE_WRITE) == 0);
}

void File::sync_data() const { require(fdatasync(static_cast<int>(handle_)) == 0); }

bool File::try_raise(int flag) const {
  const bool raised = set_lock(handle_, flag, F_WRLCK);
  require(raised || errno == EAGAIN || errno == EACCES);
  return raised;
}

void File::raise(int flag) const { require(set_lock(handle_, flag, F_WRLCK)); }

void File::lower(int flag) const noexcept { set_lock(handle_, flag, F_UNLCK); }

bool File::is_raised(int flag) const {
  struct flock range = on_byte(flag, F_RDLCK);
  require(fcntl(static_cast<int>(handle_), F_OFD_GETLK, &range) == 0);
  return range.l_type != F_UNLCK;
}

void sync_tree(const std::filesystem::path& folder) {
  const int file = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  const int cause = file >= 0 && syncfs(file) == 0 ? 0 : errno;
  close(file);
  if (cause != 0) throw FileError({cause, std::generic_category()}, folder);
}

}  // namespace framescope::storage
