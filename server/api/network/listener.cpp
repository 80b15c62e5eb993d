// Accepts connections, looks in on them, and ends them when the server stops.
//
// One thread does all the sockets' I/O and nothing slow. Agents, queries, long work on captures and
// live viewers each have a pool of their own for the rest, so that none can hold up another.
#include <boost/asio/ip/v6_only.hpp>

#include "api/machine.h"
#include "api/network.h"
#include "api/network/connection.h"

namespace framescope::api::network {
namespace {

/// File descriptors for the archive, and all else that is not a connection.
constexpr std::size_t kOtherFiles = 256;
constexpr auto kTick = 250ms;
constexpr auto kShutdownPatience = 1s;
constexpr auto kFirstClientPatience = 10s;
constexpr auto kLastClientPatience = 2s;

/// Raises the process's limit on open files to fit the connections, or else lowers theirs.
Limits fitted_to_files(Limits limits) {
  constexpr std::size_t kSpare = kMaxTurnedAway + kOtherFiles;
  const std::uint64_t wanted = limits.connections + kSpare;
  const std::uint64_t files = raise_file_limit(wanted);
  if (files >= wanted) return limits;
  limits.connections = files - std::min<std::uint64_t>(kSpare, files / 2);
  log(Level::kInfo, "the limit on open files leaves room for only " +
                        std::to_string(limits.connections) + " connections");
  return limits;
}

}  // namespace

class Listener {
 public:
  Listener(Service& service, const ServerOptions& options, wire::TlsContext tls)
      : workers_{service,
                 std::move(tls),
                 {fitted_to_files(service.config.limits), service.config.proxy.addresses,
                  service.traffic}},
        acceptor_(bound_to({options.host, options.port})),
        end_with_last_client_(options.end_with_last_client) {
    port = acceptor_.local_endpoint().port();
  }

  void run() {
    spawn(io_.get_executor(), accept(acceptor_, nullptr));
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

  std::uint16_t listen_for_phones(const wire::Address& address, wire::TlsContext tls) {
    auto acceptor = std::make_shared<Tcp::acceptor>(bound_to(address));
    const std::uint16_t bound = acceptor->local_endpoint().port();
    asio::post(io_, [this, acceptor, tls = std::move(tls)] {
      if (!acceptor_.is_open()) return;
      phone_acceptor_ = acceptor;
      spawn(io_.get_executor(), accept_phones(acceptor, tls));
    });
    return bound;
  }

  void close_to_phones() {
    asio::post(io_, [this] {
      if (phone_acceptor_) phone_acceptor_->close();
      for (const auto& connection : open_connections()) {
        if (connection->at_phone_port()) connection->shut_down("the server was closed to phones");
      }
    });
  }

  std::uint16_t port = 0;

 private:
  Tcp::acceptor bound_to(const wire::Address& address) {
    Tcp::acceptor acceptor(io_);
    try {
      const Tcp::endpoint endpoint(address_of(address.host), address.port);
      acceptor.open(endpoint.protocol());
      wire::allow_quick_restart(wire::handle_of(acceptor));
      if (endpoint.address().is_v6()) acceptor.set_option(asio::ip::v6_only(false));
      acceptor.bind(endpoint);
      acceptor.listen();
    } catch (const boost::system::system_error& failure) {
      const std::string message =
          "cannot listen on " + address.authority() + ": " + failure.code().message();
      if (failure.code() == asio::error::address_in_use) throw AddressInUse(message);
      throw std::runtime_error(message);
    }
    // Programs that this process starts must not keep the port.
    wire::keep_from_children(wire::handle_of(acceptor));
    return acceptor;
  }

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

  Task accept_phones(std::shared_ptr<Tcp::acceptor> acceptor, wire::TlsContext tls) {
    co_await accept(*acceptor, tls);
  }

  Task accept(Tcp::acceptor& acceptor, wire::TlsContext phone_tls) {
    asio::steady_timer pause(io_);
    while (acceptor.is_open()) {
      Error error;
      Tcp::endpoint peer;
      wire::Channel::Socket socket(io_.get_executor());
      co_await acceptor.async_accept(socket, peer, into(error));
      if (!acceptor.is_open()) break;
      if (error) {
        log(Level::kWarning, "cannot accept a connection: " + error.message());
        co_await wait(pause, 500ms);
      } else {
        wire::keep_from_children(wire::handle_of(socket));
        socket.set_option(Tcp::no_delay(true), error);
        const asio::ip::address from = peer.address();
        const asio::ip::address_v6 mapped =
            from.is_v6() ? from.to_v6() : make_address_v6(asio::ip::v4_mapped, from.to_v4());
        auto connection =
            std::make_shared<Connection>(std::move(socket), mapped.to_bytes(), workers_, phone_tls);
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
    service.activities.cancel();
    service.digests.cancel();
    service.captures.cancel();
    acceptor_.close();
    if (phone_acceptor_) phone_acceptor_->close();
    next_check_.cancel();
    for (const auto& connection : open_connections()) connection->shut_down(kShuttingDown);
    const Clock::time_point deadline = Clock::now() + kShutdownPatience;
    while (!open_connections().empty() && Clock::now() < deadline) co_await wait(tick_, 5ms);
    for (const auto& connection : open_connections()) connection->cut();
  }

  asio::io_context io_{1};
  Workers workers_;
  Tcp::acceptor acceptor_;
  std::shared_ptr<Tcp::acceptor> phone_acceptor_;
  asio::steady_timer tick_{io_};
  asio::steady_timer next_check_{io_};
  std::vector<std::weak_ptr<Connection>> connections_;
  const bool end_with_last_client_;
  Clock::time_point patience_ends_;
  bool stopping_ = false;
};

}  // namespace framescope::api::network

namespace framescope::api {

Network::Network(Service& service, const ServerOptions& options, wire::TlsContext tls)
    : listener_(std::make_unique<network::Listener>(service, options, std::move(tls))) {}
Network::~Network() = default;

std::uint16_t Network::port() const { return listener_->port; }

std::uint16_t Network::listen_for_phones(const wire::Address& address, wire::TlsContext tls) {
  return listener_->listen_for_phones(address, std::move(tls));
}

void Network::close_to_phones() { listener_->close_to_phones(); }
void Network::run() { listener_->run(); }
void Network::stop() { listener_->stop(); }

}  // namespace framescope::api
