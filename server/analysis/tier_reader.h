// Turns the inflated tiers of one segment's batches into facts, trusting none of their bytes.
#pragma once

#include <span>

#include "analysis/draws.h"
#include "analysis/facts.h"

namespace framescope::analysis {

inline constexpr std::size_t kMaxPresentsInSegment = 1U << 20;
/// Of any other table in the frame and pass tiers.
inline constexpr std::size_t kMaxRowsInSegment = 4U << 20;
/// Names, targets, streams, contexts, properties, timer statuses and events together.
inline constexpr std::size_t kMaxRecordsInSegment = 1U << 20;
inline constexpr std::size_t kMaxTextInSegment = 128U << 20;

/// Each function adds to `facts`, or throws Malformed.
class TierReader {
 public:
  void read_frames(std::span<const std::uint8_t> tier, Facts& facts);
  void read_passes(std::span<const std::uint8_t> tier, Facts& facts);
  void read_draws(std::vector<std::uint8_t> tier, Facts& facts);

 private:
  /// What a segment may still hold of something.
  struct Allowance {
    std::size_t limit;
    const char* what;
    std::size_t used = 0;

    std::size_t take(std::size_t amount);
  };

  std::string text(const flatbuffers::String* string);
  Text shared_text(const flatbuffers::String* string);
  void read_definitions(const wire::Definitions* definitions, Facts& facts);
  void read_records(const wire::FrameTier& tier, Facts& facts);
  std::vector<TalliesRow> read_tallies(const wire::Tallies& table);
  void read_presents(const wire::Presents& table, std::vector<TalliesRow>& tallies, Facts& facts);
  void read_timings(const wire::Timings& table, Facts& facts);
  void read_counters(const wire::Counters& table, Facts& facts);
  void read_pass_rows(const wire::Passes& table, Facts& facts);
  void read_spans(const wire::Spans& table, Facts& facts);
  std::shared_ptr<const PassForm> intern(const PassForm& form);

  Allowance presents_{kMaxPresentsInSegment, "presents"};
  Allowance tallies_{kMaxPresentsInSegment * 2, "rows of tallies"};
  Allowance timings_{kMaxRowsInSegment, "timings"};
  Allowance counters_{kMaxRowsInSegment, "counter values"};
  Allowance passes_{kMaxRowsInSegment, "passes"};
  Allowance spans_{kMaxRowsInSegment, "spans"};
  Allowance deletions_{kMaxRowsInSegment, "deletions"};
  Allowance records_{kMaxRecordsInSegment, "definitions, statuses and events"};
  Allowance text_{kMaxTextInSegment, "bytes of text"};

  Names names_;
  Codes codes_;
  std::unordered_map<std::string, std::shared_ptr<const PassForm>> forms_;
  std::string form_key_;
  std::shared_ptr<const Tallies> last_tallies_;
};

}  // namespace framescope::analysis
