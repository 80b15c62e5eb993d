// Groups each stream's tracked frames by segment, and closes a group when no frame can join it.
#include "analysis/progress.h"

#include <algorithm>

#include "analysis/packing.h"

namespace framescope::analysis {
namespace {

/// Draws are kept for the live view until their frames settle. Past these it reads the archive.
constexpr Nanoseconds kDrawLifetime = GpuReadings::kLatest + std::chrono::seconds(1);
constexpr std::size_t kMaxDrawBytes = 64U << 20;
/// Frames plus passes, beyond the open segment's. Past this, too, views read the archive.
constexpr std::size_t kMaxRecentRows = 1U << 19;

}  // namespace

std::vector<const Frame*> frames_between(const std::vector<FrameBlock>& blocks, FrameNumber first,
                                         FrameNumber last) {
  std::vector<const Frame*> frames;
  for (const FrameBlock& block : blocks) {
    if (block->empty() || block->back().number < first || block->front().number > last) continue;
    const bool whole = block->front().number >= first && block->back().number <= last;
    for (const Frame& frame : *block) {
      if (whole || (frame.number >= first && frame.number <= last)) frames.push_back(&frame);
    }
  }
  return frames;
}

Progress::Progress(ResumePoint resume, const std::map<StreamId, std::string>& checkpoints)
    : resume_(resume) {
  for (const auto& item : checkpoints) {
    Stream& stream = streams_[item.first];
    stream.tracker = Tracker::restore(item.second);
    stream.checkpoint = item.second;
  }
}

void Progress::close(StreamId id, Stream& stream, Changes& changes) {
  RecentFrames& recent = stream.recent;
  const std::vector<const Frame*> frames =
      frames_between(recent.blocks, std::exchange(recent.first_open, 0), kMaxNumber);
  const Overview overview = overview_of(frames);
  changes.summaries.push_back({id, recent.open_segment, overview.totals, stream.first_sequence,
                               frames.back()->last_sequence, pack(overview),
                               pack(columns_of(frames)), pack(patterns_of(frames)),
                               std::exchange(stream.checkpoint, stream.tracker.checkpoint())});
  changes.streams[id].checkpoint = stream.checkpoint;

  std::size_t rows = 0;
  auto keep = recent.blocks.end();
  while (keep != recent.blocks.begin() && rows < kMaxRecentRows) {
    for (const Frame& frame : **--keep) rows += 1 + frame.passes.size();
  }
  recent.blocks.erase(recent.blocks.begin(), keep);
}

void Progress::track(std::vector<Frame> frames, Changes& changes) {
  for (auto next = frames.begin(); next != frames.end();) {
    const StreamId id = next->stream;
    Stream& stream = streams_[id];
    RecentFrames& recent = stream.recent;
    // After a restart, the frames that already have a final summary come by again.
    if (next->number <= stream.tracker.totals().last_frame) {
      ++next;
      continue;
    }
    if (recent.first_open != 0 && next->segment > recent.open_segment) close(id, stream, changes);
    if (recent.first_open == 0) {
      recent.first_open = next->number;
      recent.open_segment = next->segment;
      stream.first_sequence = next->first_sequence;
    }
    const auto end = std::find_if(next, frames.end(), [&](const Frame& frame) {
      return frame.stream != id || frame.segment > recent.open_segment;
    });
    std::vector<Frame> block(std::make_move_iterator(next), std::make_move_iterator(end));
    for (Frame& frame : block) {
      stream.tracker.track(frame);
      stream.first_sequence = std::min(stream.first_sequence, frame.first_sequence);
    }
    recent.blocks.push_back(std::make_shared<const std::vector<Frame>>(std::move(block)));
    changes.streams.try_emplace(id);
    next = end;
  }
}

void Progress::keep_draws(const Facts& facts) {
  if (facts.draws) {
    draws_[facts.sequence] = {facts.draws, facts.time};
    draw_bytes_ += facts.draws->bytes();
  }
  // A stream's next frame has no pass from before its newest frame's first batch.
  Sequence wanted = streams_.empty() ? 0 : facts.sequence;
  for (const auto& item : streams_) {
    const auto& blocks = item.second.recent.blocks;
    wanted = std::min(wanted, blocks.empty() ? 0 : blocks.back()->back().first_sequence);
  }
  while (draws_.size() > 1 && (draws_.begin()->first < wanted || draw_bytes_ > kMaxDrawBytes ||
                               draws_.begin()->second.time < facts.time - kDrawLifetime)) {
    draw_bytes_ -= draws_.begin()->second.draws->bytes();
    draws_.erase(draws_.begin());
  }
}

void Progress::publish(Stream& stream, StreamChange& change) {
  RecentFrames& recent = stream.recent;
  const Frame& newest = recent.blocks.back()->back();
  // One block from before the window stays, to show a reader that the window is whole.
  auto keep = recent.blocks.begin();
  while ((*keep)->back().end < newest.end - kLongestWindow &&
         (*(keep + 1))->back().end < newest.end - kLongestWindow &&
         (recent.first_open == 0 || (*keep)->back().number < recent.first_open)) {
    ++keep;
  }
  recent.blocks.erase(recent.blocks.begin(), keep);

  std::erase_if(recent.draws, [&](const auto& item) { return item.first < newest.first_sequence; });
  Sequence last = 0;
  for (const Pass& pass : newest.passes) {
    last = std::max(last, (pass.more_draws.empty() ? pass.draws : pass.more_draws.back()).sequence);
  }
  for (auto at = draws_.lower_bound(newest.first_sequence); at != draws_.end() && at->first <= last;
       ++at) {
    recent.draws[at->first] = at->second.draws;
  }
  change.totals = stream.tracker.totals();
  change.recent = std::make_shared<const RecentFrames>(recent);
}

Changes Progress::add(const Facts& facts) {
  Changes changes;
  if (facts.sequence < resume_.sequence) {
    assembler_.skim(facts);
  } else {
    keep_draws(facts);
    track(assembler_.add(facts), changes);
    Sequence needed = assembler_.needed_from();
    for (auto& item : streams_) {
      Stream& stream = item.second;
      if (stream.recent.first_open == 0) continue;
      if (assembler_.open_segment(item.first) > stream.recent.open_segment) {
        close(item.first, stream, changes);
      } else {
        needed = std::min(needed, stream.first_sequence);
      }
    }
    for (auto& item : changes.streams) publish(streams_[item.first], item.second);
    resume_.sequence = std::max(resume_.sequence, needed);
    resume_.never_presented += assembler_.take_never_presented(resume_.sequence);
  }
  changes.never_presented = resume_.never_presented + assembler_.never_presented();
  changes.resume = resume_;
  return changes;
}

Changes Progress::preview() const {
  Progress ended = *this;
  Changes changes;
  ended.track(ended.assembler_.finish(), changes);
  for (auto& item : ended.streams_) {
    if (item.second.recent.first_open != 0) ended.close(item.first, item.second, changes);
  }
  for (auto& item : changes.streams) {
    item.second = {ended.streams_[item.first].tracker.totals(), nullptr, std::nullopt};
  }
  changes.never_presented = resume_.never_presented + ended.assembler_.never_presented();
  changes.resume = resume_;
  return changes;
}

Replay::Replay(StreamId stream, std::string_view checkpoint, Sequence first_sequence,
               FrameNumber last_frame)
    : stream_(stream),
      first_sequence_(first_sequence),
      last_frame_(last_frame),
      tracker_(Tracker::restore(checkpoint)) {}

void Replay::keep(std::vector<Frame> frames) {
  for (Frame& frame : frames) {
    if (frame.stream != stream_ || frame.number <= tracker_.totals().last_frame ||
        frame.number > last_frame_) {
      continue;
    }
    tracker_.track(frame);
    frames_.push_back(std::move(frame));
  }
}

void Replay::add(const Facts& facts) {
  if (facts.sequence < first_sequence_) {
    assembler_.skim(facts);
  } else {
    keep(assembler_.add(facts));
  }
}

FrameBlock Replay::finish() {
  keep(assembler_.finish());
  frames_.shrink_to_fit();
  return std::make_shared<const std::vector<Frame>>(std::move(frames_));
}

}  // namespace framescope::analysis
