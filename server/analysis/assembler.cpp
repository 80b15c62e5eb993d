// A present opens a frame with the passes that the router gives it. The frame then waits for its
// GPU readings, and for one more batch in case another thread's definitions or spans are behind.
#include "analysis/assembler.h"

#include <algorithm>
#include <charconv>

#include <unordered_set>

namespace framescope::analysis {
namespace {

using std::chrono::milliseconds;

/// How long work waits for a present, in segments: about a minute.
constexpr std::size_t kRememberedSegments = 16;
/// A span is filed at most this long before its end, so that its frame has not settled yet.
constexpr Nanoseconds kSpanReach = milliseconds(25);

// Past these, the oldest waiting facts are settled or dropped early.
constexpr std::size_t kMaxWaiting = 1U << 20;
constexpr std::size_t kMaxDefinitions = 2U << 20;
constexpr std::size_t kMaxLogged = 1U << 18;
constexpr std::size_t kMaxCopiesInSegment = 4U << 20;
constexpr std::size_t kMaxSpansInFrame = 1U << 14;
constexpr std::size_t kMaxEventsInFrame = 256;
/// A late present is put in order among this many that came before it.
constexpr std::ptrdiff_t kMaxReordering = 4096;

template <class Log>
void trim(Log& log, Nanoseconds through) {
  log.erase(log.begin(), log.upper_bound(through));
  while (log.size() > kMaxLogged) log.erase(log.begin());
}

/// 0 unless the text is a step that a clock can have.
Nanoseconds clock_step(const std::string& text) {
  std::uint32_t ns = 0;
  std::from_chars(text.data(), text.data() + text.size(), ns);
  return Nanoseconds(ns);
}

/// A pass loads as its first part does, and stores as its last.
void take_stores(Pass& pass, const PassShape& more) {
  const auto same_store = [](const Write& a, const Write& b) { return a.ops.store == b.ops.store; };
  if (more.writes.size() != pass.shape->writes.size() ||
      std::ranges::equal(more.writes, pass.shape->writes, same_store)) {
    return;
  }
  PassShape merged = *pass.shape;
  for (std::size_t index = 0; index < more.writes.size(); ++index) {
    merged.writes[index].ops.store = more.writes[index].ops.store;
  }
  pass.shape = std::make_shared<const PassShape>(std::move(merged));
}

void resume(Pass& pass, const PassRow& row, const PassShape& more) {
  pass.cpu.now = std::min(*pass.cpu.now + row.cpu, kMaxTime);
  pass.counts.draws += row.counts.draws;
  pass.counts.unknown_draws += row.counts.unknown_draws;
  pass.counts.clears += row.counts.clears;
  pass.counts.dispatches += row.counts.dispatches;
  pass.counts.vertices += row.counts.vertices;
  pass.draws_shed |= row.draws_shed;
  pass.reads_unknown |= row.reads_unknown || more.reads_undefined;
  pass.more_draws.push_back(row.draws);
  if (&more == pass.shape.get()) return;

  constexpr std::size_t kMaxMergedReads = 4096;
  if (pass.shape->reads.size() > kMaxMergedReads) {
    pass.reads_unknown = true;
    return;
  }
  take_stores(pass, more);
  if (more.reads.empty()) return;
  PassShape merged = *pass.shape;
  std::unordered_set<TargetId> seen;
  for (const TargetRef& read : merged.reads) seen.insert(read->id);
  for (const TargetRef& read : more.reads) {
    if (seen.insert(read->id).second) merged.reads.push_back(read);
  }
  pass.shape = std::make_shared<const PassShape>(std::move(merged));
}

}  // namespace

void Assembler::begin_segment(const Facts& facts) {
  segment_ = facts.segment;
  copies_left_ = kMaxCopiesInSegment;
  segment_starts_.push_back(facts.sequence);
  if (segment_starts_.size() > kRememberedSegments) segment_starts_.pop_front();
  router_.expire_before(segment_starts_.front());

  // A segment defines things once, so keep all of the segment that holds the first needed batch.
  const auto after =
      std::upper_bound(segment_starts_.begin(), segment_starts_.end(), needed_from());
  Sequence keep_from = after == segment_starts_.begin() ? *after : *(after - 1);
  if (dictionary_.size() + context_names_.size() > kMaxDefinitions) keep_from = facts.sequence;
  dictionary_.forget_before(keep_from);
  readings_.forget_before(keep_from);
  outside_.forget_before(keep_from);
  std::erase_if(context_names_, [&](const auto& item) { return item.second.sequence < keep_from; });
}

void Assembler::skim(const Facts& facts) {
  if (facts.segment != segment_) begin_segment(facts);
  if (facts.sequence != sequence_ + 1) after_gap_ = facts.sequence;
  sequence_ = facts.sequence;
  now_ = facts.time;
  dictionary_.define(facts);
  readings_.add(facts);
  router_.skim(facts);
  for (const auto& context : facts.contexts) {
    context_names_[context.first] = {context.second, facts.sequence};
  }
  for (const StreamInfo& stream : facts.streams) {
    apis_[stream.id] = std::make_shared<const std::string>(stream.api);
  }
  for (const auto& property : facts.properties) {
    if (property.first == "clock_step_ns") steps_.cpu = clock_step(property.second);
    if (property.first == "gpu_clock_step_ns") steps_.gpu = clock_step(property.second);
  }
  if (facts.loss) {
    shed_ = *facts.loss == wire::LossCause::BufferFull     ? Loss::kBufferFull
            : *facts.loss == wire::LossCause::SpoolFilling ? Loss::kSpoolFilling
                                                           : Loss::kUnknown;
  }
}

void Assembler::log(const Facts& facts) {
  for (const SpanRow& span : facts.spans) {
    const Nanoseconds filed = span.begin + std::max(span.duration / 2, span.duration - kSpanReach);
    spans_.emplace_hint(spans_.end(), filed, span);
  }
  for (const CounterRow& row : facts.counters) {
    counters_.emplace_hint(counters_.end(), row.time, row);
  }
  for (const Event& event : facts.events) events_.emplace_hint(events_.end(), event.time, event);
  deletions_.insert(deletions_.end(), facts.deletions.begin(), facts.deletions.end());
  outside_.begin_batch(facts);
  for (const PassRow& row : facts.passes) {
    if (!router_.presents(row.context)) outside_.add(row, {});
  }
}

std::vector<Frame> Assembler::add(const Facts& facts) {
  skim(facts);
  router_.add(facts, dictionary_);
  log(facts);
  for (const PresentRow& row : facts.presents) present(row);
  if (router_.waiting() > kMaxWaiting) router_.expire_before(sequence_ + 1);
  std::vector<Frame> frames = settle(unsettled_ > kMaxWaiting);

  Nanoseconds through = kMaxTime;
  std::uint64_t told = dropped_deletions_ + deletions_.size();
  for (const auto& item : streams_) {
    if (item.second.sequence < segment_starts_.front()) continue;
    through = std::min(through, item.second.settled_end);
    told = std::min(told, item.second.deletions);
  }
  // A stream's first frame may be about to come, and wants what was logged since the start.
  if (through == kMaxTime) through = -kMaxTime;
  trim(spans_, through);
  trim(counters_, through);
  trim(events_, through);
  for (; dropped_deletions_ < told || deletions_.size() > kMaxLogged; ++dropped_deletions_) {
    deletions_.pop_front();
  }
  return frames;
}

std::vector<Frame> Assembler::finish() {
  std::vector<Frame> frames = settle(true);
  router_.expire_before(sequence_ + 1);
  return frames;
}

void Assembler::present(const PresentRow& row) {
  Stream& stream = streams_[row.stream];
  Unsettled frame;
  frame.work = router_.claim(row, dictionary_);
  frame.work.status = readings_.status_at(row.context, row.end);
  frame.segment = segment_;
  frame.sequence = sequence_;
  frame.after_gap = after_gap_ > stream.sequence;
  frame.first_sequence = std::max(stream.sequence, segment_starts_.front());
  for (const Part& part : frame.work.parts) {
    frame.first_sequence = std::min(frame.first_sequence, part.row.draws.sequence);
    outside_.add(part.row, row.stream);
  }
  stream.sequence = sequence_;

  stream.deletions = std::max(stream.deletions, dropped_deletions_);
  for (; stream.deletions - dropped_deletions_ < deletions_.size(); ++stream.deletions) {
    const Deletion& deletion = deletions_[stream.deletions - dropped_deletions_];
    if (deletion.context == row.context && deletion.next_pass > row.next_pass) break;
    if (copies_left_ == 0) break;
    --copies_left_;
    frame.deleted.push_back(deletion.target);
  }

  const auto place = std::partition_point(
      stream.frames.begin(), stream.frames.end(),
      [&](const Unsettled& other) { return other.work.present.number < row.number; });
  const bool repeated = place != stream.frames.end() && place->work.present.number == row.number;
  if (repeated || row.number <= stream.settled || stream.frames.end() - place > kMaxReordering) {
    return;
  }
  unsettled_ += 1 + frame.work.parts.size();
  stream.frames.insert(place, std::move(frame));
}

bool Assembler::ready(const Unsettled& frame) const {
  const Nanoseconds waited = now_ - frame.work.present.end;
  if (frame.sequence < segment_starts_.front() || waited > GpuReadings::kLatest) return true;
  return frame.sequence < sequence_ && waited >= kSpanReach && readings_.complete(frame.work, now_);
}

std::vector<Frame> Assembler::settle(bool all) {
  std::vector<Frame> frames;
  for (auto& item : streams_) {
    Stream& stream = item.second;
    for (; !stream.frames.empty() && (all || ready(stream.frames.front()));
         stream.frames.pop_front()) {
      unsettled_ -= 1 + stream.frames.front().work.parts.size();
      frames.push_back(make_frame(stream.frames.front(), stream));
    }
  }
  return frames;
}

void Assembler::make_passes(FrameWork& work, Frame& frame) {
  std::map<ContextId, std::uint32_t> last_render;
  frame.passes.reserve(work.parts.size());
  for (Part& part : work.parts) {
    const PassRow& row = part.row;
    std::shared_ptr<const PassShape> shape = dictionary_.shape(row.form);
    if (const auto found = last_render.find(row.context);
        row.resumed && found != last_render.end()) {
      part.index = found->second;
      resume(frame.passes[part.index], row, *shape);
      continue;
    }
    part.index = static_cast<std::uint32_t>(frame.passes.size());
    if (shape->kind == wire::PassKind::Render) last_render[row.context] = part.index;
    Pass& pass = frame.passes.emplace_back();
    pass.context = row.context;
    pass.shared = part.shared;
    pass.draws_shed = row.draws_shed;
    pass.reads_unknown = row.reads_unknown || shape->reads_undefined;
    pass.shape = std::move(shape);
    pass.begin = row.begin;
    pass.cpu.now = row.cpu;
    pass.counts = row.counts;
    pass.draws = row.draws;
  }
  if (frame.captured) {
    for (const Part& part : work.parts) {
      frame.parts.push_back({part.row.context, part.row.number, part.index, part.row.counts});
    }
  }
  const auto own = std::count_if(work.parts.begin(), work.parts.end(),
                                 [](const Part& part) { return part.own; });
  frame.lost_passes =
      static_cast<std::uint64_t>(work.present.next_pass - work.present.first_pass - own) -
      work.given_away.size();
}

void Assembler::find_outside_uses(Frame& frame) const {
  for (const Pass& pass : frame.passes) {
    for (const Write& write : pass.shape->writes) {
      if (write.ops.store == wire::StoreOp::Store &&
          outside_.has(*write.target, frame.stream, frame.first_sequence)) {
        frame.used_outside.push_back(write.target->id);
      }
    }
  }
  std::ranges::sort(frame.used_outside);
}

void Assembler::attach_logs(Nanoseconds after, Frame& frame) {
  const auto each = [&](const auto& log, std::size_t most, const auto& visit) {
    most = std::min(most, copies_left_);
    for (auto at = log.upper_bound(after); at != log.end() && at->first <= frame.end && most != 0;
         ++at, --most, --copies_left_) {
      visit(at->second);
    }
  };
  each(spans_, kMaxSpansInFrame, [&](const SpanRow& span) {
    const auto context = context_names_.find(span.context);
    frame.spans.push_back({dictionary_.name(span.name),
                           context == context_names_.end() ? nullptr : context->second.name,
                           span.begin, span.duration, span.depth});
  });
  std::sort(frame.spans.begin(), frame.spans.end(), [](const Span& a, const Span& b) {
    return std::tie(a.begin, a.depth) < std::tie(b.begin, b.depth);
  });
  each(counters_, kMaxLogged, [&](const CounterRow& row) {
    if (Text name = dictionary_.name(row.name)) frame.counted.emplace_back(name, row.value);
  });
  each(events_, kMaxEventsInFrame, [&](const Event& event) { frame.events.push_back(event); });
}

Frame Assembler::make_frame(Unsettled& unsettled, Stream& stream) {
  const PresentRow& present = unsettled.work.present;
  Frame frame;
  frame.stream = present.stream;
  frame.number = present.number;
  frame.segment = unsettled.segment;
  frame.first_sequence = unsettled.first_sequence;
  frame.last_sequence = sequence_;
  frame.end = std::max(present.end, stream.settled_end);
  frame.present = present.present;
  frame.time.now = present.frame;
  frame.cpu.now = present.cpu;
  frame.steps = steps_;
  frame.times_only = present.times_only;
  frame.captured = present.captured;
  frame.interrupted = present.interrupted;
  if (const auto api = apis_.find(present.stream); api != apis_.end()) frame.api = api->second;
  frame.loss = unsettled.after_gap ? Loss::kSpoolOverflow : shed_;
  frame.tallies = present.tallies;
  frame.deleted = std::move(unsettled.deleted);
  make_passes(unsettled.work, frame);
  find_outside_uses(frame);
  readings_.apply(unsettled.work, frame);
  // What happened while a program that draws on demand was idle goes to its next frame.
  const Nanoseconds after = stream.settled != 0 && frame.number == stream.settled + 1
                                ? stream.settled_end
                                : std::max(frame.begin(), stream.settled_end);
  attach_logs(frame.number == 1 ? -kMaxTime : after, frame);
  stream.settled = frame.number;
  stream.settled_end = frame.end;
  return frame;
}

SegmentNumber Assembler::open_segment(StreamId stream) const {
  const auto found = streams_.find(stream);
  if (found == streams_.end() || found->second.frames.empty()) return segment_;
  return found->second.frames.front().segment;
}

Sequence Assembler::needed_from() const {
  if (segment_starts_.empty()) return 0;
  Sequence from =
      segment_starts_[segment_starts_.size() - std::min<std::size_t>(segment_starts_.size(), 2)];
  from = std::min(from, router_.oldest().value_or(from));
  for (const auto& item : streams_) {
    if (!item.second.frames.empty()) {
      from = std::min(from, item.second.frames.front().first_sequence);
    }
  }
  return from;
}

}  // namespace framescope::analysis
