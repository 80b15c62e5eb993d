// The zstd half of packing.
#include "analysis/packing.h"

#include <zstd.h>

namespace framescope::analysis {

std::string compress(std::string_view bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size =
      ZSTD_compress2(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  packed.resize(size);
  return packed;
}

std::string decompress(std::string_view bytes) {
  constexpr unsigned long long kMaxBytes = 1ULL << 30;
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  const unsigned long long size = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
  std::string plain(size > kMaxBytes ? 0 : size, '\0');
  if (size > kMaxBytes || ZSTD_decompressDCtx(context.get(), plain.data(), plain.size(),
                                              bytes.data(), bytes.size()) != size) {
    throw std::runtime_error("a stored summary is damaged");
  }
  return plain;
}

}  // namespace framescope::analysis
