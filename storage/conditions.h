// A WHERE clause that is put together from literals, with the values of its parameters.
#pragma once

#include <vector>

#include "storage/database.h"

namespace framescope::storage {

/// It refers to the texts that it is given, and does not copy them.
class Conditions {
 public:
  void add(std::string_view sql) { (text_ += text_.empty() ? " WHERE " : " AND ") += sql; }
  void add(std::string_view sql, const Value& value) {
    add(sql);
    values_.push_back(value);
  }
  void add_one_of(std::string_view column, const std::vector<std::string>& choices) {
    add(column);
    text_ += " IN (";
    for (const std::string& choice : choices) {
      text_ += &choice == choices.data() ? "?" : ", ?";
      values_.emplace_back(choice);
    }
    text_ += ')';
  }

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::span<const Value> values() const { return values_; }

 private:
  std::string text_;
  std::vector<Value> values_;
};

inline std::string page_text(std::int64_t limit, std::int64_t offset) {
  return " LIMIT " + std::to_string(limit) + " OFFSET " + std::to_string(offset);
}

}  // namespace framescope::storage
