// What processes and signals need beyond what every POSIX system has, on Linux.
#include <pthread.h>

#include "cli/host.h"
#include "cli/platform/spawn_posix.h"

namespace framescope::cli {
namespace {

sigset_t held_for(Signals::Which which) {
  sigset_t held;
  sigemptyset(&held);
  for (const int number : {SIGINT, SIGTERM}) sigaddset(&held, number);
  if (which != Signals::kForServer) sigaddset(&held, SIGHUP);
  if (which == Signals::kForProgram) {
    for (const int number : {SIGQUIT, SIGUSR1, SIGUSR2, SIGCHLD, SIGPIPE}) sigaddset(&held, number);
  }
  return held;
}

}  // namespace

Signals::Signals(Which which) : which_(which) {
  const sigset_t held = held_for(which);
  pthread_sigmask(SIG_BLOCK, &held, nullptr);
  if (which == kForServer) std::signal(SIGPIPE, SIG_IGN);
}

std::optional<Signal> Signals::take(std::chrono::milliseconds wait) const {
  const sigset_t held = held_for(which_);
  const timespec timeout{wait.count() / 1000, wait.count() % 1000 * 1'000'000};
  siginfo_t info{};
  const int number = sigtimedwait(&held, &info, &timeout);
  if (number < 0) return {};
  // A hang-up may reach the session's leader alone.
  return Signal{number,
                number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT,
                info.si_code == SI_KERNEL && number != SIGHUP};
}

void close_other_files(posix_spawn_file_actions_t& files) {
  posix_spawn_file_actions_addclosefrom_np(&files, 3);
}

bool can_interpose() { return true; }

std::filesystem::path own_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

}  // namespace framescope::cli
