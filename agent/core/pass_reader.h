// Reads one finished pass from a ring into facts: its draws, counts, reads and debug groups.
#pragma once

#include <array>

#include "core/facts.h"
#include "core/ring.h"

namespace framescope::core {

class PassReader {
 public:
  /// `facts` must have room. Returns how many draws did not fit, which are counted all the same.
  static std::uint64_t read(const Ring& ring, std::uint64_t position, std::uint32_t context,
                            Facts& facts, Tallies& tallies);

 private:
  PassReader(const PassRecord& record, std::uint32_t context, Facts& facts, Tallies& tallies);

  void take(const GroupRecord& group);
  void take(const ReadsRecord& reads);
  void take(const DrawRecord& record);
  void note_reads(std::span<const framescope_target_id> targets);
  void drop_repeated_reads();
  void finish();

  Facts& facts_;
  Tallies& tallies_;
  PassFact pass_;
  std::size_t first_draw_;
  std::size_t first_read_;
  std::uint64_t draws_shed_ = 0;

  std::span<const framescope_name_id> groups_at_begin_;
  std::array<framescope_name_id, FRAMESCOPE_MAX_DEPTH> groups_{};
  /// How many of `groups_` are still those that the pass began in.
  std::uint8_t groups_unchanged_;

  std::span<const framescope_target_id> reads_;
  bool reads_noted_ = true;
  /// Filters out most repeated reads before they are sorted.
  std::array<framescope_target_id, 64> recent_reads_{};
};

}  // namespace framescope::core
