// Issues timer queries around passes, and turns their results into readings.
#include "gl/timing/timer.h"

#include <algorithm>
#include <utility>

namespace framescope::gl {
namespace {

constexpr Nanoseconds kCalibrationPeriod = std::chrono::seconds(1);

}  // namespace

void Timer::start(framescope_recording* recording, framescope_context* context, TimingPlan plan) {
  recording_ = recording;
  context_ = context;
  last_collect_ = queries_.cpu_now();
  adopt(std::move(plan));
  if (plan_.method == FRAMESCOPE_TIMER_UNAVAILABLE) return;
  // The flag may be up from before our first query.
  queries_.take_disjoint();
  if (queries_.bits().timestamp != 0) framescope_gpu_clock(context_, 1, queries_.bits().timestamp);
}

void Timer::stop(const char* reason) {
  plan_.method = FRAMESCOPE_TIMER_UNAVAILABLE;
  open_.reset();
  running_ = false;
  pending_.clear();
  framescope_timer_status(context_, plan_.method, framescope_name(recording_, reason), 0, 0);
}

void Timer::adopt(TimingPlan plan) {
  plan_ = std::move(plan);
  reason_ = framescope_name(recording_, plan_.reason.c_str());
  audit_ = {};
  frame_ = {};
  last_end_.reset();
  report_status();
}

void Timer::report_status() {
  framescope_timer_status(context_, plan_.method, reason_, differenced() ? sweep_.number() : 0,
                          differenced() ? sweep_.passes_left() : 0);
}

bool Timer::uses_stamps() const {
  return plan_.method == FRAMESCOPE_TIMER_TIMESTAMPS || (differenced() && !plan_.elapsed_usable);
}

void Timer::begin_pass(framescope_pass_id pass, std::uint64_t identity) {
  if (plan_.method == FRAMESCOPE_TIMER_UNAVAILABLE || pass == 0) return;
  if (!differenced() || frame_.count == 0) open_ = Measurement{pass, last_collect_, {}, 0, {}};
  if (open_) open_->pass = pass;
  frame_.add(identity);
}

void Timer::resume() {
  if (!open_ || running_ || open_->spoilt) return;
  if (held_ && !uses_stamps()) return spoil(FRAMESCOPE_READING_HELD);
  if (open_->stretch_count == kMostStretches) return spoil(FRAMESCOPE_READING_NO_QUERY);
  if (!pool_.has(uses_stamps() ? 2 : 1)) return spoil(FRAMESCOPE_READING_NO_QUERY);

  Stretch& stretch = open_->stretches[open_->stretch_count++];
  stretch.end = pool_.take();
  if (uses_stamps()) {
    stretch.begin = pool_.take();
    queries_.stamp(stretch.begin);
  } else {
    queries_.begin_elapsed(stretch.end);
  }
  query_count_ += uses_stamps() ? 2 : 1;
  running_ = true;
  queries_.separate();
}

void Timer::skip() { spoil(FRAMESCOPE_READING_NO_QUERY); }

void Timer::spoil(framescope_reading why) {
  if (!open_ || open_->spoilt) return;
  halt();
  open_->spoilt = why;
}

void Timer::drop(Measurement& ended, framescope_reading why) {
  if (ended.spoilt) return;
  ended.spoilt = why;
  framescope_gpu_unknown(context_, ended.pass, why);
}

void Timer::pause() {
  // The last stretch runs on, so a program that flushes after every draw does not drain the pool.
  if (open_ && open_->stretch_count < kMostStretches) halt();
}

void Timer::halt() {
  if (!std::exchange(running_, false)) return;
  if (uses_stamps()) {
    queries_.stamp(open_->stretches[open_->stretch_count - 1].end);
  } else {
    queries_.end_elapsed();
  }
}

void Timer::end_pass() {
  if (!open_) return;
  if (open_->spoilt) framescope_gpu_unknown(context_, open_->pass, *open_->spoilt);
  if (!differenced() || frame_.count >= sweep_.run_length()) end_measurement();
}

void Timer::end_measurement() {
  if (!open_) return;
  halt();
  run_timed_ = !open_->spoilt;
  if (open_->stretch_count > 0) pending_.push_back(*open_);
  open_.reset();
}

void Timer::end_frame() {
  if (plan_.method == FRAMESCOPE_TIMER_UNAVAILABLE) return;
  end_measurement();
  if (frame_.count > 0) queries_.separate();
  const bool retime = framescope_retime_requested(context_) != 0;
  if (differenced()) {
    const auto before = std::pair(sweep_.number(), sweep_.passes_left());
    sweep_.end_frame(frame_, run_timed_, retime);
    if (before != std::pair(sweep_.number(), sweep_.passes_left())) report_status();
  }
  frame_ = {};
  run_timed_ = false;
}

void Timer::set_held(bool held) {
  held_ = held;
  if (held && !uses_stamps()) halt();
}

void Timer::surrender(std::uint32_t name) {
  const Query query{name};
  if (!pool_.owns(query)) return;
  const auto find = [query](Measurement& measurement) -> Query* {
    for (Stretch& stretch : measurement.stretches) {
      if (stretch.begin == query) return &stretch.begin;
      if (stretch.end == query) return &stretch.end;
    }
    return nullptr;
  };
  if (Query* held = open_ ? find(*open_) : nullptr) {
    spoil(FRAMESCOPE_READING_NO_QUERY);
    *held = Query::kNone;
  }
  for (Measurement& measurement : pending_) {
    if (Query* held = find(measurement)) {
      drop(measurement, FRAMESCOPE_READING_NO_QUERY);
      *held = Query::kNone;
    }
  }
  pool_.destroy(query);
}

std::uint64_t Timer::take_query_count() { return std::exchange(query_count_, 0); }

std::optional<Timer::Reading> Timer::read(const Measurement& measurement) {
  std::array<std::uint64_t, kMostStretches> begins{};
  std::array<std::uint64_t, kMostStretches> ends{};
  // Even a spoilt measurement's queries must be done before reuse, or reusing them would wait.
  for (std::size_t i = measurement.stretch_count; i-- > 0;) {
    const Stretch& stretch = measurement.stretches[i];
    for (auto [query, value] : {std::pair(stretch.end, &ends[i]), {stretch.begin, &begins[i]}}) {
      if (query == Query::kNone) continue;
      const std::optional<std::uint64_t> result = queries_.result(query);
      if (!result) return std::nullopt;
      *value = *result;
    }
  }

  Reading reading;
  if (measurement.spoilt) return reading;
  const std::uint32_t bits = uses_stamps() ? queries_.bits().timestamp : 64;
  for (std::size_t i = 0; i < measurement.stretch_count; ++i) {
    std::uint64_t duration = ticks_between(begins[i], ends[i], bits);
    std::uint64_t busy = duration;
    if (uses_stamps()) {
      if (last_end_) {
        busy = std::min(busy, ticks_between(*last_end_, ends[i], bits));
        // It ended before an earlier pass did, and so lies wholly within busy time.
        if (ticks_between(ends[i], *last_end_, bits) < ticks_between(*last_end_, ends[i], bits)) {
          busy = 0;
        }
      }
      last_end_ = ends[i];
      if (plan_.consecutive_ends && busy > 0) {
        begins[i] += duration - busy;
        duration = busy;
      }
    }
    // An impossible stretch must not wrap the sum back into a possible one.
    reading.duration_ns += std::min(duration, UINT64_MAX / kMostStretches);
    reading.busy_ns += std::min(busy, UINT64_MAX / kMostStretches);
  }
  reading.begin = begins[0];
  return reading;
}

void Timer::report(const Measurement& measurement, const Reading& reading, Nanoseconds now) {
  const framescope_pass_id pass = measurement.pass;
  if (!audit_.believes(reading.duration_ns, reading.busy_ns, measurement.issued, now) ||
      !audit_.has_ticked()) {
    last_end_.reset();
    return framescope_gpu_unknown(context_, pass, FRAMESCOPE_READING_IMPOSSIBLE);
  }
  if (differenced()) return framescope_gpu_run(context_, pass, reading.duration_ns);
  if (!uses_stamps()) return framescope_gpu_elapsed(context_, pass, reading.duration_ns);
  framescope_gpu_timestamps(context_, pass, reading.begin, reading.begin + reading.duration_ns);
}

void Timer::collect(Flushed flushed) {
  if (plan_.method == FRAMESCOPE_TIMER_UNAVAILABLE) return;
  // Asking after a query that has not been flushed makes the driver flush, so it waits a turn.
  const std::size_t ready = flushed == Flushed::kYes ? pending_.size() : settled_;
  readings_.clear();
  while (readings_.size() < ready) {
    const std::optional<Reading> reading = read(pending_[readings_.size()]);
    if (!reading) break;
    readings_.push_back(*reading);
  }
  const Nanoseconds now = last_collect_ = queries_.cpu_now();

  if (!readings_.empty() && queries_.take_disjoint()) {
    // Nothing says when it happened, so every query that has begun is in doubt.
    for (Measurement& measurement : pending_) drop(measurement, FRAMESCOPE_READING_DISJOINT);
    spoil(FRAMESCOPE_READING_DISJOINT);
    last_end_.reset();
    calibrated_.reset();
  }
  if (!readings_.empty() && plan_.method == FRAMESCOPE_TIMER_TIMESTAMPS &&
      (!calibrated_ || now - *calibrated_ >= kCalibrationPeriod)) {
    if (const auto ticks = queries_.gpu_now()) framescope_gpu_calibrate(context_, *ticks);
    calibrated_ = now;
  }
  for (std::size_t i = 0; i < readings_.size(); ++i) {
    if (!pending_[i].spoilt) report(pending_[i], readings_[i], now);
    for (const Stretch& stretch : pending_[i].stretches) {
      pool_.give_back(stretch.begin);
      pool_.give_back(stretch.end);
    }
  }
  pending_.erase(pending_.begin(),
                 pending_.begin() + static_cast<std::ptrdiff_t>(readings_.size()));
  settled_ = pending_.size();
  if (!open_ && frame_.count == 0) review(now);
}

void Timer::review(Nanoseconds now) {
  const Audit::Finding finding = audit_.review(now);
  if (finding == Audit::Finding::kNone) return;
  for (Measurement& measurement : pending_) drop(measurement, FRAMESCOPE_READING_IMPOSSIBLE);
  pending_.clear();
  settled_ = 0;
  pool_.destroy_all();
  adopt(fall_back(plan_, finding == Audit::Finding::kZeros
                             ? "The driver's timers always read 0"
                             : "The timers read more busy time than had passed"));
}

}  // namespace framescope::gl
