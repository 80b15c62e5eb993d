// The command line's only use of Beast. Its blocking calls cannot time out, so each call here
// starts an asynchronous one and runs it until a deadline.
#include "cli/client.h"

#include <fcntl.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <deque>

#include "schema/protocol.h"

namespace framescope::cli {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using boost::system::error_code;
using Tcp = asio::ip::tcp;

constexpr std::uint64_t kMaxResponseBytes = 256U << 20;

/// Runs one connection's operations. After a failure it runs no more of them, since the one that
/// timed out still points into its caller's stack.
class Driver {
 public:
  Driver(const Address& address, Clock::duration patience)
      : address_(address), patience_(patience) {}

  asio::io_context& io() { return io_; }

  void connect(Tcp::socket& socket) {
    error_code error;
    const auto found = Tcp::resolver(io_).resolve(address_.host, std::to_string(address_.port),
                                                  Tcp::resolver::numeric_service, error);
    if (error) fail(error);
    complete([&](auto done) { asio::async_connect(socket, found, done); });
    // A recorded program must not inherit the connection, and with it a hold on the server.
    fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
    socket.set_option(Tcp::no_delay(true), error);
  }

  template <typename Start>
  void complete(Start start) {
    if (failure_) fail(failure_);
    std::optional<error_code> result;
    start([&result](error_code error, auto&&...) { result = error; });
    wait_for([&] { return result.has_value(); });
    if (*result) fail(*result);
  }

  template <typename Condition>
  void wait_for(Condition condition) {
    if (failure_) fail(failure_);
    const auto deadline = Clock::now() + patience_;
    io_.restart();
    while (!condition()) {
      if (io_.run_one_until(deadline) == 0) fail(asio::error::timed_out);
    }
  }

  /// Runs what is ready, and says whether the connection is still of use.
  bool poll() {
    if (failure_) return false;
    io_.restart();
    io_.poll();
    return true;
  }

  [[noreturn]] void fail(error_code error) {
    failure_ = error;
    throw Unreachable("cannot reach the server at " + address_.url() + ": " + error.message());
  }

 private:
  Address address_;
  Clock::duration patience_;
  asio::io_context io_{1};
  error_code failure_;
};

void identify(http::fields& fields, const std::string& token) {
  fields.set(http::field::user_agent, "framescope/" FRAMESCOPE_VERSION);
  if (!token.empty()) fields.set(http::field::authorization, "Bearer " + token);
}

}  // namespace

Response http_get(const Endpoint& server, const std::string& path, Clock::duration patience) {
  http::request<http::empty_body> request(http::verb::get, path, 11);
  request.set(http::field::host, server.address.authority());
  request.keep_alive(false);
  identify(request, server.token);
  boost::beast::flat_buffer buffer;
  http::response_parser<http::string_body> parser;
  parser.body_limit(kMaxResponseBytes);

  Driver driver(server.address, patience);
  Tcp::socket socket(driver.io());
  driver.connect(socket);
  driver.complete([&](auto done) { http::async_write(socket, request, done); });
  driver.complete([&](auto done) { http::async_read(socket, buffer, parser, done); });
  return {parser.get().result_int(), std::move(parser.get().body())};
}

struct Socket::Parts {
  Parts(const Address& address, Clock::duration patience)
      : driver(address, patience), stream(driver.io()) {}

  /// A read is always pending, so a long upload never stalls on the acknowledgements it causes.
  void keep_reading() {
    stream.async_read(buffer, [this](error_code error, std::size_t size) {
      read_error = error;
      if (error) return;
      const auto* bytes = static_cast<const std::uint8_t*>(buffer.data().data());
      inbox.emplace_back(bytes, bytes + size);
      buffer.clear();
      keep_reading();
    });
  }

  boost::beast::flat_buffer buffer;
  Driver driver;
  websocket::stream<Tcp::socket, false> stream;
  std::deque<Bytes> inbox;
  error_code read_error;
};

Socket::Socket(const Endpoint& server, const std::string& path, Clock::duration patience)
    : parts_(std::make_unique<Parts>(server.address, patience)) {
  auto& stream = parts_->stream;
  stream.binary(true);
  stream.auto_fragment(false);
  stream.read_message_max(wire::kMaxMessageBytes);
  stream.set_option(websocket::stream_base::decorator(
      [token = server.token](websocket::request_type& request) { identify(request, token); }));
  parts_->driver.connect(stream.next_layer());
  const std::string host = server.address.authority();
  parts_->driver.complete([&](auto done) { stream.async_handshake(host, path, done); });
  parts_->keep_reading();
}

Socket::~Socket() = default;

void Socket::send(std::span<const std::uint8_t> message) {
  parts_->driver.complete([&](auto done) {
    parts_->stream.async_write(asio::buffer(message.data(), message.size()), done);
  });
}

Socket::Bytes Socket::receive() {
  if (parts_->inbox.empty()) {
    parts_->driver.wait_for([&] { return !parts_->inbox.empty() || parts_->read_error; });
  }
  auto message = received();
  if (!message) parts_->driver.fail(parts_->read_error);
  return std::move(*message);
}

std::optional<Socket::Bytes> Socket::received() {
  parts_->driver.poll();
  if (parts_->inbox.empty()) return {};
  Bytes message = std::move(parts_->inbox.front());
  parts_->inbox.pop_front();
  return message;
}

bool Socket::is_open() { return parts_->driver.poll() && !parts_->read_error; }

}  // namespace framescope::cli
