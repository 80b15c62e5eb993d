// The units and ids that all analysis shares.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace framescope::analysis {

/// A duration, or a time on the CPU's clock since the recording started.
using Nanoseconds = std::chrono::nanoseconds;
/// A duration that may not have been measured.
using Measured = std::optional<Nanoseconds>;

// The agent chooses these four; 0 is "none".
enum class StreamId : std::uint32_t {};
enum class ContextId : std::uint32_t {};
enum class TargetId : std::uint32_t {};
enum class NameId : std::uint32_t {};
// Analysis chooses these two, within one stream.
enum class LaneId : std::uint32_t {};
enum class PassId : std::uint32_t {};

using FrameNumber = std::int64_t;
using PassNumber = std::int64_t;
/// A batch's number.
using Sequence = std::int64_t;
using SegmentNumber = std::uint32_t;

/// A producer's text, shared between the frames that use it. Null is the empty text.
using Text = std::shared_ptr<const std::string>;

inline std::string_view view(const Text& text) { return text ? *text : std::string_view(); }

/// FNV-1a. These hashes are stored, so they must not depend on the standard library.
class Hash {
 public:
  Hash& add(std::uint64_t number) {
    value_ = (value_ ^ number) * kPrime;
    value_ ^= value_ >> 32;
    return *this;
  }
  Hash& add(std::string_view text) {
    for (const char byte : text) value_ = (value_ ^ static_cast<std::uint8_t>(byte)) * kPrime;
    return add(text.size());
  }
  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  static constexpr std::uint64_t kPrime = 0x100000001b3;
  std::uint64_t value_ = 0xcbf29ce484222325;
};

}  // namespace framescope::analysis
