// A message leads with the pass that moved most, since the frame's own step only follows from it.
#include "api/step_news.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "api/json.h"

namespace framescope::api {
namespace {

/// Chat services read these three as markup in `text`, and show them as themselves when escaped.
std::string chat_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    escaped += letter == '&'   ? "&amp;"
               : letter == '<' ? "&lt;"
               : letter == '>' ? "&gt;"
                               : std::string(1, letter);
  }
  return escaped;
}

std::string step_amount(double value, analysis::Unit unit) {
  char text[400];
  if (unit == analysis::Unit::kBytes) {
    std::snprintf(text, sizeof text, "%.1f MiB", value / (1 << 20));
  } else {
    std::snprintf(text, sizeof text, unit == analysis::Unit::kCount ? "%.0f" : "%.2f ms", value);
  }
  return text;
}

std::string step_sentence(const storage::SeriesRow& series, const std::string& build,
                          const std::vector<SubjectStep>& steps) {
  const SubjectStep& lead = steps[0];
  std::string text = series.app;
  std::string labels;
  for (const std::string* label : {&series.branch, &series.scenario, &series.device}) {
    if (!label->empty()) labels += (labels.empty() ? "" : ", ") + *label;
  }
  if (!labels.empty()) text += " (" + labels + ")";
  text += ": " + lead.metric.name + (lead.pass_key.empty() ? "" : " of " + lead.pass_name) +
          (lead.step.after > lead.step.before ? " rose" : " fell");
  if (const auto change = lead.step.change()) {
    text += " " + std::to_string(std::llround(std::abs(*change) * 100)) + "%";
  }
  text += " at build " + build + ", from " + step_amount(lead.step.before, lead.metric.unit) +
          " to " + step_amount(lead.step.after, lead.metric.unit);
  if (steps.size() == 1) return text + ".";
  return text + ", with " + std::to_string(steps.size() - 1) +
         (steps.size() == 2 ? " other step." : " other steps.");
}

}  // namespace

std::string SubjectStep::subject() const {
  return (step.after > step.before ? "+" : "-") + metric.id + " " + pass_key;
}

std::map<std::size_t, std::vector<SubjectStep>> recent_steps(
    const live::SeriesBuilds& found, std::span<const analysis::Rename> renames) {
  std::map<std::size_t, std::vector<SubjectStep>> steps;
  if (found.runs.empty()) return steps;
  const auto look = [&](std::string_view id, const analysis::PassDigest* pass) {
    const analysis::TrendMetric metric = analysis::find_trend_metric(id).value();
    std::vector<std::string> keys;
    if (pass) keys = analysis::keys_of_pass(found.runs, pass->key, renames);
    const auto values = analysis::trend_of(found.runs, metric, pass ? &keys : nullptr);
    for (std::size_t index = values.size() - std::min(values.size(), kNewsBuilds);
         index < values.size(); ++index) {
      if (!values[index].step) continue;
      steps[index].push_back(
          {metric, pass ? pass->key : "", pass ? pass->name : "", *values[index].step});
    }
  };
  for (const std::string_view id : {"frame_ms", "gpu_ms", "cpu_ms", "draws", "memory_bytes"}) {
    look(id, nullptr);
  }
  for (const analysis::PassDigest& pass : found.runs.back().back()->passes) {
    look(pass.gpu ? "gpu_ms" : "cpu_ms", &pass);
  }
  return steps;
}

std::string step_message(const storage::SeriesRow& series, const live::SeriesBuilds& found,
                         std::size_t index, std::vector<SubjectStep> steps, const std::string& id,
                         const std::string& base_url) {
  std::ranges::stable_sort(steps, std::greater(), [](const SubjectStep& each) {
    return each.pass_key.empty() ? 0 : std::abs(each.step.after - each.step.before);
  });
  const live::TrendBuild& build = found.builds[index];
  const std::string& base = found.builds[steps[0].step.base].build;
  const std::string link =
      base_url + live::comparison_path(series, base, build.build, steps[0].pass_key);
  const auto given = [](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
  };
  Json json;
  json.object([&] {
    json.field("event", "step")
        .field("id", id)
        .field("text", chat_text(step_sentence(series, build.build, steps) + " " + link))
        .field("link", link)
        .field("app", series.app)
        .field("branch", given(series.branch))
        .field("scenario", given(series.scenario))
        .field("device", given(series.device))
        .field("stream", series.stream)
        .field("build", build.build)
        .field("commit", build.commit)
        .field("base_build", base);
    json.key("steps").objects(steps, [&](const SubjectStep& each) {
      json.field("metric", each.metric.id)
          .field("pass", given(each.pass_name))
          .field("key", given(each.pass_key))
          .field("before", rounded(each.step.before))
          .field("after", rounded(each.step.after))
          .field("change", rounded(each.step.change()));
    });
  });
  return json.take();
}

}  // namespace framescope::api
