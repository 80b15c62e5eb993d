// Each kind of record becomes its kind of fact.
#include "core/collector.h"

#include "core/pass_reader.h"

namespace framescope::core {
namespace {

template <class Record>
const Record& as(const RecordHeader& header) {
  return reinterpret_cast<const Record&>(header);
}

}  // namespace

Collector::Collector(Arena& arena, const Registry& registry, Facts& facts, Targets& targets,
                     Sink& sink)
    : registry_(registry),
      facts_(facts),
      targets_(targets),
      sink_(sink),
      sources_(arena.take_zeroed<Source>(registry.capacities.contexts)) {}

void Collector::drain(std::size_t slot, Ring& ring) {
  Source& source = sources_[slot];
  const std::uint64_t end = ring.published();
  for (std::uint64_t position = ring.consumed(); position < end;) {
    const RecordHeader& header = ring.at(position);
    if (header.type == RecordType::kPass) {
      take_pass(source, ring, position);
      position = as<PassRecord>(header).end_position;
    } else {
      take(source, header);
      position += header.size;
    }
    ring.consume(position);
  }
}

void Collector::repeat_contexts() {
  for (const Source& source : sources_) {
    if (source.context.id == 0) continue;
    facts_.contexts.push(source.context);
    if (source.timer_status) facts_.timer_statuses.push(*source.timer_status);
  }
}

void Collector::make_room() {
  if (!facts_.has_room()) sink_.flush();
  facts_.gathered = true;
}

void Collector::take_pass(Source& source, const Ring& ring, std::uint64_t position) {
  const auto& pass = as<PassRecord>(ring.at(position));
  has_drawn_ = true;
  source.time = pass.end;
  // The other records go first, since a batch may end among them but not inside a pass.
  if (pass.mixed) {
    ring.for_each(position + pass.header.size, pass.end_position,
                  [&](const RecordHeader& header) { take(source, header); });
  }
  const std::size_t most_draws = (pass.end_position - position) / sizeof(DrawRecord);
  const bool may_not_fit =
      facts_.draws.room() < most_draws || facts_.draw_reads.room() < 8 * most_draws;
  if (may_not_fit && !facts_.draws.empty()) sink_.flush();
  make_room();
  start_frame(source, pass.frame);
  const std::uint64_t shed =
      PassReader::read(ring, position, source.context.id, facts_, source.tallies);
  note_loss(source, {.draws = shed});
}

void Collector::take(Source& source, const RecordHeader& header) {
  if (header.type <= RecordType::kPass) return;
  make_room();
  const std::uint32_t context = source.context.id;
  switch (header.type) {
    case RecordType::kOpen:
      source = {.context = {as<OpenRecord>(header).context, as<OpenRecord>(header).name}};
      facts_.contexts.push(source.context);
      break;
    case RecordType::kClose:
      // This batch may start a segment, which would then not know the context.
      facts_.contexts.push(source.context);
      if (source.timer_status) facts_.timer_statuses.push(*source.timer_status);
      source = {};
      break;
    case RecordType::kFrame:
      take(source, as<FrameRecord>(header));
      break;
    case RecordType::kSubmit:
      take(as<SubmitRecord>(header));
      break;
    case RecordType::kQueue:
      source.context.queue = as<QueueRecord>(header).queue;
      facts_.contexts.push(source.context);
      break;
    case RecordType::kPacketTicks:
      take(source, as<PacketTicksRecord>(header));
      break;
    case RecordType::kPacketSeen: {
      const auto& seen = as<PacketSeenRecord>(header);
      facts_.packet_times.push(
          {seen.packet.context, wire::PacketClock::Seen, seen.packet.number, seen.time});
      break;
    }
    case RecordType::kVsync:
      facts_.vsyncs.push(as<VsyncRecord>(header).vsync);
      break;
    case RecordType::kMark:
      take(as<MarkRecord>(header));
      break;
    case RecordType::kBudget:
      facts_.budgets.push(as<BudgetRecord>(header).budget);
      break;
    case RecordType::kShed:
      source.time = as<ShedRecord>(header).time;
      note_loss(source, as<ShedRecord>(header).shed);
      break;
    case RecordType::kTarget:
      if (!targets_.define(as<TargetRecord>(header).target, as<TargetRecord>(header).info)) {
        note_loss(source, {.others = 1});
      }
      break;
    case RecordType::kDeletion: {
      const auto& deletion = as<DeletionRecord>(header);
      facts_.deletions.push(
          {deletion.target, context, static_cast<std::int64_t>(deletion.next_pass)});
      break;
    }
    case RecordType::kAccess: {
      const auto& access = as<AccessRecord>(header);
      facts_.accesses.push(
          {access.target, context, static_cast<std::int64_t>(access.next_pass), access.kind, 0});
      break;
    }
    case RecordType::kTiming:
      take(source, as<TimingRecord>(header));
      break;
    case RecordType::kGpuClock:
      source.gpu_clock = {as<GpuClockRecord>(header).ns_per_tick,
                          as<GpuClockRecord>(header).valid_bits};
      break;
    case RecordType::kCalibration: {
      const auto& sample = as<CalibrationRecord>(header);
      facts_.clock_samples.push(
          {context, sample.time, source.gpu_clock.unwrap(sample.ticks, sample.time)});
      break;
    }
    case RecordType::kTimerStatus:
      source.timer_status = {context, as<TimerStatusRecord>(header).time,
                             as<TimerStatusRecord>(header).status};
      facts_.timer_statuses.push(*source.timer_status);
      break;
    case RecordType::kSpan:
      facts_.spans.push(as<SpanRecord>(header).span);
      break;
    case RecordType::kCounter: {
      const auto& counter = as<CounterRecord>(header);
      facts_.counters.push({counter.name, counter.time, counter.value});
      break;
    }
    case RecordType::kEvent:
      take(source, as<EventRecord>(header));
      break;
    default:
      break;
  }
}

// The counts of a frame whose closing record was shed must not pass to the next.
void Collector::start_frame(Source& source, std::uint64_t frame) {
  if (std::exchange(source.frame, frame) != frame) source.tallies.restart();
}

void Collector::take(Source& source, const FrameRecord& frame) {
  source.time = frame.end;
  start_frame(source, frame.frame);
  note_loss(source, frame.shed);

  const std::uint64_t known = frame.detailed ? frame.tallies.known | source.tallies.known : 0;
  if (known != 0) facts_.tallies.push({source.context.id, frame.end, known});
  for (unsigned index = 0; index < Tallies::kCount; ++index) {
    if ((known >> index & 1) != 0) {
      facts_.tally_values.push(frame.tallies.values[index] + source.tallies.values[index]);
    }
  }
  if (frame.stream == 0) return;
  has_drawn_ = true;
  facts_.presents.push({
      .stream = frame.stream,
      .context = source.context.id,
      .number = frame.number,
      .end = frame.end,
      .frame = frame.end - frame.frame_begin,
      .present = frame.end - frame.present_begin,
      .cpu = frame.present_begin - frame.cpu_begin,
      .next_pass = frame.next_pass,
      .passes = frame.passes,
      .tallies_row = known != 0 ? static_cast<std::uint32_t>(facts_.tallies.size()) : 0,
      .thread = frame.thread,
      .detail = frame.detailed ? wire::Detail::Full : wire::Detail::TimesOnly,
      .captured = frame.captured,
      .interrupted = frame.interrupted,
  });
}

void Collector::take(Source& source, const TimingRecord& timing) {
  TimingFact fact{source.context.id, timing.method, timing.reading, timing.pass};
  if (timing.method == wire::TimerMethod::Timestamps) {
    fact.gpu_begin = source.gpu_clock.unwrap(timing.begin, source.time);
    fact.duration = source.gpu_clock.between(timing.begin, timing.end);
  } else {
    fact.duration = Nanoseconds(static_cast<std::int64_t>(timing.end));
  }
  if (fact.duration < Nanoseconds(0) || fact.duration > std::chrono::hours(1)) {
    fact = {source.context.id, timing.method, wire::Reading::Impossible, timing.pass};
  }
  facts_.timings.push(fact);
}

void Collector::take(const Source& source, const EventRecord& event) {
  const char* text = facts_.event_texts.end();
  facts_.event_texts.push(items_after<char>(event, event.text_size));
  facts_.events.push({source.context.id,
                      event.time,
                      event.severity,
                      registry_.names.text(event.name),
                      {text, event.text_size}});
}

void Collector::take(const SubmitRecord& record) {
  facts_.submits.push(record.submit);
  for (const auto& wait : items_after<framescope_dependency>(record, record.submit.wait_count)) {
    facts_.submit_waits.push(
        {static_cast<std::int64_t>(wait.packet.number), wait.packet.context, wait.through});
  }
}

void Collector::take(Source& source, const PacketTicksRecord& ticks) {
  const Nanoseconds duration = source.gpu_clock.between(ticks.begin, ticks.end);
  if (duration < Nanoseconds(0) || duration > std::chrono::hours(1)) return;
  facts_.packet_times.push({ticks.packet.context, wire::PacketClock::Gpu, ticks.packet.number,
                            source.gpu_clock.unwrap(ticks.begin, ticks.time), duration});
}

void Collector::take(const MarkRecord& record) {
  const auto parameters = items_after<MarkParameter>(record, record.mark.parameter_count);
  std::size_t text_bytes = 0;
  for (const MarkParameter& parameter : parameters) text_bytes += parameter.text_size;
  facts_.marks.push(record.mark);
  facts_.mark_parameters.push(parameters);
  facts_.mark_texts.push(items_after<char>(record, text_bytes, parameters.size_bytes()));
}

void Collector::note_loss(const Source& source, const Shed& shed) {
  if (!shed.any()) return;
  facts_.losses.push({source.context.id, source.time, wire::LossCause::BufferFull, shed});
}

}  // namespace framescope::core
