// Rows become columns here. schema/facts.fbs says what each column means.
#include "core/tier_writer.h"

#include "core/timeline_columns.h"

namespace framescope::core {
namespace {

using std::int64_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

}  // namespace

TierWriter::TierWriter(Arena& arena, const Registry& registry, const Facts& facts,
                       const PresentationLog& presentations, Targets& targets, Builder& builder)
    : registry_(registry),
      facts_(facts),
      presentations_(presentations),
      targets_(targets),
      builder_(builder),
      definitions_(arena, registry.capacities, registry.names, targets, builder),
      offsets_(arena,
               std::max(2 * wire::kMaxStreams + Presentations::kMaxChanges, facts.marks.room())),
      deletions_(arena, facts.deletions.room()) {}

std::size_t TierWriter::most_bytes(const Facts& facts, const Capacities& capacities) {
  return facts.most_tier_bytes() + capacities.definition_bytes + capacities.text_bytes +
         capacities.rare_bytes + capacities.thread_bytes;
}

void TierWriter::start_segment() {
  definitions_.start_segment();
  streams_sent_ = {};
  properties_sent_ = {};
  presentations_repeated_ = false;
}

/// `write` takes an index below `count`, and gives a table or nothing.
template <class T, class Write>
TierWriter::Tables<T> TierWriter::tables(std::size_t count, Write write) {
  offsets_.clear();
  for (std::size_t index = 0; index < count; ++index) {
    const flatbuffers::Offset<T> table = write(index);
    if (!table.IsNull()) offsets_.push(table.o);
  }
  if (offsets_.empty()) return 0;
  return builder_.CreateVector(reinterpret_cast<const flatbuffers::Offset<T>*>(offsets_.begin()),
                               offsets_.size());
}

template <class T>
TierWriter::Bytes TierWriter::finish(flatbuffers::Offset<T> root) {
  builder_.Finish(root);
  return builder_.bytes();
}

flatbuffers::Offset<flatbuffers::String> TierWriter::name(framescope_name_id id) {
  const std::string_view text = registry_.names.text(id);
  if (text.size() > text_budget_) return 0;
  text_budget_ -= text.size();
  return builder_.text(text);
}

TierWriter::Tables<wire::Stream> TierWriter::streams(bool last) {
  return tables<wire::Stream>(
      registry_.stream_count(), [&](std::size_t index) -> flatbuffers::Offset<wire::Stream> {
        const auto id = static_cast<framescope_stream_id>(index + 1);
        const Stream* stream = registry_.stream(id);
        if (stream == nullptr || (std::exchange(streams_sent_[index], true) && !last)) return 0;
        return wire::CreateStream(builder_, id, name(stream->name), name(stream->api),
                                  name(stream->renderer), last ? stream->frames.load() : 0);
      });
}

TierWriter::Tables<wire::Property> TierWriter::properties() {
  return tables<wire::Property>(
      Registry::kMaxProperties, [&](std::size_t index) -> flatbuffers::Offset<wire::Property> {
        const Property& property = registry_.properties()[index];
        const framescope_name_id value = property.value;
        if (std::exchange(properties_sent_[index], value) == value) return 0;
        return wire::CreateProperty(builder_, name(property.key), name(value));
      });
}

TierWriter::Tables<wire::Presentation> TierWriter::presentations() {
  const auto before = presentations_.before();
  const auto& changes = presentations_.changes();
  const std::size_t repeats = std::exchange(presentations_repeated_, true) ? 0 : before.size();
  return tables<wire::Presentation>(
      repeats + changes.size(), [&](std::size_t index) -> flatbuffers::Offset<wire::Presentation> {
        const auto& [stream, time, how] =
            index < repeats ? before[index] : changes[index - repeats];
        if (stream == 0) return 0;
        return wire::CreatePresentation(builder_, stream, time.count(),
                                        static_cast<wire::Path>(how.path), name(how.reason),
                                        static_cast<wire::Pacing>(how.pacing),
                                        static_cast<wire::Sync>(how.sync), how.refresh_ns);
      });
}

TierWriter::Tables<wire::Thread> TierWriter::thread_definitions(ThreadReporter& threads) {
  std::uint32_t last = 0;
  const auto mention = [&](const auto& rows) {
    for (const auto& row : rows) {
      if (std::exchange(last, row.thread) != row.thread) threads.mention(row.thread);
    }
  };
  mention(facts_.presents);
  mention(facts_.submits);
  mention(facts_.spans);
  mention(facts_.marks);
  return threads.write_threads(builder_);
}

flatbuffers::Offset<wire::Presents> TierWriter::presents() {
  const auto& rows = facts_.presents;
  if (rows.empty()) return 0;
  Builder& b = builder_;
  return wire::CreatePresents(
      b, b.column<uint32_t>(rows, &PresentFact::stream),
      b.column<uint32_t>(rows, &PresentFact::context), b.deltas(rows, &PresentFact::number),
      b.deltas(rows, &PresentFact::end), b.column<int64_t>(rows, &PresentFact::frame),
      b.column<int64_t>(rows, &PresentFact::present), b.column<int64_t>(rows, &PresentFact::cpu),
      b.deltas(rows, &PresentFact::next_pass), b.column<uint32_t>(rows, &PresentFact::passes),
      b.column<wire::Detail>(rows, &PresentFact::detail),
      b.column<uint32_t>(rows, &PresentFact::tallies_row),
      b.column<uint8_t>(rows, &PresentFact::captured),
      b.column<uint32_t>(rows, &PresentFact::thread),
      b.column<uint8_t>(rows, &PresentFact::interrupted));
}

flatbuffers::Offset<wire::Timings> TierWriter::timings() {
  const auto& rows = facts_.timings;
  if (rows.empty()) return 0;
  Builder& b = builder_;
  return wire::CreateTimings(
      b, b.column<uint32_t>(rows, &TimingFact::context), b.deltas(rows, &TimingFact::pass),
      b.column<wire::TimerMethod>(rows, &TimingFact::method),
      b.column<wire::Reading>(rows, &TimingFact::reading), b.deltas(rows, &TimingFact::gpu_begin),
      b.column<int64_t>(rows, &TimingFact::duration));
}

TierWriter::Bytes TierWriter::frames(bool last, ThreadReporter* threads) {
  Builder& b = builder_;
  const Facts& f = facts_;
  b.Clear();
  text_budget_ = registry_.capacities.text_bytes;
  definitions_.start_tier(Tier::kFrames);
  for (const CounterFact& counter : f.counters) definitions_.use_name(counter.name);
  for (const BudgetFact& budget : f.budgets) definitions_.use_name(budget.name);
  for (const SubmitFact& submit : f.submits) definitions_.use_name(submit.label);
  for (const wire::PacketRef& wait : f.submit_waits) definitions_.use_name(wait.through());
  const auto definitions = definitions_.finish_tier();

  const auto contexts = tables<wire::Context>(f.contexts.size(), [&](std::size_t index) {
    return wire::CreateContext(b, f.contexts[index].id, name(f.contexts[index].name),
                               name(f.contexts[index].queue));
  });
  const auto statuses = tables<wire::TimerStatus>(f.timer_statuses.size(), [&](std::size_t index) {
    const TimerStatusFact& fact = f.timer_statuses[index];
    return wire::CreateTimerStatus(b, fact.context, fact.time.count(), fact.status.method,
                                   name(fact.status.reason), fact.status.sweep,
                                   fact.status.passes_left);
  });
  const auto events = tables<wire::Event>(f.events.size(), [&](std::size_t index) {
    const EventFact& event = f.events[index];
    return wire::CreateEvent(b, event.context, event.time.count(), event.severity,
                             b.text(event.name), b.text(event.text), event.interruption,
                             event.stream);
  });
  const auto samples = tables<wire::ClockSample>(f.clock_samples.size(), [&](std::size_t index) {
    const ClockFact& sample = f.clock_samples[index];
    return wire::CreateClockSample(b, sample.context, sample.time.count(), sample.gpu.count());
  });
  const auto losses = tables<wire::Loss>(f.losses.size(), [&](std::size_t index) {
    const LossFact& loss = f.losses[index];
    return wire::CreateLoss(b, loss.context, loss.time.count(), loss.cause, loss.shed.draws,
                            loss.shed.passes, loss.shed.frames, loss.shed.others);
  });

  flatbuffers::Offset<wire::Tallies> tallies;
  if (!f.tallies.empty()) {
    tallies = wire::CreateTallies(b, b.column<uint32_t>(f.tallies, &TalliesFact::context),
                                  b.deltas(f.tallies, &TalliesFact::time),
                                  b.column<uint64_t>(f.tallies, &TalliesFact::known),
                                  b.list(f.tally_values));
  }
  flatbuffers::Offset<wire::Counters> counters;
  if (!f.counters.empty()) {
    counters = wire::CreateCounters(b, b.column<uint32_t>(f.counters, &CounterFact::name),
                                    b.deltas(f.counters, &CounterFact::time),
                                    b.column<double>(f.counters, &CounterFact::value));
  }
  return finish(wire::CreateFrameTier(
      b, definitions, streams(last), contexts, properties(), presents(), tallies, statuses,
      write_submits(b, f), counters, events, samples, losses, timings(),
      threads != nullptr ? thread_definitions(*threads) : 0, presentations(), write_vsyncs(b, f),
      write_packet_times(b, f), write_budgets(b, f)));
}

flatbuffers::Offset<wire::Passes> TierWriter::pass_columns() {
  const auto& rows = facts_.passes;
  if (rows.empty()) return 0;
  Builder& b = builder_;
  const auto count = [&]<class T>(T PassCounts::*member) {
    return b.column<T>(rows, [&](const PassFact& pass) { return pass.counts.*member; });
  };
  const bool has_ops = std::any_of(facts_.ops.begin(), facts_.ops.end(), [](const auto& ops) {
    return ops.load() != wire::LoadOp::Unknown || ops.store() != wire::StoreOp::Unknown;
  });
  return wire::CreatePasses(
      b, b.column<uint32_t>(rows, &PassFact::context), b.deltas(rows, &PassFact::number),
      b.column<wire::PassKind>(rows, &PassFact::kind), b.column<uint8_t>(rows, &PassFact::flags),
      b.column<uint32_t>(rows, &PassFact::label), b.column<uint32_t>(rows, &PassFact::key),
      b.deltas(rows, &PassFact::begin), b.column<int64_t>(rows, &PassFact::cpu),
      count(&PassCounts::draws), count(&PassCounts::unknown_draws), count(&PassCounts::clears),
      count(&PassCounts::dispatches), count(&PassCounts::vertices),
      b.column<uint32_t>(rows, &PassFact::draw_rows),
      b.column<uint8_t>(rows, &PassFact::attachment_count),
      b.CreateVectorOfStructs(facts_.attachments.begin(), facts_.attachments.size()),
      b.column<std::uint16_t>(rows, &PassFact::read_count), b.list(facts_.pass_reads),
      b.column<uint8_t>(rows, &PassFact::group_count), b.list(facts_.groups),
      has_ops ? b.CreateVectorOfStructs(facts_.ops.begin(), facts_.ops.size()) : 0);
}

TierWriter::Bytes TierWriter::passes(ThreadReporter* threads) {
  const Facts& f = facts_;
  builder_.Clear();
  definitions_.start_tier(Tier::kPasses);
  definitions_.use_awaited_targets();
  for (const wire::Attachment& attachment : f.attachments) {
    definitions_.use_target(attachment.target());
  }
  for (const PassFact& pass : f.passes) {
    definitions_.use_name(pass.label);
    definitions_.use_name(pass.key);
  }
  for (const framescope_name_id group : f.groups) definitions_.use_name(group);
  for (const SpanFact& span : f.spans) definitions_.use_name(span.name);
  for (const MarkFact& mark : f.marks) definitions_.use_name(mark.name);
  for (const MarkParameter& parameter : f.mark_parameters) definitions_.use_name(parameter.key);
  for (const framescope_target_id target : f.pass_reads) definitions_.use_target(target);
  const auto definitions = definitions_.finish_tier();

  deletions_.clear();
  for (const wire::Deletion& deletion : f.deletions) {
    const Target* target = targets_.find(deletion.target());
    if (target != nullptr && target->ever_sent) deletions_.push(deletion);
  }
  const ThreadReporter::Rows rows =
      threads != nullptr ? threads->write_rows(builder_) : ThreadReporter::Rows{};
  if (definitions.IsNull() && f.passes.empty() && f.spans.empty() && f.marks.empty() &&
      deletions_.empty() && f.accesses.empty() && rows.empty()) {
    return {};
  }
  MarkWriter mark_writer(builder_, f);
  const auto marks = tables<wire::Mark>(
      f.marks.size(), [&](std::size_t index) { return mark_writer.write(f.marks[index]); });
  return finish(wire::CreatePassTier(
      builder_, definitions, pass_columns(), write_spans(builder_, f),
      deletions_.empty() ? 0
                         : builder_.CreateVectorOfStructs(deletions_.begin(), deletions_.size()),
      marks, rows.switches, rows.thread_times, rows.core_times, rows.codes, rows.samples,
      f.accesses.empty() ? 0
                         : builder_.CreateVectorOfStructs(f.accesses.begin(), f.accesses.size())));
}

TierWriter::Bytes TierWriter::draws() {
  const auto& rows = facts_.draws;
  if (rows.empty()) return {};
  Builder& b = builder_;
  b.Clear();
  definitions_.start_tier(Tier::kDraws);
  for (const DrawFact& draw : rows) {
    definitions_.use_name(draw.label);
    definitions_.use_name(draw.program);
  }
  for (const framescope_target_id target : facts_.draw_reads) definitions_.use_target(target);
  const auto definitions = definitions_.finish_tier();
  const auto draws = wire::CreateDraws(
      b, b.column<wire::DrawKind>(rows, &DrawFact::kind),
      b.column<wire::Mode>(rows, &DrawFact::mode), b.column<uint8_t>(rows, &DrawFact::flags),
      b.column<uint32_t>(rows, &DrawFact::label), b.column<uint32_t>(rows, &DrawFact::program),
      b.column<uint32_t>(rows, &DrawFact::vertices), b.column<uint32_t>(rows, &DrawFact::instances),
      b.column<uint8_t>(rows, &DrawFact::read_count), b.list(facts_.draw_reads));
  return finish(wire::CreateDrawTier(b, definitions, draws));
}

}  // namespace framescope::core
