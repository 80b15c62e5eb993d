// Numbers and strings for the JSON writer.
#include "api/json.h"

#include <cmath>

namespace framescope::api {
namespace {

/// The length of the well-formed UTF-8 sequence that starts `text`, or 0 (RFC 3629, section 4).
std::size_t sequence_length(std::string_view text) {
  const auto byte = [&](std::size_t index) {
    return index < text.size() ? static_cast<unsigned char>(text[index]) : 0;
  };
  const int lead = byte(0);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const int low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const int high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (byte(1) < low || byte(1) > high) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  for (std::size_t index = 2; index < length; ++index) {
    if ((byte(index) & 0xC0) != 0x80) return 0;
  }
  return length;
}

}  // namespace

void Json::value(double number) {
  if (!std::isfinite(number)) return value(std::nullopt);
  const bool plain = std::abs(number) < 1e17 && std::abs(number) >= 1e-6;
  const auto format = plain ? std::chars_format::fixed : std::chars_format::general;
  char digits[48];
  raw({digits, std::to_chars(digits, digits + sizeof digits, number, format).ptr});
}

void Json::value(analysis::Nanoseconds time) {
  const std::int64_t steps = (std::abs(time.count()) + 50) / 100;
  raw(time.count() < 0 && steps != 0 ? "-" : "");
  first_ = true;
  value(steps / 10000);
  std::int64_t rest = steps % 10000;
  if (rest != 0) text_ += '.';
  for (std::int64_t place = 1000; rest != 0; rest %= place, place /= 10) {
    text_ += static_cast<char>('0' + rest / place);
  }
}

void Json::value(std::string_view text) {
  raw("\"");
  while (!text.empty()) {
    const std::size_t length = sequence_length(text);
    const auto lead = static_cast<unsigned char>(text[0]);
    const auto last = static_cast<unsigned char>(text[length == 0 ? 0 : length - 1]);
    if (length == 0) {
      text_ += "\uFFFD";
    } else if (lead < 0x20 || lead == 0x7F || (lead == 0xC2 && last < 0xA0)) {
      constexpr const char* kHex = "0123456789abcdef";
      text_ += {'\\', 'u', '0', '0', kHex[last >> 4], kHex[last & 15]};
    } else {
      if (lead == '"' || lead == '\\') text_ += '\\';
      text_ += text.substr(0, length);
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  text_ += '"';
}

std::optional<double> rounded(std::optional<double> number) {
  if (!number || std::abs(*number) > 1e11) return number;
  return std::round(*number * 1e4) / 1e4;
}

std::string quote(std::string_view text) {
  Json json;
  json.value(text);
  return json.take();
}

}  // namespace framescope::api
