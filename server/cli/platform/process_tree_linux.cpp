// The program stays in our process group, so that it keeps the terminal. Its processes are found by
// descent instead, through /proc: this process adopts any that lose their parent.
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>

#include "cli/platform/spawn_posix.h"
#include "cli/process_tree.h"

namespace framescope::cli {
namespace {

std::map<pid_t, std::vector<pid_t>> children_by_parent() {
  std::map<pid_t, std::vector<pid_t>> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const pid_t pid = std::atoi(entry.path().filename().c_str());
    if (pid <= 0) continue;
    std::string stat;
    std::getline(std::ifstream(entry.path() / "stat"), stat, '\0');
    // "PID (NAME) STATE PARENT ...", where the name may hold anything.
    std::istringstream fields(stat.substr(stat.rfind(')') + 1));
    char state = 0;
    pid_t parent = 0;
    if (fields >> state >> parent) children[parent].push_back(pid);
  }
  return children;
}

}  // namespace

struct ProcessTree::Native {
  /// Parents come before their children.
  [[nodiscard]] std::vector<pid_t> members() const {
    auto children = children_by_parent();
    std::vector<pid_t> found = {getpid()};
    for (std::size_t next = 0; next < found.size(); ++next) {
      for (const pid_t child : children[found[next]]) {
        if (!outsiders.contains(child)) found.push_back(child);
      }
    }
    found.erase(found.begin());
    return found;
  }

  /// Signals every member, but for those in the process group `spared_group`.
  void signal(int number, pid_t spared_group = 0) const {
    for (const pid_t pid : members()) {
      if (spared_group == 0 || getpgid(pid) != spared_group) ::kill(pid, number);
    }
  }

  std::set<pid_t> outsiders;
  std::map<pid_t, int> wait_statuses;
};

ProcessTree::ProcessTree(const Launch& launch) : native_(std::make_unique<Native>()) {
  // A shell that execs us hands over its background jobs as well.
  const std::vector<pid_t> earlier = native_->members();
  native_->outsiders.insert(earlier.begin(), earlier.end());
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  root_ = spawn(launch);
}

ProcessTree::~ProcessTree() = default;

void ProcessTree::leave_out(ProcessId child) { native_->outsiders.insert(child); }

void ProcessTree::reap() {
  int status = 0;
  for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (native_->outsiders.erase(pid) == 0) native_->wait_statuses.emplace(pid, status);
  }
}

std::optional<Exit> ProcessTree::exit_of(ProcessId member) const {
  const auto found = native_->wait_statuses.find(member);
  if (found == native_->wait_statuses.end()) return {};
  return exit_from(found->second);
}

bool ProcessTree::is_empty() const { return native_->members().empty(); }

void ProcessTree::pass_on(const Signal& signal) {
  if (signal.asks_to_end) {
    // The terminal's keys signal our whole process group, and many programs take a second Ctrl-C to
    // mean "now".
    native_->signal(signal.number, signal.from_keys ? getpgrp() : 0);
  } else if ((signal.number == SIGUSR1 || signal.number == SIGUSR2) && !exit_of(root_)) {
    ::kill(root_, signal.number);
  }
}

void ProcessTree::ask_to_end() { native_->signal(SIGTERM); }

void ProcessTree::kill() { native_->signal(SIGKILL); }

}  // namespace framescope::cli
