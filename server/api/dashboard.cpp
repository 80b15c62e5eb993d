// Picks a built-in file for a path, with its type and how long it may be cached.
#include "api/dashboard.h"

#include "schema/address.h"

namespace framescope::api {
namespace {

std::string_view content_type(std::string_view path) {
  constexpr std::pair<std::string_view, std::string_view> kTypes[] = {
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".txt", "text/plain; charset=utf-8"},
      {".json", "application/json"},
      {".map", "application/json"},
      {".svg", "image/svg+xml"},
      {".png", "image/png"},
      {".ico", "image/x-icon"},
      {".woff2", "font/woff2"},
  };
  for (const auto& type : kTypes) {
    if (path.ends_with(type.first)) return type.second;
  }
  return "application/octet-stream";
}

const DashboardFile* find(std::string_view path) {
  for (const DashboardFile& file : dashboard_files()) {
    if (file.path == path) return &file;
  }
  return nullptr;
}

/// Every URL in the dashboard is relative to its page's base.
void rebase(std::string& page, const std::string& base_url) {
  constexpr std::string_view kBase = "<base href=\"";
  const auto parsed = wire::parse_address(base_url);
  const auto* address = std::get_if<wire::Address>(&parsed);
  const std::size_t at = page.find(kBase);
  if (address != nullptr && at != std::string::npos)
    page.insert(at + kBase.size(), address->prefix);
}

}  // namespace

std::string content_security_policy(const std::string& base_url) {
  std::string policy =
      "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
      "object-src 'none'; base-uri 'self'; frame-ancestors 'none'; connect-src 'self'";
  // Some browsers do not count a WebSocket to the page's own host as 'self'. A policy cannot name
  // an IPv6 address.
  const auto parsed = wire::parse_address(base_url);
  const auto* address = std::get_if<wire::Address>(&parsed);
  if (address == nullptr || address->bracketed() != address->host) return policy;
  return policy + (address->tls ? " wss://" : " ws://") + address->host_header();
}

Response serve_dashboard(const Request& request) {
  std::string path;
  for (const std::string& segment : request.path) path += "/" + segment;
  const DashboardFile* file = find(path);
  if (!file) file = find("/index.html");
  if (!file) return error_response(404, "this program was built without the dashboard");
  // Vite puts a hash of their content in these files' names.
  const bool hashed = file->path.starts_with("/assets/");
  std::string bytes(file->bytes);
  if (file->path == "/index.html") rebase(bytes, request.base_url);
  return {200, std::move(bytes), content_type(file->path),
          hashed ? "public, max-age=31536000, immutable" : "no-cache"};
}

}  // namespace framescope::api
