// Drives zstd through its static interface, which never allocates.
#include "core/compressor.h"

#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

namespace framescope::core {
namespace {

ZSTD_CCtx* as_zstd(void* encoder) { return static_cast<ZSTD_CCtx*>(encoder); }

}  // namespace

Compressor::Compressor(Arena& arena, unsigned window_log, int level) {
  ZSTD_compressionParameters parameters = ZSTD_getCParams(level, 1ULL << window_log, 0);
  parameters.windowLog = window_log;
  const auto memory = arena.take<std::byte>(ZSTD_estimateCStreamSize_usingCParams(parameters));
  if (arena.failed()) return;
  encoder_ = ZSTD_initStaticCStream(memory.data(), memory.size());
  const auto set = [&](ZSTD_cParameter parameter, unsigned value) {
    ZSTD_CCtx_setParameter(as_zstd(encoder_), parameter, static_cast<int>(value));
  };
  set(ZSTD_c_windowLog, parameters.windowLog);
  set(ZSTD_c_chainLog, parameters.chainLog);
  set(ZSTD_c_hashLog, parameters.hashLog);
  set(ZSTD_c_searchLog, parameters.searchLog);
  set(ZSTD_c_minMatch, parameters.minMatch);
  set(ZSTD_c_strategy, parameters.strategy);
}

void Compressor::start_segment() { ZSTD_CCtx_reset(as_zstd(encoder_), ZSTD_reset_session_only); }

std::optional<std::span<std::uint8_t>> Compressor::compress(std::span<const std::uint8_t> bytes,
                                                            std::span<std::uint8_t> room) {
  if (bytes.empty()) return room.first(0);
  ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
  ZSTD_outBuffer out{room.data(), room.size(), 0};
  // Anything but 0 is an error, or bytes that did not fit.
  if (ZSTD_compressStream2(as_zstd(encoder_), &out, &in, ZSTD_e_flush) != 0) return std::nullopt;
  return room.first(out.pos);
}

std::span<std::uint8_t> Compressor::compress_alone(std::span<const std::byte> bytes,
                                                   std::span<std::uint8_t> room) {
  const std::size_t size =
      ZSTD_compress2(as_zstd(encoder_), room.data(), room.size(), bytes.data(), bytes.size());
  return room.first(ZSTD_isError(size) != 0 ? 0 : size);
}

}  // namespace framescope::core
