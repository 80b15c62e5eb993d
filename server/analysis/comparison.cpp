// Compares one case: matches its passes, and finds what its runs are good evidence of.
#include <algorithm>
#include <cctype>
#include <cmath>

#include "analysis/comparison_parts.h"

namespace framescope::analysis::gate {
namespace {

constexpr double kHourS = 3600;

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

bool is_same_name(const std::optional<std::string>& given, std::string_view name) {
  return !given || std::equal(given->begin(), given->end(), name.begin(), name.end(), same_letter);
}

std::optional<PassSighting> last_sighting(std::span<const PassDigest* const> runs) {
  for (std::size_t run = runs.size(); run-- > 0;) {
    if (!runs[run]) continue;
    PassSighting sighting{*runs[run], run};
    sighting.pass.gpu.reset();
    sighting.pass.cpu.reset();
    sighting.pass.counts.clear();
    sighting.pass.programs.reset();
    return sighting;
  }
  return std::nullopt;
}

void list_passes(CaseWork& work) {
  const auto has_gpu_time = [](const PassDigest* pass) { return pass && pass->gpu; };
  for (const MatchedPass& match : work.matched) {
    PassChange& pass = work.result.passes.emplace_back();
    pass.key = match.key;
    pass.name = match.name;
    pass.base_name = match.base_name;
    pass.status = match.status;
    pass.on_gpu = std::any_of(match.base.begin(), match.base.end(), has_gpu_time) ||
                  std::any_of(match.head.begin(), match.head.end(), has_gpu_time);
    pass.base_shape = last_sighting(match.base);
    pass.head_shape = last_sighting(match.head);
    pass.programs = match.programs;
    pass.margin = work.rules.margin;
    for (const PassRule& rule : work.rules.passes) {
      if (!work.input.labels.is_in(rule.scope) || !pass.is_named_by(rule.pass)) continue;
      pass.margin = {rule.threshold.value_or(pass.margin.threshold),
                     rule.floor_ms.value_or(pass.margin.floor_ms)};
      pass.ignored = rule.ignore;
      break;
    }
  }
}

void apply_acceptances(CaseWork& work) {
  const CaseLabels& labels = work.input.labels;
  for (std::size_t index = 0; index < work.input.acceptances.size(); ++index) {
    const Accepted& accepted = work.input.acceptances[index];
    if (!is_same_name(accepted.scope.scenario, labels.scenario.value_or("")) ||
        !is_same_name(accepted.scope.device, labels.device.value_or(""))) {
      continue;
    }
    if (!accepted.pass) {
      work.accepted_whole = index;
      continue;
    }
    bool found = false;
    for (PassChange& pass : work.result.passes) {
      if (!is_same_name(accepted.pass, pass.name) && accepted.pass != pass.key) continue;
      pass.acceptance = index;
      found = true;
    }
    if (!found) {
      work.result.warnings.push_back(
          {"unmatched",
           "A regression of \"" + *accepted.pass + "\" is accepted, but there is no such pass."});
    }
  }
}

/// Checks whether the runs can be set against each other, and says where they cannot.
class Evidence {
 public:
  explicit Evidence(CaseWork& work) : work_(work), input_(work.input) {
    for (const SideRuns* side : {&input_.base, &input_.head}) {
      for (const DigestRef& run : side->digests) {
        if (run->frames != 0) used_.push_back(run.get());
      }
    }
  }

  /// Returns whether the counts can be compared.
  bool check() {
    work_.software = any_run([](const RunDigest& run) { return run.platform.software; });
    if (work_.software) {
      warn("software",
           "The renderer is software, so its GPU times are CPU time and say little of a real GPU.");
    }
    if (!check_side("base", input_.base) || !check_side("head", input_.head)) return false;
    if (input_.same_runs) {
      stop("Both sides are the same recordings.", "Give another recording or build as one side.");
      return false;
    }
    check_platform();
    check_runs();
    check_throttling("base", input_.base);
    check_throttling("head", input_.head);
    return check_loss();
  }

 private:
  [[nodiscard]] bool any_run(const auto& is_so) const {
    return std::any_of(used_.begin(), used_.end(), [&](const auto* run) { return is_so(*run); });
  }

  void warn(std::string_view kind, std::string text) {
    work_.result.warnings.push_back({kind, std::move(text)});
  }

  void stop(const std::string& cause, const char* remedy) {
    if (work_.no_times.empty()) work_.no_times = cause;
    work_.result.obstacles.push_back(cause + " " + remedy);
  }

  bool check_side(const std::string& name, const SideRuns& side) {
    const auto empty = std::count_if(side.digests.begin(), side.digests.end(),
                                     [](const DigestRef& run) { return run->frames == 0; });
    if (side.digests.empty()) {
      warn("unmatched", "The " + name + " has no run of this.");
      stop("The " + name + " has no run of this.",
           "Record one, or leave it out by narrowing the scenario or device.");
    } else if (static_cast<std::size_t>(empty) == side.digests.size()) {
      const std::vector<std::string>& regions = side.digests.back()->regions;
      stop("No frame of the " + name + " is left to compare" +
               (regions.empty() ? "" : " (its regions are " + list_text(regions) + ")") + ".",
           "Check the range of frames, the region's name and the warm-up, or record for longer.");
    } else if (empty != 0) {
      warn("other", std::to_string(empty) + " of the " + name + "'s runs had no frames to use.");
    }
    return static_cast<std::size_t>(empty) < side.digests.size();
  }

  /// Warns, and gives the sentence, unless all runs that know this agree on it.
  std::optional<std::string> differs(std::string_view kind, const std::string& what,
                                     const auto& text_of) {
    const auto values_of = [&](const SideRuns& side) {
      std::vector<std::string> values;
      for (const DigestRef& run : side.digests) {
        if (run->frames != 0) values.push_back(text_of(run->platform));
      }
      std::erase(values, "");
      std::sort(values.begin(), values.end());
      values.erase(std::unique(values.begin(), values.end()), values.end());
      return values;
    };
    const std::vector<std::string> base = values_of(input_.base);
    const std::vector<std::string> head = values_of(input_.head);
    if (base.empty() || head.empty() || (base == head && base.size() == 1)) return std::nullopt;
    warn(kind, "The " + what + " differs: " + list_text(base) + " in the base, and " +
                   list_text(head) + " in the head.");
    return work_.result.warnings.back().text;
  }

  /// A build can choose its API and its resolution, and answers for them. It cannot choose the GPU.
  void check_platform() {
    if (const auto text = differs("gpu", "GPU", [](const Platform& on) { return on.gpu; })) {
      stop(*text, "Record both sides on one GPU.");
    }
    const bool other_api =
        differs("api", "API", [](const Platform& on) { return on.api; }).has_value();
    // One driver describes itself differently to each API.
    const auto driver = differs("driver", "driver", [](const Platform& on) { return on.driver; });
    if (driver && !other_api) stop(*driver, "Record both sides with one driver.");
    differs("resolution", "resolution", [](const Platform& on) {
      return on.width == 0 ? "" : std::to_string(on.width) + "x" + std::to_string(on.height);
    });
    const auto timer = differs("timer", "way of timing the GPU", [](const Platform& on) {
      std::string name = wire::EnumNameTimerMethod(on.timer);
      if (!name.empty()) name[0] = static_cast<char>(std::tolower(name[0]));
      return name;
    });
    if (timer) {
      work_.no_gpu_times = *timer;
      work_.result.obstacles.push_back(*timer + " Record both sides with one method.");
    }
  }

  void check_runs() {
    if (any_run([](const RunDigest& run) { return !run.ended; })) {
      warn("other", "A run is still being recorded, so the result may change.");
    }
    const auto length = [](const RunDigest* run) { return run->frames + run->warmup_frames; };
    const auto [shortest, longest] = std::minmax_element(
        used_.begin(), used_.end(), [&](auto* a, auto* b) { return length(a) < length(b); });
    if (length(*longest) > 2 * length(*shortest)) {
      warn("other", "The runs have from " + std::to_string(length(*shortest)) + " to " +
                        std::to_string(length(*longest)) +
                        " frames, so they may not show the same scenes.");
    }
    const auto& base = input_.base.started_s;
    const auto& head = input_.head.started_s;
    const double gap_s = std::max(std::ranges::min(head) - std::ranges::max(base),
                                  std::ranges::min(base) - std::ranges::max(head));
    if (gap_s > 2 * kHourS && input_.history.empty()) {
      warn("other", "The sides were recorded " + decimal_text(gap_s / kHourS, 0) +
                        " hours apart, and the intervals leave out how the machine changed.");
    }
  }

  void check_throttling(const std::string& name, const SideRuns& side) {
    Throttling all;
    std::int64_t frames = 0;
    std::size_t runs = 0;
    for (const DigestRef& run : side.digests) {
      all.add(run->throttling);
      frames += run->frames;
      runs += run->throttling.throttled_frames != 0 ? 1 : 0;
    }
    if (runs == 0) return;
    const double share = static_cast<double>(all.throttled_frames) / static_cast<double>(frames);
    std::string text = "The " + name + " was throttled for " +
                       (share < 0.001 ? "under 0.1%" : percent_text(share)) + " of its frames";
    if (side.digests.size() > 1) {
      text +=
          ", in " + std::to_string(runs) + " of " + std::to_string(side.digests.size()) + " runs";
    }
    warn("throttled", text + " (" + all.causes() +
                          "), so its times may be the device's doing. Let the device cool, and "
                          "record it again.");
  }

  bool check_loss() {
    const bool has_passes =
        any_run([](const RunDigest& run) { return run.frames_without_passes < run.frames; });
    if (!has_passes) warn("other", "No run has passes, so only the frame's times are compared.");
    double worst = 0;
    for (const SideRuns* side : {&input_.base, &input_.head}) {
      for (const DigestRef& run : side->digests) {
        const std::int64_t lost = run->lost_frames + (has_passes ? run->frames_without_passes : 0);
        if (lost == 0) continue;
        worst = std::max(
            worst, static_cast<double>(lost) / static_cast<double>(run->frames + run->lost_frames));
      }
    }
    if (worst == 0) return true;
    const std::string text =
        "A run lost " + percent_text(worst) + " of its frames, or their passes.";
    warn("lost", text);
    if (worst <= work_.rules.max_lost) return true;
    stop(text, "Record it again, with full detail and a larger spool or a faster link.");
    return false;
  }

  CaseWork& work_;
  const CaseInput& input_;
  /// The runs of both sides that have frames.
  std::vector<const RunDigest*> used_;
};

std::vector<std::string> shared_regions(const CaseInput& input) {
  const auto has = [](const SideRuns& side, const std::string& region) {
    return std::any_of(side.digests.begin(), side.digests.end(), [&](const DigestRef& run) {
      return std::find(run->regions.begin(), run->regions.end(), region) != run->regions.end();
    });
  };
  if (input.head.digests.empty()) return {};
  std::vector<std::string> regions = input.head.digests.back()->regions;
  std::erase_if(regions, [&](const std::string& region) { return !has(input.base, region); });
  return regions;
}

}  // namespace

bool matches_pattern(const std::optional<std::string>& pattern, std::string_view text) {
  if (!pattern) return true;
  std::size_t at = 0;
  // Where to try again if the last * has to take one more letter.
  std::optional<std::pair<std::size_t, std::size_t>> retry;
  for (std::size_t read = 0; read < text.size();) {
    if (at < pattern->size() && (*pattern)[at] == '*') {
      retry = {++at, read};
    } else if (at < pattern->size() && same_letter((*pattern)[at], text[read])) {
      ++at;
      ++read;
    } else if (retry) {
      at = retry->first;
      read = ++retry->second;
    } else {
      return false;
    }
  }
  return pattern->find_first_not_of('*', at) == std::string::npos;
}

CaseResult compare_case(const CaseInput& input, const GateRules& rules) {
  CaseWork work{input,
                rules,
                match_runs(input.base.digests, input.head.digests, input.renames, input.history),
                {}};
  work.result.labels = input.labels;
  work.result.regions = shared_regions(input);
  list_passes(work);
  list_counts(work);
  apply_acceptances(work);
  const bool comparable = Evidence(work).check();
  judge_times(work);

  const bool no_noise = work.result.noise == NoiseSource::kNone;
  if (no_noise && work.no_times.empty()) {
    work.result.lacks_only_noise = work.result.obstacles.empty();
    work.result.obstacles.emplace_back(
        "With one run a side and no history, nothing says how much runs differ, so only counts and "
        "budgets were gated. Record at least 3 runs a side.");
  }
  if (comparable && (rules.count_threshold || !work.result.obstacles.empty())) gate_counts(work);
  check_budgets(work);
  return std::move(work.result);
}

}  // namespace framescope::analysis::gate
