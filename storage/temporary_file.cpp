// A file is opened for each use, so that any number can wait without holding a descriptor.
#include "storage/temporary_file.h"

#include <atomic>

namespace framescope::storage {

TemporaryFile::TemporaryFile(const Archive& archive) {
  // The folder is one server's, and is emptied when it starts.
  static std::atomic<std::uint64_t> made = 0;
  path_ = archive.folder() / kTemporaryFolder / std::to_string(++made);
  const File file(path_, File::kCreate);
}

TemporaryFile::~TemporaryFile() {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

void TemporaryFile::append(std::string_view bytes) { File(path_, File::kAppend).write(bytes); }

std::string TemporaryFile::read(std::uint64_t offset, std::size_t most) const {
  return read_part(path_, offset, most);
}

void TemporaryFile::start_sync() const { File(path_, File::kWrite).start_sync(); }

void TemporaryFile::keep_as(const std::filesystem::path& name) {
  File(path_, File::kWrite).sync_data();
  std::error_code error;
  std::filesystem::rename(path_, name, error);
  if (error) throw FileError(error, path_);
}

std::string read_part(const std::filesystem::path& path, std::uint64_t offset, std::size_t most) {
  const File file(path, File::kRead);
  std::string bytes(most, '\0');
  std::size_t size = 0;
  for (std::size_t more = 1; more != 0 && size < most; size += more) {
    more = file.read_at(offset + size, std::span(bytes).subspan(size));
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace framescope::storage
