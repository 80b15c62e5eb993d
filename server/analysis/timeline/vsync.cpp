// Finds a period and some anchors, which are reported refreshes or else the phase at which presents
// return, and spreads lines evenly between the anchors, so that a drifting display is followed.
#include "analysis/timeline/vsync.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "analysis/timeline/excerpt.h"

namespace framescope::analysis {
namespace {

constexpr Nanoseconds kShortestRefresh = std::chrono::milliseconds(1);
constexpr Nanoseconds kLongestRefresh = std::chrono::milliseconds(100);
constexpr Nanoseconds kUsualRefresh{16'666'667};
constexpr std::size_t kMostRefreshLines = 1U << 16;
/// Fewer frames than this show no rhythm.
constexpr std::size_t kFewestForRhythm = 8;

using StreamFrames = std::vector<const TimedFrame*>;

double in_periods(Nanoseconds time, Nanoseconds period) {
  return static_cast<double>(time.count()) / static_cast<double>(period.count());
}

bool says_something_of_pace(const TimedFrame& frame) {
  return frame.number > 1 && !frame.left_out();
}

/// What is in force at the activity's end. The stream's own word outweighs that for every stream.
PresentationChange presentation_in(const Activity& activity, StreamId stream) {
  PresentationChange now;
  for (const StreamId scope : {StreamId{}, stream}) {
    for (const PresentationChange& change : activity.presentations) {
      if (change.stream != scope || change.time > activity.period.end) continue;
      if (change.pacing != wire::Pacing::Unknown) now.pacing = change.pacing;
      if (change.sync != wire::Sync::Unknown) now.sync = change.sync;
      if (change.refresh >= kShortestRefresh && change.refresh <= kLongestRefresh) {
        now.refresh = change.refresh;
      }
    }
  }
  return now;
}

/// The period of a common display that the frames keep to, as they measure it. Unless presents are
/// known to wait for the display, half the frames must take just one period, since almost any
/// steady time is near some multiple of some display's.
Measured rhythm_of(const std::vector<Nanoseconds>& lengths, bool waits_for_display) {
  if (lengths.size() < kFewestForRhythm) return std::nullopt;
  for (const int hertz : {60, 50, 75, 90, 100, 120, 144, 165, 240}) {
    const Nanoseconds period = Nanoseconds(std::chrono::seconds(1)) / hertz;
    std::size_t fitting = 0;
    std::size_t single = 0;
    std::int64_t periods = 0;
    Nanoseconds total{};
    for (const Nanoseconds length : lengths) {
      const double ratio = in_periods(length, period);
      const double nearest = std::round(ratio);
      if (nearest < 1 || nearest > 64 || std::abs(ratio - nearest) > 0.25) continue;
      ++fitting;
      single += nearest == 1 ? 1 : 0;
      periods += static_cast<std::int64_t>(nearest);
      total += length;
    }
    if (fitting * 10 < lengths.size() * 8) continue;
    if (single * 2 < lengths.size() && !(waits_for_display && hertz == 60)) continue;
    if (std::abs(in_periods(total / periods, period) - 1) < 0.01) return total / periods;
  }
  return std::nullopt;
}

/// The period that reports show. A slow program hears of only some refreshes, so reports far apart
/// are first tried as multiples of a common display's period.
Measured spacing_of(const std::vector<Nanoseconds>& reports) {
  constexpr Nanoseconds kSlowestCommon = Nanoseconds(std::chrono::seconds(1)) / 47;
  constexpr Nanoseconds kSlowest = Nanoseconds(std::chrono::seconds(1)) / 23;
  std::vector<Nanoseconds> steps;
  for (std::size_t at = 1; at < reports.size(); ++at) {
    steps.push_back(reports[at] - reports[at - 1]);
  }
  if (steps.empty()) return std::nullopt;
  std::ranges::sort(steps);
  // The middle one of the shortest, which jitter leaves alone.
  const Nanoseconds shortest = steps[steps.size() / 10];
  const auto beyond = std::ranges::upper_bound(steps, shortest + shortest / 2);
  const Nanoseconds step = *(steps.begin() + (beyond - steps.begin()) / 2);
  if (step <= kSlowestCommon) return step;
  if (const Measured common = rhythm_of(steps, true)) return common;
  return step <= kSlowest ? Measured(step) : std::nullopt;
}

/// For each run of frames whose presents return at one phase of the period, a time at that phase.
std::vector<Nanoseconds> phases_of(const StreamFrames& frames, Nanoseconds period) {
  constexpr std::size_t kRun = 32;
  constexpr double kTurn = 2 * std::numbers::pi;
  std::vector<Nanoseconds> anchors;
  for (std::size_t first = 0; first < frames.size(); first += kRun) {
    const std::size_t count = std::min(kRun, frames.size() - first);
    if (count < kFewestForRhythm && first != 0) break;
    const Nanoseconds middle = frames[first + count / 2]->whole.end;
    std::complex<double> sum;
    for (std::size_t at = first; at < first + count; ++at) {
      sum += std::polar(1.0, kTurn * in_periods((frames[at]->whole.end - middle) % period, period));
    }
    if (std::abs(sum) < 0.5 * static_cast<double>(count)) continue;
    const Nanoseconds anchor =
        middle +
        Nanoseconds(std::llround(std::arg(sum) / kTurn * static_cast<double>(period.count())));
    if (anchors.empty() || anchor - anchors.back() > period / 2) anchors.push_back(anchor);
  }
  if (anchors.empty()) anchors.emplace_back(0);
  return anchors;
}

std::vector<Nanoseconds> lines_through(std::vector<Nanoseconds> anchors, Nanoseconds period,
                                       Period reach) {
  if (anchors.front() > reach.begin) {
    anchors.insert(anchors.begin(),
                   anchors.front() - ((anchors.front() - reach.begin) / period + 1) * period);
  }
  if (anchors.back() <= reach.end) {
    anchors.push_back(anchors.back() + ((reach.end - anchors.back()) / period + 1) * period);
  }
  std::vector<Nanoseconds> lines;
  for (std::size_t at = 1; at < anchors.size(); ++at) {
    const Nanoseconds from = anchors[at - 1];
    const Nanoseconds apart = anchors[at] - from;
    const std::int64_t count = std::max<std::int64_t>((apart + period / 2) / period, 1);
    const double step = static_cast<double>(apart.count()) / static_cast<double>(count);
    const double skipped = std::ceil(static_cast<double>((reach.begin - from).count()) / step);
    for (auto index = static_cast<std::int64_t>(std::max(skipped, 0.0)); index < count; ++index) {
      const Nanoseconds line = from + Nanoseconds(std::llround(step * static_cast<double>(index)));
      if (line > reach.end || lines.size() == kMostRefreshLines) return lines;
      lines.push_back(line);
    }
  }
  return lines;
}

void find_missed(const StreamFrames& frames, bool on_demand, Refreshes& refreshes) {
  const std::vector<Nanoseconds>& lines = refreshes.lines;
  const Nanoseconds half = refreshes.period / 2;
  // An estimated line is where presents return, so a present belongs to the nearest one.
  const Nanoseconds grace = refreshes.basis == Basis::kMeasured ? Nanoseconds(0) : half;
  const auto line_from = [&](Nanoseconds time) {
    return std::ranges::lower_bound(lines, time) - lines.begin();
  };
  const TimedFrame* before = nullptr;
  std::ptrdiff_t reached = 0;
  for (const TimedFrame* frame : frames) {
    const TimedFrame* previous = std::exchange(before, frame);
    if (!says_something_of_pace(*frame)) continue;
    const bool both_shown = !on_demand && frame->shown && previous && previous->shown &&
                            previous->number + 1 == frame->number && !previous->left_out();
    const std::ptrdiff_t shown =
        line_from(both_shown ? *frame->shown - half : frame->whole.end - grace);
    std::ptrdiff_t first =
        line_from(both_shown ? *previous->shown - half : frame->whole.begin - grace) + 1;
    if (!both_shown) {
      // Jitter across a line is no miss.
      const double spare = std::ceil(in_periods(frame->whole.length(), refreshes.period) - 1.1);
      first = std::max(first, shown - static_cast<std::ptrdiff_t>(spare));
    }
    for (reached = std::max(reached, first); reached < std::min(shown, std::ssize(lines) - 1);
         ++reached) {
      const auto at = static_cast<std::size_t>(reached);
      refreshes.missed.push_back({{lines[at], lines[at + 1]}, frame->number});
    }
  }
}

}  // namespace

std::optional<Refreshes> refreshes_of(const Activity& activity, StreamId stream) {
  const PresentationChange said = presentation_in(activity, stream);
  const bool waits = said.sync == wire::Sync::Vsync;
  const bool on_demand = said.pacing == wire::Pacing::OnDemand;
  StreamFrames frames;
  std::vector<Nanoseconds> lengths;
  for (const TimedFrame& frame : activity.frames) {
    if (frame.stream != stream) continue;
    if (says_something_of_pace(frame)) {
      // An on-demand frame's own length leaves out its wait for the display.
      const bool follows = !frames.empty() && frames.back()->number + 1 == frame.number;
      lengths.push_back(follows ? frame.whole.end - frames.back()->whole.end
                                : frame.whole.length());
    }
    frames.push_back(&frame);
  }
  std::vector<Nanoseconds> anchors;
  for (const ReportedVsync& vsync : activity.vsyncs) {
    if (vsync.stream != stream && vsync.stream != StreamId{}) continue;
    if (anchors.empty() || vsync.time - anchors.back() >= kShortestRefresh) {
      anchors.push_back(vsync.time);
    }
  }

  Refreshes refreshes;
  Measured period = said.refresh;
  if (!anchors.empty()) {
    refreshes.basis = Basis::kMeasured;
    refreshes.reason = "From the refreshes that the platform or the program reported.";
    if (!period) period = spacing_of(anchors);
    if (!period) period = rhythm_of(lengths, waits);
  } else if (said.sync == wire::Sync::Free || frames.empty()) {
    return std::nullopt;
  } else if (period) {
    refreshes.reason = "Estimated from the display's period and from when presents return.";
  } else {
    refreshes.reason = "Estimated from the rhythm of the frames, which is a common display's.";
    period = rhythm_of(lengths, waits);
  }
  if (!period) {
    if (!waits && anchors.empty()) return std::nullopt;
    period = kUsualRefresh;
    refreshes.assumed = true;
    refreshes.basis = Basis::kEstimated;
    refreshes.reason = "Estimated. The display's rate is unknown, so 60 Hz is assumed.";
  }
  if (anchors.empty()) {
    // Whatever they were asked to do, presents this quick do not wait for such a display.
    const auto quick = std::ranges::count_if(
        lengths, [&](Nanoseconds length) { return length < *period * 3 / 4; });
    if (2 * quick > std::ssize(lengths)) return std::nullopt;
    anchors = phases_of(frames, *period);
  }
  refreshes.period = *period;
  refreshes.lines = lines_through(
      std::move(anchors), *period,
      {activity.period.begin - kActivityMargin, activity.period.end + kActivityMargin});
  // A guess at the rate is no ground for calling a frame late.
  if (!refreshes.assumed) find_missed(frames, on_demand, refreshes);
  return refreshes;
}

}  // namespace framescope::analysis
