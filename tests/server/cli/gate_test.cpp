// Rules files, reports of any size, and pictures for a model.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>
#include <spng.h>

#include <cmath>

#include "cli/report.h"
#include "cli/rules_file.h"
#include "cli/visible_picture.h"

namespace framescope::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string refusal_of(const std::string& toml) {
  try {
    return "accepted: " + parse_rules(toml, "r.toml");
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

TEST(Rules, QuantitiesAreReadAsPeopleWriteThem) {
  for (const char* share : {"5%", " 5 % ", "0.05", ".05", "+5%"})
    EXPECT_DOUBLE_EQ(parse_fraction(share), 0.05) << share;
  for (const char* time : {"0.2", "0.2ms", "0.2 MS", "200us", "200 µs", "0.0002s"}) {
    EXPECT_DOUBLE_EQ(parse_milliseconds(time), 0.2) << time;
  }
  for (const char* bad : {"", "5", "-1%", "nan", "inf%", "5,5%", "5ms"}) {
    EXPECT_THROW(parse_fraction(bad), std::invalid_argument) << bad;
  }
}

TEST(Rules, AFileSavedOnWindowsBecomesTheServersJson) {
  EXPECT_EQ(
      parse_rules("\xef\xbb\xbfThreshold = \"10%\"\r\nmax-lost = 0.5\r\n[[pass]]\r\nname = "
                  "'a\"*'\r\nfloor = \"500us\"\r\n"
                  "[budget]\r\nmemory_bytes = \"2 KiB\"\r\nvertices = "
                  "\"1.5k\"\r\n[[rename]]\r\nfrom = 'a'\r\nto = 'b'\r\n",
                  ""),
      R"({"budgets":[{"max":2048,"metric":"memory_bytes"},)"
      "\n"
      R"({"max":1500,"metric":"vertices"}],)"
      R"("max_lost":0.5,"passes":[{"floor_ms":0.5,"pass":"a\"*"}],"renames":[{"from":"a","to":"b"}],"threshold":0.1})");
}

TEST(Rules, AnErrorNamesTheFileTheLineAndTheCause) {
  for (const auto& [toml, place, cause] : std::initializer_list<std::array<const char*, 3>>{
           {"\ntreshold = 0.05", "r.toml:2: treshold", "no such key"},
           {"threshold = 5", "r.toml:1: threshold", "\"5%\""},
           {"\n\nthreshold = 5%", "r.toml:3:", "quotes"},
           {"floor = 1\nfloor_ms = 2", "r.toml:2:", "twice"},
           {"[[budget]]\ngpu_ms = '16,6ms'", "r.toml:2: gpu_ms", "comma"},
           {"[[budget]]\ngpu_ms = '5 MiB'", "r.toml:2: gpu_ms", "a time"},
           {"[[budget]]\ndraws = 2.000001", "r.toml:2: draws", "a count"},
           {"[[budget]]\npass = 'a'\nframe_ms = 1", "r.toml:3: frame_ms", "for a pass"},
           {"\n[[budget]]\npass = 'a'", "r.toml:2:", "sets none"},
           {"[[pass]]\nignore = true", "r.toml:1:", "needs a name"},
           {"[[pass]]\nname = 'a'\nignore = 'no'", "r.toml:3: ignore", "true or false"},
           {"[[rename]]\nfrom = 'a'", "r.toml:1:", "from and to"},
           {"pass = 'a'", "r.toml:1: pass", "section"}}) {
    EXPECT_THAT(refusal_of(toml), testing::AllOf(testing::StartsWith(place), HasSubstr(cause)));
  }
}

RC_GTEST_PROP(Rules, AnyMixOfItsWordsIsReadOrRefusedWithAPlace, ()) {
  const auto words = *rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
      "[[pass]]\n", "[[budget]]\n", "[rename]\n", "name = ", "gpu_ms = ", "threshold = ", "from = ",
      "'5%'\n", "1e999\n", "-1\n", "0.5\n", "nan\n", "[]\n", "{}\n", "true\n", "\n", "\xff"));
  const std::string result = refusal_of(listed(words, ""));
  RC_ASSERT(result.starts_with("accepted: {") || result.starts_with("r.toml:"));
}

TEST(Markdown, AHugeReportFitsACommentAndKeepsItsWorstRow) {
  const std::string awkward = listed(std::vector<std::string>(500, "|`"), "");
  Report::Table passes{{{"Pass"}, {"Why"}}, {{{"Guilty", "draws"}, Report::Line::kFailing}}};
  passes.lines.resize(100, {{awkward, awkward}});
  Report report{"regression", awkward};
  report.cases.assign(50, {awkward, {awkward}, {passes}});
  report.warnings = report.needs = std::vector(100, awkward);
  const std::string markdown = markdown_report(report);
  EXPECT_LT(markdown.size(), 65'536U);
  EXPECT_THAT(markdown, HasSubstr("| **Guilty** | draws |"));
}

/// Of a picture one texel wide and 64 high, which is too large to be enlarged: the colours of its
/// first texels, which are also its top ones unless it is bottom up.
template <typename Number>
std::vector<unsigned> colours_of(capture::Component component, std::uint32_t channels,
                                 std::vector<Number> values,
                                 capture::Aspect aspect = capture::Aspect::Color,
                                 bool bottom_up = false) {
  constexpr std::size_t kHeight = 64;
  const std::size_t texels = values.size() / channels;
  values.resize(kHeight * channels, values.back());
  const std::string bytes(reinterpret_cast<const char*>(values.data()),
                          values.size() * sizeof(Number));
  const std::string png =
      make_visible({{component, channels, 1, kHeight, bottom_up}, bytes}, aspect).png;
  std::vector<unsigned char> rgb(kHeight * 3);
  spng_ctx* decoder = spng_ctx_new(0);
  spng_set_png_buffer(decoder, png.data(), png.size());
  EXPECT_EQ(spng_decode_image(decoder, rgb.data(), rgb.size(), SPNG_FMT_RGB8, 0), 0);
  spng_ctx_free(decoder);
  std::vector<unsigned> colours;
  for (std::size_t texel = 0; texel < texels; ++texel) {
    const std::size_t at = 3 * (bottom_up ? kHeight - 1 - texel : texel);
    colours.push_back(unsigned{rgb[at]} << 16 | unsigned{rgb[at + 1]} << 8 | rgb[at + 2]);
  }
  return colours;
}

TEST(VisiblePicture, EveryKindOfTexelGetsColoursThatTellItsValuesApart) {
  using capture::Aspect;
  using capture::Component;
  EXPECT_THAT(
      colours_of<std::uint8_t>(Component::Unorm8, 4, {1, 2, 3, 0, 9, 9, 9, 9}, Aspect::Color, true),
      ElementsAre(0x010203, 0x090909));
  // 1 is tone-mapped to a half, which sRGB encodes as 188.
  EXPECT_THAT(colours_of<float>(Component::Float32, 3, {1, 0, 1e9F, NAN, 0, 0, 0, INFINITY, 0}),
              ElementsAre(0xbc00ff, 0xff00ff, 0x00ffff));
  EXPECT_THAT(colours_of<float>(Component::Float32, 1, {0.98F, 0.99F, 1}, Aspect::Depth),
              ElementsAre(0x000000, 0xffffff, 0xffffff));
  EXPECT_THAT(colours_of<std::int16_t>(Component::Sint16, 2, {-100, 100, -60, -100}),
              ElementsAre(0x00ff00, 0x330000));
  EXPECT_THROW(make_visible({{Component::Unorm8, 4, 2, 2, false}, "short"}, Aspect::Color),
               std::runtime_error);
}

}  // namespace
}  // namespace framescope::cli
