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
