// Runs the checks in the order in which they need each other, and writes a line for each.
#include "port/conformance/conformance.h"

#include <algorithm>
#include <cstring>

#include "port/conformance/checks.h"
#include "port/conformance/scene.h"

namespace framescope::conformance {
namespace {

class Report {
 public:
  explicit Report(const framescope_port& port) : port_(port) {}

  void say(const char* line) const {
    if (port_.log != nullptr) port_.log(port_.user, line);
  }

  /// Returns whether what needs this part can be checked.
  bool add(const char* part, const Outcome& result) {
    constexpr std::array<const char*, 3> kWords = {"ok", "FAILED", "skipped"};
    std::array<char, 800> line{};
    std::snprintf(line.data(), line.size(), "%-10s %-8s %s", part, kWords[result.verdict],
                  result.text.data());
    say(line.data());
    if (result.verdict == Outcome::kFailed) ++failures_;
    return result.verdict != Outcome::kFailed;
  }

  template <class Check>
  bool add_if(bool possible, const char* part, Check check) {
    return add(part, possible ? check() : blocked()) && possible;
  }

  static Outcome blocked() { return outcome(Outcome::kSkipped, "it needs a part that failed."); }
  int failures() const { return failures_; }

 private:
  const framescope_port& port_;
  int failures_ = 0;
};

framescope_options completed(const framescope_options* given) {
  framescope_options options{};
  if (given != nullptr) std::memcpy(&options, given, std::min(given->struct_size, sizeof options));
  options.struct_size = sizeof options;
  if (options.server == nullptr) options.server = "http://127.0.0.1:7411";
  if (options.app == nullptr) options.app = "conformance";
  return options;
}

int check_all(const framescope_port& port, const framescope_options& options) {
  Report report(port);
  if (const char* fault = framescope_port_set(&port)) {
    report.add("port", failed("%s.", fault));
    return report.failures();
  }
  report.say(
      "Checking clock, allocator, thread, budget, stream, recording and capture. If the lines "
      "stop, the next is stuck.");
  const bool clock = report.add("clock", check_clock(port));
  const bool memory = report.add("allocator", check_allocator(port));
  const bool thread = report.add_if(clock, "thread", [&] { return check_thread(port); });
  const bool budget = report.add_if(clock && memory, "budget", [&] { return check_budget(port); });
  framescope_port_set(&port);
  const bool stream =
      report.add_if(clock && memory, "stream", [&] { return check_stream(port, options); });
  const Delivery delivery = thread && budget && stream
                                ? check_delivery(port, options)
                                : Delivery{Report::blocked(), Report::blocked()};
  framescope_port_set(&port);
  report.add("recording", delivery.recording);
  report.add("capture", delivery.capture);
  report.say(report.failures() == 0 ? "The port works." : "The port does not work yet.");
  return report.failures();
}

}  // namespace
}  // namespace framescope::conformance

int framescope_conformance(const framescope_port* port, const framescope_options* options) {
  if (port == nullptr) return 1;
  return framescope::conformance::check_all(*port, framescope::conformance::completed(options));
}

int framescope_conformance_play(const framescope_port* port, const framescope_options* options,
                                uint32_t seconds) {
  namespace conformance = framescope::conformance;
  if (const char* fault = framescope_port_set(port)) {
    if (port != nullptr) conformance::Report(*port).say(fault);
    return 0;
  }
  const framescope_options whole = conformance::completed(options);
  framescope_recording* recording = framescope_start(&whole);
  if (recording == nullptr) return 0;
  conformance::Scene scene(*port, recording);
  while (framescope_now(recording) < seconds * conformance::kSecond) scene.play_frame();
  return framescope_stop(recording, 10'000);
}
