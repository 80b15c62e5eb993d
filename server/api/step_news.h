// The steps near the end of a series, and the message that tells of them.
#pragma once

#include "live/trends.h"

namespace framescope::api {

struct SubjectStep {
  analysis::TrendMetric metric;
  /// Empty for the frame.
  std::string pass_key;
  std::string pass_name;
  analysis::TrendStep step;

  /// Tells it from every other step at its build.
  [[nodiscard]] std::string subject() const;
};

/// How many of a series' newest builds are read, and in how many of those a step is still news.
inline constexpr std::size_t kNewsContextBuilds = 60;
inline constexpr std::size_t kNewsBuilds = 10;

/// In the frame's times, draws and memory, and in each pass's time; by the index of their build.
std::map<std::size_t, std::vector<SubjectStep>> recent_steps(
    const live::SeriesBuilds& found, std::span<const analysis::Rename> renames);

/// The JSON of a call about at least one step, all at the build `index`.
std::string step_message(const storage::SeriesRow& series, const live::SeriesBuilds& found,
                         std::size_t index, std::vector<SubjectStep> steps, const std::string& id,
                         const std::string& base_url);

}  // namespace framescope::api
