// The SQL of curation. Notes name their place by id, so they outlive a capture that expires.
#include "storage/curation.h"

#include "storage/search.h"

#define SELECT_NOTES                                                                \
  "SELECT key, app, recording, coalesce(stream, -1), coalesce(frame, -1), capture," \
  " coalesce(pass, -1), coalesce(draw, -1), text, author, author_name, unix_ns FROM "

namespace framescope::storage {
namespace {

std::vector<NoteRow> select_notes(Database& database, const char* sql, const Value& parameter) {
  std::vector<NoteRow> notes;
  database.run(sql, {parameter}, [&](Row& row) {
    const auto place = [&] {
      const std::int64_t number = row.integer();
      return number < 0 ? std::nullopt : std::optional(number);
    };
    notes.push_back({row.integer(), row.text(), row.optional_text(), place(), place(),
                     row.optional_text(), place(), place(), row.text(), row.text(), row.text(),
                     row.integer()});
  });
  return notes;
}

}  // namespace

void edit_recording(Database& database, RecordingKey recording, const RecordingEdit& edit) {
  if (database.integer("SELECT NOT purging FROM recordings WHERE key = ?", {recording}) == 0)
    return;
  remove_from_search(database, recording);
  database.run(
      "UPDATE recordings SET name = nullif(coalesce(?, name), ''), pinned = coalesce(?, pinned),"
      " baseline = coalesce(?, baseline), trashed_unix_ns = coalesce(?, trashed_unix_ns)"
      " WHERE key = ?",
      {edit.name, edit.pinned, edit.baseline, edit.trashed_unix_ns, recording});
  for (const std::string& tag : edit.remove_tags) {
    database.run("DELETE FROM tags WHERE recording = ? AND tag = ?", {recording, tag});
  }
  for (const std::string& tag : edit.add_tags) add_tag(database, recording, tag);
  add_to_search(database, recording);
}

void edit_capture(Database& database, std::int64_t capture, std::optional<bool> pinned,
                  std::optional<std::int64_t> trashed_unix_ns) {
  database.run(
      "UPDATE captures SET pinned = coalesce(?, pinned),"
      " trashed_unix_ns = coalesce(?, trashed_unix_ns) WHERE key = ?",
      {pinned, trashed_unix_ns, capture});
}

void add_tag(Database& database, RecordingKey recording, std::string_view tag) {
  database.run(
      "INSERT OR IGNORE INTO tags SELECT key, ?, started_unix_ns FROM recordings WHERE key = ?",
      {tag, recording});
}

std::vector<std::string> tags_of(Database& database, RecordingKey recording) {
  std::vector<std::string> tags;
  database.run("SELECT tag FROM tags WHERE recording = ? ORDER BY tag", {recording},
               [&](Row& row) { tags.push_back(row.text()); });
  return tags;
}

std::int64_t add_note(Database& database, const NoteRow& note) {
  return database.integer(
      "INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING key",
      {note.app, note.recording, note.stream, note.frame, note.capture, note.pass, note.draw,
       note.text, note.author, note.author_name, note.unix_ns});
}

void remove_note(Database& database, std::int64_t key) {
  database.run("DELETE FROM notes WHERE key = ?", {key});
}

std::optional<NoteRow> find_note(Database& database, std::int64_t key) {
  std::vector<NoteRow> found = select_notes(database, SELECT_NOTES "notes WHERE key = ?", key);
  if (found.empty()) return std::nullopt;
  return std::move(found[0]);
}

std::vector<NoteRow> notes_of_recording(Database& database, std::string_view id) {
  return select_notes(database, SELECT_NOTES "shown_notes WHERE recording = ? ORDER BY key", id);
}

std::vector<NoteRow> notes_of_capture(Database& database, std::string_view id) {
  return select_notes(database, SELECT_NOTES "notes WHERE capture = ? ORDER BY key", id);
}

}  // namespace framescope::storage

#undef SELECT_NOTES
