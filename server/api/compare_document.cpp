// The JSON of a comparison.
#include <numeric>

#include "api/compare.h"
#include "api/documents.h"
#include "ingest/transfer.h"

namespace framescope::api {
namespace {

using gate::Verdict;

std::string_view verdict_name(Verdict verdict) {
  constexpr std::string_view kVerdicts[] = {"no-change", "improvement", "inconclusive",
                                            "regression"};
  return kVerdicts[static_cast<std::size_t>(verdict)];
}

std::string_view compared_unit(analysis::Unit unit) {
  if (unit == analysis::Unit::kMilliseconds) return "ms";
  return unit == analysis::Unit::kBytes ? "bytes" : "count";
}

void write_compare_warnings(Json& json, const std::vector<gate::Warning>& warnings) {
  json.key("warnings").objects(warnings, [&](const gate::Warning& warning) {
    json.field("kind", warning.kind).field("text", warning.text);
  });
}

void write_compared_side(Json& json, const live::Side& side) {
  json.object([&] {
    json.field("asked", side.asked)
        .field("build", side.build)
        .field("branch", side.branch)
        .field("commit", side.commit);
    json.key("recordings").array(side.recordings, [&](const auto& row) {
      json.value(row.labels.id);
    });
  });
}

class CaseWriter {
 public:
  /// `place` is the case's in the document, and `index` its place in the comparison.
  CaseWriter(Json& json, const Comparison& comparison, std::size_t place, std::size_t index)
      : json_(json),
        comparison_(comparison),
        result_(comparison.cases[index]),
        sources_(comparison.sources[index]),
        place_(place) {}

  void write_fields() {
    constexpr std::string_view kNoiseSources[] = {"runs", "history", "none"};
    json_.field("app", result_.labels.app)
        .field("scenario", result_.labels.scenario)
        .field("device", result_.labels.device)
        .field("stream", result_.labels.stream)
        .field("verdict", verdict_name(result_.verdict))
        .field("needs", result_.needs)
        .field("noise", kNoiseSources[static_cast<std::size_t>(result_.noise)])
        .field("regions", result_.regions);
    write_compare_warnings(json_, result_.warnings);
    write_runs("base", sources_.base);
    write_runs("head", sources_.head);
    json_.key("frame").objects(result_.frame, [&](const gate::TimeChange& time) {
      const gate::FrameFigure& kind = gate::kFrameFigures[&time - result_.frame.data()];
      json_.field("id", kind.id).field("name", kind.name);
      write_time_fields(time);
    });
    write_counts(result_.counts);
    json_.key("budgets").objects(result_.budgets, [&](const gate::BudgetResult& budget) {
      json_.field("metric", comparison_.request.rules.budgets[budget.rule].metric)
          .field("pass", budget.pass)
          .field("unit", compared_unit(budget.unit))
          .field("max", budget.max)
          .field("value", rounded(budget.value))
          .field("state", !budget.value       ? "unknown"
                          : budget.exceeded() ? "exceeded"
                                              : "met");
    });
    json_.key("passes").objects(result_.passes, [&](const auto& pass) { write_pass_fields(pass); });
  }

  void write_pass_fields(const gate::PassChange& pass) {
    constexpr std::string_view kPassStates[] = {"matched", "added", "removed"};
    constexpr std::string_view kProgramStates[] = {"edited", "added", "removed"};
    json_.field("name", pass.name)
        .field("key", pass.key)
        .field("base_name", pass.base_name)
        .field("status", kPassStates[static_cast<std::size_t>(pass.status)])
        .field("case", place_)
        .field("scenario", result_.labels.scenario)
        .field("device", result_.labels.device)
        .field("clock", pass.on_gpu ? "gpu" : "cpu");
    write_time_fields(pass);
    write_shape("base_shape", pass.base_shape, sources_.base);
    write_shape("head_shape", pass.head_shape, sources_.head);
    write_counts(pass.counts);
    json_.key("programs").objects(pass.programs, [&](const analysis::ProgramChange& program) {
      json_.field("name", program.name)
          .field("status", kProgramStates[static_cast<std::size_t>(program.status)]);
    });
  }

 private:
  template <class T>
  void write_object(std::string_view name, const std::optional<T>& value, const auto& write) {
    json_.key(name);
    value ? json_.object([&] { write(*value); }) : json_.value(std::nullopt);
  }

  void write_rounded(std::string_view name, const auto& numbers) {
    json_.key(name).array(numbers, [&](const auto& number) { json_.value(rounded(number)); });
  }

  void write_runs(std::string_view side, const std::vector<ComparedRun>& runs) {
    json_.key(side).objects(runs, [&](const ComparedRun& run) {
      json_.field("recording", run.recording)
          .field("stream", std::to_string(run.stream))
          .field("frames", run.digest.frames)
          .field("first_frame", if_any(run.digest.first_frame))
          .field("last_frame", if_any(run.digest.last_frame))
          .field("warmup_frames", run.digest.warmup_frames)
          .field("lost_frames", run.digest.lost_frames)
          .field("timer", name_of(run.digest.platform.timer))
          .field("captures", run.captures);
    });
  }

  void write_accepted(gate::AcceptedBy accepted) {
    write_object("accepted", accepted, [&](std::size_t index) {
      write_acceptance_fields(json_, sources_.acceptances[index]);
    });
  }

  void write_stats(std::string_view name, const std::optional<gate::TimeStats>& known) {
    write_object(name, known, [&](const gate::TimeStats& stats) {
      write_rounded("runs", stats.runs);
      json_.field("p50", rounded(stats.p50))
          .field("p95", rounded(stats.p95))
          .field("p99", rounded(stats.p99));
      if (!stats.distribution.empty()) write_rounded("distribution", stats.distribution);
    });
  }

  void write_interval(std::string_view name, const std::optional<gate::Bounds>& ms,
                      std::optional<double> whole_ms) {
    if (ms && whole_ms) {
      write_rounded(name, std::array{ms->low / *whole_ms, ms->high / *whole_ms});
    } else {
      json_.field(name, std::nullopt);
    }
  }

  void write_time_fields(const gate::TimeChange& time) {
    const auto fraction = [&](std::optional<double> ms) {
      return ms && time.whole_ms ? rounded(*ms / *time.whole_ms) : std::nullopt;
    };
    json_.field("verdict", verdict_name(time.verdict))
        .field("reason", time.reason)
        .field("gated", time.gated)
        .field("statistic", time.by_median ? "median" : "mean")
        .field("base_ms", rounded(time.base_ms))
        .field("head_ms", rounded(time.head_ms))
        .field("change", fraction(time.change_ms))
        .field("change_ms", rounded(time.change_ms))
        .field("threshold", fraction(time.margin_ms))
        .field("runs_needed", time.runs_needed);
    write_interval("interval", time.interval_ms, time.whole_ms);
    write_interval("interval_ms", time.interval_ms, 1);
    write_accepted(time.accepted);
    write_stats("base_stats", time.base_stats);
    write_stats("head_stats", time.head_stats);
  }

  void write_shape(std::string_view name, const std::optional<gate::PassSighting>& seen,
                   const std::vector<ComparedRun>& runs) {
    write_object(name, seen, [&](const gate::PassSighting& sighting) {
      const analysis::PassDigest& pass = sighting.pass;
      json_.field("kind", name_of(pass.traits.kind))
          .field("target", pass.target)
          .field("width", pass.width)
          .field("height", pass.height)
          .field("members", pass.members)
          .field("places", pass.places)
          .field("share", rounded(pass.share));
      write_object("sample", if_any(pass.sample_frame), [&](analysis::FrameNumber frame) {
        json_.field("recording", runs[sighting.run].recording)
            .field("stream", std::to_string(runs[sighting.run].stream))
            .field("frame", frame)
            .field("pass", std::to_string(static_cast<std::uint32_t>(pass.sample_id)));
      });
    });
  }

  void write_counts(const std::vector<gate::CountChange>& counts) {
    json_.key("counts").objects(counts, [&](const gate::CountChange& count) {
      json_.field("id", count.kind.id)
          .field("name", count.kind.name)
          .field("unit", compared_unit(count.kind.unit))
          .field("base", count.base)
          .field("head", count.head)
          .field("estimate", count.kind.estimate)
          .field("verdict",
                 count.verdict ? std::optional(verdict_name(*count.verdict)) : std::nullopt);
      write_accepted(count.accepted);
    });
  }

  Json& json_;
  const Comparison& comparison_;
  const gate::CaseResult& result_;
  const CaseSources& sources_;
  std::size_t place_;
};

struct RankedPass {
  const gate::PassChange* pass;
  std::size_t place;
};

/// A slowdown that is shown goes before a larger one that may be noise.
std::vector<RankedPass> ranked_passes(const Comparison& comparison,
                                      const std::vector<std::size_t>& order) {
  const auto has_frames = [](const std::vector<ComparedRun>& runs) {
    return std::any_of(runs.begin(), runs.end(),
                       [](const auto& run) { return run.digest.frames != 0; });
  };
  std::vector<RankedPass> passes;
  for (std::size_t place = 0; place < order.size(); ++place) {
    const CaseSources& sources = comparison.sources[order[place]];
    // Against nothing, every pass would be listed as added or removed.
    if (!has_frames(sources.base) || !has_frames(sources.head)) continue;
    for (const auto& pass : comparison.cases[order[place]].passes) passes.push_back({&pass, place});
  }
  const auto rank = [](const RankedPass& each) {
    return std::pair(each.pass->verdict == Verdict::kRegression, each.pass->change_ms);
  };
  std::stable_sort(passes.begin(), passes.end(),
                   [&](const RankedPass& a, const RankedPass& b) { return rank(a) > rank(b); });
  return passes;
}

}  // namespace

void write_acceptance_fields(Json& json, const storage::AcceptanceRow& acceptance) {
  json.field("id", std::to_string(acceptance.id))
      .field("app", acceptance.app)
      .field("build", acceptance.build)
      .field("pass", acceptance.pass)
      .field("scenario", acceptance.scenario)
      .field("device", acceptance.device)
      .field("reason", acceptance.reason)
      .field("by", acceptance.author)
      .field("at", ingest::iso_8601(acceptance.unix_ns));
}

void write_comparison(Json& json, const Comparison& comparison) {
  std::vector<std::size_t> order(comparison.cases.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::pair<Verdict, double>> badness;
  for (const gate::CaseResult& result : comparison.cases) {
    double& worst_ms = badness.emplace_back(result.verdict, 0).second;
    for (const gate::PassChange& pass : result.passes) {
      if (pass.counts_as(Verdict::kRegression))
        worst_ms = std::max(worst_ms, pass.change_ms.value_or(0));
    }
  }
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return badness[a] > badness[b]; });
  const auto writer = [&](std::size_t place) {
    return CaseWriter(json, comparison, place, order[place]);
  };
  json.object([&] {
    json.field("verdict", verdict_name(comparison.conclusion.verdict))
        .field("summary", comparison.conclusion.summary)
        .field("needs", comparison.conclusion.needs)
        .field("link", compare_link(comparison.request, comparison.sides))
        .field("threshold", comparison.request.rules.margin.threshold)
        .field("floor_ms", comparison.request.rules.margin.floor_ms)
        .field("confidence", gate::kConfidence);
    write_compared_side(json.key("base"), comparison.sides.base);
    write_compared_side(json.key("head"), comparison.sides.head);
    write_compare_warnings(json, comparison.conclusion.warnings);
    json.key("passes").objects(ranked_passes(comparison, order), [&](const RankedPass& each) {
      writer(each.place).write_pass_fields(*each.pass);
    });
    json.key("cases").objects(
        order, [&](const std::size_t& index) { writer(&index - order.data()).write_fields(); });
  });
}

}  // namespace framescope::api
