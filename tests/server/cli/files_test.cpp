// Recording files and spools, built here byte by byte from the layouts in schema/protocol.h.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include <sstream>

#include "formats/recording_file.h"
#include "formats/spool_file.h"

namespace framescope::formats {
namespace {

using State = RecordingReader::State;
using Sequences = std::vector<std::uint64_t>;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string kMagic = "FSREC01\n";

template <typename Body>
std::string bytes_of(flatbuffers::FlatBufferBuilder& builder, wire::Body type, Body body) {
  wire::FinishMessageBuffer(builder, wire::CreateMessage(builder, type, body.Union()));
  return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
}

std::string hello(const char* id = "0123456789abcdef") {
  flatbuffers::FlatBufferBuilder builder;
  const std::vector words = {builder.CreateString("game"), builder.CreateString("--fast")};
  return bytes_of(builder, wire::Body::Hello,
                  wire::CreateHelloDirect(builder, 1, "agent", 1, id, "game", "b1", nullptr, "menu",
                                          "kit", "os", &words, 42, 7, 8, 9));
}

std::string batch(std::uint64_t sequence, std::size_t payload = 10, bool last = false) {
  flatbuffers::FlatBufferBuilder builder;
  const std::vector<std::uint8_t> frames(payload, static_cast<std::uint8_t>(sequence));
  return bytes_of(builder, wire::Body::Batch,
                  wire::CreateBatchDirect(builder, sequence, 1, 0, 0, &frames, 1, nullptr, 0,
                                          nullptr, 0, last));
}

std::string end(wire::Body type = wire::Body::End) {
  flatbuffers::FlatBufferBuilder builder;
  return bytes_of(builder, type, wire::CreateEndDirect(builder, "exited"));
}

constexpr const char* kCapture = "00000000000000c1";

std::string offer(const char* id = kCapture) {
  flatbuffers::FlatBufferBuilder builder;
  const std::vector<wire::BlobId> blobs = {{1, 2, 3}};
  return bytes_of(builder, wire::Body::CaptureOffer,
                  wire::CreateCaptureOfferDirect(builder, id, wire::When::Numbered, 1, 5, 1, 0, 0,
                                                 -1, -1, 0, nullptr, &blobs));
}

std::string payload(const char* id = kCapture) {
  flatbuffers::FlatBufferBuilder builder;
  const std::vector<std::uint8_t> data = {1, 2, 3};
  const std::vector chunks = {wire::CreateChunkDirect(builder, 0, 0, &data)};
  return bytes_of(builder, wire::Body::Payload, wire::CreatePayloadDirect(builder, id, &chunks));
}

std::string sized(const std::string& message) {
  std::string bytes;
  for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(message.size() >> shift);
  return bytes + message;
}

Message verified(const std::string& bytes) {
  return Message::verify({bytes.begin(), bytes.end()}).value();
}

std::string text_of(const Message& message) {
  return {message.bytes().begin(), message.bytes().end()};
}

struct Contents {
  Sequences sequences;
  std::string bytes;
  State state = State::kSound;
  bool ended = false;
};

Contents read_file(const std::string& bytes) {
  std::istringstream in(bytes);
  RecordingReader reader(in);
  Contents contents;
  while (const auto next = reader.next()) {
    if (const auto* batch = (*next)->body_as_Batch())
      contents.sequences.push_back(batch->sequence());
    contents.bytes += sized(text_of(*next));
  }
  contents.state = reader.state();
  contents.ended = reader.end().has_value();
  return contents;
}

const std::string kStart = kMagic + sized(hello());

void scribble(std::string& bytes, std::size_t from, std::size_t to) {
  for (int count = *rc::gen::inRange(1, 6); count > 0; --count) {
    bytes[*rc::gen::resize(100, rc::gen::inRange(from, to))] =
        *rc::gen::resize(100, rc::gen::arbitrary<char>());
  }
}

TEST(RecordingFile, IsWrittenAsTheProtocolLaysItOut) {
  std::ostringstream out;
  write_recording(out, verified(hello()), std::vector{verified(batch(1)), verified(batch(5, 300))},
                  nullptr, verified(end()));
  EXPECT_EQ(out.str(), kStart + sized(batch(1)) + sized(batch(5, 300)) + sized(end()));
}

TEST(RecordingFile, HoldsCapturesBetweenItsBatchesAndItsEnd) {
  const std::string captures = sized(offer()) + sized(payload()) + sized(payload());
  std::istringstream left(captures);
  auto reader = RecordingReader::of_captures(left);
  std::ostringstream out;
  write_recording(out, verified(hello()), std::vector{verified(batch(1))}, &reader,
                  verified(end()));
  EXPECT_EQ(reader.state(), State::kSound);
  EXPECT_EQ(out.str(), kStart + sized(batch(1)) + captures + sized(end()));

  const Contents contents = read_file(out.str());
  EXPECT_EQ(contents.bytes, sized(batch(1)) + captures);
  EXPECT_EQ(contents.state, State::kSound);
}

TEST(RecordingFile, StaysWholeWhenTheAgentsCapturesAreCutShort) {
  std::istringstream left(sized(offer()) + sized(payload()).substr(0, 20));
  auto reader = RecordingReader::of_captures(left);
  std::ostringstream out;
  write_recording(out, verified(hello()), {}, &reader, verified(end()));
  EXPECT_EQ(reader.state(), State::kCutShort);
  EXPECT_EQ(out.str(), kStart + sized(offer()) + sized(end()));
}

TEST(RecordingFile, CutAtAnyByteGivesExactlyItsWholeBatches) {
  const std::string one = kStart + sized(batch(1));
  const std::string two = one + sized(batch(2));
  const std::string all = two + sized(end());
  for (std::size_t size = kStart.size(); size <= all.size(); ++size) {
    const Contents contents = read_file(all.substr(0, size));
    EXPECT_EQ(contents.sequences.size(), (size >= one.size()) + (size >= two.size())) << size;
    EXPECT_EQ(contents.state, size == all.size() ? State::kSound : State::kCutShort) << size;
    EXPECT_EQ(contents.ended, size == all.size()) << size;
  }
}

TEST(RecordingFile, NeedsNoEndAfterTheLastBatch) {
  EXPECT_EQ(read_file(kStart + sized(batch(1, 10, true))).state, State::kSound);
}

TEST(RecordingFile, SkipsAMessageFromALaterVersion) {
  const Contents contents =
      read_file(kStart + sized(end(static_cast<wire::Body>(200))) + sized(batch(1)) + sized(end()));
  EXPECT_EQ(contents.sequences, Sequences{1});
  EXPECT_EQ(contents.state, State::kSound);
}

TEST(RecordingFile, KeepsWhatComesBeforeDamage) {
  for (const std::string& damage :
       {sized("not a FlatBuffer"), std::string("\xff\xff\xff\xff"), sized(""), sized(batch(1)),
        sized(hello()), sized(end()) + kStart, sized(payload()), sized(offer("../x")),
        sized(offer()) + sized(payload("00000000000000c2"))}) {
    std::string bytes = kStart + sized(batch(1));
    const Contents contents = read_file(bytes.append(damage).append(sized(batch(2))));
    EXPECT_EQ(contents.sequences, Sequences{1});
    EXPECT_EQ(contents.state, State::kDamaged);
  }
}

TEST(RecordingFile, SaysWhyOtherFilesAreRefused) {
  const auto refuses = [](const std::string& bytes, const char* cause) {
    EXPECT_THAT([&] { read_file(bytes); }, ThrowsMessage<FormatError>(HasSubstr(cause)));
  };
  refuses("", "empty");
  refuses("Application,ProcessID\n", "not a Framescope recording");
  refuses("FSREC02\n" + sized(hello()), "newer");
  refuses(kStart.substr(0, 30), "cut short");
  refuses(kMagic + sized(batch(1)), "damaged");
  refuses(kMagic + sized(hello("../../etc/passwd")), "damaged");
}

RC_GTEST_PROP(RecordingFile, ScribbledOnIsRefusedOrGivesBatchesInOrder, ()) {
  std::string bytes = kStart + sized(batch(1)) + sized(batch(2)) + sized(batch(3)) + sized(end());
  scribble(bytes, 0, bytes.size());
  try {
    const Sequences read = read_file(bytes).sequences;
    RC_ASSERT(read.size() <= 3U);
    RC_ASSERT(std::adjacent_find(read.begin(), read.end(), std::greater_equal()) == read.end());
  } catch (const FormatError&) {
    RC_ASSERT(!bytes.starts_with(kStart));
  }
}

TEST(Hello, RelabellingChangesOnlyTheLabelsGiven) {
  const Message changed = verified(text_of(verified(hello()).relabelled("other", std::nullopt)));
  const wire::Hello& body = *changed->body_as_Hello();
  EXPECT_EQ(body.app()->str(), "other");
  EXPECT_EQ(body.build()->str(), "b1");
  EXPECT_EQ(body.branch(), nullptr);
  EXPECT_EQ(body.scenario()->str() + body.device()->str() + body.os()->str(), "menukitos");
  EXPECT_EQ(body.command_line()->Get(1)->str(), "--fast");
  EXPECT_EQ(body.capabilities(), 1U);
  EXPECT_EQ(body.process_id(), 42U);
  EXPECT_EQ(body.started_unix_ns(), 7);
  EXPECT_EQ(body.started_monotonic_ns(), 8);
  EXPECT_EQ(body.most_capture_bytes(), 9U);
  EXPECT_EQ(recording_id(changed), "0123456789abcdef");
}

struct SpoolImage {
  SpoolImage(std::uint64_t capacity, std::uint64_t head, const std::vector<std::string>& messages)
      : header{wire::kSpoolMagic,
               capacity,
               head,
               head,
               static_cast<std::uint32_t>(hello().size()),
               wire::SpoolState::kRecording},
        ring(capacity, '\xee') {
    for (const std::string& message : messages) {
      for (const char byte : sized(message)) ring[header.tail++ % capacity] = byte;
    }
  }

  [[nodiscard]] std::string bytes() const {
    std::string room = hello();
    room.resize(65536);
    return std::string(reinterpret_cast<const char*>(&header), sizeof header) + room + ring;
  }

  wire::SpoolHeader header;
  std::string ring;
};

SpooledBatches read_spool(const std::string& bytes) {
  std::istringstream in(bytes);
  const auto head = read_spool_head(in);
  return head ? read_spool_batches(in, head->header) : SpooledBatches{};
}

RC_GTEST_PROP(Spool, GivesBackItsBatchesWhereverTheRingWraps, ()) {
  std::vector<std::string> messages;
  std::uint64_t used = 0;
  for (const std::uint8_t size : *rc::gen::arbitrary<std::vector<std::uint8_t>>()) {
    messages.push_back(batch(messages.size() + 1, size));
    used += 4 + messages.back().size();
  }
  const std::uint64_t capacity = std::max<std::uint64_t>(1, used + *rc::gen::inRange(0U, 9U));
  const SpooledBatches read =
      read_spool(SpoolImage(capacity, *rc::gen::arbitrary<std::uint32_t>(), messages).bytes());
  std::vector<std::string> found;
  found.reserve(read.batches.size());
  for (const Message& message : read.batches) found.push_back(text_of(message));
  RC_ASSERT(found == messages);
  RC_ASSERT(!read.damaged);
}

TEST(Spool, ReadsASizeThatIsSplitByTheWrap) {
  for (std::uint64_t head = 996; head <= 1000; ++head) {
    EXPECT_EQ(read_spool(SpoolImage(1000, head, {batch(1, 300)}).bytes()).batches.size(), 1U);
  }
}

TEST(Spool, HoldsNoRecordingUntilSomethingIsDrawn) {
  SpoolImage spool(1000, 0, {});
  spool.header.state = wire::SpoolState::kIdle;
  std::istringstream in(spool.bytes());
  EXPECT_FALSE(read_spool_head(in));
}

TEST(Spool, IsEmptyIfItsProcessDiedWhileRewinding) {
  SpoolImage spool(1000, 0, {batch(1)});
  spool.header.head = 1000;
  const SpooledBatches read = read_spool(spool.bytes());
  EXPECT_TRUE(read.batches.empty());
  EXPECT_FALSE(read.damaged);
}

TEST(Spool, KeepsWhatComesBeforeDamage) {
  const std::string cut = SpoolImage(1000, 0, {batch(1), batch(2, 500)}).bytes();
  for (const std::string& bytes :
       {SpoolImage(1000, 0, {batch(1), "rubbish!", batch(2)}).bytes(),
        SpoolImage(1000, 0, {batch(7), batch(3)}).bytes(),
        SpoolImage(1000, 0, {batch(1), hello()}).bytes(), cut.substr(0, cut.size() - 600)}) {
    const SpooledBatches read = read_spool(bytes);
    EXPECT_EQ(read.batches.size(), 1U);
    EXPECT_TRUE(read.damaged);
  }
}

TEST(Spool, DoesNotBelieveAnImpossibleHeader) {
  SpoolImage spool(1000, 0, {batch(1)});
  spool.header.capacity = 0;
  EXPECT_TRUE(read_spool(spool.bytes()).damaged);
  spool.header.capacity = spool.header.tail = UINT64_MAX;
  EXPECT_TRUE(read_spool(spool.bytes()).damaged);
  spool.header.hello_size = UINT32_MAX;
  EXPECT_THROW(read_spool(spool.bytes()), FormatError);
}

RC_GTEST_PROP(Spool, ScribbledOnIsRefusedOrGivesNoMoreThanItHeld, (bool in_ring)) {
  const std::string sound = SpoolImage(400, 350, {batch(1), batch(2), batch(3)}).bytes();
  std::string bytes = sound;
  scribble(bytes, in_ring ? bytes.size() - 400 : 0, in_ring ? bytes.size() : 240);
  try {
    RC_ASSERT(read_spool(bytes).batches.size() <= 3U);
  } catch (const FormatError&) {
    RC_ASSERT(!in_ring);
  }
}

}  // namespace
}  // namespace framescope::formats
