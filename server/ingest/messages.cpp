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
  if (length(hello.tags()) > wire::kMaxTags) {
    throw Malformed("Hello has over " + std::to_string(wire::kMaxTags) + " tags");
  }
  std::vector<std::string> tags;
  for (std::uint32_t index = 0; index < length(hello.tags()); ++index) {
    if (auto tag = label(hello.tags()->Get(index))) tags.push_back(std::move(*tag));
  }
  // The year 9999, which is also far more commits than any history has.
  constexpr std::uint64_t kLatest = 253'402'300'799;
  if (hello.commit_time() > kLatest) throw Malformed("Hello.commit_time is not in seconds");
  if (hello.commit_depth() > kLatest) throw Malformed("Hello.commit_depth is too large");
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
          hello.started_monotonic_ns(),
          label(hello.commit()),
          static_cast<std::int64_t>(hello.commit_time()),
          static_cast<std::int64_t>(hello.commit_depth()),
          {},
          std::move(tags)};
}

std::string_view view(const flatbuffers::Vector<std::uint8_t>* bytes) {
  if (!bytes) return {};
  return {reinterpret_cast<const char*>(bytes->data()), bytes->size()};
}

storage::Tier tier(const flatbuffers::Vector<std::uint8_t>* bytes, std::uint32_t size) {
  return {view(bytes), size};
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

std::string capture_id(const flatbuffers::String* text, const std::string& message) {
  std::string id = label(text).value_or("");
  if (!wire::is_recording_id(id)) {
    throw Malformed(message + ".capture is not 16 lower-case hex digits");
  }
  return id;
}

std::vector<storage::BlobId> read_blobs(const flatbuffers::Vector<const wire::BlobId*>* list) {
  if (length(list) == 0 || list->size() > wire::kMaxCaptureBlobs + 1) {
    throw Malformed("a capture must have a frame, and at most " +
                    std::to_string(wire::kMaxCaptureBlobs) + " blobs");
  }
  const analysis::Column<wire::BlobId> column(list, list->size(), "CaptureOffer.blobs");
  std::vector<storage::BlobId> blobs;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> hashes;
  std::uint64_t bytes = 0;
  for (std::size_t index = 0; index < list->size(); ++index) {
    const wire::BlobId blob = column[index];
    const std::size_t most = index == 0 ? wire::kMaxCaptureFrameBytes : wire::kMaxBlobBytes;
    if (blob.size() > most) {
      throw Malformed((index == 0 ? "a capture's frame is over " : "a capture's blob is over ") +
                      std::to_string(most) + " bytes");
    }
    bytes += blob.size();
    hashes.emplace_back(blob.high(), blob.low());
    blobs.push_back({storage::hash_text(blob.high(), blob.low()), blob.size()});
  }
  if (bytes > wire::kMaxCaptureBytes) {
    throw Malformed("a capture is over " + std::to_string(wire::kMaxCaptureBytes) + " bytes");
  }
  std::sort(hashes.begin(), hashes.end());
  if (std::adjacent_find(hashes.begin(), hashes.end()) != hashes.end()) {
    throw Malformed("CaptureOffer.blobs has a hash twice");
  }
  return blobs;
}

Offer read_offer(const wire::CaptureOffer& offer) {
  if (offer.frame_number() > analysis::kMaxNumber || offer.first_pass() < 0 ||
      offer.first_pass() > analysis::kMaxNumber) {
    throw Malformed("CaptureOffer.frame_number or first_pass is out of range");
  }
  std::vector<std::string> notes;
  for (std::uint32_t index = 0; index < length(offer.notes()) && index < wire::kMaxCaptureNotes;
       ++index) {
    notes.push_back(label(offer.notes()->Get(index)).value_or(""));
  }
  const auto duration = [](std::int64_t ns) {
    return ns < 0 ? -1 : analysis::checked_time(ns, "a duration in CaptureOffer").count();
  };
  return {capture_id(offer.capture(), "CaptureOffer"),
          offer.when(),
          offer.stream(),
          static_cast<analysis::FrameNumber>(offer.frame_number()),
          analysis::ContextId{offer.context()},
          offer.first_pass(),
          analysis::checked_time(offer.time(), "CaptureOffer.time"),
          duration(offer.pause_ns()),
          duration(offer.usual_ns()),
          std::min(offer.budget_bytes(), wire::kMaxCaptureBytes),
          std::move(notes),
          read_blobs(offer.blobs())};
}

PayloadMessage read_payload(const wire::Payload& payload) {
  PayloadMessage message{capture_id(payload.capture(), "Payload"), {}};
  for (std::uint32_t index = 0; index < length(payload.chunks()); ++index) {
    const wire::Chunk& chunk = *payload.chunks()->Get(index);
    message.chunks.push_back({chunk.blob(), chunk.offset(), view(chunk.data())});
  }
  return message;
}

PreviewMessage read_preview(const wire::PreviewPart& part) {
  const auto component = static_cast<capture::Component>(part.component());
  PreviewMessage message{
      part.serial(),
      label(part.problem()),
      {component, part.channels(), part.width(), part.height(), part.bottom_up()},
      part.offset(),
      view(part.data())};
  if (message.problem) return message;
  if (component > capture::Component::Float32 || part.channels() > 4 ||
      std::max(part.width(), part.height()) > wire::kMaxPictureSide ||
      message.offset >= message.bytes()) {
    throw Malformed("a PreviewPart is not part of a picture");
  }
  if (message.bytes() > wire::kMaxPreviewBytes) {
    throw Malformed("a preview is over " + std::to_string(wire::kMaxPreviewBytes) + " bytes");
  }
  return message;
}

template <class Body>
Reply finish(flatbuffers::FlatBufferBuilder& builder, flatbuffers::Offset<Body> body,
             const std::string& subject = "") {
  constexpr wire::Body kKind = wire::BodyTraits<Body>::enum_value;
  wire::FinishMessageBuffer(builder, wire::CreateMessage(builder, kKind, body.Union()));
  return {kKind,
          {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()},
          subject};
}

}  // namespace

Incoming read_message(std::string_view bytes) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  flatbuffers::Verifier verifier(data, bytes.size());
  if (bytes.size() < 3 * sizeof(flatbuffers::uoffset_t) || !wire::VerifyMessageBuffer(verifier)) {
    throw Malformed("the message is not a Framescope FlatBuffer");
  }
  const wire::Message& message = *wire::GetMessage(data);
  if (const auto* hello = message.body_as_Hello()) {
    const std::uint64_t most = hello->most_capture_bytes();
    return HelloMessage{read_hello(*hello, bytes.size()),
                        std::clamp(most == 0 ? UINT64_MAX : most, wire::kLeastCaptureBytes,
                                   wire::kMaxCaptureBytes)};
  }
  if (const auto* batch = message.body_as_Batch()) return read_batch(*batch);
  if (const auto* end = message.body_as_End()) return EndMessage{label(end->how()).value_or("")};
  if (const auto* status = message.body_as_CaptureStatus()) {
    return StatusMessage{
        capture_id(status->capture(), "CaptureStatus"), status->when(),  status->state(),
        label(status->reason()).value_or(""),           status->draws(), status->expected_draws()};
  }
  if (const auto* offer = message.body_as_CaptureOffer()) return read_offer(*offer);
  if (const auto* payload = message.body_as_Payload()) return read_payload(*payload);
  if (const auto* part = message.body_as_PreviewPart()) return read_preview(*part);
  if (!message.body()) throw Malformed("the message has no body");
  return IgnoredMessage{};
}

Reply welcome(std::int64_t acknowledged, bool watched) {
  flatbuffers::FlatBufferBuilder builder;
  return finish(builder,
                wire::CreateWelcomeDirect(builder, wire::kProtocolVersion, kServer,
                                          static_cast<std::uint64_t>(acknowledged), watched));
}

Reply ack(std::int64_t sequence) {
  flatbuffers::FlatBufferBuilder builder;
  return finish(builder, wire::CreateAck(builder, static_cast<std::uint64_t>(sequence)));
}

Reply ended() {
  flatbuffers::FlatBufferBuilder builder;
  return finish(builder, wire::CreateEnded(builder));
}

Reply watch(bool watched) {
  flatbuffers::FlatBufferBuilder builder;
  return finish(builder, wire::CreateWatch(builder, watched));
}

Reply retime() {
  flatbuffers::FlatBufferBuilder builder;
  return finish(builder, wire::CreateRetime(builder));
}

Reply refusal(const std::string& reason, bool retry) {
  flatbuffers::FlatBufferBuilder builder;
  return finish(builder, wire::CreateRefusalDirect(builder, reason.c_str(), retry));
}

Reply capture_request(const std::string& capture, const CaptureRequest& request) {
  flatbuffers::FlatBufferBuilder builder;
  return finish(builder,
                wire::CreateCaptureRequestDirect(
                    builder, capture.c_str(), request.when, request.stream, request.over.count(),
                    request.within.count(), request.budget_bytes, request.time.count()),
                capture);
}

Reply capture_cancel(const std::string& capture) {
  flatbuffers::FlatBufferBuilder builder;
  return finish(builder, wire::CreateCaptureCancelDirect(builder, capture.c_str()), capture);
}

Reply blobs_wanted(const std::string& capture, const std::vector<bool>& wanted,
                   std::uint64_t offset) {
  std::vector<std::uint8_t> bits((wanted.size() + 7) / 8);
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (wanted[index]) bits[index / 8] |= static_cast<std::uint8_t>(1U << index % 8);
  }
  flatbuffers::FlatBufferBuilder builder;
  return finish(builder, wire::CreateBlobsWantedDirect(builder, capture.c_str(), &bits, offset));
}

Reply capture_stored(const std::string& capture, const std::string& problem) {
  flatbuffers::FlatBufferBuilder builder;
  return finish(builder,
                wire::CreateCaptureStoredDirect(builder, capture.c_str(),
                                                problem.empty() ? nullptr : problem.c_str()),
                capture);
}

Reply preview_request(std::uint32_t serial, const PreviewWant& want) {
  flatbuffers::FlatBufferBuilder builder;
  return finish(builder, wire::CreatePreviewRequest(
                             builder, serial, static_cast<std::uint32_t>(want.target), want.level,
                             want.layer, static_cast<std::uint8_t>(want.aspect)));
}

}  // namespace framescope::ingest
