// Reads the FRAMESCOPE_* settings. Numbers are read the same in every locale.
#include "core/settings.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "core/names.h"
#include "core/platform.h"

namespace framescope::core {
namespace {

constexpr std::size_t kLeastBytes = 64U << 10;
constexpr std::size_t kMostBytes = 1U << 30;

bool complain(const char* name, std::string_view value, const char* wanted) {
  platform::tell({name, value.empty() ? "" : "=", value, " is wrong: it must be ", wanted,
                  ". Nothing is recorded."});
  return false;
}

/// For a setting that may be absent.
bool complain(const char* name, const char* value, const char* wanted) {
  return complain(name, bounded_text(value), wanted);
}

/// Leaves a number that is already set, or has no setting, as it is.
template <class Number>
bool read_number(const char* name, Number& number, const char* wanted) {
  const char* text = platform::setting(name);
  if (number != 0 || text == nullptr) return true;
  const char* end = text + std::strlen(text);
  const auto parsed = std::from_chars(text, end, number);
  if (parsed.ec == std::errc() && parsed.ptr == end && number > 0) return true;
  return complain(name, text, wanted);
}

bool read_size(const char* name, const char* field, std::size_t& size, std::size_t usual) {
  constexpr const char* kWanted = "a number of bytes from 65536 to 1073741824";
  const bool given = size != 0;
  if (!read_number(name, size, kWanted)) return false;
  if (size == 0) size = usual;
  if (size < kLeastBytes || size > kMostBytes) {
    return given ? complain(field, "", kWanted) : complain(name, platform::setting(name), kWanted);
  }
  size -= size % 128;
  return true;
}

bool read_detail(framescope_detail& detail) {
  constexpr const char* kName = "FRAMESCOPE_DETAIL";
  if (detail != FRAMESCOPE_DETAIL_DEFAULT) return true;
  const char* text = platform::setting(kName);
  const std::string_view word = text != nullptr ? text : "always";
  detail = word == "watched" ? FRAMESCOPE_DETAIL_WATCHED : FRAMESCOPE_DETAIL_ALWAYS;
  return word == "watched" || word == "always" || complain(kName, word, "always or watched");
}

bool read_threads(framescope_threads& threads) {
  constexpr const char* kName = "FRAMESCOPE_THREADS";
  constexpr std::array<std::string_view, 4> kWords = {"auto", "switches", "counters", "off"};
  if (threads != FRAMESCOPE_THREADS_DEFAULT) return true;
  const char* text = platform::setting(kName);
  const auto word = std::find(kWords.begin(), kWords.end(), text != nullptr ? text : "auto");
  if (word == kWords.end()) return complain(kName, text, "auto, switches, counters or off");
  threads = static_cast<framescope_threads>(FRAMESCOPE_THREADS_AUTO + (word - kWords.begin()));
  return true;
}

bool read_sample_rate(std::uint32_t& hz) {
  constexpr const char* kName = "FRAMESCOPE_SAMPLE_HZ";
  constexpr const char* kWanted = "a whole number from 10 to 5000";
  const bool given = hz != 0;
  if (!read_number(kName, hz, kWanted)) return false;
  if (hz == 0 || (hz >= 10 && hz <= 5000)) return true;
  return given ? complain("sample_hz", "", kWanted)
               : complain(kName, platform::setting(kName), kWanted);
}

// Not every standard library has from_chars for a double.
bool read_render_scale(double& scale) {
  constexpr const char* kName = "FRAMESCOPE_RENDER_SCALE";
  const char* text = platform::setting(kName);
  if (text == nullptr) return true;
  const char* at = text;
  double divisor = 1;
  for (bool in_fraction = false; (*at >= '0' && *at <= '9') || (*at == '.' && !in_fraction); ++at) {
    if (in_fraction) divisor *= 10;
    if (*at != '.') scale = scale * 10 + (*at - '0');
    in_fraction |= *at == '.';
  }
  if (*at == 'e' || *at == 'E') {
    const char* digits = at + (at[1] == '-' || at[1] == '+' ? 2 : 1);
    std::uint8_t exponent = 0;
    const auto read = std::from_chars(digits, digits + std::strlen(digits), exponent);
    for (; exponent > 0; --exponent) (at[1] == '-' ? divisor : scale) *= 10;
    if (read.ec == std::errc()) at = read.ptr;
  }
  scale /= divisor;
  return (*at == '\0' && scale > 0) || complain(kName, text, "a number such as 0.75");
}

bool read_capture_bytes(std::uint64_t& bytes) {
  constexpr const char* kName = "FRAMESCOPE_CAPTURE_BYTES";
  constexpr const char* kWanted = "a number of bytes from 1048576 to 4294967296";
  const bool given = bytes != 0;
  if (!read_number(kName, bytes, kWanted)) return false;
  if (bytes == 0)
    bytes = std::min(platform::memory_bytes() / 4 >> 20 << 20, wire::kMaxCaptureBytes);
  if (bytes >= wire::kLeastCaptureBytes && bytes <= wire::kMaxCaptureBytes) return true;
  return given ? complain("capture_bytes", "", kWanted)
               : complain(kName, bounded_text(platform::setting(kName)), kWanted);
}

bool read_capture_frames(std::span<std::uint64_t> frames) {
  constexpr const char* kName = "FRAMESCOPE_CAPTURE_FRAMES";
  constexpr std::string_view kBetween = ", ";
  const char* text = platform::setting(kName);
  std::string_view rest = text != nullptr ? text : "";
  for (std::size_t count = 0;;) {
    rest.remove_prefix(std::min(rest.find_first_not_of(kBetween), rest.size()));
    if (rest.empty()) return true;
    std::uint64_t frame = 0;
    rest.remove_prefix(std::from_chars(rest.data(), rest.data() + rest.size(), frame).ptr -
                       rest.data());
    const bool repeated = std::count(frames.begin(), frames.end(), frame) > 0;
    if (frame == 0 || (!repeated && count == frames.size())) {
      return complain(kName, text, "up to 64 frame numbers from 1, such as 5,10");
    }
    if (!repeated) frames[count++] = frame;
  }
}

bool complete(framescope_allocator& allocator) {
  if ((allocator.allocate == nullptr) != (allocator.release == nullptr)) {
    return complain("allocator", "", "given both its functions, or neither");
  }
  if (allocator.allocate == nullptr) {
    allocator.allocate = [](void*, std::size_t bytes) { return std::malloc(bytes); };
    allocator.release = [](void*, void* memory, std::size_t) { std::free(memory); };
  }
  return true;
}

}  // namespace

std::optional<Settings> read_settings(const framescope_options* given, UsualSizes usual) {
  Settings settings;
  framescope_options& options = settings.options;
  if (given != nullptr) {
    // A program built against an older header has a shorter struct.
    if (given->struct_size == 0) {
      complain("struct_size", "", "sizeof(framescope_options)");
      return std::nullopt;
    }
    std::memcpy(&options, given, std::min(given->struct_size, sizeof options));
  }
  const auto fill = [](const char*& field, const char* name) {
    if (field == nullptr || *field == '\0') field = platform::setting(name);
  };
  fill(options.server, "FRAMESCOPE_SERVER");
  fill(options.app, "FRAMESCOPE_APP");
  fill(options.build, "FRAMESCOPE_BUILD");
  fill(options.branch, "FRAMESCOPE_BRANCH");
  fill(options.scenario, "FRAMESCOPE_SCENARIO");
  fill(options.device, "FRAMESCOPE_DEVICE");
  fill(options.token, "FRAMESCOPE_TOKEN");
  fill(options.fingerprint, "FRAMESCOPE_FINGERPRINT");
  fill(options.ca_file, "FRAMESCOPE_CA_FILE");
  fill(options.commit, "FRAMESCOPE_COMMIT");
  fill(options.tags, "FRAMESCOPE_TAGS");
  fill(settings.spool_folder, "FRAMESCOPE_SPOOL_DIR");
  fill(settings.quality, "FRAMESCOPE_QUALITY");
  if (options.server == nullptr) options.server = "http://127.0.0.1:7411";
  settings.capture_bytes_given =
      options.capture_bytes != 0 || platform::setting("FRAMESCOPE_CAPTURE_BYTES") != nullptr;

  const bool sound =
      complete(options.allocator) && read_detail(options.detail) && read_threads(options.threads) &&
      read_sample_rate(options.sample_hz) &&
      read_size("FRAMESCOPE_SPOOL_BYTES", "spool_bytes", options.spool_bytes, usual.spool_bytes) &&
      read_size("FRAMESCOPE_BUFFER_BYTES", "buffer_bytes", options.buffer_bytes,
                usual.buffer_bytes) &&
      read_capture_bytes(options.capture_bytes) && read_capture_frames(settings.capture_frames) &&
      read_number("FRAMESCOPE_CAPTURE_TIME_MS", settings.capture_time_ms,
                  "a whole number above 0") &&
      read_number("FRAMESCOPE_COMMIT_TIME", options.commit_time,
                  "a number of seconds since 1970") &&
      read_number("FRAMESCOPE_COMMIT_DEPTH", options.commit_depth, "a whole number above 0") &&
      read_number("FRAMESCOPE_FRAMES", settings.frame_limit, "a whole number above 0") &&
      read_render_scale(settings.render_scale);
  settings.capture_allocator = options.allocator;
  return sound ? std::optional(settings) : std::nullopt;
}

}  // namespace framescope::core
