// The analysis of a recording that is still arriving: batches in; summaries to store and frames to
// watch out.
#pragma once

#include "analysis/assembler.h"
#include "analysis/draws.h"
#include "analysis/summary.h"

namespace framescope::analysis {

/// A stream's frames whose presents are in one segment, packed for the archive.
struct PackedSummary {
  StreamId stream{};
  SegmentNumber segment = 0;
  StreamTotals totals;
  /// The batches that make these frames.
  Sequence first_sequence = 0;
  Sequence last_sequence = 0;
  std::string overview;
  std::string columns;
  std::string patterns;
  /// The Tracker just before the first frame.
  std::string checkpoint;
};

/// A stream's latest frames. Never changed once made, so any thread may read it.
struct RecentFrames {
  /// At least kLongestWindow of them, where the stream has that many in memory.
  std::vector<FrameBlock> blocks;
  /// The frames from this one on are in `open_segment`, and have no final summary yet; 0 if none.
  FrameNumber first_open = 0;
  SegmentNumber open_segment = 0;
  /// The newest frame's draws.
  std::map<Sequence, std::shared_ptr<const DrawBatch>> draws;
};

struct StreamChange {
  StreamTotals totals;
  std::shared_ptr<const RecentFrames> recent;
  /// The Tracker after its last final summary, if one was just made.
  std::optional<std::string> checkpoint;
};

/// With each stream's latest checkpoint, this is where analysis can start again.
struct ResumePoint {
  Sequence sequence = 0;
  /// Of the passes before that batch.
  std::int64_t never_presented = 0;
};

struct Changes {
  std::vector<PackedSummary> summaries;
  std::map<StreamId, StreamChange> streams;
  std::int64_t never_presented = 0;
  ResumePoint resume;
};

class Progress {
 public:
  /// Carries on from `resume`: add the stored batches again from the start of its segment.
  explicit Progress(ResumePoint resume = {},
                    const std::map<StreamId, std::string>& checkpoints = {});

  Changes add(const Facts& facts);
  /// The summaries and totals as they would be if no batch followed. If one does, they are
  /// replaced.
  [[nodiscard]] Changes preview() const;

 private:
  struct Stream {
    Tracker tracker;
    /// The tracker before the open frames.
    std::string checkpoint;
    RecentFrames recent;
    Sequence first_sequence = 0;
  };

  void track(std::vector<Frame> frames, Changes& changes);
  void close(StreamId id, Stream& stream, Changes& changes);
  void keep_draws(const Facts& facts);
  void publish(Stream& stream, StreamChange& change);

  Assembler assembler_;
  std::map<StreamId, Stream> streams_;
  ResumePoint resume_;

  struct KeptDraws {
    std::shared_ptr<const DrawBatch> draws;
    Nanoseconds time{};
  };
  std::map<Sequence, KeptDraws> draws_;
  std::size_t draw_bytes_ = 0;
};

/// Makes the frames of one stored summary again, just as they were made live.
class Replay {
 public:
  Replay(StreamId stream, std::string_view checkpoint, Sequence first_sequence,
         FrameNumber last_frame);

  /// Takes the batches from the start of the first one's segment to the summary's last.
  void add(const Facts& facts);
  FrameBlock finish();

 private:
  void keep(std::vector<Frame> frames);

  StreamId stream_;
  Sequence first_sequence_;
  FrameNumber last_frame_;
  Assembler assembler_;
  Tracker tracker_;
  std::vector<Frame> frames_;
};

/// The frames of `blocks` numbered from `first` to `last`.
std::vector<const Frame*> frames_between(const std::vector<FrameBlock>& blocks, FrameNumber first,
                                         FrameNumber last);

}  // namespace framescope::analysis
