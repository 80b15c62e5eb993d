// The link to the server over a WebSocket. No exception leaves this file.
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <deque>
#include <memory>
#include <thread>
#include <vector>

#include "core/link.h"
#include "schema/address.h"
#include "schema/channel.h"
#include "transport/socket_link.h"

namespace framescope::transport {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using namespace std::chrono_literals;
using asio::ip::tcp;
using boost::system::error_code;
using core::Link;
using Clock = std::chrono::steady_clock;
using Socket = wire::Channel::Socket;
using Resolver = asio::ip::basic_resolver<tcp, asio::io_context::executor_type>;

constexpr auto kConnectTimeout = 10s;
constexpr std::size_t kMaxIncomingBytes = 64U << 10;
/// Between attempts, when the server or its certificate has to change before one can succeed.
constexpr auto kPauseAfterRefusal = 10s;

/// Where to connect, and as whom.
struct Destination {
  wire::Address address;
  std::string token;
  std::string fingerprint;
  std::string ca_file;
  /// Made for the first attempt, on the background thread. Without it OpenSSL is never called.
  std::optional<wire::Trust> trust = {};
};

/// The server's errors are {"error":"..."}. What a proxy answers is not shown.
std::string reason_in(std::string_view body) {
  constexpr std::string_view kStart = R"({"error":")";
  constexpr std::string_view kEnd = "\"}";
  constexpr std::size_t kMost = 400;
  if (!body.starts_with(kStart) || !body.substr(kStart.size()).ends_with(kEnd)) return {};
  body = body.substr(kStart.size(), body.size() - kStart.size() - kEnd.size());
  std::string reason = ": " + std::string(body.substr(0, kMost));
  std::erase(reason, '\\');
  return reason;
}

/// One attempt to connect, and what follows. Its handlers keep it alive until they have all run.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(asio::io_context& io, Destination& to)
      : to_(to), address_(to.address), resolver_(io.get_executor()), stream_(io) {}

  void start(std::size_t& lookups) {
    if (!wire::is_fit_token(to_.token)) {
      return give_up("the token is not one: it has a space or a character that is not ASCII");
    }
    if (const auto unmet = wire::unmet_pin(address_, to_.fingerprint, to_.ca_file)) {
      return give_up(std::string(*unmet));
    }
    try {
      if (address_.tls && !to_.trust) to_.trust.emplace(to_.fingerprint, to_.ca_file);
      if (address_.tls) stream_.next_layer().carrier().secure_as_client(*to_.trust, address_.host);
    } catch (const std::runtime_error& error) {
      return give_up(error.what());
    }
    error_code not_numeric;
    const auto ip = asio::ip::make_address(address_.host, not_numeric);
    if (!not_numeric) {
      endpoints_.emplace_back(ip, address_.port);
      return dial({});
    }
    ++lookups;
    resolver_.async_resolve(address_.host, std::to_string(address_.port),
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
    failure = address_.authority() + ": " + cause;
    error_code ignored;
    // A forked child may hold the socket too, so closing it would not be enough.
    socket().shutdown(Socket::shutdown_both, ignored);
    socket().close(ignored);
  }

  Link::State state = Link::State::kConnecting;
  std::string failure;
  /// Whether an attempt soon after would fail in the same way.
  bool refused = false;
  bool sending = false;
  std::deque<std::vector<std::uint8_t>> received;
  const Clock::time_point began = Clock::now();

 private:
  Socket& socket() { return stream_.next_layer().next_layer(); }

  void give_up(const std::string& cause) {
    refused = true;
    close(cause);
  }

  void take_refusal() {
    const unsigned status = response_.result_int();
    const std::string reason = reason_in(response_.body());
    if (status == 401 && to_.token.empty()) {
      give_up("it requires a token, and FRAMESCOPE_TOKEN is not set");
    } else if (status == 401 || status == 403) {
      give_up("it refuses the token" + reason);
    } else {
      // A proxy's 502 passes as soon as the server is back.
      refused = status / 100 == 4;
      close("it answered with HTTP status " + std::to_string(status) + reason);
    }
  }

  bool ended(error_code error) {
    if (stream_.next_layer().carrier().is_untrusted()) refused = true;
    if (error) close(stream_.next_layer().explain(error));
    return state == Link::State::kDown;
  }

  void dial(error_code last_error) {
    if (state == Link::State::kDown) return;
    if (endpoints_.empty()) return close(last_error.message());
    const tcp::endpoint endpoint = endpoints_.front();
    endpoints_.pop_front();
    error_code error;
    socket().close(error);
    // Asio's own sockets would leak into the programs that ours starts.
    const wire::OpenedSocket opened = wire::open_agent_socket(endpoint.protocol().family());
    if (opened.error != 0) return dial({opened.error, boost::system::system_category()});
    socket().assign(endpoint.protocol(), Socket::native_handle_type(opened.handle));
    socket().async_connect(endpoint, [self = shared_from_this()](error_code failed) {
      return failed ? self->dial(failed) : self->shake_hands();
    });
  }

  void shake_hands() {
    stream_.binary(true);
    stream_.auto_fragment(false);
    stream_.write_buffer_bytes(64U << 10);
    stream_.read_message_max(kMaxIncomingBytes);
    if (!to_.token.empty()) {
      stream_.set_option(beast::websocket::stream_base::decorator(
          [bearer = "Bearer " + to_.token](beast::websocket::request_type& request) {
            request.set(beast::http::field::authorization, bearer);
          }));
    }
    stream_.async_handshake(response_, address_.host_header(), address_.prefix + wire::kIngestPath,
                            [self = shared_from_this()](error_code error) {
                              if (error == beast::websocket::error::upgrade_declined) {
                                self->take_refusal();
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

  Destination& to_;
  const wire::Address& address_;
  Resolver resolver_;
  beast::websocket::stream<wire::Channel, false> stream_;
  beast::websocket::response_type response_;
  beast::flat_buffer buffer_;
  std::deque<tcp::endpoint> endpoints_;
};

class WebSocketLink final : public Link {
 public:
  explicit WebSocketLink(Destination to) : to_(std::move(to)) {}

  State state() const override { return connection_ ? connection_->state : State::kDown; }
  std::string_view failure() const override {
    if (connection_) return connection_->failure;
    return Clock::now() < paused_until_ ? std::string_view(refusal_)
                                        : "out of memory or descriptors";
  }

  void connect() override {
    if (Clock::now() < paused_until_) return;
    guarded([&] {
      ++attempts_;
      connection_ = std::make_shared<Connection>(io_, to_);
      connection_->start(lookups_);
    });
  }

  void disconnect() override {
    guarded([&] {
      if (connection_ && connection_->refused) pause_after(connection_->failure);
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
      if (state() == State::kConnecting && Clock::now() - connection_->began > kConnectTimeout) {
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
  void pause_after(const std::string& refusal) {
    // The core tells only of an outage's first failure, and this one needs the user to act.
    if (attempts_ > 1 && refusal_.empty()) core::platform::tell({refusal, "."});
    refusal_ = refusal;
    paused_until_ = Clock::now() + kPauseAfterRefusal;
  }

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

  Destination to_;
  std::uint64_t attempts_ = 0;
  std::string refusal_;
  Clock::time_point paused_until_;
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
    if (std::string_view(server).starts_with(transport::kListenScheme)) {
      return transport::open_socket_link(options);
    }
    auto parsed = wire::parse_address(server);
    if (auto* address = std::get_if<wire::Address>(&parsed)) {
      const auto given = [](const char* text) { return std::string(text != nullptr ? text : ""); };
      // One that was read from a file may have its line's end.
      std::string token = given(options.token);
      token.erase(token.find_last_not_of(" \t\r\n") + 1);
      return new transport::WebSocketLink({std::move(*address), std::move(token),
                                           given(options.fingerprint), given(options.ca_file)});
    }
    platform::tell({"the server's address, ", server,
                    ", is wrong: ", std::get<std::string_view>(parsed), ". Nothing is recorded."});
  } catch (const std::exception& error) {
    platform::tell({"cannot set up the connection: ", error.what(), ". Nothing is recorded."});
  }
  return nullptr;
}

}  // namespace framescope::core
