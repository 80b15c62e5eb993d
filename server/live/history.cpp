// A stored frame is made again from its summary's checkpoint and the few batches that it names. The
// feed is always read before the archive: it is the one that runs ahead, so nothing falls between.
#include "live/history.h"

#include <set>

#include "analysis/packing.h"
#include "analysis/segment_decoder.h"

namespace framescope::live {
namespace {

using analysis::Frame;
using analysis::FrameBlock;
using analysis::FrameNumber;
using analysis::kMaxNumber;
using analysis::SegmentDecoder;
using storage::SummaryPart;

/// A window stops growing here even if it is not yet long enough in time.
constexpr std::size_t kMaxWindowBytes = 192U << 20;
constexpr std::size_t kMaxWindowSummaries = 256;

std::size_t bytes_of(const FrameBlock& block) {
  std::size_t bytes = 0;
  const analysis::Tallies* tallies = nullptr;
  for (const Frame& frame : *block) {
    bytes += sizeof(Frame) + frame.passes.size() * sizeof(analysis::Pass) +
             frame.spans.size() * sizeof(analysis::Span);
    if (frame.tallies.get() != std::exchange(tallies, frame.tallies.get()))
      bytes += sizeof *tallies;
  }
  return bytes;
}

std::size_t bytes_of(const std::shared_ptr<const DrawBatches>& batches) {
  std::size_t bytes = 0;
  for (const auto& item : *batches) bytes += item.second->bytes();
  return bytes;
}

/// The first frame numbered `number` or above.
const Frame* first_from(const std::vector<FrameBlock>& blocks, FrameNumber number) {
  for (const FrameBlock& block : blocks) {
    if (block->empty() || block->back().number < number) continue;
    return &*std::partition_point(block->begin(), block->end(),
                                  [&](const Frame& frame) { return frame.number < number; });
  }
  return nullptr;
}

}  // namespace

History::History(storage::Archive& archive, const Feed& feed)
    : archive_(archive),
      feed_(feed),
      blocks_(kFrameCacheBytes, bytes_of),
      draws_(kDrawCacheBytes, bytes_of) {}

std::shared_ptr<const analysis::RecentFrames> History::recent(const StreamRef& ref) const {
  static const auto kNone = std::make_shared<const analysis::RecentFrames>();
  auto frames = feed_.frames(ref.recording.labels.id, analysis::StreamId{ref.stream.id});
  return frames ? frames : kNone;
}

FrameBlock History::block(storage::Database& database, storage::RecordingKey recording,
                          const storage::SummaryRow& summary) {
  const BlockKey key{recording, summary.stream, summary.first_frame, summary.last_frame,
                     summary.last_sequence};
  return blocks_.get(key, [&] {
    analysis::Replay replay(analysis::StreamId{summary.stream},
                            summary_part(database, recording, summary, SummaryPart::kCheckpoint),
                            summary.first_sequence, summary.last_frame);
    SegmentDecoder decoder(SegmentDecoder::Draws::kSkip);
    read_batches(database, recording, summary.first_sequence, summary.last_sequence,
                 storage::Tiers::kFramesAndPasses, [&](const storage::BatchRow& batch) {
                   replay.add(decoder.decode(analysis::CompressedBatch::from(batch)));
                 });
    return replay.finish();
  });
}

FrameNumber History::latest(const StreamRef& ref) {
  const auto live = recent(ref);
  return std::max(live->blocks.empty() ? 0 : live->blocks.back()->back().number,
                  last_summarised_frame(*archive_.reader(), ref.recording.key, ref.stream.id));
}

std::optional<analysis::Gap> History::final_gap(const StreamRef& ref) {
  const storage::FrameTotals& totals = ref.stream.totals;
  if (ref.stream.presented <= totals.last_frame) return std::nullopt;
  const bool overflowed = lost_batches(*archive_.reader(), ref.recording.key) != 0;
  return analysis::Gap{
      analysis::Nanoseconds(totals.end_ns),
      analysis::Nanoseconds(std::max(totals.end_ns, ref.recording.position.duration_ns)),
      totals.last_frame + 1, ref.stream.presented - totals.last_frame,
      overflowed ? analysis::Loss::kSpoolOverflow : analysis::Loss::kUnknown};
}

void History::not_stored(const StreamRef& ref, FrameNumber number) {
  const auto lost_if_in = [&](const analysis::Gap& gap) {
    if (number >= gap.first_frame && number < gap.first_frame + gap.frames) {
      throw NotFound("frame " + std::to_string(number) + " was lost, because " +
                     std::string(explain(gap.loss)));
    }
  };
  const auto live = recent(ref);
  if (const Frame* after = first_from(live->blocks, number)) {
    lost_if_in({{}, {}, after->previous + 1, after->number - after->previous - 1, after->loss});
  }
  const auto database = archive_.reader();
  if (const auto summary = summary_reaching(*database, ref.recording.key, ref.stream.id, number)) {
    const auto overview = analysis::unpack<analysis::Overview>(
        summary_part(*database, ref.recording.key, *summary, SummaryPart::kOverview));
    for (const analysis::Gap& gap : overview.gaps) lost_if_in(gap);
  }
  if (const auto gap = final_gap(ref)) lost_if_in(*gap);
  const FrameNumber last = latest(ref);
  if (last == 0) throw NotFound("the stream has no frames");
  throw NotFound("there is no frame " + std::to_string(number) +
                 ": frames count from 1, and the stream's last is " + std::to_string(last));
}

FrameWindow History::window(const StreamRef& ref, FrameNumber number) {
  if (ref.recording.curation.lost(storage::Detail::kFrames)) {
    throw NotFound("this recording's frames have expired; its summary, plot and statistics remain");
  }
  const storage::RecordingKey key = ref.recording.key;
  FrameWindow window;
  window.recent = recent(ref);
  const std::vector<FrameBlock>& live = window.recent->blocks;
  const auto database = archive_.reader();
  const auto blocks_holding = [&](FrameNumber wanted) -> std::vector<FrameBlock> {
    if (!live.empty() && wanted >= live.front()->front().number &&
        wanted <= live.back()->back().number) {
      return live;
    }
    const auto summary = summary_reaching(*database, key, ref.stream.id, wanted);
    if (!summary || summary->first_frame > wanted) return {};
    return {block(*database, key, *summary)};
  };

  window.blocks = blocks_holding(number);
  const Frame* shown = first_from(window.blocks, number);
  if (!shown || shown->number != number) not_stored(ref, number);
  window.frames = analysis::frames_between(window.blocks, 0, number);

  const Frame* next = first_from(window.blocks, number + 1);
  if (!next) {
    const auto summary = summary_reaching(*database, key, ref.stream.id, number + 1);
    // A summary made during a pause can reach past the feed, with this frame in its middle.
    if (summary) window.next = std::max(summary->first_frame, number + 1);
    if (!summary) next = first_from(live, number + 1);
  }
  if (next) window.next = next->number;

  const analysis::Nanoseconds from =
      (shown->left_out() ? shown->begin() : shown->end) - analysis::kLongestWindow;
  for (std::size_t bytes = 0, steps = 0; bytes < kMaxWindowBytes && steps < kMaxWindowSummaries;
       ++steps) {
    const Frame& first = *window.frames.front();
    if (first.previous == 0 || first.previous_end <= from) break;
    const std::vector<FrameBlock> blocks = blocks_holding(first.previous);
    const auto earlier = analysis::frames_between(blocks, 0, first.previous);
    if (earlier.empty()) break;
    window.frames.insert(window.frames.begin(), earlier.begin(), earlier.end());
    window.blocks.insert(window.blocks.begin(), blocks.begin(), blocks.end());
    for (const FrameBlock& added : blocks) bytes += bytes_of(added);
  }
  return window;
}

DrawBatches History::draws(const StreamRef& ref, const FrameWindow& window) {
  if (ref.recording.curation.lost(storage::Detail::kDraws)) return {};
  std::set<analysis::Sequence> wanted;
  for (const analysis::Pass& pass : window.frame().passes) {
    if (pass.draws.count != 0) wanted.insert(pass.draws.sequence);
    for (const analysis::DrawRows& more : pass.more_draws) {
      if (more.count != 0) wanted.insert(more.sequence);
    }
  }
  const storage::RecordingKey key = ref.recording.key;
  DrawBatches batches;
  for (const analysis::Sequence sequence : wanted) {
    if (const auto found = window.recent->draws.find(sequence);
        found != window.recent->draws.end()) {
      batches.insert(*found);
      continue;
    }
    const auto database = archive_.reader();
    const auto segment = segment_around(*database, key, sequence);
    if (!segment) continue;
    const auto stored = draws_.get({key, segment->first, segment->second}, [&] {
      auto all = std::make_shared<DrawBatches>();
      SegmentDecoder decoder(SegmentDecoder::Draws::kRead);
      read_batches(*database, key, segment->first, segment->second, storage::Tiers::kAll,
                   [&](const storage::BatchRow& batch) {
                     auto draws = decoder.decode(analysis::CompressedBatch::from(batch)).draws;
                     if (draws) all->emplace(batch.sequence, std::move(draws));
                   });
      return all;
    });
    if (const auto found = stored->find(sequence); found != stored->end()) batches.insert(*found);
  }
  return batches;
}

void History::each_piece(const StreamRef& ref, analysis::TimeRange range,
                         const std::function<void(const Piece&)>& visit) {
  using analysis::unpack;
  const storage::RecordingKey key = ref.recording.key;
  const auto live = recent(ref);
  const auto database = archive_.reader();
  FrameNumber summarised = 0;
  database->transaction([&] {
    summarised = last_summarised_frame(*database, key, ref.stream.id);
    read_summaries(*database, key, ref.stream.id, range.from.count(), [&](const auto& summary) {
      if (cancelled_) throw std::runtime_error("the server is shutting down");
      const auto part = [&](SummaryPart which) {
        return summary_part(*database, key, summary, which);
      };
      visit({[&] { return unpack<analysis::Overview>(part(SummaryPart::kOverview)); },
             [&] { return unpack<analysis::FrameColumns>(part(SummaryPart::kColumns)); },
             [&] { return unpack<analysis::Patterns>(part(SummaryPart::kPatterns)); }});
      return summary.end_ns <= range.to.count();
    });
  });
  const auto rest = analysis::frames_between(live->blocks, summarised + 1, kMaxNumber);
  if (rest.empty()) return;
  visit({[&] { return analysis::overview_of(rest); }, [&] { return analysis::columns_of(rest); },
         [&] { return analysis::patterns_of(rest); }});
}

analysis::Plot History::plot(const StreamRef& ref, analysis::TimeRange range, std::size_t buckets) {
  analysis::Plot plot(range, buckets);
  each_piece(ref, range, [&](const Piece& piece) {
    const analysis::Overview overview = piece.overview();
    if (overview.first_end <= range.to && !plot.add_whole(overview)) plot.add(piece.columns());
    for (const analysis::Gap& gap : overview.gaps) plot.add(gap);
  });
  if (const auto gap = final_gap(ref)) plot.add(*gap);
  return plot;
}

analysis::Statistics History::statistics(const StreamRef& ref, analysis::TimeRange range) {
  analysis::Statistics statistics;
  statistics.range = range;
  each_piece(ref, range, [&](const Piece& piece) {
    statistics.add(piece.columns());
    for (const analysis::Gap& gap : piece.overview().gaps) statistics.add(gap);
  });
  if (const auto gap = final_gap(ref)) statistics.add(*gap);
  return statistics;
}

analysis::CommonFrame History::common_frame(const StreamRef& ref) {
  analysis::CommonFrame common;
  each_piece(ref, {}, [&](const Piece& piece) { common.count(piece.patterns()); });
  each_piece(ref, {}, [&](const Piece& piece) { common.measure(piece.patterns()); });
  return common;
}

}  // namespace framescope::live
