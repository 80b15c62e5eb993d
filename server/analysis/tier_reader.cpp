// Verifies each tier, then checks its column lengths, counts and ranges while copying out rows.
#include "analysis/tier_reader.h"

#include <bit>

#include "schema/protocol.h"

namespace framescope::analysis {
namespace {

using Longs = Column<std::int64_t>;

template <class Tier>
const Tier& verified(std::span<const std::uint8_t> bytes, const char* name) {
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  if (bytes.size() < 2 * sizeof(flatbuffers::uoffset_t) || !verifier.VerifyBuffer<Tier>(nullptr)) {
    throw Malformed(std::string("the ") + name + " tier is not a valid FlatBuffer");
  }
  return *flatbuffers::GetRoot<Tier>(bytes.data());
}

StreamId checked_stream(std::uint32_t id) {
  if (id == 0 || id > wire::kMaxStreams) {
    throw Malformed("stream " + std::to_string(id) + " is not from 1 to " +
                    std::to_string(wire::kMaxStreams));
  }
  return StreamId{id};
}

template <class T>
void take_list(std::vector<T>& list, const Column<T>& column, std::size_t& at, std::size_t count) {
  list.clear();
  while (list.size() < count) list.push_back(column[at++]);
}

template <class T>
void append_bytes(std::string& bytes, const T* values, std::size_t count) {
  bytes.append(reinterpret_cast<const char*>(&count), sizeof count);
  if (count != 0) bytes.append(reinterpret_cast<const char*>(values), count * sizeof(T));
}

bool has(std::uint8_t flags, wire::PassFlags flag) {
  return (flags & static_cast<std::uint8_t>(flag)) != 0;
}

}  // namespace

std::size_t TierReader::Allowance::take(std::size_t amount) {
  used += amount;
  if (used > limit) {
    throw Malformed("a segment has more than " + std::to_string(limit) + " " + what);
  }
  return amount;
}

std::string TierReader::text(const flatbuffers::String* string) {
  if (text_.take(length(string)) > wire::kMaxTextBytes) {
    throw Malformed("a text is longer than " + std::to_string(wire::kMaxTextBytes) + " bytes");
  }
  return string ? string->str() : std::string();
}

Text TierReader::shared_text(const flatbuffers::String* string) {
  return length(string) == 0 ? nullptr : std::make_shared<const std::string>(text(string));
}

void TierReader::read_definitions(const wire::Definitions* definitions, Facts& facts) {
  if (!definitions) return;
  records_.take(length(definitions->names()) + length(definitions->targets()));
  for_each(definitions->names(), [&](const wire::Name& name) {
    if (name.id() == 0) return;
    facts.names.emplace_back(NameId{name.id()}, shared_text(name.text()));
    names_.insert(facts.names.back());
    if (name.code() != 0) codes_[NameId{name.id()}] = name.code();
  });
  for_each(definitions->targets(), [&](const wire::Target& target) {
    if (target.id() == 0) return;
    facts.targets.push_back({TargetId{target.id()}, target.kind(), text(target.label()),
                             text(target.format()), target.width(), target.height(),
                             target.layers(), target.levels(), target.samples(), target.bytes(),
                             StreamId{target.stream()}, TargetId{target.replaces()}});
  });
}

void TierReader::read_records(const wire::FrameTier& tier, Facts& facts) {
  records_.take(length(tier.streams()) + length(tier.contexts()) + length(tier.properties()) +
                length(tier.timer_statuses()) + length(tier.events()));
  for_each(tier.streams(), [&](const wire::Stream& stream) {
    if (stream.frames() > kMaxNumber) throw Malformed("Stream.frames is out of range");
    facts.streams.push_back({checked_stream(stream.id()), text(stream.name()), text(stream.api()),
                             text(stream.renderer()), static_cast<FrameNumber>(stream.frames())});
  });
  for_each(tier.contexts(), [&](const wire::Context& context) {
    facts.contexts.emplace_back(ContextId{context.id()}, shared_text(context.name()));
  });
  for_each(tier.properties(), [&](const wire::Property& property) {
    facts.properties.emplace_back(text(property.key()), text(property.value()));
  });
  for_each(tier.timer_statuses(), [&](const wire::TimerStatus& status) {
    facts.timer_statuses.push_back(
        {ContextId{status.context()}, checked_time(status.time(), "TimerStatus.time"),
         status.method(), shared_text(status.reason()), status.sweep(), status.passes_left()});
  });
  for_each(tier.events(), [&](const wire::Event& event) {
    facts.events.push_back(
        {checked_time(event.time(), "Event.time"), std::min(event.severity(), wire::Severity::MAX),
         shared_text(event.name()), shared_text(event.text()), ContextId{event.context()},
         event.interruption() != wire::Interruption::None});
  });
  for_each(tier.losses(), [&](const wire::Loss& loss) { facts.loss = loss.cause(); });
}

std::vector<TalliesRow> TierReader::read_tallies(const wire::Tallies& table) {
  const std::size_t rows = tallies_.take(length(table.context()));
  const Column<ContextId> context(table.context(), rows, "Tallies.context");
  Deltas time = times({table.time(), rows, "Tallies.time"});
  const Column<std::uint64_t> known(table.known(), rows, "Tallies.known");
  std::uint64_t due = 0;
  for (std::size_t row = 0; row < rows; ++row) due += std::popcount(known[row]);
  const auto values = packed<std::uint64_t>(table.values(), due, "Tallies.values");

  std::vector<TalliesRow> result;
  result.reserve(rows);
  for (std::size_t row = 0, at = 0; row < rows; ++row) {
    Tallies tallies;
    for (std::uint64_t bits = known[row]; bits != 0; bits &= bits - 1, ++at) {
      const auto index = static_cast<std::size_t>(std::countr_zero(bits));
      if (index >= Tallies::kCount) continue;
      tallies.known |= std::uint64_t{1} << index;
      tallies.values[index] = std::min<std::uint64_t>(values[at], kMaxNumber);
    }
    if (!last_tallies_ || *last_tallies_ != tallies) {
      last_tallies_ = std::make_shared<const Tallies>(tallies);
    }
    result.push_back({context[row], Nanoseconds(time.next()), last_tallies_});
  }
  return result;
}

void TierReader::read_presents(const wire::Presents& table, std::vector<TalliesRow>& tallies,
                               Facts& facts) {
  const std::size_t rows = presents_.take(length(table.stream()));
  const Column<std::uint32_t> stream(table.stream(), rows, "Presents.stream");
  const Column<ContextId> context(table.context(), rows, "Presents.context");
  Deltas number({table.number(), rows, "Presents.number"}, 1, kMaxNumber);
  Deltas end = times({table.end(), rows, "Presents.end"});
  const Longs frame(table.frame_ns(), rows, "Presents.frame_ns");
  const Longs present(table.present_ns(), rows, "Presents.present_ns");
  const Longs cpu(table.cpu_ns(), rows, "Presents.cpu_ns");
  Deltas next_pass({table.next_pass(), rows, "Presents.next_pass"}, 0, kMaxNumber);
  const Column<std::uint32_t> passes(table.passes(), rows, "Presents.passes");
  const Column<wire::Detail> detail(table.detail(), rows, "Presents.detail");
  const Column<std::uint32_t> tallies_row(table.tallies_row(), rows, "Presents.tallies_row");
  const Column<std::uint8_t> captured(table.captured(), rows, "Presents.captured");
  const Column<ThreadId> thread(table.thread(), rows, "Presents.thread");
  const Column<std::uint8_t> interrupted(table.interrupted(), rows, "Presents.interrupted");

  facts.presents.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const PassNumber next = next_pass.next();
    if (passes[row] > next) throw Malformed("Presents.passes is more than were begun");
    if (tallies_row[row] > tallies.size()) throw Malformed("Presents.tallies_row is out of range");
    facts.presents.push_back(
        {checked_stream(stream[row]), context[row], number.next(), Nanoseconds(end.next()),
         cpu_duration(frame, row), cpu_duration(present, row), cpu_duration(cpu, row),
         next - passes[row], next, detail[row] == wire::Detail::TimesOnly,
         tallies_row[row] == 0 ? nullptr : std::move(tallies[tallies_row[row] - 1].tallies),
         captured[row] != 0, thread[row], interrupted[row] != 0});
  }
  std::stable_sort(facts.presents.begin(), facts.presents.end(),
                   [](const PresentRow& a, const PresentRow& b) { return a.end < b.end; });
}

void TierReader::read_timings(const wire::Timings& table, Facts& facts) {
  const std::size_t rows = timings_.take(length(table.context()));
  const Column<ContextId> context(table.context(), rows, "Timings.context");
  const Longs pass(table.pass(), rows, "Timings.pass");
  const Column<wire::TimerMethod> method(table.method(), rows, "Timings.method");
  const Column<wire::Reading> reading(table.reading(), rows, "Timings.reading");
  const Longs gpu_begin(table.gpu_begin(), rows, "Timings.gpu_begin");
  const Longs duration(table.duration_ns(), rows, "Timings.duration_ns");

  // These come from a driver or a caller by way of an honest agent, so any value is let through, to
  // be judged with its frame.
  std::uint64_t number = 0;
  std::uint64_t begin = 0;
  facts.timings.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    number += static_cast<std::uint64_t>(pass[row]);
    begin += static_cast<std::uint64_t>(gpu_begin[row]);
    facts.timings.push_back({context[row], static_cast<PassNumber>(number), method[row],
                             reading[row], static_cast<std::int64_t>(begin),
                             Nanoseconds(duration[row])});
  }
}

void TierReader::read_counters(const wire::Counters& table, Facts& facts) {
  const std::size_t rows = counters_.take(length(table.name()));
  const Column<NameId> name(table.name(), rows, "Counters.name");
  Deltas time = times({table.time(), rows, "Counters.time"});
  const Column<double> value(table.value(), rows, "Counters.value");
  for (std::size_t row = 0; row < rows; ++row) {
    facts.counters.push_back({name[row], Nanoseconds(time.next()), value[row]});
  }
}

void TierReader::read_frames(std::span<const std::uint8_t> tier, Facts& facts) {
  const auto& root = verified<wire::FrameTier>(tier, "frame");
  read_definitions(root.definitions(), facts);
  read_records(root, facts);
  if (root.tallies()) facts.loose_tallies = read_tallies(*root.tallies());
  if (root.presents()) read_presents(*root.presents(), facts.loose_tallies, facts);
  std::erase_if(facts.loose_tallies, [](const TalliesRow& row) { return !row.tallies; });
  if (root.timings()) read_timings(*root.timings(), facts);
  if (root.counters()) read_counters(*root.counters(), facts);
  read_timeline(root, facts.timeline);
}

std::shared_ptr<const PassForm> TierReader::intern(const PassForm& form) {
  const std::array<NameId, 2> names = {form.label, form.key};
  form_key_.assign(1, static_cast<char>(form.kind));
  append_bytes(form_key_, names.data(), names.size());
  append_bytes(form_key_, form.attachments.data(), form.attachments.size());
  append_bytes(form_key_, form.ops.data(), form.ops.size());
  append_bytes(form_key_, form.reads.data(), form.reads.size());
  append_bytes(form_key_, form.groups.data(), form.groups.size());
  std::shared_ptr<const PassForm>& shared = forms_[form_key_];
  if (!shared) shared = std::make_shared<const PassForm>(form);
  return shared;
}

void TierReader::read_pass_rows(const wire::Passes& table, Facts& facts) {
  using Counts = Column<std::uint32_t>;
  const std::size_t rows = passes_.take(length(table.context()));
  const Column<ContextId> context(table.context(), rows, "Passes.context");
  Deltas number({table.number(), rows, "Passes.number"}, 1, kMaxNumber);
  const Column<wire::PassKind> kind(table.kind(), rows, "Passes.kind");
  const Column<std::uint8_t> flags(table.flags(), rows, "Passes.flags");
  const Column<NameId> label(table.label(), rows, "Passes.label");
  const Column<NameId> key(table.key(), rows, "Passes.key");
  Deltas begin = times({table.begin(), rows, "Passes.begin"});
  const Longs cpu(table.cpu_ns(), rows, "Passes.cpu_ns");
  const Counts draws(table.draws(), rows, "Passes.draws");
  const Counts unknown_draws(table.unknown_draws(), rows, "Passes.unknown_draws");
  const Counts clears(table.clears(), rows, "Passes.clears");
  const Counts dispatches(table.dispatches(), rows, "Passes.dispatches");
  const Column<std::uint64_t> vertices(table.vertices(), rows, "Passes.vertices");
  const Counts draw_rows(table.draw_rows(), rows, "Passes.draw_rows");
  const Column<std::uint8_t> attachment_count(table.attachment_count(), rows,
                                              "Passes.attachment_count");
  const auto attachments = packed<wire::Attachment>(table.attachments(), attachment_count.sum(rows),
                                                    "Passes.attachments");
  const bool has_ops = length(table.ops()) != 0;
  const Column<wire::AttachmentOps> ops(table.ops(), attachment_count.sum(rows), "Passes.ops");
  const Column<std::uint16_t> read_count(table.read_count(), rows, "Passes.read_count");
  const auto reads = packed<TargetId>(table.reads(), read_count.sum(rows), "Passes.reads");
  const Column<std::uint8_t> group_count(table.group_count(), rows, "Passes.group_count");
  const auto groups = packed<NameId>(table.groups(), group_count.sum(rows), "Passes.groups");
  if (draw_rows.sum(rows) > wire::kMaxTierBytes) {
    throw Malformed("Passes.draw_rows is more than a batch can hold");
  }

  PassForm form;
  std::size_t attachment = 0;
  std::size_t op = 0;
  std::size_t read = 0;
  std::size_t group = 0;
  std::uint32_t draw = 0;
  facts.passes.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    form.kind = kind[row] > wire::PassKind::MAX ? wire::PassKind::Render : kind[row];
    form.label = label[row];
    form.key = key[row];
    take_list(form.attachments, attachments, attachment, attachment_count[row]);
    take_list(form.ops, ops, op, has_ops ? attachment_count[row] : 0);
    take_list(form.reads, reads, read, read_count[row]);
    take_list(form.groups, groups, group, group_count[row]);
    facts.passes.push_back({context[row], number.next(), intern(form),
                            has(flags[row], wire::PassFlags::Resumed),
                            has(flags[row], wire::PassFlags::DrawsShed),
                            has(flags[row], wire::PassFlags::ReadsUnknown),
                            Nanoseconds(begin.next()), cpu_duration(cpu, row),
                            PassCounts{draws[row], unknown_draws[row], clears[row], dispatches[row],
                                       std::min<std::uint64_t>(vertices[row], kMaxNumber)},
                            DrawRows{facts.sequence, draw, draw_rows[row]}});
    draw += draw_rows[row];
  }
}

void TierReader::read_spans(const wire::Spans& table, Facts& facts) {
  const std::size_t rows = spans_.take(length(table.context()));
  const Column<ContextId> context(table.context(), rows, "Spans.context");
  const Column<NameId> name(table.name(), rows, "Spans.name");
  Deltas begin = times({table.begin(), rows, "Spans.begin"});
  const Longs duration(table.duration_ns(), rows, "Spans.duration_ns");
  const Column<std::uint8_t> depth(table.depth(), rows, "Spans.depth");
  const Column<wire::SpanKind> kind(table.kind(), rows, "Spans.kind");
  const Column<ThreadId> thread(table.thread(), rows, "Spans.thread");
  for (std::size_t row = 0; row < rows; ++row) {
    facts.spans.push_back({context[row], name[row], Nanoseconds(begin.next()),
                           cpu_duration(duration, row), depth[row],
                           kind[row] > wire::SpanKind::MAX ? wire::SpanKind::Work : kind[row],
                           thread[row]});
  }
}

void TierReader::read_passes(std::span<const std::uint8_t> tier, Facts& facts) {
  const auto& root = verified<wire::PassTier>(tier, "pass");
  read_definitions(root.definitions(), facts);
  if (root.passes()) read_pass_rows(*root.passes(), facts);
  if (root.spans()) read_spans(*root.spans(), facts);
  read_timeline(root, facts.timeline);
  const std::size_t rows = deletions_.take(length(root.deletions()));
  const Column<wire::Deletion> deletions(root.deletions(), rows, "PassTier.deletions");
  for (std::size_t row = 0; row < rows; ++row) {
    const wire::Deletion deletion = deletions[row];
    facts.deletions.push_back(
        {TargetId{deletion.target()}, ContextId{deletion.context()}, deletion.next_pass()});
  }
  const std::size_t count = accesses_.take(length(root.accesses()));
  const Column<wire::Access> accesses(root.accesses(), count, "PassTier.accesses");
  for (std::size_t row = 0; row < count; ++row) {
    const TargetId target{accesses[row].target()};
    if (target != TargetId{}) facts.accessed.push_back(target);
  }
}

void TierReader::read_draws(std::vector<std::uint8_t> tier, Facts& facts) {
  // Frames must not depend on this tier's definitions: it is read only on demand, and may expire.
  Facts for_draws_only;
  read_definitions(verified<wire::DrawTier>(tier, "draw").definitions(), for_draws_only);
  facts.draws = std::make_shared<const DrawBatch>(std::move(tier), names_, codes_);
}

}  // namespace framescope::analysis
