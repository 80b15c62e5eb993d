// What a team sets for its server. docs/team-server.md explains each setting.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "api/caller.h"
#include "api/shader_translation.h"

namespace framescope::api {

struct TlsConfig {
  /// PEM files. With neither, and `generate`, the server makes a pair and keeps it in the archive.
  std::filesystem::path certificate;
  std::filesystem::path key;
  bool generate = false;
};

/// A proxy that signs users in, and names them in a header.
struct ProxyConfig {
  /// Only these peers' word is taken, on users and on X-Forwarded-For and X-Forwarded-Proto.
  std::vector<std::string> addresses;
  /// Empty if the proxy vouches for nobody.
  std::string user_header;
  /// If it is set, the proxy must send it as Framescope-Proxy-Secret.
  std::string secret;
  Role role = Role::kRead;
  /// The users who have another role.
  std::map<std::string, Role, std::less<>> users;
};

/// The further port for phones, which speaks both HTTP and TLS.
struct PhoneConfig {
  /// Whether an admin may open it.
  bool allowed = true;
  /// Whether it is open from the start.
  bool open = false;
  std::string host = "0.0.0.0";
  /// If not given, the one after the server's own, or else any that is free.
  std::optional<std::uint16_t> port;
};

struct Limits {
  std::size_t connections = 4096;
  /// These three are for each caller's address; 0 is no limit.
  std::size_t connections_per_address = 2048;
  double requests_per_second = 1000;
  double bad_tokens_per_minute = 20;
  std::size_t message_bytes = 16U << 20;
};

/// How long each tier is kept, in days. One that is not given is kept for good.
struct RetentionRule {
  /// Patterns in which * is any text.
  std::string app = "*";
  std::string branch = "*";
  std::optional<double> draws_days;
  std::optional<double> captures_days;
  std::optional<double> frames_days;
};

struct RetentionConfig {
  /// The first that matches a recording applies.
  std::vector<RetentionRule> rules;
  std::optional<std::uint64_t> max_bytes;
  std::optional<double> trash_days;
};

struct Webhook {
  std::string url;
  /// Signs each call's body, unless it is empty.
  std::string secret;
  /// Patterns in which * is any text.
  std::string app = "*";
  std::string branch = "*";
};

struct Config {
  /// The server sets this itself beyond loopback, and behind a proxy.
  bool require_tokens = false;
  /// Where users reach the server, with any prefix and no slash at its end; or empty.
  std::string public_url;
  /// Such as "/framescope", or empty.
  std::string prefix;
  /// The pages that may record, as api/origins.h spells them.
  std::vector<std::string> allowed_origins;
  PhoneConfig phones;
  TlsConfig tls;
  ProxyConfig proxy;
  Limits limits;
  RetentionConfig retention;
  std::vector<Webhook> webhooks;
  /// Not a setting: the command line supplies it, since only that starts programs.
  ShaderTranslator translate_shader = nullptr;
};

}  // namespace framescope::api
