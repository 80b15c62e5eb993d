// Reads an agent's messages and writes the server's.
#pragma once

#include <variant>

#include "storage/segments.h"

namespace framescope::ingest {

struct BatchMessage {
  /// Its tiers refer to the message's bytes.
  storage::BatchRow row;
  bool last = false;
};

struct EndMessage {
  std::string how;
};

/// A body that this server does not know, or that only a server sends.
struct IgnoredMessage {};

using Incoming = std::variant<storage::Labels, BatchMessage, EndMessage, IgnoredMessage>;

/// Throws analysis::Malformed.
Incoming read_message(std::string_view bytes);

/// Of two that wait to be sent, a later one of the same kind makes the earlier needless.
struct Reply {
  enum class Kind { kWelcome, kAck, kEnded, kWatch, kRetime, kRefusal };
  Kind kind{};
  std::string bytes;
};

Reply welcome(std::int64_t acknowledged, bool watched);
Reply ack(std::int64_t sequence);
Reply ended();
Reply watch(bool watched);
Reply retime();
Reply refusal(const std::string& reason, bool retry);

}  // namespace framescope::ingest
