// The sizes of a recording's fixed tables. The defaults are a desktop's, where a page that is never
// touched costs nothing; a port scales them to its budget.
#pragma once

#include <cstddef>
#include <cstdint>

#include "schema/protocol.h"

namespace framescope::core {

struct Capacities {
  /// Name ids are below this power of two, and their texts take up to `name_bytes` together.
  std::uint32_t names = 1U << 16;
  std::size_t name_bytes = 4U << 20;
  /// The table of targets has 2^this slots, and is at most three quarters full.
  unsigned target_bits = 16;
  std::uint32_t streams = wire::kMaxStreams;
  std::size_t contexts = 256;
  /// In the spool. This is eighteen hours of them.
  std::size_t segments = 16384;

  /// The draws of one batch, to which its other lists are in proportion. 0 takes as many as a
  /// context's buffer holds.
  std::size_t batch_draws = 0;
  /// A batch's rows of each rare kind, besides those that a segment's start repeats.
  std::size_t rare_rows = 256;
  /// What one tier of one batch may spend on definitions. The rest wait for their next use.
  std::size_t definition_bytes = 2U << 20;
  /// For the names of streams, contexts, properties and timer reasons.
  std::size_t text_bytes = 512U << 10;
  /// For their tables, for events, and for the lists of definitions.
  std::size_t rare_bytes = 1U << 20;
  /// The most that the thread reporter adds to a tier.
  std::size_t thread_bytes = 2U << 20;
  /// The largest batch, compressed.
  std::size_t message_bytes = 3U << 20;
  /// zstd's windows: for the frame and pass tiers, and for the draws.
  unsigned window_log = 17;
  unsigned draw_window_log = 21;
  /// The most messages about captures that one pump compresses.
  std::size_t capture_messages = SIZE_MAX;

  std::uint32_t targets() const { return 3U << (target_bits - 2); }
};

}  // namespace framescope::core
