// The Compressor of builds that have no zstd library. It has one level.
#include "core/compressor.h"
#include "core/zstd/encoder.h"

namespace framescope::core {

Compressor::Compressor(Arena& arena, unsigned window_log, int /*level*/) {
  const std::span<zstd::Encoder> place = arena.take<zstd::Encoder>(1);
  if (!place.empty()) encoder_ = new (place.data()) zstd::Encoder(arena, window_log);
}

void Compressor::start_segment() { static_cast<zstd::Encoder*>(encoder_)->start_frame(); }

std::optional<std::span<std::uint8_t>> Compressor::compress(std::span<const std::uint8_t> bytes,
                                                            std::span<std::uint8_t> room) {
  if (bytes.empty()) return room.first(0);
  const auto size = static_cast<zstd::Encoder*>(encoder_)->write(bytes, room, false);
  return size ? std::optional(room.first(*size)) : std::nullopt;
}

std::span<std::uint8_t> Compressor::compress_alone(std::span<const std::byte> bytes,
                                                   std::span<std::uint8_t> room) {
  start_segment();
  const auto size = static_cast<zstd::Encoder*>(encoder_)->write(
      {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()}, room, true);
  return room.first(size.value_or(0));
}

}  // namespace framescope::core
