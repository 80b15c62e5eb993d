// All that calls SQLite is here, but for the pages' checksums and the copy that a backup makes.
#include "storage/database.h"

#include <sqlite3.h>

#include "storage/pages.h"

namespace framescope::storage {

std::int64_t Row::integer() { return sqlite3_column_int64(statement_, column_++); }

double Row::real() { return sqlite3_column_double(statement_, column_++); }

std::string_view Row::bytes() {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column_));
  const auto size = static_cast<std::size_t>(sqlite3_column_bytes(statement_, column_++));
  return data ? std::string_view(data, size) : std::string_view();
}

std::optional<std::string> Row::optional_text() {
  const bool null = sqlite3_column_type(statement_, column_) == SQLITE_NULL;
  std::string value = text();
  return null ? std::nullopt : std::optional(std::move(value));
}

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }
void Database::Close::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Database::Database(const std::filesystem::path& file, Access access) : file_(file.string()) {
  constexpr int kBusyMilliseconds = 5000;
  const int flags =
      access == Access::kWrite ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
  const std::string path = std::filesystem::absolute(file).generic_string();
  // A drive's letter comes after a slash too.
  std::string uri = path.starts_with('/') ? "file://" : "file:///";
  for (const char letter : path) {
    uri += letter == '%'   ? "%25"
           : letter == '?' ? "%3F"
           : letter == '#' ? "%23"
                           : std::string{letter};
  }
  if (access == Access::kReadStill) uri += "?immutable=1";
  sqlite3* connection = nullptr;
  const int result = sqlite3_open_v2(
      uri.c_str(), &connection, flags | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI, checksumming_vfs());
  connection_.reset(connection);
  check(result);
  sqlite3_busy_timeout(connection, kBusyMilliseconds);
}

void Database::check(int result) const {
  if (result != SQLITE_OK && result != SQLITE_ROW && result != SQLITE_DONE) {
    throw StorageError(std::string(sqlite3_errmsg(connection_.get())) + " (" + file_ + ")");
  }
}

void Database::script(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::run(const char* sql, std::initializer_list<Value> parameters,
                   const std::function<void(Row&)>& each_row) {
  auto& prepared = statements_[sql];
  if (!prepared) {
    sqlite3_stmt* made = nullptr;
    check(
        sqlite3_prepare_v3(connection_.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &made, nullptr));
    prepared.reset(made);
  }
  step(prepared.get(), {parameters.begin(), parameters.size()}, each_row);
}

void Database::run_once(const std::string& sql, std::span<const Value> parameters,
                        const std::function<void(Row&)>& each_row) {
  sqlite3_stmt* made = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &made, nullptr));
  const std::unique_ptr<sqlite3_stmt, Close> prepared(made);
  step(made, parameters, each_row);
}

void Database::step(sqlite3_stmt* statement, std::span<const Value> parameters,
                    const std::function<void(Row&)>& each_row) {
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> running(statement, sqlite3_reset);
  // SQLite binds a null pointer as NULL, whatever the length.
  const auto data = [](std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); };
  int index = 0;
  for (const Value& parameter : parameters) {
    ++index;
    if (const auto* number = std::get_if<std::int64_t>(&parameter.value_)) {
      check(sqlite3_bind_int64(statement, index, *number));
    } else if (const auto* real = std::get_if<double>(&parameter.value_)) {
      check(sqlite3_bind_double(statement, index, *real));
    } else if (const auto* text = std::get_if<std::string_view>(&parameter.value_)) {
      check(sqlite3_bind_text64(statement, index, data(*text), text->size(), SQLITE_STATIC,
                                SQLITE_UTF8));
    } else if (const auto* blob = std::get_if<Blob>(&parameter.value_)) {
      check(sqlite3_bind_blob64(statement, index, data(blob->bytes), blob->bytes.size(),
                                SQLITE_STATIC));
    } else {
      check(sqlite3_bind_null(statement, index));
    }
  }
  int result = SQLITE_OK;
  while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
    Row row(statement);
    if (each_row) each_row(row);
  }
  check(result);
}

std::int64_t Database::integer(const char* sql, std::initializer_list<Value> parameters) {
  std::int64_t value = 0;
  run(sql, parameters, [&](Row& row) { value = row.integer(); });
  return value;
}

void Database::transaction(const std::function<void()>& body) {
  run("BEGIN");
  try {
    body();
    run("COMMIT");
  } catch (...) {
    // After some errors, such as a full disk, SQLite has rolled back already.
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace framescope::storage
