// Stored captures: a row for each, and the blobs that its frame uses.
#pragma once

#include "storage/blobs.h"

namespace framescope::capture {
struct Capture;
}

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
  /// As in its header; empty if that names none.
  std::string app = {};
  std::optional<std::string> branch = {};
  std::optional<std::string> build = {};
  std::optional<std::string> device = {};

  // `add_capture` ignores the rest.
  /// Never used twice, as an id can be once its capture is deleted. Key caches by it.
  std::int64_t key = 0;
  bool pinned = false;
  /// When it, or else its recording, went to the trash; or 0.
  std::int64_t trashed_unix_ns = 0;
};

/// Sets the four labels.
void set_labels(CaptureRow& row, const capture::Capture& header);

struct CaptureFilter {
  std::optional<std::string> recording = {};
  /// Negative is no limit.
  std::int64_t limit = -1;
  std::int64_t offset = 0;
  /// The apps that the caller may see; empty for all.
  std::vector<std::string> apps = {};
  /// Lists those that were put in the trash themselves. Otherwise they are left out, and so are
  /// those of a recording in the trash, unless `recording` names it.
  bool trash = false;
  std::optional<std::string> app = {};
  bool pinned = false;
  /// Each must be somewhere in its id, its recording's or a label. ASCII letters may be in any
  /// case.
  std::vector<std::string> words = {};
};

/// Returns when the capture is on disk; false, having changed nothing, if its id is taken. Throws
/// BadBlob unless the store has every one of `blobs`, which are those that its frame names.
bool add_capture(Archive& archive, const CaptureRow& capture, const std::vector<BlobId>& blobs);

std::optional<CaptureRow> find_capture(Database& database, std::string_view id);
/// Null if there is no such capture, and empty if it names no app.
std::optional<std::string> app_of_capture(Database& database, std::string_view id);
/// Newest first.
std::vector<CaptureRow> list_captures(Database& database, const CaptureFilter& filter);
std::int64_t count_captures(Database& database, const CaptureFilter& filter);
/// Oldest first, without those that were put in the trash.
std::vector<std::string> capture_ids_of(Database& database, std::string_view recording);

void set_budget(Database& database, std::string_view device, std::uint64_t bytes);
/// 0 if none was ever asked for.
std::uint64_t budget_of(Database& database, std::string_view device);

}  // namespace framescope::storage
