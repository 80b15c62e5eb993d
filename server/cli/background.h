// The server that a command starts for an archive, and that ends with its last client.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "cli/address.h"

namespace framescope::cli {

/// Under XDG_DATA_HOME, or else the home folder. Empty if neither is set.
std::filesystem::path default_archive();

/// One attempt to start a background server.
class BackgroundStart {
 public:
  /// With no address, the server chooses a port.
  BackgroundStart(const std::filesystem::path& data, const std::optional<Address>& address);

  [[nodiscard]] pid_t pid() const { return pid_; }
  /// False once it has found another server on the archive and left. If it failed, throws with
  /// what it logged.
  [[nodiscard]] bool is_running() const;

 private:
  std::filesystem::path log_;
  std::uintmax_t log_start_ = 0;
  pid_t pid_ = 0;
};

/// For a background server that holds its archive, so that `has_background_server` can tell.
void announce_background_server();
bool has_background_server(const std::filesystem::path& data);

}  // namespace framescope::cli
