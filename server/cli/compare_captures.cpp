// `compare` of two captures: which passes and draws differ, and how the first of them does.
#include <algorithm>

#include "cli/compare.h"
#include "cli/json_fields.h"

namespace framescope::cli {
namespace {

constexpr std::size_t kMostDrawsListed = 40;
constexpr std::size_t kMostEntriesListed = 20;
constexpr std::size_t kMostNumbersShown = 16;

struct PassTimes {
  const json::value* pass;
  std::optional<double> base_ms;
  std::optional<double> head_ms;

  [[nodiscard]] double slowdown_ms() const {
    const std::string status = text(field(*pass, "status"));
    if (status != "added" && status != "removed" && !(base_ms && head_ms)) return 0;
    return head_ms.value_or(0) - base_ms.value_or(0);
  }
};

/// Each pass's typical GPU time in the frames before the capture.
std::vector<std::optional<double>> typical_times(Connection& connection, const std::string& id) {
  const json::value document = parse(capture_content(connection, id, "document"));
  std::vector<std::optional<double>> times;
  for (const json::value& pass : items(field(field(document, "capture"), "history"))) {
    const double nanoseconds = number(field(pass, "gpu_ns")).value_or(-1);
    times.push_back(nanoseconds < 0 ? std::nullopt : std::optional(nanoseconds / 1e6));
  }
  return times;
}

std::vector<PassTimes> timed_passes(Connection& connection, const json::value& diff) {
  const auto base = typical_times(connection, text(field(field(diff, "base"), "id")));
  const auto head = typical_times(connection, text(field(field(diff, "head"), "id")));
  const auto at = [](const auto& times, const json::value& index) {
    const auto place = static_cast<std::size_t>(number(index).value_or(1e9));
    return place < times.size() ? times[place] : std::nullopt;
  };
  std::vector<PassTimes> passes;
  for (const json::value& pass : items(field(diff, "passes"))) {
    passes.push_back({&pass, at(base, field(pass, "base")), at(head, field(pass, "head"))});
  }
  return passes;
}

/// Nothing differs, and all that its draws were given could be compared.
bool is_known_same(const json::value& pass) {
  for (const json::value& draw : items(field(pass, "draws"))) {
    for (const json::value& facet : items(field(draw, "unknown"))) {
      if (text(facet) != "picture") return false;
    }
  }
  return text(field(pass, "status")) == "same";
}

std::string passes_json(std::vector<PassTimes> passes) {
  std::stable_sort(passes.begin(), passes.end(), [](const PassTimes& a, const PassTimes& b) {
    return a.slowdown_ms() > b.slowdown_ms();
  });
  const auto or_null = [](std::optional<double> value) { return value ? fixed(value, 4) : "null"; };
  Words objects;
  for (const auto& [pass, base_ms, head_ms] : passes) {
    const std::string status = text(field(*pass, "status"));
    objects.push_back(
        "{\"name\":" + json::serialize(field(*pass, "name")) + ",\"status\":" +
        json_string(status == "added" || status == "removed" ? status : "matched") +
        ",\"verdict\":" + json_string(is_known_same(*pass) ? "no-change" : "inconclusive") +
        ",\"base_ms\":" + or_null(base_ms) + ",\"head_ms\":" + or_null(head_ms) +
        ",\"change\":" + (base_ms > 0 && head_ms ? or_null(*head_ms / *base_ms - 1) : "null") +
        ",\"interval\":null}");
  }
  return json_array(objects);
}

std::string capture_side(const json::value& side) {
  const auto with = [&](const char* key) {
    return field(side, key).is_string() ? key + (" " + text(field(side, key))) : "";
  };
  return listed({"capture " + text(field(side, "id")), with("build"),
                 "frame " + fixed(number(field(side, "frame")), 0)},
                ", ");
}

std::string tally(const json::value& counts) {
  Words parts;
  for (const char* status : {"changed", "added", "removed", "moved", "same"}) {
    if (const auto count = number(field(counts, status)); count > 0)
      parts.push_back(counted(count) + " " + status);
  }
  return parts.empty() ? "none" : listed(parts, ", ");
}

Report::Section draw_section(Connection& connection, const std::string& route,
                             const json::value& draw) {
  const json::value facets = parse(connection.get(
      with_query(route + "/draws", {{"base", fixed(number(field(draw, "base")), 0)},
                                    {"head", fixed(number(field(draw, "head")), 0)}})));
  Report::Table table{{{"What"}, {"Name"}, {"Base"}, {"Head"}, {"Note"}}, {}};
  double left_out = 0;
  for (const char* facet : {"shaders", "uniforms", "state", "inputs", "geometry"}) {
    for (const json::value& entry : items(field(field(facets, facet), "entries"))) {
      if (text(field(entry, "likeness")) != "differs" || is_true(field(entry, "unused"))) continue;
      if (table.lines.size() == kMostEntriesListed) {
        ++left_out;
        continue;
      }
      const json::array& elements = items(field(entry, "elements"));
      const auto first = elements.empty() ? std::nullopt : number(elements[0]);
      const std::string base = entry_value(field(entry, "base"));
      const std::string head = entry_value(field(entry, "head"));
      table.lines.push_back(
          {{text(field(entry, "group"), facet),
            text(field(entry, "name")) + (first > 0 ? "[" + fixed(first, 0) + "]" : ""), base, head,
            base == head ? "its content differs" : ""}});
    }
  }
  return {"How " + text(field(draw, "name")) + " differs",
          left_out > 0 ? Words{"The dashboard has " + several(left_out, "more difference") + "."}
                       : Words{},
          {table}};
}

/// The draw that first changes the picture, or else the first that differs in itself. Null if no
/// such draw is on both sides.
const json::value* draw_to_explain(const json::value& diff) {
  const auto is_fit = [](const json::value& draw) {
    return is_true(field(draw, "own")) && !items(field(draw, "differs")).empty() &&
           field(draw, "base").is_number() && field(draw, "head").is_number();
  };
  const json::value* chosen = nullptr;
  for (const json::value& pass : items(field(diff, "passes"))) {
    for (const json::value& draw : items(field(pass, "draws"))) {
      if (is_fit(draw) && text(field(draw, "origin")) == "here") return &draw;
      if (is_fit(draw) && chosen == nullptr) chosen = &draw;
    }
  }
  return chosen;
}

Report::Section alignment_section(const std::vector<PassTimes>& passes) {
  Report::Table by_pass{
      {{"Pass"}, {"Status"}, {"Picture"}, {"Base", Column::kRight}, {"Head", Column::kRight}}, {}};
  Report::Table by_draw{{{"Draw"}, {"Pass"}, {"Status"}, {"Differs in"}}, {}};
  double own = 0;
  for (const auto& [pass, base_ms, head_ms] : passes) {
    const std::string name = text(field(*pass, "name"));
    const std::string status = text(field(*pass, "status"));
    const auto time = [](std::optional<double> ms) { return ms ? fixed(ms, 3) + " ms" : kUnknown; };
    const json::array& draws = items(field(*pass, "draws"));
    const bool inherits =
        status == "changed" && !is_true(field(*pass, "moved")) &&
        std::none_of(draws.begin(), draws.end(), [](const json::value& draw) {
          return is_true(field(draw, "own")) || text(field(draw, "origin")) == "here";
        });
    by_pass.lines.push_back(
        {{name,
          is_true(field(*pass, "moved")) ? "moved"
          : inherits                     ? "same draws"
                                         : status,
          text(field(*pass, "picture")), status == "added" ? kNone : time(base_ms),
          status == "removed" ? kNone : time(head_ms)},
         status == "same" || inherits ? Report::Line::kQuiet : Report::Line::kNotable});
    for (const json::value& draw : draws) {
      const std::string moved = text(field(draw, "moved"), "");
      if (!is_true(field(draw, "own")) || moved == "from") continue;
      ++own;
      if (by_draw.lines.size() == kMostDrawsListed) continue;
      by_draw.lines.push_back(
          {{text(field(draw, "name")), name, moved.empty() ? text(field(draw, "status")) : "moved",
            joined(field(draw, "differs"), ", ")}});
    }
  }
  Words sentences = {"Times are typical of the frames before each capture, and are not judged."};
  if (own > kMostDrawsListed) {
    sentences.push_back("Of " + several(own, "draw") +
                        " that differ in themselves, these are the first.");
  }
  return {own > 0 ? "The draws that differ in themselves, and the passes" : "The passes",
          sentences,
          {by_draw, by_pass}};
}

}  // namespace

std::string entry_value(const json::value& side) {
  if (!side.is_object()) return kNone;
  const json::array& elements = items(field(field(side, "values"), "numbers"));
  if (elements.empty() || !elements[0].is_array()) return text(field(side, "text"));
  Words numbers;
  for (const json::value& each : items(elements[0])) {
    if (numbers.size() == kMostNumbersShown) break;
    std::array<char, 32> digits{};
    std::snprintf(digits.data(), digits.size(), "%.6g", number(each).value_or(0));
    numbers.push_back(text(each, digits.data()));
  }
  return listed(numbers, ", ");
}

Compared compare_captures(Connection& connection, const std::string& base,
                          const std::string& head) {
  const std::string source = capture_content(connection, base, ("diff/" + head).c_str());
  const json::value diff = parse(source);
  const std::vector<PassTimes> passes = timed_passes(connection, diff);

  Report report;
  bool alike_devices = true;
  for (const json::value& warning : items(field(diff, "warnings"))) {
    report.warnings.push_back(text(field(warning, "text")));
    const std::string kind = text(field(warning, "kind"));
    alike_devices = alike_devices && kind != "device" && kind != "driver" && kind != "api";
  }
  const auto all = [&](auto holds) {
    return std::all_of(passes.begin(), passes.end(),
                       [&](const PassTimes& each) { return holds(*each.pass); });
  };
  const bool same =
      all([](const json::value& pass) { return text(field(pass, "status")) == "same"; });
  report.verdict =
      alike_devices && !passes.empty() && all(is_known_same) ? "no-change" : "inconclusive";
  report.headline = same ? "Same" : "Different";
  report.summary =
      text(field(field(diff, "first"), "text"), same ? "no pass or draw is known to differ"
                                                     : "draws differ, but no picture is known to");
  report.facts = {{"Base", capture_side(field(diff, "base"))},
                  {"Head", capture_side(field(diff, "head"))},
                  {"Passes", tally(field(field(diff, "counts"), "passes"))},
                  {"Steps", tally(field(field(diff, "counts"), "draws"))}};
  if (const json::value* draw = draw_to_explain(diff)) {
    report.cases.push_back(draw_section(connection, "captures/" + base + "/diff/" + head, *draw));
  }
  report.cases.push_back(alignment_section(passes));
  if (report.verdict == "inconclusive") {
    report.needs.emplace_back(
        "One frame cannot show whether the head is slower: for that, compare recordings or "
        "builds.");
  }
  report.link = connection.endpoint().address.url() + "/diff/" + base + "/" + head;
  std::string printed = "{\"verdict\":" + json_string(report.verdict) +
                        ",\"summary\":" + json_string(report.summary) +
                        ",\"url\":" + json_string(report.link) +
                        ",\"passes\":" + passes_json(passes) + ",\"diff\":" + source + "}";
  return {std::move(report), std::move(printed)};
}

}  // namespace framescope::cli
