// What the timing logic needs of a GPU. A real driver and the tests' simulated GPU both fill it in.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace framescope::gl {

using Nanoseconds = std::chrono::nanoseconds;

enum class Query : std::uint32_t { kNone = 0 };

/// How many bits of each kind of reading are valid; 0 if the driver lacks the kind.
struct TimerBits {
  std::uint32_t timestamp = 0;
  std::uint32_t elapsed = 0;
};

/// The time between two readings of a counter that has `bits` bits and may have wrapped. An end
/// before its begin comes out huge.
inline std::uint64_t ticks_between(std::uint64_t begin, std::uint64_t end, std::uint32_t bits) {
  return (end - begin) & (bits >= 64 ? UINT64_MAX : (std::uint64_t{1} << bits) - 1);
}

/// Whether the GPU can have been busy for so long, allowing for coarse and drifting clocks.
inline bool is_believable(std::uint64_t busy_ns, Nanoseconds passed) {
  const Nanoseconds most = passed + passed / 10 + std::chrono::milliseconds(1);
  return busy_ns <= static_cast<std::uint64_t>(most.count());
}

/// No function here waits for the GPU.
class Queries {
 public:
  virtual ~Queries() = default;

  virtual TimerBits bits() const = 0;
  /// A query serves for timestamps or for elapsed time, never both.
  virtual Query create() = 0;
  virtual void destroy(Query query) = 0;

  virtual void stamp(Query query) = 0;
  virtual void begin_elapsed(Query query) = 0;
  virtual void end_elapsed() = 0;
  /// Keeps what was just queried apart from the work that follows, where a driver would blend them.
  virtual void separate() = 0;

  /// Nanoseconds, once the GPU has got there.
  virtual std::optional<std::uint64_t> result(Query query) = 0;
  /// Whether the GPU's clock has been disturbed since the last call.
  virtual bool take_disjoint() = 0;
  virtual std::optional<std::uint64_t> gpu_now() = 0;
  virtual Nanoseconds cpu_now() = 0;
};

}  // namespace framescope::gl
