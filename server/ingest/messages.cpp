// The outer FlatBuffer of the wire protocol. The tiers inside a batch are checked by analysis.
#include "ingest/messages.h"

#include <algorithm>

#include "analysis/column.h"
#include "schema/protocol.h"
#include "schema/wire_generated.h"

namespace framescope::ingest {
namespace {

using analysis::length;
using analysis::Malformed;

constexpr const char* kServer = "framescope " FRAMESCOPE_VERSION;

/// Cut, rather than refused: a recording is worth more than the tail of a label.
std::optional<std::string> label(const flatbuffers::String* text) {
  if (length(text) == 0) return std::nullopt;
  return std::string(text->string_view().substr(0, wire::kMaxTextBytes));
}

storage::Labels read_hello(const wire::Hello& hello, std::size_t size) {
  if (hello.protocol() == 0 || hello.protocol() > wire::kProtocolVersion) {
    throw Malformed("the agent speaks protocol " + std::to_string(hello.protocol()) + ", and " +
                    kServer + " speaks up to protocol " + std::to_string(wire::kProtocolVersion));
  }
  if (size > wire::kMaxHelloBytes) {
    throw Malformed("Hello is over " + std::to_string(wire::kMaxHelloBytes) + " bytes");
  }
  const std::string id = label(hello.recording()).value_or("");
  if (!wire::is_recording_id(id))
    throw Malformed("Hello.recording is not 16 lower-case hex digits");

  std::vector<std::string> command_line;
  std::size_t bytes = 0;
  for (std::uint32_t index = 0; index < length(hello.command_line()); ++index) {
    // Many arguments can point at one text, so the message's size does not bound them.
    bytes += command_line.emplace_back(hello.command_line()->Get(index)->c_str()).size();
    if (bytes > wire::kMaxHelloBytes) throw Malformed("Hello.command_line is too long");
  }
  return {id,
          label(hello.app()).value_or("unnamed"),
          label(hello.build()),
          label(hello.branch()),
          label(hello.scenario()),
          label(hello.device()),
          label(hello.os()),
          label(hello.agent()),
          std::move(command_line),
          hello.protocol(),
          hello.capabilities(),
          hello.process_id(),
          hello.started_unix_ns(),
          hello.started_monotonic_ns()};
}

storage::Tier tier(const flatbuffers::Vector<std::uint8_t>* bytes, std::uint32_t size) {
  if (!bytes) return {{}, size};
  return {{reinterpret_cast<const char*>(bytes->data()), bytes->size()}, size};
}

BatchMessage read_batch(const wire::Batch& batch) {
  if (batch.sequence() == 0 || batch.sequence() > analysis::kMaxNumber) {
    throw Malformed("Batch.sequence is out of range");
  }
  if (batch.segment() == 0) throw Malformed("Batch.segment is 0");
  if (batch.index() >= wire::kMaxBatchesInSegment) {
    throw Malformed("a segment has more than " + std::to_string(wire::kMaxBatchesInSegment) +
                    " batches");
  }
  return {{static_cast<std::int64_t>(batch.sequence()), batch.segment(), batch.index(),
           analysis::checked_time(batch.time(), "Batch.time").count(),
           tier(batch.frames(), batch.frames_size()), tier(batch.passes(), batch.passes_size()),
           tier(batch.draws(), batch.draws_size())},
          batch.last()};
}

template <class Body>
Reply finish(Reply::Kind kind, flatbuffers::FlatBufferBuilder& builder,
             flatbuffers::Offset<Body> body) {
  wire::FinishMessageBuffer(
      builder, wire::CreateMessage(builder, wire::BodyTraits<Body>::enum_value, body.Union()));
  return {kind, {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()}};
}

}  // namespace

Incoming read_message(std::string_view bytes) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  flatbuffers::Verifier verifier(data, bytes.size());
  if (bytes.size() < 3 * sizeof(flatbuffers::uoffset_t) || !wire::VerifyMessageBuffer(verifier)) {
    throw Malformed("the message is not a Framescope FlatBuffer");
  }
  const wire::Message& message = *wire::GetMessage(data);
  if (const auto* hello = message.body_as_Hello()) return read_hello(*hello, bytes.size());
  if (const auto* batch = message.body_as_Batch()) return read_batch(*batch);
  if (const auto* end = message.body_as_End()) return EndMessage{label(end->how()).value_or("")};
  if (!message.body()) throw Malformed("the message has no body");
  return IgnoredMessage{};
}

Reply welcome(std::int64_t acknowledged, bool watched) {
  flatbuffers::FlatBufferBuilder builder;
  return finish(Reply::Kind::kWelcome, builder,
                wire::CreateWelcomeDirect(builder, wire::kProtocolVersion, kServer,
                                          static_cast<std::uint64_t>(acknowledged), watched));
}

Reply ack(std::int64_t sequence) {
  flatbuffers::FlatBufferBuilder builder;
  return finish(Reply::Kind::kAck, builder,
                wire::CreateAck(builder, static_cast<std::uint64_t>(sequence)));
}

Reply ended() {
  flatbuffers::FlatBufferBuilder builder;
  return finish(Reply::Kind::kEnded, builder, wire::CreateEnded(builder));
}

Reply watch(bool watched) {
  flatbuffers::FlatBufferBuilder builder;
  return finish(Reply::Kind::kWatch, builder, wire::CreateWatch(builder, watched));
}

Reply retime() {
  flatbuffers::FlatBufferBuilder builder;
  return finish(Reply::Kind::kRetime, builder, wire::CreateRetime(builder));
}

Reply refusal(const std::string& reason, bool retry) {
  flatbuffers::FlatBufferBuilder builder;
  return finish(Reply::Kind::kRefusal, builder,
                wire::CreateRefusalDirect(builder, reason.c_str(), retry));
}

}  // namespace framescope::ingest
