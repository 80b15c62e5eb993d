// Starts a thread that waits for its starter's word, and then takes its time to end.
#include <atomic>

#include "port/conformance/checks.h"

namespace framescope::conformance {
namespace {

constexpr std::int64_t kThreadPatience = 3 * kSecond;

/// It outlives the check, since a thread that is not joined may still use it.
struct Meeting {
  framescope_port port;
  std::atomic<bool> running;
  std::atomic<bool> told_to_end;
  std::atomic<bool> ended;
  std::atomic<std::int64_t> began_at;
  std::atomic<std::uint32_t> id;
} meeting;

bool comes_true(const std::atomic<bool>& flag) {
  const std::int64_t deadline = now(meeting.port) + kThreadPatience;
  while (!flag && now(meeting.port) < deadline) rest(meeting.port, kMillisecond);
  return flag;
}

std::uint32_t own_id(const framescope_port& port) {
  return port.thread_id != nullptr ? port.thread_id(port.user) : 0;
}

void attend(void* argument) {
  if (argument != &meeting) return;
  meeting.id = own_id(meeting.port);
  meeting.began_at = now(meeting.port);
  meeting.running = true;
  comes_true(meeting.told_to_end);
  rest(meeting.port, 200 * kMillisecond);
  meeting.ended = true;
}

Outcome meet(const framescope_port& port) {
  meeting.running = meeting.told_to_end = meeting.ended = false;
  const std::int64_t before = now(port);
  if (port.thread_start(port.user, attend, &meeting) == 0) {
    return failed("thread_start returned 0. It must return 1 when it has started the thread.");
  }
  if (meeting.ended) {
    return failed(
        "thread_start returned only when the body had ended. It must run on a thread of its own.");
  }
  if (!comes_true(meeting.running)) {
    return failed(
        "the thread did not run the body, with its argument, in 3 s. Is it made suspended?");
  }
  const std::int64_t after = now(port);
  meeting.told_to_end = true;
  port.thread_join(port.user);
  if (!meeting.ended) {
    comes_true(meeting.ended);
    return failed("thread_join returned while the thread still ran.");
  }
  if (meeting.began_at < before || meeting.began_at > after) {
    return failed(
        "clock_ns reads another time on the new thread. It must be the same on every core.");
  }
  if (port.thread_id != nullptr &&
      (meeting.id == own_id(port) || meeting.id == 0 || own_id(port) == 0)) {
    return failed("thread_id gave %u and %u for two threads. They must differ, and not be 0.",
                  static_cast<unsigned>(own_id(port)), static_cast<unsigned>(meeting.id));
  }
  return ok("runs beside its starter, is joined, and starts again.");
}

}  // namespace

Outcome check_thread(const framescope_port& port) {
  if (port.thread_start == nullptr) {
    return outcome(Outcome::kSkipped,
                   "the port has none, so the engine must call framescope_pump.");
  }
  meeting.port = port;
  const Outcome first = meet(port);
  return first.verdict == Outcome::kFailed ? first : meet(port);
}

}  // namespace framescope::conformance
