// The parts of the conformance program, and what they share.
#pragma once

#include <framescope_port.h>

#include <array>
#include <cstdint>
#include <cstdio>

namespace framescope::conformance {

inline constexpr std::int64_t kMillisecond = 1'000'000;
inline constexpr std::int64_t kSecond = 1000 * kMillisecond;
inline constexpr double kMebibyte = 1U << 20;

struct Outcome {
  enum Verdict { kOk, kFailed, kSkipped };

  Verdict verdict;
  std::array<char, 768> text;
};

/// Its text is made as by printf.
template <class... Values>
Outcome outcome(Outcome::Verdict verdict, const char* format, Values... values) {
  Outcome made{verdict, {}};
  if constexpr (sizeof...(values) == 0) {
    std::snprintf(made.text.data(), made.text.size(), "%s", format);
  } else {
    std::snprintf(made.text.data(), made.text.size(), format, values...);
  }
  return made;
}

template <class... Values>
Outcome ok(const char* format, Values... values) {
  return outcome(Outcome::kOk, format, values...);
}
template <class... Values>
Outcome failed(const char* format, Values... values) {
  return outcome(Outcome::kFailed, format, values...);
}

inline std::int64_t now(const framescope_port& port) { return port.clock_ns(port.user); }

/// Spins on a port that cannot sleep.
inline void rest(const framescope_port& port, std::int64_t ns) {
  if (port.sleep_ns != nullptr) return port.sleep_ns(port.user, ns);
  for (const std::int64_t end = now(port) + ns; now(port) < end;) {
  }
}

inline double milliseconds(std::int64_t ns) { return static_cast<double>(ns) / kMillisecond; }
inline double mebibytes(std::size_t bytes) { return static_cast<double>(bytes) / kMebibyte; }

Outcome check_clock(const framescope_port& port);
Outcome check_allocator(const framescope_port& port);
Outcome check_thread(const framescope_port& port);
Outcome check_stream(const framescope_port& port, const framescope_options& options);
Outcome check_budget(const framescope_port& port);

struct Delivery {
  Outcome recording;
  Outcome capture;
};
Delivery check_delivery(const framescope_port& port, const framescope_options& options);

}  // namespace framescope::conformance
