// A file is written under another name, synced, and then renamed.
#include "cli/user_files.h"

#include <cerrno>
#include <cstring>
#include <random>

#include "storage/file.h"

namespace framescope::cli {

namespace fs = std::filesystem;

std::ifstream open_file(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) throw std::runtime_error(std::strerror(errno));
  if (fs::is_directory(path)) throw std::runtime_error("it is a folder");
  return in;
}

fs::path regular_file(const std::string& path) {
  if (fs::is_regular_file(path)) return path;
  throw std::runtime_error("a capture file cannot be read from a pipe or a device");
}

std::error_code sync_to_disk(const fs::path& path) {
  try {
    storage::File(path, storage::File::kWrite).sync();
    return {};
  } catch (const storage::FileError& error) {
    return error.cause();
  }
}

OutputFile::OutputFile(std::string path, Readers readers) : path_(std::move(path)) {
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  if (!path_.empty() &&
      (fs::is_regular_file(status) || status.type() == fs::file_type::not_found)) {
    final_ = fs::weakly_canonical(fs::absolute(path_));
    partial_ = final_.parent_path() /
               (".framescope-" + std::to_string(std::random_device()()) + ".partial");
    try {
      if (readers == kOwner) const storage::File made(partial_, storage::File::kCreatePrivate);
    } catch (const storage::FileError& failure) {
      require_no(failure.cause());
    }
  }
  out_.open(partial_.empty() ? fs::path(path_) : partial_, std::ios::binary);
  require(out_.is_open());
}

OutputFile::~OutputFile() {
  // Windows removes no file that a stream has open.
  out_.close();
  std::error_code ignored;
  if (!partial_.empty()) fs::remove(partial_, ignored);
}

void OutputFile::write(std::string_view bytes) {
  require(out_.write(bytes.data(), static_cast<std::streamsize>(bytes.size())).good());
}

void OutputFile::finish() {
  out_.close();
  require(out_.good());
  if (partial_.empty()) return;
  std::error_code error = sync_to_disk(partial_);
  if (!error) fs::rename(partial_, final_, error);
  require_no(error);
  partial_.clear();
}

void OutputFile::require(bool succeeded) const {
  const int cause = errno;
  if (!succeeded) throw std::system_error(cause, std::generic_category(), "cannot write " + path_);
}

void OutputFile::require_no(std::error_code error) const {
  if (error) throw std::system_error(error, "cannot write " + path_);
}

}  // namespace framescope::cli
