// Where a server is: reads --server and --listen, and writes URLs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace framescope::cli {

struct Address {
  /// An IPv6 address has no brackets here.
  std::string host;
  std::uint16_t port = 0;

  /// HOST:PORT
  [[nodiscard]] std::string authority() const;
  [[nodiscard]] std::string url() const { return "http://" + authority(); }
  /// The dashboard's page for a recording.
  [[nodiscard]] std::string link(const std::string& recording) const;
  [[nodiscard]] std::string capture_link(const std::string& capture) const;

  bool operator==(const Address&) const = default;
};

/// Reads http://HOST[:PORT][/] or HOST[:PORT]. Throws std::invalid_argument.
Address parse_server(std::string_view text);
/// Reads HOST:PORT, or :PORT for loopback. Port 0 is any free one. Throws std::invalid_argument.
Address parse_listen(std::string_view text);

/// Makes any bytes safe as one part of a path or query.
std::string percent_encode(std::string_view text);

}  // namespace framescope::cli
