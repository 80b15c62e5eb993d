// The POSIX calls behind starting programs and taking signals.
#include "cli/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

namespace framescope::cli {
namespace {

std::vector<std::string> merged_environment(const std::map<std::string, std::string>& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!changes.contains({*entry, std::strcspn(*entry, "=")})) entries.emplace_back(*entry);
  }
  for (const auto& change : changes) entries.push_back(change.first + "=" + change.second);
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Signals::Signals(std::initializer_list<int> numbers) {
  sigemptyset(&held_);
  for (const int number : numbers) sigaddset(&held_, number);
  pthread_sigmask(SIG_BLOCK, &held_, nullptr);
}

std::optional<siginfo_t> Signals::take(std::chrono::milliseconds wait) const {
  const timespec timeout{wait.count() / 1000, wait.count() % 1000 * 1'000'000};
  siginfo_t info{};
  if (sigtimedwait(&held_, &info, &timeout) < 0) return {};
  return info;
}

pid_t spawn(const Launch& launch) {
  std::vector<std::string> command = launch.command;
  std::vector<std::string> environment = merged_environment(launch.environment);
  const std::vector<char*> argv = pointers_to(command);
  const std::vector<char*> envp = pointers_to(environment);
  const bool detached = !launch.detached_log.empty();
  // If our parent left it ignored, the kernel would discard the child's status.
  std::signal(SIGCHLD, SIG_DFL);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (detached) {
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, launch.detached_log.c_str(),
                                     O_WRONLY | O_CREAT | O_APPEND, 0644);
    posix_spawn_file_actions_addchdir_np(&files, "/");
  }
  if (detached || launch.stdout_to_stderr) {
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  }
  if (detached || !launch.inherit_files) posix_spawn_file_actions_addclosefrom_np(&files, 3);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(
      &attributes, detached ? POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID : POSIX_SPAWN_SETSIGMASK);

  pid_t pid = 0;
  const int error = posix_spawnp(&pid, argv[0], &files, &attributes, argv.data(), envp.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start " + command.front());
  }
  return pid;
}

std::filesystem::path own_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

int shell_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

std::string describe_ending(int wait_status) {
  if (!WIFSIGNALED(wait_status)) {
    return "exited with status " + std::to_string(WEXITSTATUS(wait_status));
  }
  const int number = WTERMSIG(wait_status);
  return "killed by signal " + std::to_string(number) + " (" + strsignal(number) + ")";
}

}  // namespace framescope::cli
