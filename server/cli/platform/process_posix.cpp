// Starts programs and reads their output on any POSIX system.
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <system_error>

#include "cli/platform/spawn_posix.h"

// NOLINTNEXTLINE(readability-redundant-declaration): only glibc's headers declare it.
extern "C" char** environ;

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

/// One of a child's streams.
struct Pipe {
  Pipe() = default;
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    shut(ours);
    shut(theirs);
  }

  static void shut(int& end) {
    if (end >= 0) close(end);
    end = -1;
  }

  void open() {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    }
    ours = ends[0];
    theirs = ends[1];
    for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
    fcntl(ours, F_SETFL, O_NONBLOCK);
  }

  /// Takes no more than a pipe can hold, so that an endless writer cannot keep us here.
  void read_into(std::string& text) {
    constexpr int kMostPieces = 64;
    std::array<char, 16384> piece{};
    for (int pieces = 0; ours >= 0 && pieces < kMostPieces; ++pieces) {
      const ssize_t size = read(ours, piece.data(), piece.size());
      if (size < 0) return;
      if (size == 0) shut(ours);
      text.append(piece.data(), static_cast<std::size_t>(size));
    }
  }

  int ours = -1;
  int theirs = -1;
};

}  // namespace

ProcessId spawn(const Launch& launch, int output, int errors) {
  std::vector<std::string> command = launch.command;
  std::vector<std::string> environment = merged_environment(launch.environment);
  const std::vector<char*> argv = pointers_to(command);
  const std::vector<char*> envp = pointers_to(environment);
  const bool detached = !launch.detached_log.empty();
  // If our parent left it ignored, the kernel would discard the child's status.
  std::signal(SIGCHLD, SIG_DFL);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (launch.captured) {
    posix_spawn_file_actions_adddup2(&files, errors, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  }
  if (detached || launch.captured) {
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  if (detached) {
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, launch.detached_log.c_str(),
                                     O_WRONLY | O_CREAT | O_APPEND, 0644);
    posix_spawn_file_actions_addchdir_np(&files, "/");
  }
  if (detached || launch.stdout_to_stderr) {
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  }
  if (detached || !launch.inherit_files) close_other_files(files);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  const int apart = detached ? POSIX_SPAWN_SETSID : launch.shielded ? POSIX_SPAWN_SETPGROUP : 0;
  posix_spawnattr_setflags(&attributes, static_cast<short>(POSIX_SPAWN_SETSIGMASK | apart));

  pid_t pid = 0;
  const int error = posix_spawnp(&pid, argv[0], &files, &attributes, argv.data(), envp.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start " + command.front());
  }
  return pid;
}

Exit exit_from(int wait_status) {
  if (!WIFSIGNALED(wait_status)) {
    const int status = WEXITSTATUS(wait_status);
    return {status, "exited with status " + std::to_string(status)};
  }
  const int number = WTERMSIG(wait_status);
  return {128 + number,
          "killed by signal " + std::to_string(number) + " (" + strsignal(number) + ")"};
}

struct Process::Native {
  void collect(int options) {
    // It stays 0 if a ProcessTree has collected the child already.
    int status = 0;
    if (!exit && waitpid(id, &status, options) != 0) exit = exit_from(status);
  }

  pid_t id = 0;
  Pipe output;
  Pipe errors;
  std::optional<Exit> exit;
};

Process::Process(const Launch& launch) : native_(std::make_unique<Native>()) {
  if (launch.captured) {
    native_->output.open();
    native_->errors.open();
  }
  native_->id = spawn(launch, native_->output.theirs, native_->errors.theirs);
  Pipe::shut(native_->output.theirs);
  Pipe::shut(native_->errors.theirs);
}

Process::~Process() = default;

ProcessId Process::id() const { return native_->id; }

std::optional<Exit> Process::wait(std::chrono::milliseconds time) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + time;
  for (;;) {
    native_->collect(WNOHANG);
    native_->output.read_into(printed_.output);
    native_->errors.read_into(printed_.errors);
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (native_->exit || left <= 0ms) return native_->exit;
    // Its pipes close as it ends, unless it has handed them on.
    std::array<pollfd, 2> pipes{
        {{native_->output.ours, POLLIN, 0}, {native_->errors.ours, POLLIN, 0}}};
    const bool open = pipes[0].fd >= 0 || pipes[1].fd >= 0;
    poll(pipes.data(), pipes.size(), static_cast<int>(std::min(left, open ? 20ms : 1ms).count()));
  }
}

void Process::kill() {
  native_->collect(WNOHANG);
  if (native_->exit) return;
  ::kill(native_->id, SIGKILL);
  native_->collect(0);
}

std::filesystem::path own_program(const std::string& name) { return own_folder() / name; }

}  // namespace framescope::cli
