// Takes things out of the archive for good. One small commit decides each deletion, and is logged;
// the bytes then go a few at a time, so that no commit holds up ingest.
#pragma once

#include "storage/captures.h"
#include "storage/catalog.h"

namespace framescope::storage {

/// Called between commits. It may throw to stop the work, which a later call takes up again.
using Pause = std::function<void()>;

/// A recording or a capture, as retention sees it.
struct Holding {
  std::int64_t key = 0;
  std::string id;
  std::string app;
  /// Empty if it has none.
  std::string branch;
  /// By the server's clock: when its last batch came, or when it went to the trash.
  std::int64_t since_unix_ns = 0;
};

/// Those that still have `detail` and that no pin or baseline keeps, oldest first. They are
/// captures for Detail::kCaptures, and otherwise recordings.
std::vector<Holding> expirable(Database& database, Detail detail, std::int64_t before_unix_ns);

struct Trash {
  std::vector<Holding> recordings;
  /// Those that were put there themselves.
  std::vector<Holding> captures;
};

/// With `spare_kept`, it leaves out pins and baselines, and recordings that have a pinned capture.
Trash trash_of(Database& database, bool spare_kept);

// Each of these looks again in its own commit, and is false if the thing may no longer go.

/// No agent may be connected to a recording. Follow it with `free_rows` and `collect_blobs`.
bool expire(Archive& archive, Detail detail, const Holding& holding, std::string_view why);
/// The same holds. Its captures go with it.
bool purge_recording(Archive& archive, const Holding& recording, std::string_view who);
bool purge_capture(Archive& archive, const Holding& capture, std::string_view who);

/// Deletes the rows of a recording that have expired or been purged.
void free_rows(Archive& archive, RecordingKey recording, const Pause& pause);
/// The recordings that still need that, because a server stopped in the middle of it.
std::vector<RecordingKey> half_deleted(Database& database);

/// Deletes the blobs that no capture names and nothing holds, and returns how many.
std::int64_t collect_blobs(Archive& archive, const Pause& pause);
/// The same for files that no row names, which a server that was killed can leave.
std::int64_t collect_stray_files(Archive& archive, const Pause& pause);
/// Gives the database's free pages back to the disk.
void shrink(Archive& archive, const Pause& pause);

/// Its app, build and name, which are all that is known of it once it has been purged.
std::string audit_detail(const RecordingRow& recording);

/// Whether a recording was purged while its agent had more to send, which would bring a stump of it
/// back. One that had ended can be imported again.
bool deleted_unended(Database& database, std::string_view id);

}  // namespace framescope::storage
