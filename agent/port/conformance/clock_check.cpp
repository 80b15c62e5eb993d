// A clock can be judged only against itself and the port's sleep. A busy machine makes a sleep
// longer and never shorter, so the shortest of several is the one to believe.
#include <algorithm>

#include "port/conformance/checks.h"

namespace framescope::conformance {
namespace {

constexpr int kReadings = 200'000;
/// Enough to see a clock move that ticks every 20 ms.
constexpr int kMostReadings = 50'000'000;
constexpr std::int64_t kCoarsestStep = 100'000;
/// The first days of 2020 and of 2200.
constexpr std::int64_t kEarliestDate = 1'577'836'800 * kSecond;
constexpr std::int64_t kLatestDate = 7'258'118'400 * kSecond;

std::int64_t shortest_sleep(const framescope_port& port, std::int64_t asked, int tries) {
  std::int64_t shortest = INT64_MAX;
  while (tries-- > 0) {
    const std::int64_t before = now(port);
    port.sleep_ns(port.user, asked);
    shortest = std::min(shortest, now(port) - before);
  }
  return shortest;
}

}  // namespace

Outcome check_clock(const framescope_port& port) {
  std::int64_t step = INT64_MAX;
  std::int64_t last = now(port);
  for (int reading = 0; reading < (step == INT64_MAX ? kMostReadings : kReadings); ++reading) {
    const std::int64_t next = now(port);
    if (next < last) {
      return failed("clock_ns went back by %.6f ms. It must not wrap, or follow the time of day.",
                    milliseconds(last - next));
    }
    if (next > last) step = std::min(step, next - last);
    last = next;
  }
  if (step == INT64_MAX) return failed("clock_ns does not move.");
  if (step > kCoarsestStep) {
    return failed(
        "clock_ns moves in steps of %.3f ms, too coarse to time a pass. Use the CPU's tick "
        "counter.",
        milliseconds(step));
  }
  if (port.unix_ns != nullptr) {
    const std::int64_t date = port.unix_ns(port.user);
    if (date < kEarliestDate || date > kLatestDate) {
      return failed(
          "unix_ns gives %lld, which is no recent date in nanoseconds. Leave it null if the device "
          "does not know the date.",
          static_cast<long long>(date));
    }
  }
  if (port.sleep_ns == nullptr) {
    return ok("steps of %lld ns. Its unit is not checked, since the port has no sleep_ns.",
              static_cast<long long>(step));
  }

  std::int64_t asked = 20 * kMillisecond;
  std::int64_t slept = shortest_sleep(port, asked, 5);
  // A coarse or busy scheduler adds less, in proportion, to a longer sleep.
  if (slept > asked * 5 / 4) slept = shortest_sleep(port, asked = 400 * kMillisecond, 3);
  if (slept < asked * 9 / 10 || slept > asked * 5 / 4) {
    return failed(
        "clock_ns measured a sleep of %.0f ms as %.3f ms. Both it and sleep_ns must count "
        "nanoseconds.",
        milliseconds(asked), milliseconds(slept));
  }
  return ok("steps of %lld ns; a sleep of %.0f ms measured %.1f ms.", static_cast<long long>(step),
            milliseconds(asked), milliseconds(slept));
}

}  // namespace framescope::conformance
