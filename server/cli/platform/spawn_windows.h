// What the Windows files of this folder share.
#pragma once

#include <windows.h>

#include <system_error>

#include "cli/process.h"

namespace framescope::cli {

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

[[noreturn]] inline void throw_last_error(const std::string& what) {
  throw std::system_error(static_cast<int>(GetLastError()), std::system_category(), what);
}

/// The status of a process that we ended, which is a shell's for SIGKILL.
inline constexpr DWORD kKilled = 137;

struct Started {
  Handle process;
  ProcessId id = 0;
};

/// It joins `job`, if there is one, before it runs. `output` and `errors` are the pipes of a
/// captured launch. Throws std::system_error.
Started spawn(const Launch& launch, HANDLE job, HANDLE output = nullptr, HANDLE errors = nullptr);
/// None while it runs.
std::optional<Exit> exit_from(HANDLE process);

}  // namespace framescope::cli
