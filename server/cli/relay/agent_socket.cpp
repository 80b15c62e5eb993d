// Each call starts one of Beast's operations, and runs the connection's own io_context for a while.
#include "cli/relay/agent_socket.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>

#include "schema/channel.h"

namespace framescope::cli {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using boost::system::error_code;
using Tcp = asio::ip::tcp;

constexpr std::chrono::seconds kDialPatience{3};
constexpr std::chrono::seconds kWritePatience{30};
constexpr std::chrono::seconds kGoodbyePatience{1};
/// An agent is pinged after half of this.
constexpr std::chrono::seconds kSilencePatience{60};

/// The outcome of one operation, which may come long after its starter has given up.
class Pending {
 public:
  auto begin() {
    begun_ = true;
    outcome_.reset();
    return [this](error_code error, auto&&...) { outcome_ = error; };
  }
  [[nodiscard]] bool is_begun() const { return begun_; }

  /// Nothing if it takes longer than `wait`.
  std::optional<error_code> await(asio::io_context& io, Clock::duration wait) {
    const Clock::time_point deadline = Clock::now() + wait;
    io.restart();
    while (!outcome_ && io.run_one_until(deadline) > 0) {
    }
    begun_ = !outcome_;
    return outcome_;
  }

 private:
  bool begun_ = false;
  std::optional<error_code> outcome_;
};

[[noreturn]] void lose_agent(error_code error) {
  const bool ended = error == asio::error::eof || error == http::error::end_of_stream ||
                     error == websocket::error::closed || error == asio::error::connection_reset;
  if (ended) throw AgentLost("it closed the connection");
  if (error == websocket::error::message_too_big) throw AgentLost("it sent a message over 16 MiB");
  const bool foreign = error.category() == make_error_code(http::error::bad_method).category();
  throw AgentLost(foreign ? "what answers there is not a Framescope agent" : error.message());
}

}  // namespace

struct AgentSocket::Parts {
  wire::Channel::Socket& socket() { return stream.next_layer().next_layer(); }
  error_code finish(Pending& operation, Clock::duration patience) {
    return operation.await(io, patience).value_or(asio::error::timed_out);
  }

  // What operations point to outlives the io_context that holds them.
  Pending reading;
  Pending writing;
  boost::beast::flat_buffer buffer;
  http::request<http::empty_body> request;
  http::response<http::string_body> refusal;
  bool has_asked = false;
  asio::io_context io{1};
  websocket::stream<wire::Channel, false> stream{io};
};

AgentSocket::AgentSocket(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

AgentSocket::AgentSocket(const Address& device) {
  asio::io_context io{1};
  error_code error;
  const auto found = Tcp::resolver(io).resolve(device.host, std::to_string(device.port),
                                               Tcp::resolver::numeric_service, error);
  for (const Tcp::endpoint endpoint : found) {
    parts_ = std::make_unique<Parts>();
    const wire::OpenedSocket opened = wire::open_agent_socket(endpoint.protocol().family());
    error.assign(opened.error, boost::system::system_category());
    if (error) continue;
    parts_->socket().assign(endpoint.protocol(),
                            wire::Channel::Socket::native_handle_type(opened.handle));
    parts_->socket().async_connect(endpoint, parts_->writing.begin());
    error = parts_->finish(parts_->writing, kDialPatience);
    if (!error) return;
  }
  throw AgentLost(error.message());
}

AgentSocket::~AgentSocket() = default;

bool AgentSocket::has_asked(Clock::duration wait) {
  Parts& own = *parts_;
  if (own.has_asked) return true;
  if (!own.reading.is_begun()) {
    http::async_read(own.stream.next_layer(), own.buffer, own.request, own.reading.begin());
  }
  const std::optional<error_code> outcome = own.reading.await(own.io, wait);
  if (!outcome) return false;
  if (*outcome) lose_agent(*outcome);
  // Any web page could otherwise record with the user's token.
  if (!websocket::is_upgrade(own.request) || own.request.target() != wire::kIngestPath ||
      own.request.count(http::field::origin) > 0) {
    decline(403, "only a Framescope agent on a device may connect here");
    lose_agent(http::error::bad_target);
  }
  return own.has_asked = true;
}

void AgentSocket::accept() {
  Parts& own = *parts_;
  own.stream.set_option(websocket::stream_base::timeout{kWritePatience, kSilencePatience, true});
  own.stream.binary(true);
  own.stream.auto_fragment(false);
  own.stream.read_message_max(wire::kMaxMessageBytes);
  own.stream.async_accept(own.request, own.writing.begin());
  if (const error_code error = own.finish(own.writing, kWritePatience)) lose_agent(error);
}

void AgentSocket::decline(unsigned status, const std::string& reason) {
  Parts& own = *parts_;
  own.refusal.result(status);
  own.refusal.keep_alive(false);
  own.refusal.set(http::field::content_type, "application/json");
  own.refusal.body() = boost::json::serialize(boost::json::object{{"error", reason}});
  own.refusal.prepare_payload();
  http::async_write(own.stream.next_layer(), own.refusal, own.writing.begin());
  own.finish(own.writing, kGoodbyePatience);
}

std::optional<std::span<const std::uint8_t>> AgentSocket::receive(Clock::duration wait) {
  Parts& own = *parts_;
  if (!own.reading.is_begun()) {
    own.buffer.clear();
    own.stream.async_read(own.buffer, own.reading.begin());
  }
  const std::optional<error_code> outcome = own.reading.await(own.io, wait);
  if (!outcome) return {};
  if (*outcome) lose_agent(*outcome);
  return std::span(static_cast<const std::uint8_t*>(own.buffer.data().data()), own.buffer.size());
}

void AgentSocket::send(std::span<const std::uint8_t> message) {
  Parts& own = *parts_;
  own.stream.async_write(asio::buffer(message.data(), message.size()), own.writing.begin());
  if (const error_code error = own.finish(own.writing, kWritePatience)) lose_agent(error);
}

void AgentSocket::close() {
  parts_->stream.async_close(websocket::close_code::going_away, parts_->writing.begin());
  parts_->finish(parts_->writing, kGoodbyePatience);
}

struct AgentListener::Parts {
  Pending calling;
  asio::io_context io{1};
  Tcp::acceptor acceptor{io};
};

AgentListener::AgentListener(const Address& address) : parts_(std::make_unique<Parts>()) {
  const Tcp::endpoint endpoint(asio::ip::make_address(address.host), address.port);
  Tcp::acceptor& acceptor = parts_->acceptor;
  acceptor.open(endpoint.protocol());
  wire::keep_from_children(wire::handle_of(acceptor));
  wire::allow_quick_restart(wire::handle_of(acceptor));
  acceptor.bind(endpoint);
  acceptor.listen();
  acceptor.non_blocking(true);
}

AgentListener::~AgentListener() = default;

std::uint16_t AgentListener::port() const { return parts_->acceptor.local_endpoint().port(); }

std::unique_ptr<AgentSocket> AgentListener::accept(Clock::duration wait) {
  Parts& own = *parts_;
  // Asio hears only of changes, so callers that already wait are taken first.
  auto agent = std::make_unique<AgentSocket::Parts>();
  error_code error;
  own.acceptor.accept(agent->socket(), error);
  if (error == asio::error::would_block) {
    if (!own.calling.is_begun()) {
      own.acceptor.async_wait(Tcp::acceptor::wait_read, own.calling.begin());
    }
    if (own.calling.await(own.io, wait)) own.acceptor.accept(agent->socket(), error);
  }
  if (error == asio::error::would_block) return nullptr;
  if (error) throw std::runtime_error(error.message());
  wire::keep_from_children(wire::handle_of(agent->socket()));
  agent->socket().set_option(Tcp::no_delay(true), error);
  return std::make_unique<AgentSocket>(std::move(agent));
}

}  // namespace framescope::cli
