// The step that makes an archive's version 3: one SQL script, in parts that the compiler joins.

// Commits, owners, tokens and the audit log.
R"sql(
ALTER TABLE recordings ADD COLUMN commit_id TEXT;
ALTER TABLE recordings ADD COLUMN commit_unix_s INTEGER NOT NULL DEFAULT 0;
ALTER TABLE recordings ADD COLUMN commit_depth INTEGER NOT NULL DEFAULT 0;
ALTER TABLE recordings ADD COLUMN owner TEXT NOT NULL DEFAULT '';

CREATE TABLE tokens (
  id TEXT PRIMARY KEY,
  hash TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  roles INTEGER NOT NULL,
  apps BLOB NOT NULL,
  created_unix_ns INTEGER NOT NULL,
  created_by TEXT NOT NULL,
  used_unix_ns INTEGER NOT NULL DEFAULT 0,
  revoked_unix_ns INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE sessions (
  hash TEXT PRIMARY KEY,
  token TEXT NOT NULL REFERENCES tokens,
  expires_unix_ns INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE audit (
  key INTEGER PRIMARY KEY,
  unix_ns INTEGER NOT NULL,
  who TEXT NOT NULL,
  action TEXT NOT NULL,
  subject TEXT NOT NULL,
  detail TEXT NOT NULL
);
)sql"

// Searching, curation, retention and checksums.
R"sql(
ALTER TABLE recordings ADD COLUMN baseline INTEGER NOT NULL DEFAULT 0;
ALTER TABLE recordings ADD COLUMN trashed_unix_ns INTEGER NOT NULL DEFAULT 0;
ALTER TABLE recordings ADD COLUMN name TEXT;
ALTER TABLE recordings ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE recordings ADD COLUMN expired INTEGER NOT NULL DEFAULT 0;
ALTER TABLE recordings ADD COLUMN purging INTEGER NOT NULL DEFAULT 0;
ALTER TABLE recordings ADD COLUMN heard_unix_ns INTEGER NOT NULL DEFAULT 0;
ALTER TABLE recordings ADD COLUMN draw_bytes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE recordings ADD COLUMN frame_bytes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE recordings ADD COLUMN summary_bytes INTEGER NOT NULL DEFAULT 0;
UPDATE recordings SET
  heard_unix_ns = max(0, min(started_unix_ns, strftime('%s') * 1000000000)),
  draw_bytes = (SELECT total(length(bytes)) FROM draw_tier WHERE recording = key),
  frame_bytes = (SELECT total(length(bytes)) FROM frame_tier WHERE recording = key)
    + (SELECT total(length(bytes)) FROM pass_tier WHERE recording = key),
  summary_bytes = (SELECT total(length(overview) + length(patterns) + length(checkpoint)
    + length(columns)) FROM summaries WHERE recording = key);

CREATE INDEX search_by_start ON recordings (trashed_unix_ns, started_unix_ns);
CREATE INDEX search_by_app ON recordings (app, trashed_unix_ns, started_unix_ns);
CREATE INDEX search_by_build ON recordings (build, trashed_unix_ns, started_unix_ns, key, app);
CREATE INDEX search_by_branch ON recordings (branch, trashed_unix_ns, started_unix_ns, key, app);
CREATE INDEX search_by_scenario ON recordings (scenario, trashed_unix_ns, started_unix_ns, key, app);
CREATE INDEX search_by_device ON recordings (device, trashed_unix_ns, started_unix_ns, key, app);
CREATE INDEX search_kept ON recordings (started_unix_ns) WHERE pinned OR baseline;
CREATE INDEX search_trash ON recordings (started_unix_ns) WHERE trashed_unix_ns != 0;
CREATE INDEX recordings_unsummarised ON recordings (key) WHERE NOT summarised;

CREATE TABLE tags (
  recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
  tag TEXT NOT NULL,
  started INTEGER NOT NULL,
  PRIMARY KEY (recording, tag)
) WITHOUT ROWID;
CREATE INDEX search_by_tag ON tags (tag, started, recording);

CREATE VIEW recording_labels (recording, kind, value) AS
  SELECT key, 'app', app FROM recordings
  UNION ALL SELECT key, 'build', build FROM recordings
  UNION ALL SELECT key, 'branch', branch FROM recordings
  UNION ALL SELECT key, 'scenario', scenario FROM recordings
  UNION ALL SELECT key, 'device', device FROM recordings
  UNION ALL SELECT recording, 'tag', tag FROM tags;
CREATE TABLE label_counts (
  kind TEXT NOT NULL,
  value TEXT NOT NULL,
  app TEXT NOT NULL,
  recordings INTEGER NOT NULL,
  used_unix_ns INTEGER NOT NULL,
  PRIMARY KEY (kind, value, app)
) WITHOUT ROWID;
CREATE INDEX label_counts_by_use ON label_counts (kind, app, used_unix_ns);
INSERT INTO label_counts SELECT kind, value, app, count(*), max(started_unix_ns)
  FROM recording_labels JOIN recordings ON key = recording WHERE value IS NOT NULL
  GROUP BY kind, value, app;

CREATE VIEW recording_words (recording, words) AS
  SELECT key, printf('%s %s %s %s %s %s %s %s %s', id, name, app, build, branch, scenario, device,
    commit_id, (SELECT group_concat(tag, ' ') FROM tags WHERE recording = key)) FROM recordings;
CREATE VIRTUAL TABLE search_words USING fts5 (words, tokenize = trigram, columnsize = 0);
INSERT INTO search_words (rowid, words) SELECT recording, words FROM recording_words;

CREATE TABLE deleted_unended (id TEXT PRIMARY KEY) WITHOUT ROWID;

ALTER TABLE frame_tier ADD COLUMN checksum INTEGER;
ALTER TABLE pass_tier ADD COLUMN checksum INTEGER;
ALTER TABLE draw_tier ADD COLUMN checksum INTEGER;

ALTER TABLE captures ADD COLUMN app TEXT NOT NULL DEFAULT '';
ALTER TABLE captures ADD COLUMN branch TEXT;
ALTER TABLE captures ADD COLUMN build TEXT;
ALTER TABLE captures ADD COLUMN device TEXT;
ALTER TABLE captures ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE captures ADD COLUMN trashed_unix_ns INTEGER NOT NULL DEFAULT 0;
ALTER TABLE captures ADD COLUMN added_unix_ns INTEGER NOT NULL DEFAULT 0;
ALTER TABLE captures ADD COLUMN stored_bytes INTEGER NOT NULL DEFAULT 0;
UPDATE captures SET added_unix_ns = coalesce(
  (SELECT heard_unix_ns FROM recordings WHERE recordings.id = captures.recording),
  strftime('%s') * 1000000000);
CREATE INDEX captures_by_app ON captures (app, taken);
CREATE INDEX captures_by_frame ON captures (frame);
CREATE INDEX captures_in_trash ON captures (taken) WHERE trashed_unix_ns != 0;
CREATE INDEX blob_uses_by_blob ON blob_uses (blob);

CREATE TABLE counters (
  name TEXT PRIMARY KEY,
  value INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO counters VALUES
  ('recording', (SELECT coalesce(max(key), 0) FROM recordings)),
  ('capture', (SELECT coalesce(max(key), 0) FROM captures)),
  ('file_bytes', 0),
  ('upgrading', 1);

CREATE TABLE blob_sizes (
  blob INTEGER PRIMARY KEY REFERENCES blobs ON DELETE CASCADE,
  stored INTEGER NOT NULL,
  in_file INTEGER NOT NULL,
  checksum INTEGER
);
CREATE TRIGGER blob_file_added AFTER INSERT ON blob_sizes WHEN new.in_file BEGIN
  UPDATE counters SET value = value + new.stored WHERE name = 'file_bytes';
END;
CREATE TRIGGER blob_file_replaced AFTER UPDATE ON blob_sizes BEGIN
  UPDATE counters SET value = value + new.stored * new.in_file - old.stored * old.in_file
    WHERE name = 'file_bytes';
END;
CREATE TRIGGER blob_file_removed AFTER DELETE ON blob_sizes WHEN old.in_file BEGIN
  UPDATE counters SET value = value - old.stored WHERE name = 'file_bytes';
END;
CREATE VIEW frame_sizes (frame, stored) AS
  SELECT own.blob, own.stored + (SELECT coalesce(sum(stored), 0) FROM blob_uses
    JOIN blob_sizes USING (blob) WHERE frame = own.blob) FROM blob_sizes AS own;

CREATE TABLE loose_blobs (blob INTEGER PRIMARY KEY REFERENCES blobs ON DELETE CASCADE);
INSERT INTO loose_blobs SELECT key FROM blobs
  WHERE key NOT IN (SELECT frame FROM captures) AND key NOT IN (SELECT blob FROM blob_uses);

CREATE TABLE notes (
  key INTEGER PRIMARY KEY AUTOINCREMENT,
  app TEXT NOT NULL,
  recording TEXT,
  stream INTEGER,
  frame INTEGER,
  capture TEXT,
  pass INTEGER,
  draw INTEGER,
  text TEXT NOT NULL,
  author TEXT NOT NULL,
  author_name TEXT NOT NULL,
  unix_ns INTEGER NOT NULL
);
CREATE INDEX notes_by_recording ON notes (recording);
CREATE INDEX notes_by_capture ON notes (capture);
CREATE VIEW shown_notes AS SELECT * FROM notes WHERE NOT EXISTS
  (SELECT 1 FROM captures WHERE id = notes.capture AND trashed_unix_ns != 0);
)sql"

// Comparisons' sides, digests, trends and webhooks.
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

// Accepted regressions.
R"sql(
CREATE TABLE acceptances (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  app TEXT NOT NULL,
  build TEXT NOT NULL,
  pass TEXT,
  scenario TEXT,
  device TEXT,
  reason TEXT NOT NULL,
  author TEXT NOT NULL,
  unix_ns INTEGER NOT NULL
);
CREATE INDEX acceptances_by_build ON acceptances (app, build);
)sql"
