// Writes facts in the wire format, for the server's tests. It shares no code with the agent.
#pragma once

#include <array>
#include <functional>

#include "analysis/facts.h"
#include "schema/wire_generated.h"

namespace framescope::testing {

/// The frame, pass and draw tiers, inflated.
using Tiers = std::array<std::string, 3>;

/// Each pass gets as many draws as it counts, of three vertices, sampling all that it reads.
Tiers encode_tiers(const analysis::Facts& facts);

/// One Batch message for each, the final one marked last. `change` may alter the tiers first.
std::vector<std::string> encode_batches(
    const std::vector<analysis::Facts>& batches,
    const std::function<void(analysis::Sequence, Tiers&)>& change = {});

std::string encode_hello(const std::string& id, std::uint32_t protocol = 1,
                         std::int64_t started_unix_ns = 1);
/// Of an agent that captures, on a device that can spare `most_bytes`.
std::string encode_capturing_hello(const std::string& id, const std::string& device = "deck",
                                   std::uint64_t most_bytes = 0);
std::string encode_end(const std::string& how);

std::string bytes_of(const flatbuffers::FlatBufferBuilder& builder);

template <class Body>
std::string message(flatbuffers::FlatBufferBuilder& builder, flatbuffers::Offset<Body> body) {
  wire::FinishMessageBuffer(
      builder, wire::CreateMessage(builder, wire::BodyTraits<Body>::enum_value, body.Union()));
  return bytes_of(builder);
}

}  // namespace framescope::testing
