// Packs what analysis derives into bytes for the archive, and back.
//
// A type lists its members once, for both directions, in a static `fields(self, io)`. Numbers are
// zigzag varints, and the whole is one checksummed zstd frame. The layout is part of the archive's
// version: changing a `fields` list needs a migration. The exception is `io.added`, last in the
// outermost type: bytes that were packed without those members leave them as they start.
#pragma once

#include <bit>
#include <map>
#include <stdexcept>
#include <vector>

#include "analysis/units.h"

namespace framescope::analysis {

std::string compress(std::string_view bytes);
/// Throws std::runtime_error if the bytes are damaged.
std::string decompress(std::string_view bytes);

template <class T>
concept Whole = std::is_integral_v<T> || std::is_enum_v<T>;

class Packer {
 public:
  void operator()(const auto&... values) { (put(values), ...); }
  void added(const auto&... values) { (put(values), ...); }
  std::string bytes;

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (Whole<T>) {
      const auto number = static_cast<std::int64_t>(value);
      auto rest =
          static_cast<std::uint64_t>(number) << 1 ^ static_cast<std::uint64_t>(number >> 63);
      for (; rest >= 0x80; rest >>= 7) bytes.push_back(static_cast<char>(rest | 0x80));
      bytes.push_back(static_cast<char>(rest));
    } else {
      T::fields(value, *this);
    }
  }
  void put(double value) { put(std::bit_cast<std::uint64_t>(value)); }
  void put(Nanoseconds value) { put(value.count()); }
  void put(const std::string& text) {
    put(text.size());
    bytes += text;
  }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class T>
  void put(const std::shared_ptr<const T>& value) {
    put(value != nullptr);
    if (value) put(*value);
  }
  template <class T>
  void put(const std::vector<T>& values) {
    put(values.size());
    for (const T& value : values) put(value);
  }
  template <class Key, class Value, class Less>
  void put(const std::map<Key, Value, Less>& values) {
    put(values.size());
    for (const auto& item : values) (*this)(item.first, item.second);
  }
};

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}
  void operator()(auto&... values) { (get(values), ...); }
  void added(auto&... values) {
    if (!rest_.empty()) (get(values), ...);
  }

 private:
  [[noreturn]] static void damaged() { throw std::runtime_error("a stored summary is damaged"); }

  std::int64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      if (rest_.empty() || shift > 63) damaged();
      const auto byte = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return static_cast<std::int64_t>(value >> 1 ^ (0 - (value & 1)));
    }
  }
  /// Every element takes at least a byte.
  std::size_t count() {
    const auto size = static_cast<std::size_t>(number());
    if (size > rest_.size()) damaged();
    return size;
  }

  template <class T>
  void get(T& value) {
    if constexpr (Whole<T>) {
      value = static_cast<T>(number());
    } else {
      T::fields(value, *this);
    }
  }
  void get(double& value) { value = std::bit_cast<double>(number()); }
  void get(Nanoseconds& value) { value = Nanoseconds(number()); }
  void get(std::string& text) {
    const std::size_t size = count();
    text = rest_.substr(0, size);
    rest_.remove_prefix(size);
  }
  template <class T>
  void get(std::optional<T>& value) {
    if (number() != 0) get(value.emplace());
  }
  template <class T>
  void get(std::shared_ptr<const T>& value) {
    if (number() == 0) return;
    auto made = std::make_shared<T>();
    get(*made);
    value = std::move(made);
  }
  template <class T>
  void get(std::vector<T>& values) {
    values.resize(count());
    for (T& value : values) get(value);
  }
  template <class Key, class Value, class Less>
  void get(std::map<Key, Value, Less>& values) {
    for (std::size_t left = count(); left != 0; --left) {
      Key key{};
      get(key);
      get(values[key]);
    }
  }

  std::string_view rest_;
};

template <class T>
std::string pack(const T& value) {
  Packer packer;
  packer(value);
  return compress(packer.bytes);
}

template <class T>
T unpack(std::string_view packed) {
  const std::string bytes = decompress(packed);
  T value{};
  Unpacker unpacker(bytes);
  unpacker(value);
  return value;
}

}  // namespace framescope::analysis
