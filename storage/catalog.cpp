// The catalog's SQL.
#include "storage/catalog.h"

#include "schema/facts_generated.h"

#define SELECT_RECORDINGS                                                                         \
  "SELECT key, id, app, build, branch, scenario, device, os, agent, command_line, protocol,"      \
  " capabilities, process_id, started_unix_ns, started_monotonic_ns, ending, acknowledged,"       \
  " last_stored, last_segment, next_index, duration_ns, complete, summarised, never_presented,"   \
  " resume_sequence, resume_never_presented, commit_id, commit_unix_s, commit_depth, owner FROM " \
  "recordings "
#define NEWEST_FIRST " ORDER BY started_unix_ns DESC, key DESC LIMIT ?3 OFFSET ?4"

namespace framescope::storage {
namespace {

std::vector<std::string> split_arguments(std::string_view bytes) {
  std::vector<std::string> arguments;
  for (std::size_t end = 0; (end = bytes.find('\0')) != std::string_view::npos;
       bytes.remove_prefix(end + 1)) {
    arguments.emplace_back(bytes.substr(0, end));
  }
  return arguments;
}

std::vector<RecordingRow> select_recordings(Database& database, const char* sql,
                                            std::initializer_list<Value> parameters) {
  std::vector<RecordingRow> recordings;
  database.run(sql, parameters, [&](Row& row) {
    RecordingRow& recording = recordings.emplace_back();
    recording.key = RecordingKey{row.integer()};
    recording.labels = {row.text(),          row.text(),          row.optional_text(),
                        row.optional_text(), row.optional_text(), row.optional_text(),
                        row.optional_text(), row.optional_text(), split_arguments(row.bytes()),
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
  });
  return recordings;
}

}  // namespace

void add_recording(Database& database, const Labels& labels) {
  std::string command_line;
  for (const std::string& argument : labels.command_line) command_line.append(argument) += '\0';
  database.run(
      "INSERT INTO recordings (id, app, build, branch, scenario, device, os, agent, command_line,"
      " protocol, capabilities, process_id, started_unix_ns, started_monotonic_ns, commit_id,"
      " commit_unix_s, commit_depth, owner)"
      " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
      {labels.id, labels.app, labels.build, labels.branch, labels.scenario, labels.device,
       labels.os, labels.agent, Blob{command_line}, labels.protocol, labels.capabilities,
       labels.process_id, labels.started_unix_ns, labels.started_monotonic_ns, labels.commit,
       labels.commit_unix_s, labels.commit_depth, labels.owner});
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

std::optional<RecordingRow> find_recording(Database& database, std::string_view id) {
  std::vector<RecordingRow> found =
      select_recordings(database, SELECT_RECORDINGS "WHERE id = ?", {id});
  if (found.empty()) return std::nullopt;
  return std::move(found[0]);
}

std::vector<RecordingRow> list_recordings(Database& database, const RecordingFilter& filter) {
  // Two statements, so that each can use its index.
  return select_recordings(
      database,
      filter.app ? SELECT_RECORDINGS "WHERE app = ?1 AND (?2 IS NULL OR build = ?2)" NEWEST_FIRST
                 : SELECT_RECORDINGS "WHERE ?2 IS NULL OR build = ?2" NEWEST_FIRST,
      {filter.app, filter.build, filter.limit, filter.offset});
}

std::vector<RecordingRow> unsummarised_recordings(Database& database) {
  return select_recordings(database, SELECT_RECORDINGS "WHERE NOT summarised", {});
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
