// The program's processes are a job. Windows has no signal that asks a program to end, so its
// windows are closed, as its user would close them.
#include <algorithm>
#include <utility>

#include "cli/platform/spawn_windows.h"
#include "cli/process_tree.h"

namespace framescope::cli {
namespace {

/// Returns whether the job has a window.
bool close_windows_of(HANDLE job) {
  struct Search {
    HANDLE job;
    bool found;
  } search{job, false};
  EnumWindows(
      [](HWND window, LPARAM given) -> BOOL {
        auto& own = *reinterpret_cast<Search*>(given);
        DWORD id = 0;
        GetWindowThreadProcessId(window, &id);
        const Handle process(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, id));
        BOOL member = FALSE;
        if (process && IsWindowVisible(window) && IsProcessInJob(process.get(), own.job, &member) &&
            member && PostMessageW(window, WM_CLOSE, 0, 0)) {
          own.found = true;
        }
        return TRUE;
      },
      reinterpret_cast<LPARAM>(&search));
  return search.found;
}

}  // namespace

struct ProcessTree::Native {
  Handle job{CreateJobObjectW(nullptr, nullptr)};
  Handle root;
  std::optional<Exit> root_exit;
  bool interrupted = false;
};

ProcessTree::ProcessTree(const Launch& launch) : native_(std::make_unique<Native>()) {
  // A launcher that asks to take its child out of the job would otherwise fail to start it.
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_BREAKAWAY_OK;
  if (!native_->job ||
      !SetInformationJobObject(native_->job.get(), JobObjectExtendedLimitInformation, &limits,
                               sizeof limits)) {
    throw_last_error("cannot start " + launch.command.front());
  }
  Started started = spawn(launch, native_->job.get());
  native_->root = std::move(started.process);
  root_ = started.id;
}

ProcessTree::~ProcessTree() = default;

// Our other children are not in the job.
void ProcessTree::leave_out(ProcessId /*child*/) {}

void ProcessTree::reap() { native_->root_exit = exit_from(native_->root.get()); }

std::optional<Exit> ProcessTree::exit_of(ProcessId member) const {
  return member == root_ ? native_->root_exit : std::nullopt;
}

bool ProcessTree::is_empty() const {
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts{};
  QueryInformationJobObject(native_->job.get(), JobObjectBasicAccountingInformation, &counts,
                            sizeof counts, nullptr);
  return counts.ActiveProcesses == 0;
}

// A console program has had the keys itself. The second time means "now".
void ProcessTree::pass_on(const Signal& /*signal*/) {
  if (std::exchange(native_->interrupted, true)) return kill();
  close_windows_of(native_->job.get());
}

void ProcessTree::ask_to_end() {
  if (!close_windows_of(native_->job.get())) kill();
}

void ProcessTree::kill() { TerminateJobObject(native_->job.get(), kKilled); }

}  // namespace framescope::cli
