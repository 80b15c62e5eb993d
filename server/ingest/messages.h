// Reads an agent's messages and writes the server's.
#pragma once

#include <variant>

#include "ingest/capture_messages.h"
#include "storage/segments.h"

namespace framescope::ingest {

struct HelloMessage {
  storage::Labels labels;
  /// Within the protocol's limits.
  std::uint64_t most_capture_bytes = 0;
};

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

using Incoming = std::variant<HelloMessage, BatchMessage, EndMessage, StatusMessage, Offer,
                              PayloadMessage, PreviewMessage, IgnoredMessage>;

/// Throws analysis::Malformed.
Incoming read_message(std::string_view bytes);

/// Of two that wait to be sent, a later one of the same kind and subject makes the earlier
/// needless.
struct Reply {
  wire::Body kind{};
  std::string bytes;
  std::string subject = {};
};

Reply welcome(std::int64_t acknowledged, bool watched);
Reply ack(std::int64_t sequence);
Reply ended();
Reply watch(bool watched);
Reply retime();
Reply refusal(const std::string& reason, bool retry);
Reply capture_request(const std::string& capture, const CaptureRequest& request);
Reply capture_cancel(const std::string& capture);
Reply blobs_wanted(const std::string& capture, const std::vector<bool>& wanted,
                   std::uint64_t offset);
/// An empty `problem` is none.
Reply capture_stored(const std::string& capture, const std::string& problem);
Reply preview_request(std::uint32_t serial, const PreviewWant& want);

}  // namespace framescope::ingest
