// One SQLite connection, with bound parameters and statements that are prepared once.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace framescope::storage {

class StorageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Blob {
  std::string_view bytes;
};

/// A parameter. It refers to its text, and does not copy it.
class Value {
 public:
  template <class T>
  requires std::is_integral_v<T> || std::is_enum_v<T> Value(T number)
      : value_(static_cast<std::int64_t>(number)) {}
  Value(std::string_view text) : value_(text) {}
  Value(const std::string& text) : value_(std::string_view(text)) {}
  Value(double number) : value_(number) {}
  Value(Blob blob) : value_(blob) {}
  template <class T>
  Value(const std::optional<T>& value) {
    if (value) *this = Value(*value);
  }

 private:
  friend class Database;
  std::variant<std::monostate, std::int64_t, double, std::string_view, Blob> value_;
};

/// A result row, read from left to right. Views last until the next row.
class Row {
 public:
  explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

  std::int64_t integer();
  double real();
  /// Text or a blob. Null reads as empty.
  std::string_view bytes();
  std::string text() { return std::string(bytes()); }
  std::optional<std::string> optional_text();

 private:
  sqlite3_stmt* statement_;
  int column_ = 0;
};

/// For one thread at a time. Every function throws StorageError.
class Database {
 public:
  /// kReadStill is for a file that has no log and no writer. It makes no file beside it.
  enum class Access { kRead, kWrite, kReadStill };
  Database(const std::filesystem::path& file, Access access);

  /// Runs several statements that have no parameters.
  void script(const std::string& sql);
  /// `sql` must be a literal: its address names the prepared statement.
  void run(const char* sql, std::initializer_list<Value> parameters = {},
           const std::function<void(Row&)>& each_row = {});
  /// For a statement that is put together from literals. It is prepared each time.
  void run_once(const std::string& sql, std::span<const Value> parameters,
                const std::function<void(Row&)>& each_row = {});
  /// The first column of the last row, or 0 when there is none.
  std::int64_t integer(const char* sql, std::initializer_list<Value> parameters = {});
  /// Commits if `body` returns, and rolls back if it throws.
  void transaction(const std::function<void()>& body);

  /// For the few calls that SQL cannot make.
  [[nodiscard]] sqlite3* handle() const { return connection_.get(); }

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };
  void check(int result) const;
  void step(sqlite3_stmt* statement, std::span<const Value> parameters,
            const std::function<void(Row&)>& each_row);

  std::string file_;
  std::unique_ptr<sqlite3, Close> connection_;
  std::unordered_map<const char*, std::unique_ptr<sqlite3_stmt, Close>> statements_;
};

}  // namespace framescope::storage
