// A comparison laid out once, and written for a terminal or as Markdown. Its texts are all plain:
// whatever markup they hold is shown as it is.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/terminal.h"

namespace framescope::cli {

struct Report {
  struct Line {
    /// Quiet lines are folded away, and are the first to be left out.
    enum Weight { kFailing, kNotable, kQuiet };

    Row cells;
    Weight weight = kNotable;
    /// Where its first cell leads.
    std::string link = {};
  };

  struct Table {
    std::vector<Column> columns;
    std::vector<Line> lines;
  };

  struct Section {
    std::string title;
    std::vector<std::string> sentences = {};
    std::vector<Table> tables = {};
  };

  /// As in the JSON, such as "no-change".
  std::string verdict;
  std::string summary;
  /// What stands before the summary, if not the verdict.
  std::string headline = {};
  /// Each is a heading and a value.
  std::vector<Row> facts = {};
  /// The worst first, since the last may be left out.
  std::vector<Section> cases = {};
  std::vector<std::string> warnings = {};
  std::vector<std::string> needs = {};
  /// The command that accepts the regression, if there is one to accept.
  std::string acceptance = {};
  std::string link = {};
};

std::string terminal_report(const Report& report, bool colour);
/// GitHub's and GitLab's flavour, and short enough for a comment on a pull request.
std::string markdown_report(const Report& report);

/// Markdown that shows as `printable(text)`, but for runs of spaces, anywhere that words may stand.
std::string markdown_text(std::string_view text);

}  // namespace framescope::cli
