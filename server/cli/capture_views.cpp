// The tables of `capture` and `inspect`, and the list of captures.
#include "cli/capture_views.h"

#include <algorithm>

#include "cli/json_fields.h"

namespace framescope::cli {
namespace {

CaptureJson capture_of(const json::value& summary, std::string_view source) {
  const auto of = [&](const char* key) { return text(field(summary, key), ""); };
  if (of("id").empty() || of("state").empty()) malformed();
  CaptureJson capture;
  capture.id = of("id");
  capture.app = of("app");
  capture.build = of("build");
  capture.state = of("state");
  capture.reason = of("reason");
  const auto frame = number(field(summary, "frame"));
  if (frame && *frame >= 0 && *frame < 0x1p63) capture.frame = static_cast<std::uint64_t>(*frame);
  capture.done = number(field(field(summary, "progress"), "done"));
  capture.total = number(field(field(summary, "progress"), "total"));
  for (const json::value& note : items(field(summary, "notes")))
    capture.notes.push_back(text(note));
  capture.text = source;
  return capture;
}

/// Of a summary or an inspection, which name these alike.
std::string capture_description(const json::value& capture, const std::optional<Address>& server) {
  std::vector<Row> rows;
  const auto of = [&](const char* key) { return number(field(capture, key)); };
  const auto label = [&](const char* heading, const char* key) {
    if (field(capture, key).is_string()) rows.push_back({heading, text(field(capture, key))});
  };
  label("Capture", "id");
  label("Recording", "recording");
  label("App", "app");
  label("Build", "build");
  label("Device", "device");
  label("GPU", "gpu");
  rows.push_back({"Frame", fixed(of("frame"), 0)});
  if (field(capture, "taken").is_string()) {
    rows.push_back({"Taken", moment(field(capture, "taken")) + " UTC"});
  }
  rows.push_back(
      {"Draws", counted(of("draws")) + " (" + counted(of("pictured_draws")) + " with a picture)"});
  rows.push_back({"Size", byte_size(of("bytes")) + ", uncompressed"});
  if (of("pause_ms")) {
    rows.push_back({"Pause", fixed(of("pause_ms"), 1) + " ms from the first pass to the present" +
                                 (of("usual_ms") ? ", against " + fixed(of("usual_ms"), 1) +
                                                       " ms in a usual frame"
                                                 : "")});
  }
  if (server) rows.push_back({"Link", server->capture_link(text(field(capture, "id")))});
  return table({{}, {}}, rows);
}

std::string section(const char* heading, const std::vector<std::string>& lines) {
  std::string all = lines.empty() ? "" : std::string("\n") + heading + ":\n";
  for (const std::string& line : lines) all += "  " + printable(line) + "\n";
  return all;
}

std::string notes_section(const json::value& capture) {
  std::vector<std::string> notes;
  for (const json::value& note : items(field(capture, "notes"))) notes.push_back(text(note));
  return section("Notes", notes);
}

std::string inspected_passes_table(const json::array& passes) {
  std::vector<Row> rows;
  for (const json::value& pass : passes) {
    rows.push_back({text(field(pass, "name")) + (is_true(field(pass, "unread")) ? " (unread)" : ""),
                    text(field(pass, "target"), kNone), dimensions(pass),
                    counted(static_cast<double>(items(field(pass, "draws")).size())),
                    fixed(number(field(pass, "gpu_ms")), 3),
                    fixed(number(field(pass, "cpu_ms")), 3), joined(field(pass, "reads"), ", ")});
  }
  return "Passes, with typical times from the frames before:\n" +
         table({{"PASS"},
                {"TARGET"},
                {"SIZE", Column::kRight},
                {"DRAWS", Column::kRight},
                {"GPU (ms)", Column::kRight},
                {"CPU (ms)", Column::kRight},
                {"READS"}},
               rows);
}

std::string verdict(const json::value& draw) {
  std::string all;
  for (const std::string kind : {"problem", "hint"}) {
    const std::size_t count = items(field(draw, kind + "s")).size();
    if (count == 0) continue;
    all += (all.empty() ? "" : ", ") + std::to_string(count) + " " + kind + (count == 1 ? "" : "s");
  }
  return !all.empty() ? all : is_true(field(draw, "checked")) ? "ok" : "not checked";
}

std::string steps_view(const json::array& passes) {
  std::vector<Row> rows;
  std::vector<std::string> problems;
  std::vector<std::string> hints;
  std::size_t draws = 0;
  std::size_t unchecked = 0;
  for (const json::value& pass : passes) {
    const std::string pass_name = text(field(pass, "name"));
    for (const json::value* step : steps_of(pass)) {
      const auto of = [&](const char* key) -> const json::value& { return field(*step, key); };
      const bool is_draw = of("problems").is_array();
      draws += is_draw ? 1 : 0;
      unchecked += is_draw && !is_true(of("checked")) ? 1 : 0;
      const auto if_draw = [&](const std::string& cell) { return is_draw ? cell : ""; };
      rows.push_back({pass_name, text(of("name")), if_draw(text(of("program"), kNone)),
                      if_draw(text(of("mode"), kNone)), if_draw(counted(number(of("vertices")))),
                      if_draw(counted(number(of("instances")))),
                      is_true(of("has_picture")) ? "yes" : "no", if_draw(verdict(*step))});
      const std::string place = pass_name + ", " + text(of("name")) + ": ";
      for (const json::value& each : items(of("problems"))) problems.push_back(place + text(each));
      for (const json::value& each : items(of("hints"))) hints.push_back(place + text(each));
    }
  }
  return table({{"PASS"},
                {"DRAW"},
                {"PROGRAM"},
                {"MODE"},
                {"VERTICES", Column::kRight},
                {"INSTANCES", Column::kRight},
                {"PICTURE"},
                {"VERTEX DATA"}},
               rows) +
         (!problems.empty() ? section("Problems", problems)
          : unchecked == 0  ? "\nNo problems were found.\n"
                           : "\nNo problems were found, but " + std::to_string(unchecked) + " of " +
                                 std::to_string(draws) + " draws could not be checked.\n") +
         section("Hints", hints);
}

}  // namespace

CaptureJson read_capture(std::string_view summary) { return capture_of(parse(summary), summary); }

std::vector<CaptureJson> read_captures(std::string_view array) {
  const json::value list = parse(array, json::kind::array);
  std::vector<CaptureJson> captures;
  for (const json::value& summary : items(list)) {
    captures.push_back(capture_of(summary, json::serialize(summary)));
  }
  std::reverse(captures.begin(), captures.end());
  return captures;
}

std::string captures_route(const std::string& recording) {
  return "captures?limit=1000&recording=" + percent_encode(recording);
}

bool lists_captures(std::string_view recording_summary) {
  const json::value summary = parse(recording_summary);
  return !items(field(summary, "captures")).empty();
}

std::string announcement(const std::string& id, std::optional<std::uint64_t> frame,
                         const Address& server) {
  return "capture " + id + (frame ? " of frame " + std::to_string(*frame) : "") + " " +
         server.capture_link(id);
}

std::string captures_table(const std::vector<CaptureJson>& captures) {
  if (captures.empty()) return "";
  std::vector<Row> rows;
  for (const CaptureJson& each : captures) {
    const json::value capture = parse(each.text);
    const auto of = [&](const char* key) { return number(field(capture, key)); };
    const auto if_stored = [&](const std::string& cell) { return each.is_stored() ? cell : kNone; };
    rows.push_back({each.id, moment(field(capture, "taken")), text(field(capture, "app"), kNone),
                    text(field(capture, "build"), kNone), if_stored(fixed(of("frame"), 0)),
                    if_stored(counted(of("draws"))), if_stored(counted(of("pictured_draws"))),
                    if_stored(byte_size(of("bytes"))),
                    each.state + (each.reason.empty() ? "" : ": " + each.reason)});
  }
  return table({{"CAPTURE"},
                {"TAKEN (UTC)"},
                {"APP"},
                {"BUILD"},
                {"FRAME", Column::kRight},
                {"DRAWS", Column::kRight},
                {"PICTURED", Column::kRight},
                {"SIZE", Column::kRight},
                {"STATE"}},
               rows);
}

std::string capture_view(const CaptureJson& capture, const Address& server) {
  const json::value summary = parse(capture.text);
  return capture_description(summary, server) + notes_section(summary);
}

std::string inspection_view(std::string_view inspection, const std::optional<Address>& server) {
  const json::value capture = parse(inspection);
  const json::array& passes = items(field(capture, "passes"));
  return capture_description(capture, server) + "\n" +
         (passes.empty() ? "The frame has no passes.\n"
                         : inspected_passes_table(passes) + "\n" + steps_view(passes)) +
         notes_section(capture);
}

}  // namespace framescope::cli
