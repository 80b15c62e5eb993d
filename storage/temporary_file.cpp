// A file is opened for each use, so that any number can wait without holding a descriptor.
#include "storage/temporary_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>

namespace framescope::storage {
namespace {

class OpenFile {
 public:
  OpenFile(const std::filesystem::path& path, int flags)
      : path_(path), file_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    check(file_);
  }
  ~OpenFile() { close(file_); }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  int operator*() const { return file_; }
  std::size_t check(ssize_t result) const {
    if (result >= 0) return static_cast<std::size_t>(result);
    throw StorageError(std::generic_category().message(errno) + " (" + path_.string() + ")");
  }

 private:
  const std::filesystem::path& path_;
  int file_;
};

}  // namespace

TemporaryFile::TemporaryFile(const Archive& archive) {
  // The folder is one server's, and is emptied when it starts.
  static std::atomic<std::uint64_t> made = 0;
  path_ = archive.folder() / kTemporaryFolder / std::to_string(++made);
  const OpenFile file(path_, O_WRONLY | O_CREAT | O_EXCL);
}

TemporaryFile::~TemporaryFile() { unlink(path_.c_str()); }

void TemporaryFile::append(std::string_view bytes) {
  const OpenFile file(path_, O_WRONLY | O_APPEND);
  while (!bytes.empty()) bytes.remove_prefix(file.check(write(*file, bytes.data(), bytes.size())));
}

std::string TemporaryFile::read(std::uint64_t offset, std::size_t most) const {
  return read_part(path_, offset, most);
}

void TemporaryFile::start_sync() const {
  const OpenFile file(path_, O_WRONLY);
  file.check(sync_file_range(*file, 0, 0, SYNC_FILE_RANGE_WRITE));
}

void TemporaryFile::keep_as(const std::filesystem::path& name) {
  const OpenFile file(path_, O_WRONLY);
  file.check(fdatasync(*file));
  file.check(rename(path_.c_str(), name.c_str()));
}

std::string read_part(const std::filesystem::path& path, std::uint64_t offset, std::size_t most) {
  const OpenFile file(path, O_RDONLY);
  std::string bytes(most, '\0');
  std::size_t size = 0;
  for (std::size_t more = 1; more != 0 && size < most; size += more) {
    more = file.check(pread(*file, &bytes[size], most - size, static_cast<off_t>(offset + size)));
  }
  bytes.resize(size);
  return bytes;
}

void sync_folder(const std::filesystem::path& folder) {
  const OpenFile file(folder, O_RDONLY | O_DIRECTORY);
  file.check(fsync(*file));
}

}  // namespace framescope::storage
