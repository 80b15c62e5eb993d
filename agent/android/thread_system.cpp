// ThreadSystem on Android: the counters of /proc alone. Every app is under a seccomp filter that
// kills it for a call outside the phone's list, so perf_event_open is not even linked.
#include <algorithm>

#include "core/threads/linux/proc_threads.h"

namespace framescope::core::platform {
namespace {

class AndroidThreads final : public ProcThreads {
 public:
  EntryName entry(std::uint32_t thread) override {
    return std::string_view(thread == process_id() ? "main" : "");
  }

  // SELinux refuses an app /proc/stat, and logs each try.
  void read_idle_times(std::span<Nanoseconds, kMaxCores> times) override {
    std::fill(times.begin(), times.end(), Nanoseconds(-1));
  }

  Access start_switches(Scope) override {
    return {Scope::kNone, "Android does not tell an app of context switches. Perfetto shows them."};
  }
  bool follow(std::uint32_t) override { return false; }
  void unfollow(std::uint32_t) override {}
  bool take_switches(Nanoseconds, FixedList<Switch>&) override { return false; }
  void stop_switches() override {}

  const char* sample(bool, SampleLog&) override {
    return "Stacks are not sampled on Android. simpleperf samples them.";
  }
  void close() override {}
};

}  // namespace

ThreadSystem* open_thread_system(Arena& arena, const framescope_options& /*options*/) {
  const std::span<AndroidThreads> room = arena.take<AndroidThreads>(1);
  return room.empty() ? nullptr : new (room.data()) AndroidThreads;
}

}  // namespace framescope::core::platform
