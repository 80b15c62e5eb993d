// Producers and clients that break the rules, and text that must stay text.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <boost/json/parse.hpp>

#include "api/routes.h"
#include "rig.h"
#include "schema/protocol.h"

namespace framescope::testing {
namespace {

using flatbuffers::FlatBufferBuilder;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using Longs = std::vector<std::int64_t>;
using Words = std::vector<std::uint32_t>;

class BadInput : public ::testing::Test, protected Rig {
 protected:
  /// Sends one good batch and then `message`. Returns the refusal, once sure that it did no harm.
  std::string refusal_of(const std::string& message) {
    {
      Agent agent(*service);
      agent.send(good, 1, 1);
      EXPECT_FALSE(agent.send(message));
      refusal_ = agent.heard().back();
    }
    EXPECT_THAT(refusal_, StartsWith("Refusal: "));
    EXPECT_EQ(Agent(*service).heard().front(), "Welcome 1");
    EXPECT_EQ(get(kRecording, "/streams/0/frames"), 4);
    return refusal_;
  }
  std::string refusal_of_tier(std::size_t tier, const std::string& bytes) {
    return refusal_of(encode_batches(facts, [&](analysis::Sequence sequence, Tiers& tiers) {
      if (sequence == 2) tiers[tier] = bytes;
    })[1]);
  }
  std::string refusal_of_presents(const Words& stream, const Longs& number, const Longs& end = {}) {
    FlatBufferBuilder b;
    const auto presents = wire::CreatePresentsDirect(b, &stream, nullptr, &number, &end);
    b.Finish(wire::CreateFrameTier(b, 0, 0, 0, 0, presents));
    return refusal_of_tier(0, bytes_of(b));
  }
  static std::string batch(std::uint32_t segment, std::uint32_t index,
                           const std::vector<std::uint8_t>& frames = {}, std::uint32_t size = 0) {
    FlatBufferBuilder b;
    const auto body = wire::CreateBatchDirect(b, 2, segment, index, 0, &frames, size);
    wire::FinishMessageBuffer(b, wire::CreateMessage(b, wire::Body::Batch, body.Union()));
    return bytes_of(b);
  }

  std::vector<Facts> facts = busy_recording(20);
  std::vector<std::string> good = encode_batches(facts);

 private:
  std::string refusal_;
};

TEST_F(BadInput, AMessageThatIsNoFlatBufferIsRefused) {
  EXPECT_THAT(refusal_of(""), HasSubstr("not a Framescope FlatBuffer"));
  EXPECT_THAT(refusal_of(good[1].substr(0, 60)), HasSubstr("not a Framescope FlatBuffer"));
  EXPECT_THAT(refusal_of_tier(1, "no table here"), HasSubstr("pass tier is not a valid"));
  Agent(*service).send(good, 2);
  EXPECT_EQ(get(kRecording, "/streams/0/frames"), 20);
}

TEST_F(BadInput, ColumnsOfTheWrongLengthOrRangeAreRefused) {
  EXPECT_THAT(refusal_of_presents({1, 1}, {5}), HasSubstr("Presents.number has 1 values where 2"));
  EXPECT_THAT(refusal_of_presents({1, 1}, {5, INT64_MAX}), HasSubstr("number is out of range"));
  EXPECT_THAT(refusal_of_presents({1}, {5}, {INT64_MIN}), HasSubstr("end is out of range"));
  EXPECT_THAT(refusal_of_presents({1025}, {5}), HasSubstr("stream 1025"));
  EXPECT_THAT(refusal_of_presents(Words((1U << 20) + 1, 1), {}), HasSubstr("more than 1048576"));
  EXPECT_THAT(refusal_of_tier(2, ""), HasSubstr("more than the batch's draws"));
}

TEST_F(BadInput, ListsLongerThanTheirPackedColumnAreRefused) {
  FlatBufferBuilder b;
  const auto contexts = b.CreateVector(Words{1});
  const auto read_count = b.CreateVector(std::vector<std::uint16_t>{60000});
  wire::PassesBuilder passes(b);
  passes.add_context(contexts);
  passes.add_read_count(read_count);
  b.Finish(wire::CreatePassTier(b, 0, passes.Finish()));
  EXPECT_THAT(refusal_of_tier(1, bytes_of(b)), HasSubstr("Passes.reads is missing"));
}

TEST_F(BadInput, InflationIsHeldToTheStatedSizeAndTheLimits) {
  // A zstd frame with a window of 2^log bytes, and one block that repeats a byte 100,000 times.
  const auto repeats = [](int log) {
    const auto window = static_cast<std::uint8_t>((log - 10) << 3);
    return std::vector<std::uint8_t>{0x28, 0xB5, 0x2F, 0xFD, 0, window, 0x02, 0x35, 0x0C, 7};
  };
  EXPECT_THAT(refusal_of(batch(2, 0, repeats(20), 64)), HasSubstr("its stated 64 bytes"));
  EXPECT_THAT(refusal_of(batch(2, 0, repeats(20), 200000)), HasSubstr("its stated 200000"));
  EXPECT_THAT(refusal_of(batch(2, 0, repeats(20), 100000)), HasSubstr("not a valid FlatBuffer"));
  EXPECT_THAT(refusal_of(batch(2, 0, repeats(27), 100000)), HasSubstr("too much memory"));
  EXPECT_THAT(refusal_of(batch(2, 0, repeats(20), UINT32_MAX)), HasSubstr("more than 33554432"));
}

TEST_F(BadInput, ABatchOutOfPlaceInItsSegmentIsRefused) {
  EXPECT_THAT(refusal_of(batch(1, 0)), HasSubstr("does not follow"));
  EXPECT_THAT(refusal_of(batch(1, 2)), HasSubstr("does not follow"));
  EXPECT_THAT(refusal_of(batch(1, 4096)), HasSubstr("more than 4096 batches"));
  EXPECT_THAT(refusal_of(encode_hello(kId)), HasSubstr("a second Hello"));
}

TEST_F(BadInput, AHelloIsCheckedBeforeAnythingIsStored) {
  const auto refusal = [&](const std::string& message) {
    Agent agent(*service, "");
    EXPECT_FALSE(agent.send(message));
    return agent.heard().back();
  };
  EXPECT_THAT(refusal(encode_hello(kId, 7)),
              AllOf(HasSubstr("protocol 7"), HasSubstr("up to protocol 1")));
  EXPECT_THAT(refusal(encode_hello("../../elsewhere!")), HasSubstr("16 lower-case hex"));
  EXPECT_THAT(refusal(good[0]), HasSubstr("must be a Hello"));
  EXPECT_EQ(text("recordings"), "[]");

  const Agent first(*service);
  EXPECT_THAT(refusal(encode_hello(kId, 1, 2)), HasSubstr("already has the id"));
  EXPECT_EQ(get(kRecording, "/state"), "live");
}

TEST_F(BadInput, AMutatedBatchIsRefusedOrShownButNeverCrashes) {
  int recording = 0;
  int refused = 0;
  const bool held = rc::check([&] {
    const auto anywhere = rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, 1U << 16));
    const auto byte = rc::gen::element<int>(0, 1, 2, 3, 4, 0x40, 0x7F, 0x80, 0xFF);
    for (int round = 0; round < 5; ++round) {
      const std::size_t victim = *anywhere % facts.size();
      auto messages = encode_batches(facts, [&](analysis::Sequence sequence, Tiers& tiers) {
        if (static_cast<std::size_t>(sequence) != victim + 1) return;
        std::string& tier = tiers[*anywhere % 3];
        for (std::size_t left = 1 + *anywhere % 3; left != 0; --left) {
          tier[*anywhere % tier.size()] = static_cast<char>(*byte);
        }
      });
      if (round == 0) messages[victim][*anywhere % messages[victim].size()] ^= 0x10;

      const std::string id = std::to_string(1000000000000000 + ++recording);
      {
        Agent agent(*service, id);
        const auto send = [&](const std::string& message) { return agent.send(message); };
        if (!std::all_of(messages.begin(), messages.end(), send)) {
          ++refused;
          RC_ASSERT(agent.heard().back().starts_with("Refusal: "));
        }
      }
      std::vector<std::string> routes = {"/summary", "/streams/1/plot", "/streams/1/metrics"};
      for (int frame = 1; frame <= 20; ++frame) {
        routes.push_back("/streams/1/frames/" + std::to_string(frame));
      }
      for (const std::string& route : routes) {
        const api::Response response = call(("recordings/" + id).append(route));
        RC_ASSERT(response.status == 200U || response.status == 404U);
        RC_ASSERT(boost::json::parse(response.body).is_object());
      }
    }
  });
  EXPECT_TRUE(held);
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, recording);
}

TEST_F(BadInput, AProducersTextStaysText) {
  const std::string nasty = "<b>\"'); DROP TABLE streams;--\x1b[2J\xff\xc3";
  Program program;
  program.facts.properties = {{nasty, nasty}, {"render_scale", "0,5"}};
  program.pass({nasty, {program.screen()}});
  program.present();
  Agent(*service).send(encode_batches(program.finish()), 1);
  const char* shown = "<b>\"'); DROP TABLE streams;--\x1b[2J\uFFFD\uFFFD";
  EXPECT_EQ(get(kStream + "/frames/1", "/passes/0/name"), shown);
  EXPECT_EQ(get(kRecording, "/properties").at(shown), shown);
  EXPECT_EQ(get(kRecording, "/render_scale"), nullptr);
  EXPECT_EQ(text(kRecording).find('\x1b'), std::string::npos);
}

TEST_F(BadInput, ABadRequestIsToldWhatIsWrong) {
  EXPECT_THAT(text("recordings/latest"), HasSubstr("no recordings yet"));
  Agent(*service).send(good, 1);
  EXPECT_THAT(text(kRecording + "/streams/2/plot"), HasSubstr("has no stream"));
  EXPECT_THAT(text(kStream + "/frames/first"), HasSubstr("a frame is a number"));
  EXPECT_THAT(text(kStream + "/frames/1?smooth=nan"),
              HasSubstr("smooth must be a number from 0 to 10"));
  EXPECT_THAT(text(kStream + "/plot?buckets=4097"), HasSubstr("from 1 to 4096"));
  EXPECT_THAT(text(kStream + "/statistics?from=9&to=1"), HasSubstr("must not be after"));
  EXPECT_THAT(text(kRecording, "PUT"), HasSubstr("takes GET"));
  EXPECT_THAT(text("nothing"), HasSubstr("no such route"));
  EXPECT_THROW(api::parse_request("GET", "/a%2"), api::HttpError);
  EXPECT_EQ(api::parse_request("GET", "/?app=a+b%26c").text("app"), "a b&c");
}

RC_GTEST_PROP(Json, AnyBytesMakeAValidStringAndValidTextIsUnchanged, (const std::string& bytes)) {
  const std::string once(boost::json::parse(api::quote(bytes)).as_string());
  RC_ASSERT(api::quote(once) == api::quote(bytes));
  const std::string text = "é\u20AC\U0001F600\\\"\n" + once;
  RC_ASSERT(std::string(boost::json::parse(api::quote(text)).as_string()) == text);
}

TEST(Json, NumbersAreWrittenAsPeopleWriteThem) {
  api::Json json;
  json.value(std::vector<Nanoseconds>{1500us, 16ms, 49ns, -20ns, -1234567ns, 10050ns, 24h});
  json.value(std::vector<double>{1.5, 100000000, 0, 1e300, std::nan("")});
  EXPECT_EQ(json.take(), "[1.5,16,0,0,-1.2346,0.0101,86400000],[1.5,100000000,0,1e+300,null]");
}

TEST(Callers, MustNameThisMachineAndComeFromItsOwnPages) {
  for (const char* host : {"localhost", "LOCALHOST:80", "127.0.0.1:7411", "127.9.9.9", "[::1]:1"}) {
    EXPECT_NO_THROW(api::check_caller(host, std::nullopt)) << host;
    EXPECT_NO_THROW(api::check_caller(host, std::string("http://") + host)) << host;
  }
  for (const char* host : {"", "example.test", "localhost.example.test", "127.0.0.1.example.test",
                           "0.0.0.0", "localhost:80@example.test", "[::]", "128.0.0.1:1"}) {
    EXPECT_THROW(api::check_caller(host, std::nullopt), api::HttpError) << host;
  }
  for (const char* origin : {"", "null", "http://localhost:7412", "http://localhost:7411.test"}) {
    EXPECT_THROW(api::check_caller("localhost:7411", origin), api::HttpError) << origin;
  }
}

}  // namespace
}  // namespace framescope::testing
