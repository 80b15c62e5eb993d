// The server's only file that uses Beast and Asio, which are slow to compile.
//
// One thread does all the sockets' I/O and nothing slow. Agents, queries, long work on captures and
// live viewers each have a pool of their own for the rest, so that none can hold up another.
#include "api/network.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <deque>
#include <sstream>

#include "api/admission.h"
#include "api/dashboard.h"
#include "api/log.h"
#include "api/routes.h"
#include "api/viewer.h"
#include "schema/channel.h"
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

/// Connections past a limit that are kept for long enough to tell them so.
constexpr std::size_t kMaxTurnedAway = 256;
/// File descriptors for the archive, and all else that is not a connection.
constexpr std::size_t kOtherFiles = 256;
constexpr std::uint32_t kMaxHeaderBytes = 32U << 10;
constexpr std::size_t kMaxBodyBytes = 1U << 20;
constexpr std::size_t kMaxStrangerBodyBytes = 16U << 10;
constexpr std::size_t kReadBytes = 64U << 10;
constexpr std::size_t kMaxViewerMessageBytes = 1U << 10;
constexpr std::size_t kPieceBytes = 256U << 10;
constexpr std::size_t kMaxUploads = 16;
/// Of the messages that wait for an agent that does not read.
constexpr std::size_t kMaxReplies = 4096;
constexpr auto kHttpPatience = 30s;
constexpr auto kLinger = 2s;
constexpr auto kTick = 250ms;
constexpr auto kBadTokenDelay = 1s;
constexpr Clock::time_point kNoDeadline = Clock::time_point::max();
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

/// Raises the process's limit on open files to fit the connections, or else lowers theirs.
Limits fitted_to_files(Limits limits) {
  constexpr std::size_t kSpare = kMaxTurnedAway + kOtherFiles;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const rlim_t wanted = limits.connections + kSpare;
  files.rlim_cur = std::max(files.rlim_cur, std::min(wanted, files.rlim_max));
  setrlimit(RLIMIT_NOFILE, &files);
  if (files.rlim_cur >= wanted) return limits;
  limits.connections = files.rlim_cur - std::min<std::size_t>(kSpare, files.rlim_cur / 2);
  log(Level::kInfo, "the limit on open files leaves room for only " +
                        std::to_string(limits.connections) + " connections");
  return limits;
}

/// Counts itself while it lives.
class Counted {
 public:
  explicit Counted(Traffic::Count& count) : count_(count) { ++count_; }
  ~Counted() { --count_; }
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;

 private:
  Traffic::Count& count_;
};

Response refusal_of(const TryLater& error) {
  Response response = error_response(error.status, error.what());
  response.headers.emplace_back("Retry-After", std::to_string(error.seconds));
  return response;
}

/// What all connections share.
struct Workers {
  Service& service;
  wire::TlsContext tls;
  Admission admission{fitted_to_files(service.config.limits), service.config.proxy.addresses,
                      service.traffic};
  Traffic::Count turned_away{};
  asio::thread_pool agents{std::max(4U, std::thread::hardware_concurrency())};
  asio::thread_pool queries{std::max(4U, std::thread::hardware_concurrency())};
  asio::thread_pool captures{std::max(4U, std::thread::hardware_concurrency())};
  asio::thread_pool viewers{std::max(2U, std::thread::hardware_concurrency() / 2)};
  std::size_t uploads = 0;
};

/// HTTP requests, and then perhaps one WebSocket. But for the Link, it is used on the I/O thread.
class Connection : public ingest::Link, public std::enable_shared_from_this<Connection> {
 public:
  Connection(wire::Channel::Socket socket, const Ip& peer, Workers& workers)
      : executor_(socket.get_executor()),
        ws_(std::move(socket)),
        workers_(workers),
        traffic_(workers.service.traffic),
        peer_(peer),
        client_(peer),
        from_proxy_(workers.admission.is_proxy(peer)),
        wake_(executor_) {}

  Task serve() {
    // Another thread may be the last to hold the connection, so its seat is not a member.
    std::optional<Admission::Seat> seat;
    std::optional<Counted> waiting;
    try {
      seat.emplace(workers_.admission);
      if (!from_proxy_) seat->give_to(peer_);
      seat_ = &*seat;
    } catch (const TryLater& error) {
      seat.reset();
      if (workers_.turned_away >= kMaxTurnedAway) co_return;
      waiting.emplace(workers_.turned_away);
      only_answer_ = refusal_of(error);
    }
    if (workers_.tls) co_await expect_tls();
    while (!closing_ && role_ == Socket::kNone) co_await serve_request();
    if (role_ == Socket::kNone) ws_.next_layer().finish();
    if (const std::string failure = ws_.next_layer().carrier().failure(); !failure.empty()) {
      traffic_.count(Refusal::kTls);
      log(Level::kDebug, text_of(peer_) + ": " + failure);
    }
  }

  /// Ends it if its time is up, or its caller is no longer admitted.
  void check(Clock::time_point now) {
    if (now >= deadline_) cut();
    if (!watched_ || revoked_ || workers_.service.access.still_admits(caller_)) return;
    revoked_ = caller_.session.empty() ? "the token was revoked"
                                       : "the session is over, or its token was revoked";
    traffic_.count(Refusal::kRevoked);
    if (role_ == Socket::kNone) {
      Error ignored;
      socket().cancel(ignored);
      return;
    }
    if (role_ == Socket::kIngest) refuse_now(*revoked_, false);
    close(websocket::close_code::policy_error, *revoked_);
    deadline_ = now + kClosePatience;
  }

  void shut_down() {
    if (role_ == Socket::kIngest) return refuse_now(kShuttingDown, true);
    close(websocket::close_code::going_away, kShuttingDown);
    if (role_ == Socket::kNone) cut();
  }
  void cut() {
    Error ignored;
    socket().close(ignored);
  }

  void send(ingest::Reply reply) override {
    asio::post(executor_, [self = shared_from_this(), reply = std::move(reply)]() mutable {
      self->enqueue(std::move(reply));
    });
  }
  void refuse(const std::string& reason, bool retry) override {
    if (!retry) traffic_.count(Refusal::kRecording);
    asio::post(executor_,
               [self = shared_from_this(), reason, retry] { self->refuse_now(reason, retry); });
  }

 private:
  using Parser = http::request_parser<http::buffer_body>;
  using Message = Parser::value_type;

  wire::Channel::Socket& socket() { return ws_.next_layer().next_layer(); }
  void allow(Clock::duration patience) {
    deadline_ = Clock::now() + (only_answer_ ? Clock::duration(kLinger) : patience);
  }

  /// Whoever speaks plain HTTP instead is told so in plain HTTP.
  Task expect_tls() {
    constexpr char kHandshakeRecord = 0x16;
    Error error;
    allow(kHttpPatience);
    co_await socket().async_wait(Tcp::socket::wait_read, into(error));
    char first = kHandshakeRecord;
    recv(socket().native_handle(), &first, 1, MSG_PEEK | MSG_DONTWAIT);
    if (first == kHandshakeRecord) {
      ws_.next_layer().carrier().secure_as_server(workers_.tls);
    } else {
      traffic_.count(Refusal::kTls);
      only_answer_ = error_response(400, "this port speaks TLS: use https:// in place of http://");
    }
  }

  Task serve_request() {
    Parser parser;
    parser.header_limit(kMaxHeaderBytes);
    // The limit depends on the route.
    parser.body_limit(UINT64_MAX);
    Error error;
    allow(kHttpPatience);
    co_await http::async_read_header(ws_.next_layer(), buffer_, parser, into(error));
    deadline_ = kNoDeadline;
    const Message& message = parser.get();
    if (error && (error.category() != make_error_code(http::error::bad_target).category() ||
                  error == http::error::end_of_stream)) {
      close(websocket::close_code::normal, "");
      co_return;
    }

    const Clock::time_point began = Clock::now();
    Response response = only_answer_.value_or(Response());
    bool claim_failed = false;
    try {
      if (error) {
        throw HttpError(error == http::error::header_limit ? 431 : 400,
                        "bad request: " + error.message());
      }
      if (!only_answer_) co_await carry_out(parser, response, claim_failed);
    } catch (const TryLater& refusal) {
      response = refusal_of(refusal);
    } catch (const std::exception&) {
      response = failure_response();
    }
    if (role_ != Socket::kNone) co_return;
    watched_ = false;
    traffic_.request_ns += static_cast<std::uint64_t>((Clock::now() - began) / 1ns);
    if (response.status == 401 && claim_failed) co_await slow_down(response);
    const bool last = !parser.is_done() || only_answer_ || revoked_;
    if (last) close(websocket::close_code::normal, "");
    co_await respond(message, response);
    if (!parser.is_done()) co_await linger();
  }

  /// `claim_failed` says whether a 401 is for a bad token, rather than for having shown none.
  Task carry_out(Parser& parser, Response& response, bool& claim_failed) {
    const Message& message = parser.get();
    admit(message);
    claim_failed = true;
    caller_ = workers_.service.access.identify(
        {[&message](std::string_view name) { return only_header(message, name); }, from_proxy_});
    claim_failed = false;
    Request request = parse_request(message.method_string(), message.target());
    remove_prefix(request, workers_.service.config.prefix);
    request.caller = caller_;
    request.base_url = base_url_;
    authorize(request);

    if (is_upload(request)) {
      co_await serve_upload(parser, request, response);
      co_return;
    }
    const std::size_t limit = caller_.identity.empty() ? kMaxStrangerBodyBytes : kMaxBodyBytes;
    co_await read_body(parser, limit, nullptr, request.body);
    if (websocket::is_upgrade(message) && socket_at(request) != Socket::kNone) {
      co_await serve_socket(message, request);
      co_return;
    }
    co_await work_out(request, response);
    // Signing in is the one route that answers so.
    claim_failed = true;
  }

  static std::optional<std::string> only_header(const Message& message, std::string_view name) {
    const std::size_t count = message.count(name);
    if (count > 1) throw HttpError(400, "the request has two " + std::string(name) + " headers");
    return count == 0 ? std::nullopt : std::optional<std::string>(message[name]);
  }

  /// Works out where the request came from and went to, and holds it to that address's limits.
  void admit(const Message& message) {
    Arrival arrival{message[http::field::host], message[http::field::origin],
                    ws_.next_layer().carrier().is_secure(), from_proxy_};
    if (from_proxy_) {
      std::string hops;
      const auto all = message.equal_range("X-Forwarded-For");
      for (auto each = all.first; each != all.second; ++each) {
        hops.append(",").append(std::string_view(each->value()));
      }
      client_ = workers_.admission.client_of(peer_, hops);
      const auto scheme = message["X-Forwarded-Proto"];
      if (!scheme.empty()) arrival.tls = beast::iequals(scheme.substr(0, 5), "https");
      seat_->give_to(client_);
    }
    base_url_ = base_url_of(arrival, workers_.service.config, traffic_.listening);
    workers_.admission.count_request(client_, Clock::now());
  }

  /// A good token is never held up, or one stale agent could lock out all behind its NAT.
  Task slow_down(Response& response) {
    try {
      workers_.admission.count_bad_token(client_, Clock::now());
      log(Level::kWarning, "a bad token came from " + text_of(client_));
      co_return;
    } catch (const TryLater& error) {
      response =
          refusal_of({error.status, std::string("the token is not accepted, and ") + error.what(),
                      error.seconds});
    }
    co_await wait(wake_, kBadTokenDelay);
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
    watched_ = true;
    while (!closing_ && !revoked_ && !response.ready()) co_await wait(wake_, kPollInterval);
    if (revoked_) throw HttpError(401, *revoked_);
    if (closing_) throw HttpError(503, kShuttingDown);
    co_await on(workers_.queries, [&] { response = std::exchange(response.finish, {})(); });
  }

  /// Reads the body, if there is one, into `file` or else `text`.
  Task read_body(Parser& parser, std::uint64_t limit, storage::TemporaryFile* file,
                 std::string& text) {
    if (parser.is_done()) co_return;
    const auto check_size = [this, limit](std::uint64_t bytes) {
      if (bytes <= limit) return;
      traffic_.count(Refusal::kMessageSize);
      throw HttpError(413, "the request's body is over " + std::to_string(limit) + " bytes");
    };
    check_size(parser.content_length().value_or(0));
    if (beast::iequals(parser.get()[http::field::expect], "100-continue")) {
      co_await write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    const std::uint64_t expected = parser.content_length().value_or(limit);
    std::string piece(std::min<std::uint64_t>(expected + 1, kPieceBytes), '\0');
    // Beast reads no more at a time than the buffer has room for.
    buffer_.reserve(kReadBytes);
    http::buffer_body::value_type& body = parser.get().body();
    watched_ = true;
    for (std::uint64_t bytes = 0; !parser.is_done();) {
      body.data = piece.data();
      body.size = piece.size();
      Error error;
      allow(kHttpPatience);
      if (!revoked_) co_await http::async_read(ws_.next_layer(), buffer_, parser, into(error));
      deadline_ = kNoDeadline;
      if (revoked_) throw HttpError(401, *revoked_);
      if (error && error != http::error::need_buffer) {
        throw HttpError(400, "bad request: " + error.message());
      }
      const std::string_view got(piece.data(), piece.size() - body.size);
      check_size(bytes += got.size());
      if (file) {
        co_await on(workers_.queries, [&] { file->append(got); });
      } else {
        text += got;
      }
    }
    watched_ = false;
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
      co_await read_body(parser, storage::kMaxCaptureFileBytes, file.get(), request.body);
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
    ws_.next_layer().finish();
    socket().shutdown(Tcp::socket::shutdown_send, error);
    allow(kLinger);
    std::string ignored(kReadBytes, '\0');
    while (!error) co_await ws_.next_layer().async_read_some(asio::buffer(ignored), into(error));
  }

  /// A slow client has as long for each piece. After an error the connection is cut.
  Task write(std::string_view bytes) {
    for (Error error; !bytes.empty() && socket().is_open();) {
      allow(kHttpPatience);
      bytes.remove_prefix(co_await ws_.next_layer().async_write_some(
          asio::buffer(bytes.data(), bytes.size()), into(error)));
      deadline_ = kNoDeadline;
      if (error || (watched_ && revoked_)) cut();
    }
  }

  std::string head_of(const Response& response, bool keep_alive) const {
    http::response<http::empty_body> message;
    message.result(response.status);
    message.set(http::field::content_type, response.content_type);
    message.set(http::field::cache_control, response.cache_control);
    if (response.status == 401) {
      message.set(http::field::www_authenticate, "Bearer realm=\"Framescope\"");
    }
    if (response.status == 429 || response.status == 503) {
      message.set(http::field::retry_after, "1");
    }
    for (const auto& header : response.headers) message.set(header.first, header.second);
    message.set("X-Content-Type-Options", "nosniff");
    message.set("Referrer-Policy", "no-referrer");
    message.set("Cross-Origin-Resource-Policy", "same-origin");
    message.set("Content-Security-Policy", content_security_policy(base_url_));
    message.keep_alive(keep_alive);
    message.content_length(response.body.size() + response.rest_bytes);
    std::ostringstream text;
    text << message.base();
    return text.str();
  }

  Task respond(const Message& request, Response& response) {
    const bool keep_alive = !closing_ && request.keep_alive();
    const std::string head = head_of(response, keep_alive);
    ++traffic_.responses.at(response.status);
    // A request may end its own caller's session, and must still be answered.
    watched_ = response.rest_bytes != 0;
    co_await write(head);
    const auto open = [&] { return socket().is_open(); };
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
    watched_ = false;
    if (!keep_alive || !open() || revoked_) close(websocket::close_code::normal, "");
  }

  Task serve_socket(const Message& message, const Request& request) {
    const Socket role = socket_at(request);
    std::unique_ptr<Viewer> viewer;
    if (role == Socket::kLive) {
      co_await on(workers_.viewers, [&] {
        viewer = std::make_unique<Viewer>(workers_.service, scoped(workers_.service, request));
      });
    }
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

    ++traffic_.responses.at(101);
    watched_ = true;
    std::optional<Counted> open;
    if (role != Socket::kHold) {
      open.emplace(role == Socket::kIngest ? traffic_.agents : traffic_.viewers);
    }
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
        traffic_.count(Refusal::kMessageSize);
        const std::string reason = "a message is over " + std::to_string(limit) + " bytes";
        if (role_ == Socket::kIngest) refuse_now(reason, false, websocket::close_code::too_big);
        close(websocket::close_code::too_big, reason);
        co_return false;
      }
    } while (!ws_.is_message_done());
    co_return true;
  }

  Task read_agent() {
    ingest::Session session(workers_.service.ingest, shared_from_this(),
                            {caller_.identity, caller_.apps, caller_.may(Role::kAdmin)});
    const std::size_t most = workers_.service.config.limits.message_bytes;
    std::string message;
    asio::steady_timer pause(executor_);
    // One message at a time: while the disk is behind, the socket fills and the agent waits.
    for (bool open = true; open;) {
      while (session.behind() && !closing_) co_await wait(pause, kPollInterval);
      open = co_await read(message, std::min(session.message_limit(), most));
      traffic_.ingest_bytes += open ? message.size() : 0;
      traffic_.ingest_messages += open ? 1 : 0;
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
  websocket::stream<wire::Channel, false> ws_;
  Workers& workers_;
  Traffic& traffic_;
  const Ip peer_;
  /// The peer, or whom a proxy speaks for.
  Ip client_;
  const bool from_proxy_;
  Admission::Seat* seat_ = nullptr;
  /// What its first request gets, whatever that is.
  std::optional<Response> only_answer_;
  beast::flat_buffer buffer_;
  Clock::time_point deadline_ = kNoDeadline;
  /// Of the present request.
  std::string base_url_;
  Caller caller_;
  /// Whether it is doing something that lasts, and that must end if the caller loses their right.
  bool watched_ = false;
  std::optional<std::string> revoked_;
  Socket role_ = Socket::kNone;
  std::deque<ingest::Reply> outbox_;
  asio::steady_timer wake_;
  bool asked_for_frame_ = false;
  std::optional<websocket::close_reason> closing_;
};

}  // namespace

class Network::Listener {
 public:
  Listener(Service& service, const ServerOptions& options, wire::TlsContext tls)
      : workers_{service, std::move(tls)}, end_with_last_client_(options.end_with_last_client) {
    try {
      const Tcp::endpoint endpoint(address_of(options.host), options.port);
      acceptor_.open(endpoint.protocol());
      acceptor_.set_option(Tcp::acceptor::reuse_address(true));
      if (endpoint.address().is_v6()) acceptor_.set_option(asio::ip::v6_only(false));
      acceptor_.bind(endpoint);
      acceptor_.listen();
    } catch (const boost::system::system_error& failure) {
      const std::string message = "cannot listen on " +
                                  wire::Address{options.host, options.port}.authority() + ": " +
                                  failure.code().message();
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
    spawn(io_.get_executor(), check_connections());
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
  asio::ip::address address_of(const std::string& host) {
    Error not_numeric;
    asio::ip::address address = asio::ip::make_address(host, not_numeric);
    if (!not_numeric) return address;
    // What needs no tokens must be loopback whatever the resolver would say.
    if (is_loopback(host)) return asio::ip::address_v4::loopback();
    return Tcp::resolver(io_).resolve(host, "0").begin()->endpoint().address();
  }

  Task serve(std::shared_ptr<Connection> connection) {
    co_await connection->serve();
    patience_ends_ = Clock::now() + kLastClientPatience;
  }

  Task accept() {
    asio::steady_timer pause(io_);
    while (acceptor_.is_open()) {
      Error error;
      Tcp::endpoint peer;
      wire::Channel::Socket socket(io_.get_executor());
      co_await acceptor_.async_accept(socket, peer, into(error));
      if (!acceptor_.is_open()) break;
      if (error) {
        log(Level::kWarning, "cannot accept a connection: " + error.message());
        co_await wait(pause, 500ms);
      } else {
        fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
        socket.set_option(Tcp::no_delay(true), error);
        const asio::ip::address from = peer.address();
        const asio::ip::address_v6 mapped =
            from.is_v6() ? from.to_v6() : make_address_v6(asio::ip::v4_mapped, from.to_v4());
        auto connection =
            std::make_shared<Connection>(std::move(socket), mapped.to_bytes(), workers_);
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

  /// Apart from `keep_house`, which may wait for the disk.
  Task check_connections() {
    while (acceptor_.is_open()) {
      for (const auto& connection : open_connections()) connection->check(Clock::now());
      workers_.admission.tidy(Clock::now());
      co_await wait(next_check_, kTick);
    }
  }

  Task keep_house() {
    Service& service = workers_.service;
    patience_ends_ = Clock::now() + kFirstClientPatience;
    while (!stopping_) {
      co_await wait(tick_, kTick);
      co_await on(workers_.agents, [&] { service.ingest.age(Clock::now()); });
      if (end_with_last_client_ && open_connections().empty() && Clock::now() >= patience_ends_) {
        stopping_ = true;
      }
    }

    service.archive.lock().withdraw();
    service.history.cancel();
    service.digests.cancel();
    service.captures.cancel();
    acceptor_.close();
    next_check_.cancel();
    for (const auto& connection : open_connections()) connection->shut_down();
    const Clock::time_point deadline = Clock::now() + kShutdownPatience;
    while (!open_connections().empty() && Clock::now() < deadline) co_await wait(tick_, 5ms);
    for (const auto& connection : open_connections()) connection->cut();
  }

  asio::io_context io_{1};
  Workers workers_;
  Tcp::acceptor acceptor_{io_};
  asio::steady_timer tick_{io_};
  asio::steady_timer next_check_{io_};
  std::vector<std::weak_ptr<Connection>> connections_;
  const bool end_with_last_client_;
  Clock::time_point patience_ends_;
  bool stopping_ = false;
};

Network::Network(Service& service, const ServerOptions& options, wire::TlsContext tls)
    : listener_(std::make_unique<Listener>(service, options, std::move(tls))) {}
Network::~Network() = default;

std::uint16_t Network::port() const { return listener_->port; }
void Network::run() { listener_->run(); }
void Network::stop() { listener_->stop(); }

}  // namespace framescope::api
