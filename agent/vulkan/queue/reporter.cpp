// Replays notes as calls of the C API.
#include "vulkan/queue/reporter.h"

#include "vulkan/state/journal.h"

namespace framescope::vulkan {
namespace {

Timer::Slot slot_of(Timer::Slot first, std::uint32_t query) {
  return first == Timer::kNoSlot || query == Pass::kUntimed ? Timer::kNoSlot : first + query;
}

void mark_bytes(const Queue& queue, framescope_mark_kind kind, const char* name,
                std::uint64_t bytes) {
  if (bytes == 0) return;
  const framescope_parameter size{.key = queue.device.name("size"),
                                  .type = FRAMESCOPE_BYTES,
                                  .integer = static_cast<std::int64_t>(bytes)};
  const framescope_mark_info mark{kind, queue.device.name(name), 0, &size, 1};
  framescope_mark(queue.context, &mark);
}

}  // namespace

void Reporter::report(Recording& primary) {
  walk(primary);
  const auto& tallies = primary.tallies;
  for (std::size_t kind = 0; kind < tallies.size(); ++kind) {
    if (tallies[kind] == 0) continue;
    framescope_tally(queue_.context, static_cast<framescope_tally_kind>(kind), tallies[kind]);
  }
  mark_bytes(queue_, FRAMESCOPE_MARK_UPLOAD, "Upload",
             tallies[FRAMESCOPE_TALLY_BUFFER_UPLOAD_BYTES] +
                 tallies[FRAMESCOPE_TALLY_TEXTURE_UPLOAD_BYTES]);
  mark_bytes(queue_, FRAMESCOPE_MARK_READBACK, "Readback",
             tallies[FRAMESCOPE_TALLY_READBACK_BYTES]);
}

void Reporter::finish() {
  if (!std::exchange(in_pass_, false)) return;
  framescope_pass_end(queue_.context);
  queue_.timer->expect(pass_, Timer::kNoSlot, Timer::kNoSlot);
}

void Reporter::walk(Recording& recording) {
  const std::size_t order = recordings_entered_++;
  const Timer::Slot slots = order < slots_.size() ? slots_[order] : Timer::kNoSlot;
  const bool first_use = !recording.submitted.exchange(true);
  framescope_context* context = queue_.context;
  if (observer_ != nullptr) observer_->entered(recording);
  for (const Note& note : recording.notes) {
    switch (note.kind) {
      case Note::kDraw:
        if (observer_ != nullptr) observer_->drawing(recording, note.command);
        framescope_draw(context, &note.draw);
        if (observer_ != nullptr) observer_->drew(recording, note.command);
        break;
      case Note::kReads: {
        const auto targets =
            targets_read(std::span(recording.reads).subspan(note.reads.first, note.reads.count));
        framescope_reads(context, targets.data(), static_cast<std::uint32_t>(targets.size()));
        break;
      }
      case Note::kBeginPass:
        begin_pass(recording, note, slots, first_use);
        break;
      case Note::kEndPass:
        end_pass(recording, recording.passes[note.index], slots);
        break;
      case Note::kPush:
        framescope_group_push(context, note.index);
        break;
      case Note::kPop:
        framescope_group_pop(context);
        break;
      case Note::kExecute:
        walk(*recording.secondaries[note.index]);
        break;
    }
  }
  if (observer_ != nullptr) observer_->left(recording);
}

// One more than fits is passed on, which is how the context learns that some are missing.
std::span<const framescope_target_id> Reporter::targets_read(std::span<Resource* const> resources) {
  std::size_t count = 0;
  for (Resource* resource : resources) {
    // A buffer that no pass has written is only data.
    if (resource->description.kind == FRAMESCOPE_TARGET_BUFFER && resource->target == 0) continue;
    if (count < reads_.size()) reads_[count++] = queue_.target_of(*resource);
  }
  return std::span(reads_).first(count);
}

// A debug label around this pass alone names it better than an object that many passes may share.
framescope_name_id Reporter::label_of(const Recording& recording, const Note& begin) const {
  const Pass& pass = recording.passes[begin.index];
  const Device& device = queue_.device;
  const framescope_name_id name = pass.upload     ? device.name("Upload")
                                  : pass.named_by ? pass.named_by->name_id(device.recording)
                                                  : 0;
  const Note* const last = &recording.notes.back();
  if (name == 0 || &begin == &recording.notes.front() || (&begin)[-1].kind != Note::kPush)
    return name;
  const Note* end =
      std::find_if(&begin, last, [](const Note& n) { return n.kind == Note::kEndPass; });
  return end != last && end[1].kind == Note::kPop ? 0 : name;
}

void Reporter::begin_pass(const Recording& recording, const Note& note, Timer::Slot slots,
                          bool first_use) {
  const Pass& pass = recording.passes[note.index];
  if (!pass.resumes || !in_pass_) {
    finish();
    std::array<framescope_attachment, FRAMESCOPE_MAX_ATTACHMENTS> attachments{};
    std::array<framescope_attachment_ops, FRAMESCOPE_MAX_ATTACHMENTS> ops{};
    std::uint32_t count = 0;
    for (const Write& write : pass.writes) {
      ops[count] = write.ops;
      Resource& resource = write.resource->as_target();
      if (resource.description.kind == FRAMESCOPE_TARGET_SCREEN) resource.writer = &queue_;
      attachments[count++] = {queue_.target_of(resource), write.layer, write.level, write.slot};
    }
    const auto reads = targets_read(pass.reads);
    const framescope_pass_info info{
        .kind = pass.kind,
        .flags = pass.reads_unknown ? unsigned{FRAMESCOPE_PASS_READS_UNKNOWN} : 0,
        .label = label_of(recording, note),
        .attachments = attachments.data(),
        .attachment_count = count,
        .reads = reads.data(),
        .read_count = static_cast<std::uint32_t>(reads.size()),
        // Submitting it again cost no recording, and 0 would mean "measure it".
        .cpu_ns = first_use ? std::max<std::int64_t>(pass.cpu_ns, 1) : 1};
    pass_ = framescope_pass_begin(queue_.context, &info);
    framescope_pass_ops(queue_.context, ops.data(), count);
    pass_begin_ = slot_of(slots, pass.begin_query);
    in_pass_ = true;
  }
  if (observer_ != nullptr) observer_->began(recording, pass);
}

void Reporter::end_pass(const Recording& recording, const Pass& pass, Timer::Slot slots) {
  if (observer_ != nullptr) observer_->ending(recording, pass);
  if (pass.suspends) return;
  framescope_pass_end(queue_.context);
  in_pass_ = false;
  queue_.timer->expect(pass_, pass_begin_, slot_of(slots, pass.end_query));
}

}  // namespace framescope::vulkan
