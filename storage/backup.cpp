// Every size is known before the first byte is sent, and each file is followed by a hash of all
// that came before, so a backup is written and checked in one pass, and nothing can be left out
// unseen.
#include "storage/backup.h"

#include <sqlite3.h>

#include <algorithm>
#include <charconv>
#include <deque>
#include <fstream>
#include <utility>

#include "storage/hasher.h"
#include "storage/migrations.h"
#include "storage/pages.h"
#include "storage/policy.h"

namespace framescope::storage {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kBackupMagic = "Framescope backup ";
constexpr std::string_view kBackupVersion = "1";
constexpr std::string_view kLastEntry = "end";
constexpr std::size_t kHashDigits = 32;
constexpr std::size_t kMaxBackupLine = 300;
constexpr std::size_t kBackupPieceBytes = 1U << 20;

bool is_key_name(std::string_view name) {
  return !name.empty() && name.size() < 200 && name[0] != '.' &&
         std::all_of(name.begin(), name.end(), [](unsigned char letter) {
           return std::isalnum(letter) != 0 || letter == '.' || letter == '_' || letter == '-';
         });
}

/// Only what an archive holds may be named, so no name leads out of its folder.
bool is_archive_name(const std::string& name) {
  const std::string keys = std::string(kKeyFolder) + "/";
  if (name.starts_with(keys)) return is_key_name(std::string_view(name).substr(keys.size()));
  const std::string hash = fs::path(name).stem().string();
  return name == kDatabaseFile || name == kPolicyFile ||
         (hash.size() == kHashDigits &&
          hash.find_first_not_of("0123456789abcdef") == std::string::npos &&
          name == blob_file({}, hash).generic_string());
}

void copy_database(Archive& archive, const TemporaryFile& copy, const Pause& pause) {
  Database source(archive.folder() / kDatabaseFile, Database::Access::kRead);
  // Filling the disk would stop ingest.
  constexpr std::uintmax_t kSpareBytes = 64U << 20;
  const std::uintmax_t needed = fs::file_size(archive.folder() / kDatabaseFile) + kSpareBytes;
  if (const std::uintmax_t free = fs::space(archive.folder()).available; free < needed) {
    throw StorageError("a backup needs " + std::to_string(needed >> 20) +
                       " MiB free on the archive's disk, which has " + std::to_string(free >> 20));
  }
  // Were it all left to be written at the end, the commits of ingest would wait behind it.
  Pause called = [&] {
    pause();
    copy.start_sync();
  };
  constexpr int kStepsBetweenCalls = 2000;
  sqlite3_progress_handler(
      source.handle(), kStepsBetweenCalls,
      [](void* function) {
        try {
          (*static_cast<Pause*>(function))();
          return 0;
        } catch (const std::exception&) {
          return 1;
        }
      },
      &called);
  source.run("VACUUM INTO ?", {copy.path().string()});
}

}  // namespace

struct Backup::State {
  struct Entry {
    std::string name;
    std::uint64_t size = 0;

    [[nodiscard]] std::string line() const { return std::to_string(size) + " " + name + "\n"; }
  };

  explicit State(Archive& archive) : folder(archive.folder()), hold(archive), copy(archive) {}

  void add(const Entry& entry) {
    entries.push_back(entry);
    size += entry.line().size() + entry.size + kHashDigits + 1;
  }

  fs::path folder;
  BlobHold hold;
  TemporaryFile copy;
  /// Those that are still to be given, and how much of the first has been.
  std::deque<Entry> entries;
  std::uint64_t offset = 0;
  std::string opening = std::string(kBackupMagic).append(kBackupVersion) + "\n";
  std::uint64_t size = opening.size();
  Hasher hasher;
};

Backup::Backup(Archive& archive, const Pause& pause) : state_(std::make_unique<State>(archive)) {
  State& state = *state_;
  copy_database(archive, state.copy, pause);
  state.add({kDatabaseFile, fs::file_size(state.copy.path())});

  std::int64_t missing = 0;
  Database(state.copy.path(), Database::Access::kReadStill)
      .run("SELECT hash FROM blobs WHERE length(bytes) IS NULL ORDER BY hash", {}, [&](Row& row) {
        pause();
        const std::string name = blob_file({}, row.bytes()).generic_string();
        std::error_code error;
        const std::uintmax_t size = fs::file_size(state.folder / name, error);
        error ? void(++missing) : state.add({name, size});
      });
  if (fs::is_directory(state.folder / kKeyFolder)) {
    for (const auto& file : fs::directory_iterator(state.folder / kKeyFolder)) {
      const std::string name = (kKeyFolder / file.path().filename()).generic_string();
      if (file.is_regular_file() && is_archive_name(name)) state.add({name, file.file_size()});
    }
  }
  if (requires_tokens(state.folder)) {
    state.add({kPolicyFile, fs::file_size(state.folder / kPolicyFile)});
  }
  state.add({std::string(kLastEntry) + " " + std::to_string(missing), 0});
}

Backup::~Backup() = default;

std::uint64_t Backup::size() const { return state_->size; }

std::string Backup::next() {
  State& state = *state_;
  std::string piece;
  const auto give = [&](std::string_view bytes) {
    state.hasher.add(bytes);
    piece += bytes;
  };
  give(std::exchange(state.opening, {}));
  while (piece.size() < kBackupPieceBytes && !state.entries.empty()) {
    const State::Entry& entry = state.entries.front();
    if (state.offset == 0) give(entry.line());
    if (const std::size_t due =
            std::min<std::uint64_t>(kBackupPieceBytes, entry.size - state.offset)) {
      const std::string bytes =
          read_part(entry.name == kDatabaseFile ? state.copy.path() : state.folder / entry.name,
                    state.offset, due);
      if (bytes.size() != due) throw StorageError(entry.name + " changed during the backup");
      give(bytes);
      state.offset += due;
    }
    if (state.offset < entry.size) continue;
    give(state.hasher.text() + "\n");
    state.entries.pop_front();
    state.offset = 0;
  }
  return piece;
}

struct BackupReader::State {
  enum class Due { kMagic, kEntry, kBytes, kHash, kNothing };

  Sink sink;
  Due due = Due::kMagic;
  std::string line = {};
  std::string name = {};
  std::uint64_t left = 0;
  Hasher hasher = {};
  BackupContents contents = {};

  [[noreturn]] void damaged() const {
    if (due == Due::kMagic) throw BadBackup("it is not a Framescope backup");
    throw BadBackup("it is damaged " + (name.empty() ? "at its start" : "at or after " + name));
  }

  template <class T>
  T number(std::string_view text) const {
    T value = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
    if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size()) damaged();
    return value;
  }

  [[nodiscard]] bool at_end() const { return name.starts_with(kLastEntry); }

  void begin_entry(std::string_view text) {
    const std::size_t space = text.find(' ');
    if (space == std::string_view::npos) damaged();
    left = number<std::uint64_t>(text.substr(0, space));
    const std::string next(text.substr(space + 1));
    const bool last = next.starts_with(std::string(kLastEntry) + " ");
    if (last) {
      contents.missing_blobs = number<std::int64_t>(next.substr(kLastEntry.size() + 1));
    } else if (!is_archive_name(next)) {
      throw BadBackup("it is damaged or unsafe: it names a file that no archive has");
    }
    if ((next == kDatabaseFile) != name.empty() || (last && left != 0)) damaged();
    name = next;
    due = left == 0 ? Due::kHash : Due::kBytes;
    if (last) return;
    ++contents.files;
    if (sink.begin) sink.begin(name);
  }

  void end_line() {
    const std::string whole = std::exchange(line, {});
    const std::string_view text = std::string_view(whole).substr(0, whole.size() - 1);
    if (due == Due::kMagic) {
      if (!text.starts_with(kBackupMagic)) damaged();
      const std::string_view version = text.substr(kBackupMagic.size());
      if (version.ends_with('\r'))
        throw BadBackup("its line endings were changed, as if it were text");
      if (version != kBackupVersion) {
        throw BadBackup("it has version " + std::to_string(number<unsigned>(version)) +
                        ", and this Framescope reads version 1; use a newer Framescope");
      }
      due = Due::kEntry;
    } else if (due == Due::kEntry) {
      begin_entry(text);
    } else {
      if (text != hasher.text()) damaged();
      due = at_end() ? Due::kNothing : Due::kEntry;
    }
    hasher.add(whole);
  }
};

BackupReader::BackupReader(Sink sink) : state_(new State{std::move(sink)}) {}
BackupReader::~BackupReader() = default;

void BackupReader::take(std::string_view bytes) {
  State& state = *state_;
  state.contents.bytes += bytes.size();
  while (!bytes.empty()) {
    if (state.due == State::Due::kNothing) throw BadBackup("it has other bytes after its end");
    if (state.due == State::Due::kBytes) {
      const std::string_view piece = bytes.substr(0, state.left);
      bytes.remove_prefix(piece.size());
      state.hasher.add(piece);
      if (state.sink.add) state.sink.add(piece);
      state.left -= piece.size();
      if (state.left == 0) state.due = State::Due::kHash;
      continue;
    }
    state.line += bytes.front();
    bytes.remove_prefix(1);
    if (state.line.size() > kMaxBackupLine) state.damaged();
    if (state.line.back() == '\n') state.end_line();
  }
}

BackupContents BackupReader::finish() {
  if (state_->due == State::Due::kMagic) state_->damaged();
  if (state_->due != State::Due::kNothing) throw BadBackup("it is cut short");
  return state_->contents;
}

namespace {

/// What a restore or a server that was killed at its start leaves, and what a new disk comes with.
void require_no_archive(const fs::path& folder) {
  if (!fs::exists(folder)) return;
  if (!fs::is_directory(folder)) throw StorageError(folder.string() + " is not a folder");
  for (const auto& entry : fs::directory_iterator(folder)) {
    const fs::path name = entry.path().filename();
    if (name == kTemporaryFolder || name == "server.lock" || name == "lost+found") continue;
    throw StorageError(folder.string() + " is not empty; restore into a new or empty folder");
  }
}

BackupContents unpack_backup(const fs::path& staging, const std::function<std::string()>& read) {
  std::ofstream out;
  fs::path path;
  const auto require_written = [&] {
    if (out) return;
    throw StorageError(std::generic_category().message(errno) + " (" + path.string() + ")");
  };
  const auto begin = [&](const std::string& name) {
    if (out.is_open()) out.close();
    require_written();
    path = staging / name;
    if (fs::exists(path)) throw BadBackup("it is damaged: it has " + name + " twice");
    fs::create_directories(path.parent_path());
    if (name.starts_with(kKeyFolder)) fs::permissions(path.parent_path(), fs::perms::owner_all);
    out.open(path, std::ios::binary);
    require_written();
    if (name.starts_with(kKeyFolder)) {
      fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
    }
  };
  BackupReader reader({begin, [&](std::string_view piece) {
                         out.write(piece.data(), std::ssize(piece));
                         require_written();
                       }});
  for (std::string piece; !(piece = read()).empty();) reader.take(piece);
  const BackupContents contents = reader.finish();
  out.close();
  require_written();
  return contents;
}

void check_restored_database(const fs::path& file) {
  try {
    Database database(file, Database::Access::kWrite);
    if (database.integer("PRAGMA application_id") != kApplicationId) {
      throw BadBackup("its database is not a Framescope archive");
    }
    if (const std::int64_t version = database.integer("PRAGMA user_version");
        version > std::ssize(migrations())) {
      throw BadBackup("its archive has version " + std::to_string(version) +
                      ", and this Framescope reads up to version " +
                      std::to_string(migrations().size()) + "; use a newer Framescope");
    }
    add_missing_checksums(database);
  } catch (const StorageError& error) {
    throw BadBackup(std::string("its database cannot be opened: ") + error.what());
  }
}

}  // namespace

BackupContents restore_backup(const fs::path& folder, const std::function<std::string()>& read) {
  require_no_archive(folder);
  std::vector<fs::path> made;
  for (fs::path each = fs::absolute(folder); !fs::exists(each); each = each.parent_path()) {
    made.push_back(each);
  }
  const Lock lock(folder);
  require_no_archive(folder);
  // Inside the folder, since that may be a disk of its own.
  const fs::path staging = folder / kTemporaryFolder;
  try {
    fs::remove_all(staging);
    // Whether others may read it is known only at the backup's end.
    fs::create_directory(staging);
    fs::permissions(staging, fs::perms::owner_all);
    const BackupContents contents = unpack_backup(staging, read);
    if (requires_tokens(staging)) require_tokens(staging);
    check_restored_database(staging / kDatabaseFile);
    sync_tree(staging);
    // It is an archive once it has its database.
    for (const char* name : {kBlobFolder, kKeyFolder, kPolicyFile, kDatabaseFile}) {
      if (fs::exists(staging / name)) fs::rename(staging / name, folder / name);
    }
    fs::remove(staging);
    sync_folder(folder);
    return contents;
  } catch (const std::exception&) {
    std::error_code ignored;
    for (const char* name :
         {kDatabaseFile, kBlobFolder, kKeyFolder, kPolicyFile, kTemporaryFolder, "server.lock"}) {
      fs::remove_all(folder / name, ignored);
    }
    for (const fs::path& each : made) fs::remove(each, ignored);
    throw;
  }
}

}  // namespace framescope::storage
