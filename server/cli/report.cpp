// Writes a report for a terminal, and as Markdown.
//
// A backslash stops Markdown's own markup, but not what a forge does afterwards to the rendered
// text: links, @mentions, #references and :emoji:. Only code is spared that, so every word that is
// not plainly harmless becomes a code span.
#include "cli/report.h"

#include <algorithm>
#include <cctype>
#include <sstream>

namespace framescope::cli {
namespace {

using Line = Report::Line;

constexpr std::size_t kLinesOnTerminal = 30;
constexpr std::size_t kLinesInMarkdown = 40;
constexpr int kWidestMarkdownCell = 200;
constexpr int kWidestSentence = 500;
/// GitHub refuses a comment of over 65,536 characters. These three and the heading stay below it.
constexpr std::size_t kBytesOfCases = 40'000;
constexpr std::size_t kBytesOfList = 6'000;
/// A link holds the rules. Only the report, and a table's first failing line, get a long one.
constexpr std::size_t kLongestLink = 8'000;
constexpr std::size_t kLongestUsualLink = 600;

std::string headline(const Report& report) {
  std::string verdict = report.headline.empty() ? report.verdict : report.headline;
  std::replace(verdict.begin(), verdict.end(), '-', ' ');
  if (!verdict.empty()) verdict[0] = static_cast<char>(std::toupper(verdict[0]));
  return verdict + ": " + report.summary;
}

std::string painted(const std::string& text, const char* style, bool colour) {
  return colour ? "\x1b[" + (style + ("m" + text)) + "\x1b[0m" : text;
}

std::string terminal_table(const Report::Table& source, bool colour) {
  std::vector<Column> columns = source.columns;
  for (Column& column : columns) {
    for (char& letter : column.heading) letter = static_cast<char>(std::toupper(letter));
  }
  std::vector<Row> rows;
  std::vector<bool> failing = {false};
  for (const Line& line : source.lines) {
    if (line.weight == Line::kQuiet && rows.size() >= kLinesOnTerminal) continue;
    rows.push_back(line.cells);
    failing.push_back(line.weight == Line::kFailing);
  }
  std::istringstream lines(sparse_table(columns, rows));
  std::string text;
  std::size_t index = 0;
  for (std::string line; std::getline(lines, line); text += '\n') {
    text += failing[index++] ? painted("> " + line, "1;31", colour) : "  " + line;
  }
  if (const std::size_t rest = source.lines.size() - rows.size(); rest > 0) {
    text += "  and " + std::to_string(rest) + " more, none of which stands out\n";
  }
  return text;
}

std::string terminal_list(const char* heading, const std::vector<std::string>& sentences) {
  std::string text = sentences.empty() ? "" : std::string("\n") + heading + ":\n";
  for (const std::string& sentence : sentences) text += "  " + printable(sentence) + "\n";
  return text;
}

bool is_harmless(std::string_view word, bool first) {
  const auto at = [&](std::size_t index) {
    return index < word.size() ? static_cast<unsigned char>(word[index]) : ' ';
  };
  const auto digit = [&](std::size_t index) { return std::isdigit(at(index)) != 0; };
  // At the start of a line these open a list, a rule or one of GitLab's quick actions.
  const std::size_t digits = word.find_first_not_of("0123456789");
  if (first && (word.find_first_not_of("+-=") == std::string_view::npos || word[0] == '/' ||
                (digits + 1 == word.size() && (word.back() == '.' || word.back() == ')')))) {
    return false;
  }
  std::size_t hex = 0;
  for (std::size_t index = 0; index < word.size(); ++index) {
    const int letter = at(index);
    // Seven hex digits are taken for a commit.
    hex = std::isxdigit(letter) != 0 ? hex + 1 : 0;
    if (hex == 7) return false;
    if (letter > 127 || std::isalnum(letter) != 0) continue;
    const bool ends = index + 1 == word.size();
    switch (letter) {
      case '.':
        if (ends ? word.ends_with("www.") : !(digit(index - 1) && digit(index + 1))) return false;
        break;
      case ':':
        if (!ends) return false;
        break;
      case '%':
        if (!digit(index - 1) || std::isalnum(at(index + 1)) != 0) return false;
        break;
      case '-':
        // Such as GH-12.
        if (std::isalpha(at(index - 1)) != 0 && digit(index + 1)) return false;
        break;
      default:
        if (std::string_view(",;'\"()+/=?").find(word[index]) == std::string_view::npos)
          return false;
    }
  }
  return true;
}

std::string code_span(const std::string& text) {
  std::string fence = "`";
  while (text.find(fence) != std::string::npos) fence += '`';
  const std::string padding = fence.size() > 1 ? " " : "";
  return fence + padding + text + padding + fence;
}

std::string markdown_link(const std::string& label, const std::string& url) {
  if (url.empty() || url.size() > kLongestLink) return label;
  std::string target;
  for (const char letter : url) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isalnum(byte) != 0 ||
        std::string_view(":/?&=%.-_,+[]").find(letter) != std::string::npos) {
      target += letter;
    } else {
      constexpr std::string_view kHex = "0123456789ABCDEF";
      target += {'%', kHex[byte >> 4], kHex[byte & 15]};
    }
  }
  return "[" + label + "](" + target + ")";
}

std::string markdown_sentence(const std::string& text) {
  return markdown_text(shortened(text, kWidestSentence));
}

/// Takes what it writes out of `room`.
std::string markdown_rows(const Report::Table& table, bool quiet, std::size_t& room) {
  std::vector<const Line*> lines;
  for (const Line& line : table.lines) {
    if ((line.weight == Line::kQuiet) == quiet) lines.push_back(&line);
  }
  if (lines.empty()) return "";
  std::vector<std::size_t> used;
  std::string head = "|";
  std::string rule = "|";
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const auto is_empty = [&](const Line* line) { return line->cells[column].empty(); };
    if (column > 0 && std::all_of(lines.begin(), lines.end(), is_empty)) continue;
    used.push_back(column);
    head += " " + table.columns[column].heading + " |";
    rule += table.columns[column].align == Column::kRight ? "--:|" : "---|";
  }
  std::string text = head + "\n" + rule + "\n";
  std::size_t shown = 0;
  for (const Line* line : lines) {
    std::string row = "|";
    for (const std::size_t column : used) {
      std::string cell = markdown_text(shortened(line->cells[column], kWidestMarkdownCell));
      if (column == 0 && (line->link.size() <= kLongestUsualLink ||
                          (line->weight == Line::kFailing && shown == 0))) {
        cell = markdown_link(cell, line->link);
      }
      const bool bold = line->weight == Line::kFailing && !cell.empty() &&
                        (column == 0 || table.columns[column].heading == "Verdict");
      row.append(bold ? " **" : " ").append(cell).append(bold ? "** |" : " |");
    }
    if (shown == kLinesInMarkdown || text.size() + row.size() > room) break;
    text += row + "\n";
    ++shown;
  }
  if (shown < lines.size()) {
    text += "\nAnd " + std::to_string(lines.size() - shown) + " more in the dashboard.\n";
  }
  if (quiet) {
    text = "<details><summary>" + table.columns[0].heading +
           " table: " + std::to_string(lines.size()) +
           " more, none of which stands out</summary>\n\n" + text + "\n</details>\n";
  }
  room -= std::min(room, text.size());
  return "\n" + text;
}

std::string markdown_list(const std::vector<std::string>& sentences, std::size_t room) {
  std::string text = sentences.empty() ? "" : "\n";
  for (std::size_t index = 0; index < sentences.size(); ++index) {
    const std::string item = "- " + markdown_sentence(sentences[index]) + "\n";
    if (text.size() + item.size() > room) {
      return text + "- And " + std::to_string(sentences.size() - index) + " more.\n";
    }
    text += item;
  }
  return text;
}

}  // namespace

std::string terminal_report(const Report& report, bool colour) {
  const char* style = report.verdict == "regression"     ? "1;31"
                      : report.verdict == "inconclusive" ? "1;33"
                                                         : "1;32";
  std::string text =
      painted(printable(headline(report)), style, colour) + "\n\n" + table({{}, {}}, report.facts);
  for (const Report::Section& section : report.cases) {
    text += "\n" + painted(printable(section.title), "1", colour) + "\n";
    for (const std::string& sentence : section.sentences) text += printable(sentence) + "\n";
    for (const Report::Table& each : section.tables) {
      if (!each.lines.empty()) text += "\n" + terminal_table(each, colour);
    }
  }
  text +=
      terminal_list("Warnings", report.warnings) + terminal_list("What is needed", report.needs);
  if (!report.acceptance.empty()) text += terminal_list("If it is intended", {report.acceptance});
  return text + "\n" + printable(report.link) + "\n";
}

std::string markdown_report(const Report& report) {
  std::string text = "## " + markdown_sentence(headline(report)) + "\n\n" +
                     markdown_link("Open it in Framescope", report.link) + "\n";
  std::vector<std::string> facts;
  facts.reserve(report.facts.size());
  for (const Row& fact : report.facts) facts.push_back(fact[0] + ": " + fact[1]);
  text += markdown_list(facts, kBytesOfList);

  std::size_t room = kBytesOfCases;
  std::size_t shown = 0;
  for (; shown < report.cases.size() && room > kBytesOfList; ++shown) {
    const Report::Section& section = report.cases[shown];
    const std::string opening = "\n### " + markdown_sentence(section.title) + "\n" +
                                markdown_list(section.sentences, kBytesOfList / 2);
    text += opening;
    room -= std::min(room, opening.size());
    for (const Report::Table& each : section.tables) text += markdown_rows(each, false, room);
    // Only while they cannot crowd out a later case.
    for (const Report::Table& each : section.tables) {
      if (room > kBytesOfCases / 2) text += markdown_rows(each, true, room);
    }
  }
  if (shown < report.cases.size()) {
    text += "\nThe dashboard has " +
            several(static_cast<double>(report.cases.size() - shown), "more case") + ".\n";
  }
  if (!report.warnings.empty())
    text += "\n### Warnings\n" + markdown_list(report.warnings, kBytesOfList);
  if (!report.needs.empty())
    text += "\n### What is needed\n" + markdown_list(report.needs, kBytesOfList);
  if (!report.acceptance.empty() && report.acceptance.size() < kWidestSentence) {
    text += "\nIf it is intended, accept it and run the check again: " +
            code_span(printable(report.acceptance)) + "\n";
  }
  return text;
}

std::string markdown_text(std::string_view text) {
  const std::string shown = printable(text);
  std::string written;
  // The words of the code span that is open, and what comes before the next word.
  std::string code;
  std::string gap;
  const auto close = [&] {
    const bool pauses = code.size() > 1 && (code.back() == ',' || code.back() == ';');
    const std::size_t length = code.size() - (pauses ? 1 : 0);
    if (!code.empty()) written += code_span(code.substr(0, length)) + code.substr(length);
    code.clear();
  };
  for (std::size_t start = 0; start < shown.size();) {
    const std::size_t end =
        std::max(start + 1, std::min(shown.size(), shown.find_first_of(" |", start)));
    const std::string word = shown.substr(start, end - start);
    const bool first = written.empty() && code.empty();
    start = end;
    if (word == " ") {
      gap = first ? "" : " ";
      continue;
    }
    // Renderers disagree on a bar in code within a table.
    if (word == "|" || is_harmless(word, first)) {
      close();
      written += gap + (word == "|" ? "&#124;" : word);
    } else {
      (code.empty() ? written : code) += gap;
      code += word;
    }
    gap.clear();
  }
  close();
  return written;
}

}  // namespace framescope::cli
