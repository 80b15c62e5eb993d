// Reads and writes recording files: one recording's wire messages, as schema/protocol.h lays out.
#pragma once

#include <iosfwd>
#include <optional>
#include <span>

#include "formats/message.h"

namespace framescope::formats {

/// Holds one message at a time, so a file of any size can be read, from a pipe too.
class RecordingReader {
 public:
  enum class State { kSound, kCutShort, kDamaged };

  /// Reads as far as the Hello. Throws FormatError if this is not a recording file.
  explicit RecordingReader(std::istream& in);

  [[nodiscard]] const Message& hello() const { return *hello_; }

  /// Empty at the end, or where the file stops making sense.
  std::optional<Message> next_batch();

  /// These two are settled once `next_batch` has come back empty.
  [[nodiscard]] const std::optional<Message>& end() const { return end_; }
  [[nodiscard]] State state() const { return state_; }

 private:
  std::optional<Message> next_message(std::size_t max_bytes);

  std::istream& in_;
  State state_ = State::kSound;
  std::optional<Message> hello_;
  std::optional<Message> end_;
  std::uint64_t sequence_ = 0;
  bool saw_last_batch_ = false;
};

/// A failure shows in the stream's state.
void write_recording(std::ostream& out, const Message& hello, std::span<const Message> batches,
                     const Message& end);

}  // namespace framescope::formats
