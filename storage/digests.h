// Runs' digests, the series that they form, each scenario's reference frame, and declared renames.
// The packed bytes are analysis's business.
#pragma once

#include "storage/catalog.h"

namespace framescope::storage {

/// Builds sort by this: the commit's time and depth, else the build's first recording.
struct BuildOrder {
  std::int64_t at_unix_ns = 0;
  std::int64_t depth = 0;
  std::int64_t first_unix_ns = 0;

  auto operator<=>(const BuildOrder&) const = default;
};

BuildOrder build_order(Database& database, const RecordingRow& recording);

/// The runs of one stream of one app's scenario, on one device and branch. Empty is "not given".
struct SeriesRow {
  std::int64_t key = 0;
  std::string app;
  std::string scenario;
  std::string device;
  std::string stream;
  std::string branch;
};

SeriesRow series_of(const Labels& labels, std::string stream);

struct DigestRow {
  std::uint32_t stream = 0;
  std::string stream_name;
  std::int64_t version = 0;
  std::int64_t timer = 0;
  std::string brief;
  std::string whole;
};

/// Replaces all of the recording's, as of its position. Does nothing if it has been deleted.
void set_digests(Database& database, const RecordingRow& recording,
                 const std::vector<DigestRow>& digests, std::int64_t now_unix_ns);
/// Takes it off the list of those that wait for digests, unless more of it has come.
void set_digested(Database& database, const RecordingRow& recording);
void remove_digests(Database& database, RecordingKey recording);

/// Whether it has digests of `version`, made of all that it now holds.
bool has_digests(Database& database, const RecordingRow& recording, std::int64_t version);
std::optional<std::string> whole_digest(Database& database, RecordingKey recording,
                                        std::uint32_t stream);
/// The newest recording that has ended and waits for its digests.
std::optional<RecordingRow> next_undigested(Database& database,
                                            const std::optional<std::string>& app);

struct BriefRow {
  RecordingKey key{};
  std::string recording;
  /// The recording's id, if it has no build.
  std::string build;
  std::optional<std::string> branch;
  std::optional<std::string> commit;
  BuildOrder order;
  std::int64_t started_unix_ns = 0;
  std::string brief;
};

/// Of the series' case on any branch, newest first. These two leave the trash out.
std::vector<BriefRow> briefs_of_case(Database& database, const SeriesRow& series,
                                     std::int64_t timer, std::int64_t until_unix_ns,
                                     std::size_t limit);
/// The newest runs of the series' last build, or of the one that comes before `later`'s.
std::vector<BriefRow> briefs_of_build(Database& database, std::int64_t series,
                                      const BriefRow* later, std::size_t limit);

struct SeriesFilter {
  std::string app;
  std::optional<std::string> branch = {};
  std::optional<std::string> scenario = {};
  std::optional<std::string> device = {};
};

/// The one that grew last comes first.
std::vector<SeriesRow> list_series(Database& database, const SeriesFilter& filter,
                                   std::size_t limit);
std::vector<SeriesRow> series_grown_since(Database& database, std::int64_t unix_ns);
std::vector<SeriesRow> series_of_recording(Database& database, RecordingKey recording);
/// Counts no further than `limit`.
std::int64_t count_builds(Database& database, std::int64_t series, std::size_t limit);

/// Of the series' app, scenario and stream. Empty if there is none yet.
std::string reference_frame(Database& database, const SeriesRow& series);
void set_reference_frame(Database& database, const SeriesRow& series, std::string_view bytes);

/// The events of this name, in order of time: the first `limit`.
std::vector<EventRow> events_named(Database& database, RecordingKey recording,
                                   std::string_view name, std::size_t limit);

struct RenameRow {
  std::int64_t key = 0;
  std::string app;
  std::string from;
  std::string to;
  std::string by;
  std::int64_t unix_ns = 0;
};

/// Returns the stored row, which is an earlier one if that says the same.
RenameRow add_rename(Database& database, const RenameRow& rename);
void remove_rename(Database& database, std::int64_t key);
std::optional<RenameRow> find_rename(Database& database, std::int64_t key);
/// Oldest first.
std::vector<RenameRow> list_renames(Database& database, const std::optional<std::string>& app);

}  // namespace framescope::storage
