// How a port's two budgets are shared out.
#pragma once

#include <framescope_port.h>

#include <algorithm>
#include <bit>

#include "core/settings.h"
#include "port/thread_names.h"

namespace framescope::port {

/// The tables double with each doubling of the budget, up to 64 MiB of it. They take under three
/// quarters of the least budget, and less of a larger one.
inline core::Capacities capacities_for(std::size_t memory_bytes) {
  const unsigned doublings =
      std::min(static_cast<unsigned>(std::bit_width(memory_bytes / FRAMESCOPE_PORT_LEAST_BYTES)),
               5U) -
      1;
  return {.names = 4096U << doublings,
          .name_bytes = 128U << 10 << doublings,
          .target_bits = 11 + doublings,
          .streams = 16U << doublings,
          .contexts = 16U << doublings,
          .segments = 1024U << doublings,
          .batch_draws = 8192U << doublings,
          .rare_rows = 64U << doublings,
          .definition_bytes = 64U << 10 << doublings,
          .text_bytes = 16U << 10 << doublings,
          .rare_bytes = 160U << 10 << doublings,
          .thread_bytes = ThreadNames::kMostWritten,
          .message_bytes = 192U << 10 << doublings,
          .window_log = std::min(15 + doublings, 17U),
          .draw_window_log = 17 + doublings,
          .capture_messages = 2};
}

inline core::UsualSizes sizes_for(std::size_t memory_bytes) {
  const core::UsualSizes desktop;
  return {std::min(memory_bytes / 8, desktop.spool_bytes),
          std::min(memory_bytes / 16, desktop.buffer_bytes)};
}

/// What one capture may keep, in whole MiB. Beside that it needs half as much again for its frame's
/// description, room to pack a picture, and the buffers for sending it.
inline std::uint64_t capture_budget_for(std::size_t capture_bytes) {
  constexpr std::size_t kForSending = 2U << 20;
  if (capture_bytes == 0) return 0;
  return std::min<std::uint64_t>((capture_bytes - kForSending) / 2 >> 20 << 20,
                                 wire::kMaxCaptureBytes);
}

}  // namespace framescope::port
