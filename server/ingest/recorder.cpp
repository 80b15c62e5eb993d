// A batch and all that is derived from it are committed together, so after a crash the archive is
// always at a batch's end, and analysis can be rebuilt by reading the last few segments again.
#include "ingest/recorder.h"

#include <algorithm>

#include "schema/protocol.h"

namespace framescope::ingest {

using analysis::Malformed;
using analysis::StreamId;

/// One job for the writer.
struct Recorder::Write {
  storage::RecordingKey key{};
  storage::Position position;
  std::optional<storage::BatchRow> batch;
  std::shared_ptr<const std::string> message;
  std::optional<std::pair<std::int64_t, std::int64_t>> gap;
  std::vector<storage::StreamRow> streams;
  std::map<std::string, std::string> properties;
  std::vector<storage::EventRow> events;
  std::vector<analysis::Changes> changes;
  std::optional<std::string> ending;
  std::optional<Reply> reply;

  void store(storage::Database& database) const {
    if (batch) storage::add_batch(database, key, *batch);
    if (gap) storage::set_gap(database, key, gap->first, gap->second);
    for (const auto& stream : streams) storage::describe_stream(database, key, stream);
    for (const auto& item : properties)
      storage::set_property(database, key, item.first, item.second);
    for (const auto& event : events) storage::add_event(database, key, event);
    for (const auto& change : changes) store(database, change);
    if (ending) storage::set_ending(database, key, *ending);
    storage::set_position(database, key, position);
  }

  void store(storage::Database& database, const analysis::Changes& change) const {
    for (const analysis::PackedSummary& summary : change.summaries) {
      storage::set_summary(
          database, key,
          {static_cast<std::uint32_t>(summary.stream), summary.segment, summary.totals.first_frame,
           summary.totals.last_frame, summary.totals.end.count(), summary.first_sequence,
           summary.last_sequence},
          {summary.overview, summary.patterns, summary.checkpoint, summary.columns});
    }
    for (const auto& item : change.streams) {
      const auto stream = static_cast<std::uint32_t>(item.first);
      const analysis::StreamTotals& totals = item.second.totals;
      storage::set_totals(
          database, key, stream,
          {totals.frames, totals.first_frame, totals.last_frame, totals.begin.count(),
           totals.end.count(), totals.covered.count(), totals.captured});
      if (item.second.checkpoint) {
        storage::set_checkpoint(database, key, stream, *item.second.checkpoint);
      }
    }
  }
};

Recorder::Recorder(storage::Archive& archive, Observer& observer, storage::RecordingRow recording,
                   std::shared_ptr<Link> link)
    : archive_(archive),
      observer_(observer),
      recording_(std::move(recording)),
      link_(std::move(link)) {}

Recorder::Analysis& Recorder::analysis() {
  if (analysis_) return *analysis_;
  const storage::Position position = recording_.position;
  const std::shared_ptr<storage::Database> database = archive_.reader();
  std::map<StreamId, std::string> checkpoints;
  for (auto& item : storage::checkpoints_of(*database, recording_.key)) {
    checkpoints[StreamId{item.first}] = std::move(item.second);
  }

  auto rebuilt = std::make_unique<Analysis>();
  if (recording_.curation.lost(storage::Detail::kDraws)) {
    rebuilt->decoder = analysis::SegmentDecoder(analysis::SegmentDecoder::Draws::kSkip);
  }
  rebuilt->properties = storage::properties_of(*database, recording_.key);
  rebuilt->progress =
      analysis::Progress({position.resume_sequence, position.resume_never_presented}, checkpoints);
  std::vector<analysis::Changes> changes;
  try {
    storage::read_batches(*database, recording_.key, position.resume_sequence, position.last_stored,
                          storage::Tiers::kAll, [&](const storage::BatchRow& batch) {
                            changes.push_back(rebuilt->progress.add(
                                rebuilt->decoder.decode(analysis::CompressedBatch::from(batch))));
                            for (auto& item : changes.back().streams) item.second.recent = nullptr;
                          });
  } catch (const Malformed& error) {
    throw storage::StorageError(std::string("a stored batch is damaged: ") + error.what());
  }
  analysis_ = std::move(rebuilt);
  if (!changes.empty()) {
    Write write;
    write.changes = std::move(changes);
    submit(std::move(write));
  }
  return *analysis_;
}

bool Recorder::can_inflate(const storage::BatchRow& batch) const {
  const storage::Position& position = recording_.position;
  const bool follows = batch.sequence == position.last_stored + 1;
  if (batch.index == 0 && batch.segment > position.last_segment) return true;
  if (batch.index != 0 && !follows) return false;
  if (batch.segment == position.last_segment && batch.index == position.next_index) return true;
  throw Malformed("batch " + std::to_string(batch.sequence) + " is at index " +
                  std::to_string(batch.index) + " of segment " + std::to_string(batch.segment) +
                  ", which does not follow the batch before it");
}

void Recorder::note(analysis::Changes changes, Write& write) {
  storage::Position& position = recording_.position;
  position.never_presented = changes.never_presented;
  position.resume_sequence = changes.resume.sequence;
  position.resume_never_presented = changes.resume.never_presented;
  for (auto& item : changes.streams) {
    if (item.second.recent) {
      observer_.new_frames(recording_.labels.id, item.first, std::move(item.second.recent));
    }
  }
  write.changes.push_back(std::move(changes));
}

void Recorder::analyse(const storage::BatchRow& batch, Write& write) {
  Analysis& state = analysis();
  const analysis::Facts facts = state.decoder.decode(analysis::CompressedBatch::from(batch));

  std::map<StreamId, const analysis::StreamInfo*> streams;
  for (const analysis::StreamInfo& stream : facts.streams) streams[stream.id] = &stream;
  for (const auto& item : streams) {
    const analysis::StreamInfo& stream = *item.second;
    write.streams.push_back({static_cast<std::uint32_t>(stream.id), stream.name, stream.api,
                             stream.renderer, stream.presented, storage::FrameTotals{}});
  }
  for (const auto& property : facts.properties) {
    const auto known = state.properties.find(property.first);
    if (known == state.properties.end() ? state.properties.size() < kMaxProperties
                                        : known->second != property.second) {
      write.properties[property.first] = state.properties[property.first] = property.second;
    }
  }
  if (batch.index == 0) {
    state.events_in_segment = {};
    state.regions_in_segment = 0;
  }
  for (const analysis::Event& event : facts.events) {
    std::size_t& count = analysis::view(event.name) == wire::kRegionEvent
                             ? state.regions_in_segment
                             : state.events_in_segment[static_cast<std::size_t>(event.severity)];
    if (++count <= kMaxEventsInSegment) {
      write.events.push_back({static_cast<std::int64_t>(event.severity), event.time.count(),
                              std::string(analysis::view(event.name)),
                              std::string(analysis::view(event.text))});
    }
  }
  note(state.progress.add(facts), write);
}

void Recorder::add(const BatchMessage& batch, std::shared_ptr<const std::string> message) {
  const storage::BatchRow& row = batch.row;
  storage::Position& position = recording_.position;
  Write write;
  if (row.sequence > position.acknowledged) {
    if (position.complete) throw Malformed("a batch came after the recording's last");
    if (recording_.curation.lost(storage::Detail::kFrames)) {
      throw Malformed("the recording's frames have expired, so it cannot be carried on");
    }
    const std::int64_t first_lost = position.last_stored + 1;
    std::int64_t last_lost = row.sequence;
    if (can_inflate(row)) {
      analyse(row, write);
      write.batch = row;
      // A full archive can take the draws of an agent that is away for only a minute.
      if (recording_.curation.lost(storage::Detail::kDraws)) write.batch->draws = {};
      write.message = std::move(message);
      position.last_stored = row.sequence;
      position.last_segment = row.segment;
      position.next_index = row.index + 1;
      position.summarised = false;
      --last_lost;
    }
    if (first_lost <= last_lost) write.gap = {first_lost, last_lost};
    if (row.sequence != position.acknowledged + 1) {
      observer_.problem(recording_.labels.id, "its agent's spool overflowed, which leaves a gap");
    }
    if (batch.last) summarise(write);
    position.acknowledged = row.sequence;
    position.duration_ns = std::max(position.duration_ns, row.time_ns);
    position.complete = batch.last;
    if (batch.last) analysis_ = nullptr;
  }
  write.reply = ack(position.acknowledged);
  submit(std::move(write));
}

void Recorder::end(const std::string& how) {
  Write write;
  summarise(write);
  write.ending = recording_.ending = how;
  write.reply = ingest::ended();
  submit(std::move(write));
}

void Recorder::summarise(Write& write) {
  if (recording_.position.summarised) return;
  note(analysis().progress.preview(), write);
  recording_.position.summarised = true;
}

void Recorder::summarise() {
  if (recording_.position.summarised || *failed_) return;
  Write write;
  summarise(write);
  submit(std::move(write));
}

void Recorder::submit(Write write) {
  write.key = recording_.key;
  write.position = recording_.position;
  std::size_t bytes = write.message ? write.message->size() : 0;
  for (const analysis::Changes& changes : write.changes) {
    for (const auto& summary : changes.summaries) bytes += summary.columns.size();
  }
  const auto shared = std::make_shared<const Write>(std::move(write));
  archive_.writer().submit(
      {[shared, failed = failed_](storage::Database& database) {
         if (!*failed) shared->store(database);
       },
       [shared, failed = failed_, link = link_, observer = &observer_, id = recording_.labels.id,
        is_over = recording_.ended()](const std::optional<std::string>& error) {
         if (error && !failed->exchange(true)) {
           observer->problem(id, "it could not be stored: " + *error);
           if (link) link->refuse("the server cannot store the recording: " + *error, true);
         }
         if (*failed) return;
         observer->stored(id, is_over);
         if (link && shared->reply) link->send(*shared->reply);
       },
       bytes});
}

}  // namespace framescope::ingest
