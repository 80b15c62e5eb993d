// At each tick of a thread's running time, the kernel copies its registers and the top of its stack
// into a ring. No signal is sent, and the thread does none of the unwinding.
#include "core/threads/linux/sampler.h"

#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <thread>

#include "core/threads/linux/perf_ring.h"
#include "core/threads/linux/proc_threads.h"
#include "core/threads/linux/unwinder.h"

namespace framescope::core::platform {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kCopiedStackBytes = 32U << 10;
/// A ring holds 15 samples for each 512 KiB, and is emptied in the time of about 3.
constexpr std::size_t kSampleRingBytes = 512U << 10;
constexpr int kSamplesBetweenLooks = 3;
/// Rings are locked memory. After the first few, only a thread that runs gets one.
constexpr std::size_t kRingsForAnyThread = 8;
constexpr std::size_t kMostSampleRings = 64;
constexpr Nanoseconds kSampleListingInterval = 20ms;
/// When rings are short, a thread that has not been sampled for this long gives up its own.
constexpr Nanoseconds kRestBeforeEviction = 1s;

/// libdw keeps files open. In a table of this thread's own, the program cannot close them, run out
/// of descriptors for them, or hand them to a child.
bool leave_descriptor_table() {
  constexpr unsigned kCloseRangeUnshare = 2;
  if (syscall(SYS_close_range, 0, ~0U, kCloseRangeUnshare) == 0) return true;
  if (unshare(CLONE_FILES) != 0) return false;
  const long limit = std::min(sysconf(_SC_OPEN_MAX), 1L << 20);
  for (int descriptor = 0; descriptor < limit; ++descriptor) close(descriptor);
  return true;
}

const char* why_no_samples(int error) {
  switch (error) {
    case EACCES:
      return "Stacks are not sampled: the kernel refuses perf_event_open to this user. Run: sudo "
             "sysctl kernel.perf_event_paranoid=2";
    case EPERM:
      return "Stacks are not sampled: a sandbox refuses perf_event_open. In Docker, allow it with "
             "--cap-add PERFMON.";
    case ENOMEM:
      return "Some threads' stacks are not sampled: 64 threads can be at once, as far as the limit "
             "on locked memory (ulimit -l) allows.";
    default:
      return "Stacks are not sampled: this kernel cannot copy them through perf_event_open.";
  }
}

constexpr const char* kFilteredSampling =
    "Stacks are not sampled: the program is under a seccomp filter, which might kill it for that. "
    "If the filter allows perf_event_open, set FRAMESCOPE_THREADS=switches.";

}  // namespace

/// What the sampling thread keeps.
class Sampler::Run {
 public:
  explicit Run(Sampler& sampler)
      : sampler_(sampler),
        log_(*sampler.log_),
        period_(Nanoseconds(1s) / sampler.hz_),
        unwinder_(log_),
        in_kernel_(log_.define("", "(in the kernel)", 0)),
        not_sampled_(log_.define("", "(not sampled)", 0)) {}

  void run() {
    const Nanoseconds pause = std::clamp<Nanoseconds>(period_ * kSamplesBetweenLooks, 1ms, 10ms);
    for (Nanoseconds next_listing{}; !refused_ && !sampler_.stopping_;) {
      const Nanoseconds now = monotonic_now();
      for (auto& [id, thread] : threads_) read_ring(id, thread);
      if (!sampler_.wanted_) {
        release_all();
      } else if (now >= next_listing) {
        list_threads(now);
        next_listing = now + kSampleListingInterval * (1 + static_cast<int>(threads_.size() / 32));
      }
      std::this_thread::sleep_for(threads_.empty() ? kSampleListingInterval : pause);
    }
    release_all();
  }

 private:
  struct Sampled {
    PerfRing ring;
    bool own = false;
    Nanoseconds listed{};
    /// Its running time when it was last listed without a ring.
    Nanoseconds running{};
    Nanoseconds last_sample{};
    /// By the event's count of its running time, how much the log has been told of.
    Nanoseconds accounted{};
    bool lost = false;
  };

  void list_threads(Nanoseconds now) {
    const std::span<const std::uint32_t> ids = tasks_.list();
    if (ids.empty()) {
      sampler_.trouble_ = "Stacks are not sampled: the program cannot read /proc.";
      refused_ = true;
    }
    for (const std::uint32_t id : ids) {
      const auto [place, fresh] = threads_.try_emplace(id);
      Sampled& thread = place->second;
      thread.listed = now;
      if (fresh) thread.own = id == thread_id() || is_agents(id);
      if (thread.own || thread.ring.is_open() || refused_) continue;
      const Nanoseconds running = thread_running_time(id).value_or(0ns);
      if (fresh) thread.running = running;
      const bool busy = running - thread.running >= period_;
      if (!busy && rings_ >= kRingsForAnyThread) continue;
      thread.running = running;
      attach(id, thread, now, busy);
    }
    for (auto& [id, thread] : threads_) {
      if (thread.listed != now) release(id, thread);
    }
    std::erase_if(threads_, [&](const auto& item) { return item.second.listed != now; });
  }

  bool is_agents(std::uint32_t id) const {
    std::array<char, 32> room{};
    return id != process_id() && tasks_.read(id, "comm", room) == "framescope\n";
  }

  int open_ring(std::uint32_t id, Sampled& thread) {
    if (rings_ == kMostSampleRings) return ENOMEM;
    perf_event_attr attributes = PerfRing::attributes(PERF_COUNT_SW_CPU_CLOCK);
    attributes.sample_period = period_.count();
    attributes.sample_type =
        PERF_SAMPLE_TIME | PERF_SAMPLE_READ | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attributes.sample_regs_user = Unwinder::kRegisterMask;
    attributes.sample_stack_user = kCopiedStackBytes;
    attributes.exclude_kernel = sees_kernel_ ? 0 : 1;
    const int error = thread.ring.open(attributes, static_cast<int>(id), -1, kSampleRingBytes,
                                       kSampleRingBytes / 4);
    if (error == EACCES && std::exchange(sees_kernel_, false)) return open_ring(id, thread);
    return error;
  }

  void attach(std::uint32_t id, Sampled& thread, Nanoseconds now, bool busy) {
    if (!sampler_.bold_ && is_filtered()) {
      sampler_.trouble_ = kFilteredSampling;
      refused_ = true;
      return;
    }
    int error = open_ring(id, thread);
    if (error == ENOMEM && busy && evict_one(now)) error = open_ring(id, thread);
    if (error == 0) {
      ++rings_;
      thread.last_sample = now;
      thread.accounted = 0ns;
    } else if (error == ENOMEM ? busy : error != ESRCH) {
      sampler_.trouble_ = why_no_samples(error);
      refused_ = error != ENOMEM;
    }
  }

  bool evict_one(Nanoseconds now) {
    for (auto& [id, thread] : threads_) {
      if (!thread.ring.is_open() || now - thread.last_sample < kRestBeforeEviction) continue;
      release(id, thread);
      thread.running = thread_running_time(id).value_or(0ns);
      return true;
    }
    return false;
  }

  void release(std::uint32_t id, Sampled& thread) {
    if (!thread.ring.is_open()) return;
    read_ring(id, thread);
    thread.ring.close();
    --rings_;
  }

  void release_all() {
    for (auto& [id, thread] : threads_) release(id, thread);
    threads_.clear();
  }

  void read_ring(std::uint32_t id, Sampled& thread) {
    PerfRing& ring = thread.ring;
    if (!ring.is_open()) return;
    ring.begin_reading();
    for (perf_event_header header = ring.peek(); header.size != 0; header = ring.peek()) {
      if (header.type == PERF_RECORD_SAMPLE) read_sample(id, thread);
      thread.lost |= header.type == PERF_RECORD_LOST || header.type == PERF_RECORD_THROTTLE;
      ring.pop(header);
      ring.end_reading();
    }
  }

  void read_sample(std::uint32_t id, Sampled& thread) {
    struct Head {
      std::int64_t time, running;
      std::uint64_t abi;
      Unwinder::Registers registers;
      std::uint64_t stack_room;
    };
    const auto head = thread.ring.field<Head>(0);
    if (head.abi == PERF_SAMPLE_REGS_ABI_NONE || head.stack_room > stack_.size()) return;
    const std::size_t size =
        head.stack_room == 0
            ? 0
            : std::min(thread.ring.field<std::uint64_t>(sizeof head + head.stack_room),
                       head.stack_room);
    thread.ring.copy(sizeof head, stack_.data(), size);
    const Nanoseconds time = thread.last_sample = Nanoseconds(head.time) + clock_offset_;

    // Ticks that gave no sample still count, so that the total is the thread's running time.
    const std::int64_t missed = (Nanoseconds(head.running) - thread.accounted) / period_ - 1;
    const std::uint32_t cause = thread.lost || sees_kernel_ ? not_sampled_ : in_kernel_;
    if (missed > 0 && log_.add(time, id, period_ * missed, {&cause, 1})) {
      thread.accounted += period_ * missed;
    }
    thread.lost =
        !log_.add(time, id, period_, unwinder_.unwind(head.registers, {stack_.data(), size}));
    if (!thread.lost) thread.accounted += period_;
  }

  Sampler& sampler_;
  SampleLog& log_;
  Nanoseconds period_;
  Nanoseconds clock_offset_ = clock_offset();
  Unwinder unwinder_;
  std::uint32_t in_kernel_;
  std::uint32_t not_sampled_;
  TaskList tasks_;
  std::map<std::uint32_t, Sampled> threads_;
  std::size_t rings_ = 0;
  /// Whether ticks in the kernel give the stack that called it, which takes privilege.
  bool sees_kernel_ = true;
  bool refused_ = false;
  std::array<char, kCopiedStackBytes> stack_{};
};

Sampler::Sampler(std::uint32_t hz, bool bold) : hz_(hz), bold_(bold) {
  if (hz != 0) trouble_ = Unwinder::load();
}

const char* Sampler::sample(bool wanted, SampleLog& log) {
  wanted_ = wanted;
  if (!wanted || log_ != nullptr || trouble_ != nullptr) return trouble_;
  log_ = &log;
  const auto body = [](void* self) {
    auto& sampler = *static_cast<Sampler*>(self);
    pthread_setname_np(pthread_self(), kSamplerThreadName);
    if (leave_descriptor_table()) return Run(sampler).run();
    sampler.trouble_ = "Stacks are not sampled: a sandbox refuses both close_range and unshare.";
  };
  if (!bold_ && is_filtered()) {
    trouble_ = kFilteredSampling;
  } else if (!thread_.start(body, this)) {
    trouble_ = "Stacks are not sampled: a thread could not be started for it.";
  }
  return trouble_;
}

void Sampler::stop() {
  stopping_ = true;
  thread_.join();
}

}  // namespace framescope::core::platform
