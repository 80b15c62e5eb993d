// Finds the recordings that share a device and a time, and the offsets between their clocks.
#include "live/timeline/activities.h"

#include "analysis/timeline/excerpt.h"
#include "live/timeline/budget_plots.h"
#include "live/timeline/charts.h"
#include "live/timeline/diagnoses.h"
#include "live/timeline/searches.h"

namespace framescope::live {
namespace {

static_assert(Activities::kMargin == analysis::kActivityMargin);

/// Nothing if no two runs could be so far apart.
analysis::Measured start_offset(std::int64_t own_ns, std::int64_t other_ns) {
  // Unsigned, it cannot overflow.
  const std::uint64_t distance = static_cast<std::uint64_t>(std::max(own_ns, other_ns)) -
                                 static_cast<std::uint64_t>(std::min(own_ns, other_ns));
  if (distance > static_cast<std::uint64_t>(analysis::kMaxTime.count())) return std::nullopt;
  return analysis::Nanoseconds(other_ns - own_ns);
}

analysis::Period extent_of(const Companion& companion) {
  return {companion.offset,
          companion.offset + analysis::Nanoseconds(companion.recording.position.duration_ns)};
}

}  // namespace

Activities::Activities(storage::Archive& archive)
    : pieces_(std::make_unique<Pieces>(archive)),
      charts_(std::make_unique<Charts>(*pieces_)),
      searches_(std::make_unique<Searches>(*pieces_)),
      budgets_(std::make_unique<BudgetPlots>(*this)),
      diagnoses_(std::make_unique<Diagnoses>(*this)) {}
Activities::~Activities() = default;

void Activities::cancel() { pieces_->cancel(); }

std::vector<analysis::Period> Activities::pieces(const storage::RecordingRow& recording,
                                                 analysis::Period range) {
  const auto all = pieces_->list(recording);
  const PieceRange wanted = Pieces::touching(*all, range);
  std::vector<analysis::Period> periods;
  for (std::size_t at = wanted.first; at < wanted.last; ++at) {
    const analysis::Period period = (*all)[at].period;
    periods.push_back({std::max(period.begin, range.begin), std::min(period.end, range.end)});
  }
  return periods;
}

std::shared_ptr<const analysis::Activity> Activities::read(const storage::RecordingRow& recording,
                                                           analysis::Period period) {
  return pieces_->activity(recording, period);
}

std::vector<Companion> Activities::companions(const storage::RecordingRow& recording,
                                              analysis::Period range,
                                              const std::vector<std::string>& apps) {
  using analysis::Nanoseconds;
  constexpr std::size_t kMostCandidates = 256;
  // Wall clocks only choose the candidates, and can have been set a little between two starts.
  constexpr std::int64_t kSlackNs = 2'000'000'000;
  const storage::Labels& own = recording.labels;
  const analysis::Period whole{Nanoseconds(0), Nanoseconds(recording.position.duration_ns)};
  if (own.started_unix_ns <= 0 ||
      own.started_unix_ns > INT64_MAX - 2 * analysis::kMaxTime.count()) {
    return {};
  }
  const auto database = pieces_->archive().reader();
  const auto candidates = [&](analysis::Period period) {
    return storage::recordings_beside(
        *database, recording, own.started_unix_ns + period.begin.count() - kSlackNs,
        own.started_unix_ns + period.end.count() + kSlackNs, kMostCandidates);
  };
  std::vector<storage::RecordingKey> keys = candidates(whole);
  if (keys.empty()) return {};
  range = {std::clamp(range.begin, whole.begin, whole.end),
           std::clamp(range.end, whole.begin, whole.end)};
  if (keys.size() == kMostCandidates) keys = candidates(range);

  const std::string clock = storage::properties_of(*database, recording.key)["clock"];
  std::vector<Companion> found;
  for (const storage::RecordingKey key : keys) {
    std::optional<storage::RecordingRow> row = storage::find_recording(*database, key);
    if (!row || !(apps.empty() || std::ranges::count(apps, row->labels.app) != 0)) continue;
    const std::string other_clock = storage::properties_of(*database, key)["clock"];
    const bool both_say = !clock.empty() && !other_clock.empty();
    // Machines can share a label, as a farm's do; with no label, only a clock shows that it is one.
    if (both_say ? clock != other_clock : !own.device) continue;
    const analysis::Measured offset =
        both_say ? start_offset(own.started_monotonic_ns, row->labels.started_monotonic_ns)
                 : start_offset(own.started_unix_ns, row->labels.started_unix_ns);
    if (!offset) continue;
    Companion companion{std::move(*row), *offset, !both_say};
    const analysis::Period extent = extent_of(companion);
    if (extent.begin < whole.end && extent.end > whole.begin) found.push_back(std::move(companion));
  }
  if (found.size() > kMaxCompanions) {
    std::ranges::stable_sort(found, std::greater(), [&](const Companion& companion) {
      const analysis::Period extent = extent_of(companion);
      return std::min(extent.end, range.end) - std::max(extent.begin, range.begin);
    });
    found.resize(kMaxCompanions);
  }
  std::ranges::stable_sort(found, {}, &Companion::offset);
  return found;
}

std::vector<analysis::Neighbour> Activities::neighbours(const std::vector<Companion>& companions,
                                                        analysis::Period period) {
  std::vector<analysis::Neighbour> found;
  for (const Companion& companion : companions) {
    const storage::RecordingRow& row = companion.recording;
    if (row.curation.lost(storage::Detail::kFrames)) continue;
    if (!analysis::touches(extent_of(companion), period)) continue;
    found.push_back({row.labels.id, row.labels.app, companion.offset,
                     read(row, {period.begin - companion.offset, period.end - companion.offset}),
                     companion.approximate});
  }
  return found;
}

}  // namespace framescope::live
