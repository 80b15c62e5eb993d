// What the network tells the routes about itself: where it listens, and what it has carried.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

namespace framescope::api {

/// Set before the first request.
struct Listening {
  /// For other machines, the best first.
  std::vector<std::string> urls;
  std::string local_url;
  /// Empty without TLS.
  std::string fingerprint;
  bool self_signed = false;
};

enum class Refusal : std::uint8_t {
  kConnections,
  kConnectionsPerAddress,
  kRate,
  kMessageSize,
  kBadToken,
  kRevoked,
  kTls,
  kRecording,
  kKinds
};

struct Traffic {
  using Count = std::atomic<std::uint64_t>;

  void count(Refusal kind) { ++refusals.at(static_cast<std::size_t>(kind)); }

  Listening listening;
  Count connections;
  Count agents;
  Count viewers;
  Count ingest_bytes;
  Count ingest_messages;
  /// From a request's header to its answer being ready, in all.
  Count request_ns;
  /// By status.
  std::array<Count, 600> responses;
  std::array<Count, static_cast<std::size_t>(Refusal::kKinds)> refusals;
};

}  // namespace framescope::api
