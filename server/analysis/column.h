// Reads the columns of a verified FlatBuffer table, checking what the verifier cannot.
#pragma once

#include <algorithm>
#include <cstring>
#include <limits>

#include "analysis/facts.h"

namespace framescope::analysis {

template <class Vector>
std::size_t length(const Vector* vector) {
  return vector ? vector->size() : 0;
}

template <class Table, class Visit>
void for_each(const flatbuffers::Vector<flatbuffers::Offset<Table>>* tables, Visit visit) {
  if (!tables) return;
  for (const Table* table : *tables) visit(*table);
}

template <class T>
class Column {
 public:
  Column() = default;

  /// A column of `rows` rows, or an absent one, which reads as zeros.
  template <class Vector>
  Column(const Vector* vector, std::size_t rows, const char* name) : name_(name) {
    if (length(vector) == 0) return;
    if (vector->size() != rows) {
      throw Malformed(std::string(name) + " has " + std::to_string(vector->size()) +
                      " values where " + std::to_string(rows) + " are due");
    }
    bytes_ = vector->Data();
  }

  T operator[](std::size_t row) const {
    T value{};
    // The verifier does not check that 8-byte elements are aligned.
    if (bytes_) std::memcpy(&value, bytes_ + row * sizeof(T), sizeof(T));
    return value;
  }

  [[nodiscard]] std::uint64_t sum(std::size_t rows) const {
    std::uint64_t total = 0;
    for (std::size_t row = 0; bytes_ && row < rows; ++row) total += (*this)[row];
    return total;
  }

  [[nodiscard]] const char* name() const { return name_; }

 private:
  const std::uint8_t* bytes_ = nullptr;
  const char* name_ = "";
};

/// The lists of a packed column. Unlike other columns it may be absent only when it is empty, so
/// that a few bytes of lengths cannot stand for gigabytes of zeros.
template <class T, class Vector>
Column<T> packed(const Vector* vector, std::uint64_t values, const char* name) {
  if (values != 0 && length(vector) == 0) throw Malformed(std::string(name) + " is missing");
  return {vector, values, name};
}

/// A delta column, read in order. Every running value must lie from `low` to `high`.
class Deltas {
 public:
  Deltas(Column<std::int64_t> column, std::int64_t low, std::int64_t high)
      : column_(column), low_(low), high_(high) {}

  std::int64_t next() {
    using Limits = std::numeric_limits<std::int64_t>;
    const std::int64_t step = column_[row_++];
    const bool fits = step < 0 ? value_ >= Limits::min() - step : value_ <= Limits::max() - step;
    if (!fits || value_ + step < low_ || value_ + step > high_) {
      throw Malformed(std::string(column_.name()) + " is out of range");
    }
    return value_ += step;
  }

 private:
  Column<std::int64_t> column_;
  std::int64_t low_;
  std::int64_t high_;
  std::size_t row_ = 0;
  std::int64_t value_ = 0;
};

inline Deltas times(Column<std::int64_t> column) {
  return {column, -kMaxTime.count(), kMaxTime.count()};
}

inline Nanoseconds checked_time(std::int64_t ns, const char* name) {
  if (ns < -kMaxTime.count() || ns > kMaxTime.count()) {
    throw Malformed(std::string(name) + " is out of range");
  }
  return Nanoseconds(ns);
}

/// Clocks read on two threads can put an end just before its beginning, so negative reads as zero.
inline Nanoseconds cpu_duration(const Column<std::int64_t>& column, std::size_t row) {
  return std::max(checked_time(column[row], column.name()), Nanoseconds(0));
}

}  // namespace framescope::analysis
