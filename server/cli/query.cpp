// The commands that only ask: `list` and `show`.
#include <set>

#include "cli/commands.h"
#include "cli/terminal.h"
#include "cli/views.h"

namespace framescope::cli {
namespace {

/// Asking a server for it would make it, and a mistyped path would read as an empty archive.
std::optional<std::string> missing_archive(const Location& location) {
  std::error_code error;
  if (location.server || std::filesystem::is_directory(location.data, error) ||
      error != std::errc::no_such_file_or_directory) {
    return {};
  }
  return "there is no archive at " + location.data.string() +
         "; make one with: framescope run -- PROGRAM";
}

}  // namespace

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
  }
  return 0;
}

int show(const Shared& shared, const std::string& recording) {
  if (const auto missing = missing_archive(shared.location)) throw std::runtime_error(*missing);
  Connection connection(shared.location);
  const std::string summary =
      connection.get("recordings/" + percent_encode(recording) + "/summary");
  const std::string id = read_recording(summary).id;
  print(shared.json ? summary + "\n"
                    : summary_view(summary, connection.get("recordings/" + percent_encode(id)),
                                   connection.endpoint().address));
  return 0;
}

}  // namespace framescope::cli
