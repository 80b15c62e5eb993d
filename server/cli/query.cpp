// The commands that only ask about recordings: `list` and `show`.
#include "cli/query.h"

#include <algorithm>
#include <memory>

#include "cli/terminal.h"

namespace framescope::cli {
namespace {

constexpr std::int64_t kRecordingsAPage = 500;
constexpr std::int64_t kMostRecordings = 1'000'000'000;

struct ListOptions {
  Query filter;
  std::optional<std::int64_t> limit;
  std::optional<std::int64_t> offset;
};

int list(const Shared& shared, const ListOptions& options) {
  if (const auto missing = missing_archive(shared.location)) {
    print(recordings_view({}, shared.json));
    tell(*missing);
    return 0;
  }
  Connection connection(shared.location);
  const std::int64_t offset = options.offset.value_or(0);
  const auto [recordings, total] =
      find_recordings(connection, options.filter, offset, options.limit);
  print(recordings_view(recordings, shared.json));
  if (shared.json) return 0;

  const std::int64_t next = offset + std::ssize(recordings);
  const bool trash = options.filter.contains("trash");
  const std::string captures =
      trash ? captures_table(read_captures(connection.get("captures?trash=1"))) : "";
  if (!captures.empty()) {
    print((recordings.empty() ? "" : "\n") + captures);
  } else if (recordings.empty() && total > 0) {
    tell("only " + std::to_string(*total) + " match, so that page is empty");
  } else if (recordings.empty() && !options.filter.empty()) {
    tell(trash ? "nothing in the trash matches" : "no recording matches");
  } else if (recordings.empty()) {
    tell("no recordings yet; make one with: framescope run -- PROGRAM");
    if (connection.get("captures?limit=1") != "[]") {
      tell("the archive has imported captures; see the newest with: framescope inspect latest");
    }
  }
  if (options.limit && next < total) {
    tell(std::to_string(offset + 1) + " to " + std::to_string(next) + " of " +
         std::to_string(*total) + "; for more: --offset " + std::to_string(next));
  }
  return 0;
}

std::string summary_of(Connection& connection, const std::string& id) {
  try {
    return connection.get("recordings/" + percent_encode(id) + "/summary");
  } catch (const Declined& error) {
    if (error.status() != kNotFound || !names_capture(connection, id)) throw;
    throw std::runtime_error(id + " is a capture, not a recording; use: framescope inspect " + id);
  }
}

}  // namespace

Connection connect_to_existing(const Location& location) {
  if (const auto missing = missing_archive(location)) throw std::runtime_error(*missing);
  return Connection(location);
}

std::string with_query(const std::string& route, const Query& query) {
  std::string all = route;
  for (const auto& [name, value] : query) {
    all.append(all.size() == route.size() ? "?" : "&").append(name).append("=");
    all += percent_encode(value);
  }
  return all;
}

Flag::Take parameter(Query& query, const char* name) {
  return label([&query, name](const std::string& value) { query[name] = value; });
}

Listing find_recordings(Connection& connection, Query filter, std::int64_t offset,
                        std::optional<std::int64_t> limit) {
  Listing listing;
  // A recording that starts between two pages shifts the rest, so some come twice.
  std::set<std::string> seen;
  for (std::int64_t wanted = limit.value_or(kMostRecordings); wanted > 0;) {
    filter["limit"] = std::to_string(std::min(wanted, kRecordingsAPage));
    filter["offset"] = std::to_string(offset);
    const Response response = connection.exchange(
        {Request::kGet, with_query("recordings", filter), std::chrono::minutes(1)});
    if (const auto total = response.headers.find("framescope-total");
        total != response.headers.end()) {
      listing.total = std::strtoll(total->second.c_str(), nullptr, 10);
    }
    const std::int64_t before = wanted;
    for (RecordingJson& recording : read_recordings(response.body)) {
      ++offset;
      if (!seen.insert(recording.id).second) continue;
      listing.recordings.push_back(std::move(recording));
      --wanted;
    }
    if (wanted == before) break;
  }
  return listing;
}

std::string only_app(Connection& connection, const Query& filter) {
  if (filter.contains("app")) return filter.at("app");
  const Listing all = find_recordings(connection, filter, 0, 1);
  if (all.recordings.empty()) {
    throw std::runtime_error((filter.contains("build")
                                  ? "build " + filter.at("build") + " has no recordings"
                                  : "there are no recordings") +
                             ", so name the app with --app");
  }
  Query narrowed = filter;
  std::string app = narrowed["app"] = all.recordings[0].app;
  if (find_recordings(connection, narrowed, 0, 1).total < all.total) {
    throw std::runtime_error("there are recordings of several apps; name one, as with --app " +
                             shell_quoted(app));
  }
  return app;
}

bool names_capture(Connection& connection, const std::string& id) {
  try {
    return id != "latest" && !connection.get("captures/" + percent_encode(id)).empty();
  } catch (const Declined& error) {
    if (error.status() != kNotFound) throw;
    return false;
  }
}

std::string recording_view(Connection& connection, const std::string& recording) {
  const std::string summary = summary_of(connection, recording);
  const std::string id = read_recording(summary).id;
  const std::string route = "recordings/" + percent_encode(id);
  std::string view = summary_view(summary, connection.get(route), connection.endpoint().address);
  if (lists_captures(summary)) {
    view += "\n" + captures_table(read_captures(connection.get(captures_route(id))));
  }
  if (has_notes(summary)) view += "\n" + notes_view(connection.get(route + "/notes"));
  return view;
}

Command list_command() {
  const auto options = std::make_shared<ListOptions>();
  Query& filter = options->filter;
  const auto only = [&filter](const char* name) {
    return [&filter, name](const std::string&) { filter[name] = "1"; };
  };
  return {
      .name = "list",
      .help = "List or search recordings, newest first",
      .usage = "[WORD...] [OPTIONS]",
      .most = kAnyNumber,
      .flags = {{"--app", "NAME", "Only this app's", parameter(filter, "app")},
                {"--build", "NAME", "Only this build's", parameter(filter, "build")},
                {"--branch", "NAME", "Only this branch's", parameter(filter, "branch")},
                {"--scenario", "NAME", "Only this scenario's", parameter(filter, "scenario")},
                {"--device", "NAME", "Only this device's", parameter(filter, "device")},
                {"--tag", "TAG", "Only those with this tag", parameter(filter, "tag")},
                {"--since", "DATE", "From this day or time on, in UTC", parameter(filter, "since")},
                {"--until", "DATE", "Up to this day or time", parameter(filter, "until")},
                {"--pinned", nullptr, "Only pinned ones", only("pinned")},
                {"--baseline", nullptr, "Only baselines", only("baseline")},
                {"--live", nullptr, "Only those that are being recorded", only("live")},
                {"--trash", nullptr, "Those in the trash instead", only("trash")},
                {"--limit", "N", "At most this many (default: all)",
                 whole(1, kMostRecordings, options->limit)},
                {"--offset", "N", "Skip this many", whole(0, kMostRecordings, options->offset)}},
      .run =
          [options](const Shared& shared, const Words& words) {
            for (const std::string& word : words) options->filter["q"] += word + " ";
            return list(shared, *options);
          },
      .footer = "Each WORD must be somewhere in the name, a label, a tag or the id."};
}

Command show_command() {
  return {"show",
          "Summarise one recording",
          "RECORDING, an id or latest",
          1,
          1,
          {},
          [](const Shared& shared, const Words& operands) {
            Connection connection = connect_to_existing(shared.location);
            print(shared.json ? summary_of(connection, operands[0]) + "\n"
                              : recording_view(connection, operands[0]));
            return 0;
          }};
}

}  // namespace framescope::cli
