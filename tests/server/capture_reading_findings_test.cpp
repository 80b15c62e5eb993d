// The faults and hints in a draw's vertices, and the correct programs that must have none.
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cmath>
#include <set>

#include "../storage/capture_sketch.h"
#include "analysis/capture_findings.h"
#include "analysis/capture_numbers.h"

namespace framescope::analysis {
namespace {

using testing::bytes_of;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using testing::Sketch;
using ::testing::StartsWith;
using Floats = std::vector<float>;
using Shorts = std::vector<std::uint16_t>;
using Sentences = std::vector<std::string>;

/// Four corners of two numbers each, no three in a line.
const Floats kQuad = {0, 0, 1, 0, 0, 1, 1, 1};

std::string floats(const std::string& name, const std::string& buffer, std::size_t offset,
                   std::size_t stride, std::size_t components = 2, const std::string& more = "") {
  return R"({"component":"Float32","name":")" + name + R"(","buffer":)" + buffer + R"(,"offset":)" +
         std::to_string(offset) + R"(,"stride":)" + std::to_string(stride) + R"(,"components":)" +
         std::to_string(components) + more + "}";
}

class DrawFindings : public ::testing::Test {
 protected:
  std::string buffer(const Floats& values) { return sketch.buffer(bytes_of(values)); }
  std::string position(const Floats& values = kQuad) {
    return floats("position", buffer(values), 0, 8);
  }
  std::string indices(const Shorts& values) {
    return R"(,"index_bytes":2,"index_buffer":)" + sketch.buffer(bytes_of(values));
  }

  /// Adds a draw, and returns its findings' sentences, or "unchecked".
  Sentences draw(const std::string& mode, const std::string& attributes, const std::string& range,
                 const std::string& more = "") {
    const std::string geometry =
        sketch.add("geometries", R"("attributes":[)" + attributes + "]" + more);
    const bool instanced = range.find("instances") != std::string::npos;
    sketch.pass("", {R"("mode":")" + mode + R"(","geometry":)" + geometry + R"(,"ranges":[{)" +
                     range + (instanced ? "" : R"(,"instances":1)") + "}]"});
    const Findings all = find_faults(*sketch.checked().frame(), sketch.reader());
    primitives = all.primitives.back();
    const std::optional<std::uint32_t> list = all.of_draw.back();
    if (!list) return {"unchecked"};
    found = all.lists[*list];
    Sentences sentences;
    for (const Finding& finding : found) sentences.push_back(finding.text);
    return sentences;
  }

  Sketch sketch;
  std::vector<Finding> found;
  std::optional<std::uint64_t> primitives;
};

TEST_F(DrawFindings, ANanCountsOnlyWhereTheDrawReadsIt) {
  const std::string bad = position({0, 0, 1, 0, 0, 1, NAN, 1, 2, INFINITY});
  EXPECT_THAT(draw("Triangles", bad, R"("count":3)"), IsEmpty());
  EXPECT_THAT(draw("Points", bad, R"("count":2)", indices({0, 2, 3})), IsEmpty());
  EXPECT_THAT(draw("Points", bad, R"("first":4,"count":1)"),
              ElementsAre(R"(Vertex 4 has an infinity in "position".)"));
  ASSERT_THAT(draw("Points", bad, R"("count":3)", indices({0, 3, 4})),
              ElementsAre(R"(Vertex 3 has a NaN in "position".)"));
  EXPECT_TRUE(found[0].fault());
  EXPECT_EQ(found[0].element, 1);
  EXPECT_EQ(found[0].count, 2);
}

TEST_F(DrawFindings, NansAreFoundInHalvesAndConstantsButNotInWholeNumbers) {
  const std::string rest = R"(","components":1,"stride":2,"location":5,"buffer":)" +
                           sketch.buffer(bytes_of(Shorts{0x3C00, 0x7E00})) + "}";
  EXPECT_THAT(draw("Points", R"({"component":"Uint16)" + rest, R"("count":2)"), IsEmpty());
  EXPECT_THAT(draw("Points", R"({"component":"Float16)" + rest, R"("count":2)"),
              ElementsAre("Vertex 1 has a NaN in attribute 5."));
  EXPECT_THAT(draw("Points", R"({"components":2,"constant":"1e-3 0"})", R"("count":2)"), IsEmpty());
  EXPECT_THAT(draw("Points", R"({"components":2,"constant":"0 -nan"})", R"("count":2)"),
              ElementsAre(StartsWith("The constant value")));
}

TEST_F(DrawFindings, OneBadIndexIsOneFaultForAllTheAttributesOfItsBuffer) {
  const std::string both = buffer({0, 0, 5, 6, 1, 0, 7, 8});
  const std::string attributes = floats("position", both, 0, 16) + "," + floats("uv", both, 8, 16);
  ASSERT_THAT(
      draw("Points", attributes, R"("count":4)", indices({0, 1, 2, 9})),
      ElementsAre(
          R"(Index 2 at place 2 is past the end of the buffer of "position", which has room for 2 vertices.)"));
  EXPECT_EQ(found[0].kind, Finding::Kind::kIndexPastBuffer);
  EXPECT_EQ(found[0].count, 2);
}

TEST_F(DrawFindings, BaseVertexAndRestartsAreFollowed) {
  EXPECT_THAT(
      draw("Triangles", position(), R"("count":3,"base_vertex":-100)", indices({100, 101, 103})),
      IsEmpty());
  EXPECT_THAT(
      draw("Points", position(), R"("count":1,"base_vertex":-1)", indices({0})),
      ElementsAre(
          R"(Index 0 at place 0, with base vertex -1, is before the start of the buffer of "position".)"));
  const std::string strips = indices({0, 1, 2, 0xFFFF, 0, 1, 2, 3});
  EXPECT_THAT(draw("TriangleStrip", position(), R"("count":8,"instances":2)",
                   strips + R"(,"restart_index":65535)"),
              IsEmpty());
  EXPECT_EQ(primitives, (1 + 2) * 2);
  EXPECT_THAT(draw("TriangleStrip", position(), R"("count":8)", strips),
              ElementsAre(StartsWith("Index 65535 at place 3")));
}

TEST_F(DrawFindings, ReadsPastTheEndAreFoundInEachKindOfBuffer) {
  // The last vertex needs its own bytes, not a whole stride.
  EXPECT_THAT(draw("Points", floats("a", buffer({1, 2, 0, 3, 4}), 0, 12), R"("count":2)"),
              IsEmpty());
  ASSERT_THAT(
      draw("Points", position(), R"("first":2,"count":5)"),
      ElementsAre(
          R"(The draw reads 5 vertices from vertex 2, past the end of the buffer of "position", which has room for 4 vertices.)"));
  EXPECT_EQ(found[0].element, 2);
  EXPECT_EQ(found[0].count, 3);
  EXPECT_THAT(draw("Points", position(), R"("first":18446744073709551615,"count":4294967295)"),
              ElementsAre(StartsWith("The draw reads")));
  EXPECT_THAT(
      draw("Points", position(), R"("first":2,"count":3)", indices({0, 1, 2})),
      ElementsAre(
          "The draw reads 3 indices, past the end of its index buffer, which has room for 2."));

  const std::string offsets = floats("offset", buffer(kQuad), 0, 8, 2, R"(,"divisor":2)");
  EXPECT_THAT(draw("Points", offsets, R"("count":9,"instances":6,"base_instance":1)"), IsEmpty());
  ASSERT_THAT(draw("Points", offsets, R"("count":9,"instances":7,"base_instance":1)"),
              ElementsAre(StartsWith("Instance 6 reads past the end")));
  EXPECT_EQ(found[0].instance, 6);
  EXPECT_THAT(draw("Points", offsets, R"("count":9,"instances":0,"base_instance":99)"), IsEmpty());
}

TEST_F(DrawFindings, AttributesOverlapOnlyIfTheyShareBytesAndAreNotOneArray) {
  const std::string data = buffer({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
  const auto with = [&](std::size_t stride, const std::string& second) {
    return draw("Points", floats("a", data, 0, stride) + "," + second, R"("count":2)");
  };
  EXPECT_THAT(with(16, floats("interleaved", data, 8, 16)), IsEmpty());
  EXPECT_THAT(with(8, floats("after", data, 16, 12, 3)), IsEmpty());
  EXPECT_THAT(with(16, floats("alias", data, 0, 16)), IsEmpty());
  EXPECT_THAT(with(8, floats("next point", data, 8, 8)), IsEmpty());
  EXPECT_THAT(with(16, floats("repeated", data, 8, 0)), IsEmpty());
  EXPECT_THAT(
      with(16, floats("b", data, 4, 16)),
      ElementsAre(
          R"(The attributes "a" (8 bytes at offset 0) and "b" (8 bytes at offset 4) overlap.)"));
  EXPECT_THAT(
      draw("Points", floats("a", data, 0, 4), R"("count":2)"),
      ElementsAre(R"(The values of "a" overlap: each takes 8 bytes, but its stride is 4.)"));
}

TEST_F(DrawFindings, OverlapsAgreeWithMarkingEveryByte) {
  EXPECT_TRUE(rc::check([&] {
    sketch = {};
    const std::string data = sketch.buffer(std::string(512, 0));
    const auto pick = [](std::size_t end) {
      return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, end));
    };
    const std::size_t count = 1 + pick(5);
    std::string attributes;
    std::set<std::size_t> marked;
    bool shared = false;
    for (const std::size_t components : {1, 2}) {
      const std::size_t offset = pick(12) * 4;
      const std::size_t stride = 8 + pick(3) * 4;
      attributes += (components == 1 ? "" : ",") + floats("a", data, offset, stride, components);
      for (std::size_t word = 0; word < count * components; ++word) {
        shared |=
            !marked.insert(offset + word / components * stride + word % components * 4).second;
      }
    }
    draw("Points", attributes, R"("count":)" + std::to_string(count));
    RC_ASSERT((!found.empty() && found[0].kind == Finding::Kind::kOverlap) == shared);
  }));
}

TEST_F(DrawFindings, AConstantAttributeIsAHintUnlessItIsStoredOnce) {
  const std::string ones = buffer(Floats(8, 1));
  ASSERT_THAT(draw("Points", floats("tint", ones, 0, 8), R"("count":4)"),
              ElementsAre(R"(The attribute "tint" is constant: every vertex has the same value.)"));
  EXPECT_FALSE(found[0].fault());
  EXPECT_THAT(draw("Points", floats("tint", ones, 0, 0), R"("count":4000000000)"), IsEmpty());
  EXPECT_THAT(draw("Points", floats("tint", ones, 0, 8, 2, R"(,"divisor":1)"), R"("count":4)"),
              IsEmpty());
}

TEST_F(DrawFindings, DegenerateTrianglesAreHintsButStitchesAndBillboardsAreNot) {
  const std::string points = position({0, 0, 1, 0, 0, 1, 2, 0, 0, 1});
  ASSERT_THAT(draw("Triangles", points, R"("count":9)", indices({0, 1, 2, 1, 1, 2, 0, 1, 3})),
              ElementsAre("2 triangles are degenerate, with no area; the first is at place 3."));
  EXPECT_FALSE(found[0].fault());
  EXPECT_THAT(draw("TriangleStrip", points, R"("count":9)", indices({0, 1, 2, 2, 4, 4, 0, 1, 2})),
              IsEmpty());
  EXPECT_THAT(draw("TriangleStrip", points, R"("count":4)", indices({2, 0, 1, 3})),
              ElementsAre(StartsWith("1 triangle is")));
  const std::string billboards =
      floats("corner", buffer({0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1}), 0, 8) + "," +
      position({1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2});
  EXPECT_THAT(draw("Triangles", billboards, R"("count":6)"), IsEmpty());
}

TEST_F(DrawFindings, BytesThatWereNotKeptAreUnknownNotFaulty) {
  const std::string part = floats(
      "a",
      sketch.add("buffers", R"("size":800,"offset":80,"blob":)" + sketch.blob(bytes_of(kQuad))), 0,
      8);
  EXPECT_THAT(draw("Points", part, R"("first":10,"count":4)"), IsEmpty());
  EXPECT_THAT(draw("Points", part, R"("first":10,"count":5)"), ElementsAre("unchecked"));
  EXPECT_THAT(draw("Points", "", R"("count":5)", R"(,"missing":"It was mapped.")"),
              ElementsAre("unchecked"));
  const std::string left_out =
      sketch.add("buffers", R"("size":16,"blob":)" + sketch.add("blobs", R"("size":16)"));
  EXPECT_THAT(draw("LineStrip", part, R"("count":8)",
                   R"(,"index_bytes":2,"restart_index":65535,"index_buffer":)" + left_out),
              ElementsAre("unchecked"));
  EXPECT_EQ(primitives, std::nullopt);
  // Its size alone shows this one.
  EXPECT_THAT(draw("Points", floats("a", left_out, 0, 8), R"("count":3)"),
              ElementsAre(StartsWith("The draw reads 3")));
}

TEST_F(DrawFindings, LikeDrawsShareTheirWorkAndTheRestStopAtTheBound) {
  Floats many(20'000);
  many[1] = NAN;
  sketch.add("geometries", R"("attributes":[)" + position(many) + "]");
  const auto from = [](int first) {
    return R"("mode":"Points","geometry":1,"ranges":[{"instances":1,"count":9000,"first":)" +
           std::to_string(first) + "}]";
  };
  Sentences draws(100, from(0));
  for (int first = 1; first < 100; ++first) draws.push_back(from(first));
  sketch.pass("", draws);
  const Findings all = find_faults(*sketch.checked().frame(), sketch.reader(), 200'000);
  EXPECT_EQ(sketch.reads, 1);
  EXPECT_EQ(all.of_draw[0], 1);
  EXPECT_EQ(all.of_draw[99], 1);
  EXPECT_NE(all.of_draw[100], std::nullopt);
  EXPECT_EQ(all.of_draw.back(), std::nullopt);
  EXPECT_EQ(all.primitives.back(), 9000);
}

TEST(CaptureNumbers, ReadAsTheirSpecificationsSay) {
  using capture::Component;
  const auto read = [](Component component, std::uint32_t word, std::size_t index) {
    return number_at(component, reinterpret_cast<const char*>(&word), index);
  };
  EXPECT_EQ(read(Component::Snorm8, 0x80, 0), -1);
  EXPECT_EQ(read(Component::Unorm16, 0xFFFF0000, 1), 1);
  EXPECT_EQ(read(Component::Fixed32, 0xFFFF8000, 0), -0.5);
  EXPECT_EQ(read(Component::Float16, 0xFBFF, 0), -65504);
  EXPECT_EQ(read(Component::Float16, 0x0001, 0), 0x1p-24);
  EXPECT_EQ(read(Component::Sint1010102, 0x3FFU << 10, 1), -1);
  EXPECT_EQ(read(Component::Unorm1010102, 3U << 30, 3), 1);
  EXPECT_EQ(read(Component::Float111110, (15U << 5 | 16) << 22, 2), 1.5);
}

}  // namespace
}  // namespace framescope::analysis
