// Reads what a comparison is asked for, and writes it again as a link.
#include <cctype>

#include "api/body.h"
#include "api/compare.h"

namespace framescope::api {
namespace {

using gate::CaseScope;
using gate::GateRules;

constexpr std::size_t kMaxRules = 1000;
/// A side may list a thousand commits.
constexpr std::size_t kMaxSideBytes = 80'000;
constexpr double kMaxThreshold = 100;
constexpr double kMaxFloorMs = 1e6;
constexpr double kMaxBudget = 1e18;
constexpr std::int64_t kMaxFrameNumber = std::int64_t{1} << 53;
/// Longer rules stay out of a link, which servers and proxies would refuse.
constexpr std::size_t kMaxLinkedRulesBytes = 2000;

const std::initializer_list<std::string_view> kRulesFields = {
    "threshold", "floor_ms", "count_threshold", "max_lost", "passes", "budgets", "renames"};
const std::initializer_list<std::string_view> kCompareFields = {
    "base",   "head",   "app",       "scenario", "device", "from_frame", "to_frame",
    "region", "warmup", "threshold", "floor_ms", "rules",  "detail"};

std::vector<Body> rule_list(const Body& rules, std::string_view name,
                            std::initializer_list<std::string_view> known) {
  std::vector<Body> list = rules.objects(name, known);
  if (list.size() > kMaxRules) {
    throw HttpError(400, std::string(name) + " may have at most " + std::to_string(kMaxRules));
  }
  return list;
}

std::string budget_metric(const Body& budget) {
  std::string metric = budget.required_text("metric");
  const bool of_pass = budget.text("pass").has_value();
  if (!of_pass && metric.starts_with(gate::kCounterPrefix)) return metric;
  std::string choices;
  for (std::string& known : gate::budget_metrics(of_pass)) {
    if (gate::matches_pattern(known, metric)) return std::move(known);
    choices += (choices.empty() ? "" : ", ") + known;
  }
  throw HttpError(400, std::string(of_pass ? "a pass" : "the frame") + " has no metric " +
                           quote(metric) + " to put a budget on, only " + choices +
                           (of_pass ? "" : " and counter:NAME"));
}

void read_margin(const auto& from, gate::Margin& margin) {
  margin.threshold = from.number("threshold", 0, kMaxThreshold).value_or(margin.threshold);
  margin.floor_ms = from.number("floor_ms", 0, kMaxFloorMs).value_or(margin.floor_ms);
}

GateRules read_gate_rules(const Body& body) {
  GateRules rules;
  read_margin(body, rules.margin);
  rules.count_threshold = body.number("count_threshold", 0, kMaxThreshold);
  rules.max_lost = body.number("max_lost", 0, 1).value_or(rules.max_lost);
  const auto scope = [](const Body& rule) {
    return CaseScope{rule.text("scenario"), rule.text("device")};
  };
  for (const Body& rule : rule_list(
           body, "passes", {"pass", "scenario", "device", "threshold", "floor_ms", "ignore"})) {
    rules.passes.push_back(
        {rule.required_text("pass"), scope(rule), rule.number("threshold", 0, kMaxThreshold),
         rule.number("floor_ms", 0, kMaxFloorMs), rule.flag("ignore").value_or(false)});
  }
  for (const Body& rule :
       rule_list(body, "budgets", {"metric", "max", "pass", "scenario", "device"})) {
    const std::optional<double> max = rule.number("max", 0, kMaxBudget);
    if (!max) throw HttpError(400, "a budget's max must be given");
    rules.budgets.push_back({budget_metric(rule), *max, rule.text("pass"), scope(rule)});
  }
  for (const Body& rule : rule_list(body, "renames", {"from", "to"})) {
    rules.renames.push_back({rule.required_text("from"), rule.required_text("to")});
  }
  return rules;
}

/// `from` is a Body or a Request.
void read_choices(const auto& from, CompareRequest& request) {
  if (request.sides.base.empty() || request.sides.head.empty()) {
    throw HttpError(400, "a comparison needs both base and head");
  }
  request.sides.app = from.text("app");
  request.sides.scenario = from.text("scenario");
  request.sides.device = from.text("device");
  analysis::Selection& selection = request.selection;
  selection.from_frame = from.integer("from_frame", 0, kMaxFrameNumber);
  selection.to_frame = from.integer("to_frame", 0, kMaxFrameNumber);
  selection.region = from.text("region");
  selection.warmup = from.integer("warmup", 0, kMaxFrameNumber);
  if (selection.to_frame && selection.from_frame > selection.to_frame) {
    throw HttpError(400, "the first frame (from_frame) is after the last (to_frame)");
  }
  read_margin(from, request.rules.margin);
}

CompareRequest read_compare_query(const Request& request) {
  for (const auto& parameter : request.query) {
    if (std::find(kCompareFields.begin(), kCompareFields.end(), parameter.first) ==
        kCompareFields.end()) {
      throw HttpError(400, "a comparison has no parameter " + quote(parameter.first));
    }
  }
  CompareRequest read;
  read.sides.base = request.text("base").value_or("");
  read.sides.head = request.text("head").value_or("");
  read.rules = read_gate_rules(Body(request.text("rules").value_or(""), kRulesFields));
  const std::string detail = request.text("detail").value_or("false");
  read.detail = detail == "true" || detail == "1";
  if (!read.detail && detail != "false" && detail != "0") {
    throw HttpError(400, "detail must be true or false");
  }
  read_choices(request, read);
  return read;
}

CompareRequest read_compare_body(const Body& body) {
  CompareRequest read;
  read.sides.base = body.text("base", kMaxSideBytes).value_or("");
  read.sides.head = body.text("head", kMaxSideBytes).value_or("");
  if (const auto rules = body.object("rules", kRulesFields)) read.rules = read_gate_rules(*rules);
  read.detail = body.flag("detail").value_or(false);
  read_choices(body, read);
  return read;
}

/// All but the margin, which a link has as parameters.
std::string gate_rules_text(const GateRules& rules) {
  Json json;
  const auto given = [&](std::string_view name, const auto& value) {
    if (value) json.field(name, *value);
  };
  const auto list = [&](std::string_view name, const auto& items, const auto& write) {
    if (!items.empty()) json.key(name).objects(items, write);
  };
  json.object([&] {
    given("count_threshold", rules.count_threshold);
    if (rules.max_lost != GateRules().max_lost) json.field("max_lost", rules.max_lost);
    list("passes", rules.passes, [&](const gate::PassRule& rule) {
      json.field("pass", rule.pass);
      given("scenario", rule.scope.scenario);
      given("device", rule.scope.device);
      given("threshold", rule.threshold);
      given("floor_ms", rule.floor_ms);
      if (rule.ignore) json.field("ignore", true);
    });
    list("budgets", rules.budgets, [&](const gate::BudgetRule& rule) {
      json.field("metric", rule.metric).field("max", rule.max);
      given("pass", rule.pass);
      given("scenario", rule.scope.scenario);
      given("device", rule.scope.device);
    });
    list("renames", rules.renames, [&](const analysis::Rename& rename) {
      json.field("from", rename.from).field("to", rename.to);
    });
  });
  return json.take();
}

class CompareLink {
 public:
  void add(std::string_view name, const std::string& value) {
    constexpr std::string_view kHexDigits = "0123456789ABCDEF";
    constexpr std::string_view kSafeMarks = "-._:";
    (text_ += text_.empty() ? "/compare?" : "&").append(name) += '=';
    for (const char letter : value) {
      const auto byte = static_cast<unsigned char>(letter);
      if (std::isalnum(byte) != 0 || kSafeMarks.find(letter) != std::string_view::npos) {
        text_ += letter;
      } else {
        text_ += {'%', kHexDigits[byte / 16], kHexDigits[byte % 16]};
      }
    }
  }
  void add(std::string_view name, std::int64_t value) { add(name, std::to_string(value)); }
  void add(std::string_view name, double value) {
    Json json;
    json.value(value);
    add(name, json.take());
  }
  template <class T>
  void add(std::string_view name, const std::optional<T>& value) {
    if (value) add(name, *value);
  }

  std::string take() { return std::move(text_); }

 private:
  std::string text_;
};

}  // namespace

CompareRequest read_compare_request(const Request& request) {
  CompareRequest read = request.method == "POST"
                            ? read_compare_body(Body(request.body, kCompareFields))
                            : read_compare_query(request);
  read.sides.apps = request.caller.apps;
  return read;
}

std::string compare_link(const CompareRequest& request, const live::Sides& sides) {
  CompareLink link;
  link.add("base", sides.base.resolved);
  link.add("head", sides.head.resolved);
  link.add("app", request.sides.app);
  link.add("scenario", request.sides.scenario);
  link.add("device", request.sides.device);
  link.add("from_frame", request.selection.from_frame);
  link.add("to_frame", request.selection.to_frame);
  link.add("region", request.selection.region);
  link.add("warmup", request.selection.warmup);
  const gate::Margin margin = request.rules.margin;
  if (margin.threshold != gate::Margin().threshold) link.add("threshold", margin.threshold);
  if (margin.floor_ms != gate::Margin().floor_ms) link.add("floor_ms", margin.floor_ms);
  const std::string rules = gate_rules_text(request.rules);
  if (rules != "{}" && rules.size() <= kMaxLinkedRulesBytes) link.add("rules", rules);
  return link.take();
}

}  // namespace framescope::api
