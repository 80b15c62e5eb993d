// Secrets are 160 random bits, so a plain SHA-256 keeps them as safe as a slow hash would, and
// looking one up by its hash tells a timing attacker nothing about it.
#include "api/access.h"

#include <openssl/rand.h>
#include <openssl/sha.h>

#include <array>
#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <span>

#include "api/json.h"
#include "api/log.h"
#include "api/machine.h"
#include "schema/protocol.h"

namespace framescope::api {
namespace {

constexpr std::string_view kTokenPrefix = "fs_";
constexpr std::size_t kSecretBytes = 20;
constexpr std::size_t kMaxLiveTokens = 10'000;
constexpr std::size_t kMaxSessionsOfAToken = 1024;
constexpr std::int64_t kUseGrainNs = std::chrono::nanoseconds(std::chrono::hours(1)).count();
constexpr std::string_view kTokenIdentity = "token:";
constexpr std::pair<Role, std::string_view> kRoleNames[] = {{Role::kIngest, "ingest"},
                                                            {Role::kRead, "read"},
                                                            {Role::kWrite, "write"},
                                                            {Role::kAdmin, "admin"}};

std::string lower_hex(std::span<const unsigned char> bytes) {
  std::string text;
  boost::algorithm::hex_lower(bytes.begin(), bytes.end(), std::back_inserter(text));
  return text;
}

std::string random_hex(std::size_t count) {
  std::vector<unsigned char> bytes(count);
  if (RAND_bytes(bytes.data(), static_cast<int>(count)) != 1) {
    throw std::runtime_error("the system gave no random bytes");
  }
  return lower_hex(bytes);
}

std::string hash_of_secret(std::string_view secret) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  SHA256(reinterpret_cast<const unsigned char*>(secret.data()), secret.size(), hash.data());
  return lower_hex(hash);
}

std::string_view without_blanks(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

/// Another scheme, such as Basic, is a proxy's business.
std::optional<std::string> bearer_of(const Credentials& credentials) {
  constexpr std::string_view kScheme = "Bearer ";
  const std::string header = credentials.header("Authorization").value_or("");
  if (!boost::istarts_with(header, kScheme)) return std::nullopt;
  return std::string(without_blanks(std::string_view(header).substr(kScheme.size())));
}

std::string_view cookie_in(std::string_view header, std::string_view name) {
  while (!header.empty()) {
    const std::string_view pair = header.substr(0, header.find(';'));
    header.remove_prefix(std::min(header.size(), pair.size() + 1));
    const std::size_t equals = pair.find('=');
    if (equals != std::string_view::npos && without_blanks(pair.substr(0, equals)) == name) {
      return without_blanks(pair.substr(equals + 1));
    }
  }
  return {};
}

std::string token_in_words(const storage::TokenRow& token) {
  std::string text = token.name + ":";
  for (const std::string_view role : role_names(token.roles)) text.append(" ").append(role);
  for (const std::string& app : token.apps)
    text += (&app == token.apps.data() ? " for " : ", ") + app;
  return text;
}

}  // namespace

const Caller& local_caller() {
  static const Caller local = [] {
    const std::string user = user_name();
    return Caller{"local",
                  (user.empty() ? "someone" : user) + " (local)",
                  with_implied(static_cast<unsigned>(Role::kAdmin)),
                  {},
                  {}};
  }();
  return local;
}

unsigned with_implied(unsigned roles) {
  const auto bit = [](Role role) { return static_cast<unsigned>(role); };
  if ((roles & bit(Role::kAdmin)) != 0) roles |= bit(Role::kWrite);
  if ((roles & bit(Role::kWrite)) != 0) roles |= bit(Role::kRead) | bit(Role::kIngest);
  return roles;
}

std::vector<std::string_view> role_names(unsigned roles) {
  std::vector<std::string_view> names;
  for (const auto& each : kRoleNames) {
    if ((roles & static_cast<unsigned>(each.first)) != 0) names.push_back(each.second);
  }
  return names;
}

std::string_view name_of(Role role) {
  return role == Role::kAnyone ? "anyone" : role_names(static_cast<unsigned>(role)).at(0);
}

std::optional<Role> role_named(std::string_view name) {
  for (const auto& each : kRoleNames) {
    if (boost::iequals(name, each.second)) return each.first;
  }
  return std::nullopt;
}

Access::Access(storage::Archive& archive, const Config& config)
    : archive_(archive),
      config_(config),
      local_secret_(std::string(kTokenPrefix) + random_hex(kSecretBytes)),
      local_hash_(hash_of_secret(local_secret_)),
      cookie_name_(
          "framescope_" +
          hash_of_secret(std::filesystem::absolute(archive.folder()).string()).substr(0, 8)) {
  const auto database = archive.reader();
  for (const storage::TokenRow& token : storage::list_tokens(*database)) {
    ids_[token.hash] = token.id;
    tokens_[token.id] = token;
  }
  for (const storage::SessionRow& session : storage::list_sessions(*database)) {
    sessions_[session.hash] = session;
  }
}

bool Access::is_own_page(const Credentials& credentials, const std::string& origin) const {
  const std::string host = credentials.header("Host").value_or("");
  return boost::iequals(origin, "http://" + host) || boost::iequals(origin, "https://" + host) ||
         (origin.find("://") != std::string::npos &&
          boost::istarts_with(config_.public_url + "/", origin + "/"));
}

void Access::check_site(const Credentials& credentials) const {
  const std::string host = credentials.header("Host").value_or("");
  const std::optional<std::string> origin = credentials.header("Origin");
  // An image or a frame sends no Origin. Its page cannot read the answer, but it could be a backup.
  if (!origin && credentials.header("Sec-Fetch-Dest") != "document" &&
      credentials.header("Sec-Fetch-Site").value_or("").ends_with("-site")) {
    throw HttpError(403, "another site's page may not embed this server's answers");
  }
  if (!requires_tokens(credentials)) return check_caller(host, origin);
  // Any Host will do: a page under a rebound name has neither the cookie nor a token.
  if (!origin || is_own_page(credentials, *origin)) return;
  throw HttpError(403, "the Origin " + quote(*origin) +
                           " is refused: only this server's own pages may call it. Behind a proxy, "
                           "pass the Host header on, or set public_url");
}

Caller Access::identify(const Credentials& credentials) {
  check_site(credentials);
  if (!requires_tokens(credentials)) return local_caller();
  const std::optional<std::string> bearer = bearer_of(credentials);
  if (bearer && bearer->starts_with(kTokenPrefix)) return by_token(*bearer);
  const std::string cookies = credentials.header("Cookie").value_or("");
  Caller caller = by_session(cookie_in(cookies, cookie_name_));
  if (caller.identity.empty()) caller = by_proxy(credentials);
  // A sign-on proxy may pass on a bearer token of its own, so that is refused only now.
  return caller.identity.empty() && bearer ? by_token(*bearer) : caller;
}

Caller Access::use(storage::TokenRow& token) {
  const std::int64_t now = storage::unix_now_ns();
  if (now - token.used_unix_ns >= kUseGrainNs) {
    token.used_unix_ns = now;
    unstored_uses_[token.id] = now;
  }
  return {std::string(kTokenIdentity) + token.id,
          token.name,
          with_implied(token.roles),
          token.apps,
          {}};
}

Caller Access::by_token(std::string_view secret) {
  const std::string hash = hash_of_secret(secret);
  if (hash == local_hash_) return local_caller();
  const std::lock_guard lock(mutex_);
  const auto id = ids_.find(hash);
  if (id == ids_.end()) {
    throw HttpError(401, secret.starts_with(kTokenPrefix)
                             ? "the token is not one of this server's"
                             : "that is not a token: a token starts with fs_");
  }
  storage::TokenRow& token = tokens_.at(id->second);
  if (token.revoked_unix_ns != 0) throw HttpError(401, "the token was revoked");
  return use(token);
}

Caller Access::by_session(std::string_view secret) {
  if (secret.empty()) return {};
  const std::string hash = hash_of_secret(secret);
  const std::lock_guard lock(mutex_);
  if (!is_current(hash)) return {};
  Caller caller = use(tokens_.at(sessions_.at(hash).token));
  caller.session = hash;
  return caller;
}

Caller Access::by_proxy(const Credentials& credentials) const {
  const ProxyConfig& proxy = config_.proxy;
  if (!credentials.from_proxy || proxy.user_header.empty()) return {};
  const std::string user = credentials.header(proxy.user_header).value_or("");
  if (user.empty()) return {};
  if (user.size() > wire::kMaxTextBytes) throw HttpError(400, "the proxy's user name is too long");
  const std::string secret = credentials.header("Framescope-Proxy-Secret").value_or("");
  if (!proxy.secret.empty() && hash_of_secret(secret) != hash_of_secret(proxy.secret)) {
    throw HttpError(401, "the proxy named a user, but did not send the configured secret");
  }
  Role role = proxy.role;
  for (const auto& listed : proxy.users) {
    if (boost::iequals(listed.first, user)) role = listed.second;
  }
  return {"user:" + user, user, with_implied(static_cast<unsigned>(role)), {}, {}};
}

bool Access::is_current(std::string_view session) const {
  const auto found = sessions_.find(session);
  return found != sessions_.end() && found->second.expires_unix_ns > storage::unix_now_ns();
}

bool Access::still_admits(const Caller& caller) {
  if (!caller.identity.starts_with(kTokenIdentity)) return true;
  const std::lock_guard lock(mutex_);
  return tokens_.at(caller.identity.substr(kTokenIdentity.size())).revoked_unix_ns == 0 &&
         (caller.session.empty() || is_current(caller.session));
}

bool Access::is_live_token(std::string_view secret) {
  const std::lock_guard lock(mutex_);
  const auto id = ids_.find(hash_of_secret(secret));
  return id != ids_.end() && tokens_.at(id->second).revoked_unix_ns == 0;
}

void Access::store_uses() {
  std::map<std::string, std::int64_t> uses;
  {
    const std::lock_guard lock(mutex_);
    uses.swap(unstored_uses_);
  }
  if (uses.empty()) return;
  archive_.writer().submit({[uses](storage::Database& database) {
                              for (const auto& each : uses) {
                                storage::set_token_used(database, each.first, each.second);
                              }
                            },
                            {}});
}

std::optional<std::string> Access::make_first_admin() {
  if (!config_.require_tokens) return std::nullopt;
  const auto admin = static_cast<unsigned>(Role::kAdmin);
  for (const storage::TokenRow& token : tokens()) {
    if (token.revoked_unix_ns == 0 && (token.roles & admin) != 0) return std::nullopt;
  }
  Caller server;
  server.name = "the server";
  return create_token(server, "admin", admin, {}).secret;
}

NewToken Access::create_token(const Caller& by, std::string name, unsigned roles,
                              std::vector<std::string> apps) {
  if ((roles & static_cast<unsigned>(Role::kAdmin)) != 0 && !apps.empty()) {
    throw HttpError(400, "an admin token cannot be limited to apps: it could make one that is not");
  }
  const std::lock_guard changing(change_mutex_);
  std::size_t live = 0;
  for (const storage::TokenRow& token : tokens()) {
    if (token.revoked_unix_ns != 0) continue;
    // The name signs notes and the audit log, so it must say who.
    if (token.name == name) throw HttpError(409, "there is already a token named " + quote(name));
    if (++live == kMaxLiveTokens) {
      throw HttpError(409, "there are " + std::to_string(live) + " tokens already: revoke some");
    }
  }
  const std::string secret = std::string(kTokenPrefix) + random_hex(kSecretBytes);
  const storage::TokenRow token{random_hex(6),   hash_of_secret(secret), std::move(name), roles,
                                std::move(apps), storage::unix_now_ns(), by.name};
  archive_.writer().commit([&](storage::Database& database) {
    storage::add_token(database, token);
    storage::audit(database, by.name, "token.create", token.id, token_in_words(token));
  });
  log(Level::kInfo, quote(by.name) + " created the token " + quote(token_in_words(token)));
  const std::lock_guard lock(mutex_);
  ids_[token.hash] = token.id;
  tokens_[token.id] = token;
  return {token, secret};
}

storage::TokenRow Access::revoke_token(const Caller& by, const std::string& id) {
  const std::lock_guard changing(change_mutex_);
  std::optional<storage::TokenRow> token;
  for (const storage::TokenRow& each : tokens()) {
    if (each.id == id || (!token && each.name == id && each.revoked_unix_ns == 0)) token = each;
  }
  if (!token) throw HttpError(404, "there is no token " + quote(id));
  if (token->revoked_unix_ns != 0) return *token;
  token->revoked_unix_ns = storage::unix_now_ns();
  archive_.writer().commit([&](storage::Database& database) {
    storage::revoke_token(database, token->id, token->revoked_unix_ns);
    storage::audit(database, by.name, "token.revoke", token->id, token_in_words(*token));
  });
  log(Level::kInfo, quote(by.name) + " revoked the token " + quote(token_in_words(*token)));
  const std::lock_guard lock(mutex_);
  tokens_.at(token->id).revoked_unix_ns = token->revoked_unix_ns;
  std::erase_if(sessions_, [&](const auto& session) { return session.second.token == token->id; });
  return *token;
}

std::vector<storage::TokenRow> Access::tokens() {
  std::vector<storage::TokenRow> all;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& each : tokens_) all.push_back(each.second);
  }
  std::sort(all.begin(), all.end(), [](const auto& one, const auto& other) {
    return one.created_unix_ns > other.created_unix_ns;
  });
  return all;
}

/// Those that have expired, and the token's oldest if it has all that it may.
std::vector<std::string> Access::sessions_to_end(const std::string& token) {
  std::vector<std::string> ending;
  const storage::SessionRow* oldest = nullptr;
  std::size_t count = 0;
  const std::lock_guard lock(mutex_);
  for (const auto& each : sessions_) {
    const storage::SessionRow& session = each.second;
    if (!is_current(session.hash)) {
      ending.push_back(session.hash);
    } else if (session.token == token) {
      ++count;
      if (!oldest || session.expires_unix_ns < oldest->expires_unix_ns) oldest = &session;
    }
  }
  if (count >= kMaxSessionsOfAToken) ending.push_back(oldest->hash);
  return ending;
}

std::pair<Caller, std::string> Access::sign_in(std::string_view token) {
  const std::lock_guard changing(change_mutex_);
  Caller caller = by_token(without_blanks(token));
  if (!caller.may(Role::kRead) || !caller.identity.starts_with(kTokenIdentity)) {
    throw HttpError(403, "that token is for recording only: sign in with one that may read");
  }
  std::string secret = random_hex(kSecretBytes);
  const storage::SessionRow session{
      hash_of_secret(secret), caller.identity.substr(kTokenIdentity.size()),
      storage::unix_now_ns() + std::chrono::nanoseconds(kSessionLife).count()};
  const std::vector<std::string> ending = sessions_to_end(session.token);
  archive_.writer().commit([&](storage::Database& database) {
    for (const std::string& hash : ending) storage::remove_session(database, hash);
    storage::add_session(database, session);
  });
  const std::lock_guard lock(mutex_);
  for (const std::string& hash : ending) sessions_.erase(hash);
  sessions_[session.hash] = session;
  caller.session = session.hash;
  return {std::move(caller), std::move(secret)};
}

void Access::sign_out(const Caller& caller) {
  if (caller.session.empty()) return;
  archive_.writer().commit(
      [&](storage::Database& database) { storage::remove_session(database, caller.session); });
  const std::lock_guard lock(mutex_);
  sessions_.erase(caller.session);
}

}  // namespace framescope::api
