// The lock file holds the address. One flag on it means "held", and another "the address is good",
// so a dead server's address is never believed.
#include "storage/lock.h"

#include <array>

namespace framescope::storage {
namespace {

constexpr const char* kLockFile = "server.lock";
constexpr int kHeld = 0;
constexpr int kAdvertised = 1;

}  // namespace

Lock::Lock(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw StorageError(error.message());
  try {
    file_.emplace(folder / kLockFile, File::kReadWriteOrCreate);
    if (!file_->try_raise(kHeld)) throw Locked("another server holds it");
  } catch (const FileError& failure) {
    throw StorageError((file_ ? "it cannot be locked: " : "") + failure.cause().message());
  }
}

void Lock::advertise(std::string_view address) const {
  try {
    file_->clear();
    file_->write(address);
    file_->raise(kAdvertised);
  } catch (const FileError& failure) {
    throw StorageError("cannot write the archive's lock file: " + failure.cause().message());
  }
}

void Lock::withdraw() const { file_->lower(kAdvertised); }

std::optional<std::string> advertised_address(const std::filesystem::path& folder) {
  try {
    const File file(folder / kLockFile, File::kRead);
    std::array<char, 1024> address{};
    const std::size_t size = file.is_raised(kAdvertised) ? file.read_at(0, address) : 0;
    if (size == 0) return std::nullopt;
    return std::string(address.data(), size);
  } catch (const FileError&) {
    return std::nullopt;
  }
}

}  // namespace framescope::storage
