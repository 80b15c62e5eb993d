// Turns a comparison into a report, and trends into tables.
#include "cli/comparison_views.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "cli/checkout.h"
#include "cli/json_fields.h"

namespace framescope::cli {
namespace {

using Figure = std::optional<double>;

constexpr int kLongestBar = 24;
constexpr std::size_t kPassesAcceptedByName = 4;
/// More runs a side than this are no use as advice.
constexpr double kPracticalRuns = 20;

std::string amount(Figure value, const std::string& unit) {
  if (unit == "bytes") return byte_size(value);
  if (unit != "ms" || !value) return counted(value);
  return fixed(value, std::abs(*value) < 0.9995 ? 3 : 2) + " ms";
}

std::string share(Figure fraction) {
  if (!fraction) return kUnknown;
  const std::string digits = fixed(*fraction * 100, 1);
  return digits.substr(0, digits.size() - (digits.ends_with(".0") ? 2 : 0)) + "%";
}

std::string signed_share(Figure fraction) {
  if (!fraction) return "";
  if (std::abs(*fraction) < 0.0005) return "0.0%";
  return (*fraction >= 0 ? "+" : "") + fixed(*fraction * 100, std::abs(*fraction) < 1 ? 1 : 0) +
         "%";
}

std::string side_text(const json::value& side) {
  const auto of = [&](const char* key) { return text(field(side, key), ""); };
  const json::array& recordings = items(field(side, "recordings"));
  if (recordings.empty()) return shortened(of("asked"), 48) + ", which has no recordings";
  const std::string commit = short_commit(of("commit"));
  return listed(
      {of("build").empty() ? "" : "build " + of("build"),
       of("branch").empty() ? "" : "branch " + of("branch"),
       commit.empty() || commit == of("build") ? "" : "commit " + commit,
       recordings.size() == 1 ? "recording " + text(recordings[0])
                              : several(static_cast<double>(recordings.size()), "recording")},
      ", ");
}

std::string acceptance_text(const json::value& judged) {
  const json::value& accepted = field(judged, "accepted");
  if (!accepted.is_object()) return "";
  return "accepted by " + text(field(accepted, "by")) + ": " + text(field(accepted, "reason"));
}

bool is_open_regression(const json::value& judged) {
  return text(field(judged, "verdict")) == "regression" && !field(judged, "accepted").is_object() &&
         (is_true(field(judged, "gated")) || field(judged, "gated").is_null());
}

bool differs(const json::value& count) {
  const Figure base = number(field(count, "base"));
  const Figure head = number(field(count, "head"));
  return base && head && *base != *head;
}

std::string count_amount(const json::value& count, const char* side) {
  return amount(number(field(count, side)), text(field(count, "unit")));
}

std::string count_name(const json::value& count) {
  return text(field(count, "name")) + (is_true(field(count, "estimate")) ? " (estimated)" : "");
}

std::string verdict_text(const json::value& judged) {
  std::string verdict = text(field(judged, "verdict"), "");
  if (field(judged, "accepted").is_object()) return "accepted";
  if (verdict == "no-change") {
    // The verdict rules out only a slowdown.
    const json::array& bounds = items(field(judged, "interval"));
    const Figure threshold = number(field(judged, "threshold"));
    const bool may_be_faster = threshold && !bounds.empty() && number(bounds[0]) <= -*threshold;
    return may_be_faster ? "not slower" : "no change";
  }
  const bool gated = is_true(field(judged, "gated")) || field(judged, "gated").is_null();
  return verdict + (gated ? "" : " (not gated)");
}

Report::Line::Weight weight_of(const json::value& judged) {
  if (is_open_regression(judged)) return Report::Line::kFailing;
  return text(field(judged, "verdict")) == "no-change" ? Report::Line::kQuiet
                                                       : Report::Line::kNotable;
}

/// The exact facts that differ, which are what can explain a change of time.
std::string explanation(const json::value& pass) {
  std::vector<std::string> facts;
  const std::string status = text(field(pass, "status"));
  const json::value& base = field(pass, "base_shape");
  const json::value& head = field(pass, "head_shape");
  if (status != "matched") facts.push_back(status + "; the change is the frame's");
  if (field(pass, "base_name").is_string())
    facts.push_back("was " + text(field(pass, "base_name")));
  const bool both = base.is_object() && head.is_object();
  const bool resized = both && dimensions(base) != dimensions(head);
  if (resized) facts.push_back("size " + dimensions(base) + " → " + dimensions(head));
  const Figure members = number(field(head, "members"));
  if (const Figure before = number(field(base, "members")); both && before != members) {
    facts.push_back("passes " + counted(before) + " → " + counted(members));
  }
  for (const json::value& count : items(field(pass, "counts"))) {
    if (!differs(count) || (resized && text(field(count, "id")) == "target_pixels")) continue;
    facts.push_back(count_name(count) + " " + count_amount(count, "base") + " → " +
                    count_amount(count, "head") +
                    (is_open_regression(count) ? " (regression)" : ""));
  }
  for (const json::value& program : items(field(pass, "programs"))) {
    const std::string change = text(field(program, "status"));
    facts.push_back((change == "edited" ? "shader edited" : "program " + change) + ": " +
                    text(field(program, "name")));
  }
  return listed(facts, "; ");
}

std::string first_sentence(const std::string& words) { return words.substr(0, words.find(". ")); }

Report::Line time_line(const json::value& time, std::string name, const std::string& facts) {
  const json::array& bounds = items(field(time, "interval"));
  const std::string status = text(field(time, "status"), "");
  const auto side = [&](const char* key, const char* absent) {
    return status == absent ? kNone : amount(number(field(time, key)), "ms");
  };
  const Figure runs = number(field(time, "runs_needed"));
  const bool advice = runs && *runs <= kPracticalRuns;
  // An interval that lies above zero would seem to contradict the verdict.
  const bool surprising = text(field(time, "verdict")) == "inconclusive" &&
                          is_true(field(time, "gated")) && bounds.size() == 2 &&
                          number(bounds[0]) > number(field(time, "threshold"));
  return {{std::move(name), side("base_ms", "added"), side("head_ms", "removed"),
           signed_share(number(field(time, "change"))),
           bounds.size() == 2
               ? signed_share(number(bounds[0])) + " to " + signed_share(number(bounds[1]))
               : "",
           verdict_text(time),
           listed({facts, acceptance_text(time),
                   text(field(time, "statistic")) == "median" ? "times are medians" : "",
                   advice ? "needs about " + several(*runs, "run") + " a side" : "",
                   surprising && !advice ? first_sentence(text(field(time, "reason"), "")) : ""},
                  "; ")},
          weight_of(time)};
}

Report::Line pass_line(const json::value& pass, const std::string& case_link) {
  const std::string facts = explanation(pass);
  const Figure members = number(field(field(pass, "head_shape"), "members"));
  const std::string name =
      listed({text(field(pass, "name")), members > 1 ? "(" + several(*members, "pass") + ")" : "",
              text(field(pass, "clock")) == "cpu" ? "(CPU)" : ""},
             " ");
  const bool unexplained = facts.empty() && is_open_regression(pass);
  Report::Line line =
      time_line(pass, name, unexplained ? "no recorded count or program differs" : facts);
  const json::array& counts = items(field(pass, "counts"));
  if (std::any_of(counts.begin(), counts.end(), is_open_regression)) {
    line.weight = Report::Line::kFailing;
  } else if (line.weight == Report::Line::kQuiet && !facts.empty()) {
    line.weight = Report::Line::kNotable;
  }
  line.link = case_link + "&pass=" + percent_encode(text(field(pass, "key")));
  return line;
}

std::vector<Column> change_columns(const char* subject) {
  return {{subject},
          {"Base", Column::kRight},
          {"Head", Column::kRight},
          {"Change", Column::kRight},
          {"Interval", Column::kRight},
          {"Verdict"},
          {"Why"}};
}

/// Whether the count is a part that makes up all of `total`, as "Draws: Triangles" may of "Draws".
bool repeats_total(const json::value& count, const json::value& total) {
  const std::string id = text(field(total, "id"));
  const bool is_part =
      text(field(count, "name")).starts_with(text(field(total, "name")) + ": ") ||
      (id == "memory_bytes" && &count != &total && text(field(count, "id")).starts_with("memory_"));
  return is_part && field(count, "verdict").is_null() &&
         field(count, "base") == field(total, "base") &&
         field(count, "head") == field(total, "head");
}

double frames_of(const json::value& runs) {
  double frames = 0;
  for (const json::value& run : items(runs)) frames += number(field(run, "frames")).value_or(0);
  return frames;
}

Report::Table frame_table(const json::value& each) {
  Report::Table frame{change_columns("Frame"), {}};
  for (const json::value& figure : items(field(each, "frame"))) {
    frame.lines.push_back(time_line(figure, text(field(figure, "name")), ""));
  }
  const json::array& counts = items(field(each, "counts"));
  for (const json::value& count : counts) {
    const auto is_its_total = [&](const json::value& total) { return repeats_total(count, total); };
    if (!differs(count) || std::any_of(counts.begin(), counts.end(), is_its_total)) continue;
    const double base = *number(field(count, "base"));
    const double head = *number(field(count, "head"));
    frame.lines.push_back(
        {{count_name(count), count_amount(count, "base"), count_amount(count, "head"),
          base > 0 ? signed_share(head / base - 1) : "", "", verdict_text(count),
          acceptance_text(count)},
         is_open_regression(count) ? Report::Line::kFailing : Report::Line::kNotable});
  }
  return frame;
}

Report::Table budget_table(const json::value& each) {
  Report::Table budgets{
      {{"Budget"}, {"Head", Column::kRight}, {"At most", Column::kRight}, {"Verdict"}}, {}};
  for (const json::value& budget : items(field(each, "budgets"))) {
    const std::string unit = text(field(budget, "unit"));
    const std::string state = text(field(budget, "state"));
    budgets.lines.push_back(
        {{listed({text(field(budget, "metric")), text(field(budget, "pass"), "")}, " of "),
          amount(number(field(budget, "value")), unit), amount(number(field(budget, "max")), unit),
          state},
         state == "exceeded" ? Report::Line::kFailing
         : state == "met"    ? Report::Line::kQuiet
                             : Report::Line::kNotable});
  }
  return budgets;
}

std::string place_of(const json::value& labelled, const char* first) {
  const auto with = [&](const std::string& word, const char* key) {
    return field(labelled, key).is_string() ? word + text(field(labelled, key)) : "";
  };
  return listed({with("", first), with("scenario ", "scenario"), with("on ", "device")}, ", ");
}

bool has_both_sides(const json::value& each) {
  return frames_of(field(each, "base")) > 0 && frames_of(field(each, "head")) > 0;
}

std::string evidence_of(const json::value& each) {
  const auto side = [&](const char* key) {
    return several(static_cast<double>(items(field(each, key)).size()), "run") + " (" +
           several(frames_of(field(each, key)), "frame") + ")";
  };
  const std::string noise = has_both_sides(each) ? text(field(each, "noise")) : "";
  const json::array& passes = items(field(each, "passes"));
  const auto is_ungated = [](const json::value& pass) {
    return !is_true(field(pass, "gated")) && text(field(pass, "verdict")) == "inconclusive";
  };
  const auto ungated = std::find_if(passes.begin(), passes.end(), is_ungated);
  std::string why_not;
  if (noise.empty() && !items(field(each, "regions")).empty()) {
    why_not = " Their regions: " + joined(field(each, "regions"), ", ") + ".";
  } else if (ungated != passes.end() && !noise.empty() && noise != "none") {
    const bool all = std::all_of(passes.begin(), passes.end(), is_ungated);
    why_not = (all ? " No pass's time is gated. "
                   : " " + text(field(*ungated, "name")) + " is not gated. ") +
              text(field(*ungated, "reason"));
  }
  return side("base") + " against " + side("head") +
         (noise == "history" ? ", with the noise between runs taken from history"
          : noise == "none"
              ? ". The noise between runs is unknown, so only counts and budgets are gated"
              : "") +
         "." + why_not;
}

/// Empty unless just one pass came and one went.
std::string rename_hint(const json::value& each) {
  std::map<std::string, std::vector<std::string>> names;
  for (const json::value& pass : items(field(each, "passes"))) {
    names[text(field(pass, "status"))].push_back(text(field(pass, "name")));
  }
  if (names["added"].size() != 1 || names["removed"].size() != 1 ||
      names["added"] == names["removed"])
    return "";
  return "If " + names["added"][0] + " is " + names["removed"][0] +
         " renamed, say so with --rename or rename-pass.";
}

void add_once(std::vector<std::string>& sentences, const std::string& sentence) {
  if (std::find(sentences.begin(), sentences.end(), sentence) == sentences.end()) {
    sentences.push_back(sentence);
  }
}

/// Empty if only a budget failed, which cannot be accepted.
std::string acceptance_command(const json::value& comparison, const json::value& worst) {
  const auto regressed = [](const json::value& list) {
    return std::any_of(items(list).begin(), items(list).end(), is_open_regression);
  };
  std::vector<std::string> passes;
  // In some case the frame fails, and no pass is to blame.
  bool whole = false;
  for (const json::value& each : items(field(comparison, "cases"))) {
    if (field(each, "app") != field(worst, "app")) continue;
    bool blamed = false;
    for (const json::value& pass : items(field(each, "passes"))) {
      if (!is_open_regression(pass) && !regressed(field(pass, "counts"))) continue;
      add_once(passes, "--pass " + shell_quoted(text(field(pass, "name"))));
      blamed = true;
    }
    whole =
        whole || (!blamed && (regressed(field(each, "frame")) || regressed(field(each, "counts"))));
  }
  const json::value& build = field(field(comparison, "head"), "build");
  if (!build.is_string() || (passes.empty() && !whole)) return "";
  if (whole || passes.size() > kPassesAcceptedByName) passes.clear();
  return listed({"framescope accept", shell_quoted("build:" + text(build)), "--app",
                 shell_quoted(text(field(worst, "app"))), listed(passes, " "), "--reason '…'"},
                " ");
}

}  // namespace

Report comparison_report(std::string_view source, const Address& server) {
  const json::value comparison = parse(source);
  if (!field(comparison, "verdict").is_string()) malformed();
  Report report{text(field(comparison, "verdict")), text(field(comparison, "summary"))};
  const std::string path = text(field(comparison, "link"), "");
  report.link = server.url() + (path.starts_with('/') ? "" : "/") + path;
  report.facts = {
      {"Base", side_text(field(comparison, "base"))},
      {"Head", side_text(field(comparison, "head"))},
      {"Gate", "a change matters from " + share(number(field(comparison, "threshold"))) + " and " +
                   amount(number(field(comparison, "floor_ms")), "ms")}};
  for (const json::value& warning : items(field(comparison, "warnings"))) {
    add_once(report.warnings, text(field(warning, "text")));
  }
  for (const json::value& need : items(field(comparison, "needs")))
    add_once(report.needs, text(need));

  const json::array& cases = items(field(comparison, "cases"));
  for (const json::value& each : cases) {
    const auto is_sibling = [&](const json::value& other) {
      return place_of(other, "app") == place_of(each, "app");
    };
    const bool one_of_streams = std::count_if(cases.begin(), cases.end(), is_sibling) > 1;
    const std::string place =
        place_of(each, "app") + (one_of_streams ? ", stream " + text(field(each, "stream")) : "");
    report.cases.push_back({place + (cases.size() > 1 ? ": " + verdict_text(each) : ""),
                            {listed({evidence_of(each), rename_hint(each)}, " ")},
                            {{change_columns("Pass"), {}},
                             has_both_sides(each) ? frame_table(each) : Report::Table(),
                             budget_table(each)}});
    for (const json::value& warning : items(field(each, "warnings"))) {
      add_once(report.warnings,
               (cases.size() > 1 ? place + ": " : "") + text(field(warning, "text")));
    }
  }
  for (const json::value& pass : items(field(comparison, "passes"))) {
    const double index = number(field(pass, "case")).value_or(-1);
    if (!(index >= 0 && index < static_cast<double>(cases.size()))) malformed();
    if (!has_both_sides(cases[static_cast<std::size_t>(index)])) continue;
    report.cases[static_cast<std::size_t>(index)].tables[0].lines.push_back(
        pass_line(pass, report.link + "&case=" + fixed(index, 0)));
  }
  if (!cases.empty()) report.acceptance = acceptance_command(comparison, cases[0]);
  return report;
}

std::string trends_view(std::string_view source, const std::string& pass) {
  const json::value trends = parse(source);
  const std::string unit = text(field(trends, "unit"));
  std::vector<std::string> views;
  for (const json::value& series : items(field(trends, "series"))) {
    const json::array& points = items(field(series, "points"));
    double most = 0;
    for (const json::value& point : points)
      most = std::max(most, number(field(point, "value")).value_or(0));
    std::vector<Row> rows;
    for (const json::value& point : points) {
      const Figure value = number(field(point, "value"));
      std::string bar;
      for (long length = value > 0 ? std::lround(*value / most * kLongestBar) : 0; length > 0;
           --length)
        bar += "▇";
      const json::value& step = field(point, "step");
      rows.push_back(
          {text(field(point, "build")), moment(field(point, "at")),
           counted(static_cast<double>(items(field(point, "runs")).size())), amount(value, unit),
           bar,
           listed({step.is_object() ? listed({"step", signed_share(number(field(step, "change"))),
                                              "since", text(field(step, "base_build"))},
                                             " ")
                                    : "",
                   text(field(point, "break"), "")},
                  "; ")});
    }
    views.push_back(printable(listed({listed({text(field(trends, "name")), pass}, " of "),
                                      place_of(series, "branch")},
                                     ": ")) +
                    "\n" +
                    sparse_table({{"BUILD"},
                                  {"AT (UTC)"},
                                  {"RUNS", Column::kRight},
                                  {"VALUE", Column::kRight},
                                  {},
                                  {"CHANGE"}},
                                 rows));
  }
  return listed(views, "\n");
}

std::string trend_subjects_view(std::string_view source) {
  const json::value subjects = parse(source);
  const auto list = [&](const char* key, const std::vector<Column>& columns,
                        const std::vector<const char*>& fields) {
    std::vector<Row> rows;
    for (const json::value& item : items(field(subjects, key))) {
      Row& row = rows.emplace_back();
      for (const char* name : fields) {
        const json::value& value = field(item, name);
        row.push_back(value.is_number() ? counted(number(value)) : text(value, kNone));
      }
    }
    return sparse_table(columns, rows);
  };
  return listed({list("series", {{"BRANCH"}, {"SCENARIO"}, {"DEVICE"}, {"BUILDS", Column::kRight}},
                      {"branch", "scenario", "device", "builds"}),
                 list("metrics", {{"METRIC"}, {"NAME"}}, {"id", "name"}),
                 list("passes", {{"SCENARIO"}, {"PASS"}, {"KEY"}}, {"scenario", "name", "key"})},
                "\n");
}

}  // namespace framescope::cli
