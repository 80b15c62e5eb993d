// The framing of recording files.
#include "formats/recording_file.h"

#include <array>
#include <istream>
#include <ostream>

#include "schema/protocol.h"

namespace framescope::formats {
namespace {

/// The magic's bytes that come before its version.
constexpr std::size_t kFamilyBytes = 5;

bool read_exactly(std::istream& in, void* into, std::size_t bytes) {
  return static_cast<bool>(in.read(static_cast<char*>(into), static_cast<std::streamsize>(bytes)));
}

void write_message(std::ostream& out, const Message& message) {
  const auto size = flatbuffers::EndianScalar(static_cast<std::uint32_t>(message.bytes().size()));
  out.write(reinterpret_cast<const char*>(&size), sizeof size);
  out.write(reinterpret_cast<const char*>(message.bytes().data()),
            static_cast<std::streamsize>(message.bytes().size()));
}

}  // namespace

RecordingReader::RecordingReader(std::istream& in) : in_(in) {
  std::array<char, wire::kRecordingMagic.size()> magic{};
  const bool whole = read_exactly(in_, magic.data(), magic.size());
  if (in_.gcount() == 0) throw FormatError("it is empty");
  if (!whole ||
      !std::equal(magic.begin(), magic.begin() + kFamilyBytes, wire::kRecordingMagic.begin())) {
    throw FormatError(
        "it is not a Framescope recording file or capture file, the only formats that this "
        "version reads");
  }
  if (magic != wire::kRecordingMagic) {
    throw FormatError("it is a recording file of a kind newer than Framescope " FRAMESCOPE_VERSION
                      " reads");
  }
  hello_ = next_message(wire::kMaxHelloBytes);
  if (!hello_ && state_ != State::kDamaged) throw FormatError("it is cut short before any frame");
  if (!hello_ || !recording_id(*hello_)) throw FormatError("its header is damaged");
}

std::optional<Message> RecordingReader::next_message(std::size_t max_bytes) {
  std::uint32_t size = 0;
  if (!read_exactly(in_, &size, sizeof size)) {
    if (in_.gcount() > 0 || !saw_last_batch_) state_ = State::kCutShort;
    return {};
  }
  size = flatbuffers::EndianScalar(size);
  if (size > max_bytes) {
    state_ = State::kDamaged;
    return {};
  }
  std::vector<std::uint8_t> bytes(size);
  if (!read_exactly(in_, bytes.data(), size)) {
    state_ = State::kCutShort;
    return {};
  }
  auto message = Message::verify(std::move(bytes));
  if (!message) state_ = State::kDamaged;
  return message;
}

std::optional<Message> RecordingReader::next() {
  while (state_ == State::kSound && !end_) {
    auto message = next_message(wire::kMaxMessageBytes);
    if (!message) break;
    const wire::Batch* batch = (*message)->body_as_Batch();
    if (batch != nullptr && batch->sequence() > sequence_) {
      sequence_ = batch->sequence();
      saw_last_batch_ = batch->last();
      return message;
    }
    const wire::CaptureOffer* offer = (*message)->body_as_CaptureOffer();
    if (offer != nullptr && offer->blobs() != nullptr &&
        wire::is_recording_id(flatbuffers::GetString(offer->capture()))) {
      capture_ = offer->capture()->str();
      return message;
    }
    const wire::Payload* payload = (*message)->body_as_Payload();
    if (payload != nullptr && payload->chunks() != nullptr &&
        capture_ == flatbuffers::GetString(payload->capture())) {
      return message;
    }
    if ((*message)->body_as_End() != nullptr) {
      end_ = std::move(message);
      // Two files joined end to end must not pass for the first alone.
      if (in_.peek() != std::istream::traits_type::eof()) state_ = State::kDamaged;
    } else if ((*message)->body_type() <= wire::Body::MAX) {
      // Only a body from a later version may be skipped.
      state_ = State::kDamaged;
    }
  }
  return {};
}

void write_recording(std::ostream& out, const Message& hello, std::span<const Message> batches,
                     RecordingReader* captures, const Message& end) {
  out.write(wire::kRecordingMagic.data(), wire::kRecordingMagic.size());
  write_message(out, hello);
  for (const Message& batch : batches) write_message(out, batch);
  while (captures != nullptr && out) {
    const auto message = captures->next();
    if (!message) break;
    write_message(out, *message);
  }
  write_message(out, end);
}

}  // namespace framescope::formats
