// The SQL of tokens, sessions and the audit log.
#include "storage/access.h"

#include <chrono>

#include "storage/conditions.h"
#include "storage/text_list.h"

namespace framescope::storage {

std::int64_t unix_now_ns() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

void add_token(Database& database, const TokenRow& token) {
  std::string apps;
  for (const std::string& app : token.apps) apps.append(app) += '\0';
  database.run(
      "INSERT INTO tokens (id, hash, name, roles, apps, created_unix_ns, created_by)"
      " VALUES (?, ?, ?, ?, ?, ?, ?)",
      {token.id, token.hash, token.name, token.roles, Blob{apps}, token.created_unix_ns,
       token.created_by});
}

void set_token_used(Database& database, std::string_view id, std::int64_t unix_ns) {
  database.run("UPDATE tokens SET used_unix_ns = ? WHERE id = ?", {unix_ns, id});
}

void revoke_token(Database& database, std::string_view id, std::int64_t unix_ns) {
  database.run("UPDATE tokens SET revoked_unix_ns = ? WHERE id = ?", {unix_ns, id});
  database.run("DELETE FROM sessions WHERE token = ?", {id});
}

std::vector<TokenRow> list_tokens(Database& database) {
  std::vector<TokenRow> tokens;
  database.run(
      "SELECT id, hash, name, roles, apps, created_unix_ns, created_by, used_unix_ns,"
      " revoked_unix_ns FROM tokens",
      {}, [&](Row& row) {
        tokens.push_back({row.text(), row.text(), row.text(), static_cast<unsigned>(row.integer()),
                          split_at_nuls(row.bytes()), row.integer(), row.text(), row.integer(),
                          row.integer()});
      });
  return tokens;
}

void add_session(Database& database, const SessionRow& session) {
  database.run("INSERT INTO sessions VALUES (?, ?, ?)",
               {session.hash, session.token, session.expires_unix_ns});
}

void remove_session(Database& database, std::string_view hash) {
  database.run("DELETE FROM sessions WHERE hash = ?", {hash});
}

std::vector<SessionRow> list_sessions(Database& database) {
  std::vector<SessionRow> sessions;
  database.run("SELECT hash, token, expires_unix_ns FROM sessions", {}, [&](Row& row) {
    sessions.push_back({row.text(), row.text(), row.integer()});
  });
  return sessions;
}

void audit(Database& database, std::string_view who, std::string_view action,
           std::string_view subject, std::string_view detail) {
  database.run("INSERT INTO audit (unix_ns, who, action, subject, detail) VALUES (?, ?, ?, ?, ?)",
               {unix_now_ns(), who, action, subject, detail});
}

std::vector<AuditRow> list_audit(Database& database, std::int64_t limit, std::int64_t offset,
                                 const AuditFilter& filter) {
  Conditions where;
  for (const std::string& word : filter.words) {
    where.add("instr(lower(printf('%s %s %s %s', who, action, subject, detail)), lower(?))", word);
  }
  // By the action too, or a token of that name could hide what it does.
  if (!filter.with_retention) {
    where.add("NOT (who = ? AND (action LIKE '%.expire%' OR action LIKE '%.purge'))", kRetention);
  }
  std::vector<AuditRow> entries;
  database.run_once(
      "SELECT unix_ns, who, action, subject, detail FROM audit" + where.text() +
          " ORDER BY key DESC" + page_text(limit, offset),
      where.values(), [&](Row& row) {
        entries.push_back({row.integer(), row.text(), row.text(), row.text(), row.text()});
      });
  return entries;
}

}  // namespace framescope::storage
