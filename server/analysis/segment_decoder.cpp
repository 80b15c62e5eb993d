// Keeps one zstd stream for each tier, and holds inflation to the stated sizes and the limits.
#include "analysis/segment_decoder.h"

#include <zstd.h>

#include "schema/protocol.h"

namespace framescope::analysis {

void SegmentDecoder::Free::operator()(ZSTD_DCtx_s* context) const { ZSTD_freeDCtx(context); }

std::vector<std::uint8_t> SegmentDecoder::inflate(Inflater& inflater, const CompressedTier& tier,
                                                  const std::string& name) {
  if (tier.size > wire::kMaxTierBytes) {
    throw Malformed("the " + name + " tier inflates to more than " +
                    std::to_string(wire::kMaxTierBytes) + " bytes");
  }
  inflated_ += tier.size;
  if (inflated_ > wire::kMaxSegmentBytes) {
    throw Malformed("a segment inflates to more than " + std::to_string(wire::kMaxSegmentBytes) +
                    " bytes");
  }
  if (!inflater) {
    inflater.reset(ZSTD_createDCtx());
    if (!inflater) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(inflater.get(), ZSTD_d_windowLogMax, wire::kMaxWindowLog);
  }

  // The spare byte shows a tier that is longer than it says.
  std::vector<std::uint8_t> bytes(tier.size + 1);
  ZSTD_inBuffer in{tier.bytes.data(), tier.bytes.size(), 0};
  ZSTD_outBuffer out{bytes.data(), bytes.size(), 0};
  while (in.pos < in.size && out.pos < out.size) {
    const std::size_t result = ZSTD_decompressStream(inflater.get(), &out, &in);
    if (ZSTD_isError(result) != 0) {
      throw Malformed("the " + name + " tier does not inflate: " + ZSTD_getErrorName(result));
    }
  }
  if (out.pos != tier.size) {
    throw Malformed("the " + name + " tier does not inflate to its stated " +
                    std::to_string(tier.size) + " bytes");
  }
  bytes.pop_back();
  return bytes;
}

Facts SegmentDecoder::decode(const CompressedBatch& batch) {
  if (batch.segment != segment_) {
    segment_ = batch.segment;
    inflated_ = 0;
    reader_ = {};
    for (Inflater& inflater : inflaters_) {
      if (inflater) ZSTD_DCtx_reset(inflater.get(), ZSTD_reset_session_only);
    }
  }
  Facts facts;
  facts.sequence = batch.sequence;
  facts.segment = batch.segment;
  facts.time = checked_time(batch.time_ns, "Batch.time");

  const auto present = [](const CompressedTier& tier) {
    return tier.size != 0 || !tier.bytes.empty();
  };
  if (present(batch.frames)) {
    reader_.read_frames(inflate(inflaters_[0], batch.frames, "frame"), facts);
  }
  if (present(batch.passes)) {
    reader_.read_passes(inflate(inflaters_[1], batch.passes, "pass"), facts);
  }
  if (draws_ == Draws::kSkip) return facts;

  if (present(batch.draws)) reader_.read_draws(inflate(inflaters_[2], batch.draws, "draw"), facts);
  const DrawRows last = facts.passes.empty() ? DrawRows{} : facts.passes.back().draws;
  if (last.first + last.count > (facts.draws ? facts.draws->rows() : 0)) {
    throw Malformed("Passes.draw_rows is more than the batch's draws");
  }
  return facts;
}

}  // namespace framescope::analysis
