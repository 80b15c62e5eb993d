// The SQL of webhooks.
#include "storage/webhooks.h"

namespace framescope::storage {

RecordingKey meet_webhook(Database& database, std::string_view webhook) {
  database.run("INSERT OR IGNORE INTO webhooks SELECT ?, coalesce(max(key), 0) FROM recordings",
               {webhook});
  return RecordingKey{
      database.integer("SELECT after_recording FROM webhooks WHERE id = ?", {webhook})};
}

bool is_announced(Database& database, const AnnouncedStep& step) {
  return database.integer(
             "SELECT 1 FROM announced_steps WHERE series = ? AND webhook = ? AND build = ?"
             " AND subject = ?",
             {step.series, step.webhook, step.build, step.subject}) != 0;
}

void set_announced(Database& database, const AnnouncedStep& step) {
  database.run(
      "INSERT OR IGNORE INTO announced_steps SELECT key, ?, ?, ? FROM series WHERE key = ?",
      {step.webhook, step.build, step.subject, step.series});
}

void add_call(Database& database, const WebhookCall& call) {
  database.run("INSERT INTO webhook_calls VALUES (NULL, ?, ?, ?, ?)",
               {call.webhook, call.body, call.attempts, call.due_unix_ns});
}

void postpone_call(Database& database, std::int64_t key, std::int64_t due_unix_ns) {
  database.run("UPDATE webhook_calls SET attempts = attempts + 1, due_unix_ns = ? WHERE key = ?",
               {due_unix_ns, key});
}

void remove_call(Database& database, std::int64_t key) {
  database.run("DELETE FROM webhook_calls WHERE key = ?", {key});
}

std::optional<WebhookCall> next_call(Database& database) {
  std::optional<WebhookCall> call;
  database.run(
      "SELECT key, webhook, body, attempts, due_unix_ns FROM webhook_calls"
      " ORDER BY due_unix_ns, key LIMIT 1",
      {}, [&](Row& row) {
        call = WebhookCall{row.integer(), row.text(), row.text(), row.integer(), row.integer()};
      });
  return call;
}

}  // namespace framescope::storage
