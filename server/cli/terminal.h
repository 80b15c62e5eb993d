// Text for people: tables, numbers and messages that no label can turn into a terminal's commands.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace framescope::cli {

inline constexpr const char* kUnknown = "unknown";

/// Spells out control characters, direction overrides and invalid UTF-8 as escapes.
std::string printable(std::string_view text);

/// The same, cut to that many terminal columns.
std::string shortened(std::string_view text, int widest);
/// Leaves out the parts that are empty.
std::string listed(const std::vector<std::string>& parts, std::string_view separator);
/// Such as "1 run" or "3 runs".
std::string several(double count, const std::string& noun);

/// One word that a POSIX shell reads back as `text`.
std::string shell_quoted(std::string_view text);

std::string fixed(std::optional<double> number, int decimals);
/// Rounded, with commas between thousands.
std::string counted(std::optional<double> number);
/// Such as "12.3 s", "4 min 05 s" or "26 h 10 min".
std::string duration(std::optional<double> milliseconds);
/// Such as "512 B", "12.3 MB" or "1.00 GB". Each unit is 1,024 of the one before.
std::string byte_size(std::optional<double> bytes);
/// Reads a size as people type it: "256MB", "1 GB", "512m", "1.5GiB", or a number of bytes.
std::optional<std::uint64_t> parse_byte_size(std::string_view text);

struct Column {
  std::string heading;
  enum Align { kLeft, kRight } align = kLeft;
};

using Row = std::vector<std::string>;

/// Each row has a cell for each column. Cells are made printable, and cut at 48 terminal columns
/// unless they end the row. Headings that are all empty are left out.
std::string table(const std::vector<Column>& columns, const std::vector<Row>& rows);

/// The same without the columns that are empty in every row, and so nothing if there are no rows.
std::string sparse_table(std::vector<Column> columns, std::vector<Row> rows);

/// Writes a line to stderr, after the program's name.
void tell(std::string_view message);
/// Writes to stdout at once. Throws if it cannot.
void print(std::string_view text);

/// Shows on stderr how long work is going. A terminal gets one line, which is rewritten, and which
/// makes way for `tell`. A log gets a line for each stage, and one every few seconds.
class Progress {
 public:
  /// Work that ends within `quiet` shows nothing.
  explicit Progress(std::chrono::milliseconds quiet = {});
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void show(std::string_view stage, std::string_view detail);
  /// The same for a transfer. A total of 0 is unknown.
  void show(std::string_view stage, std::uint64_t bytes, std::uint64_t total);

 private:
  std::chrono::steady_clock::time_point start_;
  std::chrono::steady_clock::time_point due_;
  std::string stage_;
};

}  // namespace framescope::cli
