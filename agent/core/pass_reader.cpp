// A pass's groups are those around all its work; a group around only some of it names those draws.
#include "core/pass_reader.h"

#include <algorithm>

namespace framescope::core {

std::uint64_t PassReader::read(const Ring& ring, std::uint64_t position, std::uint32_t context,
                               Facts& facts, Tallies& tallies) {
  const auto& record = reinterpret_cast<const PassRecord&>(ring.at(position));
  PassReader reader(record, context, facts, tallies);
  ring.for_each(position + record.header.size, record.end_position, [&](const RecordHeader& next) {
    if (next.type == RecordType::kDraw) {
      reader.take(reinterpret_cast<const DrawRecord&>(next));
    } else if (next.type == RecordType::kReads) {
      reader.take(reinterpret_cast<const ReadsRecord&>(next));
    } else if (next.type == RecordType::kGroup) {
      reader.take(reinterpret_cast<const GroupRecord&>(next));
    }
  });
  reader.finish();
  return reader.draws_shed_;
}

PassReader::PassReader(const PassRecord& record, std::uint32_t context, Facts& facts,
                       Tallies& tallies)
    : facts_(facts),
      tallies_(tallies),
      pass_{.context = context,
            .number = record.number,
            .kind = static_cast<wire::PassKind>(record.kind),
            .flags = record.flags,
            .group_count = record.header.depth,
            .label = record.label,
            .key = record.key,
            .begin = record.begin,
            .cpu = record.cpu > Nanoseconds(0) && record.cpu < std::chrono::hours(1)
                       ? record.cpu
                       : record.end - record.begin,
            .counts = record.shed},
      first_draw_(facts.draws.size()),
      first_read_(facts.pass_reads.size()),
      groups_unchanged_(record.header.depth) {
  const auto attachments = items_after<framescope_attachment>(record, record.attachment_count);
  const auto ops = items_after<framescope_attachment_ops>(record, record.attachment_count,
                                                          attachments.size_bytes());
  const std::size_t offset = attachments.size_bytes() + ops.size_bytes();
  const auto reads = items_after<framescope_target_id>(record, record.read_count, offset);
  groups_at_begin_ =
      items_after<framescope_name_id>(record, record.header.depth, offset + reads.size_bytes());
  std::copy(groups_at_begin_.begin(), groups_at_begin_.end(), groups_.begin());
  for (std::size_t index = 0; index < attachments.size(); ++index) {
    const framescope_attachment& attachment = attachments[index];
    if (attachment.target == 0) continue;
    facts_.attachments.push(
        {attachment.target, attachment.layer, attachment.level, attachment.slot});
    facts_.ops.push({ops[index].bytes, static_cast<wire::LoadOp>(ops[index].load),
                     static_cast<wire::StoreOp>(ops[index].store), ops[index].flags, 0});
    ++pass_.attachment_count;
  }
  note_reads(reads);
}

void PassReader::take(const GroupRecord& group) {
  const std::uint8_t index = group.header.depth;
  groups_[index] = group.name;
  if (index < groups_unchanged_ && groups_at_begin_[index] != group.name) groups_unchanged_ = index;
}

void PassReader::take(const ReadsRecord& reads) {
  reads_ = items_after<framescope_target_id>(reads, reads.count);
  reads_noted_ = false;
}

void PassReader::take(const DrawRecord& record) {
  const framescope_draw_info draw = normalised(record.draw);
  count_draw(draw, pass_.counts, tallies_);
  const std::uint8_t depth = record.header.depth;
  pass_.group_count = std::min({pass_.group_count, groups_unchanged_, depth});

  const bool samples = draw.kind != FRAMESCOPE_CLEAR;
  if (samples && !std::exchange(reads_noted_, true)) note_reads(reads_);
  if (draws_shed_ > 0 || facts_.draws.room() == 0 || facts_.draw_reads.room() < reads_.size()) {
    ++draws_shed_;
    return;
  }
  std::uint8_t read_count = 0;
  for (const framescope_target_id target : samples ? reads_ : reads_.first(0)) {
    if (target == 0) continue;
    facts_.draw_reads.push(target);
    ++read_count;
  }
  const bool named_by_group = draw.label == 0 && depth > 0;
  facts_.draws.push({static_cast<wire::DrawKind>(draw.kind), static_cast<wire::Mode>(draw.mode),
                     draw.flags, read_count, named_by_group ? groups_[depth - 1] : draw.label,
                     draw.program, draw.vertices, draw.instances,
                     named_by_group ? depth : std::uint8_t{0}});
}

void PassReader::note_reads(std::span<const framescope_target_id> targets) {
  constexpr auto kUnknown = static_cast<std::uint8_t>(wire::PassFlags::ReadsUnknown);
  const auto count = [&] { return facts_.pass_reads.size() - first_read_; };
  for (const framescope_target_id target : targets) {
    if (target == 0 ||
        std::exchange(recent_reads_[target % recent_reads_.size()], target) == target) {
      continue;
    }
    if (count() == Facts::kMaxPassReads) {
      if ((pass_.flags & kUnknown) != 0) return;
      drop_repeated_reads();
      // Sorting again for every few new targets would take quadratic time.
      if (count() > Facts::kMaxPassReads / 4 * 3) pass_.flags |= kUnknown;
      if (count() == Facts::kMaxPassReads) return;
    }
    facts_.pass_reads.push(target);
  }
}

void PassReader::drop_repeated_reads() {
  auto& reads = facts_.pass_reads;
  std::sort(reads.begin() + first_read_, reads.end());
  reads.truncate(std::unique(reads.begin() + first_read_, reads.end()) - reads.begin());
}

void PassReader::finish() {
  drop_repeated_reads();
  pass_.read_count = static_cast<std::uint16_t>(facts_.pass_reads.size() - first_read_);
  pass_.draw_rows = static_cast<std::uint32_t>(facts_.draws.size() - first_draw_);
  if (draws_shed_ > 0) pass_.flags |= static_cast<std::uint8_t>(wire::PassFlags::DrawsShed);
  std::for_each(facts_.draws.begin() + first_draw_, facts_.draws.end(), [&](DrawFact& draw) {
    if (draw.group_depth != 0 && draw.group_depth <= pass_.group_count) draw.label = 0;
  });
  facts_.groups.push(groups_at_begin_.first(pass_.group_count));
  facts_.passes.push(pass_);
}

}  // namespace framescope::core
