// A batch closes every 50 ms, so the live view keeps up; a segment every 4 s, so a gap costs
// little.
#include "core/batcher.h"

#include <algorithm>

#include "schema/wire_generated.h"

namespace framescope::core {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds kBatchInterval = 50ms;
constexpr Nanoseconds kSegmentInterval = 4s;
constexpr std::size_t kSegmentInflatedBytes = 32U << 20;
/// A Batch's own fields, and its size in the spool.
constexpr std::size_t kEnvelopeBytes = 256;

}  // namespace

// With half the spool for one batch and a quarter for the segment before it, pushing a batch never
// drops its own segment.
std::size_t Batcher::most_message_bytes(std::size_t spool_bytes, const Capacities& capacities) {
  return std::min(spool_bytes / 2, capacities.message_bytes);
}

Batcher::Batcher(Arena& arena, Registry& registry, Spool& spool, std::size_t buffer_bytes)
    : registry_(registry),
      spool_(spool),
      facts_(arena, registry.capacities, buffer_bytes),
      presentations_(arena, registry.presentations),
      targets_(arena, registry.capacities),
      collector_(arena, registry, facts_, targets_, *this),
      compressed_(
          arena.take<std::uint8_t>(most_message_bytes(spool.capacity(), registry.capacities))),
      builder_(
          arena.take<std::uint8_t>(TierWriter::most_bytes(facts_, registry.capacities) / 8 * 8)),
      writer_(arena, registry, facts_, presentations_, targets_, builder_),
      compressors_{Compressor(arena, registry.capacities.window_log),
                   Compressor(arena, registry.capacities.window_log),
                   Compressor(arena, registry.capacities.draw_window_log)},
      deleted_(arena, facts_.deletions.room()) {}

void Batcher::poll_threads() {
  if (threads_ == nullptr) return;
  const ThreadReporter::Backlog backlog = threads_->poll(registry_.now());
  if (backlog != ThreadReporter::Backlog::kNone) facts_.gathered = true;
  if (backlog == ThreadReporter::Backlog::kFull) spool_batch(false);
}

void Batcher::flush_when_due() {
  const bool has_news = facts_.gathered || presentations_.has_news() || registry_.device.has_news();
  if (has_news && registry_.now() - last_flush_ >= kBatchInterval) spool_batch(false);
}

void Batcher::flush_last() { spool_batch(true); }

bool Batcher::segment_is_full(Nanoseconds now) const {
  return now - segment_began_ >= kSegmentInterval ||
         segment_batches_ == wire::kMaxBatchesInSegment ||
         segment_inflated_bytes_ >= kSegmentInflatedBytes ||
         segment_spooled_bytes_ >= spool_.capacity() / 4;
}

void Batcher::start_segment(Nanoseconds now) {
  if (segment_ == 0 || segment_batches_ > 0) {
    ++segment_;
    collector_.repeat_contexts();
  }
  segment_open_ = true;
  segment_batches_ = 0;
  segment_began_ = now;
  segment_inflated_bytes_ = 0;
  segment_spooled_bytes_ = 0;
  writer_.start_segment();
  if (threads_ != nullptr) threads_->start_segment();
  for (Compressor& compressor : compressors_) compressor.start_segment();
}

void Batcher::spool_batch(bool last) {
  const Nanoseconds now = last_flush_ = registry_.now();
  if (registry_.names.overflowed() && !std::exchange(warned_of_names_, true)) {
    facts_.events.push({0, now, wire::Severity::Warning, "Too many names",
                        "The recording has no room for more names. New ones are left out."});
  }
  presentations_.read(now);
  const bool starts_segment = !segment_open_ || segment_is_full(now);
  if (starts_segment) start_segment(now);
  registry_.device.report(facts_, registry_.names, now, starts_segment);

  // Each step sheds more. The spool's fill picks the first, and a batch too large for it the next.
  const std::size_t quarters_full = spool_.used() * 4 / spool_.capacity();
  for (std::size_t step = std::clamp<std::size_t>(quarters_full, 1, 3) - 1; step <= 3; ++step) {
    if (step >= 1) shed_draws(now);
    if (step >= 2) shed_passes(now);
    if (step >= 3) shed_rest();
    const std::span<const std::uint8_t> message = encode(now, last);
    if (!message.empty()) {
      spool_.push(message, segment_batches_++ == 0);
      segment_spooled_bytes_ += message.size() + sizeof(std::uint32_t);
      break;
    }
    start_segment(now);
  }
  forget_deleted_targets();
  facts_.clear();
  if (threads_ != nullptr) threads_->clear();
}

std::span<const std::uint8_t> Batcher::encode(Nanoseconds now, bool last) {
  std::span<std::uint8_t> room = compressed_.subspan(kEnvelopeBytes);
  std::array<std::span<std::uint8_t>, 3> parts;
  std::array<std::uint32_t, 3> sizes{};
  for (std::size_t tier = 0; tier < parts.size(); ++tier) {
    const auto bytes = tier == 0   ? writer_.frames(last, threads_)
                       : tier == 1 ? writer_.passes(threads_)
                                   : writer_.draws();
    const auto part = compressors_[tier].compress(bytes, room);
    if (!part) return {};
    parts[tier] = *part;
    sizes[tier] = static_cast<std::uint32_t>(bytes.size());
    room = room.subspan(part->size());
    segment_inflated_bytes_ += bytes.size();
  }

  builder_.Clear();
  const auto vector = [&](std::span<std::uint8_t> part) {
    return part.empty() ? 0 : builder_.CreateVector(part.data(), part.size());
  };
  const auto batch = wire::CreateBatch(builder_, spool_.next_sequence(), segment_, segment_batches_,
                                       now.count(), vector(parts[0]), sizes[0], vector(parts[1]),
                                       sizes[1], vector(parts[2]), sizes[2], last);
  wire::FinishMessageBuffer(builder_,
                            wire::CreateMessage(builder_, wire::Body::Batch, batch.Union()));
  return builder_.bytes();
}

void Batcher::note_loss(std::uint32_t context, Nanoseconds now, const Shed& shed) {
  auto& losses = facts_.losses;
  LossFact* loss = std::find_if(losses.begin(), losses.end(), [&](const LossFact& each) {
    return each.context == context && each.cause == wire::LossCause::SpoolFilling;
  });
  if (loss == losses.end()) {
    losses.push({context, now, wire::LossCause::SpoolFilling, shed});
    return;
  }
  loss->shed.draws += shed.draws;
  loss->shed.passes += shed.passes;
  loss->shed.others += shed.others;
}

void Batcher::shed_draws(Nanoseconds now) {
  for (PassFact& pass : facts_.passes) {
    if (pass.draw_rows == 0) continue;
    note_loss(pass.context, now, {.draws = std::exchange(pass.draw_rows, 0)});
    pass.flags |= static_cast<std::uint8_t>(wire::PassFlags::DrawsShed);
  }
  facts_.draws.clear();
  facts_.draw_reads.clear();
}

void Batcher::shed_passes(Nanoseconds now) {
  for (const PassFact& pass : facts_.passes) note_loss(pass.context, now, {.passes = 1});
  for (const SpanFact& span : facts_.spans) note_loss(span.context, now, {.others = 1});
  const std::uint64_t others = facts_.marks.size() + (threads_ != nullptr ? threads_->shed() : 0);
  if (others > 0) note_loss(0, now, {.others = others});
  facts_.passes.clear();
  facts_.attachments.clear();
  facts_.ops.clear();
  facts_.accesses.clear();
  facts_.pass_reads.clear();
  facts_.groups.clear();
  facts_.spans.clear();
  facts_.marks.clear();
  facts_.mark_parameters.clear();
  facts_.mark_texts.clear();
}

// Even the frame tier is too large for this spool. The presents that are missing make a gap.
void Batcher::shed_rest() {
  const Shed shed{.frames = facts_.presents.size(),
                  .others = facts_.timings.size() + facts_.counters.size() + facts_.events.size() +
                            facts_.submits.size() + facts_.packet_times.size() +
                            facts_.vsyncs.size() + facts_.budgets.size()};
  forget_deleted_targets();
  facts_.clear();
  collector_.repeat_contexts();
  note_loss(0, last_flush_, shed);
}

void Batcher::forget_deleted_targets() {
  for (const framescope_target_id target : deleted_) targets_.erase(target);
  deleted_.clear();
  for (const wire::Deletion& deletion : facts_.deletions) deleted_.push(deletion.target());
}

}  // namespace framescope::core
