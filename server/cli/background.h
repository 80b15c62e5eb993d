// The server that a command starts for an archive, and that ends with its last client.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "cli/address.h"
#include "cli/process.h"

namespace framescope::cli {

/// In the user's data folder. Empty if there is none.
std::filesystem::path default_archive();

/// One attempt to start a background server.
class BackgroundStart {
 public:
  /// With no address, the server chooses a port.
  BackgroundStart(const std::filesystem::path& data, const std::optional<Address>& address);

  [[nodiscard]] ProcessId pid() const { return server_->id(); }
  /// False once it has found another server on the archive and left. If it failed, throws with
  /// what it logged.
  [[nodiscard]] bool is_running();

 private:
  std::filesystem::path log_;
  std::uintmax_t log_start_ = 0;
  std::optional<Process> server_;
};

/// For a background server that holds its archive, so that `has_background_server` can tell.
void announce_background_server(const std::filesystem::path& data);
bool has_background_server(const std::filesystem::path& data);

}  // namespace framescope::cli
