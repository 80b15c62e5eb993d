// Turns the inflated tiers of one segment's batches into facts, trusting none of their bytes.
#pragma once

#include <span>

#include "analysis/draws.h"
#include "analysis/facts.h"

namespace framescope::analysis {

inline constexpr std::size_t kMaxPresentsInSegment = 1U << 20;
/// Of any other table in the frame and pass tiers.
inline constexpr std::size_t kMaxRowsInSegment = 4U << 20;
/// Names, targets, streams, contexts, threads, codes, properties, statuses and events together. It
/// is also the limit of each of marks, stack samples, vsyncs and budget lines.
inline constexpr std::size_t kMaxRecordsInSegment = 1U << 20;
inline constexpr std::size_t kMaxParametersInMark = 64;
/// Over all stack samples.
inline constexpr std::size_t kMaxCallsInSegment = 16U << 20;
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

  // In tier_reader_timeline.cpp.
  void read_timeline(const wire::FrameTier& tier, TimelineFacts& facts);
  void read_timeline(const wire::PassTier& tier, TimelineFacts& facts);
  void read_submits(const wire::Submits& table, TimelineFacts& facts);
  void read_packet_times(const wire::PacketTimes& table, TimelineFacts& facts);
  void read_vsyncs(const wire::Vsyncs& table, TimelineFacts& facts);
  void read_budgets(const wire::Budgets& table, TimelineFacts& facts);
  void read_mark(const wire::Mark& mark, TimelineFacts& facts);
  void read_switches(const wire::Switches& table, TimelineFacts& facts);
  void read_thread_times(const wire::ThreadTimes& table, TimelineFacts& facts);
  void read_core_times(const wire::CoreTimes& table, TimelineFacts& facts);
  void read_samples(const wire::Samples& table, TimelineFacts& facts);

  Allowance presents_{kMaxPresentsInSegment, "presents"};
  Allowance tallies_{kMaxPresentsInSegment * 2, "rows of tallies"};
  Allowance timings_{kMaxRowsInSegment, "timings"};
  Allowance counters_{kMaxRowsInSegment, "counter values"};
  Allowance passes_{kMaxRowsInSegment, "passes"};
  Allowance spans_{kMaxRowsInSegment, "spans"};
  Allowance deletions_{kMaxRowsInSegment, "deletions"};
  Allowance accesses_{kMaxRowsInSegment, "accesses of targets"};
  Allowance records_{kMaxRecordsInSegment, "definitions, statuses and events"};
  Allowance text_{kMaxTextInSegment, "bytes of text"};
  Allowance submits_{kMaxRowsInSegment, "submits"};
  Allowance waits_{kMaxRowsInSegment, "waits of packets"};
  Allowance packet_times_{kMaxRowsInSegment, "times of packets"};
  Allowance clock_samples_{kMaxRowsInSegment, "clock samples"};
  Allowance vsyncs_{kMaxRecordsInSegment, "vsyncs"};
  Allowance budgets_{kMaxRecordsInSegment, "budget lines"};
  Allowance marks_{kMaxRecordsInSegment, "marks"};
  Allowance parameters_{kMaxRowsInSegment, "parameters of marks"};
  Allowance switches_{kMaxRowsInSegment, "context switches"};
  Allowance scheduler_times_{kMaxRowsInSegment, "scheduler counters"};
  Allowance samples_{kMaxRecordsInSegment, "stack samples"};
  Allowance calls_{kMaxCallsInSegment, "calls in stack samples"};

  Names names_;
  Codes codes_;
  std::unordered_map<std::string, std::shared_ptr<const PassForm>> forms_;
  std::string form_key_;
  std::shared_ptr<const Tallies> last_tallies_;
};

}  // namespace framescope::analysis
