// The part of a ThreadSystem that /proc gives to any process, with no unusual system call.
#pragma once

#include "core/threads/linux/proc.h"

namespace framescope::core::platform {

inline constexpr const char* kSamplerThreadName = "framescope-walk";

class ProcThreads : public ThreadSystem {
 public:
  ShortText<95> clock_name() override;
  CoreSet allowed_cores() override;
  const char* why_no_counters() override;
  std::span<const std::uint32_t> list_threads() override;
  std::optional<Nanoseconds> running_time(std::uint32_t thread) override;
  std::optional<ThreadReading> read(std::uint32_t thread) override;
  std::optional<CoreWaits> core_waits(std::uint32_t thread) override;
  std::optional<Switch> state_of(std::uint32_t thread) override;

 protected:
  ~ProcThreads() = default;

  /// Enough for /proc/stat's line for each core.
  std::array<char, 64U << 10> room_;

 private:
  struct TaskStat {
    ThreadName name;
    bool runnable = false;
    std::uint16_t core = 0;
  };

  std::optional<TaskStat> read_stat(std::uint32_t thread);
  void name(std::uint32_t thread, const ThreadName& name, ThreadReading& reading);

  std::uint32_t process_ = process_id();
  ThreadName program_name_;
  ThreadName main_name_;
  TaskList tasks_;
};

}  // namespace framescope::core::platform
