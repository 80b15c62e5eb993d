// Lays an activity out in rows, and joins the rows of consecutive pieces. A box that crosses from
// one piece into the next is in both, unmerged in the later, and is kept once.
#include "analysis/timeline/chart.h"

#include <algorithm>

#include "analysis/timeline/excerpt.h"
#include "analysis/timeline/vsync.h"

namespace framescope::analysis {
namespace {

// A piece keeps the rows of this many. The limits of a whole view are lower.
constexpr std::size_t kMostChartOwners = 4096;

void each_chart_row(auto& chart, const auto& visit) {
  const auto each = [&](auto& levels) {
    for (auto& row : levels) visit(row, Overlap::kNever);
  };
  for (auto& item : chart.streams) {
    for (auto* row : {&item.second.frames, &item.second.lines, &item.second.missed}) {
      visit(*row, Overlap::kNever);
    }
  }
  for (auto& item : chart.contexts) each(item.second.levels);
  for (auto& item : chart.gpu_queues) each(item.second);
  for (auto& item : chart.threads) {
    visit(item.second.phases, Overlap::kNever);
    each(item.second.spans);
    visit(item.second.states, Overlap::kNever);
    visit(item.second.events, Overlap::kAllowed);
  }
  for (auto& item : chart.cores) {
    for (auto* row : {&item.second.running, &item.second.idle, &item.second.other}) {
      visit(*row, Overlap::kNever);
    }
  }
}

void sort_by_begin(BoxRow& row) {
  std::ranges::stable_sort(row, {}, [](const Box& box) { return box.period.begin; });
}

Box packet_box(const Packet& packet, Period period) {
  const bool present = packet.key.stream != StreamId{};
  Box box = solid_box(period, present ? BoxKind::kPresent : BoxKind::kPacket, packet.label);
  box.key = packet.key;
  box.submitted = packet.call.begin;
  box.basis = packet.basis;
  return box;
}

/// Parts each step at the moment when the GPU began its packet.
void mark_queued(BoxRow& level, const std::map<PacketKey, Nanoseconds>& starts) {
  BoxRow parted;
  for (Box& box : level) {
    const auto start = starts.find(box.key);
    box.flagged = start != starts.end() && start->second > box.period.begin;
    if (box.flagged && start->second < box.period.end) {
      Box& queued = parted.emplace_back(box);
      box.period.begin = queued.period.end = start->second;
      queued.fill = queued.period.length();
      box.fill = box.period.length();
      box.flagged = false;
      box.count = 0;
    }
    parted.push_back(std::move(box));
  }
  level = std::move(parted);
}

/// The packet's time on the GPU, less the pauses that timestamps show between its passes.
std::vector<Period> runs_of(const Packet& packet) {
  // Barriers and the timestamps themselves leave shorter ones.
  constexpr Nanoseconds kLeastPause = std::chrono::microseconds(20);
  if (!packet.busy || *packet.busy + kLeastPause > packet.ran.length()) return {packet.ran};
  std::vector<Period> passes;
  for (const PacketPass& pass : packet.passes) {
    if (!pass.ran) return {packet.ran};
    passes.push_back(*pass.ran);
  }
  std::ranges::sort(passes, {}, &Period::begin);
  std::vector<Period> runs{packet.ran};
  Measured reached;
  for (const Period pass : passes) {
    if (reached && *reached >= runs.back().begin && pass.begin - *reached >= kLeastPause &&
        pass.begin <= packet.ran.end) {
      runs.back().end = *reached;
      runs.push_back({pass.begin, packet.ran.end});
    }
    reached = std::max(reached.value_or(pass.end), pass.end);
  }
  return runs;
}

void chart_packets(const Activity& activity, Chart& chart) {
  // Past this many in one piece, packets are drawn whole.
  constexpr std::size_t kMostPauses = 1U << 17;
  std::size_t pauses = 0;
  std::map<ContextId, BoxRow> waiting;
  std::map<std::string_view, BoxRow> running;
  std::map<PacketKey, Nanoseconds> starts;
  for (const Packet& packet : activity.packets) {
    if (waiting.size() == kMostChartOwners && !waiting.contains(packet.key.context)) continue;
    const auto context = chart.contexts.try_emplace(packet.key.context);
    if (context.second) {
      const auto name = activity.contexts.find(packet.key.context);
      if (name != activity.contexts.end()) context.first->second.name = name->second;
      context.first->second.queue = view(packet.queue);
    }
    waiting[packet.key.context].push_back(packet_box(packet, time_in_queue(packet)));
    BoxRow& on_gpu = running[view(packet.queue)];
    if (packet.basis == Basis::kUnknown) continue;
    starts[packet.key] = packet.ran.begin;
    // A flush with no work has nothing to show there.
    if (!packet.busy && packet.key.stream == StreamId{}) continue;
    std::vector<Period> runs = runs_of(packet);
    pauses += runs.size() - 1;
    if (pauses > kMostPauses) runs = {packet.ran};
    for (std::size_t at = 0; at < runs.size(); ++at) {
      on_gpu.emplace_back(packet_box(packet, runs[at])).count = at == 0 ? 1 : 0;
    }
  }
  for (auto& item : waiting) {
    std::vector<BoxRow>& levels = chart.contexts[item.first].levels = stack(std::move(item.second));
    for (BoxRow& level : levels) mark_queued(level, starts);
  }
  for (auto& item : running)
    chart.gpu_queues[std::string(item.first)] = stack(std::move(item.second));
}

void chart_streams(const Activity& activity, Chart& chart) {
  // Each costs a pass over the frames.
  constexpr std::size_t kMostWithVsync = 32;
  for (const TimedFrame& frame : activity.frames) {
    Box box = solid_box(frame.whole, BoxKind::kFrame);
    box.key.number = frame.number;
    box.flagged = frame.captured;
    box.interrupted = frame.interrupted;
    chart.streams[frame.stream].frames.push_back(std::move(box));
  }
  // An on-demand stream's display goes on refreshing while it draws nothing.
  for (const PresentationChange& change : activity.presentations) {
    if (change.stream != StreamId{}) chart.streams.try_emplace(change.stream);
  }
  std::size_t count = 0;
  for (auto& item : chart.streams) {
    StreamRows& rows = item.second;
    sort_by_begin(rows.frames);
    const auto refreshes =
        ++count <= kMostWithVsync ? refreshes_of(activity, item.first) : std::nullopt;
    if (!refreshes) continue;
    rows.vsync = {refreshes->basis, refreshes->reason, refreshes->period};
    for (const Nanoseconds line : refreshes->lines) {
      rows.lines.push_back(solid_box({line, line}, BoxKind::kLine));
    }
    for (const MissedRefresh& missed : refreshes->missed) {
      rows.missed.push_back(solid_box(missed.period, BoxKind::kMissed));
      rows.missed.back().key.number = missed.frame;
    }
  }
}

/// Each goes above everything that is open when it begins. Depths as reported will not do, since a
/// thread's spans can come from several contexts.
std::vector<BoxRow> nest_spans(BoxRow boxes) {
  std::ranges::stable_sort(boxes, [](const Box& a, const Box& b) {
    return std::tie(a.period.begin, b.period.end) < std::tie(b.period.begin, a.period.end);
  });
  std::vector<BoxRow> levels;
  for (Box& box : boxes) {
    std::size_t depth = levels.size();
    while (depth != 0 && levels[depth - 1].back().period.end <= box.period.begin) --depth;
    if (depth == Chart::kMostSpanLevels) continue;
    if (depth == levels.size()) levels.emplace_back();
    levels[depth].push_back(std::move(box));
  }
  return levels;
}

Box share_box(Period period, Nanoseconds fill) { return {period, BoxKind::kShare, nullptr, fill}; }

void chart_states(ThreadId id, const ThreadActivity& thread, Nanoseconds counted_until,
                  Chart& chart) {
  BoxRow& states = chart.threads[id].states;
  const auto add = [&](Box box, CoreNumber core) {
    box.core = core;
    box.thread = id;
    if (box.fill > Nanoseconds(0)) chart.cores[core].running.push_back(box);
    states.push_back(std::move(box));
  };
  for (const Stretch& stretch : thread.stretches) {
    Box box{stretch.period, BoxKind::kSleeping};
    if (stretch.state == ThreadState::kRunning) box = solid_box(stretch.period, BoxKind::kRunning);
    if (stretch.state == ThreadState::kReady) {
      box.kind = BoxKind::kReady;
      box.ready = stretch.period.length();
    }
    box.flagged = stretch.preempted;
    add(std::move(box), stretch.core);
  }

  // Counters stand in wherever there are no switches, as when the agent has paused those.
  const auto has_stretch = [&](Period period) {
    const auto next = std::ranges::partition_point(
        thread.stretches, [&](const Stretch& each) { return each.period.end <= period.begin; });
    return next != thread.stretches.end() && next->period.begin < period.end;
  };
  const ThreadShare* before = nullptr;
  // A thread has no share for a period in which it only slept, unless that period was lost.
  const auto sleep_until = [&](Nanoseconds end) {
    if (!before || before->period.end >= end) return;
    const Period period{before->period.end, end};
    if (has_stretch(period) || overlaps(chart.gaps, period) ||
        overlaps(chart.without_detail, period))
      return;
    add(share_box(period, Nanoseconds(0)), before->core);
  };
  for (const ThreadShare& share : thread.shares) {
    sleep_until(share.period.begin);
    before = &share;
    if (has_stretch(share.period)) continue;
    Box box = share_box(share.period, share.running);
    box.ready = share.ready;
    add(std::move(box), share.core);
  }
  sleep_until(counted_until);
  if (!thread.shares.empty()) sort_by_begin(states);
}

void chart_threads(const Activity& activity, Chart& chart) {
  std::map<ThreadId, BoxRow> calls;
  for (const Packet& packet : activity.packets) {
    calls[packet.thread].push_back(packet_box(packet, packet.call));
    calls[packet.thread].back().basis = Basis::kMeasured;
  }
  Nanoseconds counted_until = -kMaxTime;
  for (const auto& item : activity.threads) {
    if (item.second.shares.empty()) continue;
    counted_until = std::max(counted_until, item.second.shares.back().period.end);
  }
  for (const auto& item : activity.threads) {
    if (chart.threads.size() == kMostChartOwners) break;
    const ThreadActivity& thread = item.second;
    ThreadRows& rows = chart.threads[item.first];
    rows.name = thread.name;
    rows.entry = thread.entry;
    chart.sampled |= !thread.samples.empty();
    BoxRow spans;
    for (const ThreadSpan& span : thread.spans) {
      (span.kind == wire::SpanKind::Phase ? rows.phases : spans)
          .push_back(solid_box(span.period, kind_of(span.kind), span.name));
    }
    const BoxRow& own_calls = calls[item.first];
    rows.draws = !own_calls.empty();
    spans.insert(spans.end(), own_calls.begin(), own_calls.end());
    rows.spans = nest_spans(std::move(spans));
    chart_states(item.first, thread, counted_until, chart);
  }
  for (const TimelineEvent& event : activity.events) {
    const auto rows = chart.threads.find(event.thread);
    if (rows != chart.threads.end()) rows->second.events.push_back(box_of(event));
  }
}

void chart_cores(const Activity& activity, Chart& chart) {
  for (const auto& item : activity.cores) {
    const CoreActivity& core = item.second;
    CoreRows& rows = chart.cores[item.first];
    for (const Period period : core.idle) rows.idle.push_back(solid_box(period, BoxKind::kIdle));
    for (const Period period : core.other) rows.other.push_back(solid_box(period, BoxKind::kOther));
    if (!core.idle.empty() || !core.other.empty()) continue;
    for (const auto& share : core.idle_shares)
      rows.idle.push_back(share_box(share.first, share.second));
  }
  for (auto& item : chart.cores) sort_by_begin(item.second.running);
}

void append_row(BoxRow& row, const BoxRow& more, Period range, Nanoseconds grain,
                Overlap overlap = Overlap::kNever) {
  for (const Box& box : more) {
    if (box.period.begin > range.end) break;
    if (box.period.end < range.begin) continue;
    if (box.continued && !row.empty()) {
      Box& last = row.back();
      // The piece before could not see where a state ends, nor this one where it began.
      if (last.kind == box.kind && last.key == box.key && last.period.end > box.period.begin &&
          last.flagged <= box.flagged && overlap == Overlap::kNever &&
          box.period.end > last.period.end) {
        const Nanoseconds added = box.period.end - last.period.end;
        last.period.end = box.period.end;
        if (!box.is_proportion() && box.fill > Nanoseconds(0)) last.fill += added;
        if (!box.is_proportion() && box.ready > Nanoseconds(0)) last.ready += added;
        last.flagged = box.flagged;
        continue;
      }
      if (overlap == Overlap::kAllowed
              ? last.period.begin >= box.period.begin || last.period.end >= box.period.end
              : last.period.end >= box.period.end) {
        continue;
      }
    }
    Box added = box;
    added.continued = false;
    add_box(row, std::move(added), grain, overlap);
  }
}

void append_levels(std::vector<BoxRow>& levels, const std::vector<BoxRow>& more, Period range,
                   Nanoseconds grain) {
  if (levels.size() < more.size()) levels.resize(more.size());
  for (std::size_t level = 0; level < more.size(); ++level) {
    append_row(levels[level], more[level], range, grain);
  }
}

/// Calls `join` for each of `more`, with its entry in `all`, as long as there is room for one.
template <class Owners>
void join_owners(Owners& all, const Owners& more, const auto& join) {
  for (const auto& item : more) {
    if (all.size() < kMostChartOwners || all.contains(item.first))
      join(all[item.first], item.second);
  }
}

}  // namespace

Period time_in_queue(const Packet& packet) {
  if (packet.basis == Basis::kUnknown) {
    return {packet.call.begin, std::max(packet.call.end, packet.seen.value_or(packet.call.end))};
  }
  const bool present = packet.key.stream != StreamId{};
  return {std::min(packet.call.begin, packet.ran.begin),
          std::max(present ? packet.call.end : packet.call.begin, packet.ran.end)};
}

BoxKind kind_of(wire::SpanKind kind) {
  constexpr BoxKind kKinds[] = {BoxKind::kSpan,    BoxKind::kPhase,  BoxKind::kFence,
                                BoxKind::kAcquire, BoxKind::kFinish, BoxKind::kReadback};
  static_assert(std::size(kKinds) == static_cast<std::size_t>(wire::SpanKind::MAX) + 1);
  return kKinds[static_cast<std::size_t>(kind)];
}

Box box_of(const TimelineEvent& event) {
  Box box = solid_box(event.period, BoxKind::kEvent, event.name);
  box.event = event.kind;
  box.severity = event.severity;
  return box;
}

bool overlaps(const std::vector<Period>& periods, Period period) {
  const auto next =
      std::ranges::partition_point(periods, [&](Period each) { return each.end <= period.begin; });
  return next != periods.end() && next->begin < period.end;
}

void add_period(std::vector<Period>& periods, Period period) {
  if (periods.empty() || period.begin > periods.back().end) periods.push_back(period);
  periods.back().end = std::max(periods.back().end, period.end);
}

Chart chart_of(const Activity& activity, Nanoseconds grain, bool first) {
  Chart chart;
  chart.scheduler = activity.scheduler;
  chart.gaps = activity.gaps;
  chart.without_detail = activity.without_detail;
  chart_streams(activity, chart);
  chart_packets(activity, chart);
  chart_threads(activity, chart);
  chart_cores(activity, chart);

  const Period own{first ? Nanoseconds::min() : activity.period.begin, activity.period.end};
  each_chart_row(chart, [&](BoxRow& row, Overlap overlap) {
    std::erase_if(row, [&](const Box& box) {
      return box.period.begin >= own.end ||
             (box.period.begin < own.begin && box.period.end <= own.begin);
    });
    for (Box& box : row) box.continued = box.period.begin < own.begin;
    coarsen(row, grain, overlap);
  });
  return chart;
}

void Chart::append(const Chart& piece, Period range, Nanoseconds grain) {
  scheduler = std::max(scheduler, piece.scheduler);
  sampled |= piece.sampled;
  const auto join_periods_of = [&](std::vector<Period>& periods, const std::vector<Period>& more) {
    for (const Period period : more) {
      if (!touches(period, range)) continue;
      if (!periods.empty() && period.begin - periods.back().end < grain) {
        periods.back().end = std::max(periods.back().end, period.begin);
      }
      add_period(periods, period);
    }
  };
  join_periods_of(gaps, piece.gaps);
  join_periods_of(without_detail, piece.without_detail);

  join_owners(streams, piece.streams, [&](StreamRows& rows, const StreamRows& more) {
    // Lines are called reported only if they all are.
    if (more.vsync && (!rows.vsync || more.vsync->basis >= rows.vsync->basis))
      rows.vsync = more.vsync;
    append_row(rows.frames, more.frames, range, grain);
    append_row(rows.lines, more.lines, range, grain);
    append_row(rows.missed, more.missed, range, grain);
  });
  join_owners(contexts, piece.contexts, [&](ContextRows& rows, const ContextRows& more) {
    if (more.name) rows.name = more.name;
    rows.queue = more.queue;
    append_levels(rows.levels, more.levels, range, grain);
  });
  join_owners(gpu_queues, piece.gpu_queues,
              [&](auto& levels, const auto& more) { append_levels(levels, more, range, grain); });
  join_owners(threads, piece.threads, [&](ThreadRows& rows, const ThreadRows& more) {
    if (more.name) rows.name = more.name;
    if (more.entry) rows.entry = more.entry;
    rows.draws |= more.draws;
    append_row(rows.phases, more.phases, range, grain);
    append_levels(rows.spans, more.spans, range, grain);
    append_row(rows.states, more.states, range, grain);
    append_row(rows.events, more.events, range, grain, Overlap::kAllowed);
  });
  join_owners(cores, piece.cores, [&](CoreRows& rows, const CoreRows& more) {
    append_row(rows.running, more.running, range, grain);
    append_row(rows.idle, more.idle, range, grain);
    append_row(rows.other, more.other, range, grain);
  });
}

void Chart::coarsen(Nanoseconds grain) {
  each_chart_row(*this,
                 [&](BoxRow& row, Overlap overlap) { analysis::coarsen(row, grain, overlap); });
}

std::size_t Chart::boxes() const {
  std::size_t count = 0;
  each_chart_row(*this, [&](const BoxRow& row, Overlap) { count += row.size(); });
  return count;
}

}  // namespace framescope::analysis
