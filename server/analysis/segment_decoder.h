// Inflates and reads a segment's batches, in order.
#pragma once

#include "analysis/tier_reader.h"

struct ZSTD_DCtx_s;

namespace framescope::analysis {

struct CompressedTier {
  std::string_view bytes;
  /// Inflated.
  std::size_t size = 0;
};

struct CompressedBatch {
  Sequence sequence = 0;
  SegmentNumber segment = 0;
  std::int64_t time_ns = 0;
  CompressedTier frames;
  CompressedTier passes;
  CompressedTier draws;

  /// From any row with the same members, such as the archive's.
  static CompressedBatch from(const auto& row) {
    const auto tier = [](const auto& stored) {
      return CompressedTier{stored.bytes, static_cast<std::size_t>(stored.size)};
    };
    return {row.sequence,     static_cast<SegmentNumber>(row.segment),
            row.time_ns,      tier(row.frames),
            tier(row.passes), tier(row.draws)};
  }
};

/// Starts afresh whenever the segment changes. After Malformed it is of no use in that segment.
class SegmentDecoder {
 public:
  enum class Draws { kSkip, kRead };
  explicit SegmentDecoder(Draws draws) : draws_(draws) {}

  /// Throws Malformed.
  Facts decode(const CompressedBatch& batch);

 private:
  struct Free {
    void operator()(ZSTD_DCtx_s* context) const;
  };
  using Inflater = std::unique_ptr<ZSTD_DCtx_s, Free>;

  std::vector<std::uint8_t> inflate(Inflater& inflater, const CompressedTier& tier,
                                    const std::string& name);

  Draws draws_;
  SegmentNumber segment_ = 0;
  std::size_t inflated_ = 0;
  std::array<Inflater, 3> inflaters_;
  TierReader reader_;
};

}  // namespace framescope::analysis
