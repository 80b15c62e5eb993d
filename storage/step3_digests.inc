R"sql(
CREATE INDEX sides_by_commit ON recordings (app, commit_id) WHERE commit_id IS NOT NULL;
CREATE INDEX sides_by_branch
  ON recordings (app, branch, trashed_unix_ns, commit_unix_s, commit_depth, started_unix_ns);
CREATE INDEX sides_by_baseline ON recordings (app) WHERE baseline;

CREATE TABLE series (
  key INTEGER PRIMARY KEY,
  app TEXT NOT NULL,
  scenario TEXT NOT NULL,
  device TEXT NOT NULL,
  stream TEXT NOT NULL,
  branch TEXT NOT NULL,
  grown_unix_ns INTEGER NOT NULL,
  UNIQUE (app, branch, scenario, device, stream)
);
CREATE INDEX series_by_growth ON series (app, grown_unix_ns);

CREATE TABLE digests (
  recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
  stream INTEGER NOT NULL,
  version INTEGER NOT NULL,
  last_stored INTEGER NOT NULL,
  series INTEGER NOT NULL REFERENCES series,
  case_hash INTEGER NOT NULL,
  timer INTEGER NOT NULL,
  build TEXT NOT NULL,
  at_unix_ns INTEGER NOT NULL,
  depth INTEGER NOT NULL,
  first_unix_ns INTEGER NOT NULL,
  started_unix_ns INTEGER NOT NULL,
  brief BLOB NOT NULL,
  whole BLOB NOT NULL,
  PRIMARY KEY (recording, stream)
);
CREATE INDEX digests_by_series
  ON digests (series, at_unix_ns, depth, first_unix_ns, build, started_unix_ns);
CREATE INDEX digests_by_case ON digests (case_hash, timer, started_unix_ns);
CREATE TRIGGER series_emptied AFTER DELETE ON digests BEGIN
  DELETE FROM series WHERE key = old.series
    AND NOT EXISTS (SELECT 1 FROM digests WHERE series = old.series);
END;

CREATE TABLE undigested (recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE);
INSERT INTO undigested SELECT key FROM recordings WHERE complete OR ending IS NOT NULL;
CREATE TRIGGER recording_ended AFTER UPDATE OF complete, ending, last_stored ON recordings
  WHEN (new.complete OR new.ending IS NOT NULL)
    AND (new.last_stored != old.last_stored OR NOT (old.complete OR old.ending IS NOT NULL))
BEGIN
  INSERT OR IGNORE INTO undigested VALUES (new.key);
END;

CREATE TABLE reference_frames (
  app TEXT NOT NULL,
  scenario TEXT NOT NULL,
  stream TEXT NOT NULL,
  bytes BLOB NOT NULL,
  PRIMARY KEY (app, scenario, stream)
);

CREATE TABLE renames (
  key INTEGER PRIMARY KEY AUTOINCREMENT,
  app TEXT NOT NULL,
  old_name TEXT NOT NULL,
  new_name TEXT NOT NULL,
  who TEXT NOT NULL,
  unix_ns INTEGER NOT NULL,
  UNIQUE (app, old_name, new_name)
);

CREATE TABLE webhooks (
  id TEXT PRIMARY KEY,
  after_recording INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE announced_steps (
  series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
  webhook TEXT NOT NULL,
  build TEXT NOT NULL,
  subject TEXT NOT NULL,
  PRIMARY KEY (series, webhook, build, subject)
) WITHOUT ROWID;

CREATE TABLE webhook_calls (
  key INTEGER PRIMARY KEY AUTOINCREMENT,
  webhook TEXT NOT NULL,
  body TEXT NOT NULL,
  attempts INTEGER NOT NULL,
  due_unix_ns INTEGER NOT NULL
);
)sql"
