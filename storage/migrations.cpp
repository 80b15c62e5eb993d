// A released step is never edited: add another. docs/storage.md explains the tables.
#include "storage/migrations.h"

namespace framescope::storage {
namespace {

constexpr const char* kSteps[] = {
    R"sql(
CREATE TABLE recordings (
  key INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  app TEXT NOT NULL,
  build TEXT,
  branch TEXT,
  scenario TEXT,
  device TEXT,
  os TEXT,
  agent TEXT,
  command_line BLOB NOT NULL,
  protocol INTEGER NOT NULL,
  capabilities INTEGER NOT NULL,
  process_id INTEGER NOT NULL,
  started_unix_ns INTEGER NOT NULL,
  started_monotonic_ns INTEGER NOT NULL,
  ending TEXT,
  acknowledged INTEGER NOT NULL DEFAULT 0,
  last_stored INTEGER NOT NULL DEFAULT 0,
  last_segment INTEGER NOT NULL DEFAULT 0,
  next_index INTEGER NOT NULL DEFAULT 0,
  duration_ns INTEGER NOT NULL DEFAULT 0,
  complete INTEGER NOT NULL DEFAULT 0,
  summarised INTEGER NOT NULL DEFAULT 1,
  never_presented INTEGER NOT NULL DEFAULT 0,
  resume_sequence INTEGER NOT NULL DEFAULT 0,
  resume_never_presented INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX recordings_by_start ON recordings (started_unix_ns);
CREATE INDEX recordings_by_app ON recordings (app, started_unix_ns);

CREATE TABLE properties (
  recording INTEGER NOT NULL REFERENCES recordings,
  name TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (recording, name)
) WITHOUT ROWID;

CREATE TABLE streams (
  recording INTEGER NOT NULL REFERENCES recordings,
  id INTEGER NOT NULL,
  name TEXT NOT NULL DEFAULT '',
  api TEXT NOT NULL DEFAULT '',
  renderer TEXT NOT NULL DEFAULT '',
  presented INTEGER NOT NULL DEFAULT 0,
  frames INTEGER NOT NULL DEFAULT 0,
  first_frame INTEGER NOT NULL DEFAULT 0,
  last_frame INTEGER NOT NULL DEFAULT 0,
  begin_ns INTEGER NOT NULL DEFAULT 0,
  end_ns INTEGER NOT NULL DEFAULT 0,
  covered_ns INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (recording, id)
) WITHOUT ROWID;

CREATE TABLE checkpoints (
  recording INTEGER NOT NULL REFERENCES recordings,
  stream INTEGER NOT NULL,
  bytes BLOB NOT NULL,
  PRIMARY KEY (recording, stream)
);

CREATE TABLE frame_tier (
  recording INTEGER NOT NULL REFERENCES recordings,
  sequence INTEGER NOT NULL,
  segment INTEGER NOT NULL,
  place INTEGER NOT NULL,
  time_ns INTEGER NOT NULL,
  size INTEGER NOT NULL,
  bytes BLOB NOT NULL,
  PRIMARY KEY (recording, sequence)
);
CREATE TABLE pass_tier (
  recording INTEGER NOT NULL REFERENCES recordings,
  sequence INTEGER NOT NULL,
  size INTEGER NOT NULL,
  bytes BLOB NOT NULL,
  PRIMARY KEY (recording, sequence)
);
CREATE TABLE draw_tier (
  recording INTEGER NOT NULL REFERENCES recordings,
  sequence INTEGER NOT NULL,
  size INTEGER NOT NULL,
  bytes BLOB NOT NULL,
  PRIMARY KEY (recording, sequence)
);

CREATE TABLE gaps (
  recording INTEGER NOT NULL REFERENCES recordings,
  first_sequence INTEGER NOT NULL,
  last_sequence INTEGER NOT NULL,
  PRIMARY KEY (recording, first_sequence)
) WITHOUT ROWID;

CREATE TABLE summaries (
  recording INTEGER NOT NULL REFERENCES recordings,
  stream INTEGER NOT NULL,
  segment INTEGER NOT NULL,
  first_frame INTEGER NOT NULL,
  last_frame INTEGER NOT NULL,
  end_ns INTEGER NOT NULL,
  first_sequence INTEGER NOT NULL,
  last_sequence INTEGER NOT NULL,
  overview BLOB NOT NULL,
  patterns BLOB NOT NULL,
  checkpoint BLOB NOT NULL,
  columns BLOB NOT NULL,
  PRIMARY KEY (recording, stream, segment)
);
CREATE INDEX summaries_by_frame ON summaries (recording, stream, last_frame);
CREATE INDEX summaries_by_time ON summaries (recording, stream, end_ns, last_frame);

CREATE TABLE events (
  recording INTEGER NOT NULL REFERENCES recordings,
  severity INTEGER NOT NULL,
  time_ns INTEGER NOT NULL,
  name TEXT NOT NULL,
  text TEXT NOT NULL
);
CREATE INDEX events_by_severity ON events (recording, severity, time_ns);
)sql",
    R"sql(
ALTER TABLE streams ADD COLUMN captured_frames INTEGER NOT NULL DEFAULT 0;

CREATE TABLE blobs (
  key INTEGER PRIMARY KEY,
  hash TEXT NOT NULL UNIQUE,
  size INTEGER NOT NULL,
  bytes BLOB
);

CREATE TABLE blob_uses (
  frame INTEGER NOT NULL REFERENCES blobs,
  blob INTEGER NOT NULL REFERENCES blobs,
  PRIMARY KEY (frame, blob)
) WITHOUT ROWID;

CREATE TABLE captures (
  key INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  recording TEXT,
  taken TEXT NOT NULL,
  asked_when INTEGER NOT NULL,
  frame INTEGER NOT NULL REFERENCES blobs,
  passes INTEGER NOT NULL,
  draws INTEGER NOT NULL,
  pictured_draws INTEGER NOT NULL,
  bytes INTEGER NOT NULL,
  header BLOB NOT NULL
);
CREATE INDEX captures_by_time ON captures (taken);
CREATE INDEX captures_by_recording ON captures (recording, taken);

CREATE TABLE budgets (
  device TEXT PRIMARY KEY,
  bytes INTEGER NOT NULL
) WITHOUT ROWID;
)sql",
#include "storage/migration_to_v3.inc"
    ,
    R"sql(
CREATE TABLE cost_maps (
  key INTEGER PRIMARY KEY AUTOINCREMENT,
  capture INTEGER NOT NULL REFERENCES captures ON DELETE CASCADE,
  step INTEGER NOT NULL,
  author TEXT NOT NULL,
  author_name TEXT NOT NULL,
  unix_ns INTEGER NOT NULL,
  map BLOB NOT NULL
);
CREATE INDEX cost_maps_by_step ON cost_maps (capture, step);
)sql",
};

}  // namespace

std::span<const char* const> migrations() { return kSteps; }

void migrate(Database& database, std::span<const char* const> steps) {
  const std::int64_t version = database.integer("PRAGMA user_version");
  const auto latest = static_cast<std::int64_t>(steps.size());
  const bool empty = version == 0 && database.integer("SELECT count(*) FROM sqlite_schema") == 0;
  if (!empty && (database.integer("PRAGMA application_id") != kApplicationId || version < 0)) {
    throw StorageError("it holds an SQLite database that is not a Framescope archive");
  }
  if (version > latest) {
    throw StorageError("it has version " + std::to_string(version) + ", and Framescope " +
                       FRAMESCOPE_VERSION " reads up to version " + std::to_string(latest) +
                       "; use a newer Framescope");
  }
  if (version == latest) return;
  database.transaction([&] {
    for (const char* step : steps.subspan(static_cast<std::size_t>(version))) database.script(step);
    database.script("PRAGMA application_id = " + std::to_string(kApplicationId) +
                    "; PRAGMA user_version = " + std::to_string(latest));
  });
}

}  // namespace framescope::storage
