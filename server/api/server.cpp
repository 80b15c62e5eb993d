// Puts the service and the network together, and takes them apart in order.
#include "api/server.h"

#include "api/log.h"
#include "api/network.h"
#include "api/request.h"
#include "api/service.h"

namespace framescope::api {

class Server::Parts {
 public:
  std::string url;
  std::filesystem::path data;
  /// Guards `network` against `stop`.
  std::mutex mutex;
  std::optional<Service> service;
  std::optional<Network> network;
};

Server::Server(const ServerOptions& options) : parts_(std::make_unique<Parts>()) {
  ServerOptions checked = options;
  if (checked.host.find(':') != std::string::npos && !checked.host.starts_with('[')) {
    checked.host = "[" + checked.host + "]";
  }
  if (!is_loopback(checked.host)) {
    throw std::invalid_argument("cannot listen on " + quote(options.host) +
                                ": the server has no authentication, so it listens only on "
                                "loopback, such as 127.0.0.1");
  }
  try {
    parts_->service.emplace(options.data, options.config);
  } catch (const storage::Locked& error) {
    throw ArchiveHeld(error.what());
  }
  parts_->network.emplace(*parts_->service, checked);
  parts_->data = options.data;
  parts_->url = "http://" + checked.host + ":" + std::to_string(parts_->network->port());
  parts_->service->archive.lock().advertise(parts_->url);
}

Server::~Server() = default;

std::string Server::url() const { return parts_->url; }

void Server::run() {
  log(Level::kInfo, "serving " + quote(parts_->data.string()) + " at " + parts_->url);
  parts_->network->run();
  {
    const std::lock_guard lock(parts_->mutex);
    parts_->network.reset();
  }
  parts_->service.reset();
  log(Level::kInfo, "stopped");
}

void Server::stop() {
  const std::lock_guard lock(parts_->mutex);
  if (parts_->network) parts_->network->stop();
}

std::optional<std::string> find_server(const std::filesystem::path& data) {
  return storage::advertised_address(data);
}

}  // namespace framescope::api
