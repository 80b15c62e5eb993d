// The system calls behind users' files.
#include "cli/user_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <random>
#include <system_error>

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

bool sync_to_disk(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  const bool synced = fsync(file) == 0;
  close(file);
  return synced;
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  if (!path_.empty() &&
      (fs::is_regular_file(status) || status.type() == fs::file_type::not_found)) {
    final_ = fs::weakly_canonical(fs::absolute(path_));
    partial_ = final_.parent_path() /
               (".framescope-" + std::to_string(std::random_device()()) + ".partial");
  }
  out_.open(partial_.empty() ? fs::path(path_) : partial_, std::ios::binary);
  require(out_.is_open());
}

OutputFile::~OutputFile() {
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
  require(sync_to_disk(partial_) && std::rename(partial_.c_str(), final_.c_str()) == 0);
  partial_.clear();
}

void OutputFile::require(bool succeeded) const {
  const int cause = errno;
  if (!succeeded) throw std::system_error(cause, std::generic_category(), "cannot write " + path_);
}

}  // namespace framescope::cli
