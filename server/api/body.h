// Reads the JSON object that a request brings. Whatever is wrong with it is a 400 that says what.
#pragma once

#include <memory>

#include "api/request.h"

namespace framescope::api {

/// A field that is absent or null reads as nothing.
class Body {
 public:
  /// Empty text is an empty object. A field that is not `known` is refused, as it may be a typo.
  Body(std::string_view json, std::initializer_list<std::string_view> known);

  /// Whether the field is there, even as null.
  [[nodiscard]] bool has(std::string_view name) const;
  /// Text holds no NUL.
  [[nodiscard]] std::optional<std::string> text(std::string_view name,
                                                std::size_t max_bytes = 1024) const;
  /// Not absent, and not blank.
  [[nodiscard]] std::string required_text(std::string_view name,
                                          std::size_t max_bytes = 1024) const;
  [[nodiscard]] std::optional<std::vector<std::string>> texts(std::string_view name,
                                                              std::size_t max_count) const;
  [[nodiscard]] std::optional<bool> flag(std::string_view name) const;
  [[nodiscard]] std::optional<double> number(std::string_view name, double low, double high) const;
  /// A list, in which null stands for a number that is unknown.
  [[nodiscard]] std::vector<std::optional<double>> numbers(std::string_view name, double low,
                                                           double high) const;
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view name, std::int64_t low,
                                                    std::int64_t high) const;
  [[nodiscard]] std::optional<Body> object(std::string_view name,
                                           std::initializer_list<std::string_view> known) const;
  [[nodiscard]] std::vector<Body> objects(std::string_view name,
                                          std::initializer_list<std::string_view> known) const;

 private:
  struct Fields;
  Body(std::shared_ptr<const Fields> fields, std::initializer_list<std::string_view> known);

  std::shared_ptr<const Fields> fields_;
};

}  // namespace framescope::api
