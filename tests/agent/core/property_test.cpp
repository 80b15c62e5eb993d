// The core's codec, tables and parsers against plain models, on generated input.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "rig.h"

namespace framescope::test {
namespace {

using namespace std::chrono_literals;

framescope_allocator heap() { return core::read_settings(nullptr).value().options.allocator; }

/// Long scripts from one seed run much faster than RapidCheck's own generators.
class Dice {
 public:
  Dice() : engine_(*rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>())) {}
  std::uint32_t below(std::uint64_t limit) { return engine_() % limit; }

 private:
  std::mt19937_64 engine_;
};

RC_GTEST_PROP(Codec, DrawsComeBackAsRecordedThroughASmallRing, ()) {
  Dice dice;
  Rig rig({.buffer_bytes = 64U << 10});
  std::vector<std::vector<SeenDraw>> passes(dice.below(40) + 1);
  for (auto& draws : passes) {
    rig.pass("pass");
    std::vector<std::uint32_t> reads;
    for (std::uint32_t left = dice.below(200); left > 0; --left) {
      if (dice.below(3) == 0) {
        reads.resize(dice.below(9));
        for (std::uint32_t& target : reads) target = dice.below(500) + 1;
        framescope_reads(rig.context, reads.data(), reads.size());
      }
      if (dice.below(20) == 0) framescope_counter(rig.context, rig.name("inside"), 1);
      const SeenDraw draw{0,
                          int(dice.below(11)),
                          int(dice.below(16)) | FRAMESCOPE_DRAW_INSTANCED,
                          std::string(dice.below(3), 'l'),
                          std::to_string(dice.below(50)),
                          dice.below(1ULL << 32),
                          dice.below(9),
                          reads};
      const framescope_draw_info info{0,
                                      std::uint8_t(draw.mode),
                                      std::uint8_t(draw.flags),
                                      0,
                                      rig.name(draw.label),
                                      rig.name(draw.program),
                                      draw.vertices,
                                      draw.instances};
      framescope_draw(rig.context, &info);
      draws.push_back(draw);
    }
    framescope_pass_end(rig.context);
    if (dice.below(2) == 0) rig.present();
    Rig::advance(dice.below(8) == 0 ? 5s : 20ms);
    rig.recording->pump();
  }
  const Log& log = rig.finish();
  RC_ASSERT(log.passes.size() == passes.size());
  for (std::size_t index = 0; index < passes.size(); ++index) {
    RC_ASSERT(bool(log.passes[index].draws == passes[index]));
    std::set<std::uint32_t> reads;
    for (const SeenDraw& draw : passes[index]) reads.insert(draw.reads.begin(), draw.reads.end());
    RC_ASSERT(log.passes[index].reads == std::vector(reads.begin(), reads.end()));
  }
}

RC_GTEST_PROP(Spool, KeepsTheNewestWholeSegmentsThatFit, ()) {
  struct Entry {
    Bytes message;
    bool starts_segment;
  };
  Dice dice;
  const std::size_t capacity = dice.below(2) == 0 ? 1000 : 400'000;
  core::Arena arena(heap());
  core::Spool spool(arena, arena.take<std::byte>(core::Spool::memory_for(capacity)),
                    core::Capacities().segments);
  std::deque<Entry> model;
  std::size_t used = 0;
  const auto pop = [&] {
    used -= 4 + model.front().message.size();
    model.pop_front();
  };
  for (int step = 0; step < 100; ++step) {
    if (dice.below(4) == 0) {
      const std::uint32_t count = dice.below(model.size() + 1);
      spool.drop_through(spool.oldest_sequence() + count - 1);
      for (std::uint32_t dropped = 0; dropped < count; ++dropped) pop();
      continue;
    }
    const Entry entry{Bytes(dice.below(capacity / 4) + 1, step), dice.below(3) == 0};
    while (used + 4 + entry.message.size() > capacity) {
      do {
        pop();
      } while (!model.empty() && !model.front().starts_segment);
    }
    spool.push(entry.message, entry.starts_segment);
    model.push_back(entry);
    used += 4 + entry.message.size();
    RC_ASSERT(spool.used() == used);
  }
  Bytes room(capacity);
  for (const Entry& entry : model) {
    const auto message = spool.read(room);
    RC_ASSERT(bool(Bytes(message.begin(), message.end()) == entry.message));
  }
  RC_ASSERT(spool.read(room).empty());
}

TEST(Targets, AgreeWithAMapWhenNearlyFull) {
  std::mt19937 random(1);
  core::Arena arena(heap());
  core::Targets targets(arena, {});
  std::map<std::uint32_t, std::uint32_t> model;
  const auto id_of = [](std::uint32_t index) { return index * index * 2 + 1; };
  for (std::uint32_t step = 0; step < 300'000; ++step) {
    const std::uint32_t id = id_of(random() % 40'000) + random() % 2;
    if (random() % 4 == 0) {
      targets.erase(id);
      model.erase(id);
    } else if (targets.define(id, {.width = step})) {
      model[id] = step;
    } else {
      ASSERT_EQ(model.size(), core::Capacities().targets());
    }
  }
  for (std::uint32_t index = 0; index < 40'000; ++index) {
    const core::Target* target = targets.find(id_of(index));
    ASSERT_EQ(target != nullptr, model.contains(id_of(index)));
    ASSERT_TRUE(target == nullptr || target->info.width == model[id_of(index)]);
  }
}

RC_GTEST_PROP(GpuClock, UnwrapsAcrossAnyNumberOfUnseenWraps, ()) {
  Dice dice;
  const std::uint32_t bits = 28 + dice.below(20);
  const std::uint64_t mask = (1ULL << bits) - 1;
  core::GpuClock clock(4, bits);
  const std::int64_t first = dice.below(1ULL << 32);
  const auto origin = clock.unwrap(first & mask, 0s);
  core::Nanoseconds time{};
  for (int step = 0; step < 50; ++step) {
    time += dice.below(2) == 0 ? 1ms : dice.below(1000) * 1s;
    const auto lateness = dice.below(200) * 1ms;
    const std::uint64_t ticks = first + time.count() / 4;
    RC_ASSERT((clock.unwrap(ticks & mask, time + lateness) - origin).count() == time.count());
  }
}

RC_GTEST_PROP(Text, IsCutBetweenCharacters, ()) {
  Dice dice;
  const std::array<std::string, 4> characters = {"a", "é", "日", "😀"};
  std::string text;
  std::string fitting;
  while (text.size() < 1100) {
    text += characters[dice.below(4)];
    if (text.size() <= 1024) fitting = text;
  }
  RC_ASSERT(std::string(core::bounded_text(text.c_str())) == fitting);
}

}  // namespace
}  // namespace framescope::test
