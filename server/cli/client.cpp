// The command line's only use of Beast. Its blocking calls cannot time out, so each call here
// starts an asynchronous one and runs it until a deadline.
#include "cli/client.h"

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <deque>
#include <fstream>
#include <limits>
#include <mutex>

#include "cli/views.h"
#include "schema/channel.h"

namespace framescope::cli {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using boost::system::error_code;
using Tcp = asio::ip::tcp;

constexpr std::uint64_t kMaxResponseBytes = 256U << 20;
constexpr std::size_t kPieceBytes = 64U << 10;
constexpr std::chrono::milliseconds kTick{100};

/// Kept for the process's life, since reading the system's CAs takes longer than a request.
const wire::Trust& trust_in(const Endpoint& server) {
  static std::mutex mutex;
  static std::map<std::pair<std::string, std::string>, wire::Trust> made;
  const std::string ca_file = server.ca_file.string();
  const std::lock_guard lock(mutex);
  try {
    return made.try_emplace({server.fingerprint, ca_file}, server.fingerprint, ca_file)
        .first->second;
  } catch (const std::runtime_error& error) {
    throw Untrusted(error.what());
  }
}

http::verb verb_of(Request::Method method) {
  constexpr std::array kVerbs = {http::verb::get, http::verb::post, http::verb::patch,
                                 http::verb::delete_};
  return kVerbs.at(method);
}

/// Runs one connection's operations. After a failure it runs no more of them, since the one that
/// timed out still points into its caller's stack.
class Driver {
 public:
  Driver(Endpoint server, Clock::duration patience)
      : server_(std::move(server)), patience_(patience) {}

  asio::io_context& io() { return io_; }
  void set_patience(Clock::duration patience) { patience_ = patience; }

  void connect(wire::Channel& channel) {
    channel_ = &channel;
    wire::Channel::Socket& socket = channel.next_layer();
    const Address& address = server_.address;
    if (const auto unmet =
            wire::unmet_pin(address, server_.fingerprint, server_.ca_file.string())) {
      throw Untrusted("cannot trust the server at " + address.url() + ": " + std::string(*unmet));
    }
    if (address.tls) channel.carrier().secure_as_client(trust_in(server_), address.host);
    error_code error;
    const auto found = Tcp::resolver(io_).resolve(address.host, std::to_string(address.port),
                                                  Tcp::resolver::numeric_service, error);
    if (error) fail(error);
    complete([&](auto done) { asio::async_connect(socket, found, done); });
    // A recorded program must not inherit the connection, and with it a hold on the server.
    wire::keep_from_children(wire::handle_of(socket));
    socket.set_option(Tcp::no_delay(true), error);
  }

  template <typename Start>
  void complete(Start start) {
    if (const error_code error = attempt(start)) fail(error);
  }

  /// Only a time-out is a failure.
  template <typename Start>
  error_code attempt(Start start) {
    if (failure_) fail(failure_);
    std::optional<error_code> result;
    start([&result](error_code error, auto&&...) { result = error; });
    wait_for([&] { return result.has_value(); });
    return *result;
  }

  template <typename Condition>
  void wait_for(Condition condition) {
    if (failure_) fail(failure_);
    const auto deadline = Clock::now() + patience_;
    io_.restart();
    while (!condition()) {
      if (tick) tick();
      if (io_.run_one_for(kTick) == 0 && Clock::now() >= deadline) fail(asio::error::timed_out);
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
    const std::string what =
        "the server at " + server_.address.url() + ": " + channel_->explain(error);
    if (channel_->carrier().is_untrusted()) throw Untrusted("cannot trust " + what);
    throw Unreachable("cannot reach " + what);
  }

  /// Called while waiting. If it throws, the driver is of no more use.
  std::function<void()> tick;

 private:
  Endpoint server_;
  wire::Channel* channel_ = nullptr;
  Clock::duration patience_;
  asio::io_context io_{1};
  error_code failure_;
};

void identify(http::fields& fields, const std::string& token) {
  fields.set(http::field::user_agent, "framescope/" FRAMESCOPE_VERSION);
  if (!token.empty()) fields.set(http::field::authorization, "Bearer " + token);
}

/// One request and its answer, each moved a piece at a time.
class Exchange {
 public:
  Exchange(const Endpoint& server, const Request& request)
      : request_(request), driver_(server, request.patience), socket_(driver_.io()) {
    head_.method(verb_of(request.method));
    head_.target(server.address.prefix + request.path);
    head_.set(http::field::host, server.address.host_header());
    head_.keep_alive(false);
    identify(head_, server.token);
    if (!request.upload.empty()) {
      total_ = std::filesystem::file_size(request.upload);
      head_.set(http::field::content_type, "application/octet-stream");
    } else if (!request.json.empty()) {
      head_.set(http::field::content_type, "application/json");
    }
    if (request.method != Request::kGet) {
      head_.content_length(request.upload.empty() ? request.json.size() : total_);
    }
    parser_.body_limit(std::numeric_limits<std::uint64_t>::max());
    // Beast reads no more at a time than the buffer has room for.
    buffer_.reserve(kPieceBytes);
    if (request.on_progress) driver_.tick = [this] { request_.on_progress(moved_, total_); };
  }

  void send() {
    driver_.connect(socket_);
    driver_.complete([&](auto done) { http::async_write(socket_, head_, done); });
    if (request_.upload.empty()) {
      send_piece(request_.json);
      return;
    }
    std::ifstream file(request_.upload, std::ios::binary);
    while (moved_ < total_) {
      const std::size_t size = std::min<std::uint64_t>(piece_.size(), total_ - moved_);
      if (!file.read(piece_.data(), static_cast<std::streamsize>(size))) {
        throw std::runtime_error("it could not be read to its end");
      }
      if (!send_piece({piece_.data(), size})) return;
      moved_ += size;
    }
  }

  Response receive() {
    do {
      read_piece();
    } while (!parser_.is_header_done());
    Response response{parser_.get().result_int(), {}};
    for (const auto& header : parser_.get()) {
      std::string name(header.name_string());
      for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
      response.headers[name] = header.value();
    }
    const bool streamed = response.status == 200 && request_.download;
    if (streamed) total_ = parser_.content_length().value_or(0);
    while (!parser_.is_done()) {
      const std::string_view piece = read_piece();
      if (streamed) {
        request_.download(piece);
        moved_ += piece.size();
      } else if (response.body.append(piece).size() > kMaxResponseBytes) {
        driver_.fail(http::error::body_limit);
      }
    }
    return response;
  }

 private:
  /// A failure is no error yet: a server that stops reading may have said why.
  bool send_piece(std::string_view bytes) {
    return !driver_.attempt([&](auto done) {
      asio::async_write(socket_, asio::buffer(bytes.data(), bytes.size()), done);
    });
  }

  /// The header alone, and after it some of the body.
  std::string_view read_piece() {
    auto& body = parser_.get().body();
    body.data = piece_.data();
    body.size = piece_.size();
    const error_code error =
        driver_.attempt([&](auto done) { http::async_read_some(socket_, buffer_, parser_, done); });
    if (error && error != http::error::need_buffer) driver_.fail(error);
    return {piece_.data(), piece_.size() - body.size};
  }

  const Request& request_;
  http::request<http::empty_body> head_;
  boost::beast::flat_buffer buffer_;
  http::response_parser<http::buffer_body> parser_;
  std::vector<char> piece_ = std::vector<char>(kPieceBytes);
  std::uint64_t moved_ = 0;
  std::uint64_t total_ = 0;
  Driver driver_;
  wire::Channel socket_;
};

}  // namespace

std::map<std::string, std::string> Endpoint::agent_environment() const {
  return {{"FRAMESCOPE_SERVER", address.url()},
          {"FRAMESCOPE_TOKEN", token},
          {"FRAMESCOPE_FINGERPRINT", fingerprint},
          {"FRAMESCOPE_CA_FILE", ca_file.string()}};
}

Declined declined(const Endpoint& server, const Response& response) {
  const std::string url = server.address.url();
  const std::optional<std::string> reason = error_reason(response.body);
  if (!reason) {
    return {response.status, url + " answered with status " + std::to_string(response.status) +
                                 "; is it a Framescope server?"};
  }
  if (response.status != 401) return {response.status, *reason};
  return {401, server.token.empty()
                   ? url + " requires a token: give --token, or set FRAMESCOPE_TOKEN"
                   : url + " refuses the token: " + *reason};
}

Response http_call(const Endpoint& server, const Request& request) {
  Exchange exchange(server, request);
  exchange.send();
  return exchange.receive();
}

struct Socket::Parts {
  Parts(const Endpoint& server, Clock::duration patience)
      : driver(server, patience), stream(driver.io()) {}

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
  websocket::stream<wire::Channel, false> stream;
  std::deque<Bytes> inbox;
  error_code read_error;
};

Socket::Socket(const Endpoint& server, const std::string& path, Clock::duration patience)
    : parts_(std::make_unique<Parts>(server, patience)) {
  auto& stream = parts_->stream;
  stream.binary(true);
  stream.auto_fragment(false);
  stream.read_message_max(wire::kMaxMessageBytes);
  stream.set_option(websocket::stream_base::decorator(
      [token = server.token](websocket::request_type& request) { identify(request, token); }));
  parts_->driver.connect(stream.next_layer());
  websocket::response_type answer;
  const error_code error = parts_->driver.attempt([&](auto done) {
    stream.async_handshake(answer, server.address.host_header(), server.address.prefix + path,
                           done);
  });
  if (error == websocket::error::upgrade_declined) {
    const unsigned status = answer.result_int();
    const Response response{status, answer.body()};
    // These pass: the server is busy, or is restarting behind a proxy.
    if (status == 429 || status >= 500) throw Unreachable(declined(server, response).what());
    throw declined(server, response);
  }
  if (error) parts_->driver.fail(error);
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

void Socket::set_patience(Clock::duration patience) { parts_->driver.set_patience(patience); }

}  // namespace framescope::cli
