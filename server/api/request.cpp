// Splits and decodes a request's target, and checks its Host and Origin.
#include "api/request.h"

#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "api/json.h"
#include "api/machine.h"

namespace framescope::api {
namespace {

template <class T, class... Base>
std::optional<T> parse(std::string_view text, Base... base) {
  T number{};
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size()) return std::nullopt;
  return number;
}

/// Removes and returns what comes before `separator`, or everything.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

std::string decode(std::string_view text, char plus) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      decoded += text[at] == '+' ? plus : text[at];
      continue;
    }
    const auto byte = parse<unsigned char>(text.substr(at + 1, 2), 16);
    if (!byte || at + 2 >= text.size()) throw HttpError(400, "the URL has a bad % escape");
    decoded += static_cast<char>(*byte);
    at += 2;
  }
  return decoded;
}

bool same_but_for_case(std::string_view a, std::string_view b) {
  return boost::iequals(a, b, std::locale::classic());
}

template <class T>
std::optional<T> bounded(const Request& request, std::string_view name, const char* kind, T low,
                         T high) {
  const std::optional<std::string> text = request.text(name);
  if (!text) return std::nullopt;
  const std::optional<T> number = parse<T>(*text);
  if (number && *number >= low && *number <= high) return number;
  const auto whole = [](T bound) { return std::to_string(static_cast<std::int64_t>(bound)); };
  throw HttpError(400, std::string(name) + " must be " + kind + " from " + whole(low) + " to " +
                           whole(high) + ", not " + quote(*text));
}

}  // namespace

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return parse<std::int64_t>(text);
}

std::optional<std::string> Request::text(std::string_view name) const {
  const auto found = query.find(name);
  if (found == query.end() || found->second.empty()) return std::nullopt;
  return found->second;
}

std::optional<double> Request::number(std::string_view name, double low, double high) const {
  return bounded(*this, name, "a number", low, high);
}

std::optional<std::int64_t> Request::integer(std::string_view name, std::int64_t low,
                                             std::int64_t high) const {
  return bounded(*this, name, "a whole number", low, high);
}

std::pair<std::optional<std::chrono::nanoseconds>, std::optional<std::chrono::nanoseconds>>
times_of(const Request& request) {
  const auto time = [&](const char* name) -> std::optional<std::chrono::nanoseconds> {
    constexpr double kLimit = 1e11;
    const std::optional<double> ms = request.number(name, -kLimit, kLimit);
    if (!ms) return std::nullopt;
    return std::chrono::nanoseconds(std::llround(*ms * 1e6));
  };
  const auto from = time("from");
  const auto to = time("to");
  if (from && to && *from > *to) throw HttpError(400, "from must not be after to");
  return {from, to};
}

Page page_of(const Request& request) {
  constexpr std::int64_t kUsual = 1000;
  constexpr std::int64_t kMost = 10000;
  constexpr std::int64_t kFurthest = std::int64_t{1} << 52;
  return {request.integer("limit", 0, kMost).value_or(kUsual),
          request.integer("offset", 0, kFurthest).value_or(0)};
}

Request parse_request(std::string_view method, std::string_view target) {
  if (!target.starts_with('/')) throw HttpError(400, "the request's target must start with /");
  Request request;
  request.method = method;
  request.target = target;
  for (std::string_view path = take_until(target, '?'); !path.empty();) {
    const std::string_view segment = take_until(path, '/');
    if (!segment.empty()) request.path.push_back(decode(segment, '+'));
  }
  while (!target.empty()) {
    std::string_view pair = take_until(target, '&');
    std::string name = decode(take_until(pair, '='), ' ');
    request.query[std::move(name)] = decode(pair, ' ');
  }
  return request;
}

Response error_response(unsigned status, std::string_view message) {
  return {status, "{\"error\":" + quote(message) + "}"};
}

bool is_loopback(std::string_view host) {
  using Six = std::array<std::uint8_t, 16>;
  constexpr Six kLoopback{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};
  if (host.starts_with('[') && host.ends_with(']')) {
    Six address{};
    return read_ip_text(std::string(host.substr(1, host.size() - 2)), address) &&
           address == kLoopback;
  }
  std::array<std::uint8_t, 4> address{};
  return same_but_for_case(host, "localhost") ||
         (read_ip_text(std::string(host), address) && address[0] == 127);
}

void check_caller(std::string_view host, std::optional<std::string_view> origin) {
  const std::size_t colon = host.rfind(':');
  const bool has_port =
      colon != std::string_view::npos && parse<std::uint16_t>(host.substr(colon + 1));
  if (!is_loopback(has_port ? host.substr(0, colon) : host)) {
    throw HttpError(403,
                    "the Host " + quote(host) + " is refused: use localhost or a loopback address");
  }
  if (origin && !same_but_for_case(*origin, "http://" + std::string(host))) {
    throw HttpError(403, "the Origin " + quote(*origin) +
                             " is refused: only this server's own pages may call it");
  }
}

}  // namespace framescope::api
