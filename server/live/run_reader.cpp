// No read stays open between segments, so a long recording never holds back the archive's log.
#include "live/run_reader.h"

#include "analysis/digester.h"
#include "analysis/segment_decoder.h"
#include "schema/protocol.h"
#include "storage/digests.h"

namespace framescope::live {
namespace {

constexpr std::size_t kMostRegionMarks = 1U << 20;

void require_frames(const storage::RecordingRow& recording) {
  if (!recording.curation.lost(storage::Detail::kFrames)) return;
  throw Unanswerable("the frames of recording " + recording.labels.id +
                     " have expired, so it can be compared only as a whole, with no range, region"
                     " or warm-up given");
}

analysis::RunFacts facts_of_run(storage::Database& database, const StreamRef& run) {
  auto properties = storage::properties_of(database, run.recording.key);
  analysis::RunFacts facts;
  facts.gpu = run.stream.renderer.empty() ? properties["gpu"] : run.stream.renderer;
  facts.driver = properties["driver"];
  facts.api = run.stream.api;
  facts.presented = run.stream.presented;
  facts.last_frame = run.stream.totals.last_frame;
  facts.end = analysis::Nanoseconds(run.stream.totals.end_ns);
  facts.ended = run.recording.ended();
  for (storage::EventRow& event :
       storage::events_named(database, run.recording.key, wire::kRegionEvent, kMostRegionMarks)) {
    facts.marks.push_back({analysis::Nanoseconds(event.time_ns), std::move(event.text)});
  }
  return facts;
}

/// `draws` is null if they are not wanted.
analysis::FrameBlock replay_summary(storage::Database& database, storage::RecordingKey recording,
                                    const storage::SummaryRow& summary,
                                    analysis::DrawsBySequence* draws) {
  using analysis::SegmentDecoder;
  analysis::Replay replay(
      analysis::StreamId{summary.stream},
      summary_part(database, recording, summary, storage::SummaryPart::kCheckpoint),
      summary.first_sequence, summary.last_frame);
  SegmentDecoder decoder(draws ? SegmentDecoder::Draws::kRead : SegmentDecoder::Draws::kSkip);
  try {
    read_batches(database, recording, summary.first_sequence, summary.last_sequence,
                 draws ? storage::Tiers::kAll : storage::Tiers::kFramesAndPasses,
                 [&](const storage::BatchRow& batch) {
                   const auto facts = decoder.decode(analysis::CompressedBatch::from(batch));
                   if (draws && facts.draws && facts.sequence >= summary.first_sequence) {
                     draws->emplace(facts.sequence, facts.draws);
                   }
                   replay.add(facts);
                 });
  } catch (const analysis::Malformed&) {
    if (!draws) throw;
    // The draws are expiring, or are damaged. The passes do without them.
    draws->clear();
    return replay_summary(database, recording, summary, nullptr);
  }
  return replay.finish();
}

}  // namespace

analysis::RunDigest read_digest(storage::Archive& archive, const Feed& feed, const StreamRef& run,
                                const analysis::Selection& selection,
                                const std::atomic<bool>& cancelled) {
  using analysis::Nanoseconds;
  require_frames(run.recording);
  const storage::RecordingKey key = run.recording.key;
  const auto database = archive.reader();
  // The feed runs ahead of the archive, so it is read first.
  const auto live = feed.frames(run.recording.labels.id, analysis::StreamId{run.stream.id});
  const bool has_draws = !run.recording.curation.lost(storage::Detail::kDraws);

  const auto source = [&](const analysis::FrameChoice& choice, bool with_draws,
                          const analysis::FrameVisit& visit) {
    storage::SummaryRow last;
    bool wanted = true;
    read_summaries(*database, key, run.stream.id, 0, [&](const storage::SummaryRow& summary) {
      if (cancelled) throw std::runtime_error("the server is shutting down");
      const storage::SummaryRow before = std::exchange(last, summary);
      if (!choice.may_have(before.last_frame + 1, summary.last_frame, Nanoseconds(before.end_ns),
                           Nanoseconds(summary.end_ns))) {
        return true;
      }
      analysis::DrawsBySequence draws;
      const analysis::FrameBlock frames =
          replay_summary(*database, key, summary, with_draws && has_draws ? &draws : nullptr);
      if (frames->empty() || frames->back().number != summary.last_frame) {
        throw std::runtime_error("frames of recording " + run.recording.labels.id +
                                 " are missing from the archive");
      }
      for (const analysis::Frame& frame : *frames) {
        wanted = wanted && (frame.number <= before.last_frame || visit(frame, draws));
      }
      return wanted;
    });
    if (!live) return;
    for (const analysis::Frame* frame :
         analysis::frames_between(live->blocks, last.last_frame + 1, analysis::kMaxNumber)) {
      wanted = wanted && visit(*frame, live->draws);
    }
  };

  // Retention may have begun on it meanwhile, and then what was read is not all of it.
  const auto require_still = [&] {
    const auto now = storage::find_recording(*database, key);
    if (!now) throw NotFound("recording " + run.recording.labels.id + " has been deleted");
    require_frames(*now);
  };
  analysis::RunDigest digest;
  try {
    digest = analysis::digest_run(source, selection, facts_of_run(*database, run));
  } catch (const std::runtime_error&) {
    require_still();
    throw;
  }
  require_still();
  return digest;
}

}  // namespace framescope::live
