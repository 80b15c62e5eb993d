// Which steps each webhook has been told of, and the calls that are still to be made.
#pragma once

#include "storage/catalog.h"

namespace framescope::storage {

/// Notes the webhook if it is new. Returns the last recording that was there before it.
RecordingKey meet_webhook(Database& database, std::string_view webhook);

struct AnnouncedStep {
  std::int64_t series = 0;
  std::string webhook;
  std::string build;
  std::string subject;
};

bool is_announced(Database& database, const AnnouncedStep& step);
/// Does nothing if the series has gone.
void set_announced(Database& database, const AnnouncedStep& step);

struct WebhookCall {
  std::int64_t key = 0;
  std::string webhook;
  std::string body;
  std::int64_t attempts = 0;
  std::int64_t due_unix_ns = 0;
};

void add_call(Database& database, const WebhookCall& call);
void postpone_call(Database& database, std::int64_t key, std::int64_t due_unix_ns);
void remove_call(Database& database, std::int64_t key);
/// The one that is due first.
std::optional<WebhookCall> next_call(Database& database);

}  // namespace framescope::storage
