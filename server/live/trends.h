// A series' builds, read from their stored digests.
#pragma once

#include "analysis/trend.h"
#include "storage/digests.h"

namespace framescope::live {

/// Of each build, a trend takes its newest runs.
inline constexpr std::size_t kTrendRunsPerBuild = 20;

struct TrendBuild {
  /// The recording's id, if it has no build.
  std::string build;
  std::optional<std::string> commit;
  std::int64_t at_unix_ns = 0;
  /// Oldest first.
  std::vector<std::string> recordings;
  /// Of the one that came to the archive last.
  storage::RecordingKey last_key{};
  std::int64_t last_started_unix_ns = 0;
};

/// In commit order, oldest first. The two lists go together.
struct SeriesBuilds {
  std::vector<TrendBuild> builds;
  std::vector<analysis::BuildRuns> runs;
};

/// The newest `limit` builds.
SeriesBuilds builds_of(storage::Database& database, const storage::SeriesRow& series,
                       std::size_t limit);

/// The dashboard's path to the comparison of two of the series' builds, perhaps at a pass.
std::string comparison_path(const storage::SeriesRow& series, const std::string& base,
                            const std::string& head, const std::string& pass = {});

}  // namespace framescope::live
