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
