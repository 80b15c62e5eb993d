// Reads fields of the server's JSON. One that is null, missing or of another type reads as unknown.
#pragma once

#include <algorithm>
#include <boost/json.hpp>
#include <optional>
#include <stdexcept>

#include "cli/terminal.h"

namespace framescope::cli {

namespace json = boost::json;

/// For a label that nobody gave, as against a figure that nobody could measure.
inline constexpr const char* kNone = "-";

[[noreturn]] inline void malformed() {
  throw std::runtime_error("the server's answer is not the JSON of a Framescope server");
}

inline json::value parse(std::string_view text, json::kind kind = json::kind::object) {
  json::error_code error;
  json::value value = json::parse(text, error);
  if (error || value.kind() != kind) malformed();
  return value;
}

inline const json::value& field(const json::value& object, std::string_view key) {
  static const json::value missing;
  const json::value* found = object.is_object() ? object.get_object().if_contains(key) : nullptr;
  return found != nullptr ? *found : missing;
}

inline std::string text(const json::value& value, const char* otherwise = kUnknown) {
  return value.is_string() ? std::string(value.get_string()) : otherwise;
}

inline std::optional<double> number(const json::value& value) {
  if (!value.is_number()) return {};
  return value.to_number<double>();
}

inline const json::array& items(const json::value& value) {
  static const json::array none;
  return value.is_array() ? value.get_array() : none;
}

template <typename Show>
std::string joined(const json::value& list, const char* separator, Show show) {
  std::string all;
  for (const json::value& item : items(list)) all += (all.empty() ? "" : separator) + show(item);
  return all;
}

inline std::string joined(const json::value& texts, const char* separator) {
  return joined(texts, separator, [](const json::value& item) { return text(item); });
}

inline bool is_true(const json::value& value) { return value.is_bool() && value.get_bool(); }

/// An ISO 8601 time as a date and a time of day, to the second.
inline std::string moment(const json::value& value) {
  constexpr std::size_t kDate = 10;
  constexpr std::size_t kThroughSeconds = 19;
  std::string time = text(value).substr(0, kThroughSeconds);
  if (time.size() > kDate) time[kDate] = ' ';
  return time;
}

inline std::string dimensions(const json::value& object) {
  const auto width = number(field(object, "width"));
  const auto height = number(field(object, "height"));
  return width && height ? fixed(width, 0) + "x" + fixed(height, 0) : kUnknown;
}

/// An inspected pass's draws, clears and copies, in the order they were made.
inline std::vector<const json::value*> steps_of(const json::value& pass) {
  std::vector<const json::value*> steps;
  for (const char* list : {"draws", "other_steps"}) {
    for (const json::value& step : items(field(pass, list))) steps.push_back(&step);
  }
  std::stable_sort(steps.begin(), steps.end(), [](const json::value* a, const json::value* b) {
    return number(field(*a, "step")) < number(field(*b, "step"));
  });
  return steps;
}

}  // namespace framescope::cli
