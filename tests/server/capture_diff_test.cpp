// Two captures compared: what is aligned with what, what differs, and which draw is blamed.
#include "analysis/capture_diff.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <random>

#include "../storage/capture_sketch.h"
#include "analysis/capture_diff_entries.h"

namespace framescope::analysis::diff {
namespace {

using std::to_string;
using testing::bytes_of;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::Sketch;

/// A draw, by what it is made of. A picture is a row of one-byte texels; one shorter than four is
/// reduced, and an empty one was not kept.
struct Step {
  int mesh = 0;
  int shader = 0;
  float uniform = 0;
  std::string picture = {};
  std::string more = {};
};

/// Builds a capture whose object numbers, and places in buffers, all depend on `handles`.
class Shooting {
 public:
  explicit Shooting(int handles) : handles_(handles) {
    for (int at = 0; at < 4; ++at) {
      sketch.add("targets", R"("format":"R8","width":4,"height":1,"id":)" + target(at));
    }
    layout_ = sketch.add("layouts", R"("fields":[
      {"name":"size","type":"float","component":"Float32","rows":1,"columns":1,"count":1},
      {"name":"map","type":"sampler2D","component":"Sint32","rows":1,"columns":1,"count":1,"offset":4}])");
    state_ = sketch.add("state_groups", R"("name":"Conditional render","entries":[
      {"name":"mode","value":"WAIT"},{"name":"query","value":")" +
                                            to_string(handles) + "\"}]");
  }

  [[nodiscard]] std::string target(int index) const { return to_string(handles_ + index + 1); }

  std::string picture(const std::string& texels) {
    if (texels.empty()) return "0";
    return sketch.picture(texels, texels.size(), 1,
                          texels.size() < 4 ? R"("channels":1,"reduced":true)" : R"("channels":1)");
  }

  /// For a step's `more`.
  std::string reading(int index, const std::string& texels) {
    return R"(,"inputs":[{"name":"map","binding":)" + to_string(handles_) + R"(,"texture":)" +
           sketch.add("textures", R"("target":)" + target(index) + R"(,"planes":[{"picture":)" +
                                      picture(texels) + "}]") +
           "}]";
  }

  void pass(const std::vector<Step>& steps, const std::string& more = "", int index = 0,
            const std::string& before = "....") {
    std::vector<std::string> draws;
    draws.reserve(steps.size());
    for (const Step& step : steps) draws.push_back(draw(step));
    sketch.pass(R"("outputs":[{"target":)" + target(index) + R"(,"before":)" + picture(before) +
                    R"(,"after":)" + picture(steps.empty() ? "" : steps.back().picture) + "}]" +
                    more,
                draws);
  }

  Sketch sketch;

 private:
  std::string draw(const Step& step) {
    std::string& program = programs_[step.shader];
    if (program.empty()) {
      program = sketch.add("programs", R"("shaders":[{"stage":"fragment","blob":)" +
                                           sketch.blob("code " + to_string(step.shader)) + "}]");
    }
    std::string& geometry = meshes_[step.mesh];
    if (geometry.empty()) {
      std::vector<float> positions(handles_, -1);
      positions.insert(positions.end(), {0, 1, static_cast<float>(step.mesh)});
      geometry = sketch.add(
          "geometries", R"("attributes":[{"name":"position","location":)" + to_string(handles_) +
                            R"(,"component":"Float32","components":1,"stride":4,"buffer":)" +
                            sketch.buffer(bytes_of(positions)) + "}]");
    }
    std::string& block = blocks_[step.uniform];
    if (block.empty()) {
      block = sketch.buffer(std::string(handles_, 'x') + bytes_of<float>({step.uniform}) +
                            bytes_of<int>({handles_}));
    }
    return R"("mode":"Triangles","vertices":3,"instances":1,"program_name":"program )" +
           to_string(step.shader + handles_) + R"(","program":)" + program + R"(,"geometry":)" +
           geometry + R"(,"ranges":[{"count":3,"instances":1,"first":)" + to_string(handles_) +
           R"(}],"state":[)" + state_ + R"(],"blocks":[{"layout":)" + layout_ + R"(,"buffer":)" +
           block + R"(,"offset":)" + to_string(handles_) + R"(}],"pictures":[)" +
           picture(step.picture) + "]" + step.more;
  }

  int handles_;
  std::string layout_;
  std::string state_;
  std::map<int, std::string> programs_;
  std::map<int, std::string> meshes_;
  std::map<float, std::string> blocks_;
};

Side side_of(Sketch& sketch) { return {sketch.checked(), sketch.reader()}; }

struct Pairing {
  CaptureDiff diff() { return diff_captures(side_of(base.sketch), side_of(head.sketch)); }

  Shooting base{0};
  Shooting head{8};
};

class TwoCaptures : public ::testing::Test, public Pairing {};

/// A letter for each row: = the same, ~ changed, + added, - removed, < moved from, > moved to.
std::string marks(const auto& rows) {
  std::string letters;
  for (const auto& row : rows) {
    letters += row.move != Move::kNone ? " <>"[static_cast<int>(row.move)]
                                       : "=~+-"[static_cast<int>(row.status())];
  }
  return letters;
}

/// A letter for each draw: = the same, ? unknown, and if it differs, H here, I inherited or U
/// either.
std::string pictures(const PassPair& pass) {
  std::string letters;
  for (const DrawPair& draw : pass.draws) {
    letters +=
        draw.origin ? "IUH"[static_cast<int>(*draw.origin)] : "=?"[static_cast<int>(draw.picture)];
  }
  return letters;
}

/// From, the likeliest, to, and where it is seen.
std::vector<std::uint32_t> blamed(const std::optional<FirstDifference>& first) {
  if (!first || !first->draws) return {};
  return {first->draws->from, first->draws->likeliest, first->draws->to, first->draws->seen};
}

TEST_F(TwoCaptures, HandlesBindingsAndOffsetsAreNotDifferences) {
  for (Shooting* side : {&base, &head}) {
    side->pass({{1, 1, 1, "a..."}, {2, 2, 2, "ab..", side->reading(3, "wood")}});
  }
  const CaptureDiff same = diff();
  ASSERT_EQ(marks(same.passes), "=");
  EXPECT_THAT(same.passes[0].draws[1].facets, ::testing::Each(Likeness::kSame));
  EXPECT_FALSE(same.first);
  EXPECT_TRUE(same.warnings.empty());
}

TEST_F(TwoCaptures, EachFacetIsToldApart) {
  base.pass({{1, 1, 1}, {2, 2, 2}, {3, 3, 3}, {4, 4, 4, "", base.reading(3, "wood")}});
  head.pass({{1, 9, 1}, {2, 2, 9}, {9, 3, 3}, {4, 4, 4, "", head.reading(3, "iron")}});
  const std::vector<DrawPair> draws = diff().passes.at(0).draws;
  ASSERT_EQ(marks(draws), "~~~~");
  const std::array expected = {kShaders, kUniforms, kGeometry, kInputs};
  for (std::size_t draw = 0; draw < draws.size(); ++draw) {
    for (std::size_t facet = 0; facet < kFacetCount; ++facet) {
      EXPECT_EQ(draws[draw].facets[facet] == Likeness::kDiffers, facet == expected[draw]) << draw;
    }
  }
}

TEST_F(TwoCaptures, PassesGoByKeyThenLabelThenWork) {
  base.pass({{1, 1}}, R"(,"key":"sun","label":"Shadows")");
  base.pass({{2, 2}}, R"(,"label":"Scene")");
  base.pass({{0, 3}});
  base.pass({{0, 4}}, R"(,"label":"Gone")");
  head.pass({{5, 5}}, R"(,"label":"Scene")");
  head.pass({{0, 7}}, R"(,"label":"New")", 2);
  head.pass({{0, 6}, {6, 6}}, "", 1);
  head.pass({{0, 3, 1}}, "", 3);
  head.pass({{1, 8}}, R"(,"key":"sun","label":"Sun")");
  const CaptureDiff result = diff();
  ASSERT_EQ(marks(result.passes), "~++~->");
  EXPECT_EQ(result.passes[3].base, 2);
  EXPECT_EQ(result.passes[5].base, 0);
}

TEST_F(TwoCaptures, ADrawThatMovesPastChangedLookAlikesLeavesThemInPlace) {
  base.pass({{9, 9}, {1, 1, 1}, {1, 1, 2}, {1, 1, 3}, {1, 1, 4}});
  head.pass({{1, 1, 5}, {1, 1, 6}, {1, 1, 7}, {1, 1, 8}, {9, 9}});
  EXPECT_EQ(marks(diff().passes.at(0).draws), "<~~~~>");
}

TEST_F(TwoCaptures, TheFirstDrawToDifferIsToldFromThoseThatInherit) {
  base.pass({{1, 1, 0, "a..."},
             {2, 1, 0, "ab.."},
             {3, 1, 0, "abc."},
             {4, 1, 0, "abcd"},
             {5, 1, 0, "ebcd"}});
  head.pass({{1, 1, 1, "a..."},
             {2, 1, 1, "aB.."},
             {3, 1, 0, "aBc."},
             {4, 1, 1, "aBcD"},
             {5, 1, 1, "eBcD"}});
  base.pass({{6, 2, 0, "zzzz", base.reading(0, "ebcd")}}, R"(,"reads":[)" + base.target(0) + "]",
            1);
  head.pass({{6, 2, 0, "ZZZZ", head.reading(0, "eBcD")}}, R"(,"reads":[)" + head.target(0) + "]",
            1);
  const CaptureDiff result = diff();
  EXPECT_EQ(pictures(result.passes[0]), "=HIHI");
  EXPECT_EQ(pictures(result.passes[1]), "I");
  EXPECT_FALSE(result.passes[1].draws[0].own);
  EXPECT_THAT(blamed(result.first), ElementsAre(1, 1, 1, 1));
  EXPECT_EQ(result.passes[1].first.value().origin, Origin::kInherited);
}

TEST_F(TwoCaptures, WhatTheLastFrameLeftIsNotTheFirstDifference) {
  base.pass({{1, 1, 0, "aabb"}, {2, 1, 0, "aacc"}, {3, 1, 0, "aabb"}}, "", 0, "aabb");
  head.pass({{1, 1, 0, "aaBB"}, {2, 1, 0, "aacc"}, {3, 2, 0, "aaBB"}}, "", 0, "aaBB");
  const CaptureDiff result = diff();
  EXPECT_EQ(pictures(result.passes[0]), "I=H");
  EXPECT_THAT(blamed(result.first), ElementsAre(2, 2, 2, 2));
}

TEST_F(TwoCaptures, AChangedDrawThatRepaintsAStillFrameIsNotCleared) {
  base.pass({{1, 1, 0, "aaaa"}}, "", 0, "aaaa");
  head.pass({{1, 2, 0, "bbbb"}}, "", 0, "bbbb");
  EXPECT_NE(diff().first.value().origin, Origin::kInherited);
}

TEST_F(TwoCaptures, AddedAndRemovedDrawsAreBlamedOnlyIfTheyShow) {
  base.pass({{1, 1, 0, "a..."}, {2, 2, 0, "ab.."}, {3, 3, 0, "abc."}, {4, 4, 0, "abcd"}});
  head.pass({{1, 1, 0, "a..."}, {7, 7, 0, "a..."}, {2, 2, 0, "ab.."}, {4, 4, 0, "ab.d"}});
  const CaptureDiff result = diff();
  EXPECT_EQ(marks(result.passes[0].draws), "=+=-~");
  EXPECT_EQ(pictures(result.passes[0]), "===HI");
  EXPECT_THAT(result.first.value().text, HasSubstr("which was removed"));
}

TEST_F(TwoCaptures, ARenamedPassThatChangedIsMatchedOnceThatIsDeclared) {
  base.pass({{1, 1, 0, "aaaa", R"(,"label":"Glow")"}}, R"(,"label":"Glow")");
  head.pass({{1, 1, 5, "bbbb", R"(,"label":"Bloom")"}}, R"(,"label":"Bloom")");
  EXPECT_EQ(marks(diff().passes), "-+");
  const std::vector<analysis::Rename> renames{{"Glow", "Bloom"}};
  const CaptureDiff result = diff_captures(side_of(base.sketch), side_of(head.sketch), renames);
  ASSERT_EQ(marks(result.passes), "~");
  EXPECT_EQ(marks(result.passes[0].draws), "~");
}

TEST_F(TwoCaptures, AnAddedPassIsBlamedAndWhatReadsItInherits) {
  for (Shooting* side : {&base, &head}) side->pass({{1, 1, 0, "aaaa"}});
  head.pass({{0, 0, 0, "0000", R"(,"kind":"Clear")"}, {2, 2, 0, "bbbb"}}, R"(,"label":"Blur")", 1);
  base.pass({{3, 3, 0, "cccc", base.reading(0, "aaaa")}}, R"(,"reads":[)" + base.target(0) + "]",
            2);
  head.pass({{3, 3, 0, "CCCC", head.reading(1, "bbbb")}}, R"(,"reads":[)" + head.target(1) + "]",
            2);
  const CaptureDiff result = diff();
  ASSERT_EQ(marks(result.passes), "=+~");
  EXPECT_THAT(result.first.value().text, HasSubstr("the added pass “Blur” at “program 10 #1”"));
  EXPECT_EQ(pictures(result.passes[2]), "I");
}

TEST_F(TwoCaptures, WithFewPicturesTheDifferenceIsBetweenTheChangedDraws) {
  base.pass({{1, 1, 0, "a..."}, {2}, {3}, {4}, {5}, {6, 1, 0, "abcd"}});
  head.pass({{1, 1, 1, "a..."}, {2}, {3, 0, 1, "aB.."}, {4}, {5, 0, 1}, {6, 1, 0, "aBcd"}});
  const CaptureDiff result = diff();
  EXPECT_EQ(pictures(result.passes[0]), "=????I");
  EXPECT_THAT(blamed(result.first), ElementsAre(2, 2, 4, 5));
  EXPECT_THAT(result.first.value().text, HasSubstr("between"));
  EXPECT_THAT(result.warnings.at(0).text, HasSubstr("4 of the 6 draws"));
}

TEST_F(TwoCaptures, ReducedPicturesCanShowADifferenceButNotRuleOneOut) {
  // Reduced to two, a picture keeps its second and fourth texels.
  base.pass(
      {{1, 1, 0, "bd"}, {2, 1, 0, "bd"}, {3, 1, 0, "bd"}, {4, 1, 0, "bd"}, {5, 1, 0, "abcd"}});
  head.pass(
      {{1, 1, 1, "bd"}, {2, 1, 0, "Abd"}, {3, 1, 0, "Abcd"}, {4, 1, 1, "AbcD"}, {5, 1, 0, "AbcD"}});
  const CaptureDiff result = diff();
  EXPECT_EQ(pictures(result.passes[0]), "=??HI");
  EXPECT_TRUE(result.passes[0].draws[0].reduced);
  EXPECT_THAT(blamed(result.first), ElementsAre(0, 3, 3, 3));
}

TEST_F(TwoCaptures, AnotherFrameOrDeviceIsWarnedOf) {
  base.sketch.header = R"("frame_number":3,"device":"desk",)";
  head.sketch.header = R"("frame_number":4,"device":"phone",)";
  const std::vector<Warning> warnings = diff().warnings;
  ASSERT_EQ(warnings.size(), 2);
  EXPECT_THAT(warnings[0].text, HasSubstr("different frames, 3 and 4"));
  EXPECT_THAT(warnings[1].text, HasSubstr("“desk” and “phone”"));
}

TEST_F(TwoCaptures, BytesThatWereNotKeptAreUnknownAndUnusedStateIsNoDifference) {
  const auto draw = [](Sketch& sketch, const std::string& factor, const std::string& blob) {
    sketch.pass(
        "", {R"("state":[)" +
             sketch.add("state_groups",
                        R"("name":"Blend","unused":true,"entries":[{"name":"factor","value":")" +
                            factor + "\"}]") +
             R"(],"program":)" + sketch.add("programs", R"("shaders":[{"blob":)" + blob + "}]")});
  };
  draw(base.sketch, "ONE", base.sketch.blob("code"));
  draw(head.sketch, "ZERO", head.sketch.add("blobs", R"("size":4)"));
  const DrawPair pair = diff().passes.at(0).draws.at(0);
  EXPECT_EQ(pair.facets[kState], Likeness::kSame);
  EXPECT_EQ(pair.facets[kShaders], Likeness::kUnknown);
  EXPECT_EQ(pair.facets[kGeometry], Likeness::kUnknown);
}

TEST_F(TwoCaptures, TheDetailsNameTheVerticesThatDifferWhereverTheMeshLies) {
  const auto draw = [](Sketch& sketch, const std::vector<float>& positions,
                       const std::vector<std::uint8_t>& indices) {
    const std::string geometry = sketch.add(
        "geometries",
        R"("index_bytes":1,"index_buffer":)" + sketch.buffer(bytes_of(indices)) +
            R"(,"attributes":[{"name":"x","component":"Float32","components":1,"stride":4,"buffer":)" +
            sketch.buffer(bytes_of(positions)) + "}]");
    sketch.pass("",
                {R"("indexed":true,"vertices":3,"ranges":[{"count":3}],"geometry":)" + geometry});
    return describe_facets(side_of(sketch), 0)[kGeometry];
  };
  const auto was = draw(base.sketch, {1, 2, 99, 3}, {3, 0, 1});
  const auto is = draw(head.sketch, {7, 7, 1, 2, 77, 4}, {5, 2, 3});
  std::vector<EntryDiff> entries = diff_entries(*was, *is).entries;
  std::erase_if(entries, [](const EntryDiff& entry) { return entry.likeness == Likeness::kSame; });
  ASSERT_EQ(entries.size(), 1);
  EXPECT_EQ(entries[0].head->name, "x");
  EXPECT_THAT(entries[0].elements, ElementsAre(2));
  EXPECT_THAT(numbers_of(entries[0].base->values.value(), 2).value(), ElementsAre(3));
  EXPECT_THAT(numbers_of(entries[0].head->values.value(), 2).value(), ElementsAre(4));
}

TEST(CaptureDiffProperty, EditsToUnlabelledDrawsShiftNoOther) {
  EXPECT_TRUE(rc::check([] {
    const int count = *rc::gen::inRange(1, 30);
    const int edited_shader = *rc::gen::inRange(0, 4);
    std::vector<Step> was;
    std::vector<Step> is;
    std::vector<std::optional<std::uint32_t>> sources;
    for (int at = 0; at < count; ++at) {
      was.push_back({*rc::gen::inRange(0, 4), *rc::gen::inRange(0, 3), static_cast<float>(at)});
      const int edit = *rc::gen::inRange(0, 8);
      if (edit == 0) {
        is.push_back({100 + at, 100 + at, -1});
        sources.emplace_back();
      }
      if (edit == 1) continue;
      is.push_back(was.back());
      if (is.back().shader == edited_shader) is.back().shader = 50;
      sources.emplace_back(at);
    }
    if (is.size() > 1) {
      const int from = *rc::gen::inRange(1, static_cast<int>(is.size()));
      std::rotate(is.begin(), is.begin() + from, is.begin() + from + 1);
      std::rotate(sources.begin(), sources.begin() + from, sources.begin() + from + 1);
    }
    Pairing pairing;
    pairing.base.pass(was, R"(,"label":"Scene")");
    pairing.head.pass(is, R"(,"label":"Scene")");
    const CaptureDiff result = pairing.diff();
    for (const DrawPair& draw : result.passes.at(0).draws) {
      if (draw.head && sources[*draw.head]) RC_ASSERT(draw.base == sources[*draw.head]);
    }
  }));
}

TEST(CaptureDiffProperty, TheBlamedRangeHoldsTheFirstDrawToPaintOtherwise) {
  EXPECT_TRUE(rc::check([] {
    const std::uint32_t count = *rc::gen::inRange(1U, 12U);
    const std::uint32_t guilty = *rc::gen::inRange(0U, count);
    std::array<std::vector<Step>, 2> steps;
    for (std::uint32_t at = 0; at < count; ++at) {
      const bool changed = at == guilty || *rc::gen::inRange(0, 3) == 0;
      for (std::size_t side = 0; side < 2; ++side) {
        // The difference is in a texel that a reduced picture lacks, or in one that it keeps.
        std::string texels(4, static_cast<char>('a' + at));
        if (side == 1 && at >= guilty) texels[guilty % 2] = '!';
        const int kept = at + 1 == count ? 0 : *rc::gen::inRange(0, 3);
        const std::array<std::string, 3> forms = {texels, std::string{texels[1], texels[3]}, ""};
        steps[side].push_back(
            {static_cast<int>(at), 0, changed && side == 1 ? 1.0F : 0.0F, forms.at(kept)});
      }
    }
    Pairing pairing;
    pairing.base.pass(steps[0]);
    pairing.head.pass(steps[1]);
    const std::vector<std::uint32_t> range = blamed(pairing.diff().first);
    RC_ASSERT(range.size() == 4U && range[0] <= guilty && guilty <= range[2]);
  }));
}

TEST(CaptureDiffProperty, WildOffsetsAndCountsNeverDifferFromThemselves) {
  EXPECT_TRUE(rc::check([] {
    const auto wild = [](std::uint64_t most) {
      return to_string(*rc::gen::element<std::uint64_t>(0, 1, 2, 4, 12, 63, most / 2 + 1, most));
    };
    const auto fields = [&](std::initializer_list<const char*> names, std::uint64_t most) {
      std::string text;
      for (const char* name : names) text += std::string("\"") + name + "\":" + wild(most) + ",";
      return text;
    };
    Sketch sketch;
    const std::string buffer = sketch.add(
        "buffers",
        fields({"offset"}, 100) + R"("size":)" +
            to_string(*rc::gen::element<std::int64_t>(164, INT64_MAX)) + R"(,"blob":)" +
            sketch.blob(*rc::gen::container<std::string>(64, rc::gen::arbitrary<char>())));
    const std::string layout = sketch.add(
        "layouts", R"("fields":[{)" +
                       fields({"count", "offset", "array_stride", "matrix_stride"}, UINT32_MAX) +
                       R"("component":"Float32","rows":3,"columns":2}])");
    const std::string geometry = sketch.add(
        "geometries", R"("index_buffer":1,"index_bytes":)" + to_string(*rc::gen::element(0, 1, 4)) +
                          R"(,"attributes":[{)" + fields({"offset"}, INT64_MAX) +
                          fields({"stride", "divisor"}, UINT32_MAX) +
                          R"("components":2,"buffer":1}])");
    sketch.pass("",
                {R"("geometry":)" + geometry + R"(,"ranges":[{)" + fields({"first"}, INT64_MAX) +
                 fields({"count", "instances", "base_instance"}, UINT32_MAX) +
                 R"("base_vertex":-2}],"blocks":[{)" + fields({"offset", "size"}, INT64_MAX) +
                 R"("layout":)" + layout + R"(,"buffer":)" + buffer + "}]"});
    const Side side = side_of(sketch);
    RC_ASSERT(marks(diff_captures(side, side).passes) == "=");
    for (const auto& entries : describe_facets(side, 0)) {
      RC_ASSERT(diff_entries(*entries, *entries).likeness != Likeness::kDiffers);
    }
  }));
}

/// Items that are alike only if they are equal, and that have no identity.
std::vector<Row> align_plain(const std::vector<std::uint8_t>& base,
                             const std::vector<std::uint8_t>& head, std::size_t band,
                             std::size_t& scored) {
  const auto items = [](const std::vector<std::uint8_t>& values) {
    std::vector<Item> list;
    list.reserve(values.size());
    for (const std::uint8_t value : values) list.push_back({{}, value});
    return list;
  };
  const Score score = [&](std::uint32_t a, std::uint32_t b) {
    ++scored;
    return base[a] == head[b] ? 1 : 0;
  };
  return align(items(base), items(head), score, band);
}

TEST(CaptureDiffProperty, RowsKeepBothOrdersAndAsManyInPlaceAsTheLongestCommonSubsequence) {
  EXPECT_TRUE(rc::check([] {
    const auto list =
        rc::gen::container<std::vector<std::uint8_t>>(rc::gen::inRange<std::uint8_t>(0, 4));
    const std::vector<std::uint8_t> base = *list;
    const std::vector<std::uint8_t> head = *list;
    std::vector<std::vector<int>> common(base.size() + 1, std::vector<int>(head.size() + 1));
    for (std::size_t a = 0; a < base.size(); ++a) {
      for (std::size_t b = 0; b < head.size(); ++b) {
        common[a + 1][b + 1] =
            base[a] == head[b] ? common[a][b] + 1 : std::max(common[a][b + 1], common[a + 1][b]);
      }
    }
    for (const std::size_t band : {std::size_t{3}, std::size_t{1000}}) {
      std::size_t scored = 0;
      std::uint32_t next_base = 0;
      std::uint32_t next_head = 0;
      int in_place = 0;
      for (const Row& row : align_plain(base, head, band, scored)) {
        if (row.in_base()) RC_ASSERT(row.base == next_base++);
        if (row.in_head()) RC_ASSERT(row.head == next_head++);
        if (row.paired()) RC_ASSERT(base[*row.base] == head[*row.head]);
        if (row.in_base() && row.in_head()) ++in_place;
      }
      RC_ASSERT(next_base == base.size() && next_head == head.size());
      if (band == 1000) RC_ASSERT(in_place == common.back().back());
    }
  }));
}

TEST(CaptureDiffAlignment, TenThousandRepeatingItemsAreScoredInABandAndStayAligned) {
  std::mt19937 random(1);
  std::vector<std::uint8_t> base(10'000);
  std::vector<std::uint8_t> head;
  int kept = 0;
  for (std::uint8_t& value : base) {
    value = random() % 5;
    if (random() % 100 == 0) head.push_back(9);
    if (random() % 100 == 0) continue;
    head.push_back(value);
    ++kept;
  }
  std::size_t scored = 0;
  const std::vector<Row> rows = align_plain(base, head, 64, scored);
  EXPECT_EQ(std::count_if(rows.begin(), rows.end(),
                          [](const Row& row) { return row.in_base() && row.in_head(); }),
            kept);
  EXPECT_LT(scored, 70 * base.size());
}

}  // namespace
}  // namespace framescope::analysis::diff
