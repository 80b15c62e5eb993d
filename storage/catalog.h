// The catalog: recordings, with their properties, streams and events.
#pragma once

#include <map>
#include <vector>

#include "storage/database.h"

namespace framescope::storage {

/// A recording's row. Users know it by its id.
enum class RecordingKey : std::int64_t {};

/// What the agent's Hello says.
struct Labels {
  std::string id;
  std::string app;
  std::optional<std::string> build;
  std::optional<std::string> branch;
  std::optional<std::string> scenario;
  std::optional<std::string> device;
  std::optional<std::string> os;
  std::optional<std::string> agent;
  /// No argument holds a NUL.
  std::vector<std::string> command_line;
  std::int64_t protocol = 0;
  std::int64_t capabilities = 0;
  std::int64_t process_id = 0;
  std::int64_t started_unix_ns = 0;
  std::int64_t started_monotonic_ns = 0;
  std::optional<std::string> commit = {};
  /// Each is 0 if it is unknown.
  std::int64_t commit_unix_s = 0;
  std::int64_t commit_depth = 0;
  /// Who may send more of it: see api::Caller::identity.
  std::string owner = {};
  /// Those that it starts with. Only `add_recording` reads them.
  std::vector<std::string> first_tags = {};
};

/// How far a recording has come.
struct Position {
  /// The last batch stored or given up on, and the last one stored.
  std::int64_t acknowledged = 0;
  std::int64_t last_stored = 0;
  /// The segment of the last one stored, and the index in it of the batch that would follow.
  std::int64_t last_segment = 0;
  std::int64_t next_index = 0;
  std::int64_t duration_ns = 0;
  /// The agent's last batch has come.
  bool complete = false;
  /// Every stored frame is in a summary. False only while a server takes the recording in, or after
  /// one was killed doing so.
  bool summarised = true;
  std::int64_t never_presented = 0;
  /// Where analysis starts again, and the passes never presented before there.
  std::int64_t resume_sequence = 0;
  std::int64_t resume_never_presented = 0;
};

/// What retention can take of a recording. As bits, these are stored.
enum class Detail : std::uint8_t { kDraws = 1, kCaptures = 2, kFrames = 4 };

/// What the team has said of a recording, and what retention has taken.
struct Curation {
  std::optional<std::string> name;
  std::vector<std::string> tags;
  bool pinned = false;
  bool baseline = false;
  /// 0 unless it is in the trash.
  std::int64_t trashed_unix_ns = 0;
  /// Detail bits.
  std::int64_t expired = 0;
  std::int64_t notes = 0;

  /// Once this is so, what is left of that tier must not be read. Frames take draws with them.
  [[nodiscard]] bool lost(Detail detail) const {
    return (expired & static_cast<std::int64_t>(detail)) != 0;
  }
};

struct RecordingRow {
  RecordingKey key{};
  Labels labels;
  std::optional<std::string> ending;
  Position position;
  Curation curation = {};

  [[nodiscard]] bool ended() const { return position.complete || ending; }
};

struct FrameTotals {
  std::int64_t frames = 0;
  std::int64_t first_frame = 0;
  std::int64_t last_frame = 0;
  std::int64_t begin_ns = 0;
  std::int64_t end_ns = 0;
  /// Of the frames that were not captured.
  std::int64_t covered_ns = 0;
  std::int64_t captured_frames = 0;
};

struct StreamRow {
  std::uint32_t id = 0;
  std::string name;
  std::string api;
  std::string renderer;
  /// By the agent's count at its end; 0 before that.
  std::int64_t presented = 0;
  FrameTotals totals;
};

struct EventRow {
  std::int64_t severity = 0;
  std::int64_t time_ns = 0;
  std::string name;
  std::string text;
};

struct RecordingFilter {
  std::optional<std::string> app;
  std::optional<std::string> build;
  /// Negative is no limit.
  std::int64_t limit = -1;
  std::int64_t offset = 0;
  /// The apps that the caller may see; empty for all.
  std::vector<std::string> apps = {};
  std::optional<std::string> branch = {};
  std::optional<std::string> scenario = {};
  std::optional<std::string> device = {};
  std::optional<std::string> tag = {};
  /// Each must be somewhere in the name, a label, a tag or the id, in any case.
  std::vector<std::string> words = {};
  /// Of its start. Both are included.
  std::optional<std::int64_t> since_unix_ns = {};
  std::optional<std::int64_t> until_unix_ns = {};
  std::optional<std::vector<std::string>> ids = {};
  /// Each narrows when it is set.
  bool pinned = false;
  bool baseline = false;
  bool unended = false;
  /// Lists the trash, which is otherwise left out.
  bool trash = false;
};

/// Does nothing if the id is known. No key is ever used twice.
void add_recording(Database& database, const Labels& labels);
void set_position(Database& database, RecordingKey recording, const Position& position);
/// The first ending stands.
void set_ending(Database& database, RecordingKey recording, std::string_view how);
void set_property(Database& database, RecordingKey recording, std::string_view name,
                  std::string_view value);
/// Sets all but the totals.
void describe_stream(Database& database, RecordingKey recording, const StreamRow& stream);
/// Totals never go back: a recording that is analysed again passes through earlier ones.
void set_totals(Database& database, RecordingKey recording, std::uint32_t stream,
                const FrameTotals& totals);
void add_event(Database& database, RecordingKey recording, const EventRow& event);

std::optional<RecordingRow> find_recording(Database& database, std::string_view id);
std::optional<RecordingRow> find_recording(Database& database, RecordingKey key);
/// Newest first.
std::vector<RecordingRow> list_recordings(Database& database, const RecordingFilter& filter);
/// Whatever the filter's limit and offset.
std::int64_t count_recordings(Database& database, const RecordingFilter& filter);
std::vector<RecordingRow> unsummarised_recordings(Database& database);
std::map<std::string, std::string> properties_of(Database& database, RecordingKey recording);
std::vector<StreamRow> streams_of(Database& database, RecordingKey recording);
/// The most severe first, and then in order of time.
std::vector<EventRow> events_between(Database& database, RecordingKey recording,
                                     std::int64_t from_ns, std::int64_t to_ns, std::size_t limit);

}  // namespace framescope::storage
