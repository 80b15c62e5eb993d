// How a connection begins and ends, whatever it carries.
#include "api/network/connection.h"

namespace framescope::api::network {

Response refusal_of(const TryLater& error) {
  Response response = error_response(error.status, error.what());
  response.headers.emplace_back("Retry-After", std::to_string(error.seconds));
  return response;
}

Connection::Connection(wire::Channel::Socket socket, const Ip& peer, Workers& workers,
                       wire::TlsContext phone_tls)
    : executor_(socket.get_executor()),
      ws_(std::move(socket)),
      workers_(workers),
      traffic_(workers.service.traffic),
      peer_(peer),
      client_(peer),
      phone_tls_(std::move(phone_tls)),
      from_proxy_(!phone_tls_ && workers.admission.is_proxy(peer)),
      wake_(executor_) {}

Task Connection::serve() {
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
  if (workers_.tls || phone_tls_) co_await expect_tls();
  while (!closing_ && role_ == Socket::kNone) co_await serve_request();
  if (role_ == Socket::kNone) ws_.next_layer().finish();
  if (const std::string failure = ws_.next_layer().carrier().failure(); !failure.empty()) {
    traffic_.count(Refusal::kTls);
    log(Level::kDebug, text_of(peer_) + ": " + failure);
  }
}

Task Connection::expect_tls() {
  constexpr char kHandshakeRecord = 0x16;
  Error error;
  allow(kHttpPatience);
  co_await socket().async_wait(Tcp::socket::wait_read, into(error));
  char first = kHandshakeRecord;
  socket().non_blocking(true, error);
  socket().receive(asio::buffer(&first, 1), Tcp::socket::message_peek, error);
  if (first == kHandshakeRecord) {
    ws_.next_layer().carrier().secure_as_server(phone_tls_ ? phone_tls_ : workers_.tls);
  } else if (!phone_tls_) {
    traffic_.count(Refusal::kTls);
    only_answer_ = error_response(400, "this port speaks TLS: use https:// in place of http://");
    // So a web page can tell a certificate that it does not trust from no server at all.
    only_answer_->headers.emplace_back("Cross-Origin-Resource-Policy", "cross-origin");
  }
}

void Connection::allow(Clock::duration patience) {
  deadline_ = Clock::now() + (only_answer_ ? Clock::duration(kLinger) : patience);
}

void Connection::check(Clock::time_point now) {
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

void Connection::shut_down(const char* reason) {
  if (role_ == Socket::kIngest) refuse_now(reason, true);
  close(websocket::close_code::going_away, reason);
  if (role_ == Socket::kNone) cut();
  deadline_ = Clock::now() + kClosePatience;
}

void Connection::close(websocket::close_code code, std::string reason) {
  if (closing_) return;
  // A close frame holds this much, and it must be UTF-8 wherever it is cut.
  reason.resize(std::min<std::size_t>(reason.size(), 123));
  std::replace_if(
      reason.begin(), reason.end(), [](unsigned char byte) { return byte > 0x7E; }, '?');
  closing_.emplace(code, reason);
  wake_.cancel();
}

void Connection::cut() {
  Error ignored;
  socket().close(ignored);
}

}  // namespace framescope::api::network
