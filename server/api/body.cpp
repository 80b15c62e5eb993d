// Keeps Boost.JSON, which is slow to compile, out of the routes.
#include "api/body.h"

#include <boost/json/parse.hpp>
#include <cmath>

#include "api/json.h"

namespace framescope::api {

struct Body::Fields {
  boost::json::object object;

  [[nodiscard]] const boost::json::value* find(std::string_view name) const {
    const boost::json::value* value = object.if_contains(name);
    return value && !value->is_null() ? value : nullptr;
  }

  [[noreturn]] static void refuse(std::string_view name, const std::string& wanted) {
    throw HttpError(400, std::string(name) + " must be " + wanted);
  }

  static std::shared_ptr<const Fields> of(std::string_view name, const boost::json::value& value) {
    if (!value.is_object()) refuse(name, "a JSON object");
    return std::make_shared<const Fields>(Fields{value.get_object()});
  }

  static std::shared_ptr<const Fields> parse(std::string_view json) {
    boost::json::error_code error;
    const boost::json::value value = boost::json::parse(json.empty() ? "{}" : json, error);
    if (error) throw HttpError(400, "the JSON cannot be read: " + error.message());
    return of("what is sent", value);
  }

  static std::string text(std::string_view name, const boost::json::value& value,
                          std::size_t max_bytes) {
    if (!value.is_string()) refuse(name, "text");
    const std::string_view text = value.get_string();
    if (text.size() > max_bytes) refuse(name, "at most " + std::to_string(max_bytes) + " bytes");
    if (text.find('\0') != std::string_view::npos) refuse(name, "text without a NUL");
    return std::string(text);
  }

  static double number(std::string_view name, const boost::json::value& value, double low,
                       double high) {
    const double number = value.is_number() ? value.to_number<double>() : NAN;
    if (number >= low && number <= high) return number;
    const auto words = [](double bound) {
      Json json;
      json.value(bound);
      return json.take();
    };
    refuse(name, "a number from " + words(low) + " to " + words(high));
  }

  [[nodiscard]] const boost::json::array* list(std::string_view name) const {
    const boost::json::value* value = find(name);
    if (value && !value->is_array()) refuse(name, "a list");
    return value ? &value->get_array() : nullptr;
  }
};

Body::Body(std::string_view json, std::initializer_list<std::string_view> known)
    : Body(Fields::parse(json), known) {}

Body::Body(std::shared_ptr<const Fields> fields, std::initializer_list<std::string_view> known)
    : fields_(std::move(fields)) {
  for (const auto& field : fields_->object) {
    const std::string_view name = field.key();
    if (std::find(known.begin(), known.end(), name) != known.end()) continue;
    std::string names;
    for (const std::string_view each : known) names.append(names.empty() ? "" : ", ").append(each);
    throw HttpError(400, "there is no field " + quote(name) + " here, only " + names);
  }
}

bool Body::has(std::string_view name) const { return fields_->object.contains(name); }

std::optional<std::string> Body::text(std::string_view name, std::size_t max_bytes) const {
  const boost::json::value* value = fields_->find(name);
  return value ? std::optional(Fields::text(name, *value, max_bytes)) : std::nullopt;
}

std::string Body::required_text(std::string_view name, std::size_t max_bytes) const {
  std::string given = text(name, max_bytes).value_or("");
  if (given.find_first_not_of(" \t\r\n") == std::string::npos) Fields::refuse(name, "given");
  return given;
}

std::optional<std::vector<std::string>> Body::texts(std::string_view name,
                                                    std::size_t max_count) const {
  const boost::json::array* list = fields_->list(name);
  if (!list) return std::nullopt;
  if (list->size() > max_count) {
    Fields::refuse(name, "a list of at most " + std::to_string(max_count));
  }
  std::vector<std::string> texts;
  for (const boost::json::value& each : *list) {
    texts.push_back(Fields::text("each of " + std::string(name), each, 1024));
  }
  return texts;
}

std::optional<bool> Body::flag(std::string_view name) const {
  const boost::json::value* value = fields_->find(name);
  if (value && !value->is_bool()) Fields::refuse(name, "true or false");
  return value ? std::optional(value->get_bool()) : std::nullopt;
}

std::optional<double> Body::number(std::string_view name, double low, double high) const {
  const boost::json::value* value = fields_->find(name);
  return value ? std::optional(Fields::number(name, *value, low, high)) : std::nullopt;
}

std::vector<std::optional<double>> Body::numbers(std::string_view name, double low,
                                                 double high) const {
  std::vector<std::optional<double>> numbers;
  if (const boost::json::array* list = fields_->list(name)) {
    const std::string each_of = "each of " + std::string(name);
    for (const boost::json::value& each : *list) {
      numbers.emplace_back();
      if (!each.is_null()) numbers.back() = Fields::number(each_of, each, low, high);
    }
  }
  return numbers;
}

std::optional<std::int64_t> Body::integer(std::string_view name, std::int64_t low,
                                          std::int64_t high) const {
  const boost::json::value* value = fields_->find(name);
  if (!value) return std::nullopt;
  boost::json::error_code error;
  const auto number = value->to_number<std::int64_t>(error);
  if (!error && number >= low && number <= high) return number;
  Fields::refuse(name,
                 "a whole number from " + std::to_string(low) + " to " + std::to_string(high));
}

std::optional<Body> Body::object(std::string_view name,
                                 std::initializer_list<std::string_view> known) const {
  const boost::json::value* value = fields_->find(name);
  return value ? std::optional(Body(Fields::of(name, *value), known)) : std::nullopt;
}

std::vector<Body> Body::objects(std::string_view name,
                                std::initializer_list<std::string_view> known) const {
  std::vector<Body> objects;
  if (const boost::json::array* list = fields_->list(name)) {
    for (const boost::json::value& each : *list) {
      objects.push_back(Body(Fields::of("each of " + std::string(name), each), known));
    }
  }
  return objects;
}

}  // namespace framescope::api
