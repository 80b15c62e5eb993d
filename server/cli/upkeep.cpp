// `backup` is a client of the server. `restore` and `verify` open the archive themselves, since one
// that is missing or damaged has no server.
#include "cli/upkeep.h"

#include <sys/stat.h>

#include "api/json.h"
#include "cli/terminal.h"
#include "cli/user_files.h"
#include "ingest/verification.h"
#include "storage/backup.h"

namespace framescope::cli {
namespace {

constexpr int kDamageFound = 1;
constexpr auto kQuietUpkeep = std::chrono::milliseconds(500);

void require_own_machine(const Shared& shared, const std::string& command) {
  if (!shared.location.server) return;
  throw std::runtime_error(command +
                           " opens an archive's folder itself, so run it on the server's " +
                           "machine with --data, and not with --server or FRAMESCOPE_SERVER");
}

std::string count_of(std::int64_t count, const std::string& one, const std::string& many = {}) {
  return counted(static_cast<double>(count)) + " " +
         (count == 1     ? one
          : many.empty() ? one + "s"
                         : many);
}

void report_backup(const Shared& shared, const std::string& file,
                   const storage::BackupContents& contents, const std::string& sentence) {
  if (contents.missing_blobs != 0) {
    tell("the archive had lost " + count_of(contents.missing_blobs, "blob") +
         " before it was backed up; framescope verify names the captures that this harms");
  }
  if (!shared.json) return tell(sentence);
  api::Json json;
  json.object([&] {
    json.field("file", file)
        .field("bytes", contents.bytes)
        .field("files", contents.files)
        .field("missing_blobs", contents.missing_blobs);
  });
  print(json.take() + "\n");
}

std::string verification_json(const ingest::Verification& found) {
  api::Json json;
  json.object([&] {
    json.field("ok", found.damage.empty())
        .field("pages", found.pages)
        .field("unchecked_pages", found.unchecked_pages)
        .field("recordings", found.recordings)
        .field("batches", found.batches)
        .field("summaries", found.summaries)
        .field("captures", found.captures)
        .field("blobs", found.blobs);
    json.key("damage").objects(found.damage, [&](const ingest::Damage& damage) {
      json.field("kind", damage.kind)
          .field("id", damage.id.empty() ? std::nullopt : std::optional(damage.id))
          .field("problem", damage.problem);
    });
  });
  return json.take() + "\n";
}

std::string verification_text(const ingest::Verification& found) {
  std::string text = "Checked " + count_of(found.recordings, "recording") + " (" +
                     count_of(found.batches, "batch", "batches") + ", " +
                     count_of(found.summaries, "summary", "summaries") + "), " +
                     count_of(found.captures, "capture") + ", " + count_of(found.blobs, "blob") +
                     " and " + count_of(found.pages, "database page") + ".\n";
  if (found.unchecked_pages != 0) {
    text += "Pages that have no checksum, and were checked only by what they hold: " +
            counted(static_cast<double>(found.unchecked_pages)) + ".\n";
  }
  if (found.damage.empty()) return text + "No damage was found.\n";
  std::vector<Row> rows;
  rows.reserve(found.damage.size());
  for (const ingest::Damage& damage : found.damage) {
    rows.push_back({damage.kind, damage.id, damage.problem});
  }
  return text + "The archive is damaged:\n\n" + table({{"WHAT"}, {"ID"}, {"PROBLEM"}}, rows) +
         "\nRestore a backup, or delete the recordings and captures named and empty the trash.\n";
}

}  // namespace

int backup(const Shared& shared, const std::string& file) {
  if (const auto missing = missing_archive(shared.location)) throw std::runtime_error(*missing);
  Connection connection(shared.location);
  // It holds the server's private key.
  umask(S_IRWXG | S_IRWXO);
  OutputFile output(file);
  storage::BackupReader reader;
  storage::BackupContents contents;
  try {
    Progress progress(kQuietUpkeep);
    // Nothing comes until the server has copied its database.
    Request request(Request::kGet, "backup", std::chrono::hours(6));
    request.download = [&](std::string_view piece) {
      reader.take(piece);
      output.write(piece);
    };
    request.on_progress = [&](std::uint64_t bytes, std::uint64_t total) {
      bytes == 0 ? progress.show("copying the database", "")
                 : progress.show("backing up", bytes, total);
    };
    connection.call(std::move(request));
    contents = reader.finish();
  } catch (const storage::BadBackup& error) {
    throw std::runtime_error(std::string("what the server sent was not kept: ") + error.what());
  }
  output.finish();
  report_backup(shared, file, contents,
                "backed up " + byte_size(static_cast<double>(contents.bytes)) + " to " + file);
  return 0;
}

int restore(const Shared& shared, const std::string& file) {
  require_own_machine(shared, "restore");
  storage::BackupContents contents;
  try {
    std::ifstream in = open_file(file);
    std::error_code not_a_file;
    const std::uintmax_t total = std::filesystem::file_size(file, not_a_file);
    Progress progress(kQuietUpkeep);
    std::uint64_t done = 0;
    contents = storage::restore_backup(shared.location.data, [&] {
      std::string piece(storage::BlobSource::kPieceBytes, '\0');
      in.read(piece.data(), std::ssize(piece));
      if (in.bad()) throw std::runtime_error(std::generic_category().message(errno));
      piece.resize(static_cast<std::size_t>(in.gcount()));
      progress.show("restoring", done += piece.size(), not_a_file ? 0 : total);
      return piece;
    });
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("cannot restore " + file + ": " + error.what());
  }
  report_backup(
      shared, file, contents,
      "restored the archive; serve it with: framescope serve " + shared.location.as_flag());
  return 0;
}

int verify(const Shared& shared) {
  require_own_machine(shared, "verify");
  ingest::Verification found;
  try {
    Progress progress(kQuietUpkeep);
    found = ingest::verify_archive(shared.location.data, [&](const char* stage, std::int64_t done) {
      progress.show(std::string("checking ") + stage + "s",
                    done == 0 ? "" : counted(static_cast<double>(done)));
    });
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("cannot verify the archive " + shared.location.data.string() + ": " +
                             error.what());
  }
  print(shared.json ? verification_json(found) : verification_text(found));
  return found.damage.empty() ? 0 : kDamageFound;
}

}  // namespace framescope::cli
