// The catalog's SQL.
#include "storage/catalog.h"

#include "schema/facts_generated.h"
#include "storage/access.h"
#include "storage/curation.h"
#include "storage/search.h"
#include "storage/text_list.h"

namespace framescope::storage {

void add_recording(Database& database, const Labels& labels) {
  if (database.integer("SELECT key FROM recordings WHERE id = ?", {labels.id}) != 0) return;
  std::string command_line;
  for (const std::string& argument : labels.command_line) command_line.append(argument) += '\0';
  const RecordingKey key{database.integer(
      "UPDATE counters SET value = max(value, coalesce((SELECT max(key) FROM recordings), 0)) + 1"
      " WHERE name = 'recording' RETURNING value")};
  database.run(
      "INSERT INTO recordings (id, app, build, branch, scenario, device, os, agent, command_line,"
      " protocol, capabilities, process_id, started_unix_ns, started_monotonic_ns, commit_id,"
      " commit_unix_s, commit_depth, owner, key, heard_unix_ns)"
      " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {labels.id,
       labels.app,
       labels.build,
       labels.branch,
       labels.scenario,
       labels.device,
       labels.os,
       labels.agent,
       Blob{command_line},
       labels.protocol,
       labels.capabilities,
       labels.process_id,
       labels.started_unix_ns,
       labels.started_monotonic_ns,
       labels.commit,
       labels.commit_unix_s,
       labels.commit_depth,
       labels.owner,
       key,
       unix_now_ns()});
  for (const std::string& tag : labels.first_tags) add_tag(database, key, tag);
  add_to_search(database, key);
}

void set_position(Database& database, RecordingKey recording, const Position& position) {
  database.run(
      "UPDATE recordings SET acknowledged = ?, last_stored = ?, last_segment = ?, next_index = ?,"
      " duration_ns = ?, complete = ?, summarised = ?, never_presented = ?, resume_sequence = ?,"
      " resume_never_presented = ? WHERE key = ?",
      {position.acknowledged, position.last_stored, position.last_segment, position.next_index,
       position.duration_ns, position.complete, position.summarised, position.never_presented,
       position.resume_sequence, position.resume_never_presented, recording});
}

void set_ending(Database& database, RecordingKey recording, std::string_view how) {
  database.run("UPDATE recordings SET ending = ? WHERE key = ? AND coalesce(ending, '') = ''",
               {how, recording});
}

void set_property(Database& database, RecordingKey recording, std::string_view name,
                  std::string_view value) {
  database.run("INSERT OR REPLACE INTO properties VALUES (?, ?, ?)", {recording, name, value});
}

void describe_stream(Database& database, RecordingKey recording, const StreamRow& stream) {
  database.run(
      "INSERT INTO streams (recording, id, name, api, renderer, presented)"
      " VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE"
      " SET name = ?3, api = ?4, renderer = ?5, presented = max(presented, ?6)",
      {recording, stream.id, stream.name, stream.api, stream.renderer, stream.presented});
}

void set_totals(Database& database, RecordingKey recording, std::uint32_t stream,
                const FrameTotals& totals) {
  database.run(
      "INSERT INTO streams (recording, id, frames, first_frame, last_frame, begin_ns, end_ns,"
      " covered_ns, captured_frames) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)"
      " ON CONFLICT DO UPDATE SET frames = ?3, first_frame = ?4, last_frame = ?5, begin_ns = ?6,"
      " end_ns = ?7, covered_ns = ?8, captured_frames = ?9 WHERE last_frame <= ?5",
      {recording, stream, totals.frames, totals.first_frame, totals.last_frame, totals.begin_ns,
       totals.end_ns, totals.covered_ns, totals.captured_frames});
}

void add_event(Database& database, RecordingKey recording, const EventRow& event) {
  database.run("INSERT INTO events VALUES (?, ?, ?, ?, ?)",
               {recording, event.severity, event.time_ns, event.name, event.text});
}

std::optional<RecordingRow> find_recording(Database& database, RecordingKey key) {
  std::optional<RecordingRow> found;
  database.run(
      "SELECT id, app, build, branch, scenario, device, os, agent, command_line, protocol,"
      " capabilities, process_id, started_unix_ns, started_monotonic_ns, ending, acknowledged,"
      " last_stored, last_segment, next_index, duration_ns, complete, summarised, never_presented,"
      " resume_sequence, resume_never_presented, commit_id, commit_unix_s, commit_depth, owner,"
      " name, pinned, baseline, trashed_unix_ns, expired,"
      " (SELECT count(*) FROM shown_notes WHERE recording = recordings.id)"
      " FROM recordings WHERE key = ? AND NOT purging",
      {key}, [&](Row& row) {
        RecordingRow& recording = found.emplace();
        recording.key = key;
        recording.labels = {row.text(),          row.text(),          row.optional_text(),
                            row.optional_text(), row.optional_text(), row.optional_text(),
                            row.optional_text(), row.optional_text(), split_at_nuls(row.bytes()),
                            row.integer(),       row.integer(),       row.integer(),
                            row.integer(),       row.integer()};
        recording.ending = row.optional_text();
        recording.position = {row.integer(), row.integer(),      row.integer(),      row.integer(),
                              row.integer(), row.integer() != 0, row.integer() != 0, row.integer(),
                              row.integer(), row.integer()};
        recording.labels.commit = row.optional_text();
        recording.labels.commit_unix_s = row.integer();
        recording.labels.commit_depth = row.integer();
        recording.labels.owner = row.text();
        recording.curation = {row.optional_text(), tags_of(database, key), row.integer() != 0,
                              row.integer() != 0,  row.integer(),          row.integer(),
                              row.integer()};
      });
  return found;
}

std::optional<RecordingRow> find_recording(Database& database, std::string_view id) {
  return find_recording(
      database, RecordingKey{database.integer("SELECT key FROM recordings WHERE id = ?", {id})});
}

std::vector<RecordingRow> unsummarised_recordings(Database& database) {
  std::vector<RecordingRow> recordings;
  database.run("SELECT key FROM recordings WHERE NOT summarised", {}, [&](Row& row) {
    if (auto found = find_recording(database, RecordingKey{row.integer()})) {
      recordings.push_back(std::move(*found));
    }
  });
  return recordings;
}

std::map<std::string, std::string> properties_of(Database& database, RecordingKey recording) {
  std::map<std::string, std::string> properties;
  database.run("SELECT name, value FROM properties WHERE recording = ?", {recording},
               [&](Row& row) {
                 properties.insert({row.text(), row.text()});
               });
  return properties;
}

std::vector<StreamRow> streams_of(Database& database, RecordingKey recording) {
  std::vector<StreamRow> streams;
  database.run(
      "SELECT id, name, api, renderer, presented, frames, first_frame, last_frame, begin_ns,"
      " end_ns, covered_ns, captured_frames FROM streams WHERE recording = ? ORDER BY id",
      {recording}, [&](Row& row) {
        streams.push_back({static_cast<std::uint32_t>(row.integer()), row.text(), row.text(),
                           row.text(), row.integer(),
                           FrameTotals{row.integer(), row.integer(), row.integer(), row.integer(),
                                       row.integer(), row.integer(), row.integer()}});
      });
  return streams;
}

std::vector<EventRow> events_between(Database& database, RecordingKey recording,
                                     std::int64_t from_ns, std::int64_t to_ns, std::size_t limit) {
  std::vector<EventRow> events;
  for (auto severity = static_cast<std::int64_t>(wire::Severity::MAX); severity >= 0; --severity) {
    database.run(
        "SELECT time_ns, name, text FROM events WHERE recording = ? AND severity = ?"
        " AND time_ns BETWEEN ? AND ? ORDER BY time_ns LIMIT ?",
        {recording, severity, from_ns, to_ns, limit - events.size()}, [&](Row& row) {
          events.push_back({severity, row.integer(), row.text(), row.text()});
        });
  }
  return events;
}

}  // namespace framescope::storage
