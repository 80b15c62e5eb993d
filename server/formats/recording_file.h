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

  /// Reads what an agent left beside its spool: captures alone, with no Hello.
  static RecordingReader of_captures(std::istream& in) { return {in, true}; }

  [[nodiscard]] const Message& hello() const { return *hello_; }

  /// A Batch, a CaptureOffer or one of its Payloads. Empty at the end, or where the file stops
  /// making sense.
  std::optional<Message> next();

  /// These two are settled once `next` has come back empty.
  [[nodiscard]] const std::optional<Message>& end() const { return end_; }
  [[nodiscard]] State state() const { return state_; }

 private:
  RecordingReader(std::istream& in, bool past_batches) : in_(in), saw_last_batch_(past_batches) {}

  std::optional<Message> next_message(std::size_t max_bytes);

  std::istream& in_;
  State state_ = State::kSound;
  std::optional<Message> hello_;
  std::optional<Message> end_;
  std::uint64_t sequence_ = 0;
  bool saw_last_batch_ = false;
  /// The capture that was offered last.
  std::optional<std::string> capture_;
};

/// Copies all that `captures` gives, if it is not null. A failure shows in the stream's state.
void write_recording(std::ostream& out, const Message& hello, std::span<const Message> batches,
                     RecordingReader* captures, const Message& end);

}  // namespace framescope::formats
