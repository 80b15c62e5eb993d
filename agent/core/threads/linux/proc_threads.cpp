// The formats are those of proc(5).
#include "core/threads/linux/proc_threads.h"

#include <cstdio>

namespace framescope::core::platform {

ShortText<95> ProcThreads::clock_name() {
  std::string_view boot = BriefFile("/proc/sys/kernel/random/boot_id").read(room_);
  ShortText<95> name(take_word(boot));
  if (const Nanoseconds offset = clock_offset(); offset.count() != 0 && !name.empty()) {
    std::snprintf(room_.data(), room_.size(), "%+lld", static_cast<long long>(offset.count()));
    name.append(room_.data());
  }
  return name;
}

CoreSet ProcThreads::allowed_cores() {
  const std::string_view status = BriefFile("/proc/thread-self/status").read(room_);
  return cores_in(status_field(status, "Cpus_allowed_list"));
}

const char* ProcThreads::why_no_counters() {
  if (tasks_.list().empty()) return "The program cannot read /proc, which lists its threads.";
  if (!core_waits(thread_id()) || !running_time(thread_id())) {
    return "This kernel keeps no scheduler counters for threads (CONFIG_SCHED_INFO).";
  }
  return nullptr;
}

std::span<const std::uint32_t> ProcThreads::list_threads() { return tasks_.list(); }

std::optional<Nanoseconds> ProcThreads::running_time(std::uint32_t thread) {
  return thread_running_time(thread);
}

std::optional<ThreadReading> ProcThreads::read(std::uint32_t thread) {
  const std::optional<TaskStat> stat = read_stat(thread);
  const std::optional<CoreWaits> waits = core_waits(thread);
  if (!stat || !waits) return std::nullopt;
  ThreadReading reading{.core = stat->core};
  reading.counts.ready = waits->ready;
  const std::string_view status = tasks_.read(thread, "status", room_);
  if (status.empty()) return std::nullopt;
  reading.counts.waits = number_in(status_field(status, "voluntary_ctxt_switches"));
  reading.counts.preemptions = number_in(status_field(status, "nonvoluntary_ctxt_switches"));
  reading.allowed = cores_in(status_field(status, "Cpus_allowed_list"));
  name(thread, stat->name, reading);
  return reading;
}

std::optional<CoreWaits> ProcThreads::core_waits(std::uint32_t thread) {
  std::string_view text = tasks_.read(thread, "schedstat", room_);
  if (take_word(text).empty()) return std::nullopt;
  const Nanoseconds ready(number_in<std::int64_t>(take_word(text)));
  return CoreWaits{ready, number_in(take_word(text))};
}

std::optional<Switch> ProcThreads::state_of(std::uint32_t thread) {
  const Nanoseconds now = monotonic_now();
  const auto before = running_time(thread);
  const std::optional<TaskStat> stat = read_stat(thread);
  if (!stat) return std::nullopt;
  // /proc says "R" of a thread that waits for a core too, but then its clock stands still.
  const wire::SwitchKind kind = !stat->runnable                  ? wire::SwitchKind::Waiting
                                : running_time(thread) != before ? wire::SwitchKind::In
                                                                 : wire::SwitchKind::Woken;
  return Switch{now, thread, stat->core, kind};
}

std::optional<ProcThreads::TaskStat> ProcThreads::read_stat(std::uint32_t thread) {
  std::string_view text = tasks_.read(thread, "stat", room_);
  // The name is in brackets, and may have more of them.
  const std::size_t open = text.find('(');
  const std::size_t close = text.rfind(')');
  if (close == std::string_view::npos || open > close) return std::nullopt;
  TaskStat stat{.name = text.substr(open + 1, close - open - 1)};
  text.remove_prefix(close + 1);
  stat.runnable = take_word(text) == "R";
  constexpr int kStateField = 3;
  constexpr int kCoreField = 39;
  for (int field = kStateField + 1; field < kCoreField; ++field) take_word(text);
  stat.core = number_in<std::uint16_t>(take_word(text));
  return stat;
}

/// A thread starts with its creator's name, which is most often the main thread's.
void ProcThreads::name(std::uint32_t thread, const ThreadName& name, ThreadReading& reading) {
  if (thread == process_) {
    main_name_ = name;
    if (program_name_.empty()) program_name_ = name;
  }
  const bool inherited = name == program_name_ || (thread != process_ && name == main_name_);
  const bool sampler = name.view() == kSamplerThreadName;
  reading.own = thread == thread_id() || sampler || (!inherited && name.view() == "framescope");
  if (reading.own) {
    reading.name = std::string_view(sampler ? "Framescope sampler" : "Framescope agent");
  } else if (!inherited) {
    reading.name = name;
  }
}

}  // namespace framescope::core::platform
