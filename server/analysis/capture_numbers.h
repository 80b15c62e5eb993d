// Reads the numbers that a capture's pictures and buffers store.
#pragma once

#include <cmath>
#include <cstring>
#include <limits>

#include "schema/checked_capture.h"

namespace framescope::analysis {

template <class T>
T load(const char* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

/// Whether one 32-bit word holds the whole vector.
inline bool is_packed(capture::Component component) {
  return component >= capture::Component::Unorm1010102;
}

/// A float with no sign, five bits of exponent and this many of fraction, as in a half.
inline double small_float(std::uint32_t bits, int fraction_bits) {
  const std::uint32_t fraction = bits & ((1U << fraction_bits) - 1);
  const int exponent = static_cast<int>(bits >> fraction_bits & 31);
  if (exponent == 31) return fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  if (exponent == 0) return std::ldexp(fraction, -14 - fraction_bits);
  return std::ldexp(fraction | 1U << fraction_bits, exponent - 15 - fraction_bits);
}

/// Component `index` of the vector at `address`, with norms as fractions.
inline double number_at(capture::Component component, const char* address, std::size_t index) {
  using capture::Component;
  const auto plain = [&](auto type) {
    return static_cast<double>(load<decltype(type)>(address + index * sizeof type));
  };
  const auto norm = [&](auto type) {
    return std::max(plain(type) / std::numeric_limits<decltype(type)>::max(), -1.0);
  };
  const auto field = [&](auto word) {
    const int width = index < 3 ? 10 : 2;
    const auto on_top = load<std::uint32_t>(address) << (32 - width - index * 10);
    return static_cast<double>(static_cast<decltype(word)>(on_top) >> (32 - width));
  };
  switch (component) {
    case Component::Unorm8:
      return norm(std::uint8_t{});
    case Component::Snorm8:
      return norm(std::int8_t{});
    case Component::Uint8:
      return plain(std::uint8_t{});
    case Component::Sint8:
      return plain(std::int8_t{});
    case Component::Unorm16:
      return norm(std::uint16_t{});
    case Component::Snorm16:
      return norm(std::int16_t{});
    case Component::Uint16:
      return plain(std::uint16_t{});
    case Component::Sint16:
      return plain(std::int16_t{});
    case Component::Uint32:
    case Component::Bool32:
      return plain(std::uint32_t{});
    case Component::Sint32:
      return plain(std::int32_t{});
    case Component::Unorm32:
      return norm(std::uint32_t{});
    case Component::Snorm32:
      return norm(std::int32_t{});
    case Component::Fixed32:
      return plain(std::int32_t{}) / 65536;
    case Component::Float32:
      return plain(float{});
    case Component::Float64:
      return plain(double{});
    case Component::Float16: {
      const auto half = load<std::uint16_t>(address + index * 2);
      return half >> 15 != 0 ? -small_float(half, 10) : small_float(half, 10);
    }
    case Component::Unorm1010102:
      return field(std::uint32_t{}) / (index < 3 ? 1023 : 3);
    case Component::Snorm1010102:
      return std::max(field(std::int32_t{}) / (index < 3 ? 511 : 1), -1.0);
    case Component::Uint1010102:
      return field(std::uint32_t{});
    case Component::Sint1010102:
      return field(std::int32_t{});
    case Component::Float111110:
      if (index == 3) return 1;
      return small_float(load<std::uint32_t>(address) >> (index * 11), index < 2 ? 6 : 5);
  }
  return 0;
}

}  // namespace framescope::analysis
