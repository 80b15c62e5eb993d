// SQLite leaves the last bytes of each page alone. They are given the page's checksum as it is
// written to the database's file, and zeroed again as it is read, if they match. So pages in the
// log, which has checksums of its own, hold zeros there, and stay good whoever folds the log in.
// A page that does not match keeps its wrong checksum through later writes: it is still served as
// well as it can be, and the damage is never covered up.
#include "storage/pages.h"

#include <sqlite3.h>

#include <array>
#include <cstring>

#include "storage/hasher.h"

namespace framescope::storage {
namespace {

constexpr int kPageBytes = 4096;
constexpr int kTrailerBytes = 8;
constexpr int kPageBodyBytes = kPageBytes - kTrailerBytes;
constexpr int kFileHeaderBytes = 100;

using PageBytes = std::array<char, kPageBytes>;

/// It lies after the default VFS's own state, so all of that VFS's functions still take the file.
struct CheckedFile {
  sqlite3_io_methods methods;
  const sqlite3_io_methods* plain;
  bool has_trailers;
};

sqlite3_vfs* plain_vfs() {
  static sqlite3_vfs* const vfs = sqlite3_vfs_find(nullptr);
  return vfs;
}

int plain_file_bytes() { return (plain_vfs()->szOsFile + 15) / 16 * 16; }

CheckedFile& checked_file(sqlite3_file* file) {
  return *reinterpret_cast<CheckedFile*>(reinterpret_cast<char*>(file) + plain_file_bytes());
}

/// The header has the page size, big-endian, at 16, and the bytes left alone at 20.
bool header_has_trailers(const char* header) {
  return header[16] == kPageBytes >> 8 && header[17] == 0 && header[20] == kTrailerBytes;
}

/// Never 0. It depends on the page's place, so a page that was written elsewhere is found too.
std::uint64_t page_checksum(const char* page, sqlite3_int64 offset) {
  return XXH3_64bits_withSeed(page, kPageBodyBytes, static_cast<std::uint64_t>(offset)) | 0x8001U;
}

std::uint64_t trailer_of(const char* page) {
  std::uint64_t trailer = 0;
  std::memcpy(&trailer, page + kPageBodyBytes, kTrailerBytes);
  return trailer;
}

bool is_checked_page(CheckedFile& file, const char* bytes, int size, sqlite3_int64 offset) {
  if (offset == 0 && size >= kFileHeaderBytes) file.has_trailers = header_has_trailers(bytes);
  return file.has_trailers && size == kPageBytes && offset % kPageBytes == 0;
}

int read_page(sqlite3_file* file, void* into, int size, sqlite3_int64 offset) {
  CheckedFile& checked = checked_file(file);
  auto* bytes = static_cast<char*>(into);
  const int result = checked.plain->xRead(file, into, size, offset);
  if (result == SQLITE_OK && is_checked_page(checked, bytes, size, offset) &&
      trailer_of(bytes) == page_checksum(bytes, offset)) {
    std::memset(bytes + kPageBodyBytes, 0, kTrailerBytes);
  }
  return result;
}

int write_page(sqlite3_file* file, const void* from, int size, sqlite3_int64 offset) {
  CheckedFile& checked = checked_file(file);
  const auto* bytes = static_cast<const char*>(from);
  if (!is_checked_page(checked, bytes, size, offset) || trailer_of(bytes) != 0) {
    return checked.plain->xWrite(file, from, size, offset);
  }
  PageBytes page;
  const std::uint64_t checksum = page_checksum(bytes, offset);
  std::memcpy(page.data(), bytes, kPageBodyBytes);
  std::memcpy(page.data() + kPageBodyBytes, &checksum, kTrailerBytes);
  return checked.plain->xWrite(file, page.data(), size, offset);
}

int open_checked(sqlite3_vfs*, const char* name, sqlite3_file* file, int flags, int* flags_out) {
  const int result = plain_vfs()->xOpen(plain_vfs(), name, file, flags, flags_out);
  if (result != SQLITE_OK || (flags & SQLITE_OPEN_MAIN_DB) == 0) return result;
  CheckedFile& checked = checked_file(file);
  checked = {*file->pMethods, file->pMethods, false};
  checked.methods.xRead = read_page;
  checked.methods.xWrite = write_page;
  // Version 3 adds mapping the file, which would go round both.
  checked.methods.iVersion = std::min(checked.methods.iVersion, 2);
  file->pMethods = &checked.methods;
  return result;
}

/// Through SQLite's own descriptor: closing a second one would drop this process's locks.
sqlite3_file* main_file(Database& database) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(database.handle(), "main", SQLITE_FCNTL_FILE_POINTER,
                       static_cast<void*>(&file));
  return file;
}

int read_raw_page(sqlite3_file* file, std::int64_t offset, PageBytes& page) {
  return checked_file(file).plain->xRead(file, page.data(), kPageBytes, offset);
}

}  // namespace

const char* checksumming_vfs() {
  static sqlite3_vfs vfs = [] {
    sqlite3_vfs made = *plain_vfs();
    made.zName = "framescope";
    made.szOsFile = plain_file_bytes() + static_cast<int>(sizeof(CheckedFile));
    made.xOpen = open_checked;
    return made;
  }();
  [[maybe_unused]] static const int registered = sqlite3_vfs_register(&vfs, 0);
  return vfs.zName;
}

void ask_for_checked_pages(Database& database) {
  int bytes = kTrailerBytes;
  sqlite3_file_control(database.handle(), "main", SQLITE_FCNTL_RESERVE_BYTES, &bytes);
  // On a database that has tables this could write to its header, and it may not be ours.
  if (database.integer("PRAGMA page_count") == 0)
    database.script("PRAGMA auto_vacuum = INCREMENTAL");
}

bool has_checked_pages(Database& database) {
  PageBytes page{};
  read_raw_page(main_file(database), 0, page);
  return header_has_trailers(page.data());
}

void add_missing_checksums(Database& database) {
  sqlite3_file* file = main_file(database);
  PageBytes page{};
  for (std::int64_t offset = 0; read_raw_page(file, offset, page) == SQLITE_OK;
       offset += kPageBytes) {
    if (trailer_of(page.data()) != 0) continue;
    const int result = write_page(file, page.data(), kPageBytes, offset);
    if (result != SQLITE_OK) throw StorageError(sqlite3_errstr(result));
  }
}

PageCheck check_pages(Database& database) {
  sqlite3_file* file = main_file(database);
  PageCheck check;
  PageBytes page{};
  const auto matches = [&](std::int64_t offset) {
    return trailer_of(page.data()) == page_checksum(page.data(), offset);
  };
  // The second page speaks for a header that is damaged.
  const bool has_trailers =
      has_checked_pages(database) ||
      (read_raw_page(file, kPageBytes, page) == SQLITE_OK && matches(kPageBytes));
  for (std::int64_t offset = 0;; offset += kPageBytes) {
    int result = read_raw_page(file, offset, page);
    const bool unchecked = !has_trailers || (result == SQLITE_OK && trailer_of(page.data()) == 0);
    // A server may be in the middle of writing it. Once there is damage, that hardly matters.
    for (int tries = check.damaged.empty() ? 3 : 0;
         tries != 0 && result == SQLITE_OK && !unchecked && !matches(offset); --tries) {
      sqlite3_sleep(20);
      result = read_raw_page(file, offset, page);
    }
    if (result == SQLITE_IOERR_SHORT_READ) return check;
    sqlite3_int64 size = 0;
    if (result != SQLITE_OK &&
        (file->pMethods->xFileSize(file, &size) != SQLITE_OK || offset >= size)) {
      return check;
    }
    ++check.pages;
    if (result == SQLITE_OK && unchecked) {
      ++check.unchecked;
    } else if (result != SQLITE_OK || !matches(offset)) {
      check.damaged.push_back(check.pages);
    }
  }
}

}  // namespace framescope::storage
