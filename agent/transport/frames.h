// A WebSocket client's frames (RFC 6455), written and read a piece at a time in fixed memory.
#pragma once

#include <framescope_port.h>

#include <array>
#include <cstdint>
#include <span>

namespace framescope::transport {

enum class Opcode : std::uint8_t { kMore = 0, kBinary = 2, kClose = 8, kPing = 9, kPong = 10 };

inline constexpr std::size_t kMostControlBytes = 125;

/// How far one call of the stream got.
enum class Flow : std::uint8_t { kMoved, kWaits, kEnded };

/// Each drops from its span the bytes that it moved. A count that cannot be true ends the stream.
Flow send_some(const framescope_byte_stream& stream, std::span<const std::uint8_t>& bytes);
Flow receive_some(const framescope_byte_stream& stream, std::span<std::uint8_t>& room);

class FrameWriter {
 public:
  /// Frames are masked in `staging`, which holds at least one control frame.
  FrameWriter(std::span<std::uint8_t> staging, std::uint64_t seed)
      : staging_(staging), random_(seed | 1) {}

  bool idle() const { return staged_.empty() && payload_.empty(); }
  /// Only while idle. A control frame's payload is copied; any other must last until it is idle.
  void begin(Opcode opcode, std::span<const std::uint8_t> payload);
  Flow advance(const framescope_byte_stream& stream);
  void reset() { staged_ = payload_ = {}; }

 private:
  /// Masks as much of the payload as fits after the first `used` bytes.
  void stage(std::size_t used);

  std::span<std::uint8_t> staging_;
  std::uint64_t random_;
  std::array<std::uint8_t, 4> mask_{};
  std::size_t masked_ = 0;
  std::span<const std::uint8_t> staged_;
  std::span<const std::uint8_t> payload_;
};

class FrameReader {
 public:
  enum class Event : std::uint8_t { kNothing, kMessage, kControl, kEnded, kMalformed, kTooLarge };

  /// Messages are put together in `room`.
  explicit FrameReader(std::span<std::uint8_t> room) : room_(room) { reset(); }
  FrameReader(const FrameReader&) = delete;
  FrameReader& operator=(const FrameReader&) = delete;

  /// Reads up to the end of a message or of a control frame, and no further.
  Event advance(const framescope_byte_stream& stream);
  /// Of the message or control frame that `advance` has just given.
  Opcode opcode() const { return static_cast<Opcode>(header_[0] & 15); }
  std::span<const std::uint8_t> payload() const { return payload_; }
  void reset();

 private:
  enum class Part : std::uint8_t { kHeader, kLength, kPayload };

  void await_header();
  /// Each takes the part that has just been read whole.
  Event take_header();
  Event take_length();
  Event take_payload();
  bool is_control() const { return (header_[0] & 8) != 0; }

  std::span<std::uint8_t> room_;
  std::array<std::uint8_t, 10> header_{};
  std::array<std::uint8_t, kMostControlBytes> control_{};
  Part part_ = Part::kHeader;
  /// What is left to fill of the part that is being read.
  std::span<std::uint8_t> wanted_;
  std::size_t length_bytes_ = 0;
  /// The bytes of the message's earlier frames.
  std::size_t gathered_ = 0;
  std::span<const std::uint8_t> payload_;
};

}  // namespace framescope::transport
