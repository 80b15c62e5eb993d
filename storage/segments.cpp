// The SQL for batches and summaries.
#include "storage/segments.h"

#include "schema/protocol.h"
#include "storage/access.h"
#include "storage/hasher.h"

#define SELECT_SUMMARIES                                                                   \
  "SELECT stream, segment, first_frame, last_frame, end_ns, first_sequence, last_sequence" \
  " FROM summaries WHERE recording = ? AND stream = ? "
#define OF_SUMMARY " FROM summaries WHERE recording = ? AND stream = ? AND segment = ?"

namespace framescope::storage {
namespace {

SummaryRow summary_from(Row& row) {
  return {static_cast<std::uint32_t>(row.integer()),
          row.integer(),
          row.integer(),
          row.integer(),
          row.integer(),
          row.integer(),
          row.integer()};
}

}  // namespace

void add_batch(Database& database, RecordingKey recording, const BatchRow& batch) {
  database.run("INSERT INTO frame_tier VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
               {recording, batch.sequence, batch.segment, batch.index, batch.time_ns,
                batch.frames.size, Blob{batch.frames.bytes}, checksum_of(batch.frames.bytes)});
  if (!batch.passes.bytes.empty()) {
    database.run("INSERT INTO pass_tier VALUES (?, ?, ?, ?, ?)",
                 {recording, batch.sequence, batch.passes.size, Blob{batch.passes.bytes},
                  checksum_of(batch.passes.bytes)});
  }
  if (!batch.draws.bytes.empty()) {
    database.run("INSERT INTO draw_tier VALUES (?, ?, ?, ?, ?)",
                 {recording, batch.sequence, batch.draws.size, Blob{batch.draws.bytes},
                  checksum_of(batch.draws.bytes)});
  }
  database.run(
      "UPDATE recordings SET frame_bytes = frame_bytes + ?, draw_bytes = draw_bytes + ?,"
      " heard_unix_ns = ? WHERE key = ?",
      {batch.frames.bytes.size() + batch.passes.bytes.size(), batch.draws.bytes.size(),
       unix_now_ns(), recording});
}

void set_gap(Database& database, RecordingKey recording, std::int64_t first_sequence,
             std::int64_t last_sequence) {
  database.run("INSERT OR REPLACE INTO gaps VALUES (?, ?, ?)",
               {recording, first_sequence, last_sequence});
}

void set_summary(Database& database, RecordingKey recording, const SummaryRow& summary,
                 const SummaryParts& parts) {
  const std::size_t bytes = parts.overview.size() + parts.patterns.size() +
                            parts.checkpoint.size() + parts.columns.size();
  database.run(
      "UPDATE recordings SET summary_bytes = summary_bytes + ?4 - (SELECT coalesce(sum("
      "  length(overview) + length(patterns) + length(checkpoint) + length(columns)), 0)"
      "  FROM summaries WHERE recording = ?1 AND stream = ?2 AND segment = ?3) WHERE key = ?1",
      {recording, summary.stream, summary.segment, bytes});
  database.run("INSERT OR REPLACE INTO summaries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               {recording, summary.stream, summary.segment, summary.first_frame, summary.last_frame,
                summary.end_ns, summary.first_sequence, summary.last_sequence, Blob{parts.overview},
                Blob{parts.patterns}, Blob{parts.checkpoint}, Blob{parts.columns}});
}

void set_checkpoint(Database& database, RecordingKey recording, std::uint32_t stream,
                    std::string_view bytes) {
  database.run("INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?)",
               {recording, stream, Blob{bytes}});
}

std::optional<std::pair<std::int64_t, std::int64_t>> segment_around(Database& database,
                                                                    RecordingKey recording,
                                                                    std::int64_t sequence) {
  std::optional<std::pair<std::int64_t, std::int64_t>> range;
  database.run(
      "SELECT sequence - place, (SELECT max(sequence) FROM frame_tier WHERE recording = ?1"
      "  AND sequence BETWEEN ?2 AND ?2 + ?3 AND segment = here.segment)"
      " FROM frame_tier AS here WHERE recording = ?1 AND sequence = ?2",
      {recording, sequence, wire::kMaxBatchesInSegment}, [&](Row& row) {
        range = std::pair{row.integer(), row.integer()};
      });
  return range;
}

void read_batches(Database& database, RecordingKey recording, std::int64_t first, std::int64_t last,
                  Tiers tiers, const std::function<void(const BatchRow&)>& visit) {
  first -= database.integer("SELECT place FROM frame_tier WHERE recording = ? AND sequence = ?",
                            {recording, first});
  database.run(
      "SELECT f.sequence, segment, place, time_ns, f.bytes, f.size, p.bytes, p.size, d.bytes,"
      " d.size FROM frame_tier AS f"
      " LEFT JOIN pass_tier AS p ON p.recording = f.recording AND p.sequence = f.sequence"
      " LEFT JOIN draw_tier AS d ON ?4 AND d.recording = f.recording AND d.sequence = f.sequence"
      " WHERE f.recording = ?1 AND f.sequence BETWEEN ?2 AND ?3 ORDER BY f.sequence",
      {recording, first, last, tiers == Tiers::kAll}, [&](Row& row) {
        visit({row.integer(), row.integer(), row.integer(), row.integer(),
               Tier{row.bytes(), row.integer()}, Tier{row.bytes(), row.integer()},
               Tier{row.bytes(), row.integer()}});
      });
}

std::int64_t lost_batches(Database& database, RecordingKey recording) {
  return database.integer(
      "SELECT sum(last_sequence - first_sequence + 1) FROM gaps WHERE recording = ?", {recording});
}

std::map<std::uint32_t, std::string> checkpoints_of(Database& database, RecordingKey recording) {
  std::map<std::uint32_t, std::string> checkpoints;
  database.run("SELECT stream, bytes FROM checkpoints WHERE recording = ?", {recording},
               [&](Row& row) {
                 checkpoints.insert({static_cast<std::uint32_t>(row.integer()), row.text()});
               });
  return checkpoints;
}

std::optional<SummaryRow> summary_reaching(Database& database, RecordingKey recording,
                                           std::uint32_t stream, std::int64_t frame) {
  std::optional<SummaryRow> summary;
  database.run(SELECT_SUMMARIES "AND last_frame >= ? ORDER BY last_frame LIMIT 1",
               {recording, stream, frame}, [&](Row& row) { summary = summary_from(row); });
  return summary;
}

std::int64_t last_summarised_frame(Database& database, RecordingKey recording,
                                   std::uint32_t stream) {
  return database.integer(
      "SELECT max(last_frame) FROM summaries WHERE recording = ? AND stream = ?",
      {recording, stream});
}

void read_summaries(Database& database, RecordingKey recording, std::uint32_t stream,
                    std::int64_t from_ns, const std::function<bool(const SummaryRow&)>& visit) {
  // A page at a time, so that a narrow range does not read to the recording's end.
  constexpr std::size_t kPage = 64;
  std::vector<SummaryRow> page;
  std::int64_t after_frame = 0;
  do {
    page.clear();
    database.run(SELECT_SUMMARIES
                 "AND (end_ns, last_frame) > (?, ?) ORDER BY end_ns, last_frame LIMIT ?",
                 {recording, stream, from_ns, after_frame, kPage},
                 [&](Row& row) { page.push_back(summary_from(row)); });
    for (const SummaryRow& summary : page) {
      if (!visit(summary)) return;
      from_ns = summary.end_ns;
      after_frame = summary.last_frame;
    }
  } while (page.size() == kPage);
}

std::string summary_part(Database& database, RecordingKey recording, const SummaryRow& summary,
                         SummaryPart part) {
  constexpr const char* kSelect[] = {"SELECT overview" OF_SUMMARY, "SELECT patterns" OF_SUMMARY,
                                     "SELECT checkpoint" OF_SUMMARY, "SELECT columns" OF_SUMMARY};
  std::string bytes;
  database.run(kSelect[static_cast<std::size_t>(part)],
               {recording, summary.stream, summary.segment}, [&](Row& row) { bytes = row.text(); });
  return bytes;
}

}  // namespace framescope::storage
