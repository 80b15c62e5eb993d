// A recording's batches, as the agent compressed them, and the summaries derived from them.
#pragma once

#include "storage/catalog.h"

namespace framescope::storage {

struct Tier {
  /// Empty when the tier had nothing to say.
  std::string_view bytes;
  /// Inflated.
  std::int64_t size = 0;
};

struct BatchRow {
  std::int64_t sequence = 0;
  std::int64_t segment = 0;
  std::int64_t index = 0;
  std::int64_t time_ns = 0;
  Tier frames;
  Tier passes;
  Tier draws;
};

/// A stream's frames in one segment. The four packed parts are analysis's business.
struct SummaryRow {
  std::uint32_t stream = 0;
  std::int64_t segment = 0;
  std::int64_t first_frame = 0;
  std::int64_t last_frame = 0;
  std::int64_t end_ns = 0;
  std::int64_t first_sequence = 0;
  std::int64_t last_sequence = 0;
};

struct SummaryParts {
  std::string_view overview;
  std::string_view patterns;
  std::string_view checkpoint;
  std::string_view columns;
};

enum class SummaryPart { kOverview, kPatterns, kCheckpoint, kColumns };
enum class Tiers { kFramesAndPasses, kAll };

void add_batch(Database& database, RecordingKey recording, const BatchRow& batch);
/// Records that these batches will never be stored. A gap with the same start is extended.
void set_gap(Database& database, RecordingKey recording, std::int64_t first_sequence,
             std::int64_t last_sequence);
/// Replaces any summary of the same stream and segment.
void set_summary(Database& database, RecordingKey recording, const SummaryRow& summary,
                 const SummaryParts& parts);
void set_checkpoint(Database& database, RecordingKey recording, std::uint32_t stream,
                    std::string_view bytes);

/// The first and last stored batch of the segment that holds `sequence`, if that is stored.
std::optional<std::pair<std::int64_t, std::int64_t>> segment_around(Database& database,
                                                                    RecordingKey recording,
                                                                    std::int64_t sequence);
/// Visits the batches up to `last`, from the start of the segment that holds `first`: a batch
/// cannot be inflated without those before it.
void read_batches(Database& database, RecordingKey recording, std::int64_t first, std::int64_t last,
                  Tiers tiers, const std::function<void(const BatchRow&)>& visit);
std::int64_t lost_batches(Database& database, RecordingKey recording);
std::map<std::uint32_t, std::string> checkpoints_of(Database& database, RecordingKey recording);

/// The first summary whose frames reach `frame`.
std::optional<SummaryRow> summary_reaching(Database& database, RecordingKey recording,
                                           std::uint32_t stream, std::int64_t frame);
/// 0 when the stream has no summary.
std::int64_t last_summarised_frame(Database& database, RecordingKey recording,
                                   std::uint32_t stream);
/// In order, those that end at or after `from_ns`, until `visit` returns false.
void read_summaries(Database& database, RecordingKey recording, std::uint32_t stream,
                    std::int64_t from_ns, const std::function<bool(const SummaryRow&)>& visit);
std::string summary_part(Database& database, RecordingKey recording, const SummaryRow& summary,
                         SummaryPart part);

}  // namespace framescope::storage
