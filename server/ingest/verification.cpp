// The pages' checksums say whether anything has changed, and the rest says what that harms. Each
// item is read in a transaction of its own, so a running server's log stays short. The queries are
// ones that every version of the archive answers, since this never upgrades one.
#include "ingest/verification.h"

#include <array>
#include <set>

#include "analysis/packing.h"
#include "analysis/segment_decoder.h"
#include "analysis/summary.h"
#include "ingest/transfer.h"
#include "storage/file.h"
#include "storage/hasher.h"
#include "storage/migrations.h"
#include "storage/pages.h"

namespace framescope::ingest {
namespace {

using storage::Database;
using storage::RecordingKey;
using storage::Row;
using Stages = std::function<void(const char*, std::int64_t)>;

constexpr std::int64_t kFirstWithCaptures = 2;
constexpr std::int64_t kFirstWithChecksums = 3;
/// Of the database's own problems, which one bad page can multiply.
constexpr std::size_t kMostListed = 20;

void require_sound(bool sound, const std::string& problem) {
  if (!sound) throw std::runtime_error(problem);
}

class Verifier {
 public:
  Verifier(const std::filesystem::path& folder, Database::Access access, const Stages& progress)
      : folder_(folder), database_(folder / storage::kDatabaseFile, access), progress_(progress) {}

  Verification run();

 private:
  /// False if `check` throws, which is noted as damage.
  bool attempt(const char* kind, const std::string& id, const std::function<void()>& check);
  /// `list` gives keys and ids. An item that has been deleted since is passed over.
  void check_each(const char* kind, const char* list, const char* exists, std::int64_t& count,
                  void (Verifier::*check)(std::int64_t key));
  void note_pages(const std::vector<std::int64_t>& pages);
  void check_structure();
  void check_recording(std::int64_t key);
  void check_checksums(RecordingKey key, const std::string& tier);
  void check_batches(RecordingKey key, bool with_draws);
  void check_summaries(RecordingKey key);
  void check_blob(std::int64_t key);
  void check_capture(std::int64_t key);

  std::filesystem::path folder_;
  Database database_;
  const Stages& progress_;
  std::int64_t version_ = 0;
  std::set<std::string> bad_blobs_;
  Verification result_;
};

bool Verifier::attempt(const char* kind, const std::string& id,
                       const std::function<void()>& check) {
  try {
    check();
    return true;
  } catch (const std::exception& error) {
    result_.damage.push_back({kind, id, error.what()});
    return false;
  }
}

void Verifier::check_each(const char* kind, const char* list, const char* exists,
                          std::int64_t& count, void (Verifier::*check)(std::int64_t)) {
  std::vector<std::pair<std::int64_t, std::string>> items;
  attempt("database", "", [&] {
    database_.run(list, {}, [&](Row& row) { items.push_back({row.integer(), row.text()}); });
  });
  for (const auto& item : items) {
    if (progress_) progress_(kind, count);
    ++count;
    const auto is_there = [&] { return database_.integer(exists, {item.first, item.second}) != 0; };
    attempt(kind, item.second, [&] {
      try {
        database_.transaction([&] {
          if (is_there()) (this->*check)(item.first);
        });
      } catch (const std::exception&) {
        // A blob's file can go while its row is still seen here.
        if (is_there()) throw;
      }
    });
  }
}

void Verifier::note_pages(const std::vector<std::int64_t>& pages) {
  if (pages.empty()) return;
  std::map<std::int64_t, std::string> listed;
  for (std::size_t index = 0; index < std::min(pages.size(), kMostListed); ++index) {
    listed[pages[index]];
  }
  try {
    database_.run("SELECT pageno, name FROM dbstat", {}, [&](Row& row) {
      const auto found = listed.find(row.integer());
      if (found != listed.end()) found->second = ", of " + row.text() + ",";
    });
  } catch (const storage::StorageError&) {
    // The pages go without their tables' names.
  }
  for (const auto& page : listed) {
    result_.damage.push_back(
        {"database", "",
         "page " + std::to_string(page.first) + page.second + " does not match its checksum"});
  }
  if (pages.size() > listed.size()) {
    result_.damage.push_back({"database", "",
                              std::to_string(pages.size() - listed.size()) +
                                  " more pages do not match their checksums"});
  }
}

void Verifier::check_structure() {
  attempt("database", "", [&] {
    database_.run_once("PRAGMA integrity_check(" + std::to_string(kMostListed) + ")", {},
                       [&](Row& row) {
                         std::string problem = row.text();
                         std::replace(problem.begin(), problem.end(), '\n', ' ');
                         if (problem != "ok")
                           result_.damage.push_back({"database", "", std::move(problem)});
                       });
  });
  attempt("database", "", [&] {
    database_.run(
        "SELECT printf('rows of %s that refer to %s that are missing: %d', \"table\", parent,"
        " count(*)) FROM pragma_foreign_key_check GROUP BY \"table\", parent",
        {}, [&](Row& row) {
          result_.damage.push_back({"database", "", row.text()});
        });
  });
}

void Verifier::check_checksums(RecordingKey key, const std::string& tier) {
  database_.run_once("SELECT sequence, checksum, bytes FROM " + tier +
                         "_tier WHERE recording = ? AND checksum IS NOT NULL",
                     std::array{storage::Value(key)}, [&](Row& row) {
                       const std::int64_t sequence = row.integer();
                       const std::int64_t checksum = row.integer();
                       require_sound(checksum == storage::checksum_of(row.bytes()),
                                     "the " + tier + " tier of batch " + std::to_string(sequence) +
                                         " does not match its checksum");
                     });
}

void Verifier::check_batches(RecordingKey key, bool with_draws) {
  using analysis::SegmentDecoder;
  SegmentDecoder decoder(with_draws ? SegmentDecoder::Draws::kRead : SegmentDecoder::Draws::kSkip);
  std::int64_t batches = 0;
  std::size_t frame_bytes = 0;
  std::size_t draw_bytes = 0;
  read_batches(
      database_, key, 0, INT64_MAX,
      with_draws ? storage::Tiers::kAll : storage::Tiers::kFramesAndPasses,
      [&](const storage::BatchRow& batch) {
        try {
          decoder.decode(analysis::CompressedBatch::from(batch));
        } catch (const analysis::Malformed& error) {
          throw std::runtime_error("batch " + std::to_string(batch.sequence) + ": " + error.what());
        }
        ++batches;
        frame_bytes += batch.frames.bytes.size() + batch.passes.bytes.size();
        draw_bytes += batch.draws.bytes.size();
      });
  result_.batches += batches;
  const std::int64_t due =
      database_.integer("SELECT acknowledged FROM recordings WHERE key = ?", {key}) -
      lost_batches(database_, key);
  require_sound(batches == due, "it has " + std::to_string(batches) + " batches of the " +
                                    std::to_string(due) + " that were stored");
  if (version_ < kFirstWithChecksums) return;
  require_sound(
      database_.integer(
          "SELECT frame_bytes = ? AND (draw_bytes = ? OR NOT ?) FROM recordings WHERE key = ?",
          {frame_bytes, draw_bytes, with_draws, key}) != 0,
      "its batches do not add up to the bytes that were stored");
}

void Verifier::check_summaries(RecordingKey key) {
  std::size_t bytes = 0;
  database_.run(
      "SELECT first_frame, last_frame, overview, patterns, checkpoint, columns FROM summaries "
      "WHERE recording = ?",
      {key}, [&](Row& row) {
        const std::int64_t first = row.integer();
        const std::int64_t last = row.integer();
        const std::array parts{row.bytes(), row.bytes(), row.bytes(), row.bytes()};
        try {
          const auto totals = analysis::unpack<analysis::Overview>(parts[0]).totals;
          require_sound(totals.first_frame == first && totals.last_frame == last, {});
          analysis::unpack<analysis::Patterns>(parts[1]);
          analysis::Tracker::restore(parts[2]);
          analysis::unpack<analysis::FrameColumns>(parts[3]);
        } catch (const std::runtime_error&) {
          throw std::runtime_error("the summary of frames " + std::to_string(first) + " to " +
                                   std::to_string(last) + " is damaged");
        }
        for (const std::string_view part : parts) bytes += part.size();
        ++result_.summaries;
      });
  for (const auto& item : checkpoints_of(database_, key)) analysis::Tracker::restore(item.second);
  if (version_ < kFirstWithChecksums) return;
  require_sound(database_.integer("SELECT summary_bytes = ? FROM recordings WHERE key = ?",
                                  {bytes, key}) != 0,
                "its summaries do not add up to the bytes that were stored");
  database_.run("SELECT brief, whole FROM digests WHERE recording = ?", {key}, [](Row& row) {
    analysis::decompress(row.bytes());
    analysis::decompress(row.bytes());
  });
}

void Verifier::check_recording(std::int64_t number) {
  const RecordingKey key{number};
  storage::Curation curation;
  if (version_ >= kFirstWithChecksums) {
    curation.expired = database_.integer("SELECT expired FROM recordings WHERE key = ?", {key});
    for (const char* tier : {"frame", "pass", "draw"}) check_checksums(key, tier);
  }
  if (!curation.lost(storage::Detail::kFrames)) {
    check_batches(key, !curation.lost(storage::Detail::kDraws));
  }
  check_summaries(key);
}

void Verifier::check_blob(std::int64_t key) {
  database_.run("SELECT hash, bytes FROM blobs WHERE key = ?", {key}, [&](Row& row) {
    const std::string hash = row.text();
    const std::string_view bytes = row.bytes();
    bad_blobs_.insert(hash);
    storage::BlobSource source(database_, folder_, hash);
    while (!source.next().empty()) {
    }
    // Some bits of a zstd frame do not change what it inflates to.
    if (version_ >= kFirstWithChecksums) {
      database_.run("SELECT checksum FROM blob_sizes WHERE blob = ?", {key}, [&](Row& sizes) {
        require_sound(sizes.integer() == (bytes.empty() ? storage::checksum_of_file(
                                                              storage::blob_file(folder_, hash))
                                                        : storage::checksum_of(bytes)),
                      "its stored bytes do not match their checksum");
      });
    }
    bad_blobs_.erase(hash);
  });
}

void Verifier::check_capture(std::int64_t key) {
  bool has_frame = false;
  database_.run(
      "SELECT id, frame, hash, header FROM captures JOIN blobs ON blobs.key = frame WHERE "
      "captures.key = ?",
      {key}, [&](Row& row) {
        has_frame = true;
        const std::string id = row.text();
        const std::int64_t frame = row.integer();
        const std::string hash = row.text();
        require_sound(!bad_blobs_.contains(hash),
                      "its frame, blob " + hash + ", is damaged or missing");
        std::string header;
        try {
          header = analysis::decompress(row.bytes());
        } catch (const std::runtime_error&) {
          throw std::runtime_error("its header is damaged");
        }
        storage::BlobSource source(database_, folder_, hash);
        std::string bytes;
        while (bytes.size() < source.size()) bytes += source.next();
        const capture::CheckedCapture capture(header, capture::CheckedFrame(bytes));
        require_sound(capture::text(capture.header().id()) == id, "its header has another id");
        for (const storage::BlobId& blob : blobs_of(*capture.frame())) {
          require_sound(!bad_blobs_.contains(blob.hash) &&
                            database_.integer("SELECT 1 FROM blobs JOIN blob_uses ON blob = key"
                                              " WHERE hash = ? AND size = ? AND frame = ?",
                                              {blob.hash, blob.size, frame}) != 0,
                        "its blob " + blob.hash + " is damaged or missing");
        }
      });
  require_sound(has_frame, "its frame is missing");
}

Verification Verifier::run() {
  if (progress_) progress_("page", 0);
  const storage::PageCheck pages = storage::check_pages(database_);
  result_.pages = pages.pages;
  result_.unchecked_pages = pages.unchecked;
  note_pages(pages.damaged);
  const bool opens = attempt("database", "", [&] {
    version_ = database_.integer("PRAGMA user_version");
    require_sound(
        database_.integer("PRAGMA application_id") == storage::kApplicationId && version_ > 0,
        "its header is not that of a Framescope archive");
    database_.integer("SELECT count(*) FROM sqlite_schema");
  });
  if (!opens) return result_;
  if (version_ > std::ssize(storage::migrations()) && result_.damage.empty()) {
    throw storage::StorageError("it has version " + std::to_string(version_) +
                                ", and this Framescope reads up to version " +
                                std::to_string(storage::migrations().size()) +
                                "; use a newer Framescope");
  }
  check_structure();
  // One that is being purged is given another id, and has lost any of its rows.
  check_each("recording",
             "SELECT key, id FROM recordings WHERE id NOT LIKE 'purging %' ORDER BY key",
             "SELECT 1 FROM recordings WHERE key = ? AND +id = ?", result_.recordings,
             &Verifier::check_recording);
  if (version_ < kFirstWithCaptures) return result_;
  check_each("blob", "SELECT key, hash FROM blobs ORDER BY key",
             "SELECT 1 FROM blobs WHERE key = ? AND +hash = ?", result_.blobs,
             &Verifier::check_blob);
  check_each("capture", "SELECT key, id FROM captures ORDER BY key",
             "SELECT 1 FROM captures WHERE key = ? AND +id = ?", result_.captures,
             &Verifier::check_capture);
  return result_;
}

}  // namespace

Verification verify_archive(const std::filesystem::path& folder, const Stages& progress) {
  const std::filesystem::path file = folder / storage::kDatabaseFile;
  if (const std::error_code cause = storage::why_unreadable(file)) {
    if (cause != std::errc::no_such_file_or_directory ||
        !std::filesystem::exists(folder / storage::kBlobFolder)) {
      throw storage::FileError(cause, file);
    }
    Verification lost;
    lost.damage.push_back({"database", "", "its file is missing"});
    return lost;
  }
  const auto has_log = [&] { return std::filesystem::exists(file.string() + "-wal"); };
  if (!has_log()) {
    // This way leaves no file behind, and works on a disk that cannot be written.
    const auto written = std::filesystem::last_write_time(file);
    Verification still = Verifier(folder, Database::Access::kReadStill, progress).run();
    const bool disturbed = has_log() || std::filesystem::last_write_time(file) != written;
    if (still.damage.empty() || !disturbed) return still;
  }
  return Verifier(folder, Database::Access::kRead, progress).run();
}

}  // namespace framescope::ingest
