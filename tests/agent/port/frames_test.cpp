// The agent's own WebSocket, against RFC 6455's layout, over a stream that moves bytes in fits.
#include "transport/frames.h"

#include <gtest/gtest.h>

#include <cstring>

#include "dice.h"
#include "transport/upgrade.h"

namespace framescope::test {
namespace {

using transport::FrameReader;
using transport::Opcode;
using transport::Upgrade;
using Event = FrameReader::Event;

/// It ends when all its bytes have been received.
struct Pipe {
  explicit Pipe(Dice& given) : dice(given) {}

  framescope_byte_stream stream() {
    return {.send = [](void* user, const void* from, std::size_t size) -> std::ptrdiff_t {
              Pipe& pipe = *static_cast<Pipe*>(user);
              size = std::min(size, pipe.dice.size(12));
              std::copy_n(static_cast<const std::uint8_t*>(from), size,
                          std::back_inserter(pipe.bytes));
              return static_cast<std::ptrdiff_t>(size);
            },
            .receive = [](void* user, void* room, std::size_t size) -> std::ptrdiff_t {
              Pipe& pipe = *static_cast<Pipe*>(user);
              if (pipe.taken == pipe.bytes.size()) return -1;
              size = std::min({size, pipe.dice.size(12), pipe.bytes.size() - pipe.taken});
              std::memcpy(room, &pipe.bytes[std::exchange(pipe.taken, pipe.taken + size)], size);
              return static_cast<std::ptrdiff_t>(size);
            },
            .user = this};
  }

  Event next(FrameReader& reader) {
    Event event = Event::kNothing;
    while (event == Event::kNothing) event = reader.advance(stream());
    return event;
  }

  void add(const Bytes& more) { bytes.insert(bytes.end(), more.begin(), more.end()); }

  Dice& dice;
  Bytes bytes;
  std::size_t taken = 0;
};

Bytes header_of(std::uint8_t first, std::size_t size) {
  const auto byte = [&](unsigned place) { return static_cast<std::uint8_t>(size >> 8 * place); };
  if (size <= 125) return {first, byte(0)};
  if (size <= 65535) return {first, 126, byte(1), byte(0)};
  return {first, 127, 0, 0, 0, 0, byte(3), byte(2), byte(1), byte(0)};
}

std::size_t awkward_size(Dice& dice) {
  constexpr std::array<std::size_t, 5> kEdges = {0, 125, 126, 65535, 65536};
  return dice.below(4) == 0 ? kEdges.at(dice.below(kEdges.size())) : dice.size(13);
}

Bytes payload_of(const FrameReader& reader) {
  return {reader.payload().begin(), reader.payload().end()};
}

RC_GTEST_PROP(Frames, AreWrittenWholeAndMasked, ()) {
  Dice dice;
  Bytes staging(131 + dice.size(12));
  transport::FrameWriter writer(staging, dice.below(1000));
  for (int frame = 0; frame < 3; ++frame) {
    Pipe pipe(dice);
    const Bytes payload = dice.noise(awkward_size(dice));
    writer.begin(Opcode::kBinary, payload);
    while (!writer.idle()) writer.advance(pipe.stream());

    Bytes expected = header_of(0x82, payload.size());
    expected[1] |= 0x80;
    const std::size_t mask = expected.size();
    for (std::size_t index = 0; index < 4; ++index) expected.push_back(pipe.bytes.at(mask + index));
    for (std::size_t index = 0; index < payload.size(); ++index) {
      expected.push_back(payload[index] ^ expected[mask + index % 4]);
    }
    RC_ASSERT(pipe.bytes == expected);
  }
}

RC_GTEST_PROP(Frames, MakeUpMessagesThoughPingsComeBetweenTheirParts, ()) {
  Dice dice;
  Pipe pipe(dice);
  std::vector<std::pair<Event, Bytes>> sent;
  for (int message = 0; message < 3; ++message) {
    Bytes whole;
    for (std::size_t part = 0, parts = dice.below(3) + 1; part < parts; ++part) {
      if (dice.below(2) == 0) {
        const Bytes& ping = sent.emplace_back(Event::kControl, dice.noise(dice.below(126))).second;
        pipe.add(header_of(0x89, ping.size()));
        pipe.add(ping);
      }
      const Bytes piece = dice.noise(awkward_size(dice));
      pipe.add(header_of((part + 1 == parts ? 0x80 : 0) | (part == 0 ? 2 : 0), piece.size()));
      pipe.add(piece);
      whole.insert(whole.end(), piece.begin(), piece.end());
    }
    sent.emplace_back(Event::kMessage, whole);
  }
  Bytes room(3U << 16);
  FrameReader reader(room);
  for (const auto& [event, payload] : sent) {
    RC_ASSERT(pipe.next(reader) == event);
    RC_ASSERT(payload_of(reader) == payload);
  }
  RC_ASSERT(pipe.next(reader) == Event::kEnded);
}

RC_GTEST_PROP(Frames, ThatAreWrongAreRefusedFromTheirHeaders, ()) {
  Dice dice;
  const std::vector<std::pair<Bytes, Event>> cases = {
      {{0x82, 0x80}, Event::kMalformed},
      {{0xc2, 0}, Event::kMalformed},
      {{0x83, 0}, Event::kMalformed},
      {{0x8b, 0}, Event::kMalformed},
      {{0x89, 126, 0, 126}, Event::kMalformed},
      {{0x82, 5}, Event::kTooLarge},
      {{0x02, 3, 1, 2, 3, 0x80, 2}, Event::kTooLarge},
      {{0x82, 127, 255, 255, 255, 255, 255, 255, 255, 255}, Event::kTooLarge}};
  for (const auto& [bytes, event] : cases) {
    Pipe pipe(dice);
    pipe.add(bytes);
    Bytes room(4);
    FrameReader reader(room);
    RC_ASSERT(pipe.next(reader) == event);
  }
}

TEST(Upgrade, SendsTheTokenToAServerButNeverToWhoeverDialsIn) {
  const framescope_options options{.server = "http://team:80/scope/", .token = "fs_secret\n"};
  Upgrade dialling;
  Upgrade listening;
  ASSERT_EQ(dialling.prepare(options, false), nullptr);
  ASSERT_EQ(listening.prepare(options, true), nullptr);
  EXPECT_TRUE(dialling.request().starts_with("GET /scope/api/v1/ingest HTTP/1.1\r\nHost: team:80"));
  EXPECT_TRUE(dialling.request().ends_with("\r\nAuthorization: Bearer fs_secret\r\n\r\n"));
  EXPECT_EQ(listening.request().find("secret"), std::string_view::npos);
}

TEST(Upgrade, RefusesWhatItCannotSendSafely) {
  for (const framescope_options& options : {framescope_options{.server = "https://team"},
                                            {.server = "http://team", .fingerprint = "ab"},
                                            {.server = "http://team", .token = "a\r\nHeader: b"},
                                            {.server = "http://team\r\nHeader: b"},
                                            {.server = "ftp://team"}}) {
    EXPECT_NE(Upgrade().prepare(options, false), nullptr) << options.server;
  }
}

TEST(Upgrade, WaitsForTheWholeAnswerAndGivesItsReason) {
  const std::string_view answer = "HTTP/1.1 502 Bad Gateway\r\n\r\n{\"error\":\"it is down\"}";
  const Upgrade upgrade;
  for (std::size_t size = 0; size < answer.size(); ++size) {
    EXPECT_FALSE(upgrade.judge(answer.substr(0, size), false)) << size;
  }
  const Upgrade::Verdict verdict = upgrade.judge(answer, false).value();
  EXPECT_EQ(verdict.cause.view(), "it answered with HTTP status 502: it is down");
  EXPECT_FALSE(verdict.lasting);
  EXPECT_FALSE(upgrade.judge("SSH-2.0", false).value().cause.empty());
  EXPECT_FALSE(upgrade.judge("HTTP/1.1 101 OK\r\n\r\n", false).value().cause.empty());
}

}  // namespace
}  // namespace framescope::test
