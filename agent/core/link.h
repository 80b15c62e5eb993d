// The core's view of a transport: a connection that carries whole messages, and never blocks.
#pragma once

#include <framescope.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "core/platform.h"

namespace framescope::core {

/// Only the background thread uses it.
class Link {
 public:
  enum class State : std::uint8_t { kDown, kConnecting, kUp };

  virtual State state() const = 0;
  /// Why it last went down.
  virtual std::string_view failure() const = 0;
  /// Starts to connect. It goes up, or down again, within a few seconds.
  virtual void connect() = 0;
  virtual void disconnect() = 0;

  /// Whether it is up and has done with the last message's bytes.
  virtual bool can_send() const = 0;
  virtual void send(std::span<const std::uint8_t> message) = 0;
  /// The next message, good until the next call to `wait`. Empty if none has come. Messages that
  /// came before the link went down can still be taken.
  virtual std::span<const std::uint8_t> receive() = 0;
  /// Does the link's I/O. Returns when something has happened, or after `most`.
  virtual void wait(Nanoseconds most) = 0;

  /// Frees the link.
  virtual void close() = 0;

 protected:
  ~Link() = default;
};

/// The transport provides this. It does no I/O yet. For a bad address it tells why and returns
/// null.
Link* open_link(const framescope_options& options);

}  // namespace framescope::core
