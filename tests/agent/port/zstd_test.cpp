// The agent's own zstd encoder, read back by the real library.
#include <gtest/gtest.h>
#include <zstd.h>

#include "core/settings.h"
#include "core/zstd/encoder.h"
#include "dice.h"

namespace framescope::test {
namespace {

struct Encoding {
  explicit Encoding(unsigned window_log) : encoder(arena, window_log) {
    ZSTD_DCtx_setParameter(decoder.get(), ZSTD_d_windowLogMax, static_cast<int>(window_log));
  }

  Bytes write(const Bytes& bytes, bool last) {
    Bytes room(bytes.size() + bytes.size() / 64 + 64);
    room.resize(encoder.write(bytes, room, last).value());
    return room;
  }

  /// All that the library makes of them, without waiting for more.
  Bytes read(const Bytes& packed, std::size_t expected) {
    Bytes bytes(expected + 1);
    ZSTD_inBuffer in{packed.data(), packed.size(), 0};
    ZSTD_outBuffer out{bytes.data(), bytes.size(), 0};
    while (in.pos < in.size && out.pos < out.size) {
      to_come = ZSTD_decompressStream(decoder.get(), &out, &in);
      if (ZSTD_isError(to_come) != 0) throw std::runtime_error(ZSTD_getErrorName(to_come));
    }
    bytes.resize(out.pos);
    return bytes;
  }

  core::Arena arena{core::read_settings(nullptr).value().options.allocator};
  core::zstd::Encoder encoder;
  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> decoder{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::size_t to_come = 0;
};

/// Adds noise, and copies from near and far of lengths from none to whole blocks. Returns what is
/// new.
Bytes grow(Dice& dice, Bytes& all, std::size_t count) {
  const std::size_t begin = all.size();
  const auto bits = static_cast<unsigned>(dice.below(15) + 3);
  for (std::size_t back = 1; all.size() < begin + count;) {
    const Bytes noise = dice.noise(dice.size(bits), dice.below(2) == 0 ? 256 : 3);
    all.insert(all.end(), noise.begin(), noise.end());
    if (dice.below(3) > 0) back = dice.size(19) + 1;
    for (std::size_t left = dice.size(bits); left > 0 && back <= all.size(); --left) {
      all.push_back(all[all.size() - back]);
    }
  }
  all.resize(begin + count);
  return {all.begin() + static_cast<std::ptrdiff_t>(begin), all.end()};
}

RC_GTEST_PROP(SmallZstd, TheLibraryReadsEachWriteAsSoonAsItIsMade, ()) {
  Dice dice;
  Encoding encoding(12 + static_cast<unsigned>(dice.below(8)));
  Bytes all;
  for (int frame = 0; frame < 2; ++frame) {
    encoding.encoder.start_frame();
    for (std::size_t left = dice.below(8) + 1; left-- > 0;) {
      const Bytes bytes = grow(dice, all, dice.size(19));
      RC_ASSERT(encoding.read(encoding.write(bytes, left == 0), bytes.size()) == bytes);
      RC_ASSERT((encoding.to_come == 0) == (left == 0));
    }
  }
}

RC_GTEST_PROP(SmallZstd, WithTooLittleRoomItFailsAndWritesNothingPastIt, ()) {
  Dice dice;
  Bytes all;
  const Bytes bytes = grow(dice, all, dice.size(14));
  const std::size_t needed = Encoding(14).write(bytes, true).size();
  const std::size_t given = dice.below(2) == 0 ? needed - 1 : dice.below(needed);
  Bytes room(needed, 0xa5);
  RC_ASSERT(!Encoding(14).encoder.write(bytes, std::span(room).first(given), true));
  RC_ASSERT(Bytes(room.begin() + std::ptrdiff_t(given), room.end()) == Bytes(needed - given, 0xa5));
}

RC_GTEST_PROP(SmallZstd, ABatchThatRepeatsTheLastCostsLittle, ()) {
  Dice dice;
  Encoding encoding(17);
  Bytes batch = dice.noise(20'000);
  encoding.write(batch, false);
  for (int change = 0; change < 10; ++change) ++batch[dice.below(batch.size())];
  RC_ASSERT(encoding.write(batch, false).size() < 400U);
}

}  // namespace
}  // namespace framescope::test
