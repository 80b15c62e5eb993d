// Walks back a build at a time, so the work follows what is asked for and not the archive's size.
#include "live/trends.h"

#include <algorithm>
#include <cctype>

#include "analysis/packing.h"

namespace framescope::live {
namespace {

std::string path_parameter(std::string_view name, std::string_view value) {
  if (value.empty()) return {};
  std::string text = "&" + std::string(name) + "=";
  for (const char letter : value) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < 0x80 && (std::isalnum(byte) != 0 || letter == '-' || letter == '.')) {
      text += letter;
    } else {
      constexpr std::string_view kDigits = "0123456789ABCDEF";
      text += {'%', kDigits[byte / 16], kDigits[byte % 16]};
    }
  }
  return text;
}

}  // namespace

SeriesBuilds builds_of(storage::Database& database, const storage::SeriesRow& series,
                       std::size_t limit) {
  SeriesBuilds found;
  std::vector<storage::BriefRow> rows;
  while (found.builds.size() < limit) {
    rows = storage::briefs_of_build(database, series.key, rows.empty() ? nullptr : rows.data(),
                                    kTrendRunsPerBuild);
    if (rows.empty()) break;
    TrendBuild& build = found.builds.emplace_back();
    analysis::BuildRuns& runs = found.runs.emplace_back();
    build.build = rows[0].build;
    build.at_unix_ns = rows[0].order.at_unix_ns;
    build.last_started_unix_ns = rows[0].started_unix_ns;
    for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
      if (row->commit) build.commit = row->commit;
      build.recordings.push_back(row->recording);
      build.last_key = std::max(build.last_key, row->key);
      runs.push_back(std::make_shared<const analysis::RunDigest>(
          analysis::unpack<analysis::RunDigest>(row->brief)));
    }
  }
  std::ranges::reverse(found.builds);
  std::ranges::reverse(found.runs);
  return found;
}

std::string comparison_path(const storage::SeriesRow& series, const std::string& base,
                            const std::string& head, const std::string& pass) {
  return "/compare?" + path_parameter("base", "build:" + base).substr(1) +
         path_parameter("head", "build:" + head) + path_parameter("app", series.app) +
         path_parameter("scenario", series.scenario) + path_parameter("device", series.device) +
         path_parameter("pass", pass);
}

}  // namespace framescope::live
