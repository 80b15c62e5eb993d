// Keeps recordings moving until they stop, and sees them through fork and exit.
#include <framescope.h>

#include <atomic>

#include "core/running_recording.h"

namespace framescope::core {
namespace {

using namespace std::chrono_literals;

/// The rings are emptied by the clock, since waking this thread would cost the render thread a
/// system call.
constexpr Nanoseconds kPumpInterval = 10ms;
/// The most that we add to a program's exit.
constexpr Nanoseconds kExitTimeout = 1s;
/// The same, while a capture that someone asked for is on its way to the server.
constexpr Nanoseconds kExitTimeoutForCapture = 10s;

enum class Sharing : std::uint8_t { kNotStarted, kStarting, kStarted };

std::atomic<Sharing> sharing = Sharing::kNotStarted;
std::atomic<RunningRecording*> shared = nullptr;

void start_shared() {
  static bool hooked = false;
  if (!std::exchange(hooked, true)) {
    platform::on_fork([] {
      if (RunningRecording* parents = shared.exchange(nullptr)) parents->disown();
      sharing = Sharing::kNotStarted;
    });
    platform::on_exit([] {
      RunningRecording* recording = shared;
      if (recording != nullptr && recording->ours()) recording->stop(kExitTimeout, false);
    });
  }
  shared = static_cast<RunningRecording*>(framescope_start(nullptr));
  sharing = Sharing::kStarted;
}

}  // namespace

bool RunningRecording::start_thread() {
  const auto body = [](void* self) { static_cast<RunningRecording*>(self)->run(); };
  return !has_thread_ || thread_.start(body, this);
}

void RunningRecording::run() {
  while (!stopping_.load(std::memory_order_acquire)) {
    pump();
    link().wait(kPumpInterval);
  }
  deliver_rest();
}

void RunningRecording::pump_for_program() {
  if (has_thread_) return;
  link().wait(0s);
  pump();
}

void RunningRecording::stop(Nanoseconds timeout, bool patient) {
  patient_ = patient;
  deadline_ = registry().now() + timeout;
  stopping_.store(true, std::memory_order_release);
  has_thread_ ? thread_.join() : deliver_rest();
}

void RunningRecording::deliver_rest() {
  finish_threads();
  finish();
  if (!patient_ && sending_captures()) deadline_ = registry().now() + kExitTimeoutForCapture;
  const std::uint32_t failures = sender().failures();
  for (pump(); !delivered() && !sender().refused() && registry().now() < deadline_ &&
               (patient_ || sender().failures() == failures);
       pump()) {
    link().wait(kPumpInterval);
  }
  if (sending_captures())
    platform::tell({"a capture was lost: the program ended before it could be sent."});
  link().disconnect();
}

}  // namespace framescope::core

namespace core = framescope::core;

int framescope_stop(framescope_recording* handle, uint32_t timeout_ms) {
  auto* recording = static_cast<core::RunningRecording*>(handle);
  if (recording == nullptr || recording == core::shared || !recording->ours()) return 0;
  recording->close_contexts();
  recording->stop(std::chrono::milliseconds(timeout_ms), true);
  const bool delivered = recording->delivered();
  recording->link().close();
  recording->free();
  return delivered ? 1 : 0;
}

framescope_recording* framescope_shared() {
  while (core::sharing != core::Sharing::kStarted) {
    auto expected = core::Sharing::kNotStarted;
    if (core::sharing.compare_exchange_strong(expected, core::Sharing::kStarting)) {
      core::start_shared();
    } else {
      core::platform::yield();
    }
  }
  return core::shared;
}
