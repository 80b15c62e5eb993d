// The console's events arrive on a thread of their own, and wait in a queue to be taken.
#include <windows.h>

#include <condition_variable>
#include <deque>
#include <mutex>

#include "cli/signals.h"

namespace framescope::cli {
namespace {

struct Heard {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Signal> signals;
};

/// It is never destroyed, since an event may come while the process exits.
Heard& heard() {
  static Heard& kept = *new Heard;
  return kept;
}

BOOL WINAPI hear(DWORD event) {
  const bool from_keys = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
  {
    const std::lock_guard lock(heard().mutex);
    heard().signals.push_back({event == CTRL_C_EVENT ? SIGINT : SIGTERM, true, from_keys});
  }
  heard().changed.notify_all();
  // When the console closes, the process ends as soon as this returns, or a few seconds on.
  if (!from_keys) Sleep(INFINITE);
  return TRUE;
}

}  // namespace

Signals::Signals(Which which) : which_(which) {
  [[maybe_unused]] static const BOOL hearing = SetConsoleCtrlHandler(hear, TRUE);
}

std::optional<Signal> Signals::take(std::chrono::milliseconds wait) const {
  Heard& queue = heard();
  std::unique_lock lock(queue.mutex);
  if (!queue.changed.wait_for(lock, wait, [&] { return !queue.signals.empty(); })) return {};
  const Signal signal = queue.signals.front();
  queue.signals.pop_front();
  return signal;
}

}  // namespace framescope::cli
