// The reader asks the stream for exactly the part that it is in, so it never holds bytes of the
// next frame.
#include "transport/frames.h"

#include <algorithm>

namespace framescope::transport {
namespace {

constexpr std::uint8_t kFinalBit = 0x80;
constexpr std::uint8_t kReservedBits = 0x70;
constexpr std::uint8_t kMaskedBit = 0x80;
/// In place of a length, these say that it follows in 2 or 8 bytes.
constexpr std::uint8_t kShortLength = 126;
constexpr std::uint8_t kLongLength = 127;

template <class Byte>
Flow drop_moved(std::ptrdiff_t count, std::span<Byte>& bytes) {
  if (count < 0 || static_cast<std::size_t>(count) > bytes.size()) return Flow::kEnded;
  bytes = bytes.subspan(static_cast<std::size_t>(count));
  return count == 0 ? Flow::kWaits : Flow::kMoved;
}

}  // namespace

Flow send_some(const framescope_byte_stream& stream, std::span<const std::uint8_t>& bytes) {
  return drop_moved(stream.send(stream.user, bytes.data(), bytes.size()), bytes);
}

Flow receive_some(const framescope_byte_stream& stream, std::span<std::uint8_t>& room) {
  return drop_moved(stream.receive(stream.user, room.data(), room.size()), room);
}

void FrameWriter::begin(Opcode opcode, std::span<const std::uint8_t> payload) {
  const std::uint64_t size = payload.size();
  const unsigned length_bytes = size < kShortLength ? 0 : size <= UINT16_MAX ? 2 : 8;
  std::size_t used = 0;
  const auto put = [&](std::uint64_t byte) { staging_[used++] = static_cast<std::uint8_t>(byte); };
  put(kFinalBit | static_cast<std::uint8_t>(opcode));
  put(kMaskedBit | (length_bytes == 0 ? size : length_bytes == 2 ? kShortLength : kLongLength));
  for (unsigned left = length_bytes; left > 0; --left) put(size >> 8 * (left - 1));
  for (std::uint8_t& byte : mask_) {
    random_ *= 0xd1342543de82ef95;
    put(byte = static_cast<std::uint8_t>(random_ >> 56));
  }
  masked_ = 0;
  payload_ = payload;
  stage(used);
}

void FrameWriter::stage(std::size_t used) {
  const std::size_t count = std::min(payload_.size(), staging_.size() - used);
  // Copies, since a byte that is written could otherwise be any of the members.
  const std::array<std::uint8_t, 4> mask = mask_;
  const std::uint8_t* from = payload_.data();
  std::uint8_t* to = staging_.data() + used;
  for (std::size_t index = 0, turn = masked_; index < count; ++index) {
    to[index] = from[index] ^ mask[(turn + index) % 4];
  }
  masked_ += count;
  payload_ = payload_.subspan(count);
  staged_ = staging_.first(used + count);
}

Flow FrameWriter::advance(const framescope_byte_stream& stream) {
  if (staged_.empty()) stage(0);
  return send_some(stream, staged_);
}

void FrameReader::reset() {
  gathered_ = 0;
  await_header();
}

void FrameReader::await_header() {
  part_ = Part::kHeader;
  wanted_ = std::span(header_).first(2);
}

FrameReader::Event FrameReader::advance(const framescope_byte_stream& stream) {
  for (;;) {
    while (!wanted_.empty()) {
      const Flow flow = receive_some(stream, wanted_);
      if (flow != Flow::kMoved) return flow == Flow::kEnded ? Event::kEnded : Event::kNothing;
    }
    const Event event = part_ == Part::kHeader   ? take_header()
                        : part_ == Part::kLength ? take_length()
                                                 : take_payload();
    if (event != Event::kNothing) return event;
  }
}

FrameReader::Event FrameReader::take_header() {
  const bool known = is_control() ? opcode() <= Opcode::kPong : opcode() <= Opcode::kBinary;
  if (!known || (header_[0] & kReservedBits) != 0 || (header_[1] & kMaskedBit) != 0) {
    return Event::kMalformed;
  }
  length_bytes_ = header_[1] == kLongLength ? 8 : header_[1] == kShortLength ? 2 : 0;
  part_ = Part::kLength;
  wanted_ = std::span(header_).subspan(2, length_bytes_);
  return Event::kNothing;
}

FrameReader::Event FrameReader::take_length() {
  std::uint64_t length = length_bytes_ == 0 ? header_[1] : 0;
  for (std::size_t index = 0; index < length_bytes_; ++index) {
    length = length << 8 | header_[2 + index];
  }
  const std::span<std::uint8_t> room = is_control() ? control_ : room_.subspan(gathered_);
  if (length > room.size()) return is_control() ? Event::kMalformed : Event::kTooLarge;
  part_ = Part::kPayload;
  payload_ = wanted_ = room.first(static_cast<std::size_t>(length));
  return Event::kNothing;
}

FrameReader::Event FrameReader::take_payload() {
  await_header();
  if (is_control()) return Event::kControl;
  gathered_ += payload_.size();
  if ((header_[0] & kFinalBit) == 0) return Event::kNothing;
  payload_ = room_.first(gathered_);
  gathered_ = 0;
  return Event::kMessage;
}

}  // namespace framescope::transport
