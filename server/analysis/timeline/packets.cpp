// Makes packets of submits and presents, in four steps:
//  1. Each takes its context's passes, by number or else by time, and their believable readings.
//  2. Each is linked to the frame whose present follows it.
//  3. In order of submission, each is placed: by timestamps if clock samples put them somewhere
//     possible; else, if its length is known, as early as its queue and its waits allow, but no
//     later than it was seen to have finished.
//  4. A frame's GPU time is the union of its packets' work.
#include <algorithm>

#include "analysis/timeline/excerpt.h"
#include "analysis/timeline/gpu_clock.h"

namespace framescope::analysis {
namespace {

constexpr std::size_t kMostPackets = 1U << 17;
constexpr std::size_t kMostPacketPasses = 1U << 21;
/// Calibration can be off by this much. Farther than that, a timestamp is on some other clock.
constexpr Nanoseconds kCalibrationSlack = std::chrono::milliseconds(20);
constexpr Nanoseconds kNoTime{0};

/// A stretch of the GPU's time, and when the CPU had heard of it.
struct GpuStretch {
  /// Absent for an elapsed time.
  std::optional<std::int64_t> begin_ns;
  Nanoseconds duration{};
  Nanoseconds arrived{};

  /// Allows for coarse timers, and for a GPU clock that runs a little fast.
  [[nodiscard]] bool possible_since(Nanoseconds began) const {
    const Nanoseconds passed = arrived - began;
    return duration >= kNoTime && duration <= passed + passed / 100 + std::chrono::milliseconds(2);
  }
};

struct ContextLog {
  struct Reading {
    const TimingRow* row;
    Nanoseconds arrived;
  };
  /// By rising number.
  std::vector<const PassRow*> passes;
  std::vector<Reading> readings;
  std::vector<ClockSampleRow> clock;
  std::map<std::int64_t, GpuStretch> timestamps;
  std::map<std::int64_t, Nanoseconds> seen;

  /// The first pass that no packet has taken.
  PassNumber untaken = 0;
  Measured last_call;
  bool presents = false;
};

struct PacketDraft {
  Packet packet;
  const PresentRow* present = nullptr;
  /// Its passes are `first_pass` to `next_pass - 1`.
  PassNumber first_pass = 0;
  PassNumber next_pass = 0;
  /// The GPU cannot have begun it before, or finished it after.
  Nanoseconds earliest{};
  Nanoseconds latest = kMaxTime;
  std::optional<GpuStretch> own;
  /// For each of `packet.passes`.
  std::vector<std::optional<GpuStretch>> stretches;
  bool every_pass_timed = false;
  /// The present of its frame.
  PacketDraft* frame = nullptr;

  // Of a present: its frame's packets with work, itself included; and a differenced run of it all.
  std::vector<const PacketDraft*> parts;
  Measured run;

  [[nodiscard]] bool has_work() const { return next_pass > first_pass || own; }
};

Nanoseconds covered_by(std::vector<Period> periods) {
  std::ranges::sort(periods, {}, &Period::begin);
  Nanoseconds covered{};
  Nanoseconds reached = Nanoseconds::min();
  for (const Period& period : periods) {
    if (period.end <= reached) continue;
    covered += period.end - std::max(period.begin, reached);
    reached = period.end;
  }
  return covered;
}

class PacketMaker {
 public:
  PacketMaker(Excerpt& excerpt, Period reach) : excerpt_(excerpt), reach_(reach) {
    for (const Facts* facts : excerpt.batches()) log(*facts);
    for (auto& item : contexts_) {
      ContextLog& context = item.second;
      std::ranges::stable_sort(context.passes, {}, &PassRow::number);
      std::ranges::stable_sort(context.readings, {}, [](auto& each) { return each.row->pass; });
      std::ranges::stable_sort(context.clock, {}, &ClockSampleRow::time);
      if (!context.passes.empty()) context.untaken = context.passes.front()->number;
    }
    for (const Facts* facts : excerpt.batches()) draft(*facts);
    // On a coarse clock a submit and the present after it can have one time.
    std::ranges::stable_sort(drafts_, {}, [](const PacketDraft& draft) {
      return std::pair(draft.packet.call.begin, draft.present != nullptr);
    });
  }

  bool add_to(Activity& activity) {
    for (PacketDraft& draft : drafts_) take_passes(draft);
    link_and_bound();
    for (PacketDraft& draft : drafts_) place(draft);
    for (const PacketDraft& draft : drafts_) {
      if (draft.present) add_frame(draft, activity);
    }
    std::ranges::stable_sort(activity.frames, {},
                             [](const TimedFrame& frame) { return frame.whole.end; });
    for (PacketDraft& draft : drafts_) {
      const Packet& packet = draft.packet;
      const Nanoseconds end =
          packet.basis == Basis::kUnknown ? packet.seen.value_or(-kMaxTime) : packet.ran.end;
      if (touches({draft.earliest, std::max(end, packet.call.end)}, reach_)) {
        activity.packets.push_back(std::move(draft.packet));
      }
    }
    return whole_;
  }

 private:
  void log(const Facts& facts) {
    for (const PassRow& row : facts.passes) contexts_[row.context].passes.push_back(&row);
    for (const TimingRow& row : facts.timings) {
      if (row.reading != wire::Reading::Good) continue;
      contexts_[row.context].readings.push_back({&row, facts.time});
    }
    for (const ClockSampleRow& row : facts.timeline.clock_samples) {
      contexts_[row.context].clock.push_back(row);
    }
    for (const PacketTimeRow& row : facts.timeline.packet_times) {
      ContextLog& context = contexts_[row.context];
      if (row.clock == wire::PacketClock::Gpu) {
        context.timestamps[row.number] = {row.begin_ns, row.duration, facts.time};
      } else if (row.begin_ns >= -kMaxTime.count() && row.begin_ns <= kMaxTime.count()) {
        Nanoseconds& seen = context.seen.try_emplace(row.number, kMaxTime).first->second;
        seen = std::min(seen, Nanoseconds(row.begin_ns));
      }
    }
    for (const VsyncRow& row : facts.timeline.vsyncs) {
      if (row.frame > 0) shown_.try_emplace({row.stream, row.frame}, row.time);
    }
  }

  /// Null for a call too far from the reach to bear on it, or one too many.
  PacketDraft* begin_draft(ContextId context, ThreadId thread, Period call, Period bearing) {
    // Far enough for the queue's backlog before it, and for the next frame's present after it.
    constexpr Nanoseconds kLead = std::chrono::seconds(2);
    if (!touches(bearing, {reach_.begin - kLead, reach_.end + kLead})) return nullptr;
    if (drafts_.size() == kMostPackets) {
      whole_ = false;
      return nullptr;
    }
    Packet& packet = drafts_.emplace_back().packet;
    packet.key.context = context;
    packet.queue = excerpt_.queue(context);
    packet.thread = excerpt_.thread(thread, context);
    packet.call = call;
    return &drafts_.back();
  }

  void draft(const Facts& facts) {
    for (const SubmitRow& row : facts.timeline.submits) {
      const Period call{row.time, row.time + row.call};
      PacketDraft* draft = begin_draft(row.context, row.thread, call, call);
      if (!draft) continue;
      Packet& packet = draft->packet;
      packet.key.number = row.number;
      packet.label = excerpt_.name(row.label);
      draft->first_pass = row.first_pass;
      draft->next_pass = row.next_pass;
      for (const wire::PacketRef& wait :
           std::span(facts.timeline.waits).subspan(row.waits.first, row.waits.count)) {
        packet.waits.emplace_back(PacketKey{ContextId{wait.context()}, wait.number(), {}},
                                  excerpt_.name(NameId{wait.through()}));
      }
    }
    for (const PresentRow& row : facts.presents) {
      contexts_[row.context].presents = true;
      const Period call{row.end - row.present, row.end};
      PacketDraft* draft = begin_draft(row.context, row.thread, call,
                                       {std::min(row.end - row.frame, call.begin), row.end});
      if (!draft) continue;
      draft->present = &row;
      draft->packet.key.number = row.number;
      draft->packet.key.stream = row.stream;
      draft->first_pass = row.first_pass;
      draft->next_pass = row.next_pass;
    }
  }

  /// For a submit that does not say which passes it holds.
  static void find_passes_by_time(PacketDraft& draft, const ContextLog& context) {
    const Nanoseconds time = draft.packet.call.begin;
    const auto later = std::ranges::partition_point(context.passes, [&](const PassRow* pass) {
      return pass->begin < time || (pass->begin == time && pass->cpu == kNoTime);
    });
    draft.first_pass = context.untaken;
    draft.next_pass = later == context.passes.begin() ? 0 : (*(later - 1))->number + 1;
  }

  void take_passes(PacketDraft& draft) {
    Packet& packet = draft.packet;
    ContextLog& context = contexts_[packet.key.context];
    if (!draft.present && draft.next_pass == 0) find_passes_by_time(draft, context);
    // Two threads can submit to one context out of order, so a numbered submit is taken at its
    // word.
    if (draft.present && context.last_call) {
      draft.first_pass = std::max(draft.first_pass, context.untaken);
    }
    draft.next_pass = std::max(draft.next_pass, draft.first_pass);
    context.untaken = std::max(context.untaken, draft.next_pass);

    if (packet.key.number == 0) {
      // Its time makes a number that is the same in every excerpt.
      packet.key.number = -1 - std::abs(packet.call.begin.count());
      const auto last = last_unnumbered_.try_emplace(packet.key.context, 0).first;
      packet.key.number = last->second = std::min(packet.key.number, last->second - 1);
    }

    const auto first_row =
        std::ranges::lower_bound(context.passes, draft.first_pass, {}, &PassRow::number);
    draft.earliest = packet.call.begin;
    if (draft.next_pass > draft.first_pass) {
      // A driver may start on a pass before the call that ends its packet.
      const bool has_row =
          first_row != context.passes.end() && (*first_row)->number == draft.first_pass;
      draft.earliest =
          std::min(draft.earliest,
                   has_row ? (*first_row)->begin : context.last_call.value_or(draft.earliest));
    }
    context.last_call = packet.call.begin;
    read_passes(draft, context, first_row);
    if (draft.present) return;

    const auto own = context.timestamps.find(packet.key.number);
    if (own != context.timestamps.end() && own->second.possible_since(draft.earliest)) {
      draft.own = own->second;
    }
    const auto seen = context.seen.find(packet.key.number);
    if (seen != context.seen.end() && seen->second >= packet.call.begin) packet.seen = seen->second;
  }

  /// Walks the packet's pass rows and readings together, since either can be missing.
  void read_passes(PacketDraft& draft, const ContextLog& context,
                   std::vector<const PassRow*>::const_iterator row) {
    auto reading = std::ranges::lower_bound(context.readings, draft.first_pass, {},
                                            [](auto& each) { return each.row->pass; });
    PassNumber timed = 0;
    bool draws = false;
    bool all_zero = true;
    for (;;) {
      const PassNumber of_row = row == context.passes.end() ? INT64_MAX : (*row)->number;
      const PassNumber of_reading =
          reading == context.readings.end() ? INT64_MAX : reading->row->pass;
      const PassNumber number = std::min(of_row, of_reading);
      if (number >= draft.next_pass) break;
      if (++passes_read_ > kMostPacketPasses) {
        whole_ = false;
        return;
      }
      const PassRow* pass = of_row == number ? *row++ : nullptr;
      std::optional<GpuStretch> stretch;
      if (of_reading == number) {
        // The last one holds. A pass can have any number, and any number of packets can claim it.
        reading = std::partition_point(reading, context.readings.end(),
                                       [&](auto& each) { return each.row->pass == number; });
        stretch = stretch_of(*(reading - 1), draft, pass ? pass->begin : draft.earliest);
      }
      draws |= pass && pass->counts.draws != 0;
      all_zero &= !stretch || stretch->duration == kNoTime;
      timed += stretch ? 1 : 0;
      draft.packet.passes.push_back({pass ? excerpt_.name(*pass) : nullptr, {}, {}});
      if (pass) draft.packet.passes.back().recorded = {pass->begin, pass->begin + pass->cpu};
      draft.stretches.push_back(stretch);
    }
    if (draws && all_zero && excerpt_.property("gpu_clock_step_ns").empty()) {
      std::ranges::fill(draft.stretches, std::nullopt);
      return;
    }
    draft.every_pass_timed = timed != 0 && timed == draft.next_pass - draft.first_pass;
    separate_equal_begins(draft.stretches);
  }

  static std::optional<GpuStretch> stretch_of(const ContextLog::Reading& reading,
                                              PacketDraft& draft, Nanoseconds began) {
    const TimingRow& row = *reading.row;
    GpuStretch stretch{std::nullopt, row.duration, reading.arrived};
    if (row.method == wire::TimerMethod::Timestamps) {
      stretch.begin_ns = row.gpu_begin_ns;
    } else if (row.method != wire::TimerMethod::Elapsed) {
      return std::nullopt;
    }
    if (!stretch.possible_since(began)) return std::nullopt;
    if (row.pass + 1 == draft.next_pass) draft.latest = reading.arrived;
    return stretch;
  }

  /// Some GPUs stamp every pass with its command buffer's start. Only the ends mean anything.
  static void separate_equal_begins(std::vector<std::optional<GpuStretch>>& stretches) {
    for (std::size_t at = stretches.size(); at-- > 1;) {
      std::optional<GpuStretch>& stretch = stretches[at];
      const std::optional<GpuStretch>& before = stretches[at - 1];
      if (!stretch || !before || !stretch->begin_ns || stretch->begin_ns != before->begin_ns ||
          stretch->duration < before->duration) {
        continue;
      }
      stretch->begin_ns = static_cast<std::int64_t>(static_cast<std::uint64_t>(*stretch->begin_ns) +
                                                    before->duration.count());
      stretch->duration -= before->duration;
    }
  }

  /// A differenced reading that covers the whole of the present's frame.
  [[nodiscard]] Measured run_of(const PresentRow& present) {
    const auto& readings = contexts_[present.context].readings;
    const auto last = std::ranges::lower_bound(readings, present.next_pass - 1, {},
                                               [](auto& each) { return each.row->pass; });
    if (present.first_pass == present.next_pass || last == readings.end() ||
        last->row->pass != present.next_pass - 1 ||
        last->row->method != wire::TimerMethod::Differenced) {
      return std::nullopt;
    }
    const GpuStretch run{std::nullopt, last->row->duration, last->arrived};
    return run.possible_since(present.end - present.frame) ? Measured(run.duration) : std::nullopt;
  }

  /// Backwards, so that each packet knows the presents and the sightings that follow it.
  void link_and_bound() {
    std::map<ContextId, PacketDraft*> of_context;
    std::map<ThreadId, PacketDraft*> of_thread;
    std::map<ContextId, Nanoseconds> seen_by;
    PacketDraft* of_any = nullptr;
    for (auto at = drafts_.rbegin(); at != drafts_.rend(); ++at) {
      PacketDraft& draft = *at;
      Packet& packet = draft.packet;
      Nanoseconds& seen = seen_by.try_emplace(packet.key.context, kMaxTime).first->second;
      seen = std::min(seen, packet.seen.value_or(kMaxTime));
      draft.latest = std::min(draft.latest, seen);

      if (draft.present) {
        draft.frame = of_any = of_context[packet.key.context] = of_thread[packet.thread] = &draft;
        draft.run = run_of(*draft.present);
      } else if (contexts_[packet.key.context].presents) {
        PacketDraft* next = of_context[packet.key.context];
        // Otherwise its own frame's present was lost.
        if (next &&
            (draft.first_pass == draft.next_pass || draft.next_pass > next->present->first_pass)) {
          draft.frame = next;
        }
      } else {
        PacketDraft* next = of_thread[packet.thread] ? of_thread[packet.thread] : of_any;
        if (next && packet.call.end >= next->present->end - next->present->frame)
          draft.frame = next;
      }
      if (!draft.frame) continue;
      packet.stream = draft.frame->present->stream;
      packet.frame = draft.frame->present->number;
      if (draft.has_work()) draft.frame->parts.push_back(&draft);
    }
  }

  /// Sets `busy` and the passes' own times. Returns how long the packet took from start to finish.
  static Measured measure(PacketDraft& draft) {
    Packet& packet = draft.packet;
    std::optional<std::int64_t> origin;
    std::vector<Period> stamped;
    Nanoseconds elapsed{};
    for (std::size_t at = 0; at < draft.stretches.size(); ++at) {
      const std::optional<GpuStretch>& stretch = draft.stretches[at];
      if (!stretch) continue;
      packet.passes[at].gpu = stretch->duration;
      if (!origin) origin = stretch->begin_ns;
      const Measured begin =
          stretch->begin_ns ? gpu_distance(*origin, *stretch->begin_ns) : std::nullopt;
      if (begin) {
        stamped.push_back({*begin, *begin + stretch->duration});
      } else {
        elapsed = std::min(elapsed + stretch->duration, kMaxTime);
      }
    }
    if (draft.every_pass_timed) {
      packet.busy = covered_by(std::move(stamped)) + elapsed;
    } else if (draft.own) {
      packet.busy = draft.own->duration;
    } else if (draft.frame && draft.frame->run && draft.first_pass < draft.next_pass &&
               draft.first_pass == draft.frame->present->first_pass &&
               draft.next_pass == draft.frame->present->next_pass) {
      packet.busy = draft.frame->run;
    }
    return draft.own ? Measured(draft.own->duration) : packet.busy;
  }

  /// False, with nothing changed, unless the line puts all of the packet where it could have run.
  static bool place_by_timestamps(PacketDraft& draft, const ClockLine& line) {
    const auto on_cpu = [&](const std::optional<GpuStretch>& stretch) -> std::optional<Period> {
      const Measured begin =
          stretch && stretch->begin_ns ? line.cpu_time(*stretch->begin_ns) : std::nullopt;
      if (!begin || *begin < draft.earliest - kCalibrationSlack ||
          *begin + stretch->duration > stretch->arrived + kCalibrationSlack) {
        return std::nullopt;
      }
      return Period{*begin, *begin + stretch->duration};
    };
    std::optional<Period> ran = on_cpu(draft.own);
    if (!ran) {
      if (!draft.every_pass_timed) return false;
      for (const std::optional<GpuStretch>& stretch : draft.stretches) {
        const std::optional<Period> pass = on_cpu(stretch);
        if (!pass) return false;
        ran = ran ? Period{std::min(ran->begin, pass->begin), std::max(ran->end, pass->end)} : pass;
      }
    }
    // What calibration has put before the work existed is moved up to then.
    const Nanoseconds shift = std::max(draft.earliest - ran->begin, kNoTime);
    const auto shifted = [&](Period period) {
      return Period{period.begin + shift, period.end + shift};
    };
    for (std::size_t at = 0; at < draft.stretches.size(); ++at) {
      if (const auto pass = on_cpu(draft.stretches[at])) {
        draft.packet.passes[at].ran = shifted(*pass);
      }
    }
    draft.packet.ran = shifted(*ran);
    return true;
  }

  void place_by_order(PacketDraft& draft, Nanoseconds length, Nanoseconds free_at) {
    Packet& packet = draft.packet;
    Nanoseconds ready = free_at;
    for (const auto& wait : packet.waits) {
      if (const auto found = finished_.find(wait.first); found != finished_.end()) {
        ready = std::max(ready, found->second);
      }
    }
    const Nanoseconds latest = std::max(draft.latest, draft.earliest);
    const Nanoseconds end = std::min(std::max(ready, packet.call.begin) + length, latest);
    packet.ran = {std::min(std::max({end - length, draft.earliest, ready}), end), end};
  }

  /// A packet with no work of its own comes when the work before it has ended.
  void place_empty(PacketDraft& draft) {
    Packet& packet = draft.packet;
    const bool has_parts = draft.present && !draft.parts.empty();
    if (!has_parts && (draft.present || contexts_[packet.key.context].readings.empty())) return;
    Nanoseconds end = packet.call.begin;
    Basis basis = has_parts ? Basis::kMeasured : Basis::kEstimated;
    const auto follow = [&](const Packet& earlier) {
      basis = std::max(basis, earlier.basis);
      end = std::max(end, earlier.ran.end);
    };
    // It waits for other contexts only if its own did none of the frame's work.
    const auto own = [&](const PacketDraft* part) {
      return part->packet.key.context == packet.key.context;
    };
    const bool has_own = std::ranges::any_of(draft.parts, own);
    for (const PacketDraft* part : draft.parts) {
      if (!has_own || own(part)) follow(part->packet);
    }
    if (const Packet* earlier = last_work_[packet.key.context]) follow(*earlier);
    packet.basis = basis;
    if (basis != Basis::kUnknown) packet.ran = {end, end};
  }

  void place(PacketDraft& draft) {
    Packet& packet = draft.packet;
    if (!draft.has_work()) return place_empty(draft);
    last_work_[packet.key.context] = &packet;
    const Measured length = measure(draft);
    if (!length) return;

    Nanoseconds& free_at = free_at_.try_emplace(view(packet.queue), -kMaxTime).first->second;
    packet.basis = Basis::kEstimated;
    for (const ClockLine& line :
         clock_lines(contexts_[packet.key.context].clock, packet.call.begin)) {
      if (!place_by_timestamps(draft, line)) continue;
      packet.basis = Basis::kMeasured;
      break;
    }
    if (packet.basis == Basis::kEstimated) place_by_order(draft, *length, free_at);
    // Calibration alone can make packets that ran back to back overlap by this much.
    const Nanoseconds error = std::chrono::microseconds(5) + *length / 500;
    if (free_at < packet.ran.end && free_at <= packet.ran.begin + error) {
      packet.ran.begin = std::max(packet.ran.begin, free_at);
    }
    free_at = std::max(free_at, packet.ran.end);
    finished_[packet.key] = packet.ran.end;
  }

  /// Unknown unless all the presenting context's work was timed. Other contexts' adds to that.
  static Measured gpu_time_of(const PacketDraft& present) {
    const auto own = [&](const PacketDraft* part) {
      return part->packet.key.context == present.packet.key.context;
    };
    const bool has_own = std::ranges::any_of(present.parts, own);
    std::vector<Period> placed;
    Nanoseconds rest = present.run.value_or(kNoTime);
    for (const PacketDraft* part : present.parts) {
      const Packet& packet = part->packet;
      if (present.run && own(part)) continue;
      if (!packet.busy && (own(part) || !has_own)) return std::nullopt;
      if (packet.basis != Basis::kMeasured) {
        rest = std::min(rest + packet.busy.value_or(kNoTime), kMaxTime);
      } else if (part->every_pass_timed &&
                 std::ranges::all_of(packet.passes, [](auto& pass) { return bool(pass.ran); })) {
        for (const PacketPass& pass : packet.passes) placed.push_back(*pass.ran);
      } else {
        placed.push_back(packet.ran);
      }
    }
    if (present.parts.empty()) return present.run;
    return covered_by(std::move(placed)) + rest;
  }

  void add_frame(const PacketDraft& draft, Activity& activity) const {
    const PresentRow& row = *draft.present;
    const Period whole{row.end - row.frame, row.end};
    if (!touches(whole, reach_)) return;
    auto shown = shown_.find({row.stream, row.number});
    if (shown == shown_.end()) shown = shown_.find({StreamId{}, row.number});
    const bool was_shown = shown != shown_.end() && shown->second >= whole.begin;
    activity.frames.push_back({row.stream, row.number, draft.packet.thread, whole,
                               row.end - row.present - row.cpu, row.end - row.present,
                               gpu_time_of(draft),
                               was_shown ? Measured(shown->second) : std::nullopt, row.captured,
                               row.times_only, row.tallies, row.interrupted});
  }

  Excerpt& excerpt_;
  Period reach_;
  bool whole_ = true;
  std::size_t passes_read_ = 0;
  std::map<ContextId, ContextLog> contexts_;
  std::map<std::pair<StreamId, FrameNumber>, Nanoseconds> shown_;
  /// In order of their calls.
  std::vector<PacketDraft> drafts_;
  std::map<ContextId, std::int64_t> last_unnumbered_;

  // Of the packets placed so far.
  std::map<std::string_view, Nanoseconds> free_at_;
  std::map<PacketKey, Nanoseconds> finished_;
  std::map<ContextId, const Packet*> last_work_;
};

}  // namespace

bool add_packets_and_frames(Excerpt& excerpt, Period reach, Activity& activity) {
  return PacketMaker(excerpt, reach).add_to(activity);
}

}  // namespace framescope::analysis
