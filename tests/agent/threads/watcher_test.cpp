// The watcher over a scripted system: what it asks for, and what the batches then say.
#include "core/threads/watcher.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <numeric>
#include <set>

#include "core/threads/linux/symbols.h"
#include "core/threads/linux/unwinder.h"

namespace framescope::core {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using Kind = wire::SwitchKind;
/// Milliseconds, thread, kind.
using Row = std::tuple<double, std::uint32_t, Kind>;

struct ScriptedSystem final : ThreadSystem {
  ShortText<95> clock_name() override { return std::string_view("boot"); }
  CoreSet allowed_cores() override { return 0b11; }
  const char* why_no_counters() override { return nullptr; }
  std::span<const std::uint32_t> list_threads() override { return ++calls, ids; }
  std::optional<Nanoseconds> running_time(std::uint32_t id) override {
    return ++calls, counts[id].running;
  }
  std::optional<ThreadReading> read(std::uint32_t id) override {
    return ThreadReading{.counts = counts[id], .allowed = 0b11};
  }
  std::optional<CoreWaits> core_waits(std::uint32_t id) override {
    return CoreWaits{counts[id].ready, turns};
  }
  EntryName entry(std::uint32_t /*id*/) override { return std::string_view("entry"); }
  void read_idle_times(std::span<Nanoseconds, kMaxCores> times) override {
    std::ranges::fill(times, 0ns);
  }
  Access start_switches(Scope most) override { return {scope = std::min(most, allowed), "why"}; }
  bool follow(std::uint32_t /*id*/) override { return true; }
  void unfollow(std::uint32_t /*id*/) override {}
  std::optional<Switch> state_of(std::uint32_t id) override {
    return Switch{now, id, 0, Kind::Waiting};
  }
  bool take_switches(Nanoseconds /*until*/, FixedList<Switch>& into) override {
    into.push(std::exchange(switches, {}));
    return false;
  }
  void stop_switches() override { scope = Scope::kNone; }
  const char* sample(bool wanted, SampleLog& into) override {
    log = wanted ? &into : nullptr;
    return nullptr;
  }
  void close() override {}

  static inline Nanoseconds now{};
  std::vector<std::uint32_t> ids = {1, 2};
  std::map<std::uint32_t, ThreadCounts> counts;
  std::uint64_t turns = 0;
  std::vector<Switch> switches;
  Scope allowed = Scope::kOwnThreads;
  Scope scope = Scope::kNone;
  SampleLog* log = nullptr;
  int calls = 0;
};

struct Batch {
  std::set<std::uint32_t> threads, codes;
  std::vector<Row> switches;
  /// Begin, end, running and ready, in milliseconds.
  std::vector<std::array<double, 4>> shares;
  std::vector<std::uint32_t> stacks;
};

double ms(std::int64_t ns) { return std::round(static_cast<double>(ns) / 1e3) / 1e3; }

struct Bench {
  explicit Bench(const framescope_options& options = {})
      : registry(arena, (ScriptedSystem::now = 0ns, [] { return ScriptedSystem::now; }),
                 {.options = options}),
        watcher(arena, registry, options, &system) {}

  ThreadReporter::Backlog poll(Nanoseconds at) { return watcher.poll(ScriptedSystem::now = at); }

  std::string property(const char* key) {
    for (const Property& each : registry.properties()) {
      if (registry.names.text(each.key) == key) return std::string(registry.names.text(each.value));
    }
    return "";
  }

  Batch batch() {
    Batch batch;
    builder.Clear();
    if (const auto threads = watcher.write_threads(builder); !threads.IsNull()) {
      for (const auto* each : *GetTemporaryPointer(builder, threads)) {
        batch.threads.insert(each->id());
      }
    }
    const ThreadReporter::Rows rows = watcher.write_rows(builder);
    EXPECT_LE(builder.GetSize(), ThreadReporter::kMostBytes);
    if (!rows.switches.IsNull()) {
      const auto& table = *GetTemporaryPointer(builder, rows.switches);
      std::int64_t time = 0;
      for (std::uint32_t at = 0; at < table.time()->size(); ++at) {
        time += table.time()->Get(at);
        batch.switches.emplace_back(ms(time), table.thread()->Get(at), table.kind()->Get(at));
      }
    }
    if (!rows.thread_times.IsNull()) {
      const auto& table = *GetTemporaryPointer(builder, rows.thread_times);
      std::int64_t time = 0;
      for (std::uint32_t at = 0; at < table.time()->size(); ++at) {
        time += table.time()->Get(at);
        batch.shares.push_back({ms(time - table.period_ns()->Get(at)), ms(time),
                                ms(table.running_ns()->Get(at)), ms(table.ready_ns()->Get(at))});
      }
    }
    if (!rows.codes.IsNull()) {
      for (const auto* each : *GetTemporaryPointer(builder, rows.codes)) {
        batch.codes.insert(each->id());
      }
    }
    if (!rows.samples.IsNull()) {
      const auto* stacks = GetTemporaryPointer(builder, rows.samples)->stack();
      batch.stacks.assign(stacks->begin(), stacks->end());
    }
    watcher.clear();
    return batch;
  }

  Arena arena{{[](void*, std::size_t bytes) { return std::malloc(bytes); },
               [](void*, void* memory, std::size_t) { std::free(memory); }}};
  ScriptedSystem system;
  Registry registry;
  ThreadWatcher watcher;
  Builder builder{arena.take<std::uint8_t>(2 * ThreadReporter::kMostBytes)};
};

/// Thread 1 runs from 12 ms on, and thread 2 sleeps. That much is in a batch.
struct Following : Bench {
  Following() {
    poll(10ms);
    system.switches = {{12ms, 1, 0, Kind::In}};
    poll(20ms);
    watcher.mention(1);
    batch();
  }
};

TEST(Watcher, ASegmentSaysEveryThreadAndItsStateAgain) {
  Following bench;
  bench.system.switches = {{27ms, 2, 0, Kind::In}, {27ms, 1, 0, Kind::Preempted}};
  bench.poll(30ms);
  bench.watcher.start_segment();
  const Batch batch = bench.batch();
  EXPECT_THAT(batch.threads, ElementsAre(1, 2));
  EXPECT_THAT(batch.switches, ElementsAre(Row(12, 1, Kind::In), Row(12, 2, Kind::Waiting),
                                          Row(27, 1, Kind::Preempted), Row(27, 2, Kind::In)));
}

TEST(Watcher, LostRecordsEndEveryStateUntilItIsLookedUpAgain) {
  Following bench;
  bench.system.switches = {{25ms, 2, 1, Kind::In}, {.time = 22ms}, {21ms, 1, 0, Kind::Preempted}};
  bench.poll(30ms);
  bench.poll(40ms);
  EXPECT_THAT(bench.batch().switches,
              ElementsAre(Row(21, 1, Kind::Preempted), Row(21, 0, Kind::Lost),
                          Row(30, 1, Kind::Waiting), Row(30, 2, Kind::Waiting)));
}

TEST(Watcher, ShedRowsAreCountedAndTheNextBatchStartsAfresh) {
  Following bench;
  bench.system.switches = {{25ms, 1, 0, Kind::Preempted}};
  bench.poll(30ms);
  EXPECT_EQ(bench.watcher.shed(), 1);
  EXPECT_TRUE(bench.batch().switches.empty());
  EXPECT_THAT(
      bench.batch().switches,
      ElementsAre(Row(25, 0, Kind::Lost), Row(25, 1, Kind::Preempted), Row(25, 2, Kind::Waiting)));
}

TEST(Watcher, AWakingIsPlacedAsFarAsTheCountProvesIt) {
  Following bench;
  const auto step = [&](Nanoseconds at, Nanoseconds waited, int turns, std::vector<Switch> rows) {
    bench.system.counts[1].running += 1ms;
    bench.system.counts[1].ready += waited;
    bench.system.turns += turns;
    bench.system.switches = std::move(rows);
    bench.poll(at);
    std::vector<double> wakings;
    for (const Row& row : bench.batch().switches) {
      if (std::get<Kind>(row) == Kind::Woken) wakings.push_back(std::get<double>(row));
    }
    return wakings;
  };
  const auto off = [](Nanoseconds from, Nanoseconds to, Kind why = Kind::Waiting) {
    return std::vector<Switch>{{from, 1, 0, why}, {to, 1, 0, Kind::In}};
  };
  const auto both = [](std::vector<Switch> first, const std::vector<Switch>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
  };
  step(30ms, 0ms, 0, {});
  EXPECT_THAT(step(40ms, 3ms, 2, both(off(31ms, 32ms, Kind::Preempted), off(33ms, 39ms))),
              ElementsAre(37));
  EXPECT_THAT(step(50ms, 3ms, 2, both(off(41ms, 42ms), off(43ms, 49ms))), ElementsAre(47));
  EXPECT_THAT(step(60ms, 3ms, 2, both(off(51ms, 55ms), off(56ms, 59ms))), ElementsAre());
  // The count has a turn that the switches lack.
  EXPECT_THAT(step(70ms, 3ms, 2, off(61ms, 69ms)), ElementsAre());
}

TEST(Watcher, TooManySwitchesNarrowTheScopeAndThenPauseIt) {
  Bench bench;
  bench.system.allowed = ThreadSystem::Scope::kEveryProcess;
  Nanoseconds now = 10ms;
  bench.poll(now);
  std::size_t rows = 0;
  const auto storm_while = [&](ThreadSystem::Scope scope) {
    ASSERT_EQ(bench.system.scope, scope);
    for (; bench.system.scope == scope && now < 1s; rows += bench.batch().switches.size()) {
      for (int at = 0; at < 12'000; ++at) {
        bench.system.switches.push_back(
            {now + at * 500ns, 1, 0, at % 2 ? Kind::In : Kind::Waiting});
      }
      bench.poll(now += 10ms);
    }
  };
  storm_while(ThreadSystem::Scope::kEveryProcess);
  storm_while(ThreadSystem::Scope::kOwnThreads);
  EXPECT_LT(rows, 250'000);
  EXPECT_EQ(bench.property("scheduler"), "counters");
  EXPECT_THAT(bench.property("scheduler_reason"), HasSubstr("costs too much"));
  bench.poll(now + 4s);
  EXPECT_EQ(bench.property("scheduler"), "switches");
}

TEST(Watcher, ALongWaitForACoreReachesBackToWhenItBegan) {
  Bench bench({.threads = FRAMESCOPE_THREADS_COUNTERS});
  bench.system.counts[1] = {5s, 7s};
  for (const Nanoseconds at : {20ms, 40ms, 60ms}) bench.poll(at);
  bench.system.counts[1] = {5s + 4ms, 7s + 46ms};
  bench.poll(80ms);
  EXPECT_THAT(bench.batch().shares, ElementsAre(ElementsAre(30, 80, 4, 46)));
}

TEST(Watcher, SharesNeverOverlapOrOverfillAndTheirSumsAreTheCounts) {
  EXPECT_TRUE(rc::check([] {
    Bench bench({.threads = FRAMESCOPE_THREADS_COUNTERS});
    Nanoseconds now = 20ms;
    bench.poll(now);
    ThreadCounts& counts = bench.system.counts[1];
    for (const std::uint8_t step : *rc::gen::arbitrary<std::vector<std::uint8_t>>()) {
      counts.running += step % 16 * 1ms;
      counts.ready += step / 16 * 3ms;
      bench.poll(now += 20ms);
    }
    counts.running += 1ms;
    bench.poll(now + 1min);
    std::array<double, 4> sum{};
    for (const auto& share : bench.batch().shares) {
      RC_ASSERT(share[0] >= sum[1] && share[2] + share[3] <= share[1] - share[0]);
      sum = {0, share[1], sum[2] + share[2], sum[3] + share[3]};
    }
    RC_ASSERT(sum[2] == ms(counts.running.count()) && sum[3] == ms(counts.ready.count()));
  }));
}

TEST(Watcher, AsksNothingWhileDetailIsOff) {
  Bench bench({.detail = FRAMESCOPE_DETAIL_WATCHED, .sample_hz = 100});
  const auto calls_in_a_second = [&](bool watched) {
    bench.registry.watched = watched;
    bench.poll(ScriptedSystem::now + 1s);
    EXPECT_EQ(bench.system.scope != ThreadSystem::Scope::kNone, watched);
    EXPECT_EQ(bench.system.log != nullptr, watched);
    bench.system.calls = 0;
    bench.poll(ScriptedSystem::now + 1s);
    return bench.system.calls;
  };
  EXPECT_EQ(calls_in_a_second(false), 0);
  EXPECT_GT(calls_in_a_second(true), 0);
  EXPECT_EQ(calls_in_a_second(false), 0);
}

TEST(Watcher, EndedThreadsMakeRoomForNewOnes) {
  Bench bench;
  for (std::uint32_t round = 1; round <= 20; ++round) {
    bench.system.ids.resize(200);
    std::iota(bench.system.ids.begin(), bench.system.ids.end(), round * 1000);
    bench.poll(round * 2s);
    bench.poll(round * 2s + 10ms);
    EXPECT_TRUE(bench.batch().threads.contains(round * 1000 + 199));
  }
}

TEST(Watcher, EachSegmentDefinesItsCodesAndLongNamesFitABatch) {
  Bench bench({.sample_hz = 100});
  bench.poll(10ms);
  std::vector<std::uint32_t> sent;
  for (int sample = 0; sample < 20; ++sample) {
    std::vector<std::uint32_t> stack(SampleLog::kMaxDepth);
    for (auto& code : stack) code = bench.system.log->define("game", std::string(5000, 'f'), 0);
    ASSERT_TRUE(bench.system.log->add(15ms, 1, 10ms, stack));
    sent.insert(sent.end(), stack.begin(), stack.end());
  }
  std::vector<std::uint32_t> got;
  for (bool more = true; more;) {
    more = bench.poll(20ms) == ThreadReporter::Backlog::kFull;
    const Batch batch = bench.batch();
    EXPECT_EQ(batch.codes, std::set(batch.stacks.begin(), batch.stacks.end()));
    got.insert(got.end(), batch.stacks.begin(), batch.stacks.end());
  }
  EXPECT_EQ(got, sent);
  for (const bool new_segment : {false, true}) {
    bench.system.log->add(25ms, 1, 10ms, {sent.data(), 1});
    bench.poll(30ms);
    if (new_segment) bench.watcher.start_segment();
    EXPECT_EQ(bench.batch().codes.size(), new_segment ? 1 : 0);
  }
}

TEST(Symbols, AreDemangledWithoutParametersOrSuffixes) {
  for (const auto& pair : std::map<std::string, std::string>{
           {"_ZNK6engine5World4stepEf.cold", "engine::World::step"},
           {"_ZN12_GLOBAL__N_14restEPFviE", "(anonymous namespace)::rest"},
           {"_ZZ4mainENKUlvE_clEv", "main::{lambda()#1}::operator()"},
           {"memcpy@@GLIBC_2.14", "memcpy"},
           {"draw.part.0", "draw"},
           {"runtime.mallocgc", "runtime.mallocgc"},
           {"_Zbroken", "_Zbroken"}}) {
    EXPECT_EQ(platform::readable_name(pair.first.c_str()).view(), pair.second);
  }
}

// Reading so many mappings takes longer than the unwinder waits before it reads them again.
TEST(Unwinder, GivesUpOnAnAddressInNoneOfVeryManyMappings) {
  const int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  std::vector<void*> pages(50'000);
  for (void*& page : pages) page = mmap(nullptr, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);
  close(file);
  Arena arena{{[](void*, std::size_t bytes) { return std::malloc(bytes); },
               [](void*, void* memory, std::size_t) { std::free(memory); }}};
  SampleLog log(arena, true);
  platform::Unwinder unwinder(log);
  for (int sample = 0; sample < 2; ++sample) {
    // Generated code, with unknown callers.
    EXPECT_EQ(unwinder.unwind({}, {}).size(), 2U);
  }
  for (void* page : pages) EXPECT_EQ(munmap(page, 1), 0);
}

TEST(Proc, AListOfCoresReadsAsTheKernelWritesIt) {
  EXPECT_EQ(platform::cores_in("0-2,5,7-8\n"), CoreSet(0b1'1010'0111));
  EXPECT_EQ(platform::cores_in("0-99999999999").count(), kMaxCores);
}

TEST(Proc, AFileLeavesAloneADescriptorThatTheProgramHasReused) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  ASSERT_EQ(write(ends[1], "x", 1), 1);
  int reused = -1;
  {
    const platform::BriefFile file("/proc/self/status");
    EXPECT_TRUE(file.is_still_open());
    reused = dup2(ends[0], file.descriptor());
    EXPECT_FALSE(file.is_still_open());
    std::array<char, 8> room{};
    EXPECT_EQ(file.read(room), "");
  }
  char letter = 0;
  EXPECT_EQ(read(reused, &letter, 1), 1);
  for (const int descriptor : {reused, ends[0], ends[1]}) close(descriptor);
}

}  // namespace
}  // namespace framescope::core
