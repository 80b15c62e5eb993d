// Takes one recording's batches from one connection: orders, analyses, stores and acknowledges
// them.
#pragma once

#include <atomic>

#include "analysis/segment_decoder.h"
#include "ingest/link.h"
#include "storage/archive.h"

namespace framescope::ingest {

/// For one thread at a time. Its functions throw analysis::Malformed, having stored nothing of the
/// batch, or storage::StorageError; after either, only `summarise` may be called.
class Recorder {
 public:
  static constexpr std::size_t kMaxProperties = 256;
  /// Of each severity, for the plot, and of regions. Frames show all of theirs.
  static constexpr std::size_t kMaxEventsInSegment = 200;

  /// `recording` must be as it is on disk, with no write to it queued. `link` may be null.
  Recorder(storage::Archive& archive, Observer& observer, storage::RecordingRow recording,
           std::shared_ptr<Link> link);

  /// `batch` refers to the bytes of `message`.
  void add(const BatchMessage& batch, std::shared_ptr<const std::string> message);
  void end(const std::string& how);
  /// Stores summaries of the frames that have none yet, as they stand. Recording can go on.
  void summarise();
  [[nodiscard]] bool ended() const { return recording_.ended(); }

 private:
  struct Write;
  struct Analysis {
    analysis::SegmentDecoder decoder{analysis::SegmentDecoder::Draws::kRead};
    analysis::Progress progress;
    std::map<std::string, std::string> properties;
    std::array<std::size_t, 3> events_in_segment{};
    std::size_t regions_in_segment = 0;
  };

  Analysis& analysis();
  [[nodiscard]] bool can_inflate(const storage::BatchRow& batch) const;
  void analyse(const storage::BatchRow& batch, Write& write);
  void note(analysis::Changes changes, Write& write);
  void summarise(Write& write);
  void submit(Write write);

  storage::Archive& archive_;
  Observer& observer_;
  /// As it will be once the queued writes are done.
  storage::RecordingRow recording_;
  std::shared_ptr<Link> link_;
  /// Rebuilt from the archive when first needed, which for a repeated import is never.
  std::unique_ptr<Analysis> analysis_;
  /// Set when a write fails. The writes queued behind it are dropped, or they would leave a hole.
  std::shared_ptr<std::atomic<bool>> failed_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace framescope::ingest
