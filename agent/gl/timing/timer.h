// Times one context's passes on the GPU, and reports the readings when they come, frames later.
//
// A measurement covers a pass or, for differenced timing, a run of passes. It pauses when the
// program flushes or waits, and goes on with the next draw, so that a GPU left idle in the middle
// of a pass does not count as busy. Each stretch between pauses has queries of its own.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "framescope.h"
#include "gl/timing/audit.h"
#include "gl/timing/plan.h"
#include "gl/timing/queries.h"
#include "gl/timing/query_pool.h"
#include "gl/timing/sweep.h"

namespace framescope::gl {

/// Whether all the commands so far are on their way to the GPU.
enum class Flushed : bool { kNo, kYes };

class Timer {
 public:
  explicit Timer(Queries& queries) : queries_(queries), pool_(queries) {}

  /// Until this is called, and after `stop`, the timer makes no queries.
  void start(framescope_recording* recording, framescope_context* context, TimingPlan plan);
  /// Gives up for good without touching the driver, as after a lost context.
  void stop(const char* reason);

  /// `identity` is the same for the same pass in the next frame.
  void begin_pass(framescope_pass_id pass, std::uint64_t identity);
  /// Call before the pass's first work, and again after anything that may have stopped the clock.
  void resume();
  /// The next work cannot be timed, which spoils the open measurement.
  void skip();
  /// Stops the clock until `resume`, unless the measurement is on its last stretch.
  void pause();
  /// Stops the clock in any case.
  void halt();
  void end_pass();
  void end_frame();
  /// Reports the readings that have come in.
  void collect(Flushed flushed);
  bool awaits_readings() const { return !pending_.empty(); }

  /// The program begins or ends a GL_TIME_ELAPSED query, of which only one can be active.
  void set_held(bool held);
  bool has_elapsed_query_active() const { return running_ && !uses_stamps(); }
  bool owns(std::uint32_t name) const { return pool_.owns(Query{name}); }
  /// Gives up a query whose name the program has chosen for one of its own.
  void surrender(std::uint32_t name);

  /// How many queries were issued since the last call.
  std::uint64_t take_query_count();

 private:
  static constexpr std::size_t kMostStretches = 4;

  /// An elapsed-time query has only an `end`.
  struct Stretch {
    Query begin = Query::kNone;
    Query end = Query::kNone;
  };
  struct Measurement {
    framescope_pass_id pass = 0;
    Nanoseconds issued{};
    std::array<Stretch, kMostStretches> stretches{};
    std::size_t stretch_count = 0;
    /// Why it will give no reading.
    std::optional<framescope_reading> spoilt;
  };
  struct Reading {
    std::uint64_t begin = 0;
    std::uint64_t duration_ns = 0;
    std::uint64_t busy_ns = 0;
  };

  bool differenced() const { return plan_.method == FRAMESCOPE_TIMER_DIFFERENCED; }
  bool uses_stamps() const;
  void adopt(TimingPlan plan);
  void report_status();
  void spoil(framescope_reading why);
  void drop(Measurement& ended, framescope_reading why);
  void end_measurement();
  std::optional<Reading> read(const Measurement& measurement);
  void report(const Measurement& measurement, const Reading& reading, Nanoseconds now);
  void review(Nanoseconds now);

  Queries& queries_;
  QueryPool pool_;
  framescope_recording* recording_ = nullptr;
  framescope_context* context_ = nullptr;
  TimingPlan plan_;
  framescope_name_id reason_ = 0;
  Audit audit_;
  Sweep sweep_;
  PassList frame_;
  bool run_timed_ = false;

  std::optional<Measurement> open_;
  bool running_ = false;
  bool held_ = false;
  /// Oldest first. The first `settled_` were issued before the last `collect`.
  std::vector<Measurement> pending_;
  std::size_t settled_ = 0;
  std::vector<Reading> readings_;
  std::optional<std::uint64_t> last_end_;
  /// No work still to come was issued before this.
  Nanoseconds last_collect_{};
  std::optional<Nanoseconds> calibrated_;
  std::uint64_t query_count_ = 0;
};

}  // namespace framescope::gl
