// Who makes a request, and what they may do.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace framescope::api {

/// What a route needs. As bits, these are stored with tokens.
enum class Role : std::uint8_t { kAnyone = 0, kIngest = 1, kRead = 2, kWrite = 4, kAdmin = 8 };

struct Caller {
  /// "token:ID", "user:NAME" for one that a proxy vouches for, or "local". Empty for a stranger.
  std::string identity;
  /// What signs their notes, and stands in the audit log.
  std::string name;
  /// Role bits, with those that they imply: admin implies write, and write both read and ingest.
  unsigned roles = 0;
  /// The only apps that they may see or record; empty for all.
  std::vector<std::string> apps;
  /// The hash of the browser's session, if that is how they came.
  std::string session;

  [[nodiscard]] bool may(Role role) const {
    return (roles & static_cast<unsigned>(role)) == static_cast<unsigned>(role);
  }
  [[nodiscard]] bool sees(std::string_view app) const {
    return apps.empty() || std::find(apps.begin(), apps.end(), app) != apps.end();
  }
};

}  // namespace framescope::api
