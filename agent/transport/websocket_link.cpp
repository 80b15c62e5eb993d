// The link to the server over a WebSocket. No exception leaves this file.
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <deque>
#include <memory>
#include <thread>
#include <vector>

#include "core/link.h"
#include "transport/address.h"

namespace framescope::transport {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using namespace std::chrono_literals;
using asio::ip::tcp;
using boost::system::error_code;
using core::Link;
using Socket = asio::basic_stream_socket<tcp, asio::io_context::executor_type>;
using Resolver = asio::ip::basic_resolver<tcp, asio::io_context::executor_type>;

constexpr auto kConnectTimeout = 10s;
constexpr std::size_t kMaxIncomingBytes = 64U << 10;

/// One attempt to connect, and what follows. Its handlers keep it alive until they have all run.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(asio::io_context& io, const Address& address)
      : address_(address), resolver_(io.get_executor()), stream_(io.get_executor()) {}

  void start(std::size_t& lookups) {
    error_code not_numeric;
    const auto ip = asio::ip::make_address(address_.host, not_numeric);
    if (!not_numeric) {
      endpoints_.emplace_back(ip, static_cast<std::uint16_t>(std::stoi(address_.port)));
      return dial({});
    }
    ++lookups;
    resolver_.async_resolve(address_.host, address_.port,
                            [self = shared_from_this(), &lookups](
                                error_code error, const Resolver::results_type& found) {
                              --lookups;
                              self->endpoints_.assign(found.begin(), found.end());
                              self->dial(error);
                            });
  }

  void send(std::span<const std::uint8_t> message) {
    sending = true;
    stream_.async_write(asio::buffer(message.data(), message.size()),
                        [self = shared_from_this()](error_code error, std::size_t) {
                          // After a failed write the read goes on, and may yet bring the reason.
                          self->sending = error.failed();
                        });
  }

  void close(const std::string& cause) {
    if (state == Link::State::kDown) return;
    state = Link::State::kDown;
    failure = address_.authority + ": " + cause;
    error_code ignored;
    // A forked child may hold the socket too, so closing it would not be enough.
    stream_.next_layer().shutdown(Socket::shutdown_both, ignored);
    stream_.next_layer().close(ignored);
  }

  Link::State state = Link::State::kConnecting;
  std::string failure;
  bool sending = false;
  std::deque<std::vector<std::uint8_t>> received;
  const std::chrono::steady_clock::time_point began = std::chrono::steady_clock::now();

 private:
  bool ended(error_code error) {
    if (error) close(error.message());
    return state == Link::State::kDown;
  }

  void dial(error_code last_error) {
    if (state == Link::State::kDown) return;
    if (endpoints_.empty()) return close(last_error.message());
    const tcp::endpoint endpoint = endpoints_.front();
    endpoints_.pop_front();
    Socket& socket = stream_.next_layer();
    error_code error;
    socket.close(error);
    // Asio's own sockets would leak into the programs that ours starts.
    const int handle = ::socket(endpoint.protocol().family(), SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (handle < 0) return dial({errno, boost::system::system_category()});
    socket.assign(endpoint.protocol(), handle);
    const auto set = [&](int level, int option, int value) {
      setsockopt(handle, level, option, &value, sizeof value);
    };
    set(IPPROTO_TCP, TCP_NODELAY, 1);
    // On a slow link, a batch would wait behind megabytes of a capture in the kernel's buffer.
    set(IPPROTO_TCP, TCP_NOTSENT_LOWAT, 256 << 10);
    // A server that vanishes without a word is given up after 30 s, busy or idle.
    set(SOL_SOCKET, SO_KEEPALIVE, 1);
    set(IPPROTO_TCP, TCP_KEEPIDLE, 10);
    set(IPPROTO_TCP, TCP_KEEPINTVL, 5);
    set(IPPROTO_TCP, TCP_USER_TIMEOUT, 30'000);
    socket.async_connect(endpoint, [self = shared_from_this()](error_code refused) {
      return refused ? self->dial(refused) : self->shake_hands();
    });
  }

  void shake_hands() {
    stream_.binary(true);
    stream_.auto_fragment(false);
    stream_.write_buffer_bytes(64U << 10);
    stream_.read_message_max(kMaxIncomingBytes);
    stream_.async_handshake(response_, address_.authority, address_.path,
                            [self = shared_from_this()](error_code error) {
                              if (error == beast::websocket::error::upgrade_declined) {
                                self->close("it answered with HTTP status " +
                                            std::to_string(self->response_.result_int()));
                              }
                              if (self->ended(error)) return;
                              self->state = Link::State::kUp;
                              self->read();
                            });
  }

  void read() {
    stream_.async_read(buffer_, [self = shared_from_this()](error_code error, std::size_t size) {
      if (self->ended(error)) return;
      const auto* bytes = static_cast<const std::uint8_t*>(self->buffer_.data().data());
      if (size > 0) self->received.emplace_back(bytes, bytes + size);
      self->buffer_.clear();
      self->read();
    });
  }

  const Address& address_;
  Resolver resolver_;
  beast::websocket::stream<Socket, false> stream_;
  beast::websocket::response_type response_;
  beast::flat_buffer buffer_;
  std::deque<tcp::endpoint> endpoints_;
};

class WebSocketLink final : public Link {
 public:
  explicit WebSocketLink(Address address) : address_(std::move(address)) {}

  State state() const override { return connection_ ? connection_->state : State::kDown; }
  std::string_view failure() const override {
    return connection_ ? std::string_view(connection_->failure) : "out of memory or descriptors";
  }

  void connect() override {
    guarded([&] {
      connection_ = std::make_shared<Connection>(io_, address_);
      connection_->start(lookups_);
    });
  }

  void disconnect() override {
    guarded([&] {
      if (connection_) connection_->close("closed");
    });
    connection_.reset();
  }

  bool can_send() const override { return state() == State::kUp && !connection_->sending; }
  void send(std::span<const std::uint8_t> message) override {
    guarded([&] { connection_->send(message); });
  }

  std::span<const std::uint8_t> receive() override {
    if (!connection_ || connection_->received.empty()) return {};
    taken_ = std::move(connection_->received.front());
    connection_->received.pop_front();
    return taken_;
  }

  void wait(core::Nanoseconds most) override {
    const bool ran = guarded([&] {
      io_.run_one_for(most);
      if (state() == State::kConnecting &&
          std::chrono::steady_clock::now() - connection_->began > kConnectTimeout) {
        connection_->close("timed out");
      }
    });
    if (!ran) std::this_thread::sleep_for(most);
  }

  void close() override {
    // Destroying the io_context would wait for a name lookup, which cannot be cancelled.
    if (lookups_ == 0) delete this;
  }

 private:
  template <class Work>
  bool guarded(Work work) {
    try {
      work();
      return true;
    } catch (const std::exception&) {
      connection_.reset();
      return false;
    }
  }

  Address address_;
  std::size_t lookups_ = 0;
  asio::io_context io_{1};
  asio::executor_work_guard<asio::io_context::executor_type> work_{io_.get_executor()};
  std::shared_ptr<Connection> connection_;
  std::vector<std::uint8_t> taken_;
};

}  // namespace
}  // namespace framescope::transport

namespace framescope::core {

Link* open_link(const framescope_options& options) {
  const char* server = options.server;
  try {
    auto parsed = transport::parse_address(server);
    if (auto* address = std::get_if<transport::Address>(&parsed)) {
      return new transport::WebSocketLink(std::move(*address));
    }
    platform::tell({"the server's address, ", server,
                    ", is wrong: ", std::get<std::string_view>(parsed), ". Nothing is recorded."});
  } catch (const std::exception& error) {
    platform::tell({"cannot set up the connection: ", error.what(), ". Nothing is recorded."});
  }
  return nullptr;
}

}  // namespace framescope::core
