// Starts a background server. It shows what it is by a lock on its log, which dies with it.
#include "cli/background.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "cli/process.h"

namespace framescope::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLogName = "background.log";
constexpr std::uintmax_t kMaxLogBytes = 1U << 20;

struct flock whole_file() {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  return lock;
}

}  // namespace

fs::path default_archive() {
  // The XDG specification has a relative or empty value ignored.
  const char* data_home = std::getenv("XDG_DATA_HOME");
  if (data_home != nullptr && data_home[0] == '/') return fs::path(data_home) / "framescope";
  const char* home = std::getenv("HOME");
  if (home != nullptr && home[0] == '/') return fs::path(home) / ".local/share/framescope";
  return {};
}

BackgroundStart::BackgroundStart(const fs::path& data, const std::optional<Address>& address)
    : log_(data / kLogName) {
  std::error_code error;
  fs::create_directories(data, error);
  if (!error && !std::ofstream(log_, std::ios::app)) error.assign(errno, std::generic_category());
  if (error) throw std::system_error(error, "cannot use " + data.string() + " as an archive");
  if (fs::file_size(log_) > kMaxLogBytes) fs::resize_file(log_, 0);
  log_start_ = fs::file_size(log_);

  Launch launch;
  launch.command = {own_folder() / "framescope", "serve", "--background", "--data", data};
  if (address) launch.command.insert(launch.command.end(), {"--listen", address->authority()});
  launch.detached_log = log_;
  pid_ = spawn(launch);
}

bool BackgroundStart::is_running() const {
  int status = 0;
  if (waitpid(pid_, &status, WNOHANG) == 0) return true;
  if (status == 0) return false;
  constexpr std::string_view kOurs = "framescope: ";
  std::string cause = "the server " + describe_ending(status) + "; see " + log_.string();
  std::ifstream log(log_);
  log.seekg(static_cast<std::streamoff>(log_start_));
  for (std::string line; std::getline(log, line);) {
    if (line.starts_with(kOurs)) cause = line.substr(kOurs.size());
  }
  throw std::runtime_error(cause);
}

void announce_background_server() {
  struct flock lock = whole_file();
  fcntl(STDERR_FILENO, F_OFD_SETLK, &lock);
}

bool has_background_server(const fs::path& data) {
  const int log = open((data / kLogName).c_str(), O_RDONLY | O_CLOEXEC);
  if (log < 0) return false;
  struct flock lock = whole_file();
  const bool locked = fcntl(log, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  close(log);
  return locked;
}

}  // namespace framescope::cli
