// The frames, passes and draws that a context records, and what it sheds when its ring fills.
#include "core/context.h"

#include <algorithm>

namespace framescope::core {
namespace {

template <class T>
std::span<const std::byte> bytes_of(const T* items, std::size_t count, std::size_t most) {
  return std::as_bytes(std::span(items, items == nullptr ? 0 : std::min(count, most)));
}

std::byte* copy_to(std::byte* at, std::span<const std::byte> bytes) {
  return std::copy(bytes.begin(), bytes.end(), at);
}

}  // namespace

// Zeroing the ring takes its page faults now, and not during frames.
Context::Context(const framescope_allocator& allocator, Registry& registry,
                 std::size_t buffer_bytes)
    : arena_(allocator),
      registry_(registry),
      ring_(arena_.take_zeroed<std::byte>(buffer_bytes)),
      capturer_(registry.capture_allocator, registry) {}

void Context::appended() {
  if (state_.pass != nullptr) {
    state_.pass->mixed = true;
  } else {
    ring_.publish();
  }
}

// A context that presents tells with each frame.
void Context::tell_of_shed() {
  if (state_.presents || state_.in_pass || !state_.shed.any()) return;
  if (append(Priority::kDraw, ShedRecord{header<ShedRecord>(), registry_.now(), state_.shed})) {
    state_.shed = {};
  }
}

bool Context::open(const char* name) {
  if (in_use_.exchange(true, std::memory_order_acquire)) return false;
  state_ = {.id = ++registry_.last_context};
  capturer_.reset();
  state_.detailed = registry_.wants_detail();
  state_.cpu_begin = registry_.now();
  state_.retimes_seen = registry_.retime_requests.load(std::memory_order_relaxed);
  if (append(Priority::kDraw, OpenRecord{header<OpenRecord>(), state_.id,
                                         registry_.names.intern(bounded_text(name))})) {
    return true;
  }
  in_use_.store(false, std::memory_order_release);
  return false;
}

void Context::close() {
  if (!in_use_.load(std::memory_order_acquire)) return;
  end_pass();
  end_phase(registry_.now());
  capturer_.discard();
  // What follows a context's last present belongs to no frame, but what it shed must be told.
  if (state_.presents) state_.detailed = false;
  if (state_.detailed || state_.shed.any()) close_frame({.end = registry_.now()});
  append(Priority::kDefinition, CloseRecord{header<CloseRecord>()});
  in_use_.store(false, std::memory_order_release);
}

bool Context::close_frame(FrameRecord frame) {
  frame.header = header<FrameRecord>();
  frame.frame = state_.frames_closed++;
  frame.detailed = state_.detailed;
  frame.shed = state_.shed;
  frame.tallies = state_.tallies;
  state_.tallies.restart();
  state_.detailed = registry_.wants_detail();
  if (!append(Priority::kFrame, frame)) return false;
  state_.shed = {};
  return true;
}

std::uint32_t Context::capturing() {
  const std::uint32_t capture = capturer_.poll();
  state_.detailed |= capture != 0;
  return capture;
}

void Context::frame_begin() {
  state_.cpu_begin = registry_.now();
  state_.frame_begun = true;
  if (!state_.presents) registry_.frame_clues.begin_frame(platform::thread_id(), state_.cpu_begin);
}

// The program may have begun the frame in a context of its own.
void Context::take_up_frame_begin() {
  const std::optional<Nanoseconds> began = registry_.frame_clues.frame_began(platform::thread_id());
  if (state_.frame_begun || !began) return;
  state_.cpu_begin = std::max(state_.cpu_begin, *began);
  state_.frame_begun = true;
}

void Context::present_begin() {
  end_pass();
  state_.present_begin = registry_.now();
}

void Context::present(framescope_stream_id stream_id) {
  end_pass();
  Stream* stream = registry_.stream(stream_id);
  if (stream == nullptr) return;
  const Nanoseconds now = registry_.now();
  const std::uint64_t number = registry_.count_present(*stream);
  const std::uint32_t thread = platform::thread_id();
  Nanoseconds frame_begin = stream->frame_began.exchange(now, std::memory_order_relaxed);
  take_up_frame_begin();
  if (number == 1) frame_begin = std::min(frame_begin, state_.cpu_begin);
  if (registry_.presentations.on_demand(stream_id, frame_begin)) {
    if (!state_.frame_begun) {
      const Nanoseconds work = state_.first_work.value_or(
          state_.first_packet.value_or(state_.present_begin.value_or(now)));
      state_.cpu_begin = std::max(state_.cpu_begin, work);
    }
    frame_begin = std::max(frame_begin, state_.cpu_begin);
  }
  end_phase(now);
  registry_.frame_clues.present(thread, now);
  const Capturer::Frame frame{
      .context = state_.id,
      .stream = stream_id,
      .number = number,
      .first_pass = state_.first_pass_of_frame,
      .passes = static_cast<std::uint32_t>(state_.next_pass - state_.first_pass_of_frame),
      .draws = std::exchange(state_.frame_draws, 0),
      .detailed = state_.detailed,
      .interrupted = registry_.interrupted_since(*stream, frame_begin),
      .begin = std::min(frame_begin, now),
      .end = now,
  };

  if (number == 0) {
    state_.detailed = false;
  } else if (!close_frame({
                 .stream = stream_id,
                 .number = number,
                 .frame_begin = frame.begin,
                 .cpu_begin = state_.cpu_begin,
                 .present_begin = std::max(state_.present_begin.value_or(now), state_.cpu_begin),
                 .end = now,
                 .next_pass = state_.next_pass,
                 .passes = frame.passes,
                 .thread = thread,
                 .captured = capturer_.slowed_frame(),
                 .interrupted = frame.interrupted,
             })) {
    ++state_.shed.frames;
  }
  // After the frame's record, so that the capture cannot reach the server before its frame.
  capturer_.present(frame);
  state_.presents = true;
  state_.first_pass_of_frame = state_.first_pass_of_packet = state_.next_pass;
  state_.cpu_begin = now;
  state_.frame_begun = false;
  state_.first_work = state_.first_packet = std::nullopt;
  state_.present_begin.reset();
}

framescope_target_id Context::create_target(const framescope_target_info& info) {
  const framescope_target_id target = ++registry_.last_target;
  define_target(target, info);
  return target;
}

void Context::define_target(framescope_target_id target, const framescope_target_info& info) {
  if (target == 0) return;
  append_or_count(Priority::kDefinition, TargetRecord{header<TargetRecord>(), target, info});
}

void Context::delete_target(framescope_target_id target) {
  if (target == 0) return;
  append_or_count(Priority::kDefinition,
                  DeletionRecord{header<DeletionRecord>(), target, state_.next_pass});
}

void Context::access_target(framescope_target_id target, wire::AccessKind kind) {
  if (target == 0 || !state_.detailed) return;
  append_or_count(Priority::kPass,
                  AccessRecord{header<AccessRecord>(), target, state_.next_pass, kind});
}

framescope_pass_id Context::begin_pass(const framescope_pass_info& info) {
  if (registry_.requests.any_waiting()) capturing();
  if (!state_.detailed) {
    if (!state_.first_work) state_.first_work = registry_.now();
    capturer_.miss_pass();
    return 0;
  }
  const Nanoseconds now = registry_.now();
  Nanoseconds earliest = std::max(state_.pass_boundary, state_.cpu_begin);
  if (!state_.first_work) {
    state_.first_work = now;
    const std::optional<Nanoseconds> began =
        registry_.frame_clues.frame_began(platform::thread_id());
    // On demand, the set-up may date from before the wait for this frame.
    const bool may_have_idled = !state_.frame_begun && registry_.presentations.ever_on_demand();
    earliest = std::max(earliest, began.value_or(may_have_idled ? now : earliest));
  }
  const Nanoseconds begin =
      info.began_at == 0 ? now : std::min(now, std::max(earliest, Nanoseconds(info.began_at)));
  end_pass_at(begin);
  state_.in_pass = true;
  count_pass(info, state_.tallies);
  const framescope_pass_id number = state_.next_pass++;
  capturer_.begin_pass(info, groups(), now);
  // In a capture, a pass that has no draws is one step.
  if (info.kind != FRAMESCOPE_PASS_RENDER && info.kind != FRAMESCOPE_PASS_COMPUTE)
    ++state_.frame_draws;

  const auto attachments =
      bytes_of(info.attachments, info.attachment_count, FRAMESCOPE_MAX_ATTACHMENTS);
  const auto reads = bytes_of(info.reads, info.read_count, FRAMESCOPE_MAX_READS);
  const auto names = bytes_of(state_.groups.data(), state_.kept_depth, FRAMESCOPE_MAX_DEPTH);
  const std::size_t count = attachments.size() / sizeof(framescope_attachment);
  const std::size_t ops_bytes = count * sizeof(framescope_attachment_ops);
  const RecordHeader head =
      header<PassRecord>(attachments.size() + ops_bytes + reads.size() + names.size());
  std::byte* at = ring_.take(head.size, Priority::kPass);
  state_.shedding_draws = at == nullptr;
  if (at == nullptr) {
    ++state_.shed.passes;
    return number;
  }
  unsigned flags = info.flags & (FRAMESCOPE_PASS_RESUMED | FRAMESCOPE_PASS_READS_UNKNOWN);
  if (info.read_count > FRAMESCOPE_MAX_READS) flags |= FRAMESCOPE_PASS_READS_UNKNOWN;
  state_.pass = new (at) PassRecord{
      .header = head,
      .kind = static_cast<std::uint8_t>(info.kind),
      .flags = static_cast<std::uint8_t>(flags),
      .attachment_count = static_cast<std::uint8_t>(count),
      .read_count = static_cast<std::uint8_t>(reads.size() / sizeof(framescope_target_id)),
      .label = info.label,
      .key = info.key,
      .number = number,
      .frame = state_.frames_closed,
      .begin = begin,
      .cpu = Nanoseconds(info.cpu_ns),
  };
  at = std::fill_n(copy_to(at + sizeof(PassRecord), attachments), ops_bytes, std::byte{0});
  copy_to(copy_to(at, reads), names);
  ring_.extend_run();
  return number;
}

// The reader cannot see the pass until it ends, so its record can still change.
void Context::set_ops(std::span<const framescope_attachment_ops> ops) {
  if (state_.pass == nullptr) return;
  const std::size_t count = state_.pass->attachment_count;
  copy_to(reinterpret_cast<std::byte*>(state_.pass + 1) + count * sizeof(framescope_attachment),
          bytes_of(ops.data(), ops.size(), count));
}

void Context::end_pass_at(Nanoseconds time) {
  state_.pass_boundary = time;
  state_.in_pass = false;
  PassRecord* pass = std::exchange(state_.pass, nullptr);
  if (pass == nullptr) return;
  if (state_.shedding_draws) {
    pass->flags |=
        static_cast<std::uint8_t>(wire::PassFlags::DrawsShed | wire::PassFlags::ReadsUnknown);
  }
  pass->end = time;
  pass->end_position = ring_.position();
  ring_.end_run();
  ring_.publish();
}

std::byte* Context::take_in_pass(std::size_t size) {
  if (std::byte* at = ring_.take_from_run(size)) return at;
  if (!state_.in_pass || state_.shedding_draws) return nullptr;
  std::byte* at = ring_.take(size, Priority::kDraw);
  state_.shedding_draws = at == nullptr;
  if (state_.shedding_draws) {
    ring_.end_run();
  } else {
    ring_.extend_run();
  }
  return at;
}

void Context::draw_slowly(const framescope_draw_info& draw) {
  if (!state_.detailed) {
    if (!state_.first_work) state_.first_work = registry_.now();
    return;
  }
  if (!state_.in_pass) begin_pass({});
  if (std::byte* at = take_in_pass(sizeof(DrawRecord))) {
    new (at) DrawRecord{header<DrawRecord>(), draw};
    return;
  }
  PassCounts of_shed_pass;
  count_draw(normalised(draw), state_.pass != nullptr ? state_.pass->shed : of_shed_pass,
             state_.tallies);
  ++state_.shed.draws;
}

void Context::set_reads(std::span<const framescope_target_id> targets) {
  const std::size_t count = std::min<std::size_t>(targets.size(), FRAMESCOPE_MAX_READS);
  if (capturer_.has_capture()) capturer_.set_reads(targets);
  const RecordHeader head = header<ReadsRecord>(count * sizeof(framescope_target_id));
  std::byte* at = take_in_pass(head.size);
  if (at == nullptr) return;
  new (at) ReadsRecord{head, static_cast<std::uint32_t>(count)};
  // A call to memcpy would cost more than the few ids that there usually are.
  auto* ids = reinterpret_cast<volatile framescope_target_id*>(at + sizeof(ReadsRecord));
  for (std::size_t index = 0; index < count; ++index) ids[index] = targets[index];
  if (count < targets.size()) state_.pass->flags |= FRAMESCOPE_PASS_READS_UNKNOWN;
}

void Context::push_group(framescope_name_id name) {
  if (state_.group_depth++ >= FRAMESCOPE_MAX_DEPTH) return;
  if (std::byte* at = take_in_pass(sizeof(GroupRecord))) {
    new (at) GroupRecord{header<GroupRecord>(), name};
  }
  state_.groups[state_.kept_depth++] = name;
}

void Context::pop_group() {
  if (state_.group_depth > 0 && state_.group_depth-- <= FRAMESCOPE_MAX_DEPTH) --state_.kept_depth;
}

void Context::set_gpu_clock(double ns_per_tick, std::uint32_t valid_bits) {
  append_or_count(Priority::kDefinition,
                  GpuClockRecord{header<GpuClockRecord>(), valid_bits, ns_per_tick});
}

void Context::calibrate(std::uint64_t ticks) {
  append_or_count(Priority::kPass,
                  CalibrationRecord{header<CalibrationRecord>(), registry_.now(), ticks});
}

void Context::report(framescope_pass_id pass, wire::TimerMethod method, wire::Reading reading,
                     std::uint64_t begin, std::uint64_t end) {
  if (pass == 0 || pass >= state_.next_pass) return;
  append_or_count(Priority::kPass,
                  TimingRecord{header<TimingRecord>(), method, reading, pass, begin, end});
}

void Context::set_timer_status(const TimerStatus& status) {
  if (state_.timer_status == status) return;
  if (append(Priority::kDefinition,
             TimerStatusRecord{header<TimerStatusRecord>(), status, registry_.now()})) {
    state_.timer_status = status;
  }
}

bool Context::take_retime_request() {
  const std::uint32_t requests = registry_.retime_requests.load(std::memory_order_relaxed);
  return std::exchange(state_.retimes_seen, requests) != requests;
}

void Context::counter(framescope_name_id name, double value) {
  if (name == 0 || !registry_.wants_detail()) return;
  append_or_count(Priority::kPass,
                  CounterRecord{header<CounterRecord>(), name, registry_.now(), value});
}

void Context::region(const char* name) {
  event(wire::Severity::Note, registry_.names.intern(wire::kRegionEvent), name);
}

void Context::event(wire::Severity severity, framescope_name_id name, const char* text) {
  const std::string_view kept = bounded_text(text);
  append_or_count(Priority::kPass,
                  EventRecord{header<EventRecord>(kept.size()), name, registry_.now(), severity,
                              static_cast<std::uint16_t>(kept.size())},
                  std::as_bytes(std::span(kept)));
}

}  // namespace framescope::core
