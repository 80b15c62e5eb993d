// Trends, what there are trends of, and declared renames.
#include <set>

#include "api/body.h"
#include "api/route.h"
#include "api/service.h"
#include "live/trends.h"

namespace framescope::api {
namespace {

constexpr std::size_t kMaxTrendSeries = 50;
constexpr std::size_t kMaxSubjectSeries = 500;
constexpr std::int64_t kDefaultTrendBuilds = 200;
constexpr std::int64_t kMaxTrendBuilds = 1000;
constexpr std::size_t kMaxRenamesOfApp = 1000;
/// The passes and counters on offer are those of each series' newest builds.
constexpr std::size_t kSubjectBuilds = 3;
constexpr std::chrono::seconds kTrendPatience(5);

std::string trend_app(const Request& request) {
  const std::optional<std::string> app = request.text("app");
  if (!app || app->empty()) throw HttpError(400, "trends are of one app: give app");
  return *app;
}

/// An app that the caller may not see looks like one that has no recordings.
struct SeriesListing {
  std::vector<storage::SeriesRow> rows;
  bool more = false;
  bool caught_up = true;
};

SeriesListing listed_series(Service& service, const Request& request,
                            const storage::SeriesFilter& filter, std::size_t limit) {
  SeriesListing listing;
  if (!request.caller.sees(filter.app)) return listing;
  listing.caught_up = service.digests.catch_up(filter.app, kTrendPatience);
  listing.rows = storage::list_series(*service.archive.reader(), filter, limit + 1);
  listing.more = listing.rows.size() > limit;
  if (listing.more) listing.rows.pop_back();
  return listing;
}

void write_series_labels(const storage::SeriesRow& series, Json& json) {
  json.field("branch", if_any(series.branch))
      .field("scenario", if_any(series.scenario))
      .field("device", if_any(series.device))
      .field("stream", series.stream);
}

std::string_view trend_unit(analysis::Unit unit) {
  if (unit == analysis::Unit::kMilliseconds) return "ms";
  return unit == analysis::Unit::kBytes ? "bytes" : "count";
}

struct PassOnOffer {
  std::string scenario;
  std::string key;
  std::string name;
};

void get_trend_subjects(Service& service, const Request& request, Json& json) {
  const SeriesListing listing =
      listed_series(service, request, {trend_app(request)}, kMaxSubjectSeries);
  const auto database = service.archive.reader();
  std::set<std::string> counts;
  std::vector<PassOnOffer> passes;
  std::set<std::pair<std::string, std::string>> offered;
  const auto note = [&](const storage::SeriesRow& series, const analysis::RunDigest& run) {
    for (const auto& count : run.counts) counts.insert(count.first);
    for (const analysis::PassDigest& pass : run.passes) {
      if (offered.emplace(series.scenario, pass.key).second) {
        passes.push_back({series.scenario, pass.key, pass.name});
      }
    }
  };
  json.object([&] {
    json.key("series").array(listing.rows, [&](const storage::SeriesRow& series) {
      const std::int64_t builds = storage::count_builds(*database, series.key, kMaxTrendBuilds);
      if (builds == 0) return;
      json.object([&] {
        write_series_labels(series, json);
        json.field("builds", builds);
      });
      const live::SeriesBuilds newest = live::builds_of(*database, series, kSubjectBuilds);
      for (auto runs = newest.runs.rbegin(); runs != newest.runs.rend(); ++runs) {
        note(series, *runs->back());
      }
    });

    std::vector<analysis::TrendMetric> metrics;
    for (const analysis::TrendMetric& metric : analysis::trend_metrics()) {
      const bool known = counts.erase(metric.id) != 0;
      if (known || metric.of_pass || metric.unit == analysis::Unit::kMilliseconds) {
        metrics.push_back(metric);
      }
    }
    for (const std::string& id : counts) {
      if (auto counter = analysis::find_trend_metric(id)) metrics.push_back(std::move(*counter));
    }
    json.key("metrics").objects(metrics, [&](const analysis::TrendMetric& metric) {
      json.field("id", metric.id)
          .field("name", metric.name)
          .field("unit", trend_unit(metric.unit))
          .field("of_frame", metric.of_frame)
          .field("of_pass", metric.of_pass);
    });
    json.key("passes").objects(passes, [&](const PassOnOffer& pass) {
      json.field("scenario", if_any(pass.scenario)).field("key", pass.key).field("name", pass.name);
    });
    json.field("more_series", listing.more).field("caught_up", listing.caught_up);
  });
}

analysis::TrendMetric asked_metric(const Request& request, bool of_pass) {
  const std::string id = request.text("metric").value_or("gpu_ms");
  const std::optional<analysis::TrendMetric> metric = analysis::find_trend_metric(id);
  if (!metric) {
    throw HttpError(400, "there is no metric " + quote(id) + ": trends/subjects lists them");
  }
  if (of_pass && !metric->of_pass) throw HttpError(400, "a pass has no " + id + ": leave pass out");
  if (!of_pass && !metric->of_frame) throw HttpError(400, "only a pass has " + id + ": give pass");
  return *metric;
}

void write_trend_points(const storage::SeriesRow& series, const live::SeriesBuilds& found,
                        const std::vector<analysis::TrendValue>& values,
                        const std::vector<std::string>& keys, Json& json) {
  std::size_t index = 0;
  json.objects(values, [&](const analysis::TrendValue& point) {
    const live::TrendBuild& build = found.builds[index];
    const analysis::PassDigest* pass = analysis::pass_with(*found.runs[index++].back(), keys);
    json.field("build", build.build)
        .field("commit", build.commit)
        .field("at", ingest::iso_8601(build.at_unix_ns))
        .field("value", rounded(point.value));
    json.key("runs").array(point.runs, [&](auto value) { json.value(rounded(value)); });
    json.field("recordings", build.recordings).field("break", point.broken).key("step");
    if (!point.step) return json.value(std::nullopt);
    json.object([&] {
      const std::string& base = found.builds[point.step->base].build;
      json.field("change", rounded(point.step->change()))
          .field("before", rounded(point.step->before))
          .field("after", rounded(point.step->after))
          .field("base_build", base)
          .field("link", live::comparison_path(series, base, build.build, pass ? pass->key : ""));
    });
  });
}

void get_trends(Service& service, const Request& request, Json& json) {
  const storage::SeriesFilter filter{trend_app(request), request.text("branch"),
                                     request.text("scenario"), request.text("device")};
  const std::string pass = request.text("pass").value_or("");
  const analysis::TrendMetric metric = asked_metric(request, !pass.empty());
  const auto limit = static_cast<std::size_t>(
      request.integer("builds", 1, kMaxTrendBuilds).value_or(kDefaultTrendBuilds));
  const SeriesListing listing = listed_series(service, request, filter, kMaxTrendSeries);
  const auto database = service.archive.reader();
  const std::vector<analysis::Rename> renames = live::renames_of(*database, filter.app);

  std::optional<PassOnOffer> shown;
  json.object([&] {
    json.field("metric", metric.id)
        .field("name", metric.name)
        .field("unit", trend_unit(metric.unit));
    json.key("series").array(listing.rows, [&](const storage::SeriesRow& series) {
      const live::SeriesBuilds found = live::builds_of(*database, series, limit);
      std::vector<std::string> keys;
      if (!pass.empty()) keys = analysis::keys_of_pass(found.runs, pass, renames);
      if (found.builds.empty() || (!pass.empty() && keys.empty())) return;
      for (auto runs = found.runs.rbegin(); runs != found.runs.rend() && !shown; ++runs) {
        if (const auto* newest = analysis::pass_with(*runs->back(), keys)) {
          shown = {series.scenario, newest->key, newest->name};
        }
      }
      json.object([&] {
        write_series_labels(series, json);
        const auto values = analysis::trend_of(found.runs, metric, pass.empty() ? nullptr : &keys);
        write_trend_points(series, found, values, keys, json.key("points"));
      });
    });
    json.field("more_series", listing.more).field("caught_up", listing.caught_up).key("pass");
    if (!shown) return json.value(std::nullopt);
    json.object([&] { json.field("key", shown->key).field("name", shown->name); });
  });
}

void write_rename(const storage::RenameRow& rename, Json& json) {
  json.field("id", std::to_string(rename.key))
      .field("app", rename.app)
      .field("from", rename.from)
      .field("to", rename.to)
      .field("by", rename.by)
      .field("at", ingest::iso_8601(rename.unix_ns));
}

void get_renames(Service& service, const Request& request, Json& json) {
  auto renames = storage::list_renames(*service.archive.reader(), request.text("app"));
  std::erase_if(renames, [&](const auto& rename) { return !request.caller.sees(rename.app); });
  json.objects(renames, [&](const storage::RenameRow& rename) { write_rename(rename, json); });
}

void post_rename(Service& service, const Request& request, Json& json) {
  const Body body(request.body, {"app", "from", "to"});
  storage::RenameRow rename{0,
                            body.required_text("app"),
                            body.required_text("from"),
                            body.required_text("to"),
                            request.caller.name,
                            storage::unix_now_ns()};
  if (!request.caller.sees(rename.app)) {
    throw HttpError(403, "this token is not for the app " + quote(rename.app));
  }
  if (rename.from == rename.to) throw HttpError(400, "from and to are the same");
  if (storage::list_renames(*service.archive.reader(), rename.app).size() >= kMaxRenamesOfApp) {
    throw HttpError(409, "an app may have at most " + std::to_string(kMaxRenamesOfApp) +
                             " renames: remove some first");
  }
  service.archive.writer().commit(
      [&](storage::Database& database) { rename = storage::add_rename(database, rename); });
  json.object([&] { write_rename(rename, json); });
}

void delete_rename(Service& service, const Request& request, Json& json) {
  const std::string& id = request.path.back();
  const auto rename =
      storage::find_rename(*service.archive.reader(), parse_integer(id).value_or(0));
  if (!rename || !request.caller.sees(rename->app)) {
    throw HttpError(404, "there is no rename " + quote(id));
  }
  service.archive.writer().commit([&](storage::Database& database) {
    storage::remove_rename(database, rename->key);
    storage::audit(database, request.caller.name, "rename.delete", id,
                   rename->app + ": " + rename->from + " to " + rename->to);
  });
  json.object([&] { write_rename(*rename, json); });
}

constexpr Route kTrendRoutes[] = {
    {Method::kGet, "/api/v1/trends", Role::kRead, as_json<get_trends>},
    {Method::kGet, "/api/v1/trends/subjects", Role::kRead, as_json<get_trend_subjects>},
    {Method::kGet, "/api/v1/renames", Role::kRead, as_json<get_renames>},
    {Method::kPost, "/api/v1/renames", Role::kWrite, as_json<post_rename, 201>},
    {Method::kDelete, "/api/v1/renames/{rename}", Role::kWrite, as_json<delete_rename>},
};

}  // namespace

std::span<const Route> trend_routes() { return kTrendRoutes; }

}  // namespace framescope::api
