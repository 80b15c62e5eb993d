// A verified wire message, as a file or a socket holds it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "schema/wire_generated.h"

namespace framescope::formats {

/// A file is not what it should be. The text names the cause, but not the file.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Message {
 public:
  /// Empty unless the bytes pass the FlatBuffers verifier.
  static std::optional<Message> verify(std::vector<std::uint8_t> bytes);
  static Message end(const std::string& how);

  const wire::Message* operator->() const { return wire::GetMessage(bytes_.data()); }
  [[nodiscard]] std::span<const std::uint8_t> bytes() const { return bytes_; }

  /// A copy of this Hello, with each label that is given replaced.
  [[nodiscard]] Message relabelled(const std::optional<std::string>& app,
                                   const std::optional<std::string>& build) const;

 private:
  explicit Message(std::vector<std::uint8_t> bytes) : bytes_(std::move(bytes)) {}
  static Message finish(flatbuffers::FlatBufferBuilder& builder, wire::Body type,
                        flatbuffers::Offset<void> body);

  std::vector<std::uint8_t> bytes_;
};

/// The recording that a Hello names. Empty for any other message, and for an id that is not 16 hex
/// digits, so the result is safe in a route and as a file's name.
std::optional<std::string> recording_id(const Message& hello);

}  // namespace framescope::formats
