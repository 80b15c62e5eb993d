// Checks the way to the server, and then gives each device a thread until it is told to end.
#include "cli/relay/relay.h"

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "cli/commands.h"
#include "cli/relay/device.h"
#include "cli/signals.h"
#include "cli/terminal.h"

namespace framescope::cli {
namespace {

constexpr std::size_t kMostDevices = 64;

std::vector<Address> parse_devices(const Words& words) {
  std::vector<Address> devices;
  for (const std::string& word : words) {
    const std::optional<Address> device = wire::parse_authority(word, wire::kDefaultDevicePort);
    if (!device || device->host.empty() || device->port == 0) {
      throw std::invalid_argument(
          "a device is HOST or HOST:PORT, with a port from 1 to 65535, not \"" + word + "\"");
    }
    if (std::ranges::find(devices, *device) == devices.end()) devices.push_back(*device);
  }
  return devices;
}

/// Throws for a wrong token or certificate. A server that is only down may yet come back.
void try_ingest(const Endpoint& server) {
  try {
    const Socket trial(server, wire::kIngestPath, std::chrono::seconds(10));
  } catch (const Unreachable& error) {
    tell(std::string(error.what()) + ". It will be tried again.");
  }
}

void announce_relay(const Shared& shared, const Address& server,
                    const std::vector<Address>& devices) {
  Words names;
  for (const Address& device : devices) names.push_back(device.authority());
  if (!shared.json) {
    return tell("relaying " + listed(names, ", ") + " to " + server.url() + ". Ctrl-C ends it.");
  }
  const boost::json::object document{{"server", server.url()},
                                     {"devices", boost::json::array(names.begin(), names.end())}};
  print(boost::json::serialize(document) + "\n");
}

[[noreturn]] void relay(const Shared& shared, const std::vector<Address>& devices) {
  Connection connection(shared.location);
  try_ingest(connection.endpoint());
  const Signals signals(Signals::kForCommand);
  announce_relay(shared, connection.endpoint().address, devices);

  std::mutex mutex;
  const std::function<Endpoint()> server = [&] {
    const std::lock_guard lock(mutex);
    return connection.endpoint();
  };
  for (const Address& device : devices) std::thread(relay_device, device, server).detach();
  while (!signals.take(std::chrono::milliseconds(500))) {
    try {
      const std::lock_guard lock(mutex);
      connection.follow();
    } catch (const std::runtime_error& error) {
      tell(error.what());
    }
  }
  // The threads hold nothing that the devices do not, and may be in a long wait.
  std::_Exit(0);
}

}  // namespace

Command relay_command() {
  return {.name = "relay",
          .help = "Connect to devices that listen, and forward them to the server",
          .usage = "DEVICE[:PORT]... [OPTIONS]",
          .least = 1,
          .most = kMostDevices,
          .run = [](const Shared& shared, const Words& devices) -> int {
            relay(shared, parse_devices(devices));
          },
          .footer =
              "The port is 7412 unless given. TLS and the token are added here, and the "
              "device needs neither."};
}

}  // namespace framescope::cli
