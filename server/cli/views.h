// Reads the server's JSON, and lays it out for people. Each throws if its JSON is malformed.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/address.h"

namespace framescope::cli {

/// A recording's JSON is passed on as the server wrote it, so no number is rounded on the way.
struct RecordingJson {
  std::string id;
  std::string app;
  std::string build;
  std::string state;
  std::string text;
};

RecordingJson read_recording(std::string_view json);
std::vector<RecordingJson> read_recordings(std::string_view array);
/// How many frames a recording's longest stream presented, whether stored or lost.
double most_frames(std::string_view recording);

/// A JSON array, or a table.
std::string recordings_view(const std::vector<RecordingJson>& recordings, bool as_json);
std::string summary_view(std::string_view summary, std::string_view recording,
                         const Address& server);

bool has_notes(std::string_view recording);
/// Empty if there are none.
std::string notes_view(std::string_view array);

/// The reason in an error response's body, if it has one.
std::optional<std::string> error_reason(std::string_view body);

/// A JSON string. Invalid UTF-8 and control characters are spelt out as in tables.
std::string json_string(std::string_view text);
/// The same for valid UTF-8, which it keeps as it is.
std::string json_exact(std::string_view text);
/// Of values that are JSON already.
std::string json_array(const std::vector<std::string>& values);
/// Puts a text at the front of a JSON object that has other fields.
std::string with_field(std::string_view object, std::string_view key, std::string_view text);

}  // namespace framescope::cli
