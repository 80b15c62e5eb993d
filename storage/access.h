// Tokens, browsers' sessions, and the log of who deleted or changed what.
#pragma once

#include <vector>

#include "storage/database.h"

namespace framescope::storage {

struct TokenRow {
  std::string id;
  /// The SHA-256 of its secret, in hex.
  std::string hash;
  std::string name;
  unsigned roles = 0;
  /// No app's name holds a NUL.
  std::vector<std::string> apps;
  std::int64_t created_unix_ns = 0;
  std::string created_by;
  /// Each is 0 for never.
  std::int64_t used_unix_ns = 0;
  std::int64_t revoked_unix_ns = 0;
};

struct SessionRow {
  std::string hash;
  std::string token;
  std::int64_t expires_unix_ns = 0;
};

struct AuditRow {
  std::int64_t unix_ns = 0;
  std::string who;
  /// Such as "token.revoke" or "recording.trash".
  std::string action;
  /// The id of what was acted on.
  std::string subject;
  std::string detail;
};

/// The wall clock.
std::int64_t unix_now_ns();

void add_token(Database& database, const TokenRow& token);
void set_token_used(Database& database, std::string_view id, std::int64_t unix_ns);
/// Ends its sessions too.
void revoke_token(Database& database, std::string_view id, std::int64_t unix_ns);
std::vector<TokenRow> list_tokens(Database& database);

void add_session(Database& database, const SessionRow& session);
void remove_session(Database& database, std::string_view hash);
std::vector<SessionRow> list_sessions(Database& database);

/// Call it in the transaction that makes the change, so that neither is kept without the other.
void audit(Database& database, std::string_view who, std::string_view action,
           std::string_view subject, std::string_view detail = {});

/// Who the audit log says did what the configured rules ask for.
inline constexpr std::string_view kRetention = "retention";

struct AuditFilter {
  /// Each must be somewhere in the entry. ASCII letters may be in any case.
  std::vector<std::string> words;
  bool with_retention = true;
};

/// Newest first.
std::vector<AuditRow> list_audit(Database& database, std::int64_t limit, std::int64_t offset,
                                 const AuditFilter& filter = {});

}  // namespace framescope::storage
