// Addresses, tables and the views of the server's JSON.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include "cli/address.h"
#include "cli/capture_views.h"
#include "cli/terminal.h"
#include "cli/views.h"

namespace framescope::cli {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

TEST(Address, AServerIsNamedWithOrWithoutItsScheme) {
  EXPECT_EQ(parse_server("http://127.0.0.1:7411/"), (Address{"127.0.0.1", 7411}));
  EXPECT_EQ(parse_server("localhost:9"), (Address{"localhost", 9}));
  EXPECT_EQ(parse_server("localhost"), (Address{"localhost", 7411}));
  EXPECT_EQ(parse_server("http://localhost"), (Address{"localhost", 80}));
  EXPECT_EQ(parse_server("http://[::1]:65535"), (Address{"::1", 65535}));
}

TEST(Address, AnythingElseIsRefused) {
  for (const char* text : {"", "http://", ":80", "a:0", "a:65536", "a:-1", "a:1x", "a:", "::1",
                           "[::1", "[::1]80", "[]:1", "http://a:1/a b", "http://user@a:1",
                           "https://a/..", "ftp://a", "a b:1", "a\r\nHost:1"}) {
    EXPECT_THROW(parse_server(text), std::invalid_argument) << text;
  }
}

TEST(Address, ListeningNeedsAPortAndDefaultsToLoopback) {
  EXPECT_EQ(parse_listen(":0"), (Address{"127.0.0.1", 0}));
  EXPECT_EQ(parse_listen("[::1]:80"), (Address{"::1", 80}));
  EXPECT_THROW(parse_listen("localhost"), std::invalid_argument);
  EXPECT_THROW(parse_listen("7411"), std::invalid_argument);
}

RC_GTEST_PROP(Address, SurvivesBeingWrittenAndRead, ()) {
  const Address address{*rc::gen::element<std::string>("::1", "a-b.example", "127.0.0.1"),
                        *rc::gen::nonZero<std::uint16_t>()};
  RC_ASSERT(parse_server(address.url()) == address);
}

RC_GTEST_PROP(Address, PercentEncodingLosesNothingAndLeavesNoSyntax, (const std::string& text)) {
  const std::string encoded = percent_encode(text);
  RC_ASSERT(encoded.find_first_of("&=?#/+. \r\n") == std::string::npos);
  std::string decoded;
  for (std::size_t i = 0; i < encoded.size(); i += encoded[i] == '%' ? 3 : 1) {
    decoded += encoded[i] == '%'
                   ? static_cast<char>(std::stoi(encoded.substr(i + 1, 2), nullptr, 16))
                   : encoded[i];
  }
  RC_ASSERT(decoded == text);
}

TEST(Terminal, SpellsOutWhatCouldCommandIt) {
  EXPECT_EQ(printable("a\x1b[2J\n\t\x7f"), "a\\x1b[2J\\x0a\\x09\\x7f");
  EXPECT_EQ(printable(std::string("a\0b", 3)), "a\\x00b");
  EXPECT_EQ(printable("\xc2\x9b"), "\\u009b");
  EXPECT_EQ(printable(std::string{'\xe2', '\x80', '\xae'}), "\\u202e");
  EXPECT_EQ(printable("\xff\xc0\xaf\xed\xa0\x80\xe4\xb8"),
            "\\xff\\xc0\\xaf\\xed\\xa0\\x80\\xe4\\xb8");
  EXPECT_EQ(printable("Größe 影 <b>"), "Größe 影 <b>");
}

RC_GTEST_PROP(Terminal, NoBytesBreakATableOutOfItsLines, (const std::vector<std::string>& cells)) {
  std::vector<Row> rows;
  rows.reserve(cells.size());
  for (const std::string& cell : cells) rows.push_back({cell, cell});
  const std::string text = table({{"A"}, {"B"}}, rows);
  const auto controls =
      std::count_if(text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; });
  RC_ASSERT(static_cast<std::size_t>(controls) == cells.size() + 1);
}

TEST(Terminal, AlignsByColumnsOnScreenNotByBytes) {
  EXPECT_EQ(table({{"NAME"}, {"N", Column::kRight}, {"NOTE"}},
                  {{"影影影", "1", "wide"}, {"e\u0301é", "1,000", ""}, {"\x1b", "20", "escape"}}),
            "NAME        N  NOTE\n"
            "影影影      1  wide\n"
            "e\u0301é      1,000\n"
            "\\x1b       20  escape\n");
}

TEST(Terminal, CutsALongCellUnlessItEndsTheRow) {
  const std::string fits(48, 'a');
  EXPECT_EQ(table({{}, {}}, {{fits, "x"}, {fits + "a", fits + "a"}}),
            fits + "  x\n" + fits.substr(1) + "…  " + fits + "a\n");
}

TEST(Terminal, WritesNumbersForPeople) {
  EXPECT_EQ(counted(0), "0");
  EXPECT_EQ(counted(999), "999");
  EXPECT_EQ(counted(393258), "393,258");
  EXPECT_EQ(counted(1234567), "1,234,567");
  EXPECT_EQ(counted(std::nullopt), "unknown");
  EXPECT_EQ(duration(250), "0.25 s");
  EXPECT_EQ(duration(59'999), "1 min 00 s");
  EXPECT_EQ(duration(26 * 3'600'000 + 600'000), "26 h 10 min");
}

TEST(Terminal, QuotesWordsForAShell) {
  EXPECT_EQ(shell_quoted("/a/b-c.d"), "/a/b-c.d");
  EXPECT_EQ(shell_quoted(""), "''");
  EXPECT_EQ(shell_quoted("it's $HOME"), "'it'\\''s $HOME'");
}

TEST(Terminal, ReadsSizesAsPeopleTypeThem) {
  EXPECT_EQ(parse_byte_size("256MB"), 268'435'456U);
  EXPECT_EQ(parse_byte_size("1 GB"), 1'073'741'824U);
  EXPECT_EQ(parse_byte_size("512M"), 536'870'912U);
  EXPECT_EQ(parse_byte_size("1.5gib"), 1'610'612'736U);
  EXPECT_EQ(parse_byte_size("2k"), 2048U);
  EXPECT_EQ(parse_byte_size("4096"), 4096U);
  for (const char* text :
       {"", "MB", "-1MB", "1,5GB", "1 parsec", "1MBs", "1e3MB", "nan", "inf", "99999999999TB"}) {
    EXPECT_EQ(parse_byte_size(text), std::nullopt) << text;
  }
}

RC_GTEST_PROP(Terminal, ReadsBackTheSizesItWritesToThreeFigures, (std::uint32_t bytes)) {
  const double read = static_cast<double>(parse_byte_size(byte_size(bytes)).value());
  RC_ASSERT(std::abs(read - bytes) <= 0.006 * bytes);
}

TEST(Views, InspectionListsStepsInOrderThenProblemsHintsAndNotes) {
  const std::string view = inspection_view(
      R"({"id":"c","frame":7,"notes":["Cut \u001b[2J short."],"passes":[{"name":"Sky","target":"Screen",
          "draws":[{"name":"dome #1","step":1,"vertices":3000,"instances":1,"mode":"Triangles",
                    "has_picture":true,"checked":true,"problems":["A NaN."],"hints":["Flat.","Thin."]},
                   {"name":"sun #2","step":2,"vertices":null,"checked":false,"problems":[]}],
          "other_steps":[{"name":"clear #1","step":0,"has_picture":true}]}]})",
      std::nullopt);
  EXPECT_THAT(view, ContainsRegex("clear #1 +yes\n"
                                  "Sky +dome #1 +- +Triangles +3,000 +1 +yes +1 problem, 2 hints\n"
                                  "Sky +sun #2 +- +- +unknown +unknown +no +not checked\n"));
  EXPECT_THAT(view, testing::EndsWith("Problems:\n  Sky, dome #1: A NaN.\n\n"
                                      "Hints:\n  Sky, dome #1: Flat.\n  Sky, dome #1: Thin.\n\n"
                                      "Notes:\n  Cut \\x1b[2J short.\n"));
}

TEST(Views, PassesEachRecordingOnAsTheServerWroteIt) {
  const std::string first = R"({"id":"a","app":"],{\"","duration_ms":0.30000000000000004})";
  EXPECT_EQ(recordings_view(read_recordings(" [" + first + R"(,{"id":"b"}] )"), true),
            "[" + first + ",\n{\"id\":\"b\"}]\n");
  EXPECT_EQ(recordings_view(read_recordings("[ ]"), true), "[]\n");
}

TEST(Views, RefusesAnswersThatAreNotRecordings) {
  for (const char* body :
       {"", "<html>", "{}", "[", "[1]", "[{}]", R"([{"id":"a"})", R"([{"id":"a"},])"}) {
    EXPECT_THROW(read_recordings(body), std::runtime_error) << body;
  }
}

TEST(Views, ShowsWhatWasNotMeasuredAsUnknownAndZeroAsZero) {
  const std::string view = summary_view(
      R"({"streams":[{"api":"gl","frames":3,"lost_frames":0,"gpu_ms":null,
          "cpu_ms":{"mean":0,"p50":1,"p95":2.5,"p99":3,"max":null},
          "per_frame":{"passes":1,"draws":3,"vertices":null,"clears":0},
          "passes":[{"name":"Sky","target":"Screen","width":320,"height":240,"draws":3,
                     "vertices":null,"gpu_ms":null,"cpu_ms":0.25,"reads":["A","B"]}]}]})",
      R"({"id":"0123456789abcdef"})", {"localhost", 1});
  EXPECT_THAT(view, ContainsRegex("CPU +0.00 +1.00 +2.50 +3.00 +unknown\n"));
  EXPECT_THAT(view, ContainsRegex("GPU( +unknown){5}\n"));
  EXPECT_THAT(view, HasSubstr("vertices unknown, clears 0"));
  EXPECT_THAT(view, ContainsRegex("Sky +Screen +320x240 +3 +unknown +unknown +0.250 +A, B\n"));
}

}  // namespace
}  // namespace framescope::cli
