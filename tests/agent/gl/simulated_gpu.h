// A GPU whose timers can have each of the faults that real ones have. Time passes only when told
// to.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "gl/timing/plan.h"
#include "gl/timing/queries.h"

namespace framescope::gl::test {

enum class Fault {
  kNone,
  /// A tile GPU: a query that is issued within a batch reads the whole batch.
  kWholeBatch,
  /// Mali: begin timestamps read the start of the batch, and end timestamps are right.
  kBeginsWithBatch,
  kZeros,
  kTenTimesTooLong,
};

class SimulatedGpu final : public Queries, public Workload {
 public:
  TimerBits timer_bits{64, 64};
  Fault timestamp_fault = Fault::kNone;
  Fault elapsed_fault = Fault::kNone;
  /// How many batches a result takes to come.
  std::uint64_t latency = 2;
  bool disjoint = false;
  /// Added to the next query that ends.
  std::uint64_t glitch_ns = 0;
  std::uint64_t now_ns = 1'000'000'000;
  int polls_before_flush = 0;

  void work(std::uint64_t ns) { now_ns += ns; }
  std::size_t queries_alive() const { return queries_.size(); }
  bool elapsed_is_active() const { return active_ != Query::kNone; }

  void flush() {
    for (auto& [name, query] : queries_) {
      if (query.batch != batch_ || name == active_) continue;
      const Fault fault = query.stamp ? timestamp_fault : elapsed_fault;
      if (query.stamp && query.is_begin &&
          (fault == Fault::kWholeBatch || fault == Fault::kBeginsWithBatch)) {
        query.value = batch_began_ns_;
      } else if (fault == Fault::kWholeBatch) {
        query.value = query.stamp ? now_ns : now_ns - batch_began_ns_;
      }
      if (fault == Fault::kZeros) query.value = 0;
      if (fault == Fault::kTenTimesTooLong) query.value *= 10;
    }
    ++batch_;
    batch_began_ns_ = now_ns;
  }

  void idle(std::uint64_t ns) {
    flush();
    batch_began_ns_ = now_ns += ns;
  }

  void heavy_pass(std::uint32_t layers) override { work(layers * 100'000ULL); }
  void tiny_pass() override { work(5'000); }
  void finish() override {
    for (std::uint64_t i = 0; i <= latency; ++i) flush();
  }

  TimerBits bits() const override { return timer_bits; }
  Query create() override { return queries_.emplace(Query{++last_name_}, State{}).first->first; }
  void destroy(Query query) override {
    EXPECT_NE(query, active_);
    EXPECT_EQ(queries_.erase(query), 1U);
  }
  void stamp(Query query) override {
    EXPECT_NE(timer_bits.timestamp, 0U);
    next_is_begin_ = !next_is_begin_;
    issue(query, true) = {true, !next_is_begin_,
                          now_ns + (next_is_begin_ ? std::exchange(glitch_ns, 0) : 0), batch_};
  }
  void begin_elapsed(Query query) override {
    EXPECT_NE(timer_bits.elapsed, 0U);
    EXPECT_FALSE(elapsed_is_active());
    issue(active_ = query, false) = {false, false, now_ns, batch_};
  }
  void end_elapsed() override {
    State& query = queries_.at(std::exchange(active_, Query::kNone));
    query.value = now_ns - query.value + std::exchange(glitch_ns, 0);
    query.batch = batch_;
  }
  void separate() override {}
  std::optional<std::uint64_t> result(Query name) override {
    const State& query = queries_.at(name);
    polls_before_flush += query.batch == batch_;
    if (query.batch + latency >= batch_) return std::nullopt;
    return query.stamp ? ticks_between(0, query.value, timer_bits.timestamp) : query.value;
  }
  bool take_disjoint() override { return std::exchange(disjoint, false); }
  std::optional<std::uint64_t> gpu_now() override { return now_ns; }
  Nanoseconds cpu_now() override { return Nanoseconds(now_ns); }

 private:
  struct State {
    bool stamp = false;
    bool is_begin = false;
    std::uint64_t value = 0;
    /// 0 until it is first issued.
    std::uint64_t batch = 0;
  };

  State& issue(Query name, bool stamp) {
    State& query = queries_.at(name);
    EXPECT_TRUE(query.batch == 0 || query.stamp == stamp) << "a query cannot change its kind";
    EXPECT_TRUE(query.batch == 0 || query.batch + latency < batch_) << "reusing it would wait";
    return query;
  }

  std::map<Query, State> queries_;
  std::uint32_t last_name_ = 0;
  Query active_ = Query::kNone;
  bool next_is_begin_ = true;
  std::uint64_t batch_ = 1;
  std::uint64_t batch_began_ns_ = now_ns;
};

}  // namespace framescope::gl::test
