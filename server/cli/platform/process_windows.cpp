// Follows one child on Windows. Its anonymous pipes cannot be waited on, so they are polled.
#include <algorithm>

#include "cli/platform/spawn_windows.h"

namespace framescope::cli {
namespace {

/// One of a child's streams.
struct Pipe {
  void open() {
    constexpr DWORD kPipeBytes = 1U << 20;
    HANDLE reading = nullptr;
    HANDLE writing = nullptr;
    if (!CreatePipe(&reading, &writing, nullptr, kPipeBytes))
      throw_last_error("cannot make a pipe");
    ours.reset(reading);
    theirs.reset(writing);
  }

  /// Returns whether there was anything.
  bool read_into(std::string& text) const {
    DWORD size = 0;
    if (!ours || !PeekNamedPipe(ours.get(), nullptr, 0, nullptr, &size, nullptr) || size == 0) {
      return false;
    }
    const std::size_t before = text.size();
    text.resize(before + size);
    ReadFile(ours.get(), &text[before], size, &size, nullptr);
    text.resize(before + size);
    return true;
  }

  Handle ours;
  Handle theirs;
};

}  // namespace

struct Process::Native {
  Pipe output;
  Pipe errors;
  Started child;
};

Process::Process(const Launch& launch) : native_(std::make_unique<Native>()) {
  if (launch.captured) {
    native_->output.open();
    native_->errors.open();
  }
  native_->child =
      spawn(launch, nullptr, native_->output.theirs.get(), native_->errors.theirs.get());
  native_->output.theirs.reset();
  native_->errors.theirs.reset();
}

Process::~Process() = default;

ProcessId Process::id() const { return native_->child.id; }

std::optional<Exit> Process::wait(std::chrono::milliseconds time) {
  constexpr DWORD kPollMilliseconds = 5;
  const auto deadline = std::chrono::steady_clock::now() + time;
  for (;;) {
    std::optional<Exit> exit = exit_from(native_->child.process.get());
    const bool had_output = native_->output.read_into(printed_.output);
    const bool had_errors = native_->errors.read_into(printed_.errors);
    if (exit || std::chrono::steady_clock::now() >= deadline) return exit;
    if (had_output || had_errors) continue;
    WaitForSingleObject(native_->child.process.get(), kPollMilliseconds);
  }
}

void Process::kill() {
  const HANDLE process = native_->child.process.get();
  if (TerminateProcess(process, kKilled)) WaitForSingleObject(process, INFINITE);
}

std::filesystem::path own_folder() {
  std::wstring name(32768, L'\0');
  name.resize(GetModuleFileNameW(nullptr, name.data(), static_cast<DWORD>(name.size())));
  return std::filesystem::path(name).parent_path();
}

std::filesystem::path own_program(const std::string& name) {
  return own_folder() / (name + ".exe");
}

}  // namespace framescope::cli
