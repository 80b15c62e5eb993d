// A recording that is kept moving: by a thread of its own, or by the program's calls.
#pragma once

#include <atomic>

#include "core/handles.h"

namespace framescope::core {

/// What derives from it adds a thread reporter.
class RunningRecording : public framescope_recording {
 public:
  /// Makes a `Kind` and starts it. On failure it tells why, closes the link and returns null.
  template <class Kind>
  static Kind* start(const Settings& settings, Link& link) {
    Kind* made = create<Kind>(settings.options.allocator, settings, link);
    if (made != nullptr && made->start_thread()) return made;
    platform::tell(
        {made == nullptr ? "out of memory" : "cannot start a thread", ". Nothing is recorded."});
    if (made != nullptr) made->free();
    link.close();
    return nullptr;
  }

  /// Does the thread's work once, without waiting, if there is no thread.
  void pump_for_program();
  /// Unless `patient`, it gives up as soon as a connection fails.
  void stop(Nanoseconds timeout, bool patient);
  /// Destroys it, but not its link.
  virtual void free() = 0;

  /// False in a forked child, which has a copy of the recording but not its thread.
  bool ours() const { return process_ == platform::process_id(); }

 protected:
  RunningRecording(const Settings& settings, Link& link, bool has_thread)
      : framescope_recording(settings, link, platform::monotonic_now), has_thread_(has_thread) {}
  ~RunningRecording() = default;

  /// The next poll of the thread reporter is the last.
  virtual void finish_threads() {}

 private:
  bool start_thread();
  void run();
  void deliver_rest();

  bool has_thread_;
  platform::Thread thread_;
  std::uint32_t process_ = platform::process_id();
  std::atomic<bool> stopping_ = false;
  Nanoseconds deadline_{};
  bool patient_ = false;
};

}  // namespace framescope::core
