// ThreadSystem on Linux, with perf events, and what glibc knows of threads.
#include <unistd.h>

#include <algorithm>

#include "core/threads/linux/entry_finder.h"
#include "core/threads/linux/proc_threads.h"
#include "core/threads/linux/sampler.h"
#include "core/threads/linux/switch_rings.h"

namespace framescope::core::platform {
namespace {

class LinuxThreads final : public ProcThreads {
 public:
  explicit LinuxThreads(const framescope_options& options)
      : rings_(options.threads == FRAMESCOPE_THREADS_SWITCHES),
        sampler_(options.sample_hz, options.threads == FRAMESCOPE_THREADS_SWITCHES) {}

  EntryName entry(std::uint32_t thread) override {
    if (thread == process_id()) return std::string_view("main");
    return entries_.find(thread);
  }

  void read_idle_times(std::span<Nanoseconds, kMaxCores> times) override {
    std::ranges::fill(times, Nanoseconds(-1));
    const Nanoseconds tick = Nanoseconds(std::chrono::seconds(1)) / sysconf(_SC_CLK_TCK);
    std::string_view text = BriefFile("/proc/stat").read(room_);
    for (take_line(text); text.starts_with("cpu");) {
      std::string_view line = take_line(text);
      const std::uint64_t core = number_in(take_word(line).substr(3));
      for (int busy = 0; busy < 3; ++busy) take_word(line);
      // A core is as free while its last thread waits for a disk.
      const auto idle = number_in<std::int64_t>(take_word(line));
      if (core < kMaxCores) times[core] = tick * (idle + number_in<std::int64_t>(take_word(line)));
    }
  }

  Access start_switches(Scope most) override { return rings_.start(most); }
  bool follow(std::uint32_t thread) override { return rings_.follow(thread); }
  void unfollow(std::uint32_t thread) override { rings_.unfollow(thread); }
  bool take_switches(Nanoseconds until, FixedList<Switch>& switches) override {
    return rings_.take(until, switches);
  }
  void stop_switches() override { rings_.stop(); }

  const char* sample(bool wanted, SampleLog& log) override { return sampler_.sample(wanted, log); }

  void close() override {
    rings_.stop();
    sampler_.stop();
  }

 private:
  EntryFinder entries_;
  SwitchRings rings_;
  Sampler sampler_;
};

}  // namespace

ThreadSystem* open_thread_system(Arena& arena, const framescope_options& options) {
  const std::span<LinuxThreads> room = arena.take<LinuxThreads>(1);
  return room.empty() ? nullptr : new (room.data()) LinuxThreads(options);
}

}  // namespace framescope::core::platform
