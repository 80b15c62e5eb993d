// A time stands for the whole of its last unit, so one that was shown and is sent back finds
// itself.
#include "api/search.h"

#include <chrono>
#include <sstream>

#include "api/json.h"

namespace framescope::api {
namespace {

constexpr std::size_t kMaxSearchWords = 32;
constexpr std::size_t kMaxSearchBytes = 1024;

/// Takes the parts of an ISO 8601 time off the front of a text.
class TimeText {
 public:
  explicit TimeText(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool whole() const { return good_ && rest_.empty(); }
  [[nodiscard]] bool at_digit() const {
    return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9';
  }
  bool skip(std::string_view any_of) {
    const bool found = !rest_.empty() && any_of.find(rest_[0]) != std::string_view::npos;
    if (found) rest_.remove_prefix(1);
    return found;
  }
  void expect(std::string_view any_of) { good_ = skip(any_of) && good_; }
  std::int64_t number(int digits, std::int64_t most) {
    std::int64_t value = 0;
    for (; digits != 0 && at_digit(); --digits, rest_.remove_prefix(1)) {
      value = value * 10 + (rest_[0] - '0');
    }
    good_ = good_ && digits == 0 && value <= most;
    return value;
  }

 private:
  std::string_view rest_;
  bool good_ = true;
};

/// The first and last nanosecond of the time that a parameter gives.
std::optional<std::pair<std::int64_t, std::int64_t>> time_span(const Request& request,
                                                               const std::string& name) {
  using namespace std::chrono;
  const std::string given = request.text(name).value_or("");
  if (given.empty()) return std::nullopt;
  TimeText text(given);
  const year the_year(static_cast<int>(text.number(4, 9999)));
  text.expect("-");
  const month the_month(static_cast<unsigned>(text.number(2, 12)));
  text.expect("-");
  const year_month_day date(the_year, the_month, day(static_cast<unsigned>(text.number(2, 31))));

  nanoseconds time{};
  nanoseconds unit = days(1);
  if (text.skip("Tt ")) {
    time += hours(text.number(2, 23));
    text.expect(":");
    time += (unit = minutes(1)) * text.number(2, 59);
    if (text.skip(":")) time += (unit = seconds(1)) * text.number(2, 60);
    if (unit == seconds(1) && text.skip(".,")) {
      do time += (unit /= 10) * text.number(1, 9);
      while (text.at_digit());
    }
    // A plus that was not escaped comes as a space.
    if (const bool west = text.skip("-"); west || text.skip("+ ")) {
      minutes offset = hours(text.number(2, 23));
      if (text.skip(":") || text.at_digit()) offset += minutes(text.number(2, 59));
      time += west ? offset : -offset;
    } else {
      text.skip("Zz");
    }
  }
  if (!text.whole() || !date.ok()) {
    throw HttpError(400, name + " must be a date such as 2025-01-31 or a time such as " +
                             "2025-01-31T12:00:00Z, not " + quote(given));
  }
  // Nanoseconds reach no further.
  const sys_days start =
      std::clamp(sys_days(date), sys_days(1680y / 1 / 1), sys_days(2260y / 1 / 1));
  const std::int64_t first = (start.time_since_epoch() + time).count();
  return std::pair(first, first + std::max<std::int64_t>(unit.count() - 1, 0));
}

bool is_switched_on(const Request& request, std::string_view name) {
  return request.integer(name, 0, 1) == 1;
}

}  // namespace

std::vector<std::string> search_words(const Request& request) {
  std::string text = request.text("q").value_or("");
  std::replace(text.begin(), text.end(), '\0', ' ');
  std::vector<std::string> words;
  std::istringstream stream(text);
  for (std::string word; stream >> word;) words.push_back(word);
  if (words.size() > kMaxSearchWords || text.size() > kMaxSearchBytes) {
    throw HttpError(400, "q may have at most " + std::to_string(kMaxSearchWords) + " words and " +
                             std::to_string(kMaxSearchBytes) + " bytes");
  }
  return words;
}

storage::RecordingFilter recording_filter(const Request& request) {
  const Page page = page_of(request);
  storage::RecordingFilter filter{request.text("app"),
                                  request.text("build"),
                                  page.limit,
                                  page.offset,
                                  request.caller.apps,
                                  request.text("branch"),
                                  request.text("scenario"),
                                  request.text("device"),
                                  request.text("tag"),
                                  search_words(request)};
  if (const auto since = time_span(request, "since")) filter.since_unix_ns = since->first;
  if (const auto until = time_span(request, "until")) filter.until_unix_ns = until->second;
  filter.pinned = is_switched_on(request, "pinned");
  filter.baseline = is_switched_on(request, "baseline");
  filter.unended = is_switched_on(request, "live");
  filter.trash = is_switched_on(request, "trash");
  return filter;
}

storage::CaptureFilter capture_filter(const Request& request) {
  const Page page = page_of(request);
  return {std::nullopt,
          page.limit,
          page.offset,
          request.caller.apps,
          is_switched_on(request, "trash"),
          request.text("app"),
          is_switched_on(request, "pinned"),
          search_words(request)};
}

}  // namespace framescope::api
