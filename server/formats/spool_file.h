// Reads the spool that an agent left, as schema/protocol.h lays it out. The program that wrote it
// may have scribbled over it as it crashed, so nothing in it is trusted.
#pragma once

#include <iosfwd>
#include <optional>
#include <vector>

#include "formats/message.h"
#include "schema/protocol.h"

namespace framescope::formats {

inline constexpr std::uint64_t kRingOffset = sizeof(wire::SpoolHeader) + wire::kMaxHelloBytes;

/// The agent rewinds an empty ring by moving its head first, so the head may be past the tail.
inline bool ring_is_empty(const wire::SpoolHeader& header) { return header.head >= header.tail; }

struct SpoolHead {
  wire::SpoolHeader header;
  Message hello;
};

/// Safe while the agent runs. Empty until the recording has begun; throws FormatError if it has
/// begun and the header or the Hello is damaged.
std::optional<SpoolHead> read_spool_head(std::istream& in);

struct SpooledBatches {
  /// In order.
  std::vector<Message> batches;
  /// The ring holds more than these, which could not be read.
  bool damaged = false;
};

/// For a spool whose agent has gone.
SpooledBatches read_spool_batches(std::istream& in, const wire::SpoolHeader& header);

}  // namespace framescope::formats
