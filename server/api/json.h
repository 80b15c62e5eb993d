// Writes JSON straight into a string: valid UTF-8 whatever it is given, with numbers people can
// read.
#pragma once

#include <charconv>
#include <concepts>
#include <stdexcept>
#include <vector>

#include "analysis/units.h"

namespace framescope::api {

class Json {
 public:
  void value(std::nullopt_t) { raw("null"); }
  void value(bool truth) { raw(truth ? "true" : "false"); }
  template <std::integral T>
  void value(T number) {
    char digits[24];
    raw({digits, std::to_chars(digits, digits + sizeof digits, number).ptr});
  }
  /// The shortest form that reads back the same; null if it is not finite.
  void value(double number);
  /// In milliseconds, to four decimals.
  void value(analysis::Nanoseconds time);
  /// Bytes that are not UTF-8 become U+FFFD, and control characters are escaped.
  void value(std::string_view text);
  void value(const char* text) { value(std::string_view(text)); }
  void value(const std::string& text) { value(std::string_view(text)); }
  template <class T>
  void value(const std::optional<T>& maybe) {
    maybe ? value(*maybe) : value(std::nullopt);
  }
  template <class T>
  void value(const std::vector<T>& values) {
    array(values, [&](const T& each) { value(each); });
  }

  Json& key(std::string_view name) {
    value(name);
    text_ += ':';
    first_ = true;
    return *this;
  }
  template <class T>
  Json& field(std::string_view name, const T& content) {
    key(name).value(content);
    return *this;
  }

  void object(const auto& write_fields) { nest("{", write_fields, '}'); }
  void array(const auto& write_values) { nest("[", write_values, ']'); }
  void array(const auto& items, const auto& write_one) {
    array([&] {
      for (const auto& item : items) write_one(item);
    });
  }
  void objects(const auto& items, const auto& write_fields) {
    array(items, [&](const auto& item) { object([&] { write_fields(item); }); });
  }

  std::string take() { return std::move(text_); }

 private:
  /// A few bytes of a recording can repeat a long name a great many times.
  static constexpr std::size_t kMaxBytes = 256U << 20;

  void raw(std::string_view text) {
    if (!first_) text_ += ',';
    first_ = false;
    text_ += text;
    if (text_.size() > kMaxBytes) throw std::length_error("the answer would be over 256 MiB");
  }
  void nest(const char* open, const auto& write, char close) {
    raw(open);
    first_ = true;
    write();
    text_ += close;
    first_ = false;
  }

  std::string text_;
  bool first_ = true;
};

/// To four decimals.
std::optional<double> rounded(std::optional<double> number);

/// Text as a JSON string, which is also safe to put in a log.
std::string quote(std::string_view text);

}  // namespace framescope::api
