// Follows the program's processes through /proc.
#include "cli/process_tree.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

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

ProcessTree::ProcessTree(const Launch& launch) {
  // A shell that execs us hands over its background jobs as well.
  const std::vector<pid_t> earlier = members();
  outsiders_.insert(earlier.begin(), earlier.end());
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  root_ = spawn(launch);
}

void ProcessTree::reap() {
  int status = 0;
  for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (outsiders_.erase(pid) == 0) ended_.emplace(pid, status);
  }
}

std::optional<int> ProcessTree::wait_status(pid_t pid) const {
  const auto found = ended_.find(pid);
  if (found == ended_.end()) return {};
  return found->second;
}

std::vector<pid_t> ProcessTree::members() const {
  auto children = children_by_parent();
  std::vector<pid_t> found = {getpid()};
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const pid_t child : children[found[next]]) {
      if (!outsiders_.contains(child)) found.push_back(child);
    }
  }
  found.erase(found.begin());
  return found;
}

void ProcessTree::signal(int number, pid_t spared_group) const {
  for (const pid_t pid : members()) {
    if (spared_group == 0 || getpgid(pid) != spared_group) kill(pid, number);
  }
}

}  // namespace framescope::cli
