// Splits the presenting thread's time into calls that block, time that the program called idle, and
// the rest; the scheduler then splits the rest into running, waiting for a core and sleeping.
//
// A driver also blocks in calls that nobody times, as llvmpipe does in a draw that reads the last
// pass. So whatever GPU time the timed waits do not explain is taken out of the sleep first. That
// uses amounts, never positions, and so holds when packets' times are only estimated.
#include "analysis/timeline/diagnosis_account.h"

#include "analysis/timeline/diagnosis_index.h"

namespace framescope::analysis {
namespace {

/// Of a frame's spans, passes or calls.
constexpr std::size_t kMostPerFrame = 4096;
/// Of things that began before a frame, this many are tried for whether they reach into it.
constexpr std::ptrdiff_t kLookBack = 16;

/// Visits the items, which are in order of their beginnings, that overlap the period.
template <class Item>
void each_overlapping(const std::vector<Item>& items, Period period, const auto& visit) {
  auto at = std::partition_point(items.begin(), items.end(), [&](const Item& item) {
    return item.period.begin < period.begin;
  });
  at -= std::min(kLookBack, at - items.begin());
  for (std::size_t seen = 0; at != items.end() && at->period.begin < period.end; ++at) {
    if (++seen > kMostPerFrame) return;
    const Period part = common_part(at->period, period);
    if (part.length() > kNothing) visit(*at, part);
  }
}

/// llvmpipe's threads, SwiftShader's, and the one in which lavapipe runs its queue.
bool is_rasteriser(const IndexedThread& thread) {
  return thread.title->starts_with("llvmpipe") || thread.title->starts_with("Thread<") ||
         thread.title->starts_with("libvulkan_lvp");
}

}  // namespace

void Culprits::add(Culprit culprit) {
  if (culprit.time <= kNothing) return;
  // The key is a view of the first one's name, which is therefore kept.
  Sum& sum = sums_[view(culprit.name)];
  if (sum.time != kNothing) culprit.name = sum.longest.name;
  sum.time = std::min(sum.time + culprit.time, kMaxTime);
  if (culprit.time > sum.longest.time) sum.longest = std::move(culprit);
}

Nanoseconds Culprits::time_of(std::string_view name) const {
  const auto found = sums_.find(name);
  return found == sums_.end() ? kNothing : found->second.time;
}

std::vector<Culprit> Culprits::all() const {
  std::vector<Culprit> all;
  all.reserve(sums_.size());
  for (const auto& item : sums_) all.emplace_back(item.second.longest).time = item.second.time;
  return all;
}

Culprit Culprits::greatest() const {
  const Sum* best = nullptr;
  for (const auto& item : sums_) {
    if (!best || item.second.time > best->time) best = &item.second;
  }
  if (!best) return {};
  Culprit greatest = best->longest;
  greatest.time = best->time;
  return greatest;
}

class Accountant::Ledger : public ActivityIndex {
 public:
  using ActivityIndex::ActivityIndex;

  [[nodiscard]] bool counts(std::size_t at) const {
    const TimedFrame& frame = frames[at];
    return frame.number > 1 && !frame.left_out() && frame.whole.length() > kNothing &&
           gaps_.within(frame.whole) == kNothing;
  }

  [[nodiscard]] FrameAccount account(std::size_t at) const {
    const TimedFrame& frame = frames[at];
    FrameAccount account;
    account.traits = traits_;
    account.number = frame.number;
    account.whole = frame.whole;
    account.thread = frame.thread;
    account.detailed = without_detail_.within(frame.whole) * 2 < frame.whole.length();
    add_pacing(at, account);
    add_gpu(at, account);
    add_thread(frame, account);
    // A rhythm that nobody reported may be that of the work itself, or of a sleep.
    if (account.refresh && !account.refresh_reported && !account.waits_for_display &&
        account.display_wait * 7 < *account.refresh) {
      account.refresh.reset();
    }
    add_starvation(frame, account);
    add_rivals(frame, account);
    return account;
  }

  /// Gives each of the thread's spans what `weigh` makes of it, less its children's.
  void weigh_spans(const TimedFrame& frame, const auto& weigh, Culprits& innermost,
                   Culprits& phases) const {
    std::vector<Culprit> open;
    const auto close = [&] {
      innermost.add(std::move(open.back()));
      open.pop_back();
    };
    const Presenter& presenter = presenters_.at(frame.thread);
    each_overlapping(presenter.spans, frame.whole, [&](const ThreadSpan& span, Period part) {
      while (!open.empty() && open.back().period.end <= part.begin) close();
      const Culprit culprit{span.name, weigh(part), part, frame.thread, {}, {}};
      if (span.kind == wire::SpanKind::Phase) phases.add(culprit);
      if (!open.empty()) open.back().time -= culprit.time;
      open.push_back(culprit);
    });
    while (!open.empty()) close();
  }

  [[nodiscard]] Culprits spans(std::size_t at) const {
    const Presenter& presenter = presenters_.at(frames[at].thread);
    Culprits innermost;
    Culprits phases;
    weigh_spans(
        frames[at], [&](Period part) { return part.length() - presenter.blocked.within(part); },
        innermost, phases);
    return innermost;
  }

  [[nodiscard]] Culprits waits(const TimedFrame& frame) const {
    Culprits waits;
    each_overlapping(presenters_.at(frame.thread).calls, frame.whole,
                     [&](const BlockingCall& call, Period part) {
                       waits.add({call.name, part.length(), part, frame.thread, {}, {}});
                     });
    return waits;
  }

  [[nodiscard]] Culprits passes(std::size_t at) const {
    if (sees_gpu_throughout(at)) return passes_in(on_gpu_, frames[at].whole);
    Culprits passes;
    const auto own = packets_.equal_range(frames[at].number);
    for (auto item = own.first; item != own.second; ++item) {
      const Packet& packet = *item->second;
      const Period period = packet.basis == Basis::kUnknown ? packet.call : packet.ran;
      for (const PacketPass& pass : packet.passes) {
        passes.add({pass.name, pass.gpu.value_or(kNothing), pass.ran.value_or(period), std::nullopt,
                    std::pair(packet.key, packet.call.begin), nullptr});
      }
    }
    return passes;
  }

  [[nodiscard]] Culprits recorded_passes(const TimedFrame& frame) const {
    return passes_in(on_cpu_, frame.whole);
  }

 private:
  static Culprits passes_in(const std::vector<PassStretch>& stretches, Period period) {
    Culprits passes;
    each_overlapping(stretches, period, [&](const PassStretch& stretch, Period part) {
      const Packet& packet = *stretch.packet;
      passes.add({stretch.pass->name,
                  scaled_by(stretch.time, ratio_of(part.length(), stretch.period.length())), part,
                  std::nullopt, std::pair(packet.key, packet.call.begin), nullptr});
    });
    return passes;
  }

  void add_pacing(std::size_t at, FrameAccount& account) const {
    const TimedFrame& frame = frames[at];
    const auto later = std::partition_point(
        presentations_.begin(), presentations_.end(),
        [&](const PresentationChange& change) { return change.time <= frame.whole.end; });
    const PresentationChange said =
        later == presentations_.begin() ? PresentationChange() : *(later - 1);
    account.on_demand = said.pacing == wire::Pacing::OnDemand;
    account.refresh_reported = refreshes_ && refreshes_->basis == Basis::kMeasured;
    // A software driver accepts vsync and ignores it, unless something shows otherwise.
    const bool doubtful = traits_.software && !traits_.page && !account.refresh_reported;
    account.waits_for_display = said.sync == wire::Sync::Vsync && !doubtful;
    if (said.sync != wire::Sync::Free && refreshes_ && !refreshes_->assumed) {
      if (!doubtful || said.refresh) account.refresh = refreshes_->period;
    }
    // A frame limiter can have a longer period than any display that `refreshes_of` believes in.
    if (said.sync == wire::Sync::Vsync && said.refresh > kNothing && !doubtful) {
      account.refresh = said.refresh;
      account.refresh_reported = true;
    }
    Nanoseconds beside = frame.whole.length();
    if (at > 0) beside = std::min(beside, frames[at - 1].whole.length());
    if (at + 1 < frames.size()) beside = std::min(beside, frames[at + 1].whole.length());
    account.smoothed = (frame.whole.length() + beside) / 2;
  }

  /// The GPU runs a frame or two behind, so the frames before must have been timed too.
  [[nodiscard]] bool sees_gpu_throughout(std::size_t at) const {
    const TimedFrame& frame = frames[at];
    return frame.gpu && at > 0 && frames[at - 1].gpu && !gpu_.empty() &&
           frames[at - 1].whole.end == frame.whole.begin && !traits_.software;
  }

  void add_gpu(std::size_t at, FrameAccount& account) const {
    const TimedFrame& frame = frames[at];
    account.gpu = sees_gpu_throughout(at) ? gpu_.within(frame.whole) : frame.gpu;
    if (traits_.software) {
      for (const IndexedThread& thread : helpers_) {
        if (!is_rasteriser(thread)) continue;
        const ThreadStates& states = thread.states;
        if (states.known.within(frame.whole) * 2 < frame.whole.length()) continue;
        const Nanoseconds running = states.running.within(frame.whole);
        const Nanoseconds ready = states.ready.within(frame.whole);
        account.gpu = std::max(account.gpu.value_or(kNothing), running + ready);
        account.ready = std::max(account.ready, ready);
        account.unhindered = std::max(account.unhindered, running);
      }
    }
    if (account.gpu && !account.on_demand)
      account.gpu = std::min(*account.gpu, frame.whole.length());
    if (account.unhindered == kNothing) account.unhindered = account.gpu.value_or(kNothing);
    account.gpu_shared = any_gpu_.within(frame.whole);
    account.pass = passes(at).greatest();
    account.pass.time = std::min(account.pass.time, account.gpu.value_or(account.pass.time));
    const auto work = work_.find(frame.number);
    account.packets_estimated = work != work_.end() && work->second.estimated;
  }

  /// How the thread spent the time outside its blocking calls.
  struct Unblocked {
    Nanoseconds length{};
    /// Of `length`: before the frame's work began, as the program or the browser has it.
    Nanoseconds idle{};
    Nanoseconds running{};
    Nanoseconds ready{};
  };

  Unblocked split_unblocked(const TimedFrame& frame, FrameAccount& account) const {
    const Presenter& presenter = presenters_.at(frame.thread);
    const ThreadStates& states = presenter.thread.states;
    Unblocked time;
    presenter.blocked.each_gap_in(frame.whole, [&](Period part) {
      time.length += part.length();
      time.idle += part.length() - presenter.at_work.within(part);
      time.running += states.running.within(part);
      time.ready += states.ready.within(part);
    });
    if (states.known.within(frame.whole) * 10 < frame.whole.length() * 9) return time;
    account.scheduler = states.asleep.empty() && presenter.thread.activity->stretches.empty()
                            ? SchedulerSource::kCounters
                            : SchedulerSource::kSwitches;
    if (account.scheduler == SchedulerSource::kCounters) {
      // Counters do not say when it ran, so it is taken to have run outside its waits.
      time.running = std::min(states.running.within(frame.whole), time.length);
      time.ready = std::min(states.ready.within(frame.whole), time.length - time.running);
    }
    return time;
  }

  void add_thread(const TimedFrame& frame, FrameAccount& account) const {
    const Presenter& presenter = presenters_.at(frame.thread);
    const Unblocked time = split_unblocked(frame, account);
    const Nanoseconds blocked = frame.whole.length() - time.length;
    const Nanoseconds gpu = std::max(account.gpu.value_or(kNothing), account.gpu_shared);
    const Nanoseconds waited = add_calls(frame, account);
    // The GPU's time for which the thread may have waited in calls that nobody timed.
    const Nanoseconds hidden = std::max(gpu - std::min(waited, blocked), kNothing);

    if (account.scheduler == SchedulerSource::kNone) {
      account.cpu = time.length - time.idle;
      const bool may_hide = (traits_.software && !traits_.page) || !account.detailed;
      if (may_hide) account.cpu -= std::min(account.cpu, hidden);
      account.sleep = time.idle;
      account.unhindered += account.cpu;
    } else {
      const Nanoseconds asleep = std::max(time.length - time.running - time.ready, kNothing);
      account.cpu = time.running + time.ready;
      account.sleep = std::max(asleep - hidden, std::min(asleep, time.idle));
      account.ready = std::max(account.ready, presenter.thread.states.ready.within(frame.whole));
      account.unhindered += time.running;
    }
    if (traits_.page) {
      account.display_wait += std::max(time.idle - std::min(time.idle, gpu), kNothing);
      account.sleep = kNothing;
    }
    account.unhindered += account.sleep;
    place_work(frame, account);
    add_helper(frame, time.idle, account);
    add_driver_work(frame, blocked - gpu, account);
    if (account.sleep > kNothing) place_sleep(frame, account);
  }

  /// Returns the time in calls that can have waited for the GPU.
  Nanoseconds add_calls(const TimedFrame& frame, FrameAccount& account) const {
    Nanoseconds waited{};
    Nanoseconds reached = frame.whole.begin;
    each_overlapping(
        presenters_.at(frame.thread).calls, frame.whole,
        [&](const BlockingCall& call, Period part) {
          part = common_part(part, {reached, frame.whole.end});
          reached = part.end;
          if (part.length() > account.wait.time) {
            account.wait = {call.name, part.length(), part, frame.thread, {}, {}};
          }
          const Nanoseconds unexplained = part.length() - any_gpu_.within(part);
          const bool for_gpu = call.kind == CallKind::kFence || call.kind == CallKind::kDrain;
          if (for_gpu) account.gpu_wait += part.length();
          if (call.kind <= CallKind::kFence) account.display_wait += unexplained;
          waited += call.kind == CallKind::kAcquire ? part.length() - unexplained : part.length();
        });
    return waited;
  }

  void place_work(const TimedFrame& frame, FrameAccount& account) const {
    const Presenter& presenter = presenters_.at(frame.thread);
    const bool exact = account.scheduler == SchedulerSource::kSwitches;
    // Made once, since each of thousands of spans can hold all of the frame's waits.
    Cover awake;
    presenter.blocked.each_gap_in(frame.whole, [&](Period gap) {
      if (!exact) return awake.add(gap);
      presenter.thread.states.asleep.each_gap_in(gap, [&](Period part) { awake.add(part); });
    });
    awake.close();
    const auto working = [&](Period period) { return awake.within(period); };
    Culprits innermost;
    Culprits phases;
    weigh_spans(frame, working, innermost, phases);
    account.work = innermost.greatest();
    account.place = FrameAccount::Place::kSpan;
    for (const Culprit& phase : phases.all()) {
      if (common_part(phase.period, account.work.period).length() > kNothing) account.phase = phase;
    }
    // A pass says more than the span around all of them, if it is much of that span.
    Culprit pass = recorded_passes(frame).greatest();
    pass.time = std::min(pass.time, working(pass.period));
    const bool within = common_part(pass.period, account.work.period).length() > kNothing;
    if (pass.time > (within ? account.work.time / 2 : account.work.time)) {
      if (!within) account.phase = {};
      account.work = std::move(pass);
      account.work.thread = frame.thread;
      account.place = FrameAccount::Place::kPass;
    }
    account.work.time = std::min(account.work.time, account.cpu);
  }

  /// A thread that sleeps while another of the process runs is taken to wait for it.
  void add_helper(const TimedFrame& frame, Nanoseconds idle, FrameAccount& account) const {
    const Nanoseconds asleep = account.sleep - idle;
    if (asleep * 10 < frame.whole.length()) return;
    const Presenter& presenter = presenters_.at(frame.thread);
    Culprit helper;
    for (const IndexedThread& thread : helpers_) {
      if (thread.id == frame.thread || is_rasteriser(thread)) continue;
      const auto busy = [&](Period part) {
        return thread.states.running.within(part) + thread.states.ready.within(part);
      };
      Nanoseconds time{};
      if (account.scheduler == SchedulerSource::kSwitches) {
        presenter.blocked.each_gap_in(frame.whole, [&](Period gap) {
          presenter.thread.states.asleep.each_in(gap, [&](Period part) { time += busy(part); });
        });
      } else {
        time = busy(frame.whole);
      }
      if (time > helper.time) helper = {thread.title, time, frame.whole, thread.id, {}, {}};
    }
    if (helper.time * 2 < asleep) return;
    helper.time = std::min(helper.time, asleep);
    account.sleep -= helper.time;
    account.cpu += helper.time;
    if (helper.time <= account.work.time) return;
    account.work = std::move(helper);
    account.place = FrameAccount::Place::kThread;
    account.phase = {};
  }

  /// Of the time in calls that the GPU's work cannot explain, the part that is the CPU's own: what
  /// the thread ran in them and, with a software renderer, the copy to the window.
  void add_driver_work(const TimedFrame& frame, Nanoseconds unexplained,
                       FrameAccount& account) const {
    if (!account.gpu || unexplained <= kNothing) return;
    const Presenter& presenter = presenters_.at(frame.thread);
    const bool copies = traits_.software && !account.refresh && !account.waits_for_display;
    Culprits calls;
    Nanoseconds total{};
    each_overlapping(presenter.calls, frame.whole, [&](const BlockingCall& call, Period part) {
      const bool whole = call.kind == CallKind::kPresent
                             ? copies
                             : call.kind == CallKind::kSubmit && !account.waits_for_display;
      const bool may_run = call.kind == CallKind::kSubmit || call.kind == CallKind::kDrain;
      const bool ran = may_run && account.scheduler == SchedulerSource::kSwitches;
      const Nanoseconds time = ran     ? presenter.thread.states.running.within(part)
                               : whole ? part.length()
                                       : kNothing;
      total += time;
      calls.add({call.name, time, part, frame.thread, {}, {}});
    });
    total = std::min(total, unexplained);
    account.cpu += total;
    account.unhindered += total;
    Culprit call = calls.greatest();
    call.time = std::min(call.time, total);
    if (call.time <= account.work.time) return;
    account.work = std::move(call);
    account.place = FrameAccount::Place::kCall;
    account.phase = {};
  }

  void place_sleep(const TimedFrame& frame, FrameAccount& account) const {
    const Presenter& presenter = presenters_.at(frame.thread);
    const bool exact = account.scheduler == SchedulerSource::kSwitches;
    Period longest{frame.whole.begin, frame.whole.begin};
    const auto consider = [&](Period part) {
      if (part.length() > longest.length()) longest = part;
    };
    presenter.blocked.each_gap_in(frame.whole, [&](Period gap) {
      if (exact) return presenter.thread.states.asleep.each_in(gap, consider);
      presenter.at_work.each_gap_in(gap, consider);
    });
    const bool found = longest.length() * 4 >= account.sleep;
    if (!found) longest = frame.whole;
    Culprits innermost;
    Culprits phases;
    weigh_spans(
        frame, [&](Period part) { return common_part(part, longest).length(); }, innermost, phases);
    const Culprit span = innermost.greatest();
    // With counters alone, a span is known to hold the sleep only if it outlasts all the running.
    const bool inside =
        found ? span.time * 2 > longest.length() : span.time - account.cpu > account.sleep / 2;
    if (inside && !found) longest = span.period;
    account.nap = {inside ? span.name : nullptr, account.sleep, longest, frame.thread, {}, {}};
    if (idle_.empty()) return;
    account.free_cores = 0;
    for (const Cover& core : idle_) {
      *account.free_cores += ratio_of(core.within(longest), longest.length());
    }
  }

  void add_starvation(const TimedFrame& frame, FrameAccount& account) const {
    const auto work = work_.find(frame.number);
    if (work == work_.end() || !work->second.packet || !account.gpu) return;
    const Period before = common_part(frame.whole, {frame.whole.begin, work->second.first});
    const Presenter& presenter = presenters_.at(frame.thread);
    const Packet& packet = *work->second.packet;
    Period period{before.end, before.end};
    Nanoseconds time{};
    any_gpu_.each_gap_in(before, [&](Period gap) {
      // Waiting for the display, or idling by choice, is not being late.
      presenter.blocked.each_gap_in(gap,
                                    [&](Period part) { time += presenter.at_work.within(part); });
      if (gap.length() > period.length()) period = gap;
    });
    account.starved = {packet.label,
                       std::min(time, account.cpu),
                       period,
                       frame.thread,
                       std::pair(packet.key, packet.call.begin),
                       nullptr};
  }

  /// How long the rival ran where and when the thread wanted to.
  static Culprit held_from(const IndexedThread& thread, const IndexedRival& rival, Period whole) {
    Culprit held{rival.name, {}, whole, thread.id, {}, rival.recording};
    if (thread.activity->stretches.empty() || rival.cores.empty()) {
      for (const Cover& running : rival.threads) held.time += running.within(whole);
      for (const auto& core : rival.cores) held.time += core.second.within(whole);
      held.time = std::min(held.time, thread.states.ready.within(whole));
      return held;
    }
    Nanoseconds longest{};
    each_overlapping(thread.activity->stretches, whole, [&](const Stretch& stretch, Period part) {
      const auto core = rival.cores.find(stretch.core);
      if (stretch.state != ThreadState::kReady || core == rival.cores.end()) return;
      const Nanoseconds time = core->second.within(part);
      held.time += time;
      if (time <= longest) return;
      longest = time;
      held.period = part;
    });
    return held;
  }

  void add_rivals(const TimedFrame& frame, FrameAccount& account) const {
    const IndexedThread& presenter = presenters_.at(frame.thread).thread;
    for (const IndexedRival& rival : rivals_) {
      const auto consider = [&](Culprit& worst, Culprit culprit) {
        if (culprit.time <= worst.time) return;
        worst = std::move(culprit);
        account.clocks_approximate |= rival.rival->neighbour.approximate;
      };
      if (account.ready * 10 >= frame.whole.length()) {
        if (presenter.activity)
          consider(account.core_rival, held_from(presenter, rival, frame.whole));
        for (const IndexedThread& thread : helpers_) {
          if (!traits_.software || !is_rasteriser(thread)) continue;
          consider(account.core_rival, held_from(thread, rival, frame.whole));
        }
      }
      Culprit ahead{rival.name, {}, {}, std::nullopt, {}, rival.recording};
      rival.gpu.each_in(frame.whole, [&](Period part) {
        ahead.time += queued_.within(part);
        if (part.length() > ahead.period.length()) ahead.period = part;
      });
      consider(account.gpu_rival, std::move(ahead));
    }
  }
};

Accountant::Accountant(const Activity& activity, StreamTraits traits, std::span<const Rival> rivals)
    : ledger_(std::make_unique<const Ledger>(activity, traits, rivals)) {}
Accountant::~Accountant() = default;

const Activity& Accountant::activity() const { return ledger_->activity; }
const std::vector<TimedFrame>& Accountant::frames() const { return ledger_->frames; }
bool Accountant::counts(std::size_t frame) const { return ledger_->counts(frame); }
FrameAccount Accountant::account(std::size_t frame) const { return ledger_->account(frame); }
Culprits Accountant::spans(std::size_t frame) const { return ledger_->spans(frame); }
Culprits Accountant::waits(std::size_t frame) const { return ledger_->waits(frames()[frame]); }
Culprits Accountant::passes(std::size_t frame) const { return ledger_->passes(frame); }
Culprits Accountant::recorded_passes(std::size_t frame) const {
  return ledger_->recorded_passes(frames()[frame]);
}

}  // namespace framescope::analysis
