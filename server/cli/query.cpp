// The commands that only ask: `list` and `show`.
#include <set>

#include "cli/capture_views.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "cli/views.h"

namespace framescope::cli {

int list(const Shared& shared, const Labels& filter) {
  if (const auto missing = missing_archive(shared.location)) {
    print(recordings_view({}, shared.json));
    tell(*missing);
    return 0;
  }
  Connection connection(shared.location);
  std::string route = "recordings?limit=500";
  if (filter.app) route += "&app=" + percent_encode(*filter.app);
  if (filter.build) route += "&build=" + percent_encode(*filter.build);

  // A recording that starts between two pages shifts the rest, so some come twice.
  std::vector<RecordingJson> recordings;
  std::set<std::string> seen;
  for (std::size_t offset = 0;;) {
    auto page = read_recordings(connection.get(route + "&offset=" + std::to_string(offset)));
    offset += page.size();
    const std::size_t before = recordings.size();
    for (RecordingJson& recording : page) {
      if (seen.insert(recording.id).second) recordings.push_back(std::move(recording));
    }
    if (recordings.size() == before) break;
  }

  print(recordings_view(recordings, shared.json));
  if (recordings.empty() && !shared.json) {
    tell(filter.app || filter.build
             ? "no recording has those labels"
             : "no recordings yet; make one with: framescope run -- PROGRAM");
    if (!filter.app && !filter.build && connection.get("captures?limit=1") != "[]") {
      tell("the archive has imported captures; see the newest with: framescope inspect latest");
    }
  }
  return 0;
}

namespace {

std::string summary_of(Connection& connection, const std::string& id) {
  try {
    return connection.get("recordings/" + percent_encode(id) + "/summary");
  } catch (const Declined& no_recording) {
    try {
      connection.get("captures/" + percent_encode(id));
    } catch (const Declined&) {
      throw std::runtime_error(no_recording.what());
    }
    throw std::runtime_error(id + " is a capture, not a recording; use: framescope inspect " + id);
  }
}

}  // namespace

int show(const Shared& shared, const std::string& recording) {
  if (const auto missing = missing_archive(shared.location)) throw std::runtime_error(*missing);
  Connection connection(shared.location);
  const std::string summary = summary_of(connection, recording);
  const std::string id = read_recording(summary).id;
  if (shared.json) {
    print(summary + "\n");
    return 0;
  }
  std::string view = summary_view(summary, connection.get("recordings/" + percent_encode(id)),
                                  connection.endpoint().address);
  if (lists_captures(summary)) {
    view += "\n" + captures_table(read_captures(connection.get(captures_route(id))));
  }
  print(view);
  return 0;
}

}  // namespace framescope::cli
