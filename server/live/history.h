// A stream's frames, wherever they are: the newest in the feed, and the rest in the archive.
#pragma once

#include <atomic>

#include "analysis/statistics.h"
#include "live/cache.h"
#include "live/feed.h"
#include "storage/archive.h"
#include "storage/segments.h"

namespace framescope::live {

/// The message says what is missing, and why if that is known.
class NotFound : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct StreamRef {
  storage::RecordingRow recording;
  storage::StreamRow stream;
};

/// A frame, and those of the analysis::kLongestWindow before it.
struct FrameWindow {
  std::vector<const analysis::Frame*> frames;
  std::optional<analysis::FrameNumber> next;
  // What keeps the frames alive.
  std::vector<analysis::FrameBlock> blocks;
  std::shared_ptr<const analysis::RecentFrames> recent;

  [[nodiscard]] const analysis::Frame& frame() const { return *frames.back(); }
};

using DrawBatches = std::map<analysis::Sequence, std::shared_ptr<const analysis::DrawBatch>>;

/// Safe from any thread. Its functions read the disk and may be slow.
class History {
 public:
  static constexpr std::size_t kFrameCacheBytes = 256U << 20;
  static constexpr std::size_t kDrawCacheBytes = 128U << 20;

  History(storage::Archive& archive, const Feed& feed);

  /// 0 if the stream has no frame yet.
  analysis::FrameNumber latest(const StreamRef& ref);
  /// Throws NotFound for a frame that was lost or never existed.
  FrameWindow window(const StreamRef& ref, analysis::FrameNumber number);
  /// The batches that hold the draws of the window's frame.
  DrawBatches draws(const StreamRef& ref, const FrameWindow& window);

  analysis::Plot plot(const StreamRef& ref, analysis::TimeRange range, std::size_t buckets);
  analysis::Statistics statistics(const StreamRef& ref, analysis::TimeRange range);
  analysis::CommonFrame common_frame(const StreamRef& ref);

  /// Makes long queries throw from now on, so that shutting down need not wait for them.
  void cancel() { cancelled_ = true; }

 private:
  /// A stream's frames in one segment, read lazily.
  struct Piece {
    std::function<analysis::Overview()> overview;
    std::function<analysis::FrameColumns()> columns;
    std::function<analysis::Patterns()> patterns;
  };
  using BlockKey = std::tuple<storage::RecordingKey, std::uint32_t, analysis::FrameNumber,
                              analysis::FrameNumber, analysis::Sequence>;
  using DrawKey = std::tuple<storage::RecordingKey, analysis::Sequence, analysis::Sequence>;

  [[nodiscard]] std::shared_ptr<const analysis::RecentFrames> recent(const StreamRef& ref) const;
  analysis::FrameBlock block(storage::Database& database, storage::RecordingKey recording,
                             const storage::SummaryRow& summary);
  void each_piece(const StreamRef& ref, analysis::TimeRange range,
                  const std::function<void(const Piece&)>& visit);
  std::optional<analysis::Gap> final_gap(const StreamRef& ref);
  [[noreturn]] void not_stored(const StreamRef& ref, analysis::FrameNumber number);

  storage::Archive& archive_;
  const Feed& feed_;
  Cache<BlockKey, analysis::FrameBlock> blocks_;
  Cache<DrawKey, std::shared_ptr<const DrawBatches>> draws_;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace framescope::live
