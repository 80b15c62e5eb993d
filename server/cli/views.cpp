// The tables of `list` and `show`. A field that is null or missing prints as unknown.
#include "cli/views.h"

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

#include "cli/json_fields.h"

namespace framescope::cli {
namespace {

double over_streams(const json::value& recording, const char* key) {
  double sum = 0;
  for (const auto& stream : items(field(recording, "streams"))) {
    sum += number(field(stream, key)).value_or(0);
  }
  return sum;
}

/// Such as "pinned, baseline".
std::string marks_of(const json::value& recording) {
  std::vector<std::string> marks;
  for (const char* mark : {"pinned", "baseline"}) {
    if (is_true(field(recording, mark))) marks.emplace_back(mark);
  }
  if (field(recording, "trashed").is_string()) marks.emplace_back("in the trash");
  return listed(marks, ", ");
}

std::string recordings_table(const std::vector<RecordingJson>& recordings) {
  std::vector<Row> rows;
  for (const RecordingJson& each : recordings) {
    const json::value recording = parse(each.text);
    const auto label = [&](const char* key) { return text(field(recording, key), kNone); };
    rows.push_back({each.id, moment(field(recording, "started")), label("app"), label("build"),
                    label("branch"), label("scenario"), label("device"),
                    counted(over_streams(recording, "frames")),
                    counted(over_streams(recording, "lost_frames")),
                    duration(number(field(recording, "duration_ms"))), label("state"),
                    marks_of(recording), joined(field(recording, "tags"), ", "),
                    text(field(recording, "name"), "")});
  }
  return sparse_table({{"ID"},
                       {"STARTED (UTC)"},
                       {"APP"},
                       {"BUILD"},
                       {"BRANCH"},
                       {"SCENARIO"},
                       {"DEVICE"},
                       {"FRAMES", Column::kRight},
                       {"LOST", Column::kRight},
                       {"LENGTH", Column::kRight},
                       {"STATE"},
                       {"MARKS"},
                       {"TAGS"},
                       {"NAME"}},
                      rows);
}

std::string description(const json::value& recording, const Address& server) {
  std::vector<Row> rows;
  const auto add = [&](const char* heading, const std::string& value) {
    if (!value.empty()) rows.push_back({heading, value});
  };
  const auto of = [&](const char* key, const char* otherwise = "") {
    return text(field(recording, key), otherwise);
  };
  const auto with_note = [&](const char* key, const char* note) {
    return of(key) + (of(note).empty() ? "" : ": " + of(note));
  };
  add("Recording", of("id"));
  add("Name", of("name"));
  add("App", of("app"));
  add("Build", of("build"));
  add("Branch", of("branch"));
  add("Commit", of("commit"));
  add("Scenario", of("scenario"));
  add("Device", of("device"));
  add("GPU", of("gpu", kUnknown));
  add("Driver", of("driver", kUnknown));
  add("OS", of("os"));
  add("Backend", with_note("backend", "backend_reason"));
  add("Quality", of("quality"));
  if (const auto scale = number(field(recording, "render_scale"))) {
    add("Render scale", fixed(scale, 2));
  }
  add("Command", joined(field(recording, "command_line"), " ",
                        [](const json::value& word) { return shell_quoted(text(word)); }));
  add("Started", moment(field(recording, "started")) + " UTC");
  add("Length", duration(number(field(recording, "duration_ms"))));
  add("State", with_note("state", "ending"));
  add("Tags", joined(field(recording, "tags"), ", "));
  add("Marks", marks_of(recording));
  add("Expired", joined(field(recording, "expired"), ", "));
  add("Link", server.link(of("id")));
  return table({{}, {}}, rows);
}

std::string times_table(const json::value& stream) {
  std::vector<Row> rows;
  const auto add = [&](const char* heading, const char* key) {
    Row& row = rows.emplace_back(1, heading);
    for (const char* statistic : {"mean", "p50", "p95", "p99", "max"}) {
      row.push_back(fixed(number(field(field(stream, key), statistic)), 2));
    }
  };
  add("Frame", "frame_ms");
  add("CPU", "cpu_ms");
  add("GPU", "gpu_ms");
  return table({{"TIME (ms)"},
                {"MEAN", Column::kRight},
                {"P50", Column::kRight},
                {"P95", Column::kRight},
                {"P99", Column::kRight},
                {"MAX", Column::kRight}},
               rows);
}

std::string passes_table(const json::value& stream) {
  std::vector<Row> rows;
  for (const json::value& pass : items(field(stream, "passes"))) {
    const auto of = [&](const char* key) { return number(field(pass, key)); };
    rows.push_back({text(field(pass, "name")), text(field(pass, "target")), dimensions(pass),
                    counted(of("draws")), counted(of("vertices")), fixed(of("gpu_ms"), 3),
                    fixed(of("cpu_ms"), 3), joined(field(pass, "reads"), ", ")});
  }
  if (rows.empty()) return "No passes were recorded.\n";
  const auto share = number(field(stream, "passes_share"));
  const std::string caption = "The most common list of passes" +
                              (share ? ", in " + fixed(*share * 100, 0) + "% of frames" : "") +
                              ", with median times:\n";
  return caption + table({{"PASS"},
                          {"TARGET"},
                          {"SIZE", Column::kRight},
                          {"DRAWS", Column::kRight},
                          {"VERTICES", Column::kRight},
                          {"GPU (ms)", Column::kRight},
                          {"CPU (ms)", Column::kRight},
                          {"READS"}},
                         rows);
}

/// Such as "store 3.5 MiB" or "clear".
std::string moved(const json::value& attachment, const std::string& op) {
  const std::string word = text(field(attachment, op));
  const auto bytes = number(field(attachment, op + "_bytes"));
  return word == op && bytes ? word + " " + byte_size(bytes) : word;
}

std::string traffic_table(const json::value& stream) {
  std::vector<Row> rows;
  // By advice.
  std::map<std::string, std::vector<std::string>> places;
  for (const json::value& pass : items(field(stream, "passes"))) {
    std::string name = text(field(pass, "name"));
    for (const json::value& each : items(field(pass, "attachments"))) {
      const std::string target = text(field(each, "target"));
      std::vector<std::string> wasted;
      for (const json::value& mark : items(field(each, "marks"))) {
        const std::string kind = text(field(mark, "kind"));
        wasted.emplace_back(kind == "unread-store"       ? "store"
                            : kind == "overwritten-load" ? "load"
                                                         : "load?");
        places[text(field(mark, "text"))].push_back(text(field(pass, "name")) + " (" + target +
                                                    ")");
      }
      rows.push_back(
          {std::exchange(name, ""), target,
           text(field(each, "slot")) + (is_true(field(each, "resolved")) ? " resolve" : ""),
           moved(each, "load"), moved(each, "store"), listed(wasted, ", ")});
    }
  }
  if (rows.empty()) return "";
  std::string advice;
  for (const auto& [words, where] : places) {
    advice += "  " + printable(listed(where, ", ")) + "\n    " + printable(words) + "\n";
  }
  return "\nLoads and stores on a tile GPU, with estimated bytes:\n" +
         sparse_table({{"PASS"}, {"ATTACHMENT"}, {"SLOT"}, {"BEGINS"}, {"ENDS"}, {"WASTED"}},
                      rows) +
         advice;
}

std::string diagnosis_table(const json::value& stream) {
  std::vector<Row> rows;
  for (const json::value& finding : items(field(stream, "diagnosis"))) {
    const auto share = number(field(finding, "share"));
    rows.push_back(
        {fixed(share.value_or(0) * 100, 0) + "% of frames", text(field(finding, "text"))});
    rows.push_back({"  Would help", text(field(finding, "helps"))});
    rows.push_back({"  Would not", text(field(finding, "does_not_help"))});
  }
  if (rows.empty()) rows.push_back({"None", "No cause holds for a tenth of the frames."});
  for (const json::value& note : items(field(stream, "diagnosis_notes"))) {
    rows.push_back({"Note", text(note)});
  }
  const double coverage = number(field(stream, "diagnosis_coverage")).value_or(1);
  const std::string sampled = coverage > 0 && coverage < 1 ? " spread over the recording" : "";
  return "\nDiagnosis, from " +
         several(number(field(stream, "diagnosed_frames")).value_or(0), "frame") + sampled + ":\n" +
         table({{}, {}}, rows);
}

std::string hitches_table(const json::value& stream) {
  std::vector<Row> rows;
  const json::array& hitches = items(field(stream, "hitches"));
  for (const json::value& hitch : hitches) {
    Row row{fixed(number(field(hitch, "frame")), 0), fixed(number(field(hitch, "frame_ms")), 1),
            fixed(number(field(hitch, "usual_ms")), 1), "Nothing that was recorded stands out."};
    if (items(field(hitch, "unusual")).empty()) rows.push_back(row);
    for (const json::value& unusual : items(field(hitch, "unusual"))) {
      row.back() = text(field(unusual, "text"));
      rows.push_back(std::exchange(row, Row(row.size())));
    }
  }
  if (rows.empty()) return "";
  const double count = number(field(stream, "hitch_count")).value_or(0);
  const bool all = count <= static_cast<double>(hitches.size());
  return "\nHitches in those frames" + (all ? "" : ", the longest of " + counted(count)) + ":\n" +
         table({{"FRAME", Column::kRight},
                {"TIME (ms)", Column::kRight},
                {"USUAL", Column::kRight},
                {"WHAT WAS UNUSUAL"}},
               rows);
}

std::string stream_view(const json::value& stream) {
  const auto median = [&](const char* key) {
    return key + (" " + counted(number(field(field(stream, "per_frame"), key))));
  };
  const double interrupted = number(field(stream, "interrupted_frames")).value_or(0);
  std::vector<Row> facts = {
      {"Stream", text(field(stream, "name"), "unnamed") + " (" + text(field(stream, "api")) +
                     ", id " + text(field(stream, "id")) + ")"},
      {"Renderer", text(field(stream, "renderer"))},
      {"Frames",
       counted(number(field(stream, "frames"))) + " stored, " +
           counted(number(field(stream, "lost_frames"))) + " lost" +
           (interrupted == 0 ? "" : ", " + counted(interrupted) + " interrupted and left out")},
      {"Per frame", median("passes") + ", " + median("draws") + ", " + median("vertices") + ", " +
                        median("clears") + " (medians)"}};
  const json::value& timer = field(stream, "timer");
  const std::string reason = text(field(timer, "reason"), "");
  facts.push_back(
      {"GPU timer", text(field(timer, "method")) + (reason.empty() ? "" : ": " + reason)});
  return table({{}, {}}, facts) + "\n" + times_table(stream) + "\n" + passes_table(stream) +
         traffic_table(stream) + diagnosis_table(stream) + hitches_table(stream);
}

}  // namespace

RecordingJson read_recording(std::string_view source) {
  const json::value recording = parse(source);
  if (!field(recording, "id").is_string()) malformed();
  return {text(field(recording, "id")), text(field(recording, "app"), ""),
          text(field(recording, "build"), ""), text(field(recording, "state"), ""),
          std::string(source)};
}

std::vector<RecordingJson> read_recordings(std::string_view array) {
  const auto take = [&](char wanted) {
    array.remove_prefix(std::min(array.size(), array.find_first_not_of(" \t\r\n")));
    const bool found = array.starts_with(wanted);
    if (found) array.remove_prefix(1);
    return found;
  };
  std::vector<RecordingJson> recordings;
  if (!take('[')) malformed();
  if (take(']')) return recordings;
  do {
    // The parser stops at the end of one value, which tells where that element's text ends.
    json::error_code error;
    const std::size_t length = json::parser().write_some(array, error);
    if (error) malformed();
    recordings.push_back(read_recording(array.substr(0, length)));
    array.remove_prefix(length);
  } while (take(','));
  if (!take(']')) malformed();
  return recordings;
}

double most_frames(std::string_view source) {
  const json::value recording = parse(source);
  double most = 0;
  for (const auto& stream : items(field(recording, "streams"))) {
    most = std::max(most, number(field(stream, "frames")).value_or(0) +
                              number(field(stream, "lost_frames")).value_or(0));
  }
  return most;
}

std::string recordings_view(const std::vector<RecordingJson>& recordings, bool as_json) {
  if (!as_json) return recordings.empty() ? "" : recordings_table(recordings);
  std::vector<std::string> texts;
  texts.reserve(recordings.size());
  for (const RecordingJson& recording : recordings) texts.push_back(recording.text);
  return json_array(texts) + "\n";
}

std::string summary_view(std::string_view summary, std::string_view recording,
                         const Address& server) {
  std::string view = description(parse(recording), server);
  const json::value parsed = parse(summary);
  const json::array& streams = items(field(parsed, "streams"));
  for (const json::value& stream : streams) view += "\n" + stream_view(stream);
  return streams.empty() ? view + "\nNo frames were presented.\n" : view;
}

bool has_notes(std::string_view recording) { return number(field(parse(recording), "notes")) > 0; }

std::string notes_view(std::string_view array) {
  const json::value notes = parse(array, json::kind::array);
  std::vector<Row> rows;
  for (const json::value& note : items(notes)) {
    std::vector<std::string> place;
    if (field(note, "capture").is_string())
      place.push_back("capture " + text(field(note, "capture")));
    if (const auto frame = number(field(note, "frame")))
      place.push_back("frame " + fixed(frame, 0));
    for (const std::string part : {"pass", "draw"}) {
      if (const auto index = number(field(note, part)))
        place.push_back(part + " " + fixed(*index + 1, 0));
    }
    std::istringstream lines(text(field(note, "text")));
    Row row{text(field(note, "id")), moment(field(note, "at")), text(field(note, "by")),
            listed(place, ", "), ""};
    for (; std::getline(lines, row.back()); row = Row(row.size())) rows.push_back(row);
  }
  return sparse_table({{"NOTE"}, {"WRITTEN (UTC)"}, {"BY"}, {"ON"}, {"TEXT"}}, rows);
}

std::optional<std::string> error_reason(std::string_view body) {
  json::error_code error;
  const json::value value = json::parse(body, error);
  if (!field(value, "error").is_string()) return {};
  return text(field(value, "error"));
}

std::string json_string(std::string_view source) { return json_exact(printable(source)); }

std::string json_exact(std::string_view source) {
  return json::serialize(json::string_view(source));
}

std::string json_array(const std::vector<std::string>& values) {
  std::string array = "[";
  for (const std::string& value : values) array += (array.size() == 1 ? "" : ",\n") + value;
  return array + "]";
}

std::string with_field(std::string_view object, std::string_view key, std::string_view text) {
  return "{" + json_string(key) + ":" + json_string(text) + "," +
         std::string(object.substr(object.find('{') + 1));
}

}  // namespace framescope::cli
