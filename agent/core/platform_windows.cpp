// The platform interface on Windows. Its text is UTF-8 whatever the program's code page, so it
// calls only the system's wide functions.
#include <windows.h>
// These need the one above.
#include <bcrypt.h>
#include <process.h>
#include <shellapi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstring>

#include "core/platform.h"
#include "core/platform_text.h"
#include "core/threads/system.h"

namespace framescope::core::platform {
namespace {

using WidePath = std::array<wchar_t, kMaxPath>;

std::atomic<void (*)()> exit_hook = nullptr;

void run_exit_hook() {
  if (const auto hook = exit_hook.exchange(nullptr)) hook();
}

/// For those that not every Windows, or no import library, has. Null if it is not loaded.
template <class Function>
Function* system_function(const wchar_t* library, const char* name) {
  const HMODULE module = GetModuleHandleW(library);
  const FARPROC found = module != nullptr ? GetProcAddress(module, name) : nullptr;
  return reinterpret_cast<Function*>(reinterpret_cast<void (*)()>(found));
}

/// Empty if it does not fit.
std::string_view narrowed(std::wstring_view text, std::span<char> room) {
  if (room.empty()) return {};
  const int size =
      WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), room.data(),
                          static_cast<int>(room.size()), nullptr, nullptr);
  return {room.data(), static_cast<std::size_t>(size)};
}

WidePath widened(const char* text) {
  WidePath wide{};
  MultiByteToWideChar(CP_UTF8, 0, text, -1, wide.data(), kMaxPath - 1);
  return wide;
}

std::string_view last_error(std::span<char> room) {
  std::array<wchar_t, 160> words{};
  FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr,
                 GetLastError(), 0, words.data(), static_cast<DWORD>(words.size()), nullptr);
  const std::string_view text = narrowed(words.data(), room);
  return text.substr(0, text.find_last_not_of(". \r\n") + 1);
}

// Windows promises that a handle fits in 32 bits. INVALID_HANDLE_VALUE is -1.
HANDLE native(int handle) { return LongToHandle(handle); }

/// Others may read it, and it may be renamed while it is open.
int create_file(const char* path) {
  return HandleToLong(CreateFileW(widened(path).data(), GENERIC_READ | GENERIC_WRITE,
                                  FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                  CREATE_NEW, FILE_ATTRIBUTE_NORMAL, nullptr));
}

/// Keeps each value that a setting has had, since callers hold on to them.
const char* kept(std::string_view value) {
  struct Kept {
    Kept* next;
    char text[1];
  };
  static std::atomic<Kept*> first = nullptr;
  for (const Kept* each = first; each != nullptr; each = each->next) {
    if (value == each->text) return each->text;
  }
  auto* added = static_cast<Kept*>(
      HeapAlloc(GetProcessHeap(), HEAP_ZERO_MEMORY, sizeof(Kept) + value.size()));
  if (added == nullptr) return nullptr;
  char* const text = reinterpret_cast<char*>(added) + offsetof(Kept, text);
  value.copy(text, value.size());
  added->next = first;
  while (!first.compare_exchange_weak(added->next, added)) {
  }
  return text;
}

}  // namespace

// The clock of DXGI's frame statistics and of Direct3D 12's calibration.
Nanoseconds monotonic_now() {
  constexpr std::int64_t kSecond = 1'000'000'000;
  LARGE_INTEGER frequency;
  LARGE_INTEGER ticks;
  QueryPerformanceFrequency(&frequency);
  QueryPerformanceCounter(&ticks);
  return Nanoseconds(ticks.QuadPart / frequency.QuadPart * kSecond +
                     ticks.QuadPart % frequency.QuadPart * kSecond / frequency.QuadPart);
}

Nanoseconds unix_now() { return std::chrono::system_clock::now().time_since_epoch(); }
std::uint32_t process_id() { return GetCurrentProcessId(); }
std::uint32_t thread_id() { return GetCurrentThreadId(); }

std::uint64_t memory_bytes() {
  MEMORYSTATUSEX memory{};
  memory.dwLength = sizeof memory;
  GlobalMemoryStatusEx(&memory);
  return memory.ullTotalPhys;
}

std::uint64_t random_bits() {
  std::uint64_t bits = 0;
  BCryptGenRandom(nullptr, reinterpret_cast<PUCHAR>(&bits), sizeof bits,
                  BCRYPT_USE_SYSTEM_PREFERRED_RNG);
  return bits ^ static_cast<std::uint64_t>(unix_now().count()) ^ std::uint64_t{process_id()} << 40;
}

const char* setting(const char* name) {
  WidePath wide{};
  std::array<char, 3 * kMaxPath> room{};
  const DWORD size = GetEnvironmentVariableW(widened(name).data(), wide.data(), kMaxPath);
  if (size >= kMaxPath) tell({name, " is too long, and is ignored."});
  return size == 0 || size >= kMaxPath ? nullptr : kept(narrowed({wide.data(), size}, room));
}

void tell(std::initializer_list<std::string_view> parts) {
  std::array<char, 2048> line{};
  std::size_t size = write_message(std::span(line).first(line.size() - 2), parts);
  line[size++] = '\n';
  const WidePath wide = widened(line.data());
  const HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
  DWORD written = 0;
  // A game seldom has a console, and its developer looks in the debugger.
  if (!WriteConsoleW(errors, wide.data(), static_cast<DWORD>(wcslen(wide.data())), &written,
                     nullptr) &&
      !WriteFile(errors, line.data(), static_cast<DWORD>(size), &written, nullptr)) {
    OutputDebugStringW(wide.data());
  }
}

std::string_view host_name(std::span<char> room) {
  std::array<wchar_t, 256> name{};
  auto size = static_cast<DWORD>(name.size());
  GetComputerNameExW(ComputerNameDnsHostname, name.data(), &size);
  return narrowed(name.data(), room);
}

// GetVersionEx gives only the newest version that the program's manifest knows.
std::string_view os_name(std::span<char> room) {
  OSVERSIONINFOW version{};
  version.dwOSVersionInfoSize = sizeof version;
  system_function<LONG WINAPI(OSVERSIONINFOW*)>(L"ntdll.dll", "RtlGetVersion")(&version);
  std::array<char, 40> numbers{};
  std::snprintf(numbers.data(), numbers.size(), "%lu.%lu.%lu", version.dwMajorVersion,
                version.dwMinorVersion, version.dwBuildNumber);
  // Times under Wine say little about Windows.
  const auto wine = system_function<const char*()>(L"ntdll.dll", "wine_get_version");
  return join(room, {"Windows ", numbers.data(), wine != nullptr ? ", under Wine " : "",
                     wine != nullptr ? wine() : ""});
}

std::string_view command_line(std::span<char> room) {
  int count = 0;
  wchar_t** const words = CommandLineToArgvW(GetCommandLineW(), &count);
  std::size_t used = 0;
  for (int at = 0; at < count && used < room.size(); ++at) {
    // The app is named after what follows the program's last slash.
    if (at == 0) std::replace(words[0], words[0] + wcslen(words[0]), L'\\', L'/');
    const std::size_t size = narrowed(words[at], room.subspan(used, room.size() - used - 1)).size();
    if (size == 0 && *words[at] != 0) break;
    used += size;
    room[used++] = '\0';
  }
  LocalFree(static_cast<void*>(words));
  return {room.data(), used};
}

bool Thread::start(void (*body)(void*), void* argument) {
  body_ = body;
  argument_ = argument;
  // The thread may outlive the program's FreeLibrary, and its code must too.
  HMODULE own = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<const wchar_t*>(&exit_hook), &own);
  const auto enter = [](void* self) -> unsigned {
    using Describe = HRESULT WINAPI(HANDLE, const wchar_t*);
    if (auto* describe = system_function<Describe>(L"kernelbase.dll", "SetThreadDescription")) {
      describe(GetCurrentThread(), L"framescope");
    }
    static_cast<Thread*>(self)->body_(static_cast<Thread*>(self)->argument_);
    return 0;
  };
  handle_ =
      _beginthreadex(nullptr, 1U << 20, enter, this, STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
  return handle_ != 0;
}

void Thread::join() {
  if (handle_ == 0) return;
  WaitForSingleObject(reinterpret_cast<HANDLE>(handle_), INFINITE);
  CloseHandle(reinterpret_cast<HANDLE>(handle_));
  handle_ = 0;
}

AppendedFile::~AppendedFile() {
  if (handle_ != -1) CloseHandle(native(handle_));
}

void AppendedFile::choose(const char* folder, std::string_view name, const char* extension) {
  join({path_, kMaxPath - 1}, {folder, "\\", name, extension});
}

bool AppendedFile::write(std::span<const std::byte> bytes) {
  if (failed_) return false;
  if (handle_ == -1) handle_ = create_file(path_);
  for (failed_ = handle_ == -1; !failed_ && !bytes.empty();) {
    const auto most = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), 1U << 30));
    DWORD written = 0;
    failed_ = !WriteFile(native(handle_), bytes.data(), most, &written, nullptr);
    bytes = bytes.subspan(written);
  }
  std::array<char, 480> room{};
  if (failed_) tell({"cannot write ", path_, ": ", last_error(room), "."});
  return !failed_;
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) UnmapViewOfFile(bytes_.data());
  disown();
}

// Its lock is that it is open for writing, which `run` can test.
std::span<std::byte> MappedFile::create(const char* folder, std::string_view name,
                                        const char* extension, std::size_t size) {
  join({path_, kMaxPath - 1}, {folder, "\\", name, extension});
  join({draft_path_, kMaxPath - 1}, {folder, "\\", name, ".draft"});
  handle_ = create_file(draft_path_);
  // The mapping makes the file that long, and so reserves its space.
  const HANDLE mapping = handle_ == -1
                             ? nullptr
                             : CreateFileMappingW(native(handle_), nullptr, PAGE_READWRITE,
                                                  static_cast<DWORD>(std::uint64_t{size} >> 32),
                                                  static_cast<DWORD>(size), nullptr);
  void* memory = mapping != nullptr ? MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, size) : nullptr;
  std::array<char, 480> room{};
  const std::string_view cause = memory == nullptr ? last_error(room) : "";
  if (mapping != nullptr) CloseHandle(mapping);
  if (memory != nullptr) return bytes_ = {static_cast<std::byte*>(memory), size};
  tell({"cannot make ", path_, ": ", cause,
        ". The spool stays in memory, and a crash will lose what the server lacks."});
  if (handle_ != -1) DeleteFileW(widened(draft_path_).data());
  disown();
  return {};
}

void MappedFile::publish() {
  if (handle_ != -1) MoveFileW(widened(draft_path_).data(), widened(path_).data());
}

void MappedFile::disown() {
  if (handle_ != -1) CloseHandle(native(handle_));
  handle_ = -1;
  bytes_ = {};
}

void on_fork(void (* /*in_child*/)()) {}

// A DLL's own exit handlers run only once Windows has killed the thread that sends. So this joins
// the program's, in whichever shared C runtime it uses.
void on_exit(void (*last_words)()) {
  exit_hook = last_words;
  using AtExit = int(void (*)());
  for (AtExit* add : {system_function<AtExit>(L"ucrtbase.dll", "_crt_atexit"),
                      system_function<AtExit>(L"ucrtbased.dll", "_crt_atexit"),
                      system_function<AtExit>(L"msvcrt.dll", "atexit")}) {
    if (add != nullptr) add(run_exit_hook);
  }
}

void yield() { SwitchToThread(); }

ThreadSystem* open_thread_system(Arena& /*arena*/, const framescope_options& /*options*/) {
  return nullptr;
}

}  // namespace framescope::core::platform
