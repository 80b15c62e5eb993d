// `backup` is a client of the server. `restore` and `verify --data` open the archive themselves,
// since one that is missing or damaged has no server.
#include "cli/upkeep.h"

#include "api/json.h"
#include "api/verification_document.h"
#include "cli/json_fields.h"
#include "cli/user_files.h"
#include "ingest/verification.h"
#include "storage/backup.h"

namespace framescope::cli {
namespace {

constexpr int kDamageFound = 1;
constexpr auto kQuietUpkeep = std::chrono::milliseconds(500);
constexpr auto kUpkeepPatience = std::chrono::hours(6);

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

std::string verification_text(const json::value& found) {
  const auto of = [&](const char* key) {
    return static_cast<std::int64_t>(number(field(found, key)).value_or(0));
  };
  std::string view = "Checked " + count_of(of("recordings"), "recording") + " (" +
                     count_of(of("batches"), "batch", "batches") + ", " +
                     count_of(of("summaries"), "summary", "summaries") + "), " +
                     count_of(of("captures"), "capture") + ", " + count_of(of("blobs"), "blob") +
                     " and " + count_of(of("pages"), "database page") + ".\n";
  if (of("unchecked_pages") != 0) {
    view += "Pages that have no checksum, and were checked only by what they hold: " +
            counted(number(field(found, "unchecked_pages"))) + ".\n";
  }
  if (is_true(field(found, "ok"))) return view + "No damage was found.\n";
  std::vector<Row> rows;
  for (const json::value& damage : items(field(found, "damage"))) {
    rows.push_back({text(field(damage, "kind")), text(field(damage, "id"), ""),
                    text(field(damage, "problem"))});
  }
  return view + "The archive is damaged:\n\n" + table({{"WHAT"}, {"ID"}, {"PROBLEM"}}, rows) +
         "\nRestore a backup, or delete the recordings and captures named and empty the trash.\n";
}

std::string verify_folder(const std::filesystem::path& data) {
  try {
    Progress progress(kQuietUpkeep);
    return api::verification_document(
        ingest::verify_archive(data, [&](const char* stage, std::int64_t done) {
          progress.show(std::string("checking ") + stage + "s",
                        done == 0 ? "" : counted(static_cast<double>(done)));
        }));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("cannot verify the archive " + data.string() + ": " + error.what());
  }
}

std::string verify_on_server(const Location& location) {
  Progress progress(kQuietUpkeep);
  Request request(Request::kPost, "verify", kUpkeepPatience);
  request.on_progress = [&](std::uint64_t, std::uint64_t) {
    progress.show("the server is checking", "");
  };
  return Connection(location).call(std::move(request));
}

}  // namespace

int backup(const Shared& shared, const std::string& file) {
  if (const auto missing = missing_archive(shared.location)) throw std::runtime_error(*missing);
  Connection connection(shared.location);
  // It holds the server's private key.
  OutputFile output(file, OutputFile::kOwner);
  storage::BackupReader reader;
  storage::BackupContents contents;
  try {
    Progress progress(kQuietUpkeep);
    // Nothing comes until the server has copied its database.
    Request request(Request::kGet, "backup", kUpkeepPatience);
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
  if (shared.location.server) {
    throw std::runtime_error(
        "restore makes an archive's folder itself, so run it on the server's machine with --data, "
        "and not with --server or FRAMESCOPE_SERVER");
  }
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
  const std::string document = shared.location.server ? verify_on_server(shared.location)
                                                      : verify_folder(shared.location.data);
  const json::value found = parse(document);
  if (!field(found, "ok").is_bool()) malformed();
  print(shared.json ? document + "\n" : verification_text(found));
  return is_true(field(found, "ok")) ? 0 : kDamageFound;
}

}  // namespace framescope::cli
