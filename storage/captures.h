// Stored captures: a row for each, and the blobs that its frame uses.
#pragma once

#include "storage/blobs.h"

namespace framescope::storage {

struct CaptureRow {
  std::string id;
  /// An imported capture's recording may not be in this archive.
  std::optional<std::string> recording;
  /// ISO 8601, UTC, so it sorts as text.
  std::string taken;
  /// A wire::When; -1 if it was imported.
  std::int64_t when = -1;
  /// The hash of its Frame.
  std::string frame;
  /// A FlatBuffer of the Capture without its frame. Packing it is the caller's business.
  std::string header;
  std::int64_t passes = 0;
  std::int64_t draws = 0;
  std::int64_t pictured_draws = 0;
  std::int64_t bytes = 0;
};

/// Returns when the capture is on disk; false, having changed nothing, if its id is taken. Throws
/// BadBlob unless the store has every one of `blobs`, which are those that its frame names.
bool add_capture(Archive& archive, const CaptureRow& capture, const std::vector<BlobId>& blobs);

std::optional<CaptureRow> find_capture(Database& database, std::string_view id);
/// Newest first.
std::vector<CaptureRow> list_captures(Database& database,
                                      const std::optional<std::string>& recording,
                                      std::int64_t limit, std::int64_t offset);
/// Oldest first.
std::vector<std::string> capture_ids_of(Database& database, std::string_view recording);

void set_budget(Database& database, std::string_view device, std::uint64_t bytes);
/// 0 if none was ever asked for.
std::uint64_t budget_of(Database& database, std::string_view device);

}  // namespace framescope::storage
