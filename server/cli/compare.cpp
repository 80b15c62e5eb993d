// `compare`, and the commands about a build's history: `accept`, `rename-pass` and `trend`.
#include "cli/compare.h"

#include <algorithm>
#include <memory>

#include "cli/checkout.h"
#include "cli/comparison_views.h"
#include "cli/host.h"
#include "cli/json_fields.h"
#include "cli/rules_file.h"
#include "cli/user_files.h"
#include "schema/protocol.h"

namespace framescope::cli {
namespace {

constexpr int kRegression = 1;
constexpr int kNoEvidence = 3;
constexpr std::int64_t kMostBuilds = 10'000;
/// The server may first have to digest each recording.
constexpr auto kComparePatience = std::chrono::minutes(10);
constexpr std::string_view kMergeBase = "merge-base:";
constexpr std::string_view kCommit = "commit:";
constexpr std::string_view kBuild = "build:";

/// The server knows commits only by their whole ids.
std::string resolved_side(const std::string& side) {
  if (!side.starts_with(kCommit)) return side;
  const Text commit = resolve_commit(side.substr(kCommit.size()));
  return commit ? std::string(kCommit) + *commit : side;
}

json::object labels_json(const Query& labels) {
  json::object object;
  for (const auto& [name, value] : labels) object[name] = value;
  return object;
}

json::object request_of(const CompareOptions& options) {
  json::object request = labels_json(options.labels);
  const auto add = [&](const char* name, const auto& value) {
    if (value) request[name] = *value;
  };
  add("from_frame", options.from_frame);
  add("to_frame", options.to_frame);
  add("warmup", options.warmup);
  add("threshold", options.threshold);
  add("floor_ms", options.floor_ms);
  json::object rules =
      options.rules_file ? parse(read_rules(*options.rules_file)).get_object() : json::object();
  if (options.rules_file && rules.empty()) tell(*options.rules_file + " sets no rule");
  for (const auto& [from, to] : options.renames) {
    if (!rules.contains("renames")) rules["renames"].emplace_array();
    rules["renames"].get_array().push_back({{"from", from}, {"to", to}});
  }
  if (!rules.empty()) request["rules"] = std::move(rules);
  return request;
}

/// Which frames a request is for. Empty if it is for whole runs.
std::string chosen_frames(const json::value& request) {
  const auto frame = [&](const char* word, const char* key) {
    return field(request, key).is_number() ? word + fixed(number(field(request, key)), 0) : "";
  };
  const json::value& region = field(request, "region");
  return listed({region.is_string() ? "region " + text(region) : "",
                 listed({frame("from ", "from_frame"), frame("to ", "to_frame")}, " "),
                 frame("less the first ", "warmup")},
                ", ");
}

/// A misspelt head must not pass as inconclusive. That there is no baseline is no mistake.
void require_head(const json::value& request, const json::value& comparison) {
  const std::string head = text(field(request, "head"));
  if (head == "baseline" || !items(field(field(comparison, "head"), "recordings")).empty()) return;
  Words narrowing;
  for (const std::string label : {"app", "scenario", "device"}) {
    const json::value& value = field(request, label);
    if (value.is_string()) narrowing.push_back("--" + label + " " + shell_quoted(text(value)));
  }
  throw std::runtime_error("the head, " + head + ", has no recordings" +
                           (narrowing.empty() ? "" : " with " + listed(narrowing, " ")) +
                           "; framescope list shows what there is");
}

Compared ask_to_compare(Connection& connection, json::object request, const std::string& base) {
  request["base"] = base;
  Request call(Request::kPost, "compare", kComparePatience);
  call.json = json::serialize(request);
  const std::string answer = connection.call(call);
  Report report = comparison_report(answer, connection.endpoint().address);
  require_head(request, parse(answer));
  if (const std::string frames = chosen_frames(request); !frames.empty()) {
    report.facts.push_back({"Frames", frames});
  }
  // The server leaves out of a link rules that are too long for one.
  const json::value& rules = request["rules"];
  const auto has = [&](const char* key) { return !items(field(rules, key)).empty(); };
  if ((has("passes") || has("budgets") || has("renames")) &&
      report.link.find("&rules=") == std::string::npos) {
    report.warnings.emplace_back(
        "The rules are too long for a link, so the dashboard judges without them.");
  }
  std::string printed = with_field(answer, "url", report.link);
  return {std::move(report), std::move(printed)};
}

Compared against_merge_base(Connection& connection, const json::object& request,
                            const std::string& ref) {
  Words line = merge_base_line(ref);
  const std::string merge_base = line.at(0);
  const auto ask = [&] {
    return ask_to_compare(connection, request, std::string(kCommit) + listed(line, ","));
  };
  Compared compared = ask();
  const auto label_of = [&](const char* side, const char* key) {
    return text(field(field(parse(compared.json), side), key), "");
  };
  // On the branch itself the merge-base is the head, and a build cannot vouch for itself.
  const bool is_head = label_of("head", "commit") == merge_base &&
                       label_of("base", "build") == label_of("head", "build");
  if (is_head) {
    line.erase(line.begin());
    if (line.empty())
      throw std::runtime_error("the head is the first commit of " + ref +
                               ", so nothing comes before it");
    compared = ask();
  }
  const std::string subject = "the merge-base with " + ref + ", " + short_commit(merge_base) + ",";
  const std::string chosen = label_of("base", "commit");
  const auto found = std::find_if(line.begin(), line.end(), [&](const std::string& commit) {
    return !chosen.empty() && commit.starts_with(chosen);
  });
  std::string note;
  if (found == line.end()) {
    compared.report.facts[0][1] = subject + " which has no recordings";
    note = "No base was found at or in the " +
           several(static_cast<double>(line.size() - (is_head ? 0 : 1)), "commit") + " before " +
           subject + " so record that commit.";
  } else if (is_head || found != line.begin()) {
    note = "The base is " + short_commit(*found) + ", " +
           several(static_cast<double>(found - line.begin() + (is_head ? 1 : 0)), "commit") +
           " before " + subject +
           (is_head ? " which is the head itself."
                    : " which has no recordings. What changed in between counts against the head.");
  }
  compared.json = with_field(compared.json, "merge_base", merge_base);
  if (!note.empty()) {
    compared.report.warnings.insert(compared.report.warnings.begin(), note);
    compared.json = with_field(compared.json, "merge_base_note", note);
  }
  return compared;
}

struct Gate {
  CompareOptions options;
  bool check = false;
  bool allow_inconclusive = false;
  Text markdown;
};

int run_gate(const Shared& shared, const Words& sides, const Gate& gate) {
  const bool only_markdown = gate.markdown == "-";
  if (only_markdown && shared.json)
    throw std::invalid_argument("--json and --markdown - both want stdout");
  std::optional<OutputFile> file;
  if (gate.markdown && !only_markdown) file.emplace(*gate.markdown);
  Connection connection = connect_to_existing(shared.location);
  const auto [report, printed] = compare(connection, sides[0], sides[1], gate.options);
  if (file) {
    file->write(markdown_report(report));
    file->finish();
  }
  const bool colour = stdout_shows_colour() && !from_environment("NO_COLOR");
  print(shared.json     ? printed + "\n"
        : only_markdown ? markdown_report(report)
                        : terminal_report(report, colour));
  if (connection.is_background() && !shared.json) {
    tell("to open the dashboard: framescope serve " + shared.location.as_flag());
  }

  if (!gate.check || report.verdict == "no-change" || report.verdict == "improvement") return 0;
  if (report.verdict == "inconclusive" && gate.allow_inconclusive) {
    tell("passing without evidence, as --allow-inconclusive allows: " + report.summary);
    return 0;
  }
  const bool regression = report.verdict == "regression";
  tell((regression ? "the check failed: " : "the check lacks the evidence to pass: ") +
       report.summary);
  return regression ? kRegression : kNoEvidence;
}

void read_frame_range(const std::string& range, CompareOptions& options) {
  const std::size_t dash = range.find_first_of("-:.");
  if (dash == std::string::npos)
    throw std::invalid_argument("expected FIRST-LAST, FIRST- or -LAST");
  const std::size_t rest = dash + (range.compare(dash, 2, "..") == 0 ? 2 : 1);
  if (dash > 0) options.from_frame = read_whole(range.substr(0, dash), 1, kLastFrame);
  if (rest < range.size() || dash == 0) {
    options.to_frame = read_whole(range.substr(rest), options.from_frame.value_or(1), kLastFrame);
  }
}

/// What a command that keeps declarations in the archive is told.
struct Declaring {
  Query labels;
  Words passes;
  bool list = false;
  Text remove;
};

using Fields = std::vector<std::pair<const char*, const char*>>;

/// `fields` are each column's heading and key.
int print_declarations(const Shared& shared, const std::string& array, const Fields& fields) {
  if (shared.json) {
    print(array + "\n");
    return 0;
  }
  std::vector<Column> columns = {{"ID"}, {"MADE (UTC)"}, {"BY"}, {"APP"}};
  for (const auto& [heading, key] : fields) columns.push_back({heading});
  const json::value list = parse(array, json::kind::array);
  std::vector<Row> rows;
  for (const json::value& item : items(list)) {
    Row& row = rows.emplace_back(Row{text(field(item, "id")), moment(field(item, "at")),
                                     text(field(item, "by")), text(field(item, "app"))});
    for (const auto& [heading, key] : fields) row.push_back(text(field(item, key), "(all)"));
  }
  print(sparse_table(columns, rows));
  if (rows.empty()) tell("there are none");
  return 0;
}

int remove_declaration(const Shared& shared, Connection& connection, const std::string& route,
                       const std::string& id) {
  connection.send(Request::kDelete, route + "/" + percent_encode(id));
  if (shared.json) print("{\"id\":" + json_string(id) + "}\n");
  tell("removed " + id);
  return 0;
}

/// A commit stands for the build that `run` names after it.
std::string build_named(const std::string& operand) {
  if (operand.starts_with(kCommit))
    return short_commit(resolved_side(operand).substr(kCommit.size()));
  return operand.substr(operand.starts_with(kBuild) ? kBuild.size() : 0);
}

int accept_regression(const Shared& shared, const Words& operands, Declaring& given) {
  const Fields fields = {{"BUILD", "build"},
                         {"PASS", "pass"},
                         {"SCENARIO", "scenario"},
                         {"DEVICE", "device"},
                         {"REASON", "reason"}};
  if (!given.list && !given.remove && (operands.empty() || !given.labels.contains("reason"))) {
    throw std::invalid_argument("usage: framescope accept BUILD --reason TEXT");
  }
  Connection connection = connect_to_existing(shared.location);
  if (given.remove) return remove_declaration(shared, connection, "acceptances", *given.remove);
  Query filter;
  if (given.labels.contains("app")) filter["app"] = given.labels["app"];
  if (!operands.empty()) filter["build"] = build_named(operands[0]);
  if (given.list)
    return print_declarations(shared, connection.get(with_query("acceptances", filter)), fields);

  json::object acceptance = labels_json(given.labels);
  acceptance["app"] = only_app(connection, filter);
  acceptance["build"] = filter["build"];
  if (find_recordings(connection, filter, 0, 1).recordings.empty()) {
    tell("build " + filter["build"] + " has no recordings yet; check its name");
  }
  Words made;
  do {
    if (!given.passes.empty()) acceptance["pass"] = given.passes[made.size()];
    made.push_back(connection.send(Request::kPost, "acceptances", json::serialize(acceptance)));
  } while (made.size() < given.passes.size());
  return print_declarations(shared, json_array(made), fields);
}

int rename_pass(const Shared& shared, const Words& names, const Declaring& given) {
  const Fields fields = {{"FROM", "from"}, {"TO", "to"}};
  if (names.size() != (given.list || given.remove ? 0U : 2U)) {
    throw std::invalid_argument("usage: framescope rename-pass OLD NEW, or --list, or --remove ID");
  }
  Connection connection = connect_to_existing(shared.location);
  if (given.remove) return remove_declaration(shared, connection, "renames", *given.remove);
  const std::string app = only_app(connection, given.labels);
  if (given.list)
    return print_declarations(shared, connection.get(with_query("renames", {{"app", app}})),
                              fields);
  const json::object rename = {{"app", app}, {"from", names[0]}, {"to", names[1]}};
  return print_declarations(
      shared, json_array({connection.send(Request::kPost, "renames", json::serialize(rename))}),
      fields);
}

int trend(const Shared& shared, const Words& operands, const Declaring& given) {
  Connection connection = connect_to_existing(shared.location);
  Query query = given.labels;
  if (!query.contains("app")) query["app"] = only_app(connection, {});
  if (given.list) {
    const std::string subjects =
        connection.get(with_query("trends/subjects", {{"app", query["app"]}}));
    print(shared.json ? subjects + "\n" : trend_subjects_view(subjects));
    return 0;
  }
  if (!operands.empty()) query["metric"] = operands[0];
  query.emplace("metric", "gpu_ms");
  const std::string trends =
      connection.call({Request::kGet, with_query("trends", query), kComparePatience});
  const std::string view = shared.json
                               ? trends + "\n"
                               : trends_view(trends, query.contains("pass") ? query["pass"] : "");
  query.erase("builds");
  print(view);
  if (view.empty())
    tell("no build of " + query["app"] +
         (query.contains("pass") ? " with a pass " + query["pass"] : "") +
         " matches; framescope trend --list shows what there is");
  if (!view.empty() && !shared.json)
    print("\n" + with_query(connection.endpoint().address.url() + "/trends", query) + "\n");
  return 0;
}

}  // namespace

Compared compare(Connection& connection, const std::string& base, const std::string& head,
                 const CompareOptions& options) {
  json::object request = request_of(options);
  const auto is_capture = [&](const std::string& side) {
    return wire::is_recording_id(side) && names_capture(connection, side);
  };
  const bool base_is_capture = is_capture(base);
  const bool head_is_capture = is_capture(head);
  if (base_is_capture || head_is_capture) {
    const std::string& other = base_is_capture ? head : base;
    if (base_is_capture != head_is_capture && other != "latest") {
      throw std::runtime_error((base_is_capture ? base : head) + " is a capture and " + other +
                               " is not; compare two captures, or two recordings or builds");
    }
    if (!request.empty())
      throw std::runtime_error("two captures are compared whole, with no rules, labels or frames");
    return compare_captures(connection, find_capture(connection, base).id,
                            find_capture(connection, head).id);
  }
  if (head.starts_with(kMergeBase)) throw std::runtime_error("only the base can be a merge-base");
  request["head"] = resolved_side(head);
  if (base.starts_with(kMergeBase))
    return against_merge_base(connection, request, base.substr(kMergeBase.size()));
  return ask_to_compare(connection, request, resolved_side(base));
}

Command compare_command() {
  const auto gate = std::make_shared<Gate>();
  CompareOptions& options = gate->options;
  const auto add_rename = [&options](const std::string& pair) {
    const std::size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == pair.size() ||
        equals != pair.rfind('=')) {
      throw std::invalid_argument("expected OLD=NEW; a name that holds = goes in a rules file");
    }
    options.renames.emplace_back(pair.substr(0, equals), pair.substr(equals + 1));
  };
  return {
      "compare",
      "Find the pass that made a build slower, or the draw that differs",
      "BASE HEAD [OPTIONS]",
      2,
      2,
      {{"--check", nullptr, "Exit with 1 on a regression, and with 3 if evidence is lacking",
        keep(gate->check)},
       {"--allow-inconclusive", nullptr, "Make that 3 a 0", keep(gate->allow_inconclusive)},
       {"--app", "NAME", "Only this app's recordings", parameter(options.labels, "app")},
       {"--scenario", "NAME", "Only this scenario's", parameter(options.labels, "scenario")},
       {"--device", "NAME", "Only this device's", parameter(options.labels, "device")},
       {"--frames", "FIRST-LAST", "Only these frames; either end may be left out",
        [&options](const std::string& range) { read_frame_range(range, options); }},
       {"--region", "NAME", "Only the frames that the program named so",
        parameter(options.labels, "region")},
       {"--warmup", "N", "Leave out the first N frames (default: until each run settles)",
        whole(0, kLastFrame, options.warmup)},
       {"--threshold", "SHARE", "The smallest change that matters (default: 5%)",
        [&options](const std::string& share) { options.threshold = parse_fraction(share); }},
       {"--floor", "TIME", "The same as a time, such as 0.1ms",
        [&options](const std::string& time) { options.floor_ms = parse_milliseconds(time); }},
       {"--rename", "OLD=NEW", "A pass that the head calls otherwise; repeatable", add_rename,
        Flag::kRepeated},
       {"--rules", "FILE", "Thresholds, budgets and renames, in TOML", keep(options.rules_file)},
       {"--markdown", "FILE", "Also write a report for a pull request; - is stdout",
        keep(gate->markdown)}},
      [gate](const Shared& shared, const Words& sides) { return run_gate(shared, sides, *gate); },
      "A side is a recording's id, latest, build:NAME, branch:NAME (its newest build), commit:REV\n"
      "or baseline. The base may be merge-base:REF. Both may be captures' ids."};
}

std::vector<Command> history_commands() {
  // Only one of them is ever run.
  const auto given = std::make_shared<Declaring>();
  const auto flag = [&](const char* name, const char* help) {
    return Flag{name, "NAME", help, parameter(given->labels, name + 2)};
  };
  const Flag app = flag("--app", "The app, if the archive has several");
  const Flag scenario = flag("--scenario", "Only in this scenario");
  const Flag device = flag("--device", "Only on this device");
  const auto with_given = [given](auto run) {
    return
        [=](const Shared& shared, const Words& operands) { return run(shared, operands, *given); };
  };
  return {
      {"accept",
       "Accept a build's regression as intended",
       "BUILD --reason TEXT [OPTIONS]",
       0,
       1,
       {{"--reason", "TEXT", "Why it is worth it",
         [&labels = given->labels](const std::string& why) { labels["reason"] = why; }},
        {"--pass", "NAME", "Only this pass's; repeatable (default: all)",
         label(keep(given->passes)), Flag::kRepeated},
        app,
        scenario,
        device,
        {"--list", nullptr, "List the acceptances instead", keep(given->list)},
        {"--withdraw", "ID", "Withdraw one instead", keep(given->remove)}},
       with_given(accept_regression)},
      {"rename-pass",
       "Declare that a pass has a new name",
       "OLD NEW [OPTIONS]",
       0,
       2,
       {app,
        {"--list", nullptr, "List the renames instead", keep(given->list)},
        {"--remove", "ID", "Remove one instead", keep(given->remove)}},
       with_given(rename_pass)},
      {"trend",
       "Follow a metric or a pass across builds",
       "[METRIC] [OPTIONS]",
       0,
       1,
       {app,
        flag("--pass", "This pass's metric, and not the frame's"),
        flag("--branch", "Only on this branch"),
        scenario,
        device,
        {"--builds", "N", "How many of the newest (default: 200)",
         [&labels = given->labels](const std::string& count) {
           labels["builds"] = std::to_string(read_whole(count, 1, kMostBuilds));
         }},
        {"--list", nullptr, "List the metrics, passes and branches instead", keep(given->list)}},
       with_given(trend),
       "METRIC is gpu_ms by default."}};
}

}  // namespace framescope::cli
