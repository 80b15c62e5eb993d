// Unread stores, judged by playing random passes on memory that remembers who wrote it.
#include "analysis/stores.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace framescope::analysis {
namespace {

constexpr std::uint32_t kTargets = 3;
constexpr int kFrames = 4;

/// Passes of one attachment each, which every frame repeats.
std::vector<Pass> random_passes(std::mt19937& random) {
  const auto below = [&](std::uint32_t count) {
    return static_cast<std::uint32_t>(random() % count);
  };
  const auto any_target = [&] {
    auto target = std::make_shared<Target>();
    target->id = TargetId{1 + below(kTargets)};
    return target;
  };
  std::vector<Pass> passes(1 + below(8));
  for (std::uint32_t index = 0; index < passes.size(); ++index) {
    Write write{any_target(), static_cast<std::uint16_t>(below(2))};
    write.ops.load = static_cast<wire::LoadOp>(1 + below(3));
    write.ops.store = below(4) == 0 ? wire::StoreOp::Discard : wire::StoreOp::Store;
    if (below(6) == 0) write.ops.flags = static_cast<std::uint8_t>(wire::OpsFlags::Partial);
    PassShape shape;
    shape.writes = {write};
    if (below(3) == 0) shape.reads = {any_target()};
    passes[index].shape = std::make_shared<const PassShape>(std::move(shape));
    passes[index].id = PassId{index + 1};
  }
  return passes;
}

/// The passes that store what nothing then sees. What a partial pass finds, it keeps.
std::set<PassId> never_seen(const std::vector<Pass>& passes) {
  std::set<PassId> unseen;
  for (const Pass& pass : passes) {
    if (pass.shape->writes[0].ops.store == wire::StoreOp::Store) unseen.insert(pass.id);
  }
  std::map<std::pair<TargetId, int>, PassId> writer;
  for (int frame = 0; frame < kFrames; ++frame) {
    for (const Pass& pass : passes) {
      for (const TargetRef& read : pass.shape->reads) {
        for (const int layer : {0, 1}) unseen.erase(writer[{read->id, layer}]);
      }
      const Write& write = pass.shape->writes[0];
      PassId& held = writer[{write.target->id, write.layer}];
      if (write.ops.load == wire::LoadOp::Load || write.ops.flags != 0) unseen.erase(held);
      held = pass.id;
    }
  }
  return unseen;
}

/// Those that are marked in the last frame. `disturb` may change each frame first.
std::set<PassId> marked(const std::vector<Pass>& passes, const auto& disturb) {
  Stores stores;
  Frame frame;
  for (int number = 1; number <= kFrames; ++number) {
    frame = {};
    frame.number = number;
    frame.previous = number - 1;
    frame.passes = passes;
    disturb(frame);
    stores.update(frame);
  }
  std::set<PassId> found;
  for (const Pass& pass : frame.passes) {
    if (pass.unread_stores != 0) found.insert(pass.id);
  }
  return found;
}

TEST(Stores, ExactlyThoseThatNothingSeesAreMarked) {
  std::mt19937 random(7);
  std::size_t marks = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const std::vector<Pass> passes = random_passes(random);
    const std::set<PassId> found = marked(passes, [](Frame&) {});
    ASSERT_EQ(found, never_seen(passes)) << "trial " << trial;
    marks += found.size();
  }
  EXPECT_GT(marks, 1000U);
}

TEST(Stores, NoneIsMarkedThatMayHaveBeenReadUnseen) {
  std::mt19937 random(8);
  const auto bindless = [](Frame& frame) {
    for (Pass& pass : frame.passes) pass.reads_unknown = true;
  };
  const auto read_back_once = [](Frame& frame) {
    if (frame.number == 2) frame.used_outside = {TargetId{1}, TargetId{2}, TargetId{3}};
  };
  const auto lossy = [](Frame& frame) { frame.lost_passes = 1; };
  for (int trial = 0; trial < 200; ++trial) {
    const std::vector<Pass> passes = random_passes(random);
    EXPECT_TRUE(marked(passes, bindless).empty()) << "trial " << trial;
    EXPECT_TRUE(marked(passes, read_back_once).empty()) << "trial " << trial;
    EXPECT_TRUE(marked(passes, lossy).empty()) << "trial " << trial;
  }
}

}  // namespace
}  // namespace framescope::analysis
