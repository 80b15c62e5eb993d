// Starts a background server. It shows what it is by a flag on its log, which dies with it.
#include "cli/background.h"

#include <fstream>
#include <stdexcept>
#include <system_error>

#include "cli/host.h"
#include "storage/file.h"

namespace framescope::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLogName = "background.log";
constexpr std::uintmax_t kMaxLogBytes = 1U << 20;
constexpr int kRunningFlag = 0;

}  // namespace

fs::path default_archive() {
  const fs::path folder = user_data_folder();
  return folder.empty() ? folder : folder / "framescope";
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
  launch.command = {own_program("framescope").string(), "serve", "--background", "--data",
                    data.string()};
  if (address) launch.command.insert(launch.command.end(), {"--listen", address->authority()});
  launch.detached_log = log_;
  server_.emplace(launch);
}

bool BackgroundStart::is_running() {
  const std::optional<Exit> exit = server_->wait({});
  if (!exit) return true;
  if (exit->status == 0) return false;
  constexpr std::string_view kOurs = "framescope: ";
  std::string cause = "the server " + exit->words + "; see " + log_.string();
  std::ifstream log(log_);
  log.seekg(static_cast<std::streamoff>(log_start_));
  for (std::string line; std::getline(log, line);) {
    if (line.starts_with(kOurs)) cause = line.substr(kOurs.size());
  }
  throw std::runtime_error(cause);
}

void announce_background_server(const fs::path& data) {
  try {
    static const storage::File log(data / kLogName, storage::File::kWrite);
    log.raise(kRunningFlag);
  } catch (const storage::FileError&) {
    // Its log was removed, or the last server has not quite gone. It passes for any other server.
  }
}

bool has_background_server(const fs::path& data) {
  try {
    return storage::File(data / kLogName, storage::File::kRead).is_raised(kRunningFlag);
  } catch (const storage::FileError&) {
    return false;
  }
}

}  // namespace framescope::cli
