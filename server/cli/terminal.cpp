// Measures, escapes and lays out text for a UTF-8 terminal.
#include "cli/terminal.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <limits>
#include <system_error>
#include <utility>

#include "cli/host.h"

namespace framescope::cli {
namespace {

constexpr int kWidestCell = 48;
constexpr int kUnlimited = std::numeric_limits<int>::max();

template <typename... Values>
std::string format(const char* pattern, Values... values) {
  std::array<char, 384> buffer{};
  std::snprintf(buffer.data(), buffer.size(), pattern, values...);
  return buffer.data();
}

struct Shown {
  std::string text;
  /// In terminal columns.
  int width = 0;
};

/// Takes one character, or one invalid byte, off the front of `rest`.
Shown take_character(std::string_view& rest) {
  const auto [size, code, width] = first_character(rest);
  const std::string_view bytes = rest.substr(0, size);
  rest.remove_prefix(bytes.size());
  const bool turns_text = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  if (width >= 0 && !turns_text) return {std::string(bytes), width};
  std::string escape = bytes.size() == 1
                           ? format("\\x%02x", static_cast<unsigned char>(bytes.front()))
                           : format("\\u%04x", static_cast<unsigned>(code));
  const auto escape_width = static_cast<int>(escape.size());
  return {std::move(escape), escape_width};
}

Shown show(std::string_view text, int widest) {
  Shown shown;
  while (!text.empty()) {
    const Shown next = take_character(text);
    if (shown.width + next.width > (text.empty() ? widest : widest - 1)) {
      return {shown.text + "…", shown.width + 1};
    }
    shown.text += next.text;
    shown.width += next.width;
  }
  return shown;
}

/// The columns of the progress line that the cursor is on.
int progress_width = 0;

void erase_progress() {
  if (progress_width > 0) std::fprintf(stderr, "\r%*s\r", std::exchange(progress_width, 0), "");
}

}  // namespace

std::string printable(std::string_view text) { return show(text, kUnlimited).text; }

std::string shortened(std::string_view text, int widest) { return show(text, widest).text; }

std::string listed(const std::vector<std::string>& parts, std::string_view separator) {
  std::string all;
  for (const std::string& part : parts) {
    if (!part.empty()) all.append(all.empty() ? "" : separator).append(part);
  }
  return all;
}

std::string several(double count, const std::string& noun) {
  return counted(count) + " " + noun + (count == 1 ? "" : noun.ends_with('s') ? "es" : "s");
}

std::string shell_quoted(std::string_view text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos) {
    return std::string(text);
  }
  return in_shell_quotes(text);
}

std::string fixed(std::optional<double> number, int decimals) {
  return number ? format("%.*f", decimals, *number) : kUnknown;
}

std::string counted(std::optional<double> number) {
  std::string digits = fixed(number, 0);
  if (!number || !std::isfinite(*number) || *number < 0) return digits;
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string duration(std::optional<double> milliseconds) {
  if (!milliseconds) return kUnknown;
  if (*milliseconds < 995) return format("%.2f s", *milliseconds / 1000);
  if (*milliseconds < 59'950) return format("%.1f s", *milliseconds / 1000);
  const long long seconds = std::llround(*milliseconds / 1000);
  return seconds < 3600 ? format("%lld min %02lld s", seconds / 60, seconds % 60)
                        : format("%lld h %02lld min", seconds / 3600, seconds / 60 % 60);
}

std::string byte_size(std::optional<double> bytes) {
  if (!bytes) return kUnknown;
  constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; *bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) *bytes /= 1024;
  const int decimals = unit == 0 || *bytes >= 99.95 ? 0 : *bytes >= 9.995 ? 1 : 2;
  return fixed(bytes, decimals) + " " + kUnits[unit];
}

std::optional<std::uint64_t> parse_byte_size(std::string_view text) {
  double count = 0;
  const char* end = text.data() + text.size();
  const auto read = std::from_chars(text.data(), end, count, std::chars_format::fixed);
  if (read.ec != std::errc{}) return {};
  std::string unit;
  for (const unsigned char c : std::string_view(read.ptr, end)) {
    if (c != ' ') unit += static_cast<char>(std::tolower(c));
  }
  bool known = unit.empty() || unit == "b";
  for (const char letter : std::string_view("kmgt")) {
    if (known) break;
    count *= 1024;
    const std::string prefix(1, letter);
    known = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
  }
  if (!known || !(count >= 0 && count < 0x1p63)) return {};
  return static_cast<std::uint64_t>(count);
}

std::string table(const std::vector<Column>& columns, const std::vector<Row>& rows) {
  std::vector<std::vector<Shown>> lines;
  std::vector<int> widths(columns.size());
  const auto add = [&](const Row& row) {
    std::vector<Shown>& line = lines.emplace_back();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      line.push_back(show(row.at(i), i + 1 == columns.size() ? kUnlimited : kWidestCell));
      widths[i] = std::max(widths[i], line.back().width);
    }
  };
  Row headings;
  for (const Column& column : columns) headings.push_back(column.heading);
  if (headings != Row(columns.size())) add(headings);
  for (const Row& row : rows) add(row);

  std::string text;
  for (const auto& cells : lines) {
    std::string line;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::string padding(static_cast<std::size_t>(widths[i] - cells[i].width), ' ');
      line +=
          columns[i].align == Column::kRight ? padding + cells[i].text : cells[i].text + padding;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + '\n';
  }
  return text;
}

std::string sparse_table(std::vector<Column> columns, std::vector<Row> rows) {
  for (auto column = std::ssize(columns); column-- > 0;) {
    const auto is_empty = [&](const Row& row) { return row.begin()[column].empty(); };
    if (!std::all_of(rows.begin(), rows.end(), is_empty)) continue;
    columns.erase(columns.begin() + column);
    for (Row& row : rows) row.erase(row.begin() + column);
  }
  return table(columns, rows);
}

void tell(std::string_view message) {
  erase_progress();
  std::fputs(("framescope: " + printable(message) + "\n").c_str(), stderr);
}

void print(std::string_view text) {
  erase_progress();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to stdout");
  }
}

Progress::Progress(std::chrono::milliseconds quiet)
    : start_(std::chrono::steady_clock::now() + quiet) {}

Progress::~Progress() { erase_progress(); }

void Progress::show(std::string_view stage, std::string_view detail) {
  using namespace std::chrono_literals;
  const auto now = std::chrono::steady_clock::now();
  if (now < start_ || (stage == stage_ && now < due_)) return;
  stage_ = stage;
  const std::string line = stage_ + (detail.empty() ? "" : ": ") + std::string(detail);
  const std::optional<int> columns = stderr_columns();
  if (!columns) {
    due_ = now + 5s;
    return tell(line);
  }
  due_ = now + 100ms;
  // A line that wrapped could not be rewritten.
  const Shown shown = cli::show("framescope: " + line, (*columns > 1 ? *columns : 80) - 1);
  std::fprintf(stderr, "\r%s%*s", shown.text.c_str(), std::max(0, progress_width - shown.width),
               "");
  progress_width = std::max(progress_width, shown.width);
}

void Progress::show(std::string_view stage, std::uint64_t bytes, std::uint64_t total) {
  show(stage, byte_size(static_cast<double>(bytes)) +
                  (total == 0 ? "" : " of " + byte_size(static_cast<double>(total))));
}

}  // namespace framescope::cli
