// Starts a program on Windows, with its words, its environment and no handle but its three streams.
#include "cli/platform/spawn_windows.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include "cli/checkout.h"
#include "cli/host.h"

namespace framescope::cli {
namespace {

std::wstring wide(const std::string& text) {
  const auto size = static_cast<int>(text.size());
  std::wstring result(text.size(), L'\0');
  result.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, result.data(), size));
  return result;
}

/// Windows looks in the current folder before the PATH, as users expect of `run -- game.exe`. But a
/// checkout must not be able to bring its own git.exe.
std::string program_of(const Launch& launch) {
  const std::filesystem::path name = launch.command.front();
  if (!launch.captured || name.has_parent_path()) {
    return std::filesystem::path(name).make_preferred().string();
  }
  std::array<wchar_t, 4096> found{};
  const std::wstring folders = wide(from_environment("PATH").value_or(";"));
  const DWORD size = SearchPathW(folders.c_str(), name.c_str(), L".exe",
                                 static_cast<DWORD>(found.size()), found.data(), nullptr);
  if (size == 0 || size >= found.size()) throw_last_error("cannot start " + name.string());
  return std::filesystem::path(found.data()).string();
}

std::wstring command_line_of(const Launch& launch) {
  std::string line = '"' + program_of(launch) + '"';
  for (auto word = launch.command.begin() + 1; word != launch.command.end(); ++word) {
    const bool plain = !word->empty() && word->find_first_of(" \t\n\v\"&|<>^") == std::string::npos;
    line += ' ' + (plain ? *word : in_shell_quotes(*word));
  }
  return wide(line);
}

/// It must be sorted by name, in any case.
std::wstring environment_of(const Launch& launch) {
  const auto before = [](const std::wstring& a, const std::wstring& b) {
    return CompareStringOrdinal(a.c_str(), -1, b.c_str(), -1, TRUE) == CSTR_LESS_THAN;
  };
  std::map<std::wstring, std::wstring, decltype(before)> variables(before);
  for (const auto& [name, value] : launch.environment) variables[wide(name)] = wide(value);
  wchar_t* const own = GetEnvironmentStringsW();
  for (const wchar_t* at = own; at != nullptr && *at != 0; at += wcslen(at) + 1) {
    const std::wstring_view entry = at;
    // Each drive's current folder has a name that begins with "=".
    const std::size_t equals = entry.find(L'=', 1);
    if (equals != entry.npos) variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  FreeEnvironmentStringsW(own);
  std::wstring block;
  for (const auto& [name, value] : variables) block += name + L'=' + value + L'\0';
  return block + L'\0';
}

Handle inheritable_file(const std::filesystem::path& path, DWORD access) {
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  const HANDLE file =
      CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                  &inherited, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (file == INVALID_HANDLE_VALUE) throw_last_error("cannot open " + path.string());
  return Handle(file);
}

/// A stream that we lack becomes the null device.
Handle inheritable_copy(HANDLE handle) {
  HANDLE copy = nullptr;
  if (handle != INVALID_HANDLE_VALUE &&
      DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, TRUE,
                      DUPLICATE_SAME_ACCESS)) {
    return Handle(copy);
  }
  return inheritable_file("NUL", GENERIC_READ | GENERIC_WRITE);
}

std::array<Handle, 3> streams_of(const Launch& launch, HANDLE output, HANDLE errors) {
  HANDLE input = INVALID_HANDLE_VALUE;
  Handle log;
  if (!launch.detached_log.empty()) {
    log = inheritable_file(launch.detached_log, FILE_APPEND_DATA | FILE_READ_ATTRIBUTES);
    output = errors = log.get();
  } else if (!launch.captured) {
    input = GetStdHandle(STD_INPUT_HANDLE);
    output = GetStdHandle(STD_OUTPUT_HANDLE);
    errors = GetStdHandle(STD_ERROR_HANDLE);
  }
  return {inheritable_copy(input), inheritable_copy(launch.stdout_to_stderr ? errors : output),
          inheritable_copy(errors)};
}

}  // namespace

Started spawn(const Launch& launch, HANDLE job, HANDLE output, HANDLE errors) {
  const std::string failure = "cannot start " + launch.command.front();
  const bool detached = !launch.detached_log.empty();
  std::wstring command_line = command_line_of(launch);
  std::wstring environment = environment_of(launch);
  // A folder cannot be removed while it is some process's current one.
  const std::filesystem::path folder = detached ? own_folder().root_path() : "";
  const std::array<Handle, 3> streams = streams_of(launch, output, errors);
  std::array<HANDLE, 3> handles = {streams[0].get(), streams[1].get(), streams[2].get()};

  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<std::byte> list(size);
  STARTUPINFOEXW startup{};
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = handles[0];
  startup.StartupInfo.hStdOutput = handles[1];
  startup.StartupInfo.hStdError = handles[2];
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(list.data());
  if (!InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size)) {
    throw_last_error(failure);
  }
  const std::unique_ptr<_PROC_THREAD_ATTRIBUTE_LIST, decltype(&DeleteProcThreadAttributeList)> held(
      startup.lpAttributeList, DeleteProcThreadAttributeList);

  // A new process group has Ctrl-C turned off.
  const DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT |
                      (detached ? DETACHED_PROCESS : 0) |
                      (detached || launch.shielded ? CREATE_NEW_PROCESS_GROUP : 0);
  PROCESS_INFORMATION made{};
  if (!UpdateProcThreadAttribute(held.get(), 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, handles.data(),
                                 sizeof handles, nullptr, nullptr) ||
      !CreateProcessW(nullptr, command_line.data(), nullptr, nullptr, TRUE, flags,
                      environment.data(), detached ? folder.c_str() : nullptr, &startup.StartupInfo,
                      &made)) {
    throw_last_error(failure);
  }
  Started started{Handle(made.hProcess), static_cast<ProcessId>(made.dwProcessId)};
  const Handle thread(made.hThread);
  if (job != nullptr && !AssignProcessToJobObject(job, made.hProcess)) {
    const auto cause = static_cast<int>(GetLastError());
    TerminateProcess(made.hProcess, kKilled);
    throw std::system_error(cause, std::system_category(), failure);
  }
  ResumeThread(made.hThread);
  return started;
}

std::optional<Exit> exit_from(HANDLE process) {
  DWORD code = 0;
  if (WaitForSingleObject(process, 0) != WAIT_OBJECT_0 || !GetExitCodeProcess(process, &code)) {
    return {};
  }
  const auto status = static_cast<int>(code);
  if (code == CONTROL_C_EXIT) return Exit{128 + SIGINT, "killed by Ctrl-C"};
  // An exception that nothing handles leaves its code, whose top bits say "error".
  if (code >> 28 != 0xC) return Exit{status, "exited with status " + std::to_string(status)};
  constexpr DWORD kMissingLibrary = 0xC0000135;
  std::array<char, 16> hex{};
  std::snprintf(hex.data(), hex.size(), "0x%08X", static_cast<unsigned>(code));
  return Exit{status, std::string("killed by exception ") + hex.data() +
                          (code == EXCEPTION_ACCESS_VIOLATION ? " (access violation)"
                           : code == EXCEPTION_STACK_OVERFLOW ? " (stack overflow)"
                           : code == kMissingLibrary          ? " (a DLL is missing)"
                                                              : "")};
}

}  // namespace framescope::cli
