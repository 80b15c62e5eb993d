// Takes the program's port, and starts recordings on it within its budgets.
#include <framescope_port.h>

#include <charconv>
#include <cstring>

#include "core/running_recording.h"
#include "port/budget.h"
#include "port/given_port.h"
#include "port/memory_plan.h"
#include "transport/stream_link.h"

namespace framescope::port {
namespace {

Budget recording_budget;
Budget capture_budget;
/// From a recording's start until it is freed, since the port has only one stream.
std::atomic<bool> in_use = false;

const char* fault_in(const framescope_port& port) {
  const framescope_byte_stream& stream = port.stream;
  if (port.clock_ns == nullptr) return "the port has no clock_ns";
  if (port.allocator.allocate == nullptr || port.allocator.release == nullptr) {
    return "the port's allocator needs both allocate and release";
  }
  if (stream.open == nullptr || stream.send == nullptr || stream.receive == nullptr ||
      stream.close == nullptr) {
    return "the port's stream needs open, send, receive and close";
  }
  if (port.thread_start != nullptr && (port.thread_join == nullptr || port.sleep_ns == nullptr)) {
    return "a port with thread_start needs thread_join and sleep_ns";
  }
  if (port.memory_bytes < FRAMESCOPE_PORT_LEAST_BYTES) {
    return "the port's memory_bytes must be at least 4 MiB";
  }
  if (port.capture_bytes != 0 && port.capture_bytes < FRAMESCOPE_PORT_LEAST_BYTES) {
    return "the port's capture_bytes must be 0 or at least 4 MiB";
  }
  return nullptr;
}

void tell_of_refusal(std::size_t lacking) {
  std::array<char, 24> digits{};
  std::to_chars(digits.data(), &digits.back(), (lacking + 1023) / 1024);
  core::platform::tell({"the port's memory_bytes is at least ", digits.data(),
                        " KiB short. Raise it, or lower buffer_bytes or spool_bytes."});
}

class PortedRecording final : public core::RunningRecording {
 public:
  PortedRecording(const core::Settings& settings, core::Link& link)
      : RunningRecording(settings, link, given.thread_start != nullptr),
        threads_(registry().names),
        // Taken later, it could find the budget spent by the very capture that needs it.
        prepared_(RunningRecording::ready() &&
                  (given.capture_bytes == 0 || prepare_for_captures())) {
    set_thread_reporter(&threads_);
    if (!prepared_) return;
    registry().set_property("scheduler", "none");
    registry().set_property("scheduler_reason", "A port does not say when threads ran.");
  }

  bool ready() const { return prepared_; }
  void free() override {
    core::destroy(allocator(), this);
    in_use = false;
  }

 private:
  ThreadNames threads_;
  bool prepared_;
};

std::optional<core::Settings> settings_for(const framescope_options* options) {
  auto settings = core::read_settings(options, sizes_for(given.memory_bytes));
  if (!settings) return settings;
  recording_budget.reset(given.allocator, given.memory_bytes, 0);
  recording_budget.on_refusal(tell_of_refusal);
  // So that a capture which its data has filled can still be described.
  capture_budget.reset(given.allocator, given.capture_bytes, given.capture_bytes / 16);

  framescope_options& chosen = settings->options;
  const std::uint64_t most = capture_budget_for(given.capture_bytes);
  chosen.capture_bytes =
      settings->capture_bytes_given ? std::min(chosen.capture_bytes, most) : most;
  chosen.allocator = recording_budget.allocator();
  if (chosen.app == nullptr) chosen.app = "unnamed";
  settings->capacities = capacities_for(given.memory_bytes);
  settings->capture_allocator = capture_budget.allocator();
  return settings;
}

framescope_recording* start(const framescope_options* options) {
  const std::optional<core::Settings> settings = settings_for(options);
  if (!settings) return nullptr;
  core::Link* link =
      transport::open_stream_link({given.stream, given.sleep_ns, given.user}, settings->options);
  if (link == nullptr) return nullptr;
  return core::RunningRecording::start<PortedRecording>(*settings, *link);
}

}  // namespace
}  // namespace framescope::port

const char* framescope_port_set(const framescope_port* port) {
  if (port == nullptr || port->struct_size == 0) {
    return "the port's struct_size must be sizeof(framescope_port)";
  }
  if (framescope::port::in_use) return "a recording still uses the last port";
  // A program built against an older header has a shorter struct.
  framescope_port whole{};
  std::memcpy(&whole, port, std::min(port->struct_size, sizeof whole));
  const char* fault = framescope::port::fault_in(whole);
  if (fault == nullptr) framescope::port::given = whole;
  return fault;
}

framescope_recording* framescope_start(const framescope_options* options) {
  namespace port = framescope::port;
  if (port::given.clock_ns == nullptr) return nullptr;
  if (port::in_use.exchange(true)) {
    framescope::core::platform::tell(
        {"a port runs one recording at a time. Stop the other first."});
    return nullptr;
  }
  framescope_recording* recording = port::start(options);
  if (recording == nullptr) port::in_use = false;
  return recording;
}

void framescope_pump(framescope_recording* recording) {
  if (recording == nullptr) return;
  static_cast<framescope::core::RunningRecording*>(recording)->pump_for_program();
}
