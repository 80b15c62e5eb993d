// Checks a rules file's TOML key by key, and writes it as the server's JSON.
#include "cli/rules_file.h"

#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <map>

#include "analysis/comparison.h"
#include "cli/terminal.h"
#include "cli/user_files.h"
#include "cli/views.h"

namespace framescope::cli {
namespace {

constexpr std::size_t kMaxRulesBytes = 64U << 10;
/// Before the name of one of the program's own counters.
constexpr std::string_view kCounterPrefix = "counter:";

std::string lowered(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

struct Quantity {
  double value = 0;
  /// In lower case, and without spaces.
  std::string unit;
};

[[noreturn]] void not_a(const char* expected, std::string_view text) {
  throw std::invalid_argument(std::string("expected ") + expected + ", not \"" +
                              shortened(text, 40) + "\"");
}

Quantity read_quantity(std::string_view text, const char* expected) {
  Quantity quantity;
  const char* end = text.data() + text.size();
  const char* start = text.data() + std::min(text.size(), text.find_first_not_of(" +"));
  const auto read = std::from_chars(start, end, quantity.value);
  if (read.ec != std::errc{} || !(quantity.value >= 0) || std::isinf(quantity.value))
    not_a(expected, text);
  quantity.unit = lowered({read.ptr, end});
  for (const std::string_view space : {" ", "\u00a0", "\u202f"}) {
    for (std::size_t at = 0; (at = quantity.unit.find(space)) != std::string::npos;) {
      quantity.unit.erase(at, space.size());
    }
  }
  if (quantity.unit.starts_with(',')) {
    throw std::invalid_argument(
        "a comma in \"" + shortened(text, 40) +
        "\" could mean decimals or thousands: write a point, or no separator");
  }
  return quantity;
}

double parse_size(std::string_view text) {
  const char* expected = "a size such as \"512 MiB\"";
  const Quantity size = read_quantity(text, expected);
  const auto bytes = parse_byte_size(fixed(size.value, 9) + size.unit);
  if (!bytes) not_a(expected, text);
  return static_cast<double>(*bytes);
}

double parse_count(std::string_view text) {
  const char* expected = "a count such as 2000, \"50k\" or \"1.5M\"";
  const Quantity count = read_quantity(text, expected);
  if (count.unit == "k" || count.unit == "m")
    return std::round(count.value * (count.unit == "k" ? 1e3 : 1e6));
  if (!count.unit.empty() || count.value != std::floor(count.value)) not_a(expected, text);
  return count.value;
}

double parse_plain(std::string_view text) {
  const Quantity plain = read_quantity(text, "a number");
  if (!plain.unit.empty()) not_a("a number", text);
  return plain.value;
}

using ParseQuantity = double (*)(std::string_view);

ParseQuantity parser_for(const std::string& metric) {
  for (const analysis::CountKind& kind : analysis::frame_count_kinds()) {
    if (kind.id == metric && kind.unit == analysis::Unit::kBytes) return parse_size;
  }
  return metric.ends_with("_ms") ? parse_milliseconds : parse_count;
}

std::string shortest(double value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

/// Members of a JSON object: each name with its value's JSON.
using Members = std::map<std::string, std::string>;

std::string json_object(const Members& members) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : members) pairs.push_back(json_string(name) + ":" + value);
  return "{" + listed(pairs, ",") + "}";
}

class RulesReader {
 public:
  explicit RulesReader(const std::string& name) : name_(name) {}

  std::string read(const toml::table& file) {
    Members rules;
    each(file, [&](const std::string& key, const toml::node& value) {
      if (key == "count_threshold" || key == "max_lost") {
        rules[key] = quantity(value, parse_fraction);
      } else if (key == "pass" || key == "passes") {
        each_table(value, [&](const toml::table& table) { read_pass(table); });
      } else if (key == "budget" || key == "budgets") {
        each_table(value, [&](const toml::table& table) { read_budgets(table); });
      } else if (key == "rename" || key == "renames") {
        each_table(value, [&](const toml::table& table) { read_rename(table); });
      } else if (!read_limit(key, value, rules)) {
        throw std::invalid_argument(
            "no such key; a rules file has threshold, floor, count_threshold, "
            "max_lost, [[pass]], [[budget]] and [[rename]]");
      }
    });
    if (!passes_.empty()) rules["passes"] = json_array(passes_);
    if (!budgets_.empty()) rules["budgets"] = json_array(budgets_);
    if (!renames_.empty()) rules["renames"] = json_array(renames_);
    return json_object(rules);
  }

  [[noreturn]] void fail(const toml::source_region& where, const std::string& cause) const {
    throw std::runtime_error(name_ + ":" + std::to_string(where.begin.line) + ": " + cause);
  }

 private:
  using Visit = std::function<void(const std::string& key, const toml::node& value)>;

  /// Keys are given in lower case, with underscores for hyphens.
  void each(const toml::table& table, const Visit& visit) const {
    std::vector<std::string> seen;
    for (const auto& [written, value] : table) {
      std::string key = lowered(written.str());
      std::replace(key.begin(), key.end(), '-', '_');
      if (written.str().starts_with(kCounterPrefix)) key = written.str();
      try {
        if (std::count(seen.begin(), seen.end(), key) > 0)
          throw std::invalid_argument("it is given twice");
        seen.push_back(key);
        visit(key, value);
      } catch (const std::invalid_argument& error) {
        fail(written.source(), shortened(written.str(), 40) + ": " + error.what());
      }
    }
  }

  static void each_table(const toml::node& node,
                         const std::function<void(const toml::table&)>& visit) {
    if (node.is_table()) return visit(*node.as_table());
    const toml::array* array = node.as_array();
    if (array == nullptr || !(array->empty() || array->is_array_of_tables())) {
      throw std::invalid_argument("expected a section, with its name in [[double brackets]]");
    }
    for (const toml::node& table : *array) visit(*table.as_table());
  }

  static std::string quantity(const toml::node& value, ParseQuantity parse) {
    if (!value.is_string() && !value.is_number()) throw std::invalid_argument("expected a number");
    return shortest(parse(
        value.is_string() ? **value.as_string()
                          : shortest(value.is_integer() ? static_cast<double>(**value.as_integer())
                                                        : **value.as_floating_point())));
  }

  static std::string name(const toml::node& value) {
    if (!value.is_string() || (**value.as_string()).empty()) {
      throw std::invalid_argument("expected a name in quotes");
    }
    return json_exact(**value.as_string());
  }

  static bool read_limit(const std::string& key, const toml::node& value, Members& members) {
    if (key == "threshold") {
      members[key] = quantity(value, parse_fraction);
    } else if (key == "floor" || key == "floor_ms") {
      if (!members.emplace("floor_ms", quantity(value, parse_milliseconds)).second) {
        throw std::invalid_argument("it is given twice");
      }
    } else {
      return false;
    }
    return true;
  }

  static bool read_scope(const std::string& key, const toml::node& value, Members& members) {
    if (key != "pass" && key != "scenario" && key != "device") return false;
    members[key] = name(value);
    return true;
  }

  void read_pass(const toml::table& table) {
    Members rule;
    each(table, [&](const std::string& key, const toml::node& value) {
      if (key == "ignore") {
        if (!value.is_boolean())
          throw std::invalid_argument("expected true or false, without quotes");
        rule[key] = value.value_or(false) ? "true" : "false";
      } else if (!read_scope(key == "name" ? "pass" : key, value, rule) &&
                 !read_limit(key, value, rule)) {
        throw std::invalid_argument(
            "no such key; a [[pass]] has name, scenario, device, threshold, floor and ignore");
      }
    });
    if (!rule.contains("pass")) fail(table.source(), "this [[pass]] needs a name");
    passes_.push_back(json_object(rule));
  }

  void read_budgets(const toml::table& table) {
    Members scope;
    each(table,
         [&](const std::string& key, const toml::node& value) { read_scope(key, value, scope); });
    const bool of_pass = scope.contains("pass");
    const std::vector<std::string> metrics = analysis::gate::budget_metrics(of_pass);
    Members ceilings;
    each(table, [&](const std::string& key, const toml::node& value) {
      if (scope.contains(key)) return;
      const bool counter = !of_pass && key.starts_with(kCounterPrefix);
      if (!counter && std::count(metrics.begin(), metrics.end(), key) == 0) {
        throw std::invalid_argument(
            std::string("no such key; a [[budget]] has pass, scenario and device, and for ") +
            (of_pass ? "a pass" : "the frame") + " any of " + listed(metrics, ", "));
      }
      ceilings[key] = quantity(value, counter ? parse_plain : parser_for(key));
    });
    if (ceilings.empty())
      fail(table.source(), "this [[budget]] sets none, such as gpu_ms = \"8ms\"");
    for (const auto& [metric, most] : ceilings) {
      scope["metric"] = json_exact(metric);
      scope["max"] = most;
      budgets_.push_back(json_object(scope));
    }
  }

  void read_rename(const toml::table& table) {
    Members rename;
    each(table, [&](const std::string& key, const toml::node& value) {
      if (key != "from" && key != "to")
        throw std::invalid_argument("no such key; a [[rename]] has from and to");
      rename[key] = name(value);
    });
    if (rename.size() != 2) fail(table.source(), "this [[rename]] needs both from and to");
    renames_.push_back(json_object(rename));
  }

  const std::string& name_;
  std::vector<std::string> passes_;
  std::vector<std::string> budgets_;
  std::vector<std::string> renames_;
};

/// People leave the quotes off a quantity, and the parser's own words do not say so.
std::string advice_for(std::string_view toml, std::size_t line) {
  std::size_t start = 0;
  for (; line > 1 && start < toml.size(); --line)
    start = std::min(toml.size() - 1, toml.find('\n', start)) + 1;
  const std::string_view text = toml.substr(start, toml.find_first_of("#\n", start) - start);
  if (text.find('=') == std::string_view::npos || text.find('"') != std::string_view::npos)
    return "";
  return "; a name, or a number with a unit, goes in straight quotes, as in threshold = \"5%\"";
}

}  // namespace

double parse_fraction(std::string_view text) {
  const char* expected = "a share such as \"5%\" or 0.05";
  const Quantity share = read_quantity(text, expected);
  if (share.unit == "%") return share.value / 100;
  if (!share.unit.empty()) not_a(expected, text);
  if (share.value >= 1) {
    throw std::invalid_argument(shortest(share.value) + " could mean two things: write \"" +
                                shortest(share.value) + "%\" or \"" + shortest(share.value * 100) +
                                "%\"");
  }
  return share.value;
}

double parse_milliseconds(std::string_view text) {
  const char* expected = "a time such as \"16.6ms\" or \"200us\"";
  const Quantity time = read_quantity(text, expected);
  if (time.unit.empty() || time.unit == "ms") return time.value;
  if (time.unit == "us" || time.unit == "\u00b5s" || time.unit == "\u03bcs")
    return time.value / 1e3;
  if (time.unit == "ns") return time.value / 1e6;
  if (time.unit != "s") not_a(expected, text);
  return time.value * 1e3;
}

std::string parse_rules(std::string_view toml, const std::string& name) {
  RulesReader reader(name);
  try {
    return reader.read(toml::parse(toml));
  } catch (const toml::parse_error& error) {
    reader.fail(error.source(),
                std::string(error.description()) + advice_for(toml, error.source().begin.line));
  }
}

std::string read_rules(const std::string& path) {
  std::string toml(kMaxRulesBytes + 1, '\0');
  try {
    std::ifstream in = open_file(path);
    in.read(toml.data(), static_cast<std::streamsize>(toml.size()));
    toml.resize(static_cast<std::size_t>(in.gcount()));
    if (toml.size() > kMaxRulesBytes) throw std::runtime_error("it is over 64 KiB");
    if (toml.find('\0') != std::string::npos)
      throw std::runtime_error("it is not UTF-8 text; save it as UTF-8");
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("cannot read the rules in " + path + ": " + error.what());
  }
  return parse_rules(toml, path);
}

}  // namespace framescope::cli
