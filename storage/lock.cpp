// The lock file holds the address. A lock on its first byte means "held", and one on its second
// "the address is good", so a dead server's address is never believed. They are
// open-file-description locks because, unlike flock's, those can be tested without being taken.
#include "storage/lock.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace framescope::storage {
namespace {

constexpr const char* kLockFile = "server.lock";
constexpr off_t kHeld = 0;
constexpr off_t kAdvertised = 1;

struct flock on_byte(off_t byte, short type) {
  struct flock range {};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = byte;
  range.l_len = 1;
  return range;
}

bool set(int file, off_t byte, short type) {
  struct flock range = on_byte(byte, type);
  return fcntl(file, F_OFD_SETLK, &range) == 0;
}

}  // namespace

Lock::Lock(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw StorageError(error.message());
  file_ = open((folder / kLockFile).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (file_ < 0) throw StorageError(std::strerror(errno));
  if (set(file_, kHeld, F_WRLCK)) return;
  const int cause = errno;
  close(file_);
  if (cause == EAGAIN || cause == EACCES) throw Locked("another server holds it");
  throw StorageError(std::string("it cannot be locked: ") + std::strerror(cause));
}

Lock::~Lock() { close(file_); }

void Lock::advertise(std::string_view address) const {
  if (ftruncate(file_, 0) != 0 ||
      pwrite(file_, address.data(), address.size(), 0) != static_cast<ssize_t>(address.size()) ||
      !set(file_, kAdvertised, F_WRLCK)) {
    throw StorageError(std::string("cannot write the archive's lock file: ") +
                       std::strerror(errno));
  }
}

void Lock::withdraw() const { set(file_, kAdvertised, F_UNLCK); }

std::optional<std::string> advertised_address(const std::filesystem::path& folder) {
  const int file = open((folder / kLockFile).c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  struct flock range = on_byte(kAdvertised, F_RDLCK);
  std::array<char, 1024> address{};
  const bool good = fcntl(file, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
  const ssize_t size = good ? read(file, address.data(), address.size()) : 0;
  close(file);
  if (size <= 0) return std::nullopt;
  return std::string(address.data(), static_cast<std::size_t>(size));
}

}  // namespace framescope::storage
