// The head is found first, since the base is looked for in the head's apps.
#include "live/sides.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "storage/digests.h"
#include "storage/sides.h"

namespace framescope::live {
namespace {

using storage::RecordingRow;
using storage::SideScope;
using Recordings = std::vector<RecordingRow>;
using Label = std::optional<std::string>;

constexpr std::size_t kOverSideLimit = kMaxSideRecordings + 1;

bool names_one_recording(const std::string& asked) {
  return asked != "baseline" && asked.find(':') == std::string::npos;
}

const std::string& build_or_id(const RecordingRow& recording) {
  return recording.labels.build ? *recording.labels.build : recording.labels.id;
}

Label agreed_label(const Recordings& recordings, Label storage::Labels::*label) {
  if (recordings.empty()) return std::nullopt;
  const Label& first = recordings[0].labels.*label;
  const auto same = [&](const RecordingRow& row) { return row.labels.*label == first; };
  return std::ranges::all_of(recordings, same) ? first : std::nullopt;
}

std::vector<std::string> commits_in(std::string_view list) {
  std::vector<std::string> commits;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find_first_of(", \t\r\n", start), list.size());
    if (end != start) commits.emplace_back(list.substr(start, end - start));
    start = end + 1;
  }
  if (commits.size() > kMaxCommits) {
    throw Unanswerable("a side may name at most " + std::to_string(kMaxCommits) + " commits");
  }
  return commits;
}

class SideFinder {
 public:
  SideFinder(storage::Database& database, const SidesQuery& query,
             std::vector<std::string>& warnings)
      : database_(database), query_(query), warnings_(warnings) {}

  /// `head` is null for the head itself.
  Side find(const std::string& asked, const Side* head) {
    Side side;
    side.asked = asked;
    head_ = head;
    if (names_one_recording(asked)) {
      side.recordings = single(asked);
      return side;
    }
    // One recording is held against the runs of its own scenario and device, if there are any.
    if (head && names_one_recording(head->asked) && !head->recordings.empty()) {
      const storage::Labels& labels = head->recordings[0].labels;
      side.recordings = several(asked, {labels.app, labels.scenario, labels.device});
      if (!side.recordings.empty()) return side;
    }
    for (const std::string& app : apps()) {
      for (RecordingRow& row : several(asked, {app, query_.scenario, query_.device})) {
        side.recordings.push_back(std::move(row));
      }
      if (side.recordings.size() > kMaxSideRecordings) {
        throw Unanswerable(asked + " has more than " + std::to_string(kMaxSideRecordings) +
                           " recordings: choose an app, a scenario or a device");
      }
    }
    return side;
  }

 private:
  [[nodiscard]] bool may_see(const std::string& app) const {
    return query_.apps.empty() || std::ranges::find(query_.apps, app) != query_.apps.end();
  }

  std::set<std::string> apps() {
    std::set<std::string> apps;
    if (head_) {
      for (const RecordingRow& row : head_->recordings) apps.insert(row.labels.app);
    }
    if (!apps.empty()) return apps;
    for (std::string& app : query_.app ? std::vector{*query_.app} : storage::all_apps(database_)) {
      if (may_see(app)) apps.insert(std::move(app));
    }
    return apps;
  }

  Recordings single(const std::string& id) {
    if (id == "latest") {
      storage::RecordingFilter filter{query_.app, std::nullopt, 1, 0, query_.apps};
      filter.scenario = query_.scenario;
      filter.device = query_.device;
      return storage::list_recordings(database_, filter);
    }
    std::optional<RecordingRow> row = storage::find_recording(database_, id);
    if (!row || !may_see(row->labels.app)) {
      throw NotFound("there is no recording \"" + id + "\"; a build is named as build:" + id);
    }
    if (row->curation.trashed_unix_ns != 0) {
      throw Unanswerable("recording " + id + " is in the trash: restore it to compare it");
    }
    const auto fits = [](const Label& wanted, const Label& label) {
      return !wanted || wanted == label;
    };
    if (!fits(query_.app, row->labels.app) || !fits(query_.scenario, row->labels.scenario) ||
        !fits(query_.device, row->labels.device)) {
      warnings_.push_back("Recording " + id + " is not of the app, scenario and device asked for.");
      return {};
    }
    return {std::move(*row)};
  }

  Recordings several(const std::string& asked, const SideScope& scope) {
    if (asked == "baseline") return baselines(scope);
    const std::string name = asked.substr(asked.find(':') + 1);
    if (asked.starts_with("build:")) return of_build(name, scope);
    return asked.starts_with("branch:") ? of_branch(name, scope) : of_commits(name, scope);
  }

  /// A recording with no build is one of its own, by its id.
  Recordings of_build(const std::string& build, const SideScope& scope) {
    storage::RecordingFilter filter{scope.app, build, kOverSideLimit};
    filter.scenario = scope.scenario;
    filter.device = scope.device;
    Recordings recordings = storage::list_recordings(database_, filter);
    if (!recordings.empty()) return recordings;
    filter.build.reset();
    filter.ids = {{build}};
    recordings = storage::list_recordings(database_, filter);
    std::erase_if(recordings, [](const RecordingRow& row) { return row.labels.build.has_value(); });
    return recordings;
  }

  std::string newest_build(const Recordings& recordings) {
    std::map<std::string, storage::BuildOrder> orders;
    for (const RecordingRow& row : recordings) {
      if (!orders.contains(build_or_id(row))) {
        orders.emplace(build_or_id(row), storage::build_order(database_, row));
      }
    }
    return std::ranges::max_element(orders, {}, [](auto& item) { return item.second; })->first;
  }

  [[nodiscard]] const RecordingRow* head_in(const std::string& app) const {
    if (!head_) return nullptr;
    const auto found = std::ranges::find_if(
        head_->recordings, [&](const RecordingRow& row) { return row.labels.app == app; });
    return found == head_->recordings.end() ? nullptr : &*found;
  }

  Recordings of_branch(const std::string& branch, const SideScope& scope) {
    const RecordingRow* head = head_in(scope.app);
    const Recordings tips =
        storage::branch_tips(database_, scope, branch, head ? head->labels.build : Label(),
                             head ? Label(head->labels.id) : Label());
    return tips.empty() ? tips : of_build(newest_build(tips), scope);
  }

  Recordings of_commits(const std::string& list, const SideScope& scope) {
    for (std::string& commit : commits_in(list)) {
      Recordings found = storage::recordings_of_commit(database_, scope, commit, kOverSideLimit);
      if (found.empty() &&
          std::ranges::any_of(commit, [](char c) { return c >= 'A' && c <= 'F'; })) {
        for (char& c : commit) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
        found = storage::recordings_of_commit(database_, scope, commit, kOverSideLimit);
      }
      if (found.empty()) continue;
      const std::string longest = *std::ranges::max(found, {}, [](const RecordingRow& row) {
                                     return row.labels.commit->size();
                                   }).labels.commit;
      for (const RecordingRow& row : found) {
        if (longest.starts_with(*row.labels.commit)) continue;
        throw Unanswerable("more than one commit starts with " + commit + ": give more of it");
      }
      return one_build_of(commit, std::move(found), scope);
    }
    return {};
  }

  /// A commit may have been built twice, and the head may be that commit with local changes.
  Recordings one_build_of(const std::string& commit, Recordings recordings,
                          const SideScope& scope) {
    if (const RecordingRow* head = head_in(scope.app)) {
      const auto heads = [&](const RecordingRow& row) {
        return build_or_id(row) == build_or_id(*head);
      };
      if (!std::ranges::all_of(recordings, heads)) std::erase_if(recordings, heads);
    }
    const Label build = label_of_newest(recordings);
    if (std::erase_if(recordings, [&](auto& row) { return row.labels.build != build; }) != 0) {
      warnings_.push_back("Commit " + commit + " has more than one build. The newest is used.");
    }
    return recordings;
  }

  Label label_of_newest(const Recordings& recordings) {
    const std::string newest = newest_build(recordings);
    return std::ranges::find(recordings, newest, build_or_id)->labels.build;
  }

  Recordings baselines(const SideScope& scope) {
    std::map<std::pair<Label, Label>, Recordings> marked;
    for (RecordingRow& row : storage::baseline_recordings(database_, scope, kMaxSideRecordings)) {
      marked[{row.labels.scenario, row.labels.device}].push_back(std::move(row));
    }
    Recordings recordings;
    for (auto& each : marked) {
      const Label build = label_of_newest(each.second);
      for (RecordingRow& row : each.second) {
        if (row.labels.build == build) recordings.push_back(std::move(row));
      }
    }
    return recordings;
  }

  storage::Database& database_;
  const SidesQuery& query_;
  std::vector<std::string>& warnings_;
  const Side* head_ = nullptr;
};

void check_side(const std::string& asked) {
  if (!asked.empty() && (names_one_recording(asked) || asked == "baseline")) return;
  for (const std::string_view kind : {"build:", "branch:", "commit:"}) {
    if (asked.starts_with(kind) && asked.size() > kind.size()) return;
  }
  throw Unanswerable("\"" + asked +
                     "\" is no side: give a recording's id, latest, baseline, build:NAME, "
                     "branch:NAME or commit:ID");
}

using CaseLabels = std::tuple<std::string, Label, Label>;

CaseLabels case_labels(const RecordingRow& row) {
  return {row.labels.app, row.labels.scenario, row.labels.device};
}

/// Keeps the newest runs of each case, oldest first, and says what they have in common.
void settle_side(Side& side, std::vector<std::string>& warnings) {
  std::ranges::sort(side.recordings, std::greater(), [](const RecordingRow& row) {
    return std::pair(row.labels.started_unix_ns, row.key);
  });
  std::map<CaseLabels, std::size_t> counts;
  Recordings kept;
  for (RecordingRow& row : side.recordings) {
    if (++counts[case_labels(row)] <= kMaxRunsPerCase) kept.push_back(std::move(row));
  }
  if (kept.size() < side.recordings.size()) {
    warnings.push_back("Only the newest " + std::to_string(kMaxRunsPerCase) + " runs of " +
                       side.asked + " are used for each scenario and device.");
  }
  std::ranges::reverse(kept);
  side.recordings = std::move(kept);
  side.build = agreed_label(side.recordings, &storage::Labels::build);
  side.branch = agreed_label(side.recordings, &storage::Labels::branch);
  side.commit = agreed_label(side.recordings, &storage::Labels::commit);
  const bool whole_build = !names_one_recording(side.asked) && side.asked != "baseline";
  side.resolved = side.build && whole_build     ? "build:" + *side.build
                  : side.recordings.size() == 1 ? side.recordings[0].labels.id
                                                : side.asked;
}

void make_cases(storage::Database& database, Sides& sides) {
  const bool singles = names_one_recording(sides.base.asked) && !sides.base.recordings.empty() &&
                       names_one_recording(sides.head.asked) && !sides.head.recordings.empty();
  if (singles && case_labels(sides.base.recordings[0]) != case_labels(sides.head.recordings[0])) {
    sides.warnings.emplace_back("The two recordings differ in their app, scenario or device.");
  }
  std::map<CaseLabels, std::map<std::string, CaseRuns>> cases;
  for (const bool head : {false, true}) {
    for (const RecordingRow& row : (head ? sides.head : sides.base).recordings) {
      std::vector<StreamRef> runs = runs_of(database, row);
      if (runs.empty()) sides.warnings.push_back("Recording " + row.labels.id + " has no frames.");
      for (StreamRef& run : runs) {
        CaseRuns& each =
            cases[case_labels(singles ? sides.head.recordings[0] : row)][run.stream.name];
        (head ? each.head : each.base).push_back(std::move(run));
      }
    }
  }
  for (auto& labelled : cases) {
    auto& streams = labelled.second;
    // With one stream a side there is no doubt, whatever they are called.
    if (streams.size() == 2) {
      auto base = streams.begin();
      auto head = std::next(base);
      if (base->second.base.empty()) std::swap(base, head);
      if (base->second.head.empty() && head->second.base.empty()) {
        head->second.base = std::move(base->second.base);
        streams.erase(base);
      }
    }
    for (auto& stream : streams) {
      CaseRuns& each = sides.cases.emplace_back(std::move(stream.second));
      std::tie(each.app, each.scenario, each.device) = labelled.first;
      each.stream = stream.first;
    }
  }
  if (sides.cases.size() > kMaxCases) {
    throw Unanswerable("the sides have more than " + std::to_string(kMaxCases) +
                       " scenarios, devices and streams: choose an app, a scenario or a device");
  }
}

}  // namespace

std::vector<StreamRef> runs_of(storage::Database& database, const RecordingRow& recording) {
  std::vector<StreamRef> runs;
  std::set<std::string> names;
  for (storage::StreamRow& stream : storage::streams_of(database, recording.key)) {
    if (stream.totals.frames == 0 && stream.presented == 0) continue;
    const std::string plain = stream.name;
    for (int repeat = 2; !names.insert(stream.name).second; ++repeat) {
      stream.name = plain + " (" + std::to_string(repeat) + ")";
    }
    runs.push_back({recording, std::move(stream)});
  }
  return runs;
}

Sides resolve_sides(storage::Database& database, const SidesQuery& query) {
  check_side(query.base);
  check_side(query.head);
  Sides sides;
  SideFinder finder(database, query, sides.warnings);
  sides.head = finder.find(query.head, nullptr);
  if (names_one_recording(query.base) && !names_one_recording(query.head)) {
    sides.base = finder.find(query.base, nullptr);
    if (!sides.base.recordings.empty()) {
      const auto other = [&](const RecordingRow& row) {
        return case_labels(row) != case_labels(sides.base.recordings[0]);
      };
      if (!std::ranges::all_of(sides.head.recordings, other)) {
        std::erase_if(sides.head.recordings, other);
      }
    }
  } else {
    sides.base = finder.find(query.base, &sides.head);
  }
  settle_side(sides.base, sides.warnings);
  settle_side(sides.head, sides.warnings);
  make_cases(database, sides);
  return sides;
}

}  // namespace framescope::live
