// The one stream under Beast at all three ends. Whether it is plain or TLS is settled at run time,
// so Beast's templates are compiled once. Only the files that use Beast include this.
#pragma once

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/beast/websocket/teardown.hpp>

#include "schema/carrier.h"

namespace framescope::wire {

template <class AsioSocket>
SocketHandle handle_of(AsioSocket& socket) {
  return static_cast<SocketHandle>(socket.native_handle());
}

/// One thread must run its io_context, and every handler is called there.
class Channel {
 public:
  using executor_type = boost::asio::io_context::executor_type;
  using Socket = boost::asio::basic_stream_socket<boost::asio::ip::tcp, executor_type>;
  using Error = boost::system::error_code;

  explicit Channel(Socket socket) : socket_(std::move(socket)) {}
  explicit Channel(boost::asio::io_context& io) : socket_(io.get_executor()) {}

  executor_type get_executor() { return socket_.get_executor(); }
  Socket& next_layer() { return socket_; }
  Carrier& carrier() { return carrier_; }

  /// The error in words, or the failure of TLS that is behind it.
  [[nodiscard]] std::string explain(Error error) const {
    const std::string failure = carrier_.failure();
    return failure.empty() ? error.message() : failure;
  }
  void finish() { carrier_.finish(handle_of(socket_)); }

  template <class Buffers, class Token>
  auto async_read_some(const Buffers& buffers, Token&& token) {
    return start(transfer_of(buffers, false), std::forward<Token>(token));
  }
  template <class Buffers, class Token>
  auto async_write_some(const Buffers& buffers, Token&& token) {
    return start(transfer_of(buffers, true), std::forward<Token>(token));
  }

  /// Beast finds this when a WebSocket has closed.
  template <class Handler>
  friend void async_teardown(boost::beast::role_type role, Channel& channel, Handler&& handler) {
    channel.finish();
    boost::beast::websocket::async_teardown(role, channel.socket_, std::forward<Handler>(handler));
  }

 private:
  struct Transfer {
    std::array<Piece, kMostPieces> pieces{};
    std::size_t count = 0;
    bool writes = false;
  };

  /// Hides the handler's type, so that what follows is compiled once too.
  struct Operation {
    virtual ~Operation() = default;
    virtual void complete(Error error, std::size_t bytes) = 0;
    Transfer transfer;
  };

  template <class Handler>
  struct OperationFor final : Operation {
    explicit OperationFor(Handler given) : handler(std::move(given)) {}
    void complete(Error error, std::size_t bytes) override { std::move(handler)(error, bytes); }
    Handler handler;
  };

  template <class Buffers>
  static Transfer transfer_of(const Buffers& buffers, bool writes) {
    Transfer transfer;
    transfer.writes = writes;
    const auto end = boost::asio::buffer_sequence_end(buffers);
    for (auto at = boost::asio::buffer_sequence_begin(buffers);
         at != end && transfer.count < transfer.pieces.size(); ++at) {
      const boost::asio::const_buffer piece(*at);
      if (piece.size() == 0) continue;
      transfer.pieces.at(transfer.count++) = {const_cast<void*>(piece.data()), piece.size()};
    }
    return transfer;
  }

  template <class Token>
  auto start(const Transfer& transfer, Token&& token) {
    return boost::asio::async_initiate<Token, void(Error, std::size_t)>(
        [this, transfer](auto handler) {
          std::unique_ptr<Operation> operation(
              new OperationFor<decltype(handler)>(std::move(handler)));
          operation->transfer = transfer;
          advance(std::move(operation));
        },
        token);
  }

  void advance(std::unique_ptr<Operation> operation) {
    Transfer& transfer = operation->transfer;
    Error error;
    if (!socket_.non_blocking()) socket_.non_blocking(true, error);
    const SocketHandle handle = handle_of(socket_);
    // TLS may still hold bytes from a socket that has been closed.
    const Step step =
        !socket_.is_open() ? Step{Step::kFailed, 0, boost::asio::error::bad_descriptor}
        : transfer.writes  ? carrier_.write(handle, {transfer.pieces.data(), transfer.count})
                           : carrier_.read(handle, transfer.pieces[0]);
    if (step.outcome == Step::kAwaitInput || step.outcome == Step::kAwaitRoom) {
      socket_.async_wait(step.outcome == Step::kAwaitInput ? Socket::wait_read : Socket::wait_write,
                         [this, waiting = std::move(operation)](Error failed) mutable {
                           if (failed) return waiting->complete(failed, 0);
                           advance(std::move(waiting));
                         });
      return;
    }
    error.assign(step.error, step.error == EPROTO ? boost::system::generic_category()
                                                  : boost::system::system_category());
    if (step.outcome == Step::kEnded) error = boost::asio::error::eof;
    boost::asio::post(get_executor(), [done = std::move(operation), error, step] {
      done->complete(error, step.bytes);
    });
  }

  Socket socket_;
  Carrier carrier_;
};

}  // namespace framescope::wire
