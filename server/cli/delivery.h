// Hands a recording to the server as its agent would have, over the ingest WebSocket.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "cli/client.h"
#include "formats/message.h"

namespace framescope::cli {

/// The server will not take the recording, and trying again cannot help.
class Refused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct DeliveredCapture {
  std::string id;
  std::uint64_t frame = 0;
  /// Why it is not stored, if it is not.
  std::optional<std::string> problem;
};

/// Its id and link, or why it was lost.
std::string describe(const DeliveredCapture& capture, const Address& server);

/// Every call throws Unreachable or Refused. Delivering anything twice is harmless.
class Delivery {
 public:
  Delivery(const Endpoint& server, const formats::Message& hello, Clock::duration patience);

  /// Takes what a RecordingReader gives, in its order, and skips what the server already has.
  void send(const formats::Message& message);
  /// Returns once all that was sent is on disk.
  void flush();
  /// Returns once the End and everything before it is on disk.
  void finish(const formats::Message& end);

  [[nodiscard]] std::uint64_t acknowledged() const { return acknowledged_; }
  [[nodiscard]] bool sent_any() const { return sent_ > 0 || sent_payload_; }
  /// Those that were offered. The last is settled by `flush` or `finish`.
  [[nodiscard]] const std::vector<DeliveredCapture>& captures() const { return captures_; }

 private:
  /// A place in an offer's blobs. They are sent in this order.
  using Place = std::pair<std::uint32_t, std::uint64_t>;

  /// The capture whose CaptureStored has not come.
  struct OpenOffer {
    formats::Message message;
    bool answered = false;
    std::vector<bool> wanted;
    /// The first and the last chunk that the server lacks.
    Place first;
    std::optional<Place> last;
  };

  void send_offer(const formats::Message& offer);
  void send_payload(const formats::Message& payload);
  void settle_offer();
  void read_wanted(const wire::BlobsWanted& answer);
  void write(const formats::Message& message);
  void read_arrivals();
  void read(Socket::Bytes bytes);

  Socket socket_;
  bool welcomed_ = false;
  bool ended_ = false;
  std::uint64_t acknowledged_ = 0;
  std::uint64_t sent_ = 0;
  bool sent_payload_ = false;
  std::optional<OpenOffer> offer_;
  std::vector<DeliveredCapture> captures_;
};

}  // namespace framescope::cli
