// Hands a recording to the server as its agent would have, over the ingest WebSocket.
#pragma once

#include <stdexcept>

#include "cli/client.h"
#include "formats/message.h"

namespace framescope::cli {

/// The server will not take the recording, and trying again cannot help.
class Refused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Every call throws Unreachable or Refused. Delivering anything twice is harmless.
class Delivery {
 public:
  Delivery(const Endpoint& server, const formats::Message& hello, Clock::duration patience);

  /// Skips a batch that the server already has.
  void send(const formats::Message& batch);
  /// Returns once every batch that was sent is on disk.
  void flush();
  /// Returns once the End and everything before it is on disk.
  void finish(const formats::Message& end);

  [[nodiscard]] std::uint64_t acknowledged() const { return acknowledged_; }
  [[nodiscard]] bool sent_any() const { return sent_ > 0; }

 private:
  void write(const formats::Message& message);
  void read_arrivals();
  void read(Socket::Bytes bytes);

  Socket socket_;
  bool welcomed_ = false;
  bool ended_ = false;
  std::uint64_t acknowledged_ = 0;
  std::uint64_t sent_ = 0;
};

}  // namespace framescope::cli
