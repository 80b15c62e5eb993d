// Cost maps that viewers have saved with a capture. They go when it goes, and never change it.
#pragma once

#include <vector>

#include "storage/database.h"

namespace framescope::storage {

struct CostMapRow {
  /// Never used twice.
  std::int64_t key = 0;
  /// A CaptureRow's key.
  std::int64_t capture = 0;
  /// An index into the frame's draws.
  std::int64_t step = 0;
  std::string author;
  std::string author_name;
  std::int64_t unix_ns = 0;
  /// Packing it is the caller's business.
  std::string map;
};

inline constexpr std::int64_t kMaxCostMapsOfStep = 16;
inline constexpr std::int64_t kMaxCostMapsOfCapture = 256;

enum class CostMapAdded { kYes, kCaptureGone, kStepFull, kCaptureFull };

/// Sets the row's key.
CostMapAdded add_cost_map(Database& database, CostMapRow& row);
/// Oldest first.
std::vector<CostMapRow> cost_maps_of(Database& database, std::int64_t capture,
                                     std::optional<std::int64_t> step);
std::optional<CostMapRow> find_cost_map(Database& database, std::int64_t capture, std::int64_t key);
/// False if it had gone already.
bool remove_cost_map(Database& database, std::int64_t key);

}  // namespace framescope::storage
