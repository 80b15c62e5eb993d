// Text for people: tables, numbers and messages that no label can turn into a terminal's commands.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace framescope::cli {

inline constexpr const char* kUnknown = "unknown";

/// Spells out control characters, direction overrides and invalid UTF-8 as escapes.
std::string printable(std::string_view text);

/// One word that a POSIX shell reads back as `text`.
std::string shell_quoted(std::string_view text);

std::string fixed(std::optional<double> number, int decimals);
/// Rounded, with commas between thousands.
std::string counted(std::optional<double> number);
/// Such as "12.3 s", "4 min 05 s" or "26 h 10 min".
std::string duration(std::optional<double> milliseconds);

struct Column {
  std::string heading;
  enum Align { kLeft, kRight } align = kLeft;
};

using Row = std::vector<std::string>;

/// Each row has a cell for each column. Cells are made printable, and cut at 48 terminal columns
/// unless they end the row. Headings that are all empty are left out.
std::string table(const std::vector<Column>& columns, const std::vector<Row>& rows);

/// Writes a line to stderr, after the program's name.
void tell(std::string_view message);
/// Writes to stdout at once. Throws if it cannot.
void print(std::string_view text);

}  // namespace framescope::cli
