// A FlatBuffer builder over memory that was taken in advance, with a way to write columns.
#pragma once

#include <flatbuffers/flatbuffers.h>

#include <functional>
#include <span>
#include <string_view>

#include "core/arena.h"

namespace framescope::core {

/// Gives a builder its one block. The builder's user keeps within it, so it is never asked again.
class OneBlock : public flatbuffers::Allocator {
 public:
  explicit OneBlock(std::span<std::uint8_t> block) : block_(block) {}
  std::uint8_t* allocate(std::size_t /*size*/) override { return block_.data(); }
  void deallocate(std::uint8_t* /*memory*/, std::size_t /*size*/) override {}

 private:
  std::span<std::uint8_t> block_;
};

class Builder : private OneBlock, public flatbuffers::FlatBufferBuilder {
 public:
  /// The block's size is a multiple of 8.
  explicit Builder(std::span<std::uint8_t> block)
      : OneBlock(block), FlatBufferBuilder(block.size(), this), capacity_(block.size()) {}

  /// Leaves out the builder's own scratch, which shares the block.
  std::size_t room() const { return capacity_ - GetSize() - buf_.scratch_size(); }
  std::span<const std::uint8_t> bytes() const { return {GetBufferPointer(), GetSize()}; }

  /// Absent when empty.
  flatbuffers::Offset<flatbuffers::String> text(std::string_view content) {
    return content.empty() ? 0 : CreateString(content.data(), content.size());
  }

  template <class T>
  flatbuffers::Offset<flatbuffers::Vector<T>> list(const FixedList<T>& items) {
    return items.empty() ? 0 : CreateVector(items.begin(), items.size());
  }

  /// A vector of `T` with the value that `get` gives for each row.
  template <class T, class Row, class Get>
  flatbuffers::Offset<flatbuffers::Vector<T>> column(const FixedList<Row>& rows, Get get) {
    T* cells = nullptr;
    const auto vector = CreateUninitializedVector(rows.size(), &cells);
    for (const Row& row : rows) {
      *cells++ = flatbuffers::EndianScalar(static_cast<T>(number(std::invoke(get, row))));
    }
    return vector;
  }

  template <class Row, class Get>
  flatbuffers::Offset<flatbuffers::Vector<std::int64_t>> deltas(const FixedList<Row>& rows,
                                                                Get get) {
    std::int64_t previous = 0;
    return column<std::int64_t>(rows, [&](const Row& row) {
      const auto value = static_cast<std::int64_t>(number(std::invoke(get, row)));
      return value - std::exchange(previous, value);
    });
  }

 private:
  template <class T>
  static auto number(T value) {
    if constexpr (requires { value.count(); }) {
      return value.count();
    } else {
      return value;
    }
  }

  std::size_t capacity_;
};

}  // namespace framescope::core
