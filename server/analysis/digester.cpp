// Goes over the first frames once to find the warm-up, and then over all of them, keeping none.
#include "analysis/digester.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "analysis/metrics.h"
#include "analysis/warmup.h"

namespace framescope::analysis {
namespace {

constexpr std::size_t kMostRegions = 256;

/// The catalogue's counts, in the order of `frame_count_kinds`.
const std::vector<const MetricKind*>& counted_metrics() {
  static const auto kMetrics = [] {
    std::vector<const MetricKind*> kinds;
    for (const MetricKind& kind : metric_kinds()) {
      if (kind.unit != Unit::kMilliseconds && kind.group != "agent") kinds.push_back(&kind);
    }
    return kinds;
  }();
  return kMetrics;
}

/// The catalogue's labels lean on their groups' headings.
CountKind standing_alone(const MetricKind& kind) {
  CountKind count{std::string(kind.id), std::string(kind.label), kind.unit,
                  (kind.traits & MetricKind::kEstimate) != 0};
  if (kind.source == MetricKind::Source::kMemoryTotal) {
    count.id = "memory_bytes";
    count.name = "Memory";
  } else if (kind.group == "memory") {
    count.name += " memory";
  } else if (kind.group == "modes" || (kind.group == "draws" && kind.id != "instances")) {
    count.name = "Draws: " + count.name;
  } else if (kind.id == "program_switches") {
    count.name = "Program switches";
  } else if (kind.id.starts_with("resources_")) {
    count.name = "Resources " + count.id.substr(count.id.find('_') + 1);
  }
  return count;
}

bool is_software_renderer(std::string renderer) {
  for (char& letter : renderer) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  constexpr std::string_view kNames[] = {"llvmpipe",    "lavapipe", "softpipe",
                                         "swiftshader", "software", "basic render"};
  return std::ranges::any_of(
      kNames, [&](std::string_view name) { return renderer.find(name) != std::string::npos; });
}

class RunGatherer {
 public:
  void add(const Frame& frame, const DrawsBySequence& draws, RunDigest& run) {
    if (run.frames++ == 0) run.first_frame = frame.number;
    run.last_frame = frame.number;
    time_.add(in_ms(*frame.time.now), frame.steps.cpu);
    cpu_.add(in_ms(*frame.cpu.now), frame.steps.cpu);
    if (frame.gpu.now) gpu_[frame.timer.method].add(in_ms(*frame.gpu.now), frame.steps.gpu);
    if (frame.timer.method != wire::TimerMethod::Unavailable) ++methods_[frame.timer.method];
    add_counts(frame);
    if (frame.counters != std::exchange(counters_read_, frame.counters)) {
      readings_ = readings_of(frame);
    }
    run.throttling.add(readings_);
    if (frame.has_every_pass()) {
      passes_.add(frame, draws);
    } else {
      ++run.frames_without_passes;
    }
  }

  void finish(RunDigest& run) {
    const auto most =
        std::ranges::max_element(methods_, {}, [](auto& item) { return item.second; });
    if (most != methods_.end()) run.platform.timer = most->first;
    run.frame = time_.figure();
    run.cpu = cpu_.figure();
    run.gpu = gpu_[run.platform.timer].figure();
    for (std::size_t index = 0; index < counts_.size(); ++index) {
      if (counts_[index].count() == 0) continue;
      run.counts.emplace(frame_count_kinds()[index].id, counts_[index].amount());
    }
    for (const auto& counter : counters_) {
      // The device's readings are no work of the build's.
      if (Sensor::of_counter(counter.first)) continue;
      run.counts.emplace("counter:" + counter.first, counter.second.amount());
    }
    passes_.finish(run);
  }

 private:
  void add_counts(const Frame& frame) {
    using wire::Tally;
    const Totals totals = totals_of(frame);
    std::optional<double> uploads;
    for (std::size_t index = 0; index < counted_metrics().size(); ++index) {
      const MetricKind& kind = *counted_metrics()[index];
      std::optional<double> value = value_in(frame, kind);
      // A producer that keeps no tallies still has passes to count.
      const auto total = kind.id == "passes"   ? totals.passes
                         : kind.id == "draws"  ? totals.draws
                         : kind.id == "clears" ? totals.clears
                                               : std::nullopt;
      if (total) value = static_cast<double>(*total);
      if (!value) continue;
      counts_[index].add(*value);
      if (kind.tally == Tally::BufferUploadBytes || kind.tally == Tally::TextureUploadBytes) {
        uploads = uploads.value_or(0) + *value;
      }
    }
    if (uploads) counts_.back().add(*uploads);
    if (!frame.counters) return;
    for (const auto& place : *frame.counters->places) {
      const double value = frame.counters->values[place.second];
      if (std::isfinite(value)) counters_[place.first].add(value);
    }
  }

  FrameSeries time_;
  FrameSeries cpu_;
  std::map<wire::TimerMethod, FrameSeries> gpu_;
  std::map<wire::TimerMethod, std::int64_t> methods_;
  std::vector<Histogram> counts_{frame_count_kinds().size()};
  std::map<std::string, Histogram> counters_;
  std::shared_ptr<const Counters> counters_read_;
  std::map<Sensor, double> readings_;
  PassGatherer passes_;
};

std::int64_t warmup_of(const FrameSource& source, const Selection& selection,
                       const FrameChoice& choice) {
  if (selection.warmup || selection.from_frame) return selection.warmup.value_or(0);
  WarmupFinder finder;
  source(choice, false, [&](const Frame& frame, const DrawsBySequence&) {
    return frame.left_out() || !choice.has(frame) || finder.add(frame);
  });
  return finder.frames();
}

}  // namespace

std::span<const CountKind> frame_count_kinds() {
  static const auto kCounts = [] {
    std::vector<CountKind> kinds;
    for (const MetricKind* kind : counted_metrics()) kinds.push_back(standing_alone(*kind));
    kinds.push_back({"upload_bytes", "Uploads", Unit::kBytes});
    return kinds;
  }();
  return kCounts;
}

std::span<const CountKind> pass_count_kinds() {
  static const std::vector<CountKind> kCounts = {{"draws", "Draws"},
                                                 {"vertices", "Vertices"},
                                                 {"clears", "Clears"},
                                                 {"dispatches", "Dispatches"},
                                                 {"target_pixels", "Target pixels"}};
  return kCounts;
}

std::int64_t FrameChoice::among(FrameNumber first, FrameNumber last, Nanoseconds from,
                                Nanoseconds to) const {
  const std::int64_t frames = std::min(last, selection_.to_frame.value_or(last)) -
                              std::max(first, selection_.from_frame.value_or(first)) + 1;
  if (frames <= 0) return 0;
  if (!selection_.region) return frames;
  // A mark made just as a frame ends is about the next one.
  auto mark = std::ranges::lower_bound(marks_, from, {}, &RegionMark::time);
  if (mark != marks_.begin()) --mark;
  for (; mark != marks_.end() && mark->time < to; ++mark) {
    if (mark->name == *selection_.region) return frames;
  }
  return 0;
}

bool FrameChoice::may_have(FrameNumber first, FrameNumber last, Nanoseconds from,
                           Nanoseconds to) const {
  return among(first, last, from, to) != 0;
}

bool FrameChoice::has(const Frame& frame) const {
  return may_have(frame.number, frame.number, frame.end, frame.end);
}

RunDigest digest_run(const FrameSource& source, const Selection& selection, const RunFacts& facts) {
  const FrameChoice choice(selection, facts);
  const std::int64_t warmup = warmup_of(source, selection, choice);
  RunDigest run;
  RunGatherer gatherer;
  source(choice, true, [&](const Frame& frame, const DrawsBySequence& draws) {
    run.lost_frames +=
        choice.among(frame.previous + 1, frame.number - 1, frame.previous_end, frame.begin());
    if (!choice.has(frame)) return frame.number < selection.to_frame.value_or(kMaxNumber);
    if (frame.captured) {
      ++run.captured_frames;
    } else if (frame.interrupted) {
      ++run.interrupted_frames;
    } else if (run.warmup_frames < warmup) {
      ++run.warmup_frames;
    } else {
      gatherer.add(frame, draws, run);
    }
    return true;
  });
  run.lost_frames += choice.among(facts.last_frame + 1, facts.presented, facts.end, kMaxTime);
  gatherer.finish(run);

  run.ended = facts.ended;
  run.platform.gpu = facts.gpu;
  run.platform.driver = facts.driver;
  run.platform.api = facts.api;
  run.platform.software = is_software_renderer(facts.gpu);
  for (const RegionMark& mark : facts.marks) {
    if (!mark.name.empty() && run.regions.size() < kMostRegions &&
        std::ranges::find(run.regions, mark.name) == run.regions.end()) {
      run.regions.push_back(mark.name);
    }
  }
  return run;
}

RunDigest brief(RunDigest run) {
  const auto shorten = [](std::optional<Figure>& figure) {
    if (figure) figure->distribution.percentiles.clear();
  };
  for (auto* figure : {&run.frame, &run.cpu, &run.gpu}) shorten(*figure);
  for (PassDigest& pass : run.passes) {
    shorten(pass.gpu);
    shorten(pass.cpu);
    pass.programs.reset();
  }
  return run;
}

}  // namespace framescope::analysis
