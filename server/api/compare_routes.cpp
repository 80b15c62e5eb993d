// Gathers what a comparison needs from the archive, and keeps the acceptances.
#include <algorithm>

#include "api/body.h"
#include "api/compare.h"
#include "api/route.h"
#include "api/service.h"
#include "storage/captures.h"

namespace framescope::api {
namespace {

constexpr std::int64_t kMaxAcceptancesOfBuild = 1000;
constexpr std::size_t kMaxReasonBytes = 4000;

double seconds_of(std::int64_t unix_ns) { return static_cast<double>(unix_ns) / 1e9; }

/// A run cannot be evidence against itself, so one on both sides stays on the side with fewer.
/// Returns whether the sides are the same runs, and so have been left as they were.
bool separate_sides(live::CaseRuns& runs, std::vector<gate::Warning>& warnings) {
  const bool from_base = runs.base.size() >= runs.head.size();
  std::vector<live::StreamRef>& larger = from_base ? runs.base : runs.head;
  const std::vector<live::StreamRef>& smaller = from_base ? runs.head : runs.base;
  const auto on_both = [&](const live::StreamRef& run) {
    return std::any_of(smaller.begin(), smaller.end(), [&](const live::StreamRef& other) {
      return other.recording.key == run.recording.key;
    });
  };
  if (std::all_of(larger.begin(), larger.end(), on_both)) return true;
  if (std::erase_if(larger, on_both) != 0) {
    warnings.push_back({"other", std::string("Runs that both sides name were left out of the ") +
                                     (from_base ? "base." : "head.")});
  }
  return false;
}

/// A recording that has no build stands for one, by its id.
std::string build_or_id(const storage::RecordingRow& recording) {
  return recording.labels.build.value_or(recording.labels.id);
}

bool is_one_recording(const live::Side& side) {
  return side.recordings.size() == 1 &&
         (side.asked == "latest" || side.asked == side.recordings[0].labels.id);
}

class Comparer {
 public:
  Comparer(Service& service, CompareRequest request) : service_(service) {
    comparison_.request = std::move(request);
    comparison_.sides = live::resolve_sides(*service.archive.reader(), comparison_.request.sides);
  }

  Comparison compare() && {
    live::Sides& sides = comparison_.sides;
    const auto paired = [](const live::CaseRuns& runs) {
      return !runs.base.empty() && !runs.head.empty();
    };
    paired_cases_ = std::count_if(sides.cases.begin(), sides.cases.end(), paired);
    // Whoever names one recording as the head is not asking about the base's other scenarios.
    const bool one_head = is_one_recording(sides.head);
    for (live::CaseRuns& runs : sides.cases) {
      const bool elsewhere = one_head && runs.head.empty() && paired_cases_ != 0 &&
                             std::none_of(runs.base.begin(), runs.base.end(), [&](const auto& run) {
                               const storage::Labels& head = sides.head.recordings[0].labels;
                               return run.recording.labels.scenario == head.scenario &&
                                      run.recording.labels.device == head.device;
                             });
      if (!elsewhere) compare_runs(runs);
    }
    const live::SidesQuery& asked = comparison_.request.sides;
    comparison_.conclusion =
        gate::conclude(comparison_.cases, comparison_.request.rules, obstacles(),
                       one_head || asked.scenario || asked.device);
    for (const std::string& text : sides.warnings) {
      comparison_.conclusion.warnings.push_back({"other", text});
    }
    for (const live::CaseRuns& runs : sides.cases) warn_if_alone(runs);
    return std::move(comparison_);
  }

 private:
  [[nodiscard]] std::vector<std::string> obstacles() const {
    const live::Sides& sides = comparison_.sides;
    if (sides.head.recordings.empty()) {
      return {"The head, " + sides.head.asked +
              ", has no recordings. Record it, or check its name, app, scenario and device."};
    }
    if (sides.base.recordings.empty()) {
      return {
          sides.base.asked == "baseline"
              ? "There is no baseline. Mark a recording of this app as one."
              : "The base, " + sides.base.asked.substr(0, 200) +
                    ", has no recordings. Record it, or check its name, app, scenario and device."};
    }
    if (paired_cases_ != 0 || sides.cases.empty()) return {};
    return {
        "The sides have no app, scenario and device in common. Record both with the same ones."};
  }

  void warn_if_alone(const live::CaseRuns& runs) {
    const live::Sides& sides = comparison_.sides;
    if (sides.base.recordings.empty() || sides.head.recordings.empty()) return;
    if (!runs.base.empty() && !runs.head.empty()) return;
    comparison_.conclusion.warnings.push_back(
        {"unmatched", std::string("Only the ") + (runs.base.empty() ? "head" : "base") + " has " +
                          gate::case_text({runs.app, runs.scenario, runs.device, {}}) +
                          ", stream " + runs.stream + "."});
  }

  void load(const std::vector<live::StreamRef>& runs, gate::SideRuns& side,
            std::vector<ComparedRun>& compared) {
    for (const live::StreamRef& run : runs) {
      const storage::Labels& labels = run.recording.labels;
      side.digests.push_back(service_.digests.of(run, comparison_.request.selection));
      side.started_s.push_back(seconds_of(labels.started_unix_ns));
      compared.push_back({labels.id, run.stream.id, *side.digests.back(),
                          storage::capture_ids_of(*service_.archive.reader(), labels.id)});
      compared.back().digest.passes = std::vector<analysis::PassDigest>();
    }
  }

  void load_history(const live::CaseRuns& runs, gate::CaseInput& input) {
    const analysis::Platform& now = input.head.digests.back()->platform;
    const std::vector<live::PastBuild> builds = service_.digests.history(runs, now.timer);
    for (std::size_t build = 0; build < builds.size(); ++build) {
      for (std::size_t run = 0; run < builds[build].runs.size(); ++run) {
        const analysis::DigestRef& digest = builds[build].runs[run];
        if (digest->frames == 0 || digest->platform.gpu != now.gpu) continue;
        input.history.push_back(digest);
        input.past.push_back({build, seconds_of(builds[build].started_unix_ns[run])});
      }
    }
  }

  /// A baseline or a commit may span builds, and then no one build's acceptances are the head's.
  std::vector<storage::AcceptanceRow> acceptances_of(const live::CaseRuns& runs) {
    if (runs.head.empty()) return {};
    const std::string build = build_or_id(runs.head[0].recording);
    const auto of_build = [&](const auto& run) { return build_or_id(run.recording) == build; };
    if (!std::all_of(runs.head.begin(), runs.head.end(), of_build)) return {};
    return storage::list_acceptances(*service_.archive.reader(), {.app = runs.app, .build = build});
  }

  void compare_runs(live::CaseRuns& runs) {
    const gate::GateRules& rules = comparison_.request.rules;
    gate::CaseInput input;
    std::vector<gate::Warning> warnings;
    input.labels = {runs.app, runs.scenario, runs.device, runs.stream};
    input.same_runs = separate_sides(runs, warnings);
    input.cases = std::max<std::size_t>(paired_cases_, 1);
    input.detail = comparison_.request.detail;
    input.renames = service_.digests.renames(runs.app);
    input.renames.insert(input.renames.end(), rules.renames.begin(), rules.renames.end());

    CaseSources& sources = comparison_.sources.emplace_back();
    load(runs.base, input.base, sources.base);
    load(runs.head, input.head, sources.head);
    if (std::min(runs.base.size(), runs.head.size()) == 1) load_history(runs, input);
    sources.acceptances = acceptances_of(runs);
    for (const storage::AcceptanceRow& row : sources.acceptances) {
      input.acceptances.push_back({row.pass, {row.scenario, row.device}});
    }
    gate::CaseResult& result = comparison_.cases.emplace_back(compare_case(input, rules));
    result.warnings.insert(result.warnings.end(), warnings.begin(), warnings.end());
  }

  Service& service_;
  Comparison comparison_;
  std::size_t paired_cases_ = 0;
};

void get_comparison(Service& service, const Request& request, Json& json) try {
  write_comparison(json, Comparer(service, read_compare_request(request)).compare());
} catch (const live::Unanswerable& error) {
  throw HttpError(400, error.what());
}

void get_acceptances(Service& service, const Request& request, Json& json) {
  const Page page = page_of(request);
  json.objects(storage::list_acceptances(*service.archive.reader(), {{},
                                                                     request.text("app"),
                                                                     request.text("build"),
                                                                     request.caller.apps,
                                                                     page.limit,
                                                                     page.offset}),
               [&](const auto& each) { write_acceptance_fields(json, each); });
}

void check_acceptable(storage::Database& database, const storage::AcceptanceRow& acceptance,
                      const Caller& caller) {
  if (!caller.sees(acceptance.app)) {
    throw HttpError(403, "this token is not for the app " + quote(acceptance.app));
  }
  const auto by_id = storage::find_recording(database, acceptance.build);
  const bool known =
      (by_id && by_id->labels.app == acceptance.app && !by_id->labels.build) ||
      !storage::list_recordings(database, {acceptance.app, acceptance.build, 1}).empty();
  if (!known) {
    throw HttpError(
        404, "the app " + quote(acceptance.app) + " has no build " + quote(acceptance.build));
  }
  const storage::AcceptanceFilter last{
      .app = acceptance.app, .build = acceptance.build, .offset = kMaxAcceptancesOfBuild - 1};
  if (!storage::list_acceptances(database, last).empty()) {
    throw HttpError(
        400, "a build may have at most " + std::to_string(kMaxAcceptancesOfBuild) + " acceptances");
  }
}

void post_acceptance(Service& service, const Request& request, Json& json) {
  const Body body(request.body, {"app", "build", "pass", "scenario", "device", "reason"});
  storage::AcceptanceRow acceptance{0,
                                    body.required_text("app"),
                                    body.required_text("build"),
                                    body.text("pass"),
                                    body.text("scenario"),
                                    body.text("device"),
                                    body.required_text("reason", kMaxReasonBytes),
                                    request.caller.name,
                                    storage::unix_now_ns()};
  check_acceptable(*service.archive.reader(), acceptance, request.caller);
  service.archive.writer().commit([&](storage::Database& database) {
    acceptance.id = storage::add_acceptance(database, acceptance);
  });
  json.object([&] { write_acceptance_fields(json, acceptance); });
}

void delete_acceptance(Service& service, const Request& request, Json& json) {
  const std::vector<storage::AcceptanceRow> found = storage::list_acceptances(
      *service.archive.reader(),
      {.id = parse_integer(request.path.back()).value_or(0), .apps = request.caller.apps});
  if (found.empty()) throw HttpError(404, "there is no acceptance " + quote(request.path.back()));
  service.archive.writer().commit([&](storage::Database& database) {
    storage::withdraw_acceptance(database, found[0], request.caller.name);
  });
  json.object([&] { write_acceptance_fields(json, found[0]); });
}

constexpr Route kCompareRoutes[] = {
    // A range or region reads every frame, which must not hold up sign-in and lists.
    {Method::kGet, "/api/v1/compare", Role::kRead, as_json<get_comparison>, Effort::kCapture},
    {Method::kPost, "/api/v1/compare", Role::kRead, as_json<get_comparison>, Effort::kCapture},
    {Method::kGet, "/api/v1/acceptances", Role::kRead, as_json<get_acceptances>},
    {Method::kPost, "/api/v1/acceptances", Role::kWrite, as_json<post_acceptance, 201>},
    {Method::kDelete, "/api/v1/acceptances/{acceptance}", Role::kWrite, as_json<delete_acceptance>},
};

}  // namespace

std::span<const Route> compare_routes() { return kCompareRoutes; }

}  // namespace framescope::api
