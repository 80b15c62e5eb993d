// The only file that uses Beast and Asio, which are slow to compile.
//
// One thread does all the sockets' I/O and nothing slow. Agents, queries, long work on captures and
// live viewers each have a pool of their own for the rest, so that none can hold up another.
#include "api/network.h"

#include <fcntl.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <deque>
#include <sstream>

#include "api/log.h"
#include "api/routes.h"
#include "api/viewer.h"
#include "storage/capture_file.h"

namespace framescope::api {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
namespace websocket = beast::websocket;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Task = asio::awaitable<void>;
using Error = boost::system::error_code;
using Tcp = asio::ip::tcp;

constexpr std::size_t kMaxConnections = 900;
constexpr std::uint32_t kMaxHeaderBytes = 32U << 10;
constexpr std::size_t kMaxBodyBytes = 64U << 10;
constexpr std::size_t kMaxViewerMessageBytes = 1U << 10;
constexpr std::size_t kPieceBytes = 256U << 10;
constexpr std::size_t kMaxUploads = 16;
/// Of the messages that wait for an agent that does not read.
constexpr std::size_t kMaxReplies = 4096;
constexpr auto kHttpPatience = 30s;
constexpr auto kLinger = 2s;
constexpr auto kPollInterval = 4ms;
/// A peer is pinged after half of this.
constexpr auto kSocketPatience = 60s;
constexpr auto kClosePatience = 5s;
constexpr auto kShutdownPatience = 1s;
constexpr auto kFirstClientPatience = 10s;
constexpr auto kLastClientPatience = 2s;
constexpr const char* kShuttingDown = "the server is shutting down";

auto into(Error& error) { return asio::redirect_error(asio::use_awaitable, error); }

/// Returns early if the timer is cancelled.
Task wait(asio::steady_timer& timer, Clock::duration duration) {
  Error ignored;
  timer.expires_after(duration);
  co_await timer.async_wait(into(ignored));
}

Task call(const std::function<void()>& work) {
  work();
  co_return;
}

/// Does `work` on the pool, and comes back to the I/O thread.
template <class Work>
Task on(asio::thread_pool& pool, Work work) {
  const std::function<void()> erased = work;
  co_await asio::co_spawn(pool, call(erased), asio::use_awaitable);
}

void spawn(const asio::any_io_executor& executor, Task task) {
  asio::co_spawn(executor, std::move(task), [](const std::exception_ptr& failure) {
    try {
      if (failure) std::rethrow_exception(failure);
    } catch (const std::exception& error) {
      log(Level::kError, "a connection failed: " + quote(error.what()));
    }
  });
}

struct Workers {
  Service& service;
  asio::thread_pool agents{std::max(4U, std::thread::hardware_concurrency())};
  asio::thread_pool queries{std::max(4U, std::thread::hardware_concurrency())};
  asio::thread_pool captures{std::max(4U, std::thread::hardware_concurrency())};
  asio::thread_pool viewers{std::max(2U, std::thread::hardware_concurrency() / 2)};
  std::size_t uploads = 0;
};

/// HTTP requests, and then perhaps one WebSocket. But for the Link, it is used on the I/O thread.
class Connection : public ingest::Link, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Tcp::socket socket, Workers& workers)
      : executor_(socket.get_executor()),
        ws_(std::move(socket)),
        workers_(workers),
        wake_(executor_) {}

  Task serve() {
    while (!closing_ && role_ == Socket::kNone) co_await serve_request();
  }

  void shut_down() {
    if (role_ == Socket::kIngest) return refuse_now(kShuttingDown, true);
    close(websocket::close_code::going_away, kShuttingDown);
    if (role_ == Socket::kNone) cut();
  }
  void cut() { ws_.next_layer().close(); }

  void send(ingest::Reply reply) override {
    asio::post(executor_, [self = shared_from_this(), reply = std::move(reply)]() mutable {
      self->enqueue(std::move(reply));
    });
  }
  void refuse(const std::string& reason, bool retry) override {
    asio::post(executor_,
               [self = shared_from_this(), reason, retry] { self->refuse_now(reason, retry); });
  }

 private:
  using Parser = http::request_parser<http::buffer_body>;
  using Message = Parser::value_type;

  Task serve_request() {
    Parser parser;
    parser.header_limit(kMaxHeaderBytes);
    // The limit depends on the route.
    parser.body_limit(UINT64_MAX);
    Error error;
    ws_.next_layer().expires_after(kHttpPatience);
    co_await http::async_read_header(ws_.next_layer(), buffer_, parser, into(error));
    const Message& message = parser.get();
    if (error && (error.category() != make_error_code(http::error::bad_target).category() ||
                  error == http::error::end_of_stream)) {
      close(websocket::close_code::normal, "");
      co_return;
    }

    Response response;
    try {
      if (error) {
        throw HttpError(error == http::error::header_limit ? 431 : 400,
                        "bad request: " + error.message());
      }
      const auto origin = message.find(http::field::origin);
      check_caller(message[http::field::host],
                   origin == message.end() ? std::nullopt
                                           : std::optional<std::string_view>(origin->value()));
      host_ = message[http::field::host];
      Request request = parse_request(message.method_string(), message.target());
      if (is_upload(request)) {
        co_await serve_upload(parser, request, response);
      } else {
        co_await read_body(parser, kMaxBodyBytes, nullptr);
        if (websocket::is_upgrade(message) && socket_at(request) != Socket::kNone) {
          co_await serve_socket(message, request);
          co_return;
        }
        co_await work_out(request, response);
      }
    } catch (const std::exception&) {
      response = failure_response();
    }
    if (role_ != Socket::kNone) co_return;
    if (!parser.is_done()) close(websocket::close_code::normal, "");
    co_await respond(message, response);
    if (!parser.is_done()) co_await linger();
  }

  Task work_out(const Request& request, Response& response) {
    const auto work = [&] { response = answer(workers_.service, request); };
    const Effort effort = effort_of(request);
    if (effort == Effort::kInstant) {
      work();
      co_return;
    }
    co_await on(effort == Effort::kQuery ? workers_.queries : workers_.captures, work);
    if (!response.ready) co_return;
    while (!closing_ && !response.ready()) co_await wait(wake_, kPollInterval);
    if (closing_) throw HttpError(503, kShuttingDown);
    co_await on(workers_.queries, [&] { response = std::exchange(response.finish, {})(); });
  }

  /// Reads the body, if there is one, into `file` or nowhere.
  Task read_body(Parser& parser, std::uint64_t limit, storage::TemporaryFile* file) {
    if (parser.is_done()) co_return;
    const auto check = [limit](std::uint64_t bytes) {
      if (bytes <= limit) return;
      throw HttpError(413, "the request's body is over " + std::to_string(limit) + " bytes");
    };
    check(parser.content_length().value_or(0));
    if (beast::iequals(parser.get()[http::field::expect], "100-continue")) {
      co_await write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    std::string piece(std::min<std::uint64_t>(limit + 1, kPieceBytes), '\0');
    // Beast reads no more at a time than the buffer has room for.
    buffer_.reserve(kMaxBodyBytes);
    http::buffer_body::value_type& body = parser.get().body();
    for (std::uint64_t bytes = 0; !parser.is_done();) {
      body.data = piece.data();
      body.size = piece.size();
      Error error;
      ws_.next_layer().expires_after(kHttpPatience);
      co_await http::async_read(ws_.next_layer(), buffer_, parser, into(error));
      if (error && error != http::error::need_buffer) {
        throw HttpError(400, "bad request: " + error.message());
      }
      const std::string_view got(piece.data(), piece.size() - body.size);
      check(bytes += got.size());
      if (file) co_await on(workers_.queries, [&] { file->append(got); });
    }
  }

  Task serve_upload(Parser& parser, Request& request, Response& response) {
    if (workers_.uploads >= kMaxUploads) {
      throw HttpError(429,
                      std::to_string(kMaxUploads) + " capture files are being imported already");
    }
    ++workers_.uploads;
    std::unique_ptr<storage::TemporaryFile> file;
    std::exception_ptr failure;
    try {
      co_await on(workers_.queries, [&] {
        file = std::make_unique<storage::TemporaryFile>(workers_.service.archive);
      });
      co_await read_body(parser, storage::kMaxCaptureFileBytes, file.get());
      request.upload = file->path();
      co_await work_out(request, response);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    // Removing a large file takes a while.
    co_await on(workers_.queries, [&] { file = nullptr; });
    --workers_.uploads;
    if (failure) std::rethrow_exception(failure);
  }

  /// Closing with a request half read resets the connection, and the client may lose the answer.
  Task linger() {
    Error error;
    ws_.next_layer().socket().shutdown(Tcp::socket::shutdown_send, error);
    ws_.next_layer().expires_after(kLinger);
    std::string ignored(kMaxBodyBytes, '\0');
    while (!error) co_await ws_.next_layer().async_read_some(asio::buffer(ignored), into(error));
  }

  /// A slow client has as long for each piece. After an error the connection is cut.
  Task write(std::string_view bytes) {
    for (Error error; !bytes.empty() && ws_.next_layer().socket().is_open();) {
      ws_.next_layer().expires_after(kHttpPatience);
      bytes.remove_prefix(co_await ws_.next_layer().async_write_some(
          asio::buffer(bytes.data(), bytes.size()), into(error)));
      if (error) cut();
    }
  }

  std::string head_of(const Response& response, bool keep_alive) const {
    http::response<http::empty_body> message;
    message.result(response.status);
    message.set(http::field::content_type, response.content_type);
    message.set(http::field::cache_control, response.cache_control);
    for (const auto& header : response.headers) message.set(header.first, header.second);
    message.set("X-Content-Type-Options", "nosniff");
    message.set("Referrer-Policy", "no-referrer");
    message.set("Cross-Origin-Resource-Policy", "same-origin");
    // Some browsers do not count a WebSocket to the page's own host as 'self'.
    message.set("Content-Security-Policy",
                "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
                "object-src 'none'; base-uri 'none'; frame-ancestors 'none'; connect-src 'self'" +
                    (host_.empty() || host_[0] == '[' ? "" : " ws://" + host_));
    message.keep_alive(keep_alive);
    message.content_length(response.body.size() + response.rest_bytes);
    std::ostringstream text;
    text << message.base();
    return text.str();
  }

  Task respond(const Message& request, Response& response) {
    const bool keep_alive = !closing_ && request.keep_alive();
    const std::string head = head_of(response, keep_alive);
    co_await write(head);
    const auto open = [&] { return ws_.next_layer().socket().is_open(); };
    if (request.method() != http::verb::head) {
      co_await write(response.body);
      // If a piece cannot be had, this throws, and the client sees that the answer is short.
      for (std::uint64_t left = response.rest_bytes; left != 0 && open();
           left -= response.body.size()) {
        co_await on(workers_.queries, [&] { response.body = response.rest(); });
        if (response.body.empty()) cut();
        co_await write(response.body);
      }
    }
    if (response.rest_bytes != 0) co_await on(workers_.queries, [&] { response.rest = {}; });
    if (!keep_alive || !open()) close(websocket::close_code::normal, "");
  }

  Task serve_socket(const Message& message, const Request& request) {
    const Socket role = socket_at(request);
    std::unique_ptr<Viewer> viewer;
    if (role == Socket::kLive) {
      co_await on(workers_.viewers,
                  [&] { viewer = std::make_unique<Viewer>(workers_.service, request); });
    }
    ws_.next_layer().expires_never();
    // A client that holds the server does not read, so it would not answer a ping.
    const Clock::duration idle =
        role == Socket::kHold ? websocket::stream_base::none() : kSocketPatience;
    ws_.set_option(websocket::stream_base::timeout{kClosePatience, idle, true});
    // Beast's own limit would close the connection without a reason.
    ws_.read_message_max(0);
    ws_.auto_fragment(false);
    ws_.binary(role == Socket::kIngest);
    Error error;
    co_await ws_.async_accept(message, into(error));
    role_ = role;
    if (error) co_return;

    spawn(executor_, write_until_closed(shared_from_this(), std::move(viewer)));
    if (role == Socket::kIngest) {
      co_await read_agent();
    } else {
      co_await read_client();
    }
    close(websocket::close_code::normal, "");
  }

  /// Reads one message. False when the connection is over, as it is after an oversized message.
  asio::awaitable<bool> read(std::string& message, std::size_t limit) {
    constexpr std::size_t kLeastStep = 4U << 10;
    message.clear();
    do {
      const std::size_t size = message.size();
      message.resize(std::min(size + std::max(size, kLeastStep), limit + 1));
      Error error;
      const asio::mutable_buffer room = asio::buffer(message) + size;
      message.resize(size + co_await ws_.async_read_some(room, into(error)));
      if (error || closing_) co_return false;
      if (message.size() > limit) {
        const std::string reason = "a message is over " + std::to_string(limit) + " bytes";
        if (role_ == Socket::kIngest) refuse_now(reason, false, websocket::close_code::too_big);
        close(websocket::close_code::too_big, reason);
        co_return false;
      }
    } while (!ws_.is_message_done());
    co_return true;
  }

  Task read_agent() {
    ingest::Session session(workers_.service.ingest, shared_from_this());
    std::string message;
    asio::steady_timer pause(executor_);
    // One message at a time: while the disk is behind, the socket fills and the agent waits.
    for (bool open = true; open;) {
      while (session.behind() && !closing_) co_await wait(pause, kPollInterval);
      open = co_await read(message, session.message_limit());
      if (open && !ws_.got_binary()) {
        refuse_now("a message is text, and must be binary", false);
        open = false;
      }
      if (open) co_await on(workers_.agents, [&] { open = session.receive(std::move(message)); });
    }
    co_await on(workers_.agents, [&] { session.close(); });
  }

  Task read_client() {
    std::string message;
    while (co_await read(message, kMaxViewerMessageBytes)) {
      if (message == "next") {
        asked_for_frame_ = true;
      } else {
        close(websocket::close_code::policy_error, "the only message understood here is \"next\"");
      }
    }
  }

  Task queue_for(Viewer& viewer) {
    if (std::exchange(asked_for_frame_, false)) viewer.ready_for_frame();
    if (!viewer.may_be_due(Clock::now())) co_return;
    std::vector<std::string> messages;
    try {
      co_await on(workers_.viewers, [&] { messages = viewer.messages(Clock::now()); });
    } catch (const std::exception& error) {
      log(Level::kError, "a live view failed: " + quote(error.what()));
      close(websocket::close_code::internal_error, "the recording could not be read");
    }
    for (std::string& message : messages) outbox_.push_back({{}, std::move(message)});
  }

  /// `self` keeps the connection alive until its last message is out.
  Task write_until_closed([[maybe_unused]] std::shared_ptr<Connection> self,
                          std::unique_ptr<Viewer> viewer) {
    Error error;
    while (!error) {
      const Clock::time_point began = Clock::now();
      if (viewer && !closing_) co_await queue_for(*viewer);
      while (!error && !outbox_.empty()) {
        const std::string message = std::move(outbox_.front().bytes);
        outbox_.pop_front();
        co_await ws_.async_write(asio::buffer(message), into(error));
      }
      if (closing_ || error) break;
      co_await wait(wake_, viewer ? began + Viewer::kInterval - Clock::now() : Clock::duration(1h));
    }
    viewer.reset();
    if (!error && ws_.is_open()) co_await ws_.async_close(*closing_, into(error));
    cut();
  }

  void enqueue(ingest::Reply reply) {
    if (closing_) return;
    // So the outbox stays short even if the agent never reads.
    std::erase_if(outbox_, [&](const ingest::Reply& waiting) {
      return waiting.kind == reply.kind && waiting.subject == reply.subject;
    });
    outbox_.push_back(std::move(reply));
    if (outbox_.size() > kMaxReplies) cut();
    wake_.cancel();
  }

  void refuse_now(const std::string& reason, bool retry,
                  websocket::close_code code = websocket::close_code::policy_error) {
    if (closing_) return;
    log(reason == kShuttingDown ? Level::kDebug : Level::kWarning,
        "an agent was refused: " + quote(reason));
    enqueue(ingest::refusal(reason, retry));
    close(retry ? websocket::close_code::going_away : code, reason);
  }

  /// Ends the connection once its outbox is sent.
  void close(websocket::close_code code, std::string reason) {
    if (closing_) return;
    // A close frame holds this much, and it must be UTF-8 wherever it is cut.
    reason.resize(std::min<std::size_t>(reason.size(), 123));
    std::replace_if(
        reason.begin(), reason.end(), [](unsigned char byte) { return byte > 0x7E; }, '?');
    closing_.emplace(code, reason);
    wake_.cancel();
  }

  const asio::any_io_executor executor_;
  websocket::stream<beast::tcp_stream, false> ws_;
  Workers& workers_;
  beast::flat_buffer buffer_;
  std::string host_;
  Socket role_ = Socket::kNone;
  std::deque<ingest::Reply> outbox_;
  asio::steady_timer wake_;
  bool asked_for_frame_ = false;
  std::optional<websocket::close_reason> closing_;
};

}  // namespace

class Network::Listener {
 public:
  Listener(Service& service, const ServerOptions& options)
      : workers_{service}, end_with_last_client_(options.end_with_last_client) {
    std::string address = options.host;
    if (address.starts_with('[')) address = address.substr(1, address.size() - 2);
    Error error;
    Tcp::endpoint endpoint(asio::ip::make_address(address, error), options.port);
    // The only loopback host that is not an address.
    if (error) endpoint.address(asio::ip::address_v4::loopback());
    try {
      acceptor_ = Tcp::acceptor(io_, endpoint);
    } catch (const boost::system::system_error& failure) {
      const std::string message = "cannot listen on " + options.host + ":" +
                                  std::to_string(options.port) + ": " + failure.code().message();
      if (failure.code() == asio::error::address_in_use) throw AddressInUse(message);
      throw std::runtime_error(message);
    }
    port = acceptor_.local_endpoint().port();
    // Programs that this process starts must not keep the port.
    fcntl(acceptor_.native_handle(), F_SETFD, FD_CLOEXEC);
  }

  void run() {
    spawn(io_.get_executor(), accept());
    spawn(io_.get_executor(), keep_house());
    io_.run();
    // What they are still storing holds its connection, which must not outlive `io_`.
    workers_.service.ingest.captures().stop();
  }

  void stop() {
    asio::post(io_, [this] {
      stopping_ = true;
      tick_.cancel();
    });
  }

  std::uint16_t port = 0;

 private:
  Task serve(std::shared_ptr<Connection> connection) {
    co_await connection->serve();
    patience_ends_ = Clock::now() + kLastClientPatience;
  }

  Task accept() {
    asio::steady_timer pause(io_);
    while (acceptor_.is_open()) {
      Error error;
      Tcp::socket socket = co_await acceptor_.async_accept(into(error));
      if (!acceptor_.is_open()) break;
      if (error) {
        log(Level::kWarning, "cannot accept a connection: " + error.message());
        co_await wait(pause, 500ms);
      } else if (open_connections().size() >= kMaxConnections) {
        log(Level::kWarning,
            "dropped a connection: " + std::to_string(kMaxConnections) + " are open");
      } else {
        fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
        socket.set_option(Tcp::no_delay(true), error);
        auto connection = std::make_shared<Connection>(std::move(socket), workers_);
        connections_.push_back(connection);
        spawn(io_.get_executor(), serve(std::move(connection)));
      }
    }
  }

  std::vector<std::shared_ptr<Connection>> open_connections() {
    std::vector<std::shared_ptr<Connection>> open;
    for (const auto& connection : connections_) {
      if (auto alive = connection.lock()) open.push_back(std::move(alive));
    }
    connections_.assign(open.begin(), open.end());
    return open;
  }

  Task keep_house() {
    Service& service = workers_.service;
    patience_ends_ = Clock::now() + kFirstClientPatience;
    while (!stopping_) {
      co_await wait(tick_, 250ms);
      co_await on(workers_.agents, [&] { service.ingest.age(Clock::now()); });
      if (end_with_last_client_ && open_connections().empty() && Clock::now() >= patience_ends_) {
        stopping_ = true;
      }
    }

    service.archive.lock().withdraw();
    service.history.cancel();
    service.captures.cancel();
    acceptor_.close();
    for (const auto& connection : open_connections()) connection->shut_down();
    const Clock::time_point deadline = Clock::now() + kShutdownPatience;
    while (!open_connections().empty() && Clock::now() < deadline) co_await wait(tick_, 5ms);
    for (const auto& connection : open_connections()) connection->cut();
  }

  asio::io_context io_{1};
  Workers workers_;
  Tcp::acceptor acceptor_{io_};
  asio::steady_timer tick_{io_};
  std::vector<std::weak_ptr<Connection>> connections_;
  const bool end_with_last_client_;
  Clock::time_point patience_ends_;
  bool stopping_ = false;
};

Network::Network(Service& service, const ServerOptions& options)
    : listener_(std::make_unique<Listener>(service, options)) {}
Network::~Network() = default;

std::uint16_t Network::port() const { return listener_->port; }
void Network::run() { listener_->run(); }
void Network::stop() { listener_->stop(); }

}  // namespace framescope::api
