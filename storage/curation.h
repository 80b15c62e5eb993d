// What a team says of its recordings and captures: names, tags, pins, notes and the trash.
#pragma once

#include "storage/catalog.h"

namespace framescope::storage {

/// What is not given stays as it is.
struct RecordingEdit {
  /// An empty name takes the name away.
  std::optional<std::string> name = {};
  std::vector<std::string> add_tags = {};
  std::vector<std::string> remove_tags = {};
  std::optional<bool> pinned = {};
  std::optional<bool> baseline = {};
  /// 0 takes it out of the trash.
  std::optional<std::int64_t> trashed_unix_ns = {};
};

/// These two do nothing to what has been deleted for good.
void edit_recording(Database& database, RecordingKey recording, const RecordingEdit& edit);
void edit_capture(Database& database, std::int64_t capture, std::optional<bool> pinned,
                  std::optional<std::int64_t> trashed_unix_ns);

/// It leaves the search as it was: see search.h.
void add_tag(Database& database, RecordingKey recording, std::string_view tag);
/// In order of their bytes.
std::vector<std::string> tags_of(Database& database, RecordingKey recording);

struct NoteRow {
  /// Never used twice.
  std::int64_t key = 0;
  std::string app;
  /// Its place. A capture's note names the capture's recording too.
  std::optional<std::string> recording;
  std::optional<std::int64_t> stream;
  std::optional<std::int64_t> frame;
  std::optional<std::string> capture;
  std::optional<std::int64_t> pass;
  std::optional<std::int64_t> draw;
  std::string text;
  /// See api::Caller's identity and name.
  std::string author;
  std::string author_name;
  std::int64_t unix_ns = 0;
};

/// Returns its key.
std::int64_t add_note(Database& database, const NoteRow& note);
void remove_note(Database& database, std::int64_t key);
std::optional<NoteRow> find_note(Database& database, std::int64_t key);
/// Oldest first. A recording's has those of its captures, unless they are in the trash.
std::vector<NoteRow> notes_of_recording(Database& database, std::string_view id);
std::vector<NoteRow> notes_of_capture(Database& database, std::string_view id);

}  // namespace framescope::storage
