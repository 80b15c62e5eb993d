// Files on Windows. Its locks keep readers out, so a flag locks a byte far beyond any file's end.
#include <windows.h>
// It needs the one above.
#include <sddl.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "storage/file.h"

namespace framescope::storage {
namespace {

constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr std::uint64_t kFirstFlag = std::uint64_t{1} << 62;
constexpr std::size_t kMostAtOnce = 1U << 30;

using LocalMemory = std::unique_ptr<void, decltype(&LocalFree)>;

std::error_code last_error() { return {static_cast<int>(GetLastError()), std::system_category()}; }

HANDLE native(std::intptr_t handle) { return reinterpret_cast<HANDLE>(handle); }

OVERLAPPED at(std::uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return place;
}

bool lock_flag(std::intptr_t file, int flag, DWORD how) {
  OVERLAPPED place = at(kFirstFlag + flag);
  return LockFileEx(native(file), how, 0, 1, 0, &place) != 0;
}

/// Rights for this user and the system, and none from the folder. Null if they cannot be made.
LocalMemory private_rights() {
  alignas(TOKEN_USER) char user[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
  DWORD size = 0;
  HANDLE token = nullptr;
  wchar_t* name = nullptr;
  void* rights = nullptr;
  if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) &&
      GetTokenInformation(token, TokenUser, user, sizeof user, &size) &&
      ConvertSidToStringSidW(reinterpret_cast<TOKEN_USER*>(user)->User.Sid, &name)) {
    const LocalMemory held(name, LocalFree);
    const std::wstring text = L"D:P(A;;FA;;;SY)(A;;FA;;;" + std::wstring(name) + L")";
    ConvertStringSecurityDescriptorToSecurityDescriptorW(text.c_str(), SDDL_REVISION_1, &rights,
                                                         nullptr);
  }
  if (token != nullptr) CloseHandle(token);
  return {rights, LocalFree};
}

}  // namespace

File::File(std::filesystem::path path, Mode mode) : path_(std::move(path)) {
  const LocalMemory rights =
      mode == kCreatePrivate ? private_rights() : LocalMemory(nullptr, LocalFree);
  require(mode != kCreatePrivate || rights != nullptr);
  SECURITY_ATTRIBUTES security{sizeof security, rights.get(), FALSE};
  const DWORD access = mode == kRead                ? GENERIC_READ
                       : mode == kAppend            ? FILE_APPEND_DATA
                       : mode == kReadWriteOrCreate ? GENERIC_READ | GENERIC_WRITE
                                                    : GENERIC_WRITE;
  const DWORD creation = mode == kCreate || mode == kCreatePrivate ? CREATE_NEW
                         : mode == kReadWriteOrCreate              ? OPEN_ALWAYS
                                                                   : OPEN_EXISTING;
  // The flag lets a folder be opened too.
  handle_ = reinterpret_cast<std::intptr_t>(
      CreateFileW(path_.c_str(), access, kShareAll, &security, creation,
                  mode == kWrite ? FILE_FLAG_BACKUP_SEMANTICS : FILE_ATTRIBUTE_NORMAL, nullptr));
  require(native(handle_) != INVALID_HANDLE_VALUE);
}

File::~File() { CloseHandle(native(handle_)); }

void File::require(bool succeeded) const {
  if (!succeeded) throw FileError(last_error(), path_);
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> room) const {
  OVERLAPPED place = at(offset);
  DWORD size = 0;
  const auto most = static_cast<DWORD>(std::min(room.size(), kMostAtOnce));
  require(ReadFile(native(handle_), room.data(), most, &size, &place) ||
          GetLastError() == ERROR_HANDLE_EOF);
  return size;
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    DWORD size = 0;
    const auto most = static_cast<DWORD>(std::min(bytes.size(), kMostAtOnce));
    require(WriteFile(native(handle_), bytes.data(), most, &size, nullptr));
    bytes.remove_prefix(size);
  }
}

void File::clear() const {
  require(SetFilePointerEx(native(handle_), {}, nullptr, FILE_BEGIN) &&
          SetEndOfFile(native(handle_)));
}

void File::start_sync() const {}

void File::sync_data() const { sync(); }

void File::sync() const { require(FlushFileBuffers(native(handle_))); }

bool File::try_raise(int flag) const {
  const bool raised = lock_flag(handle_, flag, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY);
  require(raised || GetLastError() == ERROR_LOCK_VIOLATION);
  return raised;
}

// It waits for anyone who is in the middle of `is_raised`. Locks nest here, so ours goes first.
void File::raise(int flag) const {
  lower(flag);
  require(lock_flag(handle_, flag, LOCKFILE_EXCLUSIVE_LOCK));
}

void File::lower(int flag) const noexcept {
  OVERLAPPED place = at(kFirstFlag + flag);
  UnlockFileEx(native(handle_), 0, 1, 0, &place);
}

bool File::is_raised(int flag) const {
  const bool taken = lock_flag(handle_, flag, LOCKFILE_FAIL_IMMEDIATELY);
  require(taken || GetLastError() == ERROR_LOCK_VIOLATION);
  if (taken) lower(flag);
  return !taken;
}

void sync_folder(const std::filesystem::path& folder) {
  try {
    File(folder, File::kWrite).sync();
  } catch (const FileError& error) {
    // That is how a file system says that it has nothing to flush for a folder.
    const auto code = static_cast<DWORD>(error.cause().value());
    if (code != ERROR_INVALID_FUNCTION && code != ERROR_NOT_SUPPORTED) throw;
  }
}

// Flushing a whole volume needs an administrator.
void sync_tree(const std::filesystem::path& folder) {
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    entry.is_directory() ? sync_tree(entry.path()) : File(entry.path(), File::kWrite).sync();
  }
  sync_folder(folder);
}

// Here, closing one handle leaves the locks of the others alone.
std::error_code why_unreadable(const std::filesystem::path& path) {
  try {
    const File file(path, File::kRead);
    return {};
  } catch (const FileError& error) {
    return error.cause();
  }
}

}  // namespace framescope::storage
