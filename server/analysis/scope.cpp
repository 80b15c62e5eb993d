// Smooths over a window by pass id, and finds edges by following writes through the frame.
#include "analysis/scope.h"

#include <algorithm>
#include <unordered_map>

#include "analysis/typical.h"
#include "analysis/words.h"

namespace framescope::analysis {
namespace {

constexpr std::size_t kMaxEdges = 1U << 16;

class Mean {
 public:
  void add(Measured value) {
    if (!value) return;
    sum_ns_ += static_cast<double>(value->count());
    ++count_;
  }
  [[nodiscard]] Measured get() const {
    if (count_ == 0) return std::nullopt;
    return Nanoseconds(static_cast<std::int64_t>(sum_ns_ / static_cast<double>(count_)));
  }

 private:
  double sum_ns_ = 0;
  std::int64_t count_ = 0;
};

class Smoother {
 public:
  void add(const Sample& sample, bool in_smoothing, bool left_out) {
    if (in_smoothing && sample.mature) typical_.add(sample.typical);
    if (!left_out) longest_ = std::max(longest_, sample.now);
  }
  void restart() { typical_ = {}; }
  [[nodiscard]] Timed of(const Sample& sample, bool smoothing, bool differenced) const {
    Measured smoothed = sample.now || !differenced ? sample.now : sample.typical;
    if (smoothing) smoothed = sample.typical && sample.mature ? typical_.get() : sample.typical;
    return {sample.now, sample.typical, smoothed, longest_};
  }

 private:
  Mean typical_;
  Measured longest_;
};

struct PassSmoother {
  Smoother gpu;
  Smoother cpu;
  Mean offset;
};

}  // namespace

FrameTimes times_of(Window window, Nanoseconds smoothing) {
  const Frame& shown = *window.back();
  std::unordered_map<PassId, std::size_t> places;
  for (std::size_t index = 0; index < shown.passes.size(); ++index) {
    places[shown.passes[index].id] = index;
  }

  Smoother time;
  Smoother cpu;
  Smoother gpu;
  std::vector<PassSmoother> passes(shown.passes.size());
  // A capture's or a suspend's pause would otherwise push the frames before it out of the window.
  const Nanoseconds pause = shown.left_out() ? *shown.time.now : Nanoseconds(0);
  for (const Frame* frame :
       recent(window, pause + std::max<Nanoseconds>(smoothing, std::chrono::seconds(1)))) {
    const bool left_out = frame->left_out();
    const bool in_smoothing =
        frame == &shown || (!left_out && frame->end > shown.end - pause - smoothing);
    const bool same_method = frame->timer.method == shown.timer.method;
    if (frame->new_scene) {
      time.restart();
      cpu.restart();
      gpu.restart();
    }
    time.add(frame->time, in_smoothing, left_out);
    cpu.add(frame->cpu, in_smoothing, left_out);
    if (same_method) gpu.add(frame->gpu, in_smoothing, left_out);
    for (std::size_t index = 0; index < frame->passes.size(); ++index) {
      const Pass& pass = frame->passes[index];
      std::size_t place = index;
      if (index >= shown.passes.size() || shown.passes[index].id != pass.id) {
        const auto found = places.find(pass.id);
        if (found == places.end()) continue;
        place = found->second;
      }
      if (same_method) passes[place].gpu.add(pass.gpu, in_smoothing, left_out);
      passes[place].cpu.add(pass.cpu, in_smoothing, left_out);
      if (in_smoothing && !left_out && pass.cpu.mature)
        passes[place].offset.add(pass.begin - frame->cpu_begin());
    }
  }

  const bool smooth = smoothing > Nanoseconds(0);
  FrameTimes times;
  times.time = time.of(shown.time, smooth, false);
  times.cpu = cpu.of(shown.cpu, smooth, false);
  times.gpu = gpu.of(shown.gpu, smooth, shown.timer.method == wire::TimerMethod::Differenced);
  for (std::size_t index = 0; index < passes.size(); ++index) {
    const Pass& pass = shown.passes[index];
    const Nanoseconds offset = pass.begin - shown.cpu_begin();
    times.passes.push_back({passes[index].gpu.of(pass.gpu, smooth, pass.differenced),
                            passes[index].cpu.of(pass.cpu, smooth, false), offset,
                            smooth ? passes[index].offset.get().value_or(offset) : offset});
  }
  for (const Frame* frame : recent(window, kLongestWindow)) {
    times.discarded += frame->timer.discarded;
  }
  return times;
}

std::vector<PassPast> past_of(Window window, ContextId context, PassNumber first,
                              std::size_t count) {
  const Frame& captured = *window.back();
  std::unordered_map<PassId, RecentReadings> offsets;
  std::size_t looked_at = 0;
  for (auto at = window.rbegin(); at != window.rend() && looked_at < RecentReadings::kKept; ++at) {
    if ((*at)->left_out()) continue;
    ++looked_at;
    for (const Pass& pass : (*at)->passes) offsets[pass.id].add(pass.begin - (*at)->cpu_begin());
  }

  const auto steps = [](const PassCounts& counts) {
    return static_cast<double>(counts.draws + counts.clears + counts.dispatches);
  };
  const auto part_of = [](Measured time, double share) {
    return time ? Measured(static_cast<std::int64_t>(static_cast<double>(time->count()) * share))
                : std::nullopt;
  };
  std::vector<PassPast> pasts(count);
  std::vector<double> shares_given(captured.passes.size());
  for (const NumberedPart& part : captured.parts) {
    const auto place = static_cast<std::size_t>(part.number - first);
    if (part.context != context || place >= count) continue;
    const Pass& pass = captured.passes[part.pass];
    double& given = shares_given[part.pass];
    const double share =
        steps(pass.counts) == 0 ? 1 - given : steps(part.counts) / steps(pass.counts);
    Measured offset = offsets[pass.id].median();
    if (offset) *offset += part_of(pass.cpu.typical, given).value_or(Nanoseconds(0));
    pasts[place] = {name_of(*pass.shape, *captured.lanes), part_of(pass.gpu.typical, share),
                    part_of(pass.cpu.typical, share), offset};
    given += share;
  }
  return pasts;
}

std::vector<Edge> edges_of(const Frame& frame) {
  // The last pass to write each level and layer of a target: so far, and in the whole frame.
  using Writers = std::unordered_map<TargetId, std::map<std::uint32_t, std::size_t>>;
  const auto note = [&](Writers& writers, std::size_t index) {
    for (const Write& write : frame.passes[index].shape->writes) {
      writers[write.target->id][std::uint32_t{write.level} << 16 | write.layer] = index;
    }
  };
  Writers so_far;
  Writers whole;
  for (std::size_t index = 0; index < frame.passes.size(); ++index) note(whole, index);

  std::vector<Edge> edges;
  for (std::size_t to = 0; to < frame.passes.size(); note(so_far, to++)) {
    const PassShape& shape = *frame.passes[to].shape;
    for (const TargetRef& read : shape.reads) {
      const auto lane = frame.lanes->by_target.find(read->id);
      if (lane == frame.lanes->by_target.end() || edges.size() >= kMaxEdges) continue;
      const bool earlier_frame = !so_far.contains(read->id);
      const Writers& writers = earlier_frame ? whole : so_far;
      const auto found = writers.find(read->id);
      if (found == writers.end()) {
        edges.push_back({lane->second, std::nullopt, to, true});
        continue;
      }
      std::vector<std::size_t> from;
      for (const auto& writer : found->second) from.push_back(writer.second);
      std::sort(from.begin(), from.end());
      from.erase(std::unique(from.begin(), from.end()), from.end());
      // A pass that reads the target it writes is a link in a chain, as down a texture's mips.
      if (std::any_of(shape.writes.begin(), shape.writes.end(),
                      [&](const Write& write) { return write.target->id == read->id; })) {
        from.erase(from.begin(), from.end() - 1);
      }
      for (const std::size_t writer : from) {
        edges.push_back({lane->second, writer, to, earlier_frame});
      }
    }
  }
  return edges;
}

std::optional<std::string> missing_from(const Frame& frame) {
  if (frame.times_only) {
    return "Only this frame's times were recorded: its program records passes and draws only "
           "while someone watches.";
  }
  const auto shed = static_cast<std::uint64_t>(std::count_if(
      frame.passes.begin(), frame.passes.end(), [](const Pass& pass) { return pass.draws_shed; }));
  if (frame.lost_passes == 0 && shed == 0) return std::nullopt;
  std::string what;
  if (frame.lost_passes != 0) what = counted(frame.lost_passes, "pass", "passes");
  if (shed != 0) {
    what +=
        (what.empty() ? "the draws of " : " and the draws of ") + counted(shed, "pass", "passes");
  }
  return "This frame lacks " + what + ", because " + std::string(explain(frame.loss)) + ".";
}

FrameNumber frame_to_watch(Window window) {
  const Frame& newest = *window.back();
  for (auto at = window.rbegin(); at != window.rend(); ++at) {
    if (!(*at)->left_out()) return (*at)->number;
    if (newest.end - (*at)->end > std::chrono::seconds(1)) break;
  }
  return newest.number;
}

Skipped skipped_since(Window window, FrameNumber sent) {
  Skipped skipped;
  const auto note = [](std::optional<Skipped::Longest>& longest, FrameNumber frame, Measured time) {
    if (time && (!longest || *time > longest->time)) longest = {frame, *time};
  };
  for (auto at = window.rbegin() + 1; at != window.rend() && (*at)->number > sent; ++at) {
    ++skipped.frames;
    if ((*at)->left_out()) continue;
    note(skipped.gpu, (*at)->number, (*at)->gpu.now);
    note(skipped.cpu, (*at)->number, (*at)->cpu.now);
  }
  return skipped;
}

}  // namespace framescope::analysis
