// The dashboard's files, which are built into the program.
#pragma once

#include <span>

#include "api/request.h"

namespace framescope::api {

struct DashboardFile {
  /// With a leading slash.
  std::string_view path;
  std::string_view bytes;
};

/// Defined by the source that embed_dashboard.cmake writes.
std::span<const DashboardFile> dashboard_files();

/// A path that is no file is one of the dashboard's own routes, and gets its page.
Response serve_dashboard(const Request& request);

/// What a page that was served from there may load.
std::string content_security_policy(const std::string& base_url);

}  // namespace framescope::api
