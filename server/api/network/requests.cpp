// A connection's HTTP requests: who sent each, its body, and its answer.
#include <sstream>

#include "api/dashboard.h"
#include "api/network/connection.h"
#include "storage/capture_file.h"

namespace framescope::api::network {
namespace {

constexpr std::size_t kMaxBodyBytes = 1U << 20;
constexpr std::size_t kMaxStrangerBodyBytes = 16U << 10;
constexpr std::size_t kPieceBytes = 256U << 10;
constexpr std::size_t kMaxUploads = 16;
constexpr auto kBadTokenDelay = 1s;

/// `tags` is If-None-Match. A proxy that compresses makes a tag weak, which is as good.
void leave_out_if_known(Response& response, std::string_view tags) {
  for (const auto& header : response.headers) {
    if (header.first != "ETag" || tags.find(header.second) == std::string_view::npos) continue;
    response.status = 304;
    response.body.clear();
  }
}

}  // namespace

Task Connection::serve_request() {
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

Task Connection::carry_out(Parser& parser, Response& response, bool& claim_failed) {
  const Message& message = parser.get();
  admit(message);
  Request request = parse_request(message.method_string(), message.target());
  remove_prefix(request, workers_.service.config.prefix);
  if (websocket::is_upgrade(message) && socket_at(request) == Socket::kIngest && parser.is_done()) {
    if (const auto offer = page_offer(message[http::field::sec_websocket_protocol])) {
      co_await serve_page(message, request, *offer);
      co_return;
    }
  }
  claim_failed = true;
  caller_ =
      is_agent_file(request) ? Caller() : workers_.service.access.identify(credentials_of(message));
  claim_failed = false;
  request.caller = caller_;
  request.base_url = base_url_;
  request.at_phone_port = at_phone_port();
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
  leave_out_if_known(response, message[http::field::if_none_match]);
  // Signing in is the one route that answers so.
  claim_failed = true;
}

Credentials Connection::credentials_of(const Message& message) const {
  return {[&message](std::string_view name) { return only_header(message, name); }, from_proxy_,
          at_phone_port()};
}

std::optional<std::string> Connection::only_header(const Message& message, std::string_view name) {
  const std::size_t count = message.count(name);
  if (count > 1) throw HttpError(400, "the request has two " + std::string(name) + " headers");
  return count == 0 ? std::nullopt : std::optional<std::string>(message[name]);
}

void Connection::admit(const Message& message) {
  Arrival arrival{message[http::field::host], message[http::field::origin],
                  ws_.next_layer().carrier().is_secure(), from_proxy_, at_phone_port()};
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

Task Connection::slow_down(Response& response) {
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

Task Connection::work_out(const Request& request, Response& response) {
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

Task Connection::read_body(Parser& parser, std::uint64_t limit, storage::TemporaryFile* file,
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

Task Connection::serve_upload(Parser& parser, Request& request, Response& response) {
  if (workers_.uploads >= kMaxUploads) {
    throw HttpError(429, std::to_string(kMaxUploads) + " capture files are being imported already");
  }
  ++workers_.uploads;
  std::unique_ptr<storage::TemporaryFile> file;
  std::exception_ptr failure;
  try {
    co_await on(workers_.queries,
                [&] { file = std::make_unique<storage::TemporaryFile>(workers_.service.archive); });
    co_await read_body(parser, storage::kMaxCaptureFileBytes, file.get(), request.body);
    request.upload = file->path().string();
    co_await work_out(request, response);
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  // Removing a large file takes a while.
  co_await on(workers_.queries, [&] { file = nullptr; });
  --workers_.uploads;
  if (failure) std::rethrow_exception(failure);
}

Task Connection::linger() {
  Error error;
  ws_.next_layer().finish();
  socket().shutdown(Tcp::socket::shutdown_send, error);
  allow(kLinger);
  std::string ignored(kReadBytes, '\0');
  while (!error) co_await ws_.next_layer().async_read_some(asio::buffer(ignored), into(error));
}

Task Connection::write(std::string_view bytes) {
  for (Error error; !bytes.empty() && socket().is_open();) {
    allow(kHttpPatience);
    bytes.remove_prefix(co_await ws_.next_layer().async_write_some(
        asio::buffer(bytes.data(), bytes.size()), into(error)));
    deadline_ = kNoDeadline;
    if (error || (watched_ && revoked_)) cut();
  }
}

std::string Connection::head_of(const Response& response, bool keep_alive) const {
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
  message.set("X-Content-Type-Options", "nosniff");
  message.set("Referrer-Policy", "no-referrer");
  message.set("Cross-Origin-Resource-Policy", "same-origin");
  message.set("Content-Security-Policy", content_security_policy(base_url_));
  for (const auto& header : response.headers) message.set(header.first, header.second);
  message.keep_alive(keep_alive);
  if (response.status != 304) message.content_length(response.body.size() + response.rest_bytes);
  std::ostringstream text;
  text << message.base();
  return text.str();
}

Task Connection::respond(const Message& request, Response& response) {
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

}  // namespace framescope::api::network
